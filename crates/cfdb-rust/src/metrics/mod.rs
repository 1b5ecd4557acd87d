//! The metrics layer. It counts tokens as they are written, so a macro's arguments count and its output does not.

use cfdb_core::{Id, Label, Node, key};

use crate::model::{Def, DefKind};
use crate::syntax::{Kind, Token, Tokens, attrs, print, split};

/// The metrics of a function with a body, as a patch to its item.
pub(crate) fn measure(def: &Def, item: Id) -> Option<Node> {
    let source = def.source.as_ref().filter(|_| def.kind == DefKind::Fn)?;
    let body = &source.tokens()[source.extent.body?..source.extent.end];
    let mut tally = Tally::default();
    let mut at = 0;
    while at < body.len() {
        at = skipped(body, at).unwrap_or_else(|| tally.count(body, at));
    }
    let node = Node::patch(Label::ITEM, item).and(key::CYCLOMATIC, 1 + tally.branches);
    let node = node.and(key::UNWRAP_COUNT, tally.unwraps).and(key::TOKEN_COUNT, tally.tokens);
    Some(node.and(key::SHAPE_HASH, print::hash(&tally.shape, None)))
}

#[derive(Default)]
struct Tally {
    branches: usize,
    unwraps: usize,
    tokens: usize,
    shape: Vec<Token>,
    /// For each open group, how many of its `match`es have not come to their arms.
    waiting_matches: Vec<usize>,
}

impl Tally {
    /// Counts the token or operator at `at`, and gives the position after it.
    fn count(&mut self, body: &[Token], at: usize) -> usize {
        let (token, length) = (&body[at], body.operator_len(at));
        self.branches += usize::from(is_branch(body, at));
        self.unwraps += usize::from(is_unwrap(body, at));
        match (token.kind, self.waiting_matches.last_mut()) {
            (Kind::Open(_), waiting) => {
                if let Some(waiting) = waiting.filter(|waiting| **waiting > 0 && token.is("{")) {
                    let inside = body.inside(at);
                    let arms = inside.trees(0).filter(|&at| inside.is_fat_arrow(at)).count();
                    *waiting -= usize::from(arms > 0);
                    self.branches += arms.saturating_sub(1);
                }
                self.waiting_matches.push(0);
            }
            (Kind::Close, _) => _ = self.waiting_matches.pop(),
            (_, Some(waiting)) => *waiting += usize::from(token.is("match")),
            _ => {}
        }
        // The delimiters around a macro's fragment have no text, and a trailing comma is only formatting.
        self.tokens += usize::from(!token.text.is_empty() && print::skip_noise(body, at) == at);
        self.shape.extend(body[at..at + length].iter().map(placeholder));
        at + length
    }
}

/// The end of the documentation, or of the item with code of its own, that starts at `at`.
fn skipped(body: &[Token], at: usize) -> Option<usize> {
    let starts_statement = at > 0 && matches!(body.word(at - 1), "{" | "}" | ";");
    let has_code = |item: &split::Extent| {
        matches!(body.word(item.keyword), "fn" | "impl" | "trait" | "mod" | "macro_rules")
    };
    let item = starts_statement.then(|| split::item(body, at)).flatten().filter(has_code);
    item.map(|item| item.end).or_else(|| body[at].is("#").then(|| attrs::doc_end(body, at))?)
}

/// Match arms are counted apart; a guard is an `if`.
fn is_branch(body: &[Token], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|before| &body[before]) else { return false };
    match body.word(at) {
        "if" | "while" | "loop" => true,
        "for" => body.word(at + 1) != "<",
        // The value of a `let … else` may not end in a brace.
        "else" => !before.is("}"),
        "?" => before.ends_operand(),
        half @ ("&" | "|") => before.ends_operand() && body[at].is_joint() && body.word(at + 1) == half,
        _ => false,
    }
}

fn is_unwrap(body: &[Token], at: usize) -> bool {
    let before = |distance: usize| at.checked_sub(distance).map_or("", |at| body.word(at));
    matches!(body.word(at), "unwrap" | "expect")
        && ((before(1) == "." && body.word(at + 1) == "(")
            || (before(1) == ":" && matches!(before(3), "Option" | "Result")))
}

fn placeholder(token: &Token) -> Token {
    let text = match (token.kind, token.word()) {
        (Kind::Literal, _) | (_, "true" | "false") => "0",
        (Kind::Lifetime, _) => "'x",
        (_, "self" | "Self" | "super" | "crate" | "await" | "_") => return token.clone(),
        _ if token.is_ident() && !token.is_keyword() => "x",
        _ => return token.clone(),
    };
    Token { text: text.into(), kind: Kind::Ident, place: token.place }
}
