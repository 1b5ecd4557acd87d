//! What depends on what, and why.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use cfdb_core::{EdgeLabel as E, Label as L, key};

use crate::graph::{At, Graph, Links};

/// The kind of fact that shows a dependence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Core,
    Sql,
    Unresolved,
    Binary,
    Doc,
    Manifest,
    Build,
    File,
    Gap,
    /// A step into or between hubs, which only passes on the reason of the next.
    Passing,
}

/// The graph's nodes and some hubs, each with what depends on it. A hub stands for a set, such as
/// the writers of a column, so that the links are as many as the members and not as the pairs.
pub(super) struct Web<'a> {
    pub graph: &'a Graph<'a>,
    users: Vec<Vec<(At, Source)>>,
    /// How each hub reads in a path; empty if it is left out.
    labels: Vec<String>,
    hubs: BTreeMap<(&'static str, String), At>,
    starts: Vec<(At, Source)>,
    /// Packages that reach others in ways that no manifest shows.
    ties: Vec<(At, At)>,
    packages: BTreeMap<&'a str, Vec<At>>,
    /// Each file's items.
    files: BTreeMap<&'a str, Vec<At>>,
    names: BTreeMap<&'a str, Vec<At>>,
}

/// For each place that a change reaches, the next step towards that change and its reason.
pub(super) struct Reach(Vec<Option<(Option<At>, Source)>>);

/// A step that is less than sure counts as this many, so that a path shows the best evidence.
const DOUBTFUL_STEP: u32 = 1_000;

impl<'a> Web<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let by = |label: L, attribute: &str| {
            let mut groups = BTreeMap::<&str, Vec<At>>::new();
            graph.own(label).for_each(|at| groups.entry(graph.node(at).str(attribute)).or_default().push(at));
            groups
        };
        Self {
            graph,
            users: vec![Vec::new(); graph.len()],
            labels: Vec::new(),
            hubs: BTreeMap::new(),
            starts: Vec::new(),
            ties: Vec::new(),
            packages: by(L::CRATE, "name"),
            files: by(L::ITEM, "file"),
            names: by(L::ITEM, "name"),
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
        self.ties.push((user, needed));
    }

    /// The hub of this kind and key, and whether it is new.
    pub fn hub(&mut self, kind: &'static str, key: &str, label: &str) -> (At, bool) {
        let next = self.users.len();
        let hub = *self.hubs.entry((kind, key.to_owned())).or_insert(next);
        if hub == next {
            self.users.push(Vec::new());
            self.labels.push(label.to_owned());
        }
        (hub, hub == next)
    }

    /// What only a package's tests depend on. The package itself is what all its code depends on.
    pub fn tests_of(&mut self, package: At) -> At {
        self.hub("tests", &package.to_string(), "").0
    }

    /// Makes `user` depend on every item of a name that `fits`; `kind` names that condition.
    pub fn link_by_name(
        &mut self,
        user: At,
        name: &str,
        kind: &'static str,
        fits: fn(&Graph, At) -> bool,
        source: Source,
    ) {
        let Some(named) = self.names.get(name).cloned() else { return };
        let (hub, is_new) = self.hub(kind, name, "");
        self.link(user, hub, source);
        let graph = self.graph;
        for item in named.into_iter().filter(|&item| is_new && fits(graph, item)) {
            self.link(hub, item, Source::Passing);
        }
    }

    /// The workspace package that something is in. A Cargo and an npm package may share a name.
    pub fn package(&self, at: At) -> Option<At> {
        let is_rust = |at: At| {
            self.graph[at].get(key::LANGUAGE) == "rust" || self.graph[at].get(key::FILE).ends_with(".rs")
        };
        self.graph.out(at, E::IN_CRATE).next().or_else(|| {
            let named = self.packages.get(self.graph[at].get(key::CRATE))?;
            named.iter().copied().max_by_key(|&package| is_rust(package) == is_rust(at))
        })
    }

    pub fn items_in(&self, file: &str) -> impl Iterator<Item = At> {
        self.files.get(file).into_iter().flatten().copied()
    }

    pub fn top_level(&self, file: &str) -> Option<At> {
        self.items_in(file).find(|&item| is_script(self.graph, item))
    }

    /// From each package to those whose code it can run.
    pub fn package_links(&self) -> Links {
        let declared =
            [E::DEPENDS_ON, E::BUILD_DEPENDS_ON].into_iter().flat_map(|edge| self.graph.pairs(edge));
        Links::new(self.graph.len(), declared.chain(self.ties.iter().copied()).collect())
    }

    /// Follows the changes back to what depends on them, through the places that `admits`.
    pub fn reach(&self, admits: impl Fn(At) -> bool) -> Reach {
        let mut steps = vec![None; self.users.len()];
        let mut queue: BinaryHeap<_> =
            self.starts.iter().map(|&(at, source)| Reverse((source.cost(), at, None, source))).collect();
        while let Some(Reverse((cost, at, next, source))) = queue.pop() {
            if steps[at].is_some() || (at < self.graph.len() && !admits(at)) {
                continue;
            }
            steps[at] = Some((next, source));
            let users = self.users[at].iter().filter(|(user, _)| steps[*user].is_none());
            queue.extend(
                users.map(|&(user, why)| Reverse((cost.saturating_add(why.cost()), user, Some(at), why))),
            );
        }
        Reach(steps)
    }

    /// The path from a place to a change, and the kinds of fact on it; `None` if it has none.
    pub fn explain(&self, reach: &Reach, from: At) -> Option<(Vec<String>, Vec<String>)> {
        let (mut path, mut sources) = (Vec::new(), BTreeSet::new());
        let mut next = Some(from);
        while let Some(at) = next {
            let (step, source) = reach.0[at]?;
            path.push(match at.checked_sub(self.graph.len()) {
                Some(hub) => self.labels[hub].clone(),
                None if self.graph[at].label == L::CRATE => format!("package {}", self.graph.name(at)),
                None => self.graph.qname(at).to_owned(),
            });
            sources.insert(source);
            next = step;
        }
        path.retain(|label| !label.is_empty());
        sources.remove(&Source::Passing);
        Some((path, sources.iter().map(|source| format!("{source:?}").to_lowercase()).collect()))
    }
}

/// Whether this is the top level of a script. In Rust, that kind of item is a macro call.
pub(super) fn is_script(graph: &Graph, item: At) -> bool {
    graph.kind(item) == "TopLevel" && graph[item].get(key::LANGUAGE) != "rust"
}

impl Source {
    fn cost(self) -> u32 {
        if matches!(self, Self::Core | Self::Passing) { 1 } else { DOUBTFUL_STEP }
    }
}
