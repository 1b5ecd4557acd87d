//! Finds the items that are nearest in meaning to a query's phrase.

use cfdb_core::store::{FactSource, Param};
use cfdb_core::{Error, ErrorKind, Id, Label, Layer, Node, Result, Warning, key};
use cfdb_enrich::models::Vector;
use regex::Regex;
use serde_json::Value;
use toml::Spanned;

use super::models;
use crate::ask::derived::{NEAREST, PATH_PATTERN};
use crate::ask::question::Question;
use crate::ask::rule::ParamType;
use crate::snapshot::{Snapshot, Wants};
use crate::workspace::config::Config;

/// How many items the query is given.
const MOST: usize = 100;

/// Binds `$nearest`, if the question has a phrase and the settings name a model. Where the model cannot be had, the
/// question is still answered from its words, and a warning says so.
pub(crate) fn bind(
    snapshot: &mut Snapshot<'_>,
    question: &mut Question,
    config: &Config,
) -> Result<Vec<Warning>> {
    let phrase =
        question.value_of(ParamType::Phrase).and_then(Value::as_str).filter(|it| !it.trim().is_empty());
    let Some((phrase, model)) = phrase.zip(config.settings.models.embeddings.as_ref()) else {
        return Ok(Vec::new());
    };
    let ids = match find(snapshot, phrase, model, question, config) {
        Ok(ids) if ids.is_empty() => return Ok(Vec::new()),
        Ok(ids) => ids,
        Err(error) if matches!(error.kind, ErrorKind::Snapshot | ErrorKind::Config) => return Err(error),
        Err(Error { message, hint, .. }) => {
            let message = format!("only words were compared, not meanings: {message}; {hint}");
            return Ok(vec![Warning::new("words_only", message.trim_end_matches("; "))]);
        }
    };
    question.params.insert(NEAREST.to_owned(), Param::Value(ids.iter().map(Id::to_string).collect()));
    question.vetted = cfdb_store::vet(&question.rule.text, &question.params);
    Ok(snapshot.layer_warnings(&[Layer::Embeddings].into()))
}

/// The nearest first. The parameters `path` and `use_docs` count, where the question has them.
fn find(
    snapshot: &mut Snapshot<'_>,
    phrase: &str,
    model: &Spanned<String>,
    question: &Question,
    config: &Config,
) -> Result<Vec<Id>> {
    snapshot.ensure(&Wants::layers([Layer::Embeddings]))?;
    models::require_facts(&snapshot.layer_warnings(&[Layer::Embeddings].into()))?;
    let given = |name: &str| match question.params.get(name) {
        Some(Param::Value(value)) => value,
        _ => &Value::Null,
    };
    let start = || regex::escape(given("path").as_str().unwrap_or_default());
    let pattern = given(PATH_PATTERN).as_str().map_or_else(start, |glob| format!("({glob})$"));
    let path =
        Regex::new(&format!("^{pattern}")).map_err(|it| Error::new(ErrorKind::Usage, it.to_string()))?;
    let keys = [key::EMBEDDING, key::DOC_EMBEDDING];
    let keys = &keys[..if *given("use_docs") == false { 1 } else { 2 }];

    let read = keys.iter().chain(&[key::EMBEDDING_MODEL, key::FILE]).map(|key| key.name().to_owned());
    let mut items = FactSource::nodes(snapshot, Label::ITEM, None, &read.collect())?;
    items.retain(|item| !item.get(key::EMBEDDING).is_empty() && path.is_match(item.get(key::FILE)));
    if let Some(other) = items.iter().map(|it| it.get(key::EMBEDDING_MODEL)).find(|it| it != model.get_ref())
    {
        return Err(Error::new(
            ErrorKind::Usage,
            format!("the vectors are of the model `{other}`, not of `{model}`"),
        ));
    }
    let sought = Vector::new(models::embedder(model, config, snapshot)?.embed(phrase)?);
    let closeness = |item: &Node| {
        let vectors = keys.iter().filter_map(|&key| Vector::from_hex(item.get(key)));
        vectors.map(|vector| vector.cosine(&sought)).fold(f32::MIN, f32::max)
    };
    let mut ranked = Vec::from_iter(items.iter().map(|item| (closeness(item), item.id)));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    Ok(ranked.into_iter().take(MOST).map(|(_, id)| id).collect())
}
