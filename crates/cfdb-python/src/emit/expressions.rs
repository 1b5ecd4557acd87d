//! The walk over expressions, which tells the kit's table of each.

use cfdb_core::Layer;
use cfdb_core::schema::{Construct, OperationKind};
use cfdb_extract::body::{self, Entry, LiteralKind};
use cfdb_extract::nesting::Operation;

use super::Emitter;
use super::mentions::Slot;
use crate::check::Ty;
use crate::summary::{Comprehension, DeclId, ExprId, ExprKind};

/// The operators, as strings that outlive a summary.
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>", "+=", "-=", "*=", "/=", "//=", "%=", "**=", "@=",
    "&=", "|=", "^=", "<<=", ">>=", "==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in", "not", "~", "[]",
    "await", "raise",
];

impl Emitter<'_> {
    pub(super) fn expr(&mut self, id: ExprId, slot: Slot) -> body::ExprId {
        let (expr, is_type) = (&self.summary[id], matches!(slot, Slot::Type(_)));
        let (at, element) = (*expr.at as usize, if is_type { slot } else { Slot::Passed });
        match &expr.kind {
            ExprKind::Name { .. } | ExprKind::Attribute { .. } | ExprKind::Reflected(_) => {
                self.mention(id, slot)
            }
            ExprKind::Target(decl) => self.target(*decl),
            ExprKind::Call { callee, args } => self.call(id, *callee, args),
            ExprKind::Super { written: inner, .. } | ExprKind::Quoted(inner) => self.expr(*inner, slot),
            ExprKind::Subscript { object, index } if is_type => {
                self.expr(*object, slot);
                self.expr(*index, Slot::Type("generic"));
                self.body.other(at)
            }
            ExprKind::Subscript { object, index } => {
                let operands = [self.expr(*object, Slot::Plain), self.expr(*index, Slot::Passed)];
                self.dynamic_import(id);
                self.operation(OperationKind::Index, "[]", *expr.at, &[*object, *index], Some(id));
                self.body.index(at, operands[0], operands[1])
            }
            ExprKind::Slice(bounds) => {
                self.exprs(bounds, Slot::Plain);
                self.body.other(at)
            }
            ExprKind::String(text) => self.body.literal(at, LiteralKind::String, || text.to_string(), &[]),
            ExprKind::Number(text) => self.body.literal(at, LiteralKind::Number, || text.to_string(), &[]),
            ExprKind::Template { text, fields } => {
                let fields = self.exprs(fields, Slot::Plain);
                let kind = if fields.is_empty() { LiteralKind::String } else { LiteralKind::Template };
                self.body.literal(at, kind, || text.to_string(), &fields)
            }
            ExprKind::Bytes | ExprKind::Bool(_) | ExprKind::None => self.body.keyword(at),
            ExprKind::Collection(_, elements) => {
                let elements = self.exprs(elements, if slot == Slot::Written { slot } else { element });
                self.body.array(at, &elements)
            }
            ExprKind::Dict(entries) => {
                let entries = entries.iter().map(|&(key, value)| self.entry(key, value)).collect();
                self.body.object(at, entries)
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(at, comprehension),
            ExprKind::Lambda { params, result } => self.lambda(at, params, *result, slot),
            ExprKind::Binary { operator, left, right } => {
                let left_slot = if operator.ends_with('=') { Slot::Updated } else { element };
                let operands = [self.expr(*left, left_slot), self.expr(*right, element)];
                if !is_type {
                    self.operation(OperationKind::Binary, operator, *expr.at, &[*left, *right], Some(id));
                }
                self.body.computed(at, &operands)
            }
            ExprKind::Unary { operator, operand } => {
                let value = self.expr(*operand, Slot::Plain);
                self.operation(OperationKind::Unary, operator, *expr.at, &[*operand], Some(id));
                if operator == "not" { self.body.other(at) } else { self.body.computed(at, &[value]) }
            }
            ExprKind::Compare { operator, operands } => {
                let values = self.exprs(operands, Slot::Plain);
                self.operation(OperationKind::Binary, operator, *expr.at, operands, Some(id));
                self.body.compared(at, &values)
            }
            ExprKind::Logical { is_or, operands, last } => {
                let mut values = self.exprs(&operands[..operands.len().min(1)], slot.of_branch());
                values.extend(operands.iter().skip(1).map(|&operand| self.alternative(operand, slot)));
                (1..operands.len()).for_each(|_| self.body.branch());
                if let (true, [subject, default], [_, written]) = (is_or, &values[..], &operands[..])
                    && matches!(self.summary[*written].kind, ExprKind::String(_) | ExprKind::Number(_))
                {
                    self.body.fallback(*subject, *default, last.range());
                }
                self.body.either(at, &values)
            }
            ExprKind::Conditional { test, then, otherwise } => {
                self.expr(*test, Slot::Plain);
                self.body.branch();
                let values = [*then, *otherwise].map(|value| self.alternative(value, slot));
                self.body.either(at, &values)
            }
            ExprKind::Await(operand) => {
                let value = self.expr(*operand, Slot::Plain);
                self.operation(OperationKind::Await, "await", *expr.at, &[*operand], Some(id));
                self.body.same(at, value)
            }
            ExprKind::Yield(value) => {
                if let Some(value) = value.map(|value| self.expr(value, Slot::Passed)) {
                    self.body.returned(at, value);
                }
                self.body.other(at)
            }
            ExprKind::Starred(operand) => {
                let value = self.expr(*operand, element);
                self.body.spread(at, value)
            }
            ExprKind::Walrus { target, value } => {
                let (value, written) = (self.expr(*value, Slot::Passed), self.expr(*target, Slot::Written));
                self.body.assign(written, value);
                match self.summary[*target].kind {
                    ExprKind::Target(decl) if self.summary[decl].node.is_none() => self.target(decl),
                    _ => self.body.other(at),
                }
            }
            ExprKind::Taken(..) | ExprKind::Module | ExprKind::Unknown => self.body.other(at),
        }
    }

    pub(super) fn operation(
        &mut self,
        kind: OperationKind,
        operator: &str,
        at: u32,
        operands: &[ExprId],
        result: Option<ExprId>,
    ) {
        if !self.body.wants(Layer::Operations) {
            return;
        }
        let program = self.program;
        let types: Vec<_> =
            operands.iter().chain(&result).map(|&it| self.checker.type_of(self.at(it))).collect();
        let mut texts: Vec<String> = types.iter().map(|ty| self.type_text(ty)).collect();
        let result_type = result.and_then(|_| texts.pop()).unwrap_or_default();
        // A library's class is a node only if the base layer has used it.
        let classes = types.iter().flat_map(|ty| ty.parts()).filter_map(Ty::declaration);
        let types = classes.filter_map(|class| program.node_id(class)).collect();
        let operator = OPERATORS.iter().find(|known| **known == operator).unwrap_or(&"");
        self.body.operation(
            at as usize,
            Operation { operator, operand_types: texts, result_type, types, ..Operation::new(kind) },
        );
    }

    fn exprs(&mut self, exprs: &[ExprId], slot: Slot) -> Vec<body::ExprId> {
        exprs.iter().map(|&expr| self.expr(expr, slot)).collect()
    }

    /// An operand that may not be evaluated.
    fn alternative(&mut self, operand: ExprId, slot: Slot) -> body::ExprId {
        let outer = self.body.enter(Construct::Branch);
        let value = self.expr(operand, slot.of_branch());
        self.body.leave(outer);
        value
    }

    fn entry(&mut self, key: Option<ExprId>, written: ExprId) -> Entry {
        let (key, value) = (key.map(|key| self.expr(key, Slot::Passed)), self.expr(written, Slot::Passed));
        let value =
            if key.is_some() { value } else { self.body.spread(*self.summary[written].at as usize, value) };
        Entry { key, field: None, value }
    }

    fn comprehension(&mut self, at: usize, comprehension: &Comprehension) -> body::ExprId {
        let (first, rest) = comprehension.clauses.split_at(comprehension.clauses.len().min(1));
        self.statements(first);
        let outer = self.body.enter(Construct::Loop);
        self.statements(rest);
        let parts: Vec<ExprId> = comprehension.key.into_iter().chain([comprehension.element]).collect();
        let parts = self.exprs(&parts, Slot::Passed);
        self.body.leave(outer);
        self.body.array(at, &parts)
    }

    fn lambda(&mut self, at: usize, params: &[DeclId], result: ExprId, slot: Slot) -> body::ExprId {
        self.params(params);
        let (callee, is_bound) = self.passed_to(slot);
        let outer = self.body.enter_closure(false, &callee);
        let _inner =
            self.body.enter_with(|nesting| if is_bound { nesting.clone() } else { nesting.unbound() });
        let was_import_time = std::mem::take(&mut self.is_import_time);
        let result = self.expr(result, Slot::Passed);
        self.body.returned(at, result);
        self.is_import_time = was_import_time;
        self.body.leave(outer);
        self.body.closure(at)
    }
}
