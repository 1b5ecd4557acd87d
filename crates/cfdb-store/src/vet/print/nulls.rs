//! Tells where a NULL may be, so that the slower forms that respect it are written only there.

use std::collections::BTreeSet;

use super::Printer;
use crate::vet::bind::is_partial;
use crate::vet::syntax::{Expr, Kind, Op};
use crate::vet::types::Ty;

/// Each is false only if that is certain.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Nulls {
    pub value: bool,
    /// It may be a list that holds a NULL.
    pub element: bool,
}

pub(super) const ANYWHERE: Nulls = Nulls { value: true, element: true };

impl Nulls {
    /// Those of a variable that runs through such a list.
    pub(super) fn of_element(self) -> Self {
        Self { value: self.element, element: true }
    }
}

impl Printer<'_> {
    pub(super) fn nulls(&self, expr: &Expr) -> Nulls {
        let args: Vec<Nulls> = expr.args.iter().map(|arg| self.nulls(arg)).collect();
        let any = either(args.iter());
        let reads_text = expr.args.first().is_some_and(|first| first.ty == Ty::Str) && expr.ty != Ty::Str;
        match &expr.kind {
            Kind::Literal(value) => Nulls { value: value.is_null(), element: false },
            Kind::Var(id) => self.variable_nulls[*id],
            Kind::Attribute(_) if matches!(expr.args[0].ty, Ty::Node(_)) => {
                Nulls { value: any.value || is_partial(expr), element: false }
            }
            Kind::Op(Op::IsNull | Op::IsNotNull) | Kind::Lambda(_) | Kind::Map(_) => Nulls::default(),
            Kind::Exists(_) | Kind::Count(_) => Nulls::default(),
            Kind::Op(Op::In) => Nulls { value: any.value || args[1].element, element: false },
            Kind::List => Nulls { value: false, element: any.value },
            Kind::Case => {
                let results = either(args.chunks(2).map(|arm| &arm[arm.len() - 1]));
                Nulls { value: results.value || args.len().is_multiple_of(2), ..results }
            }
            Kind::Op(Op::Product("/" | "%")) | Kind::Attribute(_) | Kind::Index => ANYWHERE,
            Kind::Cast(_) if reads_text => ANYWHERE,
            Kind::Call { name, .. } => match name.as_str() {
                "count" | "sum" | "collect" | "concat" => Nulls::default(),
                "coalesce" => Nulls { value: args.iter().all(|arg| arg.value), ..any },
                "list_transform" | "properties" | "map_keys" | "map_values" | "map_extract" => {
                    Nulls { element: true, ..any }
                }
                "list_distinct" => Nulls { element: false, ..any },
                "nullif" | "list_min" | "list_max" | "list_any_value" | "list_reduce" => ANYWHERE,
                _ if expr.is_aggregate() || (reads_text && name.starts_with("to")) => ANYWHERE,
                _ => any,
            },
            _ => any,
        }
    }
}

/// A call whose arguments are written, each with whether it may be NULL.
///
/// A function of three arguments forgets to clear its NULLs when a later batch of rows has none. So each
/// computed argument is tied to the others, through a function that never claims to be free of NULLs.
pub(super) fn call_text(name: &str, args: &[(&str, bool)]) -> String {
    let is_literal =
        |text: &str| text.starts_with('\'') || text.trim_matches(['(', ')']).parse::<i64>().is_ok();
    let is_exposed = args.len() >= 3 && args.iter().any(|arg| arg.1);
    let computed: BTreeSet<&str> = args.iter().map(|arg| arg.0).filter(|text| !is_literal(text)).collect();
    let tied = |&(text, _): &(&str, bool)| match computed.len() {
        _ if !is_exposed || is_literal(text) => text.to_owned(),
        1 => format!("constant_or_null({text}, 1)"),
        _ => {
            let others = computed.iter().filter(|other| **other != text);
            others.fold(text.to_owned(), |text, other| format!("constant_or_null({text}, {other})"))
        }
    };
    format!("{name}({})", args.iter().map(tied).collect::<Vec<_>>().join(", "))
}

fn either<'n>(all: impl Iterator<Item = &'n Nulls>) -> Nulls {
    all.fold(Nulls::default(), |a, b| Nulls { value: a.value || b.value, element: a.element || b.element })
}
