//! The item that a declaration stands for: its definition, or else its first declaration.

use std::rc::Rc;

use cfdb_core::Id;
use cfdb_extract::writer::Target;

use super::Binder;
use super::names::Want;
use super::outside::Extern;
use crate::link::{Sight, Symbol, Workspace};
use crate::syntax::{Decl, DeclKind, Type};

/// Declarations of one name can be of the same thing only if they are of one sort.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    Function,
    Variable,
    Tag,
    Alias,
    Field,
    Enumerator,
    /// It has no item.
    Other,
}

impl Binder<'_> {
    /// Empty if it only declares something from outside. Whether that is so does not depend on who asks.
    pub(super) fn definitions(&mut self, symbol: Symbol) -> Rc<[Symbol]> {
        if let Some(known) = self.known.definitions.get(&symbol) {
            return Rc::clone(known);
        }
        if sort(self.workspace.decl(symbol)) == Sort::Other {
            return Rc::default();
        }
        let (workspace, all) = (self.workspace, self.listed(self.workspace.key_of(symbol)));
        let found =
            if defines(workspace.decl(symbol)) { vec![symbol] } else { candidates(workspace, all, symbol) };
        let found: Rc<[Symbol]> = match found.len() {
            0 => first_declaration(workspace, all, symbol).into_iter().collect(),
            1 => found.into(),
            _ => self.linked(symbol, found).into(),
        };
        self.known.definitions.insert(symbol, Rc::clone(&found));
        found
    }

    /// Of several definitions, those that are nearest to this file.
    fn linked(&self, declaration: Symbol, mut found: Vec<Symbol>) -> Vec<Symbol> {
        let project = self.workspace.project;
        let mut reached = vec![self.own.target];
        let mut next = 0;
        while let Some(&target) = reached.get(next) {
            reached.extend(Vec::from_iter(
                project.targets[target].depends_on.iter().filter(|it| !reached.contains(it)),
            ));
            next += 1;
        }
        let distance = |symbol: &Symbol| {
            let (file, sight) = (project.file(symbol.file), self.sights[symbol.file.index()]);
            let is_linked = !file.is_test || self.own.is_test;
            (
                symbol.file != declaration.file && sight != Sight::Included,
                !is_linked,
                !reached.contains(&file.target),
                file.target != self.own.target && self.own.is_test,
            )
        };
        let least = found.iter().map(distance).min();
        found.retain(|symbol| Some(distance(symbol)) == least);
        found
    }

    /// Whether this file can mean a declaration at all.
    pub(super) fn can_link(&self, symbol: Symbol) -> bool {
        !self.workspace.placed(symbol).is_local || self.sights[symbol.file.index()] != Sight::Unseen
    }

    /// Whether it has a node of its own.
    pub(super) fn is_item(&mut self, symbol: Symbol) -> bool {
        *self.definitions(symbol) == [symbol]
    }

    /// The outside item that a declaration without [`Self::definitions`] stands for.
    pub(super) fn undefined(&self, symbol: Symbol) -> Extern {
        standard(self.workspace, symbol).unwrap_or_else(|| Extern::supposed(&self.qualified_name(symbol)))
    }

    fn qualified_name(&self, symbol: Symbol) -> String {
        self.workspace.placed(symbol).scope.qualify(&self.workspace.decl(symbol).name().text)
    }

    pub(super) fn qname(&self, symbol: Symbol) -> String {
        let name = self.qualified_name(symbol);
        let path = &self.workspace.project.file(symbol.file).path;
        if self.workspace.placed(symbol).is_local { format!("{path}:{name}") } else { name }
    }

    /// The node of an item, a field or an enumerator, with the item that it is or is part of.
    pub(super) fn target(&mut self, symbol: Symbol) -> Target {
        let id = self.id(symbol);
        Target { id, item: self.owner(symbol).map_or(id, |owner| self.id(owner)) }
    }

    /// The class of a field, or the enum of an enumerator.
    pub(super) fn owner(&self, symbol: Symbol) -> Option<Symbol> {
        let parent = self.workspace.parent(symbol)?;
        let kinds = (&self.workspace.decl(parent).kind, &self.workspace.decl(symbol).kind);
        matches!(kinds, (_, DeclKind::Field(_)) | (DeclKind::Enum { .. }, DeclKind::Enumerator))
            .then_some(parent)
    }

    /// It holds the parameters and the file only if they are needed to tell it from another.
    pub(super) fn id(&mut self, symbol: Symbol) -> Id {
        if let Some(&known) = self.known.ids.get(&symbol) {
            return known;
        }
        let (workspace, entry) = (self.workspace, self.workspace.entry(symbol));
        let (placed, own_sort, is_defined) =
            (workspace.placed(symbol), sort(&entry.decl), defines(&entry.decl));
        let is_alike = |&it: &Symbol| {
            let is_rival = it.file == symbol.file || !placed.is_local && !workspace.placed(it).is_local;
            is_rival
                && sort(workspace.decl(it)) == own_sort
                && defines(workspace.decl(it)) == is_defined
                && workspace.placed(it).scope == placed.scope
        };
        let mut alike =
            Vec::from_iter(self.listed(workspace.key_of(symbol)).iter().copied().filter(is_alike));
        let is_overloaded = entry.decl.path.last.args.is_some()
            || alike.iter().any(|&it| workspace.entry(it).overload != entry.overload);
        alike.retain(|&it| workspace.entry(it).overload == entry.overload);
        let earlier = alike
            .iter()
            .take_while(|&&it| it != symbol)
            .filter(|it| it.file == symbol.file)
            .count()
            .to_string();
        let needs_file = placed.is_local || alike.iter().any(|it| it.file != symbol.file);
        let path = if needs_file { workspace.project.file(symbol.file).path.as_str() } else { "" };
        let (kind, overload) =
            (format!("{own_sort:?} {is_defined}"), if is_overloaded { entry.overload.as_str() } else { "" });
        let parts = ["c", &kind, &entry.decl.name().text, overload, path, &earlier];
        let id = Id::of(&Vec::from_iter(parts.into_iter().chain(placed.scope.identity())));
        *self.known.ids.entry(symbol).or_insert(id)
    }
}

