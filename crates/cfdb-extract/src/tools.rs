//! Starts other programs so that a checkout cannot choose what runs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A program on `PATH`. Relative and empty entries lead into the current folder, so neither the
/// search nor the program sees them.
pub fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    let path = std::env::var_os("PATH").unwrap_or_default();
    match std::env::join_paths(std::env::split_paths(&path).filter(|folder| folder.is_absolute())) {
        Ok(path) if !path.is_empty() => command.env("PATH", path),
        _ => command.env_remove("PATH"),
    };
    command.stdin(Stdio::null());
    command
}

/// One of cfdb's own helper programs: the file that `variable` names, else the one beside this program, else the
/// first on `PATH`. The error says that the variable names no file.
pub fn helper(name: &str, variable: &str) -> Result<Option<PathBuf>, String> {
    if let Some(named) = std::env::var_os(variable).filter(|path| !path.is_empty()) {
        let path = std::path::absolute(&named).ok().filter(|path| path.is_file());
        let message = || format!("{variable} names {}, which is not a file", Path::new(&named).display());
        return path.map(Some).ok_or_else(message);
    }
    let beside = std::env::current_exe().map(|program| program.with_file_name(name));
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&folders).filter(|folder| folder.is_absolute());
    Ok(beside.into_iter().chain(on_path.map(|folder| folder.join(name))).find(|path| path.is_file()))
}

/// `git` in a folder, with no hook, monitor, pager or signature program, and with no way to fetch.
///
/// A command that compares files on disk would still run the repository's filters, which have to be
/// turned off by name.
pub fn git(folder: impl AsRef<Path>) -> Command {
    let mut git = program("git");
    // Hooks set the first four for the repository that runs them, which need not be the one meant here.
    // The last would make `git config` show other settings than those in force.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_CONFIG"] {
        git.env_remove(variable);
    }
    // A git that does not know the first is stopped by the second.
    git.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")]);
    git.args(["--no-pager", "--no-optional-locks"]);
    let settings = [
        "core.fsmonitor=",
        "core.hooksPath=/dev/null",
        "log.showSignature=false",
        // A commit can hold a folder that looks like a bare repository, with settings of its own.
        "safe.bareRepository=explicit",
    ];
    git.args(settings.into_iter().flat_map(|setting| ["-c", setting]));
    git.arg("-C").arg(folder.as_ref());
    git
}
