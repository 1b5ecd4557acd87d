//! Finds the names that a stretch of code binds, before it is lowered.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{ExceptHandler, Expr, ExprContext, Pattern, Stmt};
use smol_str::SmolStr;

use super::{Lowerer, MAX_DEPTH};

#[derive(Default)]
pub(super) struct Bound {
    /// Each with whether a `def` or a `class` binds it. A name may be there several times.
    pub names: Vec<(SmolStr, bool)>,
    pub globals: Vec<SmolStr>,
    pub nonlocals: Vec<SmolStr>,
}

struct Finder {
    bound: Bound,
    has_walrus: bool,
    /// It also takes the names that inner functions declare `global`.
    is_module: bool,
    is_in_inner_scope: bool,
    depth: usize,
}

impl Lowerer<'_> {
    pub(super) fn bound_names(&self, body: &[Stmt], is_module: bool) -> Bound {
        let mut finder = self.finder(is_module);
        finder.visit_body(body);
        finder.bound
    }

    /// The names that targets bind, or else the `:=` in any other expressions.
    pub(super) fn bound_in<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Bound {
        let mut finder = self.finder(false);
        exprs.into_iter().for_each(|expr| finder.visit_expr(expr));
        finder.bound
    }

    fn finder(&self, is_module: bool) -> Finder {
        let (bound, has_walrus) = (Bound::default(), self.has_walrus);
        Finder { bound, has_walrus, is_module, is_in_inner_scope: false, depth: self.depth }
    }
}

impl Finder {
    fn add(&mut self, name: &str, is_definition: bool) {
        if !self.is_in_inner_scope {
            self.bound.names.push((name.into(), is_definition));
        }
    }

    fn deeper(&mut self, walk: impl FnOnce(&mut Self)) {
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            walk(self);
            self.depth -= 1;
        }
    }

    fn definition(&mut self, name: &str, body: &[Stmt]) {
        self.add(name, true);
        if self.is_module {
            let outer = std::mem::replace(&mut self.is_in_inner_scope, true);
            self.deeper(|this| this.visit_body(body));
            self.is_in_inner_scope = outer;
        }
    }
}

impl<'a> Visitor<'a> for Finder {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(def) => self.definition(&def.name, &def.body),
            Stmt::ClassDef(def) => self.definition(&def.name, &def.body),
            Stmt::Global(global) => {
                let names = global.names.iter().map(|name| SmolStr::new(name.as_str()));
                match self.is_module {
                    true => self.bound.names.extend(names.map(|name| (name, false))),
                    false => self.bound.globals.extend(names),
                }
            }
            Stmt::Nonlocal(nonlocal) if !self.is_module => {
                self.bound.nonlocals.extend(nonlocal.names.iter().map(|name| SmolStr::new(name.as_str())));
            }
            _ => self.deeper(|this| visitor::walk_stmt(this, stmt)),
        }
    }

    fn visit_alias(&mut self, alias: &'a ruff_python_ast::Alias) {
        let name = alias.asname.as_ref().unwrap_or(&alias.name);
        self.add(name.split('.').next().unwrap_or_default(), false);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let holds_targets = matches!(expr, Expr::Tuple(_) | Expr::List(_) | Expr::Starred(_));
        match expr {
            _ if self.is_in_inner_scope => {}
            Expr::Name(name) if name.ctx != ExprContext::Load => self.add(&name.id, false),
            Expr::Lambda(_) => {}
            _ if holds_targets || self.has_walrus => self.deeper(|this| visitor::walk_expr(this, expr)),
            _ => {}
        }
    }

    fn visit_comprehension(&mut self, comprehension: &'a ruff_python_ast::Comprehension) {
        comprehension.ifs.iter().for_each(|test| self.visit_expr(test));
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(inner) = handler;
        inner.name.iter().for_each(|name| self.add(name, false));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let name = match pattern {
            Pattern::MatchAs(pattern) => pattern.name.as_ref(),
            Pattern::MatchStar(pattern) => pattern.name.as_ref(),
            Pattern::MatchMapping(pattern) => pattern.rest.as_ref(),
            _ => None,
        };
        name.into_iter().for_each(|name| self.add(name, false));
        self.deeper(|this| visitor::walk_pattern(this, pattern));
    }
}
