//! Finds impls by type and by trait, and traits by the name of a method.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Remembered, Ty, Types};
use crate::model::lookups::{Lookup, Question};
use crate::model::{DefId, DefKind, Origin, UnitId, World, builtin};
use crate::resolve::Memo;
use crate::syntax::Name;

/// An impl, with `Self` and then its trait's arguments.
pub(crate) struct Header {
    pub def: DefId,
    pub args: Rc<[Ty]>,
    /// The look-ups behind those.
    memo: Memo,
}

/// Knows what impls a member has, without its definitions being read.
pub(crate) trait Catalog {
    /// False only if no impl answers the look-up.
    fn may_answer(&self, lookup: Lookup) -> bool;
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
    by_trait: FxHashMap<(UnitId, Option<DefId>), (Rc<ByHead>, Memo)>,
    inherent: FxHashMap<(UnitId, DefId), (Items, Memo)>,
    by_type: FxHashMap<UnitId, FxHashMap<Option<DefId>, Vec<DefId>>>,
    in_scope: Remembered<Rc<InScope>>,
    /// For a target: itself, and the workspace's libraries that it depends on, however indirectly.
    seen_from: FxHashMap<UnitId, Rc<[UnitId]>>,
}

impl Index {
    pub fn retain(&mut self, keeps: impl Fn(UnitId) -> bool) {
        self.by_name.retain(|unit, _| keeps(*unit));
        self.by_trait.retain(|(unit, _), _| keeps(*unit));
        self.inherent.retain(|(unit, _), _| keeps(*unit));
        self.by_type.retain(|unit, _| keeps(*unit));
        self.in_scope.retain(|scope, _| keeps(scope.unit));
    }
}

