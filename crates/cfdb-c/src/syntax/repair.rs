//! Respells, for the parser alone, valid code that its grammars lack.
//!
//! No byte moves, and names and operators are afterwards read from the text as it was.

use std::ops::Range;

use crate::preprocess::{TokenKind, Variant};
use crate::project::Dialect;

const TYPEOF: [&str; 4] = ["typeof", "__typeof", "__typeof__", "typeof_unqual"];

struct Repair<'v> {
    tokens: Vec<(&'v str, TokenKind, usize)>,
    text: Vec<u8>,
    is_c: bool,
    /// The brackets that are open, each with whether it is in a function's body.
    open: Vec<(usize, bool)>,
    /// The first token of the statement.
    start: usize,
}

/// A part of a variant's text, respelt.
pub(super) fn repaired(variant: &Variant, bytes: Range<usize>) -> Vec<u8> {
    let tokens = variant
        .tokens(bytes.clone())
        .map(|(kind, text, _)| (text, kind, super::start_of(variant, text) - bytes.start))
        .collect();
    let text = variant.text.as_bytes()[bytes].to_vec();
    let mut repair = Repair { tokens, text, is_c: variant.dialect == Dialect::C, open: Vec::new(), start: 0 };
    let mut at = 0;
    while at < repair.tokens.len() {
        at = repair.token(at).unwrap_or(at) + 1;
    }
    repair.text
}

