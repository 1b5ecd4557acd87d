//! Gives each value the type that its place wants. Left to itself, the engine takes the type of the first
//! value that it sees, or reads one type's bytes as another's.
//!
//! Whatever is written has, in the engine, the type that the binder gave it. An unknown type is a string.

use lbug::{LogicalType, Value};

use super::Printer;
use crate::engine::quote;
use crate::vet::syntax::{Expr, Kind};
use crate::vet::types::Ty;

/// A longer list of constants is passed as a parameter, which the engine reads 40 times faster.
const LONGEST_INLINE_LIST: usize = 16;

impl<'a> Printer<'a> {
    /// An expression as a value of a type that its own fits. It can stand as an operand anywhere.
    pub(super) fn typed(&mut self, expr: &'a Expr, wanted: &Ty) -> String {
        self.typed_above(expr, wanted, u8::MAX)
    }

    /// In brackets, unless it binds more tightly than `floor`.
    pub(super) fn typed_above(&mut self, expr: &'a Expr, wanted: &Ty, floor: u8) -> String {
        match (&expr.kind, wanted) {
            (Kind::Literal(value), _) if value.is_null() => null(wanted),
            (Kind::Literal(value), Ty::Float) if value.is_i64() => format!("({value}.0)"),
            (Kind::List, Ty::List(element)) => self.list(expr, element),
            (Kind::Map(_), Ty::Map(fields)) => self.map(expr, fields),
            _ => match type_name(wanted) {
                name if name == type_name(&expr.ty) => self.operand(expr, floor),
                Some(name) => as_test(format!("CAST({} AS {name})", self.expr(expr)), wanted),
                None if expr.ty == Ty::Unknown => "NULL".to_owned(),
                None => self.operand(expr, floor),
            },
        }
    }

    pub(super) fn list(&mut self, list: &'a Expr, element: &Ty) -> String {
        if list.args.is_empty() {
            return empty_list(element);
        }
        if list.args.len() > LONGEST_INLINE_LIST
            && !self.takes_no_parameter
            && let Some(value) = constants(&list.args, element)
        {
            return self.plan.values.add(value);
        }
        let members = list.args.iter().map(|member| self.typed_above(member, element, 0));
        let text = format!("[{}]", members.collect::<Vec<_>>().join(", "));
        let is_told = element.is_scalar() && list.args.iter().any(|member| !self.nulls(member).value);
        if is_told { text } else { with_type(text, &element.clone().list()) }
    }

    /// The engine pairs the fields of two maps by their places, so they are written in the type's order.
    pub(super) fn map(&mut self, map: &'a Expr, fields: &[(String, Ty)]) -> String {
        let Kind::Map(keys) = &map.kind else { return "NULL".to_owned() };
        let fields = fields.iter().filter_map(|(key, ty)| {
            let at = keys.iter().position(|own| own.eq_ignore_ascii_case(key))?;
            Some(format!("{}: {}", quote(key), self.typed_above(&map.args[at], ty, 0)))
        });
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    }
}

/// Only a comparison is safe as a condition: there, the engine's `CASE`, `coalesce`, casts and fields
/// test the wrong rows, or crash.
pub(super) fn as_test(text: String, ty: &Ty) -> String {
    if *ty == Ty::Bool { format!("({text} = true)") } else { text }
}

/// The engine ignores the type of a constant that is NULL or empty, so what is made of such needs a cast.
pub(super) fn with_type(text: String, ty: &Ty) -> String {
    type_name(ty).map(|name| format!("CAST({text} AS {name})")).unwrap_or(text)
}

pub(super) fn null(ty: &Ty) -> String {
    type_name(ty).map_or("NULL".to_owned(), |name| format!("CAST(NULL AS {name})"))
}

pub(super) fn empty_list(element: &Ty) -> String {
    type_name(element).map_or("[]".to_owned(), |name| format!("CAST([] AS {name}[])"))
}

/// The engine's name for a type. It has none for nodes, edges and paths.
pub(super) fn type_name(ty: &Ty) -> Option<String> {
    Some(match ty {
        Ty::Unknown | Ty::Str => "STRING".to_owned(),
        Ty::Bool => "BOOLEAN".to_owned(),
        Ty::Int => "INT64".to_owned(),
        Ty::Float => "DOUBLE".to_owned(),
        Ty::Date => "DATE".to_owned(),
        Ty::Timestamp => "TIMESTAMP".to_owned(),
        Ty::Interval => "INTERVAL".to_owned(),
        Ty::List(element) => type_name(element)? + "[]",
        Ty::Dictionary(key, value) => format!("MAP({}, {})", type_name(key)?, type_name(value)?),
        Ty::Map(fields) if !fields.is_empty() => {
            let is_plain =
                |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
            let field = |(key, ty): &(String, Ty)| {
                Some(format!("`{key}` {}", type_name(ty).filter(|_| is_plain(key))?))
            };
            format!("STRUCT({})", fields.iter().map(field).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Ty::Map(_) | Ty::Node(_) | Ty::Edge | Ty::Path(_) => return None,
    })
}

fn constants(members: &[Expr], element: &Ty) -> Option<Value> {
    let (ty, value): (_, fn(&Expr) -> Option<Value>) = match element {
        Ty::Str => (LogicalType::String, |member| Some(Value::String(member.as_str()?.to_owned()))),
        Ty::Int => (LogicalType::Int64, |member| member.as_int().map(Value::Int64)),
        Ty::Float => (LogicalType::Double, |member| member.literal()?.as_f64().map(Value::Double)),
        Ty::Bool => (LogicalType::Bool, |member| member.literal()?.as_bool().map(Value::Bool)),
        _ => return None,
    };
    Some(Value::List(ty, members.iter().map(value).collect::<Option<_>>()?))
}
