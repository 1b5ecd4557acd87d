//! The values of strings, as far as constants decide them.

use super::Checker;
use crate::program::At;
use crate::summary::{DeclKind, ExprId, ExprKind};

/// Stands for a part of a string that is not known. A parameter reads `${name}`.
pub(crate) const UNKNOWN_TEXT: &str = "${}";

/// How many expressions one string is put together from.
const MAX_STEPS: usize = 64;

impl Checker<'_> {
    pub fn text(&mut self, expr: At<ExprId>) -> String {
        self.text_within(expr, &mut { MAX_STEPS })
    }

    /// The strings in a list, or else the one string.
    pub fn texts(&mut self, expr: At<ExprId>) -> Vec<String> {
        self.elements(expr).into_iter().map(|element| self.text(element)).collect()
    }

    /// The elements of a list, also of one that a constant holds; or else the expression itself.
    pub fn elements(&mut self, expr: At<ExprId>) -> Vec<At<ExprId>> {
        let list = self.constant(expr).unwrap_or(expr);
        match &self.program[list].kind {
            ExprKind::Collection(_, elements) => {
                elements.iter().map(|&element| list.file.at(element)).collect()
            }
            _ => vec![expr],
        }
    }

    /// The value of the variable that a name or a member stands for, if it has only one.
    pub fn constant(&mut self, expr: At<ExprId>) -> Option<At<ExprId>> {
        let found = self.follow(expr);
        let mut values = found.decls().filter(|&decl| self.aliased(decl).is_none());
        let (only, None) = (values.next()?, values.next()) else { return None };
        Some(only.file.at(self.program[only].value()?))
    }

    fn text_within(&mut self, expr: At<ExprId>, steps: &mut usize) -> String {
        let Some(left) = steps.checked_sub(1) else { return UNKNOWN_TEXT.to_owned() };
        *steps = left;
        let (program, at) = (self.program, |id| expr.file.at(id));
        match &program[expr].kind {
            ExprKind::String(text) | ExprKind::Number(text) => text.to_string(),
            ExprKind::Template { text, fields } => {
                let mut fields = fields.iter().map(|&field| self.text_within(at(field), steps));
                let mut parts = text.split(UNKNOWN_TEXT);
                let first = parts.next().unwrap_or_default().to_owned();
                parts.fold(first, |text, part| text + &fields.next().unwrap_or_default() + part)
            }
            ExprKind::Binary { operator, left, right } if operator == "+" => {
                self.text_within(at(*left), steps) + &self.text_within(at(*right), steps)
            }
            ExprKind::Name { name, symbol: None, .. } if name == "__name__" => {
                program.name(expr.file).to_owned()
            }
            _ => match self.constant(expr) {
                Some(value) => self.text_within(value, steps),
                None => match self.find(expr).decls().map(|decl| &program[decl]).next() {
                    Some(param) if matches!(param.kind, DeclKind::Param { .. }) => {
                        format!("${{{}}}", param.name)
                    }
                    _ => UNKNOWN_TEXT.to_owned(),
                },
            },
        }
    }
}
