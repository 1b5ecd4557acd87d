//! Query expressions, which stand for calls of `Where`, `Select` and their kin.

use cfdb_core::schema::CallKind;

use super::ty::Ty;
use super::{Binder, Value};
use crate::syntax::Node;

const QUERYABLE: &str = "System.Linq.IQueryable`1";
const ENUMERABLE: &str = "System.Collections.Generic.IEnumerable`1";

impl<'a> Binder<'a> {
    pub(super) fn query(&mut self, node: Node<'a>) -> Value {
        let (mut source, mut element, mut outer) = (None, Ty::Unknown, None);
        for clause in node.parts() {
            let method = match clause.kind() {
                "from_clause" | "join_clause" => {
                    let from = self.range_variable(clause);
                    if source.is_none() {
                        // All but the first source is the code of lambdas.
                        (source, outer) = (Some(from), Some(self.body.enter_closure(false, "")));
                        continue;
                    }
                    match clause.kind() {
                        "from_clause" => "SelectMany",
                        _ if clause.has("join_into_clause") => "GroupJoin",
                        _ => "Join",
                    }
                }
                "identifier" => {
                    self.declare(clause, Value::of(element.clone()));
                    continue;
                }
                "let_clause" => {
                    let value = self.optional(clause.after("="), &Ty::Unknown);
                    clause
                        .field("name")
                        .into_iter()
                        .for_each(|name| self.initialize_local(name, value.ty.clone(), &value));
                    "Select"
                }
                kind => {
                    let types = Vec::from_iter(clause.parts().map(|part| self.expr(part, &Ty::Unknown).ty));
                    match (kind, &types[..]) {
                        ("select_clause", [selected]) => element = selected.clone(),
                        ("group_clause", [value, key]) => {
                            element = self.known("System.Linq.IGrouping`2", &[key.clone(), value.clone()])
                        }
                        _ => {}
                    }
                    let methods =
                        [("select_clause", "Select"), ("group_clause", "GroupBy"), ("where_clause", "Where")];
                    methods.into_iter().find(|it| it.0 == kind).map_or("OrderBy", |it| it.1)
                }
            };
            self.query_call(clause.start(), source.as_ref(), method);
        }
        outer.into_iter().for_each(|outer| self.body.leave(outer));
        let sequence = source.as_ref().and_then(|source| self.sequence_kind(&source.ty));
        let ty = sequence.map(|key| self.known(key, &[element])).unwrap_or_default();
        Value::new(ty, self.body.computed(node.start(), &Vec::from_iter(source.map(|source| source.expr))))
    }

    /// Declares the variable of a `from` or a `join`, and gives what it ranges over.
    fn range_variable(&mut self, clause: Node<'a>) -> Value {
        let source = self.optional(clause.after("in"), &Ty::Unknown);
        let ty = self.annotated(clause.field("type")).unwrap_or_else(|| self.element_of(&source.ty));
        clause.field("name").into_iter().for_each(|name| _ = self.declare(name, Value::of(ty.clone())));
        for key in ["on", "equals"].into_iter().filter_map(|keyword| clause.after(keyword)) {
            self.expr(key, &Ty::Unknown);
        }
        if let Some(name) = clause.child("join_into_clause").and_then(|into| into.field("name")) {
            let group = self.known(ENUMERABLE, &[ty]);
            self.declare(name, Value::of(group));
        }
        source
    }

    fn sequence_kind(&mut self, ty: &Ty) -> Option<&'static str> {
        let is_sequence = self.seen_as_key(ty, "System.Collections.IEnumerable").is_some();
        is_sequence.then(|| {
            if self.seen_as_key(ty, "System.Linq.IQueryable").is_some() { QUERYABLE } else { ENUMERABLE }
        })
    }

    fn query_call(&mut self, at: usize, source: Option<&Value>, method: &str) {
        let Some(sequence) =
            source.filter(|_| !self.is_quiet).and_then(|source| self.sequence_kind(&source.ty))
        else {
            return;
        };
        let class = self.known(
            if sequence == QUERYABLE { "System.Linq.Queryable" } else { "System.Linq.Enumerable" },
            &[],
        );
        let methods = self.declared_in(&class, Some(method));
        let meaning = self.member_meaning(methods.iter().take(1));
        if let Some(node) = self.site(CallKind::Implicit, at, method, None, &meaning) {
            let site = self.out.add_site(self.host.id, node, &meaning.ids());
            self.body.site(site);
        }
    }
}
