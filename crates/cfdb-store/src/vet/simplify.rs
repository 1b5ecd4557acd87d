//! Drops the conditions that parameters turn off. In a new process, the engine takes longer to parse one
//! than to run a small query.

use super::bind::is_partial;
use super::syntax::{Clause, Expr, Kind, Op, Query, VarId};

pub(super) fn simplify(query: &mut Query) {
    for clause in query.branches.iter_mut().flatten() {
        let Clause::Match(inner) = clause else { continue };
        let nodes: Vec<VarId> = inner.nodes().map(|node| node.variable.id).collect();
        for condition in inner.conditions.iter_mut().filter(|it| it.kind == Kind::Op(Op::Or)) {
            let mut open = condition.args.iter().filter(|part| !is_flag(part, false));
            if let (Some(only), None) = (open.next(), open.next()) {
                *condition = only.clone();
            }
        }
        inner.conditions.retain(|condition| !always_holds(condition, &nodes));
    }
}

/// Whether a condition is true wherever these nodes are matched.
fn always_holds(condition: &Expr, nodes: &[VarId]) -> bool {
    match (&condition.kind, &condition.args[..]) {
        (Kind::Op(Op::Or), parts) => parts.iter().any(|part| always_holds(part, nodes)),
        (Kind::Op(Op::StartsWith), [text, start]) => {
            let is_of_node = || text.args[0].var().is_some_and(|node| nodes.contains(&node));
            start.as_str() == Some("")
                && matches!(text.kind, Kind::Attribute(_))
                && is_of_node()
                && !is_partial(text)
        }
        _ => is_flag(condition, true),
    }
}

fn is_flag(expr: &Expr, flag: bool) -> bool {
    expr.literal().is_some_and(|value| *value == flag)
}
