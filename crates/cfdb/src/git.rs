//! Running the `git` program, without ever changing the user's checkout or index.

use std::process::{Command, Stdio};

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Inputs, Result};

/// Where a working tree stands.
#[derive(Default)]
pub(crate) struct Status {
    /// `HEAD`'s commit; empty outside a repository and before the first commit.
    pub rev: String,
    has_changes: bool,
    /// Relative to the repository.
    untracked: Vec<String>,
}

impl Status {
    pub fn of(root: &Utf8Path) -> Self {
        let mut status = Self::default();
        if !root.ancestors().any(|folder| folder.join(".git").exists()) {
            return status;
        }
        let options = [
            "--porcelain=v2",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "-z",
        ];
        let report = output(command(root).arg("status").args(options).args(["--", "."])).unwrap_or_default();
        for entry in report.split_terminator('\0') {
            match entry.split_once(' ') {
                Some(("#", header)) => {
                    if let Some(rev) = header.strip_prefix("branch.oid ").filter(|rev| *rev != "(initial)") {
                        status.rev = rev.to_owned();
                    }
                }
                Some(("?", path)) => status.untracked.push(path.to_owned()),
                // The workspace itself lies in an ignored folder, so the commit says nothing of it.
                Some(("!", path)) => {
                    status.has_changes |=
                        root.ancestors().any(|folder| folder.ends_with(path) && is_below_top(folder, path))
                }
                _ => status.has_changes = true,
            }
        }
        status
    }

    /// Whether a snapshot of these inputs may differ from one of the commit.
    pub fn is_dirty(&self, inputs: &Inputs) -> bool {
        let is_input = |path: &String| {
            let mut tails = std::iter::successors(Some(path.as_str()), |tail| Some(tail.split_once('/')?.1));
            tails.any(|tail| {
                inputs.contains_key(tail) || (tail.starts_with(".cfdb/") && tail.ends_with(".toml"))
            })
        };
        self.rev.is_empty() || self.has_changes || self.untracked.iter().any(is_input)
    }
}

/// Whether `folder` is `path` as seen from the top of a repository.
fn is_below_top(folder: &Utf8Path, path: &str) -> bool {
    folder.ancestors().nth(Utf8Path::new(path).iter().count()).is_some_and(|top| top.join(".git").exists())
}

pub(crate) fn command(folder: &Utf8Path) -> Command {
    let mut git = Command::new("git");
    // Hooks set these for the repository that runs them, which need not be the one meant here.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
        git.env_remove(variable);
    }
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-C"]).arg(folder).stdin(Stdio::null());
    git
}

pub(crate) fn output(git: &mut Command) -> Result<String> {
    let output = git.output().map_err(|error| {
        Error::new(ErrorKind::Tool, format!("cannot run git: {error}"))
            .with_hint("install git and put it on PATH")
    })?;
    if !output.status.success() {
        return Err(Error::new(
            ErrorKind::Tool,
            format!("git: {}", String::from_utf8_lossy(&output.stderr).trim()),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The commit that a revision names.
pub(crate) fn resolve(folder: &Utf8Path, rev: &str) -> Result<String> {
    refuse_option(rev)?;
    let is_shallow =
        output(command(folder).args(["rev-parse", "--is-shallow-repository"])).map_err(|mut error| {
            if error.hint.is_empty() {
                error.kind = ErrorKind::NotFound;
                error.message = format!("the revision `{rev}` needs a git repository ({})", error.message);
            }
            error
        })?;
    let commit =
        output(command(folder).args(["rev-parse", "--verify", "--quiet", &format!("{rev}^{{commit}}")]));
    commit.map(|commit| commit.trim().to_owned()).map_err(|_| {
        if is_shallow.trim() == "true" {
            Error::new(ErrorKind::NotFound, format!("the revision `{rev}` is not in this shallow clone"))
                .with_hint("run `git fetch --unshallow`, or check out with `fetch-depth: 0` in CI")
        } else {
            Error::new(ErrorKind::NotFound, format!("git knows no revision `{rev}`"))
                .with_hint("check its spelling, or `git fetch` it first")
        }
    })
}

pub(crate) fn refuse_option(text: &str) -> Result<()> {
    if text.trim_start().starts_with('-') || text.trim().is_empty() || text.contains(char::is_control) {
        let fault = if text.trim_start().starts_with('-') {
            "looks like an option"
        } else {
            "is blank or holds a control character"
        };
        return Err(Error::new(
            ErrorKind::Usage,
            format!("{text:?} is refused as a revision or URL: it {fault}"),
        ));
    }
    Ok(())
}
