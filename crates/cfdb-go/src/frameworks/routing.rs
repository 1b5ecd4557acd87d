//! Routes and commands with their full paths, which only all files together decide.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, key};
use cfdb_extract::Ordinals;
use cfdb_extract::routes::{Mount, served};
use cfdb_extract::writer::{Position, SourceFile};
use serde::{Deserialize, Serialize};

use super::Framework;

/// What one file does with routers and commands.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Routing {
    pub(super) routes: Vec<Route>,
    pub(super) mounts: Vec<Mount>,
    /// Mounts that count only if something is mounted in their parent.
    pub(super) offers: Vec<Mount>,
    /// Pairs of ids that stand for one router.
    pub(super) same: Vec<(Id, Id)>,
    /// A router, and one of its guards.
    pub(super) guards: Vec<(Id, Id)>,
    /// A command, and one that is added to it.
    pub(super) subcommands: Vec<(Id, Id)>,
    pub(super) names: Vec<(Id, String)>,
    /// The place and the name of each subtest of the function that is being walked.
    #[serde(skip)]
    pub(super) subtests: Vec<(usize, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Route {
    pub host: Id,
    pub place: (u32, u32),
    pub framework: String,
    pub router: Option<Id>,
    /// What its handler stands for, if that may be a router. It is then no route itself.
    pub inner: Option<Id>,
    /// None for all.
    pub methods: Vec<String>,
    pub path: String,
    pub handlers: Vec<Id>,
    pub guards: Vec<Id>,
}

/// The routers of some files, with one id for each.
struct Routers {
    /// From an id to another of the same router, which is nearer to the one that stands for all.
    same: BTreeMap<Id, Id>,
    mounts: Vec<Mount>,
    guards: BTreeMap<Id, Vec<Id>>,
    /// Those through which a route is served.
    filled: BTreeSet<Id>,
}

/// Stands for what is passed, at one position, to any method of a name.
pub(super) fn hub(name: &str, position: usize) -> Id {
    Id::of(&["go", "router", name, &position.to_string()])
}

impl Routing {
    /// `files` are each with whether it is a test's. What tests do with a router changes no route of the program.
    pub fn entry_points(files: &[(SourceFile, bool, Self)]) -> Facts {
        let (mut facts, mut ordinals) = (Facts::default(), Ordinals::default());
        for is_test in [false, true] {
            let routers =
                Routers::of(&Vec::from_iter(files.iter().filter(|it| is_test || !it.1).map(|it| &it.2)));
            let own = files.iter().filter(|it| it.1 == is_test);
            for (file, route) in
                own.flat_map(|(file, _, routing)| routing.routes.iter().map(move |it| (file, it)))
            {
                let is_command = route.framework == Framework::Cobra.name();
                let kind = if is_command { "cli_command" } else { "http_route" };
                for (name, guards) in routers.names_of(route, is_command) {
                    let at = Position { line: route.place.0, col: route.place.1, is_test };
                    let node = file.node(L::ENTRY_POINT, ordinals.next(route.host, &[kind, &name]), at);
                    let id = facts.add(
                        node.and(key::KIND, kind).and(key::NAME, name).and(key::FRAMEWORK, &route.framework),
                    );
                    let handlers = if route.handlers.is_empty() {
                        std::slice::from_ref(&route.host)
                    } else {
                        &route.handlers
                    };
                    handlers.iter().for_each(|&handler| facts.link(id, E::EXPOSES, handler));
                    guards
                        .iter()
                        .chain(&route.guards)
                        .for_each(|&guard| facts.link(id, E::GUARDED_BY, guard));
                }
            }
        }
        facts
    }

    pub fn is_empty(&self) -> bool {
        self.routes.len()
            + self.mounts.len()
            + self.offers.len()
            + self.same.len()
            + self.guards.len()
            + self.subcommands.len()
            == 0
    }
}

impl Routers {
    fn of(files: &[&Routing]) -> Self {
        let mut all = Self {
            same: BTreeMap::new(),
            mounts: Vec::new(),
            guards: BTreeMap::new(),
            filled: BTreeSet::new(),
        };
        for &(a, b) in files.iter().flat_map(|file| &file.same) {
            let (a, b) = (all.find(a), all.find(b));
            all.same.extend((a != b).then(|| (a.max(b), a.min(b))));
        }
        let written = files.iter().flat_map(|file| &file.mounts);
        let children = BTreeSet::from_iter(written.clone().map(|mount| Some(mount.child)));
        let offers =
            files.iter().flat_map(|file| &file.offers).filter(|offer| children.contains(&offer.parent));
        let mut mounts =
            Vec::from_iter(written.chain(offers).map(|Mount { parent, prefix, child, guards }| Mount {
                parent: parent.map(|parent| all.find(parent)),
                prefix: prefix.clone(),
                child: all.find(*child),
                guards: guards.clone(),
            }));
        // A command stands, under its name, in a holder of its own, and that is what is added to another.
        let (holder, mount) = (
            |command| all.find(command).child(&["holder"]),
            |parent, prefix: &str, child| Mount {
                parent: Some(parent),
                prefix: prefix.to_owned(),
                child,
                guards: Vec::new(),
            },
        );
        for file in files {
            mounts.extend(
                file.names.iter().map(|(command, name)| mount(holder(*command), name, all.find(*command))),
            );
            mounts.extend(
                file.subcommands.iter().map(|&(parent, child)| mount(all.find(parent), "", holder(child))),
            );
        }
        mounts.retain(|mount| mount.parent != Some(mount.child));
        for &(router, guard) in files.iter().flat_map(|file| &file.guards) {
            let router = all.find(router);
            all.guards.entry(router).or_default().push(guard);
        }
        let mut pending = Vec::from_iter(
            files.iter().flat_map(|file| &file.routes).filter_map(|route| Some(all.find(route.router?))),
        );
        while let Some(router) = pending.pop() {
            if all.filled.insert(router) {
                pending.extend(
                    mounts.iter().filter(|mount| mount.child == router).filter_map(|mount| mount.parent),
                );
            }
        }
        mounts.retain(|mount| all.filled.contains(&mount.child));
        Self { mounts, ..all }
    }

    fn find(&self, id: Id) -> Id {
        std::iter::successors(Some(id), |id| self.same.get(id).copied()).last().unwrap_or(id)
    }

    /// Each name under which a route is served, with the guards on the way.
    fn names_of(&self, route: &Route, is_command: bool) -> Vec<(String, Vec<Id>)> {
        if route.inner.is_some_and(|inner| self.filled.contains(&self.find(inner))) {
            return Vec::new();
        }
        let guards_of = |router| self.guards.get(&router).cloned().unwrap_or_default();
        let paths =
            served(&self.mounts, route.router.map(|router| self.find(router)), &route.path, &guards_of);
        let any = ["ANY".to_owned()];
        let methods = if route.methods.is_empty() { &any[..] } else { &route.methods };
        let names = paths.iter().flat_map(|(path, guards)| {
            let name = move |method| {
                if is_command { path[1..].replace('/', " ") } else { format!("{method} {path}") }
            };
            methods.iter().map(move |method| (name(method), guards.clone()))
        });
        names.collect()
    }
}
