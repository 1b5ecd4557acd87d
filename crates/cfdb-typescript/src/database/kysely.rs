//! Kysely's `db.selectFrom('table')` and its kin.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::Code;

use super::expr::{Expr, MAX_STEPS, Scripts};
use super::{ANY, Found, Orm, snake_case};

pub(super) const ORM: Orm = Orm { via: "kysely", signs: &["'kysely'", "\"kysely\""], words: STARTS, read };

const STARTS: &[&str] =
    &["selectFrom", "insertInto", "replaceInto", "updateTable", "deleteFrom", "mergeInto"];
const ASSIGNING: &[&str] =
    &["values", "set", "doUpdateSet", "onDuplicateKeyUpdate", "thenUpdateSet", "thenInsertValues"];

/// The methods whose first argument names columns that are read.
#[rustfmt::skip]
const READING: &[&str] = &[
    "select", "returning", "where", "having", "on", "orderBy", "groupBy", "distinctOn", "partitionBy", "ref", "when",
    "between", "count", "sum", "avg", "min", "max", "coalesce", "filterWhere", "eb",
];
/// Those whose first and third do.
const COMPARING: &[&str] = &["whereRef", "havingRef", "onRef"];

/// How `CamelCasePlugin` is set up, if it is.
#[derive(Clone, Copy)]
struct Casing {
    splits_digits: bool,
    splits_capitals: bool,
}

struct Reader {
    casing: Option<Casing>,
    /// By their names in the database.
    tables: BTreeMap<String, BTreeSet<String>>,
    /// The names that `with` defines, each with its file.
    common: BTreeSet<(String, String)>,
}

/// A name in a query, and its table; none for a subquery.
type Source = (String, Option<String>);

fn read<'t>(scripts: &'t Scripts<'t>, code: &Code<'_>, found: &mut Found) {
    let mut reader = Reader { casing: casing(code), tables: BTreeMap::new(), common: BTreeSet::new() };
    let types =
        scripts.each(|script| script.generic_types.iter().copied()).filter(|it| it.name() == "Kysely");
    let types = types.filter_map(|it| it.field("type_arguments")?.children().next()).map(Expr::value);
    for database in BTreeMap::from_iter(types.map(|it| (it.key(), it))).into_values() {
        for (table, row) in properties(database, MAX_STEPS) {
            let columns =
                Vec::from_iter(properties(row, MAX_STEPS).iter().map(|(name, _)| reader.name(name)));
            reader.tables.entry(reader.name(&table)).or_default().extend(columns);
        }
    }
    for (start, calls) in scripts.queries(|call| matches!(call.name(), "createTable" | "alterTable")) {
        let added =
            calls.iter().filter(|it| it.name() == "addColumn").filter_map(|it| it.argument(0)?.string());
        let columns = Vec::from_iter(added.map(|name| reader.name(&name)));
        if let Some(table) = start.argument(0).and_then(Expr::string) {
            reader.tables.entry(reader.name(&table)).or_default().extend(columns);
        }
    }
    reader.tables.iter().for_each(|(table, columns)| found.declare(table, columns.clone()));

    for with in scripts.calls().filter(|it| matches!(it.name(), "with" | "withRecursive")) {
        let name = with
            .argument(0)
            .map(|it| it.returned().chain().last().and_then(|it| it.argument(0)).unwrap_or(it));
        let name = name.and_then(Expr::string).and_then(|it| Some(reader.name(it.split('(').next()?.trim())));
        reader.common.extend(name.map(|name| (with.script.path.to_owned(), name)));
    }
    let is_start = |call: Expr<'_>| STARTS.contains(&call.name()) && call.argument(0).is_some();
    let queries = scripts.queries(is_start);
    let sources = BTreeMap::from_iter(
        queries.iter().map(|(start, calls)| (start.key(), reader.sources(*start, calls))),
    );
    for (start, calls) in &queries {
        let outer = start.chain().filter_map(|it| sources.get(&it.key())).flatten().cloned();
        reader.query(*start, calls, &sources[&start.key()], &Vec::from_iter(outer), found);
    }
}

fn casing(code: &Code<'_>) -> Option<Casing> {
    let (_, rest) = code.files.iter().find_map(|file| file.text.split_once("new CamelCasePlugin("))?;
    let options = rest.split(')').next().unwrap_or_default().replace(char::is_whitespace, "");
    Some(Casing {
        splits_digits: options.contains("underscoreBeforeDigits:true"),
        splits_capitals: options.contains("underscoreBetweenUppercaseLetters:true"),
    })
}

/// The properties of a type, each with its own type.
fn properties(ty: Expr<'_>, steps: usize) -> Vec<(String, Expr<'_>)> {
    let ty = ty.value();
    let Some(steps) = steps.checked_sub(1) else { return Vec::new() };
    match (ty.node.kind(), ty.node.field("name"), ty.field("type")) {
        ("property_signature", Some(name), Some(own)) => {
            vec![(name.string().unwrap_or_else(|| name.text().to_owned()), own)]
        }
        (
            "interface_declaration"
            | "type_alias_declaration"
            | "interface_body"
            | "object_type"
            | "extends_type_clause"
            | "intersection_type",
            ..,
        ) => {
            let parts = ty.children().filter(|it| it.node.field_name() != "name");
            parts.flat_map(|it| properties(it, steps)).collect()
        }
        _ => Vec::new(),
    }
}

