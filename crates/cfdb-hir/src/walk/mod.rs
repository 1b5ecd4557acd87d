//! Walks every enabled line of the members, and every macro expansion, in parallel by file.

mod details;
mod items;
mod macros;
mod uses;

use std::sync::atomic::{AtomicUsize, Ordering};

use cfdb_core::{Id, Label, Node, key};
use ra_ap_cfg::{CfgAtom, CfgExpr};
use ra_ap_hir::{HirFileId, Macro, MacroCallId, Module, Semantics, sym};
use ra_ap_ide_db::base_db::{all_crates, set_all_crates_with_durability};
use ra_ap_ide_db::{FxHashMap, RootDatabase};
use ra_ap_syntax::{AstNode, SyntaxNode, SyntaxToken, ast};

use crate::def::{Def, Entry};
use crate::load::{Target, Workspace};
use crate::source::{Files, Origin, Place};

pub fn threads() -> usize {
    // Each thread adds to the peak memory, and the gain flattens early.
    std::thread::available_parallelism().map_or(1, |count| count.get().min(8))
}

/// Everything that the members define and use, in an order that depends on the source alone.
pub fn all(workspace: &mut Workspace) -> Vec<Entry> {
    let roots = workspace.targets.iter().enumerate().map(|(index, target)| Unit {
        module: target.krate.root_module(&workspace.db),
        target: index,
        is_test: matches!(target.kind, "test" | "bench"),
    });
    let mut pending: Vec<Unit> = roots.collect();
    let mut entries = Vec::new();
    while let Some(&first) = pending.first() {
        if !first.is_current(&workspace.db) {
            prefer_crate_of(&mut workspace.db, first.module);
        }
        let (ready, mut waiting): (Vec<Unit>, Vec<Unit>) =
            pending.iter().partition(|unit| unit.is_current(&workspace.db));
        // What remains is a file that one crate mounts twice, which can be analysed only once.
        waiting.retain(|unit| unit.module != first.module);
        pending = Vec::new();
        for found in in_parallel(workspace, &ready) {
            entries.extend(found.entries);
            pending.extend(found.children);
        }
        pending.extend(waiting);
    }
    entries
}

/// A module that has a file of its own.
#[derive(Clone, Copy)]
struct Unit {
    module: Module,
    /// An index into the workspace's targets.
    target: usize,
    is_test: bool,
}

impl Unit {
    /// Whether rust-analyzer reads the file as this module. Targets can share a file.
    fn is_current(&self, db: &RootDatabase) -> bool {
        let file = self.module.as_source_file_id(db).map(|file| file.file_id(db));
        file.and_then(|file| Semantics::new(db).file_to_module_def(file)) == Some(self.module)
    }
}

/// rust-analyzer reads a shared file as part of the first crate that has it.
fn prefer_crate_of(db: &mut RootDatabase, module: Module) {
    let wanted = module.krate(db).base();
    let mut crates = all_crates(db).to_vec();
    crates.sort_by_key(|&krate| krate != wanted);
    set_all_crates_with_durability(db, crates, salsa::Durability::MEDIUM);
}

#[derive(Default)]
struct Found {
    entries: Vec<Entry>,
    children: Vec<Unit>,
}

fn in_parallel(workspace: &Workspace, units: &[Unit]) -> Vec<Found> {
    let (files, targets, next) = (&workspace.files, &workspace.targets, &AtomicUsize::new(0));
    let work = move |db: RootDatabase| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let taken = indices.map_while(|index| Some((index, *units.get(index)?)));
        let walk = |(index, unit)| (index, Walker::unit(&db, files, targets, unit));
        ra_ap_hir::attach_db(&db, || taken.map(walk).collect::<Vec<_>>())
    };
    let mut found: Vec<(usize, Found)> = std::thread::scope(|scope| {
        let start = |_| {
            let db = workspace.db.clone();
            let thread = std::thread::Builder::new().stack_size(crate::STACK_SIZE);
            thread.spawn_scoped(scope, move || work(db)).expect("cannot start a thread")
        };
        let workers: Vec<_> = (0..threads()).map(start).collect();
        let results = workers.into_iter().map(|worker| worker.join());
        results.flat_map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    found.sort_by_key(|(index, _)| *index);
    found.into_iter().map(|(_, found)| found).collect()
}

struct Walker<'db> {
    db: &'db RootDatabase,
    sema: Semantics<'db, RootDatabase>,
    files: &'db Files,
    targets: &'db [Target],
    unit: Unit,
    /// The expansions being walked, outermost first.
    expansions: Vec<Expansion>,
    /// The qnames of the types and traits that are local to a body.
    local_types: FxHashMap<Def, String>,
    /// How many macros have failed to expand so far.
    failures: usize,
    found: Found,
}

struct Expansion {
    call: Option<MacroCallId>,
    source: Macro,
    /// Where the workspace's source invokes it, unless another macro does.
    place: Option<Place>,
}

/// What surrounds a syntax node.
#[derive(Clone)]
struct Scope {
    file: HirFileId,
    module: Module,
    /// The qname under which items are named: a module's, a function's, a type's or a trait's.
    prefix: String,
    /// The nearest named item.
    owner: Option<Def>,
    /// Inside a named item's body, where the items that macros make are their own business.
    in_body: bool,
    is_test: bool,
}

