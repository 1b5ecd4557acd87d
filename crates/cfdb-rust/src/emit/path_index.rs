//! Every public path of the crates that are asked for, whether the workspace uses it or not.

use std::collections::BTreeMap;

use cfdb_core::paths::{CratePaths, Entry, PathIndex, Scope};
use rustc_hash::FxHashSet;

use super::Emitter;
use super::names::item_kind;
use super::reuse::Reuse;
use crate::cache;
use crate::model::{DefId, DefKind, UnitId, World, builtin};
use crate::resolve::Namespace;

impl Emitter<'_> {
    pub(super) fn path_index(&mut self, reuse: &Reuse<'_>) -> PathIndex {
        let world = self.world;
        let mut roots = BTreeMap::<&str, Vec<UnitId>>::new();
        let direct =
            world.members().flat_map(|unit| world.info(unit).externs.iter().map(|it| it.unit).chain([unit]));
        // A crate further down can be a root too, as items are named after the crate that defines them.
        let indirect = world.targets().map(|info| info.host).filter(|&unit| unit != builtin::UNIT);
        let direct: FxHashSet<UnitId> = direct.collect();
        indirect.for_each(|unit| roots.entry(&world.info(unit).name).or_default().push(unit));
        // A primitive's methods go by its name, as in `str::len`.
        for name in builtin::all().map(|id| &world.def(id).name) {
            roots.entry(name).or_default();
        }
        let mut index =
            PathIndex { roots: roots.keys().map(|&name| name.to_owned()).collect(), ..PathIndex::default() };
        for (name, units) in roots {
            let is_wanted = self.request.path_roots.map_or_else(
                || units.is_empty() || units.iter().any(|unit| direct.contains(unit)),
                |wanted| wanted.contains(name),
            );
            if is_wanted {
                // The standard library's paths are the same for every workspace.
                let shared = self
                    .request
                    .shared_cache
                    .filter(|_| units.iter().all(|&unit| world.is_std(DefId::root(unit))));
                let entry = format!("paths-{name}");
                let json: Option<String> =
                    shared.map_or_else(|| reuse.load(&entry, &[]), |shared| cache::load(shared, &entry));
                let paths = json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_else(|| {
                    let mut paths = CratePaths::default();
                    units.into_iter().for_each(|unit| self.index_unit(unit, &mut paths));
                    for primitive in builtin::all().filter(|&id| world.def(id).name == name) {
                        self.members(primitive)
                            .into_iter()
                            .for_each(|scope| merge(&mut paths, name.to_owned(), scope));
                    }
                    let json = serde_json::to_string(&paths).unwrap_or_default();
                    shared.map_or_else(
                        || reuse.store(&entry, &[], &json),
                        |shared| cache::store(shared, &entry, &json),
                    );
                    paths
                });
                index.crates.insert(name.to_owned(), paths);
            }
        }
        index
    }

    fn index_unit(&mut self, unit: UnitId, paths: &mut CratePaths) {
        let mut seen = FxHashSet::default();
        for module in &self.names.exports(unit).modules {
            let mut scope = Scope { is_open: module.is_open, ..Scope::default() };
            let mut holders = Vec::new();
            for (name, def) in &module.names {
                let entry = self.entry(*def);
                holders.extend((def.index > 0 && seen.insert(*def)).then(|| (*def, entry.qname.clone())));
                add(&mut scope, name, entry);
            }
            let key = if module.def == DefId::root(unit) {
                self.world.info(unit).name.to_string()
            } else {
                self.entry(module.def).qname
            };
            // What is re-exported from a crate that is not in the build has a name, and nothing more is known.
            for name in &module.absent {
                let entry =
                    Entry { qname: format!("{key}::{name}"), kind: "Module".to_owned(), ..Entry::default() };
                scope.names.entry(name.to_string()).or_insert(vec![entry]);
            }
            merge(paths, key, scope);
            for (def, qname) in holders {
                self.members(def).into_iter().for_each(|scope| merge(paths, qname.clone(), scope));
            }
        }
        // A module of another crate that was not entered may hold anything.
        let modules = paths
            .scopes
            .values()
            .flat_map(|scope| scope.names.values())
            .flatten()
            .filter(|entry| entry.kind == "Module");
        for qname in modules.map(|entry| entry.qname.clone()).collect::<Vec<_>>() {
            paths.scopes.entry(qname).or_insert(Scope { is_open: true, ..Scope::default() });
        }
    }

    /// What can follow a type, an alias or a trait in a path.
    fn members(&mut self, id: DefId) -> Option<Scope> {
        let def = self.world.def(id);
        let holder = match def.kind {
            DefKind::Alias if self.world.is_std(id) => None,
            DefKind::Alias => self.types.type_of(id).head(),
            DefKind::Struct | DefKind::Enum | DefKind::Union | DefKind::Trait | DefKind::Primitive => {
                Some(id)
            }
            _ => return None,
        };
        let Some(holder) = holder else { return Some(Scope { is_open: true, ..Scope::default() }) };
        let is_open =
            self.world.def(self.world.module(holder)).scope.as_ref().is_some_and(|scope| scope.is_open);
        let mut scope = Scope { is_open: is_open && !self.world.is_std(holder), ..Scope::default() };
        let mut sources = vec![holder];
        for id in self.types.impls_of(holder) {
            let implemented = self.types.implemented_trait(id);
            scope.is_open |= implemented.is_none() && self.is_available_derive(id);
            let is_own = self.world.is_member(id) || self.world.def(id).signature.paths.is_empty();
            let listed = implemented.filter(|of| !sources.contains(of));
            sources.extend(is_own.then_some(id).into_iter().chain(listed));
        }
        // These come from blanket impls.
        let blanket =
            [["string", "ToString"], ["borrow", "ToOwned"], ["convert", "Into"], ["convert", "TryInto"]];
        sources.extend(
            blanket
                .iter()
                .filter(|_| def.kind != DefKind::Trait)
                .filter_map(|path| self.types.resolver.std_item(path)),
        );
        for (member, def) in sources.into_iter().flat_map(|source| self.world.children(source)) {
            let parent = self.world.parent(member);
            let is_inherited = parent != holder && self.world.def(parent).kind == DefKind::Trait;
            if !is_inherited || !(def.is_hidden || scope.names.contains_key(&*def.name)) {
                add(&mut scope, &def.name, self.entry(member));
            }
        }
        Some(scope)
    }

    /// A derive that is not a trait, such as a builder's, may write any method, if its crate is in the build.
    fn is_available_derive(&mut self, id: DefId) -> bool {
        let def = self.world.def(id);
        let path = def.signature.paths.first().filter(|_| def.derive.is_some() && !self.world.is_std(id));
        path.is_some_and(|path| {
            let found = self.types.resolver.path(self.world.module(id), path, Namespace::Macro);
            found.consumed == path.segments.len() || self.world.is_member(id)
        })
    }

    fn entry(&mut self, id: DefId) -> Entry {
        if id.index == 0 {
            let name = if id.unit.0 <= World::STD.0 { "std" } else { &self.world.info(id.unit).name };
            return Entry { qname: name.to_owned(), kind: "Module".to_owned(), ..Entry::default() };
        }
        let def = self.world.def(id);
        let count = if def.kind == DefKind::Fn {
            def.signature.inputs.len() - usize::from(def.signature.has_self)
        } else {
            0
        };
        Entry {
            qname: self.qname(id).to_string(),
            kind: item_kind(self.world, id).to_owned(),
            has_self: def.signature.has_self,
            param_count: count as u32,
        }
    }
}

fn add(scope: &mut Scope, name: &str, entry: Entry) {
    let entries = scope.names.entry(name.to_owned()).or_default();
    if !entries.contains(&entry) {
        entries.push(entry);
    }
}

fn merge(paths: &mut CratePaths, qname: String, scope: Scope) {
    let Some(known) = paths.scopes.get_mut(&qname) else { return drop(paths.scopes.insert(qname, scope)) };
    known.is_open |= scope.is_open;
    for (name, entries) in scope.names {
        entries.into_iter().for_each(|entry| add(known, &name, entry));
    }
}
