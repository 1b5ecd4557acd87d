//! The statements, queries and sessions of SQLAlchemy and SQLModel.

use super::Finder;
use super::models::Model;
use crate::summary::{Arg, ExprId, ExprKind, positional};

pub(super) const VIA: &str = "sqlalchemy";
pub(super) const COLUMNS: [&str; 2] = ["Column", "mapped_column"];

impl Finder<'_> {
    pub(super) fn sqlalchemy_call(&mut self, call: ExprId, callee: ExprId, args: &[Arg]) {
        let (summary, file) = (self.summary, self.file);
        let Some(name) = summary[callee].kind.name().map(|name| name.as_str()) else { return };
        // A function or a method of the workspace's own has its accesses inside it.
        if self.checker.follow(file.at(callee)).decls().next().is_some() {
            return;
        }
        let (receiver, first) =
            (summary[callee].kind.object(), positional(args).next().map(|arg| file.at(arg.value)));
        let named: Vec<_> = positional(args)
            .filter_map(|arg| self.model_named(file.at(arg.value)))
            .filter(|it| it.via == VIA)
            .collect();
        let mut chained = || self.model_in_chain(file.at(receiver?)).filter(|model| model.via == VIA);
        match name {
            "select" | "query" | "get" | "get_one" | "get_or_404" | "join" | "outerjoin" | "select_from" => {
                let own =
                    if named.is_empty() && name == "select" { Vec::from_iter(chained()) } else { named };
                let column = if matches!(name, "join" | "outerjoin" | "select_from") { "" } else { "*" };
                own.iter().for_each(|model| self.access(callee, model, name, false, column));
            }
            "filter_by" | "values" => {
                let Some(model) = chained() else { return };
                self.listed_columns(callee, &model, name, args, name == "values");
            }
            "insert" | "update" | "delete" | "bulk_insert_mappings" | "bulk_update_mappings" => {
                match named.first().cloned().or_else(chained) {
                    // `values` says which columns an update writes.
                    Some(_) if name == "update" && self.has_values(call) => {}
                    Some(model) if name == "update" && named.is_empty() && !args.is_empty() => {
                        self.listed_columns(callee, &model, name, args, true)
                    }
                    Some(model) => self.access(callee, &model, name, true, "*"),
                    None if name == "delete" => self.session_call(callee, name, first),
                    None => {}
                }
            }
            "add" | "merge" | "refresh" | "add_all" | "bulk_save_objects" => {
                self.session_call(callee, name, first)
            }
            _ => {}
        }
    }

    /// `session.add(row)` and the like.
    fn session_call(&mut self, callee: ExprId, name: &str, rows: Option<crate::program::At<ExprId>>) {
        let Some(rows) = rows else { return };
        let model = if name.contains('_') {
            let list = self.checker.type_of(rows);
            let element = self.checker.element(&list, false);
            self.model_of_type(&element)
        } else {
            self.model_of_row(rows)
        };
        let is_session = self
            .checker
            .outside_names(self.file.at(callee))
            .iter()
            .any(|it| it.starts_with("sql") && it.contains("Session."));
        match model.filter(|model| model.via == VIA) {
            Some(model) => self.access(callee, &model, name, name != "refresh", "*"),
            None if is_session => {
                self.access(callee, &Model::new(VIA, String::new()), name, name != "refresh", "*")
            }
            None => {}
        }
    }

    /// The columns that keywords, or the keys of a dictionary, name. Anything else may name any.
    fn listed_columns(
        &mut self,
        callee: ExprId,
        model: &Model,
        operation: &str,
        args: &[Arg],
        is_write: bool,
    ) {
        let summary = self.summary;
        for arg in args {
            let names: Vec<Option<&str>> = match (&arg.keyword, &summary[arg.value].kind) {
                (Some(keyword), _) if keyword == "synchronize_session" => continue,
                (Some(keyword), _) => vec![Some(keyword)],
                (None, ExprKind::Dict(entries)) => {
                    let key = |key: ExprId| {
                        if let ExprKind::String(text) = &summary[key].kind {
                            Some(text)
                        } else {
                            summary[key].kind.name()
                        }
                    };
                    entries.iter().map(|entry| entry.0.and_then(key).map(|name| name.as_str())).collect()
                }
                _ => vec![None],
            };
            names.into_iter().for_each(|name| {
                self.access(
                    callee,
                    model,
                    operation,
                    is_write,
                    name.and_then(|it| model.column(it)).unwrap_or("*"),
                )
            });
        }
    }

    /// Whether a chain of methods on a call has `values` in it.
    fn has_values(&self, mut call: ExprId) -> bool {
        for (id, expr) in self.summary.all_exprs().skip(call.0 as usize) {
            match &expr.kind {
                ExprKind::Attribute { object, name, .. } if *object == call && name == "values" => {
                    return true;
                }
                ExprKind::Attribute { object: inner, .. } | ExprKind::Call { callee: inner, .. }
                    if *inner == call =>
                {
                    call = id
                }
                _ => {}
            }
        }
        false
    }
}
