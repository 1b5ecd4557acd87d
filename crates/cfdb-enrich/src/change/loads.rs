//! Code depends on the scripts that it loads without importing a name: by a glob, by a computed path, or as a worker.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use cfdb_core::language::Languages;
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Label as L, Sources, key};

use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use crate::graph::At;

/// No path is longer.
const LONGEST_PATH: usize = 300;

pub(super) fn add(dependencies: &mut DependencyGraph) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let scripts: Vec<At> = graph.own(L::ITEM).filter(|&item| index.is_script(item)).collect();
    let mut loaders = BTreeSet::new();
    for &script in &scripts {
        for loader in
            graph.sources(script, E::USES).filter(|&loader| index.file(loader) != index.file(script))
        {
            load(dependencies, loader, index.file(script));
            loaders.insert(loader);
        }
    }
    computed_imports(dependencies, &loaders);
    spelled_paths(dependencies, &scripts);
    shared_tests(dependencies);
}

/// Whether a string may be the path of a script.
pub(super) fn names_script(languages: Languages, text: &str) -> bool {
    text.len() < LONGEST_PATH
        && text.contains('.')
        && languages.of_file(text).is_some_and(|language| language.runs_top_level())
        && !text.contains("://")
}

/// The files of a package, not those of tests, that only tests import, or nothing.
pub(super) fn unimported<'a>(index: &Index<'a>, package: At) -> BTreeSet<&'a str> {
    let graph = index.graph;
    let modules = graph.sources(package, E::IN_CRATE).filter(|&at| graph[at].label == L::MODULE);
    let unimported = modules
        .filter(|&module| graph.sources(module, E::IMPORTED_FROM).all(|by| graph[by].get(key::IS_TEST)));
    let files = unimported.map(|module| index.file(module));
    files.filter(|file| !index.language(package).is_test_file(file)).collect()
}

fn load(dependencies: &mut DependencyGraph, loader: At, file: &str) {
    let index = dependencies.index;
    let items = dependencies.group("loaded", file, |_| code_in(index, file).collect());
    dependencies.link(loader, items, Source::Load);
}

fn code_in<'a>(index: &'a Index, file: &str) -> impl Iterator<Item = At> + use<'a> {
    index.items_in(file).iter().copied().filter(|&item| index.graph.kind(item) != ItemKind::Test)
}

/// An import of whose path nothing is known may be of any file of its package that has no other importer.
fn computed_imports(dependencies: &mut DependencyGraph, loaders: &BTreeSet<At>) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let is_open = |&import: &At| {
        graph[import].get(key::SOUGHT) == "*"
            && matches!(graph.kind(import), "dynamic" | "require")
            && index.language(import).may_load_any(&graph[import])
    };
    for import in graph.all(L::IMPORT).filter(is_open) {
        let (file, line) = (index.file(import), index.line(import));
        let around: Vec<At> =
            index.items_in(file).iter().copied().filter(|&item| index.lines(item).contains(&line)).collect();
        let inner: Vec<At> = around.iter().copied().filter(|&item| !index.is_script(item)).collect();
        let holders = if inner.is_empty() { Vec::from_iter(index.top_level(file)) } else { inner };
        let Some(package) = holders.first().and_then(|&holder| index.package(holder)) else { continue };
        if holders.iter().any(|holder| loaders.contains(holder)) {
            continue;
        }
        let code = |_: &mut DependencyGraph| {
            unimported(index, package).into_iter().flat_map(|file| code_in(index, file)).collect()
        };
        let code = dependencies.group("unimported", package, code);
        holders.into_iter().for_each(|holder| dependencies.link(holder, code, Source::Load));
    }
}

/// Whoever spells the path of a script may start it, as a worker or a child process.
fn spelled_paths(dependencies: &mut DependencyGraph, scripts: &[At]) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let mut by_stem = BTreeMap::<&str, Vec<At>>::new();
    for &script in scripts {
        by_stem
            .entry(Utf8Path::new(index.file(script)).file_stem().unwrap_or_default())
            .or_default()
            .push(script);
    }
    for (item, literal) in graph.pairs(E::HAS_LITERAL) {
        let (text, file) = (graph.node(literal).get(key::TEXT), index.file(item));
        // Settings name many files that they do not run, and a mock stands in the place of its file.
        let is_inert = graph[literal].get(key::CONTEXT) == "mock_path"
            || index.language(item).settings_folder(file.into()).is_some();
        if is_inert || !names_script(index.languages, text) {
            continue;
        }
        // Of a command line, the last word.
        let path = Utf8Path::new(text.rsplit(' ').next().unwrap_or_default());
        let family = index.language_of_file(path.as_str()).spec().family();
        let namesakes = path.file_stem().and_then(|stem| by_stem.get(stem)).into_iter().flatten().copied();
        let namesakes: Vec<At> = namesakes.filter(|&script| index.family(script) == family).collect();
        for script in meant(index, item, path, namesakes).into_iter().filter(|&it| index.file(it) != file) {
            load(dependencies, item, index.file(script));
        }
    }
}

/// Of the scripts with the name that a path ends in, those that it may lead to from an item. Its
/// extension and its first folders may be those of a build.
fn meant(index: &Index, item: At, path: &Utf8Path, namesakes: Vec<At>) -> Vec<At> {
    let bare = path.with_extension("");
    let is_plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.contains(['{', '}']);
    let tail: Vec<&str> = bare.as_str().rsplit('/').take_while(is_plain).collect();
    let beside = Sources::new("/", Vec::new()).relative(format!("{}/../{bare}", index.file(item)));
    let stem = |script: At| Utf8Path::new(index.file(script)).with_extension("");
    let has_tail = |script: At| stem(script).iter().rev().take(tail.len()).eq(tail.iter().copied());
    let is_near = |script: At| index.package(script) == index.package(item);
    let tests: [&dyn Fn(At) -> bool; 4] = [
        &|script| path.as_str().starts_with('.') && stem(script) == beside,
        &|script| has_tail(script) && is_near(script),
        &|script| has_tail(script) && tail.len() > 1,
        &|script| is_near(script),
    ];
    let fitting =
        tests.iter().map(|test| Vec::from_iter(namesakes.iter().copied().filter(|&script| test(script))));
    fitting.into_iter().find(|scripts| !scripts.is_empty()).unwrap_or_default()
}

/// A test that a helper declares is run by the files that call the helper, or import it.
fn shared_tests(dependencies: &mut DependencyGraph) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let importers =
        |test: At| graph.out(test, E::IN_MODULE).flat_map(|module| graph.sources(module, E::IMPORTED_FROM));
    let is_shared = |&item: &At| graph.kind(item) == ItemKind::Test && importers(item).next().is_some();
    let tests: Vec<At> = graph.own(L::ITEM).filter(is_shared).collect();
    let span = |item: At| (!index.is_script(item)).then(|| (index.line(item), index.line(item)));
    let helpers =
        index.enclosing(tests.clone(), |item| span(item).filter(|_| graph.kind(item) != ItemKind::Test));
    for test in tests {
        if let Some(&helper) = helpers.get(&test) {
            dependencies.link(helper, test, Source::Core);
            continue;
        }
        // The tests among a file's source do not run for those who import from it.
        let is_for_tests = index.top_level(index.file(test)).is_some_and(|top| graph[top].get(key::IS_TEST));
        for import in importers(test).filter(|&import| is_for_tests || graph.kind(import) == "side_effect") {
            let modules = graph.sources(import, E::HAS_IMPORT);
            for top_level in modules.filter_map(|module| index.top_level(index.file(module))) {
                dependencies.link(top_level, test, Source::Core);
            }
        }
    }
}
