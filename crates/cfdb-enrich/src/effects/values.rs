//! Where each value can get to, and whether it matters there.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::derives;
use crate::graph::{At, Graph, Links};
use crate::words::sorted;

/// Derives that read every field and send it out of the program, or compare by it.
const READING_DERIVES: &[&str] =
    &["Serialize", "Encode", "Message", "Insertable", "Error", "Display", "Template", "Hash", "Ord"];

type Hops = Vec<(At, At)>;

pub(super) struct Values {
    forward: Links,
    effective: Vec<bool>,
    exposed: Vec<bool>,
}

impl Values {
    pub fn new(graph: &Graph) -> Self {
        let hops = graph.pairs(E::FLOWS_TO).chain(graph.pairs(E::PASSED_TO));
        let mut hops: Vec<(At, At)> = hops.filter(|&(from, _)| graph[from].label != L::CALL_SITE).collect();
        for (declared, implementation) in graph.pairs(E::DISPATCHES_TO) {
            let params = |function| {
                sorted(
                    graph.out(function, E::HAS_PARAM).map(|param| (graph[param].get(key::POSITION), param)),
                )
            };
            hops.extend(params(declared).into_iter().zip(params(implementation)).map(|(a, b)| (a.1, b.1)));
        }
        // A read by a test does not make a field matter to the program.
        hops.retain(|&(from, to)| graph[from].get(key::IS_TEST) || !graph[to].get(key::IS_TEST));
        let (certain, possible) = unbound_reads(graph);
        hops.extend(certain);
        let forward = Links::new(graph.len(), hops.clone());
        hops.extend(possible);

        let labels = [L::BINDING, L::FLOW, L::PARAM, L::FIELD];
        let sinks =
            labels.into_iter().flat_map(|label| graph.all(label)).filter(|&at| is_sink(graph, &forward, at));
        let backward = Links::new(graph.len(), hops.into_iter().map(|(from, to)| (to, from)).collect());
        let exposed = backward.mark(graph.all(L::FIELD).filter(|&field| is_public(graph, field)));
        Self { effective: backward.mark(sinks), exposed, forward }
    }

    /// It gets to a field that the users of a published library can read.
    pub fn is_exposed(&self, at: At) -> bool {
        self.exposed[at]
    }

    /// It matters to the workspace's own code.
    pub fn has_effect(&self, at: At) -> bool {
        self.effective[at]
    }

    /// Every binding, hop, parameter and field that a value gets to, nearest first.
    pub fn downstream(&self, at: At) -> Vec<At> {
        self.forward.reach([at])
    }

    /// Whether each node holds the value of any of these.
    pub fn carriers(&self, origins: &[At]) -> Vec<bool> {
        self.forward.mark(origins.iter().copied())
    }

    pub fn next(&self, at: At) -> impl Iterator<Item = At> {
        self.forward.from(at)
    }
}

/// Hops to the reads of fields of values of unknown type: those from the only field with the name
/// that is read, and those from one of several.
fn unbound_reads(graph: &Graph) -> (Hops, Hops) {
    let mut by_name = BTreeMap::<&str, (Vec<At>, Vec<At>)>::new();
    for binding in graph.all(L::BINDING).filter(|&at| graph.kind(at) == "field" && graph.is_production(at)) {
        if graph.sources(binding, E::PASSED_TO).next().is_none() {
            by_name.entry(graph.name(binding)).or_default().1.push(binding);
        }
    }
    for field in graph.all(L::FIELD) {
        if let Some((fields, _)) = by_name.get_mut(graph.name(field)) {
            fields.push(field);
        }
    }
    let (mut certain, mut possible) = (Hops::new(), Hops::new());
    for (fields, reads) in by_name.values() {
        if let [field] = fields[..] {
            certain.extend(reads.iter().map(|&read| (field, read)));
        } else {
            // The first read stands for all, so that the hops stay linear.
            possible.extend(fields.iter().map(|&field| (field, reads[0])));
            possible.extend(reads.iter().map(|&read| (reads[0], read)));
        }
    }
    (certain, possible)
}

/// The value has an effect here, or goes where it cannot be followed.
fn is_sink(graph: &Graph, forward: &Links, at: At) -> bool {
    let is_dead_end = forward.from(at).next().is_none();
    match graph[at].label {
        L::BINDING => graph[at].get(key::IS_CONSUMED),
        L::FLOW => is_dead_end || !matches!(graph.kind(at), "assignment" | "destructure" | "argument"),
        // A receiver chooses the method, and a guard matters by being dropped. A parameter that goes
        // nowhere, not even to a binding, is in a body that was not read, unless its name says so.
        L::PARAM => {
            let name = graph.name(at);
            graph[at].get(key::IS_RECEIVER) || is_guard(graph, at) || (is_dead_end && !name.starts_with('_'))
        }
        _ => {
            let holders = graph.sources(at, E::HAS_FIELD);
            let mut owners = holders.flat_map(|holder| graph.sources(holder, E::HAS_VARIANT).chain([holder]));
            is_guard(graph, at) || owners.any(|owner| is_read_whole(graph, owner))
        }
    }
}

fn is_public(graph: &Graph, field: At) -> bool {
    let enums = graph.sources(field, E::HAS_FIELD).flat_map(|variant| graph.sources(variant, E::HAS_VARIANT));
    let structs = graph.sources(field, E::HAS_FIELD).filter(|_| graph[field].get(key::VISIBILITY) == "pub");
    let mut exported = enums.chain(structs).filter(|&owner| graph[owner].get(key::IS_EXPORTED));
    exported.any(|owner| graph.out(owner, E::IN_CRATE).any(|package| graph[package].get(key::IS_PUBLISHED)))
}

fn is_guard(graph: &Graph, at: At) -> bool {
    let ty = graph[at].get(key::TYPE_NORMALIZED);
    !ty.starts_with('&')
        && ["Guard", "PhantomData", "Permit", "TempDir", "Sender", "Handle"]
            .iter()
            .any(|name| ty.contains(name))
}

/// Something may read the type's fields without naming them. Structural typing always allows that.
fn is_read_whole(graph: &Graph, ty: At) -> bool {
    let is_foreign = graph.out(ty, E::HAS_ATTRIBUTE).any(|attribute| graph.name(attribute) == "repr");
    graph[ty].label == L::ITEM
        && (graph[ty].get(key::IS_STRUCTURAL)
            || is_foreign
            || READING_DERIVES.iter().any(|name| derives(graph, ty, name)))
}
