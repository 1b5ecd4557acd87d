use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Sources;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::files::Files;
use super::{Def, DefId, DefKind, Unit, UnitId, builtin, collect, std_index};
use crate::cache;
use crate::cargo::{Package, Role, Target, TargetKind};
use crate::macros::Stamp;
use crate::syntax::decl::Decls;
use crate::syntax::{Name, Place, Token};

/// Every unit, shared by all threads. A unit is built when it is first asked for.
pub(crate) struct World<'a> {
    pub packages: &'a [Package],
    pub files: Files<'a>,
    shared_cache: Option<&'a Utf8Path>,
    /// Targets; their numbers depend only on the package graph.
    targets: Vec<Slot>,
    blocks: boxcar::Vec<Slot>,
    by_key: FxHashMap<Name, UnitId>,
    /// The macro behind each expansion.
    expansions: boxcar::Vec<DefId>,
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

struct Slot {
    info: UnitInfo,
    unit: OnceLock<Arc<Unit>>,
}

impl<'a> World<'a> {
    pub const CORE: UnitId = UnitId(1);
    pub const ALLOC: UnitId = UnitId(2);
    pub const STD: UnitId = UnitId(3);

    /// With `std_source`, the standard library is read from there instead of from the index.
    pub fn new(
        packages: &'a [Package],
        sources: &'a Sources,
        shared_cache: Option<&'a Utf8Path>,
        std_source: Option<&Utf8Path>,
    ) -> Self {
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
        Self {
            packages,
            files: Files::new(sources),
            shared_cache,
            by_key: infos.iter().map(|info| (info.key.clone(), info.host)).collect(),
            targets: infos.into_iter().map(|info| Slot { info, unit: OnceLock::new() }).collect(),
            blocks: boxcar::Vec::new(),
            expansions: boxcar::vec![builtin::OUTSIDE],
        }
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
        slot.unit.get_or_init(|| self.build(&slot.info))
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
        Stamp { expansion: self.expansions.push(of) as u32, unit, site }
    }

    pub fn expanded_macro(&self, expansion: u32) -> Option<DefId> {
        (expansion > 0).then(|| self.expansions[expansion as usize])
    }

    /// Makes a unit of the items in a block, which stands in `scope` within the body of `owner`.
    pub fn add_block(&self, scope: DefId, owner: DefId, tokens: &Arc<[Token]>, decls: &Decls) -> DefId {
        let host = self.info(self.info(scope.unit).host);
        let info = UnitInfo { within: Some((scope, owner)), externs: Vec::new(), ..host.clone() };
        let number = self.blocks.push(Slot { info, unit: OnceLock::new() });
        let id = UnitId((self.targets.len() + number) as u32);
        self.slot(id).unit.get_or_init(|| collect::block(self, id, self.def(owner), tokens, decls).into());
        DefId::root(id)
    }

    /// Reads the workspace's targets, using every thread of the current pool.
    pub fn load_members(&self) {
        let members: Vec<UnitId> = self.members().collect();
        rayon::scope(|scope| {
            members.iter().for_each(|&unit| super::modules::prefetch(self, self.info(unit), scope));
        });
        // Path dependencies are read too, so that the recorded inputs do not depend on what is reused.
        let local = self.targets().filter(|info| info.origin == Origin::Local).map(|info| info.host);
        let units: Vec<&Unit> = Vec::from_iter(members.into_iter().chain(local))
            .par_iter()
            .map(|&unit| self.unit(unit))
            .collect();
        units.par_iter().flat_map(|unit| &unit.files).for_each(|(file, _)| file.forget_decls());
    }

    /// Frees the units on every thread of the current pool.
    pub fn release(self) {
        let Self { files, targets, blocks, .. } = self;
        rayon::join(|| drop((blocks, files)), || targets.into_par_iter().for_each(drop));
    }

    fn slot(&self, unit: UnitId) -> &Slot {
        let at = unit.0 as usize;
        self.targets.get(at).unwrap_or_else(|| &self.blocks[at - self.targets.len()])
    }

    fn build(&self, info: &UnitInfo) -> Arc<Unit> {
        let cache = self.shared_cache.filter(|_| info.origin == Origin::Published);
        match (info.origin, cache.and_then(|cache| Some((cache, self.cache_entry(info)?)))) {
            _ if info.host == builtin::UNIT => builtin::unit().into(),
            (Origin::Std, _) if info.root == "" => std_index::load(&info.name).unwrap_or_else(|| {
                Unit { defs: vec![Def::new(DefKind::Module, info.name.clone())], ..Unit::default() }.into()
            }),
            (_, Some((cache, entry))) => cache::load(cache, &entry).unwrap_or_else(|| {
                let unit = collect::target(self, info);
                cache::store(cache, &entry, &unit);
                unit.into()
            }),
            _ => collect::target(self, info).into(),
        }
    }

    /// A unit depends on the macros of all below it, so it has no entry if any of those can change.
    fn cache_entry(&self, info: &UnitInfo) -> Option<String> {
        let (mut below, mut hasher) = (vec![info.host], blake3::Hasher::new());
        let mut next = 0;
        while let Some(info) = below.get(next).map(|&unit| self.info(unit)) {
            if matches!(info.origin, Origin::Member | Origin::Local) {
                return None;
            }
            hasher.update(info.key.as_bytes()).update(&[0xff]);
            for dependency in &info.externs {
                if !below.contains(&dependency.unit) {
                    below.push(dependency.unit);
                }
            }
            next += 1;
        }
        Some(format!("{}-{}", info.name, &hasher.finalize().to_hex()[..24]))
    }
}

impl UnitInfo {
    fn new(id: UnitId, at: usize, package: &Package, target: &Target) -> Self {
        let origin = match (package.is_member, package.is_local) {
            (true, _) => Origin::Member,
            (_, true) => Origin::Local,
            _ => Origin::Published,
        };
        let key = blake3::hash(format!("{} {} {}", package.key, target.kind.name(), target.name).as_bytes());
        Self {
            key: Name::new(&key.to_hex()[..20]),
            name: Name::new(&target.name),
            origin,
            package: Some(at),
            kind: target.kind,
            root: target.root.clone(),
            edition: target.edition,
            is_proc_macro: target.is_proc_macro,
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
