//! How much of the source a verdict stands on.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::shard::Shard;
use cfdb_core::{Label, Layer, Node, Result, key};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::text::count;
use crate::snapshot::Snapshot;
use crate::workspace::languages;

/// The key for files and calls whose language is not known.
const UNKNOWN: &str = "unknown";

/// What the facts hold of one language.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Coverage {
    pub files_read: usize,
    /// Those that are neither read, nor excluded, nor a dependency's.
    pub files_unread: usize,
    /// The written calls of something with a name: no implicit ones, and none of a closure in a variable.
    pub calls: usize,
    pub calls_bound: usize,
    /// From 0 to 1; 1 if there are no calls.
    pub share_bound: f64,
}

/// By language.
pub(super) fn of(snapshot: &Snapshot<'_>) -> Result<BTreeMap<String, Coverage>> {
    let (files, gaps) = (snapshot.nodes(Label::FILE)?, snapshot.nodes(Label::GAP)?);
    let mut languages: FxHashMap<&str, &str> =
        files.nodes.iter().map(|it| (it.get(key::PATH), it.get(key::LANGUAGE))).collect();
    let mut all = BTreeMap::<&str, Coverage>::new();
    let packages = snapshot.nodes(Label::CRATE)?;
    let dependencies = packages.nodes.iter().flat_map(|package| package.get(key::ALL_DEPENDENCIES));
    let mut dependencies: BTreeSet<&str> = dependencies.map(String::as_str).collect();
    packages
        .nodes
        .iter()
        .filter(|it| !it.get(key::IS_EXTERN))
        .for_each(|own| _ = dependencies.remove(own.get(key::NAME)));
    let is_about_file = |gap: &&Node| {
        ["parse_error", "unreadable_file", "skipped_file", "limit"].contains(&gap.get(key::KIND))
            && !dependencies.contains(gap.get(key::CRATE))
    };
    let mut unread: BTreeMap<&str, &str> = gaps
        .nodes
        .iter()
        .filter(is_about_file)
        .map(|it| (it.get(key::FILE), it.get(key::LANGUAGE)))
        .collect();
    // A file of which only the words are known may be a node, but has no lines.
    for file in &files.nodes {
        if file.get(key::LOC) > 0 || !unread.contains_key(file.get(key::PATH)) {
            unread.remove(file.get(key::PATH));
            all.entry(file.get(key::LANGUAGE)).or_default().files_read += 1;
        }
    }
    unread.into_values().for_each(|language| all.entry(language).or_default().files_unread += 1);

    // Another extractor's facts may have items and no files.
    let items = if files.nodes.is_empty() || snapshot.manifest.roots.is_empty() {
        snapshot.nodes(Label::ITEM)?
    } else {
        Default::default()
    };
    for item in items.nodes.iter().filter(|item| !item.get(key::FILE).is_empty()) {
        if !languages.contains_key(item.get(key::FILE)) {
            languages.insert(item.get(key::FILE), item.get(key::LANGUAGE));
            all.entry(item.get(key::LANGUAGE)).or_default().files_read += 1;
        }
    }
    let base = snapshot.layer(Layer::Base)?;
    for (file, calls, bound) in base.par_shards().flat_map_iter(count_calls).collect::<Vec<_>>() {
        let coverage = all.entry(languages.get(file).copied().unwrap_or_default()).or_default();
        coverage.calls += calls;
        coverage.calls_bound += bound;
    }

    all.retain(|language, _| languages::specs().all(|spec| !spec.data_extensions.contains(language)));
    let named = |language: &str| if language.is_empty() { UNKNOWN } else { language }.to_owned();
    let mut all: BTreeMap<String, Coverage> =
        all.into_iter().map(|(language, it)| (named(language), it)).collect();
    for (language, files) in snapshot.other_languages() {
        all.entry(language).or_default().files_unread += files;
    }
    for coverage in all.values_mut() {
        coverage.share_bound =
            if coverage.calls == 0 { 1.0 } else { coverage.calls_bound as f64 / coverage.calls as f64 };
    }
    Ok(all)
}

/// For each run of sites in one file: the file, its calls, and those that are bound.
fn count_calls(shard: &Shard) -> Vec<(&str, usize, usize)> {
    let mut runs: Vec<(&str, usize, usize)> = Vec::new();
    for site in shard.rows(Label::CALL_SITE) {
        let Some(file) = site.text(key::FILE).filter(|_| site.text(key::KIND) != Some("implicit")) else {
            continue;
        };
        let is_certain = site.text(key::UNBOUND).is_none_or(str::is_empty);
        let is_bound = is_certain && site.flag(key::CALLEE_RESOLVED) == Some(true);
        if is_bound || !is_certain || site.flag(key::IS_INDIRECT) != Some(true) {
            match runs.last_mut().filter(|run| run.0 == file) {
                Some(run) => *run = (file, run.1 + 1, run.2 + usize::from(is_bound)),
                None => runs.push((file, 1, usize::from(is_bound))),
            }
        }
    }
    runs
}

pub(super) fn line(all: &BTreeMap<String, Coverage>) -> String {
    let part = |(language, coverage): (&String, &Coverage)| {
        let Coverage { files_read, files_unread, calls, share_bound, .. } = *coverage;
        let parts = [
            (files_read > 0).then(|| format!("{} read", count(files_read, "file"))),
            (files_unread > 0).then(|| format!("{} unread", count(files_unread, "file"))),
            // Rounded down, so that 100% is all.
            (calls > 0).then(|| format!("{}% of calls bound", (share_bound * 1000.0).floor() / 10.0)),
        ];
        format!("{language} {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    };
    let parts: Vec<String> = all.iter().map(part).collect();
    format!("coverage: {}", if parts.is_empty() { "no file read".to_owned() } else { parts.join("; ") })
}
