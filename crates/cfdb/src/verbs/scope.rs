//! `scope`: the debt inventory of one bounded context.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::key::Text;
use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Props, Result, Warning, key, schema};
use cfdb_enrich::ScopeSettings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::ask::names;
use crate::report::Row;
use crate::snapshot::{SnapshotInfo, Target, Wants};
use crate::workspace::config::Config;

const LAYERS: [Layer; 4] = [Layer::Classify, Layer::Contexts, Layer::Reachability, Layer::Concepts];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ScopeRequest {
    pub context: String,
    /// By default, the working tree.
    #[serde(default)]
    pub keyspace: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScopeReply {
    pub context: String,
    /// The names of those of `thresholds` that are reached.
    pub thresholds_crossed: Vec<String>,
    pub thresholds: Vec<Threshold>,
    pub crates_in_context: Vec<String>,
    /// Every class, with the attributes of each `Finding` that has a side in the context.
    pub findings_by_class: BTreeMap<String, Vec<Row>>,
    pub canonical_candidates: Vec<CanonicalCandidate>,
    /// By qname, for each item that is written in the context outside tests.
    pub reachability_map: BTreeMap<String, Reach>,
    pub loc_per_crate: BTreeMap<String, i64>,
    pub warnings: Vec<Warning>,
    pub snapshot: SnapshotInfo,
}

/// An amount of debt at which a context needs a plan, rather than fixes one by one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Threshold {
    pub name: String,
    pub value: usize,
    pub limit: usize,
}

/// A concept, or a duplicated definition, with several implementations.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CanonicalCandidate {
    pub concept: String,
    /// The declared canonical, else the implementation best kept.
    pub canonical: String,
    pub is_declared: bool,
    pub implementations: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reach {
    pub reachable_from_entry: bool,
    pub reachable_entry_count: i64,
    pub reachable_from_test: bool,
    pub maybe_live: bool,
}

/// A finding with the items that it involves.
type Finding<'a> = (&'a Node, Vec<&'a Node>);

impl ScopeRequest {
    pub fn new(context: impl Into<String>) -> Self {
        Self { context: context.into(), keyspace: None }
    }
}

impl Cfdb {
    /// Lists a bounded context's findings by class, and the thresholds that they cross.
    pub fn scope(&self, request: &ScopeRequest) -> Result<ScopeReply> {
        self.context.with_snapshot(Target::of(request.keyspace.as_deref()), |snapshot| {
            let limits = Config::read(self.workspace())?.settings.scope;
            // The classifier builds on the other passes, so this brings them all.
            snapshot.ensure(&Wants::layers([Layer::Classify]))?;
            names::require(snapshot, Label::CONTEXT, &request.context)?;
            let mut reply = inventory(&snapshot.facts(&needs())?, &request.context, &limits);
            reply.warnings = [snapshot.warnings(), snapshot.layer_warnings(&LAYERS.into())].concat();
            reply.snapshot = snapshot.info();
            Ok(reply)
        })
    }
}

fn needs() -> Needs {
    let mut needs = Needs::of_layers(&LAYERS.into_iter().chain([Layer::Base]).collect());
    needs
        .nodes
        .retain(|label, _| [Label::CRATE, Label::ITEM, Label::CONCEPT, Label::FINDING].contains(label));
    needs.edges.retain(|edge| {
        [EdgeLabel::INVOLVES, EdgeLabel::LABELED_AS, EdgeLabel::CANONICAL_FOR].contains(&edge.0)
    });
    needs
}

fn inventory(facts: &Facts, context: &str, limits: &ScopeSettings) -> ScopeReply {
    let mut reply = ScopeReply { context: context.to_owned(), ..ScopeReply::default() };
    let is_inside = |node: &&Node| node.get(key::BOUNDED_CONTEXT) == context;
    for package in facts.nodes_of(Label::CRATE).filter(is_inside) {
        *reply.loc_per_crate.entry(package.get(key::NAME).to_owned()).or_default() += package.get(key::LOC);
    }
    reply.crates_in_context = reply.loc_per_crate.keys().cloned().collect();

    let is_written = |item: &&Node| {
        !item.get(key::IS_TEST)
            && item.get(key::EXPANDED_FROM).is_empty()
            && !["Impl", "TopLevel"].contains(&item.get(key::KIND))
    };
    for item in facts.nodes_of(Label::ITEM).filter(is_inside).filter(is_written) {
        // Twins under different `cfg`s share an entry.
        let reach = reply.reachability_map.entry(item.get(key::QNAME).to_owned()).or_default();
        reach.reachable_from_entry |= item.get(key::REACHABLE_FROM_ENTRY);
        reach.reachable_entry_count = reach.reachable_entry_count.max(item.get(key::REACHABLE_ENTRY_COUNT));
        reach.reachable_from_test |= item.get(key::REACHABLE_FROM_TEST);
        reach.maybe_live |= item.get(key::MAYBE_LIVE);
    }

    let nodes = facts.by_id();
    let mut findings: Vec<Finding> =
        grouped(&nodes, facts.edges_of(EdgeLabel::INVOLVES).map(|e| (e.src, e.dst)));
    findings.retain(|(_, sides)| sides.iter().any(is_inside));
    findings
        .sort_by_key(|(finding, _)| (finding.get(key::FILE), finding.get(key::LINE), finding.get(key::COL)));
    let classes = schema::table().node(Label::FINDING).and_then(|finding| finding.attribute("class"));
    for &class in classes.into_iter().flat_map(|class| class.values) {
        let of_class = findings.iter().filter(|(finding, _)| finding.get(key::CLASS) == class);
        reply
            .findings_by_class
            .insert(class.to_owned(), of_class.map(|(finding, _)| row(&finding.props)).collect());
    }

    reply.thresholds = thresholds(&findings, context, reply.reachability_map.len(), limits);
    let crossed = reply.thresholds.iter().filter(|threshold| threshold.value >= threshold.limit);
    reply.thresholds_crossed = crossed.map(|threshold| threshold.name.clone()).collect();
    reply.canonical_candidates = candidates(facts, &nodes, &findings, context);
    reply
}