/// Whether it is `typedef struct Name Name`, which only lets C leave out the `struct`.
pub(super) fn names_tag(decl: &Decl) -> bool {
    matches!(&decl.kind, DeclKind::Alias(Type::Tag(tag) | Type::Defined(tag)) if !tag.is_qualified() && tag.name().text == decl.name().text)
}

fn sort(decl: &Decl) -> Sort {
    match decl.kind {
        DeclKind::Function(..) | DeclKind::Constructor(_) => Sort::Function,
        DeclKind::Variable(..) => Sort::Variable,
        DeclKind::Class(..) | DeclKind::Enum { .. } => Sort::Tag,
        DeclKind::Alias(_) if names_tag(decl) => Sort::Tag,
        DeclKind::Alias(_) => Sort::Alias,
        DeclKind::Field(_) => Sort::Field,
        DeclKind::Enumerator => Sort::Enumerator,
        _ => Sort::Other,
    }
}

fn defines(decl: &Decl) -> bool {
    decl.is_definition && !names_tag(decl)
}

/// Whether two declarations under one key are written as those of one thing are.
pub(super) fn are_same(workspace: &Workspace<'_>, a: Symbol, b: Symbol) -> bool {
    let (first, second) = (workspace.entry(a), workspace.entry(b));
    let is_by_name = first.decl.marks.has_c_linkage && second.decl.marks.has_c_linkage;
    can_be_same(workspace, a, b) && (is_by_name || first.overload == second.overload)
}

fn can_be_same(workspace: &Workspace<'_>, a: Symbol, b: Symbol) -> bool {
    // What a class in a source file declares is defined there.
    let is_confined = |it: Symbol| {
        let is_member = workspace.parent(it).is_some_and(|it| workspace.decl(it).kind.is_tag())
            && !workspace.decl(it).marks.is_friend;
        workspace.placed(it).is_local || is_member && !workspace.project.file(it.file).is_header
    };
    sort(workspace.decl(a)) == sort(workspace.decl(b))
        && (a.file == b.file || !is_confined(a) && !is_confined(b))
}

/// The definitions of a declaration. One may spell a type otherwise, so failing those it is any that nothing else declares.
fn candidates(workspace: &Workspace<'_>, all: &[Symbol], symbol: Symbol) -> Vec<Symbol> {
    let defined = || all.iter().copied().filter(|&it| defines(workspace.decl(it)));
    let same = Vec::from_iter(defined().filter(|&it| are_same(workspace, symbol, it)));
    let (decl, true) = (workspace.decl(symbol), same.is_empty()) else { return same };
    let Some(signature) = decl.kind.signature() else { return same };
    let is_member =
        workspace.parent(symbol).is_some_and(|it| workspace.decl(it).kind.is_tag()) && !decl.marks.is_friend;
    let is_possible = |&it: &Symbol| {
        let other = workspace.decl(it);
        let is_alike = other.kind.signature().is_some_and(|other| {
            other.params.len() == signature.params.len() && other.is_const == signature.is_const
        });
        let is_declared = || {
            all.iter().any(|&known| {
                !defines(workspace.decl(known))
                    && !workspace.decl(known).marks.is_friend
                    && are_same(workspace, known, it)
            })
        };
        // A function in a header is its own declaration.
        let needs_declaration = other.path.is_qualified()
            || !is_member
                && (it.file == symbol.file
                    || decl.marks.is_friend
                    || !workspace.project.file(it.file).is_header);
        can_be_same(workspace, symbol, it)
            && is_alike
            && (other.marks.has_c_linkage != decl.marks.has_c_linkage
                || needs_declaration && (decl.marks.is_friend || !is_declared()))
    };
    defined().filter(is_possible).collect()
}

fn first_declaration(workspace: &Workspace<'_>, all: &[Symbol], mut symbol: Symbol) -> Option<Symbol> {
    if standard(workspace, symbol).is_some() {
        return None;
    }
    loop {
        let is_first = |&it: &Symbol| {
            it == symbol
                || !defines(workspace.decl(it))
                    && are_same(workspace, symbol, it)
                    && candidates(workspace, all, it).is_empty()
        };
        match all.iter().copied().find(is_first) {
            Some(first) if first != symbol => symbol = first,
            _ => return Some(symbol),
        }
    }
}

fn standard(workspace: &Workspace<'_>, symbol: Symbol) -> Option<Extern> {
    let (decl, placed) = (workspace.decl(symbol), workspace.placed(symbol));
    let want = if sort(decl) == Sort::Tag { Want::Tag } else { Want::Any };
    let may_be = !placed.is_local && (placed.scope.is_global() || placed.scope.is_standard());
    may_be.then(|| Extern::standard(&placed.scope.qualify(&decl.name().text), want))?
}
