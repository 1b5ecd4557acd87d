//! A source of facts that tells how it was read.

use std::collections::BTreeSet;
use std::sync::Mutex;

use cfdb_core::key::{Key, Text};
use cfdb_core::store::{FactSource, IdSet};
use cfdb_core::{Edge, EdgeLabel, Facts, Label, Node, Result};

/// Notes each table that is read whole.
pub struct Watched {
    facts: Facts,
    whole: Mutex<Vec<&'static str>>,
}

impl Watched {
    pub fn new(facts: Facts) -> Self {
        Self { facts, whole: Mutex::default() }
    }

    pub fn read_whole(self) -> Vec<&'static str> {
        self.whole.into_inner().unwrap()
    }
}

impl FactSource for Watched {
    fn count(&self, label: Label) -> usize {
        FactSource::count(&self.facts, label)
    }

    fn nodes(&self, label: Label, among: Option<&IdSet>, attributes: &BTreeSet<String>) -> Result<Vec<Node>> {
        self.whole.lock().unwrap().extend(among.is_none().then_some(label.as_str()));
        self.facts.nodes(label, among, attributes)
    }

    /// A snapshot searches its nodes in place, and so does not read them for this.
    fn ids_where(&self, label: Label, key: Key<Text>, test: &(dyn Fn(&str) -> bool + Sync)) -> Result<IdSet> {
        self.facts.ids_where(label, key, test)
    }

    fn edges(
        &self,
        pair: (EdgeLabel, Label, Label),
        from: Option<&IdSet>,
        to: Option<&IdSet>,
    ) -> Result<Vec<Edge>> {
        self.whole.lock().unwrap().extend(from.or(to).is_none().then_some(pair.0.as_str()));
        self.facts.edges(pair, from, to)
    }
}
