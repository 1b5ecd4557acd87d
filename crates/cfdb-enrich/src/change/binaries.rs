//! Code that starts one of the workspace's programs depends on that program.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::web::{Source, Web};
use crate::graph::{At, Graph};

/// Whoever calls these means a program of the workspace.
const CARGO_HELPERS: &[&str] = &["cargo_bin", "cargo_bin_cmd", "cargo_run", "get_cargo_bin"];
/// The ends of the paths that start any program in Rust.
const LAUNCHERS: &[&str] = &["Command::new", "TestCases::new", "CargoBuild::new", "cmd"];
const SCRIPT_LAUNCHERS: &[&str] = &[
    "exec",
    "execSync",
    "execFile",
    "execFileSync",
    "spawn",
    "spawnSync",
    "fork",
    "execa",
    "execaSync",
    "execaNode",
];
/// Programs that a test may start in order to run another.
const GO_BETWEENS: &[&str] = &["cargo", "sh", "bash", "env", "cmd", "timeout"];

pub(super) fn add(web: &mut Web) {
    let graph = web.graph;
    let mains = mains(graph);
    for (item, literal) in graph.pairs(E::HAS_LITERAL) {
        if let Some(name) = graph[literal].get(key::TEXT).strip_prefix("CARGO_BIN_EXE_") {
            run(web, item, mains.get(&name.replace('-', "_")), &mains);
        }
    }
    for (item, site) in graph.pairs(E::INVOKES_AT) {
        let (name, is_test) = (graph[site].get(key::CALLEE_NAME), graph[site].get(key::IS_TEST));
        if graph[item].get(key::LANGUAGE) != "rust" {
            if is_test && SCRIPT_LAUNCHERS.contains(&name) && is_from_outside(graph, site) {
                run_script(web, item);
            }
            continue;
        }
        let mut paths = graph
            .out(site, E::CALLS)
            .map(|callee| graph.qname(callee))
            .chain([graph[site].get(key::CALLEE_PATH)]);
        let is_launcher =
            |path: &str| LAUNCHERS.iter().any(|end| path.ends_with(end)) && !path.starts_with("clap");
        if !(CARGO_HELPERS.contains(&name)
            || (is_test && is_from_outside(graph, site) && paths.any(is_launcher)))
        {
            continue;
        }
        let literals = || graph.out(item, E::HAS_LITERAL).map(|literal| graph.node(literal));
        let start = (graph[site].get(key::LINE), graph[site].get(key::COL) + name.len() as i64 + 1);
        match literals()
            .find(|literal| (literal.get(key::LINE), literal.get(key::COL)) == start)
            .map(|l| l.get(key::TEXT))
        {
            Some(program) if !GO_BETWEENS.contains(&program) => {
                let name =
                    program.rsplit('/').next().unwrap_or(program).trim_end_matches(".exe").replace('-', "_");
                if let Some(named) = mains.get(&name) {
                    run(web, item, Some(named), &mains);
                }
            }
            None if literals().any(|literal| literal.get(key::TEXT).starts_with("CARGO_BIN_EXE_")) => {}
            _ => run(web, item, None, &mains),
        }
    }
}

/// The `main` functions of binaries and examples, by their target's name.
fn mains(graph: &Graph) -> BTreeMap<String, Vec<At>> {
    let mut mains = BTreeMap::<String, Vec<At>>::new();
    for item in graph.own(L::ITEM).filter(|&item| graph.name(item) == "main" && graph.kind(item) == "Fn") {
        if graph
            .out(item, E::IN_MODULE)
            .any(|module| matches!(graph[module].get(key::TARGET_KIND), "bin" | "example"))
        {
            let target = graph.qname(item).split("::").next().unwrap_or_default();
            mains.entry(target.replace('-', "_")).or_default().push(item);
        }
    }
    mains
}

/// A program without a known name is one of the package's own, or any if it has none.
fn run(web: &mut Web, item: At, named: Option<&Vec<At>>, mains: &BTreeMap<String, Vec<At>>) {
    let (graph, package) = (web.graph, web.package(item));
    let is_binary =
        |&main: &At| graph.out(main, E::IN_MODULE).any(|module| graph[module].get(key::TARGET_KIND) == "bin");
    let all: Vec<At> = mains.values().flatten().copied().filter(is_binary).collect();
    let own: Vec<At> = all.iter().copied().filter(|&main| web.package(main) == package).collect();
    for &main in named.unwrap_or(if own.is_empty() { &all } else { &own }) {
        web.link(item, main, Source::Binary);
        if let (Some(user), Some(needed)) = (package, web.package(main)) {
            web.tie(user, needed);
        }
    }
}

/// What a child process runs is usually a build of the package, so any file that nothing imports
/// may be its start.
fn run_script(web: &mut Web, item: At) {
    let graph = web.graph;
    let Some(package) = web.package(item) else { return };
    let (programs, is_new) = web.hub("programs", &package.to_string(), "");
    web.link(item, programs, Source::Binary);
    let modules = graph.sources(package, E::IN_CRATE).filter(|&at| is_new && graph[at].label == L::MODULE);
    for module in modules
        .filter(|&module| graph.sources(module, E::IMPORTED_FROM).all(|by| graph[by].get(key::IS_TEST)))
    {
        let file = graph[module].get(key::FILE);
        let code: Vec<At> = web.items_in(file).filter(|_| !super::suite::is_test_script(file)).collect();
        let is_run = |&at: &At| matches!(graph.kind(at), "TopLevel" | "Const");
        code.into_iter().filter(is_run).for_each(|start| web.link(programs, start, Source::Passing));
    }
}

/// Tells `Command::new` and `exec` from the workspace's namesakes, and from a regex's `exec`.
fn is_from_outside(graph: &Graph, site: At) -> bool {
    let is_regex = graph[site].get(key::CALLEE_NAME) == "exec"
        && graph.kind(site) == "method"
        && !graph.out(site, E::CALLS).any(|callee| graph.qname(callee).contains("child_process"));
    !is_regex && graph.out(site, E::CALLS).all(|callee| graph[callee].get(key::IS_EXTERN))
}
