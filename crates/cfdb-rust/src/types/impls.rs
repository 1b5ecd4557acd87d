//! Finds impls by type and by trait, and traits by the name of a method.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Ty, Types};
use crate::model::{DefId, DefKind, Origin, UnitId, World, builtin};
use crate::syntax::Name;

/// An impl, with `Self` and then its trait's arguments.
pub(crate) struct Header {
    pub def: DefId,
    pub args: Rc<[Ty]>,
}

/// Impls by the head of their type; under `None` those that fit many.
type ByHead = FxHashMap<Option<DefId>, Vec<Rc<Header>>>;

/// The items of a type's inherent impls, by name.
type Items = FxHashMap<Name, Vec<(DefId, Rc<Header>)>>;

/// For the name of a method or a constant: the traits in scope that have it, each with its imports.
type InScope = FxHashMap<Name, Vec<(DefId, Rc<[DefId]>)>>;

#[derive(Default)]
pub(super) struct Index {
    /// Resolving the trait of every impl would read crates that nothing else needs, so impls are
    /// first sorted by the name that their trait is written with; `""` for none.
    by_name: FxHashMap<UnitId, FxHashMap<Name, Vec<DefId>>>,
    by_trait: FxHashMap<(UnitId, Option<DefId>), Rc<ByHead>>,
    inherent: FxHashMap<(UnitId, DefId), Items>,
    by_type: FxHashMap<UnitId, FxHashMap<Option<DefId>, Vec<DefId>>>,
    in_scope: FxHashMap<DefId, Rc<InScope>>,
    /// For a target: itself, and the workspace's libraries that it depends on, however indirectly.
    seen_from: FxHashMap<UnitId, Rc<[UnitId]>>,
}

