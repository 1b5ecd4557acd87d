//! Names and members that are not called: references, and functions that are used as values.

use cfdb_core::schema::CallKind;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};
use cfdb_extract::body::{self, LiteralKind};
use cfdb_extract::writer::Target as Named;

use super::Emitter;
use crate::check::{Cause, Found, Hit, Target, Ty, Unbound, is_class_name};
use crate::program::At;
use crate::summary::{DeclId, ExprId, ExprKind, Flavor, Home, Reflected, SymbolId};

/// The members of a function that do not lead to its being called.
const ABOUT_FUNCTIONS: [&str; 7] =
    ["__name__", "__qualname__", "__doc__", "__module__", "__annotations__", "cache_clear", "cache_info"];

/// What the code around an expression does with it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    /// It is tested, compared or formatted.
    Plain,
    /// It is returned or stored.
    Passed,
    /// It is an argument of what this expression names.
    Argument(ExprId),
    /// It is given another name.
    Aliased,
    /// A member is taken from it, which for a function may lead to a call.
    Object {
        may_call: bool,
    },
    Callee,
    Raised,
    Written,
    /// It is read and written, as by `+=`.
    Updated,
    /// With the `context` of its references.
    Type(&'static str),
}

impl Slot {
    /// That of an operand which may become the value.
    pub fn of_branch(self) -> Self {
        if matches!(self, Self::Object { .. } | Self::Callee | Self::Aliased) { Self::Passed } else { self }
    }

    fn hands_on(self) -> bool {
        matches!(self, Self::Passed | Self::Argument(_))
    }
}

