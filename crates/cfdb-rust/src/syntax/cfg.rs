//! Conditions of compilation. Every branch is extracted; a condition only labels and ranks them.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Kind, Name, Token, Tokens, print, split};

/// The `target_os`, `target_family`, `target_vendor` and `target_env` of the most common platforms.
const PLATFORMS: [[&str; 4]; 3] = [
    ["linux", "unix", "unknown", "gnu"],
    ["macos", "unix", "apple", ""],
    ["windows", "windows", "pc", "msvc"],
];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Cfg {
    /// All of these hold.
    terms: Terms,
    /// It cannot hold outside tests.
    pub is_test: bool,
    /// It fails on 64-bit Linux with all features on. Among twins, such a one is tried last.
    pub is_unusual: bool,
    /// It cannot hold in tests; kept so that its negation is known.
    #[serde(skip)]
    holds_outside_tests: bool,
    /// For each of [`PLATFORMS`], whether it holds there; `None` if that depends on more.
    #[serde(skip)]
    platforms: [Option<bool>; PLATFORMS.len()],
}

impl Cfg {
    /// From what stands inside `cfg(…)`.
    pub fn parse(predicate: &[Token]) -> Self {
        let outside_tests = evaluate(predicate, 0, &|key, _| (key == "test").then_some(false));
        Self {
            terms: Terms::from_iter([print::code(predicate).into()]),
            is_test: outside_tests == Some(false),
            is_unusual: evaluate(predicate, 0, &usual) == Some(false),
            holds_outside_tests: outside_tests == Some(true),
            platforms: PLATFORMS
                .map(|platform| evaluate(predicate, 0, &|key, value| on_platform(platform, key, value))),
        }
    }

    /// Holds only in tests, without being written as a `cfg`.
    pub fn test_only() -> Self {
        Self { is_test: true, ..Self::default() }
    }

    pub fn and(&self, other: &Self) -> Self {
        let terms = match (self.terms.is_empty(), other.terms.is_empty()) {
            (_, true) => self.terms.clone(),
            (true, _) => other.terms.clone(),
            _ => self
                .terms
                .iter()
                .chain(other.terms.iter().filter(|t| !self.terms.contains(t)))
                .cloned()
                .collect(),
        };
        Self {
            terms,
            is_test: self.is_test || other.is_test,
            is_unusual: self.is_unusual || other.is_unusual,
            holds_outside_tests: false,
            platforms: std::array::from_fn(|at| {
                [self, other].iter().any(|cfg| cfg.platforms[at] == Some(false)).then_some(false)
            }),
        }
    }

    /// The opposite of a condition that came from [`Cfg::parse`].
    pub fn negated(&self) -> Self {
        let text = self.text();
        let is_about_tests = self.is_test || self.holds_outside_tests;
        Self {
            terms: Terms::from_iter([
                opposite(&text).map_or_else(|| format!("not({text})").into(), Name::new)
            ]),
            is_test: self.holds_outside_tests,
            is_unusual: !self.is_unusual && !is_about_tests,
            holds_outside_tests: self.is_test,
            platforms: self.platforms.map(|holds| holds.map(|holds| !holds)),
        }
    }

    /// A short form for a dependency's definitions, whose conditions can run to kilobytes. It still
    /// tells twins apart, and Unix from Windows.
    pub fn abridged(&self) -> Self {
        if self.terms.len() <= 2 && self.terms.iter().all(|term| term.len() <= 24) {
            return self.clone();
        }
        let digest = Name::from(format!("{:x}", FxBuildHasher.hash_one(&*self.terms)));
        let families = self.terms.iter().filter(|term| matches!(term.as_str(), "unix" | "windows")).cloned();
        Self { terms: families.chain([digest]).collect(), ..self.clone() }
    }

    /// Whether the two plainly cannot hold together.
    pub fn excludes(&self, other: &Self) -> bool {
        let clash = |a: &str, b: &str| opposite(a) == Some(b) || (a, b) == ("unix", "windows");
        self.terms.iter().any(|a| other.terms.iter().any(|b| clash(a, b) || clash(b, a)))
    }

    /// Whether it plainly holds wherever `other` does.
    pub fn is_implied_by(&self, other: &Self) -> bool {
        self.terms.iter().all(|term| other.terms.contains(term))
    }

    /// It holds on none of the most common platforms.
    pub fn is_exotic(&self) -> bool {
        self.platforms == [Some(false); PLATFORMS.len()]
    }

