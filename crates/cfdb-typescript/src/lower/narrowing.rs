//! Notes which mentions stand where `x instanceof C` or `isC(x)` is known to hold.

use super::{Lowering, peel};
use crate::summary::{ExprId, ExprKind, Narrowing, Tables};
use crate::syntax::Node;

/// Only the innermost conditions are kept in mind.
const MAX_ASSUMED: usize = 8;

impl Lowering<'_> {
    /// Remembers that `node` may be a test of a name.
    pub(super) fn note_test(&mut self, node: Node<'_>, subject: ExprId, test: ExprId) {
        if matches!(self.out[subject].kind, ExprKind::Name { .. }) {
            self.tests.insert(node.index, Narrowing { subject, test });
        }
    }

    /// Lowers what runs only if an already lowered condition is true.
    pub(super) fn assuming<T>(&mut self, condition: Node<'_>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.assumed.len();
        self.assume(condition, true);
        let result = lower(self);
        self.assumed.truncate(known);
        result
    }

    /// Takes a condition to have this value, until the block around it ends.
    pub(super) fn assume(&mut self, condition: Node<'_>, value: bool) {
        let condition = peel(condition);
        match (condition.operator(), value) {
            ("&&", true) | ("||", false) => {
                condition.children().for_each(|operand| self.assume(operand, value))
            }
            ("!", _) => condition.children().for_each(|operand| self.assume(operand, !value)),
            (_, true) => self.assumed.extend(self.tests.get(&condition.index)),
            (_, false) => {}
        }
    }

    pub(super) fn narrow(&mut self, mention: ExprId) {
        let name = self.out.last_name(mention);
        let recent = self.assumed.iter().rev().take(MAX_ASSUMED);
        let applying: Vec<_> =
            recent.filter(|known| self.out.last_name(known.subject) == name).copied().collect();
        self.out.narrowed.extend(applying.into_iter().map(|narrowing| (mention, narrowing)));
    }
}
