//! Turns one file's syntax into a summary.

mod calls;
mod control;
mod definitions;
mod expressions;
mod names;
mod scopes;
mod statements;
mod tokens;

use cfdb_extract::{Lines, names_in};
use ruff_python_ast::PySourceType;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use self::scopes::{Scope, ScopeKind};
use crate::summary::{Aside, Decl, DeclId, DeclKind, Details, Flow, Gap, Span, Summary};
use crate::text;

/// The name of the item that holds a module's own statements.
pub(crate) const TOP_LEVEL: &str = "<top-level>";

const MAX_BYTES: usize = 8 << 20;
/// How deeply statements and expressions may nest.
const MAX_DEPTH: usize = 2000;

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub is_stub: bool,
    /// The file is a library's, and gives no facts of its own.
    pub is_library: bool,
}

struct Lowerer<'s> {
    source: &'s str,
    tokens: &'s [Token],
    options: Options,
    has_walrus: bool,
    out: Summary,
    /// The innermost is last.
    scopes: Vec<Scope>,
    /// How many declarations have had each path.
    twins: FxHashMap<SmolStr, u32>,
    depth: usize,
    is_too_deep: bool,
    /// The code is a type, so that a name in it may be declared later.
    is_in_type: bool,
    is_type_checking: bool,
}

/// Any bytes give a summary. What could not be read is among its gaps.
pub(crate) fn summarize(bytes: std::io::Result<&[u8]>, options: Options) -> Summary {
    let (text, fault) = match bytes {
        Ok(bytes) => text::decode(bytes),
        Err(error) => ("".into(), Some(format!("the file cannot be read: {error}"))),
    };
    let is_too_large = text.len() > MAX_BYTES;
    let source = if is_too_large { "" } else { &*text };
    let source_type = if options.is_stub { PySourceType::Stub } else { PySourceType::Python };
    let parsed = ruff_python_parser::parse_unchecked_source(source, source_type);
    let mut lowerer = Lowerer {
        source,
        tokens: parsed.tokens(),
        options,
        has_walrus: parsed.tokens().iter().any(|token| token.kind() == TokenKind::ColonEqual),
        out: Summary::default(),
        scopes: Vec::new(),
        twins: FxHashMap::default(),
        depth: 0,
        is_too_deep: false,
        is_in_type: false,
        is_type_checking: false,
    };
    lowerer.module(parsed.suite());
    let Lowerer { mut out, is_too_deep, .. } = lowerer;

    let lines = Lines::new(&text);
    let syntax_error = parsed.errors().first().map(|error| {
        let (line, col) = lines.place(error.location.start().to_usize());
        format!("syntax error at line {line}, column {col}: {}", error.error)
    });
    let faults = [
        ("unreadable_file", fault),
        ("limit", is_too_large.then(|| "the file is larger than 8 MiB".to_owned())),
        ("limit", is_too_deep.then(|| format!("its code nests over {MAX_DEPTH} levels deep"))),
        ("parse_error", syntax_error),
    ];
    // Recovery from an error may misread any part of the file.
    if let Some((kind, message)) = faults.into_iter().find_map(|(kind, message)| Some((kind, message?))) {
        // UTF-16 has no words that can be found.
        let names = if text.contains('\0') { Vec::new() } else { names_in(&text) };
        let lines = (1, lines.count().max(1));
        out.code.gaps.push(Gap { kind: kind.into(), message, is_blocking: true, names, lines });
    }
    out.code.lines = lines.count();
    if is_too_deep {
        // To drop the tree is to walk all of its depth.
        std::mem::forget(parsed);
    }
    out
}

impl Lowerer<'_> {
    fn module(&mut self, body: &[ruff_python_ast::Stmt]) {
        self.out.flows = vec![Flow::Unset, Flow::Builtin];
        self.out.add(Decl {
            node: Some(DeclId::TOP_LEVEL),
            key: TOP_LEVEL.into(),
            ..new_decl(TOP_LEVEL, 0, DeclKind::TopLevel, DeclId::TOP_LEVEL)
        });
        let bound = self.bound_names(body, true);
        self.enter(ScopeKind::Module, DeclId::TOP_LEVEL, bound);
        let (doc, body) = self.docstring(body);
        let statements = self.block(body);
        let scope = self.leave();
        self.out.stars = scope.stars();
        self.out.globals = scope.names();
        if !self.options.is_library {
            let whole = TextRange::up_to(self.source.len().try_into().unwrap_or_default());
            let body_hash = self.fingerprint(whole, &scope.holes).hash();
            self.out.code.details.push((DeclId::TOP_LEVEL, Details { body_hash, doc, ..Details::default() }));
            self.out.code.details.sort_by_key(|(decl, _)| decl.0);
            self.out.code.annotations.sort_by_key(|(expr, _)| expr.0);
            self.out.code.statements = statements;
            self.comments();
        }
        self.out.exprs.shrink_to_fit();
        self.out.decls.shrink_to_fit();
    }

    /// Runs `lower` one level down, unless that is too deep.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.is_too_deep |= self.depth >= MAX_DEPTH;
        (self.depth < MAX_DEPTH).then(|| {
            self.depth += 1;
            let lowered = lower(self);
            self.depth -= 1;
            lowered
        })
    }
}

fn new_decl(name: &str, at: u32, kind: DeclKind, parent: DeclId) -> Decl {
    let (annotation, node, key, symbol) = Default::default();
    Decl { name: name.into(), kind, parent, annotation, node, key, holds_value: false, symbol, at: Aside(at) }
}

fn start(node: &impl Ranged) -> u32 {
    node.start().to_u32()
}

fn span(node: &impl Ranged) -> Span {
    Span(node.start().to_u32(), node.end().to_u32())
}
