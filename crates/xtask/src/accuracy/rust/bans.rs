//! The uses of banned functions, against clippy's `disallowed-methods`.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Source;
use crate::accuracy::graph::{Graph, Place, text};
use crate::accuracy::{Measure, Run};
use crate::shell;

/// Banned in every corpus.
const COMMON: [&str; 16] = [
    "std::option::Option::unwrap",
    "std::option::Option::expect",
    "std::option::Option::unwrap_or",
    "std::result::Result::unwrap",
    "std::result::Result::expect",
    "std::vec::Vec::push",
    "std::vec::Vec::with_capacity",
    "std::collections::HashMap::insert",
    "std::sync::Arc::new",
    "std::sync::Mutex::lock",
    "std::mem::replace",
    "std::thread::sleep",
    "std::iter::Iterator::collect",
    "std::string::ToString::to_string",
    "str::starts_with",
    "slice::len",
];

/// Each corpus's other four, from its dependencies and its own crates.
#[rustfmt::skip]
const OWN: &[(&str, [&str; 4])] = &[
    ("ripgrep", ["bstr::ByteSlice::find_byte", "std::io::Write::write_all", "std::path::Path::join", "termcolor::ColorSpec::set_fg"]),
    ("axum", ["http::HeaderMap::insert", "http::Request::builder", "tokio::spawn", "tower::ServiceExt::oneshot"]),
    ("rayon", ["crossbeam_deque::Worker::push", "rayon_core::join", "rayon_core::ThreadPool::install", "std::ptr::read"]),
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    start: Place,
    end: Place,
    banned: String,
}

/// The uses that are written in the corpus. clippy also reports those inside other crates' macros,
/// such as the `unwrap` in `json!`, which nobody can take out.
pub fn truth(run: &Run) -> Result<BTreeSet<Use>> {
    let own = OWN.iter().filter(|(corpus, _)| *corpus == run.corpus.name).flat_map(|(_, paths)| paths);
    let paths: Vec<&str> = COMMON.iter().chain(own).copied().collect();
    let config = format!("disallowed-methods = {}\n", Value::from(paths));
    let messages = run.cached("clippy", &format!("{config}{}", shell::rustc_version()?), || {
        let builds = tempfile::tempdir()?;
        fs::write(builds.path().join("clippy.toml"), &config)?;
        let mut clippy = super::cargo(run, "clippy", builds.path());
        clippy.args(["--all-targets", "--keep-going", "--message-format=json", "--", "--cap-lints=allow"]);
        clippy.arg("--force-warn=clippy::disallowed_methods").env("CLIPPY_CONF_DIR", builds.path());
        // The tests of a published crate may lack files or dependencies, so failure is no error.
        let printed = clippy.stderr(std::process::Stdio::inherit()).output()?.stdout;
        let printed = String::from_utf8_lossy(&printed);
        let lines: Vec<&str> =
            printed.lines().filter(|line| line.contains("clippy::disallowed_methods")).collect();
        ensure!(!lines.is_empty(), "clippy found no use of a banned function");
        Ok(lines.join("\n"))
    })?;
    let mut uses = BTreeSet::new();
    for line in messages.lines() {
        let message = &line.parse::<Value>()?["message"];
        let (span, said) = (&message["spans"][0], text(&message["message"]));
        let banned = said.split('`').nth(1).unwrap_or_default().to_owned();
        let start = Place::of(&span["file_name"], &span["line_start"], &span["column_start"]);
        let end = Place::of(&span["file_name"], &span["line_end"], &span["column_end"]);
        if is_written(span, &banned) && !start.file.starts_with('/') {
            uses.insert(Use { start, end, banned });
        }
    }
    Ok(uses)
}

/// The share that is found, and the share that is found or else left as an unresolved call of that
/// name, which is what `check` reports as unknown.
pub fn recall(
    uses: &BTreeSet<Use>,
    graph: &Graph,
    source: &Source,
    prefix: &str,
    target: f64,
) -> [Measure; 2] {
    let mut found = Measure::new(format!("{prefix}banned uses found"), Some(target));
    let mut reported = Measure::new(format!("{prefix}banned uses found or unknown"), Some(100.0));
    for Use { start, end, banned } in uses {
        let sites = graph.sites_between(start, end);
        let mut callees = sites.iter().flat_map(|site| &site.callees).map(|&callee| &graph.items[callee]);
        let what = format!("{}  → {banned}", source.quote(start));
        let name = banned.rsplit("::").next().unwrap_or_default();
        if callees.any(|callee| callee.is_named(banned, graph)) {
            found.hits += 1;
            reported.hits += 1;
        } else if let Some(site) = sites.iter().find(|site| site.name == name && site.callees.is_empty()) {
            let form = if site.kind == "method" { source.receiver(&site.place) } else { "a path" };
            found.miss(format!("unknown, on {form}"), what);
            reported.hits += 1;
        } else {
            let (kind, what) = match sites.iter().find(|site| !site.callees.is_empty()) {
                Some(site) => {
                    ("bound to another function", format!("{what}, not {}", graph.callee_names(site)))
                }
                None => ("no site", what),
            };
            found.miss(kind, what.clone());
            reported.miss(kind, what);
        }
    }
    [found, reported]
}

/// A proc macro's output borrows the span of some other token.
fn is_written(span: &Value, banned: &str) -> bool {
    let lines = span["text"].as_array().into_iter().flatten().map(|line| {
        let at = |end: &str| line[end].as_u64().unwrap_or(1) as usize - 1;
        text(&line["text"]).chars().take(at("highlight_end")).skip(at("highlight_start")).collect::<String>()
    });
    let name = banned.rsplit("::").next().unwrap_or_default();
    span["expansion"].is_null()
        || lines
            .collect::<String>()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == name)
}
