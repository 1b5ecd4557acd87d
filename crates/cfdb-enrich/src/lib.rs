//! Passes: functions that derive one layer of facts from other layers, project files and git.
//!
//! This crate knows no parser and no engine. Its caller looks up a [`Pass`], loads the layers that
//! the pass [needs](Pass::needs), and may keep the result for as long as those layers and the
//! pass's [key](Pass::key) stay the same.

mod allowances;
pub mod change;
mod classify;
mod concepts;
mod config;
mod contexts;
mod control;
mod coverage;
mod dependencies;
mod docs;
mod effects;
pub mod entry_points;
mod graph;
mod history;
#[doc(hidden)]
pub mod models;
mod modules;
mod quality;
mod reachability;
mod released;
mod requests;
mod slice;
mod sql;
mod words;

use camino::Utf8Path;
use cfdb_core::language::Languages;
use cfdb_core::store::{FactSource, Needs, Rows};
use cfdb_core::{Facts, Id, Label, Layer, Place, Result, Sources, Warning};

pub use config::{ClassifySettings, ScopeSettings, Settings};
use graph::Graph;

/// Every pass, each after those that it needs.
pub const PASSES: &[Pass] = &[
    contexts::PASS,
    reachability::PASS,
    quality::PASS,
    coverage::PASS,
    effects::PASS,
    requests::PASS,
    history::PASS,
    concepts::PASS,
    docs::PASS,
    sql::PASS,
    classify::PASS,
    control::PASS,
    modules::PASS,
    dependencies::PASS,
    allowances::PASS,
    models::embeddings::PASS,
    models::labels::PASS,
];

/// Labels with so many nodes that a pass is given them only if it asks.
const NUMEROUS: [Label; 8] = [
    Label::OPERATION,
    Label::PARAM,
    Label::CALL_SITE,
    Label::REFERENCE,
    Label::IMPORT,
    Label::ARGUMENT,
    Label::LITERAL,
    Label::STAR_EXPORT,
];

/// The maker of one layer.
pub struct Pass {
    pub layer: Layer,
    /// The layers that it reads, besides the base.
    reads: &'static [Layer],
    /// Those of the [`NUMEROUS`] labels that it reads.
    numerous: &'static [Label],
    /// Names everything that it depends on besides facts.
    inputs: fn(&Project) -> Result<Vec<String>>,
    questions: fn(&Project) -> Result<Vec<Question>>,
    derive: fn(&Graph, &Project, Ask) -> Result<Output>,
}

/// What a pass may read besides facts.
pub struct Project<'a> {
    /// The tree that the facts were extracted from.
    pub sources: &'a Sources,
    pub settings: &'a Settings,
    /// A file or folder that replaces `.cfdb/concepts`.
    pub concepts: Option<&'a Utf8Path>,
    /// The workspace's folder within its repository, which a revision's copy of the tree is not.
    pub checkout: &'a Utf8Path,
    /// The commit whose history counts; `None` for the checkout's `HEAD`.
    pub rev: Option<&'a str>,
}

/// A query whose rows a pass builds on.
#[derive(Debug, Clone, PartialEq)]
pub enum Question {
    /// One that the project wrote, with its place.
    Cypher(String, Place),
    /// One from the catalog, to be run with the project's parameters.
    Catalog(&'static str),
}

/// Answers a question from the snapshot that is being enriched, and from what the pass has derived so far.
pub type Ask<'a> = &'a dyn Fn(&Question, &Facts) -> Result<Rows>;

#[derive(Debug, Default)]
pub struct Output {
    /// Facts of the pass's layer alone, in any order.
    pub facts: Facts,
    /// What a reader of those facts should know.
    pub warnings: Vec<Warning>,
}

impl Pass {
    pub fn of(layer: Layer) -> Option<&'static Self> {
        PASSES.iter().find(|pass| pass.layer == layer)
    }

