//! The names in code that has no facts.

use std::collections::BTreeSet;

use cfdb_core::language::Token;
use cfdb_core::schema::GapKind;
use cfdb_core::{Node, key};

pub(super) fn names(tokens: &[Token]) -> BTreeSet<String> {
    tokens.iter().filter(|token| token.is_name).map(|token| token.text.clone()).collect()
}

/// The names in the macro call that a gap stands for. An attribute's gap lists its own.
pub(super) fn names_in_macro(tokens: &[Token], gap: &Node) -> Option<BTreeSet<String>> {
    if GapKind::of(gap) != Some(GapKind::UnexpandedMacro) {
        return None;
    }
    let place = (gap.get(key::LINE), gap.get(key::COL));
    let tokens = &tokens[tokens.partition_point(|it| (i64::from(it.line), i64::from(it.col)) < place)..];
    let after_path = tokens.iter().position(|token| !token.is_name && token.text != ":");
    let Some(bang) = after_path.filter(|&at| tokens[at].text == "!") else {
        return (!gap.get(key::NAMES).is_empty()).then(BTreeSet::new);
    };
    let mut depth = 0;
    let input = tokens[bang + 1..].iter().take_while(|token| {
        let text = token.text.as_str();
        depth += i32::from(matches!(text, "(" | "[" | "{")) - i32::from(matches!(text, ")" | "]" | "}"));
        depth > 0
    });
    Some(names(&tokens[..=bang + input.count()]))
}
