//! Where comments and attributes turn off the lints of other tools.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::Allowance;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, Result, key};
use cfdb_extract::Ordinals;

use crate::graph::{At, Graph, Links};
use crate::{Ask, Output, Pass, Project, no_inputs, no_questions};

/// The base layer has a checksum of each file and manifest that this reads.
pub(crate) const PASS: Pass = Pass {
    layer: Layer::Allowances,
    reads: &[],
    numerous: &[],
    inputs: no_inputs,
    questions: no_questions,
    derive,
};

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let read = |at: At, path: &str| {
        let language = project.languages().of_node(&graph[at]);
        project.text(path).map(|source| language.allowances(path, &source)).unwrap_or_default()
    };
    let paths = graph.all(L::FILE).map(|file| (file, graph.node(file).get(key::PATH)));
    let mut by_file = BTreeMap::from_iter(paths.map(|(file, path)| (path, read(file, path))));

    let whole = |it: &Allowance| Allowance { lints: it.lints.clone(), lines: 1..=u32::MAX };
    let mut inherited = Vec::new();
    for package in graph.own(L::CRATE) {
        for allowance in read(package, graph[package].get(key::FILE)) {
            let files = graph.sources(package, E::IN_CRATE).map(|it| graph.node(it).get(key::PATH));
            inherited.extend(files.filter(|path| !path.is_empty()).map(|path| (path, whole(&allowance))));
        }
    }
    // An attribute of a module holds for the files of the modules inside it too.
    let inward =
        Links::new(graph.len(), graph.pairs(E::IN_MODULE).map(|(inner, outer)| (outer, inner)).collect());
    for (module, attribute) in graph.pairs(E::HAS_ATTRIBUTE).filter(|&(it, _)| graph[it].label == L::MODULE) {
        let (path, line) = (graph[attribute].get(key::FILE), graph[attribute].get(key::LINE));
        let covers = |it: &&Allowance| u32::try_from(line).is_ok_and(|line| it.lines.contains(&line));
        for allowance in by_file.get(path).into_iter().flatten().filter(covers) {
            let inside = inward.reach([module]).into_iter().filter(|&it| graph[it].label == L::ITEM);
            let files = BTreeSet::from_iter(inside.map(|it| graph.node(it).get(key::FILE)));
            inherited.extend(files.into_iter().filter(|it| *it != path).map(|it| (it, whole(allowance))));
        }
    }
    for (path, allowance) in inherited {
        let known = by_file.entry(path).or_default();
        if !known.contains(&allowance) {
            known.push(allowance);
        }
    }

    let (mut out, mut ordinals) = (Output::default(), Ordinals::default());
    for (path, allowances) in by_file {
        for Allowance { lints, lines } in allowances {
            let names = if lints.is_empty() { vec!["*".to_owned()] } else { lints };
            let id = ordinals.next(Id::of(&[L::ALLOWANCE.as_str(), path]), &[&names.join(" ")]);
            let node = Node::new(L::ALLOWANCE, id).at(path, *lines.start(), 1);
            out.facts.add(node.and(key::END_LINE, *lines.end()).and(key::NAMES, names));
        }
    }
    Ok(out)
}
