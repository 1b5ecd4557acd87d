//! What becomes of each call's result.

use std::collections::BTreeMap;

use cfdb_core::{Facts, Id, Label, Node, key};
use rustc_hash::FxHashMap;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt};

use crate::body::tree::{bare, is_named, name_position};
use crate::body::{Body, call_position, position};
use crate::emit::Walked;

/// Methods that hand their receiver's failure on to whatever takes their own result.
const RELAYS: &[&str] = &[
    "map",
    "map_err",
    "and_then",
    "then",
    "context",
    "with_context",
    "wrap_err",
    "wrap_err_with",
    "ok_or",
    "ok_or_else",
    "inspect",
    "inspect_err",
    "as_ref",
    "as_mut",
    "transpose",
];
const HANDLERS: &[&str] =
    &["or", "or_else", "ok", "err", "is_ok", "is_err", "is_ok_and", "is_err_and", "is_some", "is_none"];
const PANICS: &[&str] = &["panic", "unreachable", "todo", "unimplemented"];

pub(super) fn emit(walked: &Walked<'_>, has_result: bool, facts: &mut Facts) {
    let mut results =
        Results { body: walked.body, sites: FxHashMap::default(), variables: FxHashMap::default() };
    if let Some(root) = &walked.body.syntax.root {
        results.value(root, Taker::Code(if has_result { Fate::Propagated } else { Fate::Discarded }));
    }
    let mut fates = BTreeMap::<Id, Fate>::new();
    for (id, site) in walked.body.sites.iter().filter_map(|site| walked.sites.get(&site.at)) {
        let fate = match results.sites.get(&site.at) {
            Some(Taker::Code(fate)) => *fate,
            Some(Taker::Variable(name)) => results.variables.get(name).copied().unwrap_or(Fate::Used),
            None => Fate::Used,
        };
        fates.entry(*id).and_modify(|known| *known = fate.max(*known)).or_insert(fate);
    }
    for (id, fate) in fates {
        facts.add(Node::patch(Label::CALL_SITE, id).and(key::RESULT, fate.name()));
    }
}

/// Whether all that this code does is to panic.
pub(super) fn only_panics(code: &Expr) -> bool {
    branch(code) == Fate::Unwrapped
}

/// Of several fates of one variable, the last in this order counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Discarded,
    Used,
    Unwrapped,
    Propagated,
    Handled,
}

#[derive(Clone, Copy)]
enum Taker {
    Code(Fate),
    /// The variable that is declared at this position.
    Variable(usize),
}

const USED: Taker = Taker::Code(Fate::Used);

struct Results<'a> {
    body: &'a Body,
    sites: FxHashMap<usize, Taker>,
    variables: FxHashMap<usize, Fate>,
}

impl Results<'_> {
    fn value(&mut self, expr: &Expr, taker: Taker) {
        match bare(expr) {
            Expr::Path(path) => {
                if let Some(&declared) = self.body.locals.get(&name_position(&path.path)) {
                    let fate = if let Taker::Code(fate) = taker { fate } else { Fate::Used };
                    self.variables
                        .entry(declared)
                        .and_modify(|known| *known = fate.max(*known))
                        .or_insert(fate);
                }
            }
            Expr::Await(syn::ExprAwait { base: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. }) => self.value(inner, taker),
            Expr::Try(inner) => self.value(&inner.expr, Taker::Code(Fate::Propagated)),
            Expr::Return(syn::ExprReturn { expr: Some(inner), .. })
            | Expr::Closure(syn::ExprClosure { body: inner, .. }) => {
                self.value(inner, Taker::Code(Fate::Propagated));
            }
            Expr::Async(block) => self.statements(&block.block.stmts, Taker::Code(Fate::Propagated)),
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.statements(&block.stmts, taker)
            }
            Expr::Call(call) => {
                self.sites.extend(call_position(expr).map(|at| (at, taker)));
                visit::visit_expr_call(self, call);
            }
            Expr::MethodCall(call) => {
                let at = position(call.method.span());
                self.sites.insert(at, taker);
                self.value(&call.receiver, receiver_taker(&self.body.tokens[at].text, call, taker));
                call.args.iter().for_each(|argument| self.value(argument, USED));
            }
            Expr::Macro(call) => self.macro_call(&call.mac, taker),
            Expr::If(choice) => {
                let otherwise = choice.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
                match bare(&choice.cond) {
                    Expr::Let(test) if is_failure(&test.pat) => {
                        self.value(&test.expr, Taker::Code(block(&choice.then_branch.stmts)))
                    }
                    Expr::Let(test) => {
                        self.value(&test.expr, Taker::Code(otherwise.map_or(Fate::Handled, branch)))
                    }
                    condition => self.value(condition, USED),
                }
                self.statements(&choice.then_branch.stmts, taker);
                otherwise.into_iter().for_each(|otherwise| self.value(otherwise, taker));
            }
            Expr::Let(test) => self.value(&test.expr, Taker::Code(Fate::Handled)),
            Expr::Match(choice) => {
                self.value(&choice.expr, Taker::Code(matched(&choice.arms)));
                for arm in &choice.arms {
                    arm.guard.iter().for_each(|(_, guard)| self.value(guard, USED));
                    self.value(&arm.body, taker);
                }
            }
            Expr::Assign(assignment) => {
                let taker = match bare(&assignment.left) {
                    Expr::Infer(_) => Taker::Code(Fate::Discarded),
                    Expr::Path(path) => self
                        .body
                        .locals
                        .get(&name_position(&path.path))
                        .map_or(USED, |&at| Taker::Variable(at)),
                    place => {
                        self.value(place, USED);
                        USED
                    }
                };
                self.value(&assignment.right, taker);
            }
            other => visit::visit_expr(self, other),
        }
    }

    fn statements(&mut self, statements: &[Stmt], taker: Taker) {
        for (index, statement) in statements.iter().enumerate() {
            let is_last = index + 1 == statements.len();
            let taker_of =
                |semicolon: bool| if is_last && !semicolon { taker } else { Taker::Code(Fate::Discarded) };
            match statement {
                Stmt::Expr(expr, semicolon) => self.value(expr, taker_of(semicolon.is_some())),
                Stmt::Macro(call) => self.macro_call(&call.mac, taker_of(call.semi_token.is_some())),
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    let pattern = if let Pat::Type(typed) = pat { &*typed.pat } else { pat };
                    self.value(
                        &init.expr,
                        match (pattern, &init.diverge) {
                            (_, Some((_, otherwise))) => Taker::Code(branch(otherwise)),
                            (Pat::Wild(_), _) => Taker::Code(Fate::Discarded),
                            (Pat::Ident(name), _) => Taker::Variable(position(name.ident.span())),
                            _ => USED,
                        },
                    );
                    init.diverge.iter().for_each(|(_, otherwise)| self.value(otherwise, USED));
                }
                Stmt::Local(_) | Stmt::Item(_) => {}
            }
        }
    }

    fn macro_call(&mut self, call: &syn::Macro, taker: Taker) {
        self.sites.insert(name_position(&call.path), taker);
        let Some(walked) = self.body.syntax.macro_body(call) else { return };
        if walked.is_expansion {
            return self.statements(&walked.statements, taker);
        }
        walked.statements.chunks(1).for_each(|argument| self.statements(argument, USED));
    }
}

