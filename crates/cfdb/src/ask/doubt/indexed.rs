//! What a query reads that the files of a SCIP index have no facts of.

use std::collections::BTreeSet;

use cfdb_core::{Label, Layer, Node, Result, key};
use cfdb_store::Vetted;
use cfdb_store::outline::{Known, Pattern, Variable};

use super::knowledge::targets;
use super::region::is_in_code;
use crate::report::text;
use crate::snapshot::{Origin, Snapshot};

/// A message names at most this many of the facts that are lacking.
const SHOWN: usize = 4;

pub(super) fn is_indexed(file: &Node) -> bool {
    file.get(key::RESOLVER) == cfdb_scip::RESOLVER
}

/// Says in words which facts are lacking, unless the query keeps to other languages or packages.
pub(crate) fn lacking_in_index(vetted: &Vetted, snapshot: &Snapshot<'_>) -> Result<Option<String>> {
    if !matches!(snapshot.origin, Origin::Keyspace(_)) {
        return Ok(None);
    }
    let (files, lacking) = (snapshot.nodes(Label::FILE)?, cfdb_scip::lacking(&vetted.needs));
    let [languages, packages] = [key::LANGUAGE, key::CRATE].map(|key| {
        let values = files.nodes.iter().filter(|file| is_indexed(file)).map(|file| file.get(key).to_owned());
        Vec::from_iter(BTreeSet::from_iter(values))
    });
    let is_in_scope = |pattern: &Pattern| {
        let targets = targets(pattern);
        let is_own_code = |variable: Variable| {
            let labels = pattern.nodes.get(&variable).filter(|_| !targets.contains(&variable));
            labels.is_some_and(|labels| labels.iter().all(|label| is_in_code(*label)))
        };
        pattern.admits(&|variable, attribute| match attribute {
            _ if !is_own_code(variable) => Known::Nothing,
            "language" => Known::OneOf(&languages),
            "crate" => Known::OneOf(&packages),
            _ => Known::Nothing,
        })
    };
    // A request leads from one language to another.
    let is_asked = || {
        vetted.needs.layers().contains(&Layer::Requests) || vetted.outline.patterns.iter().any(is_in_scope)
    };
    Ok((!languages.is_empty() && !lacking.is_empty() && is_asked()).then(|| {
        let lacking = text::some_of(lacking.iter().map(|name| format!("`{name}`")), SHOWN);
        format!("the facts of {} come from a SCIP index, which has no {lacking}", languages.join(" and "))
    }))
}
