//! Parses a file's variants, and merges them into one list of declarations with their code.

mod ast;
mod declarations;
mod declarators;
mod expressions;
mod recovery;
mod repair;
mod repeats;
pub(crate) mod reread;
mod statements;
mod tags;
pub(crate) mod text;
mod tree;

use std::mem::Discriminant;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub(crate) use self::ast::*;
use self::tree::{Node, TOO_DEEP, Tree};
use crate::preprocess::{Expanded, Origin, TokenKind, Variant};
use crate::project::Dialect;

/// How many bytes on either side of an error are searched for the ends of its statement.
const MAX_STATEMENT: usize = 1000;

/// One file, expanded and parsed.
pub(crate) struct Unit {
    pub expanded: Expanded,
    /// The [`Pos`] at which each variant starts, and that at which the last ends.
    starts: Vec<u32>,
    pub syntax: Syntax,
}

#[derive(Default)]
pub(crate) struct Syntax {
    /// Each after the declaration that it is written in, whose index it has.
    pub decls: Vec<(Option<u32>, Decl)>,
    /// For each declaration, what each variant has of it.
    pub code: Vec<Vec<Code>>,
    /// Code that is no declaration, with the one that it is written in.
    pub loose: Vec<(Option<u32>, Stmt)>,
    /// Each `[[attribute]]`, with all of its text.
    pub attributes: Vec<(Name, Span)>,
    pub faults: Vec<Fault>,
}

pub(crate) struct Fault {
    pub span: Span,
    pub is_too_deep: bool,
}

/// Turns one variant's tree into syntax.
struct Lowering<'a> {
    variant: &'a Variant,
    start: u32,
    is_c: bool,
    syntax: &'a mut Syntax,
    /// The declarations of the earlier variants, by their parent, their place in the file, their name and their kind.
    earlier: &'a FxHashMap<Identity, u32>,
    /// The declaration that is being lowered.
    parent: Option<u32>,
    /// What the declarations here have without saying so.
    marks: Marks,
    /// The types and enumerators so far, each with whether the block that declares it has been found.
    block_names: Vec<(SmolStr, bool)>,
}

type Identity = (Option<u32>, u32, SmolStr, Discriminant<DeclKind>);

impl Unit {
    pub fn parse(expanded: Expanded) -> Self {
        let (mut syntax, mut starts, mut earlier) = (Syntax::default(), vec![0], FxHashMap::default());
        let mut blocks = repeats::Blocks::default();
        for variant in &expanded.variants {
            let (start, known) = (starts[starts.len() - 1], syntax.decls.len());
            let mut text = repair::repaired(variant, 0..variant.text.len());
            if variant.dialect == Dialect::C && expanded.variants.len() > 1 {
                blocks.blank_repeats(variant, &mut text);
            }
            let (tree, lost) = recovery::parse(variant, text, start == 0);
            let is_c = variant.dialect == Dialect::C;
            let marks = Marks { has_c_linkage: is_c, ..Marks::default() };
            let mut lowering = Lowering {
                variant,
                start,
                is_c,
                syntax: &mut syntax,
                earlier: &earlier,
                parent: None,
                block_names: Vec::new(),
                marks,
            };
            lowering.members(tree.root());
            lowering.note_faults(&tree, lost);
            starts.push(start + variant.text.len() as u32 + 1);
            if starts.len() <= expanded.variants.len() {
                for (index, (parent, decl)) in syntax.decls.iter().enumerate().skip(known) {
                    earlier.entry(identity(*parent, decl, variant, start)).or_insert(index as u32);
                }
            }
        }
        Self { expanded, starts, syntax }
    }

    /// How many values a [`Pos`] can have.
    pub fn size(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    pub fn variant_at(&self, at: Pos) -> usize {
        self.starts.partition_point(|&start| start <= at.0).min(self.expanded.variants.len()).max(1) - 1
    }

    pub fn origin(&self, at: Pos) -> Origin {
        let variant = self.variant_at(at);
        self.expanded.variants[variant].origin((at.0 - self.starts[variant]) as usize)
    }

    /// The bytes of the file that a span was made from.
    pub fn written(&self, span: Span) -> std::ops::Range<usize> {
        let (first, last) =
            (self.origin(span.start), self.origin(Pos(span.end.0.saturating_sub(1).max(span.start.0))));
        first.offset.min(last.offset) as usize..first.end.max(last.end) as usize
    }

    pub fn tokens(&self, span: Span) -> impl Iterator<Item = (TokenKind, &str)> {
        self.placed_tokens(span).map(|(kind, text, _)| (kind, text))
    }

    pub fn placed_tokens(&self, span: Span) -> impl Iterator<Item = (TokenKind, &str, Pos)> {
        let index = self.variant_at(span.start);
        let (variant, start) = (&self.expanded.variants[index], self.starts[index]);
        let bytes = (span.start.0 - start) as usize..(span.end.0.max(span.start.0) - start) as usize;
        variant
            .tokens(bytes)
            .map(move |(kind, text, _)| (kind, text, Pos(start + start_of(variant, text) as u32)))
    }

    /// The first name at or after a place.
    pub fn name_from(&self, at: Pos) -> Pos {
        let mut near = self
            .placed_tokens(Span { start: at, end: Pos(self.starts[self.variant_at(at) + 1] - 1) })
            .take(2);
        near.find(|(kind, ..)| *kind == TokenKind::Name).map_or(at, |(.., at)| at)
    }

    /// Each variant, whole.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.starts.windows(2).map(|ends| Span { start: Pos(ends[0]), end: Pos(ends[1] - 1) })
    }
}

