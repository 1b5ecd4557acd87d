//! The signatures, fields and types of items.

use cfdb_core::{EdgeLabel as E, Label, key};
use ra_ap_hir::{self as hir, Adt, HasAttrs, HasVisibility, ModuleDef, Type, Visibility};
use ra_ap_syntax::ast::{self, HasName};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, SyntaxToken};

use super::{Scope, Walker};
use crate::def::{Def, Entry};
use crate::text;

impl Walker<'_> {
    pub(super) fn describe(&self, entry: &mut Entry, item: &ast::Item, scope: &Scope) {
        let (db, syntax) = (self.db, item.syntax());
        let body = syntax.children().find(is_body);
        let start = body.as_ref().map_or(syntax.text_range().end(), |body| body.text_range().start());
        let head = || text::tokens(syntax).take_while(move |token| token.text_range().start() < start);
        let signature = self.text(head());
        entry.node.put(key::SIGNATURE, signature.trim_end_matches([';', '=', ' ']));
        let name = entry.node.get(key::NAME).to_owned();
        entry
            .node
            .put(key::SIGNATURE_HASH, text::hash(&self.text(head().filter(|token| token.text() != name))));
        if let Some(body) = &body {
            entry.node.put(key::BODY_HASH, text::hash(&self.text(text::tokens(body))));
            entry.node.put(key::BODY_LINE, entry.node.get(key::LINE));
        }
        entry.node.put(key::VISIBILITY, self.visibility(syntax));

        let Some(Def::Named(def)) = entry.def else { return };
        entry.node.put(key::IS_EXPORTED, self.is_exported(def));
        if let Some(docs) = def.hir_docs(db) {
            entry.node.put(key::DOC_TEXT, self.files.without_folders(docs.docs().trim()));
        }
        match (def, item) {
            (ModuleDef::Function(function), ast::Item::Fn(syntax)) => {
                self.describe_function(entry, function);
                let inner = Scope { prefix: entry.node.get(key::QNAME).to_owned(), ..scope.clone() };
                self.parameters(entry, function, syntax, &inner);
            }
            (ModuleDef::Const(it), _) => self.typed(entry, "type_normalized", E::TYPE_OF, &it.ty(db)),
            (ModuleDef::Static(it), _) => self.typed(entry, "type_normalized", E::TYPE_OF, &it.ty(db)),
            (ModuleDef::TypeAlias(it), _) if it.has_type(db) => {
                self.typed(entry, "type_normalized", E::TYPE_OF, &it.ty(db));
            }
            (ModuleDef::Trait(it), _) => {
                entry
                    .links
                    .extend(it.direct_supertraits(db).into_iter().map(|it| (E::SUPERTRAIT, Def::named(it))));
            }
            _ => {}
        }
    }

    pub(super) fn describe_function(&self, entry: &mut Entry, function: hir::Function) {
        let db = self.db;
        let has_self = function.has_self_param(db);
        entry.node.put(key::HAS_SELF, has_self);
        entry.node.put(key::PARAM_COUNT, function.num_params(db).saturating_sub(has_self.into()));
        entry.node.put(key::IS_ASYNC, function.is_async(db));
        entry.node.put(key::IS_UNSAFE, function.is_unsafe(db));
        let returned = function.async_ret_type(db).unwrap_or_else(|| function.ret_type(db));
        if !returned.is_unit() {
            self.typed(entry, "return_type", E::RETURNS, &returned);
        }
    }

    /// Fields and variants, which references point to.
    pub(super) fn members(&mut self, adt: Adt, syntax: &SyntaxNode, scope: &Scope) {
        let Some(variants) = syntax.children().find_map(ast::VariantList::cast) else {
            return self.fields(Def::named(adt), syntax, scope);
        };
        for (position, syntax) in variants.variants().enumerate() {
            let Some(variant) = self.sema.to_def(&syntax) else { continue };
            let name = variant.name(self.db);
            let Some(mut entry) = self.part(Label::VARIANT, first_token(syntax.name()), name.as_str(), scope)
            else {
                continue;
            };
            entry.node.put(key::POSITION, position);
            entry.def = Some(Def::named(variant));
            entry.owners.push((Def::named(adt), E::HAS_VARIANT));
            let inner = Scope { prefix: entry.node.get(key::QNAME).to_owned(), ..scope.clone() };
            let mut types = Vec::new();
            for field in variant.fields(self.db) {
                self.typed(&mut entry, "type_normalized", E::TYPE_OF, &field.ty(self.db));
                types.push(entry.node.get(key::TYPE_NORMALIZED).to_owned());
            }
            entry.node.put(key::TYPE_NORMALIZED, types.join(", "));
            entry.node.put(key::TYPE_TEXT, types.join(", "));
            self.found.entries.push(entry);
            self.fields(Def::named(variant), syntax.syntax(), &inner);
        }
    }

    fn fields(&mut self, owner: Def, syntax: &SyntaxNode, scope: &Scope) {
        let lists = syntax.children().filter_map(ast::FieldList::cast);
        for node in lists.flat_map(|list| list.syntax().children()) {
            let ty = node.children().find_map(ast::Type::cast);
            let (field, token) =
                match (ast::RecordField::cast(node.clone()), ast::TupleField::cast(node.clone())) {
                    (Some(named), _) => (self.sema.to_def(&named), first_token(named.name())),
                    (_, Some(positional)) => (self.sema.to_def(&positional), first_token(ty.clone())),
                    _ => continue,
                };
            let Some(field) = field else { continue };
            let Some(mut entry) = self.part(Label::FIELD, token, field.name(self.db).as_str(), scope) else {
                continue;
            };
            entry.node.put(key::POSITION, field.index());
            entry.def = Some(Def::Field(field));
            entry.owners.push((owner, E::HAS_FIELD));
            entry.node.put(key::VISIBILITY, self.visibility(&node));
            self.declared(&mut entry, ty, &field.ty(self.db));
            self.found.entries.push(entry);
        }
    }

    fn parameters(&self, entry: &mut Entry, function: hir::Function, syntax: &ast::Fn, scope: &Scope) {
        let list = syntax.param_list().into_iter().flat_map(|list| list.syntax().children());
        let written = list.filter(|node| self.is_enabled(node));
        for (node, parameter) in written.zip(function.assoc_fn_params(self.db)) {
            let token =
                node.descendants().find_map(ast::Name::cast).and_then(|name| name.syntax().first_token());
            let name = token.as_ref().map_or("_", super::plain).to_owned();
            let token = token.or_else(|| text::tokens(&node).next());
            let Some(mut part) = self.part(Label::PARAM, token, &name, scope) else { continue };
            part.node.put(key::POSITION, parameter.index());
            self.declared(&mut part, node.children().find_map(ast::Type::cast), parameter.ty());
            entry.parts.push((E::HAS_PARAM, part));
        }
    }

    fn declared(&self, entry: &mut Entry, written: Option<ast::Type>, ty: &Type<'_>) {
        self.typed(entry, "type_normalized", E::TYPE_OF, ty);
        if let Some(written) = written {
            entry.node.put(key::TYPE_TEXT, self.text(text::tokens(written.syntax())));
        }
    }

    /// Sets an attribute to a type's text, and links to every type that the text names.
    fn typed(&self, entry: &mut Entry, attribute: &'static str, label: E, ty: &Type<'_>) {
        let db = self.db;
        let shown = text::normalized(db, self.target().krate, ty);
        let words: Vec<&str> = shown.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        ty.walk(db, |ty| {
            let ty = ty.strip_references();
            let named = ty.as_adt().map(ModuleDef::from).or_else(|| ty.as_builtin().map(ModuleDef::from));
            let named = named.or_else(|| ty.as_dyn_trait().map(ModuleDef::from));
            // The walk also meets default arguments, such as a `Vec`'s allocator.
            let named = named.filter(|def| def.name(db).is_some_and(|name| words.contains(&name.as_str())));
            entry.links.extend(named.map(|def| (label, Def::Named(def))));
        });
        entry.node.set(attribute, shown);
    }

    fn visibility(&self, node: &SyntaxNode) -> String {
        let written = node.children().find_map(ast::Visibility::cast);
        written.map_or_else(|| "private".to_owned(), |written| self.text(text::tokens(written.syntax())))
    }

    /// Whether it is public, and its modules are. Re-exports are not followed.
    fn is_exported(&self, def: ModuleDef) -> bool {
        let modules = def.module(self.db).into_iter().flat_map(|module| module.path_to_root(self.db));
        self.target().kind == "lib"
            && modules
                .map(ModuleDef::from)
                .chain([def])
                .all(|it| it.visibility(self.db) == Visibility::Public)
    }
}

fn is_body(node: &SyntaxNode) -> bool {
    use SyntaxKind::{ASSOC_ITEM_LIST, TOKEN_TREE, VARIANT_LIST};
    let kind = node.kind();
    ast::Expr::can_cast(kind)
        || ast::FieldList::can_cast(kind)
        || matches!(kind, ASSOC_ITEM_LIST | VARIANT_LIST | TOKEN_TREE)
}

fn first_token(node: Option<impl AstNode>) -> Option<SyntaxToken> {
    text::tokens(node?.syntax()).next()
}
