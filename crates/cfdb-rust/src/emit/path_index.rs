//! Every public path of a crate, whether the workspace uses it or not.

use cfdb_core::paths::{CratePaths, Entry, Scope};
use rustc_hash::FxHashSet;

use super::Emitter;
use crate::model::{DefId, DefKind, UnitId, World, builtin};
use crate::names::item_kind;
use crate::resolve::{Exports, Namespace, Resolver};

/// A crate with more definitions than this is generated, as bindings to an operating system are. To list the
/// methods that each of its types has from traits would take gigabytes, so those scopes are left open.
const GENERATED_CRATE: usize = 100_000;

impl Emitter<'_> {
    /// The paths below a root, which is the name of these units or of a primitive type.
    pub fn crate_paths(&mut self, root: &str, units: &[UnitId]) -> CratePaths {
        let (world, mut paths) = (self.world, CratePaths::default());
        units.iter().for_each(|&unit| self.index_unit(unit, &mut paths));
        for primitive in builtin::all().filter(|&id| world.def(id).name == root) {
            self.members(primitive).into_iter().for_each(|scope| merge(&mut paths, root.to_owned(), scope));
        }
        paths
    }

    fn index_unit(&mut self, unit: UnitId, paths: &mut CratePaths) {
        let mut seen = FxHashSet::default();
        for module in &Exports::of(&mut Resolver::new(self.world), unit).modules {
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
        let lists_traits = self.world.unit(id.unit).defs.len() <= GENERATED_CRATE || self.world.is_member(id);
        scope.is_open |= !lists_traits;
        let mut sources = vec![holder];
        for id in self.types.impls_of(holder) {
            let implemented = self.types.implemented_trait(id);
            scope.is_open |= implemented.is_none() && self.is_available_derive(id);
            let is_own = self.world.is_member(id) || self.world.def(id).signature.paths.is_empty();
            let listed = implemented.filter(|of| lists_traits && !sources.contains(of));
            sources.extend(is_own.then_some(id).into_iter().chain(listed));
        }
        // These come from blanket impls.
        let blanket =
            [["string", "ToString"], ["borrow", "ToOwned"], ["convert", "Into"], ["convert", "TryInto"]];
        sources.extend(
            blanket
                .iter()
                .filter(|_| lists_traits && def.kind != DefKind::Trait)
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
