//! Facts from a linked program, one file at a time.

mod arguments;
mod calls;
mod entries;
mod flow;
mod gaps;
mod identity;
mod imports;
mod items;
mod json;
mod literals;
mod locals;
mod normalize;
mod outcomes;
mod references;
mod shared;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfdb_core::extract::Request;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Layer, Node, key};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use self::calls::Site;
use self::identity::{Identities, Ordinals};
use crate::check::{Checker, Entity, Unbound};
use crate::program::{At, FileId, Program};
use crate::standard::Extern;
use crate::summary::{DeclId, ExprId, ImportId, ItemKind, Role, Summary};
use crate::syntax::Pos;

pub(crate) fn facts(program: &Program, request: &Request<'_>) -> Facts {
    let ids = Identities::of(program);
    let mut files: Vec<FileId> = program.workspace_files().collect();
    files.sort_by_key(|&file| std::cmp::Reverse(program[file].summary.exprs.len()));
    let outputs =
        files.into_iter().par_bridge().map(|file| (file, Emitter::new(program, &ids, file).run(request)));
    let outputs: BTreeMap<FileId, Output> = outputs.collect();

    let (mut facts, mut used, mut routing) = (Facts::default(), Used::default(), entries::Routing::default());
    facts.nodes.reserve(outputs.values().map(|output| output.facts.nodes.len()).sum());
    for output in outputs.into_values() {
        facts.append(output.facts);
        used.append(output.used);
        routing.append(output.routing);
    }
    shared::add(program, &ids, used, &mut facts);
    gaps::add_folder_links(program, request.sources, &mut facts);
    if request.wants(Layer::Entries) {
        routing.add_routes(program, &ids, &mut facts);
    }
    if request.wants(Layer::Literals) {
        json::add_fixtures(program, request.sources, &mut facts);
    }
    facts
}

#[derive(Default)]
struct Output {
    facts: Facts,
    used: Used,
    routing: entries::Routing,
}

/// The items that exist only because something uses them. Only the base layer adds to these.
#[derive(Default)]
struct Used {
    externs: BTreeMap<Extern, ItemKind>,
    primitives: BTreeSet<SmolStr>,
    /// Properties that turn out to be called, and so are methods.
    called_members: BTreeSet<At<DeclId>>,
}

impl Used {
    fn append(&mut self, mut other: Self) {
        other.externs.into_iter().for_each(|(path, kind)| _ = self.note_extern(path, kind));
        self.primitives.append(&mut other.primitives);
        self.called_members.append(&mut other.called_members);
    }

    /// A package is not read, so the kind of its item is the most telling one among its uses.
    fn note_extern(&mut self, path: Extern, kind: ItemKind) -> Id {
        let (id, path) = (identity::extern_id(&path), Extern::new(&path.package, &path.path));
        self.externs.entry(path).and_modify(|known| *known = kind.max(*known)).or_insert(kind);
        id
    }
}

struct Emitter<'p> {
    program: &'p Program,
    ids: &'p Identities<'p>,
    file: FileId,
    summary: &'p Summary,
    checker: Checker<'p>,
    out: Output,
    path: Arc<str>,
    package: Arc<str>,
    ordinals: Ordinals,
    /// By the call, or by the mention of a function as a value.
    sites: FxHashMap<ExprId, Site>,
    /// The items of packages that each mention or import names, as the base layer has found it.
    extern_mentions: FxHashMap<ExprId, Vec<Id>>,
    extern_imports: FxHashMap<ImportId, Id>,
    /// The edges that are drawn once per pair.
    pairs: BTreeSet<(Id, Id, E)>,
}

impl<'p> Emitter<'p> {
    fn new(program: &'p Program, ids: &'p Identities<'p>, file: FileId) -> Self {
        Self {
            program,
            ids,
            file,
            summary: &program[file].summary,
            checker: Checker::new(program),
            out: Output::default(),
            path: program[file].path.as_str().into(),
            package: program.packages.all[program[file].package].name.as_str().into(),
            ordinals: Ordinals::default(),
            sites: FxHashMap::default(),
            extern_mentions: FxHashMap::default(),
            extern_imports: FxHashMap::default(),
            pairs: BTreeSet::new(),
        }
    }

