//! A snapshot in use: of the working tree, a revision, a keyspace, or several projects.

mod build;
mod confine;
mod context;
mod digest;
mod exclude;
pub(crate) mod extraction;
pub(crate) mod indexed;
pub(crate) mod joined;
pub(crate) mod outside;
mod past;
mod patched;
mod path_indexes;
mod read;
mod recent;
mod select;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfdb_core::{Error, ErrorKind, Layer, Result, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

pub(crate) use self::context::{Context, LoadedGraph};
pub(crate) use self::read::layer_of;
pub(crate) use self::recent::STALE;
use crate::db::{self, Manifest, WORKING_TREE};
use crate::report::text;
use crate::workspace::patch::Patch;
use crate::workspace::revision::Revision;
use crate::workspace::scan::Scan;
use crate::workspace::tree::Tree;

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
    /// The working tree as a patch would leave it.
    Patched(&'a Patch),
}

#[derive(Clone)]
pub(crate) struct Wants {
    pub layers: BTreeSet<Layer>,
    /// The path indexes; `None` for all.
    pub roots: Option<BTreeSet<String>>,
}

pub(crate) struct Snapshot<'a> {
    pub context: &'a Context,
    pub manifest: Manifest,
    pub origin: Origin<'a>,
    /// An earlier attempt met damage, so nothing stored for a tree is trusted.
    pub is_healing: bool,
}

pub(crate) enum Origin<'a> {
    WorkingTree(Arc<Scan>),
    /// Its files are written out only when something has to read them.
    Revision(Revision, Option<(Arc<TempDir>, Box<Tree>)>),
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
}

impl Context {
    /// What a name stands for where it may be a keyspace or a revision.
    pub(crate) fn target<'a>(&self, name: &'a str) -> Target<'a> {
        if name == WORKING_TREE || self.db.has_keyspace(name) {
            Target::of(Some(name))
        } else {
            Target::Revision(name)
        }
    }

    /// Runs `work` on a snapshot, which has no layer until one is asked for. If stored
    /// facts prove damaged it runs again, and a tree is then extracted afresh.
    pub(crate) fn with_snapshot<T>(
        &self,
        target: Target<'_>,
        mut work: impl FnMut(&mut Snapshot<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut attempt = 1;
        loop {
            let outcome = Snapshot::open(self, target, attempt > 1).and_then(|mut snapshot| {
                let outcome = work(&mut snapshot);
                snapshot.release_earlier();
                outcome
            });
            if outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Snapshot) {
                self.with_members().for_each(|context| context.db.forget_all());
            }
            if outcome.is_err() {
                self.with_members().for_each(|context| context.scans.forget());
            }
            match outcome {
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
    fn open(context: &'a Context, target: Target<'_>, is_healing: bool) -> Result<Self> {
        let root = context.workspace();
        let mut manifest = Manifest::default();
        let origin = match target {
            Target::Keyspace(_) if !context.members.is_empty() => return Err(joined::refuse("a keyspace")),
            _ if !context.members.is_empty() => Origin::Projects(
                context
                    .members
                    .iter()
                    .map(|member| Self::open(member, target, is_healing))
                    .collect::<Result<_>>()?,
            ),
            Target::Keyspace(name) => {
                manifest = context.db.read_keyspace(name)?;
                if context.options.hir && !manifest.hir {
                    return Err(Error::new(
                        ErrorKind::Usage,
                        format!("the keyspace `{name}` was extracted without --hir"),
                    )
                    .with_hint(format!("leave --hir out, or run `cfdb extract --hir --keyspace {name}`")));
                }
                Origin::Keyspace(name.to_owned())
            }
            Target::Revision(spec) => {
                context.admit_revision(spec)?;
                Origin::Revision(Revision::find(root, spec, context.options.offline)?, None)
            }
            Target::Patched(patch) => Origin::WorkingTree(context.scan_patched(patch)?),
            Target::WorkingTree => {
                context.project.require_source()?;
                Origin::WorkingTree(context.scans.scan(root, &context.db.folder)?)
            }
        };
        Ok(Self { context, manifest, origin, is_healing })
    }

    /// Opens a second snapshot, a keyspace or a revision, to compare this one with.
    pub fn open_since(&self, name: &str) -> Result<Self> {
        Self::open(self.context, self.context.target(name), self.is_healing)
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

    /// The source that the snapshot is of; `None` for a keyspace.
    pub fn tree(&mut self) -> Result<Option<&Tree>> {
        if let Origin::Revision(revision, exported @ None) = &mut self.origin {
            self.context.progress("reading the revision");
            let (guard, tree) = revision.export()?;
            *exported = Some((Arc::new(guard), Box::new(tree)));
        }
        Ok(match &self.origin {
            Origin::WorkingTree(scan) => Some(&scan.tree),
            Origin::Revision(_, Some((_, tree))) => Some(tree),
            _ => None,
        })
    }

    /// False only if it is known, without a look at any fact, to have no language in which a member may be a function.
    pub fn may_have_function_members(&self) -> bool {
        match &self.origin {
            Origin::WorkingTree(scan) => scan.tree.roots().any(|(it, _)| it.spec().has_function_members),
            Origin::Projects(members) => members.iter().any(Self::may_have_function_members),
            Origin::Revision(..) => self.manifest.layers.contains_key(&Layer::References),
            Origin::Keyspace(_) => true,
        }
    }

    /// For the working tree, how many files there are of each language that cfdb does not read.
    pub fn other_languages(&self) -> BTreeMap<String, usize> {
        let mut all = BTreeMap::new();
        match &self.origin {
            Origin::WorkingTree(scan) => {
                all.extend(scan.tree.other_languages.iter().map(|(name, files)| (name.clone(), files.len())))
            }
            Origin::Projects(members) => {
                let counts = members.iter().flat_map(Self::other_languages);
                counts.for_each(|(language, files)| *all.entry(language).or_default() += files);
            }
            Origin::Revision(..) | Origin::Keyspace(_) => {}
        }
        all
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
}
