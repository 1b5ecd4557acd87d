//! A doc test has no facts. It depends on what it documents, and on whatever its words could name.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::{Label as L, key};

use super::Version;
use super::compare::Comparison;
use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use super::suite::Test;
use crate::graph::At;

pub(super) fn find(dependencies: &mut DependencyGraph, comparison: &Comparison, now: &Version) -> Vec<Test> {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let is_in_library = |at: At| !graph[at].get(key::IS_TEST) && index.target_kind(at) == "lib";
    let mut tests = Vec::new();
    for holder in graph.own(L::ITEM).chain(graph.own(L::MODULE)).filter(|&at| is_in_library(at)) {
        let code = code(index, holder) + &included_code(index, holder, now).unwrap_or_default();
        if code.is_empty() {
            continue;
        }
        let (hub, _) = dependencies.hub("doc_test", holder, &format!("doc test of {}", graph.qname(holder)));
        dependencies.link(hub, holder, Source::Doc);
        for name in code.split(|c: char| !c.is_alphanumeric() && c != '_').collect::<BTreeSet<_>>() {
            if let Some(items) = dependencies.named(holder, name, "public", is_in_library) {
                dependencies.link(hub, items, Source::Doc);
            }
        }
        if comparison.redocumented.contains(&graph[holder].id) {
            dependencies.start(hub, Source::Doc);
        }
        tests.push(Test { at: hub, holder, kind: "doc_test" });
    }
    tests
}

/// The examples in the documentation of an item or a module, and of its fields and variants.
pub(super) fn code(index: &Index, holder: At) -> String {
    let documented = [holder].into_iter().chain(index.graph.members(holder));
    let texts = documented.map(|at| index.graph[at].get(key::DOC_TEXT)).filter(|text| !text.is_empty());
    texts.map(|text| index.language(holder).doc_test_code(text)).collect()
}

/// The examples in the file that a root module takes its documentation from.
fn included_code(index: &Index, module: At, now: &Version) -> Option<String> {
    let file = index.is_root_module(module).then(|| index.file(module))?;
    let (language, source) = (index.language(module), (now.read)(file)?);
    let included = Utf8Path::new(file).with_file_name(language.included_documentation(&source)?);
    Some(language.doc_test_code(&(now.read)(included.as_str())?))
}
