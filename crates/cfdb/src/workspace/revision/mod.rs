//! The source of a commit, from this repository or a remote one.

mod export;
mod moving;

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Id, Result};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use self::export::{Export, link};
pub(crate) use self::moving::MovingCopy;
use crate::workspace::languages;
use crate::workspace::tree::Tree;
use crate::workspace::{folders, git};

const SCHEMES: [&str; 4] = ["https://", "http://", "ssh://", "file://"];

/// Marks a cached clone as whole.
const SENTINEL: &str = ".cfdb-extract-ok";

#[derive(Clone)]
pub(crate) struct Revision {
    pub commit: String,
    /// The name that a remote repository's URL ends in.
    pub remote_name: Option<String>,
    /// The workspace in a checkout that has the commit.
    pub folder: Utf8PathBuf,
    /// Where the workspace lies in the repository.
    prefix: String,
    /// A lock file that git ignores belongs to no commit. The working tree's stands in, so that
    /// both sides of a comparison see the same dependencies.
    ignored_locks: Vec<(&'static str, Vec<u8>)>,
    /// The commits of those of its submodules that the checkout has.
    submodules: Vec<String>,
    offline: bool,
}

impl Revision {
    /// `spec` is a revision of the repository around `root`, or `URL@SHA`.
    pub fn find(root: &Utf8Path, spec: &str, offline: bool) -> Result<Self> {
        git::refuse_option(spec)?;
        if spec.contains("://") || spec.starts_with("git@") {
            return Self::remote(spec, offline);
        }
        let commit = git::resolve(root, spec)?;
        let prefix = git::output(git::command(root).args(["rev-parse", "--show-prefix"]))?;
        let locks = languages::specs().flat_map(|spec| spec.lock_files);
        let ignored_locks = (locks.filter_map(|&name| Some((name, fs::read(root.join(name)).ok()?))))
            .filter(|(name, _)| git::output(git::command(root).args(["check-ignore", name])).is_ok())
            .collect();
        let prefix = prefix.trim_end_matches('\n').to_owned();
        let submodules = available_submodules(top(root, &prefix), &commit);
        Ok(Self {
            commit,
            remote_name: None,
            folder: root.to_owned(),
            prefix,
            ignored_locks,
            submodules,
            offline,
        })
    }

    /// Another commit of the same repository, given by its id.
    pub fn at(&self, commit: &str) -> Self {
        let top = top(&self.folder, &self.prefix);
        let submodules =
            if top.join(".gitmodules").exists() { available_submodules(top, commit) } else { Vec::new() };
        Self { commit: commit.to_owned(), submodules, ..self.clone() }
    }

    pub fn key(&self) -> Id {
        let key = Id::of(&[&self.commit, &self.prefix, &self.submodules.join(" ")]);
        self.ignored_locks
            .iter()
            .fold(key, |key, (name, bytes)| key.child(&[name, &blake3::hash(bytes).to_hex()]))
    }

    /// Writes the commit's files to a temporary folder, and returns the workspace in it. The folder
    /// lies outside the checkout, where a build tool would take it for a part of that workspace.
    pub fn export(&self) -> Result<(TempDir, Tree)> {
        let (guard, copy, entries) = self.write_out()?;
        Ok((guard, self.tree(&copy, &entries)?))
    }

    /// The workspace in a copy of the repository that holds these entries.
    fn tree(&self, copy: &Utf8Path, entries: &[git::Entry]) -> Result<Tree> {
        let root: Utf8PathBuf = copy.join(&self.prefix).components().collect();
        let inside = entries.iter().filter_map(|entry| {
            Some(git::Entry { path: entry.path.strip_prefix(&self.prefix).ok()?.to_owned(), ..entry.clone() })
        });
        Tree::of_commit(&root, depth(&self.prefix), &inside.collect::<Vec<_>>())
    }

    /// A temporary folder, the copy of the repository in it, and what that holds.
    fn write_out(&self) -> Result<(TempDir, Utf8PathBuf, Vec<git::Entry>)> {
        let (guard, scratch) = folders::temporary_folder()?;
        let top = top(&self.folder, &self.prefix);
        let copy = scratch.join("tree").join(top.file_name().unwrap_or("repository"));
        let root: Utf8PathBuf = copy.join(&self.prefix).components().collect();
        fs::create_dir_all(&root).map_err(|error| Error::io("create", &root, error))?;
        let entries = Export::write(top, &self.commit, &copy, self.offline)?;
        // Path dependencies may lie beside the repository; no commit holds those.
        let manifests =
            languages::specs().filter(|spec| spec.reads_dependencies).flat_map(|spec| spec.manifests);
        for sibling in
            top.parent().and_then(|parent| parent.read_dir_utf8().ok()).into_iter().flatten().flatten()
        {
            if sibling.path() != top && manifests.clone().any(|name| sibling.path().join(name).is_file()) {
                link(sibling.path().as_ref(), copy.with_file_name(sibling.file_name()).as_ref())?;
            }
        }
        for (name, bytes) in &self.ignored_locks {
            let lock = root.join(name);
            if lock.symlink_metadata().is_err() {
                fs::write(&lock, bytes).map_err(|error| Error::io("write", lock, error))?;
            }
        }
        // Nor does it hold vendored packages that git ignores.
        for (there, here) in root.ancestors().zip(self.folder.ancestors()).take(depth(&self.prefix) + 1) {
            let vendored: Vec<_> =
                languages::all().flat_map(|language| language.vendor_folders(there)).collect();
            for folder in vendored.iter().filter(|folder| here.join(folder).is_dir()) {
                let parent = there.join(folder).parent().and_then(|parent| parent.canonicalize().ok());
                if parent.is_some_and(|parent| parent.starts_with(&copy)) {
                    link(here.join(folder).as_ref(), there.join(folder).as_ref())?;
                }
            }
        }
        Ok((guard, copy, entries))
    }

