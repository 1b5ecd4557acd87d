use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::{Edge, EdgeLabel, Id, Label, Layer, Node, key, schema};

/// A set of nodes and edges: what an extractor or a pass produces, and what the store loads.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Facts {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Facts {
    /// Adds a node and returns its id.
    pub fn add(&mut self, node: Node) -> Id {
        let id = node.id;
        self.nodes.push(node);
        id
    }

    pub fn link(&mut self, src: Id, label: EdgeLabel, dst: Id) {
        self.edges.push(Edge { label, src, dst });
    }

    pub fn append(&mut self, mut other: Self) {
        if self.nodes.capacity() == 0 && self.edges.capacity() == 0 {
            *self = other;
            return;
        }
        self.nodes.append(&mut other.nodes);
        self.edges.append(&mut other.edges);
    }

    pub fn nodes_of(&self, label: Label) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(move |node| node.label == label)
    }

    pub fn edges_of(&self, label: EdgeLabel) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.label == label)
    }

    pub fn by_id(&self) -> BTreeMap<Id, &Node> {
        self.nodes.iter().map(|node| (node.id, node)).collect()
    }

    /// Joins nodes that share an id (a later one's attributes win), drops repeated edges, and
    /// sorts: nodes by label, qname and id; edges by label, the qnames of their ends, and ids.
    pub fn canonicalize(&mut self) {
        self.merge_patches();
        let ranks = qname_ranks(&self.nodes);
        let rank = |id: Id| ranks.get(&id).copied().unwrap_or(0);
        // The sort is stable, which leaves ties in the order of their ids.
        self.nodes.sort_by_cached_key(|node| (node.label, rank(node.id)));
        // In two steps, since the smaller keys sort faster.
        let mut by_label = BTreeMap::<EdgeLabel, Vec<(u32, u32, Id, Id)>>::new();
        for Edge { label, src, dst } in self.edges.drain(..) {
            by_label.entry(label).or_default().push((rank(src), rank(dst), src, dst));
        }
        for (label, mut ends) in by_label {
            ends.sort();
            self.edges.extend(ends.into_iter().map(|(_, _, src, dst)| Edge { label, src, dst }));
        }
        self.edges.dedup();
    }

    /// Joins nodes that share an id, and leaves the nodes sorted by id.
    pub fn merge_patches(&mut self) {
        self.nodes.sort_by_cached_key(|node| node.id);
        self.nodes.dedup_by(|later, earlier| {
            let is_same = later.id == earlier.id;
            if is_same {
                earlier.props.overlay(&later.props);
            }
            is_same
        });
    }

    /// Sorts each fact into the layer that the schema table gives it, keeping their order.
    ///
    /// # Errors
    /// Names the first fact that the table does not allow, or an edge with a missing end.
    pub fn into_layers(self) -> Result<BTreeMap<Layer, Self>, String> {
        let labels: FxHashMap<Id, Label> = self.nodes.iter().map(|n| (n.id, n.label)).collect();
        let mut layers = BTreeMap::<Layer, Self>::new();
        for edge in self.edges {
            layers.entry(layer_of(&edge, &labels)?).or_default().edges.push(edge);
        }
        for mut node in self.nodes {
            let (own, patches) = split_off_patches(&mut node)?;
            for (layer, part) in patches.into_iter().chain([(own, node)]) {
                layers.entry(layer).or_default().nodes.push(part);
            }
        }
        Ok(layers)
    }

    /// Everything in which these facts, taken as a whole graph, depart from the schema table.
    pub fn violations(&self) -> Vec<String> {
        let table = schema::table();
        let nodes = self.by_id();
        let mut found = Vec::new();
        for node in &self.nodes {
            let checks = node.props.iter().map(|(name, value)| table.check(node.label, name, value));
            found.extend(checks.filter_map(Result::err));
        }
        for edge in &self.edges {
            match (nodes.get(&edge.src), nodes.get(&edge.dst)) {
                (Some(src), Some(dst)) if table.pair(edge.label, src.label, dst.label).is_some() => {}
                (Some(src), Some(dst)) => {
                    found.push(format!("{} cannot go from {} to {}", edge.label, src.label, dst.label));
                }
                (src, dst) => {
                    let known = src.or(dst).map_or("", |node| node.get(key::QNAME));
                    found.push(format!("{} lacks an end (the other is `{known}`)", edge.label));
                }
            }
        }
        found
    }
}

fn layer_of(edge: &Edge, labels: &FxHashMap<Id, Label>) -> Result<Layer, String> {
    let (Some(&from), Some(&to)) = (labels.get(&edge.src), labels.get(&edge.dst)) else {
        return Err(format!("{} from {} to {} lacks an end", edge.label, edge.src, edge.dst));
    };
    let pair = schema::table().pair(edge.label, from, to);
    pair.map(|pair| pair.layer).ok_or_else(|| format!("{} cannot go from {from} to {to}", edge.label))
}

/// The layer of a node's label, and the attributes of other layers, which the node loses.
pub(crate) fn split_off_patches(node: &mut Node) -> Result<(Layer, BTreeMap<Layer, Node>), String> {
    let kind = schema::table().node(node.label).ok_or_else(|| format!("unknown label {}", node.label))?;
    let mut patches = BTreeMap::<Layer, Node>::new();
    if !node.props.has_names_of(&kind.blank) {
        node.props.retain(|name, value| match kind.attribute(name) {
            Some(attribute) if attribute.layer != kind.layer => {
                let patch = patches.entry(attribute.layer);
                patch.or_insert_with(|| Node::patch(node.label, node.id)).props.insert(name, value.clone());
                false
            }
            _ => true,
        });
    }
    Ok((kind.layer, patches))
}

/// The place of each node that has a qname among the distinct qnames, from 1.
fn qname_ranks(nodes: &[Node]) -> FxHashMap<Id, u32> {
    // Looking into each node is slow, and most are of labels that have no qname.
    let unnamed = schema::table().nodes.iter().filter(|kind| kind.attribute("qname").is_none());
    let unnamed: BTreeSet<Label> = unnamed.map(|kind| kind.label).collect();
    let named = nodes.iter().filter(|node| !unnamed.contains(&node.label));
    let named = named.map(|node| (node.get(key::QNAME), node.id));
    let mut named: Vec<(&str, Id)> = named.filter(|(qname, _)| !qname.is_empty()).collect();
    named.sort_by_key(|&(qname, _)| qname);
    let ranked = (1..).zip(named.chunk_by(|a, b| a.0 == b.0));
    ranked.flat_map(|(rank, same)| same.iter().map(move |&(_, id)| (id, rank))).collect()
}
