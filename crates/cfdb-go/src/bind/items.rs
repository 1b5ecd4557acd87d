//! The declarations of the bound file, as items.

use cfdb_core::schema::{ImplicitUse, ItemKind};
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, key};

use super::declared::first_of_line;
use super::ty::{self, Origin, Ty};
use super::uses::TEXT_LIMIT;
use super::{Binder, Context, Host, Usage};
use crate::project::{FileRef, Symbol};
use crate::standard;
use crate::syntax::{
    Block, Decl, DeclKind, Expr, ExprKind, Field, Func, Name, Signature, Span, ValueDecl, is_exported,
};

pub(super) struct ItemParts<'p> {
    pub kind: ItemKind,
    pub name: &'p Name,
    pub span: Span,
    /// A function's block, a type's definition, or a value.
    pub body: Option<Span>,
}

impl Binder<'_> {
    pub(super) fn declaration(&mut self, symbol: &Symbol, decl: &Decl) {
        self.cx = Context::new(self.own.clone(), Some(first_of_line(symbol)), false);
        // Its id depends on whether another file declares the name too.
        if !matches!(decl.name.text.as_str(), "init" | "_") {
            self.symbols(symbol.package(), &symbol.entry().receiver, Some(&decl.name.text));
        }
        let host = Host { id: symbol.id(), qname: symbol.qname().into(), handlers: 0 };
        // Nothing can name a blank value, so its code is the file's.
        if let (DeclKind::Value(value), "_") = (&decl.kind, decl.name.text.as_str()) {
            return self.value_code(value);
        }
        self.in_item(host, |this| match &decl.kind {
            DeclKind::Func(func) => this.function(symbol, decl, func),
            DeclKind::Type { params, is_alias, ty } => this.named_type(symbol, decl, params, *is_alias, ty),
            DeclKind::Value(value) => this.global(symbol, decl, value),
        });
    }

    pub(super) fn in_item<T>(&mut self, host: Host, work: impl FnOnce(&mut Self) -> T) -> T {
        let around = self.body.enter_item(host.id, &host.qname, self.own.is_test, false);
        let outer = std::mem::replace(&mut self.host, host);
        let result = self.scoped(work);
        self.host = outer;
        self.body.leave(around);
        result
    }

    /// The node of the host, which is not added yet.
    pub(super) fn item(&mut self, parts: &ItemParts<'_>) -> Node {
        let ItemParts { kind, name, span, body } = *parts;
        let (source, lines) = (self.source, self.lines);
        let doc = source.doc_before(span.start());
        doc.directives().filter(|(text, _)| !text.starts_with("go:generate")).for_each(|(text, at)| {
            self.add_attribute(self.host.id, text.split(' ').next().unwrap_or_default(), text, at);
        });
        let (line, end_line) = (lines.line(name.at), lines.line(span.end().saturating_sub(1).max(name.at)));
        let start_line = lines.line(doc.comments.first().map_or(span.start(), |first| first.start()));
        self.spans.push((start_line..=end_line, self.host.id));
        let header_end = body.map_or(span.end(), Span::start).max(span.start());
        let mut header = source.fingerprint(span.start()..name.at);
        source.add_tokens(name.at + 1..header_end, &mut header);
        let code = body.map(|body| source.fingerprint(body.range()));
        if let Some(code) = code.as_ref().filter(|_| matches!(kind, ItemKind::Fn | ItemKind::Method)) {
            self.body.measure(code);
        }
        let is_inline = name.at == span.start() && kind == ItemKind::Fn;
        self.placed(L::ITEM, self.host.id, name.at)
            .and(key::QNAME, &*self.host.qname)
            .and(key::NAME, name.text.as_str())
            .and(key::KIND, kind)
            .and(key::MODULE_QPATH, self.own.package.path.as_str())
            .and(key::START_LINE, start_line)
            .and(key::BODY_LINE, body.map_or(0, |body| lines.line(body.start())))
            .and(key::END_LINE, end_line)
            .and(key::LOC, end_line - line + 1)
            .and(key::VISIBILITY, visibility(&name.text, &self.own))
            .and(key::IS_EXPORTED, is_exported(&name.text) && !is_inline)
            .and(
                key::SIGNATURE,
                source.render(span.start()..header_end, TEXT_LIMIT).trim_end_matches([' ', '=']),
            )
            .and(key::SIGNATURE_HASH, header.hash())
            .and(key::BODY_HASH, code.map(|code| code.hash()).unwrap_or_default())
            .and(key::HAS_SELF, kind == ItemKind::Method)
            .and(key::DOC_TEXT, doc.text())
            .and(key::IS_DEPRECATED, doc.is_deprecated())
            .and(key::CFG, &self.own.condition)
    }

    /// Adds the host, a function, with its parameters, and walks its block.
    pub(super) fn function_body(
        &mut self,
        node: Node,
        receiver: Option<(&Field, &Ty)>,
        written: &Signature,
        resolved: &ty::Signature,
        block: Option<&Block>,
    ) {
        let (id, count) = (node.id, resolved.params.len());
        let returns = if resolved.results.is_empty() { String::new() } else { resolved.result().text(false) };
        let node = node
            .and(key::RETURN_TYPE, returns)
            .and(key::PARAM_COUNT, count)
            .and(key::MIN_ARGS, count - usize::from(resolved.is_variadic))
            .and(key::MAX_ARGS, if resolved.is_variadic { -1 } else { count as i64 });
        self.out.add_item(self.own.package.id(), node);
        resolved.results.iter().for_each(|result| self.link_types(id, E::RETURNS, result));

        let ids = param_ids(id, receiver.map(|(field, _)| field), written);
        let fields = receiver.map(|(field, _)| field).into_iter().chain(&written.params);
        let each = fields.flat_map(|field| field.each().map(move |name| (field, name)));
        let types = receiver.map(|(_, ty)| ty).into_iter().chain(&resolved.params);
        for (position, (((field, name), ty), (text, param))) in each.zip(types).zip(&ids).enumerate() {
            let at = name.map_or(field.ty.span.start(), |name| name.at);
            let node = self.part_node(L::PARAM, *param, (text, at), position, &field.ty, ty);
            let may_be_nil = !matches!(self.underlying(ty), Ty::Struct(_) | Ty::Array(_) | Ty::Basic(_))
                || matches!(ty, Ty::Basic("any"));
            let node = node
                .and(key::IS_RECEIVER, receiver.is_some() && position == 0)
                .and(key::MAY_BE_ABSENT, may_be_nil);
            self.out.attach(id, E::HAS_PARAM, node);
        }
        let Some(block) = block else {
            return written
                .results
                .iter()
                .flat_map(|field| &field.names)
                .for_each(|name| self.body.local_name(&name.text));
        };
        let ids = Vec::from_iter(ids.into_iter().map(|(_, id)| id));
        if let Some((Some(name), ty)) = receiver.map(|(field, ty)| (field.names.first(), ty)) {
            self.declare_param(name, ty, ids.first().copied());
        }
        self.declare_signature(
            written,
            resolved,
            &ids[receiver.map_or(0, |(field, _)| field.each().count())..],
        );
        self.statements(&block.stmts);
    }

    /// A field or a parameter of the host, with the edges to its types.
    pub(super) fn part_node(
        &mut self,
        label: L,
        id: Id,
        (name, at): (&str, usize),
        position: usize,
        written: &Expr,
        ty: &Ty,
    ) -> Node {
        self.link_types(id, E::TYPE_OF, ty);
        self.placed(label, id, at)
            .and(key::QNAME, format!("{}.{name}", self.host.qname))
            .and(key::NAME, name)
            .and(key::POSITION, position)
            .and(key::TYPE_TEXT, self.source.render(written.span.range(), TEXT_LIMIT))
            .and(key::TYPE_NORMALIZED, ty.text(false))
    }

    pub(super) fn add_attribute(&mut self, holder: Id, name: &str, text: &str, at: usize) {
        let id = self.out.next_id(holder, L::ATTRIBUTE, &[name]);
        let node = self.placed(L::ATTRIBUTE, id, at).and(key::NAME, name).and(key::TEXT, text);
        self.out.attach(holder, E::HAS_ATTRIBUTE, node);
    }

    fn link_types(&mut self, id: Id, label: E, ty: &Ty) {
        self.items_in(ty, true).into_iter().for_each(|item| self.out.link(id, label, item));
    }

    fn function(&mut self, symbol: &Symbol, decl: &Decl, func: &Func) {
        let (name, id) = (decl.name.text.as_str(), self.host.id);
        let (generic, receiver) = self.header(func);
        let Ty::Func(resolved) = &generic.ty else { return };
        let kind = if receiver.is_some() { ItemKind::Method } else { ItemKind::Fn };
        let mut node = self.item(&ItemParts {
            kind,
            name: &decl.name,
            span: decl.span,
            body: func.body.as_ref().map(|it| it.span),
        });
        // An example's comments say what it must print.
        if self.own.is_test && name.starts_with("Example") {
            let comments =
                self.source.comments_in(decl.span.range()).iter().map(|it| &self.source.text[it.range()]);
            let hash =
                Id::parse(node.get(key::BODY_HASH)).child(&Vec::from_iter(comments.flat_map(str::lines)));
            node.put(key::BODY_HASH, hash.to_string());
        }
        if receiver.is_some() && is_exported(name) {
            // A suite of tests is run by reflection.
            if standard::is_convention(name) {
                node.put(key::IMPLICIT_USE, ImplicitUse::Runtime);
            } else if standard::is_hook(name, resolved.params.len())
                || self.workspace.has_unseen_callers
                || self.own.is_test
            {
                node.put(key::IMPLICIT_USE, ImplicitUse::Object);
            }
            self.note_common_interfaces(name);
        } else if receiver.is_none() && (name == "init" || name == "TestMain" && self.own.is_test) {
            node.put(key::IMPLICIT_USE, ImplicitUse::Runtime);
            self.out.link(self.top_level, E::CALLS, id);
        }
        for owner in receiver.iter().flat_map(|ty| ty.without_pointer().alternatives()) {
            if let Ty::Named(named) = owner
                && let Origin::Declared(owner) = &named.origin
                && owner.is_own()
            {
                self.out.link(owner.id(), E::HAS_METHOD, id);
            }
        }
        self.cx.is_nullary = resolved.params.is_empty() && receiver.is_none() && !resolved.results.is_empty();
        if self.body.wants(Layer::Entries) {
            self.function_entry(symbol, decl, resolved);
        }
        self.function_body(
            node,
            func.receiver.as_ref().zip(receiver.as_ref()),
            &func.signature,
            resolved,
            func.body.as_ref(),
        );
        self.add_subtests(name);
    }

    fn named_type(&mut self, symbol: &Symbol, decl: &Decl, params: &[Field], is_alias: bool, written: &Expr) {
        let ty = self.definition(params, written, Some(symbol)).ty;
        let is_interface = matches!(written.bare().kind, ExprKind::InterfaceType(_))
            || matches!(self.underlying(&ty), Ty::Interface(_));
        let kind = if is_alias {
            ItemKind::TypeAlias
        } else if is_interface {
            ItemKind::Interface
        } else {
            ItemKind::Struct
        };
        let mut node =
            self.item(&ItemParts { kind, name: &decl.name, span: decl.span, body: Some(written.span) });
        let keyword = match written.bare().kind {
            ExprKind::StructType(_) => "struct".to_owned(),
            ExprKind::InterfaceType(_) => "interface".to_owned(),
            _ => {
                self.link_types(node.id, E::TYPE_OF, &ty);
                node.put(key::TYPE_NORMALIZED, ty.text(false));
                self.interfaces.extend((kind == ItemKind::Interface).then(|| (Some(node.id), ty.clone())));
                self.source.render(written.span.range(), TEXT_LIMIT)
            }
        };
        let header = self.source.render(decl.name.at..written.span.start(), TEXT_LIMIT);
        self.out
            .add_item(self.own.package.id(), node.and(key::SIGNATURE, format!("type {header} {keyword}")));
        if kind == ItemKind::Struct {
            self.note_method_set(symbol);
        }
    }

    fn global(&mut self, symbol: &Symbol, decl: &Decl, value: &ValueDecl) {
        let (spec, id) = (&value.spec, self.host.id);
        let own_value = spec.values.get(if spec.values.len() == spec.names { value.position } else { 0 });
        let (kind, keyword) =
            if value.iota.is_some() { (ItemKind::Const, "const") } else { (ItemKind::Static, "var") };
        let body = own_value.filter(|_| !value.is_repeated).map(|it| it.span);
        let mut node = self.item(&ItemParts { kind, name: &decl.name, span: decl.span, body });
        // The value of a constant that counts depends on its line in the group.
        if let (Some(iota), Some(own)) = (value.iota, own_value) {
            let counts = self.source.text[own.span.range()].contains("iota");
            let hash = Id::parse(&self.source.fingerprint(own.span.range()).hash());
            node.put(
                key::BODY_HASH,
                if counts { hash.child(&[&iota.to_string()]) } else { hash }.to_string(),
            );
        }
        let written =
            spec.ty.as_ref().map(|ty| format!(" {}", self.source.render(ty.span.range(), TEXT_LIMIT)));
        let ty = self.declared(symbol).generic.ty.clone();
        self.link_types(id, E::TYPE_OF, &ty);
        let node = node
            .and(key::SIGNATURE, format!("{keyword} {}{}", decl.name.text, written.unwrap_or_default()))
            .and(key::TYPE_NORMALIZED, Some(ty.text(false)).filter(|text| text != "_").unwrap_or_default());
        self.out.add_item(self.own.package.id(), node);
        self.value_code(value);
        // What the line's code names is the first name's, or an earlier line's.
        let lender = (0..symbol.index).rev().map(|index| Symbol { file: symbol.file.clone(), index }).find(|earlier| {
            matches!(&earlier.decl().kind, DeclKind::Value(it) if !it.is_repeated && (it.position == 0 || it.position == value.position))
        });
        let is_borrowed = value.is_repeated || value.position > 0 && spec.values.len() == 1;
        if let Some(lender) =
            lender.filter(|it| is_borrowed && it.entry().name != "_" && self.body.wants(Layer::References))
        {
            self.out.link(id, E::USES, lender.id());
        }
        if self.cx.has_effect {
            self.out.link(self.top_level, E::CALLS, id);
        }
    }

    /// Walks the part of a `var` or `const` line that belongs to one of its names.
    fn value_code(&mut self, decl: &ValueDecl) {
        let (spec, is_first) = (&decl.spec, decl.position == 0);
        if decl.is_repeated {
            return;
        }
        spec.ty.iter().filter(|_| is_first).for_each(|ty| _ = self.ty(ty, "annotation"));
        let own = if spec.values.len() == spec.names {
            &spec.values[decl.position..=decl.position]
        } else if is_first {
            &spec.values[..]
        } else {
            &[]
        };
        for value in own {
            let value = self.expr(value, Usage::Value);
            self.follow_store(Some(self.host.id), &value);
        }
    }
}

/// The name and the id of each parameter, the receiver first. One without a name is named by its position.
pub(crate) fn param_ids(item: Id, receiver: Option<&Field>, signature: &Signature) -> Vec<(String, Id)> {
    let mut all = Vec::<(String, Id)>::new();
    for name in receiver.into_iter().chain(&signature.params).flat_map(Field::each) {
        let name = name.map_or_else(|| all.len().to_string(), |name| name.text.to_string());
        let twins = all.iter().filter(|(earlier, _)| *earlier == name).count();
        let id = item.child(&["Param", &name, &twins.to_string()]);
        all.push((name, id));
    }
    all
}

pub(super) fn visibility(name: &str, file: &FileRef) -> &'static str {
    match is_exported(name) {
        true if file.package.is_internal() => "pub(crate)",
        true => "pub",
        false => "private",
    }
}
