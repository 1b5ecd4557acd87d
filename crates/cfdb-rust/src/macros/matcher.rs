//! Matches a macro's input against one rule's pattern.

use super::Repetition;
use crate::syntax::{Kind, Token, Tokens, attrs, split};

const MAX_NESTING: usize = 200;

pub(super) type Bindings<'a> = Vec<(&'a str, Binding<'a>)>;

pub(super) enum Binding<'a> {
    One { tokens: &'a [Token], fragment: &'a str },
    Many(Vec<Binding<'a>>),
}

pub(super) fn bind<'a>(pattern: &'a [Token], input: &'a [Token]) -> Option<Bindings<'a>> {
    let mut bindings = Vec::new();
    (sequence(pattern, input, 0, &mut bindings, 0)? == input.len()).then_some(bindings)
}

/// Matches all of `pattern` from `at` on, and returns where that ends.
fn sequence<'a>(
    pattern: &'a [Token],
    input: &'a [Token],
    mut at: usize,
    bindings: &mut Bindings<'a>,
    depth: usize,
) -> Option<usize> {
    let mut next = 0;
    while next < pattern.len() {
        let token = pattern.get(next).filter(|_| depth < MAX_NESTING)?;
        if let Some(repetition) = Repetition::at(pattern, next) {
            at = repeated(pattern.inside(next + 1), &repetition, input, at, bindings, depth + 1)?;
            next = repetition.end;
        } else if let Some((name, fragment)) = variable(pattern, next) {
            let end = fragment_end(fragment, input, at)?.min(input.len());
            bindings.push((name, Binding::One { tokens: input.get(at..end)?, fragment }));
            (at, next) = (end, next + 4);
        } else if token.is_open() {
            input.get(at).filter(|open| open.is_open() && open.text == token.text)?;
            let inner = input.inside(at);
            sequence(pattern.inside(next), inner, 0, bindings, depth + 1)
                .filter(|&end| end == inner.len())?;
            (at, next) = (input.after(at), pattern.after(next));
        } else {
            let length = pattern.operator_len(next);
            (at, next) = (literally(&pattern[next..next + length], input, at)?, next + length);
        }
    }
    Some(at)
}

fn repeated<'a>(
    pattern: &'a [Token],
    repetition: &Repetition<'_>,
    input: &'a [Token],
    mut at: usize,
    bindings: &mut Bindings<'a>,
    depth: usize,
) -> Option<usize> {
    let names = (0..pattern.len()).filter_map(|at| variable(pattern, at));
    let mut columns: Vec<(&str, Vec<Binding<'a>>)> = names.map(|(name, _)| (name, Vec::new())).collect();
    let mut count = 0;
    while at < input.len() && (count == 0 || repetition.operator != "?") {
        let start = if count == 0 { Some(at) } else { literally(repetition.separator, input, at) };
        let mut round = Vec::new();
        let end = start.and_then(|start| sequence(pattern, input, start, &mut round, depth));
        let Some(end) = end.filter(|&end| end > at) else { break };
        columns.iter_mut().zip(round).for_each(|((_, column), (_, binding))| column.push(binding));
        (at, count) = (end, count + 1);
    }
    bindings.extend(columns.into_iter().map(|(name, column)| (name, Binding::Many(column))));
    (count > 0 || repetition.operator != "+").then_some(at)
}

/// The name and the fragment of the `$name:fragment` at `at`.
fn variable(pattern: &[Token], at: usize) -> Option<(&str, &str)> {
    let is_variable = pattern.word(at) == "$" && pattern.word(at + 2) == ":" && pattern[at + 1].is_ident();
    is_variable.then(|| (pattern[at + 1].text.as_str(), pattern.word(at + 3)))
}

/// `expected` is one token, one operator, or nothing.
fn literally(expected: &[Token], input: &[Token], at: usize) -> Option<usize> {
    let found = input.get(at..at + expected.len())?;
    let is_whole = expected.is_empty() || input.operator_len(at) == expected.len() || found[0].is(">");
    (is_whole && found.iter().zip(expected).all(|(a, b)| a.text == b.text && !a.is_open()))
        .then_some(at + expected.len())
}

fn fragment_end(fragment: &str, input: &[Token], at: usize) -> Option<usize> {
    if fragment == "vis" {
        return Some(split::visibility_end(input, at));
    }
    let first = input.get(at)?;
    let is_literal = |token: &Token| token.kind == Kind::Literal || token.is("true") || token.is("false");
    let until =
        |is_stop: &dyn Fn(usize) -> bool| input.trees(at).find(|&at| is_stop(at)).unwrap_or(input.len());
    let end = match fragment {
        "tt" => input.after(at).max(at + input.operator_len(at)),
        "ident" if first.is_ident() && !first.is("_") => at + 1,
        "lifetime" if first.kind == Kind::Lifetime => at + 1,
        "block" if first.is("{") => input.after(at),
        "literal" if is_literal(first) || first.kind == Kind::Doc => at + 1,
        "literal" if first.is("-") && input.get(at + 1).is_some_and(is_literal) => at + 2,
        "literal"
            if first.is("")
                && input.inside(at).len() <= 2
                && input.inside(at).iter().all(|t| is_literal(t) || t.is("-")) =>
        {
            input.after(at)
        }
        "expr" | "expr_2021" => split::expression_end(input, at)?,
        "ty" => split::type_end(input, at)?,
        "path" if first.is_ident() || first.is(":") || first.is("") => split::type_end(input, at)?,
        "item" => split::item(input, at)?.end,
        "stmt" if first.is(";") => at + 1,
        "stmt" => match split::item(input, at).filter(|item| input.word(item.name + 1) != "!") {
            Some(item) => item.end,
            None if input.word(attrs::outer_end(input, at)) == "let" => until(&|at| input.word(at) == ";"),
            None => split::expression_end(input, at)?,
        },
        "pat" | "pat_param" => until(&|end| match input.word(end) {
            "=" => end == at || !input[end - 1].is_joint(),
            ":" => !input.is_path_separator(end) && (end == at || !input.is_path_separator(end - 1)),
            "|" => fragment == "pat_param",
            word => matches!(word, "," | ";" | "if" | "in"),
        }),
        "meta" => {
            let path = if first.is("unsafe") { at + 1 } else { split::path_end(input, at)? };
            match input.get(path) {
                Some(open) if open.is_open() => input.after(path),
                Some(equals) if equals.is("=") && !equals.is_joint() => {
                    split::expression_end(input, path + 1)?
                }
                _ => path,
            }
        }
        _ => return None,
    };
    (end > at).then_some(end)
}
