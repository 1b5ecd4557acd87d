//! Gives the passes that rest on a model the one that the settings name.

use cfdb_core::{Error, ErrorKind, Facts, Layer, Result, Warning};
use cfdb_enrich::models::{NO_MODEL, NOT_ENRICHED, Prompt, STALE_LABELS, embeddings, labels};
use cfdb_enrich::{Ask, Output};
use cfdb_models::{Chat, Embedder};
use toml::Spanned;

use crate::db::StoredLayer;
use crate::snapshot::Snapshot;
use crate::workspace::config::{self, Config};
use crate::workspace::folders::user_cache;

/// Each with its name in the settings.
pub(super) enum Model<'a> {
    Embeddings(&'a str, Embedder),
    Chat(&'a str),
}

impl<'a> Model<'a> {
    /// `None` for a layer that needs no model, and for one whose model is not named.
    pub fn open(layer: Layer, config: &'a Config, snapshot: &Snapshot<'_>) -> Result<Option<Self>> {
        let open = |name: &'a Spanned<String>| match layer {
            Layer::Labels => Ok(Self::Chat(name.get_ref())),
            _ => embedder(name, config, snapshot).map(|it| Self::Embeddings(name.get_ref(), it)),
        };
        setting(layer, config).map(open).transpose()
    }

    /// Changes when the same facts could give another result.
    pub fn identity(&self) -> String {
        match self {
            Self::Embeddings(name, embedder) => format!(" {name} {}", embedder.identity()),
            Self::Chat(name) => format!(" {name}"),
        }
    }

    /// Without `may_send`, labels are made from the replies that are kept, and nothing leaves the machine.
    pub fn run(self, snapshot: &Snapshot<'_>, facts: &Facts, ask: Ask, may_send: bool) -> Result<Output> {
        let context = snapshot.context;
        let progress = |step: &str| context.progress(step);
        match self {
            Self::Embeddings(name, embedder) => {
                let cache = context.db.cache("models").join(&context.project.name);
                embeddings::derive(facts, name, &|texts| embedder.embed_all(texts, &cache, &progress))
            }
            Self::Chat(name) => {
                // Replies may have cost money, so they outlive the db folder.
                let cache = user_cache("labels");
                let mut chat = match (may_send, context.options.offline) {
                    (false, _) => Chat::silent(name, &cache, "only `cfdb enrich labels` asks the model"),
                    (true, true) => Chat::silent(name, &cache, "--offline forbids asking the model"),
                    (true, false) => Chat::connected(name, &cache)?,
                };
                let mut answer = |prompt: &Prompt, done, total| {
                    chat.show(done, total, &progress);
                    chat.ask(prompt.instruction(), &prompt.material, &prompt.schema(), |reply| {
                        prompt.read(reply)
                    })
                };
                labels::derive(facts, name, ask, &|file| snapshot.source(file), &mut answer)
            }
        }
    }
}

/// Opens the embedding model that a setting names. A folder is the checkout's, also for a revision.
pub(super) fn embedder(name: &Spanned<String>, config: &Config, snapshot: &Snapshot<'_>) -> Result<Embedder> {
    let context = snapshot.context;
    let offline = context.options.offline || context.options.confined && snapshot.patch().is_some();
    Embedder::open(name.get_ref(), context.workspace(), offline, &|step| context.progress(step))
        .map_err(|error| if error.kind == ErrorKind::Config { error.at(config.place(name)) } else { error })
}

/// Stands for a model's layer that a keyspace lacks, so that a rule cannot tell instead of being broken.
pub(super) fn absent(keyspace: &str, layer: Layer) -> StoredLayer {
    let Error { message, hint, .. } = super::passes::not_run(keyspace, layer);
    let warning = Warning::new(NOT_ENRICHED, format!("{message}, which rest on a model; {hint}"));
    StoredLayer { warnings: vec![warning], ..StoredLayer::default() }
}

/// Refuses to be told to run a pass whose model is not named.
pub(crate) fn require_named(layer: Layer, config: &Config) -> Result<()> {
    if !layer.rests_on_model() || setting(layer, config).is_some() {
        return Ok(());
    }
    let line = match layer {
        Layer::Labels => "chat = \"NAME\"",
        _ => "embeddings = \"sentence-transformers/all-MiniLM-L6-v2\"",
    };
    Err(Error::new(
        ErrorKind::Config,
        format!("the `{}` pass is off, since no model is named for it", layer.name()),
    )
    .with_hint(format!("write `{line}` under [models] in {}", config::PATH)))
}

/// Refuses a query on a model's facts where there are none, since it would find nothing. It takes the layers' warnings.
pub(crate) fn require_facts(warnings: &[Warning]) -> Result<()> {
    let missing = warnings.iter().find(|warning| [NO_MODEL, NOT_ENRICHED].contains(&warning.code.as_str()));
    missing.map_or(Ok(()), |warning| Err(Error::new(ErrorKind::Usage, &warning.message)))
}

/// Fails if the chat model left a question unanswered. It takes the layers' warnings.
pub(crate) fn require_complete(warnings: &[Warning]) -> Result<()> {
    let hint = "the replies that came are kept, so `cfdb enrich labels` will ask only for the rest";
    let stale = warnings.iter().find(|warning| warning.code == STALE_LABELS);
    stale.map_or(Ok(()), |warning| Err(Error::new(ErrorKind::Tool, &warning.message).with_hint(hint)))
}

fn setting(layer: Layer, config: &Config) -> Option<&Spanned<String>> {
    match layer {
        Layer::Embeddings => config.settings.models.embeddings.as_ref(),
        Layer::Labels => config.settings.models.chat.as_ref(),
        _ => None,
    }
}
