//! Finds the reads and writes of database tables.

mod annotations;
mod definition;
mod files;
mod orms;
mod script;
pub(crate) mod slice;
mod statement;
mod supabase;
#[cfg(test)]
mod tests;
mod text;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::FactSource;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, key};

use self::files::SqlFiles;
use crate::graph::{At, Graph};
use crate::{Output, Pass, Project, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Sql,
    reads: &[Layer::Arguments, Layer::Literals],
    numerous: &[L::CALL_SITE, L::ARGUMENT, L::LITERAL],
    inputs: |project| Ok(SqlFiles::find(project).inputs(project)),
    questions: no_questions,
    derive: |graph, project, _| Ok(derive(graph, graph.facts, project)),
};

/// Stands for any column of a table.
const ANY: &str = "*";

/// The columns of the tables whose definition is in the code.
type Tables = BTreeMap<String, BTreeSet<String>>;

/// What is done to one column.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    kind: Kind,
    table: String,
    column: String,
    is_guess: bool,
    operation: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Read,
    Write,
}

/// The accesses that are written at one place.
struct Site {
    owner: At,
    /// The node that gives the file, and whether it is test code.
    node: At,
    line: i64,
    col: i64,
    via: &'static str,
    accesses: Vec<Access>,
}

/// `graph` need hold only what [`slice::read`] gives.
pub(crate) fn derive(graph: &Graph, facts: &dyn FactSource, project: &Project) -> Output {
    let (mut out, mut tables, files) = (Output::default(), Tables::new(), SqlFiles::find(project));
    files.define(project, &mut tables);
    let orms::Found { mut sites, mut written } =
        orms::read(graph, facts, project, &files, &mut tables, &mut out);
    written.extend(text::in_literals(graph, project, &files));
    written.iter().for_each(|it| it.sql.define(&mut tables));
    sites.extend(written.into_iter().map(|it| it.bound(&tables)));
    sites.extend(supabase::sites(graph));
    sites.extend(annotations::sites(graph));

    for (table, columns) in tables.iter().filter(|(table, _)| !table.is_empty()) {
        for column in columns.iter().map(String::as_str).chain([ANY]) {
            add_targets(&mut out.facts, &tables, table, column);
        }
    }
    sites.sort_by_key(|site| (site.owner, site.line, site.col));
    let mut counts = BTreeMap::<Id, u32>::new();
    for mut site in sites {
        site.accesses.sort();
        site.accesses.dedup_by(|a, b| (a.kind, &a.table, &a.column) == (b.kind, &b.table, &b.column));
        for access in &site.accesses {
            add_access(graph, &site, access, &tables, &mut counts, &mut out.facts);
        }
    }
    out.facts.canonicalize();

    let accesses = out.facts.nodes_of(L::DB_ACCESS);
    let computed: Vec<&Node> =
        accesses.filter(|a| a.get(key::DB_TABLE).is_empty() && a.get(key::OPERATION) != "rpc").collect();
    if let Some(first) = computed.iter().map(|access| (access.get(key::FILE), access.get(key::LINE))).min() {
        let message = format!(
            "a table's name is computed at {}:{}, so that its accesses have `db_table` empty ({} in all)",
            first.0,
            first.1,
            computed.len()
        );
        out.warn("computed_table", message);
    }
    out
}

fn add_access(
    graph: &Graph,
    site: &Site,
    access: &Access,
    tables: &Tables,
    counts: &mut BTreeMap<Id, u32>,
    facts: &mut Facts,
) {
    let (kind, edge) = match access.kind {
        Kind::Read => ("read", E::READS),
        Kind::Write => ("write", E::WRITES),
    };
    let confidence = match (access.is_guess || access.table.is_empty(), access.column == ANY) {
        (true, _) => "indirect",
        (false, true) => "wildcard",
        (false, false) => "exact",
    };
    let (owner, place) = (graph[site.owner].id, &graph[site.node]);
    let alike = owner.child(&["db_access", kind, &access.table, &access.column]);
    let count = counts.entry(alike).or_default();
    *count += 1;
    let id = facts.add(
        Node::new(L::DB_ACCESS, alike.child(&[&count.to_string()]))
            .and(key::KIND, kind)
            .and(key::DB_TABLE, &access.table)
            .and(key::DB_COLUMN, &access.column)
            .and(key::CONFIDENCE, confidence)
            .and(key::VIA, site.via)
            .and(key::OPERATION, &access.operation)
            .and(key::FILE, place.get(key::FILE))
            .and(key::LINE, site.line)
            .and(key::COL, site.col)
            .and(key::CRATE, place.get(key::CRATE))
            .and(key::IS_TEST, place.get(key::IS_TEST)),
    );
    facts.link(owner, E::ACCESSES_AT, id);
    for target in add_targets(facts, tables, &access.table, &access.column) {
        facts.link(id, edge, target);
        facts.link(owner, edge, target);
    }
}

/// Adds the table and the column, as far as they are named.
fn add_targets(facts: &mut Facts, tables: &Tables, table: &str, column: &str) -> Vec<Id> {
    if table.is_empty() {
        return Vec::new();
    }
    let whole = Node::new(L::DB_TABLE, Id::of(&["db_table", table])).and(key::NAME, table);
    let whole = facts.add(whole.and(key::IS_DECLARED, tables.get(table).is_some_and(|it| !it.is_empty())));
    if column == ANY || column.is_empty() {
        return vec![whole];
    }
    let part =
        Node::new(L::DB_COLUMN, whole.child(&[column])).and(key::NAME, column).and(key::DB_TABLE, table);
    let part = facts.add(part);
    facts.link(whole, E::HAS_COLUMN, part);
    vec![whole, part]
}

/// In lower case, without its schema.
fn table_name(written: &str) -> String {
    written.rsplit('.').next().unwrap_or(written).to_lowercase()
}

impl Access {
    fn new(kind: Kind, table: &str, column: &str, operation: &str) -> Self {
        let table = table_name(table);
        Self { kind, table, column: column.to_lowercase(), is_guess: false, operation: operation.to_owned() }
    }

    fn guessed(mut self, is_guess: bool) -> Self {
        self.is_guess |= is_guess;
        self
    }
}

impl Site {
    fn at(graph: &Graph, owner: At, node: At, via: &'static str, accesses: Vec<Access>) -> Self {
        Self { owner, node, line: graph[node].get(key::LINE), col: graph[node].get(key::COL), via, accesses }
    }
}
