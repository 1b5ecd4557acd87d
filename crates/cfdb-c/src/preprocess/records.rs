//! What the variants of one file share: its tokens, its uses of macros, and what was lost.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use bumpalo::Bump;
use cfdb_extract::Lines;
use cfdb_extract::driver::FileId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_VARIANTS;
use super::expander::{MAX_NESTING, MAX_TOKENS_OF_USE};
use super::lexer::{Lexer, TokenKind};
use super::macros::Definition;
use super::output::{Expanded, MacroUse, Unexpanded};
use super::plan::MAX_BRANCH_DEPTH;
use super::run::{MAX_PASTED, MAX_REENTRIES};
use super::token::Token;
use super::view::View;
use super::words::is_keyword;
use crate::project::Dialect;

pub(super) struct Records<'a> {
    pub arena: &'a Bump,
    /// By file, and by whether it is pasted.
    codes: FxHashMap<(FileId, bool), Rc<Code<'a>>>,
    pasted: Vec<(String, u32, u32)>,
    /// By offset and by the macro's file.
    uses: BTreeMap<(u32, Option<FileId>), MacroUse>,
    inner: Vec<(u32, &'a str, Option<FileId>)>,
    known_inner: FxHashSet<(u32, &'a str, Option<FileId>)>,
    numbers: FxHashMap<(u32, u32), usize>,
    losses: BTreeMap<Loss, (Range<u32>, BTreeSet<&'a str>)>,
    lost_files: FxHashSet<FileId>,
    /// By offset: whether the name that is written there is in a variant, a use or a gap.
    is_accounted: Vec<bool>,
}

/// A file's tokens, without its directives.
pub(super) struct Code<'a> {
    pub tokens: Vec<Token<'a>>,
    /// How many come before each directive, and then how many there are.
    counts: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    Runaway,
    Cycle,
    TooMuchPasted,
    TooManyVariants,
    /// The arguments of the unknown macro or the attribute at this offset.
    Arguments(u32),
}

impl Code<'_> {
    /// The tokens between a directive and the one before it.
    pub fn before(&self, directive: u32) -> Range<usize> {
        let start =
            directive.checked_sub(1).and_then(|at| self.counts.get(at as usize)).copied().unwrap_or(0);
        start..self.counts.get(directive as usize).copied().unwrap_or(start)
    }
}

impl<'a> Records<'a> {
    pub fn new(view: &View<'a>, arena: &'a Bump) -> Self {
        let (codes, pasted, uses, inner, known_inner, numbers, losses, lost_files) = Default::default();
        let is_accounted = vec![false; view.file().text.len() + 1];
        Self { arena, codes, pasted, uses, inner, known_inner, numbers, losses, lost_files, is_accounted }
    }

