//! The items of dependencies and of the standard library that the workspace uses.
//!
//! Each is described once and kept, so that a dependency is read for this only when more of it is used.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::shard::{FileShards, ShardStore};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, Result, key};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::cache;
use crate::emit::{Callable, crate_id};
use crate::jobs::Done;
use crate::model::lookups::digest;
use crate::model::{DefId, DefKind, DefRef, Origin, UnitId, World, builtin};
use crate::names::{Names, extern_item_id, holder, item_kind, settled_id};
use crate::types::Types;

#[derive(Serialize, Deserialize)]
struct Described {
    /// The digest of its unit's definitions, if those can change.
    whole: u64,
    qname: String,
    kind: String,
    is_unusual: bool,
    module_qpath: String,
    callable: Callable,
    /// A variant's position, and the qname of its enum.
    variant: Option<(usize, String)>,
    /// Its other paths, but for those that the workspace's libraries give it.
    paths: BTreeSet<String>,
    /// The definition by whose paths it is named, and what follows those.
    named_by: Option<(DefRef, String)>,
}

/// What an earlier run made of the same items.
#[derive(Serialize, Deserialize)]
struct Kept {
    /// The digest of all that the rest follows from.
    key: u64,
    items: FileShards,
    /// `None` stands for the standard library.
    packages: BTreeSet<Option<usize>>,
}

/// The shards of the items, and the crates that are no members.
pub(super) fn facts(
    names: &Names<'_>,
    done: &[(UnitId, Done)],
    store: &ShardStore,
    put: impl Fn(Facts) -> Result<FileShards>,
) -> Result<(FileShards, Facts)> {
    let world = names.world;
    let findings = || done.iter().map(|(_, done)| &done.findings);
    let settled = findings().flat_map(|it| &it.settled).map(|&id| (id, true));
    let used = findings().flat_map(|it| &it.externs).map(|&id| (id, false)).chain(settled);
    // An operation may be of one that no code names.
    let mut seen = FxHashSet::default();
    let used = used.chain(builtin::scalars().map(|id| (id, false)));
    let defs = BTreeSet::from_iter(used.filter(|def| seen.insert(*def)));
    let unindexed = BTreeSet::from_iter(findings().flat_map(|it| &it.unindexed));

    let outside = world.targets().filter(|info| info.can_change && info.origin != Origin::Member);
    let used_units = BTreeSet::from_iter(defs.iter().map(|(id, _)| id.unit));
    let wholes = outside.filter(|info| used_units.contains(&info.host)).map(|info| whole(names, info.host));
    let key =
        digest((facades_key(names), &defs, &unindexed, Vec::from_iter(wholes), names.reexports_digest()));
    let holds = |kept: &Kept| kept.key == key && store.has(&kept.items);
    let kept = match cache::find(&names.units.own, &format!("{}.items", cache::WORKSPACE), holds) {
        (_, Some(kept)) => kept,
        (version, None) => {
            let (items, packages) = items(names, defs, unindexed);
            let kept = Kept { key, items: put(items)?, packages };
            version.store(&kept);
            kept
        }
    };
    let crates = kept.packages.into_iter().map(|package| crate_node(world, package));
    Ok((kept.items, Facts { nodes: crates.collect(), edges: Vec::new() }))
}

/// The items, and the packages that hold them or that a manifest names. Each definition comes with whether
/// its [second node](settled_id) is meant.
fn items(
    names: &Names<'_>,
    defs: BTreeSet<(DefId, bool)>,
    unindexed: BTreeSet<&String>,
) -> (Facts, BTreeSet<Option<usize>>) {
    let world = names.world;
    let described = describe_all(names, &Vec::from_iter(defs.iter().map(|(id, _)| *id)));
    let mut used = Vec::from_iter(defs.into_iter().map(|(id, is_settled)| (id, &described[&id], is_settled)));
    // Several definitions can share a node: `cfg` twins, and two versions of one crate.
    let package = |id: DefId| world.info(id.unit).package;
    used.sort_by_key(|(id, it, _)| (package(*id).map(|at| &world.packages[at].version), it.is_unusual));

    let (mut facts, mut seen, mut packages) = (Facts::default(), BTreeSet::new(), direct_dependencies(world));
    let mut add_item = |facts: &mut Facts, item: Node, package| {
        facts.link(item.id, E::IN_CRATE, crate_id(world, package));
        facts.add(item);
        packages.insert(package);
    };
    for (id, it, is_settled) in used {
        let node = extern_item_id(&it.qname, &it.kind);
        let node = if is_settled { settled_id(node) } else { node };
        if !seen.insert(node) {
            continue;
        }
        if let Some((position, of)) = &it.variant {
            let variant = named(Label::VARIANT, node, &it.qname, names.package(id.unit));
            facts.add(variant.and(key::POSITION, *position));
            facts.link(extern_item_id(of, "Enum"), E::HAS_VARIANT, node);
            continue;
        }
        let mut item = item(node, &it.qname, &it.kind, names.package(id.unit));
        item.put(key::MODULE_QPATH, &it.module_qpath);
        item.put(key::PATHS, other_paths(names, it));
        it.callable.describe(&mut item);
        add_item(&mut facts, item, package(id));
    }
    for qname in unindexed {
        let node = extern_item_id(qname, "Fn");
        if seen.insert(node) {
            add_item(&mut facts, item(node, qname, "Fn", "std").and(key::MODULE_QPATH, prefix(qname)), None);
        }
    }
    (facts, packages)
}

fn named(label: Label, id: Id, qname: &str, package: &str) -> Node {
    let node = Node::new(label, id).and(key::QNAME, qname).and(key::CRATE, package).and(key::IS_EXTERN, true);
    node.and(key::NAME, qname.rsplit("::").next().unwrap_or(qname))
}

