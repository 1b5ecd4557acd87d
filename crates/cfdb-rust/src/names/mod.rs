//! The qnames, ids and public paths of definitions.

mod kinds;
mod paths;
mod table;

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use cfdb_core::Id;
use cfdb_extract::Ordinals;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use self::kinds::{holder, impl_name, implementor, item_kind, spelling};
use self::paths::{PublicPath, PublicPaths};
use self::table::Table;
use crate::cargo::TargetKind;
use crate::model::lookups::{Fingerprints, Lookup, Question, digest};
use crate::model::{DefId, DefKind, DefRef, Origin, UnitId, World, builtin};
use crate::types::{Catalog, Types};
use crate::units::Units;

/// Shared by all threads.
pub(crate) struct Names<'a> {
    pub world: &'a World<'a>,
    pub units: &'a Units,
    targets: Vec<Target>,
    blocks: RwLock<FxHashMap<UnitId, Arc<[Named]>>>,
    /// For each definition, the workspace's libraries that give it a public path.
    exporters: FxHashMap<DefRef, Vec<UnitId>>,
}

struct Target {
    package: Arc<str>,
    table: OnceLock<Table>,
    paths: OnceLock<PublicPaths>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Named {
    pub qname: Arc<str>,
    /// None for what is not a node.
    pub id: Option<Id>,
}

pub(crate) fn extern_item_id(qname: &str, kind: &str) -> Id {
    Id::of(&["rust", "extern", qname, kind])
}

/// The second node of a dependency's trait method: for the calls that cannot lead to an impl in the workspace.
/// It has no `DISPATCHES_TO` edges.
pub(crate) fn settled_id(method: Id) -> Id {
    method.child(&["settled"])
}

impl<'a> Names<'a> {
    /// Brings those of the members up to date, using every thread of the current pool.
    pub fn new(world: &'a World<'a>, units: &'a Units) -> Self {
        let target = |unit| Target {
            package: world.package_name(unit).into(),
            table: OnceLock::new(),
            paths: OnceLock::new(),
        };
        let targets = world.targets().map(|info| target(info.host)).collect();
        let names =
            Self { world, units, targets, blocks: RwLock::default(), exporters: FxHashMap::default() };
        let libraries =
            Vec::from_iter(world.members().filter(|&unit| world.info(unit).kind == TargetKind::Lib));
        rayon::join(
            || Vec::from_iter(world.members()).into_par_iter().for_each(|unit| _ = names.table(unit)),
            || libraries.par_iter().for_each(|&unit| _ = names.public_paths(unit)),
        );
        let mut exporters = FxHashMap::<DefRef, Vec<UnitId>>::default();
        for unit in libraries {
            names
                .public_paths(unit)
                .definitions()
                .for_each(|def| exporters.entry(def).or_default().push(unit));
        }
        Self { exporters, ..names }
    }

    pub fn package(&self, unit: UnitId) -> &Arc<str> {
        &self.targets[self.world.info(unit).host.0 as usize].package
    }

    pub fn public_paths(&self, unit: UnitId) -> &PublicPaths {
        self.targets[unit.0 as usize].paths.get_or_init(|| PublicPaths::of(self.world, self.units, unit))
    }

    /// The paths that the workspace's libraries give to a definition.
    pub fn exported(&self, def: DefRef) -> impl Iterator<Item = (UnitId, &PublicPath)> {
        let libraries = self.exporters.get(&def).map_or(&[][..], Vec::as_slice).iter();
        libraries.flat_map(move |&unit| self.public_paths(unit).get(Some(def)).map(move |path| (unit, path)))
    }

    pub fn exported_digest(&self, defs: &[DefRef]) -> u64 {
        digest(Vec::from_iter(defs.iter().flat_map(|&def| self.exported(def).map(move |path| (def, path)))))
    }

    /// Covers the paths that the workspace's libraries give to definitions outside it.
    pub fn reexports_digest(&self) -> u64 {
        let libraries = self.world.members().filter(|&unit| self.world.info(unit).kind == TargetKind::Lib);
        let defs = libraries.flat_map(|unit| self.public_paths(unit).definitions());
        self.exported_digest(&Vec::from_iter(
            defs.filter(|def| self.world.info(def.unit).origin != Origin::Member),
        ))
    }

    /// The answers that a job's look-ups in a unit are checked against.
    pub fn fingerprints(&self, unit: UnitId) -> &Fingerprints {
        match self.world.info(unit).origin {
            Origin::Member => &self.table(unit).record.fingerprints,
            _ => self.units.declared(self.world, unit),
        }
    }

    /// A workspace definition's name; none in a block that only looked like code.
    pub fn own(&self, id: DefId) -> Option<Named> {
        if self.world.info(id.unit).within.is_none() {
            return Some(self.table(id.unit).named(self, id.unit)[id.index as usize].clone());
        }
        let blocks = self.blocks.read().unwrap_or_else(PoisonError::into_inner);
        Some(blocks.get(&id.unit)?[id.index as usize].clone())
    }

    pub fn qname(&self, types: &mut Types<'_>, id: DefId) -> Arc<str> {
        match self.world.is_member(id) {
            true => self.own(id).map(|named| named.qname).unwrap_or_default(),
            false => self.external(types, id).into(),
        }
    }

    /// Names the items of a block, among all that are local to the item with the id `owner`.
    pub fn add_block(&self, types: &mut Types<'_>, unit: UnitId, owner: Id, ordinals: &mut Ordinals) {
        let named = self.name_all(types, unit, owner, ordinals).into();
        self.blocks.write().unwrap_or_else(PoisonError::into_inner).insert(unit, named);
    }

