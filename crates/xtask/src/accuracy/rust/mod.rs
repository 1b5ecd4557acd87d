//! Rust facts against rustdoc, rust-analyzer and clippy. docs/accuracy.md gives the method.

mod bans;
mod calls;
mod items;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::graph::{Graph, Place};
use super::{Measure, Run};
use crate::shell::{self, output};

pub fn measure(run: &Run) -> Result<Vec<Measure>> {
    let documented = items::truth(run)?;
    let banned = bans::truth(run)?;
    let analysed = calls::truth(run)?;
    let source = Source::read(run.workspace, &analysed);

    let default = Graph::parse(&output(&mut run.product.command(&["dump"], run.workspace, run.state))?)?;
    let mut measures = items::recall(&documented, &default, "", 97.0);
    measures.extend(calls::compare(&analysed, &default, &source));
    measures.extend(bans::recall(&banned, &default, &source, "", 95.0));
    if run.with_hir {
        // cfdb keeps the helper's answer here, so that the next run only merges it again.
        let state = run.folder()?.join("hir");
        let mut dump = run.product.command(&["dump", "--hir"], run.workspace, &state);
        let merged = Graph::parse(&output(run.product.helper()?.offer(&mut dump))?)?;
        measures.extend(items::recall(&documented, &merged, "--hir: ", 99.0));
        measures.push(calls::kept_by_merge(&analysed, &merged, &source));
        measures.extend(bans::recall(&banned, &merged, &source, "--hir: ", 100.0).into_iter().take(1));
    }
    Ok(measures)
}

/// cargo, on all of a corpus with every feature, building in `builds`.
fn cargo(run: &Run, verb: &str, builds: &Path) -> Command {
    let mut command = shell::cargo(&[verb, "--quiet", "--locked", "--workspace", "--all-features"]);
    // rustdoc's JSON is unstable, and so are the benchmarks of some crates.
    command.current_dir(run.workspace).env("RUSTC_BOOTSTRAP", "1");
    command.env("CARGO_TARGET_DIR", builds).env("CARGO_BUILD_BUILD_DIR", builds);
    command
}

/// The corpus's lines, to show and to sort misses by.
struct Source(BTreeMap<String, Vec<String>>);

impl Source {
    fn read(workspace: &Path, graph: &Graph) -> Self {
        let mut files = BTreeMap::new();
        for site in &graph.sites {
            files.entry(site.place.file.clone()).or_insert_with(|| {
                let text = fs::read_to_string(workspace.join(&site.place.file)).unwrap_or_default();
                text.lines().map(str::to_owned).collect()
            });
        }
        Self(files)
    }

    fn line(&self, file: &str, line: u64) -> &str {
        let index = (line as usize).wrapping_sub(1);
        self.0.get(file).and_then(|lines| lines.get(index)).map_or("", String::as_str)
    }

    /// The line of a place, cut in two there.
    fn around(&self, place: &Place) -> (&str, &str) {
        let line = self.line(&place.file, place.line);
        let at = line.char_indices().nth(place.col.saturating_sub(1) as usize);
        line.split_at(at.map_or(line.len(), |(at, _)| at))
    }

    /// A place with its line of code.
    fn quote(&self, place: &Place) -> String {
        format!("{place}  `{}`", self.line(&place.file, place.line).trim())
    }

    /// The form of the receiver of the method that is named at a place.
    fn receiver(&self, place: &Place) -> &'static str {
        let mut before = self.around(place).0.trim_end().trim_end_matches('.').trim();
        if before.is_empty() {
            before = self.line(&place.file, place.line - 1).trim();
        }
        let rest = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        match (&before[rest.len()..], rest.chars().last()) {
            ("await", _) => "an awaited value",
            ("self", _) => "self",
            ("", Some('?')) => "the result of `?`",
            ("", Some(')')) => "a call's result, or parentheses",
            ("", Some(']')) => "an index or an array",
            ("", _) => "another expression",
            (_, Some('.')) => "a field",
            (_, Some('$')) => "a macro's argument",
            _ => "a variable",
        }
    }
}
