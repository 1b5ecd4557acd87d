//! Random expressions, each with its text and a way to work out its value.

use std::collections::BTreeMap;
use std::rc::Rc;

use cfdb_core::store::{Param, Params};
use fastrand::Rng;
use serde_json::{Value, json};

use super::model::{Form, STRICT, TOLERANT};

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Float,
    Str,
    List(Box<Type>),
}

/// The value of each variable and attribute, by its text.
pub type Row = BTreeMap<String, Value>;

/// It gives `None` where the query may fail.
type Evaluate = Rc<dyn Fn(&Row) -> Option<Value>>;

#[derive(Clone)]
pub struct Term {
    pub text: String,
    pub value: Evaluate,
    /// The operands that can be asked by themselves.
    pub parts: Vec<Term>,
}

pub struct Generator<'a> {
    pub rng: &'a mut Rng,
    /// The variables and attributes that can be read.
    pub scope: Vec<(String, Type)>,
    pub params: Params,
    /// How deep the expression that is tried should be.
    pub depth: u8,
}

const STRINGS: [&str; 12] = [
    "",
    "a",
    "b",
    "ab",
    " a,,b, ",
    "éééé",
    "héLLo🦀",
    "be\u{301}b",
    r"a\b'.",
    "A string too long to be stored inline",
    "      long,  é      ",
    "日本語のとても長い名前",
];
const INTS: [i64; 10] = [0, 1, 1, 2, 3, 6, -1, -2, -7, 3_000_000_000];
const FLOATS: [f64; 9] = [0.0, 0.4, 1.0, 1.5, 2.5, -2.7, -0.5, 1e-7, 123_456.789];
const REGEXES: [&str; 8] = ["", "a", ".*", "[a-z]+", "é|b", r"a\\b.*", "a*", ",+ ?"];

impl Type {
    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    /// One that a letter of a form can stand for.
    pub fn random(rng: &mut Rng, letter: char) -> Self {
        match rng.u8(..match letter.to_ascii_lowercase() {
            'n' => 2,
            'o' => 5,
            _ => 6,
        }) {
            0 => Self::Int,
            1 => Self::Float,
            2 => Self::Bool,
            3 | 4 => Self::Str,
            _ => Self::random(rng, 'o').list(),
        }
    }

    /// What a letter of a form stands for, if this is the form's `t`.
    pub fn of_letter(&self, letter: char) -> Self {
        match letter {
            'b' => Self::Bool,
            'i' | 'p' => Self::Int,
            'f' => Self::Float,
            's' | 'r' => Self::Str,
            'w' => Self::Str.list(),
            'I' => Self::Int.list(),
            'l' | 'O' | 'N' => self.clone().list(),
            _ => self.clone(),
        }
    }

    pub fn value(&self, rng: &mut Rng, has_nulls: bool) -> Value {
        match self {
            Self::Bool => json!(rng.bool()),
            Self::Int => json!(rng.choice(INTS)),
            Self::Float => json!(rng.choice(FLOATS)),
            Self::Str => json!(rng.choice(STRINGS)),
            Self::List(element) => {
                let size = rng.choice([0, 1, 2, 2, 3, 4, 4, 18]).unwrap();
                let member = |_| {
                    if has_nulls && rng.u8(..8) == 0 { Value::Null } else { element.value(rng, has_nulls) }
                };
                (0..size).map(member).collect()
            }
        }
    }

    fn name(&self) -> String {
        match self {
            Self::List(element) => element.name() + "[]",
            Self::Bool => "BOOLEAN".to_owned(),
            Self::Int => "INT64".to_owned(),
            Self::Float => "DOUBLE".to_owned(),
            Self::Str => "STRING".to_owned(),
        }
    }

    /// The same with integers for its floats.
    fn narrowed(&self) -> Self {
        match self {
            Self::Float => Self::Int,
            Self::List(element) => element.narrowed().list(),
            other => other.clone(),
        }
    }

    /// A value with floats where this has them.
    fn widen(&self, value: Value) -> Value {
        match (self, value) {
            (Self::Float, Value::Number(number)) => json!(number.as_f64()),
            (Self::List(element), Value::Array(all)) => all.into_iter().map(|x| element.widen(x)).collect(),
            (_, value) => value,
        }
    }
}

