//! Keeps an error to the statement that has it.
//!
//! After an error, tree-sitter may give up on the whole class or namespace around it. Its statements are then tried
//! one by one, and those that fail alone are blanked.

use std::ops::Range;

use super::tree::Tree;
use crate::preprocess::Variant;
use crate::project::Dialect;

/// How many times its own size of a variant is parsed in the search.
const MAX_ROUNDS: usize = 16;

/// What must stand before and after a statement for it to parse by itself.
type Wrapper = (&'static str, &'static str);

const FILE: Wrapper = ("", "");
const CLASS: Wrapper = ("struct _ {", "};");
const BODY: Wrapper = ("void _() {", "}");

struct Search<'v> {
    tokens: Vec<(&'v str, usize)>,
    text: Vec<u8>,
    dialect: Dialect,
    lost: Vec<Range<usize>>,
    /// In bytes.
    fuel: usize,
}

/// `text` is the variant's, as the parser is to see it. Gives the tree, and the bytes that were left out of it.
pub(super) fn parse(variant: &Variant, mut text: Vec<u8>, is_first: bool) -> (Tree, Vec<Range<usize>>) {
    let dialect = variant.dialect;
    // A later variant may mix two configurations, of which one opens a namespace that only the other closes.
    if !is_first {
        let count =
            |brace| variant.tokens(0..variant.text.len()).filter(|(_, token, _)| *token == brace).count();
        text.extend(b"}".repeat(count("{").saturating_sub(count("}"))));
    }
    let tree = Tree::parse(&text, dialect, 0);
    let suspects = wide_faults(&tree, &text);
    if suspects.is_empty() {
        return (tree, Vec::new());
    }
    let tokens =
        variant.tokens(0..text.len()).map(|(_, token, _)| (token, super::start_of(variant, token))).collect();
    let mut search = Search { tokens, fuel: MAX_ROUNDS * text.len(), text, dialect, lost: Vec::new() };
    search.isolate(0..search.tokens.len(), FILE, &suspects);
    (if search.lost.is_empty() { tree } else { Tree::parse(&search.text, dialect, 0) }, search.lost)
}

/// Those that reach beyond one statement, or that have moved the end of a block.
fn wide_faults(tree: &Tree, text: &[u8]) -> Vec<Range<usize>> {
    let is_wide = |bytes: &Range<usize>| {
        bytes.is_empty()
            || text.get(bytes.clone()).is_none_or(|it| it.iter().any(|byte| b";{}".contains(byte)))
    };
    tree.faults()
        .into_iter()
        .filter(|fault| fault.kind() != super::tree::TOO_DEEP)
        .map(|fault| fault.range())
        .filter(is_wide)
        .collect()
}

impl Search<'_> {
    fn at(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |(text, _)| text)
    }

    fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        let start_of = |index: usize| self.tokens.get(index).map_or(self.text.len(), |(_, start)| *start);
        start_of(tokens.start)..if tokens.is_empty() {
            start_of(tokens.start)
        } else {
            start_of(tokens.end - 1) + self.at(tokens.end - 1).len()
        }
    }

    fn isolate(&mut self, mut tokens: Range<usize>, wrapper: Wrapper, suspects: &[Range<usize>]) {
        while !tokens.is_empty() && self.fuel > 0 {
            let (end, blocks) = self.statement(tokens.clone());
            let bytes = self.bytes(&(std::mem::replace(&mut tokens.start, end)..end));
            if !suspects.iter().any(|suspect| suspect.start <= bytes.end && bytes.start <= suspect.end) {
                continue;
            }
            let faults = self.faults_alone(&bytes, wrapper, &[]);
            if faults.is_empty() {
                continue;
            }
            if blocks.is_empty() || !self.faults_alone(&bytes, wrapper, &blocks).is_empty() {
                self.text[bytes.clone()].fill(b' ');
                self.lost.push(bytes);
            } else {
                blocks.into_iter().for_each(|(inside, wrapper)| {
                    self.isolate(inside, wrapper, std::slice::from_ref(&bytes))
                });
            }
        }
    }

    /// With some of its blocks emptied.
    fn faults_alone(
        &mut self,
        bytes: &Range<usize>,
        (before, after): Wrapper,
        emptied: &[(Range<usize>, Wrapper)],
    ) -> Vec<Range<usize>> {
        let mut text = [before.as_bytes(), &self.text[bytes.clone()], after.as_bytes()].concat();
        for inside in
            emptied.iter().filter(|(tokens, _)| !tokens.is_empty()).map(|(tokens, _)| self.bytes(tokens))
        {
            text[before.len() + inside.start - bytes.start..before.len() + inside.end - bytes.start]
                .fill(b' ');
        }
        self.fuel = self.fuel.saturating_sub(text.len());
        wide_faults(&Tree::parse(&text, self.dialect, 0), &text)
    }

    /// The end of the first statement among some tokens, and what is inside each of its blocks.
    fn statement(&self, tokens: Range<usize>) -> (usize, Vec<(Range<usize>, Wrapper)>) {
        let (mut at, mut depth, mut blocks, mut inner) = (tokens.start, 0, Vec::new(), BODY);
        while at < tokens.end {
            let mut is_end = false;
            match self.at(at) {
                "namespace" | "\"C\"" => inner = FILE,
                "class" | "struct" | "union" => inner = CLASS,
                "(" => depth += 1,
                ")" => (depth, inner) = (depth - 1, BODY),
                ";" => {
                    is_end = depth <= 0
                        || self.at(tokens.start) != "for"
                            && !(tokens.start..at).any(|it| matches!(self.at(it), "for" | "if"))
                }
                "{" => {
                    let (first, mut open) = (at + 1, 0);
                    let closes = |&it: &usize| {
                        open += i32::from(self.at(it) == "{") - i32::from(self.at(it) == "}");
                        open == 0
                    };
                    at = (at..tokens.end).find(closes).unwrap_or(tokens.end);
                    blocks.push((first..at, inner));
                    is_end = depth <= 0
                        && inner != CLASS
                        && !matches!(self.at(at + 1), ";" | "," | "." | "(" | "{");
                }
                _ => {}
            }
            at += 1;
            if is_end
                && !matches!(self.at(at), "else" | "catch")
                && (self.at(at), self.at(tokens.start)) != ("while", "do")
            {
                break;
            }
        }
        (at.min(tokens.end), blocks)
    }
}
