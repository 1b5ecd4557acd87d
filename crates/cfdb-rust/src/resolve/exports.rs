//! The paths by which other crates can name a crate's items.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashSet;

use super::hub::Wanted;
use super::scope::Globbed;
use super::{Found, Namespace, Resolver};
use crate::model::lookups::Question;
use crate::model::{DefId, DefKind, UnitId, builtin};
use crate::syntax::Name;

#[derive(Default)]
pub(crate) struct Exports {
    /// The best comes first: not hidden, then shortest, then alphabetically.
    paths: BTreeMap<DefId, Vec<Rank>>,
    pub modules: Vec<ExportedModule>,
}

pub(crate) struct ExportedModule {
    pub def: DefId,
    pub names: Vec<(Name, DefId)>,
    /// What it re-exports from crates that are not in the build, such as optional dependencies.
    pub absent: Vec<Name>,
    /// It may export more than these.
    pub is_open: bool,
}

/// Whether a path is hidden, its length, and the path.
type Rank = (bool, usize, String);

impl Exports {
    pub fn of(resolver: &mut Resolver<'_>, unit: UnitId) -> Self {
        let (mut exports, world) = (Self::default(), resolver.world);
        let root = DefId::root(unit);
        let is_std = world.is_std(root);
        let rank = (false, 1, world.info(unit).name.to_string());
        exports.paths.insert(root, vec![rank.clone()]);
        let (mut modules, mut seen) = (vec![root], FxHashSet::default());
        let mut queue = BinaryHeap::from([Reverse((rank, 0))]);
        while let Some(Reverse(((is_hidden, length, prefix), at))) = queue.pop() {
            let module = modules[at];
            if !seen.insert(module) {
                continue;
            }
            let (names, absent, is_open) = resolver.public_names(module);
            for (name, found) in &names {
                // Asking what a crate's root is would read that crate.
                let def = (found.def.index > 0).then(|| world.def(found.def));
                let is_module = def.is_none_or(|def| def.kind == DefKind::Module);
                let is_shunned = def.is_some_and(|def| def.is_hidden || def.deprecation.is_some())
                    || name.starts_with("__")
                    || (is_std && name == "prelude");
                let is_hidden = is_hidden || found.is_hidden || (is_module && is_shunned);
                let rank = (is_hidden, length + 1, format!("{prefix}::{name}"));
                let is_own = found.def.unit == unit;
                if is_module && (is_own || (world.is_std(found.def) == is_std && !is_hidden)) {
                    queue.push(Reverse((rank.clone(), modules.len())));
                    modules.push(found.def);
                }
                exports.paths.entry(found.def).or_default().push(rank);
            }
            let names = names.into_iter().map(|(name, found)| (name, found.def)).collect();
            exports.modules.push(ExportedModule { def: module, names, absent, is_open });
        }
        exports.paths.values_mut().for_each(|paths| paths.sort());
        exports
    }

    /// Each definition with each of its paths, the best first, and whether that is hidden.
    pub fn into_paths(self) -> impl Iterator<Item = (DefId, bool, String)> {
        self.paths.into_iter().flat_map(|(def, paths)| {
            paths.into_iter().map(move |(is_hidden, _, path)| (def, is_hidden, path))
        })
    }
}

impl Resolver<'_> {
    /// What a module exports, what it would with more crates in the build, and whether there may be more.
    fn public_names(&mut self, module: DefId) -> (Vec<(Name, Found)>, Vec<Name>, bool) {
        let (mut exported, mut dangling, mut is_open) = (Vec::new(), Vec::new(), false);
        let (mut seen, mut shadowed) = (FxHashSet::default(), FxHashSet::default());
        self.each_scope(
            Globbed::start(module, Some(builtin::OUTSIDE)),
            Wanted::Everything,
            |resolver, from| {
                resolver.note_in(from.module, Question::Public);
                let Some(scope) = &resolver.def(from.module).scope else { return false };
                let bindings = scope
                    .names
                    .iter()
                    .flat_map(|(name, twins)| twins.iter().map(move |&index| (name, index)));
                for (name, index) in bindings.filter(|(name, _)| *name != "_") {
                    let id = from.module.sibling(index);
                    if !resolver.can_import(id, from) {
                        continue;
                    }
                    let mut is_found = false;
                    for namespace in Namespace::ALL {
                        resolver.search.steps = 0;
                        for found in resolver.binding(id, namespace).found {
                            is_found = true;
                            if from.module == module {
                                shadowed
                                    .extend(resolver.def(id).cfg.is_always().then_some((name, namespace)));
                            } else if shadowed.contains(&(name, namespace)) {
                                continue;
                            }
                            if seen.insert((name, found.def)) {
                                exported.push((
                                    name.clone(),
                                    Found { is_hidden: found.is_hidden || from.is_hidden, ..found },
                                ));
                            }
                        }
                    }
                    dangling.extend((!is_found).then_some(id));
                }
                is_open |= scope.is_open;
                for glob in scope.globs.iter().map(|&index| from.module.sibling(index)) {
                    resolver.search.steps = 0;
                    is_open |=
                        resolver.can_import(glob, from) && resolver.glob_targets(glob).found.is_empty();
                }
                true
            },
        );
        let (unread, absent): (Vec<DefId>, Vec<DefId>) =
            dangling.into_iter().partition(|&import| self.sought_by_import(import).start.is_some());
        let absent = absent.into_iter().map(|import| self.def(import).name.clone()).collect();
        (exported, absent, is_open || !unread.is_empty())
    }
}