/// The byte of a variant's text at which one of its tokens starts.
fn start_of(variant: &Variant, token: &str) -> usize {
    token.as_ptr().addr() - variant.text.as_ptr().addr()
}

fn identity(parent: Option<u32>, decl: &Decl, variant: &Variant, start: u32) -> Identity {
    let offset = variant.origin((decl.name().at.0 - start) as usize).offset;
    (parent, offset, decl.name().text.clone(), std::mem::discriminant(&decl.kind))
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        self.variant.text.get(node.range()).unwrap_or_default()
    }

    fn span(&self, node: Node<'_>) -> Span {
        let [start, end] = [node.range().start, node.range().end]
            .map(|byte| Pos(self.start + byte.min(self.variant.text.len()) as u32));
        Span { start, end }
    }

    fn name(&self, node: Node<'_>) -> Name {
        Name { text: self.text(node).into(), at: self.span(node).start }
    }

    fn note_faults(&mut self, tree: &Tree, lost: Vec<std::ops::Range<usize>>) {
        for bytes in lost {
            let span =
                Span { start: Pos(self.start + bytes.start as u32), end: Pos(self.start + bytes.end as u32) };
            self.syntax.faults.push(Fault { span, is_too_deep: false });
        }
        for node in tree.faults() {
            let (mut span, is_too_deep) = (self.span(node), node.kind() == TOO_DEEP);
            // What stands beside an error may have been misread, so the fault takes in its whole statement.
            if !is_too_deep {
                let is_end = |(_, text, _): &(TokenKind, &str, Origin)| matches!(*text, ";" | "{" | "}");
                let (variant, bytes) = (self.variant, node.range());
                let before = variant
                    .tokens(bytes.start.saturating_sub(MAX_STATEMENT)..bytes.start)
                    .filter(is_end)
                    .last();
                let first = variant
                    .tokens(
                        before.map_or(bytes.start.saturating_sub(MAX_STATEMENT), |it| {
                            start_of(variant, it.1) + 1
                        })..bytes.start,
                    )
                    .next();
                let last =
                    variant.tokens(bytes.end..bytes.end + MAX_STATEMENT).take_while(|it| !is_end(it)).last();
                span.start = first.map_or(span.start, |it| Pos(self.start + start_of(variant, it.1) as u32));
                span.end = last
                    .map_or(span.end, |it| Pos(self.start + (start_of(variant, it.1) + it.1.len()) as u32));
            }
            self.syntax.faults.push(Fault { span, is_too_deep });
        }
    }

    /// A name that the code does not spell.
    fn named(&self, text: impl Into<SmolStr>, node: Node<'_>) -> Name {
        Name { text: text.into(), at: self.span(node).start }
    }

    /// Adds a declaration, unless an earlier variant has it, and gives its index.
    fn declare(&mut self, parent: Option<u32>, decl: Decl, code: Code) -> u32 {
        if decl.kind.is_tag() || matches!(decl.kind, DeclKind::Enumerator) {
            self.block_names.push((decl.name().text.clone(), false));
        }
        let twin =
            (self.start > 0).then(|| self.earlier.get(&identity(parent, &decl, self.variant, self.start)));
        if let Some(&index) = twin.flatten() {
            self.syntax.decls[index as usize].1.is_definition |= decl.is_definition;
            self.syntax.code[index as usize].push(Code { kind: Some(decl.kind), ..code });
            return index;
        }
        self.syntax.decls.push((parent, decl));
        self.syntax.code.push(vec![code]);
        self.syntax.decls.len() as u32 - 1
    }

    /// Lowers what a declaration holds.
    fn inside<T>(&mut self, parent: Option<u32>, marks: Marks, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.parent, parent), std::mem::replace(&mut self.marks, marks));
        let result = work(self);
        (self.parent, self.marks) = outer;
        result
    }

    /// The class whose members are being lowered.
    fn class(&self) -> Option<&Decl> {
        let (_, decl) = &self.syntax.decls[self.parent? as usize];
        matches!(decl.kind, DeclKind::Class(..)).then_some(decl)
    }
}
