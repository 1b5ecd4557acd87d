//! Regular expressions, which the engine takes to match nothing when they are invalid.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use lbug::Value;
use regex::{Regex, bytes};

use crate::engine::{self, BAD_REGEX, Session};

/// Why RE2, the engine's regex library, rejects a pattern.
pub(super) fn fault(pattern: &str) -> Option<String> {
    if is_plain(pattern) { None } else { engine_fault(pattern) }
}

fn engine_fault(pattern: &str) -> Option<String> {
    let session = Session::new(engine::empty()?, None).ok()?;
    let values = vec![("pattern", Value::String(for_engine(pattern)))];
    let error = session.query("RETURN regexp_extract('', $pattern, 0)", values).err()?;
    error.message.contains(BAD_REGEX).then(|| {
        // RE2's reason does not get through the engine, but this crate's is nearly always the same.
        let reason = Regex::new(pattern).err().map(|error| error.to_string()).unwrap_or_default();
        reason.rsplit_once("error: ").map_or("RE2 does not accept it", |(_, reason)| reason).to_owned()
    })
}

/// Whether a pattern has only the commonest forms, well put together, and so is surely valid. Asking the
/// engine starts its parser, which takes longer than the rest of a `check` with nothing changed.
fn is_plain(pattern: &str) -> bool {
    let is_literal = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:/<>, ".contains(byte);
    let (mut rest, mut depth) = (pattern.strip_prefix("(?i)").unwrap_or(pattern).as_bytes(), 0_usize);
    let (mut can_repeat, mut is_in_class) = (false, false);
    while !rest.is_empty() {
        let length;
        (length, can_repeat, is_in_class) = match (rest, is_in_class) {
            ([b'a', b'-', b'z', ..] | [b'A', b'-', b'Z', ..] | [b'0', b'-', b'9', ..], true) => {
                (3, true, true)
            }
            ([b'_', ..], true) => (1, true, true),
            ([b']', ..], true) if can_repeat => (1, true, false),
            (_, true) => return false,
            ([b'[', ..], _) => (1, false, true),
            ([b'\\', b'b' | b'd' | b's' | b'w' | b'.', ..], _) => (2, true, false),
            ([b'(' | b'|', ..], _) => (1, false, false),
            ([b')', ..], _) if depth > 0 => (1, true, false),
            ([b'*' | b'+' | b'?', ..], _) if can_repeat => (1, false, false),
            ([byte, ..], _) if is_literal(byte) => (1, true, false),
            _ => return false,
        };
        depth = depth + usize::from(rest[0] == b'(') - usize::from(rest[0] == b')');
        rest = &rest[length..];
    }
    depth == 0 && !is_in_class && pattern.len() < 1000
}

/// The engine halves each pair of backslashes, which would make an escaped backslash an escape.
pub(super) fn for_engine(pattern: &str) -> String {
    pattern.replace(r"\\", r"\x5c")
}

/// The few patterns that only RE2 can read count as matching, so that they raise no false alarm.
pub(super) fn is_full_match(pattern: &str, text: &str) -> bool {
    thread_local! {
        /// Callers try one pattern on many texts.
        static LAST: RefCell<Option<(String, Option<Regex>)>> = const { RefCell::new(None) };
    }
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, _)| known != pattern);
        let compile = || (pattern.to_owned(), Regex::new(&format!("^(?:{pattern})$")).ok());
        last.get_or_insert_with(compile).1.as_ref().is_none_or(|regex| regex.is_match(text))
    })
}

/// A pattern of the commonest forms, which mean the same here and in the engine on printable ASCII.
#[derive(Debug)]
pub(crate) struct PlainRegex {
    pattern: String,
    compiled: OnceLock<Option<bytes::Regex>>,
}

impl PlainRegex {
    pub(super) fn new(pattern: String) -> Option<Self> {
        is_plain(&pattern).then(|| Self { pattern, compiled: OnceLock::new() })
    }

    /// Whether it matches the whole text, or `None` where the engine might disagree.
    pub(super) fn matches(&self, text: &str) -> Option<bool> {
        let compile = || bytes::Regex::new(&format!("(?-u)^(?:{})$", self.pattern)).ok();
        let regex = self.compiled.get_or_init(compile).as_ref()?;
        text.bytes().all(|byte| matches!(byte, b' '..=b'~')).then(|| regex.is_match(text.as_bytes()))
    }
}

/// Patterns that were found valid, so that each is judged once.
pub(super) type Valid = BTreeSet<String>;

#[cfg(test)]
mod tests {
    use super::{engine_fault, is_plain};

    #[test]
    fn the_engine_accepts_every_short_pattern_that_is_taken_for_plain() {
        let pieces = ["", "a", "(", ")", "|", "*", "?", "[", "]", "a-z", r"\b", "\\", "(?i)"];
        let mut patterns = std::collections::BTreeSet::from([String::new()]);
        for _ in 0..4 {
            patterns =
                patterns.iter().flat_map(|start| pieces.map(|piece| format!("{start}{piece}"))).collect();
        }
        patterns.retain(|pattern| is_plain(pattern));
        assert!(patterns.contains("[a-z]*") && patterns.contains(r"(a)\b"));
        for pattern in patterns {
            assert_eq!(engine_fault(&pattern), None, "{pattern}");
        }
        assert!(engine_fault("a**").is_some());
    }
}
