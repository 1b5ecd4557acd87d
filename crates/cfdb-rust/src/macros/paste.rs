//! The procedural macro `paste!`, which joins the words in each `[<…>]` into one name.

use crate::syntax::{Kind, Token, Tokens};

const MAX_NESTING: usize = 500;

/// Its output; `None` if a paste uses something that is not known here.
pub(super) fn expand(input: &[Token]) -> Option<Vec<Token>> {
    let mut output = Vec::new();
    write(input, &mut output, 0)?;
    Some(output)
}

fn write(input: &[Token], output: &mut Vec<Token>, depth: usize) -> Option<()> {
    for at in input.trees(0) {
        let (token, start) = (&input[at], output.len());
        output.push(token.clone());
        match input.inside(at) {
            [first, pieces @ .., last] if token.is("[") && first.is("<") && last.is(">") => {
                output[start] = Token { text: joined(pieces)?.into(), kind: Kind::Ident, place: token.place };
            }
            _ if depth > MAX_NESTING => return None,
            inside if token.is_open() => {
                write(inside, output, depth + 1)?;
                output[start].kind = Kind::Open((output.len() - start) as u32);
                output.push(input.get(input.after(at) - 1)?.clone());
            }
            _ => {}
        }
    }
    Some(())
}

fn joined(pieces: &[Token]) -> Option<String> {
    let (mut words, mut tokens) = (Vec::<String>::new(), pieces.iter().filter(|it| !it.text.is_empty()));
    while let Some(token) = tokens.next() {
        let word = match token.kind {
            Kind::Ident | Kind::RawIdent => token.text.to_string(),
            Kind::Literal => token.string().unwrap_or_else(|| token.text.to_string()).replace('-', "_"),
            _ if token.is(":") => recased(&words.pop()?, tokens.next()?.word())?,
            _ => return None,
        };
        words.push(word);
    }
    let name = words.concat();
    let is_name = name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c))
        && name.chars().all(unicode_ident::is_xid_continue);
    is_name.then_some(name)
}

/// `paste!` takes every capital as the start of a word, which the usual libraries do not.
fn recased(word: &str, modifier: &str) -> Option<String> {
    let pairs = std::iter::once('_').chain(word.chars()).zip(word.chars());
    let snake = |(before, c): (char, char)| {
        format!("{}{}", if c.is_uppercase() && before != '_' { "_" } else { "" }, c.to_lowercase())
    };
    let camel = |(before, c): (char, char)| match (before, c) {
        (_, '_') => String::new(),
        ('_', _) => c.to_uppercase().collect(),
        _ if before.is_uppercase() => c.to_lowercase().collect(),
        _ => c.into(),
    };
    match modifier {
        "lower" => Some(word.to_lowercase()),
        "upper" => Some(word.to_uppercase()),
        "snake" => Some(pairs.map(snake).collect()),
        "camel" => Some(pairs.map(camel).collect()),
        _ => None,
    }
}
