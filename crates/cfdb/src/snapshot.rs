//! A snapshot in use: finds or builds the layers that a verb needs, and reads their facts.

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::Utf8PathBuf;
use cfdb_core::paths::CratePaths;
use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel, Error, ErrorKind, Facts, Id, Label, Layer, Node, Result, Sources, Warning};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::db::{self, Manifest, WriteLock};
use crate::revision::Revision;
use crate::session::{Cfdb, build_id};
use crate::tree::Tree;
use crate::{extraction, git, joined, passes, text};

/// The keyspace name that stands for the working tree as it is now.
pub const WORKING_TREE: &str = "worktree";

/// How often a verb starts again when stored facts turn out damaged, or are collected under it.
const ATTEMPTS: usize = 4;

/// Blocking gaps beyond this many are counted, not listed.
const LISTED_GAPS: usize = 20;

/// Which facts a reply comes from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SnapshotInfo {
    pub keyspace: String,
    pub digest: String,
    /// The commit; empty outside a repository.
    pub rev: String,
    /// The source is not exactly that commit's.
    pub dirty: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    WorkingTree,
    Keyspace(&'a str),
    /// A revision, or `URL@SHA`.
    Revision(&'a str),
}

#[derive(Clone)]
pub(crate) struct Wants {
    pub layers: BTreeSet<Layer>,
    /// The path indexes; `None` for all.
    pub roots: Option<BTreeSet<String>>,
}

pub(crate) struct Snapshot<'a> {
    pub cfdb: &'a Cfdb,
    pub manifest: Manifest,
    pub origin: Origin<'a>,
    /// An earlier attempt met damage, so nothing stored for a tree is trusted.
    pub is_healing: bool,
}

pub(crate) enum Origin<'a> {
    WorkingTree(Box<Tree>, git::Status),
    /// Its files are written out only when something has to read them.
    Revision(Revision, Option<(TempDir, Box<Tree>)>),
    Keyspace(String),
    Projects(Vec<Snapshot<'a>>),
}

impl<'a> Target<'a> {
    pub fn of(keyspace: Option<&'a str>) -> Self {
        keyspace.filter(|name| *name != WORKING_TREE).map_or(Self::WorkingTree, Self::Keyspace)
    }
}

impl Wants {
    pub fn layers(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { layers: layers.into_iter().collect(), roots: Some(BTreeSet::new()) }
    }

    /// Removes the passes, and asks instead for the extractor layers that they read.
    pub fn take_passes(&mut self) -> Vec<Layer> {
        let taken: Vec<Layer> = self.layers.iter().copied().filter(|layer| layer.pass().is_some()).collect();
        self.layers.extend(taken.iter().flat_map(|pass| passes::reads(*pass)).chain([Layer::Base]));
        self.layers.retain(|layer| layer.is_extracted());
        taken
    }
}

impl Cfdb {
    /// What a name stands for where it may be a keyspace or a revision.
    pub(crate) fn target<'a>(&self, name: &'a str) -> Target<'a> {
        if name == WORKING_TREE || self.db.has_keyspace(name) {
            Target::of(Some(name))
        } else {
            Target::Revision(name)
        }
    }

    /// Runs `work` on a snapshot, which has no layer until [`Snapshot::ensure`] is called. If stored
    /// facts prove damaged it runs again, and a tree is then extracted afresh.
    pub(crate) fn with_snapshot<T>(
        &self,
        target: Target<'_>,
        mut work: impl FnMut(&mut Snapshot<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut attempt = 1;
        loop {
            match Snapshot::open(self, target, attempt > 1).and_then(|mut snapshot| work(&mut snapshot)) {
                Err(error) if error.kind == ErrorKind::Snapshot && attempt < ATTEMPTS => attempt += 1,
                Err(error) if error.kind == ErrorKind::Snapshot && error.hint.is_empty() => {
                    return Err(error.with_hint(
                        "write the keyspace again with `cfdb extract`, or restore the db folder",
                    ));
                }
                outcome => return outcome,
            }
        }
    }
}

