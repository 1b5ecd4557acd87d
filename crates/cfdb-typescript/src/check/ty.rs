//! Types, kept only as far as they tell which members a value has.

use std::rc::Rc;

use smol_str::SmolStr;

use super::Checker;
use crate::program::{At, PRELUDE};
use crate::standard::Extern;
use crate::summary::{DeclId, ExprId, FuncId, ShapeId, SpaceId, TyId};

/// A union with more members is cut.
const MAX_JOINED: usize = 64;

#[derive(Debug, Clone, Default)]
pub(crate) enum Type {
    #[default]
    Unknown,
    Primitive(SmolStr),
    /// A string that is known exactly, and so can be a key.
    Text(SmolStr),
    /// A class's instance, or an interface.
    Instance(At<DeclId>, Rc<[Type]>),
    /// A class, an enum or a function with members, as a value.
    Static(At<DeclId>),
    Shape(At<ShapeId>, Env),
    Function(At<FuncId>, Env),
    Space(At<SpaceId>),
    /// A module that is missing or was not read, by its path.
    Unread(SmolStr),
    /// Something that a package exports. With type arguments, even none, it is an instance of that.
    Extern(Extern, Option<Rc<[Type]>>),
    /// What a package's function returned.
    Made(Extern, At<ExprId>),
    Tuple(Rc<[Type]>),
    /// A union or an intersection: either way, it has the members of all its parts.
    Join(Rc<[Type]>),
    Param(At<DeclId>),
    /// The `this` type in a class or an interface.
    This(At<DeclId>),
    /// A package's conditional or mapped type.
    Computed(At<TyId>, Env),
    /// An operator on a type that is not yet known.
    Deferred(Operator, Rc<[Type]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Index,
    Awaited,
    AwaitedEach,
    ReturnType,
    InstanceType,
    Parameters,
}

/// What type parameters stand for. Substitution into a shape or a function is put off until one of
/// its members is asked for, which keeps recursive types finite.
#[derive(Debug, Clone, Default)]
pub(crate) struct Env(Option<Rc<Frame>>);

#[derive(Debug)]
enum Frame {
    Bindings(Vec<(At<DeclId>, Type)>),
    /// The first applies, and then the second.
    Sequence(Env, Env),
    /// No bindings, but the type that a mapped type gives to a member.
    Value(Type),
}

/// The key under which an [`Env`] binds the `this` type.
pub(super) const THIS: At<DeclId> = At { file: PRELUDE, id: DeclId::TOP_LEVEL };

impl Type {
    pub fn join(types: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = Vec::new();
        for ty in types {
            for part in ty.parts() {
                let is_empty = match part {
                    Self::Primitive(name) => matches!(name.as_str(), "null" | "undefined" | "never" | "void"),
                    part => matches!(part, Self::Unknown),
                };
                if !is_empty && parts.len() < MAX_JOINED && !parts.iter().any(|known| known.is_same(part)) {
                    parts.push(part.clone());
                }
            }
        }
        if parts.len() > 1 { Self::Join(parts.into()) } else { parts.pop().unwrap_or_default() }
    }

    /// The members of a join, or else the type itself.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Join(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether it is a path into a package that stands beside the type which the package declares for it.
    pub fn is_declared_path(&self) -> bool {
        matches!(self, Self::Extern(path, _) if path.is_declared)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    pub fn is_generic(&self) -> bool {
        self.parts().iter().any(|part| matches!(part, Self::Param(_) | Self::Deferred(..)))
    }

    /// A quick test, which may miss that two types are the same.
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Primitive(a), Self::Primitive(b)) | (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Instance(a, a_args), Self::Instance(b, b_args)) => {
                a == b && (a.file != PRELUDE || Rc::ptr_eq(a_args, b_args))
            }
            (Self::Static(a), Self::Static(b)) | (Self::Param(a), Self::Param(b)) => a == b,
            (Self::Shape(a, _), Self::Shape(b, _)) => a == b,
            (Self::Function(a, _), Self::Function(b, _)) => a == b,
            (Self::Space(a), Self::Space(b)) => a == b,
            (Self::Extern(a, _), Self::Extern(b, _)) | (Self::Made(a, _), Self::Made(b, _)) => a == b,
            _ => false,
        }
    }
}

