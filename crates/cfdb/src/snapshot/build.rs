//! Finds a tree's stored layers, and builds those that are wanted and missing.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Facts, Id, Layer, Result, Sources, Warning};

use super::{Origin, Snapshot, Wants};
use crate::db::{self, Manifest, WriteLock, build_id};
use crate::snapshot::extraction;
use crate::workspace::languages;

impl Snapshot<'_> {
    /// Adds a pass's layer, or replaces it, and saves the manifest.
    pub fn put_layer(
        &mut self,
        layer: Layer,
        key: String,
        facts: Facts,
        warnings: Vec<Warning>,
    ) -> Result<()> {
        let lock = self.context.db.lock()?;
        let mut stored = db::StoredLayer { key, warnings, ..self.context.db.pack_layer(facts, true)? };
        if matches!(self.origin, Origin::Keyspace(_)) {
            stored = self.context.db.write_objects(&lock, &stored)?;
        }
        // Another process may have added a layer of its own, or replaced the keyspace.
        let latest = match &self.origin {
            Origin::Keyspace(name) => Some(self.context.db.read_keyspace(name)?),
            _ => db::read_sealed::<Manifest>(&self.tree_path()).filter(|_| !self.is_healing),
        };
        match latest {
            Some(latest) if latest.has_base_of(&self.manifest) => self.adopt(latest),
            Some(_) if matches!(self.origin, Origin::Keyspace(_)) => {
                return Err(Error::new(ErrorKind::Snapshot, "the keyspace was replaced meanwhile"));
            }
            _ => {}
        }
        self.manifest.layers.insert(layer, stored);
        self.save(&lock)
    }

    /// Takes the declared entry points out of their layer, puts these in under their key, and saves the manifest.
    pub fn amend_entries(&mut self, declared: Option<(String, Facts, Vec<Warning>)>) -> Result<()> {
        let lock = self.context.db.lock()?;
        let layer = self.manifest.layers.entry(Layer::Entries).or_default();
        if !std::mem::take(&mut layer.key).is_empty() {
            layer.shards.pop();
            layer.warnings.clear();
        }
        if let Some((key, facts, warnings)) = declared {
            layer.shards.push(self.context.db.shards.put_one(facts, true)?);
            (layer.key, layer.warnings) = (key, warnings);
        }
        self.save(&lock)
    }

    /// Takes a revision from before the workspace began to have no facts, and says whether it is one.
    pub fn stand_empty(&mut self, wants: &Wants) -> Result<bool> {
        let is_empty = self.manifest.layers.is_empty() && extraction::require_source(self.tree()?).is_err();
        if is_empty {
            let layers = wants.layers.iter().chain(&[Layer::Base]);
            self.manifest.layers = layers.map(|layer| (*layer, db::StoredLayer::default())).collect();
            self.stamp();
        }
        Ok(is_empty)
    }

    /// Builds the extractors' layers and the path indexes that a tree wants and lacks.
    pub fn ensure_extracted(&mut self, wants: &Wants) -> Result<()> {
        if self.covers(wants) || self.reuse(wants) {
            return Ok(());
        }
        let context = self.context;
        // A folder that is no workspace gets its error before it gets a db.
        extraction::require_source(self.tree()?)?;
        context.progress("reading the source");
        let lock = context.db.lock()?;
        // The process that held the lock may have done the same work.
        if self.reuse(wants) {
            return Ok(());
        }
        let mut missing = wants.clone();
        missing.layers.retain(|layer| !self.manifest.layers.contains_key(layer));
        let held = self.manifest.layers.get(&Layer::Base).map(db::StoredLayer::content);
        let Some(tree) = self.tree()? else { return Ok(()) };
        let mut fresh = extraction::run(context, &lock, tree, &missing)?;
        // The layers in hand do not fit another base, as when `exclude` spares an item for one of them.
        let base = fresh.layers.get(&Layer::Base).map(db::StoredLayer::content);
        if missing.layers != wants.layers && base != held {
            fresh = extraction::run(context, &lock, tree, wants)?;
        }
        let earlier = std::mem::replace(&mut self.manifest, fresh);
        if earlier.has_base_of(&self.manifest) {
            self.adopt(earlier);
        }
        self.stamp();
        self.save(&lock)
    }

    /// Whether a question will first have to wait for an extraction, as far as can be told at once.
    pub fn is_unextracted(&self) -> bool {
        matches!(self.origin, Origin::WorkingTree(_)) && !self.tree_path().exists()
    }

    /// Takes up the stored manifest of this tree if it still holds, and says whether it is enough.
    fn reuse(&mut self, wants: &Wants) -> bool {
        let path = self.tree_path();
        let is_valid = |stored: &Manifest| {
            let is_current = match &self.origin {
                Origin::WorkingTree(scan) => scan.tree.sources.matches(&stored.inputs),
                // What a partial clone lacked may have been fetched since.
                Origin::Revision(revision, _) => {
                    !stored.lacks_files && has_same_install(&revision.folder, stored)
                }
                _ => !stored.lacks_files,
            };
            is_current && !stored.lacks_dependencies && !self.is_healing
        };
        let Some(stored) = db::read_sealed::<Manifest>(&path).filter(is_valid) else { return false };
        db::touch(&path);
        self.manifest = stored;
        self.stamp();
        self.covers(wants)
    }

    fn covers(&self, wants: &Wants) -> bool {
        let Manifest { layers, roots, paths, .. } = &self.manifest;
        let is_wanted = |root: &&String| wants.roots.as_ref().is_none_or(|wanted| wanted.contains(*root));
        wants.layers.iter().all(|layer| layers.contains_key(layer))
            && roots.iter().filter(is_wanted).all(|root| paths.contains_key(root))
    }

    /// Takes what this manifest lacks from another with the same base layer.
    fn adopt(&mut self, other: Manifest) {
        for (layer, stored) in other.layers {
            self.manifest.layers.entry(layer).or_insert(stored);
        }
        self.manifest.paths.extend(other.paths);
        self.manifest.replaced_shards.extend(other.replaced_shards);
        self.manifest.replaced_shards.sort();
        self.manifest.replaced_shards.dedup();
        for (path, hash) in other.inputs {
            self.manifest.inputs.entry(path).or_insert(hash);
        }
    }

    /// A commit can change what the same files are called, so this is never taken from storage.
    fn stamp(&mut self) {
        (self.manifest.rev, self.manifest.dirty) = match &self.origin {
            Origin::WorkingTree(scan) => (
                scan.status.rev.clone(),
                scan.tree.patched.is_some() || scan.status.is_dirty(&self.manifest.inputs),
            ),
            Origin::Revision(revision, _) => (revision.commit.clone(), false),
            Origin::Keyspace(_) | Origin::Projects(_) => return,
        };
    }

    fn save(&self, lock: &WriteLock) -> Result<()> {
        let mut manifest = self.manifest.clone();
        manifest.layers.remove(&Layer::Change);
        if let Origin::Keyspace(name) = &self.origin {
            return self.context.db.write_keyspace(lock, name, &manifest);
        }
        let path = self.tree_path();
        db::write_sealed(&path, &manifest, false)?;
        self.context.db.collect_if_due(lock, &path.with_file_name(""));
        Ok(())
    }

    fn tree_path(&self) -> Utf8PathBuf {
        let source = match &self.origin {
            Origin::WorkingTree(scan) => scan.tree.key,
            Origin::Revision(revision, _) => revision.key(),
            Origin::Keyspace(_) | Origin::Projects(_) => Id::of(&[&self.manifest.digest]),
        };
        let key = source.child(&[build_id(), &self.context.options.hir.to_string()]);
        self.context.db.folder.join("trees").join(&self.context.project.name).join(format!("{key}.json"))
    }
}

/// A revision is read with the packages that are installed in the checkout. Says whether those are still the same.
fn has_same_install(checkout: &Utf8Path, stored: &Manifest) -> bool {
    let is_installed = |path: &str| {
        languages::specs().flat_map(|spec| spec.dependency_paths).any(|folder| path.contains(folder))
    };
    let inputs = stored.inputs.iter().filter(|(path, _)| is_installed(path) && !path.starts_with("../"));
    Sources::new(checkout, Vec::new())
        .matches(&inputs.map(|(path, hash)| (path.clone(), hash.clone())).collect())
}
