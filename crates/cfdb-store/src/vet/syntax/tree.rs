//! The tree of a query. The parser builds it, the binder completes it, and the printer reads it.

use std::collections::BTreeSet;
use std::ops::Range;

use cfdb_core::{EdgeLabel, Label};
use serde_json::Value as Json;

use crate::vet::types::{Labels, Ty};

pub type Span = Range<usize>;

/// An index into the binder's variables.
pub type VarId = usize;

/// An edge's label and the labels of its ends.
pub type Pair = (EdgeLabel, Label, Label);

#[derive(Debug, Clone)]
pub struct Query {
    /// The parts of a `UNION`, or the one part. Each ends with its `RETURN`.
    pub branches: Vec<Vec<Clause>>,
    /// They are joined by `UNION`, not by `UNION ALL`.
    pub is_distinct: bool,
    /// In lower case, whatever may be the name of a label, an edge or an attribute.
    pub mentions: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub enum Clause {
    Match(Match),
    Unwind(Expr, Binding),
    With(Projection),
    Return(Projection),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Match {
    pub is_optional: bool,
    pub paths: Vec<Path>,
    /// What the property maps and `WHERE` ask for, split at each `AND`.
    pub conditions: Vec<Expr>,
}

/// Edge `i` lies between nodes `i` and `i + 1`.
#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    pub variable: Option<Binding>,
    pub nodes: Vec<NodePattern>,
    pub edges: Vec<EdgePattern>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NodePattern {
    /// A node without a name is given one that no query can spell.
    pub variable: Binding,
    pub labels: Vec<Name>,
    /// Written `:A:B`, not `:A|B`.
    pub has_colons: bool,
    pub span: Span,
    /// Set by the binder: the labels with which it can match here.
    pub possible: Labels,
}

#[derive(Debug, Clone, PartialEq)]
pub struct EdgePattern {
    pub variable: Option<Binding>,
    pub labels: Vec<Name>,
    pub direction: Direction,
    pub hops: Option<Hops>,
    pub span: Span,
    /// Set by the binder: what it can match. With nothing here, it matches nothing.
    pub pairs: BTreeSet<Pair>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Right,
    Left,
    Either,
}

/// What follows a `*`.
#[derive(Debug, Clone, PartialEq)]
pub struct Hops {
    /// `SHORTEST`, `ALL SHORTEST`, `TRAIL`, `ACYCLIC`, or empty.
    pub mode: &'static str,
    pub min: u32,
    pub max: Option<u32>,
    /// A condition on each node between the two ends.
    pub through: Option<(Binding, Expr)>,
}

#[derive(Debug, Clone, Default)]
pub struct Projection {
    pub is_distinct: bool,
    pub has_star: bool,
    /// After binding, no two are the same expression.
    pub items: Vec<Item>,
    /// Set by the binder: each column's name, and its place in `items`.
    pub columns: Vec<(String, usize)>,
    /// Each key, and whether it descends.
    pub order: Vec<(Expr, bool)>,
    pub skip: Option<Expr>,
    pub limit: Option<Expr>,
    pub filter: Option<Expr>,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub expr: Expr,
    /// Its alias, or else its text.
    pub variable: Binding,
}

#[derive(Debug, Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A variable where it is declared, or where a pattern names it.
#[derive(Debug, Clone, PartialEq)]
pub struct Binding {
    pub name: Name,
    /// Set by the binder.
    pub id: VarId,
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub kind: Kind,
    pub args: Vec<Expr>,
    pub span: Span,
    /// Set by the binder.
    pub ty: Ty,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// Never an array or an object.
    Literal(Json),
    /// The binder puts its value in its place.
    Param(String),
    /// The binder makes it a `Var`.
    Name(String),
    Var(VarId),
    /// The attribute of `args[0]`, or all of them for `*`.
    Attribute(Name),
    Op(Op),
    List,
    Map(Vec<String>),
    /// Conditions and results by turns, and then perhaps the `ELSE`.
    Case,
    /// The name is in lower case. `count(*)` has no arguments.
    Call {
        name: String,
        is_distinct: bool,
    },
    Cast(String),
    Lambda(Vec<Binding>),
    /// `any`, `all`, `none` or `single`, of a list and a `Lambda`.
    Quantifier(&'static str),
    Index,
    Slice,
    Exists(Box<Match>),
    Count(Box<Match>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    /// This and the next two take any number of operands.
    Or,
    Xor,
    And,
    Not,
    Eq,
    Ne,
    /// `<`, `<=`, `>` or `>=`.
    Order(&'static str),
    In,
    Regex,
    StartsWith,
    EndsWith,
    Contains,
    IsNull,
    IsNotNull,
    /// `+` or `-`.
    Sum(&'static str),
    /// `*`, `/` or `%`.
    Product(&'static str),
    Power,
    Negate,
}

const AGGREGATES: [&str; 9] =
    ["count", "sum", "avg", "min", "max", "collect", "percentiledisc", "percentilecont", "histogram"];

impl Op {
    /// How tightly it binds.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::Xor => 2,
            Self::And => 3,
            Self::Not => 4,
            Self::Eq | Self::Ne | Self::Order(_) => 5,
            Self::In | Self::Regex | Self::StartsWith | Self::EndsWith | Self::Contains => 6,
            Self::IsNull | Self::IsNotNull => 6,
            Self::Sum(_) => 7,
            Self::Product(_) => 8,
            Self::Power => 9,
            Self::Negate => 10,
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::Or => "OR",
            Self::Xor => "XOR",
            Self::And => "AND",
            Self::Not => "NOT",
            Self::Eq => "=",
            Self::Ne => "<>",
            Self::In => "IN",
            Self::Regex => "=~",
            Self::StartsWith => "STARTS WITH",
            Self::EndsWith => "ENDS WITH",
            Self::Contains => "CONTAINS",
            Self::IsNull => "IS NULL",
            Self::IsNotNull => "IS NOT NULL",
            Self::Power => "^",
            Self::Negate => "-",
            Self::Order(sign) | Self::Sum(sign) | Self::Product(sign) => sign,
        }
    }
}

impl Expr {
    pub fn new(kind: Kind, args: Vec<Self>, span: &Span) -> Self {
        Self { kind, args, span: span.clone(), ty: Ty::Unknown }
    }

    pub fn op(op: Op, args: Vec<Self>, span: &Span) -> Self {
        Self::new(Kind::Op(op), args, span)
    }

    pub fn call(name: &str, args: Vec<Self>, span: &Span) -> Self {
        Self::new(Kind::Call { name: name.to_owned(), is_distinct: false }, args, span)
    }

    /// A value of any shape, as a tree.
    pub fn constant(value: impl Into<Json>, span: &Span) -> Self {
        let all = |values: Vec<Json>| values.into_iter().map(|value| Self::constant(value, span)).collect();
        match value.into() {
            Json::Array(values) => Self::new(Kind::List, all(values), span),
            Json::Object(fields) => {
                let (keys, values) = fields.into_iter().unzip();
                Self::new(Kind::Map(keys), all(values), span)
            }
            scalar => Self { ty: Ty::of(&scalar), ..Self::new(Kind::Literal(scalar), Vec::new(), span) },
        }
    }

    pub fn attribute(self, name: &str) -> Self {
        let span = self.span.clone();
        Self::new(Kind::Attribute(Name { text: name.to_owned(), span: span.clone() }), vec![self], &span)
    }

    /// Moves it out, to be wrapped or rebuilt.
    pub fn take(&mut self) -> Self {
        let hole = Self::constant(Json::Null, &self.span);
        std::mem::replace(self, hole)
    }

    pub fn literal(&self) -> Option<&Json> {
        if let Kind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.literal()?.as_str()
    }

    pub fn as_int(&self) -> Option<i64> {
        self.literal()?.as_i64()
    }

    pub fn var(&self) -> Option<VarId> {
        if let Kind::Var(id) = self.kind { Some(id) } else { None }
    }

    pub fn is_call(&self, function: &str) -> bool {
        matches!(&self.kind, Kind::Call { name, .. } if name == function)
    }

    pub fn is_aggregate(&self) -> bool {
        AGGREGATES.iter().any(|name| self.is_call(name))
    }

    pub fn subquery(&self) -> Option<&Match> {
        if let Kind::Exists(inner) | Kind::Count(inner) = &self.kind { Some(inner) } else { None }
    }

    /// Visits it and everything in it, the conditions of subqueries included.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let conditions = self.subquery().into_iter().flat_map(|inner| &inner.conditions);
        self.args.iter().chain(conditions).for_each(|part| part.walk(visit));
    }

    pub fn any(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    /// Adds the operands of its `AND`s to `conditions`.
    pub fn split_into(self, conditions: &mut Vec<Self>) {
        match self.kind {
            Kind::Op(Op::And) => self.args.into_iter().for_each(|part| part.split_into(conditions)),
            _ => conditions.push(self),
        }
    }
}

impl Match {
    pub fn nodes(&self) -> impl Iterator<Item = &NodePattern> {
        self.paths.iter().flat_map(|path| &path.nodes)
    }
}

impl Projection {
    pub fn is_aggregating(&self) -> bool {
        self.items.iter().any(|item| item.expr.any(Expr::is_aggregate))
    }

    pub fn is_paged(&self) -> bool {
        self.skip.is_some() || self.limit.is_some()
    }
}

impl Binding {
    pub fn new(name: Name) -> Self {
        Self { name, id: VarId::MAX }
    }

    pub fn anonymous(span: Span) -> Self {
        Self::new(Name { text: format!("\0{}", span.start), span })
    }

    pub fn is_anonymous(&self) -> bool {
        self.name.text.starts_with('\0')
    }

    /// A use of it, not yet bound.
    pub fn mention(&self) -> Expr {
        Expr::new(Kind::Name(self.name.text.clone()), Vec::new(), &self.name.span)
    }
}

/// The same words, wherever they stand.
impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// The same expression, wherever it stands.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.args == other.args
    }
}
