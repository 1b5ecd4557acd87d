//! Runs plans. Every branch is taken, and whatever cannot be known is [`Value::Unknown`].

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::arms::Arm;
use super::frameworks::Framework;
use super::plan::{Call, Closure, Pattern, Plan, Term};
use super::registry::{Builder, Registry};
use super::{Entry, Spot, grouped};
use crate::model::{DefId, World};
use crate::syntax::Name;

/// How many terms and copies one function may take, with all that it calls.
const FUEL: usize = 1_000_000;
/// No call is followed from deeper than this many terms.
const MAX_DEPTH: usize = 3000;
const MAX_TEXT: usize = 1000;
/// These give a string or a list back in another form.
pub(super) const CONVERSIONS: &[&str] = &[
    "Some",
    "Ok",
    "from",
    "from_str",
    "try_from",
    "parse",
    "into",
    "to_string",
    "to_owned",
    "clone",
    "as_str",
    "as_ref",
    "as_deref",
    "unwrap",
    "expect",
    "map_err",
    "context",
    "leak",
    "iter",
    "into_iter",
    "cloned",
    "copied",
    "collect",
    "to_vec",
];

/// Returns the entry points that builders make, and the functions that ran out of fuel.
pub(super) fn all<'p>(world: &'p World<'p>, plans: &'p [Plan], arms: &[Arm]) -> (Vec<Entry>, Vec<DefId>) {
    let mut run = Run {
        world,
        plans: plans.iter().map(|plan| (plan.spot.def, plan)).collect(),
        building: building(plans),
        barren: FxHashSet::default(),
        frames: Vec::new(),
        frame: 0,
        stack: Vec::new(),
        returned: Vec::new(),
        depth: 0,
        registry: Registry::default(),
    };
    let mut unfinished = Vec::new();
    // A framework's own code only passes on what its users give it.
    for plan in plans.iter().filter(|plan| Framework::of(world, plan.spot.def).is_none()) {
        if run.building.contains(&plan.spot.def) || !plan.routes.is_empty() {
            run.registry.start(plan.spot.is_test, FUEL);
            run.marked_routes(plan.spot.def, Framework::Actix);
            run.enter(plan, &[]);
            unfinished.extend((run.registry.fuel == 0).then_some(plan.spot.def));
            run.registry.settle();
            run.frames.clear();
        }
    }
    (run.registry.entries(world, arms), unfinished)
}

