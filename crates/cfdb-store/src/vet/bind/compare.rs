//! Comparisons: where a typo in a value would otherwise look like "no violations".

use std::collections::BTreeSet;

use cfdb_core::schema;

use super::expr::declared;
use super::{Binder, Context, choices, labels};
use crate::vet::syntax::{Expr, Kind, Op};
use crate::vet::types::{Labels, Ty};
use crate::vet::{Filter, FilterOp, Problem, Symbol, regex};

impl Binder<'_> {
    pub(super) fn comparison(&mut self, expr: &mut Expr, op: Op, context: Context) {
        let inside = Context { is_required: false, ..context };
        let [left, right] = &mut expr.args[..] else {
            self.expr(&mut expr.args[0], &Ty::Unknown, inside);
            return self.check_null_test(expr, op, context);
        };
        for side in [&*left, &*right].into_iter().filter(|side| side.literal().is_some_and(|v| v.is_null())) {
            let message = "nothing compares with NULL, not even NULL";
            self.report(
                Problem::mistake("null_comparison", side.span.clone(), message)
                    .hint("write `x IS NULL`, or `CASE WHEN x IS NULL`"),
            );
        }
        match op {
            Op::Eq | Op::Ne | Op::Order(_) => self.equality(left, right, op, inside),
            Op::In => self.membership(left, right, inside),
            _ => self.text_test(expr, op, inside),
        }
    }

    fn equality(&mut self, left: &mut Expr, right: &mut Expr, op: Op, context: Context) {
        let is_value = |side: &Expr| matches!(side.kind, Kind::Param(_) | Kind::Literal(_) | Kind::List);
        let is_swapped = is_value(left) && !matches!(right.kind, Kind::Param(_));
        let (subject, value) = if is_swapped { (right, left) } else { (left, right) };
        if subject.is_call("labels") && value.kind != Kind::List {
            *subject = Expr::call("label", std::mem::take(&mut subject.args), &subject.span);
        }
        self.expr(subject, &Ty::Unknown, context);
        self.expect(value, &subject.ty, context);
        if let (Op::Order(_), Ty::Node(_)) = (op, &subject.ty) {
            // The engine would compare its own ids, which it gets wrong in long patterns.
            for side in [subject, value] {
                *side = Expr { ty: Ty::Str, ..side.take().attribute("id") };
            }
        } else if matches!(op, Op::Eq | Op::Ne) {
            let context = Context { is_negated: context.is_negated != (op == Op::Ne), ..context };
            for (subject, value) in [(&*subject, &*value), (&*value, &*subject)] {
                self.check_values(subject, FilterOp::Equals, &self.constants(value), context);
            }
        }
    }

    fn membership(&mut self, member: &mut Expr, list: &mut Expr, context: Context) {
        if matches!(member.kind, Kind::Param(_) | Kind::Literal(_)) && !matches!(list.kind, Kind::Param(_)) {
            self.expect(list, &Ty::Unknown.list(), context);
            self.expect(member, &list.ty.element(), context);
        } else {
            self.expr(member, &Ty::Unknown, context);
            self.expect(list, &member.ty.clone().list(), context);
        }
        self.check_values(member, FilterOp::Equals, &self.members(list), context);
        // What is looked for in a list attribute, or in `labels(n)`, is compared with its elements.
        let subject = if let (Kind::List, [only]) = (&list.kind, &list.args[..]) { only } else { &*list };
        self.check_values(subject, FilterOp::Equals, &self.constants(member), context);
    }

    fn text_test(&mut self, expr: &mut Expr, op: Op, context: Context) {
        expr.args.iter_mut().for_each(|side| self.expect(side, &Ty::Str, context));
        let filter_op = match op {
            Op::Regex => FilterOp::Regex,
            Op::StartsWith => FilterOp::StartsWith,
            Op::EndsWith => FilterOp::EndsWith,
            _ => FilterOp::Contains,
        };
        let mut values = self.constants(&expr.args[1]);
        if op == Op::Regex && !self.check_regex(&expr.args[1]) {
            values.clear();
        }
        self.check_values(&expr.args[0], filter_op, &values, context);
    }

    /// Checks a bound regex, and says whether it is valid.
    pub(super) fn check_regex(&mut self, pattern: &Expr) -> bool {
        let before = self.out.problems.len();
        for constant in self.constants(pattern) {
            let Some(text) = constant.as_str().filter(|text| !self.valid_regexes.contains(*text)) else {
                continue;
            };
            if let Some(fault) = regex::fault(text) {
                let hint = if text.starts_with('*') {
                    "a regex is not a glob: write `.*` for `*`"
                } else {
                    "regexes follow RE2, which has no look-around and no back-references; use `NOT x =~ …` to exclude"
                };
                let message = format!("`{text}` is not a valid regex: {fault}");
                self.report(Problem::fatal("bad_regex", constant.span, message).hint(hint));
            } else if text.contains('\u{8}') {
                let message = r"in a string, `\b` is a backspace";
                self.report(
                    Problem::mistake("bad_regex", constant.span, message)
                        .hint(r"write `\\b` for a word boundary"),
                );
            } else {
                self.valid_regexes.insert(text.to_owned());
            }
        }
        self.out.problems.len() == before
    }

    /// The literals that an expression can be, as far as they are known.
    fn constants(&self, expr: &Expr) -> Vec<Expr> {
        match expr.var().map(|id| &self.out.variables[id]) {
            Some(variable) => variable
                .source
                .iter()
                .chain(&variable.members)
                .filter(|e| e.literal().is_some())
                .cloned()
                .collect(),
            None => expr.literal().map(|_| expr.clone()).into_iter().collect(),
        }
    }

    /// The literals in a list, as far as they are known.
    pub(super) fn members(&self, list: &Expr) -> Vec<Expr> {
        let list = self.resolved(list);
        match list.kind {
            Kind::List => list.args.iter().filter(|member| member.literal().is_some()).cloned().collect(),
            Kind::Op(Op::Sum("+")) => list.args.iter().flat_map(|part| self.members(part)).collect(),
            _ => Vec::new(),
        }
    }

    /// What a variable stands for, if that is known.
    fn resolved<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        expr.var().and_then(|id| self.out.variables[id].source.as_ref()).unwrap_or(expr)
    }

    fn check_values(&mut self, subject: &Expr, op: FilterOp, values: &[Expr], context: Context) {
        if values.is_empty() {
            return;
        }
        let subject = self.resolved(subject).clone();
        let owner = subject.args.first().map(|owner| (owner.var(), owner.ty.clone()));
        for (value, span) in values.iter().filter_map(|value| Some((value.as_str()?, &value.span))) {
            let Context { is_negated, .. } = context;
            let (value, span) = (value.to_owned(), span.clone());
            let mut filter = Filter {
                label: None,
                attribute: String::new(),
                op,
                value,
                span,
                is_negated,
                is_callee: false,
            };
            match (&subject.kind, &owner) {
                (Kind::Attribute(name), Some((node, Ty::Node(labels)))) => {
                    let owners: Labels = declared(labels, &name.text).map(|(label, _)| label).collect();
                    filter.label = owners.first().copied().filter(|_| owners.len() == 1);
                    filter.attribute.clone_from(&name.text);
                    if self.check_vocabulary(&filter, &owners) {
                        self.record(filter, *node, context);
                    }
                }
                (_, Some((_, ty))) if subject.is_call("label") => self.check_label(&filter, ty),
                _ => {}
            }
        }
    }

    /// Says whether some value that the attribute can hold passes the filter.
    fn check_vocabulary(&mut self, filter: &Filter, owners: &Labels) -> bool {
        let attributes: Vec<_> =
            declared(owners, &filter.attribute).map(|(_, attribute)| attribute).collect();
        let allowed: BTreeSet<&str> =
            attributes.iter().flat_map(|attribute| attribute.values).copied().collect();
        let is_open = attributes.is_empty() || attributes.iter().any(|attribute| attribute.values.is_empty());
        if is_open || filter.matches("") || allowed.iter().any(|value| filter.matches(value)) {
            return true;
        }
        let verb = if filter.op == FilterOp::Equals { "is never" } else { "never matches" };
        let message =
            format!("`{}` of {} {verb} `{}`", filter.attribute, labels::describe(owners), filter.value);
        let hint = choices(&filter.value, "it is one of", allowed);
        self.report(Problem::mistake("unknown_value", filter.span.clone(), message).hint(hint));
        false
    }

    fn check_label(&mut self, filter: &Filter, of: &Ty) {
        let table = schema::table();
        let (what, code, all): (_, _, Vec<&str>) = match of {
            Ty::Node(_) => ("label", "unknown_label", table.nodes.iter().map(|n| n.label.as_str()).collect()),
            Ty::Edge => ("edge", "unknown_edge", table.edges.iter().map(|e| e.label.as_str()).collect()),
            _ => return,
        };
        let (labels, span) = (of.labels(), filter.span.clone());
        if !all.iter().any(|name| filter.matches(name)) {
            let hint = choices(&filter.value, &format!("the {what}s are"), all);
            self.report(
                Problem::mistake(code, span, format!("unknown {what} `{}`", filter.value)).hint(hint),
            );
        } else if !labels.is_empty()
            && !filter.is_negated
            && !labels.iter().any(|l| filter.matches(l.as_str()))
        {
            let message =
                format!("this node is {}, so it is never {}", labels::describe(&labels), filter.value);
            self.report(Problem::advice("impossible_label", span, message));
        }
    }

    /// Keeps a comparison for the checks that need facts.
    fn record(&mut self, filter: Filter, node: Option<usize>, context: Context) {
        let via_paths = filter.attribute == "paths";
        if filter.op == FilterOp::Equals && (via_paths || filter.attribute == "qname") {
            let Filter { value, span, label, is_negated, is_callee, .. } = filter;
            if !value.is_empty() {
                self.out.symbols.push(Symbol { value, span, label, is_negated, is_callee, via_paths });
                self.symbol_nodes.push(node);
            }
        } else if context.is_filter {
            self.out.filters.push(filter);
            self.filter_nodes.push(node);
        }
    }

    fn check_null_test(&mut self, expr: &Expr, op: Op, context: Context) {
        let subject = &expr.args[0];
        let (Kind::Attribute(name), Some(Ty::Node(_))) = (&subject.kind, subject.args.first().map(|n| &n.ty))
        else {
            return;
        };
        if self.may_be_null(subject) || subject.ty == Ty::Unknown || subject.args[0].var().is_none() {
            return;
        }
        let empty = match subject.ty {
            Ty::Str => "''",
            Ty::Bool => "false",
            Ty::List(_) => "[]",
            _ => "0",
        };
        let message = format!("`{}` is never NULL: where it does not apply, it is `{empty}`", name.text);
        let level = if op == Op::IsNull && context.is_required { Problem::mistake } else { Problem::advice };
        self.report(
            level("never_null", expr.span.clone(), message).hint(format!("compare it with `{empty}`")),
        );
    }
}
