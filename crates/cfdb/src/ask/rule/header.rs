//! The `//` lines at the top of a `.cypher` file.

use cfdb_core::{Error, ErrorKind, Place, Result, suggest};
use serde_json::Value;

use super::{Field, ParamType, Parameter, Rule};
use crate::report::Severity;

const KEYS: [&str; 5] = ["message", "help", "severity", "key", "examples"];

impl Rule {
    pub fn parse(id: &str, file: &str, text: &str) -> Result<Self> {
        let mut rule = Self { id: id.to_owned(), file: file.to_owned(), ..Self::bare(text) };
        let mut seen = Vec::new();
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            end += line.len();
            let Some(comment) = line.trim_start().strip_prefix("//") else {
                if line.trim().is_empty() {
                    continue;
                }
                break;
            };
            let comment = comment.trim_start_matches('/').trim_start();
            let place = rule.place(end - comment.len()..end);
            let comment = comment.trim_end();
            let refuse = |fault: String| Error::new(ErrorKind::Query, fault).at(place.clone());

            if let Some(declaration) = declaration(comment) {
                let parameter = parameter(declaration, &place)?;
                if rule.parameters.iter().any(|earlier| earlier.name == parameter.name) {
                    return Err(refuse(format!("the parameter `{}` is declared twice", parameter.name)));
                }
                rule.parameters.push(parameter);
                continue;
            }
            if let Some(clause) = comment.strip_prefix("fits: ").filter(|it| it.starts_with("MATCH")) {
                rule.fits = Some(clause.to_owned());
                continue;
            }
            let (word, value) = comment.split_once(':').unwrap_or_default();
            let word = word.trim_end().to_lowercase();
            let Some(key) = suggest::closest(&word, KEYS)
                .filter(|key| **key == word || comment.starts_with(char::is_lowercase))
            else {
                rule.doc += comment;
                rule.doc.push('\n');
                continue;
            };
            // "Examples: …" reads as prose; the other keys are known in any case.
            if key == "examples" && !comment.starts_with("examples") {
                rule.doc += &format!("{comment}\n");
                continue;
            }
            if key != word {
                return Err(
                    refuse(format!("a header has no `{word}`")).with_hint(format!("did you mean `{key}`?"))
                );
            }
            if seen.contains(&key) && key != "help" {
                return Err(refuse(format!("the header gives `{key}` twice")));
            }
            seen.push(key);
            let field = Field { value: value.trim().to_owned(), place: place.clone() };
            match (key, field.value.to_lowercase().as_str()) {
                (_, "") => return Err(refuse(format!("`{key}` has no value"))),
                ("message", _) => rule.message = Some(field),
                ("key", _) => rule.key = Some(field),
                ("examples", _) => rule.examples = Some(field),
                ("help", _) => rule.help = format!("{} {}", rule.help, field.value).trim().to_owned(),
                (_, "error") => rule.severity = Severity::Error,
                (_, "warning") => rule.severity = Severity::Warning,
                (_, other) => {
                    return Err(
                        refuse(format!("`{other}` is no severity")).with_hint("write `error` or `warning`")
                    );
                }
            }
        }
        rule.doc = rule.doc.trim().to_owned();
        Ok(rule)
    }
}

/// What follows `param`, if that is a name and then `:`, `=`, `--` or nothing; else the line is prose.
fn declaration(comment: &str) -> Option<&str> {
    let (word, rest) = comment.split_once(char::is_whitespace)?;
    let rest = rest.trim_start().trim_start_matches('$');
    let after = rest.trim_start_matches(is_name).trim_start();
    let is_declaration = after.is_empty() || after.starts_with([':', '=']) || after.starts_with("--");
    (word.eq_ignore_ascii_case("param") && rest.starts_with(is_name) && is_declaration).then_some(rest)
}