impl Reader {
    /// The name in the database, without a schema.
    fn name(&self, written: &str) -> String {
        let written = written.rsplit('.').next().unwrap_or(written);
        let Some(casing) = self.casing else { return written.to_lowercase() };
        snake_case(written, |before, own, _| {
            (own.is_uppercase() && (casing.splits_capitals || !before.is_uppercase()))
                || (casing.splits_digits && own.is_ascii_digit() && !before.is_ascii_digit())
        })
    }

    /// The first is what the query starts with.
    fn sources(&self, start: Expr<'_>, calls: &[Expr<'_>]) -> Vec<Source> {
        let joins =
            calls.iter().filter(|it| it.name().contains("Join") || matches!(it.name(), "from" | "using"));
        let mut sources = Vec::new();
        for call in [&start].into_iter().chain(joins) {
            let Some(names) = call.argument(0).map(Expr::strings) else { continue };
            for written in &names.known {
                let (table, alias) = written.split_once(" as ").unwrap_or((written, written));
                let table = self.name(table.trim());
                let is_common = self.common.contains(&(call.script.path.to_owned(), table.clone()));
                let is_table = !is_common || self.tables.contains_key(&table);
                sources.push((self.name(alias.trim()), is_table.then_some(table)));
            }
            if names.known.is_empty() {
                sources.push((String::new(), names.is_open.then(String::new)));
            }
        }
        sources
    }

    /// `visible` has its own sources, and those of the queries around it.
    fn query(
        &self,
        start: Expr<'_>,
        calls: &[Expr<'_>],
        own: &[Source],
        visible: &[Source],
        found: &mut Found,
    ) {
        let target = own.first().and_then(|(_, table)| table.as_deref());
        if let Some(table) = target.filter(|_| start.name() != "selectFrom") {
            self.write(start, calls, table, found);
        }
        let tables = Vec::from_iter(own.iter().filter_map(|(_, table)| table.as_deref()));
        let before = found.database.accesses.len();
        for &call in calls {
            let (name, mut site) = (call.name(), found.site(call));
            let is_builder = call.receiver().is_none() && call.arguments().count() == 3;
            let positions: &[usize] = match name {
                _ if COMPARING.contains(&name) => &[0, 2],
                _ if name.contains("Join") && call.arguments().count() == 3 => &[1, 2],
                "selectAll" | "returningAll" if call.argument(0).is_none() => {
                    tables.iter().for_each(|table| site.read(table, ANY));
                    continue;
                }
                _ if is_builder || READING.contains(&name) || name.ends_with("All") => &[0],
                _ => continue,
            };
            for names in positions.iter().filter_map(|&at| call.argument(at)).map(Expr::strings) {
                if names.is_open && matches!(name, "select" | "returning" | "orderBy") {
                    tables.iter().for_each(|table| site.unknown(false, table));
                }
                for written in names.known {
                    let written = if name.ends_with("All") { format!("{written}.*") } else { written };
                    let (tables, column) = self.column(&written, own, visible);
                    tables.iter().for_each(|table| site.add(false, table, &column, tables.len() > 1));
                }
            }
        }
        for table in tables.iter().filter(|_| start.name() == "selectFrom") {
            if !found.database.accesses[before..].iter().any(|it| it.table == *table) {
                found.site(start).read(table, "");
            }
        }
    }

    fn write(&self, start: Expr<'_>, calls: &[Expr<'_>], table: &str, found: &mut Found) {
        let before = found.database.accesses.len();
        let mut site = found.site(start);
        for call in calls {
            let names = call.argument(0).map(|it| it.strings().known).unwrap_or_default();
            let is_listing = call.name() == "columns" && call.chain().all(|it| it.name() != "onConflict");
            if is_listing || (call.name() == "set" && !names.is_empty()) {
                names.iter().for_each(|name| site.write(table, &self.name(name)));
            } else if ASSIGNING.contains(&call.name()) {
                site.write_keys(table, call.argument(0), |key| Some(self.name(key)));
            } else if matches!(call.name(), "deleteFrom" | "thenDelete") {
                site.write(table, ANY);
            }
        }
        if found.database.accesses.len() == before {
            found.site(start).unknown(true, table);
        }
    }

    /// The tables that can have a column which is written as `t.name as alias` or `name desc`, and its name.
    fn column(&self, written: &str, own: &[Source], visible: &[Source]) -> (Vec<String>, String) {
        let path = written.split_whitespace().next().unwrap_or_default();
        let column = self.name(path);
        let tables = match path.rsplit_once('.').map(|(qualifier, _)| self.name(qualifier)) {
            Some(qualifier) => match visible.iter().find(|(name, _)| *name == qualifier) {
                Some((_, table)) => Vec::from_iter(table.clone()),
                None => Vec::from_iter(self.tables.contains_key(&qualifier).then_some(qualifier)),
            },
            None => {
                let has = |table: &&String| {
                    self.tables.get(*table).is_none_or(|it| it.is_empty() || it.contains(&column))
                };
                own.iter().filter_map(|(_, table)| table.as_ref()).filter(has).cloned().collect()
            }
        };
        (tables, column)
    }
}
