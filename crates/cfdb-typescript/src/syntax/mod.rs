//! Source text to a syntax tree. This is the only module that knows tree-sitter.
//!
//! The tree is copied once into a flat array, because tree-sitter's own nodes are slow to walk
//! more than once. Text always comes from the original source, never from the repaired one.

mod repair;
mod tokens;

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tree_sitter::{Language, ParseOptions, Parser};

pub(crate) use repair::name_default_functions;
pub(crate) use tokens::{Fingerprint, unescape};

/// Syntax nested more deeply is left out, so that no walk overflows the stack.
pub(crate) const MAX_DEPTH: usize = 2000;

/// A 1-based line and column, in characters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Pos {
    pub line: u32,
    pub col: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    TypeScript,
    Tsx,
    JavaScript,
}

pub(crate) struct Tree<'s> {
    pub source: &'s str,
    pub lines: Lines<'s>,
    pub comments: Vec<Range<usize>>,
    /// What the grammar could not parse, outermost regions only.
    pub errors: Vec<Range<usize>>,
    /// Where nesting first passed [`MAX_DEPTH`].
    pub too_deep: Option<usize>,
    grammar: &'static Grammar,
    nodes: Vec<Raw>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    pub index: usize,
}

/// Turns byte offsets into places.
pub(crate) struct Lines<'s> {
    source: &'s str,
    starts: Vec<usize>,
    /// The characters before each block of bytes, so that a column on a long line costs little.
    blocks: Vec<usize>,
    /// The file that the text was made from, to which all places belong.
    origin: Option<(Box<Self>, &'s [Segment])>,
}

/// A stretch of a text that was made from a file. It lasts until the next one starts.
pub(crate) struct Segment {
    pub start: usize,
    /// The offset in the file for which it stands.
    pub origin: usize,
    /// It is the file's own text from there on. Otherwise all of it stands for that one place.
    pub is_copy: bool,
}

impl Dialect {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "tsx" => Some(Self::Tsx),
            "js" | "jsx" | "mjs" | "cjs" => Some(Self::JavaScript),
            _ => None,
        }
    }
}

impl<'s> Tree<'s> {
    /// Parses the repaired source, then the alternatives to it, until one has no error, and keeps
    /// the best. Gives `None` if the parser takes far more steps than the text's length warrants.
    pub fn parse(source: &'s str, dialect: Dialect) -> Option<Self> {
        let grammar: &'static Grammar = if dialect == Dialect::TypeScript { &TYPESCRIPT } else { &TSX };
        let mut best: Option<Self> = None;
        for text in repair::candidates(source, dialect) {
            let Some(parsed) = grammar.parse(&text) else { continue };
            let tree = Self::flatten(&parsed, source, grammar);
            if tree.errors.is_empty() {
                return Some(tree);
            }
            if best.as_ref().is_none_or(|best| tree.damage() < best.damage()) {
                best = Some(tree);
            }
        }
        best
    }

    /// The tree of a masked translation of `file`, with the translation's own text and the file's places.
    pub fn translated(self, text: &'s str, file: &'s str, segments: &'s [Segment]) -> Self {
        let lines = Lines { origin: Some((Box::new(Lines::new(file)), segments)), ..Lines::new(text) };
        Self { source: text, lines, ..self }
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// All that are more than a keyword or punctuation, each before those inside it.
    pub fn named_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.nodes.len()).map(|index| Node { tree: self, index }).filter(|node| node.is_named())
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The `/** … */` comment that stands directly before `offset`, apart from other comments.
    pub fn doc_before(&self, mut offset: usize) -> Option<Range<usize>> {
        let earlier = self.comments.partition_point(|comment| comment.end <= offset);
        for comment in self.comments[..earlier].iter().rev() {
            if !self.slice(comment.end..offset).trim_start().is_empty() {
                break;
            }
            if self.slice(comment.clone()).starts_with("/**") {
                return Some(comment.clone());
            }
            offset = comment.start;
        }
        None
    }

