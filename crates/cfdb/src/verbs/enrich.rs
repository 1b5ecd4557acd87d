//! `enrich`: runs passes, which a query on the working tree also does by itself.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::shard::Shard;
use cfdb_core::{Error, ErrorKind, Layer, Result, Warning, suggest};
use cfdb_enrich::PASSES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::derive::models;
use crate::derive::passes::PassPlan;
use crate::snapshot::{Origin, Snapshot, SnapshotInfo, Target};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EnrichRequest {
    /// By default, all but those that need a model.
    pub passes: Vec<String>,
    /// By default, the working tree.
    pub keyspace: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EnrichReply {
    /// Those asked for and those that they build on.
    pub passes: Vec<EnrichedPass>,
    pub warnings: Vec<Warning>,
    pub snapshot: SnapshotInfo,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EnrichedPass {
    pub name: String,
    /// How many nodes it adds or gives attributes to.
    pub nodes: usize,
    pub edges: usize,
}

impl Cfdb {
    /// Adds the facts of passes to a keyspace, or brings them up to date.
    pub fn enrich(&self, request: &EnrichRequest) -> Result<EnrichReply> {
        let layers = layers_of(&request.passes)?;
        let may_send = layers.contains(&Layer::Labels);
        if may_send && self.context.options.confined {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "a request cannot have source sent to a chat model",
            )
            .with_hint("run `cfdb enrich labels` where the server runs"));
        }
        self.context.with_snapshot(Target::of(request.keyspace.as_deref()), |snapshot| {
            let mut plan = PassPlan::new(snapshot, layers.iter().copied())?;
            layers.iter().try_for_each(|layer| models::require_named(*layer, &plan.config))?;
            plan.may_send = may_send;
            let renewed = plan.run(snapshot)?;
            if matches!(snapshot.origin, Origin::Keyspace(_)) {
                renew_dependents(snapshot, renewed)?;
            }

            let layers: BTreeSet<Layer> = plan.layers().map(|(layer, _)| layer).collect();
            models::require_complete(&snapshot.layer_warnings(&layers))?;
            let mut passes = BTreeMap::<&str, EnrichedPass>::new();
            for (layer, stored) in snapshot.manifest.layers.iter().filter(|(layer, _)| layers.contains(layer))
            {
                let name = layer.pass().unwrap_or_default();
                let pass = passes
                    .entry(name)
                    .or_insert(EnrichedPass { name: name.to_owned(), ..Default::default() });
                let tables = self.context.db.open_layer(stored)?;
                pass.nodes += tables.shards().flat_map(Shard::node_counts).map(|it| it.1).sum::<usize>();
                pass.edges += tables.shards().flat_map(Shard::edge_counts).map(|it| it.1).sum::<usize>();
            }
            let warnings = [snapshot.warnings(), snapshot.layer_warnings(&layers)].concat();
            Ok(EnrichReply { passes: passes.into_values().collect(), warnings, snapshot: snapshot.info() })
        })
    }
}

/// The layers that passes of these names write.
fn layers_of(names: &[String]) -> Result<Vec<Layer>> {
    let known: BTreeSet<&str> = PASSES.iter().filter_map(|pass| pass.layer.pass()).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name.as_str())) {
        let near = suggest::did_you_mean(name, known.iter().copied());
        let hint = format!("{near} The passes are: {}", Vec::from_iter(known).join(", "));
        return Err(Error::new(ErrorKind::Usage, format!("there is no pass `{name}`")).with_hint(hint.trim()));
    }
    let is_named = |layer: &Layer| match names {
        [] => !layer.rests_on_model(),
        _ => names.iter().any(|name| layer.pass() == Some(name)),
    };
    Ok(PASSES.iter().map(|pass| pass.layer).filter(is_named).collect())
}

/// Runs again each pass that a keyspace has and that was made from a renewed layer, so that no
/// fact in it speaks of facts that are gone.
fn renew_dependents(snapshot: &mut Snapshot<'_>, mut stale: BTreeSet<Layer>) -> Result<()> {
    if stale.is_empty() {
        return Ok(());
    }
    let stored: Vec<Layer> = snapshot.manifest.layers.keys().copied().collect();
    for (layer, inputs) in PassPlan::new(snapshot, stored)?.layers() {
        if !inputs.is_disjoint(&stale) {
            stale.insert(layer);
        }
    }
    PassPlan::new(snapshot, stale)?.run(snapshot).map(drop)
}
