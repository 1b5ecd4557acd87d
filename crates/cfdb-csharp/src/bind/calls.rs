//! Calls, and methods that are used as values.

use cfdb_core::schema::CallKind;
use cfdb_core::{Id, Layer, key};
use cfdb_extract::body::{self, Sink};

use super::arguments::Argument;
use super::items::param_id;
use super::members::Found;
use super::names::{Operand, Usage};
use super::overloads::{Candidate, Choice, Group};
use super::ty::Ty;
use super::uses::{Meaning, path_of};
use super::{Binder, Constant, Value};
use crate::frameworks;
use crate::outline::Flag;
use crate::syntax::Node;

/// A call whose site has been written.
pub(crate) struct CallView<'c, 'a> {
    pub site: Id,
    pub at: usize,
    pub name: &'c str,
    pub callee: Option<&'c Found<'a>>,
    /// The items that it calls.
    pub callees: &'c [Id],
    pub receiver: Option<&'c Value>,
    pub type_args: &'c [Ty],
    pub args: &'c [Argument<'a>],
    /// The `Param` that the receiver, if an extension method takes it, and then each argument fills.
    pub params: &'c [Option<Id>],
}

impl<'a> Binder<'a> {
    pub(super) fn invocation(&mut self, node: Node<'a>) -> Value {
        let (Some(function), list) = (node.field("function").map(Node::bare), node.field("arguments")) else {
            return self.plain(node.start(), Ty::Unknown);
        };
        if function.text() == "nameof" {
            return self.name_of(node);
        }
        match self.operand(function, Usage::Called) {
            Operand::Methods(group) => {
                let args = self.arguments(list);
                let choice = Some(self.choose(&group, &args)).filter(|choice| !choice.candidates.is_empty());
                let choice = choice.unwrap_or_else(|| self.choose_anyway(&group));
                let is_on_value =
                    group.receiver.is_some() || matches!(&group.owner, Some(Ty::Absent(it)) if it.is_member);
                self.call(if is_on_value { CallKind::Method } else { CallKind::Call }, &group, &choice, args)
            }
            held => {
                let value = self.value_of(held, function, &Ty::Unknown);
                self.delegate_call(function, &value, list)
            }
        }
    }

    /// A call that the language makes. It leaves no site unless its callee is known.
    pub(super) fn implicit_call(
        &mut self,
        at: usize,
        receiver: &Value,
        name: &str,
        mut args: Vec<Argument<'a>>,
    ) -> Option<Value> {
        let group = self.implicit_group(at, receiver, name);
        let choice = self.choose(&group, &args);
        if !choice.is_certain {
            self.settle_arguments(&mut args, &choice, name, false);
            return None;
        }
        Some(self.call(CallKind::Implicit, &group, &choice, args))
    }

