//! Qnames that are neither the workspace's nor in a crate that it uses: globals, unread packages, other languages.

use cfdb_core::language::{Language, Notation, Standard};
use cfdb_core::paths::Lookup;
use cfdb_core::{Label, Node, Result, Sources, key, suggest};
use cfdb_store::{Filter, FilterOp};

use super::known::{Names, ends_with};
use super::lookup::{Status, nearest, slip_in_facts};
use super::{root, slip};
use crate::snapshot::Snapshot;
use crate::workspace::folders::user_cache;
use crate::workspace::languages::{self, last_segment, qualifier};

/// The qname of something that a standard defines, for any spelling of it.
pub(super) fn canonical(meant: &[&dyn Language], symbol: &str) -> Option<String> {
    meant.iter().find_map(|&language| {
        Some(canonical_in(language, symbol)).filter(|qname| language.is_standard(qname))
    })
}

fn canonical_in(language: &dyn Language, qname: &str) -> String {
    language.canonical(qname).unwrap_or_else(|| qname.to_owned())
}

/// A prefix or a regex that starts with another name of a module, with the one name in its place.
pub(super) fn with_canonical_start(filter: &Filter) -> Option<String> {
    let (language, (module, rest)) =
        languages::all().find_map(|it| Some((it, it.split_module(&filter.value)?)))?;
    let prefix = language.prefixes(module).into_iter().next()?;
    let start = canonical_in(language, &format!("{prefix}_")).strip_suffix('_')?.to_owned();
    let respelled = match filter.op {
        FilterOp::StartsWith => format!("{start}{rest}"),
        FilterOp::Regex if module.chars().all(|c| c.is_alphanumeric() || "/_-@".contains(c)) => {
            format!("{}{rest}", start.replace('.', "[.]"))
        }
        _ => return None,
    };
    (respelled != filter.value).then_some(respelled)
}

pub(super) fn status(snapshot: &Snapshot<'_>, names: &Names, value: &str) -> Result<Status> {
    if let Some(status) = super::dotted::status(snapshot, names, value)? {
        return Ok(status);
    }
    let dotted: Vec<&Node> = names.items.nodes.iter().filter(|item| super::dotted::is_dotted(item)).collect();
    let has_modules = |language: &&dyn Language| {
        names.modules.nodes.iter().any(|it| language.spec().names.contains(&it.get(key::LANGUAGE)))
    };
    let by_specifier =
        languages::all().filter(|it| it.spec().notation == Notation::Specifier).find(has_modules);
    let in_workspace = |nearest| Status::Missing { scope: "the workspace".to_owned(), nearest };
    let (first, rest) = value.split_once(':').unwrap_or((value, ""));

    if !dotted.is_empty() && (rest.is_empty() || dotted.iter().any(|item| item.get(key::QNAME).contains(':')))
    {
        return among_dotted(snapshot, names, &dotted, value);
    }
    if let Some(meant) = by_specifier.and_then(|language| as_written_in_code(language, names, value)) {
        return Ok(meant);
    }
    if value.contains("::") {
        let is_relative = languages::specs().any(|spec| spec.relative_roots.contains(&first))
            || first.starts_with(char::is_uppercase);
        return Ok(if is_relative {
            in_workspace(nearest(names, value))
        } else {
            in_absent_crate(snapshot, names, value)
        });
    }
    if !rest.is_empty() {
        let Some(language) = by_specifier else { return Ok(Status::Foreign(None)) };
        let packages = snapshot.nodes(Label::CRATE)?;
        let packages: Vec<&str> = packages.nodes.iter().map(|package| package.get(key::NAME)).collect();
        let package = language.root_of(value).unwrap_or_default();
        let may_be_package = package == first && language.spec().language_of(first).is_some();
        let is_file =
            languages::family_of_file(first).is_some() && !packages.contains(&package) && !may_be_package;
        return Ok(if is_file {
            in_workspace(nearest(names, value))
        } else {
            match in_package(language, names, value, package, &packages) {
                // What is installed proves a name, also one that is near another.
                status @ (Status::Unverified | Status::Missing { .. }) => {
                    in_installed(snapshot, language, value, package)?.unwrap_or(status)
                }
                status => status,
            }
        });
    }
    Ok(if let Some(known) = names.qnames().find(|qname| ends_with(qname, value)) {
        Status::Respelled(known.to_owned())
    } else if let Some(qname) = in_prelude(snapshot, value)? {
        Status::Respelled(qname)
    } else if value.starts_with(char::is_uppercase) && !value.contains(['/', '.']) {
        in_workspace(nearest(names, value))
    } else if snapshot.manifest.roots.contains(value) {
        Status::Exists
    } else {
        Status::Unverified
    })
}

