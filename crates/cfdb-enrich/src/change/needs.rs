//! The dependences that code itself shows.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::suite::Test;
use super::web::{Source, Web, is_script};
use crate::graph::{At, Graph};

/// Attributes by which an item takes effect without being named, by their last segment.
const AMBIENT: &[&str] = &[
    "proc_macro",
    "proc_macro_attribute",
    "proc_macro_derive",
    "global_allocator",
    "panic_handler",
    "no_mangle",
    "export_name",
    "unsafe",
    "ctor",
    "dtor",
    "distributed_slice",
];

/// Methods that a JavaScript runtime calls by itself.
const RUNTIME_METHODS: &[&str] = &["constructor", "toString", "toJSON", "valueOf", "then", "next"];

pub(super) fn add(web: &mut Web, tests: &[Test]) {
    let graph = web.graph;
    for item in graph.own(L::ITEM) {
        for needed in named_by(graph, item).filter(|&needed| !graph[needed].get(key::IS_EXTERN)) {
            web.link(item, needed, Source::Core);
        }
        match graph.kind(item) {
            "Impl" => implementation(web, item),
            "Method" if graph[item].get(key::LANGUAGE) != "rust" => script_method(web, item),
            "TopLevel" if is_script(graph, item) => top_level(web, item),
            "TopLevel" => macro_call(web, item),
            "Test" => web
                .top_level(graph[item].get(key::FILE))
                .into_iter()
                .for_each(|top| web.link(item, top, Source::Core)),
            _ => {}
        }
        let macros = graph[item].get(key::EXPANDED_FROM).rsplit("::").next().unwrap_or_default();
        web.link_by_name(item, macros, "macro", |graph, item| graph.kind(item) == "Macro", Source::Core);
    }
    packages(web, tests);
    unresolved_calls(web);
    tables(web, tests);
}

/// Whether this is an impl of a trait from outside, whose methods code without facts may call:
/// `Display`, `Drop`, an operator, `From` behind `?`.
pub(super) fn is_implicit(graph: &Graph, block: At) -> bool {
    let is_of_trait = graph.out(block, E::IMPLEMENTS).next().is_some()
        || graph.out(block, E::HAS_METHOD).any(|method| graph.qname(method).contains(" as "));
    graph.kind(block) == "Impl"
        && is_of_trait
        && graph.out(block, E::IMPLEMENTS).all(|t| graph[t].get(key::IS_EXTERN))
}

/// The workspace types of which a value must exist for an impl to be used.
pub(super) fn holders(graph: &Graph, block: At) -> Vec<At> {
    let is_own = |at: &At| !graph[*at].get(key::IS_EXTERN);
    let own: Vec<At> = graph.out(block, E::IMPLEMENTS_FOR).filter(is_own).collect();
    // `impl From<Mine> for io::Error` has its type elsewhere in the header.
    if own.is_empty() { graph.out(block, E::USES).filter(is_own).collect() } else { own }
}

fn named_by<'a>(graph: &'a Graph, item: At) -> impl Iterator<Item = At> + 'a {
    let edges: &[E] = match graph.kind(item) {
        _ if is_script(graph, item) => &[E::CALLS],
        "Impl" => &[E::USES, E::IMPLEMENTS, E::IMPLEMENTS_FOR],
        _ => &[E::CALLS, E::DISPATCHES_TO, E::USES, E::RETURNS, E::TYPE_OF, E::SUPERTRAIT, E::ALIAS_OF],
    };
    let parts = graph.members(item).chain(graph.out(item, E::HAS_PARAM));
    let parts = parts.flat_map(|part| graph.out(part, E::HAS_FIELD).chain([part]));
    let direct = edges.iter().flat_map(move |&edge| graph.out(item, edge));
    direct.chain(parts.flat_map(|part| graph.out(part, E::TYPE_OF))).chain(graph.sources(item, E::HAS_METHOD))
}

