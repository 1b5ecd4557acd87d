//! What only the tokens tell: hashes of code, the places of operators, and comments.

use cfdb_extract::Fingerprint;
use ruff_python_ast::Expr;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Lowerer, start};
use crate::summary::Comment;

impl Lowerer<'_> {
    /// The tokens in a range, without those in `holes`, which are sorted.
    pub(super) fn fingerprint(&self, range: TextRange, mut holes: &[TextRange]) -> Fingerprint {
        let (mut code, mut depth, mut starts_line) = (Fingerprint::default(), 0_u8, true);
        for token in self.tokens_from(range.start()).iter().take_while(|token| token.start() < range.end()) {
            while holes.first().is_some_and(|hole| hole.end() <= token.start()) {
                holes = &holes[1..];
            }
            match token.kind() {
                TokenKind::Indent => depth = depth.wrapping_add(1),
                TokenKind::Dedent => depth = depth.wrapping_sub(1),
                TokenKind::Newline => starts_line = true,
                kind if kind.is_trivia()
                    || holes.first().is_some_and(|hole| hole.contains(token.start())) => {}
                kind => {
                    if std::mem::take(&mut starts_line) {
                        code.boundary(depth);
                    }
                    add_token(&mut code, kind, &self.source[token.range()]);
                }
            }
        }
        code
    }

    /// The offset of the operator or the bracket that follows an operand.
    pub(super) fn operator_after(&self, operand: &Expr) -> u32 {
        self.first_from(operand.end(), |kind| !kind.is_trivia() && kind != TokenKind::Rpar).to_u32()
    }

    pub(super) fn keyword_after(&self, offset: TextSize) -> TextSize {
        self.first_from(offset, |kind| matches!(kind, TokenKind::Async | TokenKind::Def | TokenKind::Class))
    }

    pub(super) fn colon_after(&self, offset: TextSize) -> TextSize {
        self.first_from(offset, |kind| kind == TokenKind::Colon)
    }

    pub(super) fn comments(&mut self) {
        for (at, token) in self.tokens.iter().enumerate().filter(|(_, it)| it.kind() == TokenKind::Comment) {
            // A comment may follow another tool's, as in `# noqa  # cfdb:allow(…)`.
            let written = &self.source[token.range()];
            let mut rests = written.match_indices('#').map(|(hash, _)| &written[hash + 1..]);
            let Some(text) = rests.find(|rest| cfdb_core::comment::classify(rest).is_some()) else {
                continue;
            };
            let line = self.source[..token.start().to_usize()].rsplit('\n').next().unwrap_or_default();
            let follows_code = !line.trim_start_matches('\u{feff}').trim().is_empty();
            let mut next = self.tokens[at..].iter().filter(|token| is_code(token.kind()));
            let target = match next.next() {
                Some(next) if !follows_code && next.kind() == TokenKind::At => {
                    self.keyword_after(next.start()).to_u32()
                }
                Some(next) if !follows_code => start(next),
                _ => start(token),
            };
            self.out.code.comments.push(Comment { at: start(token), target, text: text.to_owned() });
        }
    }

    fn first_from(&self, offset: TextSize, is_wanted: impl Fn(TokenKind) -> bool) -> TextSize {
        self.tokens_from(offset).iter().find(|token| is_wanted(token.kind())).map_or(offset, Ranged::start)
    }

    fn tokens_from(&self, offset: TextSize) -> &[Token] {
        &self.tokens[self.tokens.partition_point(|token| token.start() < offset)..]
    }
}

fn add_token(code: &mut Fingerprint, kind: TokenKind, text: &str) {
    use TokenKind as T;
    match kind {
        T::Name => code.name(text),
        T::String | T::FStringMiddle | T::TStringMiddle if text.contains('\r') => {
            code.literal(&text.replace("\r\n", "\n"))
        }
        T::String | T::FStringMiddle | T::TStringMiddle | T::Int | T::Float | T::Complex => {
            code.literal(text)
        }
        _ => code.mark(text),
    }
}

fn is_code(kind: TokenKind) -> bool {
    !kind.is_trivia() && !matches!(kind, TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent)
}
