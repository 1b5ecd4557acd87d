//! Tokens for a language that cfdb has no tokenizer of.
//!
//! To take code for a string or a comment would hide names, while the reverse only adds unbound ones.
//! So whatever is in doubt is code, and in a language that is not listed here, all is.

use cfdb_extract::accounting::{Span, TokenKind, Tokens};

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// What starts a comment that ends with its line.
    pub comment: Option<&'static str>,
    block_comment: Option<(&'static str, &'static str)>,
    /// The longest first. Only a tripled one spans lines.
    quotes: &'static [&'static str],
    /// What opens code in a string. It ends in a bracket.
    hole: Option<&'static str>,
    /// What a name may end in, besides letters, digits and `_`.
    name_marks: &'static str,
    /// To name a function is to call it.
    pub calls_need_no_brackets: bool,
}

const PLAIN: Dialect = Dialect {
    comment: None,
    block_comment: None,
    quotes: &[],
    hole: None,
    name_marks: "",
    calls_need_no_brackets: false,
};
const BRACES: Dialect = Dialect {
    comment: Some("//"),
    block_comment: Some(("/*", "*/")),
    quotes: &["\"\"\"", "\"", "'"],
    ..PLAIN
};
const FUNCTIONAL: Dialect =
    Dialect { quotes: &["\""], name_marks: "'", calls_need_no_brackets: true, ..PLAIN };

const LONG_MARKS: [&str; 10] = ["...", "==", "!=", "<=", "=>", "->", "::", "?.", "&&", "||"];
/// How deep strings and the code in them may nest.
const MAX_DEPTH: usize = 16;

impl Dialect {
    pub fn of(language: &str) -> Self {
        match language {
            "c" | "cpp" | "java" | "objective_c" | "objective_cpp" | "protobuf" | "zig" => BRACES,
            "dart" | "groovy" | "kotlin" | "scala" => Self { hole: Some("${"), ..BRACES },
            "csharp" | "php" => Self { hole: Some("{"), ..BRACES },
            "swift" => Self { hole: Some("\\("), ..BRACES },
            "elixir" | "ruby" => Self {
                comment: Some("#"),
                quotes: BRACES.quotes,
                hole: Some("#{"),
                name_marks: "?!",
                calls_need_no_brackets: true,
                ..PLAIN
            },
            "clojure" => Self { comment: Some(";"), name_marks: "-?!*<>", ..FUNCTIONAL },
            "haskell" => Self { comment: Some("-- "), block_comment: Some(("{-", "-}")), ..FUNCTIONAL },
            "ocaml" => Self { block_comment: Some(("(*", "*)")), ..FUNCTIONAL },
            "lua" => Self { comment: Some("--"), quotes: &["\"", "'"], ..PLAIN },
            _ => PLAIN,
        }
    }

    pub fn tokens(self, text: &str) -> Tokens<'_> {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let (mut lexer, mut at) = (Lexer { dialect: self, text, spans: Vec::new() }, start);
        while at < text.len() {
            let (line_start, before) = (at, lexer.spans.len());
            let line_end = text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
            while at < line_end {
                at = lexer.token(at, 0).unwrap_or_else(|| {
                    // A quote is not closed, so any on this line may be paired wrongly.
                    lexer.spans.truncate(before);
                    lexer.plain(line_start, line_end)
                });
            }
        }
        Tokens::new(text, start, lexer.spans)
    }
}

struct Lexer<'t> {
    dialect: Dialect,
    text: &'t str,
    spans: Vec<Span>,
}

impl Lexer<'_> {
    /// Reads a token, a comment or a space, and gives its end. `None` for a string that does not end.
    fn token(&mut self, at: usize, depth: usize) -> Option<usize> {
        let (rest, dialect) = (&self.text[at..], self.dialect);
        // In a pattern or a text that is not seen as one, `#{` still opens code.
        let is_hole = dialect.hole.is_some_and(|hole| rest.starts_with(hole));
        if dialect.comment.is_some_and(|mark| rest.starts_with(mark)) && !is_hole {
            return Some(at + rest.find('\n').unwrap_or(rest.len()));
        }
        if let Some((open, close)) = dialect.block_comment
            && let Some(length) = rest.strip_prefix(open).and_then(|inside| inside.find(close))
        {
            return Some(at + open.len() + length + close.len());
        }
        match dialect.quotes.iter().find(|quote| rest.starts_with(**quote)) {
            Some(quote) => self.string(at, quote, depth),
            None => Some(self.word_or_mark(at)),
        }
    }

    /// Reads a stretch as if it had no strings and no comments.
    fn plain(&mut self, mut at: usize, end: usize) -> usize {
        while at < end {
            at = self.word_or_mark(at);
        }
        at
    }

    fn word_or_mark(&mut self, at: usize) -> usize {
        let rest = &self.text[at..];
        let first = rest.chars().next().unwrap_or(' ');
        let ends_name = |&(at, c): &(usize, char)| {
            !is_word(c) && (!self.dialect.name_marks.contains(c) || rest[at + 1..].starts_with('='))
        };
        let name = || rest.char_indices().find(ends_name).map_or(rest.len(), |(length, _)| length);
        let (kind, length) = match first {
            _ if first.is_whitespace() => return at + first.len_utf8(),
            '0'..='9' => (TokenKind::Literal, name()),
            _ if is_word(first) => (TokenKind::Word, name()),
            _ => {
                let long = LONG_MARKS.iter().find(|mark| rest.starts_with(**mark));
                (TokenKind::Mark, long.map_or(first.len_utf8(), |mark| mark.len()))
            }
        };
        self.spans.push((kind, at..at + length));
        at + length
    }

    fn string(&mut self, start: usize, quote: &str, depth: usize) -> Option<usize> {
        let (mut piece, mut at) = (start, start + quote.len());
        let hole = self.dialect.hole.filter(|_| quote != "'" || self.dialect.hole == Some("${"));
        loop {
            let rest = &self.text[at..];
            let next = rest.chars().next().filter(|&c| c != '\n' || quote.len() > 1)?;
            if rest.starts_with(quote) {
                self.spans.push((TokenKind::Literal, piece..at + quote.len()));
                return Some(at + quote.len());
            } else if let Some(hole) = hole.filter(|hole| rest.starts_with(hole)) {
                self.spans.push((TokenKind::Literal, piece..at + hole.len() - 1));
                at = self.hole(at + hole.len() - 1, quote.len() > 1, depth + 1)?;
                piece = at;
            } else if hole.is_some() && next == '$' && rest[1..].starts_with(char::is_alphabetic) {
                self.spans.push((TokenKind::Literal, piece..at + 1));
                at = self.word_or_mark(at + 1);
                piece = at;
            } else {
                let escaped = rest.chars().nth(1).filter(|_| next == '\\' && quote.len() == 1);
                at += next.len_utf8() + escaped.map_or(0, char::len_utf8);
            }
        }
    }

    /// Reads the code in a string, from its opening bracket to its closing one.
    fn hole(&mut self, mut at: usize, spans_lines: bool, depth: usize) -> Option<usize> {
        if depth > MAX_DEPTH {
            return None;
        }
        let mut open = 0;
        loop {
            match self.text[at..].chars().next().filter(|&c| c != '\n' || spans_lines)? {
                '(' | '[' | '{' => open += 1,
                ')' | ']' | '}' => open -= 1,
                _ => {}
            }
            at = self.token(at, depth)?;
            if open == 0 {
                return Some(at);
            }
        }
    }
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
