//! What the items of all kinds of declaration share: their nodes, their parameters, and the walk of their code.

use std::ops::Range;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node as Fact, key};
use smol_str::format_smolstr;

use super::members::Found;
use super::ty::Ty;
use super::{Binder, Host, Local, Place, Value};
use crate::outline::{Flag, Flags, Param, TypeName, params};
use crate::project::module_qname;
use crate::syntax::Node;

pub(super) struct Declared<'d> {
    pub kind: ItemKind,
    pub name: &'d str,
    /// The offset of its name.
    pub at: usize,
    pub node: Node<'d>,
    pub body: Option<Range<usize>>,
    pub flags: Flags,
}

impl<'a> Binder<'a> {
    pub(super) fn in_item<T>(
        &mut self,
        id: Id,
        qname: String,
        flags: Flags,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let around = self.body.enter_item(id, &qname, self.input.file.is_test, flags.has(Flag::Async));
        let is_exported = self.host.is_exported && flags.any(&[Flag::Public, Flag::Protected]);
        let (outer, place) = (
            std::mem::replace(&mut self.host, Host { id, qname: qname.into(), is_exported }),
            self.place.clone(),
        );
        let result = self.scoped(work);
        (self.host, self.place) = (outer, place);
        self.body.leave(around);
        result
    }

    /// The node of the host, which is not added yet.
    pub(super) fn item(&mut self, declared: &Declared<'_>) -> Fact {
        let Declared { kind, name, at, node, body, flags } = declared;
        let (source, lines, doc) =
            (self.input.source, self.input.lines, self.input.source.documentation(node.start()));
        let start = node.children().find(|it| !it.is("attribute_list")).unwrap_or(*node).start().min(*at);
        let header_end = body.as_ref().map_or(node.end(), |body| body.start).max(start);
        let mut header = source.fingerprint(start..*at);
        source.add_tokens(at + 1..header_end, &mut header);
        let code = body.clone().map(|body| source.fingerprint(body));
        code.iter()
            .filter(|_| matches!(kind, ItemKind::Fn | ItemKind::Method))
            .for_each(|code| self.body.measure(code));
        let (line, end_line) = (lines.line(*at), lines.line(node.end().saturating_sub(1).max(*at)));
        self.placed(L::ITEM, self.host.id, *at)
            .and(key::QNAME, &*self.host.qname)
            .and(key::NAME, *name)
            .and(key::KIND, *kind)
            .and(key::MODULE_QPATH, module_qname(self.namespace()))
            .and(key::START_LINE, lines.line(doc.as_ref().map_or(node.start(), |(start, _)| *start)))
            .and(key::BODY_LINE, body.as_ref().map_or(0, |body| lines.line(body.start)))
            .and(key::END_LINE, end_line)
            .and(key::LOC, end_line - line + 1)
            .and(key::VISIBILITY, visibility(*flags))
            .and(key::IS_EXPORTED, self.host.is_exported)
            .and(
                key::SIGNATURE,
                source.render(start..header_end).trim_end_matches("=>").trim_end_matches([' ', '=', ';']),
            )
            .and(key::SIGNATURE_HASH, header.hash())
            .and(key::BODY_HASH, code.map(|code| code.hash()).unwrap_or_default())
            .and(key::IS_ASYNC, flags.has(Flag::Async))
            .and(key::IS_UNSAFE, flags.has(Flag::Unsafe))
            .and(key::IS_DEPRECATED, flags.has(Flag::Obsolete))
            .and(key::DOC_TEXT, doc.map(|(_, text)| text).unwrap_or_default())
            .and(key::CFG, source.guard_at(*at).as_ref().map(ToString::to_string).unwrap_or_default())
    }

    pub fn add_item(&mut self, item: Fact) -> Id {
        self.out.add_item(self.input.workspace.module_id(self.input.file.projects[0], self.namespace()), item)
    }

    /// Adds the host, which is a method or a local function, and walks its code.
    pub(super) fn function(&mut self, item: Fact, node: Node<'a>, found: &Found<'a>) {
        let (id, member) = (self.host.id, found.member);
        self.place = Place {
            params: self.place.params.iter().chain(&found.signature.type_params).copied().collect(),
            ..self.place.clone()
        };
        self.type_parameters(node);
        self.attributes(node, Some(id));
        let (list, place) = (node.field("parameters"), self.place.clone());
        // The receiver of an `extension` block is not written here.
        let mut declared =
            Vec::from_iter(member.params.iter().filter(|param| *param.at < node.start()).cloned());
        declared.append(&mut params(list));
        self.parameters(list, &declared, &[], Some(id));
        let written = node.field("returns").or(node.field("type")).map(TypeName::of).unwrap_or_default();
        let result = self.resolve(&written, &place, Some("return_type"));
        self.add_function(
            item.and(
                key::HAS_SELF,
                found.owner.is_some() && !found.is_static() || member.flags.has(Flag::Extension),
            ),
            &declared,
            &result,
        );
        self.member_code(node, &result, member.flags.has(Flag::Async));
    }

