//! Notes, during a walk, the constructs around each call, and each operator, cast and written type.

use rustc_hash::FxHashMap;
use syn::spanned::Spanned;
use syn::{BinOp, Expr};

use cfdb_core::schema::{Construct, OperationKind};

use super::{Walker, call_position, position};
use crate::infer::VarKind;
use crate::model::builtin;
use crate::syntax::Tokens;
use crate::types::Ty;

/// A place in [`Operations::levels`]; none for the top of the body.
pub(crate) type LevelId = Option<usize>;

#[derive(Default)]
pub(crate) struct Operations {
    /// Each comes after the one around it.
    pub levels: Vec<(LevelId, Level)>,
    /// By the position of a call.
    pub calls: FxHashMap<usize, LevelId>,
    pub all: Vec<Operation>,
    frames: Vec<Frame>,
    /// How many of the written and of the implicit calls have their level.
    placed: (usize, usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Plain(Construct),
    While,
    /// With the position of the call that it is an argument of.
    Closure {
        is_async: bool,
        call: Option<usize>,
    },
    /// A function that is passed as a value.
    Value {
        call: Option<usize>,
    },
}

pub(crate) struct Operation {
    pub at: usize,
    pub kind: OperationKind,
    pub level: LevelId,
    pub operands: Vec<Ty>,
    pub result: Ty,
}

/// An expression that is being walked.
struct Frame {
    outer: LevelId,
    /// The level of its parts, but for the head.
    inner: LevelId,
    /// The address of the part that stands outside the construct or the argument list, such as a condition.
    head: usize,
    /// The call that its other parts are arguments of.
    call: Option<usize>,
    is_if: bool,
    is_cast: bool,
    /// Where its written type starts.
    written_at: Option<usize>,
    operands: Vec<Ty>,
}

impl Operations {
    fn add_level(&mut self, around: LevelId, level: Level) -> LevelId {
        self.levels.push((around, level));
        Some(self.levels.len() - 1)
    }
}

impl Walker<'_, '_> {
    pub(super) fn enter(&mut self, expr: &Expr) {
        self.place_calls();
        let (notes, tokens) = (&mut self.body.operations, &self.body.tokens);
        let (outer, call) = match notes.frames.last() {
            Some(parent) if parent.head == address(expr) => (parent.outer, None),
            Some(parent) => (parent.inner, parent.call),
            None => (None, None),
        };
        let is_in_if = notes.frames.last().is_some_and(|parent| parent.is_if);
        let plain = |construct| Some(Level::Plain(construct));
        let (level, head): (_, Option<&Expr>) = match expr {
            Expr::Closure(it) => (Some(Level::Closure { is_async: it.asyncness.is_some(), call }), None),
            Expr::Async(_) => (plain(Construct::Async), None),
            Expr::Unsafe(_) => (plain(Construct::Unsafe), None),
            Expr::Const(_) => (plain(Construct::Const), None),
            Expr::TryBlock(_) => (plain(Construct::Try), None),
            Expr::Loop(_) | Expr::While(_) => (Some(Level::While), None),
            Expr::ForLoop(it) if is_batched(tokens, &it.expr) => (Some(Level::While), Some(&it.expr)),
            Expr::ForLoop(it) => (plain(Construct::Loop), Some(&it.expr)),
            Expr::If(it) => (plain(Construct::Branch), Some(&it.cond)),
            Expr::Match(it) => (plain(Construct::Branch), Some(&it.expr)),
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                (plain(Construct::Branch), Some(&it.left))
            }
            // The block of a `let … else`.
            Expr::Block(it)
                if !is_in_if
                    && tokens.word(position(it.block.brace_token.span.open()).saturating_sub(1))
                        == "else" =>
            {
                (plain(Construct::Branch), None)
            }
            Expr::Call(it) => (None, Some(&it.func)),
            Expr::MethodCall(it) => (None, Some(&it.receiver)),
            _ => (None, None),
        };
        let call = match expr {
            Expr::Call(_) | Expr::MethodCall(_) => call_position(expr),
            Expr::Paren(_) | Expr::Group(_) | Expr::Reference(_) | Expr::Path(_) => call,
            // As in `spawn({ let x = x.clone(); move || … })`.
            Expr::Block(_) => call,
            _ => None,
        };
        let inner = level.map_or(outer, |level| notes.add_level(outer, level));
        notes.frames.push(Frame {
            outer,
            inner,
            head: head.map_or(0, address),
            call,
            is_if: matches!(expr, Expr::If(_)),
            is_cast: matches!(expr, Expr::Cast(_)),
            written_at: None,
            operands: Vec::new(),
        });
    }

