//! Walks parsed SQL. sqlparser's walk is compiled anew for each type of visitor, and is very large, so all go through one.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Query, Select, Statement, Visit, Visitor};

/// Only the methods that `Shared` passes on are called.
pub(super) fn walk(node: &impl Visit, visitor: &mut dyn Visitor<Break = ()>) {
    let _ = node.visit(&mut Shared(visitor));
}

/// The expression, and each one inside it.
pub(super) fn each_part(expr: &Expr, action: impl FnMut(&Expr)) {
    walk(expr, &mut Parts(action));
}

struct Shared<'a>(&'a mut dyn Visitor<Break = ()>);

macro_rules! pass_on {
    ($($method:ident($node:ty)),*) => {$(
        fn $method(&mut self, node: &$node) -> ControlFlow<()> {
            self.0.$method(node)
        }
    )*};
}

impl Visitor for Shared<'_> {
    type Break = ();

    pass_on!(pre_visit_statement(Statement), post_visit_statement(Statement));
    pass_on!(pre_visit_query(Query), post_visit_query(Query));
    pass_on!(pre_visit_select(Select), post_visit_select(Select));
    pass_on!(pre_visit_expr(Expr));
}

struct Parts<F>(F);

impl<F: FnMut(&Expr)> Visitor for Parts<F> {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        self.0(expr);
        ControlFlow::Continue(())
    }
}
