//! Reads a repository's log through the `git` program.

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Result};

/// A repository as far as its history depends on it.
pub(super) struct Repository {
    /// The workspace's folder within it: empty, or ending in `/`.
    pub prefix: String,
    pub head: String,
    /// In a shallow clone, the commits whose parents were not fetched.
    pub cut_at: Vec<String>,
    /// The text of `.mailmap`, by which git gives each author one name.
    pub mailmap: String,
}

pub(super) struct Commit {
    pub sha: String,
    pub unix_ts: i64,
    pub author: String,
    pub email: String,
    pub subject: String,
    pub changes: Vec<Change>,
}

/// What a commit did to one file.
pub(super) struct Change {
    /// `None` if it was added.
    pub before: Option<Version>,
    /// `None` if it was deleted.
    pub after: Option<Version>,
}

pub(super) struct Version {
    pub path: String,
    pub blob: String,
}

impl Repository {
    /// The repository around `folder`, or why there is no history to read.
    pub fn open(folder: &Utf8Path, rev: Option<&str>) -> Result<Self, String> {
        let facts =
            git(folder, &["rev-parse", "--show-prefix", "--git-path", "shallow"]).map_err(|error| {
                if error.contains("not a git repository") {
                    "the workspace is not in a git repository".to_owned()
                } else {
                    error
                }
            })?;
        let (prefix, shallow) = facts.trim_end().split_once('\n').unwrap_or_default();
        let rev = rev.unwrap_or("HEAD");
        let head = git(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{rev}^{{commit}}")])
            .map_err(|_| format!("the git repository has no commit `{rev}`"))?;
        let cut_at = std::fs::read_to_string(folder.join(shallow)).unwrap_or_default();
        let cut_at = cut_at.lines().map(String::from).collect();
        let top = folder.join("../".repeat(prefix.matches('/').count()));
        let mailmap = Some(top.join(".mailmap")).filter(|path| path.is_file());
        let mailmap = mailmap.and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let mailmap = String::from_utf8_lossy(&mailmap).into_owned();
        Ok(Self { prefix: prefix.to_owned(), head: head.trim().to_owned(), cut_at, mailmap })
    }

    /// The files of the head commit.
    pub fn files(&self, folder: &Utf8Path) -> Result<Vec<Version>> {
        let listing = git(folder, &["ls-tree", "-r", "-z", "--full-tree", &self.head]);
        let listing = listing.map_err(|cause| Error::new(ErrorKind::Tool, cause))?;
        let file = |line: &str| {
            let (fields, path) = line.split_once('\t')?;
            Some(Version { path: path.to_owned(), blob: fields.rsplit(' ').next()?.to_owned() })
        };
        Ok(listing.split('\0').filter_map(file).collect())
    }

    /// Every commit but merges, each after its ancestors.
    pub fn log(&self, folder: &Utf8Path) -> Result<Vec<Commit>> {
        // Each flag that a user's configuration could change is given, so that all get the same facts.
        let log = |renames: &str| {
            git(
                folder,
                &[
                    "-c",
                    "diff.relative=false",
                    "-c",
                    "log.follow=false",
                    "log",
                    "--reverse",
                    "--date-order",
                    "--no-merges",
                    "--root",
                    "--no-color",
                    "--no-notes",
                    "--no-ext-diff",
                    "--no-textconv",
                    "--encoding=UTF-8",
                    "--raw",
                    "--no-abbrev",
                    "-z",
                    renames,
                    "-l5000",
                    "--format=%x01%H%x00%ct%x00%aN%x00%aE%x00%s",
                    &self.head,
                    "--",
                ],
            )
        };
        // A clone without old blobs can still tell the renames that changed nothing.
        let text = log("-M").or_else(|_| log("-M100%"));
        Ok(parse(&text.map_err(|cause| Error::new(ErrorKind::Tool, cause))?))
    }
}

fn parse(text: &str) -> Vec<Commit> {
    let mut commits: Vec<Commit> = Vec::new();
    let mut fields = text.split('\0');
    while let Some(field) = fields.next().map(|field| field.trim_start_matches('\n')) {
        let mut next = || fields.next().unwrap_or_default().to_owned();
        if let Some(sha) = field.strip_prefix('\u{1}') {
            commits.push(Commit {
                sha: sha.to_owned(),
                unix_ts: next().parse().unwrap_or_default(),
                author: next(),
                email: next(),
                subject: next(),
                changes: Vec::new(),
            });
        } else if let ([_, _, old, new, status], Some(commit)) =
            (&field.split(' ').collect::<Vec<_>>()[..], commits.last_mut())
        {
            let from = next();
            let to = if status.starts_with('R') { next() } else { from.clone() };
            commit.changes.push(Change {
                before: (*status != "A").then(|| Version { path: from, blob: (*old).to_owned() }),
                after: (*status != "D").then(|| Version { path: to, blob: (*new).to_owned() }),
            });
        }
    }
    commits
}

fn git(folder: &Utf8Path, args: &[&str]) -> Result<String, String> {
    let output = cfdb_extract::tools::git(folder)
        .args(args)
        .env("LC_ALL", "C")
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!("git failed: {}", cause.lines().next().unwrap_or_default()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