    fn run(mut self, request: &Request<'_>) -> Output {
        self.structure();
        self.call_sites();
        self.note_externs();
        let layers = [
            (request.wants(Layer::References), Self::references as fn(&mut Self)),
            (request.wants(Layer::References), Self::imports),
            (request.wants(Layer::References), Self::locals),
            // Arguments point to literals, in the layer of the literals.
            (request.wants(Layer::Arguments) || request.wants(Layer::Literals), Self::arguments),
            (request.wants(Layer::Literals), Self::literals),
            (request.wants(Layer::Entries), Self::entry_points),
            (request.wants(Layer::Flow), Self::flow),
            (request.wants(Layer::Metrics), Self::metrics),
        ];
        for (_, emit) in layers.into_iter().filter(|(is_wanted, _)| *is_wanted) {
            // What one layer has worked out must not change another's answers.
            self.checker = Checker::new(self.program);
            emit(&mut self);
        }
        self.pairs.iter().for_each(|&(src, dst, label)| self.out.facts.link(src, label, dst));
        self.out
    }

    fn at<T>(&self, id: T) -> At<T> {
        self.file.at(id)
    }

    fn id(&self, decl: DeclId) -> Id {
        self.ids.decl(self.at(decl))
    }

    /// A node in this file's code, inside `host`.
    fn placed(&self, label: Label, id: Id, pos: Pos, host: DeclId) -> Node {
        let node = Node::new(label, id).at(&self.path, pos.line, pos.col);
        node.and(key::CRATE, &self.package).and(key::IS_TEST, self.ids.is_test(self.at(host)))
    }

    /// A node that `host` may have several like. Its id counts those before it.
    fn occurrence(&mut self, label: Label, key: &[&str], pos: Pos, host: DeclId) -> Node {
        let id = self.ordinals.next(self.id(host), label, key);
        self.placed(label, id, pos, host)
    }

    /// Adds a node with the edge that leads to it.
    fn attach(&mut self, src: Id, label: E, node: Node) -> Id {
        let id = self.out.facts.add(node);
        self.out.facts.link(src, label, id);
        id
    }

    fn link(&mut self, src: Id, label: E, dst: Id) {
        self.out.facts.link(src, label, dst);
    }

    fn link_once(&mut self, src: Id, label: E, dst: Id) {
        self.pairs.insert((src, dst, label));
    }

    /// The declaration of the workspace that an entity is, if that has a node.
    fn node_of(&self, entity: &Entity) -> Option<At<DeclId>> {
        match entity {
            Entity::Decl(decl) if decl.file != FileId::PRELUDE && self.program[*decl].role != Role::None => {
                Some(*decl)
            }
            _ => None,
        }
    }

    /// Enters an item of a package, and the member of a standard class that it is, and gives their ids.
    fn note_use(&mut self, path: Extern, kind: ItemKind) -> Vec<Id> {
        let declaration = path.declaration();
        [path].into_iter().chain(declaration).map(|path| self.out.used.note_extern(path, kind)).collect()
    }

    /// The path of an entity that is not the workspace's.
    fn extern_of(&self, entity: &Entity) -> Option<Extern> {
        match entity {
            Entity::Extern(path) => Some(path.clone()),
            Entity::Decl(decl) if decl.file == FileId::PRELUDE => Some(self.checker.extern_of(*decl)),
            _ => None,
        }
    }
}

/// A call site, a reference or an import, with what is in doubt of its target.
fn with_unbound(node: Node, unbound: Option<&Unbound>) -> Node {
    match unbound {
        Some(unbound) => {
            node.and(key::UNBOUND, unbound.cause.name()).and(key::SOUGHT, unbound.sought.as_str())
        }
        None => node,
    }
}
