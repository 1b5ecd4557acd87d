//! Follows values and failures across functions, from the hops that extractors record in each.

mod defaults;
mod keys;
mod resolutions;
mod values;

use cfdb_core::{EdgeLabel as E, Label as L, Layer, Result, key};

use crate::graph::{At, Graph};
use crate::words::distinct;
use crate::{Ask, Output, Pass, Project, no_inputs, no_questions};
use values::Values;

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Effects,
    reads: &[Layer::Flow, Layer::Entries, Layer::Arguments, Layer::Literals],
    numerous: &[L::PARAM, L::CALL_SITE, L::ARGUMENT, L::LITERAL],
    inputs: no_inputs,
    questions: no_questions,
    derive,
};

/// An entry point with the parameters and fields that it accepts.
struct Entry {
    at: At,
    inputs: Vec<At>,
}

fn derive(graph: &Graph, _: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let values = Values::new(graph);

    // A `main` that is also a command's handler is one way in, and the command knows its inputs.
    let is_command = |&main: &At| {
        graph.kind(main) == "main"
            && graph
                .out(main, E::EXPOSES)
                .flat_map(|handler| graph.sources(handler, E::EXPOSES))
                .any(|other| graph.kind(other) == "cli_command")
    };
    let entries = graph.entries().filter(|entry| !is_command(entry));
    let entries: Vec<Entry> = entries.map(|at| Entry { at, inputs: inputs(graph, at) }).collect();
    out.require_entries(graph);
    for entry in &entries {
        for &input in &entry.inputs {
            out.facts.link(graph[entry.at].id, E::ACCEPTS, graph[input].id);
        }
    }
    let all_inputs = distinct(entries.iter().flat_map(|entry| &entry.inputs).copied());
    // A library's users may read its public fields, but not in a program that the workspace starts.
    let holds_input = values.carriers(&all_inputs);
    for at in graph.all(L::PARAM).chain(graph.all(L::FIELD)) {
        let has_effect = values.has_effect(at) || (values.is_exposed(at) && !holds_input[at]);
        out.facts.add(graph.patch(at).and(key::HAS_EFFECT, has_effect));
    }
    for input in all_inputs.into_iter().filter(|&input| !values.has_effect(input)) {
        let is_slot = |&at: &At| [L::PARAM, L::FIELD].contains(&graph[at].label);
        let end = values.downstream(input).into_iter().rfind(is_slot).unwrap_or(input);
        out.facts.link(graph[input].id, E::ENDS_AT, graph[end].id);
    }

    let unguarded = graph.pairs(E::INVOKES_AT).filter(|&(_, site)| graph[site].get(key::RESULT) != "handled");
    let unguarded =
        unguarded.flat_map(|(caller, site)| graph.out(site, E::CALLS).map(move |to| (caller, to)));
    let handlers =
        entries.iter().flat_map(|entry| graph.out(entry.at, E::EXPOSES).map(move |to| (entry.at, to)));
    for (caller, callee) in distinct(unguarded.chain(handlers)) {
        out.facts.link(graph[caller].id, E::CALLS_UNGUARDED, graph[callee].id);
    }

    resolutions::emit(graph, &values, &entries, &mut out.facts);
    Ok(out)
}

/// What an entry point registers, and the fields of the structs that those are read into.
fn inputs(graph: &Graph, entry: At) -> Vec<At> {
    let mut inputs: Vec<At> = graph.out(entry, E::REGISTERS_PARAM).collect();
    let mut next = 0;
    while let Some(&input) = inputs.get(next) {
        let types = graph.out(input, E::TYPE_OF).filter(|&ty| is_decoded(graph, ty));
        let fields: Vec<At> =
            types.flat_map(|ty| graph.out(ty, E::HAS_FIELD)).filter(|f| !inputs.contains(f)).collect();
        inputs.extend(fields);
        next += 1;
    }
    inputs
}

/// Its fields are filled from outside, unlike those of the state that a handler is also given.
fn is_decoded(graph: &Graph, ty: At) -> bool {
    ["Deserialize", "Args", "Parser", "FromForm"].iter().any(|name| derives(graph, ty, name))
}

fn derives(graph: &Graph, ty: At, name: &str) -> bool {
    let mut texts = graph.out(ty, E::HAS_ATTRIBUTE).map(|attribute| graph[attribute].get(key::TEXT));
    texts.any(|text| text.contains("derive") && crate::words::identifiers(text).any(|word| word == name))
}
