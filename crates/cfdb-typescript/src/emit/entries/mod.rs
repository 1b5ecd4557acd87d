//! Entry points and requests. What each framework looks like is in [`crate::frameworks`].

mod classes;
mod files;
mod handlers;
mod procedures;
mod requests;
mod routing;
mod servers;
mod values;

use cfdb_core::{EdgeLabel as E, Label as L, key};

pub(super) use self::routing::Routing;
use self::routing::{Entry, Served};
use self::values::{Scoped, Values};
use super::Emitter;
use super::identity::{main_func, param_id};
use crate::component::Framework;
use crate::program::At;
use crate::project::Package;
use crate::summary::{Decl, DeclId, ExprId, ItemKind, Role, Row};
use crate::syntax::Pos;

/// The place of what a whole file declares.
const START: Pos = Pos { line: 1, col: 1 };

impl<'p> Emitter<'p> {
    pub(super) fn entry_points(&mut self) {
        for (id, decl) in Decl::all(self.summary).filter(|(_, decl)| decl.role == Role::Item(ItemKind::Test))
        {
            self.own_entry("test", &decl.name, decl.pos, id);
        }
        let file = &self.program[self.file];
        let commands = self.package().commands.iter().filter(|(_, path)| *path == file.path);
        let mut names: Vec<&str> = commands.map(|(name, _)| name.as_str()).collect();
        if names.is_empty() && self.summary.has_shebang {
            names.push(&file.path);
        }
        names.into_iter().for_each(|name| self.own_entry("main", name, START, DeclId::TOP_LEVEL));

        self.loaded_exports();
        self.server_actions();
        self.decorated_classes();
        let mut uses = Vec::new();
        let mut calls = self.calls();
        // The calls of a chain are numbered from its end.
        calls.sort_by_key(|(_, call, _)| {
            (self.summary[call.callee].pos.line, self.summary[call.callee].pos.col)
        });
        for (id, call, _) in calls {
            self.server_call(id, call, &mut uses);
            self.application_call(id, call);
            self.procedure_call(id, call);
            self.request(id, call);
        }
    }

    /// An entry point that is all in this file, and runs `item`.
    fn own_entry(&mut self, kind: &str, name: &str, pos: Pos, item: DeclId) {
        let node = self.occurrence(L::ENTRY_POINT, &[kind, name], pos, item);
        let id = self.out.add(node.and(key::KIND, kind).and(key::NAME, name));
        let entry = self.entry(kind, "", pos, item, &[self.at(item)]);
        entry.handlers.into_iter().for_each(|handler| self.link(id, E::EXPOSES, handler));
        entry.params.into_iter().for_each(|param| self.link(id, E::REGISTERS_PARAM, param));
    }

    /// An entry point in the code of `host`, with no name yet.
    fn entry(&self, kind: &str, framework: &str, pos: Pos, host: DeclId, handlers: &[At<DeclId>]) -> Entry {
        let program = self.program;
        // What a hook or a component's file is given comes from its framework, and not from outside.
        let is_component =
            |it: &At<DeclId>| it.id == DeclId::COMPONENT && Framework::of(&program[it.file].path).is_some();
        let params =
            handlers.iter().filter(|handler| kind != "hook" && !is_component(handler)).flat_map(|&handler| {
                let func = main_func(program, handler).into_iter();
                let params = func.flat_map(move |func| &program[handler.file.at(func)].params);
                params.map(move |&param| param_id(program, handler, param))
            });
        Entry {
            kind: kind.to_owned(),
            framework: framework.to_owned(),
            method: String::new(),
            path: String::new(),
            served: Served::Directly,
            schedule: String::new(),
            version: None,
            is_page: false,
            is_test: self.is_test(host),
            file: self.path.to_string(),
            pos,
            host: self.id(host),
            handlers: handlers.iter().map(|&handler| program.decl_id(handler)).collect(),
            params: params.collect(),
            guards: Vec::new(),
        }
    }

    fn package(&self) -> &'p Package {
        &self.program.packages.all[self.program[self.file].package]
    }

    /// Starts one question about values.
    fn values(&mut self) -> Values<'_, 'p> {
        Values::new(self.program, &mut self.checker)
    }

    fn scoped(&self, expr: ExprId) -> Scoped {
        Scoped::new(self.at(expr))
    }

    /// The string that an expression of this file is, if all of that is known.
    fn string(&mut self, expr: ExprId) -> Option<String> {
        let (at, mut values) = (self.scoped(expr), self.values());
        let value = values.of(&at);
        values.exact(value)
    }
}