    pub(super) fn implicit_group(&mut self, at: usize, receiver: &Value, name: &str) -> Group<'a> {
        let mut levels = self.levels(&receiver.ty, name);
        levels.iter_mut().for_each(|level| level.retain(Found::is_method));
        let (owner, receiver) = (Some(receiver.ty.clone()), Some(receiver.clone()));
        Group { name: name.into(), at, written: None, type_args: Vec::new(), levels, receiver, owner }
    }

    /// Writes a call whose callee has been chosen.
    pub(super) fn call(
        &mut self,
        kind: CallKind,
        group: &Group<'a>,
        choice: &Choice<'a>,
        mut args: Vec<Argument<'a>>,
    ) -> Value {
        let (callee, at) = (choice.callee().map(|it| &it.found), group.at);
        let ty = if kind == CallKind::New {
            group.owner.clone().unwrap_or_default()
        } else {
            choice.agreed(|it| Some(it.result.clone()))
        };
        let taker = callee.filter(|_| self.body.wants(Layer::Operations)).map(|callee| self.qname_of(callee));
        let takes_handler =
            callee.is_some_and(|callee| frameworks::takes_handler(self.owner_key(callee), &group.name));
        self.settle_arguments(&mut args, choice, taker.as_deref().unwrap_or(&group.name), takes_handler);
        if self.is_quiet {
            return self.plain(at, ty);
        }
        let meaning = self.callee_meaning(kind, group, choice);
        let Some(node) = self.site(kind, at, &group.name, group.written, &meaning) else {
            return self.plain(at, ty);
        };
        let is_static_form = choice
            .callee()
            .is_some_and(|it| it.found.member.flags.has(Flag::Extension) && !it.takes_receiver);
        let node = node.and(key::ARG_COUNT, args.len()).and(key::COUNTS_RECEIVER, is_static_form).and(
            key::RECEIVER_TYPE,
            group.receiver.as_ref().map(|it| self.text_of(&it.ty)).unwrap_or_default(),
        );
        let callees = meaning.ids();
        let site = self.out.add_site(self.host.id, node, &callees);
        self.name_record_properties(callee, &args);

        let own = choice.candidates.iter().filter(|_| choice.is_certain).filter_map(params_of);
        let sink = callee
            .filter(|it| it.holder.is_none())
            .and_then(|callee| sink(self.owner_key(callee), &group.name));
        let expr = self.body.call(at, site, || body::Call {
            site,
            path: group.written.map_or_else(|| group.name.to_string(), path_of),
            receiver: group.receiver.as_ref().map(|receiver| receiver.expr),
            arguments: args.iter().filter(|arg| !arg.span.is_empty()).map(described).collect(),
            callees: own.collect(),
            is_resolved: !callees.is_empty(),
            sink,
        });
        let params = choice.callee().into_iter().flat_map(|it| {
            it.positions.iter().map(|&at| Some(param_id(it.found.id()?, &it.found.member.params, at)))
        });
        let (name, receiver, type_args) = (&*group.name, group.receiver.as_ref(), &*group.type_args);
        let view = CallView {
            site,
            at,
            name,
            callee,
            callees: &callees,
            receiver,
            type_args,
            args: &args,
            params: &Vec::from_iter(params),
        };
        let mut value = Value::new(ty, expr);
        self.follow_call(&view, &mut value);
        value
    }

    pub(super) fn method_value(&mut self, group: &Group<'a>, expected: &Ty) -> Value {
        let invoke = self.invoked(expected);
        let chosen = invoke.map(|invoke| self.choose_for_delegate(group, &invoke.signature.params, &invoke));
        let choice = chosen.filter(|choice| !choice.candidates.is_empty()).unwrap_or_else(|| {
            let nearest = group.levels.first().into_iter().flatten().cloned().map(Candidate::unmatched);
            Choice { candidates: nearest.collect(), is_certain: !group.levels.is_empty() }
        });
        let ty = match (&choice.candidates[..], expected) {
            ([only], Ty::Unknown) => self.delegate_type(&only.found.signature.params, &only.result),
            _ => expected.clone(),
        };
        if self.is_quiet {
            return self.plain(group.at, ty);
        }
        let meaning = self.callee_meaning(CallKind::FnPtr, group, &choice);
        let callees = meaning.ids();
        if let Some(node) = self.site(CallKind::FnPtr, group.at, &group.name, group.written, &meaning) {
            let site = self.out.add_site(self.host.id, node, &callees);
            self.body.site(site);
        }
        let expr = match &group.receiver {
            Some(receiver) => self.body.computed(group.at, &[receiver.expr]),
            None => self.body.path(group.at, &group.name, &callees, None),
        };
        Value { function: callees.first().copied(), ..Value::new(ty, expr) }
    }

    fn callee_meaning(&mut self, kind: CallKind, group: &Group<'a>, choice: &Choice<'a>) -> Meaning {
        match (&group.owner, choice.is_certain) {
            (_, true) => self.member_meaning(choice.candidates.iter().map(|candidate| &candidate.found)),
            (Some(ty), _) if kind == CallKind::New || group.name == crate::outline::CONSTRUCTOR => {
                self.type_meaning(ty)
            }
            // An extension method of the workspace may be meant.
            _ if choice.candidates.iter().any(|it| it.found.holder.is_some()) => {
                Meaning::unbound(if group.receiver.is_some() { "member" } else { "name" }, "")
            }
            (owner, _) => self.missing_member(owner.as_ref(), &group.name, group.receiver.is_some(), true),
        }
    }

    fn delegate_call(&mut self, function: Node<'a>, held: &Value, list: Option<Node<'a>>) -> Value {
        let (mut args, invoke) = (self.arguments(list), self.invoked(&held.ty));
        let candidates = self.best(&Vec::from_iter(&invoke), &[], &Vec::from_iter(&args), false);
        self.settle_arguments(
            &mut args,
            &Choice { is_certain: !candidates.is_empty(), candidates },
            "",
            false,
        );
        let ty = invoke.map(|invoke| invoke.signature.result.clone()).unwrap_or_default();
        let named = function.field("name").or(Some(function)).filter(|name| name.is("identifier"));
        let (at, name) = (named.unwrap_or(function).start(), named.map(Node::name).unwrap_or_default());
        let Some(node) = self.site(CallKind::Call, at, &name, Some(function), &Meaning::default()) else {
            return self.plain(at, ty);
        };
        let site = self.out.add_site(
            self.host.id,
            node.and(key::IS_INDIRECT, true).and(key::ARG_COUNT, args.len()),
            &[],
        );
        let expr = self.body.call(at, site, || {
            let (path, arguments) = (path_of(function), args.iter().map(described).collect());
            body::Call {
                site,
                path,
                receiver: None,
                arguments,
                callees: Vec::new(),
                is_resolved: false,
                sink: None,
            }
        });
        Value::new(ty, expr)
    }

    /// What `nameof` names is referred to, and not called.
    fn name_of(&mut self, call: Node<'a>) -> Value {
        let named = call.field("arguments").and_then(|list| list.parts().next()?.parts().last());
        if let Some(Operand::Namespace(_)) = named.map(|named| self.operand(named, Usage::Named)) {
            let last = named.map(|named| named.field("name").unwrap_or(named));
            last.into_iter()
                .for_each(|last| self.reference(last.start(), &last.name(), "read", "", &Meaning::default()));
        }
        let (ty, text) =
            (self.keyword_type("string"), named.map(|named| named.field("name").unwrap_or(named).name()));
        Value { constant: Constant::Other, text, ..Value::new(ty, self.body.keyword(call.start())) }
    }

    /// The name of an argument of a record's constructor is also that of a property.
    fn name_record_properties(&mut self, callee: Option<&Found<'a>>, args: &[Argument<'a>]) {
        let Some(owner) = callee.filter(|it| it.member.flags.has(Flag::Implied)).and_then(|it| it.owner)
        else {
            return;
        };
        for (name, at) in args.iter().filter_map(|arg| arg.keyword.as_ref()) {
            let mut all = self.declared_in(&self.definition(owner).this.clone(), Some(name));
            if let Some(property) = all.pop().filter(|it| it.member.flags.has(Flag::Record)) {
                let meaning = self.member_meaning([&property].into_iter());
                self.reference(*at, name, "write", "key", &meaning);
            }
        }
    }
}

