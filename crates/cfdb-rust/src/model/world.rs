use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Sources;
use rustc_hash::FxHashMap;

use super::files::Files;
use super::lookups::{Lookup, Question};
use super::{Def, DefId, DefRef, Unit, UnitId, builtin, std_index};
use crate::cargo::{Package, Role, Target, TargetKind, Workspace};
use crate::macros::Stamp;
use crate::syntax::cfg::Cfg;
use crate::syntax::{Name, Place};

/// Provides the unit of a target.
pub(crate) trait Loader: Sync {
    fn load(&self, world: &World<'_>, info: &UnitInfo) -> Arc<Unit>;
}

/// Every unit, shared by all threads. A unit is built when it is first asked for.
pub(crate) struct World<'a> {
    pub packages: &'a [Package],
    pub files: Files<'a>,
    /// The digest of the package graph.
    pub graph: u64,
    loader: &'a dyn Loader,
    /// Targets; their numbers depend only on the package graph.
    targets: Vec<Slot>,
    blocks: boxcar::Vec<Slot>,
    by_key: FxHashMap<Name, UnitId>,
    expansions: boxcar::Vec<Expansion>,
}

/// The macro behind an expansion.
enum Expansion {
    Made(DefId),
    /// One in a stored unit. The macro's own unit is not read until the macro is asked for.
    Stored(DefRef),
}

#[derive(Debug, Clone)]
pub(crate) struct UnitInfo {
    /// Names it for good, as `$crate` needs in a stored unit.
    pub key: Name,
    /// The root of its qnames.
    pub name: Name,
    pub origin: Origin,
    pub package: Option<usize>,
    pub kind: TargetKind,
    pub root: Utf8PathBuf,
    pub edition: u16,
    pub is_proc_macro: bool,
    /// It is local, or it depends on a unit that is, and so may use that one's macros.
    pub can_change: bool,
    pub externs: Vec<Extern>,
    /// For a block: the module or block around it, and the item whose body holds it.
    pub within: Option<(DefId, DefId)>,
    /// The target that it is, or is in.
    pub host: UnitId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Member,
    /// A path dependency.
    Local,
    /// From a registry or from git, and so never changing.
    Published,
    /// The language, or a crate of the embedded index.
    Std,
}

#[derive(Debug, Clone)]
pub(crate) struct Extern {
    pub name: Name,
    pub unit: UnitId,
    /// A development dependency that in turn depends on this unit.
    pub is_cyclic: bool,
}

/// By the index of a glob import: each scope that it names, with its condition and whether it is hidden.
pub(crate) type GlobTargets = FxHashMap<u32, Vec<(DefId, Cfg, bool)>>;

struct Slot {
    info: UnitInfo,
    unit: OnceLock<Arc<Unit>>,
    globs: OnceLock<GlobTargets>,
}

impl Slot {
    fn new(info: UnitInfo) -> Self {
        Self { info, unit: OnceLock::new(), globs: OnceLock::new() }
    }
}

impl<'a> World<'a> {
    pub const CORE: UnitId = UnitId(1);
    pub const ALLOC: UnitId = UnitId(2);
    pub const STD: UnitId = UnitId(3);

    /// With `std_source`, the standard library is read from there instead of from the index.
    pub fn new(
        workspace: &'a Workspace,
        sources: &'a Sources,
        loader: &'a dyn Loader,
        std_source: Option<&Utf8Path>,
    ) -> Self {
        let packages = &*workspace.packages;
        let mut infos = vec![UnitInfo::std("", 0, None)];
        infos.extend(std_index::CRATES.iter().zip(1..).map(|(name, at)| UnitInfo::std(name, at, std_source)));
        let mut libs = vec![None; packages.len()];
        for (at, package) in packages.iter().enumerate() {
            for target in &package.targets {
                let id = UnitId(infos.len() as u32);
                libs[at] = libs[at].or((target.kind == TargetKind::Lib).then_some(id));
                infos.push(UnitInfo::new(id, at, package, target));
            }
        }
        for at in 0..infos.len() {
            let externs = externs(&infos[at], &infos, packages, &libs);
            infos[at].externs.splice(0..0, externs);
        }
        let leads_to_change = |infos: &[UnitInfo], at: usize| {
            !infos[at].can_change && infos[at].externs.iter().any(|it| infos[it.unit.0 as usize].can_change)
        };
        while let Some(at) = (0..infos.len()).find(|&at| leads_to_change(&infos, at)) {
            infos[at].can_change = true;
        }
        Self {
            packages,
            files: Files::new(sources),
            graph: workspace.digest,
            loader,
            by_key: infos.iter().map(|info| (info.key.clone(), info.host)).collect(),
            targets: infos.into_iter().map(Slot::new).collect(),
            blocks: boxcar::Vec::new(),
            expansions: boxcar::vec![Expansion::Made(builtin::OUTSIDE)],
        }
    }

    pub fn target_count(workspace: &Workspace) -> usize {
        1 + std_index::CRATES.len()
            + workspace.packages.iter().map(|package| package.targets.len()).sum::<usize>()
    }

