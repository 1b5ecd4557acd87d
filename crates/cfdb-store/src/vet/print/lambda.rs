//! Functions over lists, which the engine gets right only in some forms.

use std::collections::BTreeSet;

use super::Printer;
use super::expr::first_known;
use crate::vet::syntax::{Expr, Kind, Op};

/// Up to this length, a test of each constant in a list is written out for each.
const LONGEST_UNROLLED: usize = 32;

impl<'a> Printer<'a> {
    /// An expression that the engine works out by itself: a condition, a column or a key.
    ///
    /// What a function reads from its row must come one row at a time, but the engine sees to that
    /// only for the last function in an expression. So a last one is added that reads it all.
    pub(super) fn whole(&mut self, expr: &'a Expr, floor: u8) -> String {
        let outer = std::mem::take(&mut self.lambdas);
        let text = self.operand(expr, floor);
        let lambdas = std::mem::replace(&mut self.lambdas, outer);
        let mut reads = BTreeSet::new();
        for lambda in lambdas.iter().filter(|_| lambdas.len() > 1) {
            self.row_reads(lambda, &mut reads);
        }
        if reads.is_empty() {
            return text;
        }
        let reads: String = reads.iter().map(|read| format!(" OR {read} IS NULL")).collect();
        format!("list_extract([{text}], size(list_filter([0], _one -> _one = 0{reads})))")
    }

    pub(super) fn quantifier(&mut self, word: &str, expr: &'a Expr) -> String {
        let [list, Expr { kind: Kind::Lambda(bindings), args: body, .. }] = &expr.args[..] else {
            return "NULL".to_owned();
        };
        let is_constant =
            list.kind == Kind::List && list.args.iter().all(|member| member.literal().is_some());
        if !is_constant || list.args.len() > LONGEST_UNROLLED || word == "single" {
            let (list, names, body) = self.parts(expr, false);
            return format!("{word}({names} IN {list} WHERE {body})");
        }
        let (id, mut tests) = (bindings[0].id, Vec::new());
        for member in &list.args {
            let value = self.operand(member, u8::MAX);
            let name = std::mem::replace(&mut self.names[id], value);
            tests.push(self.operand(&body[0], Op::And.precedence()));
            self.names[id] = name;
        }
        match word {
            _ if tests.is_empty() => (word != "any").to_string(),
            "all" => first_known(&format!("{}, false", tests.join(" AND "))),
            "any" => first_known(&format!("{}, false", tests.join(" OR "))),
            _ => first_known(&format!("NOT ({}), true", tests.join(" OR "))),
        }
    }

    /// `list_filter`, `list_transform` or `list_reduce`.
    pub(super) fn over_list(&mut self, function: &str, expr: &'a Expr) -> String {
        let is_filter = function == "list_filter";
        let (list, names, body) = self.parts(expr, is_filter);
        let call = format!("{function}({list}, {names} -> {body})");
        if !is_filter {
            return call;
        }
        // For an empty list, `list_filter` gives the last row's result; for a NULL, it spoils others.
        format!("CASE WHEN size({0}) > 0 THEN {call} ELSE {0} END", self.source(&expr.args[0]))
    }

    /// The list, the variables and the body.
    fn parts(&mut self, expr: &'a Expr, hides_null: bool) -> (String, String, String) {
        let [list, lambda @ Expr { kind: Kind::Lambda(bindings), args: body, .. }] = &expr.args[..] else {
            return Default::default();
        };
        self.lambdas.push(lambda);
        let list =
            if hides_null { format!("coalesce({}, [])", self.source(list)) } else { self.source(list) };
        // Two functions over one list spoil each other's results, so each gets a copy of its own.
        let list = format!("list_slice({list}, 1, {})", 1_000_000_000 + bindings[0].id);
        let names: Vec<&str> = bindings.iter().map(|binding| self.names[binding.id].as_str()).collect();
        let names = if let [only] = names[..] { only.to_owned() } else { format!("({})", names.join(", ")) };
        let is_test = matches!(expr.kind, Kind::Quantifier(_)) || expr.is_call("list_filter");
        let text = self.expr(&body[0]);
        // A test that ignores its element takes NULL for whatever came before.
        let is_fixed = is_test && !self.variables[bindings[0].id].is_used;
        (list, names, if is_fixed { first_known(&format!("{text}, false")) } else { text })
    }

    fn row_reads(&self, expr: &Expr, reads: &mut BTreeSet<String>) {
        let in_row = |expr: &Expr| expr.var().filter(|id| self.scope.contains(id)).map(|id| &self.names[id]);
        match (&expr.kind, expr.args.first().and_then(in_row)) {
            (Kind::Attribute(name), Some(owner)) => drop(reads.insert(format!("{owner}.`{}`", name.text))),
            (Kind::Var(_), _) => reads.extend(in_row(expr).cloned()),
            _ => expr.args.iter().for_each(|part| self.row_reads(part, reads)),
        }
    }
}