    pub(super) fn leave(&mut self, expr: &Expr, ty: &Ty) {
        self.place_calls();
        let notes = &mut self.body.operations;
        let Some(Frame { outer, operands, written_at, .. }) = notes.frames.pop() else { return };
        notes.frames.last_mut().into_iter().for_each(|parent| parent.operands.push(ty.clone()));
        let (kind, at, operands) = match expr {
            Expr::Binary(it) => (OperationKind::Binary, position(it.op.span()), operands),
            Expr::Unary(it) => (OperationKind::Unary, position(it.op.span()), operands),
            Expr::Index(it) => (OperationKind::Index, position(it.bracket_token.span.open()), operands),
            Expr::Cast(it) => {
                (OperationKind::Cast, written_at.unwrap_or(position(it.as_token.span)), operands)
            }
            Expr::Await(it) => (OperationKind::Await, position(it.await_token.span), operands),
            Expr::Unsafe(it) => (OperationKind::UnsafeBlock, position(it.unsafe_token.span), Vec::new()),
            Expr::ForLoop(it) => {
                notes.calls.insert(position(it.for_token.span), outer);
                return;
            }
            _ => return,
        };
        notes.all.push(Operation { at, kind, level: outer, operands, result: ty.clone() });
    }

    /// Notes the type of a cast, a local or a closure.
    pub(super) fn note_written(&mut self, written: &syn::Type, ty: &Ty) {
        let first = type_position(written);
        let notes = &mut self.body.operations;
        match notes.frames.last_mut() {
            Some(frame) if frame.is_cast => frame.written_at = Some(first),
            Some(frame) => notes.all.push(Operation {
                at: first,
                kind: OperationKind::Annotation,
                level: frame.inner,
                operands: Vec::new(),
                result: ty.clone(),
            }),
            None => {}
        }
    }

    /// Puts in what inference has found out since. A number that nothing fixes has the default type.
    pub(super) fn finish_operations(&mut self) {
        for operation in &mut self.body.operations.all {
            for ty in operation.operands.iter_mut().chain([&mut operation.result]) {
                *ty = match self.infer.kind_of(ty) {
                    Some(VarKind::Float) => Ty::plain(builtin::F64),
                    Some(VarKind::Integer) => Ty::plain(builtin::I32),
                    _ => self.infer.deep(ty),
                };
            }
            // An integer that is cast at once takes the type of the cast.
            let before = operation.at.checked_sub(2).and_then(|at| self.body.tokens.get(at));
            if operation.kind == OperationKind::Cast
                && operation.operands == [Ty::plain(builtin::I32)]
                && operation.result.head().is_some_and(builtin::is_integer)
                && before.is_some_and(|it| it.text.starts_with(char::is_numeric) && !it.text.ends_with("i32"))
                && self.body.tokens.word(operation.at.saturating_sub(3)) != "."
            {
                operation.operands = vec![operation.result.clone()];
            }
        }
    }

    /// Gives the calls that were found since the last time the level of the expression that is being walked.
    fn place_calls(&mut self) {
        let notes = &mut self.body.operations;
        let (level, call) = notes.frames.last().map_or((None, None), |frame| (frame.inner, frame.call));
        let (written, implicit) =
            std::mem::replace(&mut notes.placed, (self.body.sites.len(), self.pending.len()));
        for site in self.body.sites.iter().skip(written) {
            let level =
                if site.kind == "fn_ptr" { notes.add_level(level, Level::Value { call }) } else { level };
            notes.calls.entry(site.at).or_insert(level);
        }
        for pending in self.pending.iter().skip(implicit) {
            notes.calls.entry(pending.at).or_insert(level);
        }
    }
}

fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr).addr()
}

/// The position of a type's first token, or of its name if it is a path.
fn type_position(ty: &syn::Type) -> usize {
    match ty {
        syn::Type::Path(it) => super::tree::name_position(&it.path),
        syn::Type::Group(it) => type_position(&it.elem),
        other => position(other.span()),
    }
}

/// Whether what a `for` goes through is cut into batches, as in `rows.chunks(100).enumerate()`.
fn is_batched(tokens: &[crate::syntax::Token], source: &Expr) -> bool {
    match super::tree::bare(source) {
        Expr::Reference(borrow) => is_batched(tokens, &borrow.expr),
        Expr::MethodCall(call) => match tokens.word(position(call.method.span())) {
            "enumerate" | "into_iter" => is_batched(tokens, &call.receiver),
            name => name.starts_with("chunks"),
        },
        _ => false,
    }
}
