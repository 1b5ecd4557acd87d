//! The small edits that can be made to a workspace's libraries, in a seeded order.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// One piece of a line replaced by another.
pub struct Mutation {
    /// Relative to the workspace. Its first folder is the package.
    pub file: String,
    pub line: usize,
    /// The byte at which `from` starts in the file.
    offset: usize,
    from: &'static str,
    to: &'static str,
}

const SWAPS: &[(&str, &str)] = &[
    (" == ", " != "),
    (" != ", " == "),
    (" && ", " || "),
    (" || ", " && "),
    (" < ", " >= "),
    (" > ", " <= "),
    (" <= ", " > "),
    (" >= ", " < "),
    (" + 1", " + 2"),
    (" - 1", " - 0"),
    (" += ", " -= "),
    ("if !", "if "),
    ("true", "false"),
    ("false", "true"),
    (".is_some()", ".is_none()"),
    (".is_none()", ".is_some()"),
];

/// Every mutation of the code that is not a test's, in the packages that have a `src/lib.rs`.
pub fn shuffled(workspace: &Path, seed: u64) -> Result<Vec<Mutation>> {
    let mut found = Vec::new();
    for package in entries(workspace)?.iter().filter(|package| package.join("src/lib.rs").exists()) {
        let mut pending = vec![package.join("src")];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(entries(&path)?);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let file = path.strip_prefix(workspace)?.to_string_lossy().into_owned();
                if !file.contains("test") {
                    found.extend(of_file(&file, &fs::read_to_string(&path)?));
                }
            }
        }
    }
    found.sort_by_cached_key(|mutation| Sha256::digest(format!("{seed} {}", mutation.name())).to_vec());
    Ok(found)
}

impl Mutation {
    /// Tells it from every other mutation of the same code, and serves as a file name.
    pub fn name(&self) -> String {
        let swap = SWAPS.iter().position(|&swap| swap == (self.from, self.to)).unwrap_or_default();
        format!("{}-{}-{swap}", self.file.replace('/', "-"), self.offset)
    }

    pub fn package(&self) -> &str {
        self.file.split('/').next().unwrap_or_default()
    }

    pub fn describe(&self) -> String {
        format!("{}:{} `{}` to `{}`", self.file, self.line, self.from.trim(), self.to.trim())
    }

    /// Runs `body` while the mutation is applied to `workspace`.
    pub fn while_applied<T>(&self, workspace: &Path, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = workspace.join(&self.file);
        let original = fs::read_to_string(&path)?;
        let mut mutated = original.clone();
        mutated.replace_range(self.offset..self.offset + self.from.len(), self.to);
        fs::write(&path, mutated)?;
        let result = body();
        fs::write(&path, original)?;
        result
    }
}

fn of_file(file: &str, text: &str) -> Vec<Mutation> {
    let code = text.split("#[cfg(test)]\nmod tests").next().unwrap_or(text);
    let (mut found, mut start) = (Vec::new(), 0);
    let mut in_comment = false;
    for (line, content) in (1..).zip(code.split_inclusive('\n')) {
        in_comment |= content.trim_start().starts_with("/*");
        // What follows a quote or a comment mark may be prose.
        let end = [content.find('"'), content.find("//")].into_iter().flatten().min();
        let plain = if in_comment { "" } else { &content[..end.unwrap_or(content.len())] };
        for &(from, to) in SWAPS {
            found.extend(plain.match_indices(from).map(|(at, _)| Mutation {
                file: file.to_owned(),
                line,
                offset: start + at,
                from,
                to,
            }));
        }
        in_comment &= !content.contains("*/");
        start += content.len();
    }
    found
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    listed.map(|entry| Ok(entry?.path())).collect()
}
