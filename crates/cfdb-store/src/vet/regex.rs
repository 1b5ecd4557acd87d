//! Regular expressions, which the engine takes to match nothing when they are invalid.

use std::cell::RefCell;
use std::collections::BTreeSet;

use lbug::Value;
use regex::Regex;

use crate::engine::{self, BAD_REGEX, Session};

/// Why RE2, the engine's regex library, rejects a pattern.
pub(super) fn fault(pattern: &str) -> Option<String> {
    let session = Session::new(engine::empty()?, None).ok()?;
    let values = vec![("pattern", Value::String(for_engine(pattern)))];
    let error = session.query("RETURN regexp_extract('', $pattern, 0)", values).err()?;
    error.message.contains(BAD_REGEX).then(|| {
        // RE2's reason does not get through the engine, but this crate's is nearly always the same.
        let reason = Regex::new(pattern).err().map(|error| error.to_string()).unwrap_or_default();
        reason.rsplit_once("error: ").map_or("RE2 does not accept it", |(_, reason)| reason).to_owned()
    })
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

/// Patterns that were found valid, so that each is judged once.
pub(super) type Valid = BTreeSet<String>;
