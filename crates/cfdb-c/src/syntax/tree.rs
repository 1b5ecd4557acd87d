//! A tree-sitter tree, copied into one array, which is much quicker to walk.

use std::sync::LazyLock;

use tree_sitter::{Language, Parser};

use crate::project::Dialect;

/// Syntax that is nested deeper than this is a gap.
const MAX_DEPTH: usize = 2000;

pub(super) const TOO_DEEP: &str = "too deep";

static C: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_c::LANGUAGE.into()));
static CPP: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_cpp::LANGUAGE.into()));

struct Grammar {
    language: Language,
    kinds: Vec<(String, bool)>,
    fields: Vec<String>,
}

/// Its rows are in the order of a walk that takes each node before its children.
pub(super) struct Tree {
    rows: Vec<Row>,
}

struct Row {
    kind: &'static str,
    field: &'static str,
    is_named: bool,
    start: u32,
    end: u32,
    /// How many rows it and all that it holds take.
    size: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'t>(&'t [Row]);

impl Grammar {
    fn new(language: Language) -> Self {
        let kinds = (0..language.node_kind_count() as u16).map(|id| {
            (language.node_kind_for_id(id).unwrap_or_default().to_owned(), language.node_kind_is_named(id))
        });
        let fields = (0..=language.field_count() as u16)
            .map(|id| language.field_name_for_id(id).unwrap_or_default().to_owned());
        Self { kinds: kinds.collect(), fields: fields.collect(), language }
    }
}

impl Tree {
    /// `shift` is added to each place.
    pub fn parse(text: &[u8], dialect: Dialect, shift: i32) -> Self {
        let grammar: &'static Grammar = if dialect == Dialect::C { &C } else { &CPP };
        let mut parser = Parser::new();
        let Some(tree) = parser.set_language(&grammar.language).ok().and_then(|()| parser.parse(text, None))
        else {
            let whole =
                Row { kind: "ERROR", field: "", is_named: true, start: 0, end: text.len() as u32, size: 1 };
            return Self { rows: vec![whole] };
        };
        let (mut rows, mut open, mut cursor) = (Vec::<Row>::new(), Vec::new(), tree.walk());
        loop {
            let node = cursor.node();
            let (kind, is_named) = grammar
                .kinds
                .get(usize::from(node.kind_id()))
                .map_or(("ERROR", true), |(kind, is_named)| (kind.as_str(), *is_named));
            let is_missing = node.is_missing();
            if is_missing || !matches!(kind, "(" | ")" | "{" | "}" | "," | ";" | "]") {
                let field = cursor.field_id().map_or("", |id| &grammar.fields[usize::from(id.get())]);
                let kind = if is_missing && matches!(kind, "}" | ")") {
                    "MISSING"
                } else if open.len() == MAX_DEPTH {
                    TOO_DEEP
                } else {
                    kind
                };
                rows.push(Row {
                    kind,
                    field,
                    is_named,
                    start: (node.start_byte() as u32).saturating_add_signed(shift),
                    end: (node.end_byte() as u32).saturating_add_signed(shift),
                    size: 1,
                });
                if open.len() < MAX_DEPTH && kind != "string_literal" && cursor.goto_first_child() {
                    open.push(rows.len() - 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return Self { rows } };
                rows[parent].size = (rows.len() - parent) as u32;
                cursor.goto_parent();
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node(&self.rows)
    }

    pub fn find(&self, kind: &str) -> Option<Node<'_>> {
        let at = self.rows.iter().position(|row| row.kind == kind)?;
        Some(Node(&self.rows[at..at + self.rows[at].size as usize]))
    }

    /// The outermost nodes that did not parse.
    pub fn faults(&self) -> Vec<Node<'_>> {
        let (mut faults, mut at) = (Vec::new(), 0);
        while let Some(row) = self.rows.get(at) {
            let is_fault = matches!(row.kind, "ERROR" | "MISSING" | TOO_DEEP);
            faults.extend(is_fault.then(|| Node(&self.rows[at..at + row.size as usize])));
            at += if is_fault { row.size as usize } else { 1 };
        }
        faults
    }
}

impl<'t> Node<'t> {
    pub fn kind(self) -> &'static str {
        self.0[0].kind
    }

    /// The field of its parent that it fills, or `""`.
    pub fn role(self) -> &'static str {
        self.0[0].field
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.0[0].start as usize..self.0[0].end as usize
    }

    /// With its keywords and operators.
    pub fn parts(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            let (child, after) = rest.split_at(rest.first()?.size as usize);
            rest = after;
            Some(Node(child))
        })
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.parts().filter(|child| child.0[0].is_named)
    }

    pub fn first(self) -> Option<Self> {
        self.children().find(|child| child.kind() != "ERROR")
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|child| child.role() == name)
    }

    pub fn part(self, kind: &str) -> Option<Self> {
        self.parts().find(|child| child.kind() == kind)
    }

    pub fn has(self, kind: &str) -> bool {
        self.part(kind).is_some()
    }
}
