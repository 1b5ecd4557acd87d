//! Text and hashes of syntax that do not depend on its spacing or its comments.

use smol_str::SmolStr;

use super::Node;

/// Collects tokens for hashing. Nesting stands in for the brackets, commas and semicolons that a
/// formatter adds and removes.
#[derive(Default)]
pub(crate) struct Fingerprint {
    exact: Vec<u8>,
    /// The same with each name and each literal as a placeholder.
    shape: Vec<u8>,
    pub token_count: u32,
}

impl Fingerprint {
    /// The fingerprint of any text, as words between blanks.
    pub fn of_words(text: &str) -> Self {
        let mut words = Self::default();
        text.split_whitespace().for_each(|word| words.token(word, "x"));
        words
    }

    /// Adds `node`, without the parts below it that `skips` picks.
    pub fn add(&mut self, node: Node<'_>, skips: &impl Fn(Node<'_>) -> bool) {
        let kind = node.kind();
        if kind == "string" {
            let text = node.text();
            self.token(text.get(1..text.len().saturating_sub(1)).unwrap_or_default(), "\"");
        } else if kind == "jsx_text" {
            node.text().split_whitespace().for_each(|word| self.token(word, "\""));
        } else if is_token(node) {
            match (node.is_named(), kind) {
                (false, "(" | ")" | ",") => self.token_count += 1,
                (true, "number" | "regex" | "string_fragment" | "true" | "false") => {
                    self.token(node.text(), "\"");
                }
                (true, _) if kind.contains("identifier") => self.token(node.text(), "x"),
                _ => self.token(node.text(), node.text()),
            }
        } else if kind == "template_string" || kind == "template_literal_type" {
            // The repair masks escapes, so that only the source tells where a fragment ends.
            let mut from = node.start();
            for part in node.children().filter(|part| !is_token(*part)) {
                self.token(node.tree.slice(from..part.start()), "\"");
                self.add(part, skips);
                from = part.end();
            }
            self.token(node.tree.slice(from..node.end()), "\"");
        } else {
            let nests = !matches!(
                kind,
                "parenthesized_expression"
                    | "parenthesized_type"
                    | "formal_parameters"
                    | "required_parameter"
            ) && !is_lone_alternative(node);
            self.mark(nests, 1);
            let has_holes = kind == "array" || kind == "array_pattern";
            for part in significant_parts(node).filter(|part| !skips(*part)) {
                self.mark(has_holes && part.is(","), 3);
                self.add(part, skips);
            }
            self.mark(nests, 2);
        }
    }

    pub fn hash(&self) -> u128 {
        digest(&self.exact)
    }

    pub fn shape_hash(&self) -> u128 {
        digest(&self.shape)
    }

    fn token(&mut self, exact: &str, shape: &str) {
        self.token_count += 1;
        self.exact.extend_from_slice(exact.as_bytes());
        self.exact.push(if shape == "\"" { 0xfe } else { 0xff });
        self.shape.extend_from_slice(shape.as_bytes());
        self.shape.push(0xff);
    }

    fn mark(&mut self, is_wanted: bool, byte: u8) {
        if is_wanted {
            self.exact.push(byte);
            self.shape.push(byte);
        }
    }
}

impl Node<'_> {
    /// The source, spaced in one standard way and cut at `limit` characters.
    pub fn render(self, limit: usize) -> SmolStr {
        self.render_without(limit, &|_| false)
    }

    pub fn render_without(self, limit: usize, skips: &impl Fn(Node<'_>) -> bool) -> SmolStr {
        let cut = |text: &str| text.char_indices().nth(limit).map_or(text, |(at, _)| &text[..at]).into();
        if is_token(self) {
            return cut(self.text());
        }
        let mut printer = Printer { text: String::new(), chars_left: limit, wants_space: false };
        printer.node(self, "", skips);
        cut(&printer.text)
    }
}

/// The value of the text between a string's quotes.
pub(crate) fn unescape(text: &str) -> String {
    let mut value = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        value.push_str(plain);
        let mut chars = escaped.chars();
        let Some(first) = chars.next() else { return value };
        rest = chars.as_str();
        match first {
            'n' => value.push('\n'),
            't' => value.push('\t'),
            'r' => value.push('\r'),
            'b' => value.push('\u{8}'),
            'f' => value.push('\u{c}'),
            'v' => value.push('\u{b}'),
            '0' => value.push('\0'),
            '\n' => {}
            '\r' => rest = rest.strip_prefix('\n').unwrap_or(rest),
            'x' | 'u' => value.push(code_point(first, &mut rest).unwrap_or(char::REPLACEMENT_CHARACTER)),
            other => value.push(other),
        }
    }
    value + rest
}

