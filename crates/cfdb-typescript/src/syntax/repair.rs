//! Rewrites valid code that the grammar cannot parse into code that it can, at the same length, so
//! that every offset in the tree still fits the original.

use std::borrow::Cow;
use std::ops::Range;

use super::Dialect;

/// How far to look for the end of what may be a regular expression.
const LONGEST_REGEX: usize = 2000;

/// The texts to try, the likeliest first. Repairing before the first parse saves a second one.
pub(super) fn candidates(source: &str, dialect: Dialect) -> impl Iterator<Item = Cow<'_, [u8]>> {
    let original = source.as_bytes();
    let repaired = repair(original);
    let is_changed = repaired != original;
    // A bare `&` breaks JSX text. In code, `|` parses wherever `&` does.
    let without_ampersands = (dialect != Dialect::TypeScript && original.contains(&b'&'))
        .then(|| repaired.iter().map(|&byte| if byte == b'&' { b'|' } else { byte }).collect::<Vec<_>>());
    [Some(repaired.into()), without_ampersands.map(Cow::from), is_changed.then_some(original.into())]
        .into_iter()
        .flatten()
}

/// The source with each `export default function (` as `export function default (`, if it has one.
/// The grammar knows no signature without a name, and this one means the same.
pub(crate) fn name_default_functions(source: &str) -> Option<String> {
    let mut text = source.to_owned();
    for (keywords, next) in ["function", "async function"]
        .iter()
        .flat_map(|keywords| [" (", "(", " <", "<"].map(|next| (keywords, next)))
    {
        text = text.replace(
            &format!("export default {keywords}{next}"),
            &format!("export {keywords} default{next}"),
        );
    }
    (text != source).then_some(text)
}

fn repair(source: &[u8]) -> Vec<u8> {
    // The grammar takes a NUL for the end of the text, also in a string or a comment.
    let mut text: Vec<u8> = source.iter().map(|&byte| if byte == 0 { b' ' } else { byte }).collect();
    let tokens = lex(source, &mut text);
    let mut repairer = Repairer { source, closers: closers(source, &tokens), tokens, text };
    for at in 0..repairer.tokens.len() {
        repairer.visit(at);
    }
    repairer.text
}

struct Token {
    range: Range<usize>,
    starts_line: bool,
}

struct Repairer<'s> {
    source: &'s [u8],
    tokens: Vec<Token>,
    /// For each opening bracket, the index of the token that closes it.
    closers: Vec<Option<usize>>,
    text: Vec<u8>,
}

impl<'s> Repairer<'s> {
    fn visit(&mut self, at: usize) {
        let (previous, next) = (self.token(at.wrapping_sub(1)), self.token(at + 1));
        let name_follows = is_word(next) && !self.tokens[at + 1].starts_line;
        match self.token(at) {
            b"<" => self.angle(at),
            // Keywords that are plain names here.
            b"in" | b"instanceof" if matches!(next, b":" | b"?" | b"=") => self.mask(at, at),
            b"abstract" | b"accessor" | b"interface" | b"using"
                if matches!(next, [b'?' | b':' | b'=' | b',' | b')' | b';' | b'.' | b'(']) =>
            {
                self.mask(at, at);
            }
            // In `declare module`, `global {` needs no `declare`. It becomes a label.
            b"global" if next == b"{" && self.tokens[at].starts_line => {
                self.text[self.tokens[at].range.end - 1] = b':'
            }
            b"in" | b"out" if self.is_variance(at) => self.blank(at, at),
            b"type" if previous == b"export" && next == b"*" => self.blank(at, at),
            b"defer" if previous == b"import" && next == b"*" => self.blank(at, at),
            b"source" if previous == b"import" && name_follows && self.token(at + 2) == b"from" => {
                self.blank(at, at);
            }
            b"with" | b"assert" if next == b"{" && self.token(at.wrapping_sub(2)) == b"from" => {
                if let Some(close) = self.closers[at + 1].filter(|_| is_string(previous)) {
                    self.blank(at, close);
                }
            }
            b"using" if name_follows && !matches!(next, b"of" | b"in" | b"as" | b"instanceof") => {
                if matches!(self.token(at + 2), b"of" | b"=" | b":") {
                    self.text[self.tokens[at].range.clone()].copy_from_slice(b"const");
                    if previous == b"await" {
                        self.blank(at - 1, at - 1);
                    }
                }
            }
            b"accessor" | b"override" | b"declare"
                if is_modifier(previous) && (name_follows || next == b"[") =>
            {
                self.blank(at, at);
            }
            b"static" if next == b"[" && self.token(at + 3) == b":" => self.blank(at, at),
            // After an arrow function's body, `[...a]` on a new line starts a statement.
            b"[" if previous == b"}" && next == b"." && self.tokens[at].starts_line => {
                self.end_statement_before(at)
            }
            b"import" if next == b"(" => self.import_type(at),
            // The grammar takes the start of `in_stock` for the operator, which continues the line before.
            word if self.tokens[at].starts_line && starts_with_operator(word) => {
                self.text[self.tokens[at].range.start] = b'_';
            }
            _ => {}
        }
    }

