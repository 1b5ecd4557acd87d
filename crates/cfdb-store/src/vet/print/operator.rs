//! Operators.

use super::Printer;
use crate::engine::ROW;
use crate::vet::syntax::{Expr, Kind, Op};
use crate::vet::types::Ty;

impl<'a> Printer<'a> {
    pub(super) fn operator(&mut self, op: Op, expr: &'a Expr) -> String {
        let args = &expr.args[..];
        let shared = || args.iter().fold(Ty::Unknown, |ty, arg| ty.join(&arg.ty));
        let wanted = match (op, &expr.ty) {
            (Op::In, _) => return self.membership(expr),
            (Op::Regex, _) => {
                return format!("{} =~ {}", self.typed(&args[0], &Ty::Str), self.regex(&args[1]));
            }
            (Op::Sum(_), Ty::Str | Ty::Unknown) => return self.joined_strings(expr),
            (Op::Sum(_), Ty::List(_)) => return self.joined_lists(&args[0], &args[1], &expr.ty),
            (Op::Or | Op::Xor | Op::And | Op::Not, _) => Some(Ty::Bool),
            (Op::StartsWith | Op::EndsWith | Op::Contains, _) => Some(Ty::Str),
            (Op::Eq | Op::Ne | Op::Order(_) | Op::IsNull | Op::IsNotNull, _) => Some(shared()),
            (Op::Sum(_), Ty::Interval) => Some(shared()),
            _ if args.iter().any(|arg| arg.ty.is_time()) => None,
            (_, number) => Some(number.clone()),
        };
        // In the engine's grammar, the tests of strings and lists bind more tightly than arithmetic.
        let floor = if op.precedence() == Op::In.precedence() { u8::MAX } else { op.precedence() };
        let chains = |first: &Expr| {
            matches!(
                (op, &first.kind),
                (Op::Sum(_), Kind::Op(Op::Sum(_))) | (Op::Product(_), Kind::Op(Op::Product(_)))
            )
        };
        let operand = |(at, arg): (usize, &'a Expr)| match &arg.ty {
            Ty::Edge if arg.var().is_some() => format!("id({})", self.expr(arg)),
            own => {
                self.comparable(arg, wanted.as_ref().unwrap_or(own), floor - u8::from(at == 0 && chains(arg)))
            }
        };
        let operands: Vec<String> = args.iter().enumerate().map(operand).collect();
        match (op, &operands[..]) {
            (Op::Not | Op::Negate, [only]) => format!("{} {only}", op.text()),
            (Op::IsNull | Op::IsNotNull, [only]) => format!("{only} {}", op.text()),
            // In the engine, no string contains the empty one.
            (Op::Contains, [text, part]) if args[1].as_str() == Some("") => {
                format!("{text} STARTS WITH {part}")
            }
            (Op::Contains, [text, part]) if args[1].literal().is_none() => {
                format!("({text} CONTAINS {part} OR {text} STARTS WITH {part})")
            }
            // The engine works out an arm of a `CASE` for every row, even for one that the arm guards against.
            (Op::Product("/" | "%"), [number, divisor])
                if self.is_in_case && args[1].literal().is_none_or(|value| value.as_f64() == Some(0.0)) =>
            {
                format!("{number} {} (CASE WHEN {divisor} <> 0 THEN {divisor} END)", op.text())
            }
            _ => operands.join(&format!(" {} ", op.text())),
        }
    }

    /// A value to be compared. The engine fails on whole nodes or gets them wrong, so their rows stand in.
    pub(super) fn comparable(&mut self, expr: &'a Expr, wanted: &Ty, floor: u8) -> String {
        let is_node = |ty: &Ty| matches!(ty, Ty::Node(_));
        match &expr.ty {
            Ty::Node(_) => format!("{}.{ROW}", self.operand(expr, u8::MAX)),
            own if is_node(&own.element()) && expr.kind == Kind::List => {
                let rows = expr.args.iter().map(|node| self.comparable(node, &own.element(), 0));
                format!("[{}]", rows.collect::<Vec<_>>().join(", "))
            }
            own if is_node(&own.element()) => format!("properties({}, '{ROW}')", self.expr(expr)),
            _ if is_node(wanted) => self.typed(expr, &Ty::Int),
            _ if is_node(&wanted.element()) => self.typed(expr, &Ty::Int.list()),
            _ => self.typed_above(expr, wanted, floor),
        }
    }

    /// Notes that only rows for which a condition is true go on, so that NULL is as good as false in it.
    pub(super) fn note_filter(&mut self, condition: &'a Expr) {
        match condition.kind {
            Kind::Op(Op::And | Op::Or) => condition.args.iter().for_each(|part| self.note_filter(part)),
            Kind::Op(Op::In) => self.filters.push(condition),
            _ => {}
        }
    }

    /// The engine's `IN` is false where a NULL in the list might be the value, and NULL for a NULL in no list.
    fn membership(&mut self, expr: &'a Expr) -> String {
        let (member, list) = (&expr.args[0], &expr.args[1]);
        let element = member.ty.clone().join(&list.ty.element());
        let value = self.comparable(member, &element, u8::MAX);
        let values = self.comparable(list, &element.clone().list(), u8::MAX);
        let mut text = format!("{value} IN {values}");
        if self.filters.iter().any(|filter| std::ptr::eq(*filter, expr)) {
            return text;
        }
        if self.nulls(list).element {
            let stand_in = if matches!(element, Ty::Node(_)) { Ty::Int } else { element };
            let holds_null = self.holds_null(&values, &stand_in);
            text = format!("({text} OR (CASE WHEN NOT {holds_null} THEN false END = true))");
        }
        if self.nulls(member).value && (list.kind != Kind::List || list.args.is_empty()) {
            text = format!("({text} AND size({values}) > 0)");
        }
        text
    }

    /// The engine's `+` takes a NULL for an empty string.
    fn joined_strings(&mut self, sum: &'a Expr) -> String {
        let (mut parts, mut rest) = (Vec::new(), sum);
        while rest.kind == sum.kind && rest.ty == sum.ty {
            parts.push(&rest.args[1]);
            rest = &rest.args[0];
        }
        parts.push(rest);
        let texts: Vec<String> = parts.iter().rev().map(|part| self.converted(part, &Ty::Str)).collect();
        let nullable = parts.iter().rev().zip(&texts).filter(|(part, _)| self.nulls(part).value);
        nullable.fold(texts.join(" + "), |text, (_, part)| format!("constant_or_null({text}, {part})"))
    }

    fn joined_lists(&mut self, left: &'a Expr, right: &'a Expr, ty: &Ty) -> String {
        let is_element = |operand: &Expr| !operand.ty.fits(ty);
        let (function, list, other, wanted) = match (is_element(left), is_element(right)) {
            (true, _) => ("list_prepend", right, left, ty.element()),
            (_, true) => ("list_append", left, right, ty.element()),
            _ => ("list_concat", left, right, ty.clone()),
        };
        format!("{function}({}, {})", self.typed(list, ty), self.typed(other, &wanted))
    }
}
