//! The types that are inferred, as far as they decide what a member is.

use std::rc::Rc;

use smol_str::SmolStr;

use crate::program::{At, Module};
use crate::summary::{DeclId, ExprId};

/// A union has at most this many members, and the rest is unknown.
const MAX_PARTS: usize = 12;
/// How deeply type arguments may nest, which ends a type that grows in a loop.
const MAX_NESTING: usize = 5;

/// A union. With no members, nothing is known to reach it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Type(Rc<[Ty]>);

pub(crate) type Args = Rc<[Type]>;

#[derive(Clone, PartialEq)]
pub(crate) enum Ty {
    Unknown,
    None,
    Module(Module),
    /// The class itself, with its type arguments if any were given.
    Class(At<DeclId>, Args),
    Instance(At<DeclId>, Args),
    /// The `self` of a class's method, or its `cls`. Either may be of a subclass.
    This {
        class: At<DeclId>,
        is_class: bool,
    },
    /// `Self`, before it is known which class that is written in.
    SelfType,
    /// `super()` in a class.
    Super(At<DeclId>),
    Tuple(Args),
    /// A string in `Literal[…]`.
    Text(SmolStr),
    Function(At<DeclId>, Option<Rc<Via>>),
    Lambda(At<ExprId>),
    /// Anything that is called for this result.
    Callable(Type),
    /// A type variable, or a value of that type.
    Var(At<DeclId>),
    /// The class of a value of a type variable.
    ClassOf(At<DeclId>),
    /// What a path in a package leads to. Unless it `is_sure` to be a module or a class, it may be any object.
    Extern {
        path: SmolStr,
        is_sure: bool,
    },
    /// An instance of a package's class.
    Made(SmolStr),
    /// What was imported from a module that is missing, or that lacks it.
    Missing(SmolStr),
    /// A manager or a query set of a Django model, and with a name one of its methods.
    Rows(At<DeclId>, Option<SmolStr>),
}

/// How a member of a class was reached.
#[derive(PartialEq)]
pub(crate) struct Via {
    pub receiver: Ty,
    /// The class that declares it, with the type arguments that the receiver gives that.
    pub owner: (At<DeclId>, Args),
}

/// What type variables stand for.
#[derive(Default)]
pub(crate) struct Solution {
    pub vars: Vec<(At<DeclId>, Type)>,
    pub receiver: Option<Ty>,
    /// The variables that it does not list become unknown.
    pub is_complete: bool,
}

impl Type {
    pub fn unknown() -> Self {
        Ty::Unknown.into()
    }

    pub fn parts(&self) -> &[Ty] {
        &self.0
    }

    pub fn or(&self, other: &Self) -> Self {
        [self.clone(), other.clone()].into_iter().collect()
    }

    pub fn map(&self, change: impl FnMut(&Ty) -> Self) -> Self {
        self.parts().iter().map(change).collect()
    }

    pub fn is_known(&self) -> bool {
        !self.parts().is_empty()
            && !self.parts().iter().any(|part| matches!(part, Ty::Unknown | Ty::Missing(_)))
    }

    pub fn with(&self, solution: &Solution) -> Self {
        self.substituted(solution, 0)
    }

    /// Adds the type variables in it that `vars` lacks, in the order in which they are written.
    pub fn add_vars(&self, vars: &mut Vec<At<DeclId>>) {
        for part in self.parts() {
            match part {
                Ty::Var(var) | Ty::ClassOf(var) if !vars.contains(var) => vars.push(*var),
                Ty::Instance(_, args) | Ty::Class(_, args) | Ty::Tuple(args) => {
                    args.iter().for_each(|it| it.add_vars(vars))
                }
                Ty::Callable(result) => result.add_vars(vars),
                _ => {}
            }
        }
    }

    /// It has its deepest parts cut off.
    pub fn bounded(&self) -> Self {
        self.with(&Solution::default())
    }

    fn substituted(&self, solution: &Solution, depth: usize) -> Self {
        let all = |args: &Args| args.iter().map(|arg| arg.substituted(solution, depth + 1)).collect();
        let solved = |var: &At<DeclId>| {
            let known = solution.vars.iter().find(|(known, _)| known == var).map(|(_, ty)| ty.clone());
            known.or_else(|| solution.is_complete.then(Self::unknown))
        };
        self.map(|part| match (part, &solution.receiver) {
            _ if depth > MAX_NESTING => Self::unknown(),
            (Ty::Var(var), _) => solved(var).unwrap_or_else(|| part.clone().into()),
            (Ty::ClassOf(var), _) => solved(var).map_or_else(|| part.clone().into(), |ty| ty.map(Ty::class)),
            (Ty::This { is_class: true, .. }, Some(receiver)) => receiver.instance().map(Ty::class),
            (Ty::This { .. } | Ty::SelfType, Some(receiver)) => receiver.instance(),
            (Ty::Instance(class, args), _) if !args.is_empty() => Ty::Instance(*class, all(args)).into(),
            (Ty::Class(class, args), _) if !args.is_empty() => Ty::Class(*class, all(args)).into(),
            (Ty::Tuple(args), _) => Ty::Tuple(all(args)).into(),
            (Ty::Callable(result), _) => Ty::Callable(result.substituted(solution, depth + 1)).into(),
            _ => part.clone().into(),
        })
    }
}

impl Ty {
    /// An instance of a class. A value that is no class stays as it is.
    pub fn instance(&self) -> Type {
        match self {
            Self::Class(class, args) => Self::Instance(*class, Rc::clone(args)),
            Self::This { class, .. } => Self::This { class: *class, is_class: false },
            Self::ClassOf(var) => Self::Var(*var),
            Self::Extern { path, .. } => Self::Made(path.clone()),
            _ => self.clone(),
        }
        .into()
    }

    /// The class of an instance.
    pub fn class(&self) -> Type {
        match self {
            Self::Instance(class, args) => Self::Class(*class, Rc::clone(args)),
            Self::This { class, is_class: false } => Self::This { class: *class, is_class: true },
            Self::Var(var) => Self::ClassOf(*var),
            Self::Made(path) => Self::Extern { path: path.clone(), is_sure: true },
            Self::None => Self::None,
            _ => Self::Unknown,
        }
        .into()
    }

    /// The class that it is, or is an instance of.
    pub fn declaration(&self) -> Option<At<DeclId>> {
        match self {
            Self::Class(class, _) | Self::Instance(class, _) | Self::This { class, .. } => Some(*class),
            _ => None,
        }
    }

    pub fn is_class(&self) -> bool {
        matches!(self, Self::Class(..) | Self::This { is_class: true, .. })
    }
}

impl From<Ty> for Type {
    fn from(ty: Ty) -> Self {
        Self(Rc::new([ty]))
    }
}

impl FromIterator<Self> for Type {
    fn from_iter<I: IntoIterator<Item = Self>>(types: I) -> Self {
        let mut types = types.into_iter();
        let (Some(first), second) = (types.next(), types.next()) else { return Self::default() };
        let Some(second) = second else { return first };
        let mut parts = first.parts().to_vec();
        for ty in [second].into_iter().chain(types) {
            for part in ty.parts() {
                let part = if parts.len() < MAX_PARTS || parts.contains(part) { part } else { &Ty::Unknown };
                if !parts.contains(part) {
                    parts.push(part.clone());
                }
            }
        }
        Self(parts.into())
    }
}
