//! The types that syntax and declarations stand for.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::deduction::{self, Fit};
use super::definitions::names_tag;
use super::names::{Hit, Meaning, Want};
use super::ty::{Env, Ty};
use super::{Binder, Mode, library};
use crate::link::{Symbol, listed};
use crate::syntax::{DeclKind, Expr, Segment, Signature, TemplateParam, Type, reread};

/// How far from the code an expression in a type is still worked out. Further on lie programs made of templates.
const MAX_EXPR_DEPTH: u32 = 5;

impl Binder<'_> {
    /// `context` is that of its references.
    pub(super) fn ty(&mut self, ty: &Type, context: &'static str) -> Ty {
        match ty {
            Type::None | Type::Auto => Ty::Unknown,
            Type::Primitive(name) => Ty::primitive(name),
            Type::Named(path) | Type::Tag(path) => {
                let (meaning, args) =
                    self.path(path, if matches!(ty, Type::Tag(_)) { Want::Tag } else { Want::Type });
                if self.writes() && meaning.unbound.is_some() && self.is_value(ty) {
                    return reread::as_value(ty).map(|value| self.expr(&value).ty).unwrap_or_default();
                }
                self.reference(path.name(), &meaning, "type", context);
                self.type_of_meaning(&meaning, args)
            }
            Type::Defined(path) => self.quietly(|this| {
                let horizon = std::mem::replace(&mut this.cx.horizon, u32::MAX);
                let (meaning, args) = this.path(path, Want::Tag);
                this.cx.horizon = horizon;
                this.type_of_meaning(&meaning, args)
            }),
            Type::Of(value) => self.type_of_expr(value),
            Type::Value(value) => {
                let ty = self.type_of_expr(value);
                let is_literal = |text: &&str| {
                    text.starts_with(|c: char| c.is_ascii_digit()) || matches!(*text, "true" | "false")
                };
                match (value.constant().filter(is_literal), ty) {
                    (Some(text), _) => Ty::Constant(text.into()),
                    (None, ty @ (Ty::Constant(_) | Ty::Slot(_))) => ty,
                    _ => Ty::Unknown,
                }
            }
            Type::Const(inner) => self.ty(inner, context).const_if(true),
            Type::Pointer(inner) => self.ty(inner, context).pointer(),
            Type::Reference(inner, is_rvalue) => self.ty(inner, context).reference(*is_rvalue),
            Type::Array(element, size) => {
                let element = self.ty(element, context);
                if let Some(size) = size.as_ref().filter(|_| self.writes()) {
                    self.expr(size);
                }
                element.pointer()
            }
            Type::Function(signature) => self.function_type(signature, context),
        }
    }

    fn type_of_expr(&mut self, value: &Expr) -> Ty {
        if self.depth > MAX_EXPR_DEPTH {
            return Ty::Unknown;
        }
        if self.writes() {
            self.expr(value).ty
        } else {
            self.unwritten(Mode::Quiet, |this| this.expr(value).ty)
        }
    }

    /// Its result may be written in terms of its parameters.
    fn function_type(&mut self, signature: &Signature, context: &'static str) -> Ty {
        self.scoped(|this| {
            let params = Vec::from_iter(signature.params.iter().map(|param| {
                let ty = this.ty(&param.ty, context);
                this.name_param(&param.name, &ty);
                ty
            }));
            Ty::Function(Rc::new((this.ty(&signature.returns, context), params)))
        })
    }

    pub(super) fn template_arguments(&mut self, segment: &Segment) -> Option<Vec<Ty>> {
        let each = segment.args.as_ref()?.iter().map(|arg| {
            // With nothing to write, one look-up tells both whether it is a value and what it is.
            if let (Type::Named(path), false) = (arg, self.writes())
                && path.is_qualified()
            {
                let (meaning, args) = self.path(path, Want::Any);
                return match self.is_type(&meaning) || meaning.unbound.is_some() {
                    true => self.type_of_meaning(&meaning, args),
                    false => meaning.ty.filter(|ty| matches!(ty, Ty::Constant(_))).unwrap_or_default(),
                };
            }
            let is_parameter = arg
                .path()
                .is_some_and(|path| !path.is_qualified() && self.cx.env.get(&path.name().text).is_some());
            match (!is_parameter && self.is_value(arg)).then(|| reread::as_value(arg)).flatten() {
                Some(value) => self.ty(&Type::Value(Box::new(value)), ""),
                None => self.ty(arg, "generic"),
            }
        });
        Some(each.collect())
    }

    pub(super) fn type_of_meaning(&mut self, meaning: &Meaning, args: Option<Vec<Ty>>) -> Ty {
        if let Some(ty) = meaning.ty.as_ref().filter(|_| args.is_none() || meaning.hits.is_empty()) {
            return ty.clone();
        }
        let Some(hit) = meaning.hits.first() else {
            return meaning
                .outside
                .as_ref()
                .map(|item| library::named_type(item, args.unwrap_or_default()))
                .unwrap_or_default();
        };
        let (workspace, decl) = (self.workspace, self.workspace.decl(hit.symbol));
        match &decl.kind {
            DeclKind::Alias(_) if !names_tag(decl) && !decl.template.is_empty() => {
                let (env, _) = self.apply(hit, &decl.template, args.unwrap_or_default());
                self.declared_type(&Hit { symbol: hit.symbol, env })
            }
            DeclKind::Alias(_) if !names_tag(decl) => self.declared_type(hit),
            kind if kind.is_type() => {
                let Some(&symbol) = self.definitions(hit.symbol).first() else {
                    let item = self.undefined(hit.symbol);
                    return library::named_type(&item, args.unwrap_or_default());
                };
                match &workspace.decl(symbol).kind {
                    DeclKind::Enum { .. } => Ty::Enum(symbol),
                    DeclKind::Class(..) if args.is_none() && workspace.decl(symbol).template.is_empty() => {
                        Ty::Class(self.instance(symbol, hit.env.clone(), Vec::new()))
                    }
                    DeclKind::Class(..) => {
                        let args = args.unwrap_or_default();
                        let key = (symbol, FxBuildHasher.hash_one((hit.env.digest(), &args)));
                        let known = self.known.instances.get(&key).cloned();
                        let ty = known.unwrap_or_else(|| {
                            self.deeper(|this| this.instantiate(meaning, symbol, args)).limited()
                        });
                        if self.is_final() {
                            self.known.instances.insert(key, ty.clone());
                        }
                        ty
                    }
                    // A struct that nothing defines.
                    _ => Ty::Class(self.instance(symbol, Env::default(), Vec::new())),
                }
            }
            _ => Ty::Unknown,
        }
    }

    /// Gives a template's parameters their arguments or their defaults.
    pub(super) fn apply(&mut self, hit: &Hit, params: &[TemplateParam], mut args: Vec<Ty>) -> (Env, Vec<Ty>) {
        let mut env = hit.env.clone();
        for (position, param) in params.iter().enumerate() {
            if args.len() == position && !param.is_pack {
                let so_far = Hit { symbol: hit.symbol, env: env.clone() };
                args.push(
                    param
                        .default
                        .as_ref()
                        .map(|ty| self.within(&so_far, |this| this.ty(ty, "")))
                        .unwrap_or_default(),
                );
            }
            env = env.with(
                &param.name.text,
                args.get(position).filter(|_| !param.is_pack).cloned().unwrap_or_default(),
            );
        }
        (env, args)
    }

    /// The class template or its specialization that some arguments select; unknown if they do not decide.
    fn instantiate(&mut self, meaning: &Meaning, mut primary: Symbol, args: Vec<Ty>) -> Ty {
        let (workspace, outer) = (self.workspace, &meaning.hits[0].env);
        let (name, scope) = (&workspace.decl(primary).name().text, &workspace.placed(primary).scope);
        // Inside a specialization, the name was found as that.
        if workspace.decl(primary).path.last.args.is_some() {
            let general = self.seen(scope.key(name)).into_iter().find(|&it| workspace.decl(it).kind.is_tag());
            let Some(general) = general.and_then(|it| self.definitions(it).first().copied()) else {
                return Ty::Unknown;
            };
            primary = general;
        }
        let has_defaults =
            |symbol: &Symbol| workspace.decl(*symbol).template.iter().any(|param| param.default.is_some());
        let declared = meaning.hits.iter().map(|hit| hit.symbol).find(has_defaults).unwrap_or(primary);
        let (_, args) = self.apply(
            &Hit { symbol: declared, env: outer.clone() },
            &workspace.decl(declared).template,
            args,
        );
        let (mut best, mut is_doubtful) = (None::<(usize, Symbol, Vec<Option<Ty>>)>, false);
        for symbol in self
            .seen(scope.key_in(listed::SPECIALIZATIONS, name))
            .into_iter()
            .filter(|&it| workspace.decl(it).is_definition)
        {
            let decl = workspace.decl(symbol);
            let slots = Hit { symbol, env: deduction::slots(outer, &decl.template, &[]) };
            let patterns =
                self.within(&slots, |this| this.template_arguments(&decl.path.last)).unwrap_or_default();
            let mut deduced = vec![None; decl.template.len()];
            let fit = patterns
                .iter()
                .zip(&args)
                .map(|(pattern, arg)| deduction::unify(pattern, arg, &mut deduced))
                .max();
            match fit.unwrap_or(Fit::Maybe) {
                Fit::Yes
                    if !decl.template.iter().any(|param| param.is_pack) || patterns.len() <= args.len() =>
                {
                    let detail = patterns.iter().map(deduction::detail).sum::<usize>();
                    best = best.filter(|(known, ..)| *known >= detail).or(Some((detail, symbol, deduced)));
                }
                Fit::No => {}
                _ => is_doubtful = true,
            }
        }
        let (symbol, given) = match best {
            Some((_, symbol, deduced)) => {
                (symbol, deduced.into_iter().map(Option::unwrap_or_default).collect())
            }
            None if is_doubtful => return Ty::Unknown,
            None => (primary, args.clone()),
        };
        let (env, _) =
            self.apply(&Hit { symbol, env: outer.clone() }, &workspace.decl(symbol).template, given);
        Ty::Class(self.instance(symbol, env, args))
    }

    /// The type of a variable, a field, a function or an enumerator, or what an alias stands for.
    pub(super) fn declared_type(&mut self, hit: &Hit) -> Ty {
        if let Some(known) = self.known.types.get(&(hit.symbol, hit.env.digest())) {
            return known.clone();
        }
        let workspace = self.workspace;
        let ty = self.within(hit, |this| match &workspace.decl(hit.symbol).kind {
            DeclKind::Variable(ty, Some(value)) if ty.is_deduced() => {
                let value = this.type_of_expr(value);
                deduction::deduced(ty, &value)
            }
            DeclKind::Variable(ty, _) | DeclKind::Field(ty) | DeclKind::Alias(ty) => this.ty(ty, ""),
            DeclKind::Function(signature, Some(result)) => {
                let Ty::Function(function) = this.function_type(signature, "") else { return Ty::Unknown };
                signature
                    .params
                    .iter()
                    .zip(&function.1)
                    .for_each(|(param, ty)| this.name_param(&param.name, ty));
                this.cx.this = this.object_of(hit.symbol);
                let returns = deduction::deduced(&signature.returns, &this.type_of_expr(result));
                Ty::Function(Rc::new((returns, function.1.clone())))
            }
            DeclKind::Function(signature, None) | DeclKind::Constructor(signature) => {
                this.function_type(signature, "")
            }
            DeclKind::Enumerator => {
                let owner = workspace
                    .parent(hit.symbol)
                    .filter(|&it| matches!(workspace.decl(it).kind, DeclKind::Enum { .. }));
                owner.map_or(Ty::INT, Ty::Enum)
            }
            _ => Ty::Unknown,
        });
        let ty = ty.limited();
        if self.is_final() {
            self.known.types.insert((hit.symbol, hit.env.digest()), ty.clone());
        }
        ty
    }

    /// The type of `*this` in a member.
    pub(super) fn object_of(&mut self, member: Symbol) -> Option<Ty> {
        let workspace = self.workspace;
        let class = self.class_at(&workspace.placed(member).scope)?;
        let is_const = workspace.decl(member).kind.signature().is_some_and(|signature| signature.is_const);
        Some(Ty::Class(self.own_instance(class)).const_if(is_const))
    }
}
