//! The entry-point layer.
//!
//! A route's path is put together across functions and files, and syntax trees do not outlive
//! their walk. So [`collect`] boils each body down to a [`Plan`], and [`emit`] then runs the plans
//! that touch a framework, keeping track of nothing but strings, functions and what is being built.

mod arms;
mod builders;
mod commands;
mod frameworks;
mod guards;
mod inputs;
mod jobs;
mod lower;
mod marked;
mod plan;
mod registry;
mod requests;
mod routes;
mod run;
mod stored;
mod tools;

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id, Label, Warning, key};
use cfdb_extract::Ordinals;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::frameworks::Framework;
pub(crate) use self::frameworks::any_in as uses_frameworks;
use self::plan::Plan;
pub(crate) use self::stored::{Stored, Writer};
use crate::emit::{Emitter, Walked};
use crate::model::{DefId, DefKind, UnitId, World};
use crate::syntax::Place;

/// What the walks have found so far.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Found {
    tools: Vec<Tool>,
    plans: Vec<Plan>,
    arms: Vec<arms::Arm>,
    /// The types that derive a command-line parser.
    parsers: Vec<DefId>,
    /// Each such type with a function that parses the command line into it.
    parsed_in: Vec<(DefId, Spot)>,
}

/// An entry point that one place declares: an MCP tool, by an attribute or an arm that matches its name;
/// a method of a tonic service; or Rocket's `main`.
#[derive(Serialize, Deserialize)]
struct Tool {
    name: String,
    framework: Framework,
    spot: Spot,
    handlers: Vec<DefId>,
    takers: Vec<DefId>,
}

/// Emits a walked definition's entry point, if it is a test.
pub(crate) fn emit_test(emitter: &mut Emitter<'_>, walked: &Walked<'_>, owner: Id) {
    let is_function =
        emitter.world.def(walked.def).kind == DefKind::Fn && emitter.id_of(walked.def) == Some(owner);
    let spot = Spot::of(emitter.world, walked.def, owner).filter(|_| is_function);
    if let Some(test) = spot.and_then(|spot| marked::test(emitter, spot)) {
        emit_entry(emitter, &test, &mut Ordinals::default());
    }
}

/// Emits the `main` of a target that is a program.
pub(crate) fn emit_main(emitter: &mut Emitter<'_>, unit: UnitId) {
    for main in marked::mains(emitter, unit) {
        // Its place is in a file whose text the caller does not depend on otherwise.
        emitter.out.inputs.insert(emitter.world.files.path(main.spot.place.file).to_string());
        emit_entry(emitter, &main, &mut Ordinals::default());
    }
}

/// Notes what one walked definition says about the entry points of frameworks.
pub(crate) fn collect(emitter: &mut Emitter<'_>, walked: &Walked<'_>, owner: Id, found: &mut Found) {
    let (world, id) = (emitter.world, walked.def);
    let Some(spot) = Spot::of(world, id, owner) else { return };
    let (def, is_node) = (world.def(id), emitter.id_of(id) == Some(owner));
    match def.kind {
        DefKind::Struct | DefKind::Enum if is_node && commands::is_derived(world, id) => {
            found.parsers.push(id)
        }
        DefKind::Fn | DefKind::Const | DefKind::Static => {
            let marks = [marked::tool, marked::launcher, marked::procedure];
            let tool = marks.into_iter().find_map(|mark| mark(emitter, spot));
            let plan = lower::plan(emitter, walked, spot);

            arms::collect(world, walked, spot, found);
            found.tools.extend(tool);
            found.plans.extend(plan);
        }
        _ => {}
    }
}

/// Emits the entry points of frameworks, once every body has been walked.
pub(crate) fn emit(emitter: &mut Emitter<'_>, mut found: Found) -> Vec<Warning> {
    found.plans.sort_by_key(|plan| plan.spot.order());
    found.arms.sort_by_key(|arm| arm.spot.order());
    let (mut entries, unfinished) = run::all(emitter.world, &found.plans, &found.arms);
    entries.extend(commands::derived(emitter, &found));
    entries.extend(tools::typed(emitter, &found.plans));
    entries.extend(found.tools.into_iter().map(|Tool { name, framework, spot, handlers, takers }| {
        let kind = match framework {
            Framework::Tonic => "rpc",
            Framework::Rocket => "main",
            _ => "mcp_tool",
        };
        Entry { handlers, takers, ..Entry::new(kind, name, Some(framework), spot) }
    }));
    let plans: FxHashMap<DefId, &Plan> = found.plans.iter().map(|plan| (plan.spot.def, plan)).collect();
    for route in entries.iter_mut().filter(|entry| entry.kind == "http_route") {
        for handler in route.takers.iter().filter_map(|taker| plans.get(taker)) {
            route.guards.extend(guards::extractors(emitter, handler));
        }
    }
    requests::emit(emitter, &found.plans, &plans);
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    guards: Vec<DefId>,
}

impl Found {
    pub fn append(&mut self, other: Self) {
        self.tools.extend(other.tools);
        self.plans.extend(other.plans);
        self.arms.extend(other.arms);
        self.parsers.extend(other.parsers);
        self.parsed_in.extend(other.parsed_in);
    }
}

impl Spot {
    /// The place of a definition's name.
    fn of(world: &World<'_>, id: DefId, owner: Id) -> Option<Self> {
        let def = world.def(id);
        Some(Self { def: id, owner, place: def.source.as_ref()?.place, is_test: def.cfg.is_test })
    }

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
        let (schedule, handlers, inputs, takers, guards) = Default::default();
        Self { kind, name: name.into(), framework, schedule, spot, handlers, inputs, takers, guards }
    }

    /// Takes in another way to the same entry point.
    fn absorb(&mut self, other: &Self) {
        if self.spot.is_test && !other.spot.is_test {
            *self = other.clone();
        } else if self.spot.is_test == other.spot.is_test {
            self.handlers.extend(&other.handlers);
            self.inputs.extend(&other.inputs);
            self.takers.extend(&other.takers);
            self.guards.retain(|guard| other.guards.contains(guard));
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
    let guards = entry.guards.iter().filter_map(|&guard| emitter.id_of(guard)).collect();
    for (label, mut targets) in
        [(E::EXPOSES, handlers), (E::REGISTERS_PARAM, inputs), (E::GUARDED_BY, guards)]
    {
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