    pub fn targets(&self) -> impl Iterator<Item = &UnitInfo> {
        self.targets.iter().map(|slot| &slot.info)
    }

    pub fn members(&self) -> impl Iterator<Item = UnitId> {
        self.targets().filter(|info| info.origin == Origin::Member).map(|info| info.host)
    }

    pub fn info(&self, unit: UnitId) -> &UnitInfo {
        &self.slot(unit).info
    }

    pub fn unit(&self, id: UnitId) -> &Unit {
        let slot = self.slot(id);
        slot.unit.get_or_init(|| self.loader.load(self, &slot.info))
    }

    pub fn glob_targets(&self, unit: UnitId, resolve: impl FnOnce() -> GlobTargets) -> &GlobTargets {
        self.slot(unit).globs.get_or_init(resolve)
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.unit(id.unit).defs[id.index as usize]
    }

    pub fn parent(&self, id: DefId) -> DefId {
        id.sibling(self.def(id).parent)
    }

    /// The module or block in which the names that a definition uses are looked up.
    pub fn module(&self, id: DefId) -> DefId {
        id.sibling(self.def(id).module)
    }

    pub fn children(&self, id: DefId) -> impl Iterator<Item = (DefId, &Def)> {
        self.def(id).children.iter().map(move |&index| (id.sibling(index), self.def(id.sibling(index))))
    }

    pub fn defs(&self, unit: UnitId) -> impl Iterator<Item = (DefId, &Def)> {
        self.unit(unit).defs.iter().zip(0..).map(move |(def, index)| (DefId { unit, index }, def))
    }

    pub fn is_member(&self, id: DefId) -> bool {
        self.info(id.unit).origin == Origin::Member
    }

    /// Whether it is in the library of a dependency that is also read as a member.
    pub fn is_vendored(&self, id: DefId) -> bool {
        let info = self.info(id.unit);
        info.kind == TargetKind::Lib && info.package.is_some_and(|at| self.packages[at].is_vendored)
    }

    pub fn is_std(&self, id: DefId) -> bool {
        self.info(id.unit).origin == Origin::Std
    }

    pub fn by_key(&self, key: &str) -> Option<UnitId> {
        self.by_key.get(key).copied()
    }

    /// The name of the package that a unit belongs to.
    pub fn package_name(&self, unit: UnitId) -> &str {
        self.info(unit).package.map_or("std", |package| &self.packages[package].name)
    }

    /// Starts an expansion of a macro at a place.
    pub fn stamp(&self, of: DefId, site: Place) -> Stamp {
        let unit = self.info(self.info(of.unit).host).key.clone();
        Stamp { expansion: self.expansions.push(Expansion::Made(of)) as u32, unit, site }
    }

    pub fn add_stored_expansion(&self, of: DefRef) -> u32 {
        self.expansions.push(Expansion::Stored(of)) as u32
    }

    pub fn expanded_macro(&self, expansion: u32) -> Option<DefId> {
        match self.expansions[expansion as usize] {
            _ if expansion == 0 => None,
            Expansion::Made(def) => Some(def),
            Expansion::Stored(def) => self.find(def),
        }
    }

    /// Makes a unit of the items in a block, which stands in `scope` within the body of `owner`.
    pub fn add_block(&self, scope: DefId, owner: DefId, collect: impl FnOnce(UnitId) -> Unit) -> DefId {
        let host = self.info(self.info(scope.unit).host);
        let info = UnitInfo { within: Some((scope, owner)), externs: Vec::new(), ..host.clone() };
        let number = self.blocks.push(Slot::new(info));
        let id = UnitId((self.targets.len() + number) as u32);
        self.slot(id).unit.get_or_init(|| collect(id).into());
        DefId::root(id)
    }

    /// The path of the file in which a definition's name stands; `""` if there is none.
    pub fn file_of(&self, def: &Def) -> &str {
        self.files.path(def.source.as_ref().map_or(0, |source| source.place.file))
    }

    /// None for a definition in a block.
    pub fn stable(&self, id: DefId) -> Option<DefRef> {
        let info = self.info(id.unit);
        let key = || match info.can_change && id.index > 0 {
            true => self.unit(id.unit).keys[id.index as usize],
            false => id.index.into(),
        };
        info.within.is_none().then(|| DefRef { unit: id.unit, key: key() })
    }

    pub fn find(&self, def: DefRef) -> Option<DefId> {
        let index =
            if self.info(def.unit).can_change { self.unit(def.unit).find(def.key)? } else { def.key as u32 };
        Some(DefId { unit: def.unit, index })
    }

    /// None if the answer cannot change, or changes only with the body that asks.
    pub fn lookup(&self, unit: UnitId, question: Question<'_>) -> Option<Lookup> {
        let info = self.info(unit);
        let question = if info.origin == Origin::Member { question } else { Question::Whole };
        (info.can_change && info.within.is_none()).then(|| Lookup { unit, key: question.key() })
    }

