//! Carries a sink down through expressions and statements to the mentions in them.

use cfdb_core::EdgeLabel as E;
use syn::{BinOp, Expr, Pat, Stmt, UnOp};

use super::{Flows, Hop, Sink};
use crate::body::position;
use crate::body::tree::{bare, is_named, member_position, name_position};
use crate::syntax::Tokens;

impl Flows<'_, '_> {
    pub(super) fn value(&mut self, expr: &Expr, sink: &Sink) {
        match expr {
            Expr::Path(path) => self.mention(name_position(&path.path), sink),
            Expr::Field(field) => {
                self.value(&field.base, sink);
                // A tuple's elements are nobody's fields.
                let at = member_position(&field.member);
                if matches!(field.member, syn::Member::Named(_)) || self.references.contains_key(&(at, true))
                {
                    self.read(at, sink);
                }
            }
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, op: UnOp::Deref(_) | UnOp::Neg(_), .. }) => {
                self.value(expr, sink)
            }
            Expr::Try(syn::ExprTry { expr, .. }) | Expr::Await(syn::ExprAwait { base: expr, .. }) => {
                self.acted_on(expr, sink);
            }
            Expr::Unary(unary) => self.consume(&unary.expr),
            Expr::Index(index) => {
                match bare(&index.index) {
                    Expr::Lit(_) | Expr::Range(_) => self.value(&index.expr, sink),
                    _ => self.value(&index.expr, &sink.through_computed_key()),
                }
                self.consume(&index.index);
            }
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().for_each(|element| self.value(element, sink));
            }
            Expr::Repeat(array) => self.value(&array.expr, sink),
            Expr::Range(range) => range.start.iter().chain(&range.end).for_each(|bound| self.consume(bound)),
            Expr::Binary(binary) => self.binary(binary, sink),
            Expr::Assign(assignment) => self.assign(&assignment.left, &assignment.right),
            Expr::Struct(literal) => self.struct_literal(literal, sink),
            Expr::Call(call) => self.call(call, sink),
            Expr::MethodCall(call) => self.method_call(call, sink),
            Expr::Macro(call) => self.macro_call(&call.mac, sink),
            _ => self.control(expr, sink),
        }
    }

    pub(super) fn consume(&mut self, expr: &Expr) {
        self.value(expr, &Sink::consumed());
    }

    /// `x?;` and `x.unwrap();` do something, though their value goes nowhere.
    pub(super) fn acted_on(&mut self, expr: &Expr, sink: &Sink) {
        if sink.hops.is_empty() { self.consume(expr) } else { self.value(expr, sink) }
    }

    fn control(&mut self, expr: &Expr, sink: &Sink) {
        let nowhere = &Sink::default();
        match expr {
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Const(syn::ExprConst { block, .. })
            | Expr::TryBlock(syn::ExprTryBlock { block, .. }) => self.statements(&block.stmts, sink),
            Expr::If(choice) => {
                self.consume(&choice.cond);
                self.statements(&choice.then_branch.stmts, sink);
                choice.else_branch.iter().for_each(|(_, otherwise)| self.value(otherwise, sink));
            }
            Expr::Match(choice) => {
                let mut subject = Sink::consumed();
                choice
                    .arms
                    .iter()
                    .for_each(|arm| subject.add(self.parts(&arm.pat, "local", &mut Vec::new())));
                self.value(&choice.expr, &subject);
                for arm in &choice.arms {
                    arm.guard.iter().for_each(|(_, guard)| self.consume(guard));
                    self.value(&arm.body, sink);
                }
            }
            Expr::Let(test) => self.test(&test.pat, &test.expr),
            Expr::ForLoop(cycle) => {
                self.test(&cycle.pat, &cycle.expr);
                self.statements(&cycle.body.stmts, nowhere);
            }
            Expr::While(cycle) => {
                self.consume(&cycle.cond);
                self.statements(&cycle.body.stmts, nowhere);
            }
            Expr::Loop(cycle) => self.statements(&cycle.body.stmts, nowhere),
            Expr::Return(exit) => exit.expr.iter().for_each(|value| self.returned(value)),
            Expr::Break(syn::ExprBreak { expr: Some(value), .. })
            | Expr::Yield(syn::ExprYield { expr: Some(value), .. }) => self.consume(value),
            Expr::Closure(closure) => {
                closure.inputs.iter().for_each(|input| _ = self.pattern(input, "local"));
                self.in_closure(|flows| flows.consume(&closure.body));
            }
            Expr::Async(block) => {
                self.in_closure(|flows| flows.statements(&block.block.stmts, &Sink::consumed()))
            }
            _ => {}
        }
    }

    fn statements(&mut self, statements: &[Stmt], sink: &Sink) {
        let nowhere = &Sink::default();
        for (index, statement) in statements.iter().enumerate() {
            let sink_of =
                |semicolon: bool| if index + 1 == statements.len() && !semicolon { sink } else { nowhere };
            match statement {
                Stmt::Expr(expr, semicolon) => self.value(expr, sink_of(semicolon.is_some())),
                Stmt::Macro(call) => self.macro_call(&call.mac, sink_of(call.semi_token.is_some())),
                Stmt::Local(local) => self.let_statement(local),
                Stmt::Item(_) => {}
            }
        }
    }

    fn let_statement(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return drop(self.pattern(&local.pat, "local")) };
        if let Some((_, otherwise)) = &init.diverge {
            self.test(&local.pat, &init.expr);
            return self.value(otherwise, &Sink::default());
        }
        let pairs = match (&local.pat, bare(&init.expr)) {
            (Pat::Tuple(names), Expr::Tuple(values)) if names.elems.len() == values.elems.len() => names
                .elems
                .iter()
                .map(|name| self.parts(name, "local", &mut Vec::new()))
                .zip(&values.elems)
                .collect(),
            (pattern, value) => vec![(self.pattern(pattern, "local"), value)],
        };
        for (mut sink, value) in pairs {
            // Later mentions lead only to the last of a variable's `cfg` alternatives.
            sink.is_consumed |= local.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
            self.value(value, &sink);
        }
    }

    /// A value that decides which code runs, and may be taken apart as well.
    fn test(&mut self, pattern: &Pat, subject: &Expr) {
        let sink = Sink { is_consumed: true, ..self.parts(pattern, "local", &mut Vec::new()) };
        self.value(subject, &sink);
    }

    fn in_closure(&mut self, work: impl FnOnce(&mut Self)) {
        let was = std::mem::replace(&mut self.is_in_closure, true);
        work(self);
        self.is_in_closure = was;
    }

    fn binary(&mut self, binary: &syn::ExprBinary, sink: &Sink) {
        use BinOp::*;
        let sink = match binary.op {
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitXor(_) | BitAnd(_) | BitOr(_) | Shl(_)
            | Shr(_) => sink,
            And(_) | Or(_) | Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => &Sink::consumed(),
            _ => return self.assign(&binary.left, &binary.right),
        };
        self.value(&binary.left, sink);
        self.value(&binary.right, sink);
    }

    fn assign(&mut self, place: &Expr, value: &Expr) {
        let sink = self.place(place, "assignment");
        self.value(value, &sink);
    }

    /// The way into the left side of an assignment. What is written through may be shared, so it is consumed.
    fn place(&mut self, place: &Expr, kind: &'static str) -> Sink {
        match bare(place) {
            Expr::Path(path) => {
                let at = name_position(&path.path);
                self.bindings.skip(at, false);
                let hop = Hop::new(kind, &self.walked.body.tokens[at].text, Some(at));
                Hop { variables: Vec::from_iter(self.meant(at)), ..hop }.into()
            }
            Expr::Field(field) => {
                self.consume(&field.base);
                self.field_sink(member_position(&field.member), kind)
            }
            Expr::Index(index) => {
                self.consume(&index.index);
                self.consume(&index.expr);
                self.holder(&index.expr, kind).through_computed_key()
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                self.consume(expr);
                self.holder(expr, kind)
            }
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                let mut sink = Sink::default();
                elems.iter().for_each(|element| sink.add(self.place(element, "destructure")));
                sink
            }
            Expr::Infer(_) => Sink::default(),
            other => {
                self.consume(other);
                Sink::consumed()
            }
        }
    }

    /// The way into the variable or field that holds what is indexed or dereferenced.
    fn holder(&mut self, expr: &Expr, kind: &'static str) -> Sink {
        match bare(expr) {
            Expr::Path(_) => self.place(expr, kind),
            Expr::Field(field) => self.field_sink(member_position(&field.member), kind),
            _ => Sink::consumed(),
        }
    }

    fn field_sink(&mut self, at: usize, kind: &'static str) -> Sink {
        let edges = Vec::from_iter(self.field_at(at).map(|field| (E::FLOWS_TO, field)));
        Hop { edges, ..Hop::new(kind, &self.walked.body.tokens[at].text, Some(at)) }.into()
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct, sink: &Sink) {
        self.initial_values(literal);
        for field in &literal.fields {
            let into = self.field_sink(member_position(&field.member), "assignment");
            self.value(&field.expr, &into);
        }
        if let Some(rest) = &literal.rest {
            let receiver = sink.hops.iter().find(|hop| !hop.variables.is_empty());
            let hop =
                Hop::new("spread", receiver.map_or("", |hop| &hop.target), receiver.and_then(|hop| hop.at));
            self.value(
                rest,
                &Hop { confidence: "wildcard", variables: sink.variables().collect(), ..hop }.into(),
            );
        }
    }

    fn macro_call(&mut self, call: &syn::Macro, sink: &Sink) {
        let (body, open) = (self.walked.body, position(call.delimiter.span().open()));
        self.take_result(name_position(&call.path), sink);
        let Some(walked) = body.syntax.macro_body(call) else {
            return self.consume_names(open..body.tokens.after(open));
        };
        if walked.is_expansion {
            return self.statements(&walked.statements, sink);
        }
        let sink = if is_named(&call.path, &["vec"]) { sink } else { &Sink::consumed() };
        for statement in walked.statements.iter() {
            match statement {
                // In `name = value` the name is a key.
                Stmt::Expr(Expr::Assign(named), _) if matches!(*named.left, Expr::Path(_)) => {
                    self.value(&named.right, sink)
                }
                Stmt::Expr(argument, _) => self.value(argument, sink),
                _ => {}
            }
        }
        // A width or precision such as `{:width$}` names a variable too.
        let has_width = |&at: &usize| body.tokens[at].text.contains('$');
        (open..body.tokens.after(open)).filter(has_width).for_each(|at| self.consume_names(at..at + 1));
    }
}
