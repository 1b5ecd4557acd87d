//! A snapshot's facts and unknowns, read once for all the queries of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfdb_core::store::Needs;
use cfdb_core::{Edge, EdgeLabel, Facts, Id, Label, Layer, Node, Result, key, schema};
use cfdb_store::outline::Known;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::Imports;
use super::libraries::Listings;
use super::packages::Packages;
use super::region::Region;
use super::unbound::Use;
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, Target};

pub(crate) struct World<'a> {
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) packages: Packages,
    pub(super) uses: Vec<Use>,
    pub(super) regions: Vec<Region>,
    pub(super) imports: Imports,
    pub(super) listings: Listings,
    /// For an item, the other words that lead to it: its aliases, and the macros that use it.
    pub(super) leads: FxHashMap<Id, Vec<String>>,
    /// By file with a gap, the lines and the id of each item in it.
    spans: BTreeMap<String, Vec<(i64, i64, Id)>>,
    /// The nodes of each label that is read, with the attributes of its own layer.
    tables: BTreeMap<Label, Arc<Facts>>,
    /// The attributes that other layers add.
    patches: FxHashMap<Id, Node>,
    edges: Vec<Arc<Facts>>,
    /// The items that are taken as values.
    passed: FxHashSet<Id>,
    /// The files that export something. The declarations of any other script are global.
    exporting: BTreeSet<String>,
}

impl<'a> World<'a> {
    /// `needs` is what the queries read, and `layers` the layers that were built for them.
    pub fn read(snapshot: &'a Snapshot<'a>, needs: &Needs, layers: &BTreeSet<Layer>) -> Result<Self> {
        let packages = Packages::read(snapshot)?;
        let follows_uses =
            needs.edges.iter().any(|edge| super::is_use(edge.0)) || layers.contains(&Layer::Reachability);
        let has_references = follows_uses && layers.contains(&Layer::References);
        let mut labels = Vec::from_iter(
            (follows_uses || needs.nodes.contains_key(&Label::CALL_SITE)).then_some(Label::CALL_SITE),
        );
        labels.extend([Label::REFERENCE, Label::IMPORT].into_iter().filter(|_| has_references));
        let mut world = Self {
            snapshot,
            uses: Use::read(snapshot, &packages, &labels, |_| true)?,
            regions: Region::read(snapshot, &packages, has_references)?,
            imports: if has_references { Imports::read(snapshot, &packages)? } else { Imports::default() },
            packages,
            listings: Listings::default(),
            leads: FxHashMap::default(),
            spans: BTreeMap::new(),
            tables: BTreeMap::new(),
            patches: FxHashMap::default(),
            edges: Vec::new(),
            passed: FxHashSet::default(),
            exporting: BTreeSet::new(),
        };
        world.read_tables(needs)?;
        world.find_owners()?;
        if follows_uses {
            world.find_escapes()?;
            world.find_leads()?;
        }
        world.find_spans();
        Ok(world)
    }

    pub(super) fn nodes(&self, label: Label) -> &[Node] {
        self.tables.get(&label).map_or(&[], |table| &table.nodes)
    }

    pub(super) fn edges(&self, label: EdgeLabel) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |table| table.edges[0].label == label).flat_map(|table| &table.edges)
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
        for label in needs.nodes.keys().copied().chain([Label::ITEM, Label::MODULE]).chain(parts) {
            self.tables.insert(label, self.snapshot.nodes(label)?);
        }
        for table in self.snapshot.tables(needs)? {
            let Some(first) = table.nodes.first() else {
                self.edges.extend((!table.edges.is_empty()).then_some(table));
                continue;
            };
            let kind = schema::table().node(first.label);
            let is_added =
                |name| kind.is_some_and(|kind| kind.attribute(name).is_some_and(|it| it.layer != kind.layer));
            if first.props.iter().any(|(name, _)| name != "project" && is_added(name)) {
                for node in &table.nodes {
                    let patch =
                        self.patches.entry(node.id).or_insert_with(|| Node::patch(node.label, node.id));
                    node.props.iter().for_each(|(name, value)| patch.props.insert(name, value.clone()));
                }
            }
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
            let owners = self.snapshot.nodes(owner_label)?;
            let owners: FxHashMap<Id, &Node> = owners.nodes.iter().map(|node| (node.id, node)).collect();
            for edge in &self.snapshot.edges(layer, edge)?.edges {
                if let (Some(&at), Some(&owner)) = (places.get(&edge.dst), owners.get(&edge.src)) {
                    let used = &mut self.uses[at];
                    if used.family.is_empty() {
                        used.family = languages::family(owner.get(key::LANGUAGE)).to_owned();
                    }
                    used.owner = Some(owner.clone());
                }
            }
        }
        Ok(())
    }

    fn find_spans(&mut self) {
        let mut spans: BTreeMap<_, _> =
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
        let items = self.nodes(Label::ITEM);
        let by_id: FxHashMap<Id, &Node> = items.iter().map(|item| (item.id, item)).collect();
        let sites = self.snapshot.nodes(Label::CALL_SITE)?;
        let expanded = sites.nodes.iter().filter(|site| !site.get(key::EXPANDED_FROM).is_empty());
        let expanded: FxHashMap<Id, &str> =
            expanded.map(|site| (site.id, site.get(key::EXPANDED_FROM))).collect();
        for (label, kinds) in [
            (EdgeLabel::CALLS, &["Macro"][..]),
            (EdgeLabel::TYPE_OF, &["TypeAlias"]),
            (EdgeLabel::ALIAS_OF, &["Const", "Fn", "Static", "Method"]),
        ] {
            for edge in &self.snapshot.edges(Layer::Base, label)?.edges {
                let item = by_id.get(&edge.src).filter(|item| kinds.contains(&item.get(key::KIND)));
                let word = item
                    .map(|it| it.get(key::NAME))
                    .or_else(|| expanded.get(&edge.src).map(|it| languages::last_segment(it)));
                if let Some(word) = word {
                    let words = leads.entry(edge.dst).or_default();
                    words.extend(words.iter().all(|known| known != word).then(|| word.to_owned()));
                }
            }
        }
        self.leads = leads;
        Ok(())
    }

    fn find_escapes(&mut self) -> Result<()> {
        let families = self.uses.iter().map(|it| &it.family).chain(self.regions.iter().map(|it| &it.family));
        if !BTreeSet::from_iter(families).into_iter().any(|it| languages::named(it).has_function_members()) {
            return Ok(());
        }
        let exported = self.nodes(Label::ITEM).iter().filter(|item| item.get(key::IS_EXPORTED));
        self.exporting = exported.map(|item| item.get(key::FILE).to_owned()).collect();
        let sites = self.snapshot.nodes(Label::CALL_SITE)?;
        let values = sites.nodes.iter().filter(|site| site.get(key::KIND) == "fn_ptr");
        let values: FxHashSet<Id> = values.map(|site| site.id).collect();
        let calls = self.snapshot.edges(Layer::Base, EdgeLabel::CALLS)?;
        self.passed =
            calls.edges.iter().filter(|edge| values.contains(&edge.src)).map(|edge| edge.dst).collect();
        Ok(())
    }
}
