//! A file's text, and a tree for each configuration that is needed to see all branches of its `#if`s.
//!
//! The grammar reads only the first branch of an `#if`, so it never sees one: directives and the branches that
//! are not taken become spaces, which keeps every offset.

mod condition;
mod directives;
pub(crate) mod strings;
mod tokens;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use cfdb_core::schema::GapKind;

pub(crate) use self::condition::{Condition, Guard, Symbols};
use self::directives::Directives;
use self::tokens::Token;
pub(crate) use self::tree::{Node, Tree};

/// How many times one file is parsed.
const MAX_CONFIGURATIONS: usize = 24;

pub(crate) struct Source {
    pub text: Arc<str>,
    /// There is at least one. A later one lacks the members that an earlier one has just as it would.
    pub trees: Vec<Tree>,
    /// Those of all trees, in order.
    pub comments: Vec<Range<usize>>,
    pub faults: Vec<Fault>,
    tokens: Vec<Token>,
    directives: Directives,
}

/// Code that was not understood.
#[derive(Clone, PartialEq)]
pub(crate) struct Fault {
    pub span: Range<usize>,
    pub message: &'static str,
    pub kind: GapKind,
}

impl Source {
    pub fn parse(bytes: &[u8]) -> Self {
        let text: Arc<str> = decode(bytes).into();
        let (directives, mut faults) = Directives::read(&text);
        let (mut trees, mut tokens, mut comments) = (Vec::new(), Vec::new(), Vec::new());
        let (mut unread, mut settled) = (directives.branches(), Vec::new());
        while trees.is_empty() || !unread.is_empty() && trees.len() < MAX_CONFIGURATIONS {
            let mut symbols = Symbols::default();
            unread.retain(|(_, condition)| !symbols.satisfy(condition));
            let mut code = text.as_bytes().to_vec();
            for span in directives.hidden(&symbols).chain(settled.iter().cloned()) {
                code[span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            }
            let tree = Tree::parse(&text, &code, symbols, &mut comments, &mut faults);
            tokens::collect(tree.root(), &mut tokens);
            if !unread.is_empty() {
                find_settled(tree.root(), &directives, &mut settled);
            }
            trees.push(tree);
        }
        let message = "the file has too many configurations for this branch to be read";
        faults.extend(unread.into_iter().map(|(span, _)| Fault { span, message, kind: GapKind::Limit }));
        faults.sort_by_key(|fault| (fault.span.start, std::cmp::Reverse(fault.span.end)));
        faults.dedup();
        tokens.sort_by_key(|token| token.start);
        tokens.dedup_by_key(|token| token.start);
        comments.sort_by_key(|comment| comment.start);
        comments.dedup();
        Self { text, trees, comments, faults, tokens, directives }
    }

    /// The condition under which the code at an offset is compiled.
    pub fn guard_at(&self, offset: usize) -> &Guard {
        self.directives.guard_at(offset)
    }
}

/// As the compiler reads a file: by its byte order mark, else as UTF-8, else in the usual Windows code page.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0.into_owned()
}

/// Finds the declarations that no `#if` stands in or beside, and which therefore are the same in every configuration.
fn find_settled(holder: Node<'_>, directives: &Directives, settled: &mut Vec<Range<usize>>) {
    let children = Vec::from_iter(holder.children());
    for (at, child) in children.iter().enumerate() {
        let before = at.checked_sub(1).map_or(0, |earlier| children[earlier].end());
        let after = children.get(at + 1).map_or(usize::MAX, |next| next.start());
        if child.is("file_scoped_namespace_declaration") {
            find_settled(*child, directives, settled);
        } else if child.kind().ends_with("_declaration") && !directives.branches_in(before..after) {
            settled.push(child.range());
        } else if let Some(members) = child.child("declaration_list") {
            find_settled(members, directives, settled);
        }
    }
}
