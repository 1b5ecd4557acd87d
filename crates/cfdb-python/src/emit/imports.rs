//! Imports, and the other paths that re-exports give to items.

use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, key};
use rustc_hash::FxHashSet;

use super::Emitter;
use super::mentions::with_unbound;
use crate::check::{Cause, Found, Source, Target, Unbound};
use crate::program::Module;
use crate::summary::{DeclId, DeclKind, Details, ExprId, ExprKind, Import, ImportId, SymbolId};

/// An import with what it leads to.
pub(super) struct Resolved {
    id: ImportId,
    symbol: Option<SymbolId>,
    is_reexport: bool,
    targets: Vec<Id>,
    /// The workspace's modules that it runs.
    sources: Vec<Id>,
    unbound: Option<Unbound>,
}

impl Emitter<'_> {
    pub(super) fn resolve_imports(&mut self) -> Vec<Resolved> {
        let (program, summary) = (self.program, self.summary);
        let mut symbols = vec![None; summary.imports.len()];
        for decl in &summary.decls {
            if let DeclKind::Import(import) = decl.kind {
                symbols[import.0 as usize] =
                    decl.symbol.map(|symbol| (symbol, decl.parent == DeclId::TOP_LEVEL));
            }
        }
        let mut all = Vec::new();
        for ((id, import), symbol) in (0..).map(ImportId).zip(&summary.imports).zip(symbols) {
            let (found, source) =
                (self.checker.imported(self.at(id), true), self.checker.source_of(self.at(id)));
            let is_reexport = symbol.is_none_or(|(_, is_global)| is_global) && self.is_reexport(import);
            let mut sources = self.modules_in(&found);
            if let (true, Source::Module(module)) = (sources.is_empty(), &source) {
                sources.extend(self.module_id(*module));
            }
            let is_whole = import.name.as_ref().is_none_or(|name| name == "*");
            let mut targets = self.modules_in(&found);
            if !is_whole {
                let items = found
                    .hits
                    .iter()
                    .filter(|hit| !matches!(hit.target, Target::Decl(it) if program[it].is_field()));
                targets.extend(items.filter_map(|hit| self.node_of(hit, false)).map(|named| named.id));
            }
            // Another name for a function is one under which a value of unknown type may have it.
            let name = import.alias.as_ref().or(import.name.as_ref()).filter(|_| !is_whole);
            if let Some(name) =
                name.filter(|_| is_reexport || (import.alias.is_some() && !import.place.is_in_function))
            {
                self.note_paths(name, &found);
            } else if let (true, Some("*"), Source::Module(module)) =
                (is_reexport, import.name.as_deref(), &source)
            {
                self.note_star_paths(*module);
            }
            let unbound = found.unbound.map(|Unbound { cause, sought }| match is_whole {
                true => Unbound { cause, sought: format!("{sought}.*").into() },
                false => Unbound { cause, sought },
            });
            all.push(Resolved { id, symbol: symbol.map(|it| it.0), is_reexport, targets, sources, unbound });
        }
        all
    }

    pub(super) fn imports(&mut self, imports: Vec<Resolved>) {
        if !self.body.wants(Layer::References) {
            return;
        }
        let used = self.used_symbols();
        for Resolved { id, symbol, is_reexport, targets, sources, unbound } in imports {
            let import = &self.summary[id];
            let kind = match import.name.as_deref() {
                Some("*") => "glob",
                _ if import.place.is_in_function => "dynamic",
                Some(_) => "named",
                None => "namespace",
            };
            let name = import
                .name
                .as_deref()
                .unwrap_or_else(|| import.module.rsplit('.').next().unwrap_or_default());
            let node =
                (self.import_node([kind, &import.specifier(), name], import.place.at, unbound.as_ref()))
                    .and(key::ALIAS, import.alias.as_deref().unwrap_or_default())
                    .and(key::IS_REEXPORT, is_reexport)
                    .and(
                        key::IS_USED,
                        symbol.is_none_or(|it| used.contains(&it)) || import.module == "__future__",
                    )
                    .and(key::IS_TYPE_ONLY, import.place.is_type_only)
                    .and(key::EXPORTS_MODULE, symbol.is_some_and(|symbol| self.handed_on.contains(&symbol)));
            self.add_import(node, &targets, &sources);
        }
    }

    /// Adds the import that a call of `import_module` or the like is.
    pub(super) fn dynamic_import(&mut self, expr: ExprId) {
        let Some(loaded) = self.checker.loaded(self.at(expr)).filter(|_| self.body.wants(Layer::References))
        else {
            return;
        };
        let (path, found) = match loaded {
            Some((path, source)) => (path, self.checker.found_source(source)),
            None => (String::new(), Found::unbound(Cause::Name, "*")),
        };
        let unbound = found.unbound.clone().map(|Unbound { cause, sought }| match sought.as_str() {
            "*" => Unbound { cause, sought },
            _ => Unbound { cause, sought: format!("{sought}.*").into() },
        });
        let at = self.summary[expr]
            .kind
            .call()
            .and_then(|(_, args)| args.first())
            .map_or(*self.summary[expr].at, |arg| arg.span.0.0);
        let node = self.import_node(["dynamic", &path, ""], at, unbound.as_ref());
        let modules = self.modules_in(&found);
        self.add_import(node.and(key::IS_USED, true).and(key::EXPORTS_MODULE, true), &modules, &modules);
    }

    /// An import is part of the top level's hash only if it is there to run a module, or if it may fail.
    pub(super) fn top_level_hash(&mut self, details: &Details) -> String {
        let (used, mut hash) = (self.used_symbols(), Id::of(&[&details.body_hash]));
        for (_, decl) in self.summary.all_decls().filter(|(_, decl)| decl.parent == DeclId::TOP_LEVEL) {
            let DeclKind::Import(id) = decl.kind else { continue };
            let (import, found) = (&self.summary[id], self.checker.imported(self.at(id), true));
            if found.unbound.is_some() || decl.symbol.is_none_or(|symbol| !used.contains(&symbol)) {
                hash = hash.child(&[&import.specifier(), import.name.as_deref().unwrap_or_default()]);
            }
        }
        hash.to_string()
    }

    fn import_node(&mut self, [kind, path, name]: [&str; 3], at: u32, unbound: Option<&Unbound>) -> Node {
        let id = self.out.next_id(self.own.id, L::IMPORT, &[kind, path, name]);
        let node = with_unbound(self.out.node(L::IMPORT, id, self.position(at)), unbound);
        node.and(key::KIND, kind).and(key::PATH, path).and(key::NAME, name)
    }

    fn add_import(&mut self, node: Node, targets: &[Id], sources: &[Id]) {
        let id = self.out.attach(self.own.id, E::HAS_IMPORT, node);
        sources.iter().for_each(|&source| self.out.link(id, E::IMPORTED_FROM, source));
        for &target in targets {
            self.out.link(id, E::REFERS_TO, target);
            self.out.link(self.own.id, E::IMPORTS, target);
        }
    }

    fn used_symbols(&self) -> FxHashSet<SymbolId> {
        let symbols = self.summary.exprs.iter().filter_map(|expr| match expr.kind {
            ExprKind::Name { symbol, .. } => symbol,
            _ => None,
        });
        symbols.collect()
    }

    /// By convention: `__all__` lists it, it is imported under its own name again, or a package takes it from its modules.
    fn is_reexport(&self, import: &Import) -> bool {
        let Some(name) = &import.name else { return false };
        let is_inside =
            import.level > 0 || crate::standard::root(&import.module) == crate::standard::root(self.module);
        let bound = import.alias.as_ref().unwrap_or(name);
        import.alias.as_ref() == Some(name)
            || (self.own.path.contains("__init__.") && is_inside && self.summary.offers(bound))
            || (self.summary.all.is_some() && self.summary.offers(bound))
    }

    fn note_paths(&mut self, name: &str, found: &Found) {
        let items =
            found.decls().filter(|decl| decl.file != self.file).filter_map(|decl| self.program.node_id(decl));
        self.output.paths.extend(items.map(|item| (item, format!("{}.{name}", self.module))));
    }

    fn note_star_paths(&mut self, module: Module) {
        let program = self.program;
        for file in program.files(module).take(1).filter(|&file| !program.is_library(file)) {
            for (name, _) in program.globals(file).0.iter().filter(|(name, _)| program.offers(file, name)) {
                // What the module itself only imports is not meant for others.
                let found = self.checker.global(self.file, name).unwrap_or_default();
                if found.decls().any(|decl| decl.file == file) {
                    self.note_paths(name, &found);
                }
            }
        }
    }

    fn modules_in(&self, found: &Found) -> Vec<Id> {
        let modules = found
            .hits
            .iter()
            .filter_map(|hit| if let Target::Module(module) = hit.target { Some(module) } else { None });
        modules.filter_map(|module| self.module_id(module)).collect()
    }

    fn module_id(&self, module: Module) -> Option<Id> {
        Some(self.program.linked.own(self.program.files(module).next()?)?.id)
    }
}
