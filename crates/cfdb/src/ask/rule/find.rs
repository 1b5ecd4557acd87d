//! Where rules and catalog queries are.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Place, Result, suggest};

use super::Rule;
use crate::report::text;
use crate::snapshot::Context;

include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The ready rules and their examples, by their paths in a rules folder.
pub(crate) const BUNDLED_RULES: &[(&str, &str)] = RULES;

/// The endings that other tools, a text editor or a slip give to a file of Cypher.
const MISNAMED: [&str; 9] =
    [".cql", ".cyp", ".cyph", ".cy", ".gql", ".cipher", ".cyper", ".cypher.txt", ".opencypher"];

/// A `.cypher` file, which may turn out not to be a valid rule.
pub(crate) struct RuleFile {
    pub id: String,
    pub file: String,
    /// `None` for one that is embedded in cfdb.
    pub path: Option<Utf8PathBuf>,
    pub rule: Result<Rule>,
}

impl RuleFile {
    pub fn read(context: &Context, path: &Utf8Path) -> Self {
        let id = path.file_stem().unwrap_or_default().to_owned();
        let full = path.canonicalize_utf8().unwrap_or_default();
        let file = full.strip_prefix(context.workspace()).unwrap_or(path).to_string();
        let rule = text::read(path).and_then(|text| Rule::parse(&id, &file, &text));
        Self { id, file, path: Some(path.to_owned()), rule }
    }

    pub fn embedded(&(name, text): &(&str, &str)) -> Option<Self> {
        let id = name.strip_suffix(".cypher").filter(|id| !id.contains('/'))?;
        Some(Self { id: id.to_owned(), file: name.to_owned(), path: None, rule: Rule::parse(id, name, text) })
    }
}

/// The folders that hold a workspace's rules.
fn default_folders(context: &Context) -> Vec<Utf8PathBuf> {
    if let Some(folder) = &context.project.rules {
        return vec![folder.clone()];
    }
    let folders = ["rules", "predicates"].map(|name| context.workspace().join(".cfdb").join(name));
    folders.into_iter().filter(|folder| folder.exists()).collect()
}

/// The rules in these files and folders, by id. A name that is no path may be a rule's id.
/// Finding none is an error: it would look like passing them all.
pub(crate) fn rule_files(context: &Context, named: &[Utf8PathBuf]) -> Result<Vec<RuleFile>> {
    let defaults = default_folders(context);
    let in_defaults = || {
        defaults.iter().map(|folder| cypher_files(folder)).collect::<Result<Vec<_>>>().map(|all| all.concat())
    };
    let empty = |folder: &Utf8Path| {
        Error::new(ErrorKind::Usage, format!("there is no .cypher rule in {folder}"))
            .with_hint("write one there, or run `cfdb init` for the ready ones")
    };
    let mut found = Vec::new();
    if named.is_empty() {
        found.extend(in_defaults()?.iter().map(|path| RuleFile::read(context, path)));
        for folder in &defaults {
            found.extend(misnamed_files(context, folder)?);
        }
        if found.is_empty() {
            return Err(empty(defaults.first().unwrap_or(&context.workspace().join(".cfdb/rules"))));
        }
    }
    for name in named {
        let path = context.admit_path(name)?;
        if path.is_dir() {
            let paths = cypher_files(&path)?;
            paths.iter().try_for_each(|path| context.admit_file(path, "cypher").map(drop))?;
            let misnamed = misnamed_files(context, &path)?;
            if paths.is_empty() && misnamed.is_empty() {
                return Err(empty(name));
            }
            found.extend(misnamed);
            found.extend(paths.iter().map(|path| RuleFile::read(context, path)));
        } else if path.exists() {
            found.push(RuleFile::read(context, &context.admit_file(name, "cypher")?));
        } else {
            let own = in_defaults()?.into_iter().map(|path| RuleFile::read(context, &path));
            // cfdb:allow(no-random-order) it is a slice
            let mut known: Vec<RuleFile> = own.chain(RULES.iter().filter_map(RuleFile::embedded)).collect();
            let at = known.iter().position(|rule| rule.id == *name).ok_or_else(|| {
                let near = suggest::did_you_mean(name.as_str(), known.iter().map(|rule| rule.id.as_str()));
                Error::new(ErrorKind::NotFound, format!("{name} is no file, folder or rule id"))
                    .with_hint(near)
            })?;
            found.push(known.swap_remove(at));
        }
    }
    found.sort_by(|a, b| (&a.id, &a.file).cmp(&(&b.id, &b.file)));
    found.dedup_by(|a, b| a.file == b.file);
    if let Some([a, b]) = found.array_windows().find(|[a, b]| a.id == b.id) {
        let message = format!("{} and {} have the same rule id, `{}`", a.file, b.file, a.id);
        return Err(Error::new(ErrorKind::Usage, message).with_hint("rename one of the files"));
    }
    Ok(found)
}