impl<'a> Snapshot<'a> {
    fn open(cfdb: &'a Cfdb, target: Target<'_>, is_healing: bool) -> Result<Self> {
        let root = cfdb.workspace();
        let mut manifest = Manifest::default();
        let origin = match target {
            Target::Keyspace(_) if !cfdb.members.is_empty() => return Err(joined::refuse("a keyspace")),
            _ if !cfdb.members.is_empty() => Origin::Projects(
                cfdb.members
                    .iter()
                    .map(|member| Self::open(member, target, is_healing))
                    .collect::<Result<_>>()?,
            ),
            Target::Keyspace(name) => {
                manifest = cfdb.db.read_keyspace(name)?;
                if cfdb.options.hir && !manifest.hir {
                    return Err(Error::new(
                        ErrorKind::Usage,
                        format!("the keyspace `{name}` was extracted without --hir"),
                    )
                    .with_hint(format!("leave --hir out, or run `cfdb extract --hir --keyspace {name}`")));
                }
                Origin::Keyspace(name.to_owned())
            }
            Target::Revision(spec) => {
                cfdb.admit_revision(spec)?;
                Origin::Revision(Revision::find(root, spec, cfdb.options.offline)?, None)
            }
            Target::WorkingTree => {
                cfdb.project.require_source()?;
                let (status, tree) =
                    rayon::join(|| git::Status::of(root), || Tree::scan(root, &cfdb.db.folder));
                let tree = tree?;
                cfdb.note_scanned(tree.sources.inputs());
                Origin::WorkingTree(Box::new(tree), status)
            }
        };
        Ok(Self { cfdb, manifest, origin, is_healing })
    }

    /// Opens a second snapshot, a keyspace or a revision, to compare this one with.
    pub fn open_since(&self, name: &str) -> Result<Self> {
        Self::open(self.cfdb, self.cfdb.target(name), self.is_healing)
    }

