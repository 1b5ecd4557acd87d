//! Finds where items, types, expressions and list elements end, without parsing them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Kind, Token, Tokens, attrs};

/// The landmarks of one item, as positions among its file's tokens.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Extent {
    /// Its first attribute.
    pub start: usize,
    /// Its visibility.
    pub head: usize,
    /// What follows its visibility.
    pub qualifiers: usize,
    /// The word that says what it is, or a macro's path.
    pub keyword: usize,
    pub name: usize,
    /// Its braces, its macro input, or the value after its `=`.
    pub body: Option<usize>,
    pub end: usize,
}

/// A field, a variant or a parameter.
pub(crate) struct Part {
    pub attrs: Range<usize>,
    pub visibility: Range<usize>,
    /// Its name or pattern; empty where there is none.
    pub name: Range<usize>,
    /// Its type; for a variant, all that follows its name.
    pub ty: Range<usize>,
}

/// The item that starts at `start`, if one does.
pub(crate) fn item(tokens: &[Token], start: usize) -> Option<Extent> {
    let head = attrs::outer_end(tokens, start);
    let qualifiers = visibility_end(tokens, head);
    let mut keyword = qualifiers;
    loop {
        let next = tokens.word(keyword + 1);
        let precedes_item = matches!(next, "fn" | "impl" | "trait" | "unsafe" | "async" | "extern" | "auto");
        keyword += match tokens.word(keyword) {
            "extern" if next.ends_with('"') && tokens.word(keyword + 2) != "{" => 2,
            "extern" if next == "fn" => 1,
            "const" | "async" | "auto" if precedes_item => 1,
            "unsafe" | "safe" if precedes_item || matches!(next, "static" | "mod") => 1,
            "default" | "final" if precedes_item || matches!(next, "const" | "type") => 1,
            _ => break,
        };
    }
    let is_named = tokens.get(keyword + 1).is_some_and(|name| name.is_ident() && !name.is("move"));
    let semicolon = || tokens.trees(keyword).find(|&at| tokens.word(at) == ";");
    let extent = |name, body, end| Some(Extent { start, head, qualifiers, keyword, name, body, end });
    match tokens.word(keyword) {
        "use" => extent(keyword, None, semicolon()? + 1),
        "extern" if tokens.word(keyword + 1) == "crate" => extent(keyword + 2, None, semicolon()? + 1),
        "const" | "static" | "type" if is_named => {
            let (name, end) = (keyword + 1 + usize::from(tokens.word(keyword + 1) == "mut"), semicolon()?);
            let equals = outside_angles(&tokens[..end], name, |at| tokens.word(at) == "=");
            extent(name, equals.map(|at| at + 1), end + 1)
        }
        "macro_rules"
            if tokens.word(keyword + 1) == "!" && tokens.get(keyword + 3).is_some_and(Token::is_open) =>
        {
            extent(keyword + 2, Some(keyword + 3), with_semicolon(tokens, keyword + 3))
        }
        word @ ("fn" | "struct" | "enum" | "union" | "trait" | "mod" | "macro" | "impl" | "extern")
            if is_named || matches!(word, "impl" | "extern") =>
        {
            let is_macro_input = |at: usize| tokens.word(at - 1) == "!" && tokens[at - 2].ends_operand();
            let last = outside_angles(tokens, keyword + 1, |at| match tokens.word(at) {
                "{" => at < 2 || !is_macro_input(at),
                word => word == ";",
            })?;
            let name = keyword + usize::from(!matches!(word, "impl" | "extern"));
            extent(name, (tokens.word(last) == "{").then_some(last), tokens.after(last))
        }
        _ => {
            let bang = path_end(tokens, keyword)?;
            let is_call = tokens.word(bang) == "!" && tokens.get(bang + 1).is_some_and(Token::is_open);
            is_call.then(|| extent(bang - 1, Some(bang + 1), with_semicolon(tokens, bang + 1)))?
        }
    }
}

/// The position after the simple path at `at`.
pub(crate) fn path_end(tokens: &[Token], mut at: usize) -> Option<usize> {
    at += 2 * usize::from(tokens.is_path_separator(at));
    loop {
        tokens.get(at).filter(|token| token.is_ident() && !token.is_keyword())?;
        if !tokens.is_path_separator(at + 1) {
            return Some(at + 1);
        }
        at += 3;
    }
}

pub(crate) fn visibility_end(tokens: &[Token], at: usize) -> usize {
    if tokens.word(at) != "pub" {
        return at;
    }
    let is_restricted = tokens.word(at + 1) == "("
        && (tokens.word(at + 2) == "in"
            || (matches!(tokens.word(at + 2), "crate" | "self" | "super") && tokens.word(at + 3) == ")"));
    if is_restricted { tokens.after(at + 1) } else { at + 1 }
}

/// The first outermost position from `from` on that is not between `<` and `>`, and is wanted.
pub(crate) fn outside_angles(
    tokens: &[Token],
    from: usize,
    is_wanted: impl Fn(usize) -> bool,
) -> Option<usize> {
    let mut depth = 0_usize;
    tokens.trees(from).find(|&at| {
        if depth == 0 && is_wanted(at) {
            return true;
        }
        match tokens.word(at) {
            "<" => depth += 1,
            ">" if !(at > 0 && tokens[at - 1].is_joint() && tokens[at - 1].is("-")) => {
                depth = depth.saturating_sub(1)
            }
            _ => {}
        }
        false
    })
}

