//! Code that starts one of the workspace's programs depends on that program.

use std::collections::BTreeMap;

use cfdb_core::language::Launch;
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Label as L, Node, key};

use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use crate::graph::At;

/// The `main` functions of the workspace.
#[derive(Default)]
struct Programs {
    /// Those of binaries and examples.
    by_name: BTreeMap<String, Vec<At>>,
    /// Those of binaries.
    by_package: BTreeMap<Option<At>, Vec<At>>,
}

pub(super) fn add(dependencies: &mut DependencyGraph) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let programs = Programs::new(index);
    for item in graph.own(L::ITEM) {
        let language = index.language(item);
        let literals: Vec<&Node> =
            graph.out(item, E::HAS_LITERAL).map(|literal| graph.node(literal)).collect();
        let strings: BTreeMap<(i64, i64), &str> = literals
            .iter()
            .map(|it| ((it.get(key::LINE), it.get(key::COL)), it.get(key::TEXT)))
            .rev()
            .collect();
        let named: Vec<String> =
            literals.iter().filter_map(|it| language.program_named_by(it.get(key::TEXT))).collect();
        named.iter().for_each(|name| programs.start(dependencies, item, Some(name)));

        for site in graph.out(item, E::INVOKES_AT) {
            let callees: Vec<&Node> = graph.out(site, E::CALLS).map(|callee| graph.node(callee)).collect();
            match language.launch(&graph[site], &callees, &|line, col| strings.get(&(line, col)).copied()) {
                Some(Launch::Named(name)) if programs.by_name.contains_key(&name) => {
                    programs.start(dependencies, item, Some(&name));
                }
                Some(Launch::Computed) if named.is_empty() => programs.start(dependencies, item, None),
                Some(Launch::Any) => programs.start(dependencies, item, None),
                Some(Launch::Script) => start_script(dependencies, item),
                Some(Launch::Named(_) | Launch::Computed) | None => {}
            }
        }
    }
}

impl Programs {
    fn new(index: &Index) -> Self {
        let (graph, mut programs) = (index.graph, Self::default());
        for item in graph.own(L::ITEM).filter(|&item| graph.kind(item) == ItemKind::Fn) {
            let Some(name) = index.language(item).program_of(&graph[item]) else { continue };
            let kind = index.target_kind(item);
            if matches!(kind, "bin" | "example") {
                programs.by_name.entry(name).or_default().push(item);
            }
            if kind == "bin" {
                programs.by_package.entry(index.package(item)).or_default().push(item);
            }
        }
        programs
    }

    /// A program without a known name is one of the package's own, or any if it has none.
    fn start(&self, dependencies: &mut DependencyGraph, item: At, name: Option<&str>) {
        let index = dependencies.index;
        let package = index.package(item);
        let name = name.filter(|&name| self.by_name.contains_key(name));
        let mains = dependencies.group("mains", format!("{package:?} {name:?}"), |dependencies| {
            let known = name.and_then(|name| self.by_name.get(name)).or(self.by_package.get(&package));
            let mains =
                known.cloned().unwrap_or_else(|| self.by_package.values().flatten().copied().collect());
            for (user, needed) in mains.iter().filter_map(|&main| package.zip(index.package(main))) {
                dependencies.tie(user, needed);
            }
            mains
        });
        dependencies.link(item, mains, Source::Binary);
    }
}

/// What a child process runs is usually a build of the package, so any file that nothing imports
/// may be its start.
fn start_script(dependencies: &mut DependencyGraph, item: At) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let Some(package) = index.package(item) else { return };
    let (scripts, is_new) = dependencies.hub("scripts", package, "");
    dependencies.link(item, scripts, Source::Binary);
    if !is_new {
        return;
    }
    for file in super::loads::unimported(index, package) {
        let run = index
            .items_in(file)
            .iter()
            .filter(|&&at| matches!(ItemKind::of(&graph[at]), Some(ItemKind::TopLevel | ItemKind::Const)));
        run.for_each(|&start| dependencies.link(scripts, start, Source::Passing));
    }
}
