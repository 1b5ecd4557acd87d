//! Tells which strings are SQL, and parses them.

use std::sync::LazyLock;

use cfdb_core::{EdgeLabel as E, Label as L, key};
use regex::Regex;
use sqlparser::ast::Statement;
use sqlparser::dialect::{Dialect, GenericDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;

use super::{ANY, Access, Kind, Site, Tables, statement};
use crate::graph::Graph;

/// Stands in for what a template or a format string fills in.
pub(super) const HOLE: &str = "cfdb_hole";

/// A longer string is only skimmed: a parsed chain of operators is as deep as it is long.
const LONGEST_PARSED: usize = 16_000;

const OPENERS: &[&str] = &[
    "select", "insert", "update", "delete", "with", "replace", "merge", "truncate", "create", "begin",
    "pragma", "drop",
];

/// "select one from the list" parses, but no table has such a name.
const ARTICLES: &[&str] = &["the", "an", "this", "that", "these", "your", "my", "our", "its", "here"];

pub(super) enum Sql {
    Parsed(Vec<Statement>),
    /// Plainly SQL, but in no known dialect or only a part of a statement.
    Unparsed(String),
}

/// The accesses in every string. Adds the tables that the strings create to `tables`.
pub(super) fn sites(graph: &Graph, tables: &mut Tables) -> Vec<Site> {
    let mut found = Vec::new();
    for literal in graph.all(L::LITERAL) {
        let is_tagged = graph[literal].get(key::CONTEXT) == "sql_tag";
        if let Some(sql) = Sql::read(graph[literal].get(key::TEXT), is_tagged)
            && let Some(owner) = graph.sources(literal, E::HAS_LITERAL).next()
        {
            sql.define(tables);
            found.push((owner, literal, sql));
        }
    }
    found
        .iter()
        .map(|(owner, literal, sql)| Site::at(graph, *owner, *literal, "sql", sql.accesses(tables)))
        .collect()
}

pub(super) fn opens_like_sql(text: &str) -> bool {
    let opener = first_word(text);
    OPENERS.iter().any(|known| known.eq_ignore_ascii_case(opener))
}

impl Sql {
    pub fn read(text: &str, is_tagged: bool) -> Option<Self> {
        static HOLES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$\{\}|\{\w*(:[^{}]*)?\}").expect("a valid regex"));
        let opener = opens_like_sql(text).then(|| first_word(text))?;
        let is_upper = opener.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_lower = opener.bytes().all(|byte| byte.is_ascii_lowercase());
        // A sentence starts with one capital, and has none of SQL's signs.
        if !(is_upper || is_lower || is_tagged || text.contains(['=', '*', '_', ';'])) {
            return None;
        }
        let filled = HOLES.replace_all(text, HOLE);
        let dialects: [&dyn Dialect; 4] =
            [&PostgreSqlDialect {}, &GenericDialect {}, &SQLiteDialect {}, &MySqlDialect {}];
        let parse = |sql: &str| dialects.iter().find_map(|dialect| Parser::parse_sql(*dialect, sql).ok());
        match (filled.len() <= LONGEST_PARSED).then(|| parse(&filled)).flatten() {
            Some(statements) => Some(Self::Parsed(statements)),
            None => {
                let has_parameter = filled.contains(['$', '?']) && filled.contains('=');
                (is_upper || is_tagged || (is_lower && has_parameter))
                    .then(|| Self::Unparsed(filled.into_owned()))
            }
        }
    }

    pub fn define(&self, tables: &mut Tables) {
        let Self::Parsed(statements) = self else { return };
        for created in statements {
            if let Statement::CreateTable(table) = created {
                let columns = table.columns.iter().map(|column| column.name.value.to_lowercase());
                let name = statement::last(&table.name);
                if !name.contains(HOLE) {
                    tables.entry(name).or_default().extend(columns);
                }
            }
        }
    }

    pub fn accesses(&self, tables: &Tables) -> Vec<Access> {
        let mut accesses = match self {
            Self::Parsed(statements) => {
                statements.iter().flat_map(|one| statement::accesses(one, tables)).collect()
            }
            Self::Unparsed(text) => skim(text),
        };
        accesses.retain(|access| !ARTICLES.contains(&access.table.as_str()));
        for access in &mut accesses {
            if access.table.contains(HOLE) {
                access.table.clear();
            }
            if access.column.contains(HOLE) {
                (access.column, access.is_guess) = (ANY.to_owned(), true);
            }
        }
        accesses
    }
}

/// The first word after comments and opening parentheses, if more follows it.
fn first_word(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '(');
        text = match (text.strip_prefix("--"), text.strip_prefix("/*")) {
            (Some(comment), _) => comment.split_once('\n').map_or("", |(_, rest)| rest),
            (_, Some(comment)) => comment.split_once("*/").map_or("", |(_, rest)| rest),
            _ => return text.split_once(|c: char| !c.is_ascii_alphabetic()).map_or("", |(word, _)| word),
        };
    }
}

/// The tables after the keywords that introduce one, with any of their columns.
fn skim(text: &str) -> Vec<Access> {
    static TABLES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?i)\b(do\s+update|for\s+update|key\s+update|delete\s+from|into|update|from|join)\s+["`]?([a-z_][\w."`]*)"#;
        Regex::new(pattern).expect("a valid regex")
    });
    let operation = first_word(text).to_lowercase();
    let has_set = text.split_whitespace().any(|word| word.eq_ignore_ascii_case("set"));
    let access = |found: regex::Captures| {
        let kind = match found[1].to_lowercase().split_whitespace().next()? {
            "from" | "join" => Kind::Read,
            "delete" | "into" => Kind::Write,
            "update" if has_set => Kind::Write,
            _ => return None,
        };
        Some(Access::new(kind, &found[2].replace(['"', '`'], ""), ANY, &operation).guessed(true))
    };
    TABLES.captures_iter(text).filter_map(access).collect()
}