    pub fn read(&self, file: &str) -> Option<String> {
        git::output(git::command(&self.folder).args([
            "cat-file",
            "blob",
            &format!("{}:./{file}", self.commit),
        ]))
        .ok()
    }

    fn remote(spec: &str, offline: bool) -> Result<Self> {
        let is_sha =
            |sha: &str| (7..=64).contains(&sha.len()) && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
        let parts = spec.rsplit_once('@').filter(|(_, sha)| is_sha(sha));
        let parts =
            parts.and_then(|(url, sha)| Some((url, SCHEMES.iter().find_map(|s| url.strip_prefix(s))?, sha)));
        let Some((url, address, sha)) = parts else {
            return Err(Error::new(ErrorKind::Usage, format!("`{spec}` is not of the form URL@SHA")).with_hint(
                "the URL starts with https://, http://, ssh:// or file://, and the SHA has at least 7 hex digits",
            ));
        };
        git::refuse_option(address)?;
        let sha = sha.to_ascii_lowercase();
        let hash: String = Sha256::digest(url).iter().take(8).map(|byte| format!("{byte:02x}")).collect();
        let clones = folders::user_cache("extract").join(hash);
        let _lock = folders::lock(&clones)?;
        let mut cached =
            clones.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path());
        let is_wanted = |clone: &Utf8PathBuf| {
            clone.file_name().is_some_and(|n| n.starts_with(&sha)) && clone.join(SENTINEL).exists()
        };
        let folder = match cached.find(is_wanted) {
            Some(folder) => folder,
            None if offline && !url.starts_with("file://") => {
                return Err(Error::new(
                    ErrorKind::NotFound,
                    format!("{spec} is not cached, and --offline forbids fetching it"),
                ));
            }
            None => clone(url, &sha, &clones)?,
        };
        let name =
            address.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').rsplit('/').next();
        let commit = folder.file_name().unwrap_or_default().to_owned();
        Ok(Self {
            commit,
            remote_name: name.map(str::to_owned),
            folder,
            prefix: String::new(),
            ignored_locks: Vec::new(),
            submodules: Vec::new(),
            offline,
        })
    }
}

/// Clones into `clones/<commit>`, with git's own credentials.
fn clone(url: &str, sha: &str, clones: &Utf8Path) -> Result<Utf8PathBuf> {
    let staging = clones.join("staging");
    let _ = fs::remove_dir_all(&staging);
    git::output(git::online(clones).args(["clone", "--quiet", "--no-checkout", "--", url, "staging"]))?;
    let commit = git::resolve(&staging, sha).or_else(|_| {
        git::output(git::online(&staging).args(["fetch", "--quiet", "origin", sha])).map_err(|error| {
            Error::new(ErrorKind::NotFound, format!("{url} does not give the commit {sha} ({})", error.message)).with_hint(
                "a commit on no branch needs its full SHA, and `uploadpack.allowReachableSHA1InWant` on the server",
            )
        })?;
        git::resolve(&staging, sha)
    })?;
    let folder = clones.join(commit);
    let _ = fs::remove_dir_all(&folder);
    let publish = fs::write(staging.join(SENTINEL), "").and_then(|()| fs::rename(&staging, &folder));
    publish.map_err(|error| Error::io("write", &folder, error))?;
    Ok(folder)
}

fn depth(prefix: &str) -> usize {
    Utf8Path::new(prefix).iter().count()
}

fn top<'a>(folder: &'a Utf8Path, prefix: &str) -> &'a Utf8Path {
    folder.ancestors().nth(depth(prefix)).unwrap_or(folder)
}

fn available_submodules(top: &Utf8Path, commit: &str) -> Vec<String> {
    let mut commits = Vec::new();
    for submodule in git::submodules(top, commit).unwrap_or_default() {
        if let Some(checkout) =
            submodule.checkout(top).filter(|it| git::resolve(it, &submodule.object).is_ok())
        {
            commits.extend(available_submodules(&checkout, &submodule.object));
            commits.push(submodule.object);
        }
    }
    commits
}