/// Takes the parts of every form that says nothing of failure.
impl Visit<'_> for Results<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.value(expr, USED);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.statements(&block.stmts, Taker::Code(Fate::Discarded));
    }
}

impl Fate {
    fn name(self) -> &'static str {
        match self {
            Self::Discarded => "discarded",
            Self::Used => "used",
            Self::Unwrapped => "unwrapped",
            Self::Propagated => "propagated",
            Self::Handled => "handled",
        }
    }
}

fn receiver_taker(method: &str, call: &syn::ExprMethodCall, own: Taker) -> Taker {
    Taker::Code(match (method, call.args.first().map(bare)) {
        ("unwrap" | "expect", _) => Fate::Unwrapped,
        ("unwrap_or_else", Some(Expr::Closure(closure))) if only_panics(&closure.body) => Fate::Unwrapped,
        _ if RELAYS.contains(&method) => return own,
        _ if HANDLERS.contains(&method)
            || method.starts_with("unwrap_or")
            || method.starts_with("map_or") =>
        {
            Fate::Handled
        }
        _ => Fate::Used,
    })
}

/// The best that any of the failure arms does.
fn matched(arms: &[syn::Arm]) -> Fate {
    let has_success = arms
        .iter()
        .any(|arm| matches!(&arm.pat, Pat::TupleStruct(it) if is_named(&it.path, &["Ok", "Some"])));
    let is_rest = |pattern: &Pat| has_success && matches!(pattern, Pat::Wild(_) | Pat::Ident(_));
    arms.iter()
        .filter(|arm| is_failure(&arm.pat) || is_rest(&arm.pat))
        .map(|arm| branch(&arm.body))
        .max()
        .unwrap_or(Fate::Handled)
}

fn is_failure(pattern: &Pat) -> bool {
    match pattern {
        Pat::TupleStruct(variant) => is_named(&variant.path, &["Err"]),
        Pat::Ident(name) => {
            name.ident == "None" || name.subpat.as_ref().is_some_and(|(_, inner)| is_failure(inner))
        }
        Pat::Or(choices) => choices.cases.iter().any(is_failure),
        _ => false,
    }
}

/// What a failure branch does with the failure.
fn branch(code: &Expr) -> Fate {
    match bare(code) {
        Expr::Block(inner) => block(&inner.block.stmts),
        Expr::Return(exit) if matches!(exit.expr.as_deref(), Some(Expr::Path(it)) if is_named(&it.path, &["None"])) => {
            Fate::Propagated
        }
        Expr::Return(syn::ExprReturn { expr: Some(inner), .. })
        | Expr::Try(syn::ExprTry { expr: inner, .. }) => branch(inner),
        Expr::Call(call) if matches!(bare(&call.func), Expr::Path(callee) if is_named(&callee.path, &["Err"])) => {
            Fate::Propagated
        }
        Expr::Macro(call) => exit(&call.mac),
        _ => Fate::Handled,
    }
}

fn block(statements: &[Stmt]) -> Fate {
    match statements {
        [Stmt::Expr(only, _)] => branch(only),
        [Stmt::Macro(only)] => exit(&only.mac),
        _ => Fate::Handled,
    }
}

fn exit(call: &syn::Macro) -> Fate {
    match &call.path {
        path if is_named(path, PANICS) => Fate::Unwrapped,
        path if is_named(path, &["bail"]) => Fate::Propagated,
        _ => Fate::Handled,
    }
}
