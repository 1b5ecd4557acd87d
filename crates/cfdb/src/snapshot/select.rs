//! Reads some of a snapshot's facts, without unpacking the others.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::key::{Flag, Key, Text};
use cfdb_core::shard::Row;
use cfdb_core::store::{FactSource, IdSet, Needs};
use cfdb_core::{Edge, EdgeLabel, Facts, Id, Label, Layer, Node, Result, key, schema};

use super::Snapshot;
use super::read::layer_of;
use crate::db::{Tables, merged, order_of};

impl FactSource for Snapshot<'_> {
    fn count(&self, label: Label) -> usize {
        self.layer(layer_of(label)).map_or(0, |tables| tables.count(label))
    }

    fn nodes(&self, label: Label, among: Option<&IdSet>, attributes: &BTreeSet<String>) -> Result<Vec<Node>> {
        let layers = attributes.iter().map(|name| layer_of_attribute(label, name));
        let layers: BTreeSet<Layer> = layers.chain([layer_of(label)]).collect();
        let mut nodes = Vec::new();
        for &layer in &layers {
            self.layer(layer)?.unpack_into(&mut nodes, label, among, Some(attributes));
        }
        let mut nodes = merged(nodes);
        if layers.contains(&Layer::Project) {
            self.add_project(label, &mut nodes)?;
        }
        Ok(nodes)
    }

    fn edges(
        &self,
        (label, from_label, to_label): (EdgeLabel, Label, Label),
        from: Option<&IdSet>,
        to: Option<&IdSet>,
    ) -> Result<Vec<Edge>> {
        let Some(pair) = schema::table().pair(label, from_label, to_label) else { return Ok(Vec::new()) };
        Ok(self.layer(pair.layer)?.edges(label, from, to))
    }

    fn ids_where(&self, label: Label, key: Key<Text>, test: &(dyn Fn(&str) -> bool + Sync)) -> Result<IdSet> {
        let layer = layer_of_attribute(label, key.name());
        // Such an attribute may be stored for none of the nodes.
        if layer == Layer::Project || layer != layer_of(label) && test("") {
            return Ok(IdSet::from_iter(self.layer(layer_of(label))?.select(label, key, |_| true, id)));
        }
        Ok(IdSet::from_iter(self.layer(layer)?.select(label, key, test, id)))
    }

    fn ids_flagged(&self, label: Label, key: Key<Flag>, value: bool) -> Result<IdSet> {
        let layer = if value { layer_of_attribute(label, key.name()) } else { layer_of(label) };
        Ok(IdSet::from_iter(self.layer(layer)?.select_flagged(label, key, value, id)))
    }
}

impl Snapshot<'_> {
    /// Some nodes, with all the attributes of their label's own layer, in the order of their qnames and ids.
    pub fn nodes_among(&self, label: Label, among: &IdSet) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        self.layer(layer_of(label))?.unpack_into(&mut nodes, label, Some(among), None);
        let mut nodes = merged(nodes);
        nodes.sort_by(|a, b| order_of(a).cmp(&order_of(b)));
        Ok(nodes)
    }

    /// As [`Snapshot::nodes_among`], those whose attribute of that layer passes a test.
    pub fn nodes_where(
        &self,
        label: Label,
        key: Key<Text>,
        test: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<Node>> {
        let mut nodes = self.nodes_among(label, &self.ids_where(label, key, &test)?)?;
        nodes.retain(|node| test(node.get(key)));
        Ok(nodes)
    }

    /// The nodes that have a qname.
    pub fn named(&self, label: Label, qname: &str) -> Result<Vec<Node>> {
        self.nodes_where(label, key::QNAME, |other| other == qname)
    }

    /// The call sites, references or imports whose target is not certain.
    pub fn unbound_uses(&self, label: Label) -> Result<Arc<Facts>> {
        let read =
            |_: &Tables| Ok(Facts { nodes: self.unbound_uses_where(label, |_| true)?, edges: Vec::new() });
        self.memoized(layer_of(label), &["unbound", label.as_str()], read)
    }

    /// Those of [`Snapshot::unbound_uses`] of which a row passes a test. No other is unpacked.
    pub fn unbound_uses_where(
        &self,
        label: Label,
        test: impl Fn(Row<'_>) -> bool + Sync,
    ) -> Result<Vec<Node>> {
        let (tables, is_site) = (self.layer(layer_of(label))?, label == Label::CALL_SITE);
        let wanted = |row: Row<'_>| test(row).then(|| row.id());
        let mut ids = IdSet::from_iter(tables.select(label, key::UNBOUND, |why| !why.is_empty(), wanted));
        if is_site {
            ids.extend(tables.select_flagged(label, key::CALLEE_RESOLVED, false, wanted));
        }
        let mut nodes = self.nodes_among(label, &ids)?;
        nodes.retain(|node| {
            !node.get(key::UNBOUND).is_empty()
                || is_site && !node.get(key::CALLEE_RESOLVED) && !node.get(key::IS_INDIRECT)
        });
        Ok(nodes)
    }

    /// The facts of this snapshot and of another, without most of those that are the same in both. Each side
    /// has every node, and every edge from a node, of which the two may differ.
    pub fn differing(&self, other: &Self, needs: &Needs) -> Result<(Facts, Facts)> {
        let mut touched = IdSet::default();
        for layer in needs.layers() {
            let (these, those) = (self.layer(layer)?, other.layer(layer)?);
            add_unshared(&mut touched, &these, &those, needs);
            add_unshared(&mut touched, &those, &these, needs);
        }
        let read = |side: &Self| {
            let mut facts = Facts::default();
            for (&label, attributes) in &needs.nodes {
                facts.nodes.extend(FactSource::nodes(side, label, Some(&touched), attributes)?);
            }
            for (layer, label) in super::read::edge_tables(needs) {
                facts.edges.extend(side.layer(layer)?.edges(label, Some(&touched), None));
            }
            facts.canonicalize();
            Ok(facts)
        };
        let (these, those): (Result<Facts>, Result<Facts>) = rayon::join(|| read(self), || read(other));
        Ok((these?, those?))
    }

    /// A joined graph stores each node's project, and a single project's graph does not.
    fn add_project(&self, label: Label, nodes: &mut [Node]) -> Result<()> {
        if self.manifest.project.is_empty() {
            return Ok(());
        }
        let externs = match label {
            Label::ITEM | Label::CRATE => self.ids_flagged(label, key::IS_EXTERN, true)?,
            _ => IdSet::default(),
        };
        let name = cfdb_core::PropValue::from(&self.manifest.project);
        let own = nodes.iter_mut().filter(|node| !externs.contains(&node.id));
        own.for_each(|node| node.put(key::PROJECT, name.clone()));
        Ok(())
    }
}

fn id(row: Row<'_>) -> Option<Id> {
    Some(row.id())
}

fn layer_of_attribute(label: Label, name: &str) -> Layer {
    let attribute = schema::table().node(label).and_then(|node| node.attribute(name));
    attribute.map_or(layer_of(label), |attribute| attribute.layer)
}

/// The nodes, and the starts of the edges, in those of `these` shards that `those` lack.
fn add_unshared(ids: &mut IdSet, these: &Tables, those: &Tables, needs: &Needs) {
    let edge_labels: BTreeSet<EdgeLabel> = needs.edges.iter().map(|edge| edge.0).collect();
    for shard in these.unshared(those) {
        ids.extend(needs.nodes.keys().flat_map(|label| shard.rows(*label)).map(|row| row.id()));
        ids.extend(edge_labels.iter().flat_map(|label| shard.edges(*label)).map(|it| it.src));
    }
}
