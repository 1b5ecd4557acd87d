//! Names a snapshot by its facts, however they are split into shards.

use cfdb_core::{Facts, Id, Label, jsonl, key};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::db::{Tables, merged};

/// Covers the files and packages, whose checksums name the source, with the gaps and every edge of the base
/// layer. The other nodes follow from those, and are not unpacked for this.
pub(super) fn of(base: &Tables) -> String {
    let (nodes, edges) = rayon::join(|| outline(base), || edge_sum(base));
    let mut hasher = blake3::Hasher::new();
    let mut text = Vec::new();
    // Writing to memory does not fail.
    let _ = jsonl::write(&nodes, &mut text);
    hasher.update(&text).update(&edges.to_le_bytes()).finalize().to_string()
}

fn outline(base: &Tables) -> Facts {
    let mut nodes = Vec::new();
    base.unpack_into(&mut nodes, Label::CRATE, None, None);
    base.unpack_into(&mut nodes, Label::FILE, None, None);
    base.unpack_into(&mut nodes, Label::GAP, None, Some(&[key::MESSAGE.name().to_owned()].into()));
    let mut nodes = merged(nodes);
    nodes.sort_by_cached_key(|node| node.id);
    Facts { nodes, edges: Vec::new() }
}

/// A sum over the distinct edges, so that their order does not count. Ids are hashes already.
fn edge_sum(base: &Tables) -> u128 {
    let of_label = |label: cfdb_core::EdgeLabel| {
        let salt = Id::of(&[label.as_str()]).bits();
        let edges = base.shards().flat_map(|shard| shard.edges(label));
        let hashes = edges
            .map(|edge| ((edge.src.bits() ^ salt) | 1).wrapping_mul(edge.dst.bits().rotate_left(64) | 1));
        let counts = base.shards().flat_map(|shard| shard.edge_counts()).filter(|it| it.0 == label);
        let mut seen = FxHashSet::with_capacity_and_hasher(counts.map(|it| it.1).sum(), Default::default());
        hashes.filter(|hash| seen.insert((hash >> 64) as u64)).fold(0, u128::wrapping_add)
    };
    base.edge_labels().into_par_iter().map(of_label).reduce(|| 0, u128::wrapping_add)
}