    /// A target, and all that it depends on.
    pub fn below(&self, target: UnitId) -> BTreeSet<UnitId> {
        let (mut below, mut pending) = (BTreeSet::from([target]), vec![target]);
        while let Some(next) = pending.pop() {
            pending
                .extend(self.info(next).externs.iter().map(|it| it.unit).filter(|&unit| below.insert(unit)));
        }
        below
    }

    /// Names, in every workspace, a unit that never changes. It depends on the macros of all below it.
    pub fn shared_name(&self, target: UnitId) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.info(target).key.as_bytes());
        for key in BTreeSet::from_iter(self.below(target).into_iter().map(|unit| &self.info(unit).key)) {
            hasher.update(&[0xff]).update(key.as_bytes());
        }
        format!("{}-{}", self.info(target).name, &hasher.finalize().to_hex()[..24])
    }

    /// How many definitions the targets that have been read hold.
    pub fn size(&self) -> usize {
        self.targets.iter().filter_map(|slot| slot.unit.get()).map(|unit| unit.defs.len()).sum()
    }

    /// Its units, to be freed where that holds up nobody.
    pub fn release(self) -> impl Send + 'static + use<> {
        let Self { targets, blocks, .. } = self;
        (blocks, targets)
    }

    fn slot(&self, unit: UnitId) -> &Slot {
        let at = unit.0 as usize;
        self.targets.get(at).unwrap_or_else(|| &self.blocks[at - self.targets.len()])
    }
}

impl UnitInfo {
    fn new(id: UnitId, at: usize, package: &Package, target: &Target) -> Self {
        let origin = match (package.is_member, package.is_local) {
            (true, _) => Origin::Member,
            (_, true) => Origin::Local,
            _ => Origin::Published,
        };
        let (kind, features) = (target.kind.name(), &package.enabled_features);
        let key = blake3::hash(format!("{} {kind} {} {features:?}", package.key, target.name).as_bytes());
        Self {
            key: Name::new(&key.to_hex()[..20]),
            name: Name::new(&target.name),
            origin,
            package: Some(at),
            kind: target.kind,
            root: target.root.clone(),
            edition: target.edition,
            is_proc_macro: target.is_proc_macro,
            can_change: origin != Origin::Published,
            externs: std_externs(std_index::CRATES.len() as u32 + 1),
            within: None,
            host: id,
        }
    }

    fn std(name: &str, at: u32, source: Option<&Utf8Path>) -> Self {
        Self {
            key: Name::new(name),
            name: Name::new(name),
            origin: Origin::Std,
            package: None,
            kind: TargetKind::Lib,
            root: source.map(|library| library.join(name).join("src/lib.rs")).unwrap_or_default(),
            edition: 2024,
            is_proc_macro: false,
            can_change: false,
            externs: std_externs(at),
            within: None,
            host: UnitId(at),
        }
    }
}

/// The crates of the standard library whose units come before `end`.
fn std_externs(end: u32) -> Vec<Extern> {
    let numbered = std_index::CRATES.iter().zip(1..end);
    numbered.map(|(name, at)| Extern { name: Name::new(name), unit: UnitId(at), is_cyclic: false }).collect()
}

fn externs(
    info: &UnitInfo,
    infos: &[UnitInfo],
    packages: &[Package],
    libs: &[Option<UnitId>],
) -> Vec<Extern> {
    let Some(own) = info.package else { return Vec::new() };
    let is_build = info.kind == TargetKind::Build;
    let lib_name = |unit: UnitId| infos[unit.0 as usize].name.clone();
    let own_lib = libs[own].filter(|&lib| lib != info.host && !is_build);
    let mut externs =
        Vec::from_iter(own_lib.map(|unit| Extern { name: lib_name(unit), unit, is_cyclic: false }));
    for dependency in &packages[own].dependencies {
        let applies = match dependency.role {
            Role::Normal => !is_build,
            Role::Dev => !is_build && info.origin == Origin::Member,
            Role::Build => is_build,
        };
        let Some((&package, unit)) = dependency.package.as_ref().ok().and_then(|at| Some((at, libs[*at]?)))
        else {
            continue;
        };
        let name =
            dependency.rename.as_ref().map_or_else(|| lib_name(unit), |name| name.replace('-', "_").into());
        // Cargo refuses a cycle of ordinary dependencies, but only when it resolves them.
        let may_cycle =
            info.kind == TargetKind::Lib && (dependency.role == Role::Dev || packages[package].is_local);
        if applies && !externs.iter().any(|known| known.unit == unit && known.name == name) {
            let is_cyclic = may_cycle && reaches(packages, package, own, dependency.role == Role::Dev);
            externs.push(Extern { name, unit, is_cyclic });
        }
    }
    externs
}

fn reaches(packages: &[Package], from: usize, to: usize, through_dev: bool) -> bool {
    let (mut seen, mut pending) = (vec![false; packages.len()], vec![from]);
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut seen[at], true) {
            let follows =
                |role| role == Role::Normal || (role == Role::Dev && through_dev && packages[at].is_member);
            let dependencies = packages[at].dependencies.iter().filter(|dependency| follows(dependency.role));
            pending.extend(dependencies.filter_map(|dependency| dependency.package.as_ref().ok()));
        }
    }
    seen[to]
}
