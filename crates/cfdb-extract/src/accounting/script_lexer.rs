//! Splits TypeScript and JavaScript into tokens, with templates, regular expressions and JSX.

use std::collections::BTreeSet;

use super::tokens::{Span, TokenKind, is_among, mark, run};

/// The words after which `/` starts a regular expression, and `<` an element.
const AWAIT_OPERAND: &str =
    "await case default delete do else in instanceof new of return throw typeof void yield";
const LONG_MARKS: &[&str] =
    &["...", "===", "!==", "==", "!=", "=>", "?.", "??", "&&", "||", "++", "--", "<<"];
/// How deeply templates and elements are followed.
const MAX_DEPTH: usize = 200;

pub(super) fn spans(text: &str, at: usize, has_jsx: bool) -> Vec<Span> {
    let mut lexer = Lexer { text, at, has_jsx, spans: Vec::new(), not_elements: BTreeSet::new() };
    if lexer.rest().starts_with("#!") {
        lexer.at += run(lexer.rest(), |c| c != '\n');
    }
    while lexer.at < text.len() {
        lexer.token(0);
    }
    lexer.spans
}

/// The tokens of the pair of braces that opens at `at`, and the offset after it.
pub(super) fn braces(text: &str, at: usize, has_jsx: bool) -> (Vec<Span>, usize) {
    let mut lexer = Lexer { text, at, has_jsx, spans: Vec::new(), not_elements: BTreeSet::new() };
    lexer.braces(0);
    (lexer.spans, lexer.at)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Whether an expression can end with this token.
pub(super) fn ends_value(token: &str) -> bool {
    (token.ends_with(is_word) && !is_among(token, AWAIT_OPERAND))
        || token.ends_with([')', ']', '}', '"', '\'', '`'])
        || matches!(token, "++" | "--")
        || (token.len() > 1 && token.ends_with('/'))
}

struct Lexer<'s> {
    text: &'s str,
    at: usize,
    has_jsx: bool,
    spans: Vec<Span>,
    /// Each `<` that was tried as the start of an element, and is none.
    not_elements: BTreeSet<usize>,
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        self.spans.push((kind, self.at..self.at + length));
        self.at += length;
    }

    fn skip_blanks(&mut self) {
        loop {
            self.at += run(self.rest(), char::is_whitespace);
            let rest = self.rest();
            self.at += match rest.get(..2) {
                Some("//") => run(rest, |c| c != '\n'),
                Some("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => return,
            };
        }
    }

    fn follows_value(&self) -> bool {
        let mut earlier = self.spans.iter().rev().map(|(_, range)| &self.text[range.clone()]);
        // A `!` after a value asserts, and before one negates.
        let last = earlier.find(|token| *token != "!").unwrap_or_default();
        ends_value(last) || (last.starts_with(is_word) && earlier.next() == Some("."))
    }

    /// Takes one token, or a whole template or element.
    fn token(&mut self, depth: usize) {
        self.skip_blanks();
        let rest = self.rest();
        let Some(first) = rest.chars().next() else { return };
        let literal = match first {
            '"' | '\'' => quoted(rest),
            '/' if !self.follows_value() => quoted(rest).map(|end| end + run(&rest[end..], is_word)),
            '0'..='9' => {
                let whole = run(rest, is_word);
                let has_point =
                    rest[whole..].starts_with('.') && !rest[whole + 1..].starts_with(char::is_alphabetic);
                Some(whole + usize::from(has_point))
            }
            _ => None,
        };
        match (literal, first) {
            (Some(length), _) => self.push(TokenKind::Literal, length),
            (_, '`') if depth < MAX_DEPTH => self.template(depth + 1),
            (_, '<') if self.has_jsx && !self.follows_value() && self.try_element(depth + 1) => {}
            (_, '#') if rest[1..].starts_with(|c: char| is_word(c) && !c.is_numeric()) => {
                self.push(TokenKind::Word, 1 + run(&rest[1..], is_word))
            }
            _ if is_word(first) => self.push(TokenKind::Word, run(rest, is_word)),
            _ => self.push(TokenKind::Mark, mark(rest, LONG_MARKS)),
        }
    }

    /// Takes the code in a pair of braces, with them.
    fn braces(&mut self, depth: usize) {
        let mut open = 0;
        while let Some(first) = self.rest().chars().next() {
            open += i32::from(first == '{') - i32::from(first == '}');
            self.token(depth);
            if open == 0 {
                return;
            }
            self.skip_blanks();
        }
    }

    fn template(&mut self, depth: usize) {
        let mut length = 1;
        loop {
            match self.rest().as_bytes().get(length..).unwrap_or_default() {
                [] => return self.push(TokenKind::Literal, self.rest().len()),
                [b'`', ..] => return self.push(TokenKind::Literal, length + 1),
                [b'$', b'{', ..] => {
                    self.push(TokenKind::Literal, length + 1);
                    self.braces(depth);
                    length = 0;
                }
                [byte, ..] => length += 1 + usize::from(*byte == b'\\'),
            }
        }
    }

    /// Takes an element, or nothing: `<T>` may also start a generic function.
    fn try_element(&mut self, depth: usize) -> bool {
        let (start, count) = (self.at, self.spans.len());
        let is_element = !self.not_elements.contains(&start) && self.element(depth).is_some();
        if !is_element {
            self.not_elements.insert(start);
            self.spans.truncate(count);
            self.at = start;
        }
        is_element
    }

    fn element(&mut self, depth: usize) -> Option<()> {
        (depth < MAX_DEPTH).then(|| self.push(TokenKind::Mark, 1))?;
        let is_script = self.rest().starts_with("script");
        self.tag_name();
        if self.attributes(depth)? {
            return Some(());
        }
        // In Astro's markup, a script holds plain code.
        if is_script && !self.rest().trim_start().starts_with(['{', '<']) {
            let end = self.at + self.rest().find("</script")?;
            self.spans.extend(spans(&self.text[..end], self.at, false));
            self.at = end;
        }
        loop {
            self.at += self.rest().find(['<', '>', '{', '}'])?;
            let rest = self.rest();
            match rest.as_bytes()[0] {
                b'{' => self.braces(depth),
                b'<' if rest[1..].trim_start().starts_with('/') => {
                    self.push(TokenKind::Literal, rest.find('>')? + 1);
                    return Some(());
                }
                b'<' => self.try_element(depth + 1).then_some(())?,
                _ => return None,
            }
        }
    }

    /// Takes a tag's name and type arguments. A name such as `div` is a string to the program.
    fn tag_name(&mut self) {
        self.skip_blanks();
        let name = &self.rest()[..run(self.rest(), |c| is_word(c) || ".-:".contains(c))];
        if name.contains(['-', ':']) || (name.starts_with(char::is_lowercase) && !name.contains('.')) {
            return self.push(TokenKind::Literal, name.len());
        }
        for (at, segment) in name.split('.').enumerate().filter(|_| !name.is_empty()) {
            if at > 0 {
                self.push(TokenKind::Mark, 1);
            }
            self.push(if segment == "this" { TokenKind::Word } else { TokenKind::Tag }, segment.len());
        }
        let mut open = 0;
        while let Some(first) = self.rest().chars().next().filter(|&first| open > 0 || first == '<') {
            open += i32::from(first == '<') - i32::from(first == '>');
            self.token(MAX_DEPTH);
            self.skip_blanks();
        }
    }

    /// Takes the rest of an opening tag, and tells whether it closes itself.
    fn attributes(&mut self, depth: usize) -> Option<bool> {
        loop {
            self.skip_blanks();
            let rest = self.rest();
            match rest.chars().next()? {
                '>' => {
                    self.push(TokenKind::Mark, 1);
                    return Some(false);
                }
                '/' if rest[1..].trim_start().starts_with('>') => {
                    self.push(TokenKind::Literal, rest.find('>')? + 1);
                    return Some(true);
                }
                '{' => self.braces(depth),
                '<' => self.try_element(depth + 1).then_some(())?,
                '=' => self.push(TokenKind::Mark, 1),
                quote @ ('"' | '\'') => self.push(TokenKind::Literal, rest[1..].find(quote)? + 2),
                first if is_word(first) => {
                    self.push(TokenKind::Literal, run(rest, |c| is_word(c) || "-:".contains(c)))
                }
                _ => return None,
            }
        }
    }
}

/// The length of the string or regular expression that starts a text, if its line closes it.
fn quoted(text: &str) -> Option<usize> {
    let (bytes, mut at, mut is_in_class) = (text.as_bytes(), 1, false);
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 1 + usize::from(bytes[at + 1..].starts_with(b"\r\n")),
            b'\n' => return None,
            byte @ (b'[' | b']') if bytes[0] == b'/' => is_in_class = byte == b'[',
            byte if byte == bytes[0] && !is_in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}
