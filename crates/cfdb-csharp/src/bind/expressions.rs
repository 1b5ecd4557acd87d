//! Expressions, each with the type that the code around it expects.

use std::rc::Rc;

use cfdb_core::schema::{Construct, OperationKind};
use cfdb_extract::body::LiteralKind;
use smol_str::SmolStr;

use super::names::Usage;
use super::ty::Ty;
use super::{Binder, Constant, Value};
use crate::outline::INDEXER;
use crate::syntax::{Node, strings};

/// A longer string is no route, URL or name of a table.
const MAX_TEXT_BYTES: usize = 300;

impl<'a> Binder<'a> {
    pub(super) fn optional(&mut self, node: Option<Node<'a>>, expected: &Ty) -> Value {
        match node {
            Some(node) => self.expr(node, expected),
            None => self.plain(self.wishes.at, Ty::Unknown),
        }
    }

    pub(super) fn expr(&mut self, node: Node<'a>, expected: &Ty) -> Value {
        let (at, first) = (node.start(), node.parts().next());
        if self.is_quiet {
            let Some(left) = self.quiet_steps.checked_sub(1) else { return Value::default() };
            self.quiet_steps = left;
        }
        match node.kind() {
            "identifier" if self.is_discard(node) && *expected != Ty::Unknown => {
                self.plain(at, expected.clone())
            }
            "identifier"
            | "generic_name"
            | "member_access_expression"
            | "member_binding_expression"
            | "qualified_name"
            | "alias_qualified_name"
                if node.is_leaf() || node.is("generic_name") || node.field("name").is_some() =>
            {
                let operand = self.operand(node, Usage::Read);
                self.value_of(operand, node, expected)
            }
            "this" => self.plain(at, self.this()),
            "base" => {
                let classes = self.classes(&self.this());
                let is_absent = !classes.absent.is_empty() && classes.all.len() == 2;
                self.plain(
                    at,
                    if is_absent { Ty::Unknown } else { classes.all.get(1).cloned().unwrap_or_default() },
                )
            }
            "parenthesized_expression"
            | "ref_expression"
            | "checked_expression"
            | "unsafe_expression"
            | "arrow_expression_clause" => self.optional(first, expected),
            "invocation_expression" => self.invocation(node),
            "binary_expression" => self.binary(node, expected),
            "assignment_expression" => self.assignment(node),
            "prefix_unary_expression" | "postfix_unary_expression" => self.unary(node, expected),
            "cast_expression" | "as_expression" => self.cast(node),
            "conditional_expression" => self.conditional(node, expected),
            "conditional_access_expression" => {
                let tested = self.optional(first, &Ty::Unknown);
                let tested = Value { ty: self.unlifted(&tested.ty), ..tested };
                let outer = std::mem::replace(&mut self.tested, tested);
                let value = self.optional(node.parts().nth(1), &Ty::Unknown);
                self.tested = outer;
                Value { ty: self.nullable(value.ty.clone()), ..value }
            }
            "element_access_expression" => {
                let object = self.optional(first, &Ty::Unknown);
                self.element(&object, node.field("subscript").unwrap_or(node))
            }
            "element_binding_expression" => self.element(&self.tested.clone(), node),
            "await_expression" => self.awaited(node),
            "throw_expression" => self.thrown(node),
            "is_expression" | "is_pattern_expression" => {
                let tested = self.optional(first, &Ty::Unknown);
                node.parts().skip(1).for_each(|pattern| _ = self.pattern(pattern, &tested));
                Value::new(self.keyword_type("bool"), self.body.compared(at, &[tested.expr]))
            }
            "switch_expression" => self.switch_expression(node, expected),
            "lambda_expression" | "anonymous_method_expression" => {
                let lambda = self.read_lambda(node);
                self.lambda(&lambda, expected, "")
            }
            "query_expression" => self.scoped(|this| this.query(node)),
            "declaration_expression" => self.declaration_expression(node, expected),
            "tuple_expression" => self.tuple(node, expected),
            "default_expression" | "typeof_expression" | "sizeof_expression" => {
                let written = node.field("type").map(|ty| self.written_type(Some(ty), ""));
                let ty = match node.kind() {
                    "typeof_expression" => self.known("System.Type", &[]),
                    "sizeof_expression" => self.keyword_type("int"),
                    _ => written.unwrap_or_else(|| expected.clone()),
                };
                Value {
                    constant: if node.is("sizeof_expression") { Constant::Other } else { Constant::No },
                    ..Value::new(ty, self.body.keyword(at))
                }
            }
            "range_expression" => {
                let ends = Vec::from_iter(node.parts().map(|end| self.expr(end, &Ty::Unknown).expr));
                Value::new(self.known("System.Range", &[]), self.body.computed(at, &ends))
            }
            "interpolated_string_expression" => self.interpolated(node),
            kind if kind.ends_with("_literal") => self.literal(node),
            kind if kind.ends_with("_type") => {
                self.written_type(Some(node), "");
                self.plain(at, Ty::Unknown)
            }
            _ => self.creation(node, expected).unwrap_or_else(|| {
                node.parts().for_each(|part| _ = self.expr(part, &Ty::Unknown));
                self.plain(at, Ty::Unknown)
            }),
        }
    }

