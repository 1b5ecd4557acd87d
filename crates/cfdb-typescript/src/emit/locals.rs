//! The names that are declared in an item, and have no node of their own.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Label as L, Node, key};

use super::Emitter;
use crate::summary::{DeclId, DeclKind, Role, Tables};

impl Emitter<'_> {
    pub(super) fn locals(&mut self) {
        let summary = self.summary;
        let declared = summary.decls.iter().filter(|decl| match decl.kind {
            // A destructured parameter is named after its position.
            DeclKind::Param { .. } => !decl.name.starts_with(|c: char| c.is_ascii_digit()),
            DeclKind::Variable | DeclKind::Synonym | DeclKind::TypeParam { .. } => decl.role == Role::None,
            _ => false,
        });
        let names = declared.map(|decl| (decl.parent, &decl.name));
        let mut locals = BTreeMap::<DeclId, BTreeSet<&str>>::new();
        for (parent, name) in names.chain(summary.labels.iter().map(|(parent, name)| (*parent, name))) {
            locals.entry(summary.item_around(parent)).or_default().insert(name);
        }
        for (item, names) in locals {
            let names: Vec<String> = names.into_iter().map(str::to_owned).collect();
            self.out.add(Node::patch(L::ITEM, self.id(item)).and(key::LOCALS, names));
        }
    }
}