impl Env {
    pub fn of(bindings: Vec<(At<DeclId>, Type)>) -> Self {
        Self((!bindings.is_empty()).then(|| Rc::new(Frame::Bindings(bindings))))
    }

    /// Gives a member this type, whatever it is declared with.
    pub fn of_value(ty: Type) -> Self {
        Self(Some(Rc::new(Frame::Value(ty))))
    }

    pub fn value(&self) -> Option<&Type> {
        if let Frame::Value(ty) = self.0.as_deref()? { Some(ty) } else { None }
    }

    /// This environment, followed by another.
    pub fn then(&self, next: &Self) -> Self {
        match (&self.0, &next.0) {
            (None, _) => next.clone(),
            (_, None) => self.clone(),
            _ => Self(Some(Rc::new(Frame::Sequence(self.clone(), next.clone())))),
        }
    }
}

impl Checker<'_> {
    pub(super) fn substitute(&mut self, ty: &Type, env: &Env) -> Type {
        let Some(frame) = &env.0 else { return ty.clone() };
        self.guarded(|this| {
            let mut each =
                |types: &[Type]| types.iter().map(|ty| this.substitute(ty, env)).collect::<Rc<[_]>>();
            match (ty, &**frame) {
                (Type::Shape(shape, own), _) => Type::Shape(*shape, own.then(env)),
                (Type::Computed(ty, own), _) => Type::Computed(*ty, own.then(env)),
                (Type::Function(func, own), _) => Type::Function(*func, own.then(env)),
                (Type::Instance(decl, args), _) if !args.is_empty() => Type::Instance(*decl, each(args)),
                (Type::Tuple(elements), _) => Type::Tuple(each(elements)),
                (Type::Join(parts), _) => Type::join(each(parts).iter().cloned()),
                (Type::Deferred(operator, operands), _) => {
                    let operands = each(operands);
                    this.apply(*operator, &operands)
                }
                (Type::Param(_) | Type::This(_), Frame::Sequence(first, second)) => {
                    let ty = this.substitute(ty, first);
                    this.substitute(&ty, second)
                }
                (Type::Param(_) | Type::This(_), Frame::Bindings(bindings)) => {
                    let key = if let Type::Param(param) = ty { *param } else { THIS };
                    bindings.iter().find(|(bound, _)| *bound == key).map_or(ty, |(_, ty)| ty).clone()
                }
                _ => ty.clone(),
            }
        })
    }

    pub(super) fn apply(&mut self, operator: Operator, operands: &[Type]) -> Type {
        let Some(ty) = operands.first() else { return Type::Unknown };
        if operands.iter().any(Type::is_generic) {
            return Type::Deferred(operator, operands.into());
        }
        self.force(operator, ty, operands.get(1))
    }

    /// Applies an operator, taking each type parameter as its constraint.
    pub(super) fn force(&mut self, operator: Operator, ty: &Type, index: Option<&Type>) -> Type {
        match operator {
            Operator::Index => self.indexed(ty, index.unwrap_or(&Type::Unknown)),
            Operator::Awaited => self.awaited(ty),
            Operator::AwaitedEach => match ty {
                Type::Tuple(elements) => Type::Tuple(elements.iter().map(|ty| self.awaited(ty)).collect()),
                _ => {
                    let element = self.element(ty, None);
                    let element = self.awaited(&element);
                    self.builtin("Array", element)
                }
            },
            Operator::ReturnType | Operator::InstanceType | Operator::Parameters => {
                let signatures = self.signatures(ty, operator == Operator::InstanceType);
                match signatures.last() {
                    Some(last) if operator == Operator::Parameters => {
                        let count = last.func.map_or(0, |func| self.program[func].params.len());
                        Type::Tuple((0..count).map(|at| self.param_type(last, at)).collect())
                    }
                    Some(last) => self.return_type(last),
                    None => Type::Unknown,
                }
            }
        }
    }
}
