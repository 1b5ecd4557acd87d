//! Splits SQL into statements, and respells what the parser would misread.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The statements of a text, split at each `;` outside quotes and comments.
pub(super) fn statements(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(offset) = text[at..].find([';', '\'', '"', '`', '-', '/', '$']) {
        at += offset;
        let rest = &text[at..];
        let (opener, closer) = match rest.as_bytes() {
            [b';', ..] => {
                found.push(&text[start..at]);
                start = at + 1;
                (1, "")
            }
            [b'\'' | b'"' | b'`', ..] => (1, &rest[..1]),
            [b'-', b'-', ..] => (2, "\n"),
            [b'/', b'*', ..] => (2, "*/"),
            [b'$', ..] => dollar_quote(rest).map_or((1, ""), |quote| (quote.len(), quote)),
            _ => (1, ""),
        };
        at += rest[opener..].find(closer).map_or(rest.len(), |length| opener + length + closer.len());
    }
    found.push(&text[start..]);
    found.retain(|statement| !statement.trim().is_empty());
    found
}

/// The `$$` or `$name$` that a text starts with.
fn dollar_quote(text: &str) -> Option<&str> {
    let length = text[1..].find(|c: char| !c.is_ascii_alphabetic() && c != '_')?;
    text[1 + length..].starts_with('$').then(|| &text[..length + 2])
}

/// Whether a statement starts like one that gives a table or a column its name.
pub(super) fn may_declare(statement: &str) -> bool {
    let words = without_preamble(statement).split_whitespace();
    let is_any = |word: &str, known: &[&str]| known.iter().any(|it| it.eq_ignore_ascii_case(word));
    is_any(first_word(statement), &["create", "alter"])
        && words.take(5).any(|word| is_any(word, &["table", "view"]))
}

/// The first word after comments and opening parentheses, if more follows it.
pub(super) fn first_word(text: &str) -> &str {
    without_preamble(text).split_once(|c: char| !c.is_ascii_alphabetic()).map_or("", |(word, _)| word)
}

fn without_preamble(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '(');
        text = match (text.strip_prefix("--"), text.strip_prefix("/*")) {
            (Some(comment), _) => comment.split_once('\n').map_or("", |(_, rest)| rest),
            (_, Some(comment)) => comment.split_once("*/").map_or("", |(_, rest)| rest),
            _ => return text,
        };
    }
}

/// A statement with the same accesses, without the modifiers that would be taken for a table's name, with
/// a join for the comma in `UPDATE a, b`, and with another operator for the `?` of JSON.
pub(super) fn respelled(statement: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?i)\b(update|insert|replace|delete|from|join|table|truncate)(?:\s+(?:only|ignore|low_priority|high_priority|delayed|quick))+\s+",
            r"(?i)^\s*update\s[\w\s.`]+,[\w\s.`,]+?\sset\s",
            r"\?[|&]?(\s*'|\s+(?i:array)\b)",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid regex"))
    });
    let [modifiers, tables, json] = &*PATTERNS;
    let text = modifiers.replace_all(statement, "$1 ");
    let text = tables.replace(&text, |head: &Captures| head[0].replace(',', " CROSS JOIN "));
    // A `?` inside quotes is text.
    let operator =
        |found: &Captures| match text[..found.get(0).map_or(0, |it| it.start())].matches('\'').count() % 2 {
            0 => format!("={}", &found[1]),
            _ => found[0].to_owned(),
        };
    json.replace_all(&text, operator).into_owned()
}