/// Takes the digits of a `\x` or `\u` escape from `rest`, with the second half of a surrogate pair.
fn code_point(letter: char, rest: &mut &str) -> Option<char> {
    let (digits, after) = match rest.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None => rest.split_at_checked(if letter == 'x' { 2 } else { 4 })?,
    };
    let code = u32::from_str_radix(digits, 16).ok()?;
    *rest = after;
    char::from_u32(code).or_else(|| {
        let (digits, after) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
        let pair = [u16::try_from(code).ok()?, u16::from_str_radix(digits, 16).ok()?];
        *rest = after;
        char::decode_utf16(pair).next()?.ok()
    })
}

struct Printer {
    text: String,
    chars_left: usize,
    wants_space: bool,
}

impl Printer {
    fn node(&mut self, node: Node<'_>, parent: &str, skips: &impl Fn(Node<'_>) -> bool) {
        let kind = node.kind();
        if kind == "jsx_text" {
            node.text().split_whitespace().for_each(|word| self.write(word, false, false));
        } else if is_token(node) || kind == "template_string" || kind == "template_literal_type" {
            let (before, after) = if node.is_named() { (false, false) } else { spacing(kind, parent) };
            self.write(node.text(), before, after);
        } else {
            let is_list = is_separated_by_semicolons(node);
            let mut follows_member = false;
            for part in significant_parts(node).filter(|part| !skips(*part)) {
                if self.chars_left == 0 {
                    return;
                }
                if is_list && part.is_named() && std::mem::replace(&mut follows_member, true) {
                    self.write(";", false, true);
                }
                self.wants_space |= part.is("jsx_attribute");
                self.node(part, kind, skips);
            }
        }
    }

    fn write(&mut self, token: &str, space_before: bool, space_after: bool) {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let (last, first) = (self.text.chars().next_back(), token.chars().next());
        let is_spaced = match (last, first) {
            (None, _) | (Some('(' | '['), _) | (_, Some(')' | ']' | ',' | ';')) => false,
            (Some('{'), Some('}')) => false,
            (Some('<'), _) => self.wants_space,
            (Some(last), first) => {
                self.wants_space
                    || space_before
                    || ((is_word(last) || last == ')') && first.is_some_and(is_word))
            }
        };
        if is_spaced {
            self.text.push(' ');
        }
        self.text.push_str(token);
        self.chars_left = self.chars_left.saturating_sub(token.chars().count());
        self.wants_space = space_after;
    }
}

/// Whether a keyword or punctuation mark has a space before it, and after it.
fn spacing(token: &str, parent: &str) -> (bool, bool) {
    match (token, parent) {
        (_, "predefined_type" | "import" | "meta_property" | "jsx_attribute" | "jsx_expression") => {
            (false, false)
        }
        (_, "binary_expression" | "augmented_assignment_expression" | "ternary_expression") => (true, true),
        (_, "union_type" | "intersection_type" | "conditional_type") | ("=" | "=>", _) => (true, true),
        ("," | ":", _) => (false, true),
        ("{", "statement_block" | "class_body") => (true, true),
        ("{", _) => (false, true),
        ("}" | "/>", _) => (true, false),
        _ if token.starts_with(char::is_alphabetic) => (true, true),
        _ => (false, false),
    }
}

fn is_token(node: Node<'_>) -> bool {
    node.parts().next().is_none()
}

/// The leading `| A` of a union that is written one member a line.
fn is_lone_alternative(node: Node<'_>) -> bool {
    matches!(node.kind(), "union_type" | "intersection_type") && node.children().nth(1).is_none()
}

fn is_separated_by_semicolons(node: Node<'_>) -> bool {
    matches!(node.kind(), "object_type" | "interface_body" | "statement_block" | "class_body")
}

/// The parts of a node, without trailing commas and other marks that are a matter of style.
fn significant_parts(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (drops_marks, drops_commas) = (is_lone_alternative(node), is_separated_by_semicolons(node));
    let is_block = matches!(node.kind(), "program" | "statement_block");
    let mut parts = node.parts().filter(move |part| !(is_block && part.is("empty_statement"))).peekable();
    std::iter::from_fn(move || {
        loop {
            let part = parts.next()?;
            let mut is_last = || parts.peek().is_none_or(|next| matches!(next.kind(), ")" | "]" | "}" | ">"));
            let is_style = (drops_marks && !part.is_named()) || (part.is(",") && (drops_commas || is_last()));
            if !is_style {
                return Some(part);
            }
        }
    })
}

fn digest(bytes: &[u8]) -> u128 {
    let hash = blake3::hash(bytes);
    u128::from_be_bytes(std::array::from_fn(|i| hash.as_bytes()[i]))
}
