//! A copy of tree-sitter's tree that is quick to walk and has no comments.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, LazyLock};

use cfdb_core::schema::GapKind;
use smol_str::SmolStr;
use tree_sitter::{Language, ParseOptions, Parser};

use super::{Fault, Symbols, strings};

/// What lies deeper is a gap.
const MAX_DEPTH: usize = 1200;

pub(crate) struct Tree {
    pub symbols: Symbols,
    text: Arc<str>,
    /// Each node comes before its children.
    rows: Vec<Row>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

struct Row {
    start: u32,
    end: u32,
    /// The index that follows its last descendant.
    next: u32,
    kind: u16,
    field: u16,
}

struct Grammar {
    language: &'static Language,
    /// The last is that of an error.
    kinds: Vec<Kind>,
    fields: Vec<&'static str>,
}

struct Kind {
    name: &'static str,
    /// It is more than a keyword or punctuation.
    is_part: bool,
    /// Its children are not kept.
    is_token: bool,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language: &'static Language = Box::leak(Box::new(tree_sitter_c_sharp::LANGUAGE.into()));
    let kinds = (0..language.node_kind_count() as u16).map(|id| {
        let name = language.node_kind_for_id(id).unwrap_or_default();
        let is_token = name.ends_with("_literal")
            || name.ends_with("comment")
            || matches!(
                name,
                "identifier" | "implicit_parameter" | "modifier" | "interpolation_format_clause"
            );
        Kind { name, is_part: language.node_kind_is_named(id) || matches!(name, "this" | "base"), is_token }
    });
    let kinds = kinds.chain([Kind { name: "ERROR", is_part: false, is_token: false }]).collect();
    let fields =
        (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id).unwrap_or_default());
    Grammar { language, kinds, fields: fields.collect() }
});

impl Tree {
    /// `code` is the text as one configuration has it.
    pub(super) fn parse(
        text: &Arc<str>,
        code: &[u8],
        symbols: Symbols,
        comments: &mut Vec<Range<usize>>,
        faults: &mut Vec<Fault>,
    ) -> Self {
        let mut tree = Self { symbols, text: Arc::clone(text), rows: Vec::new() };
        match u32::try_from(code.len()).ok().and_then(|_| run_parser(code)) {
            Some(parsed) => tree.copy(&parsed, comments, faults),
            None => {
                tree.rows.push(Row {
                    start: 0,
                    end: 0,
                    next: 1,
                    kind: GRAMMAR.kinds.len() as u16 - 1,
                    field: 0,
                });
                faults.push(Fault {
                    span: 0..text.len(),
                    message: "the file takes too long to parse",
                    kind: GapKind::Limit,
                });
            }
        }
        tree
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    fn copy(
        &mut self,
        parsed: &tree_sitter::Tree,
        comments: &mut Vec<Range<usize>>,
        faults: &mut Vec<Fault>,
    ) {
        let (grammar, mut cursor, mut open) = (&*GRAMMAR, parsed.walk(), Vec::<usize>::new());
        let has_errors = parsed.root_node().has_error();
        loop {
            let node = cursor.node();
            let id = node.kind_id().min(grammar.kinds.len() as u16 - 1);
            let (kind, span) = (&grammar.kinds[usize::from(id)], node.byte_range());
            if kind.is_token && kind.name.ends_with("comment") {
                comments.push(span);
            } else {
                let (start, end, index) = (span.start as u32, span.end as u32, self.rows.len());
                let field = cursor.field_id().map_or(0, u16::from);
                self.rows.push(Row { start, end, next: index as u32 + 1, kind: id, field });
                if has_errors && is_faulty(node, kind) {
                    faults.push(self.fault(span.clone(), &open));
                }
                if open.len() == MAX_DEPTH {
                    faults.push(Fault {
                        span,
                        message: "the code is nested too deeply to be read",
                        kind: GapKind::Limit,
                    });
                    self.rows[index].kind = grammar.kinds.len() as u16 - 1;
                } else if !kind.is_token && cursor.goto_first_child() {
                    open.push(index);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return };
                self.rows[parent].next = self.rows.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    /// An error may change the meaning of all of the statement or the declaration that it is in.
    fn fault(&self, error: Range<usize>, open: &[usize]) -> Fault {
        let mut around = open.iter().rev().map(|&index| Node { tree: self, index: index as u32 });
        let is_list =
            |node: Node<'_>| matches!(node.kind(), "block" | "declaration_list" | "compilation_unit");
        let is_whole = |node: &Node<'_>| {
            node.kind().ends_with("_statement")
                || node.kind().ends_with("_declaration") && !node.is("variable_declaration")
        };
        let span = match around.clone().next() {
            Some(parent) if is_list(parent) && !error.is_empty() => error,
            _ => around.find(is_whole).map_or(0..self.text.len(), Node::range),
        };
        let bytes = self.text.as_bytes();
        let start = bytes[..span.start].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let end =
            bytes[span.end..].iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |at| span.end + at);
        Fault { span: start..end, message: "the code does not parse", kind: GapKind::ParseError }
    }
}

/// Whether a node is an error, or holds one that none of its children shows.
fn is_faulty(node: tree_sitter::Node<'_>, kind: &Kind) -> bool {
    node.is_error()
        || node.has_error()
            && (kind.is_token || !node.children(&mut node.walk()).any(|child| child.has_error()))
}

fn run_parser(code: &[u8]) -> Option<tree_sitter::Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(GRAMMAR.language).ok()?;
        // A budget of steps, unlike a timeout, gives the same facts on every machine.
        let mut reports_left = 1000 + code.len() / 2;
        let mut on_progress = |_: &_| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        parser.parse_with_options(&mut |at, _| code.get(at..).unwrap_or_default(), None, Some(options))
    })
}

