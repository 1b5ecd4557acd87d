//! `.cfdb/config.toml`.

use std::collections::BTreeMap;

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Place, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use crate::report::text;

pub(crate) const PATH: &str = ".cfdb/config.toml";

#[derive(Default)]
pub(crate) struct Config {
    /// The file as it was read.
    pub text: String,
    pub settings: Settings,
    excluded: GlobSet,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub exclude: Vec<Spanned<String>>,
    /// A table holds the parameters of the rule that it is named for; any other value is for all rules.
    pub params: BTreeMap<Spanned<String>, Value>,
    pub hir: HirSettings,
    pub enrich: cfdb_enrich::Settings,
}

/// The `[hir]` table of `.cfdb/config.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HirSettings {
    /// The features to enable beside the default ones. Without the list, all are.
    features: Option<Vec<String>>,
}

impl HirSettings {
    /// The helper's `--features`; `""` leaves the choice to it.
    pub fn features(&self) -> String {
        match self.features.as_deref() {
            None => String::new(),
            Some([]) => "default".to_owned(),
            Some(features) => features.join(","),
        }
    }
}

impl Config {
    pub fn read(root: &Utf8Path) -> Result<Self> {
        let path = root.join(PATH);
        let text = match std::fs::read(&path) {
            Ok(bytes) => text::decode(PATH, &bytes)?,
            Err(error) if path.exists() => return Err(Error::io("read", path, error)),
            Err(_) => return Ok(Self::default()),
        };
        let settings: Settings = text::toml(PATH, &text)?;
        let mut globs = GlobSetBuilder::new();
        for pattern in &settings.exclude {
            let refuse = |error: globset::Error| {
                Error::new(ErrorKind::Config, error.to_string()).at(Place::of_span(
                    PATH,
                    &text,
                    pattern.span(),
                ))
            };
            // As in .gitignore: a bare name matches at any depth, and a folder takes all that is in it.
            let glob = pattern.get_ref().trim_end_matches('/');
            let anywhere = if glob.contains('/') { "" } else { "**/" };
            let glob = format!("{anywhere}{}", glob.trim_start_matches("./").trim_start_matches('/'));
            for glob in [format!("{glob}/**"), glob] {
                globs.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(refuse)?);
            }
        }
        let excluded =
            globs.build().map_err(|error| Error::new(ErrorKind::Config, format!("{PATH}: {error}")))?;
        Ok(Self { text, settings, excluded })
    }

    pub fn excludes(&self, path: &str) -> bool {
        !path.is_empty() && self.excluded.is_match(path)
    }

    pub fn place<T>(&self, of: &Spanned<T>) -> Place {
        Place::of_span(PATH, &self.text, of.span())
    }
}
