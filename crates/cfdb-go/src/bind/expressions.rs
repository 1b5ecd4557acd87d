//! The type and the value of an expression.

use std::rc::Rc;

use cfdb_core::schema::{Construct, OperationKind};
use cfdb_extract::body::LiteralKind;
use smol_str::{SmolStr, format_smolstr};

use super::ty::{BOOL, INT, Named, Ty};
use super::uses::Use;
use super::{Binder, Kind, Usage, Value};
use crate::syntax::{DeclKind, Expr, ExprKind, Operand};

/// A longer string is no path and no name.
const MAX_TEXT: usize = 2000;

impl Binder<'_> {
    pub(super) fn expr(&mut self, expr: &Expr, usage: Usage) -> Value {
        self.depth += 1;
        let value = self.value(expr.bare(), usage);
        self.depth -= 1;
        value
    }

    pub(super) fn ty(&mut self, expr: &Expr, context: &'static str) -> Ty {
        self.expr(expr, Usage::Type(context)).ty
    }

    /// The type of one of the several values that one expression gives.
    pub(super) fn part(&mut self, expr: &Expr, ty: &Ty, position: usize) -> Ty {
        let is_call = matches!(expr.bare().kind, ExprKind::Call { .. });
        Ty::either(ty.alternatives().iter().map(|ty| match ty {
            Ty::Tuple(all) => all.get(position).cloned().unwrap_or_default(),
            _ if is_call || position == 0 => ty.clone(),
            _ => BOOL,
        }))
    }

    /// `object[operands]` for a name: a generic type or function with its arguments, or an element.
    pub(super) fn indexed_name(&mut self, used: &Use<'_>, operands: &[Expr], usage: Usage) -> Value {
        let object = self.mention(used, if matches!(usage, Usage::Type(_)) { usage } else { Usage::Operand });
        let alias = used
            .meaning
            .symbols
            .first()
            .filter(|it| matches!(it.decl().kind, DeclKind::Type { is_alias: true, .. }));
        if !object.is_type && used.meaning.kind != Kind::Function {
            return self.element(object, operands);
        }
        let args = self.type_arguments(operands);
        let ty = match alias {
            Some(alias) => object.ty.substituted(&self.declared(alias).generic.params, &args),
            None => Ty::either(Vec::from_iter(object.ty.alternatives().iter().map(|ty| match ty {
                Ty::Named(named) => {
                    Ty::Named(Rc::new(Named { origin: named.origin.clone(), args: args.clone() }))
                }
                Ty::Func(signature) => self.instantiated(signature, &args, None),
                _ => Ty::Unknown,
            }))),
        };
        Value { ty, ..object }
    }

    pub(super) fn type_arguments(&mut self, operands: &[Expr]) -> Vec<Ty> {
        operands.iter().map(|operand| self.ty(operand, "generic")).collect()
    }

    /// The types of the keys and the elements that a loop or an index takes from a value.
    pub(super) fn contents(&mut self, ty: &Ty) -> [Ty; 2] {
        let inner = match self.underlying(ty) {
            Ty::Pointer(array) => self.underlying(&array),
            inner => inner,
        };
        match &inner {
            Ty::Slice(element) | Ty::Array(element) => [INT, Ty::clone(element)],
            Ty::Map(both) => both.as_ref().clone(),
            Ty::Chan(element) => [Ty::clone(element), Ty::Unknown],
            Ty::Basic("string") => [INT, Ty::Basic("rune")],
            Ty::Basic(_) => [ty.clone(), Ty::Unknown],
            Ty::Func(iterator) => match iterator.params.first().map(|it| self.underlying(it)) {
                Some(Ty::Func(yields)) => {
                    [0, 1].map(|place| yields.params.get(place).cloned().unwrap_or_default())
                }
                _ => Default::default(),
            },
            _ => [(); 2].map(|()| self.part_of_unknown(&inner)),
        }
    }

    fn value(&mut self, expr: &Expr, usage: Usage) -> Value {
        if let Some(used) = self.resolve(expr) {
            return self.mention(&used, usage);
        }
        let at = expr.span.start();
        match &expr.kind {
            ExprKind::String(text) => {
                let literal = self.body.literal(at, LiteralKind::String, || text.to_string(), &[]);
                Value { text: Some(text.clone()), ..Value::new(Ty::Basic("string"), literal) }
            }
            ExprKind::Number(text) => Value::new(
                number_type(text),
                self.body.literal(at, LiteralKind::Number, || text.to_string(), &[]),
            ),
            ExprKind::Char => Value::new(Ty::Basic("rune"), self.body.keyword(at)),
            ExprKind::Composite(ty, elements) => {
                let ty = ty.as_ref().map(|ty| self.ty(ty, "")).unwrap_or_default();
                self.composite(at, ty, elements)
            }
            ExprKind::Closure(signature, block) => self.closure(at, signature, block, "", None),
            ExprKind::Call { callee, args, has_spread } => self.call(callee.bare(), args, *has_spread, ""),
            ExprKind::Index(object, operands) => match self.resolve(object.bare()) {
                Some(used) => self.indexed_name(&used, operands, usage),
                None => {
                    let object = self.expr(object, Usage::Operand);
                    self.element(object, operands)
                }
            },
            ExprKind::Slice(object, bounds) => self.sliced(at, object, bounds),
            ExprKind::Assert(operand, ty) => {
                let operand = self.expr(operand, Usage::Operand);
                let Some(written) = ty else { return operand };
                let ty = self.ty(written, "cast");
                self.operation(written.span.start(), OperationKind::Cast, ".()", &[&operand.ty], &ty);
                Value { ty, expr: self.body.same(at, operand.expr), ..operand }
            }
            ExprKind::Unary(operator, operand) => self.unary(at, operator, operand, usage),
            ExprKind::Binary(first, rest) => self.binary(first, rest, usage),
            _ => {
                let ty = self.type_literal(expr, if let Usage::Type(context) = usage { context } else { "" });
                Value { is_type: true, ..self.plain(at, ty) }
            }
        }
    }

    fn element(&mut self, object: Value, operands: &[Expr]) -> Value {
        let indexes = Vec::from_iter(operands.iter().map(|operand| self.expr(operand, Usage::Operand)));
        let (Some(first), Some(index)) = (operands.first(), indexes.first()) else { return object };
        let ty = match self.contents(&object.ty) {
            _ if matches!(self.underlying(&object.ty), Ty::Basic("string")) => Ty::Basic("byte"),
            // An absent package's generic function may have been given the workspace's types.
            _ if indexes.iter().any(|index| index.is_type) => Ty::Unknown,
            [_, element] => element,
        };
        let bracket = self
            .source
            .text
            .get(..first.span.start())
            .filter(|_| !self.cx.is_quiet)
            .and_then(|it| it.rfind('['));
        self.operation(
            bracket.unwrap_or_default(),
            OperationKind::Index,
            "[]",
            &[&object.ty, &index.ty],
            &ty,
        );
        Value::new(ty, self.body.index(first.span.start(), object.expr, index.expr))
    }

    fn sliced(&mut self, at: usize, object: &Expr, bounds: &[Expr]) -> Value {
        let end = object.span.end();
        let object = self.expr(object, Usage::Operand);
        bounds.iter().for_each(|bound| _ = self.expr(bound, Usage::Operand));
        let ty = match self.underlying(&object.ty) {
            Ty::Array(_) | Ty::Pointer(_) => Ty::Slice(self.contents(&object.ty)[1].clone().into()),
            _ => object.ty.clone(),
        };
        self.operation(end, OperationKind::Index, "[:]", &[&object.ty], &ty);
        Value::new(ty, self.body.computed(at, &[object.expr]))
    }

    fn unary(&mut self, at: usize, operator: &'static str, operand: &Expr, usage: Usage) -> Value {
        let is_in_type = matches!(usage, Usage::Type(_)) && matches!(operator, "*" | "~");
        let operand = self.expr(operand, if is_in_type { usage } else { Usage::Operand });
        let ty =
            match operator {
                "*" if operand.is_type => return Value { ty: operand.ty.clone().pointer(), ..operand },
                "~" => return operand,
                "&" => Ty::either(operand.ty.alternatives().iter().cloned().map(Ty::pointer)),
                "*" => Ty::either(Vec::from_iter(operand.ty.alternatives().iter().map(|ty| {
                    match self.underlying(ty) {
                        Ty::Pointer(target) => Ty::clone(&target),
                        other => self.part_of_unknown(&other),
                    }
                }))),
                "<-" => self.contents(&operand.ty)[0].clone(),
                _ => operand.ty.clone(),
            };
        self.operation(at, OperationKind::Unary, operator, &[&operand.ty], &ty);
        match operator {
            "&" | "*" => Value { ty, expr: self.body.same(at, operand.expr), ..operand },
            "!" => self.plain(at, ty),
            _ => Value::new(ty, self.body.computed(at, &[operand.expr])),
        }
    }

    fn binary(&mut self, first: &Expr, rest: &[Operand], usage: Usage) -> Value {
        let is_union = matches!(usage, Usage::Type(_)) && rest.iter().all(|operand| operand.operator == "|");
        let usage = if is_union { usage } else { Usage::Operand };
        let (mut left, mut is_literal) = (self.expr(first, usage), is_literal(first));
        for Operand { operator, at, value } in rest {
            let is_logical = matches!(*operator, "&&" | "||");
            let outer = is_logical.then(|| self.body.enter(Construct::Branch));
            let right = self.expr(value, usage);
            outer.into_iter().for_each(|outer| self.body.leave(outer));
            if left.is_type {
                left.ty = Ty::either([left.ty, right.ty]);
                continue;
            }
            let is_comparison = matches!(*operator, "==" | "!=" | "<" | "<=" | ">" | ">=");
            // A constant takes the type of the other side, but the count of a shift gives none.
            let takes_right = match (&left.ty, &right.ty) {
                _ if matches!(*operator, "<<" | ">>") => false,
                (Ty::Basic(_), Ty::Basic(_)) => is_literal,
                (Ty::Basic(_), _) => true,
                (left, right) => matches!((left, right), (Ty::Unknown | Ty::Foreign(_), Ty::Named(_))),
            };
            let ty =
                if is_comparison { BOOL } else { if takes_right { &right.ty } else { &left.ty }.clone() };
            self.operation(*at, OperationKind::Binary, operator, &[&left.ty, &right.ty], &ty);
            let operands = [left.expr, right.expr];
            let expr = if is_logical {
                self.body.branch();
                self.body.other(*at)
            } else if is_comparison {
                self.body.compared(*at, &operands)
            } else {
                self.body.computed(*at, &operands)
            };
            let text = if *operator == "+" { concatenated(left.text, right.text) } else { None };
            (left, is_literal) =
                (Value { text, ..Value::new(ty, expr) }, is_literal && self::is_literal(value));
        }
        left
    }
}

fn concatenated(left: Option<SmolStr>, right: Option<SmolStr>) -> Option<SmolStr> {
    let is_any_known = left.is_some() || right.is_some();
    let [left, right] = [&left, &right].map(|text| text.as_deref().unwrap_or("${}"));
    (is_any_known && left.len() + right.len() <= MAX_TEXT).then(|| format_smolstr!("{left}{right}"))
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr.bare().kind, ExprKind::Number(_) | ExprKind::Char | ExprKind::String(_))
}

fn number_type(text: &str) -> Ty {
    let marks: &[char] =
        if text.starts_with("0x") || text.starts_with("0X") { &['.', 'p', 'P'] } else { &['.', 'e', 'E'] };
    Ty::Basic(if text.ends_with('i') {
        "complex128"
    } else if text.contains(marks) {
        "float64"
    } else {
        "int"
    })
}