    fn angle(&mut self, at: usize) {
        let Some(close) = self.closers[at].filter(|_| at > 0) else { return };
        let (previous, after) = (self.token(at - 1), self.token(close + 1));
        let start = self.tokens[at].range.start;
        if self.tokens[at].starts_line {
            // `<A>(a: A): B` on a line of its own would be read as the type arguments of the line before.
            let is_signature =
                after == b"(" && self.closers[close + 1].is_some_and(|end| self.token(end + 1) == b":");
            if is_signature && ends_value(previous) {
                self.end_statement_before(at);
            }
        } else if after.starts_with(b"`")
            && self.tokens[at - 1].range.end == start
            && (is_word(previous) || previous == b")")
        {
            self.blank(at, close);
        }
    }

    /// Puts a semicolon in the blank before a token that starts a line.
    fn end_statement_before(&mut self, at: usize) {
        let end_of_previous = self.tokens[at - 1].range.end;
        let spare = [end_of_previous, self.tokens[at].range.start - 1].into_iter().find(|&byte| {
            matches!(self.source[byte], b' ' | b'\t')
                || (byte == end_of_previous && self.source[byte].is_ascii_whitespace())
        });
        if let Some(byte) = spare {
            self.text[byte] = b';';
        }
    }

    fn is_variance(&self, at: usize) -> bool {
        let (previous, next) = (self.token(at.wrapping_sub(1)), self.token(at + 1));
        let follows_modifier =
            matches!(previous, b"in" | b"const") && matches!(self.token(at.wrapping_sub(2)), b"<" | b",");
        (matches!(previous, b"<" | b",") || follows_modifier)
            && is_word(next)
            && !matches!(next, b"in" | b"of" | b"as" | b"extends" | b"instanceof" | b"satisfies")
            && (next == b"out" || matches!(self.token(at + 2), b"," | b">" | b"=" | b"extends"))
    }

    /// Turns the `import("m")` of `import("m").T` or `typeof import("m")` into one identifier.
    fn import_type(&mut self, at: usize) {
        let Some(close) = self.closers[at + 1] else { return };
        let has_attributes = self.token(at + 4) == b"{" && self.token(at + 5) == b"with";
        let is_qualifier = self.token(close + 1) == b"."
            && !matches!(self.token(close + 2), b"then" | b"catch" | b"finally");
        if is_string(self.token(at + 2))
            && (close == at + 3 || has_attributes)
            && (is_qualifier || self.token(at.wrapping_sub(1)) == b"typeof")
        {
            self.mask(at, close);
        }
    }

    /// Makes a run of tokens into one name.
    fn mask(&mut self, first: usize, last: usize) {
        self.text[self.tokens[first].range.start..self.tokens[last].range.end].fill(b'_');
    }

    fn blank(&mut self, first: usize, last: usize) {
        self.text[self.tokens[first].range.start..self.tokens[last].range.end].fill(b' ');
    }

    fn token(&self, at: usize) -> &'s [u8] {
        self.tokens.get(at).map_or(&[], |token| &self.source[token.range.clone()])
    }
}

