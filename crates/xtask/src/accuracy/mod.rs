//! Compares cfdb's facts about published code with what compilers say about it.

mod accounting;
mod c;
mod csharp;
mod doubts;
mod go;
mod graph;
mod needles;
mod oracle;
mod python;
mod rust;
pub mod sources;
mod typescript;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::corpus::{self, Corpus};
use crate::product::Product;
use crate::{shell, table};

/// The corpora that can be measured, each with its language's method.
const MEASURED: &[(&str, Method)] = &[
    ("ripgrep", rust::measure),
    ("axum", rust::measure),
    ("rayon", rust::measure),
    ("rxjs", typescript::measure),
    ("effect", typescript::measure),
    ("ra-ui-materialui", typescript::measure),
    ("lua", c::measure_c),
    ("zstd", c::measure_c),
    ("leveldb", c::measure_cpp),
    ("yaml-cpp", c::measure_cpp),
    ("flask", python::measure),
    ("rich", python::measure),
    ("cobra", go::measure),
    ("go-git", go::measure),
    ("x-exp", go::measure),
    ("protobuf", csharp::measure),
    ("json-net", csharp::measure),
];

type Method = fn(&Run) -> Result<Vec<Measure>>;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    check: Option<Check>,
    /// The corpora; by default all that can be measured.
    corpora: Vec<String>,
    /// Measure this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Leave out the measures of `cfdb --hir`, which take most of the time.
    #[arg(long)]
    no_hir: bool,
    /// How many misses of each kind to show.
    #[arg(long, value_name = "N", default_value_t = 3)]
    show: usize,
}

/// The checks that need no compiler, and so work on any workspace.
#[derive(clap::Subcommand)]
enum Check {
    /// List the files and names of a workspace that its facts do not account for.
    Accounting(accounting::Options),
    /// Plant a banned call in one file after another of a workspace's copy, and require that no check passes.
    Needles(needles::Options),
}

/// The measuring of one corpus.
pub struct Run<'a> {
    pub corpus: &'static Corpus,
    pub workspace: &'a Path,
    pub product: &'a Product,
    /// An empty folder for cfdb's db and cache.
    pub state: &'a Path,
    pub with_hir: bool,
}

/// A share of some ground truth that cfdb got right.
pub struct Measure {
    pub name: String,
    /// The least acceptable percentage, if there is one.
    pub target: Option<f64>,
    pub hits: usize,
    /// Each miss, starting with its place, by kind.
    pub misses: BTreeMap<String, Vec<String>>,
}

pub fn run(options: Options) -> Result<()> {
    match options.check {
        Some(Check::Accounting(options)) => accounting::run(options),
        Some(Check::Needles(options)) => needles::run(options),
        None => measure(options),
    }
}

fn measure(options: Options) -> Result<()> {
    let known: Vec<&str> = MEASURED.iter().map(|(name, _)| *name).collect();
    for name in &options.corpora {
        ensure!(known.contains(&name.as_str()), "`{name}` cannot be measured; try {}", known.join(", "));
    }
    let product = Product::new(options.binary)?;
    let mut rows = Vec::new();
    let mut missed = 0;
    for (name, method) in MEASURED {
        if !options.corpora.is_empty() && !options.corpora.iter().any(|wanted| wanted == name) {
            continue;
        }
        let (corpus, state) = (corpus::find(name)?, tempfile::tempdir()?);
        let workspace = &corpus.ensure()?;
        let run =
            Run { corpus, workspace, product: &product, state: state.path(), with_hir: !options.no_hir };
        for measure in method(&run).with_context(|| format!("cannot measure {name}"))? {
            print!("{}", measure.listing(name, options.show));
            missed += usize::from(!measure.is_met());
            rows.push(measure.row(name));
        }
    }
    table::print(["Corpus", "Measure", "Right", "Of", "Share", "Target"], &rows);
    ensure!(missed == 0, "{missed} of the targets are missed");
    Ok(())
}

impl Run<'_> {
    /// For what is kept from one run to the next.
    pub fn folder(&self) -> Result<PathBuf> {
        Ok(shell::cache()?.join("truth").join(self.corpus.name))
    }

    /// Ground truth, made once for each corpus and each `key`, which names all else that it depends on.
    pub fn cached(&self, name: &str, key: &str, make: impl FnOnce() -> Result<String>) -> Result<String> {
        let digest = Sha256::digest(format!("{:?}{key}", self.corpus.packages()));
        let digest: String = digest.iter().take(8).map(|byte| format!("{byte:02x}")).collect();
        let folder = self.folder()?;
        let path = folder.join(format!("{name}-{digest}"));
        if let Ok(text) = fs::read_to_string(&path) {
            return Ok(text);
        }
        eprintln!("Asking {name} about {}", self.corpus.name);
        let text = make()?;
        fs::create_dir_all(&folder)?;
        let staged = tempfile::NamedTempFile::new_in(&folder)?;
        fs::write(&staged, &text)?;
        staged.persist(path)?;
        Ok(text)
    }
}

impl Measure {
    pub fn new(name: impl Into<String>, target: Option<f64>) -> Self {
        Self { name: name.into(), target, hits: 0, misses: BTreeMap::new() }
    }

    pub fn miss(&mut self, kind: impl Into<String>, what: String) {
        self.misses.entry(kind.into()).or_default().push(what);
    }

    fn total(&self) -> usize {
        self.hits + self.misses.values().map(Vec::len).sum::<usize>()
    }

    /// Not a number if there was nothing to count, which meets no target.
    fn share(&self) -> f64 {
        100.0 * self.hits as f64 / self.total() as f64
    }

    fn is_met(&self) -> bool {
        self.target.is_none_or(|target| self.share() >= target)
    }

    fn row(&self, corpus: &str) -> [String; 6] {
        let verdict = if self.is_met() { "" } else { " MISSED" };
        let target = self.target.map(|target| format!("{target}%{verdict}")).unwrap_or_default();
        // Rounded down, so that a near miss does not print as its target.
        let share = format!("{:.2}%", (self.share() * 100.0).floor() / 100.0);
        [corpus.to_owned(), self.name.clone(), self.hits.to_string(), self.total().to_string(), share, target]
    }

    /// The kinds of miss, most frequent first, each with examples spread over its list.
    fn listing(&self, corpus: &str, show: usize) -> String {
        let mut kinds: Vec<_> = self.misses.iter().collect();
        kinds.sort_by_key(|(_, misses)| std::cmp::Reverse(misses.len()));
        let mut text = String::new();
        for (kind, misses) in kinds {
            let _ = writeln!(text, "  {} × {kind}", misses.len());
            for miss in misses.iter().step_by((misses.len() / show.max(1)).max(1)).take(show) {
                let _ = writeln!(text, "      {miss}");
            }
        }
        if text.is_empty() { text } else { format!("{corpus}: {}\n{text}\n", self.name) }
    }
}

#[cfg(test)]
mod tests {
    use super::Measure;

    #[test]
    fn a_target_is_met_only_by_enough_hits() {
        for (hits, misses, expected) in [(199, 1, "99.5%"), (198, 1, "99.5% MISSED"), (0, 0, "99.5% MISSED")]
        {
            let mut measure = Measure { hits, ..Measure::new("precision", Some(99.5)) };
            (0..misses).for_each(|_| measure.miss("wrong", String::new()));
            assert_eq!(measure.row("corpus")[5], expected);
        }
    }
}
