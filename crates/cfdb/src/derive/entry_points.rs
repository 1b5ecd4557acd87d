//! Adds the entry points that the settings declare to those that the extractors have found.
//!
//! They are the last shard of the entries layer, whose key then names the declarations.

use cfdb_core::store::{Rows, StoreBackend};
use cfdb_core::{Error, ErrorKind, Id, Layer, Place, Result};
use cfdb_enrich::entry_points;

use crate::ask::question::{Ask, Question};
use crate::ask::rule::Rule;
use crate::report::Severity;
use crate::snapshot::{Origin, Snapshot};
use crate::workspace::config::{self, Config};

pub(super) fn ensure(snapshot: &mut Snapshot<'_>) -> Result<()> {
    let Some(key) = snapshot.manifest.layers.get(&Layer::Entries).map(|layer| layer.key.clone()) else {
        return Ok(());
    };
    let config = match &snapshot.origin {
        Origin::Revision(revision, _) => Config::of_text(revision.read(config::PATH))?,
        _ => Config::read(snapshot.context.workspace())?,
    };
    let declared = &config.settings.entry_point;
    let wanted = if declared.is_empty() { String::new() } else { Id::of(&[&config.text]).to_string() };
    if key == wanted {
        return Ok(());
    }
    let queries = declared.iter().map(|it| {
        let question = it.get_ref().cypher.as_deref().map(|text| prepare(text, &config));
        question.transpose().map_err(|error| placed(error, config.place(it)))
    });
    let mut questions = queries.collect::<Result<Vec<_>>>()?;
    snapshot.ensure_extracted(&Question::wants(questions.iter().flatten()))?;
    snapshot.amend_entries(None)?;
    if declared.is_empty() {
        return Ok(());
    }
    let mut answered = Vec::new();
    for (declaration, question) in declared.iter().zip(&mut questions) {
        let place = config.place(declaration);
        let rows = question.as_mut().map(|question| answer(snapshot, question)).transpose();
        answered.push((declaration.get_ref(), place.clone(), rows.map_err(|error| placed(error, place))?));
    }
    let output = entry_points::derive(&snapshot.facts(&entry_points::needs())?, &answered)?;
    snapshot.amend_entries(Some((wanted, output.facts, output.warnings)))
}

fn prepare(text: &str, config: &Config) -> Result<Question> {
    let question = Question::new(Rule::bare(text), &Ask::default(), config)?;
    match question.layers().into_iter().find(|layer| !layer.is_extracted() && *layer != Layer::Project) {
        Some(layer) => {
            let message = format!(
                "an [[entry_point]] can ask only for what extractors find, and not for `{}` facts",
                layer.name()
            );
            Err(Error::new(ErrorKind::Config, message))
        }
        None => Ok(question),
    }
}

fn answer(snapshot: &Snapshot<'_>, question: &mut Question) -> Result<Rows> {
    question.resolve_names(snapshot)?;
    if let Some(mistake) = question.problems.iter().find(|problem| problem.severity == Severity::Error) {
        return Err(Error::new(ErrorKind::Query, &mistake.message).with_hint(&mistake.help));
    }
    snapshot.sliced_store(&[&question.vetted])?.run(&question.vetted, None)
}

fn placed(error: Error, place: Place) -> Error {
    super::passes::placed(error, &cfdb_enrich::Question::Cypher(String::new(), place))
}
