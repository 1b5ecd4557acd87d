//! What every snapshot of one project shares.

use std::collections::BTreeMap;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::store::Needs;
use cfdb_core::{Error, Id, Layer, Result};
use cfdb_store::Store;

use crate::db::{Db, StoredLayer};
use crate::workspace::folders::user_cache;
use crate::workspace::projects::{self, Project};
use crate::workspace::scan::Scans;
use crate::workspace::{Options, root};

/// A project, its db, and what this process keeps of them between questions.
pub(crate) struct Context {
    pub options: Options,
    /// The workspace that was opened, which holds the registry.
    pub home: Utf8PathBuf,
    pub project: Project,
    /// The projects that are joined, if there are several.
    pub members: Vec<Context>,
    pub db: Db,
    /// Most recently used first.
    pub graphs: Mutex<Vec<LoadedGraph>>,
    /// The digest of the snapshot that was last sliced, and how often it has been.
    pub slices: Mutex<(String, usize)>,
    pub scans: Scans,
}

/// A part of a snapshot's facts, in the engine.
pub(crate) struct LoadedGraph {
    pub needs: Needs,
    pub fingerprint: Id,
    /// The layers that it was made from.
    pub layers: BTreeMap<Layer, StoredLayer>,
    pub store: Store,
}

impl Context {
    /// Finds the workspace. It reads no source and writes nothing yet.
    pub fn open(options: Options) -> Result<Self> {
        let home = options.workspace.as_deref().map_or_else(root::discover, root::named)?;
        let project = projects::select(&home, options.project.as_deref())?;
        let db = match &options.db {
            Some(db) => {
                Db::new(camino::absolute_utf8(db).map_err(|error| Error::io("open", db, error))?, None)
            }
            None => {
                let spare = user_cache("db").join(Id::of(&[home.as_str()]).to_string());
                Db::new(home.join(".cfdb/db"), Some(spare))
            }
        };
        let member = |project| Self {
            options: Options { projects: Vec::new(), ..options.clone() },
            home: home.clone(),
            project,
            members: Vec::new(),
            db: Db::new(db.folder.clone(), None),
            graphs: Mutex::default(),
            slices: Mutex::default(),
            scans: Scans::default(),
        };
        let members = projects::several(&home, &options.projects)?.into_iter().map(member).collect();
        Ok(Self {
            options,
            home,
            project,
            members,
            db,
            graphs: Mutex::default(),
            slices: Mutex::default(),
            scans: Scans::default(),
        })
    }

    /// The folder that paths in facts are relative to.
    pub fn workspace(&self) -> &Utf8Path {
        &self.project.root
    }

    /// This context, and then those of the joined projects.
    pub fn with_members(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.members)
    }

    pub fn progress(&self, step: &str) {
        if let Some(progress) = &self.options.progress {
            progress(step);
        }
    }
}
