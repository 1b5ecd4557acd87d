//! Names a snapshot by its facts, however they are split into shards.

use cfdb_core::{Facts, Label, jsonl, key, shard};
use rayon::prelude::*;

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

fn edge_sum(base: &Tables) -> u128 {
    let shards = Vec::from_iter(base.shards());
    let sums = base.edge_labels().into_par_iter().map(|label| shard::edge_sum(&shards, label));
    sums.reduce(|| 0, u128::wrapping_add)
}
