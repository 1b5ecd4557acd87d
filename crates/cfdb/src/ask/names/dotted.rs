//! Qnames of a language that cfdb reads, and that spells them with dots alone.

use cfdb_core::language::{Language, Notation, Standard};
use cfdb_core::{Label, Node, Result, key};

use super::known::{Names, ends_with};
use super::lookup::{Status, nearest, slip_in_facts};
use super::slip;
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, last_segment, qualifier};

/// The languages whose standard names a query can mean. Dots or `::` alone do not say which language a name is of, so
/// such a language counts only if the facts have some of it.
pub(super) fn meant(snapshot: &Snapshot<'_>) -> Result<Vec<&'static dyn Language>> {
    let packages = snapshot.nodes(Label::CRATE)?;
    let is_plain =
        |it: &dyn Language| it.spec().notation != Notation::Dotted && !super::scoped::is_scoped(it);
    let is_present = |language: &dyn Language| {
        packages.nodes.iter().any(|it| it.get(key::LANGUAGE) == language.spec().family())
    };
    Ok(languages::all().filter(|&it| is_plain(it) || is_present(it)).collect())
}

pub(super) fn is_dotted(item: &Node) -> bool {
    !item.get(key::QNAME).is_empty()
        && languages::named(item.get(key::LANGUAGE)).spec().notation == Notation::Dotted
}

/// `None` if nothing shows that the name is of such a language.
pub(super) fn status(snapshot: &Snapshot<'_>, names: &Names, value: &str) -> Result<Option<Status>> {
    let mut foreign = None;
    let (with_paths, others): (Vec<_>, Vec<_>) = languages::all()
        .filter(|it| it.spec().notation == Notation::Dotted)
        .partition(|it| it.spec().has_paths);
    for language in with_paths.into_iter().chain(others) {
        match status_in(language, snapshot, names, value)? {
            Some(status @ Status::Foreign(_)) => foreign = Some(status),
            None => {}
            known => return Ok(known),
        }
    }
    Ok(foreign)
}

fn status_in(
    language: &dyn Language,
    snapshot: &Snapshot<'_>,
    names: &Names,
    value: &str,
) -> Result<Option<Status>> {
    let (spec, Some(root)) = (language.spec(), language.root_of(value)) else { return Ok(None) };
    let is_its = |node: &&Node| node.get(key::LANGUAGE) == spec.family();
    let modules =
        Vec::from_iter(names.modules.nodes.iter().filter(is_its).map(|module| module.get(key::QNAME)));
    if modules.is_empty() {
        // Rules are shared, so the names of a language that the workspace lacks are no fault.
        let is_foreign =
            |item: &Node| is_dotted(item) && !languages::named(item.get(key::LANGUAGE)).spec().is_read();
        let is_shared = !names.items.nodes.iter().any(is_foreign)
            && value != root
            && (spec.common_packages.contains(&root) || spec.prelude == Some(root));
        return Ok(is_shared.then_some(Status::Foreign(None)));
    }
    let missing = |nearest| Status::Missing { scope: format!("`{root}`"), nearest };
    let (packages, gaps) = (snapshot.nodes(Label::CRATE)?, snapshot.nodes(Label::GAP)?);
    let packages = Vec::from_iter(packages.nodes.iter().filter(is_its).map(|package| package.get(key::NAME)));
    let roots = Vec::from_iter(modules.iter().filter_map(|module| language.root_of(module)));
    let in_prelude = format!("{}.{value}", spec.prelude.unwrap_or_default());
    let may_hide_it = |gap: &Node| match gap.get(key::NAMES) {
        [] => gap.get(key::IS_BLOCKING),
        words => words.iter().any(|word| word == last_segment(value)),
    };
    let longer = || names.qnames().find(|qname| ends_with(qname, value)).map(str::to_owned);
    if spec.has_paths {
        let is_hidden = gaps.nodes.iter().filter(is_its).any(may_hide_it);
        return Ok(in_namespaces(language, names, &packages, value, is_hidden)
            .or_else(|| longer().map(Status::Respelled)));
    }
    Ok(Some(match language.standard(value) {
        Standard::Defined => Status::Exists,
        // A package without a file of its own has no node.
        _ if modules.iter().any(|it| it.strip_prefix(value).is_some_and(|rest| rest.starts_with('.'))) => {
            Status::Exists
        }
        _ if value == root && language.is_standard(&in_prelude) => Status::Respelled(in_prelude),
        _ if value == root => return Ok(language.standard_qnames(root).map(|_| Status::Exists)),
        _ if roots.contains(&root) && gaps.nodes.iter().filter(is_its).any(may_hide_it) => Status::Unverified,
        _ if roots.contains(&root) => missing(slip_in_facts(names, value).or_else(|| nearest(names, value))),
        Standard::Missing { nearest } => missing(nearest.or_else(longer)),
        _ if packages.contains(&root) => {
            slip_in_facts(names, value).map_or(Status::Unverified, |near| missing(Some(near)))
        }
        _ => match (longer(), slip::meant(root, roots)) {
            (Some(known), _) => Status::Respelled(known),
            (None, Some(near)) => missing(Some(format!("{near}{}", &value[root.len()..]))),
            _ if root.starts_with(char::is_uppercase) => return Ok(None),
            _ => {
                let known = packages.iter().chain(spec.common_packages).copied();
                Status::Foreign(
                    slip::meant(root, known).map(|near| format!("{near}{}", &value[root.len()..])),
                )
            }
        },
    }))
}

/// For a language in which any package may add to any namespace, so that only a type's members are all known.
/// With `is_hidden`, a gap may declare the name.
fn in_namespaces(
    language: &dyn Language,
    names: &Names,
    packages: &[&str],
    value: &str,
    is_hidden: bool,
) -> Option<Status> {
    let (root, scope) = (language.root_of(value)?, qualifier(value));
    let is_own =
        |node: &&Node| node.get(key::LANGUAGE) == language.spec().family() && !node.get(key::IS_EXTERN);
    let own = |nodes: &[Node], test: &dyn Fn(&str) -> bool| {
        nodes.iter().filter(is_own).any(|it| test(it.get(key::QNAME)))
    };
    let is_under =
        |qname: &str, start: &str| qname.strip_prefix(start).is_some_and(|rest| rest.starts_with('.'));
    let missing = |nearest| Status::Missing { scope: format!("`{scope}`"), nearest };
    let slip =
        || slip_in_facts(names, value).or_else(|| Some(slip_in_facts(names, scope)? + &value[scope.len()..]));
    let slip = || slip().filter(|near| names.qnames().any(|qname| qname == near));
    let has_root = |package: &&str| language.root_of_package(package) == root;
    Some(match language.standard(value) {
        Standard::Defined => Status::Exists,
        _ if own(&names.modules.nodes, &|module| is_under(module, value)) => Status::Exists,
        Standard::Missing { nearest } => missing(nearest),
        _ if value == root
            || !packages.iter().any(has_root) && !own(&names.items.nodes, &|it| is_under(it, root)) =>
        {
            return None;
        }
        _ if is_hidden => Status::Unverified,
        _ if own(&names.items.nodes, &|qname| qname == scope) => {
            missing(slip().or_else(|| nearest(names, value)))
        }
        _ => slip().map_or(Status::Unverified, |near| missing(Some(near))),
    })
}
