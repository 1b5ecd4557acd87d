//! The syntax that binding reads. Declarations go into a file's outline; their code does not.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// A byte of a file's variants, laid end to end. It adds nothing to a hash, so moved code hashes alike.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Pos(pub u32);

#[derive(Debug, Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Span {
    pub start: Pos,
    pub end: Pos,
}

#[derive(Debug, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Name {
    pub text: SmolStr,
    pub at: Pos,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub name: Name,
    /// Its template arguments. A `decltype(…)::` has no name, and its type here.
    pub args: Option<Vec<Type>>,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Path {
    /// It starts with `::`.
    pub is_global: bool,
    pub qualifier: Vec<Segment>,
    pub last: Segment,
}

#[derive(Debug, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) enum Type {
    /// What a constructor returns, or what did not parse.
    #[default]
    None,
    Auto,
    Primitive(SmolStr),
    Named(Box<Path>),
    /// Named after `struct`, `class`, `union` or `enum`.
    Tag(Box<Path>),
    /// A class or an enum that is defined on the spot.
    Defined(Box<Path>),
    /// `decltype`.
    Of(Box<Expr>),
    /// A template argument that is no type.
    Value(Box<Expr>),
    Const(Box<Type>),
    Pointer(Box<Type>),
    /// With whether it is `&&`.
    Reference(Box<Type>, bool),
    Array(Box<Type>, Option<Box<Expr>>),
    Function(Box<Signature>),
}

#[derive(Debug, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Signature {
    pub returns: Type,
    pub params: Vec<Variable>,
    /// It ends in `...`, or in a parameter pack.
    pub is_variadic: bool,
    pub is_const: bool,
    /// It can be called only on a temporary.
    pub is_for_rvalue: bool,
    /// It is marked `override` or `final`.
    pub overrides: bool,
    /// What its `noexcept` and its `requires` test.
    pub conditions: Vec<Expr>,
}

/// A parameter or a local. One without a name has an empty one.
#[derive(Debug, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: Name,
    pub ty: Type,
    pub value: Option<Expr>,
    pub is_pack: bool,
    pub span: Span,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct TemplateParam {
    pub name: Name,
    /// The type of one that is a value, or the concept of one that is constrained.
    pub ty: Type,
    pub default: Option<Type>,
    pub is_pack: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Access {
    #[default]
    Public,
    Protected,
    Private,
}

#[derive(Debug, Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Marks {
    pub is_static: bool,
    pub is_extern: bool,
    pub is_virtual: bool,
    pub is_explicit: bool,
    pub is_friend: bool,
    pub is_inline: bool,
    pub is_constexpr: bool,
    pub is_mutable: bool,
    /// The linker knows it by its name alone.
    pub has_c_linkage: bool,
    pub access: Access,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Decl {
    /// Its template arguments, if it has any, make it a specialization.
    pub path: Path,
    pub kind: DeclKind,
    pub marks: Marks,
    /// It has its body, its members or its storage here.
    pub is_definition: bool,
    pub template: Vec<TemplateParam>,
}

#[derive(Debug, Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum ClassKey {
    Class,
    Struct,
    Union,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) enum DeclKind {
    Namespace,
    NamespaceAlias(Path),
    UsingNamespace(Path),
    Using(Path),
    Class(ClassKey, Vec<Type>),
    Enum {
        is_scoped: bool,
    },
    Enumerator,
    Alias(Type),
    /// With the first value that it returns, if its type is to be deduced.
    Function(Signature, Option<Expr>),
    Constructor(Signature),
    /// With its value, if its type is to be deduced or that is a literal.
    Variable(Type, Option<Expr>),
    Field(Type),
}