/// Splits `source` roughly into tokens, and masks in `text` the escapes of templates, which the
/// grammar refuses in types. JSX text may be misread, so no repair may harm it.
fn lex(source: &[u8], text: &mut [u8]) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    // For each open brace, whether it opens a template's substitution.
    let mut braces: Vec<bool> = Vec::new();
    let (mut at, mut starts_line) = (0, false);
    while let Some(&byte) = source.get(at) {
        let (start, rest) = (at, &source[at + 1..]);
        if byte.is_ascii_whitespace() {
            starts_line |= byte == b'\n';
            at += 1;
            continue;
        }
        if byte == b'/' && matches!(rest.first(), Some(b'/' | b'*')) {
            let length = if rest[0] == b'/' {
                rest.iter().position(|&byte| byte == b'\n')
            } else {
                rest[1..].windows(2).position(|pair| pair == b"*/").map(|length| length + 3)
            };
            at += 1 + length.unwrap_or(rest.len());
            continue;
        }
        let previous = tokens.last().map_or(&[][..], |token| &source[token.range.clone()]);
        at += 1;
        match byte {
            b'"' | b'\'' => at += quoted_length(rest, byte),
            b'/' if !ends_value(previous) && previous != b"<" => {
                at += quoted_length(&rest[..rest.len().min(LONGEST_REGEX)], byte)
            }
            b'{' => braces.push(false),
            b'}' if braces.pop() != Some(true) => {}
            b'`' | b'}' => at = end_of_template_part(source, at, text, &mut braces),
            b'=' if rest.first() == Some(&b'>') => at += 1,
            _ if is_word_byte(byte) => at += rest.iter().take_while(|&&byte| is_word_byte(byte)).count(),
            _ => {}
        }
        tokens.push(Token { range: start..at, starts_line: std::mem::take(&mut starts_line) });
    }
    tokens
}

/// The length of the rest of a string or a regular expression; 0 if its line does not close it.
fn quoted_length(rest: &[u8], quote: u8) -> usize {
    let (mut at, mut is_in_class) = (0, false);
    while let Some(&byte) = rest.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'\n' => break,
            b'[' | b']' if quote == b'/' => is_in_class = byte == b'[',
            _ if byte == quote && !is_in_class => return at,
            _ => {}
        }
    }
    0
}

fn end_of_template_part(source: &[u8], mut at: usize, text: &mut [u8], braces: &mut Vec<bool>) -> usize {
    loop {
        match source[at..] {
            [] => return at,
            [b'`', ..] => return at + 1,
            [b'$', b'{', ..] => {
                braces.push(true);
                return at + 2;
            }
            [b'\\', escaped, ..] if escaped.is_ascii_graphic() => {
                text[at..at + 2].fill(b'_');
                at += 2;
            }
            _ => at += 1,
        }
    }
}

/// Pairs brackets. A `<` counts as one if a `>` comes before its enclosing bracket or statement ends.
fn closers(source: &[u8], tokens: &[Token]) -> Vec<Option<usize>> {
    let mut closers = vec![None; tokens.len()];
    let mut open: Vec<(usize, u8)> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let &[byte] = &source[token.range.clone()] else { continue };
        if matches!(byte, b')' | b']' | b'}' | b';') {
            while open.pop_if(|(_, bracket)| *bracket == b'<').is_some() {}
        }
        match byte {
            b'(' | b'[' | b'{' | b'<' => open.push((at, byte)),
            b')' | b']' | b'}' | b'>' => {
                if let Some((opener, _)) = open.pop_if(|(_, bracket)| (*bracket == b'<') == (byte == b'>')) {
                    closers[opener] = Some(at);
                }
            }
            _ => {}
        }
    }
    closers
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#') || !byte.is_ascii()
}

fn is_word(token: &[u8]) -> bool {
    token.first().is_some_and(|&byte| is_word_byte(byte))
}

/// Whether a word starts with `in` or `instanceof`, and goes on with something other than a letter.
fn starts_with_operator(word: &[u8]) -> bool {
    let rest = word.strip_prefix(b"instanceof").or_else(|| word.strip_prefix(b"in"));
    rest.and_then(<[u8]>::first).is_some_and(|next| !next.is_ascii_alphabetic())
}

fn is_string(token: &[u8]) -> bool {
    matches!(token, [b'"' | b'\'', _, ..])
}

fn is_modifier(token: &[u8]) -> bool {
    matches!(
        token,
        b"static" | b"abstract" | b"override" | b"declare" | b"public" | b"protected" | b"private"
    )
}

/// Whether a value or a type can end with this token.
fn ends_value(token: &[u8]) -> bool {
    let awaits_operand = matches!(
        token,
        b"return" | b"typeof" | b"case" | b"in" | b"of" | b"new" | b"await" | b"yield" | b"default"
    ) || matches!(token, b"async" | b"extends" | b"else" | b"function");
    (is_word(token) && !awaits_operand)
        || is_string(token)
        || matches!(token, b")" | b"]" | b"}" | b">" | [.., b'`'])
}
