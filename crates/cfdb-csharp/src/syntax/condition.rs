//! The conditions of `#if`, and the search for symbols under which one holds.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// How many values of symbols are tried for one condition.
const MAX_TRIALS: usize = 4096;
/// How many tokens one `#if` may have.
const MAX_TOKENS: usize = 400;

/// `None` for code that is always compiled.
pub(crate) type Guard = Option<Arc<Condition>>;

#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Condition {
    Constant(bool),
    Symbol(SmolStr),
    Not(Arc<Condition>),
    And(Arc<Condition>, Arc<Condition>),
    Or(Arc<Condition>, Arc<Condition>),
}

/// A configuration. A symbol that is not in it is undefined, and still free to be chosen.
#[derive(Clone, Default)]
pub(crate) struct Symbols(BTreeMap<SmolStr, bool>);

impl Condition {
    /// `defined` is what the file's own `#define` and `#undef` have settled.
    pub(super) fn parse(text: &str, defined: &BTreeMap<&str, bool>) -> Option<Arc<Self>> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let (mut tokens, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let length = match rest.find(|c| !is_word(c)).unwrap_or(rest.len()) {
                0 if ["&&", "||", "==", "!="].iter().any(|mark| rest.starts_with(mark)) => 2,
                0 => rest.ceil_char_boundary(1),
                word => word,
            };
            tokens.insert(0, &rest[..length]);
            rest = rest[length..].trim_start();
            (tokens.len() <= MAX_TOKENS).then_some(())?;
        }
        // Each `==` doubles the cost of working a condition out.
        (text.matches('=').count() <= 16).then_some(())?;
        Self::binary(&mut tokens, 0, defined).filter(|_| tokens.is_empty())
    }

    pub fn negated(this: &Arc<Self>) -> Arc<Self> {
        match &**this {
            Self::Not(inner) => Arc::clone(inner),
            _ => Arc::new(Self::Not(Arc::clone(this))),
        }
    }

    pub fn within(guard: &Guard, inner: Arc<Self>) -> Arc<Self> {
        guard.as_ref().map_or(Arc::clone(&inner), |outer| Arc::new(Self::And(Arc::clone(outer), inner)))
    }

    /// `tokens` are in reverse.
    fn binary(tokens: &mut Vec<&str>, level: usize, defined: &BTreeMap<&str, bool>) -> Option<Arc<Self>> {
        let Some(operators) = [&["||"][..], &["&&"], &["==", "!="]].get(level).copied() else {
            return Some(match tokens.pop()? {
                "!" => Self::negated(&Self::binary(tokens, level, defined)?),
                "(" => Self::binary(tokens, 0, defined).filter(|_| tokens.pop() == Some(")"))?,
                word @ ("true" | "false") => Arc::new(Self::Constant(word == "true")),
                word if word.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                    Arc::new(defined.get(word).map_or(Self::Symbol(word.into()), |&it| Self::Constant(it)))
                }
                _ => return None,
            });
        };
        let mut left = Self::binary(tokens, level + 1, defined)?;
        while let Some(operator) = tokens.pop_if(|token| operators.contains(token)) {
            let right = Self::binary(tokens, level + 1, defined)?;
            left = Arc::new(match operator {
                "||" => Self::Or(left, right),
                "&&" => Self::And(left, right),
                _ => {
                    let right = if operator == "==" { right } else { Self::negated(&right) };
                    let neither = Self::And(Self::negated(&left), Self::negated(&right));
                    Self::Or(Arc::new(Self::And(left, right)), Arc::new(neither))
                }
            });
        }
        Some(left)
    }

    /// Its value, or else a symbol that this depends on.
    fn value(&self, of: &dyn Fn(&str) -> Option<bool>) -> Result<bool, &SmolStr> {
        match self {
            Self::Constant(value) => Ok(*value),
            Self::Symbol(name) => of(name).ok_or(name),
            Self::Not(inner) => inner.value(of).map(|value| !value),
            Self::And(left, right) | Self::Or(left, right) => {
                let decisive = matches!(self, Self::Or(..));
                match (left.value(of), right.value(of)) {
                    (Ok(value), _) | (_, Ok(value)) if value == decisive => Ok(value),
                    (left, right) => left.and(right),
                }
            }
        }
    }
}

impl Symbols {
    pub fn holds(&self, condition: &Condition) -> bool {
        condition.value(&|name| Some(self.0.get(name) == Some(&true))) == Ok(true)
    }

    /// Chooses free symbols so that a condition holds, if they can be.
    pub fn satisfy(&mut self, condition: &Condition) -> bool {
        self.search(condition, &mut { MAX_TRIALS })
    }

    /// Whether a condition is proved to hold in no configuration.
    pub fn never(condition: &Condition) -> bool {
        let mut trials = MAX_TRIALS;
        !Self::default().search(condition, &mut trials) && trials > 0
    }

    /// Gives the free symbols the values that they have in another configuration.
    pub fn complete_from(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, value)| _ = self.0.entry(name.clone()).or_insert(*value));
    }

    fn search(&mut self, condition: &Condition, trials: &mut usize) -> bool {
        let free = match condition.value(&|name| self.0.get(name).copied()) {
            Ok(value) => return value,
            Err(_) if *trials == 0 => return false,
            Err(free) => free,
        };
        *trials -= 1;
        for value in [false, true] {
            self.0.insert(free.clone(), value);
            if self.search(condition, trials) {
                return true;
            }
        }
        self.0.remove(free);
        false
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |inner: &Self| match (self, inner) {
            (Self::Not(_), Self::And(..) | Self::Or(..)) | (Self::And(..), Self::Or(..)) => {
                format!("({inner})")
            }
            _ => inner.to_string(),
        };
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Symbol(name) => write!(f, "{name}"),
            Self::Not(inner) => write!(f, "!{}", operand(inner)),
            Self::And(left, right) => write!(f, "{} && {}", operand(left), operand(right)),
            Self::Or(left, right) => write!(f, "{left} || {right}"),
        }
    }
}