    /// What a loop over a value gives.
    pub fn element_of(&mut self, ty: &Ty) -> Ty {
        if let Ty::Array(element, _) = ty {
            return Ty::clone(element);
        }
        let by_pattern =
            ["GetEnumerator", "GetAsyncEnumerator"].into_iter().find_map(|name| self.result_of(ty, name));
        let by_pattern = by_pattern.and_then(|enumerator| self.result_of(&enumerator, "Current"));
        let by_interface = |this: &mut Self| {
            this.seen_as_key(ty, "System.Collections.Generic.IEnumerable`1")?.args().first().cloned()
        };
        match by_pattern {
            Some(element) if self.key_of(&element) == "System.Object" && self.is_interface(ty) => {
                by_interface(self).unwrap_or(element)
            }
            Some(element) => element,
            None => by_interface(self).unwrap_or_default(),
        }
    }

    /// `list` is in square brackets.
    pub(super) fn element(&mut self, object: &Value, list: Node<'a>) -> Value {
        let (at, args) = (list.start(), self.arguments(Some(list)));
        let index = args.first().map(|first| first.value.clone()).unwrap_or_default();
        let ty = match (&object.ty, self.key_of(&index.ty)) {
            (_, "System.Range") => self.result_of_slice(&object.ty),
            (Ty::Array(element, _) | Ty::Pointer(element), _) => Ty::clone(element),
            (_, "System.Index") => self
                .levels(&object.ty, INDEXER)
                .concat()
                .first()
                .map(|it| it.signature.result.clone())
                .unwrap_or_default(),
            _ => match self.implicit_call(at, object, INDEXER, args) {
                Some(value) => value.ty,
                None => Ty::Unknown,
            },
        };
        self.operation(at, OperationKind::Index, "[]", &[&object.ty, &index.ty], &ty);
        Value::new(ty, self.body.index(at, object.expr, index.expr))
    }

    pub(super) fn thrown(&mut self, node: Node<'a>) -> Value {
        let thrown = self.optional(node.parts().next(), &Ty::Unknown);
        self.operation(node.start(), OperationKind::Throw, "throw", &[&thrown.ty], &Ty::Unknown);
        self.plain(node.start(), Ty::Unknown)
    }

    /// What has the value of one of several branches. One that throws has none.
    pub(super) fn either(
        &mut self,
        at: usize,
        branches: &[(Option<Node<'a>>, Value)],
        expected: &Ty,
    ) -> Value {
        let gives = |node: &Option<Node<'a>>| {
            !node.is_some_and(|it| it.bare().is("throw_expression") || it.text() == "default")
        };
        let mut values =
            Vec::from_iter(branches.iter().filter(|(node, _)| gives(node)).map(|(_, value)| value));
        // A constant takes the type of the other branch.
        if values.iter().any(|it| it.constant == Constant::No && self.number(&it.ty).is_some()) {
            values.retain(|it| it.constant == Constant::No || self.key_of(&it.ty) != "System.Int32");
        }
        let common = values.iter().map(|value| value.ty.clone()).reduce(|a, b| self.common_type(&a, &b));
        let ty = common.filter(|ty| *ty != Ty::Unknown).unwrap_or_else(|| expected.clone());
        Value::new(ty, self.body.either(at, &Vec::from_iter(branches.iter().map(|(_, value)| value.expr))))
    }

    pub(super) fn in_branch<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.enter(Construct::Branch);
        let result = work(self);
        self.body.leave(outer);
        result
    }

    fn conditional(&mut self, node: Node<'a>, expected: &Ty) -> Value {
        self.optional(node.field("condition"), &Ty::Unknown);
        self.body.branch();
        let branches = ["consequence", "alternative"]
            .map(|name| (node.field(name), self.in_branch(|this| this.optional(node.field(name), expected))));
        self.either(node.start(), &branches, expected)
    }

    fn result_of_slice(&mut self, ty: &Ty) -> Ty {
        let slices = self.levels(ty, "Slice").concat();
        slices.first().map_or_else(|| ty.clone(), |slice| slice.signature.result.clone())
    }

    fn awaited(&mut self, node: Node<'a>) -> Value {
        let task = self.optional(node.parts().next(), &Ty::Unknown);
        let ty = match (self.key_of(&task.ty), task.ty.args()) {
            ("System.Threading.Tasks.Task`1" | "System.Threading.Tasks.ValueTask`1", [result]) => {
                result.clone()
            }
            _ => self
                .result_of(&task.ty, "GetAwaiter")
                .and_then(|awaiter| self.result_of(&awaiter, "GetResult"))
                .unwrap_or_default(),
        };
        self.operation(node.start(), OperationKind::Await, "await", &[&task.ty], &ty);
        Value::new(ty, self.body.same(node.start(), task.expr))
    }