fn thresholds(
    findings: &[Finding],
    context: &str,
    item_count: usize,
    limits: &ScopeSettings,
) -> Vec<Threshold> {
    let having = |key, value| findings.iter().filter(move |(finding, _)| finding.get::<Text>(key) == value);
    let is_inside = |side: &&&Node| side.get(key::BOUNDED_CONTEXT) == context;
    let is_type = |side: &&&Node| !["Fn", "Method"].contains(&side.get(key::KIND));
    let duplicates = having(key::PATTERN, "A")
        .filter(|(_, sides)| sides.iter().filter(is_inside).filter(is_type).count() > 1);
    let unfinished = having(key::CLASS, "unfinished_refactor").flat_map(|(_, sides)| sides).filter(is_inside);
    let unfinished: BTreeSet<&str> = unfinished.map(|side| side.get(key::QNAME)).collect();
    let unfinished_share = 100 * unfinished.len() / item_count.max(1);
    let measures = [
        ("canonical_bypass", having(key::KIND, "BYPASS_REACHABLE").count(), limits.canonical_bypass, ""),
        ("duplicate_types", duplicates.count(), limits.duplicate_types, ""),
        ("context_homonym", having(key::CLASS, "context_homonym").count(), limits.context_homonym, ""),
        ("unwired", having(key::CLASS, "unwired").count(), limits.unwired, ""),
        ("unfinished_refactor", unfinished_share, limits.unfinished_refactor_percent, "_percent"),
        ("vertical_fork", having(key::KIND, "fork").count(), limits.vertical_fork, ""),
    ];
    let threshold = |(measure, value, limit, unit): (&str, usize, u32, &str)| Threshold {
        name: format!("{measure}_ge_{limit}{unit}"),
        value,
        limit: limit as usize,
    };
    measures.map(threshold).into()
}

fn candidates(
    facts: &Facts,
    nodes: &BTreeMap<Id, &Node>,
    findings: &[Finding],
    context: &str,
) -> Vec<CanonicalCandidate> {
    let qnames =
        |items: &[&Node]| items.iter().map(|item| item.get(key::QNAME).to_owned()).collect::<BTreeSet<_>>();
    let declared: BTreeSet<(Id, Id)> =
        facts.edges_of(EdgeLabel::CANONICAL_FOR).map(|e| (e.dst, e.src)).collect();
    let mut found = BTreeSet::new();
    for (concept, items) in grouped(nodes, facts.edges_of(EdgeLabel::LABELED_AS).map(|e| (e.dst, e.src))) {
        let is_declared = |item: &Node| declared.contains(&(concept.id, item.id));
        let best = items.iter().max_by_key(|item| {
            (is_declared(item), item.get(key::REACHABLE_ENTRY_COUNT), item.get(key::QNAME))
        });
        if let Some(best) =
            best.filter(|_| items.iter().any(|item| item.get(key::BOUNDED_CONTEXT) == context))
        {
            found.insert(CanonicalCandidate {
                concept: concept.get(key::NAME).to_owned(),
                canonical: best.get(key::QNAME).to_owned(),
                is_declared: is_declared(best),
                implementations: qnames(&items),
            });
        }
    }
    // A homonym's sides are different things, so neither can replace the other.
    let copies =
        findings.iter().filter(|(f, _)| f.get(key::PATTERN) == "A" && f.get(key::CLASS) != "context_homonym");
    found.extend(copies.map(|(finding, sides)| CanonicalCandidate {
        concept: finding.get(key::SUBJECT).to_owned(),
        canonical: finding.get(key::CANONICAL_SIDE).to_owned(),
        is_declared: false,
        implementations: qnames(sides),
    }));
    found.into_iter().filter(|candidate| candidate.implementations.len() > 1).collect()
}

/// Each first node of some pairs, with all the second nodes that it is paired with.
fn grouped<'a>(
    nodes: &BTreeMap<Id, &'a Node>,
    pairs: impl Iterator<Item = (Id, Id)>,
) -> Vec<(&'a Node, Vec<&'a Node>)> {
    let mut groups = BTreeMap::<Id, Vec<&Node>>::new();
    for (first, second) in pairs {
        groups.entry(first).or_default().extend(nodes.get(&second));
    }
    groups.into_iter().filter_map(|(first, seconds)| Some((*nodes.get(&first)?, seconds))).collect()
}

fn row(props: &Props) -> Row {
    props.iter().map(|(name, value)| (name.to_owned(), serde_json::json!(value))).collect()
}
