//! Tells which strings are SQL, and parses them.

use std::sync::LazyLock;

use cfdb_core::{EdgeLabel as E, Label as L, key};
use regex::Regex;
use sqlparser::ast::Statement;
use sqlparser::dialect::{Dialect, GenericDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;

use super::files::{SqlFiles, is_sql_path};
use super::script::{self, first_word};
use super::{ANY, Access, Kind, Site, Tables, definition, statement};
use crate::Project;
use crate::graph::Graph;

/// Stands in for what a template or a format string fills in.
pub(super) const HOLE: &str = "cfdb_hole";

/// A longer string is only skimmed: a parsed chain of operators is as deep as it is long.
const LONGEST_PARSED: usize = 16_000;

/// A statement that starts with one of these is skimmed if it does not parse.
const OPENERS: &[&str] =
    &["select", "insert", "update", "delete", "with", "replace", "merge", "truncate", "create"];

/// One that starts with one of these counts only if it parses.
const OTHER_OPENERS: &[&str] = &[
    "alter",
    "analyze",
    "begin",
    "copy",
    "declare",
    "drop",
    "explain",
    "lock",
    "pragma",
    "prepare",
    "savepoint",
    "set",
    "start",
    "use",
    "vacuum",
];

/// "select one from the list" parses, but no table has such a name.
const ARTICLES: &[&str] = &["the", "an", "this", "that", "these", "your", "my", "our", "its", "here"];

/// The statements of one text.
pub(super) struct Sql {
    parsed: Vec<Statement>,
    /// Plainly SQL, but in no known dialect or only a part of a statement.
    unparsed: Vec<String>,
}

/// SQL, with the place that its accesses get.
pub(super) struct Written {
    pub site: Site,
    pub sql: Sql,
    pub is_guess: bool,
}

/// The SQL in every string, and in every file that a string names.
pub(super) fn in_literals(graph: &Graph, project: &Project, files: &SqlFiles) -> Vec<Written> {
    let written = |literal| {
        let (node, owner) = (&graph[literal], graph.sources(literal, E::HAS_LITERAL).next()?);
        let text = node.get(key::TEXT);
        let (sql, is_guess) = if is_sql_path(text) {
            let (path, is_guess) = files.named(project, node.get(key::FILE), text)?;
            (files.parse(project, &path)?, is_guess)
        } else {
            (Sql::read(text, node.get(key::CONTEXT) == "sql_tag")?, false)
        };
        Some(Written { site: Site::at(graph, owner, literal, "sql", Vec::new()), sql, is_guess })
    };
    graph.all(L::LITERAL).filter_map(written).collect()
}

pub(super) fn opens_like_sql(text: &str) -> bool {
    opens_with(text, OPENERS) || opens_with(text, OTHER_OPENERS)
}

fn opens_with(text: &str, words: &[&str]) -> bool {
    let opener = first_word(text);
    words.iter().any(|known| known.eq_ignore_ascii_case(opener))
}

impl Written {
    pub fn bound(self, tables: &Tables) -> Site {
        let accesses = self.sql.accesses(tables).into_iter().map(|it| it.guessed(self.is_guess));
        Site { accesses: accesses.collect(), ..self.site }
    }
}

impl Sql {
    /// `is_sure` says that the text is meant as SQL, as in a `.sql` file or after an `sql` tag.
    pub fn read(text: &str, is_sure: bool) -> Option<Self> {
        static HOLES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$\{\}|\{\w*(:[^{}]*)?\}|%(\(\w+\))?[sdvq]\b").expect("a valid regex")
        });
        let opener = (is_sure || opens_like_sql(text)).then(|| first_word(text))?;
        let is_upper = opener.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_lower = opener.bytes().all(|byte| byte.is_ascii_lowercase());
        // A sentence starts with one capital, and has none of SQL's signs.
        if !(is_upper || is_lower || is_sure || text.contains(['=', '*', '_', ';'])) {
            return None;
        }
        let filled = HOLES.replace_all(text, HOLE);
        let has_parameter = filled.contains(['$', '?']) && filled.contains('=');
        let is_plain = is_upper || is_sure || (is_lower && has_parameter);
        let mut sql = Self { parsed: Vec::new(), unparsed: Vec::new() };
        for statement in script::statements(&filled).into_iter().filter(|it| opens_like_sql(it)) {
            let statement = script::respelled(statement);
            match parse(&statement) {
                Some(parsed) => sql.parsed.extend(parsed),
                None if is_plain && opens_with(&statement, OPENERS) => sql.unparsed.push(statement),
                None => {}
            }
        }
        Some(sql)
    }

    pub fn define(&self, tables: &mut Tables) {
        self.parsed.iter().for_each(|statement| definition::define(statement, tables));
    }

    pub fn accesses(&self, tables: &Tables) -> Vec<Access> {
        let parsed = self.parsed.iter().flat_map(|one| statement::accesses(one, tables));
        let mut accesses: Vec<Access> = parsed.chain(self.unparsed.iter().flat_map(|it| skim(it))).collect();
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

fn parse(statement: &str) -> Option<Vec<Statement>> {
    let mut dialects: [&dyn Dialect; 4] =
        [&PostgreSqlDialect {}, &GenericDialect {}, &SQLiteDialect {}, &MySqlDialect {}];
    // Where names are in backticks, double quotes hold a string.
    if statement.contains('`') {
        dialects.rotate_right(1);
    }
    let parse = |dialect: &&dyn Dialect| Parser::parse_sql(*dialect, statement).ok();
    (statement.len() <= LONGEST_PARSED).then(|| dialects.iter().find_map(parse))?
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
