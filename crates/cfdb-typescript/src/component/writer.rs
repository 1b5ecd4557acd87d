//! Puts a translation together from copies of the file's code and the glue between them.

use std::borrow::Cow;
use std::ops::Range;

use super::markup::Tag;
use super::{Mark, Translation, Unread};
use crate::syntax::{Dialect, Segment};

/// How many of the open elements a closing tag is compared with.
const MAX_UNCLOSED: usize = 256;

/// The parts of a translation, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Module,
    Instance,
    Markup,
    /// Scripts that the markup sends to the browser.
    Page,
}

pub(super) struct Writer<'s> {
    pub source: &'s str,
    pub section: Section,
    pub dialect: Dialect,
    /// The place in the file for which glue stands.
    pub anchor: usize,
    pieces: Vec<Piece<'s>>,
    unread: Vec<Unread>,
    /// Each element or block that is open, with the glue that ends it.
    open: Vec<(&'s str, String)>,
}

struct Piece<'s> {
    section: Section,
    text: Cow<'s, str>,
    origin: usize,
    is_copy: bool,
    /// The parser sees a name of the same length.
    is_masked: bool,
    mark: Option<Mark>,
}

impl<'s> Writer<'s> {
    pub fn new(source: &'s str) -> Self {
        let (pieces, unread, open) = Default::default();
        Self {
            source,
            section: Section::Markup,
            dialect: Dialect::JavaScript,
            anchor: 0,
            pieces,
            unread,
            open,
        }
    }