    pub fn code(&mut self, view: &View<'a>, file: FileId, is_pasted: bool) -> Rc<Code<'a>> {
        let source = view.project.file(file);
        let lex = || {
            let (text, lines) = (&source.text, is_pasted.then(|| Lines::new(&source.text)));
            let (mut tokens, mut counts, mut from) = (Vec::with_capacity(text.len() / 8), Vec::new(), 0);
            let end = text.len() as u32..text.len() as u32;
            for span in source.directives.all.iter().map(|directive| &directive.span).chain([&end]) {
                for it in Lexer::new(text, from..span.start as usize) {
                    if let Some(lines) =
                        lines.as_ref().filter(|_| it.kind == TokenKind::Name || tokens.is_empty())
                    {
                        let (line, col) = lines.place(it.start as usize);
                        self.pasted.push((source.path.clone(), line, col));
                    }
                    let text = match it.spelling(text) {
                        Cow::Borrowed(text) => text,
                        Cow::Owned(text) => self.arena.alloc_str(&text),
                    };
                    let pasted = if is_pasted { self.pasted.len() as u32 } else { 0 };
                    let (offset, end, kind, is_spaced) = (it.start, it.end, it.kind, it.is_spaced);
                    tokens.push(Token {
                        text,
                        offset,
                        end,
                        pasted,
                        kind,
                        is_spaced,
                        is_made: false,
                        is_painted: false,
                    });
                }
                counts.push(tokens.len());
                from = span.end as usize;
            }
            Rc::new(Code { tokens, counts })
        };
        Rc::clone(self.codes.entry((file, is_pasted)).or_insert_with(lex))
    }

    pub fn note_use(&mut self, name: &Token<'a>, definition: Definition<'a>, arguments: &[Vec<Token<'a>>]) {
        if name.is_made {
            let inner = (name.offset, name.text, definition.file);
            self.inner.extend(self.known_inner.insert(inner).then_some(inner));
            return;
        }
        self.is_accounted[name.offset as usize] = true;
        let span = |tokens: &Vec<Token<'a>>| {
            tokens.first().zip(tokens.last()).map(|(a, b)| (a.offset, b.end.max(a.end)))
        };
        self.uses.entry((name.offset, definition.file)).or_insert_with(|| MacroUse {
            name: name.text.into(),
            offset: name.offset,
            end: name.end,
            defined_in: None,
            arguments: arguments.iter().map(|it| span(it).unwrap_or((name.end, name.end))).collect(),
            inner: Vec::new(),
        });
    }

    pub fn number_of(&mut self, place: &Token<'a>) -> usize {
        let next = self.numbers.len() + 1;
        *self.numbers.entry((place.offset, place.pasted)).or_insert(next)
    }

    pub fn account_for(&mut self, tokens: &[Token<'a>]) {
        tokens.iter().filter(|it| !it.is_made).for_each(|it| self.is_accounted[it.offset as usize] = true);
    }

    /// Puts tokens into a gap.
    pub fn lose(&mut self, loss: Loss, tokens: &[Token<'a>]) {
        self.account_for(tokens);
        for token in tokens {
            self.lose_names(loss, token.offset..token.end, is_name(token).then_some(token.text));
        }
    }

    pub fn lose_names(&mut self, loss: Loss, span: Range<u32>, names: impl IntoIterator<Item = &'a str>) {
        let (whole, all) = self.losses.entry(loss).or_insert((span.clone(), BTreeSet::new()));
        *whole = whole.start.min(span.start)..whole.end.max(span.end);
        all.extend(names);
    }

    /// Notes that a file was not read at an include. Of one that is not pasted, only the macros are missed.
    pub fn lose_include(
        &mut self,
        view: &View<'a>,
        loss: Loss,
        (start, end): (u32, u32),
        file: FileId,
        is_pasted: bool,
    ) {
        let source = view.project.file(file);
        self.lose_names(loss, start..end, source.path.rsplit('/').next());
        if !is_pasted {
            self.lose_names(loss, start..end, source.directives.macros().map(|(.., it)| &*it.name));
        } else if self.lost_files.insert(file) {
            let code = self.code(view, file, true);
            self.lose_names(loss, start..end, code.tokens.iter().filter(|it| is_name(it)).map(|it| it.text));
        }
    }

    /// Notes a goal that no variant has met: branches inside one another, innermost first, and maybe a macro there.
    pub fn lose_goal(&mut self, view: &View<'a>, branches: &[(FileId, u32)], name: Option<&'a str>) {
        let (Some(&(file, inner)), Some(&(_, outer))) = (branches.first(), branches.last()) else { return };
        let (loss, span) = (Loss::TooManyVariants, view.file().directives.branch(outer).span.clone());
        self.lose_names(loss, span.clone(), name);
        if name.is_some() {
            return;
        }
        if branches.len() > 1 {
            return self.lose_include(view, loss, (span.start, span.end), file, true);
        }
        let (code, directives) = (self.code(view, file, false), view.directives(file));
        let range = &directives.branch(inner).directives;
        // The branches inside it are goals of their own.
        let mut at = range.start;
        while at <= range.end {
            self.lose(loss, &code.tokens[code.before(at)]);
            let includes = view.file().includes.iter().filter(|it| it.directive == at && it.is_pasted);
            for pasted in includes.filter_map(|it| it.file) {
                self.lose_include(view, loss, (span.start, span.end), pasted, true);
            }
            at = directives.after(at);
        }
    }

    pub fn finish(mut self, view: &View<'a>, expanded: &mut Expanded) {
        let (code, directives) = (self.code(view, view.own, false), &view.file().directives);
        let left = code.tokens.iter().filter(|it| {
            it.kind == TokenKind::Name
                && !self.is_accounted[it.offset as usize]
                && !is_keyword(it.text, view.file().dialect)
                && !directives.branch(directives.branch_at(it.offset)).is_dead
        });
        expanded.dropped = left.map(|it| (it.offset, it.text.into())).collect();
        let path = |file: Option<FileId>| file.map(|file| view.project.file(file).path.as_str().into());
        for (offset, name, file) in self.inner {
            for (_, it) in self.uses.range_mut((offset, None)..(offset + 1, None)) {
                it.inner.push((name.into(), path(file)));
            }
        }
        expanded.uses =
            self.uses.into_iter().map(|((_, file), it)| MacroUse { defined_in: path(file), ..it }).collect();
        expanded.pasted = self.pasted;
        for (loss, (span, mut names)) in self.losses {
            // Its macros could have led to any name in their bodies.
            let mut pending = Vec::from_iter(names.iter().copied());
            while let Some(name) = pending.pop() {
                let definitions = view.meanings(name).definitions.clone();
                let inner = definitions.into_iter().flat_map(|it| it.of.names()).map(|it| &**it);
                pending.extend(inner.filter(|name| names.insert(name)));
            }
            let names = cfdb_extract::names_in(&Vec::from_iter(names).join(" "));
            if !names.is_empty() {
                expanded.gaps.push(Unexpanded {
                    start: span.start,
                    end: span.end,
                    message: loss.message(),
                    names,
                });
            }
        }
    }
}

impl Loss {
    fn message(self) -> String {
        match self {
            Self::Runaway => format!(
                "macros here expand too far: one use may take {MAX_TOKENS_OF_USE} tokens, and nest {MAX_NESTING} deep"
            ),
            Self::Cycle => {
                format!("the includes form a cycle with no guard, which was followed {MAX_REENTRIES} times")
            }
            Self::TooMuchPasted => format!("more than {MAX_PASTED} tokens are included inside declarations"),
            Self::TooManyVariants => format!(
                "not every `#if` branch was read: a file is read in at most {MAX_VARIANTS} configurations, \
                 with branches nested {MAX_BRANCH_DEPTH} deep"
            ),
            Self::Arguments(_) => {
                "these are the arguments of an attribute, or of a macro that the workspace does not define"
                    .into()
            }
        }
    }
}

pub(super) fn is_name(token: &Token<'_>) -> bool {
    token.kind == TokenKind::Name && !is_keyword(token.text, Dialect::C)
}
