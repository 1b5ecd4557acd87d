//! The query sets and rows of Django.

use std::rc::Rc;

use super::Finder;
use super::models::Model;
use crate::check::Ty;
use crate::summary::{Arg, ExprId, ExprKind, keyword, positional};

pub(super) const VIA: &str = "django";

impl Finder<'_> {
    pub(super) fn django_call(&mut self, callee: ExprId, args: &[Arg]) {
        let (summary, file) = (self.summary, self.file);
        let Some(written) = summary[callee].kind.name().map(|name| name.as_str()) else { return };
        let ty = self.checker.type_of(file.at(callee));
        let rows = ty
            .parts()
            .iter()
            .find_map(|part| if let Ty::Rows(model, Some(_)) = part { Some(*model) } else { None });
        let model = match (rows, written) {
            (Some(model), _) => self.model(model),
            (None, "get_object_or_404" | "get_list_or_404") => {
                args.first().and_then(|arg| self.model_named(file.at(arg.value)))
            }
            (None, "save" | "asave" | "delete" | "adelete" | "refresh_from_db") => {
                summary[callee].kind.object().and_then(|it| self.model_of_row(file.at(it)))
            }
            _ => None,
        };
        let Some(model) = model.filter(|model| model.via == VIA) else { return };
        // Each method has a twin for `await`.
        let is_twin =
            written.starts_with('a') && !matches!(written, "all" | "annotate" | "aggregate" | "alias");
        let name = if is_twin { &written[1..] } else { written };
        let keywords = args.iter().filter_map(|arg| arg.keyword.as_deref());
        let strings = positional(args).filter_map(|arg| {
            if let ExprKind::String(text) = &summary[arg.value].kind { Some(text.as_str()) } else { None }
        });
        match name {
            "save" | "bulk_update" => {
                let listed = keyword(args, "update_fields")
                    .or(crate::summary::argument(args, 1, "fields").filter(|_| name != "save"));
                let fields =
                    listed.map_or_else(|| vec![String::new()], |list| self.checker.texts(file.at(list)));
                fields.iter().for_each(|field| {
                    self.access(callee, &model, written, true, model.column(field).unwrap_or("*"))
                });
            }
            "update" if args.iter().all(|arg| !arg.is_spread) => {
                keywords.for_each(|field| self.lookup(callee, &model, written, field, true))
            }
            "create" | "update" | "delete" | "bulk_create" => self.access(callee, &model, written, true, "*"),
            "count" | "exists" => self.access(callee, &model, written, false, ""),
            "values" | "values_list" | "only" | "order_by" if !args.is_empty() => {
                strings.for_each(|field| {
                    self.lookup(callee, &model, written, field.trim_start_matches('-'), false)
                });
            }
            _ => {
                if name.ends_with("_or_create") {
                    self.access(callee, &model, written, true, "*");
                }
                self.access(callee, &model, written, false, "*");
                keywords.for_each(|field| self.lookup(callee, &model, written, field, false));
            }
        }
    }

    /// A path such as `author__name__startswith`, which uses a column of each model on its way.
    fn lookup(&mut self, callee: ExprId, model: &Rc<Model>, operation: &str, path: &str, is_write: bool) {
        let mut model = Rc::clone(model);
        for name in path.split("__") {
            model
                .column(name)
                .into_iter()
                .for_each(|column| self.access(callee, &model, operation, is_write, column));
            let related = model
                .relations
                .iter()
                .find(|relation| relation.0 == name)
                .and_then(|relation| self.model(relation.1));
            let Some(related) = related else { return };
            model = related;
        }
    }
}
