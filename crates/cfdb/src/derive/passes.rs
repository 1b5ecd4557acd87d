//! Runs enrichment passes on a snapshot: those that are asked for, those that they build on, and
//! each only if its inputs have changed.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use cfdb_core::store::{Needs, Rows, StoreBackend};
use cfdb_core::{Error, ErrorKind, Facts, Id, Layer, Result, Sources, schema};
use cfdb_enrich::models::STALE_LABELS;
use cfdb_enrich::{Pass, Project};
use cfdb_store::Store;

use super::models::Model;
use crate::ask::question::{Ask, Question};
use crate::ask::rule::{self, Rule};
use crate::db::build_id;
use crate::report::Severity;
use crate::snapshot::{Origin, Snapshot};
use crate::workspace::config::Config;
use crate::workspace::languages;

/// The passes behind some layers, each after those that it builds on.
pub(crate) struct PassPlan {
    /// Apart from the tree's own, so that what passes read does not count as source.
    sources: Sources,
    pub config: Config,
    checkout: Utf8PathBuf,
    rev: Option<String>,
    concepts: Option<Utf8PathBuf>,
    steps: Vec<Step>,
    /// The chat model may be sent what it has not answered yet.
    pub may_send: bool,
}

struct Step {
    pass: &'static Pass,
    questions: Vec<(cfdb_enrich::Question, Question)>,
    /// Every other layer that the pass or its questions read.
    inputs: BTreeSet<Layer>,
}

impl PassPlan {
    /// A revision is enriched by its own project files. A keyspace keeps no files, and takes the workspace's.
    pub fn new(snapshot: &mut Snapshot<'_>, layers: impl IntoIterator<Item = Layer>) -> Result<Self> {
        let context = snapshot.context;
        let root = snapshot.tree()?.map_or(context.workspace(), |tree| tree.sources.root()).to_owned();
        let (checkout, rev) = match &snapshot.origin {
            Origin::WorkingTree(..) => (context.workspace().to_owned(), None),
            Origin::Projects(_) => {
                return Err(Error::new(ErrorKind::Usage, "passes run on one project at a time"));
            }
            Origin::Revision(revision, _) => (revision.folder.clone(), Some(revision.commit.clone())),
            Origin::Keyspace(_) => {
                (root.clone(), Some(snapshot.manifest.rev.clone()).filter(|rev| !rev.is_empty()))
            }
        };
        let (config, concepts) = (Config::read(&root)?, context.project.concepts.clone());
        let edits = snapshot.tree()?.map(|tree| tree.sources.edits().clone()).unwrap_or_default();
        let mut plan = Self {
            sources: Sources::new(root, Vec::new())
                .with_edits(edits)
                .with_languages(languages::ALL)
                .with_cache(context.extractors_cache()),
            config,
            checkout,
            rev,
            concepts,
            steps: Vec::new(),
            may_send: false,
        };
        for layer in layers {
            plan.add(snapshot, layer, &mut Vec::new())?;
        }
        Ok(plan)
    }

    /// Each layer that the plan writes, with the layers that it is made from.
    pub fn layers(&self) -> impl Iterator<Item = (Layer, &BTreeSet<Layer>)> {
        self.steps.iter().map(|step| (step.pass.layer, &step.inputs))
    }

