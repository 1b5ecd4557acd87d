//! The routes of all files, and the paths under which their routers are mounted.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, key};
use cfdb_extract::Ordinals;
use cfdb_extract::routes::{Mount, served};
use cfdb_extract::writer::Position;
use serde::{Deserialize, Serialize};

use crate::emit::{Emitter, source_file};
use crate::program::{At, Linked};
use crate::summary::DeclId;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Routing {
    pub routes: Vec<Route>,
    pub mounts: Vec<Mount>,
    /// The prefix that a router has if nothing is seen to mount it.
    pub prefixes: Vec<(Id, String)>,
    /// What runs before every route of a router.
    pub guards: Vec<(Id, Id)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Route {
    pub router: Option<Id>,
    pub framework: String,
    /// `WEBSOCKET` for a socket's.
    pub method: String,
    pub path: String,
    pub guards: Vec<Id>,
    handlers: Vec<Id>,
    inputs: Vec<Id>,
    place: (String, u32, u32),
}

impl Emitter<'_> {
    /// A route of any method at the root of no router.
    pub(super) fn route(&mut self, at: u32, handlers: &[At<DeclId>]) -> Route {
        let (line, col) = self.lines.place(at as usize);
        Route {
            router: None,
            framework: String::new(),
            method: "ANY".to_owned(),
            path: String::new(),
            guards: Vec::new(),
            handlers: handlers.iter().filter_map(|&handler| self.program.node_id(handler)).collect(),
            inputs: handlers.iter().flat_map(|&handler| self.inputs(handler)).collect(),
            place: (self.own.path.clone(), line, col),
        }
    }
}

impl Routing {
    pub fn append(&mut self, mut other: Self) {
        self.routes.append(&mut other.routes);
        self.mounts.append(&mut other.mounts);
        self.prefixes.append(&mut other.prefixes);
        self.guards.append(&mut other.guards);
    }

    pub fn entry_points(mut self, linked: &Linked<'_>) -> Facts {
        for (child, prefix) in self.prefixes {
            if self.mounts.iter().all(|mount| mount.child != child) {
                self.mounts.push(Mount { parent: None, prefix, child, guards: Vec::new() });
            }
        }
        let mut guards = BTreeMap::<Id, Vec<Id>>::new();
        self.guards.into_iter().for_each(|(router, guard)| guards.entry(router).or_default().push(guard));
        let guards_of = |router| guards.get(&router).cloned().unwrap_or_default();
        let (mut facts, mut ordinals) = (Facts::default(), Ordinals::default());
        for route in &self.routes {
            let Some(file) = linked.file_at(&route.place.0).and_then(|file| linked.own(file)) else {
                continue;
            };
            let position = Position { line: route.place.1, col: route.place.2, is_test: file.is_test };
            for (path, outer) in served(&self.mounts, route.router, &route.path, &guards_of) {
                let (kind, name) = match route.method.as_str() {
                    "WEBSOCKET" => ("websocket", path),
                    method => ("http_route", format!("{method} {path}")),
                };
                let node = source_file(linked, file).node(
                    L::ENTRY_POINT,
                    ordinals.next(file.id, &[kind, &name]),
                    position,
                );
                let id = facts.add(
                    node.and(key::KIND, kind).and(key::NAME, name).and(key::FRAMEWORK, &route.framework),
                );
                route.handlers.iter().for_each(|&handler| facts.link(id, E::EXPOSES, handler));
                route.inputs.iter().for_each(|&input| facts.link(id, E::REGISTERS_PARAM, input));
                route.guards.iter().chain(&outer).for_each(|&guard| facts.link(id, E::GUARDED_BY, guard));
            }
        }
        facts
    }
}

/// A path in which each part that only the running program knows reads `<name>` or `<…>`.
pub(super) fn shown(path: &str) -> String {
    let mut parts = path.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |path, part| {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        format!("{path}<{}>{rest}", if name.is_empty() { "…" } else { name })
    })
}