fn implementation(web: &mut Web, block: At) {
    let graph = web.graph;
    let lines = graph[block].get(key::LINE)..=graph[block].get(key::END_LINE);
    let is_associated = |&item: &At| {
        matches!(graph.kind(item), "Const" | "TypeAlias")
            && lines.contains(&graph[item].get(key::LINE))
            && graph.qname(item).contains(" as ")
    };
    // Generic code reaches a constant or a type through the trait, with no call to dispatch.
    let mut hidden: Vec<At> = web.items_in(graph[block].get(key::FILE)).filter(is_associated).collect();
    let mut users = holders(graph, block);
    if is_implicit(graph, block) {
        hidden.extend(graph.out(block, E::HAS_METHOD).chain([block]));
    } else {
        users.extend(graph.out(block, E::IMPLEMENTS));
    }
    if users.is_empty() {
        users.extend(web.package(block));
    }
    for &user in &users {
        hidden.iter().for_each(|&member| web.link(user, member, Source::Core));
    }
}

fn script_method(web: &mut Web, method: At) {
    let (graph, name) = (web.graph, web.graph.name(method));
    let is_decorated = |at: At| graph.out(at, E::HAS_ATTRIBUTE).next().is_some();
    let owner = graph.owner(method).filter(|&owner| matches!(graph.kind(owner), "Class" | "Interface"));
    let Some(class) = owner else {
        // A method of an object literal goes wherever the object does.
        let line = graph[method].get(key::LINE);
        let is_around = |&item: &At| {
            item != method && graph[item].get(key::LINE) <= line && line <= graph[item].get(key::END_LINE)
        };
        let around = web.items_in(graph[method].get(key::FILE)).filter(is_around);
        let holder = around.max_by_key(|&item| (graph.kind(item) != "TopLevel", graph[item].get(key::LINE)));
        return holder.into_iter().for_each(|holder| web.link(holder, method, Source::Core));
    };
    let mut bases = graph.out(class, E::SUPERTRAIT).chain(graph.out(class, E::IMPLEMENTS));
    let is_accessor = graph[method].get(key::SIGNATURE).split(' ').any(|word| matches!(word, "get" | "set"));
    let is_called_unseen = RUNTIME_METHODS.contains(&name) || name.starts_with('[') || is_accessor;
    if is_called_unseen
        || is_decorated(method)
        || is_decorated(class)
        || bases.any(|base| graph[base].get(key::IS_EXTERN))
    {
        web.link(class, method, Source::Core);
    }
}

/// The items that a macro call makes stand for it. If it shows none, anything may use what it does make.
fn macro_call(web: &mut Web, call: At) {
    let graph = web.graph;
    let is_expanded = graph.out(call, E::CALLS).any(|called| !graph[called].get(key::IS_EXTERN))
        || web.items_in(graph[call].get(key::FILE)).any(|item| {
            let lines = graph[call].get(key::LINE)..=graph[call].get(key::END_LINE);
            item != call && lines.contains(&graph[item].get(key::LINE))
        });
    if let Some(package) = web.package(call).filter(|_| !is_expanded) {
        let user = if graph[call].get(key::IS_TEST) { web.tests_of(package) } else { package };
        web.link(user, call, Source::Gap);
    }
}

/// A file's own statements run when it is imported, after those of what it imports.
fn top_level(web: &mut Web, top: At) {
    let graph = web.graph;
    let references =
        graph.out(top, E::REFERENCES_AT).filter(|&at| !matches!(graph.kind(at), "re_export" | "type_only"));
    for target in references.flat_map(|reference| graph.out(reference, E::REFERS_TO)) {
        let owners = [E::HAS_FIELD, E::HAS_VARIANT].into_iter().flat_map(|edge| graph.sources(target, edge));
        owners.chain([target]).for_each(|item| web.link(top, item, Source::Core));
    }
    let imports = graph.out(top, E::IN_MODULE).flat_map(|module| graph.out(module, E::HAS_IMPORT));
    for import in imports.filter(|&import| !graph[import].get(key::IS_TYPE_ONLY)) {
        let file = graph.out(import, E::IMPORTED_FROM).map(|module| graph[module].get(key::FILE)).next();
        if let Some(imported) = file.and_then(|file| web.top_level(file)) {
            web.link(top, imported, Source::Core);
        }
    }
}

