//! The tables that ORMs declare, and the accesses that they make.
//!
//! This runs for the `sql` pass alone. It parses again the few scripts that can matter, and needs no package's types.

mod drizzle;
mod expr;
mod kysely;
mod prisma;
mod prisma_schema;
mod script;
#[cfg(test)]
mod tests;
mod typeorm;
mod typeorm_entity;

use cfdb_core::language::{Code, CodePlace, Database, SourceText, Statement, TableAccess};
use rayon::prelude::*;

use self::expr::{Expr, Scripts};
use self::script::Script;
use crate::syntax::{Dialect, Tree};

/// Stands for any column of a table.
const ANY: &str = "*";

const ORMS: [Orm; 4] = [prisma::ORM, drizzle::ORM, kysely::ORM, typeorm::ORM];

struct Orm {
    /// A value of `DbAccess.via`.
    via: &'static str,
    /// It is in use if a script, or the path of a schema file, has one of these texts.
    signs: &'static [&'static str],
    /// A script that has none of these, and no sign, has nothing to do with it.
    words: &'static [&'static str],
    read: for<'t> fn(&'t Scripts<'t>, &Code<'_>, &mut Found),
}

struct Found {
    via: &'static str,
    database: Database,
}

/// Adds accesses at one place.
struct Site<'f> {
    found: &'f mut Found,
    place: CodePlace,
    operation: String,
    /// The names are not known to be the database's.
    is_guess: bool,
}

pub(crate) fn read(code: &Code<'_>) -> Database {
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_used = |orm: &&Orm| {
        code.schemas.iter().any(|it| has(it.path, orm.signs))
            || code.files.iter().any(|it| has(it.text, orm.signs))
    };
    let used = Vec::from_iter(ORMS.iter().filter(is_used));
    let matters =
        |file: &&SourceText| used.iter().any(|orm| has(file.text, orm.signs) || has(file.text, orm.words));
    let parse = |file| Some((file, parsed(file)?));
    let trees: Vec<(&SourceText, Tree)> = code.files.par_iter().filter(matters).filter_map(parse).collect();
    let scripts = Vec::from_iter(trees.iter().map(|(file, tree)| Script::new(file.path, tree)));
    let scripts = Scripts::new(&scripts, code.sources);

    let mut found = Found { via: "", database: Database::default() };
    for orm in used {
        found.via = orm.via;
        (orm.read)(&scripts, code, &mut found);
    }
    found.database.statements.extend(code.files.iter().flat_map(|file| imported_sql(code, file)));
    found.database
}

fn parsed<'s>(file: &SourceText<'s>) -> Option<Tree<'s>> {
    Tree::parse(file.text, Dialect::of(file.path)?)
}

/// A bundler's `import query from "./query.sql"`, whose specifier is no `Literal`.
fn imported_sql(code: &Code<'_>, file: &SourceText<'_>) -> Vec<(CodePlace, Statement)> {
    let has_import = file.text.lines().any(|line| line.starts_with("import") && line.contains(".sql"));
    let Some(tree) = has_import.then(|| parsed(file)).flatten() else { return Vec::new() };
    let sources =
        tree.root().children().filter(|it| it.is("import_statement")).filter_map(|it| it.field("source"));
    let statements = sources.filter_map(|source| {
        let specifier = source.string()?;
        let path = specifier.split('?').next().filter(|it| it.starts_with('.') && it.ends_with(".sql"))?;
        let path = code.sources.relative(camino::Utf8Path::new(file.path).with_file_name("").join(path));
        let at = source.pos();
        Some((CodePlace { file: file.path.to_owned(), line: at.line, col: at.col }, Statement::File(path)))
    });
    statements.collect()
}

/// With `_` between its words. `splits` is given the characters before, at and after a place.
fn snake_case(name: &str, splits: impl Fn(char, char, char) -> bool) -> String {
    let characters = Vec::from_iter(name.chars());
    let mut snake = String::new();
    for (at, &own) in characters.iter().enumerate() {
        if at > 0 && splits(characters[at - 1], own, characters.get(at + 1).copied().unwrap_or(' ')) {
            snake.push('_');
        }
        snake.extend(own.to_lowercase());
    }
    snake
}

/// `userID` is `user_id`, and `HTMLPage` is `html_page`.
fn is_word_start(before: char, own: char, after: char) -> bool {
    own.is_uppercase() && before != '_' && (!before.is_uppercase() || after.is_lowercase())
}

impl Found {
    fn declare(&mut self, table: &str, columns: impl IntoIterator<Item = String>) {
        self.database.tables.push((table.to_owned(), columns.into_iter().collect()));
    }

    /// At the name of a call or a member.
    fn site(&mut self, at: Expr<'_>) -> Site<'_> {
        Site { found: self, place: at.place(), operation: at.name().to_owned(), is_guess: false }
    }
}

impl Site<'_> {
    fn read(&mut self, table: &str, column: &str) {
        self.add(false, table, column, false);
    }

    fn write(&mut self, table: &str, column: &str) {
        self.add(true, table, column, false);
    }

    /// For columns that are computed.
    fn unknown(&mut self, is_write: bool, table: &str) {
        self.add(is_write, table, ANY, true);
    }

    /// Writes the keys of an object, or of the objects in a list. `column` gives a key's name in the database.
    fn write_keys(&mut self, table: &str, rows: Option<Expr<'_>>, column: impl Fn(&str) -> Option<String>) {
        let entries = rows.map(|rows| rows.returned().entries());
        let columns =
            Vec::from_iter(entries.iter().flat_map(|it| &it.known).filter_map(|(key, _)| column(key)));
        columns.iter().for_each(|column| self.write(table, column));
        if columns.is_empty() || entries.is_some_and(|it| it.is_open) {
            self.unknown(true, table);
        }
    }

    fn add(&mut self, is_write: bool, table: &str, column: &str, is_guess: bool) {
        self.found.database.accesses.push(TableAccess {
            place: self.place.clone(),
            via: self.found.via,
            operation: self.operation.clone(),
            is_write,
            table: table.to_owned(),
            column: column.to_owned(),
            is_guess: is_guess || self.is_guess,
        });
    }
}
