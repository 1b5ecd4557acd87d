//! The syntax tree. Types are expressions, since only names can tell `a[b](c)` from a conversion.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

/// In bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Name {
    pub text: SmolStr,
    pub at: usize,
}

#[derive(Default)]
pub(crate) struct File {
    pub package: Name,
    pub imports: Vec<Import>,
    pub decls: Vec<Decl>,
    pub faults: Vec<Fault>,
}

/// Code that was passed over.
pub(crate) struct Fault {
    pub span: Span,
    pub message: String,
    pub is_too_deep: bool,
}

pub(crate) struct Import {
    /// A name, `.` or `_`.
    pub alias: Option<Name>,
    pub path: SmolStr,
    /// Of the path.
    pub span: Span,
}

pub(crate) struct Decl {
    pub name: Name,
    /// With its keyword, unless it is one of a group.
    pub span: Span,
    pub kind: DeclKind,
}

pub(crate) enum DeclKind {
    Func(Box<Func>),
    Type { params: Vec<Field>, is_alias: bool, ty: Expr },
    Value(ValueDecl),
}

pub(crate) struct Func {
    pub receiver: Option<Field>,
    pub type_params: Vec<Field>,
    pub signature: Signature,
    pub body: Option<Block>,
}

/// One name of a `var` or a `const`.
pub(crate) struct ValueDecl {
    pub spec: Arc<ValueSpec>,
    /// Its place among the names of its line.
    pub position: usize,
    /// `None` for a variable.
    pub iota: Option<u32>,
    /// It is a constant that takes the type and the values of an earlier line.
    pub is_repeated: bool,
}

pub(crate) struct ValueSpec {
    pub names: usize,
    pub ty: Option<Expr>,
    pub values: Vec<Expr>,
}

pub(crate) struct Signature {
    pub params: Vec<Field>,
    pub results: Vec<Field>,
}

/// Fields or parameters that share a type. With no name, it is embedded or unnamed.
pub(crate) struct Field {
    pub names: Vec<Name>,
    pub ty: Expr,
    pub tag: Option<(SmolStr, usize)>,
}

pub(crate) enum InterfacePart {
    /// `ordinal` counts the earlier interface methods of that name in the file's declaration around it.
    Method {
        name: Name,
        ordinal: usize,
        signature: Signature,
        span: Span,
    },
    Embedded(Expr),
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub(crate) enum ExprKind {
    Name(Name),
    /// As written, as is a character.
    Number(SmolStr),
    Char,
    /// Its value.
    String(SmolStr),
    /// The type may be left out inside another.
    Composite(Option<Box<Expr>>, Vec<Element>),
    Closure(Box<Signature>, Block),
    Paren(Box<Expr>),
    Selector(Box<Expr>, Name),
    /// An index, or type arguments.
    Index(Box<Expr>, Vec<Expr>),
    Slice(Box<Expr>, Vec<Expr>),
    /// With no type, `.(type)`.
    Assert(Box<Expr>, Option<Box<Expr>>),
    Call {
        callee: Box<Expr>,
        args: Vec<Expr>,
        has_spread: bool,
    },
    /// Also a pointer type, and `~T`.
    Unary(&'static str, Box<Expr>),
    /// Operators of one precedence, so that a long sum is no deep tree.
    Binary(Box<Expr>, Vec<Operand>),
    /// With no length, `[...]T`.
    ArrayType(Option<Box<Expr>>, Box<Expr>),
    SliceType(Box<Expr>),
    Variadic(Box<Expr>),
    MapType(Box<Expr>, Box<Expr>),
    ChanType(Box<Expr>),
    FuncType(Box<Signature>),
    StructType(Vec<Field>),
    InterfaceType(Vec<InterfacePart>),
}

pub(crate) struct Element {
    pub key: Option<Expr>,
    pub value: Expr,
}

pub(crate) struct Operand {
    pub operator: &'static str,
    pub at: usize,
    pub value: Expr,
}

pub(crate) struct Block {
    pub stmts: Vec<Stmt>,
    pub span: Span,
}

pub(crate) enum Stmt {
    Expr(Expr),
    Send(Expr, Expr),
    /// Also `:=`, and `++` and `--`, which have no right side.
    Assign {
        left: Vec<Expr>,
        operator: &'static str,
        at: usize,
        right: Vec<Expr>,
    },
    Decls(Vec<Decl>),
    /// `go` or `defer`.
    Later(&'static str, Expr),
    Return(usize, Vec<Expr>),
    /// A label, or a jump with or without one.
    Jump(Option<Name>),
    Block(Block),
    If(Box<If>),
    For(Box<For>),
    Range(Box<RangeLoop>),
    Switch(Box<Switch>),
}

pub(crate) struct If {
    pub init: Option<Stmt>,
    pub condition: Expr,
    pub then: Block,
    pub otherwise: Option<Stmt>,
}

pub(crate) struct For {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub post: Option<Stmt>,
    pub body: Block,
}

pub(crate) struct RangeLoop {
    pub left: Vec<Expr>,
    pub declares: bool,
    pub over: Expr,
    pub body: Block,
}

/// Also a `select`, whose cases have a statement and no values.
pub(crate) struct Switch {
    pub init: Option<Stmt>,
    pub tag: Option<Stmt>,
    pub cases: Vec<Case>,
}

pub(crate) struct Case {
    pub values: Vec<Expr>,
    pub communication: Option<Stmt>,
    pub body: Vec<Stmt>,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

impl Expr {
    pub fn bare(&self) -> &Self {
        let mut expr = self;
        while let ExprKind::Paren(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }

    pub fn name(&self) -> Option<&Name> {
        if let ExprKind::Name(name) = &self.bare().kind { Some(name) } else { None }
    }

    pub fn is(&self, text: &str) -> bool {
        self.name().is_some_and(|name| name.text == text)
    }

    /// The `T` of `*p.T[A]`, by which a receiver or an embedded field goes, and its type arguments.
    pub fn type_name(&self) -> Option<(&Name, &[Expr])> {
        match &self.bare().kind {
            ExprKind::Name(name) | ExprKind::Selector(_, name) => Some((name, &[])),
            ExprKind::Unary("*", inner) => inner.type_name(),
            ExprKind::Index(inner, args) => Some((inner.type_name()?.0, args)),
            _ => None,
        }
    }
}

impl Decl {
    /// The name of a method's type; empty for anything else.
    pub fn receiver(&self) -> SmolStr {
        let DeclKind::Func(func) = &self.kind else { return SmolStr::default() };
        let name = func.receiver.as_ref().map(|receiver| receiver.ty.type_name());
        name.map_or_else(SmolStr::default, |name| name.map_or("_".into(), |(name, _)| name.text.clone()))
    }
}

impl Field {
    /// Each name, or `None` once if it has none.
    pub fn each(&self) -> impl Iterator<Item = Option<&Name>> {
        self.names.iter().map(Some).chain(self.names.is_empty().then_some(None))
    }
}
