//! The project files that passes read.

mod file;
mod thresholds;

use std::collections::BTreeMap;

use cfdb_core::{Error, Result, Sources};
use serde::Deserialize;
use toml::Spanned;

pub(crate) use file::TomlFile;
pub use thresholds::{ClassifySettings, ScopeSettings};

use crate::Project;

const CONCEPTS: &str = ".cfdb/concepts";
const PUBLISHED: &str = ".cfdb/published-language-crates.toml";

/// The `[enrich]` table of `.cfdb/config.toml`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What is stripped from a crate's name to give its context.
    pub context_prefixes: Vec<String>,
    /// Globs for design documents.
    pub docs: Option<Vec<String>>,
    /// The lcov file, relative to the workspace.
    pub lcov: Option<String>,
    /// A function with fewer tokens is never a duplicate.
    pub min_duplicate_tokens: u32,
    /// A commit that changes more source files says nothing of which belong together.
    pub max_co_change_files: usize,
}

/// A table of a file, which can name its own lines.
pub(crate) struct Declared<'a, T> {
    pub file: &'a TomlFile,
    pub table: T,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Context {
    pub name: Spanned<String>,
    #[serde(default)]
    pub crates: Vec<Spanned<String>>,
    pub canonical_crate: Option<Spanned<String>>,
    #[serde(default)]
    pub owning_rfc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Concept {
    pub name: Spanned<String>,
    #[serde(default)]
    pub items: Vec<Spanned<String>>,
    pub cypher: Option<Spanned<String>>,
    #[serde(default)]
    pub canonical: Vec<Spanned<String>>,
    #[serde(default)]
    pub synonyms: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PublishedCrate {
    pub name: Spanned<String>,
    #[serde(default)]
    pub language: String,
    #[serde(default)]
    pub owning_context: String,
    #[serde(default)]
    pub consumers: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConceptTables {
    #[serde(default)]
    context: Vec<Context>,
    #[serde(default)]
    concept: Vec<Concept>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PublishedTables {
    #[serde(default, rename = "crate")]
    crates: Vec<PublishedCrate>,
}

impl Default for Settings {
    fn default() -> Self {
        let prefixes = [
            "domain-",
            "ports-",
            "port-",
            "adapters-",
            "adapter-",
            "inmemory-",
            "postgres-",
            "kraken-",
            "mcp-",
        ];
        Self {
            context_prefixes: prefixes.map(String::from).into(),
            docs: None,
            lcov: None,
            min_duplicate_tokens: 20,
            max_co_change_files: 30,
        }
    }
}

/// The files that declare contexts and concepts, by name.
pub(crate) fn concept_files(project: &Project) -> Result<Vec<TomlFile>> {
    let sources = project.sources;
    let path = project.concepts.map_or_else(|| CONCEPTS.to_owned(), |path| sources.relative(path));
    let names = sources.list(&path).into_iter().filter(|name| name.ends_with(".toml"));
    let mut paths: Vec<String> = names.map(|name| format!("{path}/{name}")).collect();
    if let Some(named) = project.concepts.filter(|named| !named.is_dir()) {
        sources.read(&path).map_err(|error| Error::io("read", named, error))?;
        paths.push(path);
    }
    paths.into_iter().filter_map(|path| TomlFile::read(sources, path).transpose()).collect()
}

pub(crate) fn published_file(sources: &Sources) -> Result<Option<TomlFile>> {
    TomlFile::read(sources, PUBLISHED.to_owned())
}

pub(crate) fn contexts(files: &[TomlFile]) -> Result<Vec<Declared<'_, Context>>> {
    declared(files, "context", |tables: ConceptTables| tables.context, |table| &table.name)
}

pub(crate) fn concepts(files: &[TomlFile]) -> Result<Vec<Declared<'_, Concept>>> {
    declared(files, "concept", |tables: ConceptTables| tables.concept, |table| &table.name)
}

pub(crate) fn published(files: &[TomlFile]) -> Result<Vec<Declared<'_, PublishedCrate>>> {
    declared(files, "crate", |tables: PublishedTables| tables.crates, |table| &table.name)
}

/// One kind of table from all files, each with a name of its own.
fn declared<'a, F: for<'de> Deserialize<'de>, T>(
    files: &'a [TomlFile],
    what: &str,
    tables: fn(F) -> Vec<T>,
    name: fn(&T) -> &Spanned<String>,
) -> Result<Vec<Declared<'a, T>>> {
    let mut first_places = BTreeMap::new();
    let mut all = Vec::new();
    for file in files {
        for table in tables(file.parse()?) {
            let name = name(&table);
            if name.get_ref().trim().is_empty() {
                return Err(file.error(name, format!("a {what} needs a name")));
            }
            if let Some(first) = first_places.insert(name.get_ref().clone(), file.place(name)) {
                return Err(file.error(name, format!("duplicate {what} `{name}`, first declared at {first}")));
            }
            all.push(Declared { file, table });
        }
    }
    Ok(all)
}
