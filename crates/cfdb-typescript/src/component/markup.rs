//! The tags, comments and places for code in a component's markup.

use std::ops::Range;

use super::{Framework, code};

const VOID_ELEMENTS: [&str; 14] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track",
    "wbr",
];

pub(super) enum Token {
    Open(Tag),
    /// A closing tag's name.
    Close(Range<usize>),
    /// The text of a comment.
    Comment(Range<usize>),
    /// The offset of a `{` in text. The scanner goes on after it, unless it is told where the code ends.
    Brace(usize),
    /// The offset of a tag or a comment that does not end.
    Unclosed(usize),
}

pub(super) struct Tag {
    pub name: Range<usize>,
    pub attributes: Vec<Attribute>,
    /// It closes itself, or is an element that has no content.
    pub is_empty: bool,
}

pub(super) struct Attribute {
    /// Empty where code in braces stands by itself.
    pub name: Range<usize>,
    /// Without its quotes, but with any braces.
    pub value: Option<Range<usize>>,
    pub is_quoted: bool,
}

pub(super) struct Scanner<'s> {
    text: &'s str,
    framework: Framework,
    pub at: usize,
}

impl Tag {
    pub fn attribute(&self, text: &str, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| text[attribute.name.clone()] == *name)
    }

    /// The value of an attribute; `""` if it has none, or is not there.
    pub fn value<'s>(&self, text: &'s str, name: &str) -> &'s str {
        self.attribute(text, name)
            .and_then(|attribute| attribute.value.clone())
            .map_or("", |value| &text[value])
    }
}

impl<'s> Scanner<'s> {
    pub fn new(text: &'s str, framework: Framework, at: usize) -> Self {
        Self { text, framework, at }
    }

    /// Passes over the content of an element that holds no markup, with its closing tag, and gives its range.
    pub fn raw_content(&mut self, tag: &Tag) -> Range<usize> {
        let start = self.at;
        if tag.is_empty {
            return start..start;
        }
        let closer = format!("</{}", &self.text[tag.name.clone()]);
        let end = self.rest().find(&closer).map_or(self.text.len(), |end| start + end);
        self.at = self.text[end..].find('>').map_or(self.text.len(), |last| end + last + 1);
        start..end
    }

    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    /// Passes over the characters before the first at which `ends` holds of the rest.
    fn take_until(&mut self, ends: impl Fn(&str) -> bool) -> Range<usize> {
        let (start, rest) = (self.at, self.rest());
        self.at += rest.char_indices().find(|&(at, _)| ends(&rest[at..])).map_or(rest.len(), |(at, _)| at);
        start..self.at
    }

    fn skip_blanks(&mut self) {
        self.take_until(|rest| !rest.starts_with(char::is_whitespace));
    }

    fn comment(&mut self) -> Option<Token> {
        let start = self.at + "<!--".len();
        let end = start + self.text[start..].find("-->")?;
        self.at = end + "-->".len();
        Some(Token::Comment(start..end))
    }

    fn closing_tag(&mut self) -> Option<Token> {
        self.at += "</".len();
        let name = self.take_until(ends_word);
        self.at += self.rest().find('>')? + 1;
        Some(Token::Close(name))
    }

    fn opening_tag(&mut self) -> Option<Token> {
        self.at += 1;
        let (name, mut attributes) = (self.take_until(ends_word), Vec::new());
        loop {
            self.skip_blanks();
            let has_comments = self.framework != Framework::Vue;
            match self.rest().as_bytes() {
                [] => return None,
                [b'>', ..] | [b'/', b'>', ..] => break,
                [b'/', b'/' | b'*', ..] if has_comments => self.at = code::literal_end(self.text, self.at)?,
                [b'/' | b'=', ..] => self.at += 1,
                _ => attributes.push(self.attribute()?),
            }
        }
        let closes_itself = self.rest().starts_with('/');
        self.at += 1 + usize::from(closes_itself);
        let is_empty = closes_itself || VOID_ELEMENTS.contains(&&self.text[name.clone()]);
        Some(Token::Open(Tag { name, attributes, is_empty }))
    }

    fn attribute(&mut self) -> Option<Attribute> {
        let start = self.at;
        if self.framework != Framework::Vue && self.rest().starts_with('{') {
            self.at = code::closing_brace(self.text, start)? + 1;
            return Some(Attribute { name: start..start, value: Some(start..self.at), is_quoted: false });
        }
        let name = self.take_until(|rest| ends_word(rest) || rest.starts_with('='));
        self.skip_blanks();
        if !self.rest().starts_with('=') {
            return Some(Attribute { name, value: None, is_quoted: false });
        }
        self.at += 1;
        self.skip_blanks();
        let quote = self.rest().chars().next().filter(|first| matches!(first, '"' | '\''));
        let is_quoted = quote.is_some();
        self.at += usize::from(is_quoted);
        let value = self.value(quote)?;
        self.at += usize::from(is_quoted);
        Some(Attribute { name, value: Some(value), is_quoted })
    }

    fn value(&mut self, quote: Option<char>) -> Option<Range<usize>> {
        let start = self.at;
        let is_astro_code = self.framework == Framework::Astro && quote.is_none();
        if is_astro_code && self.rest().starts_with('`') {
            self.at = code::literal_end(self.text, start)?;
        }
        let has_code = is_astro_code || self.framework == Framework::Svelte;
        loop {
            self.take_until(|rest| {
                (has_code && rest.starts_with('{'))
                    || quote.map_or_else(|| ends_word(rest), |it| rest.starts_with(it))
            });
            if self.rest().chars().next()? != '{' {
                return Some(start..self.at);
            }
            self.at = code::closing_brace(self.text, self.at)? + 1;
        }
    }

    pub fn next_token(&mut self) -> Option<Token> {
        loop {
            self.at += self.rest().find(['<', '{'])?;
            let (start, rest) = (self.at, self.rest());
            let is_fragment = self.framework == Framework::Astro && rest.starts_with("<>");
            let token = match () {
                () if rest.starts_with('{') => {
                    self.at += 1;
                    Some(Token::Brace(start))
                }
                () if rest.starts_with("<!--") => self.comment(),
                () if rest.starts_with("</") => self.closing_tag(),
                () if is_fragment || rest[1..].starts_with(char::is_alphabetic) => self.opening_tag(),
                () => {
                    self.at += 1;
                    continue;
                }
            };
            if token.is_none() {
                self.at = self.text.len();
            }
            return token.or(Some(Token::Unclosed(start)));
        }
    }
}

fn ends_word(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_whitespace() || c == '>') || rest.starts_with("/>")
}
