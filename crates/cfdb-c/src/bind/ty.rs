//! Types, as far as they are known.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::link::{Symbol, Workspace};

pub(crate) const PRIMITIVES: &[&str] = &[
    "void",
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "wchar_t",
    "char8_t",
    "char16_t",
    "char32_t",
    "short",
    "unsigned short",
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "float",
    "double",
    "long double",
];

/// A type that is made of more parts than this is unknown. A template can double one at each step.
const MAX_PARTS: usize = 200;

#[derive(Clone, Default, PartialEq, Hash)]
pub(super) enum Ty {
    #[default]
    Unknown,
    /// Unknown, but made by outside code from nothing of the workspace's.
    Foreign,
    /// A parameter of the template that is being walked.
    Parameter(SmolStr),
    /// A parameter of a template whose arguments are being deduced, by its position.
    Slot(usize),
    /// A template argument that is a value.
    Constant(SmolStr),
    Primitive(&'static str),
    Null,
    Const(Rc<Ty>),
    /// Also an array.
    Pointer(Rc<Ty>),
    /// With whether it is `&&`.
    Reference(Rc<Ty>, bool),
    Class(Rc<Instance>),
    Enum(Symbol),
    Outside(Rc<OutsideType>),
    /// What it returns, and its parameters.
    Function(Rc<(Ty, Vec<Ty>)>),
    /// `{…}`, before it is known what that initializes.
    List(Rc<[Ty]>),
}

#[derive(Clone)]
pub(super) struct Instance {
    /// The class, or the specialization that its arguments select.
    pub symbol: Symbol,
    pub env: Env,
    pub args: Vec<Ty>,
    /// The hash of its qualified name, which specializations and twins share.
    pub family: u64,
}

#[derive(PartialEq, Hash)]
pub(super) struct OutsideType {
    pub qname: SmolStr,
    pub args: Vec<Ty>,
    pub is_standard: bool,
}

/// What the parameters of templates stand for. A later one hides an earlier one.
#[derive(Clone, Default)]
pub(super) struct Env(Option<Rc<Argument>>);

struct Argument {
    name: SmolStr,
    ty: Ty,
    earlier: Env,
    /// Of it and the earlier ones.
    digest: u64,
}

impl PartialEq for Env {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

/// It tells more instances apart than equality does, since it keys what has been worked out of them.
impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.symbol, self.env.digest(), &self.args).hash(state);
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        self.family == other.family && self.args == other.args
    }
}

impl Env {
    pub fn digest(&self) -> u64 {
        self.0.as_ref().map_or(0, |last| last.digest)
    }

    pub fn with(&self, name: &SmolStr, ty: Ty) -> Self {
        let digest = FxBuildHasher.hash_one((name, &ty, self.digest()));
        Self(Some(Rc::new(Argument { name: name.clone(), ty, earlier: self.clone(), digest })))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&SmolStr, &Ty)> {
        std::iter::successors(self.0.as_deref(), |it| it.earlier.0.as_deref()).map(|it| (&it.name, &it.ty))
    }

    pub fn get(&self, name: &str) -> Option<&Ty> {
        self.iter().find(|(known, _)| *known == name).map(|(_, ty)| ty)
    }
}

impl Ty {
    pub const BOOL: Self = Self::Primitive("bool");
    pub const INT: Self = Self::Primitive("int");
    pub const SIZE: Self = Self::Primitive("unsigned long");

    pub fn primitive(name: &str) -> Self {
        PRIMITIVES.iter().find(|known| **known == name).map_or(Self::Foreign, |known| Self::Primitive(known))
    }

