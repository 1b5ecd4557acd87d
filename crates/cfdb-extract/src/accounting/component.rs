//! Splits a Vue, Svelte or Astro file into the tokens of its scripts, of the code in its markup, and of
//! the tags that name components.

use std::ops::Range;

use super::script_lexer;
use super::tokens::{Span, TokenKind, run};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Markup {
    Vue,
    Svelte,
    Astro,
}

struct Lexer<'s> {
    text: &'s str,
    at: usize,
    markup: Markup,
    spans: Vec<Span>,
    /// How many of Vue's `<template>` elements are open. Outside them a tag starts a block of another language.
    templates: usize,
}

/// The tokens of a file, if its path is that of such a component.
pub(super) fn spans(path: &str, text: &str, at: usize) -> Option<Vec<Span>> {
    let markup = match path.rsplit_once('.')?.1 {
        "vue" => Markup::Vue,
        "svelte" => Markup::Svelte,
        "astro" => Markup::Astro,
        _ => return None,
    };
    let mut lexer = Lexer { text, at, markup, spans: Vec::new(), templates: 0 };
    if markup == Markup::Astro && lexer.rest().trim_start().starts_with("---") {
        lexer.pass("---");
        let lines =
            lexer.rest().split_inclusive('\n').take_while(|line| !line.trim_start().starts_with("---"));
        let end = lexer.at + lines.map(str::len).sum::<usize>();
        lexer.code(lexer.at..end, false);
        lexer.at = end;
    }
    while let Some(length) = lexer.rest().find(['<', '{']) {
        lexer.at += length;
        lexer.piece();
    }
    Some(lexer.spans)
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    /// Goes past the next `end`, and gives the range before it.
    fn pass(&mut self, end: &str) -> Range<usize> {
        let before = self.at..self.at + self.rest().find(end).unwrap_or(self.rest().len());
        self.at = (before.end + end.len()).min(self.text.len());
        before
    }

    fn take(&mut self, test: impl Fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += run(self.rest(), test);
        start..self.at
    }

    /// Takes a stretch of code. An empty token sets it apart from the next.
    fn code(&mut self, range: Range<usize>, has_jsx: bool) {
        let mut spans = script_lexer::spans(&self.text[..range.end], range.start, has_jsx);
        // The word in `&amp;` is part of an operator.
        spans.retain(|(_, word)| {
            !(self.text[..word.start].ends_with('&') && self.text[word.end..].starts_with(';'))
        });
        self.spans.extend(spans.into_iter().chain([(TokenKind::Mark, range.end..range.end)]));
    }

    fn piece(&mut self) {
        let rest = self.rest();
        if rest.starts_with("<!--") {
            self.pass("-->");
        } else if rest.starts_with("</") {
            self.templates -= usize::from(self.templates > 0 && rest.starts_with("</template"));
            self.pass(">");
        } else if rest.starts_with('<') && rest[1..].starts_with(char::is_alphabetic) {
            self.element();
        } else if self.markup == Markup::Vue && rest.starts_with("{{") {
            self.at += 2;
            let inner = self.pass("}}");
            self.code(inner, false);
        } else if self.markup != Markup::Vue && rest.starts_with('{') {
            self.braces();
        } else {
            self.at += 1;
        }
    }

    /// Takes code in braces, without the words that make it a block of Svelte's.
    fn braces(&mut self) {
        let inner = self.rest()[1..].trim_start();
        if inner.starts_with('/') && inner[1..].starts_with(char::is_alphabetic) {
            self.pass("}");
            return;
        }
        let keyword =
            inner.strip_prefix(['#', ':', '@']).map_or(0, |word| 1 + run(word, char::is_alphabetic));
        let code_start = self.text.len() - inner.len() + keyword;
        let (mut spans, end) = script_lexer::braces(self.text, self.at, self.markup == Markup::Astro);
        let is_then =
            |range: &Range<usize>| inner.starts_with("#await") && self.text[range.clone()] == *"then";
        spans.retain(|(_, range)| (range.start == self.at || range.start >= code_start) && !is_then(range));
        self.spans.extend(spans);
        self.at = end;
    }

    fn element(&mut self) {
        self.at += 1;
        let range = self.take(|c| !c.is_whitespace() && c != '>' && c != '/');
        let (name, start) = (&self.text[range.clone()], self.at);
        let is_block = self.markup == Markup::Vue && self.templates == 0;
        let is_component =
            name.starts_with(char::is_uppercase) || (self.markup == Markup::Vue && name.contains('-'));
        if is_component && !is_block && !name.contains(':') && name != "Component" {
            let mut at = range.start;
            for segment in name.split('.') {
                self.spans.extend((at > range.start).then(|| (TokenKind::Mark, at - 1..at)));
                self.spans.push((TokenKind::Tag, at..at + segment.len()));
                at += segment.len() + 1;
            }
            self.spans.push((TokenKind::Mark, range.end..range.end));
        }
        self.attributes();
        let attributes = &self.text[start..self.at];
        let is_verbatim = attributes.contains("v-pre") || attributes.contains("is:raw");
        if attributes.ends_with("/>") {
            return;
        }
        if name == "template" && !attributes.contains("lang=") {
            self.templates += 1;
        } else if name == "script" || name == "style" || is_block || is_verbatim {
            let content = self.pass(&format!("</{name}"));
            if name == "script" && !attributes.contains("json") && !attributes.contains("importmap") {
                self.code(content, attributes.contains("sx\""));
            }
        }
    }

    /// Takes the rest of an opening tag.
    fn attributes(&mut self) {
        loop {
            self.take(|c| c.is_whitespace() || c == '/');
            let name = self.take(|c| !c.is_whitespace() && !"=>{".contains(c));
            let written = &self.text[name.clone()];
            let is_directive = written.starts_with([':', '@', '#']) || written.starts_with("v-");
            let between = self.take(|c| c.is_whitespace() || c == '=');
            if !self.text[between].contains('=') {
                self.shorthand(name);
            }
            match self.rest().chars().next() {
                None => return,
                Some('>') => return self.at += 1,
                Some('{') if self.markup == Markup::Vue => self.at += 1,
                Some('{') => self.braces(),
                Some(quote @ ('"' | '\'')) => self.quoted(quote, is_directive),
                Some(_) => {}
            }
        }
    }

    /// Takes the name in an attribute that is its own value, such as `:title` or `class:active`. What makes it one,
    /// from the blank before it on, is a token; for `{title}`, that blank alone is.
    fn shorthand(&mut self, attribute: Range<usize>) {
        let prefixes: &[&str] = match self.markup {
            Markup::Vue => &[":", "v-bind:"],
            Markup::Svelte => &["bind:", "class:", "style:"],
            Markup::Astro => &[],
        };
        let text = self.text;
        let follows_blank = |at: usize| text[..at].ends_with(|c: char| c.is_ascii_whitespace());
        let written = text[attribute.clone()].trim_end_matches('/');
        let name = prefixes.iter().find_map(|prefix| written.strip_prefix(prefix));
        let is_plain =
            |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if let Some(name) = name.filter(is_plain).filter(|_| follows_blank(attribute.start)) {
            let end = attribute.start + written.len();
            let start = end - name.len();
            self.spans.push((TokenKind::Literal, attribute.start - 1..start));
            self.spans.extend([(TokenKind::Word, start..end), (TokenKind::Mark, end..end)]);
        }
        if self.markup != Markup::Vue && self.rest().starts_with('{') && follows_blank(self.at) {
            self.spans.push((TokenKind::Literal, self.at - 1..self.at));
        }
    }

    fn quoted(&mut self, quote: char, is_directive: bool) {
        self.at += 1;
        loop {
            let has_braces = self.markup == Markup::Svelte;
            let text = self.take(|c| c != quote && !(has_braces && c == '{'));
            if self.rest().starts_with('{') {
                self.braces();
                continue;
            }
            self.at = (self.at + 1).min(self.text.len());
            if self.markup == Markup::Vue && is_directive {
                self.code(text, false);
            }
            return;
        }
    }
}
