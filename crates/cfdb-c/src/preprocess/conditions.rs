//! The condition of an `#if`: its logic, and its arithmetic.

use smol_str::{SmolStr, format_smolstr};

use super::lexer::TokenKind;
use super::macros::{Word, closing, spelt};

/// Conditions that nest deeper are not taken apart, and are false.
const MAX_DEPTH: usize = 48;

/// The logic of a condition, down to the questions that a configuration may answer as it likes.
pub(super) enum Test {
    Constant(bool),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    /// The text tells one question from another.
    Ask(SmolStr, Question),
}

pub(super) enum Question {
    Defined(SmolStr),
    HasInclude(SmolStr),
    /// A macro's value is at least this number, or equal to it.
    AtLeast(Word, i128),
    Equal(Word, i128),
    NotZero(Vec<Word>),
}

impl Test {
    pub fn parse(words: &[Word]) -> Self {
        Self::nested(words, 0)
    }

    pub fn defined(name: &str) -> Self {
        Self::Ask(format_smolstr!("defined({name})"), Question::Defined(name.into()))
    }

    /// Its value, if no configuration can change that.
    pub fn constant(&self) -> Option<bool> {
        let settle = |parts: &[Self], decisive: bool| {
            let values = Vec::from_iter(parts.iter().map(Self::constant));
            values
                .contains(&Some(decisive))
                .then_some(decisive)
                .or((!values.contains(&None)).then_some(!decisive))
        };
        match self {
            Self::Constant(value) => Some(*value),
            Self::Not(inner) => inner.constant().map(|value| !value),
            Self::All(parts) => settle(parts, false),
            Self::Any(parts) => settle(parts, true),
            Self::Ask(..) => None,
        }
    }

    pub fn holds<'a>(&'a self, answer: &mut impl FnMut(&'a str, &'a Question) -> bool) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Not(inner) => !inner.holds(answer),
            Self::All(parts) => parts.iter().all(|part| part.holds(answer)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(answer)),
            Self::Ask(text, question) => answer(text, question),
        }
    }

    /// The macro of `#ifndef NAME`, or of `#if !defined(NAME)`.
    pub fn absent_macro(&self) -> Option<&str> {
        match self {
            Self::Not(inner) if let Self::Ask(_, Question::Defined(name)) = &**inner => Some(name),
            _ => None,
        }
    }

    /// Spells comparisons in one way, so that `LEVEL < 1` is known to exclude `LEVEL > 2`.
    fn compare(name: &Word, operator: &str, number: i128) -> Option<Self> {
        let at_least = |least| {
            Self::Ask(format_smolstr!("{} >= {least}", name.text), Question::AtLeast(name.clone(), least))
        };
        let equal =
            || Self::Ask(format_smolstr!("{} == {number}", name.text), Question::Equal(name.clone(), number));
        Some(match operator {
            ">=" => at_least(number),
            ">" => at_least(number.checked_add(1)?),
            "<" => Self::Not(at_least(number).into()),
            "<=" => Self::Not(at_least(number.checked_add(1)?).into()),
            "==" => equal(),
            "!=" => Self::Not(equal().into()),
            _ => return None,
        })
    }

    fn nested(words: &[Word], depth: usize) -> Self {
        let whole = || Self::Ask(spelt(words).into(), Question::NotZero(words.to_vec()));
        if depth > MAX_DEPTH || split(words, &["?"]).len() > 1 {
            return whole();
        }
        let inner = |words: &[Word]| Self::nested(words, depth + 1);
        for (operators, join) in [(["||", "or"], Self::Any as fn(_) -> _), (["&&", "and"], Self::All)] {
            let parts = split(words, &operators);
            if parts.len() > 1 {
                return join(parts.into_iter().map(inner).collect());
            }
        }
        let is_bracketed = |from: usize| closing(words, from).is_some_and(|close| close + 1 == words.len());
        match words {
            [word] if matches!(&*word.text, "0" | "false") => Self::Constant(false),
            [word] if matches!(&*word.text, "1" | "true") => Self::Constant(true),
            [_, inside @ .., _] if is_bracketed(0) => inner(inside),
            [defined, name] if defined.text == "defined" => Self::defined(&name.text),
            [defined, _, name, _] if defined.text == "defined" && is_bracketed(1) => {
                Self::defined(&name.text)
            }
            [has, _, inside @ .., _] if has.text == "__has_include" && is_bracketed(1) => {
                let name = spelt(inside).trim_matches(['<', '>', '"']).into();
                Self::Ask(spelt(words).into(), Question::HasInclude(name))
            }
            [name] if name.kind == TokenKind::Name => Self::compare(name, ">", 0).unwrap_or_else(whole),
            [name, operator, number] if name.kind == TokenKind::Name && number.kind == TokenKind::Number => {
                literal(&number.text)
                    .and_then(|number| Self::compare(name, &operator.text, number))
                    .unwrap_or_else(whole)
            }
            [not, rest @ ..] if matches!(&*not.text, "!" | "not") => {
                let is_call = rest.first().is_some_and(|it| it.kind == TokenKind::Name) && is_bracketed(2);
                if rest.len() <= 2 || is_bracketed(1) || is_call {
                    Self::Not(inner(rest).into())
                } else {
                    whole()
                }
            }
            _ => whole(),
        }
    }
}

