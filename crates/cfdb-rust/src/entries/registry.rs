//! The routers, commands and jobs that are being built, and which of their contents are entry points.
//!
//! Each function is run by itself as well as from its callers, so one route is seen as `/users` and
//! again as `/api/users`. A route that has been mounted somewhere counts only as what it became there.

use rustc_hash::FxHashMap;

use super::arms::Arm;
use super::frameworks::Framework;
use super::{Entry, Spot, builders, routes};
use crate::model::{DefId, World};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Builder(usize);

#[derive(Clone)]
pub(super) struct Built {
    pub framework: Framework,
    pub spot: Spot,
    /// A scope's or a resource's paths, or a command's name. They go before those of its members.
    pub prefixes: Vec<String>,
    /// The HTTP methods that it is limited to.
    pub methods: Vec<String>,
    pub schedule: Option<String>,
    /// What goes around all its members, whenever they are added.
    pub guards: Vec<DefId>,
    pub members: Vec<Member>,
}

/// A route, a command, a tool or a job.
#[derive(Clone)]
pub(super) struct Member {
    pub kind: &'static str,
    pub framework: Framework,
    pub method: String,
    pub path: String,
    pub schedule: String,
    pub handler: Handler,
    guards: Vec<DefId>,
    /// Where it got its path; none for a handler that has only a method yet.
    pub anchor: Option<Spot>,
    /// Its way so far, as a number in [`Registry::trails`].
    trail: usize,
    is_test: bool,
}

#[derive(Clone, Default)]
pub(super) struct Handler {
    pub functions: Vec<DefId>,
    /// The framework calls them itself, and so fills their parameters.
    pub is_direct: bool,
    pub is_known: bool,
}

#[derive(Default)]
pub(super) struct Registry {
    pub fuel: usize,
    /// The function that is being run is test code.
    is_test: bool,
    built: Vec<Built>,
    settled: Vec<Member>,
    /// Numbers each sequence of places, by the number of all but its last.
    trails: FxHashMap<(usize, Spot), usize>,
    /// By trail and path: the members that went on to become others, and whether only in tests.
    superseded: FxHashMap<(usize, String), bool>,
    /// The calls that were seen to mount something known, and whether only in tests.
    informed: FxHashMap<Spot, bool>,
}

impl Registry {
    pub fn start(&mut self, is_test: bool, fuel: usize) {
        (self.is_test, self.fuel) = (is_test, fuel);
    }

    /// Keeps what the function that was run has built.
    pub fn settle(&mut self) {
        self.fuel = usize::MAX;
        for index in 0..self.built.len() {
            let members = self.finished(Builder(index));
            self.settled.extend(members.into_iter().filter(|member| member.anchor.is_some()));
        }
        self.built.clear();
    }

    pub fn entries(self, world: &World<'_>, arms: &[Arm]) -> Vec<Entry> {
        // What tests do with a router does not change what it is in the program.
        let applies = |only_in_tests: Option<&bool>, member: &Member| {
            only_in_tests.is_some_and(|&only| member.is_test || !only)
        };
        let mut members = self.settled;
        members.retain(|member| !applies(self.superseded.get(&(member.trail, member.path.clone())), member));
        members.retain(|member| {
            member.handler.is_known || !applies(member.anchor.and_then(|at| self.informed.get(&at)), member)
        });

        // A function that is run by itself does not know its arguments, while its callers do.
        let mut least = FxHashMap::<(Option<Spot>, bool), usize>::default();
        for member in &members {
            for is_test in [member.is_test, true] {
                least
                    .entry((member.anchor, is_test))
                    .and_modify(|it| *it = member.unknowns().min(*it))
                    .or_insert(member.unknowns());
            }
        }
        members.retain(|member| least.get(&(member.anchor, member.is_test)) == Some(&member.unknowns()));

        let mut entries = Vec::from_iter(members.into_iter().filter_map(Member::into_entry));
        builders::find_handlers(world, &mut entries, arms);
        entries
    }

    pub fn create(&mut self, framework: Framework, spot: Spot, prefixes: Vec<String>) -> Builder {
        self.built.push(Built {
            framework,
            spot,
            prefixes,
            methods: Vec::new(),
            schedule: None,
            guards: Vec::new(),
            members: Vec::new(),
        });
        Builder(self.built.len() - 1)
    }

    pub fn get(&mut self, builder: Builder) -> &mut Built {
        &mut self.built[builder.0]
    }

    pub fn copy(&mut self, builder: Builder) -> Builder {
        if !self.spend(self.built[builder.0].members.len()) {
            return builder;
        }
        self.built.push(self.built[builder.0].clone());
        Builder(self.built.len() - 1)
    }

    /// Adds a member with no method and no path yet.
    pub fn add(&mut self, to: Builder, kind: &'static str, spot: Spot, handler: Handler) -> &mut Member {
        let (trail, is_test) = (self.step(0, spot), self.is_test || spot.is_test);
        let (built, (method, path, schedule)) = (self.get(to), Default::default());
        let anchor = (!built.prefixes.is_empty()).then_some(spot);
        built.members.push(Member {
            kind,
            framework: built.framework,
            method,
            path,
            schedule,
            handler,
            guards: Vec::new(),
            anchor,
            trail,
            is_test,
        });
        let last = built.members.len() - 1;
        &mut built.members[last]
    }