    fn tuple(&mut self, node: Node<'a>, expected: &Ty) -> Value {
        let (mut elements, mut exprs) = (Vec::new(), Vec::new());
        for (position, element) in node.parts().enumerate() {
            let wanted = if let Ty::Tuple(all) = self.unlifted(expected) {
                all.get(position).map(|it| it.1.clone())
            } else {
                None
            };
            let value = self.optional(element.parts().last(), &wanted.unwrap_or_default());
            element.field("name").into_iter().for_each(|name| self.body.local_name(&name.name()));
            elements.push((
                element.field("name").map_or_else(|| implied_name(element.parts().last()), Node::name),
                value.ty,
            ));
            exprs.push(value.expr);
        }
        Value::new(Ty::Tuple(Rc::from(elements)), self.body.array(node.start(), &exprs))
    }

    fn literal(&mut self, node: Node<'a>) -> Value {
        let (at, text) = (node.start(), node.text());
        let keyword = match node.kind() {
            "null_literal" => return Value::new(Ty::Null, self.body.keyword(at)),
            "boolean_literal" => "bool",
            "character_literal" => "char",
            "integer_literal" | "real_literal" => number_type(text, node.is("integer_literal")),
            _ => "string",
        };
        let ty = self.keyword_type(keyword);
        let value = match keyword {
            "bool" | "char" => Value::new(ty, self.body.keyword(at)),
            "string" => {
                let value = || strings::value(node, |_| String::new());
                let byte = text.ends_with('8').then(|| self.keyword_type("byte"));
                let ty = byte.map_or(ty, |byte| self.known("System.ReadOnlySpan`1", &[byte]));
                let expr = self.body.literal(at, LiteralKind::String, value, &[]);
                Value { text: (text.len() < MAX_TEXT_BYTES).then(|| value().into()), ..Value::new(ty, expr) }
            }
            _ => Value::new(ty, self.body.literal(at, LiteralKind::Number, || text.to_owned(), &[])),
        };
        Value { constant: if text == "0" { Constant::Zero } else { Constant::Other }, ..value }
    }

    fn interpolated(&mut self, node: Node<'a>) -> Value {
        let holes = Vec::from_iter(node.all("interpolation").map(|hole| {
            let widths = hole.all("interpolation_alignment_clause").flat_map(Node::parts);
            widths.for_each(|width| _ = self.expr(width, &Ty::Unknown));
            self.optional(hole.parts().find(|part| !part.kind().starts_with("interpolation_")), &Ty::Unknown)
        }));
        let kind = if holes.is_empty() { LiteralKind::String } else { LiteralKind::Template };
        let exprs = Vec::from_iter(holes.iter().map(|hole| hole.expr));
        let expr =
            self.body.literal(node.start(), kind, || strings::value(node, |_| "${}".to_owned()), &exprs);
        let known =
            |at: usize| holes.get(at).and_then(|hole| hole.text.as_deref()).unwrap_or("${}").to_owned();
        let text =
            (node.text().len() < MAX_TEXT_BYTES).then(|| strings::value(node, known)).and_then(short_text);
        Value { text, constant: Constant::Interpolated, ..Value::new(self.keyword_type("string"), expr) }
    }
}

pub(super) fn short_text(text: String) -> Option<SmolStr> {
    (text.len() < MAX_TEXT_BYTES).then(|| text.into())
}

/// The name that an element of a tuple or of an anonymous type takes from its value.
pub(super) fn implied_name(value: Option<Node<'_>>) -> SmolStr {
    match value {
        Some(value) if value.is("identifier") => value.name(),
        Some(value) if value.is("conditional_access_expression") => implied_name(value.parts().last()),
        _ => value.and_then(|value| value.field("name")).map(Node::name).unwrap_or_default(),
    }
}

fn number_type(text: &str, is_whole: bool) -> &'static str {
    let text = text.to_ascii_lowercase().replace('_', "");
    if !is_whole {
        return [('f', "float"), ('m', "decimal")]
            .into_iter()
            .find(|it| text.ends_with(it.0))
            .map_or("double", |it| it.1);
    }
    let digits = text.trim_end_matches(['u', 'l']);
    let radix = [("0x", 16), ("0b", 2), ("", 10)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let value = radix.and_then(|(digits, radix)| u64::from_str_radix(digits, radix).ok()).unwrap_or(u64::MAX);
    let (is_unsigned, is_long) = (text.contains('u'), text.contains('l'));
    match 64 - value.leading_zeros() {
        ..32 if !is_unsigned && !is_long => "int",
        ..=32 if !is_long => "uint",
        ..64 if !is_unsigned => "long",
        _ => "ulong",
    }
}