    /// Brings every layer up to date, and returns those that were not.
    pub fn run(&self, snapshot: &mut Snapshot<'_>) -> Result<BTreeSet<Layer>> {
        let mut wants =
            Question::wants(self.steps.iter().flat_map(|step| &step.questions).map(|(_, question)| question));
        wants.layers.extend(self.steps.iter().flat_map(|step| &step.inputs));
        wants.layers.retain(|layer| layer.is_extracted());
        snapshot.ensure(&wants)?;

        let mut renewed = BTreeSet::new();
        for step in &self.steps {
            let (layer, mut key) = (step.pass.layer, self.key(step, snapshot)?);
            let model = Model::open(layer, &self.config, snapshot)?;
            key.extend(model.as_ref().map(Model::identity));
            if !snapshot.is_healing
                && snapshot.manifest.layers.get(&layer).is_some_and(|stored| stored.key == key)
            {
                continue;
            }
            snapshot.context.progress(&format!("running the {} pass", layer.pass().unwrap_or_default()));
            let ask = |asked: &cfdb_enrich::Question, so_far: &Facts| step.answer(snapshot, asked, so_far);
            let (pass, project) = (step.pass, self.project());
            let mut output = match model {
                Some(model) => model.run(snapshot, &snapshot.facts(&pass.needs())?, &ask, self.may_send)?,
                None => pass.run_sliced(snapshot, &project).unwrap_or_else(|| {
                    pass.run_with(
                        &snapshot.facts(&pass.needs())?,
                        &project,
                        &self.config.settings.classify,
                        &ask,
                    )
                })?,
            };
            // The replies that are missing may have come by the next time.
            if layer == Layer::Labels && output.warnings.iter().any(|warning| warning.code == STALE_LABELS) {
                key.clear();
            }
            // What weakens an input weakens what is made from it; but documents need no concepts, and labels
            // need neither those nor embeddings.
            if !matches!(layer, Layer::Docs | Layer::Labels) {
                output.warnings.extend(snapshot.layer_warnings(&step.inputs));
            }
            snapshot.put_layer(layer, key, output.facts, output.warnings)?;
            renewed.insert(layer);
        }
        Ok(renewed)
    }

    /// `waiting` holds the layers that are being planned and need this one.
    fn add(&mut self, snapshot: &Snapshot<'_>, layer: Layer, waiting: &mut Vec<Layer>) -> Result<()> {
        let Some(pass) = Pass::of(layer).filter(|_| self.layers().all(|(planned, _)| planned != layer))
        else {
            return Ok(());
        };
        if waiting.contains(&layer) {
            let message = "a concept's `cypher` uses the facts of `docs`, `classify` or `labels`, which are made from concepts";
            return Err(Error::new(ErrorKind::Config, message));
        }
        let mut step = Step { pass, questions: Vec::new(), inputs: pass.needs().layers() };
        for asked in pass.questions(&self.project())? {
            let question = self.prepare(snapshot, &asked).map_err(|error| placed(error, &asked))?;
            step.inputs.extend(question.layers());
            step.questions.push((asked, question));
        }
        step.inputs.retain(|input| *input != layer && input.is_stored());
        waiting.push(layer);
        for &input in &step.inputs {
            self.add(snapshot, input, waiting)?;
        }
        waiting.pop();
        self.steps.push(step);
        Ok(())
    }

    fn prepare(&self, snapshot: &Snapshot<'_>, asked: &cfdb_enrich::Question) -> Result<Question> {
        let rule = match asked {
            cfdb_enrich::Question::Cypher(text, _) => Rule::bare(text),
            cfdb_enrich::Question::Catalog(name) => {
                let missing =
                    || Error::new(ErrorKind::Internal, format!("the catalog has no query `{name}`"));
                rule::catalog(snapshot.context)?.remove(*name).ok_or_else(missing)?.rule?
            }
        };
        let question = Question::new(rule, &Ask::default(), &self.config)?;
        if question.layers().contains(&Layer::Change) {
            return Err(Error::new(ErrorKind::Query, "a pass's query cannot ask what has changed"));
        }
        Ok(question)
    }

    fn key(&self, step: &Step, snapshot: &Snapshot<'_>) -> Result<String> {
        let mut key = Id::of(&[build_id(), &step.pass.key(&self.project())?]);
        if step.pass.layer == Layer::Classify {
            key = key.child(&[&format!("{:?}", self.config.settings.classify)]);
        }
        for layer in &step.inputs {
            let stored = snapshot.manifest.layers.get(layer);
            let stored = stored.ok_or_else(|| not_run(&snapshot.info().keyspace, *layer))?;
            key = key.child(&[&stored.content().to_string(), &format!("{:?}", stored.warnings)]);
        }
        for (_, question) in &step.questions {
            key = key.child(&[&question.rule.text, &format!("{:?}", question.params)]);
        }
        Ok(key.to_string())
    }

