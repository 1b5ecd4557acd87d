//! The type of each form of expression.

use syn::Expr;

use super::implicit::Form;
use super::{Access, Walker, position};
use crate::infer::VarKind;
use crate::model::builtin;
use crate::types::Ty;

impl Walker<'_, '_> {
    /// `expected` is only a hint.
    pub(super) fn expr(&mut self, expr: &Expr, expected: &Ty) -> Ty {
        self.accessed(expr, expected, Access::Read)
    }

    /// Walks a value that must be acceptable as `wanted`.
    pub(super) fn coerced(&mut self, expr: &Expr, wanted: &Ty) -> Ty {
        let ty = self.expr(expr, wanted);
        self.infer.coerce(&ty, wanted);
        ty
    }

    /// Walks an expression that may be a place that is written to.
    pub(super) fn accessed(&mut self, expr: &Expr, expected: &Ty, access: Access) -> Ty {
        self.infer.types.notes_operations.then(|| self.enter(expr));
        let ty = self.deeper(|walker| walker.by_form(expr, expected, access));
        let ty = self.infer.capped(ty);
        self.infer.types.notes_operations.then(|| self.leave(expr, &ty));
        ty
    }

    pub(super) fn literal(&mut self, literal: &syn::Lit) -> Ty {
        let number = |walker: &mut Self, suffix, kind| {
            builtin::named(suffix).map_or_else(|| walker.infer.fresh_of(kind), Ty::plain)
        };
        if !matches!(literal, syn::Lit::Bool(_) | syn::Lit::Char(_) | syn::Lit::Byte(_)) {
            // A negative number in a pattern starts at its sign.
            let at = position(literal.span());
            self.body
                .literals
                .push(at + usize::from(self.body.tokens.get(at).is_some_and(|token| token.is("-"))));
        }
        match literal {
            syn::Lit::Str(_) => Ty::plain(builtin::STR).borrowed(false),
            syn::Lit::ByteStr(_) => Ty::app(builtin::ARRAY, [Ty::plain(builtin::U8)]).borrowed(false),
            syn::Lit::CStr(_) => self.infer.types.std_type(&["ffi", "CStr"], []).borrowed(false),
            syn::Lit::Byte(_) => Ty::plain(builtin::U8),
            syn::Lit::Char(_) => Ty::plain(builtin::CHAR),
            syn::Lit::Bool(_) => Ty::plain(builtin::BOOL),
            syn::Lit::Int(literal) => number(self, literal.suffix(), VarKind::Integer),
            syn::Lit::Float(literal) => number(self, literal.suffix(), VarKind::Float),
            _ => Ty::Unknown,
        }
    }

