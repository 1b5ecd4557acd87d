//! The commits of a range.

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Result};

use super::{command, output, resolve};

pub(crate) struct Commit {
    pub id: String,
    /// As `2024-01-31`.
    pub date: String,
    pub subject: String,
    /// Empty for a commit that has none, or whose parents the clone lacks.
    first_parent: String,
}

/// The commits of `A..B` along B's first parents, oldest first, and the commit before those.
pub(crate) fn range(folder: &Utf8Path, range: &str) -> Result<(Option<Commit>, Vec<Commit>)> {
    let Some((start, end)) = range.split_once("..").filter(|(_, end)| !end.starts_with('.')) else {
        return Err(Error::new(ErrorKind::Usage, format!("`{range}` is no range of commits"))
            .with_hint("write A..B, such as HEAD~50..HEAD or v1.0..main"));
    };
    let [start, end] = [start, end].map(|rev| resolve(folder, if rev.is_empty() { "HEAD" } else { rev }));
    let commits = log(folder, &[&format!("{}..{}", start?, end?)])?;
    let Some(first) = commits.first() else {
        return Err(Error::new(ErrorKind::NotFound, format!("`{range}` holds no commit"))
            .with_hint("the older revision comes first, as in HEAD~50..HEAD"));
    };
    let before = match first.first_parent.as_str() {
        "" => None,
        parent => log(folder, &["--max-count=1", parent])?.pop(),
    };
    Ok((before, commits))
}

fn log(folder: &Utf8Path, arguments: &[&str]) -> Result<Vec<Commit>> {
    let options =
        ["rev-list", "--first-parent", "--reverse", "--encoding=UTF-8", "--format=%H%x00%P%x00%cs%x00%s"];
    let report = output(command(folder).args(options).args(arguments).arg("--"))?;
    let commit = |line: &str| {
        let [id, parents, date, subject] = line.splitn(4, '\0').collect::<Vec<_>>().try_into().ok()?;
        let first_parent = parents.split(' ').next()?.to_owned();
        Some(Commit { id: id.to_owned(), date: date.to_owned(), subject: subject.to_owned(), first_parent })
    };
    Ok(report.lines().filter_map(commit).collect())
}