    fn project(&self) -> Project<'_> {
        Project {
            sources: &self.sources,
            settings: &self.config.settings.enrich,
            concepts: self.concepts.as_deref(),
            checkout: &self.checkout,
            rev: self.rev.as_deref(),
        }
    }
}

impl Step {
    /// `so_far` stands in for the layer that is being made.
    fn answer(&self, snapshot: &Snapshot<'_>, asked: &cfdb_enrich::Question, so_far: &Facts) -> Result<Rows> {
        let unplanned =
            || Error::new(ErrorKind::Internal, "a project file changed while a pass was reading it");
        let mut question =
            self.questions.iter().find(|(planned, _)| planned == asked).ok_or_else(unplanned)?.1.clone();
        let mut rows = || {
            question.resolve_names(snapshot)?;
            if let Some(mistake) =
                question.problems.iter().find(|problem| problem.severity == Severity::Error)
            {
                return Err(Error::new(ErrorKind::Query, &mistake.message).with_hint(&mistake.help));
            }
            let needs = &question.vetted.needs;
            if !question.layers().contains(&self.pass.layer) {
                return snapshot.sliced_store(&[&question.vetted])?.run(&question.vetted, None);
            }
            let mut facts = snapshot.facts(&without(needs, self.pass.layer))?;
            facts.append(so_far.clone());
            facts.canonicalize();
            Store::load(&[&facts], needs)?.run(&question.vetted, None)
        };
        rows().map_err(|error| placed(error, asked))
    }
}

/// The extractor layers that a pass is known to read, itself or through the passes that it builds
/// on. Asking for them early saves a second extraction.
pub(crate) fn reads(layer: Layer) -> Vec<Layer> {
    match Pass::of(layer) {
        // The classifier's catalog queries read layers that its `needs` does not name.
        Some(_) if layer == Layer::Classify => Layer::EXTRACTED.into(),
        Some(pass) => pass.needs().layers().into_iter().flat_map(reads).collect(),
        None => vec![layer],
    }
}

/// A query needs a layer that a keyspace does not have.
pub(crate) fn not_run(keyspace: &str, layer: Layer) -> Error {
    let (fault, verb) = match layer.pass() {
        Some(pass) => (format!("the `{pass}` pass has not run on"), format!("enrich {pass}")),
        None => (format!("the {} layer is not in", layer.name()), "extract".to_owned()),
    };
    let command = format!("cfdb {verb} --keyspace {keyspace}");
    Error::new(ErrorKind::Usage, format!("{fault} the keyspace `{keyspace}`, and this needs its facts"))
        .with_hint(format!("run `{command}`"))
}

/// Places the fault of a project's query in the file that holds it.
pub(super) fn placed(mut error: Error, asked: &cfdb_enrich::Question) -> Error {
    let cfdb_enrich::Question::Cypher(_, place) = asked else { return error };
    if let Some(inner) = error.place.take() {
        error.message = error.message.trim_start_matches(&format!("{inner}: ")).to_owned();
    }
    if matches!(error.kind, ErrorKind::Query | ErrorKind::Usage) {
        error.kind = ErrorKind::Config;
    }
    error.at(place.clone())
}

/// What is left of `needs` when one layer's labels and edges are taken out.
fn without(needs: &Needs, layer: Layer) -> Needs {
    let (table, mut rest) = (schema::table(), needs.clone());
    rest.nodes.retain(|&label, _| table.node(label).is_none_or(|node| node.layer != layer));
    rest.edges
        .retain(|&(label, from, to)| table.pair(label, from, to).is_none_or(|pair| pair.layer != layer));
    rest
}
