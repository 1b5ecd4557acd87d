//! Qnames that are neither the workspace's nor in a crate that it uses: globals, npm packages, other languages.

use cfdb_core::paths::Lookup;
use cfdb_core::{Label, Node, Result, key, suggest};
use cfdb_store::{Filter, FilterOp};
use cfdb_typescript::{StandardName, canonical_qname, standard_name};

use super::known::{Names, ends_with};
use super::lookup::{Status, nearest, slip_in_facts};
use super::{root, slip};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, last_segment, qualifier};

/// The qname of a global or of something in Node, for any spelling of it.
pub(super) fn canonical(symbol: &str) -> Option<String> {
    Some(canonical_qname(symbol)).filter(|qname| standard_name(qname) == StandardName::Known)
}

/// A prefix or a regex that starts with another name of a module, with the one name in its place.
pub(super) fn with_canonical_start(filter: &Filter) -> Option<String> {
    let (module, rest) = filter.value.split_once(':').filter(|(_, rest)| !rest.starts_with(':'))?;
    let (module, rest) = match rest.split_once(':').filter(|_| module == "node") {
        Some(unprefixed) => unprefixed,
        None => (module, rest),
    };
    let start = canonical_qname(&format!("{module}:_")).strip_suffix('_')?.to_owned();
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
    let is_unread = |item: &&Node| {
        !item.get(key::QNAME).is_empty() && languages::named(item.get(key::LANGUAGE)).names().is_empty()
    };
    let foreign: Vec<&Node> = names.items.nodes.iter().filter(is_unread).collect();
    let has_scripts =
        names.modules.nodes.iter().any(|it| languages::family(it.get(key::LANGUAGE)) == "typescript");
    let in_workspace = |nearest| Status::Missing { scope: "the workspace".to_owned(), nearest };
    let (first, rest) = value.split_once(':').unwrap_or((value, ""));

    if !foreign.is_empty()
        && (rest.is_empty() || foreign.iter().any(|item| item.get(key::QNAME).contains(':')))
    {
        return in_other_language(snapshot, names, &foreign, value);
    }
    if let Some(meant) = as_script_name(names, value).filter(|_| has_scripts) {
        return Ok(meant);
    }
    if value.contains("::") {
        let is_relative =
            matches!(first, "crate" | "self" | "super") || first.starts_with(char::is_uppercase);
        return Ok(if is_relative {
            in_workspace(nearest(names, value))
        } else {
            in_absent_crate(snapshot, names, value)
        });
    }
    if !rest.is_empty() {
        let packages = snapshot.nodes(Label::CRATE)?;
        let packages: Vec<&str> = packages.nodes.iter().map(|package| package.get(key::NAME)).collect();
        let package = languages::named("typescript").root_of(value).unwrap_or_default();
        let is_file = languages::family_of_file(first).is_some() && !packages.contains(&package);
        return Ok(match (has_scripts, is_file) {
            (false, _) => Status::Foreign(None),
            (true, true) if first.contains('/') || !first.ends_with(".js") => {
                in_workspace(nearest(names, value))
            }
            (true, _) => in_package(names, value, package, &packages),
        });
    }
    let in_std = format!("std::{value}");
    let index = snapshot.path_index("std")?;
    Ok(if let Some(known) = names.qnames().find(|qname| ends_with(qname, value)) {
        Status::Respelled(known.to_owned())
    } else if index.is_some_and(|index| matches!(index.lookup(&in_std), Lookup::Found(_))) {
        Status::Respelled(in_std)
    } else if value.starts_with(char::is_uppercase) && !value.contains(['/', '.']) {
        in_workspace(nearest(names, value))
    } else if snapshot.manifest.roots.contains(value) {
        Status::Exists
    } else {
        Status::Unverified
    })
}

/// For a name of Node or of the web that is written as in code, or with another language's separators.
fn as_script_name(names: &Names, value: &str) -> Option<Status> {
    if value.contains(':') && !value.contains("::") {
        return None;
    }
    let dotted = value.replace("::", ".");
    let readings =
        [dotted.replacen('.', ":", 1), format!("globalThis:{dotted}")].map(|it| canonical_qname(&it));
    let exists = |qname: &&String| {
        standard_name(qname) == StandardName::Known || names.qnames().any(|it| it == *qname)
    };
    if let Some(qname) = readings.iter().filter(|qname| qname.contains(':')).find(exists) {
        return Some(Status::Respelled(qname.clone()));
    }
    let nearest =
        readings.iter().find_map(|qname| standard_slip(qname).or_else(|| slip_in_facts(names, qname)))?;
    (!value.contains("::"))
        .then(|| Status::Missing { scope: "the workspace".to_owned(), nearest: Some(nearest) })
}

fn in_package(names: &Names, value: &str, package: &str, packages: &[&str]) -> Status {
    let missing = |nearest| Status::Missing { scope: format!("`{package}`"), nearest: Some(nearest) };
    match standard_name(value) {
        StandardName::Known => Status::Exists,
        // A program, or a newer runtime, may add to a standard scope.
        StandardName::Missing { .. } => {
            standard_slip(value).or_else(|| slip_in_facts(names, value)).map_or(Status::Unverified, missing)
        }
        _ if package == "globalThis" || packages.contains(&package) => {
            let in_qualifier =
                slip_in_facts(names, qualifier(value)).map(|near| near + &value[qualifier(value).len()..]);
            let in_qualifier = in_qualifier.filter(|_| names.qnames().all(|it| it != qualifier(value)));
            slip_in_facts(names, value).or(in_qualifier).map_or(Status::Unverified, missing)
        }
        _ => {
            let near = slip::meant(package, packages.iter().copied().chain(["globalThis", "child_process"]));
            Status::Foreign(near.map(|near| format!("{near}{}", &value[package.len()..])))
        }
    }
}

/// The standard name that a qname is a slip for.
fn standard_slip(qname: &str) -> Option<String> {
    let StandardName::Missing { nearest: Some(nearest) } = standard_name(qname) else { return None };
    let mut segments = qname.split([':', '.']).zip(nearest.split([':', '.'])).filter(|(a, b)| a != b);
    segments.next().is_some_and(|(written, meant)| slip::meant(written, [meant]).is_some()).then_some(nearest)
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

/// `items` are those of the languages that cfdb does not read, whose facts another extractor gave.
fn in_other_language(snapshot: &Snapshot<'_>, names: &Names, items: &[&Node], value: &str) -> Result<Status> {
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