    /// The feature, if it is nothing but `feature = "…"`.
    pub fn feature(&self) -> Option<&str> {
        let [term] = &*self.terms else { return None };
        term.strip_prefix("feature")?.trim_start_matches([' ', '=']).strip_prefix('"')?.strip_suffix('"')
    }

    pub fn is_always(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn text(&self) -> String {
        match &*self.terms {
            [] => String::new(),
            [only] => only.to_string(),
            all => format!("all({})", all.join(", ")),
        }
    }
}

/// The branches of a `cfg_if!` or a `cfg_select!`: each one's condition, and the range of its code.
pub(crate) fn branches(input: &[Token]) -> Option<Vec<(Cfg, std::ops::Range<usize>)>> {
    let (mut branches, mut none_before, mut at) = (Vec::new(), Cfg::default(), 0);
    while at < input.len() {
        at += usize::from(input.word(at) == "else");
        let (condition, body) = match input.word(at) {
            "if" if input.word(at + 1) == "#" => (Some(input.inside(at + 2).inside(1)), input.after(at + 2)),
            "{" => (None, at),
            _ => {
                let arrow = input.trees(at).find(|&at| input.is_fat_arrow(at))?;
                (Some(&input[at..arrow]).filter(|_| input.word(at) != "_"), arrow + 2)
            }
        };
        let condition = condition.map(Cfg::parse);
        let is_braced = input.word(body) == "{";
        let end = if is_braced { input.after(body) } else { split::expression_end(input, body)? };
        let code = if is_braced { body + 1..end - 1 } else { body..end };
        branches.push((none_before.and(&condition.clone().unwrap_or_default()), code));
        none_before = none_before.and(&condition.map(|own| own.negated()).unwrap_or_default());
        at = end + usize::from(input.word(end) == ",");
    }
    Some(branches)
}

/// Most definitions have no condition. Theirs is no shared list, whose count all threads would contend for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<Name>")]
struct Terms(Option<Arc<[Name]>>);

impl From<Vec<Name>> for Terms {
    fn from(terms: Vec<Name>) -> Self {
        Self((!terms.is_empty()).then(|| terms.into()))
    }
}

impl FromIterator<Name> for Terms {
    fn from_iter<I: IntoIterator<Item = Name>>(terms: I) -> Self {
        Vec::from_iter(terms).into()
    }
}

impl std::ops::Deref for Terms {
    type Target = [Name];

    fn deref(&self) -> &[Name] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Serialize for Terms {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        <[Name]>::serialize(self, serializer)
    }
}

fn opposite(term: &str) -> Option<&str> {
    term.strip_prefix("not(")?.strip_suffix(')')
}

fn on_platform([os, family, vendor, env]: [&str; 4], key: &str, value: &str) -> Option<bool> {
    Some(match key {
        "target_os" => value == os,
        "target_family" => value == family,
        "target_vendor" => value == vendor,
        "target_env" => value == env,
        "unix" | "windows" => key == family,
        "target_arch" => value == "x86_64",
        "target_pointer_width" => value == "64",
        _ => return None,
    })
}

fn usual(key: &str, value: &str) -> Option<bool> {
    Some(match key {
        "test" => return None,
        "target_os" => value == "linux",
        "target_family" => value == "unix",
        "target_env" => value == "gnu",
        "target_arch" => value == "x86_64",
        "target_pointer_width" => value == "64",
        "target_endian" => value == "little",
        "panic" => value == "unwind",
        _ => {
            matches!(key, "feature" | "unix" | "debug_assertions" | "true")
                || key.starts_with("target_has_atomic")
        }
    })
}

/// `None` where the answer depends on something that `atom` does not know.
fn evaluate(predicate: &[Token], depth: u32, atom: &dyn Fn(&str, &str) -> Option<bool>) -> Option<bool> {
    if depth > 64 {
        return None;
    }
    let operands = || {
        let list = predicate.inside(1);
        split::commas(list, 0..list.len())
            .into_iter()
            .map(move |range| evaluate(&list[range], depth + 1, atom))
    };
    let decided_by = |decisive: bool| {
        let values: Vec<Option<bool>> = operands().collect();
        values
            .contains(&Some(decisive))
            .then_some(decisive)
            .or((!values.contains(&None)).then_some(!decisive))
    };
    match (predicate.word(0), predicate.word(1)) {
        ("", _) if matches!(predicate[0].kind, Kind::Open(_)) => {
            evaluate(predicate.inside(0), depth + 1, atom)
        }
        ("not", "(") => operands().next()?.map(|value| !value),
        ("all", "(") => decided_by(false),
        ("any", "(") => decided_by(true),
        (key, _) => atom(key, predicate.word(2).trim_matches('"')),
    }
}