    pub fn standard(qname: &str, args: Vec<Ty>) -> Self {
        Self::Outside(Rc::new(OutsideType { qname: qname.into(), args, is_standard: true }))
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Rc::new(self.referent().clone()))
    }

    pub fn reference(self, is_rvalue: bool) -> Self {
        match self {
            Self::Reference(inner, was_rvalue) => Self::Reference(inner, is_rvalue && was_rvalue),
            _ => Self::Reference(Rc::new(self), is_rvalue),
        }
    }

    pub fn const_if(self, is_const: bool) -> Self {
        match self {
            Self::Const(_) | Self::Reference(..) => self,
            _ if is_const => Self::Const(Rc::new(self)),
            _ => self,
        }
    }

    pub fn referent(&self) -> &Self {
        if let Self::Reference(inner, _) = self { inner } else { self }
    }

    /// Without `&` and `const`.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Reference(inner, _) | Self::Const(inner) => inner.bare(),
            _ => self,
        }
    }

    pub fn is_const(&self) -> bool {
        matches!(self.referent(), Self::Const(_))
    }

    /// Whether it may be any type of the workspace.
    pub fn is_open(&self) -> bool {
        matches!(self.bare(), Self::Unknown | Self::Parameter(_) | Self::Slot(_))
    }

    /// The type of something that is taken from a value of this one in a way that is not known.
    pub fn derived(&self) -> Self {
        if self.may_be_own() { Self::Unknown } else { Self::Foreign }
    }

    pub fn may_be_own(&self) -> bool {
        self.holds(&mut |part| part.is_open() || matches!(part, Self::Class(_) | Self::Enum(_)))
    }

    /// Itself, unless it has too many parts.
    pub fn limited(self) -> Self {
        let mut parts = 0..MAX_PARTS;
        if self.holds(&mut |_| parts.next().is_none()) { Self::Unknown } else { self }
    }

    /// Whether it, or a type that it is made of, passes a test.
    pub fn holds(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Const(inner) | Self::Pointer(inner) | Self::Reference(inner, _) => inner.holds(test),
                Self::Class(class) => class.args.iter().any(|arg| arg.holds(test)),
                Self::Outside(outside) => outside.args.iter().any(|arg| arg.holds(test)),
                Self::Function(function) => {
                    function.0.holds(test) || function.1.iter().any(|param| param.holds(test))
                }
                Self::List(elements) => elements.iter().any(|element| element.holds(test)),
                _ => false,
            }
    }

    /// By the last names of its parts; `""` if it is unknown.
    pub fn text(&self, workspace: &Workspace<'_>) -> String {
        let part = |ty: &Self| {
            Some(ty.text(workspace)).filter(|text| !text.is_empty()).unwrap_or_else(|| "_".to_owned())
        };
        let list = |types: &[Self]| Vec::from_iter(types.iter().map(part)).join(", ");
        let generic = |name: &str, args: &[Self]| {
            if args.is_empty() { name.to_owned() } else { format!("{name}<{}>", list(args)) }
        };
        match self {
            Self::Unknown | Self::Foreign | Self::Slot(_) | Self::List(_) => String::new(),
            Self::Parameter(name) | Self::Constant(name) => name.to_string(),
            Self::Primitive(name) => (*name).to_owned(),
            Self::Null => "nullptr_t".to_owned(),
            Self::Const(inner) if matches!(**inner, Self::Pointer(_)) => format!("{} const", part(inner)),
            Self::Const(inner) => format!("const {}", part(inner)),
            Self::Pointer(inner) => format!("{}*", part(inner)),
            Self::Reference(inner, is_rvalue) => {
                format!("{}{}", part(inner), if *is_rvalue { "&&" } else { "&" })
            }
            Self::Class(class) => generic(&workspace.decl(class.symbol).name().text, &class.args),
            Self::Enum(symbol) => workspace.decl(*symbol).name().text.to_string(),
            Self::Outside(outside) => {
                let name = outside.qname.rsplit("::").next().unwrap_or_default();
                generic(
                    name.strip_prefix("basic_").filter(|_| outside.is_standard).unwrap_or(name),
                    &outside.args,
                )
            }
            Self::Function(function) => format!("{}({})", part(&function.0), list(&function.1)),
        }
    }
}
