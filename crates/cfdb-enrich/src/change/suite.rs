//! Lists a workspace's tests, also those that no item stands for.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::Side;
use super::web::{Source, Web};
use crate::graph::{At, Graph};

pub(super) struct Test {
    /// Its place in the web.
    pub at: At,
    /// The item or module that names and places it.
    pub holder: At,
    pub kind: &'static str,
}

/// Attributes that make a module of tests from one function, by their last segment.
const MULTIPLIERS: &[&str] =
    &["rstest", "test_case", "test_matrix", "parameterized", "apply", "test_resources"];

/// The words after a code fence that leave it Rust.
const RUST_FENCES: &[&str] =
    &["rust", "should_panic", "no_run", "compile_fail", "standalone_crate", "test_harness"];

pub(super) fn find(web: &mut Web, old: &Graph, now: &Side) -> Vec<Test> {
    let graph = web.graph;
    let entries = graph.all(L::ENTRY_POINT).filter(|&entry| graph.kind(entry) == "test");
    let exposed: BTreeSet<At> = entries.flat_map(|entry| graph.out(entry, E::EXPOSES)).collect();
    let mut tests = Vec::new();
    for item in graph.own(L::ITEM) {
        let has = |names: &[&str]| {
            let mut attributes =
                graph.out(item, E::HAS_ATTRIBUTE).filter_map(|at| graph.name(at).rsplit("::").next());
            graph.kind(item) == "Fn" && attributes.any(|name| names.contains(&name))
        };
        if has(MULTIPLIERS) {
            tests.push(Test { at: item, holder: item, kind: "cases" });
        } else if exposed.contains(&item) || graph.kind(item) == "Test" || has(&["test"]) {
            tests.push(Test { at: item, holder: item, kind: "test" });
        }
    }

    let with_tests: BTreeSet<&str> = tests.iter().map(|test| graph[test.holder].get(key::FILE)).collect();
    for module in graph.own(L::MODULE) {
        let file = graph[module].get(key::FILE);
        let is_root = graph[module].get(key::LANGUAGE) == "rust" && !graph.qname(module).contains("::");
        let mut members = graph.sources(module, E::IN_MODULE);
        if is_root && graph[module].get(key::TARGET_KIND) == "test" {
            // With `harness = false`, the target's `main` is the test.
            if let Some(main) = members.find(|&item| graph.name(item) == "main" && !exposed.contains(&item)) {
                tests.push(Test { at: main, holder: module, kind: "unread" });
            }
        } else if is_test_script(file) && !with_tests.contains(file) {
            let (hub, _) = web.hub("unread", &module.to_string(), graph.qname(module));
            web.items_in(file)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|item| web.link(hub, item, Source::Core));
            tests.push(Test { at: hub, holder: module, kind: "unread" });
        }
    }
    tests.extend(behind_gaps(web, now));
    tests.extend(doc_tests(web, old, now));
    tests
}

pub(super) fn is_test_script(file: &str) -> bool {
    let mut parts = file.rsplit('/').next().unwrap_or(file).rsplit('.');
    parts.next().is_some_and(|extension| extension.contains('s') && extension != "rs" && extension != "json")
        && matches!(parts.next(), Some("test" | "spec"))
}

/// One entry for each module in which a gap may hide tests.
fn behind_gaps(web: &mut Web, now: &Side) -> Vec<Test> {
    let graph = web.graph;
    let mut tests = Vec::new();
    for gap in super::gaps::in_built_code(graph)
        .filter(|&gap| super::gaps::holder(web, gap).is_none())
        .collect::<Vec<_>>()
    {
        let file = graph[gap].get(key::FILE);
        let may_hide = match file.ends_with(".rs") {
            true => {
                graph[gap].get(key::IS_TEST)
                    || super::gaps::names(graph, gap, now).iter().any(|name| name.contains("test"))
            }
            false => is_test_script(file),
        };
        let in_file = graph.out(gap, E::IN_FILE).flat_map(|file| graph.sources(file, E::IN_FILE));
        let modules: Vec<At> = in_file.filter(|&at| may_hide && graph[at].label == L::MODULE).collect();
        let is_outermost =
            |&module: &At| !graph.out(module, E::IN_MODULE).any(|outer| modules.contains(&outer));
        for module in modules.iter().copied().filter(is_outermost) {
            if let (hub, true) = web.hub("unread", &module.to_string(), graph.qname(module)) {
                web.top_level(file).into_iter().for_each(|top| web.link(hub, top, Source::Core));
                tests.push(Test { at: hub, holder: module, kind: "unread" });
            }
        }
    }
    tests
}