/// The elements of a list of types, paths or attributes.
pub(crate) fn commas(tokens: &[Token], range: Range<usize>) -> Vec<Range<usize>> {
    let tokens = &tokens[..range.end.min(tokens.len())];
    let (mut elements, mut at) = (Vec::new(), range.start);
    while at < tokens.len() {
        let stop =
            outside_angles(tokens, at, |at| matches!(tokens.word(at), "," | "=")).unwrap_or(tokens.len());
        let is_value = tokens.word(stop) == "=";
        let stop = if is_value { expression_end(tokens, stop + 1).unwrap_or(stop) } else { stop };
        let end = tokens.trees(stop).find(|&at| tokens.word(at) == ",").unwrap_or(tokens.len());
        elements.push(at..end);
        at = end + 1;
    }
    elements
}

/// The fields or parameters in the group that opens at `open`.
pub(crate) fn parts(tokens: &[Token], open: usize) -> Vec<Part> {
    let part = |range: Range<usize>| {
        let tokens = &tokens[..range.end];
        let head = attrs::outer_end(tokens, range.start);
        let name = visibility_end(tokens, head);
        let is_colon =
            |at| tokens.word(at) == ":" && !tokens.is_path_separator(at) && !tokens.is_path_separator(at - 1);
        let (name_end, ty) = match outside_angles(tokens, name, is_colon) {
            Some(colon) => (colon, colon + 1),
            None if tokens.word(range.end - 1) == "self" => (range.end, range.end),
            None => (name, name),
        };
        Part { attrs: range.start..head, visibility: head..name, name: name..name_end, ty: ty..range.end }
    };
    commas(tokens, open + 1..tokens.after(open) - 1).into_iter().map(part).collect()
}

/// The position after the type at `start`, if one can start there.
pub(crate) fn type_end(tokens: &[Token], start: usize) -> Option<usize> {
    let first = tokens.get(start)?;
    let can_start = match first.word() {
        "(" | "[" | "" | "&" | "*" | "!" | "<" | "dyn" | "impl" | "fn" | "for" | "unsafe" | "extern" => true,
        _ => tokens.is_path_separator(start) || (first.is_ident() && !first.is_keyword()),
    };
    let stops = |at: usize| {
        let (token, before) = (&tokens[at], &tokens[at - 1]);
        let after_arrow = at > start + 1 && before.is(">") && tokens.word(at - 2) == "-";
        match token.word() {
            ":" => !tokens.is_path_separator(at) && !tokens.is_path_separator(at - 1),
            ">" => !before.is("-"),
            "{" => !before.is("!") || after_arrow || at == start + 1,
            "[" => before.ends_operand() || (before.is(">") && !after_arrow),
            "," | ";" | "=" | "|" | "." | "#" | "@" | "/" | "as" | "where" => true,
            _ => {
                (token.is_ident() || token.kind == Kind::Literal)
                    && before.ends_operand()
                    && !before.is("?")
                    && !token.is("fn")
            }
        }
    };
    can_start.then(|| outside_angles(tokens, start, |at| at > start && stops(at)).unwrap_or(tokens.len()))
}

/// The position after the expression at `start`, if one can start there.
pub(crate) fn expression_end(tokens: &[Token], start: usize) -> Option<usize> {
    let (mut at, mut after_operand) = (attrs::outer_end(tokens, start), false);
    let first = tokens.get(at)?;
    let can_start = match (first.kind, first.word()) {
        (Kind::Punct { .. }, ".") => first.is_joint(),
        (Kind::Punct { .. }, word) => {
            matches!(word, "&" | "*" | "!" | "-" | "<" | "|") || tokens.is_path_separator(at)
        }
        (Kind::Lifetime, _) => tokens.word(at + 1) == ":",
        (
            _,
            "as" | "dyn" | "else" | "enum" | "extern" | "fn" | "impl" | "in" | "let" | "mod" | "mut" | "pub",
        ) => false,
        (_, word) => !matches!(word, "ref" | "struct" | "trait" | "type" | "use" | "where"),
    };
    while can_start && at < tokens.len() {
        let token = &tokens[at];
        let starts_operand = token.is_ident() || token.kind == Kind::Literal;
        let length = tokens.operator_len(at);
        (at, after_operand) = match token.word() {
            "," | ";" | "#" | "$" => break,
            ":" if length == 1 && !(at > start && tokens[at - 1].kind == Kind::Lifetime) => break,
            "=" if tokens.is_fat_arrow(at) => break,
            "as" if after_operand => (cast_end(tokens, at + 1), true),
            "-" if length == 2 && tokens.word(at + 1) == ">" => (type_end(tokens, at + 2)?, true),
            "<" if !after_operand => (angles_end(tokens, at), true),
            "|" if !after_operand && length == 1 => {
                (tokens.trees(at + 1).find(|&at| tokens.word(at) == "|")? + 1, false)
            }
            "else" | "in" => (at + 1, false),
            _ if starts_operand && after_operand => break,
            _ if token.is_open() => (tokens.after(at), true),
            _ => (at + length, token.ends_operand()),
        };
    }
    can_start.then_some(at.min(tokens.len()))
}

/// The position after the `<…>` at `open`.
pub(crate) fn angles_end(tokens: &[Token], open: usize) -> usize {
    outside_angles(tokens, open, |at| at > open).unwrap_or(tokens.len())
}

/// A cast's type ends at the first operator.
fn cast_end(tokens: &[Token], mut at: usize) -> usize {
    while matches!(tokens.word(at), "&" | "*" | "const" | "mut" | "dyn") {
        at += 1;
    }
    match path_end(tokens, at) {
        Some(end) if tokens.word(end) == "<" && !tokens[end].is_joint() => angles_end(tokens, end),
        Some(end) => end,
        None => tokens.after(at),
    }
}

fn with_semicolon(tokens: &[Token], group: usize) -> usize {
    let end = tokens.after(group);
    end + usize::from(tokens.word(end) == ";")
}
