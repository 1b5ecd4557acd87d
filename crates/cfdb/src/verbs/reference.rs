//! What the manual's generated pages say of the ready rules and the languages. This is internal to cfdb's own crates.

use cfdb_core::language::Spec;

use super::CatalogEntry;
use super::init::ready;
use crate::workspace::languages;

pub struct ReadyRule {
    pub entry: CatalogEntry,
    /// The titles of the languages in which an example shows that it can match.
    pub languages: Vec<&'static str>,
}

pub struct SupportedLanguage {
    pub spec: &'static Spec,
    /// How many of the ready rules are for it.
    pub ready_rules: usize,
}

impl ReadyRule {
    pub fn all() -> Vec<Self> {
        let rules = ready::all().into_iter().map(|rule| {
            let fitting = languages::all().filter(|language| ready::is_for(&rule, *language));
            let languages = fitting.flat_map(|language| language.spec().titles).copied().collect();
            Self { entry: CatalogEntry::of(rule), languages }
        });
        rules.collect()
    }
}

impl SupportedLanguage {
    pub fn all() -> Vec<Self> {
        let rules = ready::all();
        let supported = languages::all().map(|language| Self {
            spec: language.spec(),
            ready_rules: rules.iter().filter(|rule| ready::is_for(rule, language)).count(),
        });
        supported.collect()
    }
}