/// A doc test has no facts. It depends on what it documents, and on whatever its words could name.
fn doc_tests(web: &mut Web, old: &Graph, now: &Side) -> Vec<Test> {
    let graph = web.graph;
    let mut tests = Vec::new();
    for holder in graph.own(L::ITEM).chain(graph.own(L::MODULE)).filter(|&at| is_in_library(graph, at)) {
        let mut code = examples(graph, holder);
        let is_edited = old.place(graph[holder].id).is_none_or(|before| examples(old, before) != code);
        if graph[holder].label == L::MODULE && !graph.qname(holder).contains("::") {
            code += &included_examples(graph[holder].get(key::FILE), now).unwrap_or_default();
        }
        if code.is_empty() {
            continue;
        }
        let (hub, _) =
            web.hub("doc_test", &holder.to_string(), &format!("doc test of {}", graph.qname(holder)));
        web.link(hub, holder, Source::Doc);
        for name in code.split(|c: char| !c.is_alphanumeric() && c != '_').collect::<BTreeSet<_>>() {
            web.link_by_name(hub, name, "public", is_in_library, Source::Doc);
        }
        if is_edited {
            web.start(hub, Source::Doc);
        }
        tests.push(Test { at: hub, holder, kind: "doc_test" });
    }
    tests
}

fn is_in_library(graph: &Graph, at: At) -> bool {
    let mut modules = graph.out(at, E::IN_MODULE).chain([at]);
    !graph[at].get(key::IS_TEST) && modules.any(|module| graph[module].get(key::TARGET_KIND) == "lib")
}

fn examples(graph: &Graph, holder: At) -> String {
    [holder]
        .into_iter()
        .chain(graph.members(holder))
        .map(|at| rust_blocks(graph[at].get(key::DOC_TEXT)))
        .collect()
}

/// The examples behind `#![doc = include_str!("../README.md")]`.
fn included_examples(file: &str, now: &Side) -> Option<String> {
    let text = (now.read)(file)?;
    let included = text.split_once("doc = include_str!(\"")?.1.split('"').next()?;
    Some(rust_blocks(&(now.read)(camino::Utf8Path::new(file).with_file_name(included).as_str())?))
}

/// The lines of Markdown that rustdoc runs, and the fences that say how.
fn rust_blocks(markdown: &str) -> String {
    let (mut code, mut in_rust_fence, mut is_indented) = (String::new(), None, false);
    let mut follows_blank = true;
    for line in markdown.lines() {
        let trimmed = line.trim();
        let fence = trimmed.strip_prefix("```").or(trimmed.strip_prefix("~~~"));
        is_indented = line.starts_with("    ") && (follows_blank || is_indented);
        follows_blank = trimmed.is_empty();
        match (fence, in_rust_fence) {
            (Some(tags), None) => {
                let mut tags = tags.split([',', ' ', '`']).filter(|tag| !tag.is_empty());
                let is_rust = |tag: &str| {
                    RUST_FENCES.contains(&tag)
                        || ["edition", "E0", "ignore-"].iter().any(|t| tag.starts_with(t))
                };
                in_rust_fence = Some(tags.all(is_rust));
            }
            (Some(_), Some(_)) => in_rust_fence = None,
            (None, _) => {}
        }
        if in_rust_fence.unwrap_or(is_indented) && !trimmed.starts_with("//") {
            code.extend([trimmed, "\n"]);
        }
    }
    code
}
