//! Turns texts into vectors, through the `cfdb-embed` helper and a cache.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Id, Result};
use cfdb_extract::cache::Cache;

use crate::{Progress, bar, folder};

const HELPER: &str = "cfdb-embed";
const INSTALL: &str =
    "run `cargo xtask install --models` in cfdb's source, or set CFDB_EMBED to the helper's path";

/// The cache is written after this many new vectors, so that a run that is stopped has not been in vain.
const SAVE_EVERY: usize = 1024;

/// A model that is ready to run. Its vectors are scaled to fill a signed byte, so only their directions count.
pub struct Embedder {
    helper: PathBuf,
    folder: Utf8PathBuf,
}

impl Embedder {
    /// Finds the helper and the model, and downloads the model if need be.
    pub fn open(name: &str, workspace: &Utf8Path, offline: bool, progress: Progress) -> Result<Self> {
        let missing = |message: String| Error::new(ErrorKind::Tool, message).with_hint(INSTALL);
        let helper =
            cfdb_extract::tools::helper(HELPER, "CFDB_EMBED").map_err(missing)?.ok_or_else(|| {
                missing(format!(
                    "embeddings need the `{HELPER}` helper, which is neither beside cfdb nor on PATH"
                ))
            })?;
        Ok(Self { helper, folder: folder::find(name, workspace, offline, progress)? })
    }

    /// Changes when the model's files do.
    pub fn identity(&self) -> String {
        let stamp = |file| self.folder.join(file).metadata().ok().map(|it| (it.len(), it.modified().ok()));
        Id::of(&[self.folder.as_str(), &format!("{:?}", folder::FILES.map(stamp))]).to_string()
    }

    /// The vector of one text, which is not kept.
    pub fn embed(&self, text: &str) -> Result<Vec<i8>> {
        let mut found = Vec::new();
        self.run(&[text], |vector| found = vector)?;
        Ok(found)
    }

    /// One vector for each text. Only those that the folder `cache` lacks are made.
    pub fn embed_all(&self, texts: &[&str], cache: &Utf8Path, progress: Progress) -> Result<Vec<Vec<i8>>> {
        let (cache, entry) = (Cache::new(Some(cache), "vectors", "1"), self.identity());
        let mut known: BTreeMap<u128, Vec<i8>> = cache.load(&entry).unwrap_or_default();
        let hash = |text: &str| Id::of(&[text]).bits();
        let wanted: BTreeMap<u128, &str> = texts.iter().map(|text| (hash(text), *text)).collect();
        let missing = wanted.iter().filter(|(hash, _)| !known.contains_key(hash));
        // The helper is quickest on texts of one length.
        let missing: BTreeSet<(usize, &str)> =
            missing.map(|(_, text)| (text.split(' ').count(), *text)).collect();
        let missing: Vec<&str> = missing.into_iter().map(|(_, text)| text).collect();

        if !missing.is_empty() {
            // Until they outnumber the others, unused vectors serve a return to another branch.
            if known.len() + missing.len() > 2 * wanted.len() + SAVE_EVERY {
                known.retain(|hash, _| wanted.contains_key(hash));
            }
            let mut done = 0;
            let outcome = self.run(&missing, |vector| {
                known.insert(hash(missing[done]), vector);
                done += 1;
                progress(&format!(
                    "embedding {} texts {}",
                    missing.len(),
                    bar(done as u64, missing.len() as u64)
                ));
                if done % SAVE_EVERY == 0 {
                    cache.store(&entry, &known);
                }
            });
            cache.store(&entry, &known);
            cache.trim();
            outcome?;
        }
        Ok(texts.iter().map(|text| known[&hash(text)].clone()).collect())
    }

    /// Runs the helper, and hands over one vector for each text, in their order.
    fn run(&self, texts: &[&str], mut take: impl FnMut(Vec<i8>)) -> Result<()> {
        let mut command = Command::new(&self.helper);
        command.arg(&self.folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().map_err(|error| self.failed(&error.to_string()).with_hint(INSTALL))?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let input: String = texts.iter().map(|text| text.replace(['\n', '\r'], " ") + "\n").collect();
        let wanted = format!("{HELPER} {}", env!("CARGO_PKG_VERSION"));

        let (mut said, mut count) = (String::new(), 0);
        let version = std::thread::scope(|scope| {
            // A pipe fails only if the helper has, which its status and its output show.
            scope.spawn(|| stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
            scope.spawn(|| stderr.map(|mut pipe| pipe.read_to_string(&mut said)));
            let mut lines =
                stdout.into_iter().flat_map(|pipe| BufReader::new(pipe).lines().map_while(io::Result::ok));
            let version = lines.next();
            if version.as_ref() == Some(&wanted) {
                for vector in lines.map_while(|line| parse(&line)).take(texts.len()) {
                    take(vector);
                    count += 1;
                }
            }
            version
        });
        let status = child.wait().map_err(|error| self.failed(&error.to_string()))?;
        match version.filter(|version| *version != wanted) {
            Some(other) => Err(self.failed(&format!("it is `{other}`, not `{wanted}`")).with_hint(INSTALL)),
            None if count == texts.len() => Ok(()),
            None if status.success() => Err(self.failed("its output is cut short, or is not numbers")),
            None => Err(self.failed(format!("{status}\n  {said}").trim_end())),
        }
    }

    fn failed(&self, cause: &str) -> Error {
        let message =
            format!("the helper {} failed on the model in {}: {cause}", self.helper.display(), self.folder);
        Error::new(ErrorKind::Tool, message)
            .with_hint("if a file of the model is damaged, delete it and fetch it again")
    }
}

/// Reads a line of numbers.
fn parse(line: &str) -> Option<Vec<i8>> {
    let number = |word: &str| word.parse::<f32>().ok().filter(|number| number.is_finite());
    let numbers: Vec<f32> = line.split(' ').map(number).collect::<Option<_>>()?;
    let largest = numbers.iter().fold(f32::MIN_POSITIVE, |largest, number| largest.max(number.abs()));
    Some(numbers.iter().map(|number| (number / largest * 127.0).round() as i8).collect())
}
