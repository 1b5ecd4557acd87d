//! Functions over lists that read the variable of one around them, which the engine cannot do.
//!
//! Each function of such a nest runs over numbers instead. A number holds the position in the function's own
//! list and in each list around it, so the function can look up every variable by itself.

use super::Printer;
use super::lambda::{aligned, lambda_of};
use super::typed::as_test;
use crate::vet::Problem;
use crate::vet::syntax::{Expr, Kind, VarId};
use crate::vet::types::Ty;

/// Each position is one digit of the number, in this base.
const BASE: u64 = 1 << 16;
const DEEPEST: usize = 3;

const HINT: &str = "`UNWIND` the outer list, and `collect` the results";

/// The functions around the expression being written.
#[derive(Clone, Default)]
pub(super) struct Nest<'a> {
    /// Each one's variable and list, from the outermost.
    levels: Vec<(VarId, &'a Expr)>,
    /// The number that holds their positions.
    number: String,
}

/// A function as it runs over numbers.
pub(super) struct ByPosition {
    pub positions: String,
    /// The variable that runs through them.
    pub name: String,
    pub body: String,
    /// The element that a number stands for.
    pub element: String,
}

impl<'a> Printer<'a> {
    /// Writes a function if it is part of such a nest.
    pub(super) fn by_position(&mut self, expr: &'a Expr) -> Option<ByPosition> {
        let (list, bindings, body) = lambda_of(expr)?;
        if self.nest.levels.is_empty() && !reads_outwards(expr) {
            return None;
        }
        if self.nest.levels.len() == DEEPEST {
            let message = format!("more than {DEEPEST} functions over lists read each other's variables");
            self.problems.push(Problem::fatal("too_large", expr.span.clone(), message).hint(HINT));
            return None;
        }
        if list.any(|part| part.is_aggregate() || part.subquery().is_some()) {
            let message = "this list cannot be worked out where one function reads the variable of another";
            let hint = "make it a column of a `WITH` first";
            self.problems.push(Problem::fatal("unsupported", list.span.clone(), message).hint(hint));
        }
        self.lambdas.extend([Some(expr), None]);

        let size = format!("size({})", self.typed(list, &list.ty.element().list()));
        let positions = match &self.nest.levels[..] {
            [] => format!("range(1, {size})"),
            // The cast fails if a position would not fit in its digit.
            _ => format!("range({0} * {BASE} + 1, {0} * {BASE} + CAST({size} AS INT16))", self.nest.number),
        };

        let (outer, name) = (self.nest.clone(), self.fresh_name());
        let levels = [&outer.levels[..], &[(bindings[0].id, list)]].concat();
        let names: Vec<String> = levels.iter().map(|(id, _)| self.names[*id].clone()).collect();
        self.inside(|printer| printer.enter(&levels, &aligned(&name, &Ty::Int)));
        let wanted = if expr.is_call("list_transform") { &body.ty } else { &Ty::Bool };
        let (body, element) =
            (self.inside(|printer| printer.typed_above(body, wanted, 0)), self.names[bindings[0].id].clone());
        levels.iter().zip(names).for_each(|((id, _), name)| self.names[*id] = name);
        self.nest = outer;
        Some(ByPosition { positions, name, body, element })
    }

    /// `list_reduce` cannot run over positions.
    pub(super) fn check_reduction(&mut self, expr: &Expr) {
        let is_outer = |part: &Expr| self.nest.levels.iter().any(|(id, _)| part.var() == Some(*id));
        let reads_outer = lambda_of(expr).is_some_and(|(.., body)| body.any(is_outer));
        if reads_outer || reads_outwards(expr) {
            let message = "`list_reduce` cannot share a variable with another function over a list";
            self.problems.push(Problem::fatal("unsupported", expr.span.clone(), message).hint(HINT));
        }
    }

    /// Makes each level's variable stand for its element, as the number gives it.
    fn enter(&mut self, levels: &[(VarId, &'a Expr)], number: &str) {
        self.nest = Nest::default();
        for (level, (id, list)) in levels.iter().enumerate() {
            let source = self.typed(list, &list.ty.element().list());
            let below = BASE.pow((levels.len() - 1 - level) as u32);
            let own = if below == 1 { number.to_owned() } else { format!("({number} / {below})") };
            let at = if level == 0 { own.clone() } else { format!("{own} % {BASE}") };
            self.names[*id] = as_test(format!("list_extract({source}, {at})"), &list.ty.element());
            self.nest = Nest { levels: levels[..=level].to_vec(), number: own };
        }
    }
}

/// Whether a function in the body of this one reads the variable of a function around it.
fn reads_outwards(expr: &Expr) -> bool {
    let Some((_, bindings, body)) = lambda_of(expr) else { return false };
    let is_own = |part: &Expr| matches!(part.kind, Kind::Var(id) if bindings.iter().any(|own| own.id == id));
    // A function that runs over positions reads its list in its body.
    let reads_own = |inner: &Expr| {
        lambda_of(inner)
            .is_some_and(|(list, _, body)| body.any(is_own) || (list.any(is_own) && reads_outwards(inner)))
    };
    body.any(reads_own)
}
