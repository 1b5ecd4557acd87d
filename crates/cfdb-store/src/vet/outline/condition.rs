//! Conditions on attributes, judged where only some of the attributes are known.

use super::{TextTest, Variable};
use crate::vet::truth::decide;

#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Condition {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// A string attribute passes the test, or an element of a list does. `label` counts as an attribute.
    Text(Variable, String, TextTest),
    Flag(Variable, String),
    Constant(bool),
    /// Anything else, which may hold or not.
    Other,
}

/// What is known of an attribute's value.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Known<'a> {
    Nothing,
    Flag(bool),
    Text(&'a str),
    List(&'a [String]),
    /// It is one of these, which are sorted.
    OneOf(&'a [String]),
    Prefix(&'a str),
    /// It starts with the first, and ends in one of the names, which are sorted.
    Path(&'a str, &'a [String]),
    /// Each word in it is one of these.
    Words(&'a [String]),
}

impl Condition {
    /// `None` if what is known does not decide.
    pub fn truth<'a>(&self, know: &dyn Fn(Variable, &str) -> Known<'a>) -> Option<bool> {
        match self {
            Self::All(parts) => decide(parts.iter().map(|part| part.truth(know)), false),
            Self::Any(parts) => decide(parts.iter().map(|part| part.truth(know)), true),
            Self::Not(inner) => inner.truth(know).map(|truth| !truth),
            Self::Text(variable, attribute, test) => test.truth(know(*variable, attribute)),
            Self::Flag(variable, attribute) => match know(*variable, attribute) {
                Known::Flag(flag) => Some(flag),
                _ => None,
            },
            Self::Constant(truth) => Some(*truth),
            Self::Other => None,
        }
    }

    pub(super) fn tests<'a>(
        &'a self,
        of: Variable,
        name: &str,
        is_wanted: bool,
        found: &mut Vec<&'a TextTest>,
    ) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.tests(of, name, is_wanted, found));
            }
            Self::Not(inner) => inner.tests(of, name, !is_wanted, found),
            Self::Text(variable, attribute, test) if is_wanted && *variable == of && attribute == name => {
                found.push(test);
            }
            _ => {}
        }
    }

    pub(super) fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(inner) => inner.leaves(),
            leaf => vec![leaf],
        }
    }
}
