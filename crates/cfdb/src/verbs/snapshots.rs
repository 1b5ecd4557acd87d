//! `snapshots`, `drop` and `dump`.

use std::collections::BTreeSet;
use std::io::Write;

use camino::Utf8Path;
use cfdb_core::store::Needs;
use cfdb_core::{Error, Facts, Layer, Result, Warning, jsonl};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::snapshot::{Context, Origin, SnapshotInfo, Target, Wants};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SnapshotsReply {
    pub snapshots: Vec<SnapshotEntry>,
    /// One for each keyspace that cannot be read.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SnapshotEntry {
    #[serde(flatten)]
    pub snapshot: SnapshotInfo,
    pub project: String,
    pub schema_version: String,
    pub hir: bool,
    /// False if it was made with dependencies missing.
    pub is_complete: bool,
    pub passes: Vec<String>,
    pub nodes: usize,
    pub edges: usize,
}

struct Dump {
    facts: Facts,
    layers: BTreeSet<Layer>,
    project: String,
    warnings: Vec<Warning>,
}

impl Cfdb {
    /// The keyspaces in the db, by name.
    pub fn snapshots(&self) -> Result<SnapshotsReply> {
        let mut reply = SnapshotsReply::default();
        for keyspace in self.context.db.keyspaces() {
            match self.context.db.read_keyspace(&keyspace) {
                Ok(manifest)
                    if self
                        .context
                        .options
                        .project
                        .as_ref()
                        .is_some_and(|_| manifest.project != self.context.project.name) => {}
                Ok(manifest) => {
                    let (nodes, edges) = manifest.counts();
                    reply.snapshots.push(SnapshotEntry {
                        snapshot: SnapshotInfo {
                            keyspace,
                            digest: manifest.digest,
                            rev: manifest.rev,
                            dirty: manifest.dirty,
                        },
                        project: manifest.project,
                        schema_version: super::schema::version(manifest.schema),
                        hir: manifest.hir,
                        is_complete: !manifest.lacks_dependencies,
                        passes: manifest
                            .layers
                            .keys()
                            .filter_map(|layer| layer.pass())
                            .collect::<std::collections::BTreeSet<_>>()
                            .into_iter()
                            .map(str::to_owned)
                            .collect(),
                        nodes: nodes.values().sum(),
                        edges: edges.values().sum(),
                    });
                }
                Err(error) => reply.warnings.push(Warning::new("unreadable_keyspace", error.message)),
            }
        }
        Ok(reply)
    }

    /// Deletes a keyspace, and the facts that only it had.
    pub fn drop_keyspace(&self, keyspace: &str) -> Result<()> {
        self.context.db.drop_keyspace(keyspace)
    }

    /// Writes canonical JSONL: all of a keyspace, or every extractor layer of the working tree.
    pub fn dump(&self, keyspace: Option<&str>, out: &mut impl Write) -> Result<Vec<Warning>> {
        if !self.context.members.is_empty() {
            return Err(crate::snapshot::joined::refuse("a JSONL dump"));
        }
        let Dump { facts, warnings, .. } = all_facts(&self.context, keyspace)?;
        jsonl::write(&facts, out).map_err(|error| Error::io("write", "the dump", error))?;
        Ok(warnings)
    }

    /// Writes one Parquet table for each label and edge, as `out/LABEL/project=NAME/part-0.parquet`.
    /// Each project is written as it is by itself, so that its partitions can be replaced alone.
    pub fn dump_parquet(&self, keyspace: Option<&str>, out: &Utf8Path) -> Result<Vec<Warning>> {
        if keyspace.is_some() && !self.context.members.is_empty() {
            return Err(crate::snapshot::joined::refuse("a keyspace"));
        }
        let mut warnings = Vec::new();
        for context in
            self.context.members.iter().chain(self.context.members.is_empty().then_some(&self.context))
        {
            let dump = all_facts(context, keyspace)?;
            cfdb_store::export_parquet(&dump.facts, &Needs::of_layers(&dump.layers), out, &dump.project)?;
            warnings.extend(dump.warnings);
        }
        Ok(warnings)
    }
}

fn all_facts(context: &Context, keyspace: Option<&str>) -> Result<Dump> {
    context.with_snapshot(Target::of(keyspace), |snapshot| {
        let layers = match snapshot.origin {
            Origin::Keyspace(_) => Wants::layers(snapshot.manifest.layers.keys().copied()),
            _ => Wants::layers(Layer::FROM_SOURCE),
        };
        snapshot.ensure(&layers)?;
        let (facts, project) = (snapshot.whole(&layers.layers)?, snapshot.manifest.project.clone());
        Ok(Dump { facts, layers: layers.layers, project, warnings: snapshot.warnings() })
    })
}
