//! The dependences of a language whose members are found as the code runs, and whose packages run when they are entered.

use cfdb_core::language::last_segment;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::dependencies::{DependencyGraph, Source};
use super::suite::Test;

pub(super) fn add(dependencies: &mut DependencyGraph, tests: &[Test]) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    for test in tests.iter().filter(|test| index.language(test.holder).runs_outer_packages()) {
        index
            .top_level(index.file(test.holder))
            .into_iter()
            .for_each(|top| dependencies.link(test.at, top, Source::Core));
    }
    for module in graph.own(L::MODULE).filter(|&module| index.language(module).runs_outer_packages()) {
        let outer = graph.out(module, E::IN_MODULE).find_map(|package| index.top_level(index.file(package)));
        if let Some((top, outer)) = index.top_level(index.file(module)).zip(outer) {
            dependencies.link(top, outer, Source::Core);
        }
    }
    for (user, reference) in graph.pairs(E::REFERENCES_AT) {
        let read = graph.node(reference);
        if !read.get(key::UNBOUND).is_empty() && index.language(user).runs_what_it_reads() {
            let name = Some(last_segment(read.get(key::SOUGHT))).filter(|name| !name.is_empty());
            let items = match name.unwrap_or(read.get(key::NAME)).split_once('*') {
                // The facts show what a computed name may be in a known scope, but not in any other.
                Some((start, _)) if !read.get(key::SOUGHT).contains('.') => {
                    Some(dependencies.group("starting", start, |_| {
                        let family = index.family(user);
                        graph
                            .own(L::ITEM)
                            .filter(|&it| graph.name(it).starts_with(start) && index.is_of_family(it, family))
                            .collect()
                    }))
                }
                Some(_) => None,
                None => dependencies.named(user, name.unwrap_or(read.get(key::NAME)), "any", |_| true),
            };
            items.into_iter().for_each(|items| dependencies.link(user, items, Source::Unresolved));
        }
    }
}
