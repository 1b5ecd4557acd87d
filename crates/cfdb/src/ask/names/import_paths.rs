//! Qnames that start with the path by which a package is imported.

use cfdb_core::language::{Notation, Standard};
use cfdb_core::{Label, Node, Result, key};

use super::known::{Names, ends_with};
use super::lookup::{Status, nearest, slip_in_facts};
use super::slip;
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, last_segment, qualifier};

/// `None` if the name is not spelt as such a qname.
pub(super) fn status(snapshot: &Snapshot<'_>, names: &Names, value: &str) -> Result<Option<Status>> {
    let Some(language) = languages::all().find(|it| it.spec().notation == Notation::ImportPath) else {
        return Ok(None);
    };
    if value.contains(':') {
        return Ok(None);
    }
    let is_its = |node: &&Node| language.spec().names.contains(&node.get(key::LANGUAGE));
    let (packages, gaps) = (snapshot.nodes(Label::CRATE)?, snapshot.nodes(Label::GAP)?);
    let packages = Vec::from_iter(packages.nodes.iter().filter(is_its));
    let is_absent = packages.is_empty() && !names.items.nodes.iter().any(|item| is_its(&item));
    if !value.contains(['.', '/']) {
        return Ok((!is_absent && language.standard_qnames(value).is_some()).then_some(Status::Exists));
    }
    let is_under =
        |path: &str, marks: &[char]| value.strip_prefix(path).is_some_and(|rest| rest.starts_with(marks));
    let modules = names.modules.nodes.iter().filter(is_its).map(|module| module.get(key::QNAME));
    // Another extractor's facts may have no modules.
    let items = names
        .items
        .nodes
        .iter()
        .filter(is_its)
        .filter(|item| packages.is_empty() && !item.get(key::IS_EXTERN));
    let modules = modules.chain(items.map(|item| qualifier(item.get(key::QNAME))));
    let module = modules.filter(|module| is_under(module, &['.'])).max_by_key(|module| module.len());
    let holders =
        packages.iter().filter(|it| is_under(it.get(key::NAME), &['.', '/']) || it.get(key::NAME) == value);
    let package = holders.max_by_key(|package| package.get(key::NAME).len());
    let missing = |scope: &str, nearest| Status::Missing { scope: format!("`{scope}`"), nearest };
    let is_another_standards = || languages::all().any(|other| other.is_standard(value));

    let own = module.or(package.filter(|it| !it.get(key::IS_EXTERN)).map(|it| it.get(key::NAME)));
    let root = language.root_of(value);
    Ok(Some(match (language.standard(value), own) {
        // Rules are shared, so the names of a language that the workspace lacks are no fault.
        (Standard::Defined, _) if is_absent => Status::Foreign(None),
        _ if is_absent => return Ok(root.filter(|root| root.contains('/')).map(|_| Status::Foreign(None))),
        (Standard::Defined, _) => Status::Exists,
        _ if is_another_standards() => return Ok(None),
        (_, Some(own)) => {
            let may_hide_it = |gap: &Node| match gap.get(key::NAMES) {
                [] => gap.get(key::IS_BLOCKING) || module.is_none() && gap.get(key::KIND) == "missing_file",
                words => words.iter().any(|word| word == last_segment(value)),
            };
            if gaps.nodes.iter().filter(is_its).any(may_hide_it) {
                Status::Unverified
            } else {
                missing(own, nearest(names, value))
            }
        }
        _ if let Some(known) = names
            .qnames()
            .find(|qname| qname.contains('/') && !qname.contains(':') && ends_with(qname, value)) =>
        {
            Status::Respelled(known.to_owned())
        }
        (Standard::Missing { nearest }, _) => missing(root.unwrap_or(value), nearest),
        _ => match (root.filter(|root| root.contains('/')), package) {
            (None, _) => return Ok(None),
            (Some(root), Some(_)) => {
                slip_in_facts(names, value).map_or(Status::Unverified, |near| missing(root, Some(near)))
            }
            (Some(root), None) => {
                let known = packages
                    .iter()
                    .map(|it| it.get(key::NAME))
                    .chain(names.modules.nodes.iter().map(|it| it.get(key::QNAME)));
                Status::Foreign(
                    slip::meant(root, known).map(|near| format!("{near}{}", &value[root.len()..])),
                )
            }
        },
    }))
}
