//! Finds items by file, line and name, and says which package and language something is of.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::RangeInclusive;

use cfdb_core::language::{Language, Languages, Unknown};
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Label as L, Node, key};
use rustc_hash::FxHashMap;

use crate::graph::{At, Graph};

/// It holds only what belongs to the workspace.
pub(super) struct Index<'a> {
    pub graph: &'a Graph<'a>,
    pub languages: Languages,
    packages_by_name: FxHashMap<&'a str, Vec<At>>,
    items_by_name: FxHashMap<&'a str, Vec<At>>,
    /// Each sorted by line.
    items_by_file: FxHashMap<&'a str, Vec<At>>,
    top_levels: FxHashMap<&'a str, At>,
}

impl<'a> Index<'a> {
    pub fn new(graph: &'a Graph<'a>, languages: Languages) -> Self {
        let mut index = Self {
            graph,
            languages,
            packages_by_name: FxHashMap::default(),
            items_by_name: FxHashMap::default(),
            items_by_file: FxHashMap::default(),
            top_levels: FxHashMap::default(),
        };
        for package in graph.own(L::CRATE) {
            index.packages_by_name.entry(graph.name(package)).or_default().push(package);
        }
        let mut items: Vec<At> = graph.own(L::ITEM).collect();
        items.sort_by_cached_key(|&item| graph[item].get(key::LINE));
        for item in items {
            let file = index.file(item);
            index.items_by_name.entry(graph.name(item)).or_default().push(item);
            index.items_by_file.entry(file).or_default().push(item);
            if index.is_script(item) {
                index.top_levels.entry(file).or_insert(item);
            }
        }
        index
    }

    pub fn language(&self, at: At) -> &'static dyn Language {
        self.languages.of_node(&self.graph[at])
    }

    pub fn language_of_file(&self, file: &str) -> &'static dyn Language {
        self.languages.of_file(file).unwrap_or(&Unknown)
    }

    /// The name shared by the languages that a node's code can use.
    pub fn family(&self, at: At) -> &'static str {
        self.language(at).spec().family()
    }

    /// Whether code of a family may use a node. Nothing is ruled out for a language that cfdb does not read.
    pub fn is_of_family(&self, at: At, family: &str) -> bool {
        family.is_empty() || [family, ""].contains(&self.family(at))
    }

    pub fn file(&self, at: At) -> &'a str {
        self.graph.node(at).get(key::FILE)
    }

    pub fn line(&self, at: At) -> i64 {
        self.graph[at].get(key::LINE)
    }

    pub fn lines(&self, item: At) -> RangeInclusive<i64> {
        self.line(item)..=self.graph[item].get(key::END_LINE)
    }

    pub fn is_script(&self, item: At) -> bool {
        is_script(self.languages, &self.graph[item])
    }

    /// The package that something is in. Packages of two languages may share a name.
    pub fn package(&self, at: At) -> Option<At> {
        self.graph.out(at, E::IN_CRATE).next().or_else(|| {
            let named = self.packages_named(self.graph[at].get(key::CRATE));
            named.iter().copied().max_by_key(|&package| self.family(package) == self.family(at))
        })
    }

    /// Whether it is, or is in, a vendored package. No edge leads there from its users, and no runner builds its tests.
    pub fn is_vendored(&self, at: At) -> bool {
        let package = if self.graph[at].label == L::CRATE { Some(at) } else { self.package(at) };
        package.is_some_and(|package| self.graph[package].get(key::IS_VENDORED))
    }

    /// The kind of target that an item or a module is part of.
    pub fn target_kind(&self, at: At) -> &'a str {
        self.graph.node(self.graph.out(at, E::IN_MODULE).next().unwrap_or(at)).get(key::TARGET_KIND)
    }

    pub fn is_root_module(&self, at: At) -> bool {
        self.graph[at].label == L::MODULE && self.graph.out(at, E::IN_MODULE).next().is_none()
    }

    pub fn packages_named(&self, name: &str) -> &[At] {
        self.packages_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn items_named(&self, name: &str) -> &[At] {
        self.items_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn items_in(&self, file: &str) -> &[At] {
        self.items_by_file.get(file).map_or(&[], Vec::as_slice)
    }

    /// The items that are named on an item's lines, itself among them.
    pub fn items_within(&self, item: At) -> &[At] {
        let (items, lines) = (self.items_in(self.file(item)), self.lines(item));
        let items = &items[items.partition_point(|&it| self.line(it) < *lines.start())..];
        &items[..items.partition_point(|&it| self.line(it) <= *lines.end())]
    }

    pub fn top_level(&self, file: &str) -> Option<At> {
        self.top_levels.get(file).copied()
    }

    /// For each of `nodes`, the item of the highest rank among the others whose lines hold it.
    /// `span` gives an item's first line and its rank, or leaves it out.
    pub fn enclosing<R: Ord>(
        &self,
        mut nodes: Vec<At>,
        span: impl Fn(At) -> Option<(i64, R)>,
    ) -> BTreeMap<At, At> {
        nodes.sort_by_key(|&node| (self.file(node), self.line(node)));
        let mut found = BTreeMap::new();
        for nodes in nodes.chunk_by(|&a, &b| self.file(a) == self.file(b)) {
            let items = self.items_in(self.file(nodes[0])).iter();
            let mut spans: Vec<_> = items.filter_map(|&item| Some((span(item)?, item))).collect();
            spans.sort_by_key(|((first, _), _)| *first);
            let (mut spans, mut begun) = (spans.into_iter().peekable(), BinaryHeap::new());
            for &node in nodes {
                let line = self.line(node);
                while let Some(((_, rank), item)) = spans.next_if(|((first, _), _)| *first <= line) {
                    begun.push((rank, item));
                }
                let mut itself = None;
                while let Some(&(_, item)) = begun.peek() {
                    if item == node {
                        itself = begun.pop();
                    } else if self.graph[item].get(key::END_LINE) < line {
                        begun.pop();
                    } else {
                        found.insert(node, item);
                        break;
                    }
                }
                begun.extend(itself);
            }
        }
        found
    }
}

/// Whether an item holds the statements of a file.
pub(super) fn is_script(languages: Languages, item: &Node) -> bool {
    item.get(key::KIND) == ItemKind::TopLevel && languages.of_node(item).runs_top_level()
}
