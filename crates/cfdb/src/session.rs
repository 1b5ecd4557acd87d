use std::sync::{Arc, LazyLock};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, Id, Result};

use crate::db::Db;
use crate::engine::Stores;
use crate::projects::{self, Project};
use crate::root;
use crate::scan::Scans;

/// Takes a few words on each slow step as it starts.
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

/// The step in which the engine runs a query, after its facts have been built and loaded.
pub const QUERY_STEP: &str = "running the query";

#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default, found upward from the current folder.
    pub workspace: Option<Utf8PathBuf>,
    /// By default, `.cfdb/db` in the workspace.
    pub db: Option<Utf8PathBuf>,
    /// Answer for this project of the workspace's registry.
    pub project: Option<String>,
    /// Answer for several of them as one graph; `*` stands for all.
    pub projects: Vec<String>,
    /// Add rust-analyzer's answers. This runs the workspace's build scripts.
    pub hir: bool,
    /// Forbid downloads.
    pub offline: bool,
    /// Requests come from others, and may name no URL and no path outside the project.
    pub confined: bool,
    /// While a broken manifest keeps the working tree from being read, answer queries and rules from
    /// its last facts, with a warning, instead of failing.
    pub falls_back: bool,
    pub progress: Option<Progress>,
}

/// A workspace and its db. It keeps what it has loaded, so that later questions are quick, and it
/// looks at the source again for each one.
pub struct Cfdb {
    pub(crate) options: Options,
    /// The workspace that was opened, which holds the registry.
    pub(crate) home: Utf8PathBuf,
    pub(crate) project: Project,
    /// The projects that are joined, if there are several.
    pub(crate) members: Vec<Cfdb>,
    pub(crate) db: Db,
    pub(crate) stores: Stores,
    pub(crate) scans: Scans,
}

impl Cfdb {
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
        let member = |project| {
            let options = Options { projects: Vec::new(), ..options.clone() };
            Self {
                options,
                home: home.clone(),
                project,
                members: Vec::new(),
                db: Db::new(db.folder.clone(), None),
                stores: Stores::default(),
                scans: Scans::default(),
            }
        };
        let members = projects::several(&home, &options.projects)?.into_iter().map(member).collect();
        Ok(Self { options, home, project, members, db, stores: Stores::default(), scans: Scans::default() })
    }

    /// The folder that paths in facts are relative to.
    pub fn workspace(&self) -> &Utf8Path {
        &self.project.root
    }

    /// The project that it answers for.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The projects of `.cfdb/projects.toml`, as that is now.
    pub fn registry(&self) -> Result<Vec<Project>> {
        projects::registered(&self.home)
    }

    pub(crate) fn progress(&self, step: &str) {
        if let Some(progress) = &self.options.progress {
            progress(step);
        }
    }
}

/// A part of the per-user cache. `CFDB_CACHE_DIR` stands for `extract`, and holds the other parts.
pub(crate) fn user_cache(part: &str) -> Utf8PathBuf {
    let variable = |name| {
        std::env::var(name).ok().filter(|value| !value.is_empty()).and_then(|v| camino::absolute_utf8(v).ok())
    };
    if let Some(chosen) = variable("CFDB_CACHE_DIR") {
        return if part == "extract" { chosen } else { chosen.join(part) };
    }
    let base = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    base.unwrap_or_else(|| Utf8PathBuf::from(&*std::env::temp_dir().to_string_lossy()))
        .join("cfdb")
        .join(part)
}

/// Tells this build from others of the same version, whose cached work may differ. It enters no
/// fact and no digest.
pub(crate) fn build_id() -> &'static str {
    static ID: LazyLock<String> = LazyLock::new(|| {
        let program = std::env::current_exe().and_then(std::fs::metadata).ok();
        format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.map(|file| (file.len(), file.modified().ok())))
    });
    &ID
}
