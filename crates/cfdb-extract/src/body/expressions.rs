//! How a language tells a [`Body`] of its variables, expressions and statements.

use std::ops::Range;

use cfdb_core::Id;

use super::Body;
use super::rows::{Call, Entry, Expr, ExprId, Fallback, Kind, LiteralKind, Outcome, Slot, VarId, Variable};

/// How many variables, wrappers and branches are followed for one value.
pub(super) const MAX_STEPS: usize = 64;

impl Body<'_> {
    /// Declares a variable in the item that is being walked.
    pub fn declare(&mut self, name: &str, at: usize) -> VarId {
        self.add_variable(name, at, false, None)
    }

    /// Declares a parameter. Those of an item have a `Param` node; those of a closure do not.
    pub fn declare_param(&mut self, name: &str, at: usize, node: Option<Id>) -> VarId {
        self.add_variable(name, at, true, node)
    }

    /// Notes that a variable is used in a way that no expression shows.
    pub fn consume(&mut self, variable: VarId) {
        if let Some(variable) = self.variables.get_mut(variable.index()) {
            variable.is_consumed = true;
        }
    }

    /// A mention of a variable, to read or to assign it.
    pub fn variable(&mut self, at: usize, variable: VarId) -> ExprId {
        self.push(at, || Kind::Variable(variable))
    }

    /// A name or a path that stands for these items. A constant has the id of its value's `literal`.
    pub fn path(&mut self, at: usize, name: &str, targets: &[Id], literal: Option<Id>) -> ExprId {
        self.push(at, || Kind::Path { name: name.to_owned(), targets: targets.to_vec(), literal })
    }

    /// `object.name`, which is not called. `fields` are the workspace's; `None` if the object's type is unknown.
    pub fn member(&mut self, at: usize, object: ExprId, name: &str, fields: Option<&[Id]>) -> ExprId {
        let (is_unknown, fields) = (fields.is_none(), fields.unwrap_or_default());
        let id =
            self.push(at, || Kind::Member { name: name.to_owned(), fields: fields.to_vec(), is_unknown });
        self.place(object, Slot::Object(id));
        id
    }

    pub fn index(&mut self, at: usize, object: ExprId, index: ExprId) -> ExprId {
        let id = self.push(at, || Kind::Index { object, index });
        self.place(object, Slot::Object(id));
        self.place(index, Slot::Key);
        id
    }

    /// A call, at its callee's name. `describe` runs only if the expressions are kept.
    pub fn call(&mut self, at: usize, site: Id, describe: impl FnOnce() -> Call) -> ExprId {
        self.site(site);
        if !self.keeps_expressions {
            return ExprId::default();
        }
        let (call, id, failure) = (describe(), ExprId(self.exprs.len() as u32), self.around.failure);
        call.receiver.into_iter().for_each(|receiver| self.place(receiver, Slot::Passed(id, None)));
        for (position, argument) in call.arguments.iter().enumerate() {
            self.place(argument.value, Slot::Passed(id, Some(position)));
        }
        self.push(at, || Kind::Call(Box::new(call), failure))
    }

    /// Says what the code after a call does with its failure, where a language returns its errors.
    pub fn settle(&mut self, call: ExprId, outcome: Outcome) {
        if let Some(Expr { kind: Kind::Call(_, failure), .. }) = self.exprs.get_mut(call.index()) {
            failure.get_or_insert(outcome);
        }
    }

    /// `text` gives a string's value, or a number as written. A template's `substitutions` flow into it.
    pub fn literal(
        &mut self,
        at: usize,
        kind: LiteralKind,
        text: impl FnOnce() -> String,
        substitutions: &[ExprId],
    ) -> ExprId {
        self.holding(at, substitutions, || Kind::Literal(kind, text()))
    }

    /// A literal that has no node, such as `true`.
    pub fn keyword(&mut self, at: usize) -> ExprId {
        self.push(at, || Kind::Keyword)
    }

    /// A function without a name, whose code was walked after [`Body::enter_closure`].
    pub fn closure(&mut self, at: usize) -> ExprId {
        self.push(at, || Kind::Closure)
    }

    /// A list, a tuple or a set. A comprehension has one element.
    pub fn array(&mut self, at: usize, elements: &[ExprId]) -> ExprId {
        self.holding(at, elements, || Kind::Array(elements.to_vec()))
    }

    /// A dictionary or a struct. An entry with neither key nor field is a [`Body::spread`], or has an unknown key.
    pub fn object(&mut self, at: usize, entries: Vec<Entry>) -> ExprId {
        let id = ExprId(self.exprs.len() as u32);
        for (position, entry) in entries.iter().enumerate() {
            entry.key.into_iter().for_each(|key| self.place(key, Slot::Key));
            self.place(entry.value, Slot::Entry(id, position));
        }
        self.push(at, || Kind::Object(entries))
    }

    /// What has its operand's value: an `await`, a cast, a borrow or a dereference. Parentheses need no row.
    pub fn same(&mut self, at: usize, operand: ExprId) -> ExprId {
        self.holding(at, &[operand], || Kind::Same(operand))
    }

    /// What has the value of one of its operands, as a conditional expression does.
    pub fn either(&mut self, at: usize, operands: &[ExprId]) -> ExprId {
        self.holding(at, operands, || Kind::Either(operands.to_vec()))
    }

    /// What is made from its operands, as by arithmetic or by slicing.
    pub fn computed(&mut self, at: usize, operands: &[ExprId]) -> ExprId {
        self.holding(at, operands, || Kind::Computed)
    }

    /// A comparison, or a `case`.
    pub fn compared(&mut self, at: usize, operands: &[ExprId]) -> ExprId {
        operands.iter().for_each(|&operand| self.place(operand, Slot::Compared));
        self.other(at)
    }

    /// `*x` or `**x` in a literal. In a call, it is an [`super::Argument`] that `is_spread`.
    pub fn spread(&mut self, at: usize, operand: ExprId) -> ExprId {
        self.place(operand, Slot::Spread);
        self.push(at, || Kind::Spread(operand))
    }

    pub fn other(&mut self, at: usize) -> ExprId {
        self.push(at, || Kind::Other)
    }

    /// Gives a value to a variable, a member, an index or a path. It may be called again for `a = b = value`.
    pub fn assign(&mut self, target: ExprId, value: ExprId) {
        self.assign_all(&[target], value, false);
    }

    /// Gives each target a part of a value, as a pattern or a loop does.
    pub fn destructure(&mut self, targets: &[ExprId], value: ExprId) {
        self.assign_all(targets, value, true);
    }

    /// `at` is the keyword that returns or yields it.
    pub fn returned(&mut self, at: usize, value: ExprId) {
        self.place(value, Slot::Returned(at));
    }

    /// An expression that is a statement.
    pub fn discard(&mut self, value: ExprId) {
        self.place(value, Slot::Discarded);
    }

    /// Notes the `default`, written at `span`, that stands in for the value of `subject` if that is missing.
    pub fn fallback(&mut self, subject: ExprId, default: ExprId, span: Range<usize>) {
        if let Some((key, fields)) = self.keeps_expressions.then(|| self.key_of(subject)).flatten() {
            self.fallbacks.push(Fallback { key, fields, default, span, is_initial: false });
        }
    }

    /// As [`Body::fallback`], for a value that is known by a name. One that `is_initial` fills a new struct.
    pub fn default_for(
        &mut self,
        key: &str,
        fields: &[Id],
        default: ExprId,
        span: Range<usize>,
        is_initial: bool,
    ) {
        if self.keeps_expressions {
            self.fallbacks.push(Fallback {
                key: key.to_owned(),
                fields: fields.to_vec(),
                default,
                span,
                is_initial,
            });
        }
    }

    pub(super) fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        (0..).map(ExprId).zip(&self.exprs)
    }

    /// An expression without its casts and the like.
    pub(super) fn bare(&self, mut id: ExprId) -> ExprId {
        while let Kind::Same(operand) = self.expr(id).kind {
            id = operand;
        }
        id
    }

    /// An expression, seen also through variables that are assigned once.
    pub(super) fn constant(&self, id: ExprId) -> ExprId {
        let mut id = self.bare(id);
        for _ in 0..MAX_STEPS {
            let Kind::Variable(variable) = self.expr(id).kind else { break };
            let Variable { values, is_param: false, .. } = &self.variables[variable.index()] else { break };
            let [Some(value)] = values[..] else { break };
            id = self.bare(value);
        }
        id
    }

    fn add_variable(&mut self, name: &str, at: usize, is_param: bool, param: Option<Id>) -> VarId {
        self.local_name(name);
        let (id, host) = (VarId(self.variables.len() as u32), self.around.host);
        if self.keeps_expressions {
            let (name, values) = (name.to_owned(), Vec::new());
            self.variables.push(Variable { name, at, host, is_param, param, is_consumed: false, values });
        }
        id
    }

    fn assign_all(&mut self, added: &[ExprId], value: ExprId, is_destructured: bool) {
        if !self.keeps_expressions {
            return;
        }
        for &target in added {
            self.place(target, Slot::Written);
            if let Kind::Variable(variable) = self.expr(target).kind {
                self.variables[variable.index()].values.push((!is_destructured).then_some(value));
            }
        }
        match &mut self.exprs[value.index()].slot {
            Slot::Assigned { targets, .. } => targets.extend(added),
            slot => *slot = Slot::Assigned { targets: added.to_vec(), is_destructured },
        }
    }

    fn holding(&mut self, at: usize, operands: &[ExprId], kind: impl FnOnce() -> Kind) -> ExprId {
        let id = self.push(at, kind);
        operands.iter().for_each(|&operand| self.place(operand, Slot::Inner(id)));
        id
    }

    fn push(&mut self, at: usize, kind: impl FnOnce() -> Kind) -> ExprId {
        let id = ExprId(self.exprs.len() as u32);
        if self.keeps_expressions {
            self.exprs.push(Expr { kind: kind(), at, host: self.around.host, slot: Slot::Consumed });
        }
        id
    }

    fn place(&mut self, id: ExprId, slot: Slot) {
        if let Some(expr) = self.exprs.get_mut(id.index()) {
            expr.slot = slot;
        }
    }
}