    pub(super) fn add_function(&mut self, item: Fact, params: &[Param], result: &Ty) {
        let passed = &params[usize::from(params.first().is_some_and(|first| first.is_receiver))..];
        let returns = if self.key_of(result) == "System.Void" { String::new() } else { self.text_of(result) };
        let item = item
            .and(key::RETURN_TYPE, returns)
            .and(key::PARAM_COUNT, passed.len())
            .and(key::MIN_ARGS, passed.iter().filter(|param| !param.is_optional && !param.is_params).count())
            .and(
                key::MAX_ARGS,
                if passed.iter().any(|param| param.is_params) { -1 } else { passed.len() as i64 },
            );
        let id = self.add_item(item);
        self.link_types(id, E::RETURNS, result);
    }

    /// Declares parameters, and gives their types. One without a type has that of `inputs`. Those of an `item` get nodes.
    pub(super) fn parameters(
        &mut self,
        list: Option<Node<'a>>,
        params: &[Param],
        inputs: &[Ty],
        item: Option<Id>,
    ) -> Vec<Ty> {
        let place = self.place.clone();
        let types = params.iter().enumerate().map(|(position, param)| {
            let is_written_here = list.is_some_and(|list| *param.at >= list.start());
            let ty = match &param.ty {
                TypeName::Inferred => inputs.get(position).cloned().unwrap_or_default(),
                written => self.resolve(written, &place, is_written_here.then_some("annotation")),
            };
            let id = item.map(|item| param_id(item, params, position));
            if let Some((item, id)) = item.zip(id) {
                let node = self.part_node(L::PARAM, id, (&param.name, *param.at), position, &param.ty, &ty);
                let may_be_absent = !self.is_value_type(&ty) || self.unlifted(&ty) != ty;
                self.out.attach(
                    item,
                    E::HAS_PARAM,
                    node.and(key::MAY_BE_ABSENT, may_be_absent).and(key::IS_RECEIVER, param.is_receiver),
                );
            }
            let written = list
                .into_iter()
                .flat_map(|list| list.all("parameter"))
                .find(|it| it.range().contains(&param.at));
            written.into_iter().for_each(|written| self.attributes(written, id));
            written.and_then(|it| it.after("=")).into_iter().for_each(|default| _ = self.expr(default, &ty));
            let text = (item.is_some() && self.key_of(&ty) == "System.String")
                .then(|| format_smolstr!("${{{}}}", param.name));
            self.declare_param(
                &param.name,
                *param.at,
                Value { text, origin: id, ..Value::of(ty.clone()) },
                id,
            );
            ty
        });
        let types = Vec::from_iter(types);
        // Those of a `params` parameter stand in the list itself.
        list.into_iter().for_each(|list| {
            self.attributes(
                list,
                item.zip(params.len().checked_sub(1)).map(|(item, last)| param_id(item, params, last)),
            )
        });
        types
    }

    pub(super) fn declare_param(&mut self, name: &str, at: usize, value: Value, node: Option<Id>) {
        let variable = self.body.declare_param(name, at, node);
        self.locals.push(Local { name: name.into(), value, variable, function: None });
    }

    /// A field, a variant or a parameter of the host, with the edges to its types.
    pub(super) fn part_node(
        &mut self,
        label: L,
        id: Id,
        (name, at): (&str, usize),
        position: usize,
        written: &TypeName,
        ty: &Ty,
    ) -> Fact {
        self.link_types(id, E::TYPE_OF, ty);
        self.placed(label, id, at)
            .and(key::QNAME, format!("{}.{name}", self.host.qname))
            .and(key::NAME, name)
            .and(key::POSITION, position)
            .and(key::TYPE_TEXT, written.to_string())
            .and(key::TYPE_NORMALIZED, self.text_of(ty))
    }

    /// Accounts for the names of type parameters, and for what their constraints name.
    pub(super) fn type_parameters(&mut self, node: Node<'a>) {
        for param in node.child("type_parameter_list").into_iter().flat_map(Node::parts) {
            self.attributes(param, None);
            param.field("name").into_iter().for_each(|name| self.body.local_name(&name.name()));
        }
        let constraints = node
            .all("type_parameter_constraints_clause")
            .flat_map(|clause| clause.all("type_parameter_constraint"));
        for written in constraints
            .filter_map(|it| it.field("type"))
            .filter(|it| !matches!(it.text(), "notnull" | "unmanaged"))
        {
            self.written_type(Some(written), "generic");
        }
    }

    /// Says that one item needs another, though it does not name it.
    pub fn link_use(&mut self, user: Id, used: Id) {
        if self.body.wants(Layer::References) && user != used {
            self.out.link(user, E::USES, used);
        }
    }

    pub fn namespace(&self) -> &'a str {
        &self.place.outline.scopes[self.place.scope].namespace
    }
}

pub(crate) fn param_id(item: Id, params: &[Param], position: usize) -> Id {
    let name = params.get(position).map_or("", |param| &param.name);
    let twins = params.iter().take(position).filter(|earlier| earlier.name == name).count();
    if twins == 0 { item.child(&["Param", name]) } else { item.child(&["Param", name, &twins.to_string()]) }
}

pub(super) fn visibility(flags: Flags) -> &'static str {
    let all = [(Flag::Public, "pub"), (Flag::Protected, "protected"), (Flag::Internal, "pub(crate)")];
    all.into_iter().find(|(flag, _)| flags.has(*flag)).map_or("private", |(_, text)| text)
}
