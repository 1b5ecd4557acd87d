//! Blocks, statements and loops.

use std::ops::Range;
use std::sync::Arc;

use super::{Walker, position};
use crate::collect;
use crate::model::DefKind;
use crate::syntax::{Kind, Name, Token, Tokens, decl};
use crate::types::Ty;

/// A loop, or a block with a label.
pub(super) struct Breakable {
    label: Option<Name>,
    is_loop: bool,
    ty: Ty,
    is_left: bool,
}

impl Walker<'_, '_> {
    pub(super) fn block(&mut self, block: &syn::Block, expected: &Ty) -> Ty {
        let open = position(block.brace_token.span.open());
        let inside = open + 1..self.body.tokens.after(open) - 1;
        self.scoped(|walker| walker.statements(&block.stmts, inside, expected))
    }

    /// Runs `work`, and forgets the locals and items that it declares.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (locals, module) = (self.scope.len(), self.infer.env.module);
        let result = work(self);
        self.scope.truncate(locals);
        self.infer.env.module = module;
        result
    }

    /// Walks the statements that were parsed from `range`.
    pub(super) fn statements(&mut self, statements: &[syn::Stmt], range: Range<usize>, expected: &Ty) -> Ty {
        if statements.iter().any(|statement| matches!(statement, syn::Stmt::Item(_))) {
            self.declare(range);
        }
        let mut diverges = false;
        for (at, statement) in statements.iter().enumerate() {
            let is_last = at + 1 == statements.len();
            let ty = match statement {
                syn::Stmt::Expr(tail, None) if is_last => return self.expr(tail, expected),
                syn::Stmt::Macro(tail) if is_last && tail.semi_token.is_none() => {
                    return self.macro_call(&tail.mac, false, expected);
                }
                syn::Stmt::Expr(expr, _) => self.expr(expr, &Ty::Unknown),
                syn::Stmt::Macro(statement) => self.macro_call(&statement.mac, true, &Ty::Unknown),
                syn::Stmt::Local(local) => self.let_statement(local),
                syn::Stmt::Item(_) => continue,
            };
            diverges |= self.infer.shallow(&ty).is_never();
        }
        if diverges { Ty::never() } else { Ty::unit() }
    }

    /// Runs `work` as the inside of a loop or a labelled block, and gives the type of its `break`s, if it has any.
    pub(super) fn breakable(
        &mut self,
        label: Option<&syn::Label>,
        is_loop: bool,
        work: impl FnOnce(&mut Self),
    ) -> Option<Ty> {
        let (label, ty) = (label.map(|label| self.name(&label.name.ident).0), self.infer.fresh());
        self.breakables.push(Breakable { label, is_loop, ty, is_left: false });
        work(self);
        self.breakables.pop().filter(|it| it.is_left).map(|it| it.ty)
    }

    pub(super) fn break_out(&mut self, expr: &syn::ExprBreak) {
        let label = expr.label.as_ref().map(|label| self.name(&label.ident).0);
        let target = self
            .breakables
            .iter_mut()
            .rfind(|it| if label.is_some() { it.label == label } else { it.is_loop });
        let wanted = target.map_or(Ty::Unknown, |target| {
            target.is_left = true;
            target.ty.clone()
        });
        match &expr.expr {
            Some(value) => drop(self.coerced(value, &wanted)),
            None => self.infer.coerce(&Ty::unit(), &wanted),
        }
    }

    fn let_statement(&mut self, local: &syn::Local) -> Ty {
        let (pattern, declared) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.written_type(&typed.ty))),
            pattern => (pattern, None),
        };
        let value = local
            .init
            .as_ref()
            .map(|init| self.coerced(&init.expr, declared.as_ref().unwrap_or(&Ty::Unknown)));
        if let Some((_, otherwise)) = local.init.as_ref().and_then(|init| init.diverge.as_ref()) {
            self.expr(otherwise, &Ty::Unknown);
        }
        // Later uses may still tell what an unknown value is.
        let ty = declared.or(value.filter(|ty| *ty != Ty::Unknown)).unwrap_or_else(|| self.infer.fresh());
        self.pattern(pattern, &ty, None);
        Ty::unit()
    }

    /// Brings the items among some statements into scope.
    fn declare(&mut self, range: Range<usize>) {
        let statements = &self.body.tokens[range.clone()];
        let decls = decl::among_statements(statements, 0..statements.len());
        // A block lasts for the whole run, and most have their items at the top, so the rest is not copied.
        let end = decls.decls.iter().map(|decl| decl.extent.end).max().unwrap_or(statements.len());
        let tokens: Arc<[Token]> = statements[..end].into();
        let env = self.infer.env;
        let block = collect::block(self.world, env.module, env.owner, &tokens, &decls);
        self.infer.types.resolver.note_all(&self.world.unit(block.unit).lookups);
        self.body.inputs.extend_from_slice(&self.world.unit(block.unit).inputs);
        self.infer.env.module = block;
        if !self.is_scanning {
            let extents = decls.decls.iter().map(|decl| &decl.extent);
            self.ledger.items.extend(extents.map(|it| range.start + it.start..range.start + it.end));
            return self.body.blocks.push(block.unit);
        }
        // What only looks like an item does not become one, but its calls still count.
        let mut pending: Vec<&decl::Decl> = decls.decls.iter().rev().collect();
        while let Some(decl) = pending.pop() {
            pending.extend(decl.children.iter().rev());
            let has_code =
                matches!(decl.kind, DefKind::Fn | DefKind::Const | DefKind::Static | DefKind::Invocation);
            if let Some(start) = decl.extent.body.filter(|_| has_code) {
                self.scan(range.start + start..range.start + decl.extent.end);
            }
        }
    }
}

/// Where the statement, arm or field that starts at `start` ends.
pub(crate) fn attributed_end(tokens: &[Token], start: usize) -> usize {
    let is_let = tokens.word(start) == "let";
    let ends_here = |at: usize| match tokens.word(at) {
        ";" => true,
        "," => !is_let,
        "{" => !is_let && !matches!(tokens.word(tokens.after(at)), "else" | "." | "?" | "="),
        _ => tokens[at].kind == Kind::Close,
    };
    tokens.trees(start).find(|&at| ends_here(at)).map_or(tokens.len(), |last| tokens.after(last))
}
