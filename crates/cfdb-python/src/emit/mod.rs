//! Facts from a linked program, one file at a time.

mod calls;
mod classes;
mod expressions;
mod imports;
mod items;
mod mentions;
mod outside;
mod statements;
mod types;
mod workspace;

use std::collections::BTreeSet;

use cfdb_core::language::Language;
use cfdb_core::{Facts, Id, Label, Layer, Node};
use cfdb_extract::Lines;
use cfdb_extract::body::{Body, VarId};
use cfdb_extract::writer::{Position, SourceFile, Writer};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub(crate) use self::calls::RESOLVER;
pub(crate) use self::classes::CONSTRUCTORS;
pub(crate) use self::outside::extern_id;
pub(crate) use self::workspace::{shards, source_file};
use crate::Python;
use crate::check::Checker;
use crate::entries::{self, Routing};
use crate::program::{At, File, FileId, Program};
use crate::summary::{DeclId, Gap, Home, Span, Summary, SymbolId};
use crate::text;

/// What a file adds to the facts that are not in its own shards.
#[derive(Default, Serialize, Deserialize)]
struct Output {
    outside: outside::Outside,
    /// The other paths that it gives to items.
    paths: Vec<(Id, String)>,
    /// The methods of one base that those of another override in its classes.
    dispatches: Vec<(Id, Id)>,
    /// Its top level, if its tests use Django's client, which may run any view.
    client: Option<Id>,
    /// Its `urlpatterns`.
    url_patterns: Option<Id>,
    routing: Routing,
    gaps: Vec<Gap>,
}

pub(crate) struct Emitter<'p> {
    pub program: &'p Program<'p>,
    pub checker: Checker<'p>,
    pub file: FileId,
    pub own: &'p File,
    pub summary: &'p Summary,
    pub source: SourceFile,
    pub lines: &'p Lines<'p>,
    pub out: Writer,
    /// The module's qname.
    pub module: &'p str,
    text: &'p str,
    body: Body<'p>,
    output: Output,
    /// The id of each declaration that is its own node.
    ids: Vec<Option<Id>>,
    /// The item whose code is being walked.
    host: DeclId,
    /// That code runs when the module is imported.
    is_import_time: bool,
    variables: FxHashMap<SymbolId, VarId>,
    /// The names of modules, and of packages' objects, that are used as values.
    handed_on: FxHashSet<SymbolId>,
}

fn emit(program: &Program<'_>, file: FileId, layers: &BTreeSet<Layer>) -> (Facts, Output) {
    let (linked, own) = (program.linked, &program.linked.files[file.index()]);
    let bytes = linked.sources.read(&own.path).unwrap_or_default();
    let text = &*text::decode(&bytes).0;
    let (summary, source, module) = (&**linked.summary(file), source_file(linked, own), program.name(file));
    let ids =
        summary.all_decls().map(|(id, decl)| program.node_id(file.at(id)).filter(|_| decl.node == Some(id)));
    let ids: Vec<Option<Id>> = ids.collect();
    let top_level = format!("{module}.{}", crate::lower::TOP_LEVEL);
    let new_body = || Body::new(layers, ids[0].unwrap_or(own.id), &top_level, own.is_test);
    let (body, spare) = (new_body(), new_body());
    let mut emitter = Emitter {
        program,
        checker: Checker::new(program),
        file,
        own,
        summary,
        lines: &Lines::new(text),
        out: Writer::new(source.clone()),
        source,
        module,
        text,
        body,
        output: Output::default(),
        ids,
        host: DeclId::TOP_LEVEL,
        is_import_time: true,
        variables: FxHashMap::default(),
        handed_on: FxHashSet::default(),
    };
    emitter.run(layers, spare);
    (Python.completed(emitter.out.finish()), emitter.output)
}

impl<'p> Emitter<'p> {
    fn run(&mut self, layers: &BTreeSet<Layer>, spare: Body<'p>) {
        // What is worked out for one layer must not change another's answers, so all that the base needs comes first.
        for (id, expr) in self.summary.all_exprs() {
            if expr.kind.name().is_some() {
                self.checker.follow(self.at(id));
            } else if let Some((callee, _)) = expr.kind.call() {
                self.checker.type_of(self.at(callee));
            }
        }
        self.structure();
        let tests = entries::link_tests(self);
        self.note_django(!tests.is_empty());
        let imports = self.resolve_imports();
        let checker = layers.contains(&Layer::Entries).then(|| self.checker.clone());
        self.statements(&self.summary.code.statements);
        self.imports(imports);
        let text = self.text;
        let render = |span| text::spaced(text.get(span).unwrap_or_default());
        std::mem::replace(&mut self.body, spare).write(&mut self.out, self.lines, &render);
        if let Some(checker) = checker {
            self.checker = checker;
            self.output.routing = entries::add(self, &tests);
        }
    }

    fn note_django(&mut self, has_tests: bool) {
        let mut names = self.summary.exprs.iter().filter_map(|expr| expr.kind.name());
        let has_client = has_tests && names.any(|name| name.to_lowercase().ends_with("client"));
        self.output.client = has_client.then(|| self.id(DeclId::TOP_LEVEL));
        let mut variables = self.summary.all_decls().filter(|(_, it)| it.home() == Some(Home::Module));
        self.output.url_patterns =
            variables.find(|(_, it)| it.name == "urlpatterns").map(|(id, _)| self.id(id));
    }

    pub fn at<T>(&self, id: T) -> At<T> {
        self.file.at(id)
    }

    /// The id of a declaration's node, or else of the item around it.
    pub fn id(&self, decl: DeclId) -> Id {
        let own = self.summary[decl].node.and_then(|node| self.ids[node.0 as usize]);
        own.unwrap_or_else(|| self.id(self.summary[decl].parent))
    }

    pub fn position(&self, at: u32) -> Position {
        self.lines.position(at as usize, self.own.is_test)
    }

    /// A node that the host may have several like. Its id counts those before it.
    pub fn occurrence(&mut self, label: Label, key: &[&str], at: u32) -> Node {
        let id = self.out.next_id(self.id(self.host), label, key);
        self.out.node(label, id, self.position(at))
    }

    fn qname(&self, decl: DeclId) -> String {
        format!("{}.{}", self.module, self.summary[decl].path())
    }

    fn line(&self, at: u32) -> u32 {
        self.lines.line(at as usize)
    }

    fn spaced(&self, span: Span) -> String {
        text::spaced(self.text.get(span.range()).unwrap_or_default())
    }
}

/// The id of a parameter's node, if it is one of a function of the workspace.
pub(crate) fn param_id(program: &Program<'_>, param: At<DeclId>) -> Option<Id> {
    let row = &program[param];
    let function = param.file.at(row.parent);
    let params = &program[param.file.at(program[function].func()?)].params;
    // A name that is repeated is an error, and only the first has a node.
    let first = params.iter().find(|&&other| program[param.file.at(other)].name == row.name)?;
    program.node_id(function).filter(|_| *first == param.id).map(|id| id.child(&["Param", &row.name]))
}
