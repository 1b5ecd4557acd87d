//! Text to tokens, keeping the comments that syn's lexer drops.

use smol_str::SmolStr;

use super::bodies::Bodies;
use super::{Kind, Place, Region, Token, Tokens};

#[derive(Default)]
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Comment>,
    /// The first fault. With one, the tokens are good for nothing but placing comments.
    pub error: Option<SyntaxError>,
}

/// A comment that carries meaning.
pub(crate) struct Comment {
    pub kind: &'static str,
    pub text: String,
    pub place: Place,
    /// The position of the token after it.
    pub next: usize,
    pub follows_code: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct SyntaxError {
    pub place: Place,
    pub message: String,
    /// The code may be valid, but is too deep to handle.
    pub is_limit: bool,
    /// All the code that is lost with it.
    pub region: Region,
}

impl SyntaxError {
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        Self { place, message: message.into(), is_limit: false, region: Region::default() }
    }
}

/// `file` goes into each place. For file 0, which is outside the workspace, the text of all comments is dropped.
pub(crate) fn lex(text: &str, file: u32, edition: u16) -> Lexed {
    run(text, Lexer { file, edition, ..Lexer::default() })
}

/// A file of a dependency, with nothing inside its bodies.
pub(crate) fn lex_interface(text: &str, edition: u16) -> Lexed {
    run(text, Lexer { edition, bodies: Some(Bodies::default()), ..Lexer::default() })
}

fn run<'a>(text: &'a str, settings: Lexer<'a>) -> Lexed {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut lexer = Lexer { text, line: 1, col: 1, ..settings };
    lexer.out.tokens.reserve(text.len() / if lexer.bodies.is_some() { 64 } else { 8 });
    if text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with(['[', '/'])) {
        lexer.at = text.find('\n').unwrap_or(text.len());
    }
    while lexer.advance() {
        if let Err(error) = lexer.step() {
            lexer.out.error.get_or_insert(error);
        }
    }
    if let Some(open) = lexer.open.last().map(|&at| &lexer.out.tokens[at]) {
        lexer
            .out
            .error
            .get_or_insert(SyntaxError::new(open.place, format!("this `{}` is never closed", open.text)));
    }
    lexer.out
}

/// Tokens for code that the extractor writes itself, all at one place.
pub(crate) fn synthesize(code: &str, place: Place) -> Vec<Token> {
    let mut tokens = lex(code, 0, 2021).tokens;
    tokens.iter_mut().for_each(|token| token.place = place);
    tokens
}

#[derive(Default)]
struct Lexer<'a> {
    text: &'a str,
    file: u32,
    edition: u16,
    at: usize,
    /// `line` and `col` are those of this offset.
    counted: usize,
    line: u32,
    col: u32,
    /// The line on which the last token that is not documentation ends.
    code_line: u32,
    open: Vec<usize>,
    bodies: Option<Bodies>,
    /// How many groups are open from that of a body on, while its tokens are left out.
    skipped: usize,
    out: Lexed,
}