    /// The text in a range; none if a repair has moved a token's edge into a character.
    pub fn slice(&self, range: Range<usize>) -> &'s str {
        self.source.get(range).unwrap_or_default()
    }

    /// The line of the first token at or after `offset` that is not part of a decorator.
    pub fn next_code_line(&self, offset: usize) -> Option<u32> {
        let mut index = self.nodes.partition_point(|raw| (raw.start as usize) < offset);
        while let Some(raw) = self.nodes.get(index) {
            let node = Node { tree: self, index };
            if node.is("decorator") {
                index = raw.after as usize;
            } else if raw.after as usize == index + 1 {
                return Some(node.pos().line);
            } else {
                index += 1;
            }
        }
        None
    }

    fn damage(&self) -> usize {
        self.errors.iter().map(|error| error.len() + 1).sum()
    }

    fn flatten(parsed: &tree_sitter::Tree, source: &'s str, grammar: &'static Grammar) -> Self {
        let (comments, errors, nodes) = (Vec::new(), Vec::new(), Vec::new());
        let lines = Lines::new(source);
        let mut tree = Self { source, lines, comments, errors, too_deep: None, grammar, nodes };
        let has_errors = parsed.root_node().has_error();
        let mut cursor = parsed.walk();
        let mut open: Vec<usize> = Vec::new();
        'walk: loop {
            let node = cursor.node();
            let range = node.byte_range();
            let kind = node.kind_id().min(grammar.error_kind);
            let (name, is_named) = grammar.kinds[usize::from(kind)];
            if has_errors
                && (node.is_error() || node.is_missing())
                && tree.errors.last().is_none_or(|last| last.end <= range.start)
            {
                tree.errors.push(range.clone());
            }
            if name == "comment" || name == "html_comment" {
                tree.comments.push(range);
            } else if name != ";" && (open.is_empty() || !range.is_empty()) {
                let field = if is_named { cursor.field_id().map_or(0, u16::from) } else { 0 };
                let index = tree.nodes.len();
                let (start, end) = (range.start as u32, range.end as u32);
                tree.nodes.push(Raw { kind, field, start, end, after: index as u32 + 1 });
                if open.len() >= MAX_DEPTH {
                    tree.too_deep.get_or_insert(range.start);
                } else if is_named && name != "string" && name != "regex" && cursor.goto_first_child() {
                    open.push(index);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { break 'walk };
                tree.nodes[parent].after = tree.nodes.len() as u32;
                cursor.goto_parent();
            }
        }
        if has_errors && tree.errors.is_empty() {
            tree.errors.push(innermost_error(parsed.root_node()));
        }
        tree
    }
}

impl<'t> Node<'t> {
    pub fn kind(self) -> &'static str {
        self.tree.grammar.kinds[usize::from(self.raw().kind)].0
    }

    pub fn is_named(self) -> bool {
        self.tree.grammar.kinds[usize::from(self.raw().kind)].1
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub fn start(self) -> usize {
        self.raw().start as usize
    }

    pub fn end(self) -> usize {
        self.raw().end as usize
    }

    pub fn text(self) -> &'t str {
        self.tree.slice(self.start()..self.end())
    }

    pub fn pos(self) -> Pos {
        self.tree.lines.pos(self.start())
    }

    pub fn end_line(self) -> u32 {
        self.tree.lines.line(self.end().saturating_sub(1))
    }

    /// The children, with keywords and punctuation but without semicolons.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let (tree, end) = (self.tree, self.raw().after as usize);
        let at = move |index: usize| (index < end).then_some(Self { tree, index });
        std::iter::successors(at(self.index + 1), move |node| at(node.raw().after as usize))
    }

    /// The children that are more than a keyword or punctuation.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.parts().filter(|node| node.is_named())
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|node| node.is(kind))
    }

    /// What the grammar calls this node in its parent; `""` if nothing.
    pub fn field_name(self) -> &'static str {
        self.tree.grammar.fields[usize::from(self.raw().field)]
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|node| node.field_name() == name)
    }

    /// A keyword or punctuation mark among the children.
    pub fn token(self, token: &str) -> Option<Self> {
        self.parts().find(|node| !node.is_named() && node.is(token))
    }

    pub fn has(self, token: &str) -> bool {
        self.token(token).is_some()
    }

    /// The first keyword or punctuation mark among the children, as written.
    pub fn operator(self) -> &'t str {
        self.parts().find(|node| !node.is_named()).map_or("", Self::text)
    }

    /// The value of a string, or of a template with no substitution.
    pub fn string(self) -> Option<String> {
        let is_plain = self.is("string")
            || (self.is("template_string") && self.child("template_substitution").is_none());
        let text = self.text();
        is_plain.then(|| unescape(text.get(1..text.len().saturating_sub(1)).unwrap_or_default()))
    }

    fn raw(self) -> &'t Raw {
        &self.tree.nodes[self.index]
    }
}

