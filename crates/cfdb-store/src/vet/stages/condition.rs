//! The conditions that can be judged outside the engine, with exactly the engine's result.

use std::borrow::Cow;
use std::collections::BTreeSet;

use cfdb_core::Node;
use cfdb_core::key::{self, Key, Text};
use cfdb_core::schema::Type;

use crate::vet::outline::Variable;
use crate::vet::regex::PlainRegex;
use crate::vet::truth::decide;

/// The attributes in which few nodes share a value.
const NAMES: [&str; 10] =
    ["id", "qname", "name", "names", "path", "paths", "callee_name", "callee_path", "text", "file"];

/// Those of them that are one string, by which a source can search its nodes without unpacking them.
const SEARCHED: [Key<Text>; 7] =
    [key::QNAME, key::NAME, key::PATH, key::CALLEE_NAME, key::CALLEE_PATH, key::TEXT, key::FILE];

#[derive(Debug)]
pub(crate) enum Condition {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Compare(Operand, Comparison, Operand),
    OneOf(Operand, BTreeSet<String>),
    Matches(Operand, PlainRegex),
    Constant(bool),
    /// It may be true, false or NULL.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Equals,
    /// Of whole numbers.
    Below,
    StartsWith,
    EndsWith,
    Contains,
    /// The right side is a list.
    In,
}

/// None is ever NULL.
#[derive(Debug, Clone)]
pub(crate) enum Operand {
    Attribute(Variable, String, Type),
    Id(Variable),
    Label(Variable),
    Text(String),
    Int(i64),
    Flag(bool),
}

enum Value<'a> {
    Text(Cow<'a, str>),
    Int(i64),
    Flag(bool),
    List(&'a [String]),
}

/// The node that each variable stands for, where that is known.
type Nodes<'a, 'n> = &'a dyn Fn(Variable) -> Option<&'n Node>;

impl Condition {
    /// `None` if the known nodes do not decide.
    pub fn truth(&self, nodes: Nodes<'_, '_>) -> Option<bool> {
        self.decide(&|operand| operand.value(nodes))
    }

    /// The attribute by which it picks out a few nodes for a variable, if it reads no other.
    pub fn searched_key(&self, variable: Variable) -> Option<Key<Text>> {
        let is_only_one = |key: &Key<Text>| self.attributes(variable).all(|name| name == key.name());
        let is_selective = self.attributes(variable).next().is_some() && self.share(variable) <= super::FEW;
        SEARCHED.into_iter().find(is_only_one).filter(|_| is_selective)
    }

    /// Whether it could hold for a node whose [`Condition::searched_key`] has this value.
    pub fn admits_text(&self, variable: Variable, text: &str) -> bool {
        let truth = self.decide(&|operand| match operand {
            Operand::Attribute(of, _, Type::String) if *of == variable => Some(Value::Text(text.into())),
            _ => operand.value(&|_| None),
        });
        truth != Some(false)
    }

    fn decide<'a>(&'a self, value: &dyn Fn(&'a Operand) -> Option<Value<'a>>) -> Option<bool> {
        let text = |operand| if let Value::Text(text) = value(operand)? { Some(text) } else { None };
        match self {
            Self::All(parts) => decide(parts.iter().map(|part| part.decide(value)), false),
            Self::Any(parts) => decide(parts.iter().map(|part| part.decide(value)), true),
            Self::Not(inner) => inner.decide(value).map(|truth| !truth),
            Self::Compare(left, comparison, right) => comparison.of(value(left)?, value(right)?),
            Self::OneOf(subject, texts) => Some(texts.contains(&*text(subject)?)),
            Self::Matches(subject, regex) => regex.matches(&text(subject)?),
            Self::Constant(truth) => Some(*truth),
            Self::Unknown => None,
        }
    }

    pub fn reads(&self, variable: Variable) -> bool {
        self.operands().iter().any(|operand| operand.variable() == Some(variable))
    }

    /// The attributes that it reads of a variable.
    pub fn attributes(&self, variable: Variable) -> impl Iterator<Item = &String> {
        self.operands().into_iter().filter_map(move |operand| match operand {
            Operand::Attribute(of, name, _) if *of == variable => Some(name),
            _ => None,
        })
    }

    /// A guess at the share of nodes that it lets a variable be.
    pub(super) fn share(&self, variable: Variable) -> f64 {
        let is_name = |operand: &Operand| match operand {
            Operand::Attribute(of, name, _) => *of == variable && NAMES.contains(&name.as_str()),
            Operand::Id(of) => *of == variable,
            _ => false,
        };
        // A part of a file's name is mostly a folder or an extension.
        let is_file = |operand: &Operand| matches!(operand, Operand::Attribute(_, name, _) if name == "file");
        let is_own = |operand: &&Operand| operand.variable().is_none_or(|of| of == variable);
        match self {
            Self::All(parts) => parts.iter().map(|part| part.share(variable)).product(),
            Self::Any(parts) => parts.iter().map(|part| part.share(variable)).sum::<f64>().min(1.0),
            Self::Constant(false) => 0.0,
            Self::OneOf(subject, _)
            | Self::Compare(subject, Comparison::Equals, Operand::Text(_))
            | Self::Compare(Operand::Text(_), Comparison::Equals | Comparison::In, subject)
                if is_name(subject) =>
            {
                0.001
            }
            Self::Matches(subject, _) | Self::Compare(subject, _, Operand::Text(_))
                if is_name(subject) && !is_file(subject) =>
            {
                0.01
            }
            _ if self.reads(variable) && self.operands().iter().all(is_own) => 0.7,
            _ => 1.0,
        }
    }

    fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::operands).collect(),
            Self::Not(inner) => inner.operands(),
            Self::Compare(left, _, right) => vec![left, right],
            Self::OneOf(subject, _) | Self::Matches(subject, _) => vec![subject],
            Self::Constant(_) | Self::Unknown => Vec::new(),
        }
    }
}

