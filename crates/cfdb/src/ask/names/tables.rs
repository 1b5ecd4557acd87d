//! The names of a database's tables and columns, in parameters and in queries.

use std::collections::BTreeSet;

use cfdb_core::store::{Param, Params};
use cfdb_core::{Error, ErrorKind, Label, Layer, Result, key, suggest};
use cfdb_store::{Filter, FilterOp, Vetted};

use super::CANDIDATES;
use super::lookup::UNVERIFIED;
use crate::ask::rule::{ParamType, Rule};
use crate::report::{Diagnostic, Severity};
use crate::snapshot::Snapshot;

/// Refuses a parameter that names no table or column. Returns the warnings for those that may yet exist.
pub(crate) fn require(snapshot: &Snapshot<'_>, rule: &Rule, params: &Params) -> Result<Vec<Diagnostic>> {
    let given = |ty: ParamType| {
        let declared = rule.parameters.iter().filter(move |it| it.ty == ty);
        declared.filter_map(|it| match params.get(&it.name)? {
            Param::Value(value) if *value != "" || it.default.as_ref() != Some(value) => {
                Some(value.as_str()?.to_lowercase())
            }
            _ => None,
        })
    };
    let tables: Vec<String> = given(ParamType::Table).collect();
    let tables: Vec<&str> = tables.iter().map(String::as_str).collect();
    let problems = (tables.iter().map(|name| unknown_table(snapshot, name)))
        .chain(given(ParamType::Column).map(|name| unknown_column(snapshot, &tables, &name)));
    let mut warnings = Vec::new();
    for problem in problems {
        match problem? {
            Some(problem) if problem.severity == Severity::Error => {
                return Err(Error::new(ErrorKind::NotFound, problem.message).with_hint(problem.help));
            }
            warning => warnings.extend(warning),
        }
    }
    Ok(warnings)
}

/// For a filter on the name of a table or a column.
pub(super) fn check(snapshot: &Snapshot<'_>, vetted: &Vetted, filter: &Filter) -> Result<Option<Diagnostic>> {
    let is_table = |it: &Filter| {
        it.attribute == "db_table" || (it.attribute == "name" && it.label == Some(Label::DB_TABLE))
    };
    let is_name = |it: &Filter| it.op == FilterOp::Equals && !it.is_negated && !it.value.is_empty();
    if !is_name(filter) || filter.value == "*" {
        return Ok(None);
    }
    if is_table(filter) {
        return unknown_table(snapshot, &filter.value);
    }
    let tables = vetted.filters.iter().filter(|it| is_table(it) && is_name(it));
    unknown_column(snapshot, &Vec::from_iter(tables.map(|it| it.value.as_str())), &filter.value)
}

fn unknown_table(snapshot: &Snapshot<'_>, name: &str) -> Result<Option<Diagnostic>> {
    let nodes = snapshot.nodes(Label::DB_TABLE)?;
    let known: BTreeSet<&str> = nodes.nodes.iter().map(|node| node.get(key::NAME)).collect();
    let message = format!("nothing here declares or uses a table `{name}`");
    Ok((!known.contains(name)).then(|| {
        Diagnostic::new(Severity::Error, "unknown_value", message)
            .with_help(help(snapshot, "table", name, &known))
    }))
}

/// With no `tables`, the column may be any table's.
fn unknown_column(snapshot: &Snapshot<'_>, tables: &[&str], name: &str) -> Result<Option<Diagnostic>> {
    let is_meant = |table: &str| tables.is_empty() || tables.contains(&table);
    let columns = snapshot.nodes(Label::DB_COLUMN)?;
    let columns = columns.nodes.iter().filter(|node| is_meant(node.get(key::DB_TABLE)));
    let known: BTreeSet<&str> = columns.map(|node| node.get(key::NAME)).collect();
    if known.contains(name) || name == "*" {
        return Ok(None);
    }
    // A table that is only ever taken whole has columns that no code names.
    let nodes = snapshot.nodes(Label::DB_TABLE)?;
    let open = nodes.nodes.iter().filter(|it| !it.get(key::IS_DECLARED)).map(|it| it.get(key::NAME));
    let open: BTreeSet<&str> = open.filter(|table| is_meant(table)).collect();
    let may_exist = snapshot.nodes(Label::DB_ACCESS)?.nodes.iter().any(|access| {
        match (access.get(key::DB_TABLE), access.get(key::DB_COLUMN)) {
            ("", column) => column == name,
            (table, column) => column == "*" && open.contains(table),
        }
    });
    let of_tables =
        if tables.is_empty() { String::new() } else { format!(" of `{}`", tables.join("` or `")) };
    let message = format!("nothing here declares or uses a column `{name}`{of_tables}");
    let problem = match may_exist && suggest::closest(name, known.iter().copied()).is_none() {
        true => Diagnostic::new(Severity::Warning, UNVERIFIED, message),
        false => Diagnostic::new(Severity::Error, "unknown_value", message),
    };
    Ok(Some(problem.with_help(help(snapshot, "column", name, &known))))
}

/// The candidates, and why the name could be missing.
fn help(snapshot: &Snapshot<'_>, what: &str, name: &str, known: &BTreeSet<&str>) -> String {
    let bare = name.rsplit('.').next().unwrap_or(name);
    let mut help = suggest::did_you_mean(bare, known.iter().copied());
    if help.is_empty() && !known.is_empty() {
        let more = if known.len() > CANDIDATES { ", …" } else { "" };
        let first = Vec::from_iter(known.iter().copied().take(CANDIDATES));
        help = format!("the {what}s are {}{more}", first.join(", "));
    }
    let warnings = snapshot.layer_warnings(&[Layer::Sql].into());
    let unread = warnings.into_iter().filter(|it| it.code == "unknown_orm").map(|it| it.message);
    Vec::from_iter([help].into_iter().filter(|it| !it.is_empty()).chain(unread)).join("; ")
}