fn item(id: Id, qname: &str, kind: &str, package: &str) -> Node {
    let item = named(Label::ITEM, id, qname, package).and(key::KIND, kind).and(key::VISIBILITY, "pub");
    item.and(key::IS_EXPORTED, true).and(key::LANGUAGE, "rust")
}

/// `None` stands for the standard library.
fn crate_node(world: &World<'_>, package: Option<usize>) -> Node {
    let known = package.map(|at| &world.packages[at]);
    Node::new(Label::CRATE, crate_id(world, package))
        .and(key::NAME, known.map_or("std", |it| &it.name))
        .and(key::VERSION, known.map_or("", |it| &it.version))
        .and(key::IS_EXTERN, true)
        .and(key::IS_PUBLISHED, known.is_none_or(|it| it.is_published))
        .and(key::LANGUAGE, "rust")
}

fn other_paths(names: &Names<'_>, item: &Described) -> Vec<String> {
    let mut paths = item.paths.clone();
    if let Some((def, suffix)) = &item.named_by {
        let shown = names
            .exported(*def)
            .filter(|(unit, path)| !path.is_hidden && !names.world.info(*unit).is_proc_macro);
        paths.extend(shown.map(|(_, path)| format!("{}{suffix}", path.text)));
    }
    paths.into_iter().filter(|path| *path != item.qname).collect()
}

/// Has at least these definitions.
fn describe_all(names: &Names<'_>, defs: &[DefId]) -> BTreeMap<DefId, Described> {
    type Record = (u64, BTreeMap<DefId, Described>);
    let (world, facades, key) = (names.world, facades(names.world), facades_key(names));
    let name = format!("{}.externs", cache::WORKSPACE);
    let (version, record) = cache::find(&names.units.own, &name, |record: &Record| record.0 == key);
    let mut described = record.map(|record| record.1).unwrap_or_default();
    let is_new = |id: &&DefId| described.get(id).is_none_or(|known| known.whole != whole(names, id.unit));
    let new = Vec::from_iter(defs.iter().filter(is_new).copied());
    if !new.is_empty() {
        let facades = Vec::from_iter(facades.into_iter().map(|unit| (unit, world.below(unit))));
        let mut types = Types::new(world);
        described.extend(new.into_iter().map(|id| (id, describe(names, &mut types, id, &facades))));
        version.store(&(key, &described));
    }
    described
}

/// Covers the package graph, and the paths that the [`facades`] give.
fn facades_key(names: &Names<'_>) -> u64 {
    let changing = facades(names.world).into_iter().filter(|&unit| names.world.info(unit).can_change);
    digest((names.world.graph, Vec::from_iter(changing.map(|unit| names.public_paths(unit)))))
}

fn whole(names: &Names<'_>, unit: UnitId) -> u64 {
    if names.world.info(unit).can_change { names.units.outline(names.world, unit).whole } else { 0 }
}

/// Each facade comes with the units that it could re-export from.
fn describe(
    names: &Names<'_>,
    types: &mut Types<'_>,
    id: DefId,
    facades: &[(UnitId, BTreeSet<UnitId>)],
) -> Described {
    let (world, def) = (names.world, names.world.def(id));
    let (qname, holder) = (names.qname(types, id).to_string(), holder(types, id));
    let (named, suffix) = holder.map_or((id, String::new()), |holder| (holder, format!("::{}", def.name)));
    let holder = holder.map(|holder| names.qname(types, holder).to_string());
    let (stable, mut paths) = (world.stable(named).filter(|_| named.unit != builtin::UNIT), BTreeSet::new());
    if stable.is_some() {
        let is_std = world.is_std(named);
        let facades = facades.iter().filter(|(_, below)| !is_std && below.contains(&named.unit));
        let units = facades.map(|(unit, _)| *unit).chain([named.unit]).chain(is_std.then_some(World::STD));
        let public =
            units.flat_map(|unit| names.public_paths(unit).get(stable)).filter(|path| !path.is_hidden);
        paths.extend(public.map(|path| format!("{}{suffix}", path.text)));
        paths.insert(format!("{}{suffix}", names.definition_path(named)));
    }
    let position =
        || world.children(world.parent(id)).position(|(variant, _)| variant == id).unwrap_or_default();
    Described {
        whole: whole(names, id.unit),
        kind: item_kind(world, id).to_owned(),
        is_unusual: def.cfg.is_unusual,
        module_qpath: prefix(holder.as_ref().unwrap_or(&qname)).to_owned(),
        callable: Callable::of(world, id),
        variant: holder.filter(|_| def.kind == DefKind::Variant).map(|of| (position(), of)),
        paths,
        named_by: stable.map(|def| (def, suffix)),
        qname,
    }
}

/// The libraries outside the workspace that it can name, and that could re-export the items of others.
fn facades(world: &World<'_>) -> BTreeSet<UnitId> {
    let named = world.members().flat_map(|unit| &world.info(unit).externs).map(|it| world.info(it.unit));
    let outside = named.filter(|info| matches!(info.origin, Origin::Local | Origin::Published));
    outside.filter(|info| !info.is_proc_macro).map(|info| info.host).collect()
}

/// The packages outside the workspace that its manifests name.
fn direct_dependencies(world: &World<'_>) -> BTreeSet<Option<usize>> {
    let members = world.packages.iter().filter(|package| package.is_member);
    let available =
        members.flat_map(|package| &package.dependencies).filter_map(|it| it.package.as_ref().ok());
    available.filter(|&&at| !world.packages[at].is_member).map(|&at| Some(at)).collect()
}

fn prefix(qname: &str) -> &str {
    qname.rsplit_once("::").map_or("", |(prefix, _)| prefix)
}
