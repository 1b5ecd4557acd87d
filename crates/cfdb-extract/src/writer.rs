//! Writes one source file's facts, with the edges that the schema expects of each.

use std::sync::Arc;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, key};

use crate::Ordinals;

/// A source file, and the nodes that its items point to.
#[derive(Debug, Clone)]
pub struct SourceFile {
    pub path: Arc<str>,
    pub crate_name: Arc<str>,
    pub language: Arc<str>,
    pub file_id: Id,
    pub crate_id: Id,
}

/// Where a node stands in its file: 1-based, in characters.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub col: u32,
    pub is_test: bool,
}

/// Something that a reference names.
#[derive(Debug, Clone, Copy)]
pub struct Target {
    pub id: Id,
    /// The item that it is, or that holds it.
    pub item: Id,
}

/// An edge may be written more than once: a shard keeps one.
pub struct Writer {
    file: SourceFile,
    facts: Facts,
    ordinals: Ordinals,
}

impl SourceFile {
    /// A node in this file's code.
    pub fn node(&self, label: Label, id: Id, at: Position) -> Node {
        let node = Node::new(label, id).at(&self.path, at.line, at.col);
        node.and(key::CRATE, &self.crate_name).and(key::IS_TEST, at.is_test)
    }

    /// Adds the `File` node, which belongs in no shard.
    pub fn add_to(&self, facts: &mut Facts, lines: u32, is_test: bool) {
        let node =
            Node::new(Label::FILE, self.file_id).and(key::PATH, &self.path).and(key::CRATE, &self.crate_name);
        facts.add(node.and(key::IS_TEST, is_test).and(key::LOC, lines).and(key::LANGUAGE, &self.language));
        facts.link(self.file_id, E::IN_CRATE, self.crate_id);
    }
}

impl Writer {
    pub fn new(file: SourceFile) -> Self {
        Self { file, facts: Facts::default(), ordinals: Ordinals::default() }
    }

    /// A node in this file's code, which is not added yet.
    pub fn node(&self, label: Label, id: Id, at: Position) -> Node {
        self.file.node(label, id, at)
    }

    /// The id of a node that `owner` may have several like. It counts those before it that have the same `key`.
    pub fn next_id(&mut self, owner: Id, label: Label, key: &[&str]) -> Id {
        self.ordinals.next(owner, &[&[label.as_str()], key].concat())
    }

    /// Adds a node, or a patch of one.
    pub fn add(&mut self, node: Node) -> Id {
        self.facts.add(node)
    }

    pub fn link(&mut self, src: Id, label: E, dst: Id) {
        self.facts.link(src, label, dst);
    }

    /// Adds a node with the edge that leads to it.
    pub fn attach(&mut self, src: Id, label: E, node: Node) -> Id {
        self.link(src, label, node.id);
        self.add(node)
    }

    /// Adds a `Module` in this file and its crate.
    pub fn add_module(&mut self, module: Node) -> Id {
        self.link(module.id, E::IN_FILE, self.file.file_id);
        self.link(module.id, E::IN_CRATE, self.file.crate_id);
        self.add(module.and(key::LANGUAGE, &self.file.language))
    }

    /// Adds an `Item` in a module, this file and its crate.
    pub fn add_item(&mut self, module: Id, item: Node) -> Id {
        self.link(item.id, E::IN_MODULE, module);
        self.link(item.id, E::IN_FILE, self.file.file_id);
        self.link(item.id, E::IN_CRATE, self.file.crate_id);
        self.add(item.and(key::LANGUAGE, &self.file.language))
    }

    /// Adds a `CallSite` in an item. Both call each callee, and the site is resolved if there is one.
    pub fn add_site(&mut self, caller: Id, site: Node, callees: &[Id]) -> Id {
        for &callee in callees {
            self.link(site.id, E::CALLS, callee);
            self.link(caller, E::CALLS, callee);
        }
        self.attach(caller, E::INVOKES_AT, site.and(key::CALLEE_RESOLVED, !callees.is_empty()))
    }

    /// Adds a `Reference` in an item. If it `is_use`, and no mere import or re-export, the item uses the others
    /// that hold its targets.
    pub fn add_reference(&mut self, user: Id, reference: Node, targets: &[Target], is_use: bool) -> Id {
        for target in targets {
            self.link(reference.id, E::REFERS_TO, target.id);
            if is_use && target.item != user {
                self.link(user, E::USES, target.item);
            }
        }
        self.attach(user, E::REFERENCES_AT, reference)
    }

    /// Debug builds check that no two nodes share an id, since a shard would silently merge them.
    pub fn finish(self) -> Facts {
        if cfg!(debug_assertions) {
            let mut ids = rustc_hash::FxHashSet::default();
            for node in self.facts.nodes.iter().filter(|node| node.props.get(key::CRATE.name()).is_some()) {
                assert!(ids.insert(node.id), "two nodes share an id: {node:?}");
            }
        }
        self.facts
    }
}
