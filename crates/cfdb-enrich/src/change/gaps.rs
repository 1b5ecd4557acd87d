//! Code without facts may have changed, and may use what has.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Label as L, key, words};

use super::Side;
use super::web::{Source, Web};
use crate::graph::{At, Graph};

pub(super) fn add(web: &mut Web, old: &Graph, touched: &BTreeSet<At>, now: &Side, then: &Side) {
    let graph = web.graph;
    let packages = web.package_links();
    for gap in in_built_code(graph) {
        let (hub, _) = web.hub("gap", &gap.to_string(), &format!("gap at {}", graph.location(gap)));
        let holder = holder(web, gap);
        holder
            .map_or_else(|| concerned(web, gap), |item| vec![item])
            .into_iter()
            .for_each(|user| web.link(user, hub, Source::Gap));

        if graph[gap].get(key::IS_BLOCKING) {
            let own = web
                .package(gap)
                .into_iter()
                .flat_map(|package| graph.out(package, E::DEV_DEPENDS_ON).chain([package]));
            let visible = packages.mark(own);
            let is_visible = |package: At| visible[package] || !graph[gap].get(key::FILE).ends_with(".rs");
            let suspects: Vec<At> =
                touched.iter().copied().filter(|&item| web.package(item).is_none_or(is_visible)).collect();
            suspects.into_iter().for_each(|item| web.link(hub, item, Source::Passing));
        } else {
            names(graph, gap, now)
                .iter()
                .for_each(|name| web.link_by_name(hub, name, "any", |_, _| true, Source::Passing));
        }
        // An item's hash covers the gaps inside it.
        if holder.is_none() && is_edited(graph, old, gap, now, then) {
            web.start(hub, Source::Gap);
        }
    }

    let remaining: BTreeSet<&str> = graph.all(L::GAP).map(|gap| graph[gap].get(key::FILE)).collect();
    let was_held = |gap: At| {
        let mut items = old.out(gap, E::IN_FILE).flat_map(|file| old.sources(file, E::IN_FILE));
        old.kind(gap) == "unexpanded_macro" && items.any(|item| holds(old, item, gap))
    };
    for gone in
        in_built_code(old).filter(|&gap| !remaining.contains(old[gap].get(key::FILE)) && !was_held(gap))
    {
        let (hub, _) =
            web.hub("former gap", &gone.to_string(), &format!("former gap at {}", old.location(gone)));
        web.start(hub, Source::Gap);
        let packages =
            graph.own(L::CRATE).filter(|&package| graph.name(package) == old[gone].get(key::CRATE));
        packages.for_each(|package| web.link(package, hub, Source::Passing));
    }
}

/// All gaps but the Rust files that no target reaches, which are compiled into nothing.
pub(super) fn in_built_code<'g>(graph: &'g Graph) -> impl Iterator<Item = At> + 'g {
    graph
        .all(L::GAP)
        .filter(|&gap| graph.kind(gap) != "skipped_file" || graph[gap].get(key::LANGUAGE) != "rust")
}

/// The function, value or type that a gap lies in, if that has facts.
pub(super) fn holder(web: &Web, gap: At) -> Option<At> {
    let graph = web.graph;
    let around = web.items_in(graph[gap].get(key::FILE)).filter(|&item| holds(graph, item, gap));
    around.max_by_key(|&item| graph[item].get(key::LINE)).filter(|_| !graph[gap].get(key::IS_BLOCKING))
}

fn holds(graph: &Graph, item: At, gap: At) -> bool {
    let first = match graph.kind(item) {
        "Fn" | "Method" | "Const" | "Static" | "Struct" | "Enum" if graph.kind(gap) == "unexpanded_macro" => {
            "start_line"
        }
        "Fn" | "Method" | "Const" | "Static" | "Test" => "line",
        _ => return false,
    };
    (graph[item].int(first)..=graph[item].get(key::END_LINE)).contains(&graph[gap].get(key::LINE))
}

/// The names in the macro call or attribute that a gap stands for, or else in its whole file.
pub(super) fn names(graph: &Graph, gap: At, now: &Side) -> BTreeSet<String> {
    let text = (now.read)(graph[gap].get(key::FILE)).unwrap_or_default();
    let words = words::of_rust(&text);
    let place = (graph[gap].get(key::LINE), graph[gap].get(key::COL));
    let start = words.partition_point(|word| (i64::from(word.line), i64::from(word.col)) < place);
    let bang =
        words[start..].iter().position(|word| !word.is_name() && word.text != ":").map(|at| start + at);
    let call = bang.filter(|&at| words[at].text == "!" && graph.kind(gap) == "unexpanded_macro");
    let listed = graph[gap].get(key::NAMES);
    let span = match call {
        Some(bang) => start..words::closing(&words, bang + 1),
        None if graph.kind(gap) == "unexpanded_macro" && !listed.is_empty() => 0..0,
        None => 0..words.len(),
    };
    let written = words[span].iter().filter(|word| word.is_name()).map(|word| word.text.to_owned());
    written.chain(listed.iter().cloned()).collect()
}

/// A script runs only where it is imported; in Rust, anything in the package may use what is hidden.
fn concerned(web: &mut Web, gap: At) -> Vec<At> {
    if let Some(top_level) = web.top_level(web.graph[gap].get(key::FILE)) {
        return vec![top_level];
    }
    let packages: Vec<At> =
        web.package(gap).map_or_else(|| web.graph.own(L::CRATE).collect(), |package| vec![package]);
    let is_test = web.graph[gap].get(key::IS_TEST);
    packages.into_iter().map(|package| if is_test { web.tests_of(package) } else { package }).collect()
}

fn is_edited(new: &Graph, old: &Graph, gap: At, now: &Side, then: &Side) -> bool {
    let file = new[gap].get(key::FILE);
    let is_same = |at: At| {
        old.place(new[at].id).is_some_and(|was| old[was].get(key::CHECKSUM) == new[at].get(key::CHECKSUM))
    };
    if new.out(gap, E::IN_FILE).any(is_same) {
        // A file that has gone missing leaves a new gap in one that is as it was.
        return !old.all(L::GAP).any(|was| old[was].get(key::FILE) == file && old.kind(was) == new.kind(gap));
    }
    match ((now.read)(file), (then.read)(file)) {
        (Some(after), Some(before)) if file.ends_with(".rs") => {
            let [after, before] =
                [&after, &before].map(|text| words::of_rust(text).into_iter().map(|word| word.text));
            after.ne(before)
        }
        (after, before) => after != before,
    }
}