    /// A dependency's item goes by its shortest public path, and failing that by its definition path.
    fn external(&self, types: &mut Types<'_>, id: DefId) -> String {
        types.resolver.note(id.unit, Question::Whole);
        let (def, parent) = (self.world.def(id), self.world.parent(id));
        if id.unit == builtin::UNIT {
            return def.name.to_string();
        }
        if let Some(holder) = holder(types, id).filter(|&holder| holder != id) {
            return format!("{}::{}", self.external(types, holder), def.name);
        }
        let is_std = self.world.is_std(id) && id.unit.0 <= World::STD.0;
        let home = if is_std { World::STD } else { id.unit };
        let best = |unit| self.public_paths(unit).get(self.world.stable(id)).next().map(|path| &*path.text);
        let path = best(home).or_else(|| best(id.unit));
        let path =
            path.map_or_else(|| format!("{}::{}", self.definition_path(parent), def.name), str::to_owned);
        match path.split_once("::") {
            Some((_, rest)) if is_std => format!("std::{rest}"),
            _ => path,
        }
    }

    /// The names of the modules down to a definition, and its own.
    pub fn definition_path(&self, id: DefId) -> String {
        let def = self.world.def(id);
        match (id.index, def.kind) {
            (0, _) => def.name.to_string(),
            (_, DefKind::Block | DefKind::Impl) => self.definition_path(self.world.parent(id)),
            _ => format!("{}::{}", self.definition_path(self.world.parent(id)), def.name),
        }
    }

    /// An item of a vendored library has the qname under which its users know it, so that one ban covers all calls.
    fn vendored_path(&self, id: DefId) -> Option<String> {
        let is_item = self.world.is_vendored(id)
            && !matches!(self.world.def(id).kind, DefKind::Module | DefKind::Variant);
        let def = is_item.then(|| self.world.stable(id))??;
        Some(self.public_paths(id.unit).get(Some(def)).next()?.text.to_string())
    }

    fn table(&self, unit: UnitId) -> &Table {
        self.targets[unit.0 as usize].table.get_or_init(|| Table::new(self, unit))
    }

    fn root_id(&self, unit: UnitId) -> Id {
        let info = self.world.info(unit);
        Id::of(&["rust", self.package(unit), info.kind.name(), &info.name])
    }

    fn name_all(&self, types: &mut Types<'_>, unit: UnitId, root: Id, ordinals: &mut Ordinals) -> Vec<Named> {
        let within = self.world.info(unit).within;
        let prefix = within.and_then(|(_, owner)| self.own(owner)).map(|owner| owner.qname);
        // The type of an impl may be declared after it, or in the target around a block.
        let plain = |id: DefId| match &prefix {
            Some(prefix) if id.unit == unit => format!(
                "{prefix}{}",
                &self.definition_path(id)[self.world.def(DefId::root(unit)).name.len()..]
            ),
            Some(_) if self.world.is_member(id) => {
                self.own(id).map(|named| named.qname.to_string()).unwrap_or_default()
            }
            _ => self.vendored_path(id).unwrap_or_else(|| self.definition_path(id)),
        };
        let mut all: Vec<Named> = Vec::new();
        for (id, def) in self.world.defs(unit) {
            let parent = all.get(def.parent as usize).cloned();
            let around = parent.as_ref().map_or("", |parent| &parent.qname);
            let in_impl = id.index > 0 && self.world.def(id.sibling(def.parent)).kind == DefKind::Impl;
            let qname = match def.kind {
                DefKind::Module | DefKind::Block => plain(id),
                DefKind::Impl => format!("{around}::{}", impl_name(def)),
                DefKind::Invocation => format!("{around}::{}!", def.name),
                _ if in_impl && self.world.def(id.sibling(def.parent)).signature.paths.is_empty() => {
                    format!("{}::{}", holder(types, id).map_or_else(|| around.to_owned(), &plain), def.name)
                }
                _ => self.vendored_path(id).unwrap_or_else(|| format!("{around}::{}", def.name)),
            };
            let is_foreign = def.source.as_ref().is_some_and(|source| source.place.is_foreign);
            let is_node = match def.kind {
                DefKind::Block => false,
                DefKind::Invocation => {
                    def.source.as_ref().is_some_and(|it| it.is_opaque || it.place.expansion == 0)
                }
                DefKind::Impl if def.derive.is_some() => {
                    def.signature.paths.is_empty() || types.implemented_trait(id).is_some()
                }
                DefKind::Fn if def.derive.is_some() => parent.is_some_and(|parent| parent.id.is_some()),
                DefKind::Import | DefKind::Glob | DefKind::ExternCrate => !is_foreign,
                // What a dependency's macro declares inside a body is its own business.
                _ if within.is_some() => {
                    !is_foreign && (def.parent == 0 || parent.is_some_and(|parent| parent.id.is_some()))
                }
                _ => def.source.is_some() || id.index == 0,
            };
            let path =
                def.signature.paths.first().filter(|_| matches!(def.kind, DefKind::Import | DefKind::Glob));
            let parts = [
                &*qname,
                item_kind(self.world, id),
                &def.cfg.text(),
                &path.map(spelling).unwrap_or_default(),
            ];
            all.push(Named { id: is_node.then(|| ordinals.next(root, &parts)), qname: qname.into() });
        }
        all
    }
}

impl Catalog for Names<'_> {
    fn may_answer(&self, lookup: Lookup) -> bool {
        self.fingerprints(lookup.unit).get(lookup.key) != 0
    }
}