/// The qname of what a bare name stands for in a prelude that has a path index.
fn in_prelude(snapshot: &Snapshot<'_>, name: &str) -> Result<Option<String>> {
    for prelude in super::indexed_languages().filter_map(|spec| spec.prelude) {
        let qname = format!("{prelude}::{name}");
        if snapshot.path_index(prelude)?.is_some_and(|index| matches!(index.lookup(&qname), Lookup::Found(_)))
        {
            return Ok(Some(qname));
        }
    }
    Ok(None)
}

/// For a standard name that is written as in code, or with another language's separators, and so has no specifier.
fn as_written_in_code(language: &dyn Language, names: &Names, value: &str) -> Option<Status> {
    if value.contains(':') && !value.contains("::") {
        return None;
    }
    let dotted = value.replace("::", ".");
    let readings =
        [dotted.replacen('.', ":", 1), format!("{}:{dotted}", language.spec().prelude.unwrap_or_default())];
    let readings = readings.map(|it| canonical_in(language, &it));
    let exists = |qname: &&String| language.is_standard(qname) || names.qnames().any(|it| it == *qname);
    if let Some(qname) = readings.iter().filter(|qname| qname.contains(':')).find(exists) {
        return Some(Status::Respelled(qname.clone()));
    }
    let nearest = readings
        .iter()
        .find_map(|qname| standard_slip(language, qname).or_else(|| slip_in_facts(names, qname)))?;
    (!value.contains("::"))
        .then(|| Status::Missing { scope: "the workspace".to_owned(), nearest: Some(nearest) })
}

fn in_package(
    language: &dyn Language,
    names: &Names,
    value: &str,
    package: &str,
    packages: &[&str],
) -> Status {
    let missing = |nearest| Status::Missing { scope: format!("`{package}`"), nearest: Some(nearest) };
    let spec = language.spec();
    match language.standard(value) {
        Standard::Defined => Status::Exists,
        // A program, or a newer runtime, may add to a standard scope.
        Standard::Missing { .. } => standard_slip(language, value)
            .or_else(|| slip_in_facts(names, value))
            .map_or(Status::Unverified, missing),
        _ if spec.prelude == Some(package) || packages.contains(&package) => {
            let in_qualifier =
                slip_in_facts(names, qualifier(value)).map(|near| near + &value[qualifier(value).len()..]);
            let in_qualifier = in_qualifier.filter(|_| names.qnames().all(|it| it != qualifier(value)));
            slip_in_facts(names, value).or(in_qualifier).map_or(Status::Unverified, missing)
        }
        _ => {
            let near = slip::meant(
                package,
                packages.iter().chain(spec.common_packages).copied().chain(spec.prelude),
            );
            Status::Foreign(near.map(|near| format!("{near}{}", &value[package.len()..])))
        }
    }
}

