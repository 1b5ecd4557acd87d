//! Running the `git` program. It never changes the user's checkout or index, and never starts a
//! program that the repository's settings name.

mod blobs;
mod changes;
mod entries;
mod fetch;
mod log;
mod status;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::Command;

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Result};

pub(crate) use self::blobs::{read_blobs, stored_blobs};
pub(crate) use self::changes::Changes;
pub(crate) use self::entries::{Entry, EntryKind, committed, submodules, tracked};
pub(crate) use self::fetch::fetch;
pub(crate) use self::log::{Commit, range};
pub(crate) use self::status::Status;

/// Git's settings in a repository, lowest precedence first.
pub(crate) struct Settings(Vec<Setting>);

struct Setting {
    /// It is the repository's, and not the user's.
    is_local: bool,
    key: OsString,
    value: String,
}

impl Settings {
    pub fn read(folder: &Utf8Path) -> Result<Self> {
        let report = bytes(command(folder).args(["config", "--list", "--show-scope", "-z"]))?;
        let mut fields = report.split(|&byte| byte == 0);
        let settings = std::iter::from_fn(|| {
            let is_local = matches!(fields.next()?, b"local" | b"worktree");
            let mut parts = fields.next()?.splitn(2, |&byte| byte == b'\n');
            let key = os_string(parts.next()?);
            let value = String::from_utf8_lossy(parts.next().unwrap_or(b"true")).into_owned();
            Some(Setting { is_local, key, value })
        });
        Ok(Self(settings.collect()))
    }

    /// The first and last parts of `key` must be in lower case.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().rfind(|setting| setting.key == key).map(|setting| setting.value.as_str())
    }

    /// The keys and values of the repository's own.
    pub fn local(&self) -> impl Iterator<Item = (&str, &str)> {
        let local = self.0.iter().filter(|setting| setting.is_local);
        local.filter_map(|setting| Some((setting.key.to_str()?, setting.value.as_str())))
    }
}

/// The top of the repository around a folder.
pub(crate) fn top(folder: &Utf8Path) -> Option<&Utf8Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// How far a folder lies below the top of its repository.
pub(crate) fn depth(folder: &Utf8Path) -> usize {
    top(folder).map_or(0, |top| folder.iter().count() - top.iter().count())
}

/// `git` in a folder. Besides the repository's objects, it sees those that [`fetch`] has brought.
pub(crate) fn command(folder: &Utf8Path) -> Command {
    let mut git = cfdb_extract::tools::git(folder);
    let fetched = top(folder).and_then(|top| fetch::store(top).join(".git/objects").canonicalize_utf8().ok());
    if let Some(fetched) = fetched {
        // In quotes, a colon does not end the path.
        let escaped = fetched.as_str().replace('\\', "\\\\").replace('"', "\\\"");
        git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("\"{escaped}\""));
    }
    git
}

/// `git` that may fetch. It is only for a repository whose settings cfdb wrote.
pub(crate) fn online(folder: &Utf8Path) -> Command {
    let mut git = cfdb_extract::tools::git(folder);
    match std::env::var_os("GIT_ALLOW_PROTOCOL") {
        Some(allowed) => git.env("GIT_ALLOW_PROTOCOL", allowed),
        None => git.env_remove("GIT_ALLOW_PROTOCOL"),
    };
    git
}

pub(crate) fn output(git: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&bytes(git)?).into_owned())
}

/// A file to give git as its input. With a pipe, both sides could end up waiting to write.
pub(crate) fn lines_as_input(lines: &[&str]) -> Result<File> {
    let write = || -> io::Result<File> {
        let mut file = tempfile::tempfile()?;
        writeln!(file, "{}", lines.join("\n"))?;
        file.rewind().map(|()| file)
    };
    write().map_err(|error| Error::io("write", "a temporary file", error))
}

/// A path or a name as git prints it.
pub(crate) fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_owned());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// The commit that a revision names. `A...B` names the one where the two part.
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
    let verify = |rev: &str| output(command(folder).args(["rev-parse", "--verify", "--quiet", rev]));
    let commit = match rev.split_once("...") {
        // A search of the commit messages takes all that follows it as its text.
        _ if rev.starts_with(":/") => verify(rev),
        Some((one, other)) => {
            let sides = [one, other].map(|side| if side.is_empty() { "HEAD" } else { side });
            output(command(folder).args(["merge-base", "--end-of-options"]).args(sides))
        }
        None => verify(&format!("{rev}^{{commit}}")),
    };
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

/// `git` for comparing the files on disk, which it would pass through filters. The user's own are
/// turned off too, since one such as git-lfs takes further programs from the repository's settings.
fn without_filters(folder: &Utf8Path) -> Result<Command> {
    let mut git = command(folder);
    for Setting { key, .. } in Settings::read(folder)?.0 {
        if key.as_encoded_bytes().starts_with(b"filter.") {
            // Unlike `-c`, this takes a filter whose name has `=` in it.
            git.arg(OsString::from_iter(["--config-env=".into(), key, "=CFDB_NOTHING".into()]));
        }
    }
    git.env("CFDB_NOTHING", "");
    Ok(git)
}

fn bytes(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().map_err(cannot_run)?;
    if !output.status.success() {
        return Err(Error::new(
            ErrorKind::Tool,
            format!("git: {}", String::from_utf8_lossy(&output.stderr).trim()),
        ));
    }
    Ok(output.stdout)
}

fn cannot_run(error: io::Error) -> Error {
    Error::new(ErrorKind::Tool, format!("cannot run git: {error}"))
        .with_hint("install git and put it on PATH")
}
