//! The type that its place expects of an expression, which types the parameters of callbacks and
//! tells which fields an object literal fills.

use super::Checker;
use super::names::Found;
use super::ty::Type;
use crate::program::At;
use crate::summary::{DeclId, ExprId, ExprKind, FuncId, Slot};

impl Checker<'_> {
    /// The members of the expected type that a member of an object literal stands for.
    pub fn expected_member(&mut self, member: At<DeclId>) -> Found {
        let expected = self.expected_owner(member);
        let mut found = self.member(&expected, &self.program[member].name);
        found.hits.retain(|(entity, _)| !self.is_installed(entity));
        found
    }

    pub(super) fn expected(&mut self, expr: At<ExprId>) -> Type {
        self.memoized(|this| &mut this.expected_types, expr, |this| this.infer_expected(expr))
    }

    pub(super) fn contextual_param(&mut self, func: At<FuncId>, position: u32) -> Type {
        let Some(expr) = self.program[func].expr else { return Type::Unknown };
        let expected = self.expected(func.file.at(expr));
        let signature = self.signatures(&expected, false).pop();
        signature.map(|signature| self.param_type(&signature, position as usize)).unwrap_or_default()
    }

    fn expected_owner(&mut self, member: At<DeclId>) -> Type {
        let object = self.program[member].owner.and_then(|owner| self.program[member.file.at(owner)].expr);
        object.map(|object| self.expected(member.file.at(object))).unwrap_or_default()
    }

    fn infer_expected(&mut self, expr: At<ExprId>) -> Type {
        let (program, file) = (self.program, expr.file);
        match program[expr].slot {
            Slot::Argument(call, position) => self.expected_argument(file.at(call), position as usize),
            Slot::Init(decl) | Slot::Default(decl) => self.annotated(file.at(decl)).unwrap_or_else(|| {
                let owner = self.expected_owner(file.at(decl));
                self.indexed(&owner, &Type::Text(program[file.at(decl)].name.clone()))
            }),
            Slot::Assigned(target) => self.type_of(file.at(target)),
            Slot::Returned(func, _) => {
                let func = &program[file.at(func)];
                let result = match (&func.returns, func.expr) {
                    (Some(returns), _) => self.written(file.at(returns.ty)),
                    (None, Some(outer)) => {
                        let expected = self.expected(file.at(outer));
                        let signature = self.signatures(&expected, false).pop();
                        signature.map(|signature| self.return_type(&signature)).unwrap_or_default()
                    }
                    (None, None) => Type::Unknown,
                };
                if func.is_async { self.awaited(&result) } else { result }
            }
            Slot::Inner(outer) => match &program[file.at(outer)].kind {
                ExprKind::Cast { ty: Some(ty), .. } => self.written(file.at(*ty)),
                ExprKind::Cast { .. } | ExprKind::Either(_) => self.expected(file.at(outer)),
                ExprKind::Markup => self.host_attributes(file),
                ExprKind::Array(elements) => {
                    let position = elements.binary_search(&expr.id).ok().map(|position| position as u32);
                    let array = self.expected(file.at(outer));
                    self.element(&array, position)
                }
                _ => Type::Unknown,
            },
            _ => Type::Unknown,
        }
    }
}