/// The parts between the operators that no bracket holds.
fn split<'w>(words: &'w [Word], operators: &[&str]) -> Vec<&'w [Word]> {
    let mut depth = 0;
    let is_operator = |word: &Word| {
        depth += i32::from(word.text == "(") - i32::from(word.text == ")");
        depth == 0 && operators.contains(&&*word.text)
    };
    words.split(is_operator).collect()
}

/// The value of an expression whose macros have been expanded. A name is 0, and so is what makes no sense.
pub(super) fn value(tokens: &[&str]) -> i128 {
    Arithmetic { rest: tokens }.choice(0)
}

struct Arithmetic<'t> {
    rest: &'t [&'t str],
}

impl<'t> Arithmetic<'t> {
    fn take(&mut self) -> &'t str {
        self.rest.split_off_first().copied().unwrap_or_default()
    }

    fn choice(&mut self, depth: usize) -> i128 {
        let value = self.binary(1, depth);
        if self.rest.first() != Some(&"?") || depth > MAX_DEPTH {
            return value;
        }
        let [if_true, if_false] = [(); 2].map(|()| {
            self.take();
            self.choice(depth + 1)
        });
        if value == 0 { if_false } else { if_true }
    }

    fn binary(&mut self, least: usize, depth: usize) -> i128 {
        const LEVELS: [&str; 10] = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
        let level = |operator: &str| LEVELS.iter().position(|it| it.split(' ').any(|it| it == operator));
        let mut left = self.unary(depth);
        while let Some(level) = self.rest.first().and_then(|it| level(it)).filter(|level| level + 1 >= least)
        {
            let (operator, right) = (self.take(), self.binary(level + 2, depth + 1));
            left = match operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "|" => left | right,
                "^" => left ^ right,
                "&" => left & right,
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<<" => left.wrapping_shl(right as u32),
                ">>" => left.wrapping_shr(right as u32),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right).unwrap_or(0),
                _ => left.checked_rem(right).unwrap_or(0),
            };
        }
        left
    }

    fn unary(&mut self, depth: usize) -> i128 {
        match self.take() {
            _ if depth > MAX_DEPTH => 0,
            "!" => (self.unary(depth + 1) == 0).into(),
            "~" => !self.unary(depth + 1),
            "-" => self.unary(depth + 1).wrapping_neg(),
            "+" => self.unary(depth + 1),
            "(" => {
                let value = self.choice(depth + 1);
                self.take();
                value
            }
            "true" => 1,
            token => {
                // A compiler's own question, such as `__has_feature(x)`.
                if self.rest.first() == Some(&"(") {
                    while !matches!(self.take(), ")" | "") {}
                }
                literal(token).unwrap_or(0)
            }
        }
    }
}

fn literal(token: &str) -> Option<i128> {
    if let [.., b'\'', character, b'\''] = token.as_bytes() {
        return Some((*character).into());
    }
    let digits = token.to_ascii_lowercase().replace('\'', "");
    let digits = digits.trim_end_matches(['u', 'l', 'z']);
    let radixes = [("0x", 16), ("0b", 2), ("0", 8), ("", 10)];
    let (digits, radix) = radixes.into_iter().find_map(|(start, radix)| {
        Some((digits.strip_prefix(start).filter(|rest| !rest.is_empty())?, radix))
    })?;
    i128::from_str_radix(digits, radix).ok()
}
