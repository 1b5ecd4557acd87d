//! Which comments become facts. All extractors share this, so that a suppression or a marker reads
//! the same in every language.

/// The `kind` and `text` of a comment that carries meaning. `comment` may include its delimiters.
pub fn classify(comment: &str) -> Option<(&'static str, &str)> {
    let text = comment.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '!']).trim();
    let starts_with_word =
        |word: &str| text.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    let kind = if text.starts_with("cfdb:allow") {
        "suppression"
    } else if text.starts_with("cfdb:") {
        "marker"
    } else if ["TODO", "FIXME", "HACK", "XXX"].into_iter().any(starts_with_word) {
        "todo"
    } else {
        return None;
    };
    Some((kind, text))
}