    pub fn text(&self, range: &Range<usize>) -> &'s str {
        &self.source[range.clone()]
    }

    pub fn glue(&mut self, text: impl Into<Cow<'s, str>>) -> &mut Self {
        let (section, text, origin) = (self.section, text.into(), self.anchor);
        self.pieces.push(Piece { section, text, origin, is_copy: false, is_masked: false, mark: None });
        self
    }

    pub fn copy(&mut self, range: Range<usize>) -> &mut Self {
        self.anchor = range.start;
        self.glue(self.text(&range)).amend(|piece| piece.is_copy = true)
    }

    /// Copies code. A line break follows, in case it ends in a comment.
    pub fn code(&mut self, range: Range<usize>) -> &mut Self {
        let has_comment = self.text(&range).contains("//");
        self.copy(range).glue(if has_comment { "\n" } else { "" })
    }

    /// Writes any text as one name that stands at `origin`.
    pub fn name(&mut self, text: impl Into<Cow<'s, str>>, origin: usize) -> &mut Self {
        self.anchor = origin;
        let text = Some(text.into()).filter(|text| !text.is_empty()).unwrap_or("_".into());
        self.glue(text).amend(|piece| piece.is_masked = true)
    }

    /// Writes a name with dots, as a tag has.
    pub fn path(&mut self, range: Range<usize>) -> &mut Self {
        let mut at = range.start;
        for segment in self.text(&range).split('.') {
            self.glue(if at == range.start { "" } else { "." }).name(segment, at);
            at += segment.len() + 1;
        }
        self
    }

    /// Writes the plain value of an attribute as a string.
    pub fn string(&mut self, range: Range<usize>) -> &mut Self {
        self.anchor = range.start.saturating_sub(1);
        let text = self.text(&range).replace('\\', "\\\\");
        self.glue("\"").glue(text).amend(|piece| piece.is_masked = true).glue("\"")
    }

    /// Opens an array that stands for something else.
    pub fn marked(&mut self, mark: Mark) -> &mut Self {
        self.glue("[").amend(|piece| piece.mark = Some(mark))
    }

    /// Writes a statement that uses up the value of some code.
    pub fn shown(&mut self, range: Range<usize>) -> &mut Self {
        self.anchor = range.start;
        self.marked(Mark::Shown).code(range).glue("];")
    }

    /// Writes an opening tag up to its first attribute, which `}]` must follow.
    pub fn start_tag(&mut self, tag: &Tag, is_component: bool) -> &mut Self {
        self.anchor = tag.name.start;
        if is_component {
            self.marked(Mark::Component).path(tag.name.clone()).glue(", {")
        } else {
            self.marked(Mark::Element).glue("{")
        }
    }

    pub fn closing_tag(&mut self, name: Range<usize>) -> &mut Self {
        self.anchor = name.start;
        self.marked(Mark::ClosingTag).path(name).glue("]")
    }

    /// Keeps a comment of the markup, which may be a suppression.
    pub fn comment(&mut self, range: Range<usize>) {
        let before = self.source[..range.start].trim_end_matches("<!--").trim_end_matches([' ', '\t']);
        if !self.text(&range).contains("*/") {
            self.anchor = range.start;
            let starts_line = before.is_empty() || before.ends_with('\n');
            self.glue(if starts_line { "\n/*" } else { "/*" }).copy(range).glue("*/");
        }
    }

    /// Copies the content of a `<script>` into a section.
    pub fn script(&mut self, tag: &Tag, content: Range<usize>, section: Section) {
        let (language, kind) = (tag.value(self.source, "lang"), tag.value(self.source, "type"));
        if !matches!(kind, "" | "module") && !kind.ends_with("script") {
            return;
        }
        match if language.is_empty() { kind.trim_start_matches("text/") } else { language } {
            "ts" | "typescript" if self.dialect != Dialect::Tsx => self.dialect = Dialect::TypeScript,
            "tsx" => self.dialect = Dialect::Tsx,
            "" | "module" | "ts" | "typescript" | "js" | "jsx" => {}
            other if other.ends_with("javascript") => {}
            other => return self.skip(content, format!("a script in `{other}` is not read")),
        }
        let outer = std::mem::replace(&mut self.section, section);
        self.anchor = content.start;
        let (open, close) = if section == Section::Page { ("{\n", "\n}\n") } else { ("\n", "\n;") };
        self.glue(open).copy(content.clone());
        self.anchor = content.end;
        self.glue(close).section = outer;
    }

    /// Notes that an element or a block is open, and what ends it.
    pub fn enter(&mut self, name: &'s str, closer: impl Into<String>) {
        self.open.push((name, closer.into()));
    }

    /// Ends the innermost open element of a name, with those that were left open inside it. Says whether there is one.
    pub fn leave(&mut self, name: &str) -> bool {
        let inner = self.open.iter().rev().take(MAX_UNCLOSED).position(|(open, _)| *open == name);
        self.leave_to(self.open.len() - inner.map_or(0, |inner| inner + 1));
        inner.is_some()
    }

    /// Ends the elements that were left open in the innermost block, whose name starts with `{`.
    pub fn leave_unclosed_elements(&mut self) {
        self.leave_to(
            self.open.iter().rposition(|(name, _)| name.starts_with('{')).map_or(0, |block| block + 1),
        );
    }

    pub fn leave_to(&mut self, depth: usize) {
        for (_, closer) in self.open.split_off(depth).into_iter().rev() {
            self.glue(closer);
        }
    }

    /// How many elements and blocks are open.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Leaves out a part in a language that is not read.
    pub fn skip(&mut self, range: Range<usize>, message: String) {
        self.unread.push(Unread { range, message, is_error: false });
    }

    /// Leaves out the rest of the file, from something that does not end.
    pub fn unclosed(&mut self, start: usize) {
        let text: String = self.source[start..].lines().take(1).flat_map(str::chars).take(40).collect();
        let message = format!("cannot parse `{}`: it is not closed", text.trim_end());
        self.unread.push(Unread { range: start..self.source.len(), message, is_error: true });
    }

    pub fn finish(mut self) -> Translation {
        self.leave_to(0);
        self.pieces.sort_by_key(|piece| piece.section);
        let length_before = |section| {
            self.pieces.iter().filter(|piece| piece.section < section).map(|piece| piece.text.len()).sum()
        };
        let (instance_start, markup_start) =
            (length_before(Section::Instance), length_before(Section::Markup));
        let (mut text, mut masked, mut segments, mut marks) =
            (String::new(), String::new(), Vec::new(), Vec::new());
        for piece in self.pieces.iter().filter(|piece| !piece.text.is_empty()) {
            segments.push(Segment { start: text.len(), origin: piece.origin, is_copy: piece.is_copy });
            marks.extend(piece.mark.map(|mark| (text.len(), mark)));
            text.push_str(&piece.text);
            if piece.is_masked {
                masked.extend(std::iter::repeat_n('_', piece.text.len()));
            } else {
                masked.push_str(&piece.text);
            }
        }
        let Self { dialect, unread, .. } = self;
        Translation { text, masked, segments, dialect, instance_start, markup_start, unread, marks }
    }

    fn amend(&mut self, change: impl FnOnce(&mut Piece<'s>)) -> &mut Self {
        if let Some(last) = self.pieces.last_mut() {
            change(last);
        }
        self
    }
}
