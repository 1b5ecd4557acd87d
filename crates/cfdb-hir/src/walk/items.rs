//! Modules and items.

use cfdb_core::{EdgeLabel as E, Label, Node, key};
use ra_ap_hir::{self as hir, Adt, AsAssocItem, AssocItemContainer, HasAttrs, HasSource, ModuleDef};
use ra_ap_syntax::ast::{self, HasName};
use ra_ap_syntax::{AstNode, SyntaxNode, SyntaxToken};

use super::{Scope, Spot, Unit, Walker, plain};
use crate::def::{Def, Entry, assoc_def, declaration, module_path};
use crate::impl_name;
use crate::source::Place;

impl Walker<'_> {
    pub(super) fn item(&mut self, item: &ast::Item, scope: &Scope) {
        let sema = &self.sema;
        let def = match item {
            ast::Item::MacroCall(call) => return self.macro_call(call, scope),
            ast::Item::Module(module) => return self.declared_module(module, scope),
            ast::Item::ExternBlock(_) | ast::Item::AsmExpr(_) => return self.children(item.syntax(), scope),
            ast::Item::Use(_) | ast::Item::ExternCrate(_) => None,
            ast::Item::Impl(block) => sema.to_def(block).map(Def::Impl),
            ast::Item::Fn(it) => sema.to_def(it).map(Def::named),
            ast::Item::Struct(it) => sema.to_def(it).map(Def::named),
            ast::Item::Enum(it) => sema.to_def(it).map(Def::named),
            ast::Item::Union(it) => sema.to_def(it).map(Def::named),
            ast::Item::Trait(it) => sema.to_def(it).map(Def::named),
            ast::Item::TypeAlias(it) => sema.to_def(it).map(Def::named),
            ast::Item::Const(it) => sema.to_def(it).map(Def::named),
            ast::Item::Static(it) => sema.to_def(it).map(Def::named),
            ast::Item::MacroRules(it) => sema.to_def(&ast::Macro::from(it.clone())).map(Def::named),
            ast::Item::MacroDef(it) => sema.to_def(&ast::Macro::from(it.clone())).map(Def::named),
        };
        let (Some(def), Some(token)) = (def, name_of(item)) else { return };
        let Some(spot) = self.spot(&token, scope) else { return };
        crate::watchdog::begin(format!("`{}` at {}:{}", token.text(), spot.place.file, spot.place.line));
        let is_unnamed = token.text() == "_";
        if is_unnamed && !spot.is_written {
            // Macros wrap their output in `const _: () = { … }`.
            return self.children(item.syntax(), scope);
        }

        let mut inner = scope.clone();
        let mut entry = match (item, def) {
            (ast::Item::Impl(syntax), Def::Impl(block)) => {
                self.impl_entry(block, &impl_name::of(syntax), &spot, scope)
            }
            _ => self.entry(def, plain(&token), &spot, scope),
        };
        if !is_unnamed {
            inner.prefix = self.type_path(def).unwrap_or_else(|| entry.node.get(key::QNAME).to_owned());
        }
        if matches!(def, Def::Named(ModuleDef::Adt(_) | ModuleDef::Trait(_))) && scope.owner.is_some() {
            self.local_types.insert(def, inner.prefix.clone());
        }
        if let Def::Named(ModuleDef::Function(function)) = def {
            inner.is_test |= function.is_test(self.db);
            entry.node.put(key::IS_TEST, inner.is_test);
        }
        self.describe(&mut entry, item, scope);
        let is_hidden = entry.is_hidden;
        self.found.entries.push(entry);
        if !is_hidden {
            inner.owner = Some(def);
            let has_body = matches!(item, ast::Item::Fn(_) | ast::Item::Const(_) | ast::Item::Static(_));
            inner.in_body |= has_body && !is_unnamed;
        }
        if let Def::Named(ModuleDef::Adt(adt)) = def {
            self.members(adt, item.syntax(), &inner);
            if !is_hidden {
                self.derives(item.syntax(), adt, scope);
            }
        }
        self.children(item.syntax(), &inner);
    }

    /// Emits the module that `scope` is the inside of.
    pub(super) fn module(&mut self, scope: &Scope, place: &Place) {
        let node = self.node(Label::MODULE, place, scope).and(key::QNAME, &scope.prefix);
        let node = node.and(key::NAME, scope.prefix.rsplit("::").next().unwrap_or_default());
        let mut entry = Entry::new(node.and(key::TARGET_KIND, self.target().kind).and(key::LANGUAGE, "rust"));
        entry.def = Some(Def::named(scope.module));
        let parent = scope.module.parent(self.db).map(|parent| parent.nearest_non_block_module(self.db));
        entry.links.extend(parent.map(|parent| (E::IN_MODULE, Def::named(parent))));
        self.found.entries.push(entry);
    }

    /// An impl that the compiler derives by itself, which has no expansion to walk.
    pub(super) fn builtin_derive(
        &mut self,
        adt: Adt,
        name: &SyntaxToken,
        source: Option<hir::Macro>,
        scope: &Scope,
    ) {
        let db = self.db;
        let Some(spot) = self.spot(name, scope) else { return };
        let spot = Spot { expanded_from: source, ..spot };
        let derived = source.map(|source| source.name(db).as_str().to_owned());
        let derived = derived.unwrap_or_else(|| plain(name).to_owned());
        let is_it = |block: &hir::Impl| {
            block.self_ty(db).as_adt() == Some(adt)
                && block.trait_(db).is_some_and(|found| found.name(db).as_str() == derived)
                && block.source(db).is_none()
        };
        let Some(block) = adt.module(db).impl_defs(db).into_iter().find(is_it) else { return };
        let entry =
            self.impl_entry(block, &format!("<{} as {derived}>", adt.name(db).as_str()), &spot, scope);
        let inner = Scope { prefix: entry.node.get(key::QNAME).to_owned(), ..scope.clone() };
        self.found.entries.push(entry);
        for item in block.items(db) {
            let name = item.name(db).map(|name| name.as_str().to_owned()).unwrap_or_default();
            let mut entry = self.entry(Def::Named(assoc_def(item)), &name, &spot, &inner);
            if let Some(function) = item.as_function() {
                self.describe_function(&mut entry, function);
            }
            self.found.entries.push(entry);
        }
    }

    fn declared_module(&mut self, syntax: &ast::Module, scope: &Scope) {
        let Some(module) = self.sema.to_def(syntax) else { return };
        let Some(token) = syntax.name().and_then(|name| name.syntax().first_token()) else { return };
        let Some(spot) = self.spot(&token, scope) else { return };
        let items = syntax.item_list();
        let mut inner = Scope { prefix: format!("{}::{}", scope.prefix, plain(&token)), ..scope.clone() };
        inner.is_test |= items.as_ref().is_some_and(|items| super::needs_test(items.syntax()));
        if spot.is_written || !scope.in_body {
            (inner.module, inner.owner, inner.in_body) = (module, None, false);
            self.module(&inner, &spot.place);
        }
        match items {
            Some(items) => self.children(items.syntax(), &inner),
            None if module.as_source_file_id(self.db).is_some() => {
                self.found.children.push(Unit { module, is_test: scope.is_test, ..self.unit });
            }
            None => {}
        }
    }

    fn entry(&self, def: Def, name: &str, spot: &Spot, scope: &Scope) -> Entry {
        let db = self.db;
        let mut entry = Entry::new(self.item_node(def, name, spot, scope));
        entry.def = Some(def);
        entry.is_hidden = scope.in_body && !spot.is_written;
        entry.expanded_from = spot.expanded_from.or(self.invoked().map(|invoked| invoked.source));
        entry.links.push((E::IN_MODULE, Def::named(scope.module)));
        let Def::Named(named) = def else { return entry };
        entry.node.put(key::IS_DEPRECATED, named.attrs(db).is_deprecated());
        let ModuleDef::Function(function) = named else { return entry };
        match function.as_assoc_item(db).map(|item| item.container(db)) {
            Some(AssocItemContainer::Trait(owner)) => entry.owners.push((Def::named(owner), E::HAS_METHOD)),
            Some(AssocItemContainer::Impl(block)) => {
                entry.owners.push((Def::Impl(block), E::HAS_METHOD));
                entry.owners.extend(block.self_ty(db).as_adt().map(|adt| (Def::named(adt), E::HAS_METHOD)));
                entry.owners.extend(declaration(db, named).map(|it| (Def::Named(it), E::DISPATCHES_TO)));
            }
            None => {}
        }
        entry
    }

    fn item_node(&self, def: Def, name: &str, spot: &Spot, scope: &Scope) -> Node {
        let line = spot.place.line;
        self.node(Label::ITEM, &spot.place, scope)
            .and(key::QNAME, format!("{}::{name}", scope.prefix))
            .and(key::NAME, name)
            .and(key::KIND, def.kind(self.db).unwrap_or_default())
            .and(key::MODULE_QPATH, module_path(self.db, scope.module))
            .and(key::VISIBILITY, "private")
            .and(key::LANGUAGE, "rust")
            .and(key::START_LINE, line)
            .and(key::END_LINE, line)
            .and(key::LOC, 1_u32)
    }

    fn impl_entry(&self, block: hir::Impl, name: &str, spot: &Spot, scope: &Scope) -> Entry {
        let mut entry = self.entry(Def::Impl(block), name, spot, scope);
        entry.links.extend(block.trait_(self.db).map(|it| (E::IMPLEMENTS, Def::named(it))));
        let ty = block.self_ty(self.db).strip_references();
        let named = ty.as_adt().map(Def::named).or_else(|| ty.as_builtin().map(Def::named));
        entry.links.extend(named.map(|def| (E::IMPLEMENTS_FOR, def)));
        entry
    }

    /// The items of an inherent impl are named under its type, wherever the impl stands.
    fn type_path(&self, def: Def) -> Option<String> {
        let db = self.db;
        let Def::Impl(block) = def else { return None };
        let ty = Some(block.self_ty(db)).filter(|_| block.trait_(db).is_none())?;
        let named = ty.as_adt().map(ModuleDef::from).or_else(|| ty.as_dyn_trait().map(ModuleDef::from))?;
        let global = format!("{}::{}", module_path(db, named.module(db)?), named.name(db)?.as_str());
        Some(self.local_types.get(&Def::Named(named)).cloned().unwrap_or(global))
    }

    /// Reports a field, a variant or a parameter, which always has a place.
    pub(super) fn part(
        &self,
        label: Label,
        token: Option<SyntaxToken>,
        name: &str,
        scope: &Scope,
    ) -> Option<Entry> {
        let spot = self.spot(&token?, scope)?;
        let node = self.node(label, &spot.place, scope).and(key::NAME, name);
        Some(Entry::new(node.and(key::QNAME, format!("{}::{name}", scope.prefix))))
    }
}

/// The token that gives an item its place.
fn name_of(item: &ast::Item) -> Option<SyntaxToken> {
    let name = |node: &SyntaxNode| ast::AnyHasName::cast(node.clone())?.name()?.syntax().first_token();
    match item {
        ast::Item::Impl(block) => block.impl_token(),
        ast::Item::Const(constant) => name(item.syntax()).or_else(|| constant.underscore_token()),
        _ => name(item.syntax()),
    }
}