impl Comparison {
    fn of(self, left: Value<'_>, right: Value<'_>) -> Option<bool> {
        Some(match (left, self, right) {
            (Value::Text(a), Self::Equals, Value::Text(b)) => a == b,
            (Value::Int(a), Self::Equals, Value::Int(b)) => a == b,
            (Value::Flag(a), Self::Equals, Value::Flag(b)) => a == b,
            (Value::Int(a), Self::Below, Value::Int(b)) => a < b,
            (Value::Text(a), Self::StartsWith, Value::Text(b)) => a.starts_with(&*b),
            (Value::Text(a), Self::EndsWith, Value::Text(b)) => a.ends_with(&*b),
            (Value::Text(a), Self::Contains, Value::Text(b)) => a.contains(&*b),
            (Value::Text(a), Self::In, Value::List(list)) => list.iter().any(|b| a == *b),
            _ => return None,
        })
    }
}

impl Operand {
    fn variable(&self) -> Option<Variable> {
        match self {
            Self::Attribute(variable, ..) | Self::Id(variable) | Self::Label(variable) => Some(*variable),
            Self::Text(_) | Self::Int(_) | Self::Flag(_) => None,
        }
    }

    fn value<'a, 'n: 'a>(&'a self, nodes: Nodes<'_, 'n>) -> Option<Value<'a>> {
        Some(match self {
            Self::Attribute(variable, name, ty) => match (nodes(*variable)?, ty) {
                (node, Type::String) => Value::Text(node.str(name).into()),
                (node, Type::Int) => Value::Int(node.int(name)),
                (node, Type::Bool) => Value::Flag(node.flag(name)),
                (node, Type::StringList) => Value::List(node.list(name)),
                (_, Type::Float) => return None,
            },
            Self::Id(variable) => Value::Text(nodes(*variable)?.id.to_string().into()),
            Self::Label(variable) => Value::Text(nodes(*variable)?.label.as_str().into()),
            Self::Text(text) => Value::Text(text.into()),
            Self::Int(number) => Value::Int(*number),
            Self::Flag(flag) => Value::Flag(*flag),
        })
    }
}
