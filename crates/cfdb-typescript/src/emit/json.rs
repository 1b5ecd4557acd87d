//! The keys and values of JSON files that tests use.

use std::sync::Arc;

use cfdb_core::{Facts, Label as L, Node, Sources, key};
use cfdb_extract::Ordinals;

use super::identity::data_file_id;
use crate::project::{Packages, is_test_path};
use crate::syntax::{Pos, unescape};

pub(super) fn literals(packages: &Packages, sources: &Sources, path: &str) -> Facts {
    let bytes = sources.read(path).unwrap_or_default();
    let package: Arc<str> = packages.all[packages.of(path)].name.as_str().into();
    let (file, owner): (Arc<str>, _) = (path.into(), data_file_id(path));
    let (mut facts, mut ordinals) = (Facts::default(), Ordinals::default());
    scan(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'), |kind, text, context, pos| {
        let node = Node::new(L::LITERAL, ordinals.next(owner, &[L::LITERAL.as_str(), kind, context, text]));
        let node = node.at(&file, pos.line, pos.col).and(key::CRATE, &package).and(key::IS_TEST, true);
        facts.add(node.and(key::KIND, kind).and(key::TEXT, text).and(key::CONTEXT, context));
    });
    facts
}

pub(super) fn is_fixture(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_setting = name.starts_with("tsconfig")
        || matches!(name, "package.json" | "package-lock.json" | "jsconfig.json");
    let is_data = path.split('/').any(|part| part.contains("fixture") || matches!(part, "mocks" | "seeds"));
    path.ends_with(".json") && !is_setting && (is_data || is_test_path(path))
}

/// Reports each string and number. It needs no valid document, as fixtures may be broken on purpose.
fn scan(source: &str, mut report: impl FnMut(&str, &str, &str, Pos)) {
    let (mut rest, mut pos) = (source, Pos { line: 1, col: 1 });
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if first == '"' {
            let mut is_escaped = false;
            let is_end = |c| {
                let is_end = c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_end
            };
            let Some(end) = rest[1..].find(is_end) else { return };
            length = end + 2;
            let context = if rest[length..].trim_start().starts_with(':') { "key" } else { "value" };
            report("string", &unescape(&rest[1..=end]), context, pos);
        } else if rest.starts_with("//") {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if first.is_ascii_digit() || first == '-' {
            length = rest.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(rest.len());
            report("number", &rest[..length], "value", pos);
        }
        for c in rest[..length].chars() {
            pos =
                if c == '\n' { Pos { line: pos.line + 1, col: 1 } } else { Pos { col: pos.col + 1, ..pos } };
        }
        rest = &rest[length..];
    }
}
