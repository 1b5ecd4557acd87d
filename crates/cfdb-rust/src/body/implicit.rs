//! The calls that the language makes: for operators, indexing, `?`, conversions, formatting and `for`.
//!
//! The walk only notes them. They are bound at its end, when all that can be known of the types is.

use syn::Expr;

use super::tree::bare;
use super::{Walker, position};
use crate::model::{DefId, DefKind, builtin};
use crate::types::Ty;

const CONVERSIONS: [Method; 4] = [FROM, INTO, TRY_FROM, TRY_INTO];
const FROM: Method = Method::new("convert", "From", "from");
const INTO: Method = Method::new("convert", "Into", "into");
const TRY_FROM: Method = Method::new("convert", "TryFrom", "try_from");
const TRY_INTO: Method = Method::new("convert", "TryInto", "try_into");
const FROM_STR: Method = Method::new("str", "FromStr", "from_str");
const DISPLAY: Method = Method::new("fmt", "Display", "fmt");

pub(crate) struct ImplicitCall {
    pub at: usize,
    /// The method of a standard trait that it goes by.
    pub method: DefId,
    /// None if it is unbound.
    pub callees: Vec<DefId>,
    /// As for a site.
    pub is_settled: bool,
    /// The `Self` of the impl.
    pub receiver: Ty,
}

/// A method of a standard trait.
#[derive(Clone, Copy)]
pub(super) struct Method {
    module: &'static str,
    pub of: &'static str,
    name: &'static str,
}

pub(super) struct Pending {
    pub at: usize,
    module: DefId,
    form: Form,
}

pub(super) enum Form {
    /// With the types of its operands.
    Operator(Method, Vec<Ty>),
    /// A call that only counts if it leads to an impl in the workspace. With the trait's arguments.
    Hidden(Method, Vec<Ty>),
    /// The same behind a call that is written, and whose own site has any impl of the trait itself.
    Behind(Method, Vec<Ty>),
    Try {
        operand: Ty,
        result: Ty,
    },
    For(Ty),
}

impl Method {
    pub const fn new(module: &'static str, of: &'static str, name: &'static str) -> Self {
        Self { module, of, name }
    }

    /// What indexing or `*` calls on a place that is changed.
    pub fn mutable(self) -> Self {
        match self.of {
            "Index" => Self::new("ops", "IndexMut", "index_mut"),
            "Deref" => Self::new("ops", "DerefMut", "deref_mut"),
            _ => self,
        }
    }
}

impl Walker<'_, '_> {
    pub(super) fn implicit(&mut self, at: usize, form: Form) {
        if self.body.tokens.get(at).is_some_and(|token| !token.place.is_foreign) {
            self.pending.push(Pending { at, module: self.infer.env.module, form });
        }
    }

    /// `style` names a trait in `std::fmt`.
    pub(super) fn formatted(&mut self, at: usize, style: &'static str, ty: Ty) {
        self.implicit(at, Form::Hidden(Method::new("fmt", style, "fmt"), vec![ty]));
    }

    /// Notes what a function of the standard library calls in turn. `args` are its generic arguments.
    pub(super) fn conversion(&mut self, at: usize, function: DefId, args: &[Ty]) {
        let (def, parent) = (self.world.def(function), self.world.parent(function));
        let is_declared = |it: &&Method| it.name == def.name && it.of == self.world.def(parent).name;
        let form = match (def.name.as_str(), args) {
            _ if !self.world.is_std(function) => return,
            ("to_string", [shown]) => Form::Hidden(DISPLAY, vec![shown.clone()]),
            ("parse", [parsed]) => Form::Hidden(FROM_STR, vec![parsed.clone()]),
            _ => match CONVERSIONS.iter().chain([&FROM_STR]).find(is_declared) {
                Some(&method) => Form::Behind(method, args.to_vec()),
                None => return,
            },
        };
        self.implicit(at, form);
    }

    /// The same for a method call that is unbound. `written` is its turbofish. Gives the type of its result.
    pub(super) fn possible_conversion(&mut self, at: usize, name: &str, receiver: Ty, written: Ty) -> Ty {
        let (form, result) = match name {
            "into" => {
                let target = self.infer.fresh();
                (Form::Hidden(FROM, vec![target.clone(), receiver]), target)
            }
            "try_into" => (Form::Hidden(TRY_FROM, vec![Ty::Unknown, receiver]), Ty::Unknown),
            "to_string" => (Form::Hidden(DISPLAY, vec![receiver]), Ty::Unknown),
            "parse" => (Form::Hidden(FROM_STR, vec![written]), Ty::Unknown),
            _ => return Ty::Unknown,
        };
        self.implicit(at, form);
        result
    }

