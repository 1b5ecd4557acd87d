//! `AND` and `OR` over parts that may be unknown.

/// One part that is `deciding` settles the whole: false does for `AND`, and true for `OR`.
pub(super) fn decide(parts: impl Iterator<Item = Option<bool>>, deciding: bool) -> Option<bool> {
    let mut truth = Some(!deciding);
    for part in parts {
        match part {
            Some(found) if found == deciding => return Some(deciding),
            Some(_) => {}
            None => truth = None,
        }
    }
    truth
}