/// What one variant has of a declaration, besides its outline.
#[derive(Default)]
pub(crate) struct Code {
    pub span: Span,
    /// A block, the members, or a value.
    pub body: Option<Span>,
    /// What a later variant makes of the declaration.
    pub kind: Option<DeclKind>,
    /// A constructor's `member(value)`s.
    pub initializers: Vec<(Path, Expr)>,
    pub statements: Vec<Stmt>,
    pub value: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Control {
    If,
    Switch,
    While,
    For,
    Try,
    Catch,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) enum Stmt {
    Discard(Expr),
    /// A value that is tested.
    Test(Expr),
    Block(Vec<Stmt>),
    Local(Variable),
    /// A structured binding.
    Unpack(Vec<Name>, Variable),
    /// The variable of a loop over a range: a `Local` or an `Unpack`, whose value is the range.
    Each(Box<Stmt>),
    Alias(Name, Type),
    Using(Path),
    UsingNamespace(Path),
    NamespaceAlias(Name, Path),
    /// A function or a variable that a block declares. It is listed with the declarations of the namespace too.
    Declared(Name, Type),
    /// A type that is only mentioned, as a friend is.
    Mention(Type),
    /// Its head, and what runs only sometimes or many times.
    Control(Control, Pos, Vec<Stmt>, Vec<Stmt>),
    Case(Expr),
    Return(Pos, Expr),
    Throw(Pos, Option<Expr>),
    Label(Name),
    /// From here to the end of the block, whether a type or an enumerator of this name that the function declares is in scope.
    InScope(SmolStr, bool),
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) enum ExprKind {
    Path(Box<Path>),
    This,
    Null,
    Number(SmolStr),
    /// With whether its characters are wider than a byte.
    String(String, bool),
    Character,
    /// `true` or `false`.
    Truth(SmolStr),
    /// With the place of its `->`, if it has one.
    Member(Box<Expr>, Option<Pos>, Box<Path>),
    Index(Box<Expr>, Pos, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// A type, and a `List` or `Arguments`.
    Construct(Type, Box<Expr>),
    /// As `Construct`, with the sizes and the placement.
    New(Type, Box<Expr>, Vec<Expr>),
    Unary(Name, Box<Expr>),
    Postfix(Name, Box<Expr>),
    Binary(Name, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Cast(Type, Box<Expr>),
    /// A `typeof(…)` where a value was expected.
    Typed(Type),
    /// `sizeof` and its like, with a member's name for `offsetof`.
    Measure(Type, Option<Name>),
    /// `{…}`, each value with its designators: a `Path` for a field, or an index in `Parenthesized`.
    List(Vec<(Vec<Expr>, Expr)>),
    /// The `(…)` that initializes something.
    Arguments(Vec<Expr>),
    Lambda(Box<Lambda>),
    Parenthesized(Box<Expr>),
    Spread(Box<Expr>),
    /// Code of which only the parts are known.
    Other(Vec<Stmt>),
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Lambda {
    pub template: Vec<TemplateParam>,
    pub captures: Vec<Stmt>,
    pub signature: Signature,
    pub body: Vec<Stmt>,
}

impl Hash for Pos {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Path {
    pub fn of(name: Name) -> Self {
        Self { is_global: false, qualifier: Vec::new(), last: Segment { name, args: None } }
    }

    pub fn name(&self) -> &Name {
        &self.last.name
    }

    pub fn is_qualified(&self) -> bool {
        self.is_global || !self.qualifier.is_empty()
    }

    /// As it is written, without template arguments.
    pub fn text(&self) -> String {
        let names = self.qualifier.iter().chain([&self.last]).map(|segment| segment.name.text.as_str());
        Vec::from_iter(self.is_global.then_some("").into_iter().chain(names)).join("::")
    }
}

impl Type {
    /// What it is made from by `const`, `*`, `&`, `[]` and `()`.
    pub fn core(&self) -> &Self {
        match self {
            Self::Const(inner) | Self::Pointer(inner) | Self::Reference(inner, _) | Self::Array(inner, _) => {
                inner.core()
            }
            Self::Function(signature) => signature.returns.core(),
            _ => self,
        }
    }

    pub fn is_deduced(&self) -> bool {
        matches!(self.core(), Self::Auto)
    }

    pub fn path(&self) -> Option<&Path> {
        match self.core() {
            Self::Named(path) | Self::Tag(path) | Self::Defined(path) => Some(path),
            _ => None,
        }
    }
}

impl Decl {
    pub fn name(&self) -> &Name {
        self.path.name()
    }
}

impl DeclKind {
    pub fn signature(&self) -> Option<&Signature> {
        match self {
            Self::Function(signature, _) | Self::Constructor(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn is_tag(&self) -> bool {
        matches!(self, Self::Class(..) | Self::Enum { .. })
    }

    pub fn is_type(&self) -> bool {
        self.is_tag() || matches!(self, Self::Alias(_))
    }
}

impl Expr {
    /// The text of a number, `true`, `false` or a name.
    pub fn constant(&self) -> Option<&str> {
        match &self.bare().kind {
            ExprKind::Number(text) | ExprKind::Truth(text) => Some(text),
            ExprKind::Path(path) => Some(&path.name().text),
            _ => None,
        }
    }

    /// Without its parentheses.
    pub fn bare(&self) -> &Self {
        if let ExprKind::Parenthesized(inner) = &self.kind { inner.bare() } else { self }
    }
}
