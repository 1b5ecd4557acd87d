//! Format strings: the names that they capture, and the traits by which they show their arguments.

use std::ops::Range;

use syn::{Expr, Stmt};

use super::Walker;
use super::macros::List;
use super::tree::bare;
use crate::model::DefKind;
use crate::resolve::Namespace;
use crate::syntax::format::{Argument, placeholders};
use crate::syntax::signature::{Anchor, Path};
use crate::syntax::{Kind, Place, Token, bridge};
use crate::types::Ty;

/// No more placeholders than this are read in one string.
const MAX_PLACEHOLDERS: usize = 1024;

/// A macro's argument that its format string shows.
pub(super) struct Shown {
    /// Its place among the arguments, which the captures follow.
    pub argument: usize,
    /// The trait in `std::fmt`.
    pub style: &'static str,
    pub at: usize,
}

impl Walker<'_, '_> {
    /// Adds an argument for each name that the format string captures. `std_name` is the macro's, if it is std's.
    pub(super) fn format_arguments(&mut self, list: &mut List, std_name: Option<&str>) -> Vec<Shown> {
        let (values, ranges) = list;
        let Some(format) = format_position(values, std_name).filter(|&at| at < ranges.len()) else {
            return Vec::new();
        };
        let (mut shown, mut next) = (Vec::new(), 0);
        // There are several where `concat!` makes the string.
        for literal in self.strings(ranges[format].clone()) {
            for placeholder in placeholders(&literal.text).into_iter().take(MAX_PLACEHOLDERS) {
                let given = match placeholder.argument {
                    Argument::Next => {
                        next += 1;
                        Some(format + next)
                    }
                    Argument::Position(position) => Some(position.saturating_add(format + 1)),
                    Argument::Name(name) => values.iter().position(|value| is_named(value, name)),
                };
                let found = match (given, placeholder.argument) {
                    (Some(argument), _) => ranges
                        .get(argument)
                        .and_then(|range| self.first_own(range.clone()))
                        .map(|at| (argument, at)),
                    (None, Argument::Name(name)) => {
                        self.capture(&literal, placeholder.offset, name).map(|(at, value)| {
                            values.push(Stmt::Expr(value, None));
                            (values.len() - 1, at)
                        })
                    }
                    (None, _) => None,
                };
                let found = found.zip(placeholder.style);
                shown.extend(found.map(|((argument, at), style)| Shown { argument, style, at }));
            }
        }
        shown
    }

    /// Walks what the strings in `range` would capture as format strings, which can also name `fields`.
    pub(super) fn loose_captures(&mut self, range: Range<usize>, fields: &[(crate::syntax::Name, Ty)]) {
        for literal in self.strings(range) {
            for placeholder in placeholders(&literal.text).into_iter().take(MAX_PLACEHOLDERS) {
                let name = match placeholder.argument {
                    Argument::Name(name) => name.to_owned(),
                    Argument::Position(position) => position.to_string(),
                    Argument::Next => continue,
                };
                let found = match fields.iter().find(|(field, _)| *field == name) {
                    Some((_, ty)) => {
                        let place = place_inside(&literal, placeholder.offset);
                        let mark = Token { text: name.into(), kind: Kind::Literal, place };
                        Some((self.append(vec![mark]).start, ty.clone()))
                    }
                    None => self
                        .capture(&literal, placeholder.offset, &name)
                        .map(|(at, value)| (at, self.expr(&value, &Ty::Unknown))),
                };
                if let Some(((at, ty), style)) = found.zip(placeholder.style) {
                    self.formatted(at, style, ty);
                }
            }
        }
    }

    /// The first token in `range` that the workspace wrote.
    pub(super) fn first_own(&self, mut range: Range<usize>) -> Option<usize> {
        range.find(|&at| {
            self.body.tokens.get(at).is_some_and(|it| !it.place.is_foreign && !it.text.is_empty())
        })
    }

    fn strings(&self, range: Range<usize>) -> Vec<Token> {
        let is_format = |token: &&Token| {
            token.kind == Kind::Literal && token.text.starts_with(['"', 'r']) && token.text.contains('{')
        };
        self.body.tokens.get(range).unwrap_or_default().iter().filter(is_format).cloned().collect()
    }

    /// The name as an expression, if it is a local or a constant. A function of that name would be a coincidence.
    fn capture(&mut self, literal: &Token, offset: usize, name: &str) -> Option<(usize, Expr)> {
        if !name.starts_with(char::is_uppercase) && !self.scope.iter().any(|local| local.name == name) {
            let path = Path::of(Anchor::Relative, &[name]);
            let found = self.infer.types.resolver.path(self.infer.env.module, &path, Namespace::Value);
            found.hits.first().filter(|&def| self.world.def(def).kind != DefKind::Fn)?;
        }
        let place = place_inside(literal, offset);
        let range = self.append(vec![Token { text: name.into(), kind: Kind::Ident, place }]);
        Some((range.start, bridge::parse(&self.body.tokens, range).ok()?))
    }
}

pub(super) fn place_inside(literal: &Token, offset: usize) -> Place {
    let before = &literal.text[..offset];
    let (line, last_line) =
        (before.matches('\n').count() as u32, before.rsplit('\n').next().unwrap_or_default());
    let col = last_line.chars().count() as u32 + if line == 0 { literal.place.col } else { 1 };
    Place { line: literal.place.line + line, col, ..literal.place }
}

/// Which argument is the format string. Outside std it is taken to be the first string with a brace.
fn format_position(values: &[Stmt], std_name: Option<&str>) -> Option<usize> {
    let is_format = |value: &Stmt| match value {
        Stmt::Expr(value, _) => super::tree::string(value).is_some_and(|text| text.contains('{')),
        _ => false,
    };
    match std_name.map(|name| name.trim_start_matches("debug_")) {
        None => values.iter().position(is_format),
        Some("assert_eq" | "assert_ne") => Some(2),
        Some("assert" | "write" | "writeln") => Some(1),
        Some("panic" | "todo" | "unimplemented" | "unreachable") => Some(0),
        Some(name) => (name.contains("print") || name.contains("format")).then_some(0),
    }
}

fn is_named(argument: &Stmt, name: &str) -> bool {
    let Stmt::Expr(Expr::Assign(named), _) = argument else { return false };
    matches!(bare(&named.left), Expr::Path(key) if key.path.is_ident(name))
}
