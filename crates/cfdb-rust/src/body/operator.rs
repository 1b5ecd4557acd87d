//! The types that operators give, and the calls that they make.

use syn::BinOp;
use syn::spanned::Spanned;

use super::implicit::{Form, Method};
use super::{Access, Walker, position};
use crate::infer::VarKind;
use crate::model::builtin;
use crate::types::Ty;

impl Walker<'_, '_> {
    /// An associated type of a standard trait, by the trait's path below `std`.
    pub(super) fn projected(&mut self, path: &[&str], name: &str, args: impl IntoIterator<Item = Ty>) -> Ty {
        let of = self.infer.types.resolver.std_item(path);
        let assoc = of.and_then(|of| self.infer.types.child(of, name, true));
        assoc.map_or(Ty::Unknown, |assoc| self.infer.associated(assoc, args.into_iter().collect()))
    }

    pub(super) fn question_mark(&mut self, question: &syn::ExprTry) -> Ty {
        let ty = self.expr(&question.expr, &Ty::Unknown);
        let result = self.results.last().cloned().unwrap_or_default();
        self.implicit(position(question.question_token.span), Form::Try { operand: ty.clone(), result });
        let lang = &self.infer.types.lang;
        let plain = [lang.result, lang.option];
        match self.infer.resolve(&ty) {
            Ty::App(head, args) if plain.contains(&head) => args.first().cloned().unwrap_or_default(),
            ty => self.projected(&["ops", "Try"], "Output", [ty]),
        }
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary, access: Access) -> Ty {
        let operand = self.accessed(&unary.expr, &Ty::Unknown, access);
        let operand = self.infer.resolve(&operand);
        let (method, at) = match &unary.op {
            syn::UnOp::Deref(star) => (Method::new("ops", "Deref", "deref"), star.span),
            syn::UnOp::Not(bang) => (Method::new("ops", "Not", "not"), bang.span),
            syn::UnOp::Neg(minus) => (Method::new("ops", "Neg", "neg"), minus.span),
            _ => return Ty::Unknown,
        };
        let is_builtin = match method.of {
            "Deref" => operand.referent().is_some() || operand.head() == Some(self.infer.types.lang.boxed),
            _ => self.is_scalar(&operand),
        };
        if !is_builtin {
            self.operator(position(at), method, access, vec![operand.clone()]);
        }
        match (&unary.op, operand) {
            (syn::UnOp::Deref(_), Ty::App(builtin::PTR | builtin::PTR_MUT, args)) => args[0].clone(),
            (syn::UnOp::Deref(_), ty) => self.infer.deref(&ty).unwrap_or_default(),
            (_, ty) if self.is_scalar(&ty) => ty,
            (syn::UnOp::Not(_), ty) => self.projected(&["ops", "Not"], "Output", [ty]),
            (_, ty) => self.projected(&["ops", "Neg"], "Output", [ty]),
        }
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> Ty {
        let method = binary_method(&binary.op);
        let operator = match method {
            Some(method) if method.of.ends_with("Assign") => "assign",
            _ => method.map_or("logic", |method| method.of),
        };
        let left = self.accessed(
            &binary.left,
            &Ty::Unknown,
            if operator == "assign" { Access::Write } else { Access::Read },
        );
        let right = self.expr(&binary.right, &Ty::Unknown);
        let is_shift =
            matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_));
        let (plain_left, plain_right) = (self.operand(&left), self.operand(&right));
        let are_scalar = self.is_scalar(&plain_left) && self.is_scalar(&plain_right);
        if are_scalar && !is_shift {
            self.infer.unify(&plain_left, &plain_right);
        }
        if let Some(method) = method.filter(|_| !are_scalar) {
            self.operator(
                position(binary.op.span()),
                method,
                Access::Read,
                vec![left.clone(), right.clone()],
            );
        }
        match operator {
            "assign" => Ty::unit(),
            "PartialEq" | "PartialOrd" if !are_scalar => {
                self.compare(operator, left, right);
                Ty::plain(builtin::BOOL)
            }
            "logic" | "PartialEq" | "PartialOrd" => Ty::plain(builtin::BOOL),
            _ if are_scalar => plain_left,
            // Only multiplication commonly takes a number on the left and gives something else.
            _ if self.is_scalar(&plain_left) && self.infer.is_open(&plain_right) && operator != "Mul" => {
                plain_left
            }
            _ => self.projected(&["ops", operator], "Output", [left, right]),
        }
    }

    /// Learns what follows from two values being compared.
    pub(super) fn compare(&mut self, by: &str, left: Ty, right: Ty) {
        let def = self
            .infer
            .types
            .resolver
            .std_item(&["cmp", by])
            .filter(|_| self.infer.deep(&right).contains(&mut |ty| matches!(ty, Ty::Var(_))));
        if let Some(def) = def {
            self.infer.require(crate::types::Bound { def, args: [left, right].into(), value: None });
        }
    }

    pub(super) fn index(&mut self, index: &syn::ExprIndex, access: Access) -> Ty {
        let base = self.accessed(&index.expr, &Ty::Unknown, access);
        let key = self.expr(&index.index, &Ty::Unknown);
        let Some(of) = self.infer.types.resolver.std_item(&["ops", "Index"]) else { return Ty::Unknown };
        let (method, at) = (Method::new("ops", "Index", "index"), position(index.bracket_token.span.open()));
        let (steps, is_cut_short) = self.infer.autoderef(&base);
        for step in steps {
            if let Some(element) = step.args_of(builtin::SLICE).or(step.args_of(builtin::ARRAY))
                && (self.infer.kind_of(&key) == Some(VarKind::Integer)
                    || self.infer.shallow(&key).head() == Some(builtin::USIZE))
            {
                self.infer.unify(&key, &Ty::plain(builtin::USIZE));
                return element[0].clone();
            }
            if self.infer.may_implement(of, &[step.clone(), key.clone()]) {
                self.operator(at, method, access, vec![step.clone(), key.clone()]);
                return self.projected(&["ops", "Index"], "Output", [step, key]);
            }
        }
        if is_cut_short {
            self.operator(at, method, access, vec![Ty::Unknown, key]);
        }
        Ty::Unknown
    }

    pub(super) fn range(&mut self, range: &syn::ExprRange) -> Ty {
        let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
        let name = match (range.start.is_some(), range.end.is_some()) {
            (false, false) => return self.infer.types.std_type(&["ops", "RangeFull"], []),
            (true, false) => "RangeFrom",
            (false, true) if is_closed => "RangeToInclusive",
            (false, true) => "RangeTo",
            (true, true) if is_closed => "RangeInclusive",
            (true, true) => "Range",
        };
        let bound =
            self.elements(range.start.as_deref().into_iter().chain(range.end.as_deref()), &Ty::Unknown);
        self.infer.types.std_type(&["ops", name], [bound])
    }

    pub(super) fn operator(&mut self, at: usize, method: Method, access: Access, operands: Vec<Ty>) {
        self.implicit(
            at,
            Form::Operator(if access == Access::Write { method.mutable() } else { method }, operands),
        );
    }

    /// Arithmetic sees through one reference.
    fn operand(&mut self, ty: &Ty) -> Ty {
        let ty = self.infer.resolve(ty);
        ty.referent().map_or(ty.clone(), |(inner, _)| self.infer.shallow(inner))
    }

    fn is_scalar(&self, ty: &Ty) -> bool {
        self.infer.is_number(ty) || matches!(ty.head(), Some(builtin::BOOL | builtin::CHAR))
    }
}

