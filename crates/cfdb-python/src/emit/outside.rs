//! The items outside the workspace, which exist because they are used.

use std::collections::BTreeMap;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use cfdb_extract::writer::Target as Named;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Emitter;
use crate::check::{Hit, Target, is_class_name};
use crate::program::{At, LANGUAGE};
use crate::standard;
use crate::summary::{DeclId, DeclKind, Flavor};

/// By qname. Only the base layer adds to it.
#[derive(Default, Hash, Serialize, Deserialize)]
pub(super) struct Outside(BTreeMap<SmolStr, Extern>);

/// Of two that have one qname, the greater says more.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Extern {
    /// Its declaration was read. If not, all else is taken from its uses.
    is_read: bool,
    is_called: bool,
    kind: SmolStr,
    has_self: bool,
    is_async: bool,
    is_deprecated: bool,
    paths: Vec<String>,
}

pub(crate) fn extern_id(qname: &str) -> Id {
    Id::of(&[LANGUAGE, "extern", qname])
}

pub(super) fn package_id(name: &str) -> Id {
    Id::of(&[LANGUAGE, "extern Crate", name])
}

impl Outside {
    pub fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|(qname, item)| self.note(qname, item));
    }

    pub fn packages(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|qname| standard::root(qname))
    }

    pub fn items(&self) -> Facts {
        let mut facts = Facts::default();
        for (qname, item) in &self.0 {
            let (module, name) = qname.rsplit_once('.').unwrap_or((qname, qname));
            let is_method = item.kind.as_str() == ItemKind::Method;
            let module = module.rsplit_once('.').filter(|_| is_method).map_or(module, |(module, _)| module);
            let node = Node::new(L::ITEM, extern_id(qname))
                .and(key::QNAME, qname.as_str())
                .and(key::NAME, name)
                .and(key::KIND, item.kind.as_str())
                .and(key::PATHS, item.paths.clone())
                .and(key::MODULE_QPATH, module)
                .and(key::HAS_SELF, item.has_self)
                .and(key::MAX_ARGS, -1_i64)
                .and(key::IS_ASYNC, item.is_async)
                .and(key::IS_DEPRECATED, item.is_deprecated)
                .and(key::CRATE, standard::root(qname))
                .and(key::LANGUAGE, LANGUAGE)
                .and(key::VISIBILITY, "pub");
            let id = facts.add(node.and(key::IS_EXTERN, true).and(key::IS_EXPORTED, true));
            facts.link(id, E::IN_CRATE, package_id(standard::root(qname)));
        }
        facts
    }

    fn note(&mut self, qname: SmolStr, item: Extern) {
        let known = self.0.entry(qname).or_default();
        if item > *known {
            *known = item;
        }
    }
}

impl Emitter<'_> {
    /// The node that a hit stands for, and the item that holds it. One that is outside is entered in the base layer.
    pub(super) fn node_of(&mut self, hit: &Hit, is_called: bool) -> Option<Named> {
        let id = match &hit.target {
            Target::Decl(decl) => return self.node_of_decl(*decl),
            Target::Extern(path) => self.note_extern(path, is_called),
            Target::Module(_) | Target::Nameless => return None,
        };
        Some(Named { id, item: id })
    }

    pub(super) fn node_of_decl(&mut self, decl: At<DeclId>) -> Option<Named> {
        let (program, row) = (self.program, &self.program[decl]);
        let node = decl.file.at(row.node?);
        let id_of = |decl: At<DeclId>| {
            if decl.file == self.file { Some(self.id(decl.id)) } else { program.node_id(decl) }
        };
        if !program.is_library(decl.file) {
            let id = id_of(node)?;
            return Some(Named {
                id,
                item: if row.is_field() { id_of(decl.file.at(row.parent))? } else { id },
            });
        }
        let qname = self.checker.qname(node);
        let id = extern_id(&qname);
        if self.output.outside.0.get(&qname).is_none_or(|known| !known.is_read) {
            let func = row.func().map(|func| &program[decl.file.at(func)]);
            let item = Extern {
                is_read: true,
                is_called: false,
                kind: self.kind_of(node).as_str().into(),
                has_self: func.is_some_and(|func| func.is_method && func.flavor != Flavor::Static),
                is_async: func.is_some_and(|func| func.is_async),
                is_deprecated: self.is_deprecated(node),
                paths: self.checker.other_paths(node),
            };
            self.output.outside.note(qname, item);
        }
        Some(Named { id, item: id })
    }

    pub(super) fn note_extern(&mut self, path: &SmolStr, is_called: bool) -> Id {
        let is_member =
            path.rsplit_once('.').is_some_and(|(owner, _)| owner.contains('.') && is_class_name(owner));
        let kind = match is_called {
            _ if is_class_name(path) => ItemKind::Class,
            true if is_member => ItemKind::Method,
            true => ItemKind::Fn,
            false => ItemKind::Const,
        };
        let item = Extern {
            is_called,
            kind: kind.as_str().into(),
            has_self: kind == ItemKind::Method,
            ..Extern::default()
        };
        self.output.outside.note(path.clone(), item);
        extern_id(path)
    }

    /// Whether `@deprecated` stands on a class, or on a function and all its overloads.
    pub(super) fn is_deprecated(&self, decl: At<DeclId>) -> bool {
        let (program, file) = (self.program, decl.file);
        let (decorators, earlier) = match program[decl].kind {
            DeclKind::Function(func) => {
                (&program[file.at(func)].decorators, &program[file.at(func)].earlier[..])
            }
            DeclKind::Class(class) => (&program[file.at(class)].decorators, &[][..]),
            _ => return false,
        };
        let is_marked = decorators.iter().any(|decorator| {
            let callee =
                program[file.at(decorator.value)].kind.call().map_or(decorator.value, |(callee, _)| callee);
            program[file.at(callee)].kind.name().is_some_and(|name| name == "deprecated")
        });
        is_marked
            && (!program.is_library(file) || earlier.last().is_none_or(|&it| self.is_deprecated(file.at(it))))
    }
}
