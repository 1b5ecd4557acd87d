//! A snapshot's facts and unknowns, read once for all the queries of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfdb_core::shard::{Shard, Unpacker};
use cfdb_core::store::{FactSource, IdSet, Needs, is_among};
use cfdb_core::{Edge, EdgeLabel, Facts, Id, Label, Layer, Node, Result, key, schema};
use cfdb_store::Vetted;
use cfdb_store::outline::{Known, Pattern};
use rustc_hash::{FxHashMap, FxHashSet};

use super::focus::{self, Focus};
use super::holders::Holders;
use super::imports::Imports;
use super::libraries::Listings;
use super::packages::Packages;
use super::region::Region;
use super::unbound::Use;
use super::{scope, search};
use crate::ask::graph::needs_of;
use crate::snapshot::{Snapshot, layer_of};
use crate::workspace::languages::{self, Target};

pub(crate) struct World<'a> {
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) packages: Packages,
    pub(super) uses: Vec<Use>,
    pub(super) regions: Vec<Region>,
    /// With one, it has only the items and the unbound uses that could be part of a row.
    focus: Option<Focus>,
    pub(super) imports: Imports,
    pub(super) holders: Holders,
    pub(super) listings: Listings,
    /// For an item, the other words that lead to it: its aliases, and the macros that use it.
    pub(super) leads: FxHashMap<Id, Vec<String>>,
    /// By file with a gap, the lines and the id of each item in it.
    spans: FxHashMap<String, Vec<(i64, i64, Id)>>,
    /// The nodes of each label that is read, with the attributes of its own layer. Of call sites and
    /// references, only those that the queries could match.
    tables: BTreeMap<Label, Arc<Facts>>,
    /// The attributes that other layers add.
    patches: FxHashMap<Id, Node>,
    edges: BTreeMap<EdgeLabel, Vec<Edge>>,
    /// The items that are taken as values.
    passed: FxHashSet<Id>,
    /// The files that export something. The declarations of any other script are global.
    exporting: BTreeSet<String>,
}

impl<'a> World<'a> {
    /// `layers` are those that were built for the queries.
    pub fn read(snapshot: &'a Snapshot<'a>, queries: &[&Vetted], layers: &BTreeSet<Layer>) -> Result<Self> {
        let needs = &needs_of(queries);
        snapshot.require(needs)?;
        let packages = Packages::read(snapshot)?;
        let follows_uses =
            needs.edges.iter().any(|edge| super::is_use(edge.0)) || layers.contains(&Layer::Reachability);
        let has_references = follows_uses && layers.contains(&Layer::References);
        let mut labels = Vec::from_iter(
            (follows_uses || needs.nodes.contains_key(&Label::CALL_SITE)).then_some(Label::CALL_SITE),
        );
        labels.extend([Label::REFERENCE, Label::IMPORT].into_iter().filter(|_| has_references));
        let focus = Focus::of(snapshot, queries)?;
        let (uses, regions) = rayon::join(
            || match &focus {
                Some(focus) => Use::read(snapshot, &packages, &labels, Some(&|name| focus.could_mean(name))),
                None => Use::read(snapshot, &packages, &labels, None),
            },
            || Region::read(snapshot, &packages, has_references),
        );
        let mut world = Self {
            snapshot,
            uses: uses?,
            regions: regions?,
            focus,
            imports: if has_references { Imports::read(snapshot, &packages)? } else { Imports::default() },
            packages,
            holders: Holders::default(),
            listings: Listings::default(),
            leads: FxHashMap::default(),
            spans: FxHashMap::default(),
            tables: BTreeMap::new(),
            patches: FxHashMap::default(),
            edges: BTreeMap::new(),
            passed: FxHashSet::default(),
            exporting: BTreeSet::new(),
        };
        world.find_owners()?;
        world.read_tables(needs)?;
        let patterns: Vec<&Pattern> = queries.iter().flat_map(|it| search::searched(&world, it)).collect();
        world.read_matchable(needs, &patterns)?;
        if follows_uses {
            world.find_escapes()?;
            world.find_leads()?;
        }
        world.find_spans();
        Ok(world)
    }

    /// Unpacks the largest tables that the world of these queries reads. A fault shows when that is read.
    pub fn preload(snapshot: &Snapshot<'_>, queries: &[&Vetted]) {
        let items = (!focus::is_possible(snapshot, queries)).then_some(Label::ITEM);
        items.into_iter().chain([Label::GAP]).for_each(|label| drop(snapshot.nodes(label)));
    }

