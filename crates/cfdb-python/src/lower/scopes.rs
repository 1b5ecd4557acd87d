//! Python's scopes, and what each of their names holds at the point that is being lowered.

use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::names::Bound;
use super::{Lowerer, new_decl};
use crate::summary::{
    Aside, DeclId, DeclKind, ExprId, Flow, FlowId, FuncId, Home, ImportId, Names, ParamForm, Symbol, SymbolId,
};

/// The slot of a module that stands for all the names which it does not bind.
const OTHERS: &str = "*";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScopeKind {
    Module,
    Class,
    Function(FuncId),
    Lambda,
    Comprehension,
    TypeParams,
}

pub(super) struct Scope {
    pub kind: ScopeKind,
    /// The innermost function, class or top level.
    pub item: DeclId,
    pub state: State,
    /// Each assignment so far, by slot.
    pub history: Vec<(usize, FlowId)>,
    /// For each loop around the code, the states at its `break`s and at its `continue`s.
    pub loops: Vec<[Vec<State>; 2]>,
    /// How many branches and loops stand around the code.
    pub branches: u32,
    /// How many calls it has made, any of which may have run an inner function.
    pub calls: u32,
    /// Its stretches that are no part of its own hash.
    pub holes: Vec<TextRange>,
    /// A test has narrowed a path such as `self.a`.
    pub has_paths: bool,
    slots: Vec<Slot>,
    places: FxHashMap<SmolStr, usize>,
    globals: Vec<SmolStr>,
}

/// What each slot holds. One that was added later is unset.
#[derive(Clone, Default)]
pub(super) struct State {
    pub flows: Vec<FlowId>,
    /// The code cannot be reached.
    pub is_dead: bool,
}

/// A name of a scope, an attribute of `self`, or a path that a test has narrowed.
struct Slot {
    name: SmolStr,
    symbol: SymbolId,
    is_definition: bool,
    /// Only code in another scope binds it, so that it is no name of this one.
    is_attribute: bool,
    annotation: Option<ExprId>,
    node: Option<DeclId>,
    captures: Vec<Capture>,
}

/// What code that runs later sees of a slot: its content now, and all that is assigned from now on.
struct Capture {
    flow: FlowId,
    from: FlowId,
    calls: u32,
    /// It is an annotation's in a class, which a later method or field of that name does not mean.
    only_types: bool,
}

impl Scope {
    pub fn names(&self) -> Names {
        let slots = self.slots.iter().filter(|slot| slot.name != OTHERS && !slot.name.contains('.'));
        let mut names: Vec<_> = slots.map(|slot| (slot.name.clone(), slot.symbol)).collect();
        names.sort_by(|a, b| a.0.cmp(&b.0));
        Names(names)
    }

    pub fn stars(&self) -> FlowId {
        self.slot(OTHERS).map_or(FlowId::BUILTIN, |slot| self.state.get(slot))
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied().filter(|&slot| !self.slots[slot].is_attribute)
    }
}

impl State {
    pub fn get(&self, slot: usize) -> FlowId {
        self.flows.get(slot).copied().unwrap_or(FlowId::UNSET)
    }

    pub fn set(&mut self, slot: usize, flow: FlowId) {
        if self.flows.len() <= slot {
            self.flows.resize(slot + 1, FlowId::UNSET);
        }
        self.flows[slot] = flow;
    }
}