    /// A method that takes `&mut self` changes the place that it is called on.
    pub(super) fn borrow_mutably(&mut self, mut place: &Expr) {
        loop {
            let (inner, at) = match bare(place) {
                Expr::Field(field) => (&field.base, None),
                Expr::Index(index) => (&index.expr, Some(position(index.bracket_token.span.open()))),
                Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(star), expr, .. }) => {
                    (expr, Some(position(star.span)))
                }
                _ => return,
            };
            let noted = at.and_then(|at| self.pending.iter_mut().rfind(|pending| pending.at == at));
            if let Some(Pending { form: Form::Operator(method, _), .. }) = noted {
                *method = method.mutable();
            }
            place = inner;
        }
    }

    pub(super) fn bind_implicit_calls(&mut self) {
        for Pending { at, module, form } in std::mem::take(&mut self.pending) {
            self.infer.env.module = module;
            match form {
                Form::Operator(method, operands) => self.bind_operator(at, method, &operands),
                Form::Hidden(method, args) => drop(self.bind_hidden(at, method, &args, false)),
                Form::Behind(method, args) => drop(self.bind_hidden(at, method, &args, true)),
                Form::Try { operand, result } => {
                    if let (Some(from), Some(to)) = (self.error_of(&operand), self.error_of(&result)) {
                        self.bind_hidden(at, FROM, &[to, from], false);
                    }
                }
                Form::For(source) => {
                    let iterator = self.projected(&["iter", "IntoIterator"], "IntoIter", [source.clone()]);
                    self.bind_hidden(at, Method::new("iter", "IntoIterator", "into_iter"), &[source], false);
                    self.bind_hidden(at, Method::new("iter", "Iterator", "next"), &[iterator], false);
                }
            }
        }
    }

    fn bind_operator(&mut self, at: usize, method: Method, operands: &[Ty]) {
        let is_bound = self.bind_hidden(at, method, operands, false);
        let mut subject = self.infer.deep(&operands[0]);
        while let Some((inner, _)) = subject.referent() {
            subject = inner.clone();
        }
        let needs_trait = match subject {
            Ty::Unknown | Ty::Var(_) => false,
            // `2 * duration` is the work of the type on the right.
            Ty::App(head, _) if head.unit == builtin::UNIT => {
                let right = operands.get(1).filter(|_| !method.of.starts_with("Index"));
                let right = right.and_then(|ty| self.infer.shallow(ty).head());
                !is_bound && right.is_some_and(|head| head.unit != builtin::UNIT)
            }
            Ty::App(head, _) if self.world.is_member(head) => !is_bound,
            _ => true,
        };
        if let Some(method) = self.std_method(method).filter(|_| needs_trait) {
            let (callees, is_settled) = (vec![method], self.infer.is_settled(method, operands));
            self.body.implicit.push(ImplicitCall { at, method, callees, is_settled, receiver: subject });
        }
    }

    /// Says whether it leads to an impl in the workspace.
    fn bind_hidden(&mut self, at: usize, method: Method, args: &[Ty], is_written: bool) -> bool {
        let is_conversion = CONVERSIONS.iter().any(|it| it.of == method.of);
        let family = if is_conversion { &CONVERSIONS[..] } else { std::slice::from_ref(&method) };
        let methods: Vec<DefId> = family.iter().filter_map(|&it| self.std_method(it)).collect();
        let traits: Vec<DefId> = methods.iter().map(|&it| self.world.parent(it)).collect();
        let Some(of) = self.std_method(method).map(|it| self.world.parent(it)) else { return false };
        let method_of = |of: DefId| methods.iter().zip(&traits).find(|(_, it)| **it == of).map(|(it, _)| *it);
        let mut reached = self.infer.reached_impls(of, args, &traits);
        // A bound such as `impl Into<T>` is nearly always met by way of `From`.
        if let (true, None, [source, target]) = (reached.impls.is_empty(), &reached.possible, args)
            && let Some(from) = [("Into", FROM), ("TryInto", TRY_FROM)].iter().find(|it| it.0 == method.of)
            && let Some(from) = self.std_method(from.1).map(|it| self.world.parent(it))
        {
            reached = self.infer.reached_impls(from, &[target.clone(), source.clone()], &traits);
        }
        let count = self.body.implicit.len();
        for id in reached.impls {
            let implemented = self.infer.types.implemented_trait(id).filter(|&it| !is_written || it != of);
            let Some(method) = implemented.and_then(method_of) else { continue };
            let Some(callee) = self.implementation(id, method) else { continue };
            let receiver = self.infer.types.type_of(id).subst(&[]);
            self.body.implicit.push(ImplicitCall {
                at,
                method,
                callees: vec![callee],
                is_settled: false,
                receiver,
            });
        }
        let is_bound = self.body.implicit.len() > count;
        if let Some((method, receiver)) = reached.possible.and_then(|(of, ty)| Some((method_of(of)?, ty))) {
            // An impl of `!=` or `<` need not have a method of that name.
            let required = required_method(&self.world.def(method).name);
            let method = self.infer.types.child(self.world.parent(method), required, false).unwrap_or(method);
            self.body.implicit.push(ImplicitCall {
                at,
                method,
                callees: Vec::new(),
                is_settled: false,
                receiver,
            });
        }
        is_bound
    }

    /// The method of an impl that a call of its trait's method runs.
    fn implementation(&self, id: DefId, method: DefId) -> Option<DefId> {
        let name = &self.world.def(method).name;
        [name, required_method(name)].into_iter().find_map(|name| self.infer.types.child(id, name, false))
    }

    fn std_method(&mut self, method: Method) -> Option<DefId> {
        let of = self.infer.types.resolver.std_item(&[method.module, method.of])?;
        self.infer.types.child(of, method.name, false).filter(|&it| self.world.def(it).kind == DefKind::Fn)
    }

    /// The error type of what `?` is used on or in; none for an `Option`.
    fn error_of(&self, ty: &Ty) -> Option<Ty> {
        let lang = &self.infer.types.lang;
        match self.infer.shallow(ty) {
            Ty::App(head, _) if head == lang.option => None,
            ty => Some(ty.args_of(lang.result).and_then(|args| args.get(1).cloned()).unwrap_or_default()),
        }
    }
}

/// The method that a comparison's default calls.
fn required_method(name: &str) -> &str {
    match name {
        "ne" => "eq",
        "lt" | "le" | "gt" | "ge" => "partial_cmp",
        _ => name,
    }
}
