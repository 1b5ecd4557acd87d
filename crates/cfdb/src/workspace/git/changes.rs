//! The files that differ from a commit's. `git diff` would tell, but it also rewrites the index.

use camino::Utf8Path;
use cfdb_core::Result;

use super::{Entry, command, committed, output, resolve, submodules, tracked, without_filters};

/// So many paths fit on any command line.
const PATHS_AT_ONCE: usize = 200;

#[derive(Default)]
pub(crate) struct Changes {
    pub tracked: Vec<String>,
    /// New on disk, and not ignored.
    pub untracked: Vec<String>,
}

impl Changes {
    /// Those below a folder and in its submodules, from the commit `old` to `new` or else to the disk.
    pub fn between(folder: &Utf8Path, old: &str, new: Option<&str>) -> Result<Self> {
        let others = ["ls-files", "--others", "--exclude-standard", "--exclude=node_modules/", "-z"];
        let untracked =
            || if new.is_none() { output(command(folder).args(others)) } else { Ok(String::new()) };
        // They only wait for git, so they take no thread of the pool.
        let (differing, untracked) = std::thread::scope(|scope| {
            let untracked = scope.spawn(untracked);
            (
                differing(folder, old, new),
                untracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let untracked = untracked?.split_terminator('\0').map(str::to_owned).collect();
        let mut changes = Self { tracked: differing?, untracked };

        let earlier = submodules(folder, old)?;
        for submodule in submodules(folder, new.unwrap_or("HEAD"))? {
            let Some(checkout) = submodule.checkout(folder) else { continue };
            let was = earlier.iter().find(|was| was.path == submodule.path);
            let was = was.and_then(|was| resolve(&checkout, &was.object).ok());
            let now = new.map(|_| submodule.object.as_str());
            let inner = match was {
                Some(was) if now.is_none_or(|now| resolve(&checkout, now).is_ok()) => {
                    Self::between(&checkout, &was, now)?
                }
                _ => Self::everything(&checkout, now)?,
            };
            let below = |path: String| format!("{}/{path}", submodule.path.display());
            changes.tracked.extend(inner.tracked.into_iter().map(below));
            changes.untracked.extend(inner.untracked.into_iter().map(below));
        }
        Ok(changes)
    }

    /// With one side of a submodule missing, any of its files may have changed.
    fn everything(folder: &Utf8Path, commit: Option<&str>) -> Result<Self> {
        let listed = commit.and_then(|commit| committed(folder, commit).ok());
        let path = |entry: Entry| entry.path.to_string_lossy().into_owned();
        let entries = listed.map_or_else(|| tracked(folder), Ok)?;
        Ok(Self { tracked: entries.into_iter().map(path).collect(), untracked: Vec::new() })
    }
}

fn differing(folder: &Utf8Path, old: &str, new: Option<&str>) -> Result<Vec<String>> {
    let mut git = without_filters(folder)?;
    git.arg(if new.is_some() { "diff-tree" } else { "diff-index" });
    git.args(["-r", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty", "--relative", "-z"]);
    let report = output(git.arg(old).args(new).arg("--"))?;

    let (mut paths, mut touched) = (Vec::new(), Vec::new());
    let mut fields = report.split_terminator('\0');
    while let Some((header, path)) = fields.next().zip(fields.next()) {
        // Where only the index's record of a file's size and time says that it differs, git gives no id.
        match header.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] {
            [old_mode, mode, was, now, "M"]
                if old_mode == mode && mode.starts_with("100") && now.bytes().all(|digit| digit == b'0') =>
            {
                touched.push((path, was));
            }
            _ => paths.push(path.to_owned()),
        }
    }
    for files in touched.chunks(PATHS_AT_ONCE) {
        let mut git = without_filters(folder)?;
        git.args(["hash-object", "--"]).args(files.iter().map(|(path, _)| path));
        let hashes = output(&mut git).unwrap_or_default();
        let mut hashes = hashes.lines();
        let edited = files.iter().filter(|(_, was)| hashes.next() != Some(was));
        paths.extend(edited.map(|(path, _)| (*path).to_owned()));
    }
    Ok(paths)
}