    /// The facts that [`Pass::run`] must be given.
    pub fn needs(&self) -> Needs {
        let mut needs = Needs::of_layers(&self.reads.iter().copied().chain([Layer::Base]).collect());
        let is_read = |label: &Label| !NUMEROUS.contains(label) || self.numerous.contains(label);
        needs.nodes.retain(|label, _| is_read(label));
        needs.edges.retain(|(_, from, to)| is_read(from) && is_read(to));
        // A chain of re-exports gives an item a path for each link, and only these look items up by name.
        if !matches!(self.layer, Layer::Concepts | Layer::Docs) {
            needs.nodes.values_mut().for_each(|names| _ = names.remove(cfdb_core::key::PATHS.name()));
        }
        needs
    }

    /// Runs the pass, if it can tell which few of the facts that it needs could matter.
    #[doc(hidden)]
    pub fn run_sliced(&self, source: &dyn FactSource, project: &Project) -> Option<Result<Output>> {
        let facts = (self.layer == Layer::Sql).then(|| sql::slice::read(source, &self.needs()))?;
        Some(facts.map(|facts| sql::derive(&Graph::new(&facts), source, project)))
    }

    /// What it will ask. The layers that these read are inputs too.
    pub fn questions(&self, project: &Project) -> Result<Vec<Question>> {
        (self.questions)(project)
    }

    /// A hash that changes whenever the same facts could give another result.
    pub fn key(&self, project: &Project) -> Result<String> {
        let inputs = (self.inputs)(project)?;
        let parts: Vec<&str> = inputs.iter().map(String::as_str).collect();
        Ok(Id::of(&[self.layer.name()]).child(&parts).to_string())
    }

    /// Derives the layer from `facts`, which hold one node per id.
    pub fn run(&self, facts: &Facts, project: &Project, ask: Ask) -> Result<Output> {
        (self.derive)(&Graph::new(&released::completed(facts)), project, ask)
    }

    /// As [`Pass::run`], with other thresholds for the classifier. They are no part of [`Pass::key`].
    pub fn run_with(
        &self,
        facts: &Facts,
        project: &Project,
        settings: &ClassifySettings,
        ask: Ask,
    ) -> Result<Output> {
        match self.layer {
            Layer::Classify => classify::derive(&Graph::new(facts), settings, ask),
            _ => (self.derive)(&Graph::new(facts), project, ask),
        }
    }
}

impl Project<'_> {
    fn languages(&self) -> Languages {
        Some(self.sources.languages()).filter(|given| !given.0.is_empty()).unwrap_or(released::LANGUAGES)
    }

    /// The sorted paths of the wanted files that git does not ignore.
    fn files(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let outputs = self.languages().iter().flat_map(|language| language.spec().output_folders);
        let skipped: Vec<&str> = outputs.map(|(name, _)| *name).chain([".git"]).collect();
        let walk = ignore::WalkBuilder::new(self.sources.root())
            .hidden(false)
            .parents(false)
            .git_global(false)
            .require_git(false)
            .filter_entry(move |entry| {
                entry.depth() == 0 || !skipped.iter().any(|name| entry.file_name() == *name)
            })
            .build();
        let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        let paths = files.filter_map(|entry| Some(self.sources.relative(Utf8Path::from_path(entry.path())?)));
        words::distinct(paths.filter(|path| !path.starts_with(".cfdb/db/") && is_wanted(path)))
    }

    /// The text of a file, without a byte-order mark.
    fn text(&self, path: &str) -> Option<String> {
        let bytes = self.sources.read(path).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    }
}

impl Output {
    fn require_entries(&mut self, graph: &Graph) {
        if graph.entries().all(|entry| graph.kind(entry) == "hook") {
            self.warn(
                "no_entry_points",
                "no entry point was found outside tests, so nothing is reachable from one",
            );
        }
    }

    fn warn(&mut self, code: &str, message: impl Into<String>) {
        self.warnings.push(Warning::new(code, message));
    }
}

/// The inputs of a pass that reads facts alone.
fn no_inputs(_: &Project) -> Result<Vec<String>> {
    Ok(Vec::new())
}

fn no_questions(_: &Project) -> Result<Vec<Question>> {
    Ok(Vec::new())
}
