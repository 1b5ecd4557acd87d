//! Has `git apply` apply a diff to copies of the files that it names.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};

use super::Patch;
use crate::workspace::{folders, git};

/// A diff in a temporary folder, beside the copies that it is applied to.
struct Draft {
    diff: Utf8PathBuf,
    copies: Utf8PathBuf,
    /// How many leading folders its paths lose.
    strip: u8,
}

impl Patch {
    /// The paths in `diff` start at the top of the repository, as git writes them, or else at `root`.
    pub fn apply(root: &Utf8Path, diff: &str) -> Result<Self> {
        let diff = diff.trim_start_matches('\u{feff}');
        if diff.trim().is_empty() {
            return Ok(Self::default());
        }
        let (_guard, scratch) = folders::temporary_folder()?;
        let mut draft = Draft { diff: scratch.join("diff"), copies: scratch.join("copies"), strip: 1 };
        write(&draft.diff, format!("{diff}{}", if diff.ends_with('\n') { "" } else { "\n" }).as_bytes())?;
        fs::create_dir(&draft.copies).map_err(|error| Error::io("create", &draft.copies, error))?;

        let has_line =
            |starts: &[&str]| diff.lines().any(|line| starts.iter().any(|it| line.starts_with(it)));
        if !has_line(&["diff --git a/", "--- a/", "+++ b/"]) {
            draft.strip = 0;
            let fits = |names: BTreeSet<String>| {
                let exists = |name: &String| root.ancestors().any(|base| base.join(name).exists());
                names.iter().any(exists) || !has_line(&["diff -", "--- \"a/", "+++ \"b/"])
            };
            draft.strip = u8::from(!draft.names().is_ok_and(fits));
        }
        let names = draft.names()?;
        let top = git::top(root).unwrap_or(root);
        let is_from_top = names.iter().any(|name| top.join(name).starts_with(root))
            || has_line(&["diff --git "])
                && names.iter().all(|name| !root.join(name).exists())
                && names.iter().any(|name| top.join(name).exists());
        let base = if is_from_top { top } else { root };

        let paths: Vec<String> = names.iter().map(|name| admit(root, base, name)).collect::<Result<_>>()?;
        for (name, path) in names.iter().zip(&paths) {
            match fs::read(root.join(path)) {
                Ok(bytes) => write(&draft.copies.join(name), &bytes)?,
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
                Err(error) => return Err(Error::io("read", path, error)),
            }
        }
        // A diff that was saved with other line endings than its files have is still meant for them.
        let applied = git::output(&mut draft.git(&[]));
        applied.or_else(|error| draft.apply_with_other_endings(diff).ok_or(error)).map_err(|error| {
            refuse(format!("the patch does not apply: {}", cause(&error)))
                .with_hint("make it against the files as they are saved now")
        })?;

        let mut patch = Self::default();
        for (name, path) in names.iter().zip(paths) {
            let copy = draft.copies.join(name);
            if copy.symlink_metadata().is_ok_and(|it| !it.is_file()) {
                return Err(refuse(format!(
                    "the patch makes {path} a link or a submodule, which cannot be tried"
                )));
            }
            patch.files.insert(path, fs::read(copy).ok().map(Into::into));
        }
        Ok(patch)
    }
}

impl Draft {
    /// Every file that it reads or writes. Git lists a renamed file by its new name, and so in reverse by its old.
    fn names(&self) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for flags in [&["--numstat", "-z"][..], &["--numstat", "-z", "--reverse"]] {
            let report = git::output(&mut self.git(flags)).map_err(|error| {
                refuse(format!("the patch is no unified diff: {}", cause(&error)))
                    .with_hint("give what `git diff` or `diff -u` prints")
            })?;
            names.extend(
                report.split('\0').filter_map(|entry| Some(entry.splitn(3, '\t').nth(2)?.to_owned())),
            );
        }
        Ok(names)
    }

    fn apply_with_other_endings(&self, diff: &str) -> Option<String> {
        let plain = diff.lines().map(|line| format!("{line}\n")).collect::<String>();
        let end = |line: &str| {
            let is_text =
                line.starts_with([' ', '-', '+']) && !line.starts_with("--- ") && !line.starts_with("+++ ");
            format!("{line}{}\n", if is_text { "\r" } else { "" })
        };
        let with_returns = diff.lines().map(end).collect::<String>();
        [plain, with_returns].iter().find_map(|diff| {
            write(&self.diff, diff.as_bytes()).ok()?;
            git::output(&mut self.git(&[])).ok()
        })
    }

    fn git(&self, flags: &[&str]) -> Command {
        let mut git = cfdb_extract::tools::git(&self.copies);
        // The copies belong to no repository, and no setting may convert them.
        git.env("GIT_CEILING_DIRECTORIES", self.diff.with_file_name(""));
        git.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1"), ("LC_ALL", "C")]);
        git.args(["apply", "--whitespace=nowarn", &format!("-p{}", self.strip)]).args(flags).arg(&self.diff);
        git
    }
}

/// The path in the workspace of a file that the diff names.
fn admit(root: &Utf8Path, base: &Utf8Path, name: &str) -> Result<String> {
    let full = base.join(name);
    let is_plain = Utf8Path::new(name)
        .components()
        .all(|part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir));
    // Through a link, a path may lead anywhere.
    let is_real = full.ancestors().take_while(|above| *above != root).all(|above| !above.is_symlink());
    let path = full.strip_prefix(root).ok().filter(|_| is_plain && is_real).ok_or_else(|| {
        refuse(format!("the patch leaves the workspace: {name} is outside it, or behind a link"))
    })?;
    if path.iter().any(|part| part == ".git") || path.starts_with(".cfdb") {
        return Err(refuse(format!("the patch changes {path}, which is read only as it is saved"))
            .with_hint("leave rules and settings out of the patch"));
    }
    Ok(Vec::from_iter(path.iter()).join("/"))
}

fn write(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    let folder = fs::create_dir_all(path.with_file_name(""));
    folder.and_then(|()| fs::write(path, bytes)).map_err(|error| Error::io("write", path, error))
}

fn cause(error: &Error) -> String {
    let lines = error.message.trim_start_matches("git: ").lines();
    Vec::from_iter(lines.take(4).map(|line| line.trim_start_matches("error: "))).join("; ")
}

fn refuse(message: String) -> Error {
    Error::new(ErrorKind::Usage, message)
}
