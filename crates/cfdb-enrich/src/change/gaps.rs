//! Code without facts may have changed, and may use what has.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::{GapKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Label as L, Node, key};

use super::Version;
use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use crate::graph::At;

/// The gaps in the newer version's code.
pub(super) struct Gaps<'a> {
    index: &'a Index<'a>,
    now: &'a Version<'a>,
    all: Vec<At>,
    /// The function, value or type that each lies in, if that has facts.
    holders: BTreeMap<At, At>,
    files: BTreeMap<&'a str, FileWithGaps>,
}

/// Its source is read at most once, however many gaps it has.
#[derive(Default)]
struct FileWithGaps {
    gaps: Vec<At>,
    names: OnceCell<Names>,
    is_edited: OnceCell<bool>,
}

struct Names {
    /// For the gaps that stand for a known part of the file.
    in_part: BTreeMap<At, BTreeSet<String>>,
    /// For its other gaps.
    in_file: BTreeSet<String>,
    /// One of `in_file` speaks of a test.
    file_names_test: bool,
}

impl<'a> Gaps<'a> {
    pub fn new(index: &'a Index<'a>, now: &'a Version<'a>) -> Self {
        let all = in_built_code(index);
        let mut files = BTreeMap::<&str, FileWithGaps>::new();
        all.iter().for_each(|&gap| files.entry(index.file(gap)).or_default().gaps.push(gap));
        let holders =
            holders(index, all.iter().copied().filter(|&gap| !index.graph[gap].get(key::IS_BLOCKING)));
        Self { index, now, all, holders, files }
    }

    /// Those that may hide tests.
    pub fn hiding_tests(&self) -> impl Iterator<Item = At> {
        self.all.iter().copied().filter(|gap| !self.holders.contains_key(gap)).filter(|&gap| {
            let (node, file) = (&self.index.graph[gap], self.index.file(gap));
            let names_test = || {
                let names = self.names(file);
                names.in_part.get(&gap).map_or(names.file_names_test, name_test)
                    || name_test(node.get(key::NAMES))
            };
            let language = self.index.language_of_file(file);
            language.is_test_file(file)
                || (language.has_inline_tests() && (node.get(key::IS_TEST) || names_test()))
        })
    }

    pub fn add(&self, dependencies: &mut DependencyGraph, old: &Index, touched: &[At], then: &Version) {
        let graph = self.index.graph;
        let old_gaps: BTreeSet<(&str, &str)> =
            old.graph.all(L::GAP).map(|gap| (old.file(gap), old.graph.kind(gap))).collect();
        for &gap in &self.all {
            let (hub, _) = dependencies.hub("gap", gap, &format!("gap at {}", graph.location(gap)));
            let holder = self.holders.get(&gap);
            for user in holder.map_or_else(|| concerned(dependencies, gap), |&item| vec![item]) {
                dependencies.link(user, hub, Source::Gap);
            }
            let used = match graph[gap].get(key::IS_BLOCKING) {
                true => vec![visible_changes(dependencies, gap, touched)],
                false => self.named_items(dependencies, gap),
            };
            used.into_iter().for_each(|used| dependencies.link(hub, used, Source::Passing));

            let is_edited = || match self.is_in_unchanged_file(gap, old) {
                // A file that has gone missing leaves a new gap in one that is as it was.
                true => !old_gaps.contains(&(self.index.file(gap), graph.kind(gap))),
                false => self.has_other_code(self.index.file(gap), then),
            };
            // An item's hash covers the gaps inside it.
            if holder.is_none() && is_edited() {
                dependencies.start(hub, Source::Gap);
            }
        }
        add_former(dependencies, old);
    }

    /// Hubs for the items whose names a gap spells.
    fn named_items(&self, dependencies: &mut DependencyGraph, gap: At) -> Vec<At> {
        let file = self.index.file(gap);
        let hubs = |dependencies: &mut DependencyGraph, names: BTreeSet<&String>| -> Vec<At> {
            names.into_iter().filter_map(|name| dependencies.named(gap, name, "any", |_| true)).collect()
        };
        let (names, listed) = (self.names(file), self.index.graph[gap].get(key::NAMES));
        let in_part = names.in_part.get(&gap);
        let whole = in_part.is_none().then(|| {
            let is_test = self.index.graph[gap].get(key::IS_TEST);
            dependencies.group("names in file", format!("{file} {is_test}"), |dependencies| {
                hubs(dependencies, names.in_file.iter().collect())
            })
        });
        hubs(dependencies, in_part.into_iter().flatten().chain(listed).collect())
            .into_iter()
            .chain(whole)
            .collect()
    }

