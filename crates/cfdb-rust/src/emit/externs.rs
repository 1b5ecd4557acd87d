//! The items of dependencies and of the standard library that the workspace uses.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, key};

use super::Emitter;
use super::containers::crate_id;
use super::items::describe_callable;
use super::names::{holder, item_kind};

use crate::model::{DefId, DefKind, Origin, UnitId, World, builtin};

impl Emitter<'_> {
    pub(super) fn externs(&mut self) {
        let defs = BTreeSet::from_iter(std::mem::take(&mut self.out.externs));
        let unindexed = BTreeSet::from_iter(std::mem::take(&mut self.out.unindexed));
        let facts = self.extern_facts(Vec::from_iter(defs), unindexed);
        self.out.facts.append(facts);
    }

    fn extern_facts(&mut self, mut defs: Vec<DefId>, unindexed: BTreeSet<String>) -> Facts {
        let mut facts = Facts::default();
        // Several definitions can share a node: `cfg` twins, and two versions of one crate.
        defs.sort_by_cached_key(|&id| {
            let version =
                self.world.info(id.unit).package.map(|package| &self.world.packages[package].version);
            (version, self.world.def(id).cfg.is_unusual, id.unit.0, id.index)
        });
        let (mut nodes, mut packages) =
            (BTreeMap::<Id, (Node, Option<usize>)>::new(), self.direct_dependencies());
        let (facades, mut variants) = (self.facades(), BTreeMap::new());
        for id in defs {
            let (qname, kind) = (self.names.external(&mut self.types, id), item_kind(self.world, id));
            let node = crate::extern_item_id(&qname, kind);
            if self.world.def(id).kind == DefKind::Variant {
                variants.entry(node).or_insert((id, qname));
                continue;
            }
            if let Entry::Vacant(entry) = nodes.entry(node) {
                let mut item = self
                    .extern_item(node, &qname, kind, id.unit)
                    .and(key::PATHS, self.extern_paths(id, &qname, &facades));
                describe_callable(&mut item, self.world, id);
                if let Some(holder) = holder(&mut self.types, id) {
                    item.put(key::MODULE_QPATH, prefix(&self.qname(holder)));
                }
                entry.insert((item, self.world.info(id.unit).package));
            }
        }
        for (node, (id, qname)) in variants {
            let of = self.world.parent(id);
            let position = self.world.children(of).position(|(variant, _)| variant == id).unwrap_or_default();
            let variant = Node::new(Label::VARIANT, node)
                .and(key::QNAME, qname)
                .and(key::NAME, &*self.world.def(id).name);
            facts.add(
                variant
                    .and(key::POSITION, position)
                    .and(key::CRATE, self.names.package(id.unit))
                    .and(key::IS_EXTERN, true),
            );
            facts.link(crate::extern_item_id(&self.qname(of), "Enum"), E::HAS_VARIANT, node);
        }
        for qname in unindexed {
            let node = crate::extern_item_id(&qname, "Fn");
            nodes.entry(node).or_insert_with(|| (self.extern_item(node, &qname, "Fn", World::STD), None));
        }
        for (id, (node, package)) in nodes {
            facts.add(node);
            facts.link(id, E::IN_CRATE, crate_id(self.world, package));
            packages.insert(package);
        }
        for package in packages {
            let (name, version) = package
                .map_or(("std", ""), |at| (&self.world.packages[at].name, &self.world.packages[at].version));
            let node = Node::new(Label::CRATE, crate_id(self.world, package))
                .and(key::NAME, name)
                .and(key::VERSION, version);
            let is_published = package.is_none_or(|at| self.world.packages[at].is_published);
            facts.add(
                node.and(key::IS_EXTERN, true)
                    .and(key::IS_PUBLISHED, is_published)
                    .and(key::LANGUAGE, &self.rust),
            );
        }
        facts
    }

    fn extern_item(&self, id: Id, qname: &str, kind: &str, unit: UnitId) -> Node {
        let item = Node::new(Label::ITEM, id)
            .and(key::QNAME, qname)
            .and(key::NAME, qname.rsplit("::").next().unwrap_or(qname));
        let item = item
            .and(key::KIND, kind)
            .and(key::MODULE_QPATH, prefix(qname))
            .and(key::CRATE, self.names.package(unit));
        item.and(key::IS_EXTERN, true)
            .and(key::VISIBILITY, "pub")
            .and(key::IS_EXPORTED, true)
            .and(key::LANGUAGE, &self.rust)
    }

    fn extern_paths(&mut self, id: DefId, qname: &str, facades: &[(UnitId, BTreeSet<u32>)]) -> Vec<String> {
        let holder = holder(&mut self.types, id);
        let (named, suffix) =
            holder.map_or((id, String::new()), |holder| (holder, format!("::{}", self.world.def(id).name)));
        if named.unit == builtin::UNIT {
            return Vec::new();
        }
        let is_std = self.world.is_std(named);
        let facades = facades.iter().filter(|(unit, below)| {
            below.contains(&named.unit.0) && (!is_std || self.world.is_member(DefId::root(*unit)))
        });
        let units = facades.map(|(unit, _)| *unit).chain([named.unit]).chain(is_std.then_some(World::STD));
        let mut paths: BTreeSet<String> = units
            .flat_map(|unit| self.names.exports(unit).visible_paths(named))
            .map(|path| format!("{path}{suffix}"))
            .collect();
        paths.insert(format!("{}{suffix}", self.names.definition_path(named)));
        paths.remove(qname);
        paths.into_iter().collect()
    }

    /// The libraries that the workspace can name, each with the numbers of the units that it could re-export from.
    fn facades(&self) -> Vec<(UnitId, BTreeSet<u32>)> {
        let named = self.world.members().flat_map(|unit| &self.world.info(unit).externs).map(|it| it.unit);
        let named: BTreeSet<u32> = named.chain(self.names.libraries()).map(|unit| unit.0).collect();
        let is_facade = |unit: &UnitId| {
            self.world.info(*unit).origin != Origin::Std && !self.world.info(*unit).is_proc_macro
        };
        let with_below = |unit: UnitId| {
            let (mut below, mut pending) = (BTreeSet::new(), vec![unit]);
            while let Some(next) = pending.pop() {
                pending.extend(
                    self.world.info(next).externs.iter().map(|it| it.unit).filter(|it| below.insert(it.0)),
                );
            }
            (unit, below)
        };
        named.into_iter().map(UnitId).filter(is_facade).map(with_below).collect()
    }

    /// The packages outside the workspace that its manifests name.
    fn direct_dependencies(&self) -> BTreeSet<Option<usize>> {
        let packages = self.world.packages;
        let dependencies =
            packages.iter().filter(|package| package.is_member).flat_map(|package| &package.dependencies);
        dependencies
            .filter_map(|it| it.package.as_ref().ok())
            .filter(|&&at| !packages[at].is_member)
            .map(|&at| Some(at))
            .collect()
    }
}

fn prefix(qname: &str) -> &str {
    qname.rsplit_once("::").map_or("", |(prefix, _)| prefix)
}
