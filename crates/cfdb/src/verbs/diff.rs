//! `diff`: one label at a time, skipping those whose stored facts are the same.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::Needs;
use cfdb_core::{
    EdgeLabel, Error, ErrorKind, Id, Label, Layer, Node, Result, Warning, diff, key, schema, suggest,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Cfdb;
use crate::snapshot::{Origin, Snapshot, SnapshotInfo, Wants};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffRequest {
    /// A keyspace, a revision, `URL@SHA`, or `worktree`.
    pub a: String,
    pub b: String,
    /// Labels, edges, item kinds, `nodes` or `edges`; and `added`, `removed`, `changed` or `moved`.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// Also report nodes that differ only in their place.
    #[serde(default)]
    pub moves: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
    Moved,
}

/// A fact as `dump` writes it, and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    pub change: ChangeKind,
    /// For a node, its qname or the like; for an edge, those of its ends.
    pub name: String,
    #[serde(flatten)]
    pub fact: Map<String, Value>,
    /// The attributes that differ, each with `before` and `after`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub changes: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DiffSummary {
    pub a: SnapshotInfo,
    pub b: SnapshotInfo,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DiffReply {
    pub added: Vec<Change>,
    pub removed: Vec<Change>,
    pub changed: Vec<Change>,
    pub moved: Vec<Change>,
    #[serde(flatten)]
    pub summary: DiffSummary,
}

impl DiffRequest {
    pub fn new(a: impl Into<String>, b: impl Into<String>) -> Self {
        Self { a: a.into(), b: b.into(), ..Self::default() }
    }
}

impl Cfdb {
    pub fn diff(&self, request: &DiffRequest) -> Result<DiffReply> {
        let mut reply = DiffReply::default();
        reply.summary = self.diff_each(request, &mut |change| {
            match change.change {
                ChangeKind::Added => &mut reply.added,
                ChangeKind::Removed => &mut reply.removed,
                ChangeKind::Changed => &mut reply.changed,
                ChangeKind::Moved => &mut reply.moved,
            }
            .push(change);
            Ok(())
        })?;
        Ok(reply)
    }

    /// As [`Cfdb::diff`], handing over each change as it is found.
    pub fn diff_each(
        &self,
        request: &DiffRequest,
        sink: &mut dyn FnMut(Change) -> Result<()>,
    ) -> Result<DiffSummary> {
        let selection = Selection::parse(request)?;
        // The changes come in a fixed order, so a second attempt can skip those of the first.
        let mut delivered = 0;
        self.context.with_snapshot(self.context.target(&request.a), |a| {
            let mut b = a.open_since(&request.b)?;
            let mut layers = selection.layers.clone();
            let stored = [&*a, &b].into_iter().filter(|side| matches!(side.origin, Origin::Keyspace(_)));
            let stored: Vec<_> = stored.map(|side| &side.manifest.layers).collect();
            layers.extend(
                stored
                    .iter()
                    .flat_map(|side| side.keys())
                    .filter(|layer| stored.len() == 2 && stored.iter().all(|side| side.contains_key(layer))),
            );
            let wants = Wants::layers(layers);
            a.ensure_or_empty(&wants)?;
            b.ensure_or_empty(&wants)?;

            let mut found = 0;
            let mut emit = |change: Change| {
                found += usize::from(selection.changes.contains(&change.change));
                if found > delivered {
                    delivered = found;
                    sink(change)?;
                }
                Ok(())
            };
            let all = Needs::of_layers(&wants.layers);
            for (label, names) in all.nodes.iter().filter(|(label, _)| selection.nodes.contains(label)) {
                let needs = Needs { nodes: [(*label, names.clone())].into(), ..Needs::default() };
                compare_nodes(a, &b, &needs, &selection, &mut emit)?;
            }
            for label in &selection.edges {
                let edges = all.edges.iter().filter(|edge| edge.0 == *label).copied().collect();
                compare_edges(a, &b, Needs { edges, ..Needs::default() }, &mut emit)?;
            }
            Ok(DiffSummary { a: a.info(), b: b.info(), warnings: [a.warnings(), b.warnings()].concat() })
        })
    }
}

#[derive(Default)]
struct Selection {
    nodes: BTreeSet<Label>,
    edges: BTreeSet<EdgeLabel>,
    /// Empty for all.
    item_kinds: BTreeSet<&'static str>,
    changes: BTreeSet<ChangeKind>,
    layers: BTreeSet<Layer>,
}

const CHANGES: [(&str, ChangeKind); 4] = [
    ("added", ChangeKind::Added),
    ("removed", ChangeKind::Removed),
    ("changed", ChangeKind::Changed),
    ("moved", ChangeKind::Moved),
];

impl Selection {
    fn parse(request: &DiffRequest) -> Result<Self> {
        let table = schema::table();
        let item_kinds = table
            .node(Label::ITEM)
            .and_then(|item| item.attribute("kind"))
            .map_or(&[][..], |kind| kind.values);
        let (all_nodes, all_edges) =
            (table.nodes.iter().map(|node| node.label), table.edges.iter().map(|edge| edge.label));
        let mut this = Self::default();
        let mut has_all_items = false;
        for word in &request.kinds {
            let is = |name: &str| name.eq_ignore_ascii_case(word.trim());
            if let Some(node) = table.nodes.iter().find(|node| is(node.label.as_str())) {
                has_all_items |= node.label == Label::ITEM;
                this.nodes.insert(node.label);
                this.layers.insert(node.layer);
            } else if let Some(edge) = table.edges.iter().find(|edge| is(edge.label.as_str())) {
                this.edges.insert(edge.label);
                this.layers.extend(edge.pairs.iter().map(|pair| pair.layer));
            } else if let Some(kind) = item_kinds.iter().find(|kind| is(kind)) {
                this.nodes.insert(Label::ITEM);
                this.item_kinds.insert(kind);
            } else if let Some((_, change)) = CHANGES.iter().find(|(name, _)| is(name)) {
                this.changes.insert(*change);
            } else if is("nodes") || is("node") {
                has_all_items = true;
                this.nodes.extend(all_nodes.clone());
                this.layers.extend(Layer::EXTRACTED);
            } else if is("edges") || is("edge") {
                this.edges.extend(all_edges.clone());
                this.layers.extend(Layer::EXTRACTED);
            } else {
                let labels =
                    all_nodes.clone().map(Label::as_str).chain(all_edges.clone().map(EdgeLabel::as_str));
                let near = suggest::did_you_mean(
                    word,
                    labels.chain(item_kinds.iter().copied()).chain(CHANGES.map(|(name, _)| name)),
                );
                let hint = format!(
                    "{near} A kind is a label, an edge, an item's kind, `nodes`, `edges`, `added`, `removed`, `changed` or `moved`"
                );
                return Err(Error::new(ErrorKind::Usage, format!("`{word}` is no kind of fact"))
                    .with_hint(hint.trim()));
            }
        }
        if this.nodes.is_empty() && this.edges.is_empty() {
            (this.nodes, this.edges, this.layers) =
                (all_nodes.collect(), all_edges.collect(), Layer::EXTRACTED.into());
        }
        if has_all_items {
            this.item_kinds.clear();
        }
        if this.changes.is_empty() {
            this.changes.extend([ChangeKind::Added, ChangeKind::Removed, ChangeKind::Changed]);
        }
        this.changes.extend(request.moves.then_some(ChangeKind::Moved));
        this.layers.insert(Layer::Base);
        this.layers.remove(&Layer::Change);
        Ok(this)
    }
}

type Emit<'a> = dyn FnMut(Change) -> Result<()> + 'a;

fn compare_nodes(
    a: &Snapshot<'_>,
    b: &Snapshot<'_>,
    needs: &Needs,
    selection: &Selection,
    emit: &mut Emit<'_>,
) -> Result<()> {
    if a.manifest.fingerprint(needs) == b.manifest.fingerprint(needs) {
        return Ok(());
    }
    let (mut old, mut new) = (a.facts(needs)?, b.facts(needs)?);
    old.canonicalize();
    new.canonicalize();
    let (before, after) = (old.by_id(), new.by_id());
    let is_selected = |node: &&Node| {
        node.label != Label::ITEM
            || selection.item_kinds.is_empty()
            || selection.item_kinds.contains(node.get(key::KIND))
    };
    let mut report = |change, node: &Node, changes| {
        let fact = fields(json!({"id": node.id, "kind": "node", "label": node.label, "props": node.props}));
        emit(Change { change, name: name(node).to_owned(), fact, changes })
    };
    for node in old.nodes.iter().filter(is_selected).filter(|node| !after.contains_key(&node.id)) {
        report(ChangeKind::Removed, node, Map::new())?;
    }
    for node in new.nodes.iter().filter(is_selected) {
        let Some(earlier) = before.get(&node.id) else {
            report(ChangeKind::Added, node, Map::new())?;
            continue;
        };
        let (moves, edits): (Vec<_>, Vec<_>) =
            diff::attributes(earlier, node).filter(|d| d.name != "checksum").partition(|d| d.is_positional);
        let change = if edits.is_empty() { ChangeKind::Moved } else { ChangeKind::Changed };
        let shown =
            edits.iter().chain(moves.iter().filter(|_| selection.changes.contains(&ChangeKind::Moved)));
        let changes: Map<_, _> =
            shown.map(|d| (d.name.to_owned(), json!({"before": d.before, "after": d.after}))).collect();
        if !changes.is_empty() {
            report(change, node, changes)?;
        }
    }
    Ok(())
}

fn compare_edges(a: &Snapshot<'_>, b: &Snapshot<'_>, mut needs: Needs, emit: &mut Emit<'_>) -> Result<()> {
    if a.manifest.fingerprint(&needs) == b.manifest.fingerprint(&needs) {
        return Ok(());
    }
    for &(_, from, to) in &needs.edges {
        needs.nodes.extend([from, to].map(|label| (label, NAMES.map(str::to_owned).into())));
    }
    let (old, new) = (a.facts(&needs)?, b.facts(&needs)?);
    for (change, these, those) in [(ChangeKind::Removed, &old, &new), (ChangeKind::Added, &new, &old)] {
        let nodes: BTreeMap<Id, &Node> = these.by_id();
        for edge in diff::missing_edges(&these.edges, &those.edges) {
            let [from, to] = [edge.src, edge.dst].map(|id| nodes.get(&id).map_or("", |node| name(node)));
            let fact = fields(json!({"dst": edge.dst, "kind": "edge", "label": edge.label, "src": edge.src}));
            emit(Change { change, name: format!("{from} -> {to}"), fact, changes: Map::new() })?;
        }
    }
    Ok(())
}

/// The attributes that can name a node, best first.
const NAMES: [&str; 6] = ["qname", "callee_path", "path", "name", "text", "message"];

fn name(node: &Node) -> &str {
    NAMES.iter().map(|name| node.str(name)).find(|text| !text.is_empty()).unwrap_or(node.label.as_str())
}

fn fields(object: Value) -> Map<String, Value> {
    if let Value::Object(fields) = object { fields } else { Map::new() }
}
