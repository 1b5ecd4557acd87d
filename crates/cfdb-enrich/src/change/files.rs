//! Widens to whole packages for the changes that no item shows: settings, data and module attributes.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::lock::Lock;
use super::web::{Source, Web};
use super::{Side, touched};
use crate::graph::{At, Graph};

/// The starts of the names of files that say how everything below their folder is built or tested.
const CARGO_SETTINGS: &[&str] =
    &["Cargo.toml", "Cargo.lock", "rust-toolchain", "config.toml", "nextest.toml"];
#[rustfmt::skip]
const NPM_SETTINGS: &[&str] = &[
    "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-", "yarn.lock", "bun.lock", "tsconfig",
    "jsconfig", ".npmrc", ".nvmrc", ".babelrc", ".swcrc", ".mocharc", "babel.config.", "jest.config.",
    "vite.config.", "vitest.config.", "vitest.workspace.", "playwright.config.",
];
const TEST_FOLDERS: &[&str] = &[
    "tests",
    "test",
    "__tests__",
    "__snapshots__",
    "snapshots",
    "testdata",
    "fixtures",
    "__fixtures__",
    "benches",
];
const PROSE: &[&str] = &["md", "mdx", "rst", "adoc"];
const NOTICES: &[&str] =
    &["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "NOTICE", "README", "CHANGELOG", "AUTHORS", "CODEOWNERS"];

pub(super) fn add(web: &mut Web, old: &Graph, files: &[String], now: &Side, then: &Side) {
    let graph = web.graph;
    let code: BTreeSet<&str> =
        code_files(graph).chain(code_files(old)).map(|file| file.get(key::PATH)).collect();
    let mut data = Vec::new();
    for file in files.iter().map(Utf8Path::new) {
        if code.contains(file.as_str()) {
            // A runner swaps in a mock that nothing imports.
            if file.iter().any(|folder| folder == "__mocks__") {
                let users = owners(graph, file).into_iter().map(|package| web.tests_of(package)).collect();
                widen(web, file.as_str(), Source::File, users);
            }
        } else if let Some(packages) = governed(graph, file) {
            settings(web, file, packages, now, then);
        } else {
            data.push(file);
        }
    }
    data_files(web, &data, now);
    runner_scripts(web, now);

    for module in graph.own(L::MODULE) {
        let before = old.place(graph[module].id).map(|before| touched::attributes(old, before));
        if before.is_some_and(|before| before != touched::attributes(graph, module)) {
            let users = Vec::from_iter(web.package(module));
            widen(web, &format!("attributes of {}", graph.qname(module)), Source::Core, users);
        }
    }
}

fn code_files<'a>(graph: &Graph<'a>) -> impl Iterator<Item = &'a cfdb_core::Node> {
    graph.all(L::FILE).map(|file| graph.node(file)).filter(|file| !file.get(key::PATH).ends_with(".json"))
}

/// If the file holds settings, the packages that they apply to.
fn governed(graph: &Graph, file: &Utf8Path) -> Option<Vec<At>> {
    let (name, mut folder) = (file.file_name()?, file.parent()?);
    let is_cargo = CARGO_SETTINGS.iter().any(|start| name.starts_with(start));
    if matches!(name, "config.toml" | "nextest.toml") {
        folder = folder.parent().filter(|_| folder.ends_with(".cargo") || folder.ends_with(".config"))?;
    } else if !is_cargo && !NPM_SETTINGS.iter().any(|start| name.starts_with(start)) {
        return None;
    }
    let fits = |&package: &At| (graph[package].get(key::LANGUAGE) == "rust") == is_cargo;
    let is_below = |&package: &At| {
        folder.starts_with("..") || Utf8Path::new(graph[package].get(key::FILE)).starts_with(folder)
    };
    let below: Vec<At> = graph.own(L::CRATE).filter(fits).filter(is_below).collect();
    // A manifest of no package here is a fixture's, or that of a dependency by path.
    Some(below).filter(|below| !below.is_empty())
}

fn settings(web: &mut Web, file: &Utf8Path, mut packages: Vec<At>, now: &Side, then: &Side) {
    let (after, before) = ((now.read)(file.as_str()), (then.read)(file.as_str()));
    if let (Some(after), Some(before)) = (&after, &before) {
        let is_same = match file.extension() {
            Some("toml") => {
                toml::from_str::<toml::Table>(after).is_ok_and(|after| toml::from_str(before) == Ok(after))
            }
            Some("json") => {
                let [after, before] =
                    [after, before].map(|text| serde_json::from_str::<serde_json::Value>(text).ok());
                after.is_some() && after == before
            }
            _ => after == before,
        };
        if is_same {
            return;
        }
        if let (true, Ok(after), Ok(before)) =
            (file.ends_with("Cargo.lock"), toml::from_str::<Lock>(after), toml::from_str::<Lock>(before))
        {
            packages.retain(|&package| after.differs_for(&before, web.graph.name(package)));
        }
    }
    widen(web, file.as_str(), Source::Manifest, packages);
}