impl<'v> Repair<'v> {
    fn at(&self, index: usize) -> &'v str {
        self.tokens.get(index).map_or("", |(text, ..)| text)
    }

    fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|(_, kind, _)| *kind == TokenKind::Name)
    }

    /// The bracket that closes the one at `index`.
    fn partner(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        (index..self.tokens.len()).find(|&at| {
            depth += i32::from(matches!(self.at(at), "(" | "{" | "["))
                - i32::from(matches!(self.at(at), ")" | "}" | "]"));
            depth <= 0
        })
    }

    /// Writes over some tokens, and fills the rest of their place with `filler`. Gives the last.
    fn write(&mut self, first: usize, last: usize, with: &str, filler: u8) -> Option<usize> {
        let (text, _, start) = self.tokens.get(last)?;
        let place = &mut self.text[self.tokens[first].2..start + text.len()];
        place.fill(filler);
        place.get_mut(..with.len())?.copy_from_slice(with.as_bytes());
        Some(last)
    }

    fn replace(&mut self, at: usize, with: &str) -> Option<usize> {
        self.write(at, at, with, b' ')
    }

    fn statement_has(&self, at: usize, text: &str) -> bool {
        (self.start.max(at.saturating_sub(200))..at).any(|it| self.at(it) == text)
    }

    /// Whether the innermost bracket is a parenthesis in a body that only groups.
    fn is_in_group(&self) -> bool {
        self.open.last().is_some_and(|&(open, is_in_body)| {
            let before = self.at(open.wrapping_sub(1));
            is_in_body
                && self.at(open) == "("
                && (before == "return" || !self.is_name(open.wrapping_sub(1)) && !matches!(before, "]" | ">"))
        })
    }

    fn has_comma_after(&self, mut at: usize) -> bool {
        while !matches!(self.at(at), "," | ")" | ";" | "") {
            at = if matches!(self.at(at), "(" | "[" | "{") {
                self.partner(at).unwrap_or(self.tokens.len())
            } else {
                at
            } + 1;
        }
        self.at(at) == ","
    }

    /// Whether a `<` since the innermost bracket is still open.
    fn is_in_angles(&self, at: usize) -> bool {
        let since = self.open.last().map_or(at, |(open, _)| *open)..at;
        since
            .map(|it| match self.at(it) {
                "<" => 1,
                ">" => -1,
                ">>" => -2,
                _ => 0,
            })
            .sum::<i32>()
            > 0
    }

    /// Gives the last token that it has dealt with, if that is not just this one.
    fn token(&mut self, at: usize) -> Option<usize> {
        let (before, after) = (self.at(at.wrapping_sub(1)), self.at(at + 1));
        let (bracket, is_in_body) =
            self.open.last().map_or(("", false), |&(open, is_in_body)| (self.at(open), is_in_body));
        match self.at(at) {
            // A default argument in braces.
            "{" if before == "=" && bracket == "(" && !self.is_c && !is_in_body => {
                let close = self.partner(at)?;
                if close == at + 1 {
                    return self.write(at, close, "0", b' ');
                }
                self.replace(close, ")");
                self.open.push((at, false));
                self.replace(at, "(")
            }
            // The grammar of C++ takes `(a = b, c)` for a fold, and lacks a comma in `decltype`.
            "=" | "+=" | "-=" if !self.is_c && self.is_in_group() && self.has_comma_after(at) => {
                self.replace(at, &"||"[..self.at(at).len()])
            }
            "," if self.open.last().is_some_and(|(open, _)| self.at(open.wrapping_sub(1)) == "decltype")
                && !self.is_in_angles(at) =>
            {
                self.replace(at, "|")
            }
            open @ ("(" | "[" | "{") => {
                let starts_body = open == "{" && matches!(before, ")" | "const" | "override" | "noexcept");
                let starts_class = open == "{"
                    && self.is_name(at.wrapping_sub(1))
                    && matches!(self.at(self.start), "struct" | "class");
                self.open.push((at, starts_body || is_in_body && !starts_class));
                self.start = if open == "{" { at + 1 } else { self.start };
                None
            }
            ")" | "]" => self.open.pop().and(None),
            end @ ("}" | ";") => {
                self.open.pop_if(|_| end == "}");
                self.start = at + 1;
                None
            }
            word if TYPEOF.contains(&word) && after == "(" => self.write(at, self.partner(at + 1)?, "", b'_'),
            "..." if self.statement_has(at, "case") && bracket == "{" => self.replace(at, "+"),
            // `switch (0) case 0: default:`, by which a macro guards against a dangling `else`.
            "switch" if self.at(at + 4) == "case" && self.at(at + 6) == ":" => {
                self.write(at, if self.at(at + 7) == "default" { at + 8 } else { at + 6 }, "", b' ')
            }
            "goto" if after == "*" => self.replace(at, ""),
            "_Thread_local" | "_Complex" | "__ptr32" | "__ptr64" => self.replace(at, ""),
            "__asm" | "_asm" if after == "{" => self.write(at, self.partner(at + 1)?, ";", b' '),
            "_Static_assert" | "static_assert" if self.is_c && bracket == "{" && !is_in_body => {
                self.write(at, self.partner(at + 1)? + 1, "", b' ')
            }
            "struct" | "union" | "enum" | "const" | "unsigned" | "char" | "void" | "int"
                if is_in_body && bracket == "(" && matches!(before, "(" | ",") && after != "(" =>
            {
                self.type_as_argument(at)
            }
            _ if self.is_c => None,
            _ => self.token_of_cpp(at, before, after),
        }
    }

    fn token_of_cpp(&mut self, at: usize, before: &str, after: &str) -> Option<usize> {
        match self.at(at) {
            "->*" if before != "operator" => self.replace(at, "<=>"),
            ".*" => self.replace(at, "<<"),

            "extern" if after == "template" => self.replace(at, ""),
            "inline" | "constexpr" if self.starts_conversion(at + 1) => self.replace(at, ""),
            "export" | "inline" | "constexpr" if after == "friend" || self.at(at) == "export" => {
                self.replace(at, "")
            }
            "template" if matches!(after, "class" | "struct") => self.write(at, at + 1, "", b' '),
            "typename" if after == "::" || matches!(self.at(at + 2), "::" | "<") => self.replace(at, ""),
            "throw"
                if after != ";"
                    && (matches!(before, "?" | "(") || before == ":" && self.statement_has(at, "?")) =>
            {
                self.replace(at, "")
            }
            "unsigned" | "long" | "short" | "signed"
                if after == "(" && (before == "return" || !self.is_name(at.wrapping_sub(1))) =>
            {
                self.replace(at, "int")
            }
            "operator" if matches!(before, "." | "->") => {
                let parameters = (at + 2..at + 8).find(|&it| self.at(it) == "(")?;
                self.write(at, parameters - 1, "", b'_')
            }
            "operator" if after == "(" && self.at(at + 3) == "<" => self.write(at, at + 2, "", b'_'),
            "enum" if after == ":" => {
                self.write(at + 1, (at..at + 8).find(|&it| self.at(it + 1) == "{")?, "", b' ')
            }
            // The default of a template's parameter can only be a plain name.
            "=" if [at.wrapping_sub(1), at.wrapping_sub(2)]
                .iter()
                .any(|&it| matches!(self.at(it), "typename" | "class")) =>
            {
                let end = (at + 1..at + 8).find(|&it| matches!(self.at(it), "," | ">" | "<"))?;
                Vec::from_iter((at..end).filter(|&it| matches!(self.at(it), "const" | "*" | "&")))
                    .into_iter()
                    .for_each(|it| _ = self.replace(it, ""));
                None
            }
            "typeid" if after == "(" => {
                let close = self.partner(at + 1)?;
                let is_type = |text| {
                    matches!(
                        text,
                        "const"
                            | "unsigned"
                            | "long"
                            | "short"
                            | "int"
                            | "char"
                            | "bool"
                            | "void"
                            | "float"
                            | "double"
                    )
                };
                let ends = (at + 2..close).filter(|&it| {
                    is_type(self.at(it)) && !(at..it).any(|it| self.at(it) == "<")
                        || it + 1 == close && matches!(self.at(it), "*" | "&")
                });
                Vec::from_iter(ends).into_iter().for_each(|it| _ = self.replace(it, ""));
                None
            }
            "const" if before == "new" => self.replace(at, ""),
            "constexpr" if before == ")" && after == "{" => self.replace(at, ""),
            "mutable" if before == "]" && after == "{" => self.replace(at, ""),
            "*" if after == "[" && self.statement_has(at, "new") || after == "=" && before != "operator" => {
                self.replace(at, "")
            }
            "..." if matches!(after, "{" | ";") => self.replace(at, ""),
            // The class of a pointer to a member.
            "::" if after == "*" => {
                let mut first = at;
                while self.at(first) == "::" && self.is_name(first.wrapping_sub(1)) {
                    first -= if self.at(first.wrapping_sub(2)) == "::" { 2 } else { 1 };
                }
                (first < at).then(|| self.write(first, at, "", b' '))?
            }
            _ => None,
        }
    }

    /// Whether `Class::operator Type` starts here, which the grammar misreads after a keyword.
    fn starts_conversion(&self, first: usize) -> bool {
        let mut head = (first..first + 24).take_while(|&it| !matches!(self.at(it), "(" | ";" | "{" | "="));
        head.any(|it| self.at(it) == "::" && self.at(it + 1) == "operator" && self.is_name(it + 2))
    }

    /// Leaves only the name of a type that an unknown macro takes, as in `list_entry(at, struct item *, link)`.
    fn type_as_argument(&mut self, at: usize) -> Option<usize> {
        let callee = self.open.last()?.0.checked_sub(1).filter(|&it| self.is_name(it))?;
        let is_keyword = |it: usize| {
            crate::preprocess::is_keyword(self.at(it), if self.is_c { Dialect::C } else { Dialect::Cpp })
        };
        let is_declared =
            self.is_name(callee.wrapping_sub(1)) && !matches!(self.at(callee - 1), "return" | "else");
        let end = (at..at + 8)
            .find(|&it| !self.is_name(it) && self.at(it) != "*")
            .filter(|&it| matches!(self.at(it), "," | ")"))?;
        let names = Vec::from_iter((at..end).filter(|&it| self.is_name(it) && !is_keyword(it)));
        let is_primitive =
            (at..end).any(|it| matches!(self.at(it), "unsigned" | "char" | "void" | "int" | "long"));
        if is_keyword(callee)
            || is_declared
            || names.len() > usize::from(!is_primitive)
            || self.statement_has(callee, "<")
        {
            return None;
        }
        (at..end)
            .filter(|it| !names.contains(it))
            .for_each(|it| _ = self.replace(it, if it == at && names.is_empty() { "0" } else { "" }));
        Some(end - 1)
    }
}