#[derive(Clone, Default)]
pub(super) enum Value<'p> {
    #[default]
    Unknown,
    Text(Rc<str>),
    Function(&'p [DefId]),
    /// With the frame whose locals it sees.
    Closure(&'p Closure, usize),
    List(Rc<[(Name, Value<'p>)]>),
    Builder(Builder),
}

pub(super) struct Run<'p> {
    pub world: &'p World<'p>,
    pub plans: FxHashMap<DefId, &'p Plan>,
    pub registry: Registry,
    /// The functions that call a framework, by themselves or through others.
    building: FxHashSet<DefId>,
    /// Those of them that were given nothing known, and gave nothing back.
    barren: FxHashSet<DefId>,
    frames: Vec<FxHashMap<usize, Value<'p>>>,
    frame: usize,
    /// The functions and closures that are running.
    stack: Vec<Spot>,
    returned: Vec<Value<'p>>,
    depth: usize,
}

impl<'p> Run<'p> {
    /// Calls a function or a closure.
    pub fn apply(&mut self, callee: &Value<'p>, arguments: &[Value<'p>], spot: Spot) -> Value<'p> {
        match *callee {
            Value::Closure(closure, frame) => {
                self.invoke(closure.spot, frame, &closure.params, &closure.body, arguments)
            }
            Value::Function(defs) => {
                let values = defs.iter().map(|&def| self.follow(def, arguments)).collect();
                self.either(spot, values)
            }
            _ => Value::Unknown,
        }
    }

    /// Runs a function, if that can tell more than running it by itself does.
    fn follow(&mut self, def: DefId, arguments: &[Value<'p>]) -> Value<'p> {
        let Some(&plan) = self.plans.get(&def) else { return Value::Unknown };
        let is_informed = arguments.iter().any(Value::is_known);
        let is_useful = match self.building.contains(&def) {
            true => is_informed || !self.barren.contains(&def),
            false => plan.is_cheap || arguments.iter().any(|argument| matches!(argument, Value::Builder(_))),
        };
        if !is_useful || !self.can_enter(plan.spot) {
            return Value::Unknown;
        }
        let value = self.enter(plan, arguments);
        if !is_informed && !value.is_known() && self.registry.fuel > 0 {
            self.barren.insert(def);
        }
        value
    }

    fn enter(&mut self, plan: &'p Plan, arguments: &[Value<'p>]) -> Value<'p> {
        self.frames.push(FxHashMap::default());
        self.invoke(plan.spot, self.frames.len() - 1, &plan.params, &plan.body, arguments)
    }

    fn can_enter(&self, spot: Spot) -> bool {
        self.registry.fuel > 0 && self.depth < MAX_DEPTH && !self.stack.contains(&spot)
    }

    fn invoke(
        &mut self,
        spot: Spot,
        frame: usize,
        params: &[Pattern],
        body: &'p Term,
        arguments: &[Value<'p>],
    ) -> Value<'p> {
        if !self.can_enter(spot) {
            return Value::Unknown;
        }
        let (outer, returned) =
            (std::mem::replace(&mut self.frame, frame), std::mem::take(&mut self.returned));
        self.stack.push(spot);
        params
            .iter()
            .enumerate()
            .for_each(|(index, param)| self.bind(param, arguments.get(index).cloned().unwrap_or_default()));
        let tail = self.value(body);
        self.stack.pop();
        self.frame = outer;
        let mut values = std::mem::replace(&mut self.returned, returned);
        values.push(tail);
        self.either(spot, values)
    }

    fn value(&mut self, term: &'p Term) -> Value<'p> {
        self.registry.fuel = self.registry.fuel.saturating_sub(1);
        self.depth += 1;
        let value = self.by_form(term);
        self.depth -= 1;
        value
    }

    fn by_form(&mut self, term: &'p Term) -> Value<'p> {
        match term {
            Term::Unknown => {}
            Term::Text(text) => return Value::Text(text.as_str().into()),
            Term::Joined(parts) => {
                let values = Vec::from_iter(parts.iter().map(|(part, _)| self.value(part)));
                let text: String = values
                    .iter()
                    .zip(parts)
                    .map(|(value, (_, shown))| value.text().unwrap_or(shown))
                    .collect();
                if text.len() < MAX_TEXT && values.iter().any(|value| value.text().is_some()) {
                    return Value::Text(text.into());
                }
            }
            Term::Local(at) => return self.local(*at),
            Term::Function(defs) => return Value::Function(defs),
            Term::Constant(def) => return self.follow(*def, &[]),
            Term::List(elements) => {
                let values: Rc<[_]> =
                    elements.iter().map(|(name, element)| (name.clone(), self.value(element))).collect();
                if values.iter().any(|(_, value)| value.is_known()) {
                    return Value::List(values);
                }
            }
            Term::Field(base, name) => return self.value(base).field(name),
            Term::Closure(closure) => {
                // Whoever is given it will run it, as a server does the closure that makes its app.
                let value = Value::Closure(closure, self.frame);
                self.apply(&value, &[], closure.spot);
                return value;
            }
            Term::Call(call) => return self.call(call),
            Term::Bind(pattern, value) => {
                let value = self.value(value);
                self.bind(pattern, value);
            }
            Term::Steps(steps) => return steps.iter().fold(Value::Unknown, |_, step| self.value(step)),
            Term::Either(spot, branches, assigned) => return self.branches(*spot, branches, assigned),
            Term::Each(pattern, parts) => {
                for element in self.value(&parts[0]).elements() {
                    if self.registry.fuel > 0 {
                        self.bind(pattern, element);
                        self.value(&parts[1]);
                    }
                }
            }
            Term::Return(value) => {
                let value = self.value(value);
                self.returned.push(value);
            }
        }
        Value::Unknown
    }

    /// Each branch starts from the same locals, and afterwards a local is what any of them left in it.
    fn branches(&mut self, spot: Spot, branches: &'p [Term], assigned: &[usize]) -> Value<'p> {
        let before = Vec::from_iter(assigned.iter().map(|&at| (at, self.local(at))));
        let (mut values, mut after) = (Vec::new(), vec![Vec::new(); assigned.len()]);
        for branch in branches {
            self.frames[self.frame].extend(before.iter().cloned());
            values.push(self.value(branch));
            assigned.iter().zip(&mut after).for_each(|(&at, left)| left.push(self.local(at)));
        }
        for (&at, left) in assigned.iter().zip(after) {
            let value = self.either(spot, left);
            self.frames[self.frame].insert(at, value);
        }
        self.either(spot, values)
    }

    fn local(&self, at: usize) -> Value<'p> {
        self.frames[self.frame].get(&at).cloned().unwrap_or_default()
    }

    fn call(&mut self, call: &'p Call) -> Value<'p> {
        let callee = self.value(&call.callee);
        let arguments = Vec::from_iter(call.arguments.iter().map(|argument| self.value(argument)));
        if callee.is_known() {
            let value = self.apply(&callee, &arguments, call.spot);
            // A wrapper that cannot be followed is taken to keep the handler or the builder that it is given.
            let wrapped = arguments
                .into_iter()
                .find(|argument| matches!(argument, Value::Function(_) | Value::Builder(_)));
            return if value.is_known() { value } else { wrapped.unwrap_or_default() };
        }
        if let Some(&Value::Builder(router)) = arguments.first() {
            self.layer(router, call);
        }
        if let Some(value) = self.framework_call(call, &arguments) {
            return value;
        }
        match (&*call.name, &*arguments) {
            ("clone", [Value::Builder(builder)]) => Value::Builder(self.registry.copy(*builder)),
            ("append" | "extend", [list, Value::Builder(more)]) => self.appended(list, *more, call.spot),
            ("append" | "extend", [list, _]) => list.clone(),
            ("fold", [list, start, step]) => list
                .elements()
                .into_iter()
                .fold(start.clone(), |sum, element| self.apply(step, &[sum, element], call.spot)),
            ("map" | "for_each", [list @ Value::List(_), step]) => Value::List(
                list.elements()
                    .into_iter()
                    .map(|element| (Name::default(), self.apply(step, &[element], call.spot)))
                    .collect(),
            ),
            ("or", [Value::Text(_) | Value::List(_), Value::Text(_)]) if call.framework.is_some() => {
                Value::List(
                    arguments
                        .iter()
                        .flat_map(Value::elements)
                        .map(|method| (Name::default(), method))
                        .collect(),
                )
            }
            (name, [first @ (Value::Text(_) | Value::List(_)), ..]) if CONVERSIONS.contains(&name) => {
                first.clone()
            }
            // Layers, boxes and the like leave a builder or a handler what it is.
            (_, [first @ (Value::Builder(_) | Value::Function(_) | Value::Closure(..)), ..]) => first.clone(),
            _ => arguments
                .into_iter()
                .find(|argument| matches!(argument, Value::Builder(_)))
                .unwrap_or_default(),
        }
    }

    fn bind(&mut self, pattern: &Pattern, value: Value<'p>) {
        match pattern {
            Pattern::Other => {}
            Pattern::Local(at) => _ = self.frames[self.frame].insert(*at, value),
            Pattern::List(parts) => parts.iter().for_each(|(name, part)| self.bind(part, value.field(name))),
        }
    }

    /// The value of one of several branches. Of builders it is their union; a string must be the same in all.
    fn either(&mut self, spot: Spot, mut values: Vec<Value<'p>>) -> Value<'p> {
        if values.iter().any(|value| value.text().is_some()) {
            let is_same = values.iter().all(|value| value.text() == values[0].text());
            return if is_same { values.swap_remove(0) } else { Value::Unknown };
        }
        let mut builders = Vec::from_iter(values.iter().filter_map(Value::builder));
        builders.sort();
        builders.dedup();
        match *builders {
            [] => values.into_iter().find(Value::is_known).unwrap_or_default(),
            [only] => Value::Builder(only),
            _ => Value::Builder(self.registry.union(spot, &builders)),
        }
    }
}

impl<'p> Value<'p> {
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn builder(&self) -> Option<Builder> {
        if let Self::Builder(builder) = self { Some(*builder) } else { None }
    }

    /// A list's elements, or else the value alone.
    pub fn elements(&self) -> Vec<Self> {
        match self {
            Self::List(elements) => elements.iter().map(|(_, element)| element.clone()).collect(),
            other => vec![other.clone()],
        }
    }

    fn field(&self, name: &str) -> Self {
        match self {
            Self::List(fields) => {
                fields.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone()).unwrap_or_default()
            }
            // A newtype around a builder, or a pair of one and its documentation.
            Self::Builder(_) if name == "0" => self.clone(),
            _ => Self::Unknown,
        }
    }
}

fn building(plans: &[Plan]) -> FxHashSet<DefId> {
    let users = grouped(plans.iter().flat_map(|plan| plan.uses.iter().map(|&used| (used, plan.spot.def))));
    let mut pending =
        Vec::from_iter(plans.iter().filter(|plan| plan.calls_framework).map(|plan| plan.spot.def));
    let mut building = FxHashSet::default();
    while let Some(def) = pending.pop() {
        if building.insert(def) {
            pending.extend(users.get(&def).into_iter().flatten());
        }
    }
    building
}
