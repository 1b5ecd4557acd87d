//! Declarations, and the ways in which they reach a name.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{Aside, ClassId, DeclId, ExprId, FlowId, FuncId, ImportId, Names, Span, SymbolId};

/// One binding of a name. Each assignment is one.
#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct Decl {
    pub name: SmolStr,
    pub kind: DeclKind,
    /// The function, class or top level around it; for an attribute of `self`, the class.
    pub parent: DeclId,
    /// Its own, or that of an earlier binding of the same variable.
    pub annotation: Option<ExprId>,
    /// The item or field that stands for it: itself, or the first assignment to the same variable.
    pub node: Option<DeclId>,
    /// If it is its own node, its path in the module. Later twins end in `#` and a number.
    pub key: SmolStr,
    /// It is an item whose own code its value is.
    pub holds_value: bool,
    pub symbol: Aside<Option<SymbolId>>,
    pub at: Aside<u32>,
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum DeclKind {
    TopLevel,
    Function(FuncId),
    Class(ClassId),
    Import(ImportId),
    Param {
        form: ParamForm,
        default: Option<ExprId>,
        is_receiver: bool,
    },
    Variable {
        value: Option<ExprId>,
        home: Home,
    },
    TypeParam {
        bound: Option<ExprId>,
    },
    /// `type Name = value`.
    TypeAlias(ExprId),
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum ParamForm {
    Plain,
    KeywordOnly,
    Rest,
    RestKeywords,
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Home {
    Local,
    Module,
    Class,
    Instance,
}

/// One name of one scope.
#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Symbol {
    /// What it holds when its scope's code has run.
    pub end: FlowId,
    /// The bindings that inner functions make: by `global`, by `nonlocal`, or as an attribute of `self`.
    pub foreign: Vec<DeclId>,
}

/// What a name may hold at one point of the code.
#[derive(Hash, Serialize, Deserialize)]
pub(crate) enum Flow {
    Unset,
    /// Whatever the built-in of that name is.
    Builtin,
    Decl(DeclId),
    Either(Vec<FlowId>),
    /// What the module has, for a name that its class has not bound yet.
    Outer(FlowId),
    /// A star import's name, if it has one such.
    Star {
        import: ImportId,
        otherwise: FlowId,
    },
    /// It has passed or failed a test for a class.
    Narrowed {
        of: FlowId,
        class: ExprId,
        is_instance: bool,
    },
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Func {
    pub params: Vec<DeclId>,
    pub returns: Option<ExprId>,
    pub decorators: Vec<Decorator>,
    pub flavor: Flavor,
    pub is_method: bool,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_context_manager: bool,
    pub is_overload: bool,
    /// The overloads that stand before it; for a setter, the property's other functions.
    pub earlier: Vec<DeclId>,
    /// It puts something into a collection, as a decorator that keeps a registry does.
    pub stores: bool,
    /// What its body returns, or for a generator yields.
    pub results: Aside<Vec<ExprId>>,
}

#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Flavor {
    #[default]
    Plain,
    Static,
    ClassMethod,
    Getter,
    /// Or a deleter.
    Setter,
}

#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
pub(crate) struct Decorator {
    pub value: ExprId,
    pub span: Aside<Span>,
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Class {
    pub bases: Vec<ExprId>,
    pub keywords: Vec<(SmolStr, ExprId)>,
    pub type_params: Vec<DeclId>,
    pub decorators: Vec<Decorator>,
    pub form: ClassForm,
    /// For a named tuple, its annotated variables, in their order.
    pub fields: Vec<DeclId>,
    pub members: Aside<Names>,
}

/// By the last name of its bases, as they are written.
#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum ClassForm {
    #[default]
    Plain,
    Enum,
    Protocol,
}

/// `import module`, or one name of `from module import …`.
#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct Import {
    /// How many dots stand before the module.
    pub level: u32,
    pub module: SmolStr,
    /// `*` for all names; `None` for the module itself.
    pub name: Option<SmolStr>,
    pub alias: Option<SmolStr>,
    pub place: Aside<ImportPlace>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ImportPlace {
    pub at: u32,
    pub is_in_function: bool,
    /// It stands under `if TYPE_CHECKING`.
    pub is_type_only: bool,
}

impl DeclId {
    pub const TOP_LEVEL: Self = Self(0);
}

impl FlowId {
    pub const UNSET: Self = Self(0);
    pub const BUILTIN: Self = Self(1);
}

impl Decl {
    /// Its qname within its module.
    pub fn path(&self) -> &str {
        self.key.split('#').next().unwrap_or_default()
    }

    pub fn func(&self) -> Option<FuncId> {
        if let DeclKind::Function(func) = self.kind { Some(func) } else { None }
    }

    pub fn class(&self) -> Option<ClassId> {
        if let DeclKind::Class(class) = self.kind { Some(class) } else { None }
    }

    pub fn value(&self) -> Option<ExprId> {
        if let DeclKind::Variable { value, .. } = self.kind { value } else { None }
    }

    pub fn home(&self) -> Option<Home> {
        if let DeclKind::Variable { home, .. } = self.kind { Some(home) } else { None }
    }

    pub fn is_field(&self) -> bool {
        matches!(self.home(), Some(Home::Class | Home::Instance))
    }
}

impl Import {
    /// The module as it is written.
    pub fn specifier(&self) -> String {
        ".".repeat(self.level as usize) + &self.module
    }
}
