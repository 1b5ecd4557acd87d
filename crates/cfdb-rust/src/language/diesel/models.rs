//! The structs that Diesel maps to tables, and the tables behind local names.

use std::collections::BTreeMap;

use cfdb_core::language::Token;
use heck::ToSnakeCase;

use super::spells;

/// Without `table_name`, these take the struct's name in snake case, with an `s`.
const DERIVES: &[&str] = &["AsChangeset", "HasQuery", "Identifiable", "Insertable", "Selectable"];
/// How far back the declaration of a local is looked for, in words.
const REACH: usize = 3000;

/// From a struct's name to its table's name in Rust. Namesakes with different tables have an empty one.
#[derive(Default)]
pub(super) struct Models(BTreeMap<String, String>);

impl Models {
    pub fn may_declare(text: &str) -> bool {
        DERIVES.iter().any(|derive| text.contains(derive))
    }

    pub fn read(&mut self, words: &[Token]) {
        for at in (0..words.len().saturating_sub(1)).filter(|&at| words[at].text == "struct") {
            let start = words[..at]
                .iter()
                .rposition(|it| matches!(&*it.text, ";" | "}" | "{"))
                .map_or(0, |at| at + 1);
            let (head, name) = (&words[start..at], &words[at + 1].text);
            if !head.iter().any(|word| DERIVES.contains(&&*word.text)) {
                continue;
            }
            let key = (0..head.len()).find(|&at| spells(head, at, &["table_name", "="]));
            let path =
                key.map(|at| head[at + 2..].iter().take_while(|it| !matches!(&*it.text, "," | ")" | "]")));
            let written = path.and_then(Iterator::last).map(|it| it.text.trim_matches('"').to_owned());
            let table = written.unwrap_or_else(|| format!("{}s", name.to_snake_case()));
            let known = self.0.entry(name.clone()).or_insert_with(|| table.clone());
            if *known != table {
                known.clear();
            }
        }
    }

    /// The table of the struct that the word at `at` names, also as `Self` or `self`.
    pub fn table(&self, words: &[Token], at: usize) -> Option<&str> {
        let mut name = &words[at];
        if matches!(&*name.text, "Self" | "self") {
            let is_impl = |at: &usize| {
                words[*at].text == "impl"
                    && (*at == 0 || matches!(&*words[at - 1].text, "}" | ";" | "]" | "{"))
            };
            let header =
                words[(0..at).rfind(is_impl)?..].split(|it| matches!(&*it.text, "{" | "where")).next()?;
            name = header
                .rsplit(|it| it.text == "for")
                .next()?
                .iter()
                .find(|it| self.0.contains_key(&it.text))?;
        }
        self.0.get(&name.text).map(String::as_str)
    }
}

/// Where the type or the value of the local at `at` starts, at its nearest declaration.
pub(super) fn declaration(words: &[Token], at: usize) -> Option<usize> {
    let declares = |own: &usize| {
        let is_typed = spells(words, own + 1, &[":"]) && !spells(words, own + 2, &[":"]);
        words[*own].text == words[at].text && (is_typed || matches!(&*words[own - 1].text, "let" | "mut"))
    };
    (at.saturating_sub(REACH).max(1)..at).rfind(declares).map(|own| own + 1)
}