/// What the installed declarations of a package say of a qname. They may lack a name that facts use, so only a slip
/// for one of theirs is an error.
fn in_installed(
    snapshot: &Snapshot<'_>,
    language: &dyn Language,
    value: &str,
    package: &str,
) -> Result<Option<Status>> {
    let packages = snapshot.nodes(Label::CRATE)?;
    let is_installed = |it: &Node| {
        it.get(key::IS_EXTERN) && it.get(key::NAME) == package && !it.get(key::VERSION).is_empty()
    };
    if !packages.nodes.iter().any(is_installed) {
        return Ok(None);
    }
    let manifests =
        packages.nodes.iter().map(|it| it.get(key::FILE).to_owned()).filter(|path| !path.is_empty());
    let sources = Sources::new(snapshot.context.workspace(), manifests.collect());
    Ok(match language.installed(value, &sources, Some(&user_cache("dependencies"))) {
        Standard::Defined => Some(Status::Exists),
        Standard::Missing { nearest: Some(nearest) } if is_slip(value, &nearest) => {
            Some(Status::Missing { scope: format!("`{package}`"), nearest: Some(nearest) })
        }
        _ => None,
    })
}

/// The standard name that a qname is a slip for.
fn standard_slip(language: &dyn Language, qname: &str) -> Option<String> {
    let Standard::Missing { nearest: Some(nearest) } = language.standard(qname) else { return None };
    is_slip(qname, &nearest).then_some(nearest)
}

/// Whether the first segment in which two qnames differ is a slip for the other's.
fn is_slip(qname: &str, nearest: &str) -> bool {
    let mut segments = qname.split([':', '.']).zip(nearest.split([':', '.'])).filter(|(a, b)| a != b);
    segments.next().is_some_and(|(written, meant)| slip::meant(written, [meant]).is_some())
}

fn in_absent_crate(snapshot: &Snapshot<'_>, names: &Names, value: &str) -> Status {
    let (written, roots) = (root(value), || snapshot.manifest.roots.iter().map(String::as_str));
    // Facts that were loaded from a dump have items of crates, but no roots.
    if names.qnames().any(|qname| root(qname) == written) {
        let missing = |nearest| Status::Missing { scope: format!("`{written}`"), nearest: Some(nearest) };
        return slip_in_facts(names, value).map_or(Status::Unverified, missing);
    }
    let near = slip::meant(written, roots())
        .or_else(|| suggest::closest(written, roots()).filter(|_| written.len() > 4));
    Status::Foreign(near.map(|near| format!("{near}{}", &value[written.len()..])))
}

/// `items` are those whose qnames are dotted, as they are taken to be in a language that cfdb does not read.
fn among_dotted(snapshot: &Snapshot<'_>, names: &Names, items: &[&Node], value: &str) -> Result<Status> {
    let scope = qualifier(value);
    let gaps = snapshot.nodes(Label::GAP)?;
    let is_spelt =
        gaps.nodes.iter().any(|gap| gap.get(key::NAMES).iter().any(|name| name == last_segment(value)));
    let is_sibling = |item: &&Node| !item.get(key::IS_EXTERN) && qualifier(item.get(key::QNAME)) == scope;
    let is_closed = !scope.is_empty()
        && items.iter().any(is_sibling)
        && gaps.nodes.iter().all(|it| !it.get(key::IS_BLOCKING) || !it.get(key::NAMES).is_empty());
    let in_scope = slip_in_facts(names, scope).or_else(|| {
        let scopes = items.iter().map(|item| qualifier(item.get(key::QNAME)));
        slip::meant(scope, scopes.clone()).filter(|_| scopes.clone().all(|it| it != scope)).map(str::to_owned)
    });
    let slip = slip_in_facts(names, value).or_else(|| in_scope.map(|near| near + &value[scope.len()..]));
    Ok(if let Some(known) = names.qnames().find(|qname| scope.is_empty() && ends_with(qname, value)) {
        Status::Respelled(known.to_owned())
    } else if !is_spelt && (is_closed || slip.is_some()) {
        Status::Missing { scope: "the workspace".to_owned(), nearest: slip.or_else(|| nearest(names, value)) }
    } else {
        Status::Unverified
    })
}
