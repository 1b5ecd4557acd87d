//! The parameters that cfdb works out from those that were given.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cfdb_core::store::{Param, Params};
use cfdb_core::{Error, ErrorKind, Result, key};
use regex::Regex;
use serde_json::{Value, json};

use super::rule::{ParamType, Rule};
use super::{family, log};
use crate::report::Diagnostic;
use crate::snapshot::Snapshot;

const PLACES: &str = "places";
const RENAMED: &str = "renamed";
pub(crate) const NEAREST: &str = "nearest";
pub(crate) const PATH_PATTERN: &str = "path_pattern";

/// Binds those that need no facts, and gives the others a value of their type, so that the query can be vetted.
pub(super) fn declare(rule: &mut Rule, params: &mut Params) -> Result<()> {
    if value_of(rule, params, ParamType::Log).is_some() {
        params.insert(PLACES.to_owned(), Param::Value(places(&[])));
    }
    if value_of(rule, params, ParamType::NewName).is_some() {
        params.insert(RENAMED.to_owned(), Param::Value(json!([""])));
    }
    if value_of(rule, params, ParamType::Phrase).is_some() {
        params.insert(NEAREST.to_owned(), Param::Value(json!([""])));
    }
    match_glob(rule, params)
}

/// Says whether any parameter has changed, and what is to be said of them. `resolved` gains the qnames that are bound.
pub(super) fn bind(
    snapshot: &Snapshot<'_>,
    rule: &Rule,
    params: &mut Params,
    resolved: &mut BTreeSet<String>,
) -> Result<(bool, Vec<Diagnostic>)> {
    let text_of = |ty| value_of(rule, params, ty).and_then(Value::as_str);
    let (mut bound, mut notes) = (Vec::new(), Vec::new());
    if let Some(text) = text_of(ParamType::Log) {
        bound.push((PLACES, places(&log::places(snapshot, text, &mut notes)?)));
    }
    if let Some(symbol) = text_of(ParamType::NewName).and(text_of(ParamType::Symbol)) {
        let members = family::of(snapshot, symbol)?;
        let qnames: BTreeSet<&str> = members.iter().map(|it| it.get(key::QNAME)).chain([symbol]).collect();
        resolved.extend(qnames.iter().map(|qname| (*qname).to_owned()));
        bound.push((RENAMED, json!(qnames)));
    }
    let is_bound = !bound.is_empty();
    params.extend(bound.into_iter().map(|(name, value)| (name.to_owned(), Param::Value(value))));
    Ok((is_bound, notes))
}

pub(super) fn value_of<'a>(rule: &Rule, params: &'a Params, ty: ParamType) -> Option<&'a Value> {
    match params.get(&rule.parameters.iter().find(|it| it.ty == ty)?.name)? {
        Param::Value(value) => Some(value),
        Param::Text(_) => None,
    }
}

/// An empty list has no type, so a place in no file stands for none.
fn places(found: &[log::Located]) -> Value {
    let none = [log::Located::default()];
    let place = |(position, log::Located { place, message }): (usize, &log::Located)| json!({ "position": position, "file": place.file, "line": place.line, "col": place.col, "message": message });
    if found.is_empty() { &none[..] } else { found }.iter().enumerate().map(place).collect()
}

/// If the parameter `path` is a glob, each `STARTS WITH $path` in the query matches that instead.
fn match_glob(rule: &mut Rule, params: &mut Params) -> Result<()> {
    static TEST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i:STARTS[ \t]+WITH)[ \t]+\$path\b").expect("the pattern is valid"));
    let Some(Param::Value(Value::String(glob))) = params.get("path") else { return Ok(()) };
    if !glob.contains(['*', '?', '{']) || !TEST.is_match(&rule.text) {
        return Ok(());
    }
    let pattern = pattern_of(glob).ok_or_else(|| {
        Error::new(ErrorKind::Usage, format!("the braces in the path `{glob}` do not pair"))
            .with_hint("a path may have `*`, `**`, `?` and `{a,b}`")
    })?;
    // Of the same length, so that every place in the text stays where it is.
    let test = |found: &regex::Captures<'_>| format!("{:1$}", "=~ $path_pattern", found[0].len());
    rule.text = TEST.replace_all(&rule.text, test).into_owned();
    params.insert(PATH_PATTERN.to_owned(), Param::Value(pattern.into()));
    Ok(())
}

/// As in `.gitignore`, a glob without `/` matches in any folder, and a folder stands for what it holds. Square
/// brackets are plain text, as routers name folders with them.
fn pattern_of(glob: &str) -> Option<String> {
    let mut rest = glob.trim_start_matches("./").trim_end_matches('/');
    let mut pattern = String::from(if glob.trim_end_matches('/').contains('/') { "" } else { "(.*/)?" });
    let mut depth = 0_usize;
    while let Some(first) = rest.chars().next() {
        let (length, part) = match first {
            _ if rest.starts_with("**/") => (3, "(.*/)?".to_owned()),
            _ if rest.starts_with("**") => (2, ".*".to_owned()),
            '*' => (1, "[^/]*".to_owned()),
            '?' => (1, "[^/]".to_owned()),
            '{' => (1, "(".to_owned()),
            '}' => (1, ")".to_owned()),
            ',' if depth > 0 => (1, "|".to_owned()),
            '-' | '#' | '&' | '~' => (1, first.to_string()),
            _ => (first.len_utf8(), regex::escape(&first.to_string())),
        };
        depth = (depth + usize::from(first == '{')).checked_sub(usize::from(first == '}'))?;
        pattern += &part;
        rest = &rest[length..];
    }
    (depth == 0).then(|| pattern + "(/.*)?")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_glob_matches_files_and_what_its_folders_hold() {
        for (glob, path, expected) in [
            ("*.tsx", "app/[id]/page.tsx", true),
            ("src/*.ts", "src/lib/a.ts", false),
            ("src/**/*.ts", "src/a.ts", true),
            ("crates/*/tests", "crates/a-b/tests/it/main.rs", true),
            ("app/[id]/*", "app/i/page.tsx", false),
            ("./{app,lib}/(é)/?.ts", "lib/(é)/a.ts", true),
        ] {
            let pattern = regex::Regex::new(&format!("^{}$", super::pattern_of(glob).unwrap())).unwrap();
            assert_eq!(pattern.is_match(path), expected, "{glob} on {path}");
        }
        assert_eq!((super::pattern_of("{a"), super::pattern_of("}*{")), (None, None));
    }
}
