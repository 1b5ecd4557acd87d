//! Remote procedures whose routers are objects, as tRPC's are.

use cfdb_core::Id;
use cfdb_extract::routes::Mount;

use super::routing::{Entry, Served};
use super::values::{Chain, Scoped, Value};
use crate::emit::Emitter;
use crate::frameworks::PROCEDURES;
use crate::summary::{Call, DeclId, ExprId, ExprKind, Tables};
use crate::syntax::Pos;

/// How many plain objects one router may hold, which ends a cycle of them.
const MAX_OBJECTS: usize = 256;

/// A router that is being read.
#[derive(Clone, Copy)]
struct Router {
    id: Id,
    host: DeclId,
    /// Stands in for places in other files.
    pos: Pos,
}

impl Emitter<'_> {
    pub(super) fn procedure_call(&mut self, id: ExprId, call: &Call) {
        let name = self.summary.last_name(call.callee).unwrap_or_default();
        if !["router", "Router", "Routers"].iter().any(|ending| name.ends_with(ending)) {
            return;
        }
        let at = self.scoped(id);
        let Value::Outside(chain) = self.values().of(&at) else { return };
        let Some((name, _)) = own_call(&chain).filter(|(_, call)| call.expr == at.expr) else { return };
        let router = Router {
            id: self.program.expr_id(at.expr),
            host: self.summary[id].host,
            pos: self.summary[id].pos,
        };
        for argument in self.values().arguments(&at) {
            if name == PROCEDURES.router || name == PROCEDURES.merge {
                let value = self.values().of(&argument);
                self.procedures(router, "", value, &mut 0);
            }
        }
    }

    /// Adds what a router holds at a path: a procedure, another router, or an object of those.
    fn procedures(&mut self, router: Router, path: &str, value: Value, objects: &mut usize) {
        let program = self.program;
        match value {
            Value::Written(at)
                if let ExprKind::Object(shape) = &program[at.expr].kind
                    && *objects < MAX_OBJECTS =>
            {
                *objects += 1;
                let (file, shape) = (at.expr.file, &program[at.expr.file.at(*shape)]);
                for &member in &shape.members {
                    let decl = &program[file.at(member)];
                    let value = self.values().declared(file.at(member), &at.scope);
                    let router = if file == self.file { Router { pos: decl.pos, ..router } } else { router };
                    self.procedures(router, &format!("{path}/{}", decl.name), value, objects);
                }
                for &spread in &shape.spreads {
                    let value = self.values().of(&at.with(spread));
                    self.procedures(router, path, value, objects);
                }
            }
            Value::Outside(chain) => match own_call(&chain) {
                Some((name, call)) if PROCEDURES.handlers.contains(&name) => {
                    self.procedure(router, path, &chain, call)
                }
                Some((_, call)) => {
                    let (prefix, child) = (path.to_owned(), program.expr_id(call.expr));
                    self.output.routing.mounts.push(Mount {
                        parent: Some(router.id),
                        prefix,
                        child,
                        guards: Vec::new(),
                    });
                }
                None => {}
            },
            _ => {}
        }
    }

    fn procedure(&mut self, router: Router, path: &str, chain: &Chain, call: &Scoped) {
        let (program, file) = (self.program, call.expr.file);
        let mut handlers =
            match self.values().arguments(call).last().map(|last| (last.expr, &program[last.expr].kind)) {
                Some((at, ExprKind::Function(func))) if at.file == self.file => self.called_in(*func),
                Some((at, _)) => self.named_items(at),
                None => Vec::new(),
            };
        if handlers.is_empty() {
            handlers.push(file.at(program[call.expr].host));
        }
        let uses = chain.links.iter().filter(|link| link.name == PROCEDURES.middleware);
        let middleware =
            Vec::from_iter(uses.flat_map(|link| &link.call).flat_map(|it| self.values().arguments(it)));
        let guards = self.guards(middleware);
        let entry = self.entry("rpc", PROCEDURES.framework, router.pos, router.host, &handlers);
        let (path, served) = (path.to_owned(), Served::InRouter(Some(router.id)));
        self.output.routing.entries.push(Entry { path, served, guards, params: Vec::new(), ..entry });
    }
}

fn own_call(chain: &Chain) -> Option<(&str, &Scoped)> {
    chain.last_call().filter(|_| chain.package == PROCEDURES.package)
}
