//! Types as they are written, with the fields and methods that they declare.

use std::rc::Rc;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Id, Label as L, key};
use cfdb_extract::writer::Target;

use super::items::{ItemParts, visibility};
use super::ty::{self, ANY, Generic, Interface, Method, Origin, Ty};
use super::{Binder, Host, Local, Usage, Value};
use crate::project::Symbol;
use crate::syntax::{Expr, ExprKind, Field, Func, InterfacePart, Name, Signature};

impl Binder<'_> {
    pub(super) fn type_literal(&mut self, expr: &Expr, context: &'static str) -> Ty {
        match &expr.kind {
            ExprKind::ArrayType(length, element) => {
                length.iter().for_each(|length| _ = self.expr(length, Usage::Operand));
                Ty::Array(self.ty(element, context).into())
            }
            ExprKind::SliceType(element) | ExprKind::Variadic(element) => {
                Ty::Slice(self.ty(element, context).into())
            }
            ExprKind::ChanType(element) => Ty::Chan(self.ty(element, context).into()),
            ExprKind::MapType(key, element) => {
                Ty::Map([self.ty(key, context), self.ty(element, context)].into())
            }
            ExprKind::FuncType(signature) => {
                let names = signature.params.iter().chain(&signature.results).flat_map(|field| &field.names);
                names.for_each(|name| self.body.local_name(&name.text));
                Ty::Func(Rc::new(self.signature(signature)))
            }
            ExprKind::StructType(fields) => self.structure(fields, None),
            ExprKind::InterfaceType(parts) if parts.is_empty() => ANY,
            ExprKind::InterfaceType(parts) => self.interface(parts, None),
            _ => Ty::Unknown,
        }
    }

    pub(super) fn signature(&mut self, written: &Signature) -> ty::Signature {
        let mut types = |fields: &[Field], context| {
            fields
                .iter()
                .flat_map(|field| std::iter::repeat_n(self.ty(&field.ty, context), field.each().count()))
                .collect()
        };
        let (params, results) =
            (types(&written.params, "annotation"), types(&written.results, "return_type"));
        let is_variadic =
            written.params.last().is_some_and(|last| matches!(last.ty.kind, ExprKind::Variadic(_)));
        ty::Signature { type_params: Vec::new(), params, results, is_variadic }
    }

    /// A function's type, with the type parameters of its receiver, and the receiver's type. All of those are declared.
    pub(super) fn header(&mut self, func: &Func) -> (Generic, Option<Ty>) {
        let names =
            func.receiver.iter().filter_map(|receiver| receiver.ty.type_name()).flat_map(|(_, args)| args);
        let params = Vec::from_iter(names.filter_map(Expr::name).map(|name| self.declare_type_param(name)));
        let receiver = func.receiver.as_ref().map(|receiver| self.ty(&receiver.ty, "annotation"));
        if let Some(Ty::Named(named)) = receiver.as_ref().map(|ty| &ty.without_pointer().alternatives()[0])
            && let (Origin::Declared(owner), false) = (&named.origin, params.is_empty())
        {
            let theirs = self.declared(owner).generic.params.clone();
            for (&own, &their) in params.iter().zip(&theirs) {
                self.late[own].ty = self.late[their].ty.substituted(&theirs, &named.args);
            }
        }
        let type_params = self.type_params(&func.type_params);
        let ty = Ty::Func(Rc::new(ty::Signature { type_params, ..self.signature(&func.signature) }));
        (Generic { params, ty }, receiver)
    }

    /// What follows the name in a type's declaration. `item` is that declaration, if it is a package's.
    pub(super) fn definition(&mut self, params: &[Field], ty: &Expr, item: Option<&Symbol>) -> Generic {
        let (params, item) =
            (self.type_params(params), item.filter(|symbol| symbol.is_own()).map(Symbol::id));
        let ty = match &ty.bare().kind {
            ExprKind::StructType(fields) => self.structure(fields, item),
            ExprKind::InterfaceType(parts) if !parts.is_empty() => self.interface(parts, item),
            _ => self.ty(ty, "alias"),
        };
        Generic { params, ty }
    }

    pub(super) fn declare_type(&mut self, name: &Name, ty: Ty) {
        self.body.local_name(&name.text);
        let value = Value { ty, is_type: true, ..Value::default() };
        self.cx.locals.push(Local { name: name.text.clone(), value, variable: None, call: None });
    }

    fn type_params(&mut self, fields: &[Field]) -> Vec<usize> {
        let numbers = Vec::from_iter(
            fields.iter().flat_map(|field| &field.names).map(|name| self.declare_type_param(name)),
        );
        let mut next = numbers.iter();
        for field in fields {
            let constraint = self.ty(&field.ty, "generic");
            next.by_ref()
                .take(field.names.len())
                .for_each(|&number| self.late[number].ty = constraint.clone());
        }
        numbers
    }

    fn declare_type_param(&mut self, name: &Name) -> usize {
        self.declare_type(name, Ty::Param(self.late.len(), name.text.clone()));
        self.late.push(Generic::default());
        self.late.len() - 1
    }

    fn structure(&mut self, written: &[Field], item: Option<Id>) -> Ty {
        let mut fields = Vec::<ty::Field>::new();
        for group in written {
            let ty = self.ty(&group.ty, "annotation");
            let (tag, is_embedded) = (group.tag.clone().unwrap_or_default().0, group.names.is_empty());
            for name in group.each().filter_map(|name| name.or_else(|| Some(group.ty.type_name()?.0))) {
                let twins = fields.iter().filter(|earlier| earlier.name == name.text).count();
                let node = item
                    .map(|item| Target { id: item.child(&["Field", &name.text, &twins.to_string()]), item });
                match node.filter(|_| !self.cx.is_quiet) {
                    Some(node) => self.add_field(node, name, fields.len(), group, &ty),
                    None => self.body.local_name(&name.text),
                }
                fields.push(ty::Field {
                    name: name.text.clone(),
                    ty: ty.clone(),
                    is_embedded,
                    tag: tag.clone(),
                    node,
                });
            }
        }
        Ty::Struct(fields.into())
    }

    fn add_field(&mut self, field: Target, name: &Name, position: usize, group: &Field, ty: &Ty) {
        let start = group.names.first().map_or(group.ty.span.start(), |first| first.at);
        let node = self.part_node(L::FIELD, field.id, (&name.text, name.at), position, &group.ty, ty);
        let node = node
            .and(key::VISIBILITY, visibility(&name.text, &self.own))
            .and(key::DOC_TEXT, self.source.doc_before(start).text());
        self.out.attach(field.item, E::HAS_FIELD, node);
        if let Some((tag, at)) = &group.tag {
            tag_entries(tag).for_each(|(key, text)| self.add_attribute(field.id, key, text, *at));
        }
    }

    /// The methods of every interface in the workspace are items, also those of one without a name.
    fn interface(&mut self, parts: &[InterfacePart], item: Option<Id>) -> Ty {
        let mut interface = Interface::default();
        let (owner, package) =
            (self.cx.owner.clone().filter(Symbol::is_own), self.cx.file.package.path.clone());
        for part in parts {
            match part {
                InterfacePart::Embedded(written) => {
                    let ty = self.ty(written, "extends");
                    if let (Some(item), Ty::Named(_), false) = (item, &ty, self.cx.is_quiet) {
                        self.items_in(&ty, true)
                            .into_iter()
                            .take(1)
                            .for_each(|base| self.out.link(item, E::SUPERTRAIT, base));
                    }
                    interface.embedded.push(ty);
                }
                InterfacePart::Method { name, ordinal, signature, span } => {
                    let id = owner
                        .as_ref()
                        .map(|owner| owner.id().child(&["Method", &name.text, &ordinal.to_string()]));
                    let resolved = match id.filter(|_| !self.cx.is_quiet) {
                        Some(id) => {
                            item.into_iter().for_each(|item| self.out.link(item, E::HAS_METHOD, id));
                            let host = Host {
                                id,
                                qname: format!("{}.{}", self.host.qname, name.text).into(),
                                handlers: 0,
                            };
                            self.in_item(host, |this| {
                                let resolved = this.signature(signature);
                                let node = this.item(&ItemParts {
                                    kind: ItemKind::Method,
                                    name,
                                    span: *span,
                                    body: None,
                                });
                                this.function_body(node, None, signature, &resolved, None);
                                resolved
                            })
                        }
                        None => self.signature(signature),
                    };
                    interface.methods.push(Method {
                        name: name.text.clone(),
                        ty: Ty::Func(resolved.into()),
                        package: package.clone(),
                        id,
                    });
                }
            }
        }
        let ty = Ty::Interface(Rc::new(interface));
        self.interfaces.extend((!self.cx.is_quiet).then(|| (item, ty.clone())));
        ty
    }
}

/// Each `key:"value"` of a field's tag, after its key.
pub(crate) fn tag_entries(mut tag: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let entry = tag.trim_start();
        let (key, value) = entry.split_once(":\"")?;
        let (close, _) = value.match_indices('"').find(|(at, _)| !value[..*at].ends_with('\\'))?;
        tag = &value[close + 1..];
        Some((key, &entry[..entry.len() - tag.len()]))
    })
}
