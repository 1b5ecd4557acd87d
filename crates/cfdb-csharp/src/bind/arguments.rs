//! The arguments of a call. One whose meaning depends on the parameter that it fills is walked once that is known.

use std::ops::Range;

use smol_str::SmolStr;

use super::lambdas::Lambda;
use super::members::Found;
use super::names::{Operand, Usage};
use super::overloads::{Choice, Group};
use super::ty::{Fit, Ty};
use super::{Binder, Value};
use crate::outline::{Passing, TypeKind};
use crate::syntax::Node;

pub(crate) struct Argument<'a> {
    pub value: Value,
    pub span: Range<usize>,
    /// The name of its parameter, with the offset of that, if it is given by name.
    pub keyword: Option<(SmolStr, usize)>,
    pub(super) passing: Passing,
    pub(super) form: Form<'a>,
}

pub(super) enum Form<'a> {
    /// It has been walked.
    Typed,
    Lambda(Box<Lambda<'a>>),
    Group(Box<Group<'a>>),
    /// It takes the parameter's type, as `new()`, `default`, `[]` and `out var x` do.
    Targeted(Node<'a>),
}

impl Argument<'_> {
    /// One that the language passes.
    pub(super) fn of(value: Value) -> Self {
        Self { value, span: 0..0, keyword: None, passing: Passing::Value, form: Form::Typed }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn arguments(&mut self, list: Option<Node<'a>>) -> Vec<Argument<'a>> {
        let each = list.into_iter().flat_map(|list| list.all("argument")).filter_map(|node| {
            let passing = [("out", Passing::Out), ("ref", Passing::Ref), ("in", Passing::In)]
                .into_iter()
                .find(|it| node.has(it.0));
            let value = node.parts().last()?;
            let (passing, keyword) =
                (passing.map(|it| it.1), node.field("name").map(|name| (name.name(), name.start())));
            let passing = passing.or(value.is("ref_expression").then_some(Passing::Ref)).unwrap_or_default();
            Some(Argument { span: node.range(), keyword, ..self.argument(value, passing) })
        });
        each.collect()
    }

    pub(super) fn argument(&mut self, written: Node<'a>, passing: Passing) -> Argument<'a> {
        let node = written.bare();
        let (value, form) = match node.kind() {
            "lambda_expression" | "anonymous_method_expression" => {
                (Value::default(), Form::Lambda(Box::new(self.read_lambda(node))))
            }
            "implicit_object_creation_expression" | "collection_expression" => {
                (Value::default(), Form::Targeted(node))
            }
            "default_expression" if node.field("type").is_none() => (Value::default(), Form::Targeted(node)),
            "declaration_expression" if node.has("implicit_type") => (Value::default(), Form::Targeted(node)),
            "identifier" if self.is_discard(node) => (Value::default(), Form::Targeted(node)),
            _ => match self.operand(node, if passing == Passing::Out { Usage::Written } else { Usage::Read })
            {
                Operand::Methods(group) => (Value::default(), Form::Group(group)),
                other => (self.value_of(other, node, &Ty::Unknown), Form::Typed),
            },
        };
        Argument { value, span: written.range(), keyword: None, passing, form }
    }

    /// With `is_lenient`, what a lambda returns is not looked at.
    pub(super) fn argument_fit(&mut self, arg: &Argument<'a>, param: &Ty, is_lenient: bool) -> Fit {
        let is = |condition: bool| if condition { Fit::Yes } else { Fit::No };
        let takes_any_function =
            matches!(self.key_of(param), "System.Delegate" | "System.MulticastDelegate" | "System.Object");
        match (&arg.form, self.invoked(param)) {
            (Form::Typed, _) if matches!(arg.passing, Passing::Ref | Passing::Out) => {
                arg.value.ty.same(param)
            }
            (Form::Typed, _) => self.value_fit(&arg.value, param),
            _ if param.is_unknown() => Fit::Maybe,
            (Form::Targeted(node), _) if node.is("collection_expression") => is(self.is_collection(param)),
            (Form::Targeted(_), _) => Fit::Yes,
            (Form::Lambda(lambda), Some(invoke)) => self.lambda_fit(lambda, &invoke, is_lenient),
            (Form::Lambda(lambda), None) => is(takes_any_function && lambda.written.is_some()),
            (Form::Group(_), Some(invoke)) => {
                match self.result_of_function(arg, &invoke.signature.params, &invoke) {
                    Some(result) => self.keeps_identity(&result, &invoke.signature.result).min(Fit::Yes),
                    None => Fit::No,
                }
            }
            (Form::Group(_), None) => is(takes_any_function),
        }
    }

    /// What a lambda or a method returns when it is given these types; `None` if it cannot take them.
    pub(super) fn result_of_function(
        &mut self,
        arg: &Argument<'a>,
        inputs: &[Ty],
        invoke: &Found<'a>,
    ) -> Option<Ty> {
        match &arg.form {
            Form::Lambda(lambda) => lambda.takes(inputs.len()).then(|| self.lambda_result(lambda, inputs)),
            Form::Group(group) => {
                let choice = self.choose_for_delegate(group, inputs, invoke);
                (!choice.candidates.is_empty() || group.levels.is_empty())
                    .then(|| choice.agreed(|it| Some(it.result.clone())))
            }
            _ => None,
        }
    }

    pub(super) fn choose_for_delegate(
        &mut self,
        group: &Group<'a>,
        inputs: &[Ty],
        invoke: &Found<'a>,
    ) -> Choice<'a> {
        let given = |(ty, param): (&Ty, &crate::outline::Param)| Argument {
            passing: param.passing,
            ..Argument::of(Value::of(ty.clone()))
        };
        let mut choice =
            self.choose(group, &Vec::from_iter(inputs.iter().zip(&invoke.member.params).map(given)));
        choice.candidates.retain(|it| !it.is_expanded && it.positions.len() == it.found.member.params.len());
        choice.is_certain &= !choice.candidates.is_empty();
        choice
    }

    /// Walks the arguments that have waited for their callee. `taker` is its qname, or the name of an unbound one.
    pub(super) fn settle_arguments(
        &mut self,
        args: &mut [Argument<'a>],
        choice: &Choice<'a>,
        taker: &str,
        takes_handler: bool,
    ) {
        for (position, arg) in args.iter_mut().enumerate() {
            let expected =
                || choice.agreed(|it| it.params.get(position + usize::from(it.takes_receiver)).cloned());
            arg.value = match std::mem::replace(&mut arg.form, Form::Typed) {
                Form::Typed => continue,
                Form::Targeted(node) => self.expr(node, &expected()),
                _ if self.is_quiet => continue,
                Form::Lambda(lambda) if takes_handler => self.handler(&lambda, &expected()),
                Form::Lambda(lambda) => {
                    self.lambda(&lambda, &expected(), if choice.is_certain { taker } else { "" })
                }
                Form::Group(group) => {
                    let outer = self.body.enter_with(|nesting| {
                        let inside = nesting.as_argument_of(taker);
                        if choice.is_certain { inside } else { inside.unbound() }
                    });
                    let value = self.method_value(&group, &expected());
                    self.body.leave(outer);
                    value
                }
            };
        }
    }

    fn is_collection(&mut self, ty: &Ty) -> bool {
        self.key_of(ty) != "System.String"
            && (matches!(ty, Ty::Array(..))
                || matches!(self.key_of(ty), "System.Span`1" | "System.ReadOnlySpan`1")
                || self.kind_of(ty) != Some(TypeKind::Delegate)
                    && self.seen_as_key(ty, "System.Collections.IEnumerable").is_some())
    }
}