    /// As [`Snapshot::ensure`], for the older side of a comparison. A revision from before the
    /// workspace began has no facts.
    pub fn ensure_or_empty(&mut self, wants: &Wants) -> Result<()> {
        match self.ensure(wants) {
            Err(_)
                if self.manifest.layers.is_empty() && extraction::require_source(self.tree()?).is_err() =>
            {
                let layers = wants.layers.iter().chain(&[Layer::Base]);
                self.manifest.layers = layers.map(|layer| (*layer, db::StoredLayer::default())).collect();
                self.stamp();
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Says if the older side of a comparison lacks facts.
    pub fn baseline_warning(&self) -> Option<Warning> {
        let gap = self.manifest.gaps.iter().find(|gap| gap.is_blocking)?;
        let message = format!(
            "the facts of the revision compared with are incomplete, so that old code may count as new ({}: {})",
            gap.place, gap.message
        );
        Some(Warning::new("incomplete_baseline", message))
    }

    /// Builds whatever is wanted and missing. A keyspace is never changed by being asked.
    pub fn ensure(&mut self, wants: &Wants) -> Result<()> {
        let mut wants = wants.clone();
        if let Origin::Projects(members) = &mut self.origin {
            if wants.layers.contains(&Layer::Change) {
                return Err(joined::refuse("a query about (:Change)"));
            }
            self.manifest = joined::ensure(self.cfdb, members, &wants, self.is_healing)?;
            return Ok(());
        }
        wants.layers.retain(|layer| layer.is_stored());
        if let Origin::Keyspace(name) = &self.origin {
            return match wants.layers.iter().find(|layer| !self.manifest.layers.contains_key(layer)) {
                Some(missing) => Err(passes::not_run(name, *missing)),
                None => Ok(()),
            };
        }
        let asked_passes = wants.take_passes();
        self.ensure_extracted(&wants)?;
        passes::ensure(self, asked_passes)
    }

    /// The source that the snapshot is of; `None` for a keyspace.
    pub fn tree(&mut self) -> Result<Option<&Tree>> {
        if let Origin::Revision(revision, exported @ None) = &mut self.origin {
            self.cfdb.progress("reading the revision");
            let (guard, root) = revision.export()?;
            *exported = Some((guard, Box::new(Tree::scan(&root, &self.cfdb.db.folder)?)));
        }
        Ok(match &self.origin {
            Origin::WorkingTree(tree, _) | Origin::Revision(_, Some((_, tree))) => Some(tree),
            _ => None,
        })
    }

    /// Adds a pass's layer, or replaces it, and saves the manifest.
    pub fn put_layer(
        &mut self,
        layer: Layer,
        key: String,
        mut facts: Facts,
        warnings: Vec<Warning>,
    ) -> Result<()> {
        let lock = self.cfdb.db.lock()?;
        facts.canonicalize();
        let stored = db::StoredLayer { key, warnings, ..self.cfdb.db.put_layer(&lock, facts)? };
        // Another process may have added a layer of its own, or replaced the keyspace.
        let latest = match &self.origin {
            Origin::Keyspace(name) => Some(self.cfdb.db.read_keyspace(name)?),
            _ => db::read_sealed::<Manifest>(&self.tree_path()).filter(|_| !self.is_healing),
        };
        match latest {
            Some(latest) if latest.digest == self.manifest.digest => self.adopt(latest),
            Some(_) if matches!(self.origin, Origin::Keyspace(_)) => {
                return Err(Error::new(ErrorKind::Snapshot, "the keyspace was replaced meanwhile"));
            }
            _ => {}
        }
        self.manifest.layers.insert(layer, stored);
        self.save(&lock)
    }

    /// The facts that `needs` names, with only the attributes that it names.
    pub fn facts(&self, needs: &Needs) -> Result<Facts> {
        let tables = self.tables(needs)?;
        let mut facts = Facts::default();
        let mut labels = BTreeSet::new();
        let mut has_patches = false;
        for table in tables {
            facts.edges.extend(&table.edges);
            let Some((label, names)) =
                table.nodes.first().and_then(|node| needs.nodes.get_key_value(&node.label))
            else {
                continue;
            };
            has_patches |= !labels.insert(label);
            let project = |node: &Node| Node {
                id: node.id,
                label: node.label,
                props: node.props.only(|name| names.contains(name)),
            };
            facts.nodes.par_extend(table.nodes.par_iter().map(project));
        }
        if has_patches {
            facts.merge_patches();
        }
        self.add_project(&mut facts, needs)?;
        Ok(facts)
    }

    /// Every fact of these layers, in canonical order.
    pub fn whole(&self, layers: &BTreeSet<Layer>) -> Result<Facts> {
        let stored = self.manifest.layers.iter().filter(|(layer, _)| layers.contains(layer));
        let hashes: Vec<&str> = stored.flat_map(|(_, stored)| stored.objects()).collect();
        let tables: Vec<Arc<Facts>> =
            hashes.par_iter().map(|hash| self.cfdb.db.table(hash)).collect::<Result<_>>()?;
        self.cfdb.db.forget_all_but(&Manifest::default());
        let mut facts = Facts::default();
        tables.into_iter().for_each(|table| facts.append(Arc::unwrap_or_clone(table)));
        facts.canonicalize();
        Ok(facts)
    }

    /// The nodes of one label, with the attributes of its own layer and without a copy.
    pub fn nodes(&self, label: Label) -> Result<Arc<Facts>> {
        let layer = cfdb_core::schema::table().node(label).map_or(Layer::Base, |node| node.layer);
        let object = self.manifest.layers.get(&layer).and_then(|stored| stored.nodes.get(&label));
        object.map_or_else(|| Ok(Arc::default()), |object| self.cfdb.db.table(&object.hash))
    }

    /// One layer's edges of one label, without a copy.
    pub fn edges(&self, layer: Layer, label: EdgeLabel) -> Result<Arc<Facts>> {
        let object = self.manifest.layers.get(&layer).and_then(|stored| stored.edges.get(&label));
        object.map_or_else(|| Ok(Arc::default()), |object| self.cfdb.db.table(&object.hash))
    }

    pub fn path_index(&self, root: &str) -> Result<Option<CratePaths>> {
        let Some(hash) = self.manifest.paths.get(root).filter(|hash| !hash.is_empty()) else {
            return Ok(None);
        };
        Ok(serde_json::from_str(&self.cfdb.db.get(hash)?).ok())
    }

    /// The text of a file that went into the snapshot, if it can still be had as it was then.
    pub fn source(&self, file: &str) -> Option<String> {
        if let Origin::Projects(members) = &self.origin {
            let (project, file) = file.split_once('/')?;
            return members.iter().find(|member| member.cfdb.project.name == project)?.source(file);
        }
        let hash = self.manifest.inputs.get(file)?;
        let bytes = match &self.origin {
            Origin::Revision(revision, None) => return revision.read(file),
            Origin::WorkingTree(tree, _) | Origin::Revision(_, Some((_, tree))) => tree.sources.read(file),
            Origin::Keyspace(_) | Origin::Projects(_) => {
                Sources::new(self.cfdb.workspace(), Vec::new()).read(file)
            }
        };
        let bytes = bytes.ok().filter(|bytes| blake3::hash(bytes).to_hex().as_str() == hash)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn info(&self) -> SnapshotInfo {
        let keyspace = match &self.origin {
            Origin::WorkingTree(..) | Origin::Projects(_) => WORKING_TREE,
            Origin::Revision(revision, _) => &revision.commit,
            Origin::Keyspace(name) => name,
        };
        let Manifest { digest, rev, dirty, .. } = &self.manifest;
        SnapshotInfo {
            keyspace: keyspace.to_owned(),
            digest: digest.clone(),
            rev: rev.clone(),
            dirty: *dirty,
        }
    }

    /// What the extractors had to say, and each blocking gap.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.manifest.warnings.clone();
        let mut gaps = self.manifest.gaps.iter().filter(|gap| gap.is_blocking);
        let listed = gaps.by_ref().take(LISTED_GAPS);
        warnings.extend(listed.map(db::Gap::warning));
        let more = gaps.count();
        if more > 0 {
            warnings.push(Warning::new(
                "gaps",
                format!("{} not listed here; `cfdb run files` shows all", text::count(more, "more gap")),
            ));
        }
        warnings
    }

    /// What the passes that wrote these layers had to say.
    pub fn layer_warnings(&self, layers: &BTreeSet<Layer>) -> Vec<Warning> {
        let stored = layers.iter().filter_map(|layer| self.manifest.layers.get(layer));
        let warnings: BTreeSet<&Warning> = stored.flat_map(|stored| &stored.warnings).collect();
        warnings.into_iter().cloned().collect()
    }

    /// A joined graph stores each node's project; a single project's graph gets it here.
    fn add_project(&self, facts: &mut Facts, needs: &Needs) -> Result<()> {
        if self.manifest.project.is_empty() || !needs.layers().contains(&Layer::Project) {
            return Ok(());
        }
        let tables = [self.nodes(Label::ITEM)?, self.nodes(Label::CRATE)?];
        let externs = tables.iter().flat_map(|table| &table.nodes).filter(|node| node.flag("is_extern"));
        let externs: BTreeSet<Id> = externs.map(|node| node.id).collect();
        let name = cfdb_core::PropValue::from(&self.manifest.project);
        facts
            .nodes
            .iter_mut()
            .filter(|node| !externs.contains(&node.id))
            .for_each(|node| node.set("project", name.clone()));
        Ok(())
    }

    fn tables(&self, needs: &Needs) -> Result<Vec<Arc<Facts>>> {
        if self.manifest.fingerprint(needs).is_none() {
            return Err(Error::new(ErrorKind::Snapshot, "the source changed while it was being read"));
        }
        self.manifest.objects_for(needs).par_iter().map(|hash| self.cfdb.db.table(hash)).collect()
    }

    fn ensure_extracted(&mut self, wants: &Wants) -> Result<()> {
        if self.covers(wants) || self.reuse(wants) {
            return Ok(());
        }
        let cfdb = self.cfdb;
        // A folder that is no workspace gets its error before it gets a db.
        extraction::require_source(self.tree()?)?;
        cfdb.progress("reading the source");
        let lock = cfdb.db.lock()?;
        // The process that held the lock may have done the same work.
        if self.reuse(wants) {
            return Ok(());
        }
        let mut missing = wants.clone();
        missing.layers.retain(|layer| !self.manifest.layers.contains_key(layer));
        let Some(tree) = self.tree()? else { return Ok(()) };
        let fresh = extraction::run(cfdb, &lock, tree, &missing)?;
        let earlier = std::mem::replace(&mut self.manifest, fresh);
        if earlier.digest == self.manifest.digest {
            self.adopt(earlier);
        }
        self.stamp();
        cfdb.db.forget_all_but(&self.manifest);
        self.save(&lock)
    }

    /// Takes up the stored manifest of this tree if it still holds, and says whether it is enough.
    fn reuse(&mut self, wants: &Wants) -> bool {
        let path = self.tree_path();
        let is_valid = |stored: &Manifest| {
            let is_current = match &self.origin {
                Origin::WorkingTree(tree, _) => tree.sources.matches(&stored.inputs),
                _ => true,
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

    /// Takes what this manifest lacks from another of the same digest.
    fn adopt(&mut self, other: Manifest) {
        for (layer, stored) in other.layers {
            self.manifest.layers.entry(layer).or_insert(stored);
        }
        self.manifest.paths.extend(other.paths);
        for (path, hash) in other.inputs {
            self.manifest.inputs.entry(path).or_insert(hash);
        }
    }

    /// A commit can change what the same files are called, so this is never taken from storage.
    fn stamp(&mut self) {
        (self.manifest.rev, self.manifest.dirty) = match &self.origin {
            Origin::WorkingTree(_, status) => (status.rev.clone(), status.is_dirty(&self.manifest.inputs)),
            Origin::Revision(revision, _) => (revision.commit.clone(), false),
            Origin::Keyspace(_) | Origin::Projects(_) => return,
        };
    }

    fn save(&self, lock: &WriteLock) -> Result<()> {
        let mut manifest = self.manifest.clone();
        manifest.layers.remove(&Layer::Change);
        if let Origin::Keyspace(name) = &self.origin {
            return self.cfdb.db.write_keyspace(lock, name, &manifest);
        }
        db::write_sealed(&self.tree_path(), &manifest, false)?;
        self.cfdb.db.collect(lock);
        Ok(())
    }

    fn tree_path(&self) -> Utf8PathBuf {
        let source = match &self.origin {
            Origin::WorkingTree(tree, _) => tree.key,
            Origin::Revision(revision, _) => revision.key(),
            Origin::Keyspace(_) | Origin::Projects(_) => Id::of(&[&self.manifest.digest]),
        };
        let key = source.child(&[build_id(), &self.cfdb.options.hir.to_string()]);
        self.cfdb.db.folder.join("trees").join(&self.cfdb.project.name).join(format!("{key}.json"))
    }
}
