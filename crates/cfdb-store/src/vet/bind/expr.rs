//! Expressions, apart from comparisons and calls.

use std::collections::BTreeSet;

use cfdb_core::schema::{self, Attribute};
use cfdb_core::{Label, suggest};
use serde_json::Value as Json;

use super::{Binder, Context, Variable, choices, labels, param};
use crate::vet::syntax::{Expr, Kind, Name, Op};
use crate::vet::types::{Labels, Ty};
use crate::vet::{Problem, limits};

impl Binder<'_> {
    /// Binds an expression that must be of this type.
    pub(super) fn expect(&mut self, expr: &mut Expr, wanted: &Ty, context: Context) {
        self.expr(expr, wanted, context);
        self.check_type(expr, wanted);
    }

    pub(super) fn check_type(&mut self, expr: &mut Expr, wanted: &Ty) {
        // The engine reads `'3'` as a number where it needs one.
        if let Some(text) = expr.as_str().filter(|_| wanted.is_scalar()) {
            *expr = Some(param::from_text(text, wanted))
                .filter(|value| Ty::of(value) != Ty::Unknown && Ty::of(value).fits(wanted))
                .map_or_else(|| expr.clone(), |value| Expr::constant(value, &expr.span));
        }
        if expr.ty.fits(wanted) {
            return;
        }
        let message = match (&expr.ty, wanted) {
            (Ty::List(found), Ty::List(wanted)) => {
                format!("each element here is {}, but must be {}", found.describe(), wanted.describe())
            }
            (Ty::Map(_), Ty::Map(_)) => "this map must have the keys and types of the other".to_owned(),
            (found, wanted) => format!("this is {}, but must be {}", found.describe(), wanted.describe()),
        };
        let hint = match (&expr.ty, wanted) {
            (Ty::List(_), Ty::Str) => "to look in a list, write `x IN list` or `any(x IN list WHERE …)`",
            (Ty::Str, Ty::List(_)) => "a list is written `['a', 'b']`; to look in a string, use `CONTAINS`",
            (Ty::Node(_), _) => "use one of its attributes",
            (_, Ty::Str) => "put it in quotes, or convert it with `toString`",
            _ => "",
        };
        self.report(Problem::fatal("type_mismatch", expr.span.clone(), message).hint(hint));
    }

    /// Binds an expression and sets its type. `wanted` only guides parameters and empty lists.
    pub(super) fn expr(&mut self, expr: &mut Expr, wanted: &Ty, context: Context) {
        let inside = Context { is_required: false, ..context };
        let ty = match &mut expr.kind {
            Kind::Literal(value) => Ty::of(value),
            Kind::Param(name) => {
                if let Some(value) = self.parameter(name, &expr.span, wanted) {
                    *expr = value;
                    self.expr(expr, wanted, context);
                }
                return;
            }
            Kind::Name(name) => {
                let name = name.clone();
                self.name(expr, &name)
            }
            Kind::Attribute(_) => self.attribute(expr, inside),
            &mut Kind::Op(op) => self.operator(expr, op, wanted, context),
            Kind::List => self.alike(expr.args.iter_mut().collect(), &wanted.element(), inside).list(),
            Kind::Map(keys) => {
                if keys.iter().map(|key| key.to_lowercase()).collect::<BTreeSet<_>>().len() < keys.len() {
                    self.report(Problem::fatal(
                        "duplicate_name",
                        expr.span.clone(),
                        "this map has a key twice",
                    ));
                }
                expr.args.iter_mut().for_each(|value| self.expr(value, &Ty::Unknown, inside));
                Ty::Map(keys.iter().cloned().zip(expr.args.iter().map(|value| value.ty.clone())).collect())
            }
            Kind::Case => {
                let (inside, mut results) = (Context { is_filter: false, ..inside }, Vec::new());
                for arm in expr.args.chunks_mut(2) {
                    if let [condition, _] = arm {
                        self.expect(condition, &Ty::Bool, inside);
                    }
                    results.extend(arm.last_mut());
                }
                self.alike(results, wanted, inside)
            }
            Kind::Call { .. } => self.call(expr, inside),
            Kind::Cast(_) => self.cast(expr, inside),
            &mut Kind::Quantifier(word) => {
                let is_negated = inside.is_negated != (word == "none");
                self.over_list(expr, &Ty::Bool, Context { is_negated, ..inside });
                Ty::Bool
            }
            Kind::Index | Kind::Slice => self.subscript(expr, inside),
            Kind::Exists(inner) => {
                self.subquery(inner, context, true);
                Ty::Bool
            }
            Kind::Count(inner) => {
                self.subquery(inner, context, false);
                Ty::Int
            }
            Kind::Lambda(_) => {
                let message = "only `list_filter`, `list_transform` and `list_reduce` take a function";
                self.report(Problem::fatal("type_mismatch", expr.span.clone(), message));
                Ty::Unknown
            }
            Kind::Var(_) => return,
        };
        if ty.size() > limits::TERMS / 10 {
            return self.report(limits::exceeded(
                expr.span.clone(),
                "fields in one value",
                limits::TERMS / 10,
            ));
        }
        expr.ty = ty;
    }

    /// Binds expressions that share a type, and returns it.
    pub(super) fn alike(&mut self, mut all: Vec<&mut Expr>, wanted: &Ty, context: Context) -> Ty {
        all.sort_by_key(|expr| matches!(expr.kind, Kind::Param(_)));
        let mut shared = Ty::Unknown;
        for expr in all {
            self.expr(expr, &shared.clone().join(wanted), context);
            if !expr.ty.fits(&shared) {
                self.check_type(expr, &shared);
            }
            shared = shared.join(&expr.ty);
        }
        if shared == Ty::Unknown && wanted.is_scalar() { wanted.clone() } else { shared }
    }

    /// Binds a list and the function that runs through it.
    pub(super) fn over_list(&mut self, expr: &mut Expr, result: &Ty, context: Context) -> Ty {
        let variables = if expr.is_call("list_reduce") { 2 } else { 1 };
        let [list, Expr { kind: Kind::Lambda(bindings), args: body, span, .. }] = &mut expr.args[..] else {
            let problem =
                Problem::fatal("type_mismatch", expr.span.clone(), "this takes a list and a function");
            self.report(problem.hint("as in `list_filter(i.paths, p -> p STARTS WITH 'std')`"));
            return Ty::Unknown;
        };
        self.expect(list, &Ty::Unknown.list(), context);
        if bindings.len() != variables {
            let message = ["this function must have one variable", "this function must have two variables"];
            self.report(Problem::fatal("type_mismatch", span.clone(), message[variables - 1]));
        }

        let outer = self.scope.len();
        for binding in bindings {
            self.declare(binding, Variable { is_nullable: false, ..self.member_of(list) });
        }
        self.expect(&mut body[0], result, Context { may_aggregate: false, ..context });
        self.scope.truncate(outer);

        if body[0].any(|part| part.subquery().is_some()) {
            let message = "a pattern cannot be tested for each element of a list";
            self.report(
                Problem::fatal("unsupported", body[0].span.clone(), message)
                    .hint("`UNWIND` the list, or put `IN` inside the pattern's `WHERE`"),
            );
        }
        body[0].ty.clone()
    }

    pub(super) fn may_be_null(&self, expr: &Expr) -> bool {
        let any = |args: &[Expr]| args.iter().any(|arg| self.may_be_null(arg));
        match &expr.kind {
            Kind::Literal(value) => value.is_null(),
            Kind::Var(id) => self.out.variables[*id].is_nullable,
            Kind::Attribute(_) => is_partial(expr) || any(&expr.args),
            Kind::Op(Op::IsNull | Op::IsNotNull) | Kind::List | Kind::Map(_) => false,
            Kind::Case => {
                expr.args.len().is_multiple_of(2) || expr.args.chunks(2).any(|arm| any(&arm[arm.len() - 1..]))
            }
            Kind::Call { name, .. } => match name.as_str() {
                "coalesce" => expr.args.iter().all(|arg| self.may_be_null(arg)),
                "count" | "collect" | "sum" => false,
                "nullif" | "list_min" | "list_max" => true,
                _ => any(&expr.args),
            },
            _ => any(&expr.args),
        }
    }

    /// Asks for all that a reply shows of the nodes in a value of this type.
    pub(super) fn need_whole(&mut self, ty: &Ty) {
        for label in ty.labels() {
            let names = own_attributes(&[label].into()).into_iter().filter(|name| *name != "id");
            self.out.needs.nodes.entry(label).or_default().extend(names.map(str::to_owned));
        }
    }

    /// Resolves an attribute's name, and asks for it to be loaded.
    pub(super) fn need_attribute(&mut self, labels: &Labels, name: &mut Name) -> Ty {
        let exact = name.text.to_lowercase();
        let found: Vec<(Label, &Attribute)> = declared(labels, &exact).collect();
        if exact != "id" && found.is_empty() {
            if !labels.is_empty() {
                self.report(unknown_attribute(labels, name));
            }
            return Ty::Unknown;
        }
        if exact != name.text {
            self.report(Problem::advice(
                "spelling",
                name.span.clone(),
                format!("this attribute is spelled `{exact}`"),
            ));
        }
        for (label, _) in &found {
            self.out.needs.nodes.entry(*label).or_default().insert(exact.clone());
        }
        name.text = exact;
        match found.first() {
            None => Ty::Str,
            Some((_, first)) if found.iter().all(|(_, other)| other.ty == first.ty) => first.ty.into(),
            Some(_) => Ty::Unknown,
        }
    }

    fn name(&mut self, expr: &mut Expr, name: &str) -> Ty {
        if let Some((id, ty)) = self.find(name) {
            self.out.variables[id].is_used = true;
            expr.kind = Kind::Var(id);
            return ty;
        }
        let near = suggest::did_you_mean(
            name,
            self.named().map(|(known, ..)| known.as_str()).filter(|known| known.len() > 1),
        );
        let hint = if self.out.variables.iter().any(|variable| variable.name == name) {
            "only what a `WITH` lists lives on after it, and nothing from inside a subquery".to_owned()
        } else if near.is_empty() {
            format!("a string goes in quotes, and a parameter is written `${name}`")
        } else {
            near
        };
        self.report(
            Problem::fatal("unknown_variable", expr.span.clone(), format!("unknown variable `{name}`"))
                .hint(hint),
        );
        Ty::Unknown
    }

    fn attribute(&mut self, expr: &mut Expr, context: Context) -> Ty {
        self.expr(&mut expr.args[0], &Ty::Unknown, context);
        let Kind::Attribute(name) = &mut expr.kind else { return Ty::Unknown };
        let problem = match &expr.args[0].ty {
            _ if name.text == "*" => {
                Problem::fatal("syntax", name.span.clone(), "`.*` stands only after a node, as a column")
            }
            Ty::Node(labels) => return self.need_attribute(labels, name),
            Ty::Map(fields) => match fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(&name.text)) {
                Some((_, ty)) => return ty.clone(),
                None => Problem::fatal(
                    "unknown_attribute",
                    name.span.clone(),
                    format!("this map has no key `{}`", name.text),
                )
                .hint(choices(
                    &name.text,
                    "its keys are",
                    fields.iter().map(|(key, _)| key.as_str()),
                )),
            },
            Ty::Unknown => return Ty::Unknown,
            Ty::Edge => Problem::edge_attribute(name.span.clone()),
            other => Problem::fatal(
                "type_mismatch",
                name.span.clone(),
                format!("{} has no attributes", other.describe()),
            ),
        };
        self.report(problem);
        Ty::Unknown
    }

    fn operator(&mut self, expr: &mut Expr, op: Op, wanted: &Ty, context: Context) -> Ty {
        let inside = Context { is_required: false, ..context };
        let context = match op {
            Op::And => context,
            Op::Or | Op::Xor => inside,
            Op::Not => Context { is_negated: !context.is_negated, ..inside },
            Op::Sum(_) | Op::Product(_) | Op::Power | Op::Negate => {
                return self.arithmetic(expr, op, wanted, inside);
            }
            _ => {
                self.comparison(expr, op, context);
                return Ty::Bool;
            }
        };
        expr.args.iter_mut().for_each(|operand| self.expect(operand, &Ty::Bool, context));
        Ty::Bool
    }

    fn subscript(&mut self, expr: &mut Expr, context: Context) -> Ty {
        let is_first = |index: &Expr| matches!(index.as_int(), Some(0 | 1));
        if expr.kind == Kind::Index && expr.args[0].is_call("labels") && is_first(&expr.args[1]) {
            *expr = Expr::call("label", std::mem::take(&mut expr.args[0].args), &expr.span);
            return self.call(expr, context);
        }
        self.expr(&mut expr.args[0], &Ty::Unknown, context);
        for index in &mut expr.args[1..] {
            self.expect(index, &Ty::Int, context);
            self.check_position(index);
            if index.ty == Ty::Float {
                let problem =
                    Problem::fatal("type_mismatch", index.span.clone(), "a position is a whole number");
                self.report(problem.hint("convert it with `toInteger`"));
            }
        }
        if !matches!(expr.args[0].ty, Ty::Str) {
            self.check_type(&mut expr.args[0], &Ty::Unknown.list());
        }
        if expr.kind == Kind::Slice { expr.args[0].ty.clone() } else { expr.args[0].ty.element() }
    }

    pub(super) fn check_position(&mut self, index: &Expr) {
        if index.literal() == Some(&Json::from(0)) {
            let problem = Problem::fatal(
                "zero_index",
                index.span.clone(),
                "lists and strings count from 1, not from 0",
            );
            self.report(
                problem.hint("the first is 1 and the last is -1, and a slice includes both of its ends"),
            );
        }
    }
}