/// None for `&&` and `||`.
fn binary_method(operator: &BinOp) -> Option<Method> {
    let (module, of, name) = match operator {
        BinOp::Add(_) => ("ops", "Add", "add"),
        BinOp::Sub(_) => ("ops", "Sub", "sub"),
        BinOp::Mul(_) => ("ops", "Mul", "mul"),
        BinOp::Div(_) => ("ops", "Div", "div"),
        BinOp::Rem(_) => ("ops", "Rem", "rem"),
        BinOp::BitXor(_) => ("ops", "BitXor", "bitxor"),
        BinOp::BitAnd(_) => ("ops", "BitAnd", "bitand"),
        BinOp::BitOr(_) => ("ops", "BitOr", "bitor"),
        BinOp::Shl(_) => ("ops", "Shl", "shl"),
        BinOp::Shr(_) => ("ops", "Shr", "shr"),
        BinOp::AddAssign(_) => ("ops", "AddAssign", "add_assign"),
        BinOp::SubAssign(_) => ("ops", "SubAssign", "sub_assign"),
        BinOp::MulAssign(_) => ("ops", "MulAssign", "mul_assign"),
        BinOp::DivAssign(_) => ("ops", "DivAssign", "div_assign"),
        BinOp::RemAssign(_) => ("ops", "RemAssign", "rem_assign"),
        BinOp::BitXorAssign(_) => ("ops", "BitXorAssign", "bitxor_assign"),
        BinOp::BitAndAssign(_) => ("ops", "BitAndAssign", "bitand_assign"),
        BinOp::BitOrAssign(_) => ("ops", "BitOrAssign", "bitor_assign"),
        BinOp::ShlAssign(_) => ("ops", "ShlAssign", "shl_assign"),
        BinOp::ShrAssign(_) => ("ops", "ShrAssign", "shr_assign"),
        BinOp::Eq(_) => ("cmp", "PartialEq", "eq"),
        BinOp::Ne(_) => ("cmp", "PartialEq", "ne"),
        BinOp::Lt(_) => ("cmp", "PartialOrd", "lt"),
        BinOp::Le(_) => ("cmp", "PartialOrd", "le"),
        BinOp::Gt(_) => ("cmp", "PartialOrd", "gt"),
        BinOp::Ge(_) => ("cmp", "PartialOrd", "ge"),
        _ => return None,
    };
    Some(Method::new(module, of, name))
}
