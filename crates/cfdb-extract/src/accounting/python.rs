//! Splits Python into tokens, with the code inside its f-strings, and says which of them are names.

use super::tokens::{Span, TokenKind, Tokens, is_among, mark, run};
use super::{Kind, Word};

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";
const LONG_MARKS: &[&str] = &["...", "==", "!=", "<=", ">=", ":=", "->"];
/// How deeply the strings inside f-strings are followed.
const MAX_DEPTH: usize = 200;

pub(super) fn spans(text: &str, at: usize) -> Vec<Span> {
    let mut lexer = Lexer { text, at, spans: Vec::new() };
    while lexer.at < text.len() {
        lexer.token(0);
    }
    lexer.spans
}

pub(super) fn words(tokens: &Tokens<'_>) -> Vec<Word> {
    let names = (0..tokens.all.len()).filter(|&at| tokens.is(at, TokenKind::Word));
    names.filter_map(|at| word(tokens, at)).collect()
}

/// The name at a token, unless it is a keyword, the wildcard, or the keyword of an argument.
fn word(tokens: &Tokens<'_>, at: usize) -> Option<Word> {
    let (previous, text, next) = (tokens.before(at, 1), tokens.text(at), tokens.text(at + 1));
    let is_key = next == "=" && tokens.all[at].parent.is_some_and(|open| tokens.text(open) == "(");
    if is_among(text, KEYWORDS) || is_soft_keyword(tokens, at) || is_key || (text == "_" && next != "(") {
        return None;
    }
    let is_member = previous == ".";
    let kind = match (is_member, next == "(") {
        _ if matches!(previous, "def" | "class") => Kind::Declaration,
        (true, true) => Kind::MethodCall,
        (true, false) => Kind::Member,
        (false, true) => Kind::Call,
        (false, false) => Kind::Name,
    };
    let next_segment =
        |&at: &usize| (tokens.text(at + 1) == "." && at + 2 < tokens.all.len()).then_some(at + 2);
    let mut tail: Vec<usize> = std::iter::successors(next_segment(&at), next_segment).collect();
    // The first name that `from a.b import …` takes speaks for the module's path.
    let end = tail.last().map_or(at, |last| *last) + 1;
    if tokens.text(end) == "import" && tokens.all[end].line == tokens.all[end - 1].line {
        let first = end + 1 + usize::from(tokens.text(end + 1) == "(");
        tail.extend((first < tokens.all.len()).then_some(first));
    }
    let head = at.checked_sub(2).filter(|_| previous == "as");
    Some(Word { at, kind, may_be_local: !is_member, tail, head })
}

/// `match`, `case`, `type` and `lazy` are keywords only where they start a statement of their kind.
fn is_soft_keyword(tokens: &Tokens<'_>, at: usize) -> bool {
    let token = &tokens.all[at];
    let starts_statement = token.parent.is_none()
        && (at == 0 || tokens.all[at - 1].line < token.line || matches!(tokens.before(at, 1), ";" | ":"));
    let has_colon = || {
        let mut next = at + 1;
        while next < tokens.all.len() && tokens.all[next].line == tokens.all[next - 1].line {
            match tokens.text(next) {
                ":" => return next > at + 1,
                "=" => break,
                _ => next = tokens.partner(next).unwrap_or(next).max(next) + 1,
            }
        }
        false
    };
    starts_statement
        && match token.text {
            "match" | "case" => has_colon(),
            "type" | "lazy" => tokens.is(at + 1, TokenKind::Word) && tokens.all[at + 1].line == token.line,
            _ => false,
        }
}

struct Lexer<'s> {
    text: &'s str,
    at: usize,
    spans: Vec<Span>,
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        self.spans.push((kind, self.at..self.at + length));
        self.at += length;
    }

    fn token(&mut self, depth: usize) {
        let rest = self.rest();
        let length = run(rest, |c| c.is_alphanumeric() || c == '_');
        let prefix = rest[..length].to_ascii_lowercase();
        if rest.starts_with(|c: char| c.is_whitespace() || c == '\\') {
            self.at += run(rest, |c| c.is_whitespace() || c == '\\');
        } else if rest.starts_with('#') {
            self.at += run(rest, |c| c != '\n');
        } else if rest[length..].starts_with(['"', '\'']) && is_among(&prefix, " r u b f t rb br rf fr rt tr")
        {
            self.string(&prefix, depth);
        } else if rest.starts_with(|c: char| c.is_ascii_digit()) {
            self.push(TokenKind::Literal, run(rest, |c| c.is_alphanumeric() || c == '_' || c == '.'));
        } else if length > 0 {
            self.push(TokenKind::Word, length);
        } else {
            self.push(TokenKind::Mark, mark(rest, LONG_MARKS));
        }
    }

    /// Only its opening quote is a token, so that the tokens of an f-string's fields can follow it.
    fn string(&mut self, prefix: &str, depth: usize) {
        let body = &self.rest()[prefix.len()..];
        let quote = &body[..if body.starts_with("\"\"\"") || body.starts_with("'''") { 3 } else { 1 }];
        self.push(TokenKind::Literal, prefix.len() + quote.len());
        let has_fields = prefix.contains(['f', 't']) && depth < MAX_DEPTH;
        while let Some(first) = self.rest().chars().next() {
            let rest = self.rest();
            if rest.starts_with(quote) || (first == '\n' && quote.len() == 1) {
                self.at += quote.len();
                return;
            } else if has_fields && !prefix.contains('r') && rest.starts_with("\\N{") {
                self.at += run(rest, |c| c != '}');
            } else if rest.starts_with("\\\r\n") {
                self.at += 3;
            } else if (first == '\\' && !rest[1..].starts_with('{')) || rest.starts_with("{{") {
                self.at += rest.ceil_char_boundary(2);
            } else if has_fields && first == '{' {
                self.field(depth + 1);
            } else {
                self.at += first.len_utf8();
            }
        }
    }

    /// `{value!r:format}`, whose format may hold further fields.
    fn field(&mut self, depth: usize) {
        self.push(TokenKind::Mark, 1);
        let mut open = 0;
        while let Some(first) = self.rest().chars().next() {
            match first {
                '}' | ':' | '!' if open == 0 && !self.rest().starts_with("!=") => break,
                '(' | '[' | '{' => open += 1,
                ')' | ']' | '}' => open -= 1,
                _ => {}
            }
            self.token(depth);
        }
        while let Some(first) = self.rest().chars().next() {
            match first {
                '}' => return self.push(TokenKind::Mark, 1),
                '{' if depth < MAX_DEPTH => self.field(depth + 1),
                _ => self.at += first.len_utf8(),
            }
        }
    }
}
