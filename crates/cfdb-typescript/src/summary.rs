//! What is kept of one file: its declarations, expressions and types, with names bound to their
//! lexical scopes. It depends on no other file, so it is cached by the file's content.

use std::ops::{Index, IndexMut, Range};

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::syntax::Pos;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub decls: Vec<Decl>,
    pub exprs: Vec<Expr>,
    pub types: Vec<Ty>,
    pub funcs: Vec<Func>,
    pub shapes: Vec<Shape>,
    pub spaces: Vec<Space>,
    pub symbols: Vec<Symbol>,
    pub patterns: Vec<Pattern>,
    pub imports: Vec<Import>,
    pub decorators: Vec<Decorator>,
    pub fallbacks: Vec<Fallback>,
    pub comments: Vec<Comment>,
    pub gaps: Vec<Gap>,
    /// Sorted by the mention; of several for one, the innermost is first.
    pub narrowed: Vec<(ExprId, Narrowing)>,
    pub lines: u32,
    pub doc: String,
    /// It imports or exports something, so that its top-level names are its own.
    pub is_module: bool,
    pub has_shebang: bool,
}

macro_rules! ids {
    ($($id:ident => $table:ident: $row:ty,)*) => {$(
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub(crate) struct $id(pub u32);

        impl Index<$id> for Summary {
            type Output = $row;

            fn index(&self, id: $id) -> &$row {
                &self.$table[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Summary {
            fn index_mut(&mut self, id: $id) -> &mut $row {
                &mut self.$table[id.0 as usize]
            }
        }

        impl Row for $row {
            type Id = $id;

            fn add_to(self, summary: &mut Summary) -> $id {
                summary.$table.push(self);
                $id(summary.$table.len() as u32 - 1)
            }

            fn all(summary: &Summary) -> impl Iterator<Item = ($id, &Self)> {
                (0..).map($id).zip(&summary.$table)
            }
        }
    )*};
}

ids! {
    DeclId => decls: Decl,
    ExprId => exprs: Expr,
    TyId => types: Ty,
    FuncId => funcs: Func,
    ShapeId => shapes: Shape,
    SpaceId => spaces: Space,
    SymbolId => symbols: Symbol,
    PatternId => patterns: Pattern,
    ImportId => imports: Import,
}

/// A row of one of a summary's tables.
pub(crate) trait Row: Sized + 'static {
    type Id;

    fn add_to(self, summary: &mut Summary) -> Self::Id;

    fn all(summary: &Summary) -> impl Iterator<Item = (Self::Id, &Self)>;
}

impl DeclId {
    pub const TOP_LEVEL: Self = Self(0);
}

impl SpaceId {
    pub const MODULE: Self = Self(0);
}

impl Summary {
    pub fn add<R: Row>(&mut self, row: R) -> R::Id {
        row.add_to(self)
    }

    /// The nearest item at or around a declaration.
    pub fn item_around(&self, mut decl: DeclId) -> DeclId {
        while !self[decl].is_item() {
            decl = self[decl].parent;
        }
        decl
    }

    /// An expression, seen through casts and `satisfies`.
    pub fn uncast(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Cast { inner, .. } = self[expr].kind {
            expr = inner;
        }
        expr
    }

    /// Where an expression stands, seen through casts and `satisfies`.
    pub fn slot(&self, mut expr: ExprId) -> Slot {
        loop {
            match self[expr].slot {
                Slot::Inner(outer) if matches!(self[outer].kind, ExprKind::Cast { .. }) => expr = outer,
                slot => return slot,
            }
        }
    }

    /// The last name of `a`, `a.b`, `this` or `super`.
    pub fn last_name(&self, expr: ExprId) -> Option<&str> {
        match &self[self.uncast(expr)].kind {
            ExprKind::Name { name, .. } | ExprKind::Member { name, .. } => Some(name),
            ExprKind::This(_) => Some("this"),
            ExprKind::Super(_) => Some("super"),
            _ => None,
        }
    }

    /// A chain of names with dots, back to where it starts or meets another kind of expression.
    pub fn path(&self, mut expr: ExprId) -> String {
        let mut names = Vec::new();
        while let Some(name) = self.last_name(expr) {
            names.push(name);
            let ExprKind::Member { object, .. } = self[self.uncast(expr)].kind else { break };
            expr = object;
        }
        names.reverse();
        names.join(".")
    }

    pub fn call(&self, expr: ExprId) -> Option<&Call> {
        match &self[expr].kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The members of a shape that have this name.
    pub fn members(&self, shape: ShapeId, name: &str) -> impl Iterator<Item = DeclId> {
        let members = &self[shape].members;
        let first = members.partition_point(|&member| self[member].name.as_str() < name);
        members[first..].iter().copied().take_while(move |&member| self[member].name == name)
    }
}

/// The declarations that one scope has under one name.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Symbol {
    pub decls: Vec<DeclId>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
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
    pub details: Option<Box<Details>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    TypeParam {
        default: Option<TyId>,
    },
    Method,
    Accessor,
    Property,
}

/// The node that a declaration becomes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    #[default]
    None,
    Item(ItemKind),
    Field,
    Variant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
            _ if meaning == Meaning::Any => true,
            DeclKind::Import(_) | DeclKind::Enum => true,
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
    /// The expression that it is, whose place may give its parameters their types.
    pub expr: Option<ExprId>,
    pub is_async: bool,
    pub is_generator: bool,
    pub has_body: bool,
}

/// The members of a class, an interface, an enum, a type literal or an object literal.
#[derive(Debug, Default, Serialize, Deserialize)]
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

/// A module or a namespace: something that exports names.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Space {
    pub kind: SpaceKind,
    pub exports: Vec<(SmolStr, Export)>,
    pub stars: Vec<ImportId>,
    /// The value of `export =` or `module.exports =`.
    pub assigned: Option<ExprId>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum SpaceKind {
    #[default]
    Plain,
    /// `declare global`, or the top level of a script.
    Global,
    /// `declare module "…"`.
    Ambient(SmolStr),
}

impl SpaceKind {
    pub fn specifier(&self) -> Option<&SmolStr> {
        match self {
            Self::Ambient(specifier) => Some(specifier),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Export {
    Decl(DeclId),
    Name(ExprId),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Import {
    pub kind: ImportKind,
    pub specifier: SmolStr,
    pub name: SmolStr,
    pub alias: SmolStr,
    pub pos: Pos,
    pub is_type_only: bool,
    /// It is written as `export … from`.
    pub is_passed_on: bool,
    /// That, or the file exports the name that it binds.
    pub is_reexport: bool,
    pub is_used: bool,
}

impl Import {
    pub fn takes_one_name(&self) -> bool {
        matches!(self.kind, ImportKind::Named | ImportKind::Default)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ImportKind {
    #[default]
    Named,
    Default,
    Namespace,
    Glob,
    SideEffect,
    Dynamic,
    Require,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    /// The place of its name, else of its start.
    pub pos: Pos,
    pub slot: Slot,
    pub host: DeclId,
    /// A `!` follows it.
    pub is_asserted: bool,
}

/// The names of types are expressions too, so that every mention of a name has one form.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ExprKind {
    /// With no symbol, it is global.
    Name {
        name: SmolStr,
        symbol: Option<SymbolId>,
    },
    Member {
        object: ExprId,
        name: SmolStr,
        is_pattern: bool,
    },
    Index {
        object: ExprId,
        index: ExprId,
    },
    /// An element that a pattern or a loop takes.
    Element {
        object: ExprId,
        position: Option<u32>,
    },
    /// The `...rest` of a pattern.
    Rest(ExprId),
    /// The value of a declaration that has no mention here: a class, or a destructured parameter.
    Declared(DeclId),
    Call(Box<Call>),
    This(Receiver),
    Super(Receiver),
    Module(ImportId),
    Literal {
        kind: LiteralKind,
        text: SmolStr,
    },
    Function(FuncId),
    Object(ShapeId),
    Array(Vec<ExprId>),
    /// `as T`, or with `is_check` `satisfies T`. `as const` has no type.
    Cast {
        inner: ExprId,
        ty: Option<TyId>,
        is_check: bool,
    },
    Await(ExprId),
    /// One of its operands.
    Either(Vec<ExprId>),
    Arithmetic,
    /// A JSX element of the host, such as `<div>`.
    Markup,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LiteralKind {
    String,
    Template,
    Number,
    Regex,
    /// `true`, `false`, `null` or `undefined`.
    Keyword,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum Receiver {
    #[default]
    None,
    Instance(DeclId),
    Static(DeclId),
    Object(ShapeId),
    Typed(TyId),
}

/// Where an expression stands in the code around it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Slot {
    /// Tested, formatted or otherwise used up.
    Consumed,
    Compared,
    Discarded,
    Key,
    Callee(ExprId),
    Object(ExprId),
    Argument(ExprId, u32),
    Init(DeclId),
    Default(DeclId),
    Pattern(PatternId),
    /// The right side of an assignment to this target.
    Assigned(ExprId),
    Written,
    Returned(FuncId, Pos),
    Spread(ExprId),
    /// Its value is, or is part of, that expression's.
    Inner(ExprId),
    Type(TypeRole),
    Qualifier,
    Export,
    Base,
    ClosingTag,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TypeRole {
    #[default]
    Annotation,
    Return,
    Generic,
    Satisfies,
    Cast,
    Extends,
    Implements,
    Alias,
    Intersection,
    /// The operand of `typeof`, which names a value.
    Query,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub kind: CallKind,
    pub callee: ExprId,
    /// A JSX element has one: the object of its attributes.
    pub args: Vec<Argument>,
    pub type_args: Vec<TyId>,
    pub guard: Guard,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CallKind {
    Call,
    New,
    Jsx,
    Tag,
    /// A decorator with no parentheses.
    Decorator,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Argument {
    pub expr: ExprId,
    pub pos: Pos,
    pub text: SmolStr,
    pub is_spread: bool,
}

/// What the nearest `catch` around a call does with its failure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Guard {
    #[default]
    None,
    Handles,
    Rethrows,
}

/// A test of a name that is known to have passed.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Narrowing {
    pub subject: ExprId,
    /// The class after `instanceof`, or the call of what may be a type guard.
    pub test: ExprId,
}

/// The variables that one destructuring binds.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pattern {
    pub decls: Vec<DeclId>,
    pub source: ExprId,
}

#[derive(Debug, Serialize, Deserialize)]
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
    /// The branches of a conditional type, or what a mapped type copies its members from.
    Like {
        types: Vec<TyId>,
        text: SmolStr,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Decorator {
    pub target: DeclId,
    pub name: SmolStr,
    pub text: SmolStr,
    pub pos: Pos,
}

/// A default for a named value.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Fallback {
    /// The expression or the parameter that may be missing.
    pub subject: ExprId,
    /// The default, with the expressions inside it.
    pub exprs: Range<u32>,
    pub text: SmolStr,
    pub pos: Pos,
    /// It is a property of an object that a function with no parameters makes.
    pub is_initial: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Comment {
    pub text: String,
    pub pos: Pos,
    pub target_line: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub kind: SmolStr,
    pub message: String,
    pub pos: Pos,
    pub is_blocking: bool,
}

impl Gap {
    /// A gap that concerns a whole file.
    pub fn whole(kind: &str, message: impl Into<String>, is_blocking: bool) -> Self {
        Self { kind: kind.into(), message: message.into(), pos: Pos { line: 1, col: 1 }, is_blocking }
    }
}
