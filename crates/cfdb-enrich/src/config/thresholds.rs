//! The amounts at which the classifier and `scope` draw their lines.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Unexpected, Visitor};

/// The `[classify]` table of `.cfdb/config.toml`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of thresholds")]
#[non_exhaustive]
pub struct ClassifySettings {
    /// Sides last changed further apart than this are an old and a new way of doing the job.
    #[serde(deserialize_with = "between::<_, 0, { u32::MAX }>")]
    pub migration_days: u32,
    /// Copies last changed closer together than this come from one piece of work.
    #[serde(deserialize_with = "between::<_, 0, { u32::MAX }>")]
    pub copying_days: u32,
    /// A function of up to this many lines is a helper, not a feature.
    #[serde(deserialize_with = "between::<_, 0, { u32::MAX }>")]
    pub helper_lines: u32,
}

/// The `[scope]` table of `.cfdb/config.toml`: the amount of each kind of debt at which a context needs a plan.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of thresholds")]
#[non_exhaustive]
pub struct ScopeSettings {
    #[serde(deserialize_with = "between::<_, 1, { u32::MAX }>")]
    pub canonical_bypass: u32,
    #[serde(deserialize_with = "between::<_, 1, { u32::MAX }>")]
    pub duplicate_types: u32,
    #[serde(deserialize_with = "between::<_, 1, { u32::MAX }>")]
    pub context_homonym: u32,
    #[serde(deserialize_with = "between::<_, 1, { u32::MAX }>")]
    pub unwired: u32,
    #[serde(deserialize_with = "between::<_, 1, 100>")]
    pub unfinished_refactor_percent: u32,
    #[serde(deserialize_with = "between::<_, 1, { u32::MAX }>")]
    pub vertical_fork: u32,
}

impl Default for ClassifySettings {
    fn default() -> Self {
        Self { migration_days: 60, copying_days: 14, helper_lines: 40 }
    }
}

impl Default for ScopeSettings {
    fn default() -> Self {
        Self {
            canonical_bypass: 5,
            duplicate_types: 10,
            context_homonym: 3,
            unwired: 3,
            unfinished_refactor_percent: 20,
            vertical_fork: 1,
        }
    }
}

/// Reads a whole number, and says which it takes if it is given another value.
fn between<'de, D: Deserializer<'de>, const LEAST: u32, const MOST: u32>(from: D) -> Result<u32, D::Error> {
    from.deserialize_i64(Between(LEAST, MOST))
}

struct Between(u32, u32);

impl Visitor<'_> for Between {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self(least, u32::MAX) => write!(f, "a whole number, {least} or more"),
            Self(least, most) => write!(f, "a whole number from {least} to {most}"),
        }
    }

    /// No count reaches the greatest `u32`, so that stands for any greater limit.
    fn visit_i64<E: de::Error>(self, value: i64) -> Result<u32, E> {
        let number =
            u32::try_from(value.min(u32::MAX.into())).ok().filter(|it| (self.0..=self.1).contains(it));
        number.ok_or_else(|| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<u32, E> {
        self.visit_i64(value.try_into().unwrap_or(i64::MAX))
    }
}