/// The embedded queries, and the workspace's own in `.cfdb/queries/`, which replace any of the same name.
pub(crate) fn catalog(context: &Context) -> Result<BTreeMap<String, RuleFile>> {
    queries(context, |_| true)
}

/// One query of the [`catalog`], without reading the others.
pub(crate) fn catalog_query(context: &Context, name: &str) -> Result<Option<RuleFile>> {
    Ok(queries(context, |path| path.file_stem() == Some(name))?.remove(name))
}

fn queries(context: &Context, is_wanted: impl Fn(&Utf8Path) -> bool) -> Result<BTreeMap<String, RuleFile>> {
    let folder = context.home.join(".cfdb/queries");
    let own = if folder.is_dir() { cypher_files(&folder)? } else { Vec::new() };
    // cfdb:allow(no-random-order) it is a slice
    let embedded = QUERIES.iter().filter(|(name, _)| is_wanted(Utf8Path::new(name)));
    let own = own.iter().filter(|path| is_wanted(path)).map(|path| RuleFile::read(context, path));
    let all = embedded.filter_map(RuleFile::embedded).chain(own);
    Ok(all.map(|query| (query.id.clone(), query)).collect())
}

fn is_examples(folder: &std::path::Path) -> bool {
    folder.extension().is_some_and(|extension| extension == "examples")
}

/// The files that look like rules and would not run, each as a broken rule.
fn misnamed_files(context: &Context, folder: &Utf8Path) -> Result<Vec<RuleFile>> {
    let broken = |path: Utf8PathBuf| {
        let file = path.strip_prefix(context.workspace()).unwrap_or(&path).to_string();
        let id = path.file_name().unwrap_or_default().to_owned();
        let stem = id.split('.').next().unwrap_or_default();
        let error = Error::new(ErrorKind::Query, "this looks like a rule, but only a `.cypher` file runs")
            .at(Place::new(&file, 0, 0))
            .with_hint(format!("rename it to {stem}.cypher, or move it out of the folder"));
        RuleFile { id, file, path: Some(path), rule: Err(error) }
    };
    let is_misnamed = |name: &str| MISNAMED.iter().any(|ending| name.ends_with(ending));
    Ok(files(folder, is_misnamed)?.into_iter().map(broken).collect())
}

fn cypher_files(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    files(folder, |name| name.ends_with(".cypher"))
}

/// The files below a folder whose names, in lower case, are wanted.
fn files(folder: &Utf8Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Utf8PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .hidden(true)
        .follow_links(true)
        .filter_entry(|entry| !is_examples(entry.path()));
    let mut paths = Vec::new();
    for entry in walk.build() {
        let path = entry.map_err(|error| Error::io("read", folder, error))?.into_path();
        if is_wanted(&path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()) && !path.is_dir()
        {
            paths.push(path.try_into().map_err(|error| Error::io("read", folder, error))?);
        }
    }
    paths.sort();
    Ok(paths)
}
