//! Functions over lists, which the engine gets right only in some forms.

use std::collections::BTreeSet;

use super::Printer;
use super::expr::first_known;
use super::nulls::call_text;
use super::typed::{as_test, empty_list, with_type};
use crate::vet::syntax::{Binding, Expr, Kind, Op};
use crate::vet::types::Ty;

/// Up to this length, a test of each constant in a list is written out for each.
const LONGEST_UNROLLED: usize = 32;

impl<'a> Printer<'a> {
    /// A filter that the engine works out by itself.
    pub(super) fn condition(&mut self, expr: &'a Expr, floor: u8) -> String {
        self.note_filter(expr);
        self.whole_as(expr, &Ty::Bool, floor)
    }

    pub(super) fn whole(&mut self, expr: &'a Expr, floor: u8) -> String {
        self.whole_as(expr, &expr.ty, floor)
    }

    /// An expression that the engine works out by itself: a condition, a column or a key.
    ///
    /// What a function reads from its row must come one row at a time, but the engine sees to that
    /// only for the last function in an expression. So a last one is added that reads it all.
    pub(super) fn whole_as(&mut self, expr: &'a Expr, wanted: &Ty, floor: u8) -> String {
        let outer = std::mem::take(&mut self.lambdas);
        let text = self.typed_above(expr, wanted, floor);
        let lambdas = std::mem::replace(&mut self.lambdas, outer);
        let mut reads = BTreeSet::new();
        for lambda in lambdas.iter().flatten().filter(|_| lambdas.len() > 1) {
            self.row_reads(lambda, &mut reads);
        }
        if reads.is_empty() {
            return text;
        }
        let reads: String = reads.iter().map(|read| format!(" OR {read} IS NULL")).collect();
        as_test(format!("list_extract([{text}], size(list_filter([0], _one -> _one = 0{reads})))"), wanted)
    }

    pub(super) fn quantifier(&mut self, word: &str, expr: &'a Expr) -> String {
        let Some((list, bindings, body)) = lambda_of(expr) else { return self.unrolled(word, expr) };
        self.variable_nulls[bindings[0].id] = self.nulls(list).of_element();
        self.note_filter(body);
        let (list, name, test) = match self.by_position(expr) {
            Some(written) => (written.positions, written.name, written.body),
            None => self.parts(expr, &Ty::Bool),
        };
        format!("{word}({name} IN {} WHERE {})", self.copy(&list), fixed_test(&name, test))
    }

    /// `list_filter`, `list_transform` or `list_reduce`.
    pub(super) fn over_list(&mut self, function: &str, expr: &'a Expr) -> String {
        let Some((list, bindings, body)) = lambda_of(expr) else { return "NULL".to_owned() };
        self.variable_nulls[bindings[0].id] = self.nulls(list).of_element();
        if function == "list_reduce" {
            return self.reduction(expr);
        }
        let is_filter = function == "list_filter";
        if is_filter {
            self.note_filter(body);
        }
        match (self.by_position(expr), is_filter) {
            (Some(written), true) => {
                // No two positions are the same, so `list_distinct` only drops the NULLs.
                let position =
                    format!("CASE WHEN {} THEN {} END", written.body, aligned(&written.name, &Ty::Int));
                let kept = self.transformed(&written.positions, &written.name, &position);
                self.transformed(&format!("list_distinct({kept})"), &written.name, &written.element)
            }
            (Some(written), false) => self.transformed(&written.positions, &written.name, &written.body),
            (None, true) => {
                let (source, name, test) = self.parts(expr, &Ty::Bool);
                self.filtered(&source, &list.ty.element(), &name, test)
            }
            (None, false) => {
                let (source, name, value) = self.parts(expr, &body.ty);
                self.transformed(&source, &name, &value)
            }
        }
    }

    /// What `write` makes of each element of a list that is already written.
    pub(super) fn each(&mut self, list: &str, element: &Ty, write: impl FnOnce(&str) -> String) -> String {
        self.lambdas.push(None);
        let name = self.fresh_name();
        self.transformed(list, &name, &write(&aligned(&name, element)))
    }