impl Emitter<'_> {
    pub(super) fn mention(&mut self, id: ExprId, slot: Slot) -> body::ExprId {
        let object = self.object(id, slot);
        self.mention_of(id, slot, object)
    }

    /// Walks what a member is taken from.
    pub(super) fn object(&mut self, member: ExprId, slot: Slot) -> Option<body::ExprId> {
        match &self.summary[member].kind {
            ExprKind::Attribute { object, .. } if matches!(slot, Slot::Type(_)) => {
                Some(self.expr(*object, Slot::Object { may_call: false }))
            }
            ExprKind::Attribute { object, name, is_stored, .. } => Some(self.expr(
                *object,
                Slot::Object { may_call: !is_stored && !ABOUT_FUNCTIONS.contains(&name.as_str()) },
            )),
            ExprKind::Reflected(reflected) => {
                let written = self.expr(reflected.written, Slot::Plain);
                if reflected.is_computed {
                    self.computed_member(reflected, *self.summary[member].at);
                }
                Some(written)
            }
            _ => None,
        }
    }

    /// Adds the facts of a name or a member whose object has been walked.
    pub(super) fn mention_of(
        &mut self,
        id: ExprId,
        slot: Slot,
        object: Option<body::ExprId>,
    ) -> body::ExprId {
        let (program, expr) = (self.program, &self.summary[id]);
        let Some(name) = expr.kind.name() else {
            return object.unwrap_or_else(|| self.body.other(*expr.at as usize));
        };
        let (found, followed) = (self.checker.find(self.at(id)), self.checker.follow(self.at(id)));
        let is_handed_on =
            slot.hands_on() || (slot == Slot::Object { may_call: true } && followed.decls().next().is_some());
        let is_function = followed.hits.iter().any(|hit| self.is_function(hit, &followed));
        let is_site = slot == Slot::Callee || (is_handed_on && is_function);
        if is_site && slot != Slot::Callee {
            self.function_value(id, slot);
        } else if slot == Slot::Raised && found.decls().any(|it| program[it].class().is_some()) {
            self.implicit_call(id, &found, |decl| program[decl].class().is_some());
        }
        self.implicit_call(id, &found, |decl| is_property(program, decl));
        if slot.hands_on() || slot == Slot::Aliased {
            self.note_handed_on(id, &followed);
        }

        // A site stands for its callees. What else it names is read.
        let is_read = |hit: &&Hit| match hit.target {
            Target::Decl(decl) => !is_site || program[decl].is_field() || is_property(program, decl),
            _ => slot != Slot::Callee,
        };
        let mut targets: Vec<Named> =
            found.hits.iter().filter(is_read).filter_map(|hit| self.node_of(hit, false)).collect();
        targets.dedup_by_key(|named| named.id);
        let is_module =
            !found.hits.is_empty() && found.hits.iter().all(|hit| matches!(hit.target, Target::Module(_)));
        let variable = match expr.kind {
            ExprKind::Name { symbol: Some(symbol), .. } => self.local(symbol, &found),
            _ => None,
        };
        let is_declared_here = |decl: At<DeclId>| {
            decl.file == self.file
                && *self.summary[decl.id].at == *expr.at
                && self.summary[decl.id].node == Some(decl.id)
        };
        let is_declaration =
            slot == Slot::Written && targets.len() == 1 && found.decls().any(is_declared_here);
        let is_qualifier = is_module && matches!(slot, Slot::Object { .. });
        let needs_fact = !is_site && !is_qualifier && (variable.is_none() || found.unbound.is_some());
        if !is_declaration && (needs_fact || !targets.is_empty()) {
            let is_member = object.is_some() && !expr.kind.object().is_some_and(|it| self.is_module(it));
            let (kind, context) = match slot {
                Slot::Type(context) => ("type", context),
                _ => (
                    if matches!(slot, Slot::Written | Slot::Updated) { "write" } else { "read" },
                    if is_member { "property_access" } else { "" },
                ),
            };
            let unbound = found.unbound.as_ref().filter(|_| !is_site);
            self.reference([kind, context, name], *expr.at, &targets, unbound);
        }
        // A method's receiver goes into the call, and is not read as a field's holder is.
        self.row(
            id,
            variable,
            object.filter(|_| slot != Slot::Callee || !targets.is_empty()),
            &found,
            &targets,
        )
    }

    /// A name in `global`, `nonlocal` or `__all__`.
    pub(super) fn name_only(&mut self, id: ExprId, is_export: bool) {
        let (expr, found) = (&self.summary[id], self.checker.find(self.at(id)));
        let (name, targets) = (expr.kind.name().map_or("", |name| name), self.nodes_of(&found));
        if is_export {
            // The name may be made as the module runs, which is no use of anything else.
            self.reference(["re_export", "", name], *expr.at, &targets, None);
        } else if targets.is_empty() {
            self.body.local_name(name);
        } else {
            self.reference(["write", "", name], *expr.at, &targets, None);
        }
    }

    /// A name that is assigned to.
    pub(super) fn target(&mut self, id: DeclId) -> body::ExprId {
        let decl = &self.summary[id];
        let at = *decl.at as usize;
        let Some(named) = self.node_of_decl(self.at(id)) else {
            self.body.local_name(&decl.name);
            let variable = decl.symbol.map(|symbol| self.variable(symbol, id));
            return match variable {
                Some(variable) => self.body.variable(at, variable),
                None => self.body.other(at),
            };
        };
        if decl.node != Some(id) {
            self.reference(["write", "", &decl.name], *decl.at, &[named], None);
        }
        if decl.is_field() {
            let class = self.body.other(at);
            return self.body.member(
                at,
                class,
                &decl.name,
                Some(&[named.id][..usize::from(!self.checker.is_variant(self.at(id)))]),
            );
        }
        self.body.path(at, &decl.name, &[named.id], None)
    }

    pub(super) fn reference(
        &mut self,
        [kind, context, name]: [&str; 3],
        at: u32,
        targets: &[Named],
        unbound: Option<&Unbound>,
    ) {
        if self.body.wants(cfdb_core::Layer::References) {
            let node = with_unbound(self.occurrence(L::REFERENCE, &[kind, name], at), unbound);
            let node = node.and(key::KIND, kind).and(key::NAME, name).and(key::CONTEXT, context);
            self.out.add_reference(self.id(self.host), node, targets, kind != "re_export");
        }
    }

    pub(super) fn nodes_of(&mut self, found: &Found) -> Vec<Named> {
        found.hits.iter().filter_map(|hit| self.node_of(hit, false)).collect()
    }

    /// Whether an expression is a module, and so is no receiver.
    pub(super) fn is_module(&mut self, expr: ExprId) -> bool {
        let ty = self.checker.type_of(self.at(expr));
        let is_module = |part: &Ty| match part {
            Ty::Extern { path, .. } => !is_class_name(path),
            _ => matches!(part, Ty::Module(_) | Ty::Missing(_)),
        };
        ty.parts().iter().any(is_module)
    }

    /// What is not known of a package's name makes it a function if it is spelt as one.
    fn is_function(&self, hit: &Hit, found: &Found) -> bool {
        match &hit.target {
            Target::Decl(decl) => self.program[*decl].func().is_some() && !is_property(self.program, *decl),
            Target::Extern(path) => {
                let is_unread = hit
                    .ty
                    .as_ref()
                    .is_some_and(|ty| matches!(ty.parts(), [Ty::Extern { is_sure: false, .. }]));
                let is_of_value =
                    found.unbound.as_ref().is_some_and(|unbound| unbound.cause == Cause::Member);
                is_unread
                    && !is_of_value
                    && path.rsplit('.').next().is_some_and(|name| name.contains(char::is_lowercase))
            }
            _ => false,
        }
    }

    /// The call of a property, or of a class that is raised.
    fn implicit_call(&mut self, id: ExprId, found: &Found, is_called: impl Fn(At<DeclId>) -> bool) {
        let callees: Vec<Id> =
            found.decls().filter(|&it| is_called(it)).filter_map(|it| self.program.node_id(it)).collect();
        if !callees.is_empty() {
            let site = self.site(id, CallKind::Implicit, &callees, None).and(key::HAS_SPREAD, true);
            let site = self.out.add_site(self.id(self.host), site, &callees);
            self.body.site(site);
        }
    }

    /// A member whose name is computed may be any of those of its object that start as it does.
    fn computed_member(&mut self, reflected: &Reflected, at: u32) {
        let (program, start) = (self.program, &reflected.name);
        let (ty, mut scopes, mut members) =
            (self.checker.type_of(self.at(reflected.object)), Vec::new(), Vec::new());
        for part in ty.parts() {
            match part {
                Ty::Module(module) => {
                    scopes.push(format!("{}.", program.module_name(*module)));
                    for file in program.files(*module).filter(|&file| !program.is_library(file)) {
                        let names = program
                            .globals(file)
                            .0
                            .iter()
                            .filter(|(name, _)| name.starts_with(start.as_str()));
                        for found in
                            names.filter_map(|(name, _)| self.checker.global(file, name)).collect::<Vec<_>>()
                        {
                            members.extend(found.decls());
                        }
                    }
                }
                Ty::Extern { path, .. } => scopes.push(format!("{path}.")),
                _ => {
                    let bases = part.declaration().map(|class| self.checker.bases(class)).unwrap_or_default();
                    for class in bases
                        .order
                        .iter()
                        .filter_map(Ty::declaration)
                        .filter(|it| !program.is_library(it.file))
                    {
                        scopes.extend(start.is_empty().then(|| format!("{}.", self.checker.qname(class))));
                        let names = program[class]
                            .class()
                            .into_iter()
                            .flat_map(|it| &program.members(class.file.at(it)).0);
                        for (_, symbol) in names.filter(|(name, _)| name.starts_with(start.as_str())) {
                            members.extend(self.checker.class_decls(class.file.at(*symbol), false));
                        }
                    }
                    // A subclass, or any class if the object's is unknown, may have more that start so.
                    scopes.extend(start.contains(|c| c != '_').then(String::new));
                }
            }
        }
        scopes.sort();
        scopes.dedup();
        for scope in scopes {
            let unbound = Unbound { cause: Cause::Member, sought: format!("{scope}{start}*").into() };
            self.reference(["read", "property_access", ""], at, &[], Some(&unbound));
        }
        for item in
            members.into_iter().filter(|&it| !program[it].is_field()).filter_map(|it| program.node_id(it))
        {
            self.out.link(
                self.id(self.host),
                if self.host == DeclId::TOP_LEVEL { E::CALLS } else { E::USES },
                item,
            );
        }
    }

    /// Notes the import by which a module, or something in a package, comes to be used as a value.
    fn note_handed_on(&mut self, mut id: ExprId, found: &Found) {
        if found.hits.iter().any(|hit| matches!(hit.target, Target::Module(_) | Target::Extern(_))) {
            while let Some(object) = self.summary[id].kind.object() {
                id = object;
            }
            if let ExprKind::Name { symbol: Some(symbol), .. } = self.summary[id].kind {
                self.handed_on.insert(symbol);
            }
        }
    }

    fn local(&mut self, symbol: SymbolId, found: &Found) -> Option<body::VarId> {
        let is_local = |decl: &At<DeclId>| {
            let row = &self.program[*decl];
            decl.file == self.file && row.node.is_none() && *row.symbol == Some(symbol)
        };
        let decl = found.decls().find(is_local)?;
        Some(self.variable(symbol, decl.id))
    }

    fn variable(&mut self, symbol: SymbolId, decl: DeclId) -> body::VarId {
        let decl = &self.summary[decl];
        *self.variables.entry(symbol).or_insert_with(|| self.body.declare(&decl.name, *decl.at as usize))
    }

    /// The row of a mention in the kit's table.
    fn row(
        &mut self,
        id: ExprId,
        variable: Option<body::VarId>,
        object: Option<body::ExprId>,
        found: &Found,
        targets: &[Named],
    ) -> body::ExprId {
        let (program, expr) = (self.program, &self.summary[id]);
        let (at, name) = (*expr.at as usize, expr.kind.name().map_or("", |name| name));
        if !self.body.keeps_expressions() {
            return body::ExprId::default();
        } else if let Some(variable) = variable {
            return self.body.variable(at, variable);
        }
        let is_field = |&decl: &At<DeclId>| program[decl].is_field() && !self.checker.is_variant(decl);
        let fields: Vec<Id> =
            found.decls().filter(is_field).filter_map(|decl| program.node_id(decl)).collect();
        let is_path = fields.is_empty()
            && (found.decls().any(|it| self.checker.is_variant(it))
                || expr.kind.object().is_none_or(|it| self.is_module(it)));
        if let Some(object) = object.filter(|_| !is_path) {
            return self.body.member(
                at,
                object,
                name,
                Some(&fields[..]).filter(|it| !it.is_empty() || found.unbound.is_none()),
            );
        }
        let mut items: Vec<Id> =
            targets.iter().map(|named| named.id).filter(|id| !fields.contains(id)).collect();
        items.extend(
            found.decls().filter(|&it| program[it].func().is_some()).filter_map(|it| program.node_id(it)),
        );
        let mut decls = found.decls();
        let literal = decls.next().filter(|_| decls.next().is_none()).and_then(|decl| self.literal_of(decl));
        self.body.path(at, name, &items, literal)
    }

    /// The id of the literal that a variable of a module is declared with.
    fn literal_of(&self, decl: At<DeclId>) -> Option<Id> {
        let (program, row) = (self.program, &self.program[decl]);
        let value = row.value().filter(|_| row.home() == Some(Home::Module) && row.holds_value)?;
        match &program[decl.file.at(value)].kind {
            ExprKind::String(text) => Some(LiteralKind::String.id_in(program.node_id(decl)?, text)),
            ExprKind::Number(text) => Some(LiteralKind::Number.id_in(program.node_id(decl)?, text)),
            _ => None,
        }
    }
}

pub(super) fn is_property(program: &crate::program::Program<'_>, decl: At<DeclId>) -> bool {
    program[decl]
        .func()
        .is_some_and(|func| matches!(program[decl.file.at(func)].flavor, Flavor::Getter | Flavor::Setter))
}

/// A call site, a reference or an import, with what is in doubt of its target.
pub(super) fn with_unbound(node: Node, unbound: Option<&Unbound>) -> Node {
    match unbound {
        Some(unbound) => {
            node.and(key::UNBOUND, unbound.cause.name()).and(key::SOUGHT, unbound.sought.as_str())
        }
        None => node,
    }
}