/// `name [: type] [= default] [-- doc]`.
fn parameter(declaration: &str, place: &Place) -> Result<Parameter> {
    let refuse = |fault: String| {
        Error::new(ErrorKind::Query, fault).at(place.clone()).with_hint(
            "write `// param name: type = default -- what it is`; all but the name may be left out",
        )
    };
    let (name, mut rest) = word(declaration);
    let mut ty = None;
    if let Some(typed) = rest.strip_prefix(':') {
        let type_name;
        (type_name, rest) = word(typed.trim_start());
        let types = ParamType::ALL.map(ParamType::name).join(", ");
        let found = ParamType::ALL.into_iter().find(|ty| ty.name().eq_ignore_ascii_case(type_name));
        ty = Some(found.ok_or_else(|| refuse(format!("`{type_name}` is none of the types {types}")))?);
    }
    let mut default = None;
    if let Some(valued) = rest.strip_prefix('=') {
        let (value, after) = literal(valued).ok_or_else(|| {
            refuse(format!("the default of `{name}` is not a quoted string, a number, a boolean or a list"))
        })?;
        (default, rest) = (Some(value), after.trim_start().trim_start_matches(';').trim_start());
    }
    let doc = rest
        .strip_prefix("--")
        .or(rest.is_empty().then_some(""))
        .ok_or_else(|| refuse(format!("`{rest}` is left over")))?;
    let ty = ty.unwrap_or(match &default {
        Some(Value::Bool(_)) => ParamType::Bool,
        Some(Value::Number(number)) if number.is_i64() => ParamType::Int,
        Some(Value::Number(_)) => ParamType::Float,
        Some(Value::Array(_)) => ParamType::List,
        _ if name == "symbol" => ParamType::Symbol,
        _ => ParamType::String,
    });
    let admit = |value| {
        ty.admit(value).ok_or_else(|| refuse(format!("the default of `{name}` is not of type {}", ty.name())))
    };
    let default = default.map(admit).transpose()?;
    Ok(Parameter { name: name.to_owned(), ty, default, doc: doc.trim().to_owned(), place: place.clone() })
}

/// Reads a Cypher literal, or a flat list of them, and returns what follows it.
pub(super) fn literal(text: &str) -> Option<(Value, &str)> {
    let Some(mut rest) = text.trim_start().strip_prefix('[') else { return scalar(text) };
    let mut list = Vec::new();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix(']') {
            return Some((list.into(), after));
        }
        let (value, after) = scalar(rest)?;
        list.push(value);
        let after = after.trim_start();
        rest = after.strip_prefix(',').or(after.starts_with(']').then_some(after))?;
    }
}

fn scalar(text: &str) -> Option<(Value, &str)> {
    let text = text.trim_start();
    let mut chars = text.chars();
    let Some(quote @ ('\'' | '"')) = chars.next() else {
        let (token, rest) = text.split_at(text.find([' ', '\t', ',', ']', ';']).unwrap_or(text.len()));
        let value: Value = serde_json::from_str(&token.to_lowercase()).ok()?;
        return (value.is_boolean() || value.is_number()).then_some((value, rest));
    };
    let mut value = String::new();
    loop {
        match chars.next()? {
            '\\' => match chars.next()? {
                escaped @ ('\\' | '\'' | '"') => value.push(escaped),
                // Left as it is, so that `\w` in a regex means what it seems to.
                other => value.extend(['\\', other]),
            },
            end if end == quote => return Some((value.into(), chars.as_str())),
            other => value.push(other),
        }
    }
}

fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const HEADER: &str = r"// One sentence. Note: prose may hold colons,
// and param is a word too.
//
// Message: {a} is {wrong
// severity: WARNING
// param text = 'it\'s \w' -- Its doc.
// param $list = ['a', 2, true];
// param ratio: float = 1
// param symbol
RETURN 1 // key: no longer the header
";

    #[test]
    fn a_header_gives_its_fields_and_parameters() {
        let rule = Rule::parse("id", "file", HEADER).unwrap();
        assert_eq!((rule.summary().as_str(), rule.severity), ("One sentence.", Severity::Warning));
        assert_eq!((rule.message.unwrap().value.as_str(), rule.key.is_none()), ("{a} is {wrong", true));
        let expected = json!([
            {"name": "text", "type": "string", "default": r"it's \w", "doc": "Its doc."},
            {"name": "list", "type": "list", "default": ["a", 2, true], "doc": ""},
            {"name": "ratio", "type": "float", "default": 1.0, "doc": ""},
            {"name": "symbol", "type": "symbol", "default": null, "doc": ""},
        ]);
        assert_eq!(json!(rule.parameters), expected);
    }

    /// `CFDB_FUZZ_ROUNDS` makes it run longer.
    #[test]
    fn a_damaged_header_is_read_or_refused_at_one_of_its_lines() {
        let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(3_000, |rounds| rounds.parse().unwrap());
        let pieces = [
            "'", "\\", "[", "]", ":", "=", "--", "\n", "//", "é", "İ", "\u{2028}", "\t", "param ", "",
            "1e999",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..rounds {
            let mut text = HEADER.to_owned();
            for _ in 0..random.usize(1..6) {
                let start = text.floor_char_boundary(random.usize(..text.len()));
                let end = text.floor_char_boundary(start + random.usize(..4));
                text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
            }
            if let Err(error) = Rule::parse("id", "file", &text) {
                let place = error.place.as_deref().unwrap();
                assert_eq!(text.lines().nth(place.line - 1), Some(place.text.as_str()), "{text}");
                assert!(crate::report::Diagnostic::from(&error).render(false).contains("file:"), "{text}");
            }
        }
    }
}
