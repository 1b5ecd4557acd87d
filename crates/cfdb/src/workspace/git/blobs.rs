//! Reads many blobs through one process, as they are stored: no filter sees them.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::process::Stdio;

use camino::Utf8Path;
use cfdb_core::{Error, Result};

use super::{cannot_run, command, lines_as_input};

/// Hands each blob to `take`, with its place in `objects`. One that the clone lacks is passed over.
pub(crate) fn read_blobs(
    folder: &Utf8Path,
    objects: &[&str],
    mut take: impl FnMut(usize, &mut dyn Read) -> io::Result<()>,
) -> Result<()> {
    if objects.is_empty() {
        return Ok(());
    }
    let mut git = command(folder);
    git.args(["cat-file", "--batch", "--buffer"]).stdin(lines_as_input(objects)?);
    let mut child = git.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(cannot_run)?;
    let outcome: io::Result<()> = child.stdout.take().map_or(Ok(()), |stdout| {
        let mut stdout = BufReader::with_capacity(1 << 16, stdout);
        for at in 0..objects.len() {
            let mut header = String::new();
            stdout.read_line(&mut header)?;
            // `OBJECT TYPE SIZE`, or `OBJECT missing`.
            let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()) else {
                continue;
            };
            let mut blob = (&mut stdout).take(size);
            take(at, &mut blob)?;
            io::copy(&mut blob, &mut io::sink())?;
            stdout.read_exact(&mut [0])?;
        }
        Ok(())
    });
    child.wait().map_err(cannot_run)?;
    outcome.map_err(|error| Error::io("copy", "a file out of git", error))
}

/// Those of the blobs that the clone has.
pub(crate) fn stored_blobs(folder: &Utf8Path, objects: &[&str]) -> Result<BTreeSet<String>> {
    let mut git = command(folder);
    git.args(["cat-file", "--batch-check", "--buffer"]).stdin(lines_as_input(objects)?);
    let report = git.output().map_err(cannot_run)?.stdout;
    let report = String::from_utf8_lossy(&report);
    Ok(report.lines().filter_map(|line| Some(line.split_once(" blob ")?.0.to_owned())).collect())
}
