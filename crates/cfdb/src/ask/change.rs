//! What a query about the change needs of a snapshot.

use std::collections::BTreeSet;

use cfdb_core::store::Needs;
use cfdb_core::{Label, Layer};
use cfdb_enrich::change;

/// The layers that the newer side needs if the query is about the change.
pub(crate) fn reads(query: &Needs) -> BTreeSet<Layer> {
    let mut layers = match (query.layers().contains(&Layer::Change), selects_tests(query)) {
        (false, _) => BTreeSet::new(),
        (true, false) => change::compared().layers(),
        (true, true) => change::followed(true).layers(),
    };
    if reviews(query) {
        layers.extend(change::reviewed().layers());
    }
    layers
}

/// The entry points that a change reaches are found together with the tests.
pub(crate) fn selects_tests(query: &Needs) -> bool {
    [Label::AFFECTED_TEST, Label::AFFECTED_ENTRY].iter().any(|label| query.nodes.contains_key(label))
}

pub(crate) fn reviews(query: &Needs) -> bool {
    query.nodes.contains_key(&Label::DIFFERENCE)
}
