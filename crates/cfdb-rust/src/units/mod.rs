//! Provides each unit: from the embedded index, from a cache, or from its source.
//!
//! A unit that can change is collected again only if one of its files has changed, or a macro that it uses.
//! Otherwise a run reads its [`Outline`], and its definitions only if a name leads into it.

mod ahead;
pub(crate) mod fingerprints;
mod outline;
mod stored;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Result, Sources};
use cfdb_extract::cache::Cache;
use rayon::prelude::*;

pub(crate) use self::outline::{NestedCall, Outline};
pub(crate) use self::stored::Numbering;
use self::stored::Stored;
use crate::cache::{self, Version};
use crate::cargo::Workspace;
use crate::collect;
use crate::model::lookups::{Dependencies, Fingerprints};
use crate::model::{Def, DefKind, Loader, Origin, Unit, UnitId, UnitInfo, World, builtin, std_index};

pub(crate) struct Units {
    /// For work on this workspace.
    pub own: Arc<Cache>,
    /// For work on what never changes.
    pub shared: Arc<Cache>,
    slots: Vec<Slot>,
    /// Those that the world has asked for, in that order.
    asked: boxcar::Vec<UnitId>,
}

#[derive(Default)]
struct Slot {
    /// A stored outline whose files are unchanged.
    candidate: Mutex<Option<(Version, Outline)>>,
    current: OnceLock<Current>,
    unit: OnceLock<Arc<Unit>>,
}

struct Current {
    version: Version,
    outline: Outline,
    /// Its definitions, if this run has collected them.
    collected: Option<Arc<Unit>>,
}

/// Reads the standard library in `library` into the bytes of an index.
pub(crate) fn build_std_index(library: &Utf8Path) -> Result<Vec<u8>> {
    if let Some(missing) =
        std_index::CRATES.iter().find(|name| !library.join(name).join("src/lib.rs").is_file())
    {
        return Err(Error::new(
            ErrorKind::NotFound,
            format!("{library} does not hold the source of `{missing}`"),
        ));
    }
    let (sources, workspace, cache) =
        (Sources::new(library, Vec::new()), Workspace::default(), cache::open(None));
    let units = Units::new(&workspace, Arc::clone(&cache), cache);
    std_index::pack(&World::new(&workspace, &sources, &units, Some(library)))
}

impl Units {
    pub fn new(workspace: &Workspace, own: Arc<Cache>, shared: Arc<Cache>) -> Self {
        let slots = (0..World::target_count(workspace)).map(|_| Slot::default()).collect();
        Self { own, shared, slots, asked: boxcar::Vec::new() }
    }

    /// Brings the outlines of the members up to date, using every thread of the current pool. So it does those
    /// of path dependencies, so that the recorded inputs do not depend on what is reused.
    pub fn refresh(&self, world: &World<'_>) {
        let is_local = |info: &&UnitInfo| matches!(info.origin, Origin::Member | Origin::Local);
        let local = Vec::from_iter(world.targets().filter(is_local));
        let has_changed = |info: &&&UnitInfo| {
            let (version, outline) = cache::find(&self.own, &entry(info), |it| has_same_files(world, it));
            let mut candidate = self.slot(info.host).candidate.lock().unwrap_or_else(PoisonError::into_inner);
            *candidate = outline.map(|outline| (version, outline));
            candidate.is_none()
        };
        let mut changed: Vec<&UnitInfo> = local.par_iter().filter(has_changed).copied().collect();
        // A unit's macros are needed by those above it.
        changed.sort_by_cached_key(|info| world.below(info.host).len());
        changed.into_iter().par_bridge().for_each(|info| {
            if self.slot(info.host).current.get().is_none() {
                let _texts = collect::prefetch(world, info);
                self.outline(world, info.host);
            }
        });
        local.par_iter().for_each(|info| _ = self.outline(world, info.host));
    }