impl Generator<'_> {
    /// An expression of just this type.
    pub fn term(&mut self, ty: &Type, depth: u8) -> Term {
        if depth == 0 || self.rng.u8(..5) == 0 {
            return self.leaf(ty);
        }
        if matches!(ty, Type::Bool | Type::List(_)) && self.rng.u8(..4) == 0 {
            return self.over_list(ty, depth);
        }
        for _ in 0..200 {
            let forms = if self.rng.u8(..4) == 0 { TOLERANT } else { STRICT };
            let form = self.rng.choice(forms).unwrap();
            let shared = Type::random(self.rng, shared_letter(form));
            if shared.of_letter(form.0) == *ty {
                let spelling = self.rng.choice(spellings(form)).unwrap();
                return self.form(form, &spelling, &shared, depth);
            }
        }
        self.leaf(ty)
    }

    /// A form with random operands. One of those that share a type has it, and the others just fit it.
    pub fn form(&mut self, form: &'static Form, spelling: &str, shared: &Type, depth: u8) -> Term {
        let letters: Vec<char> = spelling.split('«').skip(1).filter_map(|rest| rest.chars().next()).collect();
        let sharing = (0..letters.len()).filter(|&at| "tonlON".contains(letters[at]));
        let exact = self.rng.choice(Vec::from_iter(sharing));
        let (mut text, mut parts) = (spelling.to_owned(), Vec::new());
        for (at, letter) in letters.into_iter().enumerate() {
            let ty = shared.of_letter(letter);
            let part = match letter {
                'r' => self.regex(depth - 1),
                'p' => self.position(depth - 1),
                _ if exact == Some(at) || letter == 'w' => self.term(&ty, depth - 1),
                _ => self.fitting(&ty, depth - 1),
            };
            text = text.replacen(&format!("«{letter}»"), &part.text, 1);
            parts.push(part);
        }
        let (operands, ty) = (parts.clone(), shared.of_letter(form.0));
        let is_strict = STRICT.iter().any(|strict| strict.1 == form.1);
        let value = move |row: &Row| {
            let values = operands.iter().map(|part| (part.value)(row)).collect::<Option<Vec<_>>>()?;
            if is_strict && values.contains(&Value::Null) {
                return Some(Value::Null);
            }
            // A float cannot hold a larger integer.
            let is_small = |value: &Value| value.as_i64().is_none_or(|n| n.unsigned_abs() < 1 << 53);
            form.2(&values).filter(is_small).map(|value| ty.widen(value))
        };
        Term { text, value: Rc::new(value), parts }
    }

    /// A comprehension or a quantifier.
    pub fn over_list(&mut self, ty: &Type, depth: u8) -> Term {
        let words = if *ty == Type::Bool {
            &["any", "all", "none", "single"][..]
        } else {
            &["list_filter", "list_transform", ""]
        };
        let word = *self.rng.choice(words).unwrap();
        let element = match ty {
            Type::List(element) if word == "list_filter" => (**element).clone(),
            _ => Type::random(self.rng, 't'),
        };
        let (list, x) = (self.term(&element.clone().list(), depth - 1), format!("x{depth}"));
        // Thrice, so that it is often read.
        self.scope.extend(vec![(x.clone(), element); 3]);
        let test = (word != "list_transform").then(|| self.term(&Type::Bool, depth - 1));
        let result = match ty {
            Type::List(result) if word != "list_filter" => Some(self.term(result, depth - 1)),
            _ => None,
        };
        self.scope.truncate(self.scope.len() - 3);
        let text = match (word, &test, &result) {
            ("", Some(test), Some(result)) => {
                format!("[{x} IN {} WHERE {} | {}]", list.text, test.text, result.text)
            }
            (_, Some(test), _) if *ty == Type::Bool => {
                format!("{word}({x} IN {} WHERE {})", list.text, test.text)
            }
            _ => format!("{word}({}, {x} -> {})", list.text, test.as_ref().or(result.as_ref()).unwrap().text),
        };
        let parts = vec![list.clone()];
        let value = move |row: &Row| {
            let apply = |member: &Value| {
                let mut row = row.clone();
                row.insert(x.clone(), member.clone());
                let is_kept = test.as_ref().map_or(Some(json!(true)), |test| (test.value)(&row))? == true;
                let value = result.as_ref().map_or(Some(member.clone()), |result| (result.value)(&row))?;
                Some(is_kept.then_some(value))
            };
            // The engine works out what does not depend on the element even if there is none.
            apply(&Value::Null)?;
            let Value::Array(all) = (list.value)(row)? else { return Some(Value::Null) };
            let kept: Vec<Value> =
                all.iter().map(apply).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
            Some(match word {
                "any" => json!(!kept.is_empty()),
                "all" => json!(kept.len() == all.len()),
                "none" => json!(kept.is_empty()),
                "single" => json!(kept.len() == 1),
                _ => json!(kept),
            })
        };
        Term { text, value: Rc::new(value), parts }
    }

    /// An expression of this type, or with integers for its floats, or a NULL or `[]` of no type.
    fn fitting(&mut self, ty: &Type, depth: u8) -> Term {
        match self.rng.u8(..16) {
            0 => constant("NULL".to_owned(), Value::Null),
            1 if matches!(ty, Type::List(_)) => constant("[]".to_owned(), json!([])),
            2..8 => {
                let (term, ty) = (self.term(&ty.narrowed(), depth), ty.clone());
                let value = Rc::clone(&term.value);
                Term { value: Rc::new(move |row| value(row).map(|value| ty.widen(value))), ..term }
            }
            _ => self.term(ty, depth),
        }
    }

    fn leaf(&mut self, ty: &Type) -> Term {
        let readable =
            Vec::from_iter(self.scope.iter().filter(|(_, own)| own == ty).map(|(name, _)| name.clone()));
        if let Some(name) = self.rng.choice(readable).filter(|_| self.rng.u8(..3) > 0) {
            return Term {
                text: name.clone(),
                value: Rc::new(move |row| row.get(&name).cloned()),
                parts: Vec::new(),
            };
        }
        let value = if self.rng.u8(..16) == 0 { Value::Null } else { ty.value(self.rng, true) };
        let mut text = literal(&value);
        if self.rng.u8(..4) == 0 {
            text = format!("$p{}", self.params.len());
            self.params.insert(text[1..].to_owned(), Param::Value(value.clone()));
        }
        constant(if tells_type(&value) { text } else { format!("CAST({text} AS {})", ty.name()) }, value)
    }

    fn position(&mut self, depth: u8) -> Term {
        let mut term = self.fitting(&Type::Int, depth);
        if (term.value)(&Row::new()) == Some(json!(0)) {
            term.text = format!("abs({})", term.text);
        }
        term
    }

    fn regex(&mut self, depth: u8) -> Term {
        let [first, second] = [(); 2].map(|()| json!(self.rng.choice(REGEXES)));
        if self.rng.bool() {
            return constant(literal(&first), first);
        }
        let (test, second) =
            (self.term(&Type::Bool, depth), if self.rng.bool() { second } else { Value::Null });
        let text = format!("CASE WHEN {} THEN {} ELSE {} END", test.text, literal(&first), literal(&second));
        let value =
            move |row: &Row| Some(if (test.value)(row)? == true { first.clone() } else { second.clone() });
        Term { text, value: Rc::new(value), parts: Vec::new() }
    }
}

/// The narrowest letter among those that stand for a form's `t`.
pub fn shared_letter(form: &Form) -> char {
    let has = |letter: &char| form.1.to_lowercase().contains(&format!("«{letter}»"));
    ['n', 'o'].into_iter().find(has).unwrap_or('t')
}

/// A form's text with each name of its function.
pub fn spellings(form: &Form) -> Vec<String> {
    let (names, rest) = form.1.split_at(form.1.find('(').unwrap_or(0));
    names.split('/').map(|name| format!("{name}{rest}")).collect()
}

fn constant(text: String, value: Value) -> Term {
    Term { text, value: Rc::new(move |_| Some(value.clone())), parts: Vec::new() }
}

fn literal(value: &Value) -> String {
    if value.as_f64().is_some_and(f64::is_sign_negative) { format!("({value})") } else { value.to_string() }
}

fn tells_type(value: &Value) -> bool {
    value.as_array().map_or(!value.is_null(), |all| all.iter().any(tells_type))
}
