//! What depends on what, and why.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Label as L, key};
use rustc_hash::FxHashMap;

use super::index::Index;
use crate::graph::At;

/// A step that is less than sure counts as this many, so that a path shows the best evidence.
const DOUBTFUL_STEP: u32 = 1_000;

/// The kind of fact that shows a dependence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Core,
    Load,
    Sql,
    Unresolved,
    /// As `Unresolved`, for a member of a value, whose code something else must have loaded.
    UnresolvedMember,
    Binary,
    Doc,
    Manifest,
    Build,
    File,
    Gap,
    /// A step into or between hubs, which only passes on the reason of the next.
    Passing,
    /// From a group to one of its members. It is no step: paths skip the group.
    Member,
}

/// The graph's nodes and some hubs, each with what depends on it. A hub stands for a set, such as
/// the writers of a column, so that the links are as many as the members and not as the pairs.
pub(super) struct DependencyGraph<'a> {
    pub index: &'a Index<'a>,
    users: Vec<Vec<(At, Source)>>,
    /// How each hub reads in a path; empty if it is left out.
    labels: Vec<String>,
    hubs: FxHashMap<(&'static str, String), At>,
    starts: Vec<(At, Source)>,
    /// From a package to those that it reaches in ways that no manifest shows.
    ties: BTreeMap<At, BTreeSet<At>>,
    /// For the packages that have been asked about, those whose items their code can name.
    visible: BTreeMap<At, BTreeSet<At>>,
}

/// For each place that a change reaches, the next step towards that change and its reason.
pub(super) struct Paths(FxHashMap<At, (Option<At>, Source)>);

