//! Facts from a linked program, one file at a time.

mod arguments;
mod calls;
mod entries;
mod flow;
mod gaps;
mod identity;
mod imports;
mod incoming;
mod items;
mod json;
mod literals;
mod loads;
mod locals;
mod normalize;
mod operations;
mod outcomes;
mod references;
mod shared;
mod workspace;

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::language::Language;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Layer, Node, key};
use cfdb_extract::writer::{Position, Writer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::calls::Site;
pub(crate) use self::workspace::shards;
use crate::TypeScript;
use crate::check::{Checker, Entity, Unbound};
use crate::program::{At, FileId, PRELUDE, Program};
use crate::standard::Extern;
use crate::summary::{DeclId, ExprId, ImportId, ItemKind, Role, Summary};
use crate::syntax::Pos;

/// What a file adds to the facts that are not in its own shards.
#[derive(Default, Serialize, Deserialize)]
struct Output {
    outside: shared::Outside,
    outgoing: incoming::Outgoing,
    routing: entries::Routing,
    gaps: Vec<gaps::FileGap>,
}

struct Emitter<'p> {
    program: &'p Program<'p>,
    file: FileId,
    summary: &'p Summary,
    checker: Checker<'p>,
    out: Writer,
    output: Output,
    path: Arc<str>,
    module: Id,
    /// By the call, or by the mention of a function as a value.
    sites: FxHashMap<ExprId, Site>,
    /// The items of packages that each mention or import names, as the base layer has found it.
    extern_mentions: FxHashMap<ExprId, Vec<Id>>,
    extern_imports: FxHashMap<ImportId, Id>,
}

/// Emits a part of a layer.
type Step<'p> = fn(&mut Emitter<'p>);

impl<'p> Emitter<'p> {
    fn new(program: &'p Program<'p>) -> Self {
        let (file, summary) = program.own();
        let source = identity::source_file(program.packages, &program[file]);
        Self {
            program,
            file,
            summary,
            checker: Checker::with_packages(program),
            path: Arc::clone(&source.path),
            module: identity::module_id(&source.path),
            out: Writer::new(source),
            output: Output::default(),
            sites: FxHashMap::default(),
            extern_mentions: FxHashMap::default(),
            extern_imports: FxHashMap::default(),
        }
    }

    fn run(mut self, layers: &BTreeSet<Layer>) -> (Facts, Output) {
        self.structure();
        self.call_sites();
        self.note_externs();
        self.note_primitives();
        let wants = |layer| layers.contains(&layer);
        let steps: &[(bool, Step<'p>)] = &[
            (true, Self::note_exports),
            (wants(Layer::References), Self::references),
            (wants(Layer::References), Self::imports),
            (wants(Layer::References), Self::loads),
            (wants(Layer::References), Self::locals),
            // Arguments point to literals, in the layer of the literals.
            (wants(Layer::Arguments) || wants(Layer::Literals), Self::arguments),
            (wants(Layer::Literals), Self::literals),
            (wants(Layer::Entries), |this| this.without_packages(Self::entry_points)),
            (wants(Layer::Flow), |this| this.without_packages(Self::flow)),
            (wants(Layer::Metrics), Self::metrics),
            (wants(Layer::Operations), Self::operations),
        ];
        for (_, emit) in steps.iter().filter(|(is_wanted, _)| *is_wanted) {
            // What one layer has worked out must not change another's answers.
            self.checker = Checker::with_packages(self.program);
            emit(&mut self);
        }
        (TypeScript.completed(self.out.finish()), self.output)
    }

    /// Runs a step that knows packages by their paths alone, and so is the same whether or not they are installed.
    fn without_packages(&mut self, emit: fn(&mut Self)) {
        self.checker = Checker::new(self.program);
        emit(self);
    }

    fn at<T>(&self, id: T) -> At<T> {
        self.file.at(id)
    }

    fn id(&self, decl: DeclId) -> Id {
        self.program.decl_id(self.at(decl))
    }

    /// A node in this file's code, inside `host`.
    fn placed(&self, label: Label, id: Id, pos: Pos, host: DeclId) -> Node {
        self.out.node(label, id, Position { line: pos.line, col: pos.col, is_test: self.is_test(host) })
    }

    /// A node that `host` may have several like. Its id counts those before it.
    fn occurrence(&mut self, label: Label, key: &[&str], pos: Pos, host: DeclId) -> Node {
        let id = self.out.next_id(self.id(host), label, key);
        self.placed(label, id, pos, host)
    }

    /// Adds a node with the edge that leads to it.
    fn attach(&mut self, src: Id, label: E, node: Node) -> Id {
        self.out.attach(src, label, node)
    }

    fn link(&mut self, src: Id, label: E, dst: Id) {
        self.out.link(src, label, dst);
    }

    /// The declaration of the workspace that an entity is, if that has a node.
    fn node_of(&self, entity: &Entity) -> Option<At<DeclId>> {
        match entity {
            Entity::Decl(decl)
                if self.program.is_own(decl.file) && self.program[*decl].role != Role::None =>
            {
                Some(*decl)
            }
            _ => None,
        }
    }

    /// Enters an item of a package, and the member of a standard class that it is, and gives their ids.
    fn note_use(&mut self, path: Extern, kind: ItemKind) -> Vec<Id> {
        let declaration = path.declaration();
        [path]
            .into_iter()
            .chain(declaration)
            .map(|path| self.output.outside.note_extern(path, kind))
            .collect()
    }

    /// The path of an entity that is not the workspace's.
    fn extern_of(&self, entity: &Entity) -> Option<Extern> {
        match entity {
            Entity::Extern(path) => Some(path.clone()),
            Entity::Decl(decl) if decl.file == PRELUDE => Some(self.checker.extern_of(*decl)),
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
