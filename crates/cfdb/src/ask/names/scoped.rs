//! Qnames of a language that spells them with `::`, and whose outside names no index lists but its standard's.

use cfdb_core::language::{Language, Notation, Standard};
use cfdb_core::{Label, Node, Result, key};

use super::known::{Names, ends_with};
use super::lookup::{Status, nearest, slip_in_facts};
use super::{root, slip};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, last_segment, qualifier};

pub(super) fn is_scoped(language: &dyn Language) -> bool {
    language.spec().notation == Notation::Path && !language.spec().reads_dependencies
}

/// `None` if nothing shows that the name is of such a language.
pub(super) fn status(snapshot: &Snapshot<'_>, names: &Names, value: &str) -> Result<Option<Status>> {
    let is_spelt_so = value.split("::").all(|name| !name.is_empty() && !name.contains([':', '.', '/']));
    let Some(language) = languages::all().find(|&it| is_scoped(it)).filter(|_| is_spelt_so) else {
        return Ok(None);
    };
    let is_its = |node: &&Node| language.spec().names.contains(&node.get(key::LANGUAGE));
    let is_qualified = value.contains("::");
    if !names.modules.nodes.iter().any(|module| is_its(&module)) {
        // Rules are shared, so the names of a language that the workspace lacks are no fault.
        return Ok((is_qualified && language.is_standard(value)).then_some(Status::Foreign(None)));
    }
    let standard = language.standard(value);
    if standard == Standard::Defined {
        return Ok(Some(Status::Exists));
    }
    // Another language of the workspace has this root too.
    if snapshot.manifest.roots.contains(root(value))
        || names.modules.nodes.iter().any(|it| it.get(key::QNAME) == root(value))
    {
        return Ok(None);
    }
    let own = Vec::from_iter(
        names
            .items
            .nodes
            .iter()
            .filter(is_its)
            .filter(|it| !it.get(key::IS_EXTERN))
            .map(|it| it.get(key::QNAME)),
    );
    let gaps = snapshot.nodes(Label::GAP)?;
    let may_hide_it = |gap: &Node| match gap.get(key::NAMES) {
        [] => gap.get(key::IS_BLOCKING),
        words => words.iter().any(|word| word == last_segment(value)),
    };
    let is_scope =
        |scope: &str| own.iter().any(|it| it.strip_prefix(scope).is_some_and(|rest| rest.starts_with("::")));
    let missing = |scope: &str, nearest| Status::Missing { scope: scope.to_owned(), nearest };
    let in_standard = match standard {
        Standard::Missing { nearest: Some(near) }
            if value.split("::").zip(near.split("::")).any(|(a, b)| slip::meant(a, [b]).is_some()) =>
        {
            Some(near)
        }
        _ => None,
    };
    let in_root = slip::meant(root(value), own.iter().filter(|it| it.contains("::")).map(|it| root(it)))
        .filter(|_| is_qualified);
    Ok(Some(match names.qnames().find(|qname| ends_with(qname, value)) {
        _ if is_scope(value) => Status::Exists,
        _ if gaps.nodes.iter().filter(is_its).any(may_hide_it) => Status::Unverified,
        Some(longer) => Status::Respelled(longer.to_owned()),
        None if in_standard.is_some() => missing("the standard library", in_standard),
        // A program may add to the namespace of the standard library.
        None if is_qualified && language.root_of(value).is_none() && is_scope(root(value)) => missing(
            &format!("`{}`", root(value)),
            slip_in_facts(names, value).or_else(|| nearest(names, value)),
        ),
        None => match slip_in_facts(names, value)
            .or_else(|| in_root.map(|near| format!("{near}{}", &value[root(value).len()..])))
        {
            Some(near) => missing("the workspace", Some(near)),
            None if !is_qualified || names.qnames().any(|it| qualifier(it) == qualifier(value)) => {
                Status::Unverified
            }
            None => Status::Foreign(None),
        },
    }))
}
