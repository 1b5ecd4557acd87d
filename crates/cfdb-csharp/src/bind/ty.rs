//! Types.

use std::rc::Rc;

use smol_str::SmolStr;

/// Types with more parts than this are taken for unknown, which ends those that grow with each use.
const MAX_SIZE: usize = 200;

/// The number of a type's definition within one pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(pub(super) usize);

/// The number of a type parameter within one pass.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ParamId(pub(super) usize);

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Ty {
    /// Also `dynamic`.
    #[default]
    Unknown,
    Null,
    /// With the arguments of the types around it, and then its own.
    Named(TypeId, Rc<[Ty]>),
    Param(ParamId),
    Array(Rc<Ty>, u8),
    Pointer(Rc<Ty>),
    Tuple(Rc<[(SmolStr, Ty)]>),
    Anonymous(Rc<[(SmolStr, Ty)]>),
    Absent(Rc<Absent>),
}

/// A name that leads to no declaration, as one from a package does.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Absent {
    /// Its qname if that is supposed, and else the path as it is written.
    pub path: SmolStr,
    pub is_supposed: bool,
    /// It is taken from another such name, and so may be a value.
    pub is_member: bool,
    pub args: Vec<Ty>,
}

/// How well a value suits a type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// Something that it depends on is not known.
    Maybe,
    Yes,
    Exact,
}

impl Ty {
    pub fn id(&self) -> Option<TypeId> {
        if let Self::Named(id, _) = self { Some(*id) } else { None }
    }

    pub fn args(&self) -> &[Self] {
        if let Self::Named(_, args) = self { args } else { &[] }
    }

    /// Whether its members are not known.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::Absent(_))
    }

    pub(super) fn array(element: Self) -> Self {
        Self::Array(Rc::new(element), 1)
    }

    /// Whether it, or any type inside it, passes a test.
    pub(super) fn holds(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Named(_, args) => args.iter().any(|arg| arg.holds(test)),
                Self::Absent(absent) => absent.args.iter().any(|arg| arg.holds(test)),
                Self::Array(inner, _) | Self::Pointer(inner) => inner.holds(test),
                Self::Tuple(all) | Self::Anonymous(all) => all.iter().any(|(_, ty)| ty.holds(test)),
                _ => false,
            }
    }

    #[must_use]
    pub(super) fn substituted(&self, params: &[ParamId], args: &[Self]) -> Self {
        if params.is_empty() {
            return self.clone();
        }
        let (result, mut size) = (self.replaced(params, args), 0);
        let is_huge = result.holds(&mut |_| {
            size += 1;
            size > MAX_SIZE
        });
        if is_huge { Self::Unknown } else { result }
    }

    fn replaced(&self, params: &[ParamId], args: &[Self]) -> Self {
        let inner = |ty: &Self| ty.replaced(params, args);
        match self {
            Self::Param(id) => match params.iter().position(|param| param == id) {
                Some(at) => args.get(at).cloned().unwrap_or_default(),
                None => self.clone(),
            },
            Self::Named(id, own) if !own.is_empty() => Self::Named(*id, own.iter().map(inner).collect()),
            Self::Array(element, rank) => Self::Array(Rc::new(inner(element)), *rank),
            Self::Pointer(target) => Self::Pointer(Rc::new(inner(target))),
            Self::Tuple(all) => Self::Tuple(all.iter().map(|(name, ty)| (name.clone(), inner(ty))).collect()),
            Self::Absent(absent) if !absent.args.is_empty() => Self::Absent(Rc::new(Absent {
                args: absent.args.iter().map(inner).collect(),
                ..Absent::clone(absent)
            })),
            _ => self.clone(),
        }
    }

    /// Whether two types are one: `Exact`, `Maybe` or `No`. The names of a tuple's elements do not count.
    pub(super) fn same(&self, other: &Self) -> Fit {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Fit::Maybe,
            (Self::Named(a, first), Self::Named(b, second)) if a == b => {
                all_same(first.iter(), second.iter())
            }
            (Self::Array(a, first), Self::Array(b, second)) if first == second => a.same(b),
            (Self::Pointer(a), Self::Pointer(b)) => a.same(b),
            (Self::Tuple(a), Self::Tuple(b)) | (Self::Anonymous(a), Self::Anonymous(b)) => {
                all_same(a.iter().map(|it| &it.1), b.iter().map(|it| &it.1))
            }
            (Self::Absent(a), Self::Absent(b)) if a.name() == b.name() => {
                all_same(a.args.iter(), b.args.iter())
            }
            (Self::Param(a), Self::Param(b)) if a == b => Fit::Exact,
            _ => Fit::No,
        }
    }
}

impl Absent {
    pub fn name(&self) -> &str {
        cfdb_core::language::last_segment(&self.path)
    }

    /// By the custom for naming them.
    pub(super) fn is_interface(&self) -> bool {
        self.name().strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase))
    }
}

pub(super) fn all_same<'t>(
    a: impl ExactSizeIterator<Item = &'t Ty>,
    b: impl ExactSizeIterator<Item = &'t Ty>,
) -> Fit {
    if a.len() == b.len() { a.zip(b).map(|(a, b)| a.same(b)).min().unwrap_or(Fit::Exact) } else { Fit::No }
}