    /// Of a unit that can change.
    pub fn outline(&self, world: &World<'_>, unit: UnitId) -> &Outline {
        &self.current(world, unit).outline
    }

    pub fn declared(&self, world: &World<'_>, unit: UnitId) -> &Fingerprints {
        &self.outline(world, unit).declared
    }

    /// Deletes what is kept of units that the workspace no longer has.
    pub fn trim(&self, world: &World<'_>) {
        let is_known = |owner: &str| owner == cache::WORKSPACE || world.by_key(owner).is_some();
        // A name that starts with a dot is that of an entry which another run is writing.
        self.own
            .retain(|name| name.split('.').next().is_some_and(|owner| owner.is_empty() || is_known(owner)));
    }

    fn slot(&self, unit: UnitId) -> &Slot {
        &self.slots[unit.0 as usize]
    }

    fn current(&self, world: &World<'_>, id: UnitId) -> &Current {
        self.slot(id).current.get_or_init(|| {
            let holds = |outline: &Outline| outline.dependencies.hold(|unit| self.declared(world, unit));
            let candidate = self.slot(id).candidate.lock().unwrap_or_else(PoisonError::into_inner).take();
            let (version, outline) = match candidate.filter(|(_, outline)| holds(outline)) {
                Some((version, outline)) => (version, Some(outline)),
                None => cache::find(&self.own, &entry(world.info(id)), |it| {
                    has_same_files(world, it) && holds(it)
                }),
            };
            if let Some(outline) = outline {
                return Current { version, outline, collected: None };
            }
            let mut unit = collect_changing(world, id);
            let dependencies =
                Dependencies::new(std::mem::take(&mut unit.lookups), |it| self.declared(world, it));
            let outline = Outline::new(world, id, &unit, dependencies);
            version.attach(outline.stamp(), || Stored::new(world, id, &unit));
            version.store(&outline);
            Current { version, outline, collected: Some(unit.into()) }
        })
    }

    fn load_changing(&self, world: &World<'_>, id: UnitId) -> Arc<Unit> {
        let Current { version, outline, collected } = self.current(world, id);
        let restore = || version.attached::<Stored<Unit>>(outline.stamp())?.restore(world, id);
        collected.clone().or_else(|| restore().map(Arc::new)).unwrap_or_else(|| {
            let unit = collect_changing(world, id);
            version.attach(outline.stamp(), || Stored::new(world, id, &unit));
            unit.into()
        })
    }

    fn read(&self, world: &World<'_>, info: &UnitInfo) -> Arc<Unit> {
        Arc::clone(self.slot(info.host).unit.get_or_init(|| match info.origin {
            _ if info.host == builtin::UNIT => builtin::unit().into(),
            Origin::Std if info.root == "" => std_index::load(&info.name).unwrap_or_else(|| {
                Unit { defs: vec![Def::new(DefKind::Module, info.name.clone())], ..Unit::default() }.into()
            }),
            _ if info.can_change => self.load_changing(world, info.host),
            _ => self.shared.get_or_make(&world.shared_name(info.host), || collect_fixed(world, info)).into(),
        }))
    }
}

impl Loader for Units {
    fn load(&self, world: &World<'_>, info: &UnitInfo) -> Arc<Unit> {
        self.asked.push(info.host);
        self.read(world, info)
    }
}

fn entry(info: &UnitInfo) -> String {
    format!("{}.outline", info.key)
}

fn has_same_files(world: &World<'_>, outline: &Outline) -> bool {
    outline.graph == world.graph && world.files.sources.matches(&outline.inputs)
}

fn collect_fixed(world: &World<'_>, info: &UnitInfo) -> Unit {
    let mut unit = collect::target(world, info);
    unit.defs.iter_mut().for_each(|def| def.signature.pack());
    unit
}

fn collect_changing(world: &World<'_>, id: UnitId) -> Unit {
    let mut unit = collect::target(world, world.info(id));
    fingerprints::complete(world, &mut unit);
    unit
}
