use serde::{Deserialize, Serialize};

/// A part of a snapshot that is built, stored and loaded by itself.
///
/// Each label, each attribute and each pair of an edge belongs to exactly one layer. That is what
/// makes a partial load answer as a full one does: no other layer can add a row to a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    /// Structure and calls, with every external item that any other layer points to.
    Base,
    References,
    Arguments,
    Literals,
    Entries,
    Flow,
    Metrics,
    Contexts,
    Concepts,
    Reachability,
    /// What the `metrics` pass derives from the extractors' [`Layer::Metrics`].
    Quality,
    /// What the `metrics` pass reads from an lcov file.
    Coverage,
    /// What the `flow` pass derives from the extractors' [`Layer::Flow`].
    Effects,
    History,
    Docs,
    Sql,
    Classify,
    /// Written by extractors: operators, casts and the like, and the constructs around each call.
    Operations,
    Control,
    Modules,
    Dependencies,
    Allowances,
    /// Added to one query by `--since`, and never stored.
    Change,
    /// The `project` attribute, which is added as facts are loaded: a stored fact names no project.
    Project,
    /// The routes that calls send requests to.
    Requests,
    /// What an embedding model makes of the items.
    Embeddings,
    /// What a chat model says of concepts and of possible copies.
    Labels,
}

impl Layer {
    /// The layers that extractors have written since schema 1.0, and that every keyspace has.
    pub const EXTRACTED: [Self; 7] = [
        Self::Base,
        Self::References,
        Self::Arguments,
        Self::Literals,
        Self::Entries,
        Self::Flow,
        Self::Metrics,
    ];

    /// All the layers that extractors write.
    pub const FROM_SOURCE: [Self; 8] = [
        Self::Base,
        Self::References,
        Self::Arguments,
        Self::Literals,
        Self::Entries,
        Self::Flow,
        Self::Metrics,
        Self::Operations,
    ];

    pub fn is_extracted(self) -> bool {
        Self::FROM_SOURCE.contains(&self)
    }

    /// Its facts come from a model, so it is built only where the settings name one.
    pub fn rests_on_model(self) -> bool {
        matches!(self, Self::Embeddings | Self::Labels)
    }

    pub fn is_stored(self) -> bool {
        !matches!(self, Self::Change | Self::Project)
    }

    /// The name that `cfdb enrich` knows the layer by, if a pass writes it.
    pub fn pass(self) -> Option<&'static str> {
        match self {
            Self::Quality | Self::Coverage => Some("metrics"),
            Self::Effects => Some("flow"),
            Self::Change | Self::Project => None,
            layer => (!layer.is_extracted()).then(|| layer.name()),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::References => "references",
            Self::Arguments => "arguments",
            Self::Literals => "literals",
            Self::Entries => "entries",
            Self::Flow => "flow",
            Self::Metrics => "metrics",
            Self::Contexts => "contexts",
            Self::Concepts => "concepts",
            Self::Reachability => "reachability",
            Self::Quality => "quality",
            Self::Coverage => "coverage",
            Self::Effects => "effects",
            Self::History => "history",
            Self::Docs => "docs",
            Self::Sql => "sql",
            Self::Classify => "classify",
            Self::Operations => "operations",
            Self::Control => "control",
            Self::Modules => "modules",
            Self::Dependencies => "dependencies",
            Self::Allowances => "allowances",
            Self::Change => "change",
            Self::Project => "project",
            Self::Requests => "requests",
            Self::Embeddings => "embeddings",
            Self::Labels => "labels",
        }
    }

    /// Who writes the layer, in words.
    pub fn provenance(self) -> String {
        match (self, self.pass()) {
            (Self::Change, _) => "--since".to_owned(),
            (Self::Project, _) => "the project registry".to_owned(),
            (_, Some(pass)) => format!("pass {pass}"),
            (Self::Base, None) => "extractor".to_owned(),
            (layer, None) => format!("extractor, {} layer", layer.name()),
        }
    }
}
