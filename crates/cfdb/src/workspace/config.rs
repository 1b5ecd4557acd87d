//! `.cfdb/config.toml`.

use std::collections::BTreeMap;

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Place, Result, suggest};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use crate::report::text;
use crate::workspace::languages::{self, Language};

pub(crate) const PATH: &str = ".cfdb/config.toml";

#[derive(Default)]
pub(crate) struct Config {
    /// The file as it was read.
    pub text: String,
    pub settings: Settings,
    /// The families whose extractors are not run, whatever the settings say.
    pub left_out: Vec<&'static str>,
    excluded: GlobSet,
    has_file: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub languages: Option<Spanned<Vec<Spanned<String>>>>,
    pub exclude: Vec<Spanned<String>>,
    /// A table holds the parameters of the rule that it is named for; any other value is for all rules.
    pub params: BTreeMap<Spanned<String>, Value>,
    pub entry_point: Vec<Spanned<cfdb_enrich::entry_points::Declaration>>,
    pub hir: HirSettings,
    pub enrich: cfdb_enrich::Settings,
    pub classify: cfdb_enrich::ClassifySettings,
    pub scope: cfdb_enrich::ScopeSettings,
    pub models: ModelSettings,
}

/// The `[models]` table of `.cfdb/config.toml`. It has no place for an endpoint, which a checkout must not choose.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelSettings {
    /// A model's name at Hugging Face, or a folder.
    pub embeddings: Option<Spanned<String>>,
    /// A model's name at the user's endpoint.
    pub chat: Option<Spanned<String>>,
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
        Self::of_text(Some(text))
    }

    /// From the file's text, if there is a file.
    pub fn of_text(text: Option<String>) -> Result<Self> {
        let Some(text) = text else { return Ok(Self::default()) };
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
        let config = Self { text, settings, left_out: Vec::new(), excluded, has_file: true };
        config.check_languages()?;
        let ModelSettings { embeddings, chat } = &config.settings.models;
        if let Some(blank) = embeddings.iter().chain(chat).find(|name| name.get_ref().trim().is_empty()) {
            let error = Error::new(ErrorKind::Config, "a model's name is empty").at(config.place(blank));
            return Err(error.with_hint("leave the line out to use no model"));
        }
        for declared in &config.settings.entry_point {
            let refuse = |fault| Error::new(ErrorKind::Config, fault).at(config.place(declared));
            declared.get_ref().check().map_err(refuse)?;
        }
        Ok(config)
    }

    /// The families that are read, in a workspace whose source files are in these languages.
    pub fn families(&self, mut found: impl Iterator<Item = &'static dyn Language>) -> Vec<&'static str> {
        let mut families: Vec<&str> = languages::specs().map(|spec| spec.family()).collect();
        families.retain(|family| !self.left_out.contains(family));
        if let Some(listed) = &self.settings.languages {
            families.retain(|family| {
                listed.get_ref().iter().any(|name| languages::family(name.get_ref()) == *family)
            });
        } else if self.has_file
            && found.any(|language| languages::IMPLIED.contains(&language.spec().family()))
        {
            families.retain(|family| languages::IMPLIED.contains(family));
        }
        families
    }

    /// A language that is listed and not read would let every rule pass on it.
    fn check_languages(&self) -> Result<()> {
        let Some(listed) = &self.settings.languages else { return Ok(()) };
        let known: Vec<&str> = languages::specs().map(|spec| spec.family()).collect();
        let hint = format!("cfdb reads {}", known.join(", "));
        if listed.get_ref().is_empty() {
            return Err(Error::new(ErrorKind::Config, "`languages` is empty, so that nothing would be read")
                .at(self.place(listed))
                .with_hint(hint));
        }
        match listed.get_ref().iter().find(|name| !languages::named(name.get_ref()).spec().is_read()) {
            Some(name) => {
                Err(Error::new(ErrorKind::Config, format!("cfdb does not read the language `{name}`"))
                    .at(self.place(name))
                    .with_hint(format!("{} {hint}", suggest::did_you_mean(name.get_ref(), known)).trim()))
            }
            None => Ok(()),
        }
    }

    pub fn excludes(&self, path: &str) -> bool {
        !path.is_empty() && self.excluded.is_match(path)
    }

    pub fn place<T>(&self, of: &Spanned<T>) -> Place {
        Place::of_span(PATH, &self.text, of.span())
    }
}
