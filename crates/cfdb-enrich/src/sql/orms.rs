//! Asks each language what its ORMs declare and do, and gives each access an owner.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfdb_core::language::{Code, CodePlace, Language, SourceText, Statement};
use cfdb_core::schema::ItemKind;
use cfdb_core::store::FactSource;
use cfdb_core::{Label as L, key};

use super::files::SqlFiles;
use super::text::{Sql, Written};
use super::{Access, Kind, Site, Tables, table_name};
use crate::graph::{At, Graph};
use crate::{Output, Project};

/// A part of the name of each package whose accesses are read from source.
const ORMS: &[&str] = &[
    "diesel",
    "django",
    "drizzle",
    "entityframeworkcore",
    "gorm",
    "kysely",
    "prisma",
    "sqlalchemy",
    "sqlmodel",
    "typeorm",
];

/// A path and its bytes.
type ReadFile<'a> = (&'a str, Arc<[u8]>);

#[derive(Default)]
pub(super) struct Found {
    pub sites: Vec<Site>,
    /// SQL, whose columns can be bound only once all tables are known.
    pub written: Vec<Written>,
}

pub(super) fn read(
    graph: &Graph,
    facts: &dyn FactSource,
    project: &Project,
    files: &SqlFiles,
    tables: &mut Tables,
    out: &mut Output,
) -> Found {
    let owners = Owners::new(graph);
    let has_orm =
        graph.all(L::CRATE).any(|it| ORMS.iter().any(|orm| graph.name(it).to_lowercase().contains(orm)));
    let mut found = Found::default();
    for language in project.languages().iter() {
        warn_of_unread(graph, language, out);
        let (sources, stale) = source_files(graph, project, language);
        if let Some(first) = stale.first().filter(|_| has_orm) {
            let message = format!(
                "{first} is not as it was extracted, so what an ORM does there is left out ({} such files in all)",
                stale.len()
            );
            out.warn("stale_source", message);
        }
        if sources.is_empty() {
            continue;
        }
        let schemas = files.with_extension(language.spec().schema_extensions);
        let schemas: Vec<_> =
            schemas.filter_map(|path| Some((path, project.sources.read(path).ok()?))).collect();
        let (sources, schemas) = (decoded(&sources), decoded(&schemas));
        let code =
            Code { facts, files: &texts(&sources), schemas: &texts(&schemas), sources: project.sources };
        let database = language.database(&code);

        for (table, columns) in database.tables {
            tables.entry(table_name(&table)).or_default().extend(columns.iter().map(|it| it.to_lowercase()));
        }
        let mut by_place = BTreeMap::<(&CodePlace, &'static str), Vec<Access>>::new();
        for it in &database.accesses {
            let kind = if it.is_write { Kind::Write } else { Kind::Read };
            let access = Access::new(kind, &it.table, &it.column, &it.operation).guessed(it.is_guess);
            by_place.entry((&it.place, it.via)).or_default().push(access);
        }
        for ((place, via), accesses) in by_place {
            found.sites.extend(owners.site(place, via).map(|site| Site { accesses, ..site }));
        }
        for (place, statement) in &database.statements {
            let sql = match statement {
                Statement::Text(text) => Sql::read(text, true),
                Statement::File(path) => files.parse(project, path),
            };
            let site = owners.site(place, "sql");
            found.written.extend(site.zip(sql).map(|(site, sql)| Written { site, sql, is_guess: false }));
        }
    }
    found
}

fn warn_of_unread(graph: &Graph, language: &dyn Language, out: &mut Output) {
    let spec = language.spec();
    let own = graph.own(L::CRATE).filter(|&it| spec.names.contains(&graph[it].get(key::LANGUAGE)));
    let used: BTreeSet<&str> =
        own.flat_map(|it| graph.out(it, cfdb_core::EdgeLabel::DEPENDS_ON)).map(|it| graph.name(it)).collect();
    for orm in spec.unread_orms.iter().filter(|orm| used.contains(**orm)) {
        let message =
            format!("cfdb does not understand `{orm}`, so the reads and writes made through it are missing");
        out.warn("unknown_orm", message);
    }
}

/// The language's files that are as they were extracted, and the paths of the others.
fn source_files<'a>(
    graph: &Graph<'a>,
    project: &Project,
    language: &dyn Language,
) -> (Vec<ReadFile<'a>>, Vec<&'a str>) {
    let files = graph.all(L::FILE).map(|file| graph.node(file));
    let files: BTreeMap<&str, &str> = files.map(|it| (it.get(key::PATH), it.get(key::CHECKSUM))).collect();
    let (mut fresh, mut stale) = (Vec::new(), Vec::new());
    for (path, checksum) in files.into_iter().filter(|(path, _)| language.spec().language_of(path).is_some())
    {
        match project.sources.read(path) {
            Ok(bytes) if checksum.is_empty() || project.sources.hash(path) == checksum => {
                fresh.push((path, bytes));
            }
            _ => stale.push(path),
        }
    }
    (fresh, stale)
}

fn decoded<'a>(files: &'a [ReadFile<'a>]) -> Vec<(&'a str, Cow<'a, str>)> {
    files.iter().map(|(path, bytes)| (*path, String::from_utf8_lossy(bytes))).collect()
}

fn texts<'a>(files: &'a [(&'a str, Cow<'a, str>)]) -> Vec<SourceText<'a>> {
    files.iter().map(|(path, text)| SourceText { path, text: text.trim_start_matches('\u{feff}') }).collect()
}

/// The items that can hold code, by their file.
struct Owners<'a> {
    graph: &'a Graph<'a>,
    by_file: BTreeMap<&'a str, Vec<At>>,
}

impl<'a> Owners<'a> {
    fn new(graph: &'a Graph<'a>) -> Self {
        use ItemKind::{Enum, Impl, Interface, Struct, Trait, TypeAlias};
        let mut by_file = BTreeMap::<&str, Vec<At>>::new();
        for item in graph.own(L::ITEM) {
            if !matches!(
                ItemKind::of(&graph[item]),
                Some(Impl | TypeAlias | Struct | Enum | Trait | Interface)
            ) {
                by_file.entry(graph.node(item).get(key::FILE)).or_default().push(item);
            }
        }
        Self { graph, by_file }
    }

    /// A site without accesses, in the innermost item around a place.
    fn site(&self, place: &CodePlace, via: &'static str) -> Option<Site> {
        let (graph, line, col) = (self.graph, i64::from(place.line), i64::from(place.col));
        let start = |item: At| (graph[item].get(key::LINE), graph[item].get(key::COL));
        let is_top = |item: At| graph.kind(item) == ItemKind::TopLevel;
        let items = self.by_file.get(place.file.as_str())?.iter().copied();
        let around = items
            .clone()
            .filter(|&item| start(item) <= (line, col) && line <= graph[item].get(key::END_LINE));
        let owner = (around.max_by_key(|&item| (start(item), !is_top(item))))
            .or_else(|| items.into_iter().find(|&item| is_top(item) && start(item) <= (1, 1)))?;
        Some(Site { owner, node: owner, line, col, via, accesses: Vec::new() })
    }
}