/// A data file concerns each package whose code spells its name, and the one that it lies in.
fn data_files(web: &mut Web, data: &[&Utf8Path], now: &Side) {
    let graph = web.graph;
    let code =
        graph.all(L::FILE).filter(|&file| !data.is_empty() && !graph[file].get(key::PATH).ends_with(".json"));
    let texts: Vec<(At, String)> =
        code.filter_map(|file| Some((file, (now.read)(graph[file].get(key::PATH))?))).collect();
    let is_quote = |c: char| matches!(c, '"' | '\'' | '`');
    let spelled: Vec<(At, BTreeSet<&str>)> = texts
        .iter()
        .map(|(file, text)| {
            let code = text
                .lines()
                .filter(|line| !["//", "*", "/*"].iter().any(|mark| line.trim_start().starts_with(mark)));
            (
                *file,
                code.flat_map(|line| line.split(is_quote))
                    .filter_map(|quoted| quoted.rsplit('/').next())
                    .collect(),
            )
        })
        .collect();

    for &file in data {
        let name = file.file_name().unwrap_or_default();
        let is_for_tests =
            file.iter().any(|folder| TEST_FOLDERS.contains(&folder)) || name.ends_with(".snap");
        let is_prose = file.extension().is_some_and(|extension| PROSE.contains(&extension))
            || NOTICES.iter().any(|start| name.starts_with(start))
            || file.starts_with("docs");
        let is_tooling = file.iter().any(|part| {
            part.starts_with('.') && part != ".." && part != ".sqlx" && !part.starts_with(".env")
        });
        let is_inert =
            (is_prose || is_tooling) && !is_for_tests && !file.iter().any(|folder| folder == "src");

        let naming = spelled.iter().filter(|(_, names)| names.contains(name));
        let mut users: Vec<(At, bool)> = naming
            .filter_map(|&(code, _)| Some((web.package(code)?, graph[code].get(key::IS_TEST))))
            .collect();
        users.extend(
            owners(graph, file).into_iter().filter(|_| !is_inert).map(|package| (package, is_for_tests)),
        );
        let users = users
            .into_iter()
            .map(|(package, only_tests)| if only_tests { web.tests_of(package) } else { package });
        let users = users.collect();
        widen(web, file.as_str(), Source::File, users);
    }
}

/// Tests depend on their runner's settings where those are code, and on the set-up files named there.
fn runner_scripts(web: &mut Web, now: &Side) {
    let graph = web.graph;
    let scripts = || code_files(graph).map(|file| file.get(key::PATH)).filter(|path| !path.ends_with(".rs"));
    let manifests = graph
        .own(L::CRATE)
        .map(|package| graph[package].get(key::FILE))
        .filter(|file| file.ends_with(".json"));
    for settings in scripts().chain(manifests).map(Utf8Path::new) {
        let Some(packages) = governed(graph, settings) else { continue };
        let text = (now.read)(settings.as_str()).unwrap_or_default();
        let lists = ["setupFiles", "globalSetup", "globalTeardown"]
            .into_iter()
            .flat_map(|key| text.match_indices(key));
        let values = lists.filter_map(|(at, _)| text[at..].split([']', '}']).next());
        let named = values.flat_map(|value| value.split(['"', '\'']).skip(1).step_by(2));
        let named: Vec<&str> =
            named.map(|path| path.trim_start_matches("<rootDir>/").trim_start_matches("./")).collect();
        let is_named = |script: &&str| {
            let script = Utf8Path::new(script);
            script == settings
                || named
                    .iter()
                    .any(|path| script.ends_with(path) || script.with_extension("").ends_with(path))
        };
        let items: Vec<At> = scripts().filter(is_named).flat_map(|script| web.items_in(script)).collect();
        for package in packages {
            let its_tests = web.tests_of(package);
            items.iter().for_each(|&item| web.link(its_tests, item, Source::Manifest));
        }
    }
}

/// The innermost packages around a file. Any package may read one that lies in none, or in a mere
/// root of others.
fn owners(graph: &Graph, file: &Utf8Path) -> Vec<At> {
    let folder =
        |package: At| Utf8Path::new(graph[package].get(key::FILE)).parent().unwrap_or(Utf8Path::new(""));
    let holds_code = |package: At| {
        graph
            .sources(package, E::IN_CRATE)
            .any(|at| graph[at].label == L::FILE && graph[at].get(key::PATH).contains('/'))
    };
    let around =
        || graph.own(L::CRATE).filter(|&package| file.starts_with(folder(package)) && holds_code(package));
    match around().map(|package| folder(package).as_str().len()).max() {
        Some(depth) => around().filter(|&package| folder(package).as_str().len() == depth).collect(),
        None => graph.own(L::CRATE).collect(),
    }
}

fn widen(web: &mut Web, label: &str, source: Source, users: Vec<At>) {
    let (hub, _) = web.hub("file", label, label);
    web.start(hub, source);
    users.into_iter().for_each(|user| web.link(user, hub, Source::Passing));
}