/// Code depends on its package, which is how a whole package comes to count as changed.
fn packages(web: &mut Web, tests: &[Test]) {
    let graph = web.graph;
    for item in graph.own(L::ITEM) {
        let Some(package) = web.package(item) else { continue };
        web.link(item, package, Source::Passing);
        let mut attributes =
            graph.out(item, E::HAS_ATTRIBUTE).filter_map(|at| graph.name(at).rsplit("::").next());
        let is_build =
            graph.out(item, E::IN_MODULE).any(|module| graph[module].get(key::TARGET_KIND) == "build");
        if is_build && graph.name(item) == "main" {
            web.link(package, item, Source::Build);
        } else if attributes.any(|name| AMBIENT.contains(&name)) {
            let user = if graph[item].get(key::IS_TEST) { web.tests_of(package) } else { package };
            web.link(user, item, Source::Core);
        }
    }
    for package in graph.own(L::CRATE) {
        let its_tests = web.tests_of(package);
        web.link(its_tests, package, Source::Passing);
        for (edge, user) in
            [(E::DEPENDS_ON, package), (E::BUILD_DEPENDS_ON, package), (E::DEV_DEPENDS_ON, its_tests)]
        {
            graph.out(package, edge).for_each(|dependency| web.link(user, dependency, Source::Passing));
        }
    }
    for test in tests {
        if let Some(package) = web.package(test.holder) {
            let its_tests = web.tests_of(package);
            web.link(test.at, its_tests, Source::Passing);
        }
    }
}

fn unresolved_calls(web: &mut Web) {
    let graph = web.graph;
    let is_open =
        |&site: &At| !graph[site].get(key::CALLEE_RESOLVED) || graph[site].get(key::UNBOUND) == "supposed";
    for site in graph.all(L::CALL_SITE).filter(is_open) {
        let Some(caller) = graph.sources(site, E::INVOKES_AT).next() else { continue };
        let is_rust = graph[caller].get(key::LANGUAGE) == "rust";
        let sought = graph[site].get(key::SOUGHT).rsplit([':', '.']).next();
        let name = sought
            .filter(|&name| !matches!(name, "" | "default"))
            .unwrap_or(graph[site].get(key::CALLEE_NAME));
        match graph.kind(site) {
            "method" if is_rust => {
                web.link_by_name(
                    caller,
                    name,
                    "method",
                    |graph, item| graph[item].get(key::HAS_SELF),
                    Source::Unresolved,
                );
            }
            // Whoever has a value of a type already depends on the type's impls.
            "implicit" => {}
            // Whoever made a closure or took a function's address already depends on it.
            "call" if is_rust && graph[site].get(key::IS_INDIRECT) => {}
            _ => web.link_by_name(caller, name, "any", |_, _| true, Source::Unresolved),
        }
    }
}

/// A reader depends on the writers of its column, and of any column of its table.
fn tables(web: &mut Web, tests: &[Test]) {
    let graph = web.graph;
    let tests: BTreeSet<At> = tests.iter().map(|test| test.at).collect();
    let (mut readers, mut writers) = (BTreeSet::new(), BTreeSet::new());
    for (item, access) in graph.pairs(E::ACCESSES_AT) {
        let (table, column) = (graph[access].get(key::DB_TABLE), graph[access].get(key::DB_COLUMN));
        let is_read = graph.kind(access) == "read";
        // What a test writes, it writes for itself.
        if (!is_read && tests.contains(&item)) || graph[access].get(key::OPERATION) == "rpc" {
            continue;
        }
        // A computed name may be any table's.
        let hubs = match (is_read, table, column) {
            (true, "", _) => vec![("any write", "", "")],
            (true, _, "*") => vec![("any column", table, ""), ("unknown table", "", "")],
            (true, _, _) => {
                vec![("column", table, column), ("whole row", table, ""), ("unknown table", "", "")]
            }
            (false, "", _) => vec![("unknown table", "", ""), ("any write", "", "")],
            (false, _, "*") => {
                vec![("whole row", table, ""), ("any column", table, ""), ("any write", "", "")]
            }
            (false, _, _) => {
                vec![("column", table, column), ("any column", table, ""), ("any write", "", "")]
            }
        };
        for (kind, table, column) in hubs {
            let name = format!("{table}.{column}");
            let (hub, _) = web.hub(kind, &name, format!("table {name}").trim_end_matches(['.', ' ']));
            if is_read { web.link(item, hub, Source::Sql) } else { web.link(hub, item, Source::Passing) }
        }
        let side = if is_read { &mut readers } else { &mut writers };
        side.extend(web.package(item));
    }
    for &reader in &readers {
        writers.iter().for_each(|&writer| web.tie(reader, writer));
    }
}
