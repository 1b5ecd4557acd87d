//! The public paths that a unit gives to definitions, kept between runs.

use serde::{Deserialize, Serialize};

use crate::cache;
use crate::model::lookups::Dependencies;
use crate::model::{DefRef, UnitId, World};
use crate::resolve::{Exports, Resolver};
use crate::syntax::Name;
use crate::units::{Numbering, Units};

/// Sorted by definition. Of the paths of one, the best comes first.
#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct PublicPaths(Vec<(DefRef, PublicPath)>);

#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct PublicPath {
    pub text: Box<str>,
    /// The documentation does not show it.
    pub is_hidden: bool,
}

impl PublicPaths {
    pub(super) fn of(world: &World<'_>, units: &Units, unit: UnitId) -> Self {
        match world.info(unit).can_change {
            true => Self::of_changing(world, units, unit),
            false => Self::of_fixed(world, units, unit),
        }
    }

    pub fn get(&self, def: Option<DefRef>) -> impl Iterator<Item = &PublicPath> {
        let start = self.0.partition_point(|(known, _)| Some(*known) < def);
        self.0[start..].iter().take_while(move |(known, _)| Some(*known) == def).map(|(_, path)| path)
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = DefRef> {
        self.0.chunk_by(|a, b| a.0 == b.0).map(|paths| paths[0].0)
    }

    fn new(resolver: &mut Resolver<'_>, unit: UnitId) -> Self {
        let world = resolver.world;
        let paths = Exports::of(resolver, unit).into_paths().filter_map(|(def, is_hidden, text)| {
            Some((world.stable(def)?, PublicPath { text: text.into(), is_hidden }))
        });
        Self::sorted(paths.collect())
    }

    fn sorted(mut paths: Vec<(DefRef, PublicPath)>) -> Self {
        paths.sort_by_key(|(def, _)| *def);
        Self(paths)
    }

    fn of_changing(world: &World<'_>, units: &Units, unit: UnitId) -> Self {
        type Record = (u64, Dependencies, PublicPaths);
        let declared = |unit| units.declared(world, unit);
        let holds = |(graph, dependencies, _): &Record| *graph == world.graph && dependencies.hold(declared);
        let (version, record) = cache::find(&units.own, &format!("{}.paths", world.info(unit).key), holds);
        let make = || {
            let mut resolver = Resolver::new(world);
            let paths = Self::new(&mut resolver, unit);
            let record = (world.graph, Dependencies::new(resolver.take().lookups, declared), paths);
            version.store(&record);
            record
        };
        record.unwrap_or_else(make).2
    }

    /// Each workspace numbers the units in its own way, so the shared cache has their keys.
    fn of_fixed(world: &World<'_>, units: &Units, unit: UnitId) -> Self {
        let make = || {
            let (mut paths, mut numbering) =
                (Self::new(&mut Resolver::new(world), unit), Numbering::default());
            paths.0.iter_mut().for_each(|(def, _)| def.unit = UnitId(numbering.number(def.unit)));
            (Vec::from_iter(numbering.values.into_iter().map(|unit| world.info(unit).key.clone())), paths)
        };
        let (keys, mut paths): (Vec<Name>, Self) =
            units.shared.get_or_make(&format!("{}.paths", world.shared_name(unit)), make);
        let numbers = Vec::from_iter(keys.iter().map(|key| world.by_key(key).unwrap_or(unit)));
        paths.0.iter_mut().for_each(|(def, _)| def.unit = numbers[def.unit.0 as usize]);
        Self::sorted(paths.0)
    }
}
