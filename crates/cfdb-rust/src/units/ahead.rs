//! Reads ahead the units that the last small edit needed. The next one is likely to be near it, and to bind one
//! file keeps only one core busy.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Units;
use crate::cache;
use crate::model::{UnitId, World};
use crate::syntax::bridge::STACK_SIZE;

impl Units {
    /// Notes the units that this run has asked for so far.
    pub fn note_asked(&self, world: &World<'_>) {
        let asked = Vec::from_iter(self.asked.iter().map(|(_, unit)| *unit));
        let sorted = |units: &[UnitId]| BTreeSet::from_iter(units.iter().copied());
        if sorted(&asked) != sorted(&self.last_asked(world)) {
            self.own.store(&entry(), &(world.graph, asked));
        }
    }

    /// Runs `work`, and meanwhile reads the noted units that can change, or those that cannot. The former must be up to date.
    pub fn reading_ahead<T>(&self, world: &World<'_>, can_change: bool, work: impl FnOnce() -> T) -> T {
        let mut units = self.last_asked(world);
        units.retain(|&unit| world.info(unit).can_change == can_change);
        if units.is_empty() || rayon::current_num_threads() == 1 {
            return work();
        }
        let is_over = AtomicBool::new(false);
        // From the end, since `work` may have begun to ask for them.
        let read = || {
            let units = units.iter().rev().take_while(|_| !is_over.load(Ordering::Relaxed));
            units.for_each(|&unit| drop(self.read(world, world.info(unit))));
        };
        std::thread::scope(|scope| {
            drop(std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, read));
            let result = work();
            is_over.store(true, Ordering::Relaxed);
            result
        })
    }

    fn last_asked(&self, world: &World<'_>) -> Vec<UnitId> {
        let noted = self.own.load::<(u64, Vec<UnitId>)>(&entry());
        noted.filter(|(graph, _)| *graph == world.graph).unwrap_or_default().1
    }
}

fn entry() -> String {
    format!("{}.asked", cache::WORKSPACE)
}