/// Whether this reads an attribute that some of its node's labels lack.
pub(in crate::vet) fn is_partial(expr: &Expr) -> bool {
    match (&expr.kind, expr.args.first().map(|node| &node.ty)) {
        (Kind::Attribute(name), Some(Ty::Node(labels))) => {
            name.text != "id" && declared(labels, &name.text).count() < labels.len()
        }
        _ => false,
    }
}

/// `id`, and the attributes of each label's own layer.
pub(super) fn own_attributes(labels: &Labels) -> Vec<&'static str> {
    let nodes = labels.iter().filter_map(|&label| schema::table().node(label));
    let own = nodes.flat_map(|node| node.attributes.iter().filter(|a| a.layer == node.layer));
    let mut seen = BTreeSet::new();
    ["id"].into_iter().chain(own.map(|attribute| attribute.name)).filter(|name| seen.insert(*name)).collect()
}

/// The attribute of this name, for each label that has one.
pub(super) fn declared(labels: &Labels, name: &str) -> impl Iterator<Item = (Label, &'static Attribute)> {
    labels.iter().filter_map(move |&label| Some((label, schema::table().node(label)?.attribute(name)?)))
}

fn unknown_attribute(labels: &Labels, name: &Name) -> Problem {
    let table = schema::table();
    let nodes = labels.iter().filter_map(|&label| table.node(label));
    let known = nodes.flat_map(|node| &node.attributes).map(|attribute| attribute.name);
    let mut hint = choices(&name.text, "its attributes are", known);
    let owners = table.nodes.iter().filter(|node| node.attribute(&name.text).is_some());
    let owners: Labels = owners.map(|node| node.label).collect();
    if name.text == "label" {
        hint = "write `label(n)`".to_owned();
    } else if (1..=3).contains(&owners.len()) {
        hint = format!("it belongs to {}; {hint}", labels::describe(&owners));
    }
    let message = match labels::describe(labels).as_str() {
        "any node" => format!("no such node has an attribute `{}`", name.text),
        some => format!("{some} has no attribute `{}`", name.text),
    };
    Problem::fatal("unknown_attribute", name.span.clone(), message).hint(hint)
}
