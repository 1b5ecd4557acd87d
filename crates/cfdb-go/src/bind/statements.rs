//! Statements, and what they say of errors and defaults.

use cfdb_core::Layer;
use cfdb_core::schema::{Construct, OperationKind};
use cfdb_extract::body::Outcome;
use cfdb_extract::nesting::Nesting;

use super::ty::Ty;
use super::uses::TEXT_LIMIT;
use super::variables::Place;
use super::{Binder, Usage, Value};
use crate::syntax::{Block, Case, Expr, ExprKind, For, If, RangeLoop, Stmt, Switch};

impl Binder<'_> {
    pub(super) fn statements(&mut self, stmts: &[Stmt]) {
        stmts.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Expr(expr) => {
                let value = self.expr(expr, Usage::Operand);
                self.body.discard(value.expr);
            }
            Stmt::Later(keyword, expr) => {
                let value = match &expr.bare().kind {
                    ExprKind::Call { callee, args, has_spread } => {
                        self.call(callee.bare(), args, *has_spread, keyword)
                    }
                    _ => self.expr(expr, Usage::Operand),
                };
                self.body.discard(value.expr);
            }
            Stmt::Send(channel, value) => {
                self.expr(channel, Usage::Operand);
                self.expr(value, Usage::Value);
            }
            Stmt::Assign { left, operator: operator @ ("=" | ":="), right, .. } => {
                self.assign(
                    &Vec::from_iter(left.iter().map(|target| Place::of(target, *operator == ":="))),
                    right,
                    None,
                );
            }
            Stmt::Assign { left, operator, at, right } => self.update(left, operator, *at, right),
            Stmt::Decls(decls) => self.local_declarations(decls),
            Stmt::Return(at, values) => self.return_statement(*at, values),
            Stmt::Jump(label) => label.iter().for_each(|label| self.body.local_name(&label.text)),
            Stmt::Block(block) => self.block(block),
            Stmt::If(stmt) => self.scoped(|this| this.if_statement(stmt)),
            Stmt::For(stmt) => self.scoped(|this| this.for_loop(stmt)),
            Stmt::Range(stmt) => self.scoped(|this| this.range_loop(stmt)),
            Stmt::Switch(stmt) => self.scoped(|this| this.switch(stmt)),
        }
    }

    fn block(&mut self, block: &Block) {
        self.scoped(|this| this.statements(&block.stmts));
    }

    /// `a += b` or `a++`.
    fn update(&mut self, left: &[Expr], operator: &'static str, at: usize, right: &[Expr]) {
        let targets = Vec::from_iter(left.iter().map(|target| self.expr(target, Usage::Written)));
        let values = Vec::from_iter(right.iter().map(|value| self.expr(value, Usage::Operand)));
        let Some(target) = targets.first() else { return };
        match values.first() {
            Some(value) => {
                self.operation(at, OperationKind::Binary, operator, &[&target.ty, &value.ty], &target.ty);
                let sum = self.body.computed(at, &[value.expr]);
                self.body.assign(target.expr, sum);
            }
            None => self.operation(at, OperationKind::Unary, operator, &[&target.ty], &target.ty),
        }
        if let Some(local) = left[0].name().and_then(|name| self.local(&name.text)) {
            self.cx.locals[local].value.text = None;
        }
    }

    fn return_statement(&mut self, at: usize, values: &[Expr]) {
        for value in values {
            let value = self.expr(value, Usage::Value);
            self.body.returned(at, value.expr);
            self.follow_store((!self.cx.is_in_closure).then_some(self.host.id), &value);
        }
        for &variable in self.cx.named_results.iter().filter(|_| values.is_empty()) {
            let result = self.body.variable(at, variable);
            self.body.returned(at, result);
        }
    }

    fn if_statement(&mut self, stmt: &If) {
        stmt.init.iter().for_each(|init| self.statement(init));
        self.body.branch();
        self.expr(&stmt.condition, Usage::Operand);
        let wants_flow = self.body.wants(Layer::Flow);
        if wants_flow {
            self.note_checked_error(stmt);
        }
        let outer = self.body.enter(Construct::Branch);
        match self.default_in(stmt).filter(|_| wants_flow) {
            Some((target, default)) => {
                let value = self.expr(default, Usage::Value);
                if let Some(target) = self.store(Place::Existing(target), value.clone(), None) {
                    self.body.assign(target, value.expr);
                    self.body.fallback(target, value.expr, default.span.range());
                }
            }
            None => self.block(&stmt.then),
        }
        stmt.otherwise.iter().for_each(|otherwise| self.statement(otherwise));
        self.body.leave(outer);
    }

    /// In `if err != nil { … }`, the block says what becomes of the failure of the call that gave `err`.
    fn note_checked_error(&mut self, stmt: &If) {
        let Some((subject, operator, _)) =
            comparison(&stmt.condition).filter(|(_, _, other)| other.is("nil"))
        else {
            return;
        };
        let Some(name) = subject.name() else { return };
        let Some(call) = self.local(&name.text).and_then(|at| self.cx.locals[at].call) else { return };
        let spells = |value: &Expr| {
            cfdb_extract::names_in(&self.source.text[value.span.range()]).iter().any(|it| name.text == *it)
        };
        let outcome = match &stmt.then.stmts[..] {
            _ if operator != "!=" => Outcome::Handled,
            [Stmt::Return(_, values)] if values.is_empty() && !self.cx.named_results.is_empty() => {
                Outcome::Propagated
            }
            [Stmt::Return(_, values)] if values.iter().any(spells) => Outcome::Propagated,
            [Stmt::Expr(Expr { kind: ExprKind::Call { callee, .. }, .. })] if is_fatal(callee) => {
                Outcome::Unwrapped
            }
            _ => Outcome::Handled,
        };
        self.body.settle(call, outcome);
    }

    /// The `a` and the `b` of `if a == "" { a = b }`, or of the like with `0` or `nil`.
    fn default_in<'s>(&self, stmt: &'s If) -> Option<(&'s Expr, &'s Expr)> {
        let (subject, "==", other) = comparison(&stmt.condition)? else { return None };
        let [Stmt::Assign { left, operator: "=", right, .. }] = &stmt.then.stmts[..] else { return None };
        let ([target], [default]) = (&left[..], &right[..]) else { return None };
        let text = |expr: &Expr| self.source.render(expr.span.range(), TEXT_LIMIT);
        (matches!(text(other).as_str(), "\"\"" | "0" | "nil") && text(subject) == text(target))
            .then_some((target, default))
    }

    fn for_loop(&mut self, stmt: &For) {
        stmt.init.iter().for_each(|init| self.statement(init));
        self.body.branch();
        let outer = if stmt.post.is_some() {
            self.body.enter(Construct::Loop)
        } else {
            self.body.enter_with(Nesting::inside_while)
        };
        stmt.condition.iter().for_each(|condition| _ = self.expr(condition, Usage::Operand));
        stmt.post.iter().for_each(|post| self.statement(post));
        self.block(&stmt.body);
        self.body.leave(outer);
    }

    fn range_loop(&mut self, stmt: &RangeLoop) {
        let over = self.expr(&stmt.over, Usage::Operand);
        let types = self.contents(&over.ty).into_iter().chain(std::iter::repeat(Ty::Unknown));
        self.body.branch();
        let outer = self.body.enter(Construct::Loop);
        let places = stmt.left.iter().map(|target| Place::of(target, stmt.declares)).zip(types);
        let targets = Vec::from_iter(
            places.filter_map(|(place, ty)| self.store(place, Value { ty, ..Value::default() }, None)),
        );
        if !targets.is_empty() {
            self.body.destructure(&targets, over.expr);
        }
        self.block(&stmt.body);
        self.body.leave(outer);
    }

    fn switch(&mut self, stmt: &Switch) {
        stmt.init.iter().for_each(|init| self.statement(init));
        let (name, tag) = match &stmt.tag {
            Some(Stmt::Expr(tag)) => (None, Some(tag)),
            Some(Stmt::Assign { left, operator: ":=", right, .. })
                if left.len() == 1 && right.len() == 1 && left[0].name().is_some() =>
            {
                (left[0].name(), right.first())
            }
            other => {
                other.iter().for_each(|other| self.statement(other));
                (None, None)
            }
        };
        let is_on_types = tag.is_some_and(|tag| matches!(tag.bare().kind, ExprKind::Assert(_, None)));
        let subject = tag.map(|tag| self.expr(tag, Usage::Operand)).unwrap_or_default();
        let narrowed = name.and_then(|name| {
            let target = self.store(Place::Declared(name), subject.clone(), None)?;
            self.body.assign(target, subject.expr);
            self.local(&name.text)
        });
        let outer = self.body.enter(Construct::Branch);
        for case in &stmt.cases {
            self.scoped(|this| this.case(case, is_on_types, narrowed.map(|local| (local, &subject.ty))));
        }
        self.body.leave(outer);
    }

    /// `narrowed` is the variable of a type switch, with the type that it has where a case gives it none.
    fn case(&mut self, case: &Case, is_on_types: bool, narrowed: Option<(usize, &Ty)>) {
        if !case.values.is_empty() || case.communication.is_some() {
            self.body.branch();
        }
        let usage = if is_on_types { Usage::Type("cast") } else { Usage::Operand };
        let values = Vec::from_iter(case.values.iter().map(|value| self.expr(value, usage)));
        if let Some(first) = case.values.first() {
            self.body.compared(first.span.start(), &Vec::from_iter(values.iter().map(|value| value.expr)));
        }
        if let Some((local, widest)) = narrowed {
            self.cx.locals[local].value.ty = match &values[..] {
                [only] if only.is_type => only.ty.clone(),
                _ => widest.clone(),
            };
        }
        case.communication.iter().for_each(|stmt| self.statement(stmt));
        self.statements(&case.body);
    }
}

fn comparison(expr: &Expr) -> Option<(&Expr, &'static str, &Expr)> {
    let ExprKind::Binary(left, rest) = &expr.bare().kind else { return None };
    let [right] = &rest[..] else { return None };
    matches!(right.operator, "==" | "!=").then_some((left, right.operator, &right.value))
}

/// Whether a callee is, by custom, one that ends the program or the test.
fn is_fatal(callee: &Expr) -> bool {
    callee.is("panic")
        || matches!(&callee.kind, ExprKind::Selector(_, name) if ["Fatal", "Panic", "Exit"].iter().any(|it| name.text.starts_with(it)))
}
