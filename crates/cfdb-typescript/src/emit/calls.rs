//! Call sites, and functions that are passed as values.

use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::{Emitter, with_unbound};
use crate::check::{Cause, Entity, Reached, Trace, Type, Unbound};
use crate::program::{At, PRELUDE};
use crate::standard::Extern;
use crate::summary::{
    Call, CallKind, DeclId, DeclKind, Expr, ExprId, ExprKind, ImportId, ImportKind, ItemKind, Role, Row,
    Slot, Tables,
};

/// What the later layers need to know of a call site.
pub(super) struct Site {
    pub id: Id,
    /// Its callees among the workspace's items.
    pub items: Vec<At<DeclId>>,
    pub is_resolved: bool,
    /// It hands on a function of the workspace, and so is no reference besides.
    pub is_own_function: bool,
}

#[derive(Default)]
struct Callees {
    ids: Vec<Id>,
    items: Vec<At<DeclId>>,
    reached: Reached,
    is_indirect: bool,
    is_own_function: bool,
    unbound: Option<Unbound>,
}

impl Emitter<'_> {
    pub(super) fn call_sites(&mut self) {
        for (id, expr) in Expr::all(self.summary) {
            match &expr.kind {
                ExprKind::Call(call) => self.call(id, call),
                ExprKind::Name { .. } | ExprKind::Member { .. } => self.function_value(id),
                ExprKind::Module(import) => self.loaded_function(id, *import),
                _ => {}
            }
        }
    }

    fn call(&mut self, id: ExprId, call: &Call) {
        let summary = self.summary;
        let callee = summary.uncast(call.callee);
        let receiver = match summary[callee].kind {
            ExprKind::Member { object, .. } if !self.is_namespace(object) => Some(object),
            _ => None,
        };
        let (kind, extern_kind) = match (call.kind, receiver) {
            (CallKind::New, _) => ("new", ItemKind::Class),
            (CallKind::Jsx, _) => ("jsx", ItemKind::Fn),
            (_, Some(_)) => ("method", ItemKind::Method),
            (_, None) if matches!(summary[callee].kind, ExprKind::Super(_)) => ("call", ItemKind::Class),
            (_, None) => ("call", ItemKind::Fn),
        };
        let trace = self.checker.trace(self.at(callee));
        let callees = self.callees(callee, trace, extern_kind);
        let arg_count = match call.args.first().map(|props| &summary[props.expr].kind) {
            Some(ExprKind::Object(props)) if call.kind == CallKind::Jsx => summary[*props].members.len(),
            _ => call.args.len(),
        };
        let receiver_type =
            receiver.filter(|_| kind == "method").map(|receiver| self.receiver_text(self.at(receiver)));
        let is_named =
            summary.last_name(callee).is_some() || matches!(summary[callee].kind, ExprKind::Index { .. });
        let site = self.site(id, if is_named { callee } else { id }, kind, &callees);
        // What a decorator is passed depends on what it stands on, and it may take less.
        let is_uncounted = call.kind == CallKind::Decorator || call.args.iter().any(|it| it.is_spread);
        let site = site
            .and(key::HAS_SPREAD, is_uncounted)
            .and(key::ARG_COUNT, arg_count)
            .and(key::RECEIVER_TYPE, receiver_type.unwrap_or_default());
        self.add_site(id, site, callees);
    }

    /// Adds a site where a function is handed on without being called.
    fn function_value(&mut self, id: ExprId) {
        let summary = self.summary;
        let is_invoked = match summary.slot(id) {
            Slot::Object(outer) => matches!(summary.last_name(outer), Some("call" | "apply" | "bind")),
            Slot::Argument(call, 0) => {
                summary.call(call).is_some_and(|call| summary.path(call.callee).ends_with("Reflect.apply"))
            }
            _ => false,
        };
        let is_handed_on = match summary.slot(id) {
            _ if is_invoked => true,
            Slot::Argument(..) | Slot::Returned(..) | Slot::Assigned(_) | Slot::Default(_) => true,
            Slot::Inner(outer) => matches!(summary[outer].kind, ExprKind::Either(_) | ExprKind::Array(_)),
            Slot::Init(decl) => !self.is_second_name(decl),
            _ => return,
        };
        if !is_handed_on && !matches!(summary.slot(id), Slot::Init(_)) {
            return;
        }
        let trace = self.checker.trace(self.at(id));
        let is_function = trace.entities.iter().any(|entity| self.is_function(entity));
        let paths = || {
            trace
                .entities
                .iter()
                .filter_map(|it| if let Entity::Extern(path) = it { Some(path) } else { None })
        };
        let kind = match is_invoked {
            _ if is_function => ItemKind::Fn,
            true if paths().any(Extern::may_be_callable) || self.is_untyped_constant(id, &trace) => {
                ItemKind::Fn
            }
            // A package's export may as well be no function.
            false if paths().any(Extern::is_function) => ItemKind::Const,
            _ => return,
        };
        let is_own_function =
            is_function && trace.entities.iter().any(|entity| self.node_of(entity).is_some());
        let callees =
            Callees { reached: Reached::Indirect, is_own_function, ..self.callees(id, trace, kind) };
        if is_handed_on {
            let site = self.site(id, id, "fn_ptr", &callees);
            self.add_site(id, site, callees);
        } else {
            // Calls of a second name are bound to the function itself, so this is no site.
            callees.ids.iter().for_each(|&callee| self.link(self.id(summary[id].host), E::CALLS, callee));
        }
    }

    /// A function that returns `import("m")` hands on the default export, as a lazy route does.
    fn loaded_function(&mut self, id: ExprId, import: ImportId) {
        let slot = match self.summary.slot(id) {
            Slot::Inner(outer) if matches!(self.summary[outer].kind, ExprKind::Await(_)) => {
                self.summary.slot(outer)
            }
            slot => slot,
        };
        if self.summary[import].kind != ImportKind::Dynamic || !matches!(slot, Slot::Returned(..)) {
            return;
        }
        let trace = self.checker.trace_default(self.at(import));
        if trace.entities.iter().any(|entity| self.is_function(entity)) {
            let callees = Callees { is_indirect: false, ..self.callees(id, trace, ItemKind::Fn) };
            let site = self.site(id, id, "fn_ptr", &callees);
            self.add_site(id, site, callees);
        }
    }

    /// Whether a name is a constant of the workspace that may hold a function, for all that is known.
    fn is_untyped_constant(&mut self, name: ExprId, trace: &Trace) -> bool {
        let mut decls = trace.entities.iter().filter_map(|entity| self.node_of(entity));
        decls.any(|decl| self.program[decl].role == Role::Item(ItemKind::Const))
            && matches!(self.checker.type_of(self.at(name)), Type::Unknown | Type::Made(..))
    }

    fn site(&mut self, id: ExprId, name: ExprId, kind: &str, callees: &Callees) -> Node {
        let (host, path) = (self.summary[id].host, self.summary.path(name));
        let is_resolved = !callees.ids.is_empty();
        let reached = match callees.is_indirect {
            true => Reached::Indirect.name(),
            false if is_resolved => callees.reached.name(),
            false => "",
        };
        let node = self
            .occurrence(L::CALL_SITE, &[kind, &path], self.summary[name].pos, host)
            .and(key::KIND, kind)
            .and(key::CALLEE_NAME, self.summary.last_name(name).unwrap_or_default())
            .and(key::CALLEE_PATH, path)
            .and(key::IS_INDIRECT, callees.is_indirect)
            .and(key::REACHED, reached)
            .and(key::RESOLVER, if is_resolved { "tree-sitter" } else { "" });
        with_unbound(node, callees.unbound.as_ref())
    }

    fn add_site(&mut self, expr: ExprId, site: Node, callees: Callees) {
        let Callees { ids, items, is_own_function, .. } = callees;
        let id = self.out.add_site(self.id(self.summary[expr].host), site, &ids);
        self.sites.insert(expr, Site { id, items, is_resolved: !ids.is_empty(), is_own_function });
    }

    fn callees(&mut self, name: ExprId, trace: Trace, extern_kind: ItemKind) -> Callees {
        let (program, Trace { entities, reached, unbound }) = (self.program, trace);
        let mut callees = Callees { reached, ..Callees::default() };
        let (mut properties, mut is_declared) = (Vec::new(), false);
        for entity in &entities {
            if let Some(path) = self.extern_of(entity) {
                let mut items = self.note_use(path, extern_kind);
                items.retain(|item| !callees.ids.contains(item));
                callees.ids.extend(items);
                is_declared = true;
            } else if let Entity::Decl(at) = *entity {
                let decl = &program[at];
                let is_held = decl.kind == DeclKind::Accessor
                    || (decl.kind == DeclKind::Property
                        && decl.funcs.iter().all(|&func| !program[at.file.at(func)].has_body));
                is_declared |= !is_held && (decl.is_item() || decl.kind == DeclKind::Method);
                if decl.is_item() {
                    callees.ids.push(self.program.decl_id(at));
                    callees.items.push(at);
                } else if decl.owner.is_some() {
                    properties.push(at);
                }
            }
        }
        // An object's property that merely names a function gives way to that function.
        let has_callee = !callees.ids.is_empty();
        let is_in_object =
            |at: At<DeclId>| program[at].owner.is_some_and(|owner| program[at.file.at(owner)].expr.is_some());
        properties.retain(|&property| {
            !(has_callee && is_in_object(property) && self.checker.aliased(property).is_some())
        });
        for property in properties {
            callees.ids.push(self.called_member(property));
        }
        let is_name = matches!(
            self.summary[name].kind,
            ExprKind::Name { .. } | ExprKind::Member { .. } | ExprKind::Super(_)
        );
        callees.is_indirect = !is_declared && (!entities.is_empty() || !is_name);
        let module = entities.iter().find_map(|entity| match entity {
            Entity::Module(file) if callees.ids.is_empty() => Some(&program[*file].path),
            _ => None,
        });
        let unbound =
            unbound.or(module.map(|path| Unbound { cause: Cause::Name, sought: format!("{path}:*").into() }));
        callees.unbound = unbound.map(|Unbound { cause, sought }| Unbound {
            // A constant is certainly called, but what it was taken from is not known.
            cause: if callees.ids.is_empty() { cause } else { Cause::Supposed },
            // To call a module is to call its default export.
            sought: sought
                .strip_suffix('*')
                .map_or(sought.clone(), |module| format!("{module}default").into()),
        });
        callees
    }

    fn is_function(&mut self, entity: &Entity) -> bool {
        let Entity::Decl(at) = *entity else { return false };
        let decl = &self.program[at];
        match decl.role {
            Role::Item(ItemKind::Fn) => true,
            Role::Item(ItemKind::Method) => decl.kind == DeclKind::Method || decl.init.is_some(),
            Role::Item(ItemKind::Const) if at.file != PRELUDE => {
                let ty = self.checker.decl_type(at);
                self.checker.is_callable(&ty)
            }
            _ => false,
        }
    }

    /// Whether a declaration is a constant, or a property of a constant's object.
    fn is_second_name(&self, decl: DeclId) -> bool {
        let decl = &self.summary[decl];
        match decl.owner.map(|owner| self.summary[owner].expr) {
            None => !decl.is_reassigned,
            Some(None) => false,
            Some(Some(object)) => match self.summary.slot(object) {
                Slot::Init(holder) => self.is_second_name(holder),
                slot => slot == Slot::Export,
            },
        }
    }

    /// Whether an expression is a module, a namespace or a whole package, and so is no receiver.
    pub(super) fn is_namespace(&mut self, expr: ExprId) -> bool {
        self.checker.type_of(self.at(expr)).parts().iter().any(|part| match part {
            Type::Extern(path, None) => path.is_module || path.path.is_empty(),
            part => matches!(part, Type::Space(_) | Type::Unread(_)),
        })
    }
}
