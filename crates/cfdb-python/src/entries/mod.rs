//! The ways into a program: tests, scripts, commands, jobs and routes; and the requests that it sends.

mod commands;
mod django;
mod requests;
mod routers;
mod routes;
mod tests;

use cfdb_core::{EdgeLabel as E, Id, Label as L, key};

pub(crate) use self::routes::Routing;
pub(crate) use self::tests::link_tests;
use crate::check::{Hit, Target, Ty};
use crate::emit::{Emitter, extern_id, param_id};
use crate::program::At;
use crate::summary::{DeclId, DeclKind, ExprId};

/// Adds a file's entry points, and gives its routes, whose paths other files decide.
pub(crate) fn add(emitter: &mut Emitter<'_>, tests: &[DeclId]) -> Routing {
    for &test in tests {
        let name = format!("{}.{}", emitter.module, emitter.summary[test].path());
        emitter.entry_point(["test", "", &name], *emitter.summary[test].at, &[emitter.at(test)]);
    }
    emitter.commands();
    emitter.requests();
    let mut routing = Routing::default();
    emitter.routers(&mut routing);
    emitter.url_patterns(&mut routing);
    routing
}

impl Emitter<'_> {
    /// Adds an entry point that is no route, whose inputs are its handlers' parameters.
    fn entry_point(&mut self, [kind, framework, name]: [&str; 3], at: u32, handlers: &[At<DeclId>]) -> Id {
        let node = self.occurrence(L::ENTRY_POINT, &[kind, name], at);
        let id = self.out.add(node.and(key::KIND, kind).and(key::NAME, name).and(key::FRAMEWORK, framework));
        for &handler in handlers {
            self.program.node_id(handler).into_iter().for_each(|item| self.out.link(id, E::EXPOSES, item));
            let params = if kind == "test" { Vec::new() } else { self.inputs(handler) };
            params.into_iter().for_each(|param| self.out.link(id, E::REGISTERS_PARAM, param));
        }
        id
    }

    /// A handler's parameters, but for its receiver and those that the framework supplies.
    fn inputs(&mut self, handler: At<DeclId>) -> Vec<Id> {
        let program = self.program;
        let params =
            program[handler].func().into_iter().flat_map(|func| &program[handler.file.at(func)].params);
        let is_input = |param: &At<DeclId>| {
            let is_receiver = matches!(program[*param].kind, DeclKind::Param { is_receiver: true, .. });
            !is_receiver
                && !matches!(program[*param].name.as_str(), "request" | "ctx")
                && self.dependencies(*param).is_empty()
        };
        params
            .map(|&param| handler.file.at(param))
            .filter(is_input)
            .filter_map(|param| param_id(program, param))
            .collect()
    }

    /// The functions and classes of the workspace that an expression names.
    fn handlers(&mut self, expr: At<ExprId>) -> Vec<At<DeclId>> {
        let (program, found) = (self.program, self.checker.follow(expr));
        let is_item =
            |decl: &At<DeclId>| matches!(program[*decl].kind, DeclKind::Function(_) | DeclKind::Class(_));
        found.decls().filter(|decl| is_item(decl) && !program.is_library(decl.file)).collect()
    }

    /// The items that an expression names or calls. The base layer has them all, since it is the workspace's code.
    fn named_items(&mut self, expr: At<ExprId>) -> Vec<Id> {
        let program = self.program;
        let name = program[expr].kind.call().map_or(expr, |(callee, _)| expr.file.at(callee));
        let found = if program.is_library(expr.file) { Default::default() } else { self.checker.find(name) };
        let id = |hit: &Hit| match hit.target {
            Target::Decl(decl) if program[decl].is_field() || program[decl].node.is_none() => None,
            Target::Decl(decl) if !program.is_library(decl.file) => program.node_id(decl),
            _ => self.checker.outside_qname(hit).map(|qname| extern_id(&qname)),
        };
        found.hits.iter().filter_map(id).collect()
    }

    /// The classes outside the workspace that a value is an instance of, each as its package and its name.
    fn classes_of(&mut self, value: At<ExprId>) -> Vec<(String, String)> {
        let mut names = Vec::new();
        for part in self.checker.type_of(value).parts() {
            match part {
                Ty::Made(path) => names.push(path.clone()),
                _ => names.extend(
                    part.declaration().map(|class| self.checker.outside_bases(class)).unwrap_or_default(),
                ),
            }
        }
        names
            .iter()
            .filter_map(|path| {
                Some((path.split_once('.')?.0.to_owned(), path.rsplit_once('.')?.1.to_owned()))
            })
            .collect()
    }
}
