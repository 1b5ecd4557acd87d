//! The type arguments of a template's tag, as in ``sql<Row>`…` ``. The grammar has no place for them,
//! so the repair hides them, and their names are taken from the text.

use std::ops::Range;

use super::Lowering;
use crate::summary::{ExprId, ExprKind, Meaning, Slot, TypeRole};

const KEYWORDS: &str = "any bigint boolean extends false keyof never new null number object readonly string \
    symbol true typeof undefined unknown void";

impl Lowering<'_> {
    /// Mentions each name between a tag and its template, other than a key or a keyword.
    pub(super) fn tag_types(&mut self, between: Range<usize>) {
        let (tree, mut at) = (self.tree, between.start);
        let (mut qualifier, mut is_query) = (None::<ExprId>, false);
        while let Some(first) = tree.slice(at..between.end).chars().next() {
            let rest = tree.slice(at..between.end);
            let length = match first {
                '"' | '\'' | '`' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
                '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
                '/' => rest.find("*/").map_or(rest.len(), |end| end + 2),
                _ => rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8()),
            };
            let ((word, after), pos) = (rest.split_at(length), tree.lines.pos(at));
            at += length;
            let is_key = after.trim_start_matches('?').starts_with([':', '(']);
            let is_keyword = qualifier.is_none() && KEYWORDS.split(' ').any(|keyword| keyword == word);
            is_query |= word == "typeof";
            if !is_word(first) || first.is_ascii_digit() || is_key || is_keyword {
                continue;
            }
            let (meaning, slot) = match (is_query, after.starts_with('.')) {
                (true, _) => (Meaning::Value, Slot::Type(TypeRole::Query)),
                (false, true) => (Meaning::Namespace, Slot::Qualifier),
                (false, false) => (Meaning::Type, Slot::Type(TypeRole::Generic)),
            };
            let name = match qualifier {
                Some(object) => self.add_expr(
                    ExprKind::Member { object, name: word.into(), is_pattern: false },
                    pos,
                    slot,
                ),
                None => self.mention_at(word, pos, meaning, slot),
            };
            qualifier = after.starts_with('.').then_some(name);
            is_query &= qualifier.is_some();
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