impl Types<'_> {
    /// The items of this name in the inherent impls of a type, seen from `module`.
    pub fn inherent(&mut self, head: DefId, name: &str, module: DefId) -> Vec<(DefId, Rc<Header>)> {
        let (world, mut units, mut found) = (self.world, Vec::new(), Vec::new());
        self.add_home(head, &mut units);
        self.add_blocks(module, &mut units);
        for unit in units {
            if !self.impls.inherent.contains_key(&(unit, head)) {
                let (mut items, mark) = (Items::default(), self.resolver.mark());
                for header in self.impls_in(unit, None).get(&Some(head)).into_iter().flatten() {
                    for (id, def) in world.children(header.def).filter(|(_, def)| def.kind != DefKind::Alias)
                    {
                        items.entry(def.name.clone()).or_default().push((id, Rc::clone(header)));
                    }
                }
                self.impls.inherent.insert((unit, head), (items, self.resolver.close(mark)));
            }
            let (items, memo) = &self.impls.inherent[&(unit, head)];
            self.resolver.replay(*memo);
            self.resolver.note(unit, Question::Inherent(&world.def(head).name, name));
            found.extend_from_slice(items.get(name).map_or(&[], Vec::as_slice));
        }
        found.iter().for_each(|(_, header)| self.resolver.replay(header.memo));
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
        self.impls_for_heads(&units, of, heads)
    }

    /// The workspace's impls of a trait that code in `module` can use; with `head`, those that could be for that type.
    pub fn workspace_impls(&mut self, of: DefId, head: Option<DefId>, module: DefId) -> Vec<Rc<Header>> {
        let (world, host) = (self.world, self.world.info(module.unit).host);
        let seen = self.impls.seen_from.entry(host).or_insert_with(|| members_below(world, host));
        let mut units = seen.to_vec();
        self.add_blocks(module, &mut units);
        if head.is_some() {
            return self.impls_for_heads(&units, of, &[head, None]);
        }
        let mut found = Vec::new();
        for unit in units {
            if self.ask(unit, Question::AllImpls(&world.def(of).name)) {
                found.extend(self.impls_in(unit, Some(of)).values().flatten().cloned());
            }
        }
        found.iter().for_each(|header| self.resolver.replay(header.memo));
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
                    .filter(|(_, def)| def.kind == DefKind::Impl && !def.signature.is_negative())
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

    /// Each impl of a unit that a search can find, with its trait and the head of its type.
    pub fn filed_impls(&mut self, unit: UnitId) -> Vec<(DefId, Option<DefId>, Option<DefId>)> {
        let (world, by_name) = (self.world, impls_by_name(self.world, unit));
        let impls = world.defs(unit).filter(|(_, def)| def.kind == DefKind::Impl).filter_map(|(id, _)| {
            let (of, ty) = (self.implemented_trait(id), self.type_of(id));
            let is_filed = by_name.get(of.map_or("", |of| &world.def(of).name))?.binary_search(&id).is_ok();
            (is_filed && ty != Ty::Unknown).then(|| (id, of, ty.head()))
        });
        impls.collect()
    }

    /// Notes a question about impls, and says whether the unit may have any that answer it.
    fn ask(&mut self, unit: UnitId, question: Question<'_>) -> bool {
        let lookup = self.world.lookup(unit, question);
        self.resolver.note_all(lookup.as_slice());
        lookup.zip(self.catalog).is_none_or(|(lookup, catalog)| catalog.may_answer(lookup))
    }

    fn impls_for_heads(&mut self, units: &[UnitId], of: DefId, heads: &[Option<DefId>]) -> Vec<Rc<Header>> {
        let (world, mut found) = (self.world, Vec::<Rc<Header>>::new());
        let name = |def: DefId| world.def(def).name.as_str();
        for &unit in units {
            let answers =
                heads.iter().filter(|head| self.ask(unit, Question::Impls(name(of), head.map(name))));
            if answers.count() == 0 {
                continue;
            }
            let impls = self.impls_in(unit, Some(of));
            found.extend(heads.iter().filter_map(|head| impls.get(head)).flatten().cloned());
        }
        found.iter().for_each(|header| self.resolver.replay(header.memo));
        found
    }

    /// A unit's impls of a trait, or its inherent ones. For a member, the look-ups that file them are not
    /// traced: its fingerprints say where each is filed, so that a job depends only on those that it asks for.
    fn impls_in(&mut self, unit: UnitId, of: Option<DefId>) -> Rc<ByHead> {
        if let Some((known, memo)) = self.impls.by_trait.get(&(unit, of)) {
            self.resolver.replay(*memo);
            return Rc::clone(known);
        }
        let world = self.world;
        let by_name = self.impls.by_name.entry(unit).or_insert_with(|| impls_by_name(world, unit));
        let named = by_name.get(of.map_or("", |of| &world.def(of).name)).cloned().unwrap_or_default();
        let (mut by_head, all) = (ByHead::default(), self.resolver.mark());
        for def in named {
            let mark = self.resolver.mark();
            if self.implemented_trait(def) != of {
                continue;
            }
            let (self_type, env) = (self.type_of(def), self.env(def));
            let args =
                match (of, world.def(def).signature.paths.first().and_then(|path| path.segments.last())) {
                    (Some(of), Some(last)) => self.arguments(env, of, vec![self_type.clone()], last, false),
                    _ => [self_type.clone()].into(),
                };
            let memo = self.resolver.close(mark);
            if self_type != Ty::Unknown {
                by_head.entry(self_type.head()).or_default().push(Rc::new(Header { def, args, memo }));
            }
        }
        let info = world.info(unit);
        let memo = if info.origin == Origin::Member && info.within.is_none() {
            self.resolver.discard(all);
            Memo::default()
        } else {
            self.resolver.close(all)
        };
        Rc::clone(&self.impls.by_trait.entry((unit, of)).or_insert((by_head.into(), memo)).0)
    }

    fn in_scope(&mut self, scope: DefId) -> Rc<InScope> {
        self.remembered(
            |types| &mut types.impls.in_scope,
            scope,
            |types| {
                let mut items = InScope::default();
                for (def, via) in types.resolver.traits_in(scope) {
                    let via: Rc<[DefId]> = via.into();
                    for (id, item) in
                        types.world.children(def).filter(|(_, item)| item.kind != DefKind::Alias)
                    {
                        items.entry(item.name.clone()).or_default().push((id, Rc::clone(&via)));
                    }
                }
                items.into()
            },
        )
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
        .filter(|(_, def)| def.kind == DefKind::Import && def.name != def.signature.path_name());
    let mut originals = FxHashMap::<&str, Vec<&str>>::default();
    for (_, import) in renames {
        originals.entry(&import.name).or_default().push(import.signature.path_name());
    }
    let mut by_name = FxHashMap::<Name, Vec<DefId>>::default();
    for (id, def) in
        world.defs(unit).filter(|(_, def)| def.kind == DefKind::Impl && !def.signature.is_negative())
    {
        let written = def.signature.path_name();
        for name in originals.get(written).into_iter().flatten().chain([&written]) {
            let impls = by_name.entry(Name::new(name)).or_default();
            if impls.last() != Some(&id) {
                impls.push(id);
            }
        }
    }
    by_name
}