fn described(arg: &Argument<'_>) -> body::Argument {
    let keyword = arg.keyword.as_ref().map(|(name, _)| name.to_string());
    body::Argument { value: arg.value.expr, span: arg.span.clone(), keyword, is_spread: false }
}

fn params_of(candidate: &Candidate<'_>) -> Option<body::Callee> {
    let (item, declared) = (candidate.found.id()?, &candidate.found.member.params);
    let passed = (usize::from(candidate.takes_receiver)..declared.len()).map(|at| body::Param {
        id: param_id(item, declared, at),
        name: declared[at].name.to_string(),
        is_keyword_only: false,
    });
    let params = Vec::from_iter(passed);
    Some(body::Callee {
        rest: params.last().filter(|_| candidate.is_expanded).map(|last| last.id),
        params,
        rest_keywords: None,
    })
}

/// The kind of a call into the library that ends the trace of a value.
fn sink(owner: &str, name: &str) -> Option<Sink> {
    let starts = |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    if starts(owner, &["System.Collections."])
        && starts(name, &["Add", "TryAdd", "Insert", "Remove", "Enqueue", "Push"])
    {
        Some(Sink::Mutation)
    } else if starts(
        owner,
        &[
            "System.Net.Http.HttpClient",
            "System.Net.Http.Json.HttpClient",
            "System.Data.",
            "Microsoft.EntityFrameworkCore.",
        ],
    ) {
        Some(Sink::ApiCall)
    } else {
        (starts(owner, &["System.IO.", "System.Console"]) && starts(name, &["Write", "Append"]))
            .then_some(Sink::Write)
    }
}