impl<'t> Node<'t> {
    pub fn kind(self) -> &'static str {
        GRAMMAR.kinds[usize::from(self.row().kind)].name
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub fn start(self) -> usize {
        self.row().start as usize
    }

    pub fn end(self) -> usize {
        self.row().end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn text(self) -> &'t str {
        self.tree.text.get(self.range()).unwrap_or_default()
    }

    /// What an identifier stands for, without its `@` and its escapes.
    pub fn name(self) -> SmolStr {
        let text = self.text().trim_start_matches('@');
        if text.contains('\\') { strings::unescaped(text).into() } else { text.into() }
    }

    pub fn is_leaf(self) -> bool {
        self.row().next == self.index + 1
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone + use<'t> {
        let at = move |index: u32| (index < self.row().next).then_some(Self { tree: self.tree, index });
        std::iter::successors(at(self.index + 1), move |child| at(child.row().next))
    }

    /// Its children that are no keywords, punctuation or errors.
    pub fn parts(self) -> impl Iterator<Item = Self> + Clone + use<'t> {
        self.children().filter(|child| GRAMMAR.kinds[usize::from(child.row().kind)].is_part)
    }

    /// Itself and all below it.
    pub fn descendants(self) -> impl Iterator<Item = Self> + use<'t> {
        (self.index..self.row().next).map(move |index| Self { tree: self.tree, index })
    }

    /// The field that it fills in its parent, or `""`.
    pub fn role(self) -> &'static str {
        GRAMMAR.fields[usize::from(self.row().field)]
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.role() == name)
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.is(kind))
    }

    pub fn all(self, kind: &'static str) -> impl Iterator<Item = Self> + use<'t> {
        self.children().filter(move |child| child.is(kind))
    }

    pub fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }

    /// The first part after a keyword or a mark.
    pub fn after(self, mark: &str) -> Option<Self> {
        let mark = self.child(mark)?;
        self.parts().find(|part| part.index > mark.index)
    }

    /// An expression without its parentheses.
    pub fn bare(self) -> Self {
        self.parts().next().filter(|_| self.is("parenthesized_expression")).map_or(self, Self::bare)
    }

    fn row(self) -> &'t Row {
        &self.tree.rows[self.index as usize]
    }
}