impl<'a> Lexer<'a> {
    /// Moves on to what needs a step, and says whether there is any. In a body that is left out, only
    /// brackets count, and the literals and comments that could hide one.
    fn advance(&mut self) -> bool {
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        if self.skipped == 0 {
            self.at += rest.iter().take_while(|byte| matches!(byte, b' ' | b'\n')).count();
        } else {
            let counts =
                |byte: &u8| matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'\'' | b'/');
            let mut end = rest.iter().position(counts).unwrap_or(rest.len());
            // A string may have a prefix, as in `br#"`.
            if rest.get(end) == Some(&b'"') {
                let is_in_prefix =
                    |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'#' | 0x80..);
                end -= rest[..end].iter().rev().take_while(is_in_prefix).count();
            }
            self.at += end;
        }
        self.at < self.text.len()
    }

    fn step(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        let (first, second) = (self.byte(start), self.byte(start + 1));
        self.at += 1;
        let kind = match first {
            b' ' | b'\t' | b'\n' | b'\r' | 0x0b | 0x0c => return Ok(()),
            b'/' if second == b'/' || second == b'*' => return self.comment(start),
            b'(' | b'[' | b'{' if self.skipped > 0 => {
                self.skipped += 1;
                return Ok(());
            }
            b')' | b']' | b'}' if self.skipped > 1 => {
                self.skipped -= 1;
                return Ok(());
            }
            b'(' | b'[' | b'{' => {
                self.open.push(self.out.tokens.len());
                Kind::Open(0)
            }
            b')' | b']' | b'}' => self.close(start)?,
            b'"' => self.quoted(start, b'"')?,
            b'\'' => self.lifetime_or_char(start)?,
            b'0'..=b'9' => self.number(start),
            b'!' | b'#' | b'$' | b'%' | b'&' | b'*' | b'+' | b',' | b'-' | b'.' | b'/' | b':' | b';'
            | b'<' | b'=' | b'>' | b'?' | b'@' | b'^' | b'|' | b'~' => {
                let is_doubled = first == second && b":.&|<>=".contains(&first);
                let is_assignment = second == b'=' && b"!%&*+-./<>^|".contains(&first);
                Kind::Punct {
                    joint: is_doubled || is_assignment || (second == b'>' && b"-=".contains(&first)),
                }
            }
            _ => return self.word(start),
        };
        self.push(start, start, kind);
        Ok(())
    }

    fn word(&mut self, start: usize) -> Result<(), SyntaxError> {
        let first = self.text[start..].chars().next().unwrap_or_default();
        self.at = start + first.len_utf8();
        if matches!(first, '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}') {
            return Ok(());
        }
        if !starts_name(first) {
            return Err(self.error(start, format!("unexpected character {first:?}")));
        }
        self.skip_name();
        let mut text_start = start;
        let kind = match (&self.text[start..self.at], self.byte(self.at)) {
            ("b" | "c", b'"') | ("b", b'\'') => {
                self.at += 1;
                self.quoted(start, self.byte(self.at - 1))?
            }
            ("r", b'#') if self.text[self.at + 1..].starts_with(starts_name) => {
                self.at += 1;
                text_start = self.at;
                self.skip_name();
                Kind::RawIdent
            }
            ("r" | "br" | "cr", b'"' | b'#') if self.rest().trim_start_matches('#').starts_with('"') => {
                self.raw_string(start)?
            }
            ("async" | "await" | "try", _) if self.edition < 2018 => Kind::RawIdent,
            ("dyn", _) if self.edition < 2018 && !self.is_before_bound() => Kind::RawIdent,
            _ => Kind::Ident,
        };
        self.push(start, text_start, kind);
        Ok(())
    }

    /// In edition 2015, `dyn` is a keyword only there.
    fn is_before_bound(&self) -> bool {
        let is_named = self.out.tokens.last().is_some_and(|before| before.is("fn") || before.is("."));
        let is_in_path = self.out.tokens.is_path_separator(self.out.tokens.len().saturating_sub(2));
        !is_named && !is_in_path && self.rest().trim_start().starts_with(starts_bound)
    }

    fn close(&mut self, start: usize) -> Result<Kind, SyntaxError> {
        self.skipped = 0;
        let (closer, end) = (&self.text[start..self.at], self.out.tokens.len());
        let open = self.open.pop().map(|at| (at, &mut self.out.tokens[at]));
        match open {
            Some((at, open)) if matches!((&*open.text, closer), ("(", ")") | ("[", "]") | ("{", "}")) => {
                open.kind = Kind::Open((end - at) as u32);
                Ok(Kind::Close)
            }
            Some((_, open)) => {
                let message =
                    format!("`{closer}` does not close the `{}` of line {}", open.text, open.place.line);
                Err(self.error(start, message))
            }
            None => Err(self.error(start, format!("`{closer}` closes nothing"))),
        }
    }

    fn quoted(&mut self, start: usize, quote: u8) -> Result<Kind, SyntaxError> {
        while self.at < self.text.len() {
            let byte = self.byte(self.at);
            self.at += if byte == b'\\' { 2 } else { 1 };
            if byte == quote {
                self.skip_name();
                return Ok(Kind::Literal);
            }
        }
        Err(self.error(start, "this literal is never closed"))
    }

    fn raw_string(&mut self, start: usize) -> Result<Kind, SyntaxError> {
        let hashes = self.rest().bytes().take_while(|&byte| byte == b'#').count();
        let closer = format!("\"{}", "#".repeat(hashes));
        self.at += closer.len();
        let Some(length) = self.rest().find(&closer) else {
            self.at = self.text.len();
            return Err(self.error(start, "this literal is never closed"));
        };
        self.at += length + closer.len();
        Ok(Kind::Literal)
    }

    fn lifetime_or_char(&mut self, start: usize) -> Result<Kind, SyntaxError> {
        let mut chars = self.rest().chars();
        if !chars.next().is_some_and(starts_name) || chars.next() == Some('\'') {
            return self.quoted(start, b'\'');
        }
        if self.rest().strip_prefix("r#").is_some_and(|rest| rest.starts_with(starts_name)) {
            self.at += 2;
        }
        self.skip_name();
        Ok(Kind::Lifetime)
    }

    fn number(&mut self, start: usize) -> Kind {
        let is_decimal = !matches!(self.byte(start + 1), b'x' | b'o' | b'b');
        self.skip_name();
        // In `pair.0.1` each number is a field.
        let before = &self.text.as_bytes()[..start];
        if before.ends_with(b".") && !before.ends_with(b"..") {
            return Kind::Literal;
        }
        let fraction = self.rest().strip_prefix('.').filter(|_| is_decimal);
        if fraction.is_some_and(|rest| !rest.starts_with(|c| c == '.' || starts_name(c))) {
            self.at += 1;
            self.skip_name();
        }
        let digits = self.text[start..self.at].strip_suffix(['e', 'E']);
        let has_exponent = digits.is_some_and(|digits| !digits.contains(char::is_alphabetic));
        if has_exponent && matches!(self.byte(self.at), b'+' | b'-') {
            self.at += 1;
            self.skip_name();
        }
        Kind::Literal
    }

    fn comment(&mut self, start: usize) -> Result<(), SyntaxError> {
        let is_block = self.byte(start + 1) == b'*';
        if is_block {
            self.at += 1;
            let mut depth = 1;
            while depth > 0 {
                match (self.byte(self.at), self.byte(self.at + 1)) {
                    _ if self.at >= self.text.len() => {
                        return Err(self.error(start, "this comment is never closed"));
                    }
                    (b'/', b'*') => (depth, self.at) = (depth + 1, self.at + 2),
                    (b'*', b'/') => (depth, self.at) = (depth - 1, self.at + 2),
                    _ => self.at += 1,
                }
            }
        } else {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
        if self.file == 0 {
            // A macro's rule may demand that its input starts with documentation.
            let starts_input =
                matches!(&*self.out.tokens, [.., bang, open] if bang.is("!") && open.is_open());
            let is_doc = self.text[start..].strip_prefix("///").is_some_and(|rest| !rest.starts_with('/'));
            if starts_input && is_doc && self.skipped == 0 {
                self.push_doc("", false, Place::default());
            }
            return Ok(());
        }
        let (whole, place) = (self.text[start..self.at].trim_end_matches('\r'), self.place(start));
        if let Some((kind, text)) = cfdb_core::comment::classify(whole) {
            let (next, follows_code) = (self.out.tokens.len(), self.code_line == place.line);
            self.out.comments.push(Comment { kind, text: text.replace('\r', ""), place, next, follows_code });
        }
        let body = if is_block { &whole[2..whole.len() - 2] } else { &whole[2..] };
        let mark = if is_block { '*' } else { '/' };
        let outer = body.strip_prefix(mark).filter(|text| !text.starts_with(mark));
        if let Some(text) = body.strip_prefix('!').or(outer) {
            let text = if is_block { block_doc(text) } else { self.doc_lines(text, &whole[..3]) };
            self.push_doc(&text, body.starts_with('!'), place);
        }
        Ok(())
    }

    /// Joins the following lines of the same doc comment, up to one that carries meaning by itself.
    fn doc_lines(&mut self, first: &str, mark: &str) -> String {
        let mut text = first.strip_prefix(' ').unwrap_or(first).to_owned();
        loop {
            let rest = self.rest().trim_start();
            let line = &rest[..rest.find('\n').unwrap_or(rest.len())];
            let more = line.strip_prefix(mark).filter(|_| !line.starts_with("////"));
            let Some(more) = more.filter(|_| cfdb_core::comment::classify(line).is_none()) else {
                return text;
            };
            text.push('\n');
            text.push_str(more.strip_prefix(' ').unwrap_or(more).trim_end_matches('\r'));
            self.at = self.text.len() - rest.len() + line.len();
        }
    }

    fn push_doc(&mut self, text: &str, is_inner: bool, place: Place) {
        let punct = Kind::Punct { joint: false };
        let mut push = |text: &str, kind| self.out.tokens.push(Token { text: text.into(), kind, place });
        push("#", punct);
        if is_inner {
            push("!", punct);
        }
        for (text, kind) in
            [("[", Kind::Open(4)), ("doc", Kind::Ident), ("=", punct), (text, Kind::Doc), ("]", Kind::Close)]
        {
            push(text, kind);
        }
    }

    fn push(&mut self, start: usize, text_start: usize, kind: Kind) {
        if self.skipped > 0 {
            return;
        }
        let place = self.place(start);
        let text = &self.text[text_start..self.at];
        let text = match text.len() {
            _ if kind == Kind::Literal && text.contains('\r') => text.replace("\r\n", "\n").into(),
            1 => SmolStr::new_inline(text),
            _ => SmolStr::new(text),
        };
        self.out.tokens.push(Token { text, kind, place });
        self.skipped = self.bodies.as_mut().map_or(0, |bodies| bodies.opens_body(&self.out.tokens).into());
        self.code_line = if kind == Kind::Literal { self.place(self.at).line } else { place.line };
    }

    fn place(&mut self, offset: usize) -> Place {
        if self.file == 0 {
            return Place::default();
        }
        for &byte in self.text.as_bytes().get(self.counted..offset).unwrap_or_default() {
            if byte == b'\n' {
                (self.line, self.col) = (self.line + 1, 1);
            } else {
                self.col += u32::from(byte & 0xc0 != 0x80);
            }
        }
        self.counted = self.counted.max(offset);
        Place { file: self.file, line: self.line, col: self.col, ..Place::default() }
    }

    fn skip_name(&mut self) {
        while matches!(self.byte(self.at), b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
            self.at += 1;
        }
        if self.byte(self.at) >= 0x80 {
            let rest = self.rest();
            self.at += rest.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(rest.len());
        }
    }

    fn error(&mut self, offset: usize, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.place(offset), message)
    }

    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}

fn starts_name(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

fn starts_bound(c: char) -> bool {
    starts_name(c) || matches!(c, '(' | '\'' | '$')
}

fn block_doc(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim().trim_start_matches('*').trim_start());
    lines.collect::<Vec<_>>().join("\n")
}
