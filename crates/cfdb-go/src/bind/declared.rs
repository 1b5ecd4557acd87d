//! The types of declarations, what lies under a named type, and the inference of type arguments.

use std::rc::Rc;

use smol_str::SmolStr;

use super::ty::{Generic, Named, Origin, Signature, Ty};
use super::{Binder, Context, Usage};
use crate::project::Symbol;
use crate::syntax::{DeclKind, ValueDecl};

/// How many definitions are followed from one type, which ends a cycle of them.
const MAX_STEPS: usize = 32;
/// How deep the walk may be when it turns to another declaration.
const MAX_DEPTH: usize = 2000;

/// What a declaration says.
#[derive(Default)]
pub(super) struct Declared {
    /// For a type, its definition. A method's parameters are those of its receiver.
    pub generic: Generic,
    /// The value of a string.
    pub text: Option<SmolStr>,
}

impl Binder<'_> {
    pub(super) fn declared(&mut self, symbol: &Symbol) -> Rc<Declared> {
        // While it is being worked out, it is unknown to itself.
        if let Some(known) = self.declared.get(&symbol.address()) {
            return Rc::clone(known);
        } else if self.depth > MAX_DEPTH {
            return Rc::default();
        }
        self.declared.insert(symbol.address(), Rc::default());
        let context = Context::new(symbol.file.clone(), Some(first_of_line(symbol)), true);
        let outer = std::mem::replace(&mut self.cx, context);
        let declared = Rc::new(self.quietly(|this| match &symbol.decl().kind {
            DeclKind::Func(func) => Declared { generic: this.header(func).0, text: None },
            DeclKind::Type { params, ty, .. } => {
                Declared { generic: this.definition(params, ty, Some(symbol)), text: None }
            }
            DeclKind::Value(value) => this.declared_value(value),
        }));
        self.cx = outer;
        self.declared.insert(symbol.address(), Rc::clone(&declared));
        declared
    }

    /// The string that a method without parameters does nothing but return. Its look-up is not recorded.
    pub fn returned_text(&mut self, method: &Symbol) -> Option<SmolStr> {
        let DeclKind::Func(func) = &method.decl().kind else { return None };
        let [crate::syntax::Stmt::Return(_, values)] = &func.body.as_ref()?.stmts[..] else { return None };
        let value = values.first()?;
        let outer = std::mem::replace(&mut self.cx, Context::new(method.file.clone(), None, true));
        let text = self.quietly(|this| this.expr(value, Usage::Value).text);
        self.cx = outer;
        text
    }

    /// What a named type is defined as, with its arguments in place. For a type parameter, the type that all of its own share.
    pub fn underlying(&mut self, ty: &Ty) -> Ty {
        let mut ty = ty.clone();
        for _ in 0..MAX_STEPS {
            ty = match &ty {
                Ty::Named(named) => match self.definition_of(named) {
                    Some(definition) => definition,
                    None => return ty,
                },
                Ty::Param(number, _) => self.core_type(*number),
                Ty::Either(all) => all[0].clone(),
                _ => return ty,
            };
        }
        Ty::Unknown
    }

    /// One step under a named type. `None` if its package is absent.
    pub(super) fn definition_of(&mut self, named: &Named) -> Option<Ty> {
        let Generic { params, ty } = match &named.origin {
            Origin::Declared(symbol) => self.declared(symbol).generic.clone(),
            Origin::Local(number, _) => self.late[*number].clone(),
            Origin::Absent { .. } => return None,
        };
        Some(ty.substituted(&params, &named.args))
    }

    /// The type of what is taken out of a value whose own type is not known.
    pub(super) fn part_of_unknown(&self, ty: &Ty) -> Ty {
        match ty.without_pointer() {
            Ty::Foreign(package) => Ty::Foreign(package.clone()),
            Ty::Named(named) if matches!(named.origin, Origin::Absent { .. }) && !ty.may_be_own() => {
                self.foreign(named.origin.name().0)
            }
            _ => Ty::Unknown,
        }
    }

    /// A generic function with its first type arguments, and with those that the types of a call's arguments imply.
    pub(super) fn instantiated(
        &mut self,
        signature: &Rc<Signature>,
        given: &[Ty],
        call: Option<(&[Ty], bool)>,
    ) -> Ty {
        let (params, generic) = (&signature.type_params, Ty::Func(Rc::clone(signature)));
        let Some((args, has_spread)) = call.filter(|_| !params.is_empty()) else {
            return generic.substituted(&params[..given.len().min(params.len())], given);
        };
        let mut inferred =
            Vec::from_iter((0..params.len()).map(|place| given.get(place).cloned().unwrap_or_default()));
        for (position, arg) in args.iter().enumerate() {
            let param = signature
                .param_at(position, has_spread)
                .map(|it| it.substituted(&params[..given.len().min(params.len())], given));
            param.into_iter().for_each(|param| self.unify(&param, arg, params, &mut inferred, 0));
        }
        // In `[S ~[]E, E any]` the first gives the second, and in `[T any, P *T]` too.
        for place in (0..params.len()).chain(0..params.len()) {
            let core = self.core_type(params[place]);
            match inferred[place].clone() {
                Ty::Unknown if matches!(core, Ty::Pointer(_)) => {
                    inferred[place] = core.substituted(params, &inferred)
                }
                known => self.unify(&core, &known, params, &mut inferred, 0),
            }
        }
        generic.substituted(params, &inferred)
    }

    fn unify(&mut self, pattern: &Ty, actual: &Ty, params: &[usize], inferred: &mut [Ty], depth: usize) {
        let is_open = |ty: &Ty| matches!(ty, Ty::Param(number, _) if params.contains(number));
        if depth > MAX_STEPS || matches!(actual, Ty::Unknown | Ty::Basic("nil")) || !pattern.holds(is_open) {
            return;
        }
        let pairs: Vec<(Ty, Ty)> = match (pattern, actual) {
            (Ty::Param(number, _), _) => {
                let known = params.iter().position(|param| param == number).map(|place| &mut inferred[place]);
                // A constant such as `1` gives way to a typed argument.
                let is_better = |known: &&mut Ty| match known {
                    Ty::Basic(_) => matches!(actual, Ty::Named(_)),
                    known => matches!(known, Ty::Unknown),
                };
                return known.filter(is_better).into_iter().for_each(|known| *known = actual.clone());
            }
            (Ty::Named(a), Ty::Named(b)) if a.origin == b.origin => zipped(&a.args, &b.args),
            (Ty::Pointer(a), Ty::Pointer(b))
            | (Ty::Slice(a), Ty::Slice(b))
            | (Ty::Array(a), Ty::Array(b))
            | (Ty::Chan(a), Ty::Chan(b)) => vec![(Ty::clone(a), Ty::clone(b))],
            (Ty::Map(a), Ty::Map(b)) => zipped(&a[..], &b[..]),
            (Ty::Func(a), Ty::Func(b)) if b.type_params.is_empty() => {
                [zipped(&a.params, &b.params), zipped(&a.results, &b.results)].concat()
            }
            (Ty::Interface(interface), _) => {
                let methods = interface
                    .methods
                    .iter()
                    .map(|it| (it.ty.clone(), self.member_from(actual, &it.name, &it.package).ty));
                methods.chain(interface.embedded.iter().map(|it| (it.clone(), actual.clone()))).collect()
            }
            (Ty::Named(_), _) => vec![(self.underlying(pattern), actual.clone())],
            (_, Ty::Named(_) | Ty::Param(..) | Ty::Either(_)) => {
                vec![(pattern.clone(), self.underlying(actual))]
            }
            _ => Vec::new(),
        };
        // Only a first step may branch widely, so that types which hold themselves end soon.
        let depth = depth + if pairs.len() > 1 { MAX_STEPS / 4 } else { 1 };
        pairs.iter().for_each(|(pattern, actual)| self.unify(pattern, actual, params, inferred, depth));
    }

    /// The first term of a constraint, or else the constraint.
    fn core_type(&mut self, param: usize) -> Ty {
        let constraint = self.late[param].ty.clone();
        let mut pending = vec![constraint.clone()];
        for _ in 0..MAX_STEPS {
            match pending.pop() {
                Some(Ty::Named(named)) => pending.extend(self.definition_of(&named)),
                Some(Ty::Interface(interface)) => pending.extend(interface.embedded.iter().cloned()),
                Some(Ty::Either(terms)) => pending.push(terms[0].clone()),
                Some(Ty::Basic("any") | Ty::Unknown) => {}
                Some(term) => return term,
                None => break,
            }
        }
        constraint
    }

    fn declared_value(&mut self, decl: &ValueDecl) -> Declared {
        let spec = &decl.spec;
        let written = spec.ty.as_ref().map(|ty| self.ty(ty, ""));
        let is_shared = spec.values.len() != spec.names;
        let initial = spec.values.get(if is_shared { 0 } else { decl.position });
        let value = initial
            .filter(|_| written.is_none() || decl.iota.is_some())
            .map(|it| (it, self.expr(it, Usage::Value)));
        let ty = written.unwrap_or_else(|| match &value {
            Some((expr, value)) if is_shared => self.part(expr, &value.ty, decl.position),
            Some((_, value)) => value.ty.clone(),
            None => Ty::Unknown,
        });
        let text = value.and_then(|(_, value)| value.text).filter(|_| !is_shared);
        Declared { generic: Generic { params: Vec::new(), ty }, text }
    }
}

/// The first name on the line of a `var a, b = …`, which owns what the line declares inside its type and values.
pub(super) fn first_of_line(symbol: &Symbol) -> Symbol {
    let position = if let DeclKind::Value(value) = &symbol.decl().kind { value.position } else { 0 };
    Symbol { file: symbol.file.clone(), index: symbol.index - position }
}

fn zipped(a: &[Ty], b: &[Ty]) -> Vec<(Ty, Ty)> {
    a.iter().cloned().zip(b.iter().cloned()).collect()
}
