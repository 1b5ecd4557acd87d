//! The edges that code in a gap could have.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Label, Node, key};
use cfdb_store::outline::Step;
use rustc_hash::FxHashMap;

use super::World;
use super::candidates::Candidates;
use super::narrow::{Link, Origin};
use super::region::{Region, is_in_code};
use crate::workspace::languages::{self, qualifier};

/// The edges from a node to its own parts, which stand inside it.
const PARTS: [E; 12] = [
    E::PERFORMS,
    E::INVOKES_AT,
    E::REFERENCES_AT,
    E::RECEIVES_ARG,
    E::CHAINED_ON,
    E::HAS_FIELD,
    E::HAS_VARIANT,
    E::HAS_PARAM,
    E::HAS_ATTRIBUTE,
    E::HAS_COMMENT,
    E::HAS_IMPORT,
    E::HAS_LITERAL,
];

/// What could stand at one end of a step.
pub(super) struct End<'a> {
    pub regions: Vec<&'a Region>,
    by_file: FxHashMap<&'a str, Vec<&'a Node>>,
    /// Those that code can name, and the same by name once that is needed.
    named: Vec<&'a Node>,
    by_name: OnceCell<BTreeMap<&'a str, Vec<&'a Node>>>,
    /// Concepts, commits and the like, which any code may have to do with.
    placeless: Vec<&'a Node>,
}

