//! Routes, which get their paths and guards only once the routers of all files are known.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, key};
use cfdb_extract::Ordinals;
use cfdb_extract::routes::{Mount, served};
use cfdb_extract::writer::{Position, SourceFile};
use serde::{Deserialize, Serialize};

/// How many functions in a row may hand a router on.
const MAX_HANDOVERS: usize = 32;

/// What one file says of routes. A router is a group, a route, a parameter, or all of a project's controllers.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Routing {
    pub(super) routes: Vec<Route>,
    pub(super) mounts: Vec<Mount>,
    /// A function, and the router that it returns.
    pub(super) returned: Vec<(Id, Id)>,
    /// A router or a handler, and what runs before it.
    pub(super) guards: Vec<(Id, Guard)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Guard {
    Filter(Id),
    Authorization(Id),
    /// It turns every authorization off.
    Anonymous,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Route {
    pub host: Id,
    pub place: (u32, u32),
    pub router: Id,
    pub method: String,
    pub path: String,
    pub handler: Id,
    pub inputs: Vec<Id>,
    pub guards: Vec<Guard>,
    pub is_page: bool,
}

impl Routing {
    /// `files` are each with whether it is a test's. What tests do with a router changes no route of the program.
    pub fn entry_points(files: &[(SourceFile, bool, Self)]) -> Facts {
        let (mut facts, mut ordinals) = (Facts::default(), Ordinals::default());
        for is_test in [false, true] {
            let seen = || files.iter().filter(|it| is_test || !it.1).map(|it| &it.2);
            let returned = BTreeMap::from_iter(seen().flat_map(|it| it.returned.iter().copied()));
            let actual = |router: Id| {
                std::iter::successors(Some(router), |it| returned.get(it).copied())
                    .take(MAX_HANDOVERS)
                    .last()
                    .unwrap_or(router)
            };
            let mounts = seen().flat_map(|it| &it.mounts).map(|Mount { parent, prefix, child, .. }| Mount {
                parent: parent.map(actual),
                prefix: prefix.clone(),
                child: *child,
                guards: Vec::new(),
            });
            let mounts = Vec::from_iter(mounts.filter(|mount| mount.parent != Some(mount.child)));
            let mut guards = BTreeMap::<Id, Vec<Guard>>::new();
            seen()
                .flat_map(|it| &it.guards)
                .for_each(|&(router, guard)| guards.entry(actual(router)).or_default().push(guard));

            for (file, _, routing) in files.iter().filter(|it| it.1 == is_test) {
                // Several passes over a file may each have seen a route.
                let mut written = BTreeSet::new();
                for route in &routing.routes {
                    // Each router on the way stands for its guards.
                    for (path, routers) in
                        served(&mounts, Some(route.router), &route.path, &|router| vec![router])
                    {
                        let name = format!("{} {path}", route.method);
                        if written.insert((route.place, name.clone())) {
                            let at = Position { line: route.place.0, col: route.place.1, is_test };
                            let node = file.node(
                                L::ENTRY_POINT,
                                ordinals.next(route.host, &["http_route", &name]),
                                at,
                            );
                            let id = facts.add(
                                node.and(key::KIND, "http_route")
                                    .and(key::NAME, name)
                                    .and(key::FRAMEWORK, "aspnetcore")
                                    .and(key::IS_PAGE, route.is_page),
                            );
                            let around = routers
                                .iter()
                                .chain([&route.handler])
                                .filter_map(|it| guards.get(it))
                                .flatten();
                            route.link(id, &Vec::from_iter(around.chain(&route.guards).copied()), &mut facts);
                        }
                    }
                }
            }
        }
        facts
    }

    pub fn is_empty(&self) -> bool {
        self.routes.len() + self.mounts.len() + self.returned.len() + self.guards.len() == 0
    }
}

impl Route {
    fn link(&self, entry: Id, guards: &[Guard], facts: &mut Facts) {
        facts.link(entry, E::EXPOSES, self.handler);
        self.inputs.iter().for_each(|&input| facts.link(entry, E::REGISTERS_PARAM, input));
        let is_anonymous = guards.iter().any(|guard| matches!(guard, Guard::Anonymous));
        for guard in guards {
            match *guard {
                Guard::Filter(item) => facts.link(entry, E::GUARDED_BY, item),
                Guard::Authorization(item) if !is_anonymous => facts.link(entry, E::GUARDED_BY, item),
                _ => {}
            }
        }
    }
}
