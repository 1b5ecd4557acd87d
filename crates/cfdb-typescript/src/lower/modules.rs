//! Imports, exports and namespaces, in their ECMAScript, TypeScript and CommonJS forms.

use smol_str::SmolStr;

use super::details::Parts;
use super::statements::Exported;
use super::{Context, Lowering, is_function, key_name, peel};
use crate::summary::{
    DeclId, DeclKind, Export, ExprId, ExprKind, Import, ImportKind, ItemKind, Meaning, Receiver, Role, Slot,
    Space, SpaceId, SpaceKind, Tables,
};
use crate::syntax::{Node, Pos};

impl Lowering<'_> {
    pub(super) fn program(&mut self, node: Node<'_>) {
        self.cx.exports_all = self.cx.is_ambient && !lists_exports(node);
        match self.component {
            Some(component) => self.component_statements(node, component),
            None => self.statements(node),
        }
        if !self.out.is_module {
            let exports = self.top_level_names();
            self.unmark_exports(SpaceId::MODULE);
            self.out[SpaceId::MODULE].exports.clear();
            self.out.add(Space { kind: SpaceKind::Global, exports, ..Space::default() });
        }
        self.describe_top_level(node);
    }

    pub(super) fn import_statement(&mut self, node: Node<'_>) {
        self.out.is_module |= self.cx.space == SpaceId::MODULE;
        let required = node.child("import_require_clause");
        let Some(source) = required.unwrap_or(node).field("source") else { return };
        let is_type_only = node.has("type");
        let import = |kind, name: &str, pos| Import {
            kind,
            specifier: key_name(source),
            name: name.into(),
            pos,
            is_type_only,
            ..Import::default()
        };
        if let Some(local) = required.and_then(Node::first) {
            return self.import_name(import(ImportKind::Require, "", local.pos()), local);
        }
        let clauses = node.child("import_clause").into_iter().flat_map(Node::children);
        let imports_before = self.out.imports.len();
        for clause in clauses {
            if clause.is("identifier") {
                self.import_name(import(ImportKind::Default, "default", clause.pos()), clause);
            } else if let Some(local) = clause.child("identifier") {
                self.import_name(import(ImportKind::Namespace, "*", local.pos()), local);
            }
            for specifier in clause.children() {
                let Some(name) = specifier.field("name") else { continue };
                let mut import = import(named_kind(name), &key_name(name), name.pos());
                import.is_type_only |= specifier.has("type");
                self.import_name(import, specifier.field("alias").unwrap_or(name));
            }
        }
        if self.out.imports.len() == imports_before {
            self.out.add(Import { is_used: true, ..import(ImportKind::SideEffect, "", source.pos()) });
        } else {
            self.is_owned[node.index] = true;
        }
    }

    /// `import("m")` or `require("m")` as an expression.
    pub(super) fn module_value(&mut self, kind: ImportKind, specifier: &str, pos: Pos, slot: Slot) -> ExprId {
        self.out.is_module |= kind == ImportKind::Require;
        let is_type_only = matches!(slot, Slot::Type(_) | Slot::Qualifier);
        let specifier = specifier.into();
        let import =
            self.out.add(Import { kind, specifier, pos, is_type_only, is_used: true, ..Import::default() });
        self.add_expr(ExprKind::Module(import), pos, slot)
    }

    /// `import a = b.c`.
    pub(super) fn import_alias(&mut self, node: Node<'_>) -> Option<DeclId> {
        let (name, target) = (node.first()?, node.children().nth(1)?);
        let decl = self.add_decl(name.text(), name.pos(), DeclKind::Synonym, Role::None);
        self.out[decl].init = Some(self.expr(target, Slot::Init(decl)));
        self.bind(self.cx.scope, decl);
        Some(decl)
    }

    pub(super) fn export_statement(&mut self, node: Node<'_>) {
        self.out.is_module |= self.cx.space == SpaceId::MODULE;
        if let Some(source) = node.field("source") {
            self.reexports(node, &key_name(source));
        } else if let Some(declaration) = node.field("declaration") {
            let exported = if node.has("default") { Exported::AsDefault } else { Exported::ByName };
            self.declaration(declaration, node, exported);
        } else if let Some(clause) = node.child("export_clause") {
            for specifier in clause.children() {
                let Some(name) = specifier.field("name") else { continue };
                let export = Export::Name(self.mention(name, Meaning::Any, Slot::Export));
                self.add_export(key_name(specifier.field("alias").unwrap_or(name)), export);
            }
        } else if let Some(value) = node.children().last().filter(|_| !node.has("namespace")) {
            if node.has("=") {
                self.assign_module(value, node);
            } else {
                let pos = node.token("default").unwrap_or(value).pos();
                self.export_value("default", pos, value, node);
            }
        }
    }

    pub(super) fn export(&mut self, decl: DeclId, exported: Exported) {
        let name = match exported {
            Exported::No => return,
            Exported::ByName => self.out[decl].name.clone(),
            Exported::AsDefault => "default".into(),
        };
        // Each overload repeats the export.
        if !std::mem::replace(&mut self.out[decl].is_exported, true) {
            self.add_export(name, Export::Decl(decl));
        }
    }

    /// Lowers a top-level assignment that declares something: a CommonJS export, or a member of a
    /// function or of its prototype. Says whether `node` was one.
    pub(super) fn module_assignment(&mut self, node: Node<'_>, outer: Node<'_>) -> bool {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else { return false };
        if !node.is("assignment_expression") || self.cx.func.is_some() {
            return false;
        }
        let is_exports = |this: &Self, node: Node<'_>| match node.text() {
            "module.exports" => this.visible_value("module").is_none(),
            "exports" => this.visible_value("exports").is_none(),
            _ => false,
        };
        if is_exports(self, left) {
            if !self.module_assignment(right, outer) {
                self.assign_module(right, outer);
            }
            return true;
        }
        let key = left.field("property").or_else(|| left.field("index").filter(|index| index.is("string")));
        let (Some(object), Some(key)) = (left.field("object"), key) else { return false };
        if is_exports(self, object) {
            self.out.is_module = true;
            // A compiler clears each export before it sets it.
            if !matches!(right.text(), "void 0" | "undefined") && !self.module_assignment(right, outer) {
                self.export_value(&key_name(key), key.pos(), right, outer);
            }
            return true;
        }
        let is_prototype = object.field("property").is_some_and(|name| name.text() == "prototype");
        let function = if is_prototype { object.first().unwrap_or(object) } else { object };
        let owner = self.visible_value(function.text()).filter(|&owner| {
            let role = self.out[owner].role;
            role == Role::Item(ItemKind::Fn) || (role == Role::Item(ItemKind::Class) && is_prototype)
        });
        let Some(owner) = owner.filter(|_| is_function(peel(right)) || !is_prototype) else { return false };
        self.expr(function, Slot::Consumed);
        let shape = self.shape_of(owner);
        let this = if is_prototype { Receiver::Instance(owner) } else { Receiver::Static(owner) };
        self.within(Context { parent: owner, this, ..self.cx }, |this| {
            let decl = this.add_member(shape, key, DeclKind::Property, Role::Field);
            this.out[decl].is_static = !is_prototype;
            this.initialize(decl, Parts { outer, node, name: Some(left), body: Some(right) });
        });
        true
    }

    pub(super) fn ambient_declaration(&mut self, node: Node<'_>, outer: Node<'_>, exported: Exported) {
        let Some(inner) = node.first() else { return };
        self.within(Context { is_ambient: true, ..self.cx }, |this| {
            if inner.is("statement_block") {
                this.ambient_space(SpaceKind::Global, inner);
            } else {
                this.declaration(inner, outer, exported);
            }
        });
    }

    pub(super) fn namespace(&mut self, parts: Parts<'_>) -> Option<DeclId> {
        let mut name = parts.name?;
        if name.is("string") {
            self.ambient_space(SpaceKind::Ambient(key_name(name)), parts.body?);
            return None;
        }
        let mut names = Vec::new();
        while let Some((object, property)) = name.field("object").zip(name.field("property")) {
            names.push(property);
            name = object;
        }
        Some(self.nested_namespace(name, &names, parts))
    }

    /// Declares `name`, and inside it the rest of `namespace name.b.c`, which `inner` has last first.
    fn nested_namespace(&mut self, name: Node<'_>, inner: &[Node<'_>], parts: Parts<'_>) -> DeclId {
        let earlier = self.declared_here(name.text()).iter().find_map(|&decl| match self.out[decl].kind {
            DeclKind::Namespace(space) => Some((decl, space)),
            _ => None,
        });
        let (decl, space) = earlier.unwrap_or_else(|| {
            let space = self.out.add(Space::default());
            let parts = Parts { name: Some(name), ..parts };
            (self.named_item(parts, DeclKind::Namespace(space), ItemKind::Namespace), space)
        });
        let opened = self.scopes.open(self.cx.scope, true);
        let scope = *self.scopes.of_namespace.entry(decl).or_insert(opened);
        let exports_all = self.cx.is_ambient && !parts.body.is_some_and(lists_exports);
        let cx = Context { scope, space, space_scope: scope, exports_all, ..self.inside(decl) };
        self.within(cx, |this| match inner.split_last() {
            Some((&next, rest)) => {
                let next = this.nested_namespace(next, rest, parts);
                this.export(next, Exported::ByName);
            }
            None => parts.body.into_iter().for_each(|body| this.statements(body)),
        });
        self.describe(decl, parts);
        decl
    }

    pub(super) fn ambient_space(&mut self, kind: SpaceKind, body: Node<'_>) {
        let space = self.out.add(Space { kind, ..Space::default() });
        let scope = self.scopes.open(self.cx.scope, true);
        let exports_all = !lists_exports(body);
        let cx = Context { scope, space, space_scope: scope, exports_all, is_ambient: true, ..self.cx };
        self.within(cx, |this| this.statements(body));
        self.unmark_exports(space);
    }

    /// What a file declares about globals or about a package is no export of that file.
    fn unmark_exports(&mut self, space: SpaceId) {
        for (_, export) in self.out[space].exports.clone() {
            if let Export::Decl(decl) = export {
                self.out[decl].is_exported = false;
            }
        }
    }

    fn import_name(&mut self, mut import: Import, local: Node<'_>) {
        if import.name != local.text() {
            import.alias = local.text().into();
        }
        let kind = DeclKind::Import(self.out.add(import));
        let decl = self.add_decl(local.text(), local.pos(), kind, Role::None);
        self.bind(self.cx.scope, decl);
    }

    fn reexports(&mut self, node: Node<'_>, specifier: &SmolStr) {
        // The repair hides the `type` of `export type *` from the grammar.
        let is_type_only = node.text().trim_start_matches("export").trim_start().starts_with("type");
        let import = |kind, name: &str, place: Node<'_>| Import {
            kind,
            specifier: specifier.clone(),
            name: name.into(),
            pos: place.pos(),
            is_type_only,
            is_passed_on: true,
            is_reexport: true,
            is_used: true,
            ..Import::default()
        };
        if let Some(clause) = node.child("export_clause") {
            for specifier in clause.children() {
                let Some(name) = specifier.field("name") else { continue };
                let mut import = import(named_kind(name), &key_name(name), name);
                import.is_type_only |= specifier.has("type");
                self.reexport(import, key_name(specifier.field("alias").unwrap_or(name)));
            }
        } else if let Some(alias) = node.child("namespace_export").and_then(|star| star.parts().last()) {
            self.reexport(import(ImportKind::Namespace, "*", alias), key_name(alias));
        } else {
            let star = self.out.add(import(ImportKind::Glob, "*", node.token("*").unwrap_or(node)));
            self.out[self.cx.space].stars.push(star);
        }
    }

    fn reexport(&mut self, mut import: Import, name: SmolStr) {
        if import.name != name {
            import.alias = name.clone();
        }
        let pos = import.pos;
        let kind = DeclKind::Import(self.out.add(import));
        let decl = self.add_decl(&name, pos, kind, Role::None);
        self.add_export(name, Export::Decl(decl));
    }

    /// Exports a value: a name as itself, and anything else as an item of its own.
    fn export_value(&mut self, name: &str, pos: Pos, value: Node<'_>, outer: Node<'_>) -> Export {
        let export = if peel(value).is("identifier") {
            self.cast_types(value);
            Export::Name(self.mention(peel(value), Meaning::Any, Slot::Export))
        } else {
            let own_name = peel(value).field("name").filter(|_| name == "default");
            let (own_name, pos) = own_name.map_or((name, pos), |own| (own.text(), own.pos()));
            let decl = self.add_decl(own_name, pos, DeclKind::Variable, Role::Item(ItemKind::Const));
            self.out[decl].is_exported = true;
            self.decorators(outer, decl);
            self.initialize(decl, Parts { outer, node: value, name: None, body: Some(value) });
            Export::Decl(decl)
        };
        self.add_export(name.into(), export);
        export
    }

    /// `export = value` or `module.exports = value`.
    fn assign_module(&mut self, value: Node<'_>, outer: Node<'_>) {
        self.out.is_module |= self.cx.space == SpaceId::MODULE;
        let held = peel(value);
        let assigned = if is_function(held) || held.is("class") || held.is("identifier") {
            match self.export_value("default", value.pos(), value, outer) {
                Export::Name(expr) => expr,
                Export::Decl(decl) => self.add_expr(ExprKind::Declared(decl), value.pos(), Slot::Export),
            }
        } else {
            self.expr(value, Slot::Export)
        };
        self.out[self.cx.space].assigned = Some(assigned);
        let ExprKind::Object(shape) = self.out[self.out.uncast(assigned)].kind else { return };
        for member in self.out[shape].members.clone() {
            (self.out[member].is_exported, self.out[member].is_inline) = (true, false);
            let init = self.out[member].init;
            let name = init.filter(|&init| matches!(self.out[init].kind, ExprKind::Name { .. }));
            name.into_iter().for_each(|name| self.out[name].slot = Slot::Export);
            self.add_export(self.out[member].name.clone(), name.map_or(Export::Decl(member), Export::Name));
        }
    }

    fn add_export(&mut self, name: SmolStr, export: Export) {
        self.out[self.cx.space].exports.push((name, export));
    }
}

fn named_kind(name: Node<'_>) -> ImportKind {
    if name.text() == "default" { ImportKind::Default } else { ImportKind::Named }
}

/// Whether an ambient block lists its exports, and so does not export everything.
fn lists_exports(block: Node<'_>) -> bool {
    block.children().any(|child| child.is("export_statement") && child.field("declaration").is_none())
}