/// Where a name is reported.
struct Spot {
    place: Place,
    expanded_from: Option<Macro>,
    is_written: bool,
    is_from_dependency: bool,
}

impl<'db> Walker<'db> {
    fn unit(db: &'db RootDatabase, files: &'db Files, targets: &'db [Target], unit: Unit) -> Found {
        let sema = Semantics::new(db);
        let mut walker = Self {
            db,
            sema,
            files,
            targets,
            unit,
            expansions: Vec::new(),
            local_types: FxHashMap::default(),
            failures: 0,
            found: Found::default(),
        };
        let file = unit.module.as_source_file_id(db);
        let Some((file, path)) = file.and_then(|file| Some((file, files.path(file.file_id(db))?))) else {
            return Found::default();
        };
        let root = walker.sema.parse(file);
        let scope = Scope {
            file: file.into(),
            module: unit.module,
            prefix: crate::def::module_path(db, unit.module),
            owner: None,
            in_body: false,
            is_test: unit.is_test || needs_test(root.syntax()),
        };
        if unit.module.is_crate_root(db) {
            walker.module(&scope, &Place { file: path.clone(), line: 1, col: 1 });
        }
        walker.children(root.syntax(), &scope);
        walker.found
    }

    fn children(&mut self, node: &SyntaxNode, scope: &Scope) {
        for child in node.children() {
            self.visit(&child, scope);
        }
    }

    fn visit(&mut self, node: &SyntaxNode, scope: &Scope) {
        if ast::Attr::can_cast(node.kind()) || !self.is_enabled(node) {
            return;
        }
        let in_test = (!scope.is_test && needs_test(node)).then(|| Scope { is_test: true, ..scope.clone() });
        let scope = in_test.as_ref().unwrap_or(scope);
        if let Some(item) = ast::Item::cast(node.clone()) {
            if !self.attribute_macro(&item, scope) {
                self.item(&item, scope);
            }
        } else {
            self.uses(node, scope);
            self.children(node, scope);
        }
    }

    fn is_enabled(&self, node: &SyntaxNode) -> bool {
        conditions(node).all(|cfg| self.target().krate.cfg(self.db).check(&cfg) != Some(false))
    }

    fn target(&self) -> &'db Target {
        &self.targets[self.unit.target]
    }

    fn is_member(&self, def: Def) -> bool {
        let krate = def.module(self.db).map(|module| module.krate(self.db));
        self.targets.iter().any(|target| Some(target.krate) == krate)
    }

    /// A written name's own place; for any other, that of the invocation that led to it.
    fn spot(&self, token: &SyntaxToken, scope: &Scope) -> Option<Spot> {
        match self.files.origin(self.db, scope.file, token) {
            Origin::Written(place, call) => {
                let holder =
                    self.expansions.iter().find(|expansion| call.is_some() && expansion.call == call);
                let expanded_from = holder.map(|expansion| expansion.source);
                Some(Spot { place, expanded_from, is_written: true, is_from_dependency: false })
            }
            origin => {
                let invoked = self.invoked()?;
                Some(Spot {
                    place: invoked.place.clone()?,
                    expanded_from: Some(invoked.source),
                    is_written: false,
                    is_from_dependency: matches!(origin, Origin::Dependency),
                })
            }
        }
    }

    /// The innermost expansion that the workspace's source asks for.
    fn invoked(&self) -> Option<&Expansion> {
        self.expansions.iter().rfind(|expansion| expansion.place.is_some())
    }

    fn node(&self, label: Label, place: &Place, scope: &Scope) -> Node {
        Node::new(label, Id::of(&[]))
            .at(&place.file, place.line, place.col)
            .and(key::CRATE, &self.target().package)
            .and(key::IS_TEST, scope.is_test)
    }

    fn text(&self, tokens: impl Iterator<Item = SyntaxToken>) -> String {
        self.files.without_folders(&crate::text::spaced(tokens))
    }
}

fn metas(node: &SyntaxNode) -> impl Iterator<Item = ast::Meta> + use<> {
    node.children().filter_map(ast::Attr::cast).filter_map(|attribute| attribute.meta())
}

fn conditions(node: &SyntaxNode) -> impl Iterator<Item = CfgExpr> + use<> {
    metas(node).filter_map(|meta| match meta {
        ast::Meta::CfgMeta(cfg) => cfg.cfg_predicate().map(CfgExpr::parse_from_ast),
        _ => None,
    })
}

/// Whether a node's attributes leave it out of any build but a test's.
fn needs_test(node: &SyntaxNode) -> bool {
    fn implies_test(cfg: &CfgExpr) -> bool {
        match cfg {
            CfgExpr::Atom(CfgAtom::Flag(flag)) => *flag == sym::test,
            CfgExpr::All(parts) => parts.iter().any(implies_test),
            CfgExpr::Any(parts) => !parts.is_empty() && parts.iter().all(implies_test),
            _ => false,
        }
    }
    let mut names = metas(node).filter_map(|meta| meta.path()?.segment()?.name_ref());
    names.any(|name| matches!(name.text(), "test" | "bench"))
        || conditions(node).any(|cfg| implies_test(&cfg))
}

/// The last segment's identifier.
fn name_token(path: &ast::Path) -> Option<SyntaxToken> {
    path.segment()?.name_ref()?.syntax().first_token()
}

/// An identifier without its `r#`.
fn plain(token: &SyntaxToken) -> &str {
    token.text().trim_start_matches("r#")
}