impl<'a> End<'a> {
    pub fn new(world: &'a World<'_>, nodes: &[&'a Node], regions: Vec<&'a Region>) -> Self {
        let mut end = Self {
            regions,
            by_file: FxHashMap::default(),
            named: Vec::new(),
            by_name: OnceCell::new(),
            placeless: Vec::new(),
        };
        end.by_file.extend(world.regions.iter().map(|region| (region.node.get(key::FILE), Vec::new())));
        let mut label_is_in_code = BTreeMap::new();
        for &node in nodes {
            if let Some(beside) =
                end.by_file.get_mut(node.get(if node.label == Label::FILE { key::PATH } else { key::FILE }))
            {
                beside.push(node);
            }
            if [Label::ITEM, Label::CRATE, Label::DB_TABLE, Label::DB_COLUMN].contains(&node.label) {
                end.named.push(node);
            } else if !*label_is_in_code.entry(node.label).or_insert_with(|| is_in_code(node.label)) {
                end.placeless.push(node);
            }
        }
        end
    }

    fn by_name(&self) -> &BTreeMap<&'a str, Vec<&'a Node>> {
        self.by_name.get_or_init(|| {
            let mut by_name = BTreeMap::<_, Vec<_>>::new();
            self.named.iter().for_each(|&node| by_name.entry(node.get(key::NAME)).or_default().push(node));
            by_name
        })
    }

    /// The nodes that a gap stands in, or that begin in it.
    fn around(&self, world: &World<'_>, region: &Region) -> Vec<&'a Node> {
        let ((first, last), file) = (region.lines(), region.node.get(key::FILE));
        let mut nodes = self.by_file.get(file).cloned().unwrap_or_default();
        let innermost = world.item_at(file, first);
        nodes.retain(|node| match node.label {
            Label::FILE | Label::MODULE => true,
            _ => (first..=last).contains(&node.get(key::LINE)) || innermost == Some(node.id),
        });
        nodes
    }

    fn spelt_in(&self, world: &World<'_>, region: &Region) -> Vec<&'a Node> {
        let named: Vec<&Vec<&Node>> = match &region.names {
            Some(words) => words.iter().filter_map(|word| self.by_name().get(word.as_str())).collect(),
            None => self.by_name().values().collect(),
        };
        let is_kin = |node: &&Node| languages::could_be_kin(&region.family, world.packages.family(node));
        named.into_iter().flatten().copied().filter(is_kin).collect()
    }
}

/// For a step that follows uses: from each gap to what it could use, and to it from what could use that.
/// `is_wanted` says whether the step could end at something in a gap that has this name.
pub(super) fn uses<'a>(
    world: &'a World<'_>,
    regions: &[&'a Region],
    from: &End<'a>,
    to: &End<'a>,
    candidates: &Candidates<'a>,
    is_wanted: &dyn Fn(&Region, &String) -> bool,
) -> Vec<Link<'a>> {
    let could_declare = |region: &Region, name: &String| region.spells(name) && is_wanted(region, name);
    let could_use = |user: &Region, other: &Region| {
        (user.node.id == other.node.id || other.could_be_used_by(&user.family))
            && user.names.as_ref().is_none_or(|names| names.iter().any(|name| could_declare(other, name)))
    };
    let mut links = Vec::new();
    let declaring: Vec<&Region> =
        to.regions.iter().copied().filter(|region| region.may_declare_targets()).collect();
    for &region in regions {
        let id = region.node.id;
        let holders = from.around(world, region).into_iter();
        let holders =
            holders.filter(|node| ![Label::CALL_SITE, Label::REFERENCE, Label::IMPORT].contains(&node.label));
        let mut starts: Vec<_> = holders.map(|node| node.id).collect();
        starts.extend(from.regions.iter().any(|other| other.node.id == id).then_some(id));
        if starts.is_empty() {
            continue;
        }
        let targets = candidates.of_region(region);
        let mut ends: Vec<_> = match targets.first() {
            Some(_) if region.names.is_none() => vec![(None, "", "")],
            _ => targets.iter().map(|(word, it)| (Some(it.end.id), *word, it.node.get(key::QNAME))).collect(),
        };
        let usable = declaring.iter().filter(|other| could_use(region, other));
        ends.extend(usable.map(|other| (Some(other.node.id), "", "")));
        for from in starts {
            links.extend(ends.iter().map(|&(to, word, qname)| Link {
                from,
                to,
                origin: Origin::Gap(id, word, qname),
            }));
        }
    }
    // By word and by file, the gaps that could declare what a use seeks; under `""`, those without names.
    let mut homes = BTreeMap::<&str, Vec<&Region>>::new();
    for &region in &declaring {
        let words = region.names.iter().flatten().map(String::as_str);
        let keys = words.chain([region.node.get(key::FILE)]).chain(region.names.is_none().then_some(""));
        keys.for_each(|key| homes.entry(key).or_default().push(region));
    }
    for used in world.uses.iter().filter(|_| !declaring.is_empty()) {
        let (home, name) = (qualifier(used.node.get(key::SOUGHT)), used.name().to_owned());
        let declares = |region: &&&Region| {
            let file = region.node.get(key::FILE);
            let is_in_sight =
                || !region.language().is_component(file) || world.imports.has(used.node.get(key::FILE), file);
            region.could_be_used_by(&used.family)
                && (file == home || is_in_sight() && region.spells(&name))
                && is_wanted(region, &name)
        };
        let near = [name.as_str(), home, ""].into_iter().filter_map(|key| homes.get(key)).flatten();
        for region in near.filter(declares) {
            let starts = [Some(&used.node), used.owner.as_ref()].into_iter().flatten();
            let (to, origin) = (Some(region.node.id), Origin::Gap(region.node.id, "", ""));
            links.extend(starts.map(|start| Link { from: start.id, to, origin }));
        }
    }
    links
}

/// For any other step: within each gap, and between it and what stands around it or is spelt in it.
pub(super) fn structure<'a>(world: &World<'_>, step: &Step, from: &End<'a>, to: &End<'a>) -> Vec<Link<'a>> {
    let is_part = step.pairs.iter().all(|pair| PARTS.contains(&pair.0));
    let is_container =
        step.pairs.iter().all(|pair| [E::IN_FILE, E::IN_MODULE, E::IN_CRATE].contains(&pair.0));
    let mut pairs = Vec::new();
    for region in &from.regions {
        let mut ends = Vec::new();
        if is_container {
            let package = region.node.get(key::CRATE);
            let packages = to
                .by_name()
                .values()
                .flatten()
                .filter(|it| package.is_empty() || it.get(key::NAME) == package);
            ends.extend(
                packages.copied().filter(|it| !it.get(key::IS_EXTERN)).chain(to.around(world, region)),
            );
        } else if !is_part {
            ends.extend(to.spelt_in(world, region).into_iter().chain(to.placeless.iter().copied()));
        }
        pairs.extend(ends.iter().map(|end| end.id).chain([region.node.id]).map(|end| (region.node.id, end)));
    }
    for region in to.regions.iter().filter(|_| !is_container) {
        let mut starts = from.around(world, region);
        if !is_part {
            starts.extend(from.spelt_in(world, region).into_iter().chain(from.placeless.iter().copied()));
        }
        pairs.extend(starts.iter().map(|start| (start.id, region.node.id)));
    }
    pairs.into_iter().map(|(from, to)| Link { from, to: Some(to), origin: Origin::Given }).collect()
}
