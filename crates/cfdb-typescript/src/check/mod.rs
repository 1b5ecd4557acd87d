//! A small type checker that answers one question: what does this name stand for?
//!
//! It works on demand and checks nothing. Where it cannot tell, a type is unknown and a name stays
//! unbound. Each file gets a checker of its own, so that no answer depends on what another thread
//! has worked out.

mod aliases;
mod augmentations;
mod calls;
mod computed;
mod context;
mod implicit;
mod infer;
mod members;
mod names;
mod packages;
mod ty;
mod unbound;

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use self::aliases::Trace;
pub(crate) use self::names::{Entity, Found, Reached};
pub(crate) use self::ty::Type;
pub(crate) use self::unbound::{Cause, Unbound, is_data};
use crate::program::{At, Program};
use crate::summary::{DeclId, ExprId, FuncId, TyId};

/// The steps that one question may take, and how deeply they may nest.
const FUEL: u32 = 50_000;
const LEAST_FUEL: u32 = 300;
const MAX_DEPTH: u32 = 1000;

pub(crate) struct Checker<'p> {
    program: &'p Program<'p>,
    found: FxHashMap<At<ExprId>, Rc<Found>>,
    expr_types: FxHashMap<At<ExprId>, Type>,
    expected_types: FxHashMap<At<ExprId>, Type>,
    decl_types: FxHashMap<At<DeclId>, Type>,
    written_types: FxHashMap<At<TyId>, Type>,
    return_types: FxHashMap<At<FuncId>, Type>,
    /// The types whose members are being searched, as inheritance may be circular.
    searching: Vec<At<DeclId>>,
    fuel: u32,
    exhausted: u32,
    depth: u32,
    /// How many of a package's computed types are being worked out.
    nesting: u32,
    reads_packages: bool,
}

impl<'p> Checker<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self {
            program,
            found: FxHashMap::default(),
            expr_types: FxHashMap::default(),
            expected_types: FxHashMap::default(),
            decl_types: FxHashMap::default(),
            written_types: FxHashMap::default(),
            return_types: FxHashMap::default(),
            searching: Vec::new(),
            fuel: FUEL,
            exhausted: 0,
            depth: 0,
            nesting: 0,
            reads_packages: false,
        }
    }

    /// Takes one step, or gives the empty answer if the question has run out of them.
    fn guarded<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == 0 {
            // Each question that runs out leaves less for the next, which bounds the time for a file.
            self.exhausted += u32::from(self.fuel == 0);
            self.fuel = (FUEL / (1 + self.exhausted)).max(LEAST_FUEL);
        }
        if self.fuel == 0 || self.depth >= MAX_DEPTH {
            return T::default();
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Works something out once. While it is under way it reads as empty, which ends any cycle.
    fn memoized<K: Copy + Eq + Hash, V: Clone + Default>(
        &mut self,
        table: fn(&mut Self) -> &mut FxHashMap<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> V {
        if let Some(known) = table(self).get(&key) {
            return known.clone();
        }
        self.guarded(|this| {
            table(this).insert(key, V::default());
            let searching = std::mem::take(&mut this.searching);
            let value = compute(this);
            this.searching = searching;
            // An answer that was cut short must not stand in for the next question's.
            if this.fuel == 0 {
                table(this).remove(&key);
            } else {
                table(this).insert(key, value.clone());
            }
            value
        })
    }
}