    /// The one type of several values, such as an array's elements.
    pub(super) fn elements<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>, expected: &Ty) -> Ty {
        let mut joined = self.start_join(expected);
        for value in values {
            let ty = self.expr(value, joined.as_ref().unwrap_or(expected));
            self.join(&mut joined, ty);
        }
        joined.unwrap_or_else(|| self.infer.fresh())
    }

    /// The first argument of the expected type, if it is one of these.
    pub(super) fn expected_inside(&self, expected: &Ty, heads: &[crate::model::DefId]) -> Ty {
        match self.infer.shallow(expected) {
            Ty::App(head, args) if heads.contains(&head) => args.first().cloned().unwrap_or_default(),
            _ => Ty::Unknown,
        }
    }

    fn by_form(&mut self, expr: &Expr, expected: &Ty, access: Access) -> Ty {
        let unknown = &Ty::Unknown;
        match expr {
            Expr::Lit(expr) => self.literal(&expr.lit),
            Expr::Path(expr) => {
                let path = self.lower().qualified(expr.qself.as_ref(), &expr.path);
                self.path_expression(&path, None, access)
            }
            Expr::Call(call) => self.call(call, expected),
            Expr::MethodCall(call) => self.method_call(call, expected),
            Expr::Macro(call) => self.macro_call(&call.mac, false, expected),
            Expr::Closure(closure) => self.closure(closure, expected),
            Expr::Struct(literal) => self.struct_literal(literal, expected),
            Expr::Field(field) => self.field(field, access),
            Expr::Index(index) => self.index(index, access),
            Expr::Unary(unary) => self.unary(unary, access),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Range(range) => self.range(range),
            Expr::Try(inner) => self.question_mark(inner),
            Expr::Await(inner) => {
                let future = self.expr(&inner.base, unknown);
                self.projected(&["future", "IntoFuture"], "Output", [future])
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.accessed(expr, expected, access)
            }
            Expr::Reference(borrow) => {
                let (is_mut, inner) = (
                    borrow.mutability.is_some(),
                    self.expected_inside(expected, &[builtin::REF, builtin::REF_MUT]),
                );
                // A deref coercion may stand between the two, so only a list or a closure takes the hint.
                let takes_hint = matches!(*borrow.expr, Expr::Array(_) | Expr::Closure(_) | Expr::Tuple(_));
                let access = if is_mut { Access::Write } else { Access::Read };
                self.accessed(&borrow.expr, if takes_hint { &inner } else { unknown }, access)
                    .borrowed(is_mut)
            }
            Expr::RawAddr(address) => {
                let is_mut = matches!(address.mutability, syn::PointerMutability::Mut(_));
                let ty =
                    self.accessed(&address.expr, unknown, if is_mut { Access::Write } else { Access::Read });
                Ty::app(if is_mut { builtin::PTR_MUT } else { builtin::PTR }, [ty])
            }
            Expr::Assign(assignment) => {
                let place = self.accessed(&assignment.left, unknown, Access::Write);
                self.coerced(&assignment.right, &place);
                Ty::unit()
            }
            Expr::Cast(cast) => {
                let (from, to) = (self.expr(&cast.expr, unknown), self.written_type(&cast.ty));
                match (from.referent(), &to) {
                    (Some((from, _)), Ty::App(builtin::PTR | builtin::PTR_MUT, to))
                        if self.infer.is_open(&to[0]) =>
                    {
                        self.infer.coerce(from, &to[0])
                    }
                    _ => {}
                }
                to
            }
            Expr::Tuple(tuple) => {
                let hints = self.infer.shallow(expected).args_of(builtin::TUPLE).cloned().unwrap_or_default();
                let element =
                    |(at, value)| self.accessed(value, hints.get::<usize>(at).unwrap_or(unknown), access);
                Ty::app(builtin::TUPLE, tuple.elems.iter().enumerate().map(element))
            }
            Expr::Array(array) => {
                let element = self.expected_inside(expected, &[builtin::ARRAY, builtin::SLICE]);
                Ty::app(builtin::ARRAY, [self.elements(&array.elems, &element)])
            }
            Expr::Repeat(array) => {
                self.expr(&array.len, unknown);
                Ty::app(builtin::ARRAY, [self.expr(&array.expr, unknown)])
            }
            _ => self.control(expr, expected),
        }
    }

    fn control(&mut self, expr: &Expr, expected: &Ty) -> Ty {
        let unknown = &Ty::Unknown;
        match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Const(syn::ExprConst { block, .. }) => self.block(block, expected),
            Expr::Block(labelled) => {
                let mut tail = Ty::Unknown;
                let left = self.breakable(labelled.label.as_ref(), false, |walker| {
                    tail = walker.block(&labelled.block, expected)
                });
                left.inspect(|left| self.infer.coerce(&tail, left)).unwrap_or(tail)
            }
            Expr::Async(block) => {
                let output = self.returning(Ty::Unknown, |walker, output| walker.block(&block.block, output));
                self.infer.types.future(output)
            }
            Expr::If(choice) => {
                let mut joined = self.start_join(expected);
                let first = self.scoped(|walker| {
                    walker.expr(&choice.cond, unknown);
                    walker.block(&choice.then_branch, expected)
                });
                let Some((_, otherwise)) = &choice.else_branch else { return Ty::unit() };
                self.join(&mut joined, first);
                let second = self.expr(otherwise, expected);
                self.join(&mut joined, second);
                joined.unwrap_or_else(Ty::never)
            }
            Expr::Match(choice) => {
                let (subject, mut joined) = (self.expr(&choice.expr, unknown), self.start_join(expected));
                for arm in &choice.arms {
                    let ty = self.scoped(|walker| {
                        walker.pattern(&arm.pat, &subject, None);
                        arm.guard.iter().for_each(|(_, guard)| drop(walker.expr(guard, unknown)));
                        walker.expr(&arm.body, expected)
                    });
                    self.join(&mut joined, ty);
                }
                joined.unwrap_or_else(Ty::never)
            }
            Expr::Let(test) => {
                let subject = self.expr(&test.expr, unknown);
                self.pattern(&test.pat, &subject, None);
                Ty::plain(builtin::BOOL)
            }
            Expr::Loop(cycle) => self
                .breakable(cycle.label.as_ref(), true, |walker| drop(walker.block(&cycle.body, unknown)))
                .unwrap_or_else(Ty::never),
            Expr::While(cycle) => self.repeated(cycle.label.as_ref(), &cycle.body, |walker| {
                drop(walker.expr(&cycle.cond, unknown))
            }),
            Expr::ForLoop(cycle) => {
                let source = self.expr(&cycle.expr, unknown);
                self.implicit(position(cycle.for_token.span), Form::For(source.clone()));
                let item = self.projected(&["iter", "IntoIterator"], "Item", [source]);
                self.repeated(cycle.label.as_ref(), &cycle.body, |walker| {
                    walker.pattern(&cycle.pat, &item, None)
                })
            }
            Expr::Break(exit) => {
                self.break_out(exit);
                Ty::never()
            }
            Expr::Continue(_) => Ty::never(),
            Expr::Return(exit) => {
                let wanted = self.results.last().cloned().unwrap_or_default();
                exit.expr.iter().for_each(|value| drop(self.coerced(value, &wanted)));
                Ty::never()
            }
            Expr::TryBlock(syn::ExprTryBlock { block, .. }) => {
                self.block(block, unknown);
                Ty::Unknown
            }
            Expr::Yield(syn::ExprYield { expr: Some(value), .. }) => {
                self.expr(value, unknown);
                Ty::Unknown
            }
            _ => Ty::Unknown,
        }
    }

    /// Runs `work` as something that `return` leaves, and gives its result type.
    pub(super) fn returning(&mut self, declared: Ty, work: impl FnOnce(&mut Self, &Ty) -> Ty) -> Ty {
        let result = if declared == Ty::Unknown { self.infer.fresh() } else { declared };
        self.results.push(result.clone());
        let tail = work(self, &result);
        self.infer.coerce(&tail, &result);
        self.results.pop();
        result
    }

    fn repeated(
        &mut self,
        label: Option<&syn::Label>,
        body: &syn::Block,
        head: impl FnOnce(&mut Self),
    ) -> Ty {
        self.breakable(label, true, |walker| {
            walker.scoped(|walker| {
                head(walker);
                walker.block(body, &Ty::Unknown);
            });
        });
        Ty::unit()
    }

    /// Where the context fixes a type, each branch is coerced to that, and not to the first branch.
    fn start_join(&self, expected: &Ty) -> Option<Ty> {
        Some(self.infer.shallow(expected)).filter(|ty| matches!(ty, Ty::App(..)))
    }

    fn join(&mut self, joined: &mut Option<Ty>, ty: Ty) {
        match joined {
            _ if self.infer.shallow(&ty).is_never() => {}
            Some(known) => self.infer.coerce(&ty, known),
            None => *joined = Some(if ty == Ty::Unknown { self.infer.fresh() } else { ty }),
        }
    }

    fn field(&mut self, field: &syn::ExprField, access: Access) -> Ty {
        let base = self.accessed(&field.base, &Ty::Unknown, access);
        let (name, at) = self.member(&field.member);
        let Some((ty, owner)) = self.infer.field(&base, &name) else {
            self.unbound_member(at, access);
            return Ty::Unknown;
        };
        owner.into_iter().for_each(|(owner, index)| self.refer(at, access, vec![owner], Some(index)));
        ty
    }

    pub(super) fn member(&self, member: &syn::Member) -> (crate::syntax::Name, usize) {
        match member {
            syn::Member::Named(ident) => self.name(ident),
            syn::Member::Unnamed(index) => (index.index.to_string().into(), position(index.span)),
        }
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct, expected: &Ty) -> Ty {
        let path = self.lower().qualified(literal.qself.as_ref(), &literal.path);
        let shape = self.record(&path);
        if !self.infer.is_open(expected) {
            self.infer.unify(&shape.ty, expected);
        }
        for field in &literal.fields {
            let wanted = self.record_field(&shape, &field.member, Access::Write);
            self.coerced(&field.expr, &wanted);
        }
        literal.rest.iter().for_each(|rest| drop(self.coerced(rest, &shape.ty)));
        shape.ty
    }
}