    fn names(&self, file: &str) -> &Names {
        let FileWithGaps { gaps, names, .. } = &self.files[file];
        names.get_or_init(|| {
            let (language, source) =
                (self.index.language_of_file(file), (self.now.read)(file).unwrap_or_default());
            let nodes: Vec<&Node> = gaps.iter().map(|&gap| &self.index.graph[gap]).collect();
            let parts = gaps.iter().zip(language.names_in_gaps(&source, &nodes));
            let in_part: BTreeMap<_, _> = parts.filter_map(|(&gap, names)| Some((gap, names?))).collect();
            let in_file = match in_part.len() == gaps.len() {
                true => BTreeSet::new(),
                false => language
                    .names_in_file(&source)
                    .unwrap_or_else(|| cfdb_extract::names_in(&source).into_iter().collect()),
            };
            Names { in_part, file_names_test: name_test(&in_file), in_file }
        })
    }

    fn is_in_unchanged_file(&self, gap: At, old: &Index) -> bool {
        let graph = self.index.graph;
        graph.out(gap, E::IN_FILE).map(|file| &graph[file]).any(|file| {
            old.graph
                .place(file.id)
                .is_some_and(|was| old.graph[was].get(key::CHECKSUM) == file.get(key::CHECKSUM))
        })
    }

    fn has_other_code(&self, file: &str, then: &Version) -> bool {
        *self.files[file].is_edited.get_or_init(|| match ((then.read)(file), (self.now.read)(file)) {
            (Some(before), Some(after)) => !self.index.language_of_file(file).is_same_code(&before, &after),
            (before, after) => before != after,
        })
    }
}

fn in_built_code(index: &Index) -> Vec<At> {
    index.graph.all(L::GAP).filter(|&gap| index.language(gap).is_built(&index.graph[gap])).collect()
}

fn name_test<'a>(names: impl IntoIterator<Item = &'a String>) -> bool {
    names.into_iter().any(|name| name.contains("test"))
}

/// For each gap that lies in a function, value or type, the innermost one.
fn holders(index: &Index, gaps: impl Iterator<Item = At>) -> BTreeMap<At, At> {
    let graph = index.graph;
    let (macros, others) = gaps.partition(|&gap| graph.kind(gap) == GapKind::UnexpandedMacro);
    let from_name = |item: At| {
        matches!(
            ItemKind::of(&graph[item]),
            Some(ItemKind::Fn | ItemKind::Method | ItemKind::Const | ItemKind::Static | ItemKind::Test)
        )
        .then(|| (index.line(item), index.line(item)))
    };
    // An attribute that is a macro stands before the name.
    let from_attributes = |item: At| match ItemKind::of(&graph[item]) {
        Some(
            ItemKind::Fn
            | ItemKind::Method
            | ItemKind::Const
            | ItemKind::Static
            | ItemKind::Struct
            | ItemKind::Enum,
        ) => Some((graph[item].get(key::START_LINE), index.line(item))),
        _ => from_name(item),
    };
    index.enclosing(macros, from_attributes).into_iter().chain(index.enclosing(others, from_name)).collect()
}

/// A script runs only where it is imported. Otherwise anything in the package may use what is hidden.
fn concerned(dependencies: &mut DependencyGraph, gap: At) -> Vec<At> {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    if let Some(top_level) = index.top_level(index.file(gap)) {
        return vec![top_level];
    }
    let kin =
        || graph.own(L::CRATE).filter(|&package| index.is_of_family(package, index.family(gap))).collect();
    let packages = index.package(gap).map_or_else(kin, |package| vec![package]);
    packages.into_iter().map(|package| dependencies.part_of(package, graph[gap].get(key::IS_TEST))).collect()
}

/// The group of the touched items that a gap's code could use.
fn visible_changes(dependencies: &mut DependencyGraph, gap: At, touched: &[At]) -> At {
    let index = dependencies.index;
    let bound = index.language_of_file(index.file(gap)).links_tests_statically().then(|| index.package(gap));
    let family = index.family(gap);
    dependencies.group("visible changes", format!("{family} {bound:?}"), |dependencies| {
        let linked =
            bound.map(|package| package.map(|package| dependencies.linked_with(package)).unwrap_or_default());
        let is_visible = |package: At| linked.as_ref().is_none_or(|linked| linked.contains(&package));
        let kin = touched.iter().copied().filter(|&item| index.is_of_family(item, family));
        kin.filter(|&item| index.package(item).is_none_or(is_visible)).collect()
    })
}

/// A file that has lost its gaps may have lost code that no item stood for.
fn add_former(dependencies: &mut DependencyGraph, old: &Index) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let remaining: BTreeSet<&str> = graph.all(L::GAP).map(|gap| index.file(gap)).collect();
    let gone =
        Vec::from_iter(in_built_code(old).into_iter().filter(|&gap| !remaining.contains(old.file(gap))));
    let held =
        holders(old, gone.iter().copied().filter(|&gap| old.graph.kind(gap) == GapKind::UnexpandedMacro));
    for gap in gone.into_iter().filter(|gap| !held.contains_key(gap)) {
        let (hub, _) =
            dependencies.hub("former gap", gap, &format!("former gap at {}", old.graph.location(gap)));
        dependencies.start(hub, Source::Gap);
        for &package in index.packages_named(old.graph[gap].get(key::CRATE)) {
            dependencies.link(package, hub, Source::Passing);
        }
    }
}
