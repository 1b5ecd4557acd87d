//! The names in code that was not understood.

use std::collections::BTreeSet;

/// The value of `Gap.names` for a text: its distinct words, sorted.
///
/// Keywords and the words of strings and comments count too, since text that could not be parsed
/// does not say which is which.
///
/// ```
/// assert_eq!(cfdb_extract::names_in("db.wipe($el, 12, db)"), ["$el", "db", "el", "wipe"]);
/// ```
pub fn names_in(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    // `$` is part of a name in JavaScript, and stands before one in a macro or a Svelte template.
    let words = words.flat_map(|word| std::iter::once(word).chain(word.split('$')));
    let names: BTreeSet<&str> = words.filter(|word| word.starts_with(|c: char| !c.is_numeric())).collect();
    names.into_iter().map(str::to_owned).collect()
}