    /// Puts all that is in `inner` into `outer`, under a path if one is given.
    pub fn mount(&mut self, outer: Builder, inner: Builder, path: Option<&str>, spot: Spot) {
        let gives_path = path.is_some() || !self.get(outer).prefixes.is_empty();
        let members = self.finished(inner);
        if members.iter().any(|member| member.handler.is_known) {
            *self.informed.entry(spot).or_insert(true) &= self.is_test;
        }
        for member in members {
            let mut moved = self.moved(&member, path, spot);
            moved.anchor = moved.anchor.or(gives_path.then_some(spot));
            self.get(outer).members.push(moved);
        }
    }

    /// Puts guards around the members whose paths they apply to.
    pub fn guard(&mut self, builder: Builder, guards: &[DefId], spot: Spot, applies: impl Fn(&str) -> bool) {
        if !self.spend(self.built[builder.0].members.len()) {
            return;
        }
        let mut members = std::mem::take(&mut self.get(builder).members);
        for member in members.iter_mut().filter(|member| applies(&member.path)) {
            *member = self.moved(member, None, spot);
            member.guards.extend(guards);
        }
        self.get(builder).members = members;
    }

    pub fn union(&mut self, spot: Spot, builders: &[Builder]) -> Builder {
        let first = self.get(builders[0]).clone();
        let is_alike = builders.iter().all(|&other| self.get(other).prefixes == first.prefixes);
        let is_alike = is_alike && builders.iter().all(|&other| self.get(other).guards == first.guards);
        self.built.push(Built {
            members: Vec::new(),
            guards: if is_alike { first.guards } else { Vec::new() },
            prefixes: if is_alike { first.prefixes } else { Vec::new() },
            ..first
        });
        let union = Builder(self.built.len() - 1);
        for &builder in builders {
            // Alike ones keep their prefixes apart, so that these also go before what is added later.
            let members = if is_alike {
                std::mem::take(&mut self.get(builder).members)
            } else {
                self.finished(builder)
            };
            let moved = Vec::from_iter(members.iter().map(|member| self.moved(member, None, spot)));
            self.get(union).members.extend(moved);
        }
        union
    }

    /// A builder's members, with its prefixes before their paths.
    fn finished(&mut self, builder: Builder) -> Vec<Member> {
        let built = &self.built[builder.0];
        if !self.spend(built.members.len() * built.prefixes.len().max(1)) {
            return Vec::new();
        }
        let Built { mut members, prefixes, guards, spot, .. } = self.get(builder).clone();
        members.iter_mut().for_each(|member| member.guards.extend(&guards));
        if prefixes.is_empty() && guards.is_empty() {
            return members;
        }
        if prefixes.is_empty() {
            return members.iter().map(|member| self.moved(member, None, spot)).collect();
        }
        let pairs = prefixes.iter().flat_map(|prefix| members.iter().map(move |member| (prefix, member)));
        pairs.map(|(prefix, member)| self.moved(member, Some(prefix), spot)).collect()
    }

    fn moved(&mut self, member: &Member, prefix: Option<&str>, spot: Spot) -> Member {
        let is_test = member.is_test || spot.is_test;
        *self.superseded.entry((member.trail, member.path.clone())).or_insert(true) &= is_test;
        let path = match prefix {
            Some(prefix) if member.kind == "http_route" => {
                routes::join(member.framework, prefix, &member.path)
            }
            Some(prefix) => format!("{prefix} {}", member.path).trim_end().to_owned(),
            None => member.path.clone(),
        };
        Member { path, trail: self.step(member.trail, spot), is_test, ..member.clone() }
    }

    fn step(&mut self, trail: usize, spot: Spot) -> usize {
        let next = self.trails.len() + 1;
        *self.trails.entry((trail, spot)).or_insert(next)
    }

    /// Copying a member costs as much as running many terms.
    fn spend(&mut self, members: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(members * 8);
        self.fuel > 0
    }
}

impl Member {
    fn unknowns(&self) -> usize {
        self.path.matches('<').count()
            + self.schedule.matches('<').count()
            + usize::from(!self.handler.is_known)
    }

    fn into_entry(self) -> Option<Entry> {
        let name = match self.kind {
            "http_route" if self.path.is_empty() => format!("{} /", self.method),
            "http_route" => format!("{} {}", self.method, self.path),
            _ => self.path,
        };
        let entry =
            Entry::new(self.kind, name, Some(self.framework), Spot { is_test: self.is_test, ..self.anchor? });
        let takes_input = self.handler.is_direct && matches!(self.kind, "http_route" | "mcp_tool");
        let takers = if takes_input { self.handler.functions.clone() } else { Vec::new() };
        Some(Entry {
            schedule: self.schedule,
            handlers: self.handler.functions,
            takers,
            guards: self.guards,
            ..entry
        })
    }
}
