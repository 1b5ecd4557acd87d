//! Entry points that only several files together decide: a router is often mounted in another file, and
//! an application's prefix and guards are set far from its routes.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use cfdb_extract::Ordinals;
use cfdb_extract::routes::{Mount, served, url};
use serde::{Deserialize, Serialize};

use crate::emit::Emitter;
use crate::frameworks::ALL;
use crate::program::{Linked, Program, Reads};
use crate::syntax::Pos;

pub(super) const HTTP: &str = "http_route";

#[derive(Default, Serialize, Deserialize)]
pub(in crate::emit) struct Routing {
    pub(super) entries: Vec<Entry>,
    pub(super) mounts: Vec<Mount>,
    pub(super) blankets: Vec<Blanket>,
    /// Each application's framework, and its folder with a final `/`.
    pub(super) applications: BTreeSet<(String, String)>,
    /// The strings in bundlers' settings that may be paths of scripts, with or without their extension.
    pub(super) loaded: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub kind: String,
    pub framework: String,
    pub method: String,
    /// A route's or a procedure's path within its router; else the entry point's name.
    pub path: String,
    pub served: Served,
    pub schedule: String,
    pub version: Option<String>,
    pub is_page: bool,
    pub is_test: bool,
    pub file: String,
    pub pos: Pos,
    /// The item whose code declares it; for a decorated method, its class.
    pub host: Id,
    pub handlers: Vec<Id>,
    pub params: Vec<Id>,
    pub guards: Vec<Id>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Served {
    /// At its own path.
    Directly,
    /// Wherever a router is, which is told by the id of what made it, if that is known.
    InRouter(Option<Id>),
    /// Wherever its module is listed; if that is nowhere, at this path, or else not at all.
    InModule(Option<String>),
}

/// What a file says of many routes of its application.
#[derive(Serialize, Deserialize)]
pub(super) struct Blanket {
    pub framework: String,
    pub file: String,
    pub effect: Effect,
    /// `None` for all routes.
    pub only: Option<Vec<Selector>>,
    pub except: Vec<Selector>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Effect {
    Prefix(String),
    /// Versions are part of paths, and this is the default.
    Versions(Option<String>),
    /// They guard routes, and with `is_general` procedures and sockets too.
    Guards {
        items: Vec<Id>,
        is_general: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Selector {
    /// A path with parameters and wildcards, for a method.
    Path(String, String),
    /// The routes whose paths, after the first slash, start with none of these.
    Unless(Vec<String>),
    Class(Id),
}

/// The router that a module is for a list of routes.
pub(super) fn module_router(path: &str) -> Id {
    Id::of(&["route module", path])
}

impl Routing {
    pub fn append(&mut self, mut other: Self) {
        self.entries.append(&mut other.entries);
        self.mounts.append(&mut other.mounts);
        self.blankets.append(&mut other.blankets);
        self.applications.append(&mut other.applications);
        self.loaded.append(&mut other.loaded);
    }

    pub fn entry_points(&self, linked: &Linked<'_>) -> Facts {
        let (mut facts, mut ordinals) = (Facts::default(), Ordinals::default());
        let owners =
            Vec::from_iter(self.blankets.iter().map(|it| self.applications_of(&it.framework, &it.file)));
        for entry in self.entries.iter().chain(&self.bundled(linked)) {
            let package = &linked.packages.all[linked.packages.of(&entry.file)];
            let own = self.applications_of(&entry.framework, &entry.file);
            let blankets = self.blankets.iter().zip(&owners).filter(|(blanket, owners)| {
                blanket.framework == entry.framework
                    && (own.is_empty() || own.iter().any(|it| owners.contains(it)))
            });
            let blankets = Vec::from_iter(blankets.map(|(blanket, _)| blanket));
            for (path, mut guards) in self.paths(entry) {
                let name = entry.name(&path, &blankets, &mut guards);
                let key: &[&str] = match entry.served {
                    Served::InRouter(_) => &[L::ENTRY_POINT.as_str(), &name],
                    _ => &[L::ENTRY_POINT.as_str(), &entry.kind, &name],
                };
                let node = Node::new(L::ENTRY_POINT, ordinals.next(entry.host, key))
                    .at(&entry.file, entry.pos.line, entry.pos.col)
                    .and(key::CRATE, &package.name)
                    .and(key::IS_TEST, entry.is_test)
                    .and(key::KIND, &entry.kind)
                    .and(key::NAME, &name)
                    .and(key::FRAMEWORK, &entry.framework)
                    .and(key::SCHEDULE, &entry.schedule)
                    .and(key::IS_PAGE, entry.is_page);
                let id = facts.add(node);
                guards.extend(&entry.guards);
                for (label, ends) in [
                    (E::EXPOSES, &entry.handlers),
                    (E::REGISTERS_PARAM, &entry.params),
                    (E::GUARDED_BY, &guards),
                ] {
                    BTreeSet::from_iter(ends).into_iter().for_each(|&end| facts.link(id, label, end));
                }
            }
        }
        facts
    }

    /// The hooks of the scripts that bundlers load, except for those that are hooks anyway.
    fn bundled(&self, linked: &Linked<'_>) -> Vec<Entry> {
        let script = |path: &String| {
            ["", ".ts", ".tsx", ".js", ".mjs"]
                .iter()
                .find_map(|ending| linked.file_at(&format!("{path}{ending}")))
        };
        let mut hooks = Vec::new();
        for file in BTreeSet::from_iter(self.loaded.iter().filter_map(script)) {
            let reads = Reads::new(linked.files.len());
            hooks.extend(Emitter::new(&Program::new(linked, &reads, file)).bundled_exports());
        }
        hooks.retain(|hook| self.entries.iter().all(|known| known.path != hook.path));
        hooks
    }

    /// Each path of an entry point, with the guards on the way to it.
    fn paths(&self, entry: &Entry) -> Vec<(String, Vec<Id>)> {
        let in_router = |router, path| served(&self.mounts, router, path, &|_| Vec::new());
        let module = module_router(&entry.file);
        let path = match &entry.served {
            Served::InRouter(router) => return in_router(*router, &entry.path),
            Served::InModule(fallback) => match self.mounts.iter().any(|mount| mount.child == module) {
                true if entry.kind == HTTP => return in_router(Some(module), &entry.path),
                true => Some(entry.path.clone()),
                false if entry.kind == HTTP => fallback.as_ref().map(|path| format!("{path}{}", entry.path)),
                false => fallback.as_ref().map(|_| entry.path.clone()),
            },
            Served::Directly => Some(entry.path.clone()),
        };
        Vec::from_iter(path.map(|path| (path, Vec::new())))
    }

    /// The innermost application around a file, or else those that share the most folders with it.
    fn applications_of(&self, framework: &str, file: &str) -> Vec<&str> {
        let closeness = |folder: &str| {
            let shared =
                folder.split_inclusive('/').zip(file.split_inclusive('/')).take_while(|(a, b)| a == b);
            (file.starts_with(folder), shared.count())
        };
        let folders = self.applications.iter().filter(|(own, _)| own == framework).map(|(_, it)| it.as_str());
        let best = folders.clone().map(closeness).max();
        folders.filter(|folder| Some(closeness(folder)) == best).collect()
    }
}

impl Entry {
    /// Its name at one of its paths. Adds the guards that its application gives it there.
    fn name(&self, path: &str, blankets: &[&Blanket], guards: &mut Vec<Id>) -> String {
        let (mut prefix, mut version) = ("", String::new());
        let selects = |selectors: &[Selector]| selectors.iter().any(|selector| selector.selects(self, path));
        for blanket in
            blankets.iter().filter(|it| it.only.as_deref().is_none_or(selects) && !selects(&it.except))
        {
            match &blanket.effect {
                Effect::Prefix(own) => prefix = own,
                Effect::Versions(default) => {
                    let own = self.version.as_ref().or(default.as_ref()).filter(|it| !it.is_empty());
                    version = own.map(|it| format!("v{it}")).unwrap_or_default();
                }
                Effect::Guards { items, is_general }
                    if self.kind == HTTP || (*is_general && self.kind == "rpc") =>
                {
                    guards.extend(items);
                }
                Effect::Guards { .. } => {}
            }
        }
        match (self.kind.as_str(), &self.served) {
            (HTTP, _) => format!(
                "{} {}",
                self.method,
                url([prefix, &version, path].into_iter().flat_map(|it| it.split('/')))
            ),
            (_, Served::InRouter(_)) => path.trim_start_matches('/').replace('/', "."),
            _ => path.to_owned(),
        }
    }
}

impl Selector {
    fn selects(&self, entry: &Entry, path: &str) -> bool {
        match self {
            Self::Path(method, pattern) => {
                (method == ALL || *method == entry.method) && covers(pattern, path)
            }
            Self::Unless(starts) => {
                !starts.iter().any(|start| path.trim_start_matches('/').starts_with(start))
            }
            Self::Class(class) => *class == entry.host,
        }
    }
}

/// Whether a pattern takes every request that a route's path does.
pub(super) fn covers(pattern: &str, path: &str) -> bool {
    let mut segments = path.split('/').filter(|segment| !segment.is_empty());
    for part in pattern.split('/').filter(|part| !part.is_empty()) {
        let is_param = part.starts_with(':');
        if part.starts_with('*')
            || part.starts_with("{*")
            || part == "(.*)"
            || (is_param && part.ends_with('*'))
        {
            return true;
        }
        let Some(segment) = segments.next() else { return false };
        let start = part.strip_suffix("(.*)").or(part.strip_suffix('*'));
        if start.is_some_and(|start| segment.starts_with(start)) || (is_param && part.ends_with('+')) {
            return true;
        }
        if !is_param && part != segment {
            return false;
        }
    }
    segments.next().is_none()
}
