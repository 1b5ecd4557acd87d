//! Gives entries their ids and edges, and describes the dependencies' items that they point to.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel, Facts, Id, Label, Node, key};
use ra_ap_hir::{AsAssocItem, HasAttrs, Macro, ModuleDef};
use ra_ap_ide_db::base_db::CrateOrigin;
use ra_ap_ide_db::{FxHashMap, FxHashSet, RootDatabase};

use crate::def::{Def, Entry, module_path};
use crate::load::Workspace;
use crate::public::PublicPaths;

/// `entries` come in the order of the source, owners first. That order is kept, as it is what
/// tells the expansions of one macro apart.
pub fn facts(workspace: &Workspace, mut entries: Vec<Entry>) -> Facts {
    let db = &workspace.db;
    let Some(first) = workspace.targets.first() else { return Facts::default() };
    drop_inner_workings(&mut entries);

    ra_ap_hir::attach_db(db, || {
        let mut graph = Graph {
            workspace,
            paths: PublicPaths::new(db, first.krate.root_module(db)),
            ids: FxHashMap::default(),
            taken: BTreeMap::new(),
            facts: Facts::default(),
        };
        entries.retain_mut(|entry| graph.identify(entry));
        for entry in entries {
            graph.add(entry);
        }
        graph.facts
    })
}

/// Leaves out the hidden items that no written code calls, and every use of them.
fn drop_inner_workings(entries: &mut Vec<Entry>) {
    let written = entries.iter().filter(|entry| entry.is_written && entry.node.label == Label::CALL_SITE);
    let called: FxHashSet<Def> = written.flat_map(|site| &site.links).map(|link| link.1).collect();
    let hidden = entries.iter().filter(|entry| entry.is_hidden).filter_map(|entry| entry.def);
    let mut dropped: FxHashSet<Def> = hidden.filter(|def| !called.contains(def)).collect();
    entries.retain(|entry| {
        let is_part = [Label::FIELD, Label::VARIANT].contains(&entry.node.label);
        if is_part && entry.owners.iter().any(|(owner, _)| dropped.contains(owner)) {
            dropped.extend(entry.def);
        }
        let used = entry.links.first().filter(|_| entry.def.is_none()).map(|link| link.1);
        !entry.def.or(used).is_some_and(|def| dropped.contains(&def))
    });
}

struct Graph<'db> {
    workspace: &'db Workspace,
    paths: PublicPaths<'db>,
    ids: FxHashMap<Def, Id>,
    /// How often each id has been asked for.
    taken: BTreeMap<Id, u32>,
    facts: Facts,
}

