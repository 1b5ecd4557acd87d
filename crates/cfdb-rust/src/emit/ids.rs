//! The nodes that stand for definitions.

use std::sync::Arc;

use cfdb_core::Id;

use super::Emitter;
use crate::model::lookups::Question;
use crate::model::{DefId, DefKind, UnitId, World};
use crate::names::{extern_item_id, item_kind, settled_id};
use crate::resolve::Sought;

/// `None` stands for the standard library.
pub(crate) fn crate_id(world: &World<'_>, package: Option<usize>) -> Id {
    match package.map(|at| &world.packages[at]) {
        Some(package) if package.is_member => Id::of(&["rust", "crate", &package.name]),
        Some(package) => Id::of(&["rust", "crate", &package.name, &package.version]),
        None => Id::of(&["rust", "crate", "std", ""]),
    }
}

pub(crate) fn file_id(path: &str) -> Id {
    Id::of(&["rust", "file", path])
}

impl Emitter<'_> {
    /// The node of a definition. One of a dependency is noted, so that it is emitted.
    pub fn id_of(&mut self, id: DefId) -> Option<Id> {
        if self.world.is_member(id) {
            return self.names.own(defining_function(self.world, id).unwrap_or(id))?.id;
        }
        match self.world.def(id).kind {
            DefKind::Module => None,
            // A use of a dependency's variant counts as one of its enum, besides leading to the variant.
            DefKind::Variant => self.id_of(self.world.parent(id)),
            _ => Some(self.extern_id(id)),
        }
    }

    /// The node that a call leads to.
    pub fn callee_id(&mut self, id: DefId, is_settled: bool) -> Option<Id> {
        if !is_settled {
            return self.id_of(id);
        }
        self.out.settled.push(id);
        Some(settled_id(self.extern_name(id)))
    }

    /// The node of a dependency's variant; none for any other definition.
    pub fn extern_variant_id(&mut self, id: DefId) -> Option<Id> {
        (!self.world.is_member(id) && self.world.def(id).kind == DefKind::Variant).then(|| self.extern_id(id))
    }

    /// What a use that leads nowhere stands for; `""` if that is just the name as written.
    pub fn sought_name(&mut self, sought: &Sought, written: &str) -> String {
        let start = sought.start.map(|start| match start.index {
            0 if self.world.is_std(start) && start.unit.0 <= World::STD.0 => "std".into(),
            0 if !self.world.is_member(start) => self.world.info(start.unit).name.as_str().into(),
            _ => self.qname(start),
        });
        let names = start.as_deref().into_iter().chain(sought.names.iter().map(|name| name.as_str()));
        Some(Vec::from_iter(names).join("::")).filter(|name| name != written).unwrap_or_default()
    }

    /// The node of a field; for a dependency's, that of its type.
    pub fn field_id(&mut self, owner: DefId, position: usize) -> Option<Id> {
        let node = self.id_of(owner)?;
        let fields = &self.world.def(owner).signature.inputs;
        let twins = fields[..position].iter().filter(|field| field.name == fields[position].name).count();
        Some(if self.world.is_member(owner) {
            node.child(&["field", &fields[position].name, &twins.to_string()])
        } else {
            node
        })
    }

    pub fn qname(&mut self, id: DefId) -> Arc<str> {
        self.names.qname(&mut self.types, id)
    }

    /// The paths that the workspace's libraries give to a definition, each with its library.
    pub(super) fn exported(&mut self, id: DefId) -> Vec<(UnitId, &str)> {
        let Some(def) = self.world.stable(id) else { return Vec::new() };
        self.out.exported.push(def);
        self.names.exported(def).map(|(unit, path)| (unit, &*path.text)).collect()
    }

    fn extern_id(&mut self, id: DefId) -> Id {
        self.out.externs.push(id);
        self.extern_name(id)
    }

    fn extern_name(&mut self, id: DefId) -> Id {
        let (names, types) = (self.names, &mut self.types);
        types.resolver.note(id.unit, Question::Whole);
        let name = || extern_item_id(&names.qname(types, id), item_kind(names.world, id));
        *self.extern_ids.entry(id).or_insert_with(name)
    }
}

/// A procedural macro of the workspace is no item of its own. It is declared right after its function.
fn defining_function(world: &World<'_>, id: DefId) -> Option<DefId> {
    let def = world.def(id);
    (def.kind == DefKind::Macro && def.source.is_none()).then(|| id.sibling(id.index - 1))
}
