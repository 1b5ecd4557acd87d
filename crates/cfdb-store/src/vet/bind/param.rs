//! Parameters. Each use is replaced by the value, so that it is checked as a literal is.

use cfdb_core::store::Param;
use cfdb_core::suggest;
use serde_json::Value as Json;

use super::Binder;
use crate::vet::syntax::{Expr, Span};
use crate::vet::types::Ty;
use crate::vet::{Problem, limits};

impl Binder<'_> {
    pub(super) fn parameter(&mut self, name: &str, span: &Span, wanted: &Ty) -> Option<Expr> {
        let uses = self.parameter_uses.entry(name.to_owned()).or_default();
        *uses = std::mem::take(uses).join(wanted);
        let wanted = wanted.clone().join(uses);
        let value = match self.params.get(name) {
            Some(Param::Value(value)) => value.clone(),
            Some(Param::Text(text)) => from_text(text, &wanted),
            None => {
                let hint = match suggest::closest(name, self.params.keys().map(String::as_str)) {
                    Some(near) => format!("did you mean `${near}`?"),
                    None => format!("pass `--param {name}=…`, or give it a default in the file's header"),
                };
                self.report(
                    Problem::fatal("unbound_parameter", span.clone(), format!("`${name}` has no value"))
                        .hint(hint),
                );
                return None;
            }
        };
        if depth(&value) > limits::NESTING {
            self.report(limits::exceeded(span.clone(), "levels of nesting", limits::NESTING));
            return None;
        }
        Some(Expr::constant(value, span))
    }
}

/// Reads text as the type that is wanted, or as what it looks like. Text that is not of the wanted
/// type stays a string, which is then reported where it is used.
pub(super) fn from_text(text: &str, wanted: &Ty) -> Json {
    let parsed = serde_json::from_str::<Json>(text).ok();
    match (wanted, parsed) {
        (Ty::Str, _) => text.into(),
        (Ty::List(element), Some(Json::Array(items))) => {
            let as_element = |item: Json| match (&**element, item) {
                (Ty::Str, item @ (Json::Number(_) | Json::Bool(_))) => item.to_string().into(),
                (_, item) => item,
            };
            items.into_iter().map(as_element).collect()
        }
        (Ty::List(element), _) => {
            let inside = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let items = inside.unwrap_or(text).split(',').map(str::trim).filter(|item| !item.is_empty());
            let unquoted =
                items.map(|item| if inside.is_some() { item.trim_matches(['\'', '"']) } else { item });
            let items: Vec<&str> = unquoted.collect();
            let values: Vec<Json> = items.iter().map(|item| from_text(item, element)).collect();
            let is_mixed = values.windows(2).any(|pair| !Ty::of(&pair[0]).fits(&Ty::of(&pair[1])));
            if is_mixed { items.into() } else { values.into() }
        }
        (Ty::Bool, _) => text.to_lowercase().parse::<bool>().map_or(text.into(), Json::Bool),
        (_, Some(value @ (Json::Number(_) | Json::Bool(_) | Json::Array(_) | Json::Object(_)))) => value,
        _ => text.into(),
    }
}

fn depth(value: &Json) -> usize {
    match value {
        Json::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Json::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
