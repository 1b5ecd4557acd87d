//! The names of all the definitions of a member, and the fingerprints that kept jobs are checked against.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Named, Names, Ordinals};
use crate::cache::{self, Version};
use crate::model::lookups::{Dependencies, Fingerprints, Question, digest};
use crate::model::{DefId, DefKind, UnitId};
use crate::types::Types;
use crate::units::fingerprints::{self, with_children};

pub(super) struct Table {
    version: Version,
    pub record: Record,
    named: OnceLock<Vec<Named>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The digest of the package graph and of the unit's definitions.
    definitions: u64,
    /// What was looked up in other units.
    dependencies: Dependencies,
    /// As the unit's declared ones, but they also cover names and ids, and what each impl is of and for.
    pub fingerprints: Fingerprints,
}

impl Table {
    pub fn new(names: &Names<'_>, unit: UnitId) -> Self {
        let (world, units) = (names.world, names.units);
        let definitions = digest((world.graph, units.outline(world, unit).whole));
        let declared = |unit| units.declared(world, unit);
        let holds = |record: &Record| record.definitions == definitions && record.dependencies.hold(declared);
        let (version, record) = cache::find(&units.own, &format!("{}.names", world.info(unit).key), holds);
        if let Some(record) = record {
            return Self { version, record, named: OnceLock::new() };
        }
        let mut types = Types::new(world);
        let named = names.name_all(&mut types, unit, names.root_id(unit), &mut Ordinals::default());
        let fingerprints = resolved(&mut types, unit, &named);
        let mut lookups = types.resolver.take().lookups;
        lookups.retain(|lookup| lookup.unit != unit);
        let record = Record { definitions, dependencies: Dependencies::new(lookups, declared), fingerprints };
        version.attach(record.stamp(), || &named);
        version.store(&record);
        Self { version, record, named: named.into() }
    }

    pub fn named(&self, names: &Names<'_>, unit: UnitId) -> &[Named] {
        self.named.get_or_init(|| {
            self.version.attached(self.record.stamp()).unwrap_or_else(|| {
                let mut types = Types::new(names.world);
                let named = names.name_all(&mut types, unit, names.root_id(unit), &mut Ordinals::default());
                self.version.attach(self.record.stamp(), || &named);
                named
            })
        })
    }
}

impl Record {
    fn stamp(&self) -> u64 {
        digest((self.definitions, &self.dependencies))
    }
}

fn resolved(types: &mut Types<'_>, id: UnitId, named: &[Named]) -> Fingerprints {
    let (world, unit) = (types.world, types.world.unit(id));
    let mut digests = Vec::<u64>::new();
    for ((def, declared), named) in unit.defs.iter().zip(&unit.digests).zip(named) {
        let around = [def.parent, def.module].map(|index| digests.get(index as usize));
        digests.push(digest((declared, &named.qname, named.id, around)));
    }
    let deep = Vec::from_iter((0..unit.defs.len() as u32).map(|index| with_children(unit, &digests, index)));
    let mut parts = fingerprints::scopes(unit, &digests);
    let mut add = |question: Question<'_>, part| parts.push((question.key(), part));
    for (def, own) in unit.defs.iter().zip(&deep) {
        add(Question::File(world.file_of(def)), digest((own, deep[def.parent as usize])));
    }
    let name = |def: DefId| world.def(def).name.as_str();
    for (def, of, head) in types.filed_impls(id) {
        let identity = [of, head].map(|it| it.and_then(|it| world.stable(it)));
        match (of.map(name), head.map(name)) {
            (Some(of), head) => {
                let part = digest((identity, deep[def.index as usize]));
                add(Question::Impls(of, head), part);
                add(Question::AllImpls(of), part);
            }
            (None, Some(head)) => {
                let aliases = world.children(def).filter(|(_, item)| item.kind == DefKind::Alias);
                let aliases = Vec::from_iter(aliases.map(|(alias, _)| digests[alias.index as usize]));
                for (item, def) in world.children(def) {
                    add(
                        Question::Inherent(head, &def.name),
                        digest((identity, &aliases, digests[item.index as usize])),
                    );
                }
            }
            (None, None) => {}
        }
    }
    Fingerprints::new(parts)
}