impl Lowerer<'_> {
    pub(super) fn scope(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    pub(super) fn enter(&mut self, kind: ScopeKind, item: DeclId, bound: Bound) {
        let Bound { mut names, globals, nonlocals } = bound;
        names.retain(|(name, _)| !globals.contains(name) && !nonlocals.contains(name));
        names.extend((kind == ScopeKind::Module).then(|| (OTHERS.into(), false)));
        let (state, history, loops, holes, slots, places) = Default::default();
        self.scopes.push(Scope {
            kind,
            item,
            state,
            history,
            loops,
            branches: 0,
            calls: 0,
            holes,
            has_paths: false,
            slots,
            places,
            globals,
        });
        let level = self.scopes.len() - 1;
        for (name, is_definition) in names {
            let flow = match kind {
                ScopeKind::Module => FlowId::BUILTIN,
                // Until a class binds a name, it sees the module's.
                ScopeKind::Class => self.load_global(&name),
                _ => FlowId::UNSET,
            };
            let slot = self.add_slot(level, &name, false);
            self.scopes[level].slots[slot].is_definition |= is_definition;
            self.scopes[level].state.set(slot, flow);
        }
    }

    pub(super) fn leave(&mut self) -> Scope {
        let scope = self.scopes.remove(self.scopes.len() - 1);
        for (at, slot) in scope.slots.iter().enumerate() {
            self.out[slot.symbol].end = scope.state.get(at);
        }
        if let Some(outer) = self.scopes.last_mut().filter(|_| !is_deferred(scope.kind)) {
            outer.calls += scope.calls;
        }
        scope
    }

    /// The symbol that a name means here, and what it may hold.
    pub(super) fn load(&mut self, name: &str) -> (Option<SymbolId>, FlowId) {
        self.load_from(self.level_of(name), name)
    }

    /// The slot of a name or a path in the innermost scope, if a test there may narrow it.
    pub(super) fn narrowable(&mut self, path: &str) -> Option<usize> {
        let level = self.scopes.len() - 1;
        self.scopes[level].has_paths |= path.contains('.');
        if path.contains('.') {
            Some(self.add_slot(level, path, false))
        } else {
            self.scopes[level].slot(path)
        }
    }

    /// Binds a name in the scope that it belongs to. A variable is given its home here.
    pub(super) fn declare(&mut self, name: &str, at: u32, kind: DeclKind) -> DeclId {
        let decl = self.prepare(name, at, kind, None);
        self.bind(decl);
        decl
    }

    /// Makes a declaration, which does not reach any name until it is bound.
    pub(super) fn prepare(
        &mut self,
        name: &str,
        at: u32,
        mut kind: DeclKind,
        annotation: Option<ExprId>,
    ) -> DeclId {
        let level = self.level_of(name);
        let slot = self.add_slot(level, name, false);
        let home = match self.scopes[level].kind {
            ScopeKind::Module => Home::Module,
            ScopeKind::Class => Home::Class,
            _ => Home::Local,
        };
        if let DeclKind::Variable { home: own, .. } = &mut kind {
            *own = home;
        }
        let has_node = match kind {
            DeclKind::Function(_) | DeclKind::Class(_) => true,
            DeclKind::Variable { .. } | DeclKind::TypeAlias(_) => home != Home::Local,
            _ => false,
        };
        self.add_decl((level, slot), at, kind, annotation, has_node)
    }

    pub(super) fn bind(&mut self, decl: DeclId) {
        let name = self.out[decl].name.clone();
        let (level, flow) = (self.level_of(&name), self.out.add(Flow::Decl(decl)));
        let slot = self.add_slot(level, &name, false);
        if self.is_deferred_from(level) {
            let symbol = self.scopes[level].slots[slot].symbol;
            self.out[symbol].foreign.push(decl);
        } else {
            let is_type = matches!(self.out[decl].kind, DeclKind::Class(_) | DeclKind::TypeAlias(_));
            self.assign(level, slot, flow, is_type);
        }
    }

    pub(super) fn unbind(&mut self, name: &str) {
        // What was deleted fails when it is used, so that only a built-in can come to light.
        if let Some(slot) = self.scope().slot(name).filter(|_| self.scopes.len() == 1) {
            let flows = vec![self.scope().state.get(slot), FlowId::BUILTIN];
            let flow = self.out.add(Flow::Either(flows));
            self.scope().state.set(slot, flow);
        }
    }

    /// Declares `self.name = value`, if `object` is the receiver of the method around it.
    pub(super) fn declare_attribute(
        &mut self,
        object: ExprId,
        (name, at): (&str, u32),
        value: Option<ExprId>,
        annotation: Option<ExprId>,
    ) -> Option<DeclId> {
        let method =
            self.level_of(self.out[object].kind.name().filter(|_| self.out[object].kind.object().is_none())?);
        let ScopeKind::Function(func) = self.scopes[method].kind else { return None };
        let receiver = &self.out[*self.out[func].params.first()?];
        let is_receiver = matches!(receiver.kind, DeclKind::Param { is_receiver: true, .. });
        if !is_receiver || Some(&receiver.name) != self.out[object].kind.name() {
            return None;
        }
        let level = self.scopes[..method].iter().rposition(|scope| scope.kind == ScopeKind::Class)?;
        let slot = self.add_slot(level, name, true);
        let has_node = !self.scopes[level].slots[slot].is_definition;
        let kind = DeclKind::Variable { value, home: Home::Instance };
        let decl = self.add_decl((level, slot), at, kind, annotation, has_node);
        let symbol = self.scopes[level].slots[slot].symbol;
        self.out[symbol].foreign.push(decl);
        Some(decl)
    }

    /// A star import may bind any name of the module.
    pub(super) fn bind_all(&mut self, import: ImportId) {
        for slot in 0..self.scopes[0].slots.len() {
            let otherwise = self.scopes[0].state.get(slot);
            let flow = self.out.add(Flow::Star { import, otherwise });
            self.assign(0, slot, flow, true);
        }
    }

    fn add_decl(
        &mut self,
        (level, slot): (usize, usize),
        at: u32,
        kind: DeclKind,
        annotation: Option<ExprId>,
        has_node: bool,
    ) -> DeclId {
        let (id, parent) = (DeclId(self.out.decls.len() as u32), self.scopes[level].item);
        let slot = &mut self.scopes[level].slots[slot];
        let mut decl = new_decl(&slot.name, at, kind, parent);
        decl.symbol = Aside(Some(slot.symbol));
        if matches!(kind, DeclKind::Variable { .. } | DeclKind::Param { .. }) {
            decl.annotation = annotation.or(slot.annotation);
            // The annotation of `*args` is that of one element.
            let is_rest =
                matches!(kind, DeclKind::Param { form: ParamForm::Rest | ParamForm::RestKeywords, .. });
            slot.annotation = decl.annotation.filter(|_| !is_rest);
        }
        if has_node {
            decl.node = Some(if decl.home().is_some() { *slot.node.get_or_insert(id) } else { id });
        }
        if decl.node == Some(id) {
            let path = match parent {
                DeclId::TOP_LEVEL => decl.name.clone(),
                _ => format_smolstr!("{}.{}", self.out[parent].path(), decl.name),
            };
            // Overloads are counted apart, so that one more leaves the implementation its id.
            let is_overload = decl.func().is_some_and(|func| self.out[func].is_overload);
            let path = if is_overload { format_smolstr!("{path}#overload") } else { path };
            let count = self.twins.entry(path.clone()).or_default();
            *count += 1;
            decl.key = if *count == 1 { path } else { format_smolstr!("{path}#{count}") };
        }
        self.out.add(decl)
    }

    fn add_slot(&mut self, level: usize, name: &str, is_attribute: bool) -> usize {
        if let Some(&slot) = self.scopes[level].places.get(name) {
            self.scopes[level].slots[slot].is_attribute &= is_attribute;
            return slot;
        }
        let (symbol, scope) = (self.out.add(Symbol::default()), &mut self.scopes[level]);
        let (name, (annotation, node, captures)) = (SmolStr::new(name), Default::default());
        scope.places.insert(name.clone(), scope.slots.len());
        scope.slots.push(Slot {
            name,
            symbol,
            is_definition: false,
            is_attribute,
            annotation,
            node,
            captures,
        });
        scope.slots.len() - 1
    }

    fn assign(&mut self, level: usize, slot: usize, flow: FlowId, is_type: bool) {
        let scope = &mut self.scopes[level];
        scope.state.set(slot, flow);
        scope.history.push((slot, flow));
        for capture in scope.slots[slot].captures.iter().filter(|capture| is_type || !capture.only_types) {
            let Flow::Either(flows) = &mut self.out[capture.flow] else { continue };
            // With no call since the capture, nothing can have run its code while the name held something else.
            let is_replaced = level == 0 && scope.branches == 0 && scope.calls == capture.calls;
            flows.retain(|&earlier| !is_replaced && earlier != FlowId::BUILTIN);
            flows.push(flow);
        }
    }

    /// The scope whose name a name is here. The module has all that no other does.
    fn level_of(&self, name: &str) -> usize {
        let mut sees_class = true;
        for (level, scope) in self.scopes.iter().enumerate().rev() {
            if sees_class || scope.kind != ScopeKind::Class {
                if scope.globals.iter().any(|global| global == name) {
                    return 0;
                } else if scope.slot(name).is_some() {
                    return level;
                }
            }
            sees_class &= scope.kind == ScopeKind::TypeParams;
        }
        0
    }

    /// It is marked, so that what a class has not bound is not taken for its member.
    fn load_global(&mut self, name: &str) -> FlowId {
        // An annotation may mean a class that the module declares later.
        let flow = self.as_type(true, |this| this.load_from(0, name).1);
        self.out.add(Flow::Outer(flow))
    }

    fn load_from(&mut self, level: usize, name: &str) -> (Option<SymbolId>, FlowId) {
        let (is_lazy, own) = (self.is_in_type || self.options.is_stub, self.scopes[level].slot(name));
        let is_deferred = self.is_deferred_from(level);
        let scope = &mut self.scopes[level];
        let Some(at) = own.or_else(|| scope.slot(OTHERS)) else { return (None, FlowId::BUILTIN) };
        let (slot, from) = (&mut scope.slots[at], scope.state.get(at));
        let symbol = own.map(|_| slot.symbol);
        if !is_deferred && !is_lazy {
            return (symbol, from);
        }
        let (only_types, calls) = (scope.kind == ScopeKind::Class, scope.calls);
        if slot.captures.last().is_none_or(|last| last.from != from) {
            let flow = self.out.add(Flow::Either(vec![from]));
            slot.captures.push(Capture { flow, from, calls, only_types });
        }
        (symbol, slot.captures.last().map_or(from, |capture| capture.flow))
    }

    /// Whether the code runs at some later time than that of an outer scope.
    fn is_deferred_from(&self, level: usize) -> bool {
        self.scopes[level + 1..].iter().any(|scope| is_deferred(scope.kind))
    }
}

fn is_deferred(kind: ScopeKind) -> bool {
    matches!(kind, ScopeKind::Function(_) | ScopeKind::Lambda)
}
