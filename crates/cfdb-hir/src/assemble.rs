//! Gives entries their ids and edges, and describes the dependencies' items that they point to.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel, Facts, Id, Label, Node};
use ra_ap_hir::{HasAttrs, Macro, ModuleDef};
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
        let what = [node.label.as_str(), node.str("kind"), node.str("qname"), node.str("callee_path")];
        let parent = match entry.owners.first() {
            Some((owner, _)) if node.label != Label::ITEM => match self.ids.get(owner) {
                Some(&id) => id,
                None => return false,
            },
            _ => Id::of(&["hir", node.str("crate")]),
        };
        let id = parent.child(&what).child(&[node.str("name")]);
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
            node.set("expanded_from", self.macro_name(source));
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
                    node.set("callee_resolved", true);
                    node.set("resolver", "hir");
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
        let node = external(db, named, kind, self.paths.of(named));
        let id = node.id;
        // Several inherent impls may each define the name, as those of `*const T` and `*mut T` do.
        if self.taken.insert(id, 1).is_none() {
            self.facts.add(node);
        }
        self.ids.insert(def, id);
        Some(id)
    }

    fn is_member(&self, def: Def) -> bool {
        let krate = def.module(&self.workspace.db).map(|module| module.krate(&self.workspace.db));
        self.workspace.targets.iter().any(|target| Some(target.krate) == krate)
    }
}

fn external(db: &RootDatabase, def: ModuleDef, kind: &str, mut paths: Vec<String>) -> Node {
    let qname = paths.remove(0);
    paths.sort();
    let krate = def.module(db).map(|module| module.krate(db)).filter(|krate| !krate.is_builtin(db));
    let package = krate.and_then(|krate| krate.base().env(db).get("CARGO_PKG_NAME"));
    let mut node = Node::new(Label::ITEM, Id::of(&["hir", "extern", &qname, kind]))
        .with("name", qname.rsplit("::").next().unwrap_or_default())
        .with("qname", qname)
        .with("kind", kind)
        .with("paths", paths)
        .with("crate", package.unwrap_or_else(|| "std".to_owned()))
        .with("language", "rust")
        .with("is_extern", true);
    if let ModuleDef::Function(function) = def {
        let has_self = function.has_self_param(db);
        node.set("has_self", has_self);
        node.set("param_count", function.num_params(db) - usize::from(has_self));
        node.set("is_deprecated", function.attrs(db).is_deprecated());
    }
    node
}