impl<'a> DependencyGraph<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        Self {
            index,
            users: vec![Vec::new(); index.graph.len()],
            labels: Vec::new(),
            hubs: FxHashMap::default(),
            starts: Vec::new(),
            ties: BTreeMap::new(),
            visible: BTreeMap::new(),
        }
    }

    /// Says that something has changed.
    pub fn start(&mut self, at: At, source: Source) {
        self.starts.push((at, source));
    }

    pub fn link(&mut self, user: At, needed: At, source: Source) {
        self.users[needed].push((user, source));
    }

    /// Says that the code of one package can depend on that of another.
    pub fn tie(&mut self, user: At, needed: At) {
        self.ties.entry(user).or_default().insert(needed);
    }

    /// The hub of this kind and key, and whether it is new.
    pub fn hub(&mut self, kind: &'static str, key: impl ToString, label: &str) -> (At, bool) {
        let next = self.users.len();
        let hub = *self.hubs.entry((kind, key.to_string())).or_insert(next);
        if hub == next {
            self.users.push(Vec::new());
            self.labels.push(label.to_owned());
        }
        (hub, hub == next)
    }

    /// A hub that paths skip, so that a link to it counts exactly as a link to each member.
    /// `members` is called only for a new group.
    pub fn group(
        &mut self,
        kind: &'static str,
        key: impl ToString,
        members: impl FnOnce(&mut Self) -> Vec<At>,
    ) -> At {
        let key = key.to_string();
        self.hubs.get(&(kind, key.clone())).copied().unwrap_or_else(|| {
            let members = members(self);
            let (group, _) = self.hub(kind, key, "");
            members.into_iter().for_each(|member| self.link(group, member, Source::Member));
            group
        })
    }

    /// What only a package's tests depend on. The package itself is what all its code depends on.
    pub fn tests_of(&mut self, package: At) -> At {
        self.hub("tests", package, "").0
    }

    /// The package, or only its tests.
    pub fn part_of(&mut self, package: At, only_tests: bool) -> At {
        if only_tests { self.tests_of(package) } else { package }
    }

    /// The hub for the items that `user` could mean by a name and that `fit`, if any item has the name;
    /// `kind` names that condition.
    pub fn named(
        &mut self,
        user: At,
        name: &str,
        kind: &'static str,
        fit: impl Fn(At) -> bool,
    ) -> Option<At> {
        let (index, graph) = (self.index, self.index.graph);
        let items = Some(index.items_named(name)).filter(|items| !items.is_empty())?;
        let (family, is_test) = (index.family(user), graph[user].get(key::IS_TEST));
        let package = index.package(user).filter(|_| index.language(user).spec().needs_declared_dependencies);
        let (hub, is_new) = self.hub(kind, format!("{name} {family} {package:?} {is_test}"), "");
        if !is_new {
            return Some(hub);
        }
        let visible = package
            .map(|package| &*self.visible.entry(package).or_insert_with(|| linked(index, package, None)));
        let can_be_named = |item: At| {
            index.is_of_family(item, family)
                && graph.kind(item) != ItemKind::Test
                && visible.is_none_or(|visible| {
                    index.package(item).is_none_or(|its| visible.contains(&its))
                        && (is_test || index.target_kind(item) != "test")
                })
        };
        for &item in items.iter().filter(|&&item| can_be_named(item) && fit(item)) {
            self.users[item].push((hub, Source::Passing));
        }
        Some(hub)
    }

    /// The packages whose code a package's tests can run.
    pub fn linked_with(&self, package: At) -> BTreeSet<At> {
        linked(self.index, package, Some(&self.ties))
    }

    /// For each place, whether it leads to a file with a change, where a file counts as one and the mere
    /// name of a member leads nowhere.
    pub fn loaders(&self) -> Vec<bool> {
        let (index, graph) = (self.index, self.index.graph);
        let (mut is_reached, mut files) = (vec![false; self.users.len()], BTreeSet::new());
        let mut pending: Vec<At> = self.starts.iter().map(|&(at, _)| at).collect();
        while let Some(at) = pending.pop() {
            if std::mem::replace(&mut is_reached[at], true) {
                continue;
            }
            let users = self.users[at].iter().filter(|(_, why)| *why != Source::UnresolvedMember);
            pending.extend(users.map(|&(user, _)| user));
            if at < graph.len() && graph[at].label == L::ITEM && files.insert(index.file(at)) {
                pending.extend(index.items_in(index.file(at)));
            }
        }
        is_reached
    }

    /// Follows the changes back to what depends on them, through the nodes that `admits`.
    pub fn paths(&self, admits: impl Fn(At) -> bool) -> Paths {
        let mut steps = FxHashMap::default();
        let mut queue: BinaryHeap<_> =
            self.starts.iter().map(|&(at, source)| Reverse((source.cost(), at, None, source))).collect();
        while let Some(Reverse((cost, at, next, source))) = queue.pop() {
            if steps.contains_key(&at) || (at < self.index.graph.len() && !admits(at)) {
                continue;
            }
            steps.insert(at, (next, source));
            let from = if source == Source::Member { next } else { Some(at) };
            let users = self.users[at].iter().filter(|(user, _)| !steps.contains_key(user));
            queue.extend(
                users.map(|&(user, why)| Reverse((cost.saturating_add(why.cost()), user, from, why))),
            );
        }
        Paths(steps)
    }

    /// The path from a place to a change, and the kinds of fact on it; `None` if it has none.
    pub fn explain(&self, paths: &Paths, from: At) -> Option<(Vec<String>, Vec<String>)> {
        let graph = self.index.graph;
        let (mut path, mut sources) = (Vec::new(), BTreeSet::new());
        let mut next = Some(from);
        while let Some(at) = next {
            let &(step, source) = paths.0.get(&at)?;
            path.push(match at.checked_sub(graph.len()) {
                Some(hub) => self.labels[hub].clone(),
                None if graph[at].label == L::CRATE => format!("package {}", graph.name(at)),
                None => graph.qname(at).to_owned(),
            });
            sources.insert(if source == Source::UnresolvedMember { Source::Unresolved } else { source });
            next = step;
        }
        path.retain(|label| !label.is_empty());
        sources.remove(&Source::Passing);
        Some((path, sources.iter().map(|source| format!("{source:?}").to_lowercase()).collect()))
    }
}

/// A package, those that it is built or tested with, and all that those are built from or tied to.
fn linked(index: &Index, package: At, ties: Option<&BTreeMap<At, BTreeSet<At>>>) -> BTreeSet<At> {
    let graph = index.graph;
    let mut pending: Vec<At> = graph.out(package, E::DEV_DEPENDS_ON).chain([package]).collect();
    let mut linked = BTreeSet::new();
    while let Some(at) = pending.pop() {
        if linked.insert(at) {
            pending.extend(ties.and_then(|ties| ties.get(&at)).into_iter().flatten());
            if at < graph.len() {
                pending.extend(graph.out(at, E::DEPENDS_ON).chain(graph.out(at, E::BUILD_DEPENDS_ON)));
            }
        }
    }
    linked
}

impl Paths {
    pub fn lead_from(&self, at: At) -> bool {
        self.0.contains_key(&at)
    }
}

impl Source {
    fn cost(self) -> u32 {
        match self {
            Self::Member => 0,
            Self::Core | Self::Passing => 1,
            _ => DOUBTFUL_STEP,
        }
    }
}