    /// Whether any node of the facts passes a test, also among the items that are out of focus.
    pub(super) fn any_node(&self, label: Label, test: impl Fn(&Node) -> bool) -> bool {
        let any_other = || {
            let in_shard = |shard: &Shard| {
                let mut unpacker = Unpacker::new(None);
                let mut whole = shard.rows(label).filter(|row| row.text(key::QNAME).is_some());
                whole.any(|row| test(&unpacker.node(row)))
            };
            self.snapshot.layer(Layer::Base).is_ok_and(|base| base.shards().any(in_shard))
        };
        self.nodes(label).iter().any(&test) || label == Label::ITEM && self.focus.is_some() && any_other()
    }

    pub(super) fn nodes(&self, label: Label) -> &[Node] {
        self.tables.get(&label).map_or(&[], |table| &table.nodes)
    }

    pub(super) fn edges(&self, label: EdgeLabel) -> impl Iterator<Item = &Edge> {
        self.edges.get(&label).into_iter().flatten()
    }

    pub(super) fn target<'n>(&self, node: &'n Node) -> Target<'n> {
        Target {
            node,
            may_escape: self.passed.contains(&node.id) || !self.exporting.contains(node.get(key::FILE)),
        }
    }

    /// The innermost item around a line of a file that has a gap.
    pub(super) fn item_at(&self, file: &str, line: i64) -> Option<Id> {
        let around = self.spans.get(file)?.iter().filter(|(first, last, _)| (*first..=*last).contains(&line));
        around.min_by_key(|(first, last, _)| last - first).map(|span| span.2)
    }

    /// Whether all that is known of a file is a gap.
    pub(super) fn is_unread(&self, file: &str) -> bool {
        self.spans.contains_key(file) && !self.packages.is_read(file)
    }

    /// What the facts say of an attribute, in whichever layer.
    pub(super) fn knows<'n>(&'n self, node: &'n Node, attribute: &str) -> Known<'n> {
        match super::knowledge::of_node(node, attribute) {
            Known::Nothing => self
                .patches
                .get(&node.id)
                .map_or(Known::Nothing, |patch| super::knowledge::of_node(patch, attribute)),
            known => known,
        }
    }

    fn read_tables(&mut self, needs: &Needs) -> Result<()> {
        let sums_up_uses = needs.edges.iter().any(|edge| edge.0 == EdgeLabel::USES);
        let parts = [Label::FIELD, Label::VARIANT].into_iter().filter(|_| sums_up_uses);
        let labels = needs.nodes.keys().copied().filter(|label| !scope::USES.contains(label));
        for label in labels.chain([Label::ITEM, Label::MODULE]).chain(parts) {
            let table = match &self.focus {
                _ if self.tables.contains_key(&label) => continue,
                Some(focus) if label == Label::ITEM => {
                    focus.items(self.snapshot, &self.uses, &self.regions)?.into()
                }
                _ => self.snapshot.nodes(label)?,
            };
            self.tables.insert(label, table);
        }
        for (&label, names) in &needs.nodes {
            let attributes = schema::table().node(label).into_iter().flat_map(|node| &node.attributes);
            let read = attributes.filter(|it| names.contains(it.name) && it.layer != layer_of(label));
            for layer in BTreeSet::from_iter(read.map(|it| it.layer)) {
                for node in &self.snapshot.nodes_in(layer, label)?.nodes {
                    let patch = self.patches.entry(node.id).or_insert_with(|| Node::patch(label, node.id));
                    patch.props.overlay(&node.props);
                }
            }
        }
        Ok(())
    }

    /// Reads the call sites, the references and the edges that the patterns could match.
    fn read_matchable(&mut self, needs: &Needs, patterns: &[&Pattern]) -> Result<()> {
        let needed = scope::needed_uses(self, patterns)?;
        for label in scope::USES.into_iter().filter(|label| needs.nodes.contains_key(label)) {
            let table = match needed.get(&label) {
                Some(ids) => {
                    Arc::new(Facts { nodes: self.snapshot.nodes_among(label, ids)?, edges: Vec::new() })
                }
                None => self.snapshot.nodes(label)?,
            };
            self.tables.insert(label, table);
        }
        let pairs = patterns.iter().flat_map(|pattern| &pattern.steps).flat_map(|step| &step.pairs);
        // Pairs that differ only in labels that are whole share their edges.
        let mut scans = BTreeMap::new();
        for &(label, from, to) in pairs {
            let [start, end] = [from, to].map(|it| needed.contains_key(&it).then_some(it));
            let layer = schema::table().pair(label, from, to).map(|pair| pair.layer);
            scans.insert((label, layer, start, end), (label, from, to));
        }
        for pair @ (label, from, to) in scans.into_values() {
            let edges = FactSource::edges(self.snapshot, pair, needed.get(&from), needed.get(&to))?;
            self.edges.entry(label).or_default().extend(edges);
        }
        Ok(())
    }

    fn find_owners(&mut self) -> Result<()> {
        let places: FxHashMap<Id, usize> =
            self.uses.iter().enumerate().map(|(at, it)| (it.node.id, at)).collect();
        let holders = [
            (Label::CALL_SITE, Layer::Base, EdgeLabel::INVOKES_AT, Label::ITEM),
            (Label::REFERENCE, Layer::References, EdgeLabel::REFERENCES_AT, Label::ITEM),
            (Label::IMPORT, Layer::References, EdgeLabel::HAS_IMPORT, Label::MODULE),
        ];
        for (label, layer, edge, owner_label) in holders {
            if self.uses.iter().all(|it| it.node.label != label) {
                continue;
            }
            let uses: IdSet = self.uses.iter().map(|used| used.node.id).collect();
            let edges = self.snapshot.layer(layer)?.edges(edge, None, Some(&uses));
            let owners = self.snapshot.nodes_among(owner_label, &edges.iter().map(|it| it.src).collect())?;
            let owners: FxHashMap<Id, &Node> = owners.iter().map(|node| (node.id, node)).collect();
            for edge in &edges {
                if let (Some(&at), Some(&owner)) = (places.get(&edge.dst), owners.get(&edge.src)) {
                    let used = &mut self.uses[at];
                    if used.family.is_empty() {
                        used.family = self.packages.family(owner).to_owned();
                    }
                    used.owner = Some(owner.clone());
                }
            }
        }
        Ok(())
    }

    fn find_spans(&mut self) {
        let mut spans: FxHashMap<_, _> =
            self.regions.iter().map(|it| (it.node.get(key::FILE).to_owned(), Vec::new())).collect();
        for item in self.nodes(Label::ITEM) {
            let span = (item.get(key::START_LINE), item.get(key::END_LINE), item.id);
            spans.get_mut(item.get(key::FILE)).into_iter().for_each(|spans| spans.push(span));
        }
        self.spans = spans;
    }

    fn find_leads(&mut self) -> Result<()> {
        if self.regions.iter().all(|region| region.names.is_none()) {
            return Ok(());
        }
        let mut leads = FxHashMap::<Id, Vec<String>>::default();
        let base = self.snapshot.layer(Layer::Base)?;
        let targets = self.focus.as_ref().map(|focus| &focus.targets);
        let callers = self.focus.as_ref().map(|focus| &focus.users);
        let mut expanded = base.select(
            Label::CALL_SITE,
            key::EXPANDED_FROM,
            |qname| !qname.is_empty(),
            |site| {
                let qname = site.text(key::EXPANDED_FROM).filter(|_| is_among(site.id(), callers))?;
                Some((site.id(), languages::last_segment(qname)))
            },
        );
        for (label, kinds) in [
            (EdgeLabel::CALLS, &["Macro"][..]),
            (EdgeLabel::TYPE_OF, &["TypeAlias"]),
            (EdgeLabel::ALIAS_OF, &["Const", "Fn", "Static", "Method"]),
        ] {
            let items = self.nodes(Label::ITEM).iter().filter(|item| kinds.contains(&item.get(key::KIND)));
            let named = items.map(|item| (item.id, item.get(key::NAME)));
            let words: Vec<(Id, &str)> = named.chain(expanded.drain(..)).collect();
            let sources: IdSet = words.iter().map(|(id, _)| *id).collect();
            let words: FxHashMap<Id, &str> = words.into_iter().collect();
            for edge in base.edges(label, Some(&sources), targets) {
                if let Some(&word) = words.get(&edge.src) {
                    let known = leads.entry(edge.dst).or_default();
                    if let Err(at) = known.binary_search_by(|it| it.as_str().cmp(word)) {
                        known.insert(at, word.to_owned());
                    }
                }
            }
        }
        self.leads = leads;
        Ok(())
    }

    fn find_escapes(&mut self) -> Result<()> {
        let families = self.uses.iter().map(|it| &it.family).chain(self.regions.iter().map(|it| &it.family));
        if !BTreeSet::from_iter(families)
            .into_iter()
            .any(|it| languages::named(it).spec().has_function_members)
        {
            return Ok(());
        }
        let exported = self.snapshot.ids_flagged(Label::ITEM, key::IS_EXPORTED, true)?;
        let exported = FactSource::nodes(
            self.snapshot,
            Label::ITEM,
            Some(&exported),
            &[key::FILE.name().to_owned()].into(),
        )?;
        self.exporting = exported.iter().map(|item| item.get(key::FILE).to_owned()).collect();
        let values = self.snapshot.ids_where(Label::CALL_SITE, key::KIND, &|kind| kind == "fn_ptr")?;
        let calls = self.snapshot.layer(Layer::Base)?.edges(EdgeLabel::CALLS, Some(&values), None);
        self.passed = calls.iter().map(|edge| edge.dst).collect();
        Ok(())
    }
}
