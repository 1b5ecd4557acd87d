//! Drops what lies in excluded files. An extractor still reads those to bind names, and an item there that
//! other code uses stays, as a bare target.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::shard::{FileShards, Shard, ShardId, ShardStore};
use cfdb_core::store::IdSet;
use cfdb_core::{Id, Label, Result, key};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::workspace::config::Config;

/// Replaces each shard that mentions something excluded.
pub(super) fn exclude(files: &mut [FileShards], store: &ShardStore, config: &Config) -> Result<()> {
    if config.settings.exclude.is_empty() {
        return Ok(());
    }
    let ids: Vec<ShardId> = files.iter().flat_map(FileShards::ids).collect();
    let shards: Vec<Arc<Shard>> = ids.par_iter().map(|&id| store.get(id)).collect::<Result<_>>()?;
    let nodes: Vec<(Id, Label)> = shards.par_iter().flat_map_iter(|it| excluded_nodes(it, config)).collect();
    let excluded: FxHashMap<Id, Label> = nodes.into_iter().collect();
    let is_touched = |(_, shard): &(&ShardId, &Arc<Shard>)| shard.ids().any(|id| excluded.contains_key(&id));
    let touched: Vec<_> = ids.par_iter().zip(&shards).filter(is_touched).collect();

    let edges = touched.iter().flat_map(|(_, it)| it.edge_counts().flat_map(|(label, _)| it.edges(label)));
    let can_stay = |id: &Id| {
        matches!(excluded.get(id), Some(&(Label::ITEM | Label::MODULE | Label::FIELD | Label::VARIANT)))
    };
    let used: IdSet =
        edges.filter(|it| !excluded.contains_key(&it.src)).map(|it| it.dst).filter(can_stay).collect();
    let stays = |id: Id| !excluded.contains_key(&id) || used.contains(&id);
    let rewrite = |&(id, shard): &(&ShardId, &Arc<Shard>)| {
        if !shard.ids().any(stays) {
            return Ok((*id, None));
        }
        let mut facts = shard.unpack();
        facts.nodes.retain(|node| stays(node.id));
        facts.edges.retain(|edge| !excluded.contains_key(&edge.src) && stays(edge.dst));
        Ok((*id, Some(store.put_one(facts, true)?)))
    };
    let rewritten: Vec<(ShardId, Option<ShardId>)> =
        touched.par_iter().map(rewrite).collect::<Result<_>>()?;
    let rewritten: FxHashMap<_, _> = rewritten.into_iter().collect();
    for file in files {
        file.0.retain(|_, id| rewritten.get(id).is_none_or(|new| new.map(|new| *id = new).is_some()));
    }
    Ok(())
}

fn excluded_nodes(shard: &Shard, config: &Config) -> Vec<(Id, Label)> {
    let mut labels: BTreeSet<Label> = shard.node_counts().map(|(label, _)| label).collect();
    labels.remove(&Label::CRATE);
    let (mut found, mut verdicts) = (Vec::new(), FxHashMap::default());
    for label in labels {
        for row in shard.rows(label) {
            let file = row.text(if label == Label::FILE { key::PATH } else { key::FILE }).unwrap_or_default();
            if *verdicts.entry(file).or_insert_with(|| config.excludes(file)) {
                found.push((row.id(), label));
            }
        }
    }
    found
}
