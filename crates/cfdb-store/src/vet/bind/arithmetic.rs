//! The types of `+`, `-`, `*`, `/`, `%` and `^`, and of casts.

use super::{Binder, Context};
use crate::vet::syntax::{Expr, Kind, Op};
use crate::vet::types::Ty;
use crate::vet::{Problem, limits};

/// The names that `CAST` knows. Every whole number has 64 bits, and so has every float.
const CASTS: [(&str, Ty); 7] = [
    ("STRING", Ty::Str),
    ("INT INTEGER INT8 INT16 INT32 INT64 INT128 UINT8 UINT16 UINT32 UINT64", Ty::Int),
    ("DOUBLE FLOAT FLOAT4 FLOAT8 REAL", Ty::Float),
    ("BOOL BOOLEAN", Ty::Bool),
    ("DATE", Ty::Date),
    ("TIMESTAMP", Ty::Timestamp),
    ("INTERVAL DURATION", Ty::Interval),
];

impl Binder<'_> {
    pub(super) fn arithmetic(&mut self, expr: &mut Expr, op: Op, wanted: &Ty, context: Context) -> Ty {
        let mut ty = if op == Op::Sum("+") { wanted.clone() } else { Ty::Float };
        let mut operands: Vec<&mut Expr> = expr.args.iter_mut().collect();
        operands.sort_by_key(|operand| matches!(operand.kind, Kind::Param(_)));
        for operand in operands {
            self.expr(operand, &ty, context);
            ty = operand.ty.clone().join(&ty);
        }
        let has = |test: fn(&Ty) -> bool| expr.args.iter().any(|operand| test(&operand.ty));
        match op {
            Op::Sum("+") if has(|ty| matches!(ty, Ty::List(_))) => self.joined_lists(&mut expr.args),
            Op::Sum("+") if has(|ty| *ty == Ty::Str) => {
                expr.args.iter().for_each(|operand| self.check_printable(operand));
                if let [Some(a), Some(b)] = [expr.args[0].as_str(), expr.args[1].as_str()] {
                    *expr = Expr::constant([a, b].concat(), &expr.span);
                }
                Ty::Str
            }
            Op::Sum("+") if !has(|ty| *ty != Ty::Unknown) => Ty::Unknown,
            _ if has(Ty::is_time) => self.times(expr, op),
            _ => self.numbers(expr, op),
        }
    }

    pub(super) fn cast(&mut self, expr: &mut Expr, context: Context) -> Ty {
        self.expr(&mut expr.args[0], &Ty::Unknown, context);
        let Kind::Cast(target) = &expr.kind else { return Ty::Unknown };
        let base = target.trim_end_matches("[]");
        let Some((_, ty)) = CASTS.into_iter().find(|(names, _)| names.split(' ').any(|name| name == base))
        else {
            let problem =
                Problem::fatal("type_mismatch", expr.span.clone(), format!("unknown type `{target}`"));
            self.report(
                problem.hint("the types are STRING, INT64, DOUBLE, BOOLEAN, DATE, TIMESTAMP and INTERVAL"),
            );
            return Ty::Unknown;
        };
        if ty == Ty::Str || !expr.args[0].ty.labels().is_empty() {
            self.check_printable(&expr.args[0]);
        }
        target.matches("[]").take(limits::NESTING).fold(ty, |ty, _| ty.list())
    }

    /// As text, a node would show the engine's own ids, and a float deep in a value would lose digits.
    pub(super) fn check_printable(&mut self, expr: &Expr) {
        let hint = if expr.ty.holds(|ty| matches!(ty, Ty::Node(_) | Ty::Edge | Ty::Path(_))) {
            "use one of a node's attributes"
        } else if expr.ty.holds(|ty| *ty == Ty::Float) && ![Ty::Float, Ty::Float.list()].contains(&expr.ty) {
            "convert the numbers in it one by one, with `toString`"
        } else {
            return;
        };
        let message = format!("{} cannot be converted", expr.ty.describe());
        self.report(Problem::fatal("type_mismatch", expr.span.clone(), message).hint(hint));
    }

    /// Two lists, or a list and an element.
    fn joined_lists(&mut self, operands: &mut [Expr]) -> Ty {
        let depth = operands.iter().map(|operand| operand.ty.depth()).max().unwrap_or(0);
        let is_list = |ty: &Ty| ty.depth() == depth || *ty == Ty::Unknown || *ty == Ty::Unknown.list();
        let as_list = |ty: &Ty| if is_list(ty) { ty.clone() } else { ty.clone().list() };
        let mut types: Vec<Ty> = operands.iter().map(|operand| as_list(&operand.ty)).collect();
        types.sort_by_key(|ty| std::cmp::Reverse(ty.depth()));
        let ty = types.iter().fold(Ty::Unknown, Ty::join);
        for operand in operands {
            let wanted = if is_list(&operand.ty) { ty.clone() } else { ty.element() };
            self.check_type(operand, &wanted);
        }
        ty
    }

    fn times(&mut self, expr: &Expr, op: Op) -> Ty {
        use Ty::{Date, Int, Interval, Timestamp};
        match (op, &Vec::from_iter(expr.args.iter().map(|operand| &operand.ty))[..]) {
            (Op::Sum("-"), [Date, Date]) => Int,
            (Op::Sum("-"), [Date | Timestamp, Date | Timestamp]) | (Op::Product("/"), [Interval, Int]) => {
                Interval
            }
            (Op::Sum(_), [time @ Date, Int] | [time @ (Date | Timestamp | Interval), Interval])
            | (Op::Sum("+"), [Int, time @ Date] | [Interval, time @ (Date | Timestamp)]) => (*time).clone(),
            (_, types) => {
                let types = Vec::from_iter(types.iter().map(|ty| ty.describe())).join(" and ");
                let message = format!("`{}` does not take {types}", op.text());
                self.report(Problem::fatal("type_mismatch", expr.span.clone(), message));
                Ty::Unknown
            }
        }
    }

    fn numbers(&mut self, expr: &mut Expr, op: Op) -> Ty {
        expr.args.iter_mut().for_each(|operand| self.check_type(operand, &Ty::Float));
        let is_float = op == Op::Power || expr.args.iter().any(|operand| operand.ty == Ty::Float);
        let folded = match (op, expr.args[0].as_int(), expr.args.get(1).and_then(Expr::as_int)) {
            (Op::Negate, Some(a), _) => a.checked_neg(),
            (Op::Sum("+"), Some(a), Some(b)) => a.checked_add(b),
            (Op::Sum("-"), Some(a), Some(b)) => a.checked_sub(b),
            (Op::Product("*"), Some(a), Some(b)) => a.checked_mul(b),
            _ => None,
        };
        if let Some(number) = folded {
            *expr = Expr::constant(number, &expr.span);
        }
        if is_float { Ty::Float } else { Ty::Int }
    }
}
