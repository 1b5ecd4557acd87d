//! The entry-point layer.
//!
//! A route's path is put together across functions and files, and syntax trees do not outlive
//! their walk. So [`collect`] boils each body down to a [`Plan`], and [`emit`] then runs the plans
//! that touch a framework, keeping track of nothing but strings, functions and what is being built.

mod arms;
mod builders;
mod commands;
mod frameworks;
mod inputs;
mod jobs;
mod lower;
mod marked;
mod plan;
mod registry;
mod routes;
mod run;
mod tools;

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id, Label, Warning, key};
use rustc_hash::FxHashMap;

use self::frameworks::Framework;
use self::plan::Plan;
use crate::emit::{Emitter, Ordinals, Walked};
use crate::model::{DefId, DefKind};
use crate::syntax::Place;

/// What the walks have found so far.
#[derive(Default)]
pub(crate) struct Found {
    entries: Vec<Entry>,
    plans: Vec<Plan>,
    arms: Vec<arms::Arm>,
    /// The types that derive a command-line parser.
    parsers: Vec<DefId>,
    /// Each such type with a function that parses the command line into it.
    parsed_in: Vec<(DefId, Spot)>,
    uses_frameworks: Option<bool>,
}

/// Notes what one walked definition says about entry points.
pub(crate) fn collect(emitter: &mut Emitter<'_>, walked: &Walked<'_>, owner: Id) {
    let (world, id) = (emitter.world, walked.def);
    let def = world.def(id);
    let Some(source) = &def.source else { return };
    let spot = Spot { def: id, owner, place: source.place(), is_test: def.cfg.is_test };
    let is_node = emitter.id_of(id) == Some(owner);
    if def.kind == DefKind::Fn && is_node {
        let test = marked::test(emitter, spot);
        emitter.out.entries.entries.extend(test);
    }
    if !*emitter.out.entries.uses_frameworks.get_or_insert_with(|| frameworks::any_in(world)) {
        return;
    }
    match def.kind {
        DefKind::Struct | DefKind::Enum if is_node && commands::is_derived(world, id) => {
            emitter.out.entries.parsers.push(id)
        }
        DefKind::Fn | DefKind::Const | DefKind::Static => {
            let tool = marked::tool(emitter, spot);
            let plan = lower::plan(emitter, walked, spot);
            let found = &mut emitter.out.entries;
            arms::collect(world, walked, spot, found);
            found.entries.extend(tool);
            found.plans.extend(plan);
        }
        _ => {}
    }
}

/// Emits the entry points, once every body has been walked.
pub(crate) fn emit(emitter: &mut Emitter<'_>) -> Vec<Warning> {
    let mut found = std::mem::take(&mut emitter.out.entries);
    found.plans.sort_by_key(|plan| plan.spot.order());
    found.arms.sort_by_key(|arm| arm.spot.order());
    let (mut entries, unfinished) = run::all(emitter.world, &found.plans, &found.arms);
    entries.extend(commands::derived(emitter, &found));
    entries.extend(tools::typed(emitter, &found.plans));
    entries.extend(marked::mains(emitter));
    entries.append(&mut found.entries);
    jobs::name_sockets(&mut entries);

    let mut distinct = BTreeMap::<_, Entry>::new();
    for entry in entries {
        let key = (entry.spot.order(), entry.kind, entry.name.clone());
        distinct.entry(key).and_modify(|known| known.absorb(&entry)).or_insert(entry);
    }
    let mut ordinals = Ordinals::default();
    distinct.into_values().for_each(|entry| emit_entry(emitter, &entry, &mut ordinals));

    let warn = |def| {
        let message = format!(
            "`{}` builds too much to be followed, so its entry points may be incomplete",
            emitter.qname(def)
        );
        Warning::new("entries_incomplete", message)
    };
    unfinished.into_iter().map(warn).collect()
}

/// A place in the code of a definition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Spot {
    def: DefId,
    /// The nearest item around it.
    owner: Id,
    place: Place,
    is_test: bool,
}

#[derive(Clone)]
struct Entry {
    kind: &'static str,
    name: String,
    framework: Option<Framework>,
    schedule: String,
    spot: Spot,
    /// With none, the item that declares it stands in.
    handlers: Vec<DefId>,
    /// Parameters and fields.
    inputs: Vec<Id>,
    /// The functions whose parameters are filled from outside.
    takers: Vec<DefId>,
}

impl Found {
    pub fn append(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.plans.extend(other.plans);
        self.arms.extend(other.arms);
        self.parsers.extend(other.parsers);
        self.parsed_in.extend(other.parsed_in);
    }
}

impl Spot {
    /// An order that does not depend on which thread got where first.
    fn order(&self) -> (Id, u32, u32) {
        (self.owner, self.place.line, self.place.col)
    }

    fn at(self, place: Place) -> Self {
        Self { place, is_test: self.is_test || place.is_test, ..self }
    }
}

impl Entry {
    fn new(kind: &'static str, name: impl Into<String>, framework: Option<Framework>, spot: Spot) -> Self {
        let (schedule, handlers, inputs, takers) = Default::default();
        Self { kind, name: name.into(), framework, schedule, spot, handlers, inputs, takers }
    }

    /// Takes in another way to the same entry point.
    fn absorb(&mut self, other: &Self) {
        if self.spot.is_test && !other.spot.is_test {
            *self = other.clone();
        } else if self.spot.is_test == other.spot.is_test {
            self.handlers.extend(&other.handlers);
            self.inputs.extend(&other.inputs);
            self.takers.extend(&other.takers);
        }
    }
}

fn emit_entry(emitter: &mut Emitter<'_>, entry: &Entry, ordinals: &mut Ordinals) {
    let spot = entry.spot;
    let id = ordinals.next(spot.owner, &["entry", entry.kind, &entry.name]);
    let node = emitter.in_code(Label::ENTRY_POINT, id, spot.def.unit, spot.place, spot.is_test);
    let node =
        node.and(key::KIND, entry.kind).and(key::NAME, &entry.name).and(key::SCHEDULE, &entry.schedule);
    emitter.out.facts.add(node.and(key::FRAMEWORK, entry.framework.map_or("", Framework::name)));

    let mut handlers: Vec<Id> = entry.handlers.iter().filter_map(|&handler| emitter.id_of(handler)).collect();
    if handlers.is_empty() && emitter.world.def(spot.def).kind == DefKind::Fn {
        handlers.push(spot.owner);
    }
    let mut inputs = entry.inputs.clone();
    entry.takers.iter().for_each(|&taker| inputs.extend(inputs::of(emitter, taker)));
    for (label, mut targets) in [(E::EXPOSES, handlers), (E::REGISTERS_PARAM, inputs)] {
        targets.sort();
        targets.dedup();
        targets.into_iter().for_each(|target| emitter.out.facts.link(id, label, target));
    }
}

/// Groups values by a key, for look-up only.
fn grouped<K: std::hash::Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> FxHashMap<K, Vec<V>> {
    let mut groups = FxHashMap::<K, Vec<V>>::default();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
