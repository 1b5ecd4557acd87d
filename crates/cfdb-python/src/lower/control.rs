//! Branches, loops, `try` and `match`, and what they do to the names that they bind or test.

use ruff_python_ast as ast;
use ruff_python_ast::{BoolOp, Expr, Pattern, UnaryOp};

use super::scopes::State;
use super::statements::assignment;
use super::{Lowerer, start};
use crate::summary::{Block, DeclKind, ExprId, ExprKind, Flow, FlowId, Home, Stmt, Take};

impl Lowerer<'_> {
    pub(super) fn if_statement(&mut self, statement: &ast::StmtIf, out: &mut Vec<Stmt>) {
        let first = (Some(&*statement.test), &statement.body[..]);
        let others =
            statement.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let (mut ends, was_type_checking) = (Vec::new(), self.is_type_checking);
        self.scope().branches += 1;
        for (test, body) in [first].into_iter().chain(others) {
            let mut otherwise = State { is_dead: true, ..self.scope().state.clone() };
            if let Some(test) = test {
                let (condition, [passed, failed]) = self.condition(test);
                out.extend([Stmt::Test(condition), Stmt::Fork]);
                (self.scope().state, otherwise) = (passed, failed);
                self.is_type_checking |=
                    self.out[condition].kind.name().is_some_and(|it| it == "TYPE_CHECKING");
                self.out
                    .code
                    .mains
                    .extend((self.scopes.len() == 1 && is_main_test(test)).then(|| start(test)));
            }
            out.push(Stmt::Block(Block::Branch, self.block(body)));
            self.is_type_checking = was_type_checking;
            ends.push(std::mem::replace(&mut self.scope().state, otherwise));
        }
        self.scope().branches -= 1;
        self.join(ends);
    }

    pub(super) fn for_statement(&mut self, statement: &ast::StmtFor, out: &mut Vec<Stmt>) {
        let iterable = self.expr(&statement.iter);
        let element = self.taken(Take::Element { is_async: statement.is_async }, iterable);
        let heads = self.start_loop(&statement.body, &statement.target);
        let exhausted = self.scope().state.clone();
        let target = self.target(&statement.target, Some(element), None);
        out.extend([assignment(target, iterable, true), Stmt::Fork]);
        out.push(Stmt::Block(Block::For, self.block(&statement.body)));
        self.end_loop(&heads, exhausted, &statement.orelse, out);
    }

    pub(super) fn while_statement(&mut self, statement: &ast::StmtWhile, out: &mut Vec<Stmt>) {
        let heads = self.start_loop(&statement.body, &statement.test);
        let (test, [passed, mut failed]) = self.condition(&statement.test);
        failed.is_dead |= matches!(self.out[test].kind, ExprKind::Bool(true));
        self.scope().state = passed;
        let body = [Stmt::Test(test), Stmt::Fork].into_iter().chain(self.block(&statement.body)).collect();
        out.push(Stmt::Block(Block::While, body));
        self.end_loop(&heads, failed, &statement.orelse, out);
    }

    /// `break` or `continue`.
    pub(super) fn jump(&mut self, is_continue: bool) {
        let scope = self.scope();
        if let Some(jumps) = scope.loops.last_mut() {
            jumps[usize::from(is_continue)].push(scope.state.clone());
        }
        scope.state.is_dead = true;
    }

    pub(super) fn try_statement(&mut self, statement: &ast::StmtTry, out: &mut Vec<Stmt>) {
        self.scope().branches += 1;
        let before = (self.scope().state.clone(), self.scope().history.len());
        let only_raises = |ast::ExceptHandler::ExceptHandler(handler): &ast::ExceptHandler| {
            matches!(handler.body[..], [ast::Stmt::Raise(_)])
        };
        let failure = (!statement.handlers.is_empty()).then(|| statement.handlers.iter().all(only_raises));
        out.push(Stmt::Block(Block::Try(failure), self.block(&statement.body)));
        let interrupted = self.interrupted(&before);
        out.extend(self.block(&statement.orelse));
        let mut ends = Vec::new();
        for ast::ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            ends.push(std::mem::replace(&mut self.scope().state, interrupted.clone()));
            let class = handler.type_.as_ref().map(|class| self.expr(class));
            let mut body = Vec::from_iter(class.map(Stmt::Class));
            if let Some(name) = &handler.name {
                let value = class.map(|class| self.taken(Take::Instance, class));
                body.push(self.capture(name, value));
            }
            body.extend(self.block(&handler.body));
            out.extend([Stmt::Fork, Stmt::Block(Block::Branch, body)]);
        }
        self.join(ends);
        if !statement.finalbody.is_empty() {
            let (is_dead, interrupted) = (self.scope().state.is_dead, self.interrupted(&before));
            self.join(vec![interrupted]);
            out.extend(self.block(&statement.finalbody));
            self.scope().state.is_dead |= is_dead;
        }
        self.scope().branches -= 1;
    }

    /// A `with` that may swallow an exception ends like a `try` with an empty handler.
    pub(super) fn suppressed(&mut self, body: &[ast::Stmt]) -> Stmt {
        self.scope().branches += 1;
        let before = (self.scope().state.clone(), self.scope().history.len());
        let body = self.block(body);
        let interrupted = self.interrupted(&before);
        self.join(vec![interrupted]);
        self.scope().branches -= 1;
        Stmt::Block(Block::Try(Some(false)), body)
    }

    pub(super) fn match_statement(&mut self, statement: &ast::StmtMatch, out: &mut Vec<Stmt>) {
        let subject = self.expr(&statement.subject);
        out.push(Stmt::Test(subject));
        let (before, mut ends) = (self.scope().state.clone(), Vec::new());
        self.scope().branches += 1;
        for case in &statement.cases {
            let mut body = Vec::new();
            if let Some(class) = self.pattern(&case.pattern, Some(subject), &mut body) {
                self.scope().state = self.narrowed(subject, class, true);
            }
            if let Some(guard) = &case.guard {
                let (test, [passed, _]) = self.condition(guard);
                body.extend([Stmt::Test(test), Stmt::Fork]);
                self.scope().state = passed;
            }
            body.extend(self.block(&case.body));
            out.extend((!case.pattern.is_irrefutable()).then_some(Stmt::Fork));
            out.push(Stmt::Block(Block::Branch, body));
            ends.push(std::mem::replace(&mut self.scope().state, before.clone()));
        }
        self.scope().branches -= 1;
        self.join(ends);
    }

    /// Lowers a test, and gives the states in which it is true and false.
    pub(super) fn condition(&mut self, test: &Expr) -> (ExprId, [State; 2]) {
        let lowered = match test {
            Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => self.nested(|this| {
                let (operand, [passed, failed]) = this.condition(&unary.operand);
                (this.add(ExprKind::Unary { operator: "not".into(), operand }, start(test)), [failed, passed])
            }),
            Expr::BoolOp(logical) => self.nested(|this| this.logical(logical)),
            _ => None,
        };
        lowered.unwrap_or_else(|| {
            let test = self.expr(test);
            let states = match self.out[test].kind.call() {
                Some((callee, [subject, class])) if self.is_builtin(callee, "isinstance") => {
                    let (subject, class) = (subject.value, class.value);
                    [true, false].map(|is_instance| self.narrowed(subject, class, is_instance))
                }
                _ => [(); 2].map(|()| self.scope().state.clone()),
            };
            (test, states)
        })
    }

    /// `and` or `or`, with the states in which it is true and false.
    pub(super) fn logical(&mut self, logical: &ast::ExprBoolOp) -> (ExprId, [State; 2]) {
        let (is_or, mut operands, mut settled) = (logical.op == BoolOp::Or, Vec::new(), Vec::new());
        for operand in &logical.values {
            let (operand, [passed, failed]) = self.condition(operand);
            let (done, going_on) = if is_or { (passed, failed) } else { (failed, passed) };
            operands.push(operand);
            settled.push(done);
            self.scope().state = going_on;
        }
        let (going_on, settled) = (self.scope().state.clone(), self.merged(settled));
        let last = crate::summary::Aside(logical.values.last().map(super::span).unwrap_or_default());
        let expr = self.add(ExprKind::Logical { is_or, operands: operands.into(), last }, start(logical));
        (expr, if is_or { [settled, going_on] } else { [going_on, settled] })
    }

    /// Goes on from the present state or any of the others.
    pub(super) fn join(&mut self, mut others: Vec<State>) {
        others.push(std::mem::take(&mut self.scope().state));
        self.scope().state = self.merged(others);
    }

    fn merged(&mut self, mut states: Vec<State>) -> State {
        let is_dead = states.iter().all(|state| state.is_dead);
        states.retain(|state| state.is_dead == is_dead);
        let slots = states.iter().map(|state| state.flows.len()).max().unwrap_or(0);
        let flows = (0..slots).map(|slot| match states[0].get(slot) {
            first if states.iter().all(|state| state.get(slot) == first) => first,
            _ => self.either(states.iter().map(|state| state.get(slot)).collect()),
        });
        State { flows: flows.collect(), is_dead }
    }

    fn either(&mut self, mut flows: Vec<FlowId>) -> FlowId {
        flows.dedup();
        // What has both passed and failed one test is as it was before.
        while let [.., a, b] = flows[..]
            && let Flow::Narrowed { of, class, .. } = self.out[a]
            && matches!(self.out[b], Flow::Narrowed { of: other, class: same, .. } if other == of && same == class)
        {
            flows.truncate(flows.len() - 2);
            flows.push(of);
            flows.dedup();
        }
        if let [only] = flows[..] { only } else { self.out.add(Flow::Either(flows)) }
    }

    /// The state at any point since an earlier one, which comes with the length of the history then.
    fn interrupted(&mut self, (before, count): &(State, usize)) -> State {
        let mut state = before.clone();
        for at in *count..self.scope().history.len() {
            let (slot, flow) = self.scope().history[at];
            state.set(slot, self.either(vec![state.get(slot), flow]));
        }
        state
    }

    fn narrowed(&mut self, subject: ExprId, class: ExprId, is_instance: bool) -> State {
        let mut state = self.scope().state.clone();
        let path = match self.out[subject].kind {
            ExprKind::Walrus { target, .. } => match self.out[target].kind {
                ExprKind::Target(decl) => Some(self.out[decl].name.to_string()),
                _ => None,
            },
            _ => self.dotted(subject),
        };
        if let Some(slot) = path.and_then(|path| self.narrowable(&path)) {
            state.set(slot, self.out.add(Flow::Narrowed { of: state.get(slot), class, is_instance }));
        }
        state
    }

    /// Gives each name that a loop binds a flow to which the loop's end is added later.
    fn start_loop(&mut self, body: &[ast::Stmt], head: &Expr) -> Vec<(usize, FlowId)> {
        let names =
            [self.bound_names(body, false), self.bound_in([head])].into_iter().flat_map(|it| it.names);
        let mut slots: Vec<usize> = names.filter_map(|(name, _)| self.scope().slot(&name)).collect();
        slots.sort();
        slots.dedup();
        self.scope().loops.push(Default::default());
        self.scope().branches += 1;
        let heads = slots.into_iter().map(|slot| {
            let entry = self.scope().state.get(slot);
            let head = self.out.add(Flow::Either(vec![entry]));
            self.scope().state.set(slot, head);
            (slot, head)
        });
        heads.collect()
    }

    fn end_loop(
        &mut self,
        heads: &[(usize, FlowId)],
        done: State,
        orelse: &[ast::Stmt],
        out: &mut Vec<Stmt>,
    ) {
        let [breaks, mut turns] = self.scope().loops.pop().unwrap_or_default();
        turns.push(std::mem::replace(&mut self.scope().state, done));
        for &(slot, head) in heads {
            if let Flow::Either(flows) = &mut self.out[head] {
                flows.extend(turns.iter().filter(|turn| !turn.is_dead).map(|turn| turn.get(slot)));
            }
        }
        out.extend(self.block(orelse));
        self.scope().branches -= 1;
        self.join(breaks);
    }

    /// Binds a pattern's names to the parts of a value. Gives the class that it tests for, if any.
    fn pattern(&mut self, pattern: &Pattern, value: Option<ExprId>, out: &mut Vec<Stmt>) -> Option<ExprId> {
        let inner = |this: &mut Self, patterns: &[Pattern], value: Option<ExprId>, out: &mut Vec<Stmt>| {
            patterns.iter().for_each(|pattern| _ = this.nested(|this| this.pattern(pattern, value, out)));
        };
        match pattern {
            Pattern::MatchValue(pattern) => out.push(Stmt::Test(self.expr(&pattern.value))),
            Pattern::MatchSingleton(_) => {}
            Pattern::MatchSequence(sequence) => {
                let element = value.map(|value| self.taken(Take::Element { is_async: false }, value));
                inner(self, &sequence.patterns, element, out);
            }
            Pattern::MatchOr(either) => inner(self, &either.patterns, value, out),
            Pattern::MatchMapping(mapping) => {
                mapping.keys.iter().for_each(|key| out.push(Stmt::Test(self.expr(key))));
                inner(self, &mapping.patterns, None, out);
                out.extend(mapping.rest.as_ref().map(|name| self.capture(name, None)));
            }
            Pattern::MatchStar(star) => out.extend(star.name.as_ref().map(|name| self.capture(name, None))),
            Pattern::MatchAs(named) => {
                let class =
                    named.pattern.as_ref().and_then(|it| self.nested(|this| this.pattern(it, value, out))?);
                let value = class.map(|class| self.taken(Take::Instance, class)).or(value);
                out.extend(named.name.as_ref().map(|name| self.capture(name, value)));
                return class;
            }
            Pattern::MatchClass(pattern) => {
                let class = self.expr(&pattern.cls);
                let object = self.taken(Take::Instance, class);
                out.push(Stmt::Class(class));
                inner(self, &pattern.arguments.patterns, None, out);
                for keyword in &pattern.arguments.keywords {
                    let (name, flow) = (keyword.attr.as_str().into(), FlowId::UNSET);
                    let member = ExprKind::Attribute { object, name, is_stored: false, flow };
                    let member = self.add(member, start(&keyword.attr));
                    out.push(Stmt::Test(member));
                    inner(self, std::slice::from_ref(&keyword.pattern), Some(member), out);
                }
                return Some(class);
            }
        }
        None
    }

    fn capture(&mut self, name: &ast::Identifier, value: Option<ExprId>) -> Stmt {
        let decl = self.declare(name, start(name), DeclKind::Variable { value, home: Home::Local });
        Stmt::Bind(self.add(ExprKind::Target(decl), start(name)))
    }
}

/// `__name__ == "__main__"`, either way round.
fn is_main_test(test: &Expr) -> bool {
    let Expr::Compare(compare) = test else { return false };
    let sides = || [&*compare.left].into_iter().chain(&compare.comparators);
    compare.ops[..] == [ast::CmpOp::Eq]
        && sides().any(|side| matches!(side, Expr::Name(name) if name.id.as_str() == "__name__"))
        && sides().any(|side| matches!(side, Expr::StringLiteral(text) if text.value.to_str() == "__main__"))
}