    /// Writes what goes into the body of a function.
    pub(super) fn inside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.takes_no_parameter, true);
        let written = write(self);
        self.takes_no_parameter = outer;
        written
    }

    pub(super) fn holds_null(&mut self, list: &str, element: &Ty) -> String {
        format!("list_contains({}, true)", self.each(list, element, |element| format!("{element} IS NULL")))
    }

    fn transformed(&mut self, list: &str, name: &str, value: &str) -> String {
        format!("list_transform({}, {name} -> {value})", self.copy(list))
    }

    /// For an empty list, `list_filter` gives the last row's result; for a NULL, it spoils others.
    fn filtered(&mut self, list: &str, element: &Ty, name: &str, test: String) -> String {
        let source = self
            .copy(&with_type(format!("coalesce({list}, {})", empty_list(element)), &element.clone().list()));
        let call = format!("list_filter({source}, {name} -> {})", fixed_test(name, test));
        format!("CASE WHEN size({list}) > 0 THEN {call} ELSE {list} END")
    }

    /// Of an empty list it is NULL. The engine would fail, even in a `CASE` that guards it.
    fn reduction(&mut self, expr: &'a Expr) -> String {
        let Some((list, bindings, body)) = lambda_of(expr) else { return "NULL".to_owned() };
        self.check_reduction(expr);
        self.lambdas.push(Some(body));
        let source = self.typed(list, &expr.ty.clone().list());
        let source = self.copy(&format!("CASE WHEN size({source}) > 0 THEN {source} END"));
        let outer = std::mem::take(&mut self.nest);
        bindings.iter().for_each(|binding| self.variable_nulls[binding.id] = super::nulls::ANYWHERE);
        let value = self.inside(|printer| printer.typed_above(body, &expr.ty, 0));
        self.nest = outer;
        format!(
            "list_reduce({source}, ({}, {}) -> {value})",
            self.names[bindings[0].id], self.names[bindings[1].id]
        )
    }

    fn unrolled(&mut self, word: &str, expr: &'a Expr) -> String {
        let [list, Expr { kind: Kind::Lambda(bindings), args: body, .. }] = &expr.args[..] else {
            return "NULL".to_owned();
        };
        let (id, mut tests) = (bindings[0].id, Vec::new());
        self.variable_nulls[id] = self.nulls(list).of_element();
        for member in &list.args {
            let value = self.typed(member, &list.ty.element());
            let name = std::mem::replace(&mut self.names[id], value);
            tests.push(self.typed_above(&body[0], &Ty::Bool, Op::And.precedence()));
            self.names[id] = name;
        }
        match word {
            _ if tests.is_empty() => (word != "any").to_string(),
            "all" => first_known(&format!("{}, false", tests.join(" AND "))),
            "any" => first_known(&format!("{}, false", tests.join(" OR "))),
            _ => format!("({} = false)", first_known(&format!("{}, false", tests.join(" OR ")))),
        }
    }

    /// The list, the variable and the body.
    fn parts(&mut self, expr: &'a Expr, result: &Ty) -> (String, String, String) {
        let Some((list, bindings, body)) = lambda_of(expr) else { return Default::default() };
        self.lambdas.push(Some(body));
        let source = self.typed(list, &list.ty.element().list());
        let (id, name) = (bindings[0].id, self.fresh_name());
        let own = std::mem::replace(&mut self.names[id], aligned(&name, &list.ty.element()));
        let body = self.inside(|printer| printer.typed_above(body, result, 0));
        self.names[id] = own;
        (source, name, body)
    }

    /// Two functions over one list spoil each other's results, so each gets a copy of its own.
    fn copy(&mut self, list: &str) -> String {
        self.fresh_names += 1;
        let end = (1_000_000_000 + self.fresh_names).to_string();
        call_text("list_slice", &[(list, true), ("1", false), (&end, false)])
    }

    fn row_reads(&self, expr: &Expr, reads: &mut BTreeSet<String>) {
        let in_row =
            |expr: &Expr| expr.var().filter(|id| self.scope.contains(id)).map(|id| self.variable(id));
        match (&expr.kind, expr.args.first().and_then(in_row)) {
            (Kind::Attribute(name), Some(owner)) if expr.args[0].ty != Ty::Unknown => {
                reads.insert(format!("{owner}.`{}`", name.text));
            }
            (Kind::Var(_), _) => reads.extend(in_row(expr)),
            _ => expr.args.iter().for_each(|part| self.row_reads(part, reads)),
        }
    }
}

/// The list, the variables and the body, if this is a function over a list that the engine is to run.
pub(super) fn lambda_of(expr: &Expr) -> Option<(&Expr, &[Binding], &Expr)> {
    let [list, Expr { kind: Kind::Lambda(bindings), args: body, .. }] = &expr.args[..] else { return None };
    let is_unrolled = matches!(expr.kind, Kind::Quantifier("any" | "all" | "none"))
        && list.kind == Kind::List
        && list.args.len() <= LONGEST_UNROLLED
        && list.args.iter().all(|member| member.literal().is_some());
    (!is_unrolled).then_some((list, bindings, &body[0]))
}

/// A copy of a function's variable. After the first 2,048 elements of a batch of rows, many of the engine's
/// operators read the variable itself at the wrong place.
pub(super) fn aligned(name: &str, ty: &Ty) -> String {
    match ty {
        Ty::Int => format!("({name} + 0)"),
        Ty::Float => format!("({name} * 1.0)"),
        Ty::Bool => format!("({name} = true)"),
        Ty::Str | Ty::Unknown => format!("repeat({name}, 1)"),
        _ => format!("list_extract(list_append({}, {name}), 1)", empty_list(ty)),
    }
}

/// A test that ignores its element takes NULL for whatever came before.
fn fixed_test(name: &str, test: String) -> String {
    if test.contains(name) { test } else { first_known(&format!("{test}, false")) }
}
