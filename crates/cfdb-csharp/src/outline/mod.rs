//! What a file declares, as it is written. The library's declarations have the same form.
//!
//! Nothing here that is hashed changes when code only moves.

mod members;
mod names;
mod read;

use cfdb_extract::driver::Aside;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

pub(crate) use self::members::{attributes, is_test_attribute, member, operator_name, params};
pub(crate) use self::names::{KEYWORDS, Segment, TypeName};
pub(crate) use self::read::type_kind;
use crate::syntax::Guard;

/// The names that the members which have none of their own are found by.
pub(crate) const CONSTRUCTOR: &str = ".ctor";
pub(crate) const INDEXER: &str = "this[]";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The first is the file. `namespace A.B` opens one for each of its names.
    pub scopes: Vec<Scope>,
    pub types: Vec<TypeDecl>,
    pub global_usings: Vec<Using>,
    /// What its `InternalsVisibleTo` attributes name; `*` for what is not a plain string.
    pub friends: Vec<String>,
    pub lines: u32,
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub parent: Option<usize>,
    pub namespace: SmolStr,
    pub usings: Vec<Using>,
    /// The offset, line and column of its name, if that is the last of a declaration.
    pub place: Aside<Option<(usize, u32, u32)>>,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Using {
    pub target: TypeName,
    pub alias: Option<SmolStr>,
    pub is_static: bool,
    pub guard: Guard,
    pub at: Aside<usize>,
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct TypeDecl {
    /// As metadata spells it, but with dots alone: ``Shop.Box`1.Lid``.
    pub key: SmolStr,
    pub name: SmolStr,
    pub kind: TypeKind,
    pub flags: Flags,
    pub type_params: Vec<TypeParam>,
    pub bases: Vec<TypeName>,
    pub attributes: Vec<Attribute>,
    /// Sorted by name.
    pub members: Aside<Vec<Member>>,
    pub scope: usize,
    pub guard: Guard,
    /// The offset of its name.
    pub at: Aside<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum TypeKind {
    #[default]
    Class,
    Struct,
    Interface,
    Enum,
    Delegate,
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Member {
    pub name: SmolStr,
    /// What tells it from the other members of its declaration.
    pub key: SmolStr,
    pub kind: MemberKind,
    pub flags: Flags,
    pub ty: TypeName,
    pub type_params: Vec<TypeParam>,
    pub params: Vec<Param>,
    /// The interface that it implements explicitly.
    pub interface: Option<TypeName>,
    /// The string that a constant is declared as.
    pub text: Option<String>,
    pub attributes: Vec<Attribute>,
    pub guard: Guard,
    pub at: Aside<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum MemberKind {
    /// Also an operator, an indexer and a local function.
    #[default]
    Method,
    Constructor,
    /// A property or an event that may run code.
    Property,
    /// Also a property or an event that only holds a value.
    Field,
    Constant,
    Variant,
}

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Param {
    pub name: SmolStr,
    pub ty: TypeName,
    pub passing: Passing,
    pub is_optional: bool,
    pub is_params: bool,
    /// It takes the value that an extension member is used on.
    pub is_receiver: bool,
    pub at: Aside<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Passing {
    #[default]
    Value,
    Ref,
    Out,
    In,
}

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct TypeParam {
    pub name: SmolStr,
    /// 1 for `out`, and -1 for `in`.
    pub variance: i8,
    pub is_struct: bool,
    pub is_class: bool,
    pub constraints: Vec<TypeName>,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Attribute {
    pub name: TypeName,
    /// Its first argument that sets no property: a string, or else the constant or the type that it names.
    pub text: Option<String>,
    pub named: Option<TypeName>,
}

#[derive(Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Flags(u32);

#[derive(Clone, Copy)]
pub(crate) enum Flag {
    Public,
    Protected,
    Internal,
    /// A type that only its file can name.
    FileLocal,
    Static,
    Abstract,
    Virtual,
    Override,
    Partial,
    Async,
    Unsafe,
    Obsolete,
    /// An extension member, or a class that has some.
    Extension,
    HasBody,
    Nested,
    Record,
    /// No declaration of its own stands for it, as for a primary constructor.
    Implied,
    /// A type that has more members than are known.
    Open,
    Test,
}

impl Flags {
    pub fn has(self, flag: Flag) -> bool {
        self.0 >> flag as u32 & 1 == 1
    }

    pub fn any(self, flags: &[Flag]) -> bool {
        flags.iter().any(|&flag| self.has(flag))
    }

    #[must_use]
    pub fn with(self, flag: Flag, is_set: bool) -> Self {
        Self(self.0 | u32::from(is_set) << flag as u32)
    }
}

impl Outline {
    pub fn has_tests(&self) -> bool {
        self.types.iter().flat_map(|decl| decl.members.iter()).any(|member| member.flags.has(Flag::Test))
    }

    /// The namespace that the file's imports and loose code are counted in.
    pub fn main_namespace(&self) -> &str {
        self.types.first().map_or("", |first| &self.scopes[first.scope].namespace)
    }
}

impl TypeDecl {
    pub fn key_of(container: &str, name: &str, arity: usize) -> SmolStr {
        if arity == 0 { joined(container, name) } else { joined(container, &format!("{name}`{arity}")) }
    }

    /// The namespace, or the key of the type, that it stands in.
    pub fn container(&self) -> &str {
        self.key.rsplit_once('.').map_or("", |(container, _)| container)
    }

    pub fn qname(&self) -> String {
        qname_of_key(&self.key)
    }

    /// All of them, if there is no name.
    pub fn members_named(&self, name: Option<&str>) -> &[Member] {
        let Some(name) = name else { return &self.members };
        let rest = &self.members[self.members.partition_point(|member| member.name.as_str() < name)..];
        &rest[..rest.partition_point(|member| member.name == name)]
    }
}

impl Member {
    /// Its qname, in a type that has this one. A constructor shares its type's.
    pub fn qname_in(&self, owner: &str) -> String {
        match self.name.as_str() {
            CONSTRUCTOR => owner.to_owned(),
            INDEXER => format!("{owner}.Item"),
            name => format!("{owner}.{name}"),
        }
    }
}

impl Attribute {
    /// Its last name, without the `Attribute` that may be left out.
    pub fn short_name(&self) -> &str {
        let name = self.name.last_name();
        name.strip_suffix("Attribute").unwrap_or(name)
    }
}

pub(crate) fn qname_of_key(key: &str) -> String {
    Vec::from_iter(key.split('.').map(|name| name.split('`').next().unwrap_or(name))).join(".")
}

/// A name in a namespace or a type, which may be the global namespace.
pub(crate) fn joined(container: &str, name: &str) -> SmolStr {
    if container.is_empty() { name.into() } else { format_smolstr!("{container}.{name}") }
}
