use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use cfdb_core::{Error, ErrorKind, Label, Layer, Result, Warning, key, schema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::db::{self, Manifest};
use crate::snapshot::{Origin, SnapshotInfo, Target, Wants, extraction, indexed, joined, outside};
use crate::workspace::projects;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExtractRequest {
    /// By default `cfdb_<project>_<sha12>_<major>_<minor>`.
    pub keyspace: Option<String>,
    /// A revision or `URL@SHA` to read instead of the working tree.
    pub rev: Option<String>,
    /// JSONL files of facts to store, instead of reading any source.
    #[schemars(with = "Vec<String>")]
    pub facts: Vec<Utf8PathBuf>,
    /// SCIP indexes of the working tree, which take the place of the extractors of their languages.
    #[schemars(with = "Vec<String>")]
    pub scip: Vec<Utf8PathBuf>,
    /// With `scip`, run no extractor for the other languages.
    pub scip_only: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExtractReply {
    pub snapshot: SnapshotInfo,
    /// How many facts of each label there are.
    pub nodes: BTreeMap<String, usize>,
    pub edges: BTreeMap<String, usize>,
    pub warnings: Vec<Warning>,
}

impl Cfdb {
    /// Stores a snapshot with every extractor layer under a keyspace.
    pub fn extract(&self, request: &ExtractRequest) -> Result<ExtractReply> {
        request.keyspace.as_deref().map(db::check_name).transpose()?;
        if !self.context.members.is_empty() {
            return Err(joined::refuse("`extract`"));
        }
        if !request.scip.is_empty() || request.scip_only {
            return self.store_indexes(request);
        }
        if !request.facts.is_empty() {
            return self.store_facts(request);
        }
        self.context.with_snapshot(
            request.rev.as_deref().map_or(Target::WorkingTree, Target::Revision),
            |snapshot| {
                snapshot.ensure(&Wants { layers: Layer::FROM_SOURCE.into(), roots: None })?;
                let mut manifest = snapshot.manifest.clone();
                // Which passes have run on a tree depends on the queries before; a keyspace does not.
                manifest.layers.retain(|layer, _| layer.is_extracted());
                if let Origin::Revision(revision, _) = &snapshot.origin
                    && let Some(name) =
                        revision.remote_name.as_deref().filter(|_| self.context.options.project.is_none())
                {
                    manifest.project = projects::plain(name);
                }
                let mut warnings = snapshot.warnings();
                let others = manifest.gaps.iter().filter(|gap| !gap.is_blocking);
                warnings.extend(others.map(db::Gap::warning));
                self.publish(&self.context.db.lock()?, manifest, request.keyspace.as_deref(), warnings)
            },
        )
    }

    fn store_indexes(&self, request: &ExtractRequest) -> Result<ExtractReply> {
        if request.scip.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "--scip-only needs an index, given with --scip"));
        }
        if request.rev.is_some() || !request.facts.is_empty() {
            let message = "--scip reads the working tree, so it takes neither --rev nor --facts";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let (manifest, lock) = indexed::extract(&self.context, &request.scip, request.scip_only)?;
        let warnings =
            manifest.warnings.iter().cloned().chain(manifest.gaps.iter().map(db::Gap::warning)).collect();
        self.publish(&lock, manifest, request.keyspace.as_deref(), warnings)
    }

    fn store_facts(&self, request: &ExtractRequest) -> Result<ExtractReply> {
        if request.rev.is_some() || self.context.options.hir {
            return Err(Error::new(
                ErrorKind::Usage,
                "--facts reads no source, so it takes neither --rev nor --hir",
            ));
        }
        let paths = request.facts.iter().map(|path| self.context.admit_file(path, "jsonl"));
        let facts = outside::read(&paths.collect::<Result<Vec<_>>>()?)?;
        let files = facts.nodes_of(Label::FILE).filter(|file| !file.get(key::CHECKSUM).is_empty());
        let inputs: cfdb_core::Inputs =
            files.map(|file| (file.get(key::PATH).to_owned(), file.get(key::CHECKSUM).to_owned())).collect();
        let lock = self.context.db.lock()?;
        let mut manifest = extraction::store(&self.context, facts)?;
        if inputs.is_empty() {
            // With no checksums in it, the base layer does not vouch for the others.
            let contents = manifest.layers.values().map(|layer| layer.content().to_string());
            manifest.digest = blake3::hash(contents.collect::<String>().as_bytes()).to_string();
        }
        (manifest.inputs, manifest.dirty) = (inputs, true);
        let warnings = manifest.gaps.iter().map(db::Gap::warning).collect();
        self.publish(&lock, manifest, request.keyspace.as_deref(), warnings)
    }

    fn publish(
        &self,
        lock: &db::WriteLock,
        mut manifest: Manifest,
        keyspace: Option<&str>,
        warnings: Vec<Warning>,
    ) -> Result<ExtractReply> {
        let keyspace = keyspace.map_or_else(|| default_name(&manifest), str::to_owned);
        for layer in manifest.layers.values_mut() {
            *layer = self.context.db.write_objects(lock, layer)?;
        }
        let (nodes, edges) = manifest.counts();
        // Extracting the same source again keeps what `enrich` has added since, unless that is damaged.
        if let Some(earlier) = self
            .context
            .db
            .read_keyspace(&keyspace)
            .ok()
            .filter(|earlier| earlier.extracted().eq(manifest.extracted()) && earlier.rev == manifest.rev)
        {
            let is_whole =
                |stored: &db::StoredLayer| stored.objects().all(|hash| self.context.db.verify(hash).is_ok());
            manifest.layers.extend(
                earlier
                    .layers
                    .into_iter()
                    .filter(|(layer, stored)| !layer.is_extracted() && is_whole(stored)),
            );
        }
        self.context.db.write_keyspace(lock, &keyspace, &manifest)?;
        let Manifest { digest, rev, dirty, .. } = manifest;
        Ok(ExtractReply { snapshot: SnapshotInfo { keyspace, digest, rev, dirty }, nodes, edges, warnings })
    }
}

/// Only a whole snapshot of exactly a commit takes that commit's name.
fn default_name(manifest: &Manifest) -> String {
    let short = |hash: &str| hash.chars().take(12).collect::<String>();
    let source = match (manifest.dirty, manifest.lacks_dependencies || manifest.is_partial) {
        (false, false) => short(&manifest.rev),
        (true, _) => format!("dirty_{}", short(&manifest.digest)),
        (false, true) => format!("partial_{}", short(&manifest.rev)),
    };
    let (major, minor) = schema::VERSION;
    format!("cfdb_{}_{source}_{major}_{minor}{}", manifest.project, if manifest.hir { "_hir" } else { "" })
}