impl<'s> Lines<'s> {
    pub fn new(source: &'s str) -> Self {
        let breaks = source.match_indices('\n').map(|(at, _)| at + 1);
        let mut blocks = vec![0];
        source
            .as_bytes()
            .chunks(BLOCK_BYTES)
            .for_each(|block| blocks.push(blocks[blocks.len() - 1] + count_chars(block)));
        Self { source, starts: std::iter::once(0).chain(breaks).collect(), blocks, origin: None }
    }

    /// The text to which places belong.
    pub fn file(&self) -> &'s str {
        self.origin.as_ref().map_or(self.source, |(file, _)| file.source)
    }

    pub fn count(&self) -> u32 {
        if let Some((file, _)) = &self.origin {
            return file.count();
        }
        (self.starts.len() - usize::from(self.starts.last() == Some(&self.source.len()))) as u32
    }

    pub fn line(&self, offset: usize) -> u32 {
        let (lines, offset) = self.in_file(offset);
        lines.own_line(offset)
    }

    pub fn pos(&self, offset: usize) -> Pos {
        let (lines, offset) = self.in_file(offset);
        lines.own_pos(offset)
    }

    fn in_file(&self, offset: usize) -> (&Self, usize) {
        let Some((file, segments)) = &self.origin else { return (self, offset) };
        let segment = segments[..segments.partition_point(|segment| segment.start <= offset)].last();
        let origin = segment.map_or(0, |it| it.origin + if it.is_copy { offset - it.start } else { 0 });
        (file, origin.min(file.source.len().saturating_sub(1)))
    }

    fn own_line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The place in the text itself, even if that was made from a file.
    pub fn own_pos(&self, offset: usize) -> Pos {
        let (line, bytes) = (self.own_line(offset), self.source.as_bytes());
        let (start, offset) = (self.starts[line as usize - 1], offset.min(bytes.len()));
        let before =
            |at: usize| self.blocks[at / BLOCK_BYTES] + count_chars(&bytes[at - at % BLOCK_BYTES..at]);
        let chars = if offset - start < BLOCK_BYTES {
            count_chars(&bytes[start..offset])
        } else {
            before(offset) - before(start)
        };
        Pos { line, col: chars as u32 + 1 }
    }

    /// The part of the line that precedes `offset`.
    pub fn before(&self, offset: usize) -> &'s str {
        self.source.get(self.starts[self.own_line(offset) as usize - 1]..offset).unwrap_or_default()
    }
}

const BLOCK_BYTES: usize = 256;

/// Counts the bytes that start a character.
fn count_chars(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

struct Raw {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    /// The index that follows this node's descendants.
    after: u32,
}

struct Grammar {
    language: &'static Language,
    /// Each kind's name, and whether it is more than a keyword or punctuation.
    kinds: Vec<(&'static str, bool)>,
    error_kind: u16,
    fields: Vec<&'static str>,
}

static TYPESCRIPT: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()));
static TSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into()));

impl Grammar {
    fn new(language: Language) -> Self {
        let language: &'static Language = Box::leak(Box::new(language));
        let error_kind = language.node_kind_count() as u16;
        let kind = |id| (language.node_kind_for_id(id).unwrap_or_default(), language.node_kind_is_named(id));
        let kinds = (0..error_kind).map(kind).chain([("ERROR", true)]).collect();
        let fields = 0..=language.field_count() as u16;
        let fields = fields.map(|id| language.field_name_for_id(id).unwrap_or_default()).collect();
        Self { language, kinds, error_kind, fields }
    }

    fn parse(&self, text: &[u8]) -> Option<tree_sitter::Tree> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(self.language).ok()?;
            // A budget of steps, unlike a timeout, gives the same facts on every machine. The parser
            // reports once in about a hundred steps, and sound code takes a few steps a byte.
            let mut reports_left = 1000 + text.len() / 2;
            let mut on_progress = |_: &_| {
                reports_left = reports_left.saturating_sub(1);
                if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let options = ParseOptions::new().progress_callback(&mut on_progress);
            parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
        })
    }
}

/// Finds an error that the walk passes over: one inside a string, or a missing hidden token.
fn innermost_error(mut node: tree_sitter::Node<'_>) -> Range<usize> {
    while let Some(child) = node.children(&mut node.walk()).find(tree_sitter::Node::has_error) {
        node = child;
    }
    node.byte_range()
}