impl Types<'_> {
    /// The items of this name in the inherent impls of a type, seen from `module`.
    pub fn inherent(&mut self, head: DefId, name: &str, module: DefId) -> Vec<(DefId, Rc<Header>)> {
        let (world, mut units, mut found) = (self.world, Vec::new(), Vec::new());
        self.add_home(head, &mut units);
        self.add_blocks(module, &mut units);
        for unit in units {
            if !self.impls.inherent.contains_key(&(unit, head)) {
                let mut items = Items::default();
                for header in self.impls_in(unit, None).get(&Some(head)).into_iter().flatten() {
                    for (id, def) in world.children(header.def).filter(|(_, def)| def.kind != DefKind::Alias)
                    {
                        items.entry(def.name.clone()).or_default().push((id, Rc::clone(header)));
                    }
                }
                self.impls.inherent.insert((unit, head), items);
            }
            // cfdb:allow(no-random-order) it is an `Option`
            found.extend(self.impls.inherent[&(unit, head)].get(name).into_iter().flatten().cloned());
        }
        found
    }

    /// The impls of a trait that could apply to these arguments. By the orphan rule, they are in
    /// the trait's crate or in that of a type among them.
    pub fn trait_impls(
        &mut self,
        of: DefId,
        heads: &[Option<DefId>],
        args: &[Ty],
        module: DefId,
    ) -> Vec<Rc<Header>> {
        let mut units = Vec::new();
        self.add_home(of, &mut units);
        for mut ty in args {
            while let Some(head) = ty.head() {
                self.add_home(head, &mut units);
                let is_transparent =
                    ty.referent().is_some() || head == self.lang.boxed || self.world.def(head).name == "Pin";
                match ty {
                    Ty::App(_, inner) if is_transparent && !inner.is_empty() => ty = &inner[0],
                    _ => break,
                }
            }
        }
        self.add_blocks(module, &mut units);
        let mut found = Vec::new();
        for unit in units {
            let impls = self.impls_in(unit, Some(of));
            found.extend(heads.iter().filter_map(|head| impls.get(head)).flatten().cloned());
        }
        found
    }

    /// The workspace's impls of a trait that code in `module` can use; with `head`, those that could be for that type.
    pub fn workspace_impls(&mut self, of: DefId, head: Option<DefId>, module: DefId) -> Vec<Rc<Header>> {
        let (world, host) = (self.world, self.world.info(module.unit).host);
        let seen = self.impls.seen_from.entry(host).or_insert_with(|| members_below(world, host));
        let (mut units, mut found) = (seen.to_vec(), Vec::new());
        self.add_blocks(module, &mut units);
        for unit in units {
            let impls = self.impls_in(unit, Some(of));
            match head {
                Some(_) => {
                    found.extend([head, None].iter().filter_map(|it| impls.get(it)).flatten().cloned())
                }
                None => found.extend(impls.values().flatten().cloned()),
            }
        }
        found
    }

    /// The items of this name in the traits that are in scope, each with the imports that bring it.
    pub fn trait_items(&mut self, name: &str, module: DefId) -> Vec<(DefId, Rc<[DefId]>)> {
        let mut scopes = vec![module];
        while let Some(&inner) = scopes.last().filter(|&&scope| self.world.def(scope).kind == DefKind::Block)
        {
            scopes.push(self.resolver.outer(inner).unwrap_or(builtin::OUTSIDE));
        }
        scopes.extend(self.resolver.prelude(self.world.info(module.unit).host));
        let mut found: Vec<(DefId, Rc<[DefId]>)> = Vec::new();
        for scope in scopes {
            for (item, via) in self.in_scope(scope).get(name).into_iter().flatten() {
                if !found.iter().any(|(known, _)| known == item) {
                    found.push((*item, Rc::clone(via)));
                }
            }
        }
        found
    }

    /// Every impl for a type that stands in the type's own crate, the inherent ones first.
    pub fn impls_of(&mut self, head: DefId) -> Vec<DefId> {
        let (world, mut units, mut found) = (self.world, Vec::new(), Vec::new());
        self.add_home(head, &mut units);
        for unit in units {
            if !self.impls.by_type.contains_key(&unit) {
                let mut by_type = FxHashMap::<Option<DefId>, Vec<DefId>>::default();
                for (id, _) in world
                    .defs(unit)
                    .filter(|(_, def)| def.kind == DefKind::Impl && !def.signature.is_negative)
                {
                    by_type.entry(self.type_of(id).head()).or_default().push(id);
                }
                self.impls.by_type.insert(unit, by_type);
            }
            found.extend(self.impls.by_type[&unit].get(&Some(head)).into_iter().flatten());
        }
        found.sort_by_key(|&id| world.def(id).signature.paths.len());
        found
    }

    /// A unit's impls of a trait, or its inherent ones.
    fn impls_in(&mut self, unit: UnitId, of: Option<DefId>) -> Rc<ByHead> {
        if let Some(known) = self.impls.by_trait.get(&(unit, of)) {
            return Rc::clone(known);
        }
        let world = self.world;
        let by_name = self.impls.by_name.entry(unit).or_insert_with(|| impls_by_name(world, unit));
        let named = by_name.get(of.map_or("", |of| &world.def(of).name)).cloned().unwrap_or_default();
        let mut by_head = ByHead::default();
        for def in named {
            if self.implemented_trait(def) != of {
                continue;
            }
            let (self_type, env) = (self.type_of(def), self.env(def));
            let args =
                match (of, world.def(def).signature.paths.first().and_then(|path| path.segments.last())) {
                    (Some(of), Some(last)) => self.arguments(env, of, vec![self_type.clone()], last, false),
                    _ => [self_type.clone()].into(),
                };
            if self_type != Ty::Unknown {
                by_head.entry(self_type.head()).or_default().push(Rc::new(Header { def, args }));
            }
        }
        Rc::clone(self.impls.by_trait.entry((unit, of)).or_insert(by_head.into()))
    }

    fn in_scope(&mut self, scope: DefId) -> Rc<InScope> {
        if let Some(known) = self.impls.in_scope.get(&scope) {
            return Rc::clone(known);
        }
        let mut items = InScope::default();
        for (def, via) in self.resolver.traits_in(scope) {
            let via: Rc<[DefId]> = via.into();
            for (id, item) in self.world.children(def).filter(|(_, item)| item.kind != DefKind::Alias) {
                items.entry(item.name.clone()).or_default().push((id, Rc::clone(&via)));
            }
        }
        Rc::clone(self.impls.in_scope.entry(scope).or_insert(items.into()))
    }

    fn add_home(&self, def: DefId, units: &mut Vec<UnitId>) {
        let info = self.world.info(def.unit);
        let homes = match info.origin {
            Origin::Std => [World::CORE, World::ALLOC, World::STD, def.unit],
            _ => [def.unit, info.host, info.host, info.host],
        };
        for unit in homes {
            if unit != builtin::UNIT && !units.contains(&unit) {
                units.push(unit);
            }
        }
    }

    /// An impl inside a block is seen from that block, and wherever the block's own types go.
    fn add_blocks(&self, module: DefId, units: &mut Vec<UnitId>) {
        let mut unit = module.unit;
        while let Some((outer, _)) = self.world.info(unit).within {
            units.extend(Some(unit).filter(|unit| !units.contains(unit)));
            unit = outer.unit;
        }
    }
}

fn members_below(world: &World<'_>, target: UnitId) -> Rc<[UnitId]> {
    let (mut units, mut next) = (vec![target], 0);
    while let Some(&unit) = units.get(next) {
        next += 1;
        for dependency in &world.info(unit).externs {
            if world.info(dependency.unit).origin == Origin::Member && !units.contains(&dependency.unit) {
                units.push(dependency.unit);
            }
        }
    }
    units.into()
}

fn impls_by_name(world: &World<'_>, unit: UnitId) -> FxHashMap<Name, Vec<DefId>> {
    let renames = world
        .defs(unit)
        .filter(|(_, def)| def.kind == DefKind::Import && def.name != def.signature.paths[0].name());
    let mut originals = FxHashMap::<&str, Vec<&str>>::default();
    for (_, import) in renames {
        originals.entry(&import.name).or_default().push(import.signature.paths[0].name());
    }
    let mut by_name = FxHashMap::<Name, Vec<DefId>>::default();
    for (id, def) in
        world.defs(unit).filter(|(_, def)| def.kind == DefKind::Impl && !def.signature.is_negative)
    {
        let written = def.signature.paths.first().map_or("", |path| path.name());
        for name in originals.get(written).into_iter().flatten().chain([&written]) {
            let impls = by_name.entry(Name::new(name)).or_default();
            if impls.last() != Some(&id) {
                impls.push(id);
            }
        }
    }
    by_name
}
