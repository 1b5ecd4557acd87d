//! Declarations, with their functions, members and written types.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{DeclId, ExprId, FuncId, ImportId, Receiver, ShapeId, SpaceId, TyId};
use crate::syntax::Pos;

/// The declarations that one scope has under one name.
#[derive(Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Symbol {
    pub decls: Vec<DeclId>,
}

#[derive(Debug, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Decl {
    pub name: SmolStr,
    pub pos: Pos,
    pub kind: DeclKind,
    pub role: Role,
    /// What its name is qualified by. It always comes earlier in the table.
    pub parent: DeclId,
    /// The class, interface or literal of which it is a member.
    pub owner: Option<ShapeId>,
    /// The members of a class, an interface, an enum, or a function that is used as a constructor.
    pub shape: Option<ShapeId>,
    pub type_params: Vec<DeclId>,
    /// Its type; for an alias what it stands for, and for a type parameter its constraint.
    pub annotation: Option<Annotation>,
    pub init: Option<ExprId>,
    /// The first value that is assigned to it later.
    pub assigned: Option<ExprId>,
    /// Its overloads, in order.
    pub funcs: Vec<FuncId>,
    pub position: u32,
    pub is_static: bool,
    pub is_exported: bool,
    /// It may hold something other than its initializer.
    pub is_reassigned: bool,
    /// It is written inside an expression, and so is handed to someone by the code around it.
    pub is_inline: bool,
    /// It only describes something that is defined elsewhere.
    pub is_ambient: bool,
    /// It is the function that a component's file is, whose name is that of a type too.
    pub is_component: bool,
    pub details: Option<Box<Details>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum DeclKind {
    /// A file's top-level code, a test, or the name of an export.
    #[default]
    Unbound,
    Variable,
    Param {
        func: FuncId,
        is_rest: bool,
        is_optional: bool,
    },
    Function,
    Class,
    Interface,
    Alias,
    Enum,
    Namespace(SpaceId),
    Import(ImportId),
    /// `import a = b.c`, which stands for its initializer in every meaning.
    Synonym,
    TypeParam {
        default: Option<TyId>,
    },
    Method,
    Accessor,
    Property,
}

/// The node that a declaration becomes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Role {
    #[default]
    None,
    Item(ItemKind),
    Field,
    Variant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum ItemKind {
    Const,
    Static,
    TypeAlias,
    Interface,
    Enum,
    Namespace,
    Fn,
    Method,
    Class,
    Primitive,
    Test,
    TopLevel,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Value,
    Type,
    /// What qualifies a type's name.
    Namespace,
    Any,
}

impl Decl {
    pub fn is_item(&self) -> bool {
        matches!(self.role, Role::Item(_))
    }

    pub fn means(&self, meaning: Meaning) -> bool {
        match self.kind {
            _ if meaning == Meaning::Any || (self.is_component && meaning == Meaning::Type) => true,
            DeclKind::Import(_) | DeclKind::Synonym | DeclKind::Enum => true,
            DeclKind::Class => meaning != Meaning::Namespace,
            DeclKind::Namespace(_) => meaning != Meaning::Type,
            DeclKind::Interface | DeclKind::Alias | DeclKind::TypeParam { .. } => meaning == Meaning::Type,
            _ => meaning == Meaning::Value || (meaning == Meaning::Type && self.role == Role::Variant),
        }
    }
}

impl ItemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Const => "Const",
            Self::Static => "Static",
            Self::TypeAlias => "TypeAlias",
            Self::Interface => "Interface",
            Self::Enum => "Enum",
            Self::Namespace => "Namespace",
            Self::Fn => "Fn",
            Self::Method => "Method",
            Self::Class => "Class",
            Self::Primitive => "Primitive",
            Self::Test => "Test",
            Self::TopLevel => "TopLevel",
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Fn | Self::Method | Self::Test)
    }
}

/// What only a declaration's node needs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Details {
    pub start_line: u32,
    pub body_line: u32,
    pub end_line: u32,
    pub signature: SmolStr,
    pub signature_hash: u128,
    pub body_hash: Option<u128>,
    pub shape_hash: u128,
    pub token_count: u32,
    pub branches: u32,
    pub assertions: u32,
    pub doc: String,
    /// `private` or `protected`, if it is.
    pub access: SmolStr,
    /// It is a field that is declared with `?`.
    pub is_optional: bool,
}

/// A type as it is written on a declaration.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Annotation {
    pub ty: TyId,
    /// The types inside it, itself included.
    pub parts: Range<u32>,
    pub text: SmolStr,
}

/// A function, a method, or a signature in a type.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Func {
    pub type_params: Vec<DeclId>,
    pub params: Vec<DeclId>,
    pub returns: Option<Annotation>,
    /// The `T` of a type guard's `value is T`.
    pub guards: Option<TyId>,
    /// What its body returns.
    pub results: Vec<ExprId>,
    /// The numbers of the expressions in it.
    pub exprs: Range<u32>,
    /// The expression that it is, whose place may give its parameters their types.
    pub expr: Option<ExprId>,
    pub is_async: bool,
    pub is_generator: bool,
    pub has_body: bool,
}

/// The members of a class, an interface, an enum, a type literal or an object literal.
#[derive(Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Shape {
    /// Sorted by name.
    pub members: Vec<DeclId>,
    pub calls: Vec<FuncId>,
    pub constructs: Vec<FuncId>,
    pub index: Option<TyId>,
    pub spreads: Vec<ExprId>,
    pub has_computed_keys: bool,
    /// It is the attributes of a JSX element.
    pub is_jsx: bool,
    /// A class's base, with its type arguments.
    pub base: Option<(ExprId, Vec<TyId>)>,
    pub extends: Vec<TyId>,
    pub implements: Vec<TyId>,
    /// The object literal that it is.
    pub expr: Option<ExprId>,
}

#[derive(Debug, Hash, Serialize, Deserialize)]
pub(crate) enum Ty {
    /// A type that says nothing about members, as it is written.
    Opaque(SmolStr),
    Primitive(SmolStr),
    Literal(ExprId),
    This(Receiver),
    Named {
        name: ExprId,
        args: Vec<TyId>,
    },
    Query(ExprId),
    Array(TyId),
    Tuple(Vec<TyId>),
    Union(Vec<TyId>),
    Intersection(Vec<TyId>),
    Indexed {
        object: TyId,
        index: TyId,
    },
    /// A function or constructor type has only signatures.
    Shape {
        shape: ShapeId,
        text: SmolStr,
    },
    /// Only in an installed package.
    Computed {
        computation: Computation,
        parts: Vec<TyId>,
        /// What it infers, or the key that it maps.
        params: Vec<DeclId>,
    },
    /// The branches of a conditional type, or what a mapped type copies its members from.
    Like {
        types: Vec<TyId>,
        text: SmolStr,
    },
}

/// What the parts of a [`Ty::Computed`] are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Computation {
    /// `A extends B ? C : D`.
    Conditional,
    /// `{ [K in keyof A]: B }`.
    MappedMembers,
    /// `{ [K in A]: B }`.
    MappedKeys,
}
