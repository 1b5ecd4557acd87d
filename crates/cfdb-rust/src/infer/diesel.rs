//! Short cuts through Diesel's query DSL.
//!
//! Its types record a whole query, and its impls prove that query valid, many of them written by procedural
//! macros. Choosing a method needs far less: which kind of statement a value is, and which rows it selects.

use std::rc::Rc;

use super::Infer;
use crate::model::{DefId, builtin};
use crate::syntax::signature::{Anchor, Path};
use crate::types::Ty;

/// The traits whose `Output` is the query with one more clause.
#[rustfmt::skip]
const CLAUSES: &[&str] = &[
    "BelongingToDsl", "BoxedDsl", "DistinctDsl", "DistinctOnDsl", "FilterDsl", "FindDsl", "GroupByDsl", "HavingDsl",
    "InternalJoinDsl", "JoinWithImplicitOnClause", "LimitDsl", "LockingDsl", "ModifyLockDsl", "OffsetDsl", "OrFilterDsl",
    "OrderDsl", "SelectDsl", "SelectNullableDsl", "ThenOrderDsl",
];

impl Infer<'_, '_> {
    /// Whether one of Diesel's traits is taken to hold. Loading `Row::as_select()` teaches that the rows are `Row`s.
    pub(super) fn diesel_grants(&mut self, of: DefId, args: &[Ty]) -> bool {
        match (self.types.diesel_name(of), args) {
            (Some("LoadQuery"), [query, _, row]) if query.head().is_some() => {
                if let Some(Ty::App(_, selected)) = self.selection(query) {
                    self.unify(selected.first().unwrap_or(&Ty::Unknown), row);
                }
                true
            }
            (Some("Expression"), [Ty::App(builtin::TUPLE, parts)]) => {
                parts.first().is_some_and(|first| !self.is_open(first) && self.may_implement(of, &parts[..1]))
            }
            (Some("BelongsTo" | "Selectable"), [Ty::App(builtin::TUPLE, _), ..]) => true,
            (Some(name), [subject, ..]) => CLAUSES.contains(&name) && self.is_query(name, subject),
            _ => false,
        }
    }

    /// An associated type of one of Diesel's traits; `None` if its impls have to tell.
    pub(super) fn diesel_projection(&mut self, assoc: DefId, args: &[Ty]) -> Option<Ty> {
        let of = self.types.world.parent(assoc);
        let (name, subject) = (self.types.diesel_name(of)?, self.shallow(args.first()?));
        match name {
            // No method is chosen by whether a value can be null, or by an operand on the right.
            "MaybeNullableType" => return args.get(1).cloned(),
            "AsExpression" | "AsInExpression" | "AsArrayExpression" => return Some(Ty::Unknown),
            "IntoNullable" => return Some(subject),
            // The `BaseQuery` of a derived `HasQuery` is not known.
            "SelectDsl" if subject == Ty::Unknown => {}
            _ if CLAUSES.contains(&name) && self.is_query(name, &subject) => {}
            _ => return None,
        }
        let kind = subject.head().and_then(|head| self.types.diesel_name(head)).unwrap_or_default();
        if kind.ends_with("Statement") && !matches!(name, "SelectDsl" | "BoxedDsl") {
            return Some(subject);
        }
        let selection = match name {
            "SelectDsl" => args.get(1).cloned(),
            _ => self.selection(&subject),
        };
        let (statement, position) = match (name, kind) {
            (_, "UpdateStatement" | "DeleteStatement") => return None,
            ("BoxedDsl", _) | (_, "BoxedSelectStatement") => ("BoxedSelectStatement", 0),
            _ => ("SelectStatement", 1),
        };
        let path = Path::of(Anchor::Relative, &["crate", "internal", "table_macro", statement]);
        let def = self.types.lower_path(self.types.env(of), &path, 4, true).head()?;
        let argument = |at| selection.clone().filter(|_| at == position).unwrap_or_default();
        Some(Ty::App(def, Rc::from_iter((0..self.types.generic_count(def)).map(argument))))
    }

    /// The result of a method of diesel-async that runs a query. `args` end with the type of a row.
    pub fn diesel_result(&mut self, method: DefId, args: &[Ty]) -> Option<Ty> {
        let (world, row) = (self.types.world, args.last()?.clone());
        if world.info(method.unit).name != "diesel_async"
            || world.def(world.parent(method)).name != "RunQueryDsl"
        {
            return None;
        }
        let value = match &*world.def(method).name {
            "execute" => Ty::plain(builtin::named("usize")?),
            "first" | "get_result" => row,
            "load" | "get_results" => {
                let allocator = self.types.std_type(&["alloc", "Global"], []);
                self.types.std_type(&["vec", "Vec"], [row, allocator])
            }
            _ => return None,
        };
        let path = Path::of(Anchor::Global, &["diesel", "result", "Error"]);
        let error = self.types.lower_path(self.types.env(method), &path, 3, false);
        Some(self.types.future(Ty::app(self.types.lang.result, [value, error])))
    }

    /// Whether a trait among [`CLAUSES`] is for a statement, a table or an alias of one. `belonging_to` is for a row.
    fn is_query(&mut self, clause: &str, subject: &Ty) -> bool {
        let Ty::App(head, _) = subject else { return false };
        match self.types.diesel_name(*head) {
            Some(name) => name.ends_with("Statement") || matches!(name, "Alias" | "Only" | "Tablesample"),
            None => {
                self.types.world.def(*head).name == "table"
                    || (clause == "BelongingToDsl" && head.unit != builtin::UNIT)
            }
        }
    }

    /// The `SelectBy<Row, _>` that a statement selects or returns.
    fn selection(&self, statement: &Ty) -> Option<Ty> {
        let Ty::App(_, parts) = self.shallow(statement) else { return None };
        let unwrapped = parts.iter().map(|part| match self.shallow(part) {
            Ty::App(head, inner)
                if self.types.diesel_name(head) == Some("ReturningClause") && !inner.is_empty() =>
            {
                self.shallow(&inner[0])
            }
            part => part,
        });
        unwrapped.into_iter().find(|part| self.is_named(part, "SelectBy"))
    }

    fn is_named(&self, ty: &Ty, name: &str) -> bool {
        ty.head().is_some_and(|head| self.types.diesel_name(head) == Some(name))
    }
}
