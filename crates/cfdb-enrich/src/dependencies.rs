//! Whether a package uses each dependency that its manifest declares.
//!
//! A dependency counts as used if the facts show a use of one of its items, or if any file of the package
//! spells it. The second takes in facades, derives, the input of macros, style sheets and tools' settings.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::schema::GapKind;
use cfdb_core::{EdgeLabel as E, Label as L, Layer, Node, Result, key};

use crate::graph::{At, Graph};
use crate::{Ask, Output, Pass, Project, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Dependencies,
    reads: &[Layer::References],
    numerous: &[],
    inputs,
    questions: no_questions,
    derive,
};

/// How the names of files end that are no source and may load a package, besides a language's settings.
const LOADING: [&str; 8] = [".css", ".scss", ".sass", ".less", ".html", ".sh", ".prisma", "rc"];

fn inputs(project: &Project) -> Result<Vec<String>> {
    Ok(other_files(project).into_iter().flat_map(|path| [project.sources.hash(&path), path]).collect())
}

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let mut used = BTreeSet::new();
    for (user, item) in [E::CALLS, E::USES, E::IMPORTS].into_iter().flat_map(|label| graph.pairs(label)) {
        used.insert((graph[user].get(key::CRATE), graph[item].get(key::CRATE)));
    }
    let (mut out, others) = (Output::default(), other_files(project));
    for package in graph.own(L::CRATE) {
        let (name, manifest) = (graph.name(package), graph[package].get(key::FILE));
        let language = project.languages().of_node(&graph[package]);
        let texts = OnceCell::new();
        let is_spelt = |spelling: &String| {
            let texts = texts.get_or_init(|| texts_of(graph, project, package, &others));
            texts.iter().any(|text| spells(text, spelling))
        };
        let (hiding, mut unsure) = (hiding_gap(graph, package), Vec::new());
        for declared in language.dependencies(manifest, &|path| project.text(path)) {
            let is_seen = declared.is_implied
                || used.contains(&(name, declared.package.as_str()))
                || declared.spellings.iter().any(is_spelt);
            let is_used = is_seen || hiding.is_some();
            unsure.extend((is_used && !is_seen).then(|| declared.name.clone()));
            let node = Node::new(L::DEPENDENCY, graph[package].id.child(&["dependency", &declared.name]));
            let node = node.at(manifest, declared.line, declared.col).and(key::NAME, declared.name);
            out.facts.add(node.and(key::CRATE, name).and(key::IS_USED, is_used));
        }
        if let Some(gap) = hiding.filter(|_| !unsure.is_empty()) {
            let (place, unsure) = (graph.location(gap), unsure.join(", "));
            let message =
                format!("`{name}` has code that is not read (see {place}), so these count as used: {unsure}");
            out.warn("unread_code", message);
        }
    }
    Ok(out)
}

/// A gap in a package of which not even the words are known, such as generated code or an absent submodule.
fn hiding_gap(graph: &Graph, package: At) -> Option<At> {
    let folder = Utf8Path::new(graph[package].get(key::FILE)).parent()?;
    graph.all(L::GAP).find(|&gap| {
        let (gap, is_own) = (&graph[gap], graph[gap].get(key::CRATE) == graph.name(package));
        match GapKind::of(gap) {
            Some(GapKind::GeneratedFile | GapKind::UnreadableFile) => is_own,
            Some(GapKind::SkippedFile) if gap.get(key::NAMES).is_empty() => {
                is_own
                    || gap.get(key::CRATE).is_empty() && Utf8Path::new(gap.get(key::FILE)).starts_with(folder)
            }
            _ => false,
        }
    })
}

/// The text of each file that could use a package's dependencies.
fn texts_of(graph: &Graph, project: &Project, package: At, others: &[String]) -> Vec<String> {
    let spec = project.languages().of_node(&graph[package]).spec();
    let folder = Utf8Path::new(graph[package].get(key::FILE)).parent().unwrap_or(Utf8Path::new(""));
    let files = graph.all(L::FILE).map(|it| (it, graph[it].get(key::PATH)));
    let source = files.chain(graph.all(L::GAP).map(|it| (it, graph[it].get(key::FILE))));
    let is_list = |path: &str| {
        let name = Utf8Path::new(path).file_name().unwrap_or_default();
        spec.manifests.contains(&name) || name.contains("lock")
    };
    let mut paths = BTreeSet::new();
    if spec.needs_declared_dependencies {
        paths.extend(
            source.filter(|&(it, _)| graph[it].get(key::CRATE) == graph.name(package)).map(|it| it.1),
        );
    } else {
        // The packages below it can load what it has installed.
        paths
            .extend(source.map(|it| it.1).chain(others.iter().map(String::as_str).filter(|it| !is_list(it))));
        paths.retain(|path| Utf8Path::new(path).starts_with(folder));
    }
    paths.into_iter().filter_map(|path| project.text(path)).collect()
}

/// Whether a text holds a spelling, and not as the tail of a longer name or path.
fn spells(text: &str, spelling: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(spelling).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + spelling.len()..]);
        let runs_on = spelling.ends_with(is_name) && after.starts_with(is_name);
        !runs_on && !before.strip_suffix("::").unwrap_or(before).ends_with(is_name)
    })
}

/// The settings, lock files, style sheets and the like in the tree, sorted.
fn other_files(project: &Project) -> Vec<String> {
    let settings = project.languages().iter().flat_map(|language| language.spec().settings_endings);
    let endings = Vec::from_iter(settings.chain(&LOADING).copied());
    project.files(|path| !path.starts_with(".cfdb/") && endings.iter().any(|ending| path.ends_with(ending)))
}

#[cfg(test)]
mod tests {
    use super::spells;

    #[test]
    fn a_spelling_is_a_whole_name_at_the_start_of_a_path() {
        assert!(spells("let x = ::time::now();", "time::") && spells("use time as t;", "use time"));
        assert!(!spells("std::time::Instant", "time::") && !spells("runtime::spawn", "time::"));
        assert!(!spells("from 'react-dom'", "react") && spells("from 'react/jsx'", "react"));
    }
}
