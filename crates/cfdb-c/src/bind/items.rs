//! The declarations of the bound file, as items and their parts.

use cfdb_core::schema::{CallKind, ImplicitUse, ItemKind};
use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::deduction::deduced;
use super::definitions::names_tag;
use super::names::{Hit, Meaning};
use super::ty::Ty;
use super::uses::{DECLARES, Site};
use super::{Binder, Context, Host, Local, LocalKind, Mode, module_id};
use crate::link::Symbol;
use crate::project::Dialect;
use crate::syntax::{ClassKey, Code, Decl, DeclKind, Span, Stmt, TemplateParam, Type, text};

/// What is written inside each declaration, and last what is written in the file itself.
pub(super) struct Contents<'u>(Vec<(Vec<u32>, Vec<&'u Stmt>)>);

impl<'u> Contents<'u> {
    pub fn of(syntax: &'u crate::syntax::Syntax) -> Self {
        let mut all = vec![(Vec::new(), Vec::new()); syntax.decls.len() + 1];
        let slot = |parent: &Option<u32>| parent.map_or(syntax.decls.len(), |it| it as usize);
        (0..).zip(&syntax.decls).for_each(|(index, (parent, _))| all[slot(parent)].0.push(index));
        syntax.loose.iter().for_each(|(parent, statement)| all[slot(parent)].1.push(statement));
        Self(all)
    }
}

impl<'a> Binder<'a> {
    /// Walks what is written in a declaration, or in the file.
    pub(super) fn contents(&mut self, contents: &Contents<'_>, parent: Option<Symbol>) {
        let (decls, loose) = &contents.0[parent.map_or(contents.0.len() - 1, |it| it.id as usize)];
        self.cx.horizon = u32::MAX;
        loose.iter().for_each(|&statement| self.statements(std::slice::from_ref(statement)));
        for &index in decls {
            let symbol = self.file.at(index);
            let mut inner = self.context_of(&Hit::of(symbol), Mode::Write);
            // A local class sees the aliases of the function around it.
            let named = self.cx.locals.iter().filter_map(|it| {
                if let LocalKind::Named(meaning) = &it.kind {
                    Some((it.name.clone(), meaning.clone()))
                } else {
                    None
                }
            });
            inner.locals.extend(named.map(|(name, meaning)| Local { name, kind: LocalKind::Named(meaning) }));
            let outer = std::mem::replace(&mut self.cx, inner);
            self.declaration(contents, symbol);
            self.cx = outer;
        }
    }

    pub(super) fn context_of(&mut self, hit: &Hit, mode: Mode) -> Context {
        let (entry, placed) = (self.workspace.entry(hit.symbol), self.workspace.placed(hit.symbol));
        let is_c =
            self.unit.expanded.variants[self.unit.variant_at(entry.decl.name().at)].dialect == Dialect::C;
        let scope = if entry.decl.kind.is_tag() { &placed.scope } else { &placed.inner };
        let env = self.filled(hit);
        let code = &self.unit.syntax.code[hit.symbol.id as usize][0];
        let horizon = if entry.decl.kind.signature().is_some() {
            self.unit.written(code.span).end as u32
        } else {
            entry.offset
        };
        Context { horizon: horizon.max(entry.offset), ..Context::new(mode, is_c, scope.clone(), env) }
    }