impl Graph<'_> {
    /// Returns false for an entry whose owner was left out.
    fn identify(&mut self, entry: &mut Entry) -> bool {
        let node = &entry.node;
        let what =
            [node.label.as_str(), node.get(key::KIND), node.get(key::QNAME), node.get(key::CALLEE_PATH)];
        let parent = match entry.owners.first() {
            Some((owner, _)) if node.label != Label::ITEM => match self.ids.get(owner) {
                Some(&id) => id,
                None => return false,
            },
            _ => Id::of(&["hir", node.get(key::CRATE)]),
        };
        let id = parent.child(&what).child(&[node.get(key::NAME)]);
        let twins = self.taken.entry(id).or_default();
        *twins += 1;
        entry.node.id = id.child(&[&twins.to_string()]);
        if let Some(def) = entry.def {
            self.ids.entry(def).or_insert(entry.node.id);
        }
        true
    }

    fn add(&mut self, Entry { mut node, owners, links, parts, expanded_from, .. }: Entry) {
        let id = node.id;
        if let Some(source) = expanded_from {
            let name = self.macro_name(source);
            // An item names its derive as the `derive` attribute does.
            let is_derived = node.label == Label::ITEM && source.is_derive(&self.workspace.db);
            node.put(key::EXPANDED_FROM, name.rsplit("::").next().filter(|_| is_derived).unwrap_or(&name));
        }
        for (owner, label) in owners {
            if let Some(&owner) = self.ids.get(&owner) {
                self.facts.link(owner, label, id);
            }
        }
        for (label, target) in links {
            if let Some(target) = self.target(target) {
                self.facts.link(id, label, target);
                if label == EdgeLabel::CALLS {
                    node.put(key::CALLEE_RESOLVED, true);
                    node.put(key::RESOLVER, "hir");
                }
            }
        }
        self.facts.add(node);
        for (position, (label, mut part)) in parts.into_iter().enumerate() {
            part.node.id = id.child(&[label.as_str(), &position.to_string()]);
            self.facts.link(id, label, part.node.id);
            self.add(part);
        }
    }

    fn macro_name(&mut self, source: Macro) -> String {
        let db = &self.workspace.db;
        if self.is_member(Def::named(source)) {
            return format!("{}::{}", module_path(db, source.module(db)), source.name(db).as_str());
        }
        self.paths.of(source.into()).swap_remove(0)
    }

    /// The id of a workspace definition that was seen, or of a dependency's item.
    fn target(&mut self, def: Def) -> Option<Id> {
        if let Some(&id) = self.ids.get(&def) {
            return Some(id);
        }
        let db = &self.workspace.db;
        let (Def::Named(named), Some(kind), false) = (def, def.kind(db), self.is_member(def)) else {
            return None;
        };
        let package = package(db, named);
        let node = external(db, named, kind, self.paths.of(named)).and(key::CRATE, package.get(key::NAME));
        let id = node.id;
        // Several inherent impls may each define the name, as those of `*const T` and `*mut T` do.
        if self.taken.insert(id, 1).is_none() {
            self.facts.add(node);
            self.facts.link(id, EdgeLabel::IN_CRATE, package.id);
            if self.taken.insert(package.id, 1).is_none() {
                self.facts.add(package);
            }
        }
        self.ids.insert(def, id);
        Some(id)
    }

    fn is_member(&self, def: Def) -> bool {
        let krate = def.module(&self.workspace.db).map(|module| module.krate(&self.workspace.db));
        self.workspace.targets.iter().any(|target| Some(target.krate) == krate)
    }
}

/// All of the standard library is one package.
fn package(db: &RootDatabase, def: ModuleDef) -> Node {
    let krate = def
        .module(db)
        .map(|module| module.krate(db))
        .filter(|krate| !matches!(krate.origin(db), CrateOrigin::Lang(_)));
    let variable = |name| krate.and_then(|krate| krate.base().env(db).get(name));
    let name = variable("CARGO_PKG_NAME").unwrap_or_else(|| "std".to_owned());
    let version = variable("CARGO_PKG_VERSION").unwrap_or_default();
    let node = Node::new(Label::CRATE, Id::of(&["hir", "crate", &name, &version])).and(key::LANGUAGE, "rust");
    node.and(key::NAME, name)
        .and(key::VERSION, version)
        .and(key::IS_EXTERN, true)
        .and(key::IS_PUBLISHED, true)
}

fn external(db: &RootDatabase, def: ModuleDef, kind: &str, mut paths: Vec<String>) -> Node {
    let qname = paths.remove(0);
    paths.sort();
    let levels = if def.as_assoc_item(db).is_some() { 2 } else { 1 };
    let module = qname.rsplitn(levels + 1, "::").nth(levels).unwrap_or_default().to_owned();
    let mut node = Node::new(Label::ITEM, Id::of(&["hir", "extern", &qname, kind]))
        .and(key::NAME, qname.rsplit("::").next().unwrap_or_default())
        .and(key::QNAME, qname)
        .and(key::KIND, kind)
        .and(key::PATHS, paths)
        .and(key::MODULE_QPATH, module)
        .and(key::VISIBILITY, "pub")
        .and(key::IS_EXPORTED, true)
        .and(key::LANGUAGE, "rust")
        .and(key::IS_EXTERN, true);
    if let ModuleDef::Function(function) = def {
        let has_self = function.has_self_param(db);
        node.put(key::HAS_SELF, has_self);
        node.put(key::PARAM_COUNT, function.num_params(db) - usize::from(has_self));
        node.put(key::IS_DEPRECATED, function.attrs(db).is_deprecated());
    }
    node
}
