//! A store that has come to hold some facts by random updates in place.

use cfdb_core::store::{Needs, StoreBackend};
use cfdb_core::{Edge, Facts, Node, key};
use cfdb_store::Store;
use fastrand::Rng;

use crate::updates::update;

pub fn store(rng: &mut Rng, last: &Facts, needs: &Needs) -> Store {
    let mut old = Facts::default();
    let mut store = Store::load(&[], needs).unwrap();
    for (at, new) in [variant(rng, last), variant(rng, last), last.clone()].into_iter().enumerate() {
        let is_in_place;
        (store, is_in_place) = update(store, &old, &new);
        assert_eq!(is_in_place, at > 0);
        old = new;
    }
    store
}

/// The facts, with a few nodes and edges missing, changed or added.
fn variant(rng: &mut Rng, facts: &Facts) -> Facts {
    let mut variant = facts.clone();
    for node in &facts.nodes {
        let twin = node.id.child(&[&rng.u8(..2).to_string()]);
        match rng.u8(..20) {
            0 => variant.nodes.retain(|other| other.id != node.id),
            1 => variant.nodes.push(Node::patch(node.label, node.id).and(key::LINE, rng.u32(..5))),
            2 => {
                variant.nodes.push(Node { id: twin, ..node.clone() });
                let moved = |id| if id == node.id { twin } else { id };
                let edges = facts.edges.iter().filter(|edge| [edge.src, edge.dst].contains(&node.id));
                variant.edges.extend(edges.map(|it| Edge { src: moved(it.src), dst: moved(it.dst), ..*it }));
            }
            3 => variant.edges.retain(|edge| edge.src != node.id || rng.bool()),
            _ => {}
        }
    }
    variant
}