    /// Each variant of one of the file's declarations.
    pub(super) fn variants(
        &self,
        symbol: Symbol,
    ) -> impl Iterator<Item = (&'a DeclKind, &'a Code)> + Clone + use<'a> {
        let syntax = &self.unit.syntax;
        let (first, all) = (&syntax.decls[symbol.id as usize].1.kind, &syntax.code[symbol.id as usize]);
        all.iter().map(move |code| (code.kind.as_ref().unwrap_or(first), code))
    }

    fn declaration(&mut self, contents: &Contents<'_>, symbol: Symbol) {
        let (decl, is_item) = (self.workspace.decl(symbol), self.is_item(symbol));
        let is_part = self.owner(symbol).is_some();
        let outer = (is_item && !is_part).then(|| {
            let host = Host {
                id: self.id(symbol),
                qname: self.test_qname(symbol).unwrap_or_else(|| self.qname(symbol)).into(),
            };
            (
                self.body.enter_item(host.id, &host.qname, self.own.is_test, false),
                std::mem::replace(&mut self.host, host),
            )
        });
        self.template_params(&decl.template);
        self.written_name(symbol, is_item);
        match &decl.kind {
            DeclKind::Namespace => {}
            DeclKind::NamespaceAlias(path) | DeclKind::UsingNamespace(path) => drop(self.namespace(path)),
            DeclKind::Using(path) => {
                self.following.push(symbol);
                self.using(path);
                self.following.pop();
            }
            DeclKind::Function(..) | DeclKind::Constructor(_) => self.function(symbol, is_item),
            DeclKind::Class(..) | DeclKind::Enum { .. } => self.tag(symbol, is_item),
            DeclKind::Alias(_) | DeclKind::Variable(..) | DeclKind::Field(_) | DeclKind::Enumerator => {
                self.typed(symbol, is_item)
            }
        }
        self.cx.scope = self.workspace.placed(symbol).inner.clone();
        self.contents(contents, Some(symbol));
        if let Some((around, host)) = outer {
            self.host = host;
            self.body.leave(around);
        }
    }

    /// Accounts for the name that is declared, and for its qualifier.
    fn written_name(&mut self, symbol: Symbol, is_item: bool) {
        let (workspace, decl) = (self.workspace, self.workspace.decl(symbol));
        let written_in =
            workspace.parent(symbol).map(|it| workspace.placed(it).inner.clone()).unwrap_or_default();
        let inner = std::mem::replace(&mut self.cx.scope, written_in);
        self.qualifier(&decl.path);
        self.cx.scope = inner;
        self.template_arguments(&decl.path.last);
        let name = decl.name();
        match decl.kind {
            DeclKind::Namespace | DeclKind::NamespaceAlias(_) => self.local_name(name),
            DeclKind::Using(_) | DeclKind::UsingNamespace(_) => {}
            _ if is_item => self.claim(name),
            _ => drop(self.reference(
                name,
                &Meaning { hits: vec![Hit::of(symbol)], ..Meaning::default() },
                DECLARES,
                "",
            )),
        }
        // A constructor and a destructor spell the name of their class.
        let is_destructor = name.text.starts_with('~');
        if (is_destructor || matches!(decl.kind, DeclKind::Constructor(_)))
            && let Some(class) = self.class_at(&workspace.placed(symbol).scope)
        {
            let spelt = crate::syntax::Name {
                text: workspace.decl(class).name().text.clone(),
                at: self.unit.name_from(name.at),
            };
            self.reference(
                &spelt,
                &Meaning { hits: vec![Hit::of(class)], ..Meaning::default() },
                DECLARES,
                "",
            );
        }
    }

    pub(super) fn template_params(&mut self, params: &[TemplateParam]) {
        for param in params {
            self.local_name(&param.name);
            self.ty(&param.ty, "generic");
            param.default.iter().for_each(|ty| _ = self.ty(ty, "generic"));
        }
    }

    fn tag(&mut self, symbol: Symbol, is_item: bool) {
        let kind = match self.workspace.decl(symbol).kind {
            DeclKind::Class(ClassKey::Class, _) => ItemKind::Class,
            DeclKind::Class(ClassKey::Struct, _) => ItemKind::Struct,
            DeclKind::Class(ClassKey::Union, _) => ItemKind::Union,
            _ => ItemKind::Enum,
        };
        if is_item {
            let node = self.item(symbol, kind);
            self.add_item(node);
        }
        for (kind, _) in self.variants(symbol) {
            let DeclKind::Class(_, bases) = kind else { continue };
            for base in bases {
                let base = self.ty(base, "extends");
                let is_named = matches!(base.bare(), Ty::Class(_) | Ty::Outside(_));
                let first = self.items_in(base.bare(), true).into_iter().next().filter(|_| is_named);
                first.into_iter().for_each(|base| self.out.link(self.host.id, E::SUPERTRAIT, base));
            }
        }
    }

    /// An alias, a variable, a field or an enumerator.
    fn typed(&mut self, symbol: Symbol, is_item: bool) {
        let (decl, sites) = (self.workspace.decl(symbol), self.written.sites.len());
        self.cx.this = self.object_of(symbol);
        let mut first = None;
        for (kind, code) in self.variants(symbol) {
            let written = match kind {
                DeclKind::Alias(ty) | DeclKind::Variable(ty, _) | DeclKind::Field(ty) => ty,
                _ => &Type::None,
            };
            let mut ty = self.ty(written, if kind.is_type() { "alias" } else { "annotation" });
            match &code.value {
                Some(value) if written.is_deduced() => {
                    ty = deduced(written, &self.initialize_deduced(value).ty)
                }
                Some(value) => drop(self.initialize(&ty, Some(decl.name()), value)),
                None if decl.is_definition && matches!(kind, DeclKind::Variable(..)) => {
                    self.default_initialize(&ty, decl.name())
                }
                None => {}
            }
            first.get_or_insert(ty);
        }
        let (ty, code) = (first.unwrap_or_default(), &self.unit.syntax.code[symbol.id as usize][0]);
        if let Some(owner) = self.owner(symbol) {
            return self.add_part(symbol, owner, &ty, code);
        }
        if !is_item {
            return;
        }
        let kind = match decl.kind {
            _ if names_tag(decl) => ItemKind::Struct,
            DeclKind::Alias(_) => ItemKind::TypeAlias,
            DeclKind::Variable(..)
                if !ty.is_const()
                    && !decl.marks.is_constexpr
                    && !matches!(&decl.kind, DeclKind::Variable(Type::Array(element, _), _) if matches!(**element, Type::Const(_))) =>
            {
                ItemKind::Static
            }
            _ => ItemKind::Const,
        };
        let mut node = self.item(symbol, kind);
        if !names_tag(decl) {
            self.link_types(node.id, E::TYPE_OF, &ty);
            node.put(key::TYPE_NORMALIZED, ty.text(self.workspace));
        }
        // What a call initializes is made before `main`, whether or not anything names it.
        let made = &self.written.sites[sites..];
        let is_own = |site: &Site| site.callees.iter().any(|&callee| !self.output.outside.has(callee));
        let runs =
            made.iter().any(is_own) && made.iter().any(|site| site.node.get(key::KIND) != CallKind::FnPtr);
        if !self.cx.is_c && !decl.marks.is_constexpr && matches!(decl.kind, DeclKind::Variable(..)) && runs {
            node.put(key::IMPLICIT_USE, ImplicitUse::Runtime);
            self.out.link(self.top_level, E::CALLS, node.id);
        }
        self.add_item(node);
    }

    fn add_part(&mut self, symbol: Symbol, owner: Symbol, ty: &Ty, code: &Code) {
        let (decl, entry) = (self.workspace.decl(symbol), self.workspace.entry(symbol));
        let (id, is_field) = (self.id(symbol), matches!(decl.kind, DeclKind::Field(_)));
        let count = self.known.parts.entry(owner).or_default();
        let position = std::mem::replace(count, *count + 1);
        let written = self.type_text(code, decl);
        let mut node = self
            .part_node(
                if is_field { L::FIELD } else { L::VARIANT },
                id,
                (&decl.name().text, entry.offset as usize),
                position,
                if is_field { &written } else { "" },
                ty,
            )
            .and(key::DOC_TEXT, self.doc_before(self.unit.written(code.span).start).1);
        if is_field {
            node.put(key::VISIBILITY, self.visibility(symbol));
        }
        self.out.attach(self.host.id, if is_field { E::HAS_FIELD } else { E::HAS_VARIANT }, node);
    }

    /// A field's declaration without its name, its value, and the others that it declares.
    fn type_text(&self, code: &Code, decl: &Decl) -> String {
        let before =
            self.unit.tokens(Span { start: code.span.start, end: decl.name().at }).map(|(_, text)| text);
        let mut depth = 0;
        let first = before.take_while(|&text| {
            depth += i32::from(matches!(text, "<" | "("))
                - i32::from(matches!(text, ">" | ")"))
                - 2 * i32::from(text == ">>");
            text != "{" && (text != "," || depth > 0)
        });
        text::spaced(first)
    }

    /// A field, an enumerator or a parameter of the host, with the edges to its types.
    pub(super) fn part_node(
        &mut self,
        label: L,
        id: Id,
        (name, offset): (&str, usize),
        position: usize,
        written: &str,
        ty: &Ty,
    ) -> Node {
        self.link_types(id, E::TYPE_OF, ty);
        self.placed(label, id, offset)
            .and(key::QNAME, format!("{}::{name}", self.host.qname))
            .and(key::NAME, name)
            .and(key::POSITION, position)
            .and(key::TYPE_TEXT, written)
            .and(key::TYPE_NORMALIZED, ty.text(self.workspace))
    }

    pub(super) fn link_types(&mut self, id: Id, label: E, ty: &Ty) {
        self.items_in(ty, true).into_iter().for_each(|item| self.out.link(id, label, item));
    }

    pub(super) fn add_item(&mut self, node: Node) {
        self.out.add_item(module_id(&self.own.path), node);
    }
}
