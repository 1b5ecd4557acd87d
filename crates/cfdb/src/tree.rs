//! A folder of source as it is at one moment.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Id, Result, Sources};
use rayon::prelude::*;

use crate::config::Config;

const SCRIPTS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

/// JSON files larger than this are data, not fixtures or settings.
const LARGEST_JSON: u64 = 4 << 20;

pub(crate) struct Tree {
    pub sources: Sources,
    pub config: Config,
    /// Names the settings under `.cfdb/` that facts depend on.
    pub settings: Id,
    /// Names the settings and the content of every file that was found.
    pub key: Id,
}

impl Tree {
    /// Reads and hashes every source file. Sizes and times are not trusted: an edit can keep both.
    pub fn scan(root: &Utf8Path, db: &Utf8Path) -> Result<Self> {
        let config = Config::read(root)?;
        let sources = Sources::new(root, walk(root, db, &config)?);
        let hashes: Vec<String> = sources.found().par_iter().map(|path| sources.hash(path)).collect();
        let excluded = config.settings.exclude.iter().map(|pattern| pattern.get_ref().as_str());
        let settings = Id::of(&excluded.collect::<Vec<_>>()).child(&[&config.settings.hir.features()]);
        let files = sources.found().iter().zip(&hashes).flat_map(|(path, hash)| [path.as_str(), hash]);
        let key = settings.child(&files.collect::<Vec<_>>());
        Ok(Self { sources, config, settings, key })
    }

    /// The folders of the outermost Cargo manifests; `""` is the root.
    pub fn cargo_roots(&self) -> Vec<String> {
        if self.sources.read("Cargo.toml").is_ok() || self.sources.root().join("Cargo.toml").exists() {
            return vec![String::new()];
        }
        let folders = self.sources.found().iter().filter_map(|path| path.strip_suffix("/Cargo.toml"));
        let folders: Vec<&Utf8Path> = folders.map(Utf8Path::new).collect();
        let is_outermost =
            |folder: &&&Utf8Path| !folder.ancestors().skip(1).any(|above| folders.contains(&above));
        folders.iter().filter(is_outermost).map(ToString::to_string).collect()
    }

    pub fn has_scripts(&self) -> bool {
        self.sources.found().iter().any(|path| is_script(path))
    }
}

pub(crate) fn is_script(path: &str) -> bool {
    Utf8Path::new(path).extension().is_some_and(|extension| SCRIPTS.contains(&extension))
}

fn walk(root: &Utf8Path, db: &Utf8Path, config: &Config) -> Result<Vec<String>> {
    // Only what a clone would also have decides: no global or per-checkout ignore file.
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let db = db.to_owned();
    let walker = ignore::WalkBuilder::new(root)
        .git_global(false)
        .git_exclude(false)
        .ignore(false)
        .parents(is_in_repository)
        .require_git(is_in_repository)
        .filter_entry(move |entry| {
            let path = entry.path();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_build_output = || {
                path.join("CACHEDIR.TAG").exists()
                    || (path.ends_with("target") && path.with_file_name("Cargo.toml").exists())
            };
            !is_folder || !(path.ends_with("node_modules") || path == db || is_build_output())
        })
        .build();

    let (mut found, mut links) = (Vec::new(), Vec::new());
    for entry in walker {
        let entry = match entry {
            Ok(entry) => entry,
            Err(ignore::Error::WithPath { path, .. }) if is_excluded(config, root, &path) => continue,
            // A folder that cannot be listed may hold source. One that has just gone holds none.
            Err(error) if error.io_error().is_some_and(|io| io.kind() != std::io::ErrorKind::NotFound) => {
                let hint = "make it readable, or add it to `exclude` in .cfdb/config.toml";
                return Err(Error::new(ErrorKind::Workspace, error.to_string()).with_hint(hint));
            }
            Err(_) => continue,
        };
        let path = relative(root, entry.path());
        let is_wanted = match Utf8Path::new(&path).extension() {
            Some("rs") => true,
            Some("toml") => entry.file_name() == "Cargo.toml",
            Some("yaml") => entry.file_name() == "pnpm-workspace.yaml",
            Some("json") => entry.metadata().is_ok_and(|metadata| metadata.len() <= LARGEST_JSON),
            _ => is_script(&path),
        };
        if is_wanted && entry.file_type().is_some_and(|kind| !kind.is_dir()) && !config.excludes(&path) {
            found.push(path);
        } else if entry.path_is_symlink() && !entry.path().is_file() && !config.excludes(&path) {
            links.push(path);
        }
    }
    if found.iter().any(|path| is_script(path)) {
        // A link to a folder is not followed, and the TypeScript extractor says so with a gap.
        found.extend(links.into_iter().filter(|link| !link.is_empty() && !link.ends_with("node_modules")));
    } else {
        found.retain(|path| !path.ends_with(".json"));
    }
    Ok(found)
}

fn relative(root: &Utf8Path, path: &std::path::Path) -> String {
    let path = Utf8PathBuf::from(&*path.strip_prefix(root).unwrap_or(path).to_string_lossy());
    path.iter().collect::<Vec<_>>().join("/")
}

fn is_excluded(config: &Config, root: &Utf8Path, folder: &std::path::Path) -> bool {
    config.excludes(&relative(root, &folder.join("any")))
}
