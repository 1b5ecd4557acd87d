//! Imports, and the names of modules.

use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};

use super::{Cause, Checker, Found, Target, Ty, Type, Unbound, is_class_name};
use crate::program::{At, FileId, Module};
use crate::standard;
use crate::summary::{ExprId, ExprKind, ImportId, argument};

/// How many modules a name may be passed on through.
const MAX_IMPORTS: usize = 64;

/// Where the path of an import leads.
#[derive(Clone)]
pub(crate) enum Source {
    Module(Module),
    /// A module of a package that is outside.
    Extern(SmolStr),
    Missing(SmolStr),
}

impl Checker<'_> {
    /// What an import binds, or if `is_whole` all that it names: `import a.b` binds only `a`.
    pub fn imported(&mut self, import: At<ImportId>, is_whole: bool) -> Found {
        let row = &self.program[import];
        let is_first = row.name.is_none() && row.alias.is_none() && !is_whole;
        let path = if is_first { standard::root(&row.module) } else { &row.module };
        let source = self.source(import.file, row.level, path);
        // A package that imports from itself has not bound the name yet.
        if let (Source::Module(package), Some(name)) = (&source, &row.name)
            && self.program.files(*package).any(|file| file == import.file)
            && let Some(child) = self.program.child(*package, name)
        {
            return Found::of(Target::Module(child));
        }
        match row.name.as_ref().filter(|name| *name != "*") {
            Some(name) => self.member_of_source(&source, name),
            None => self.found_source(source),
        }
    }

    /// The module that an import takes its name from.
    pub fn source_of(&self, import: At<ImportId>) -> Source {
        let row = &self.program[import];
        self.source(import.file, row.level, &row.module)
    }

    pub fn source(&self, importer: FileId, level: u32, path: &str) -> Source {
        let (program, mut names) = (self.program, path.split('.').filter(|name| !name.is_empty()));
        let first = match level {
            0 => names.next().and_then(|name| program.top(importer, name)),
            _ => program.module_of(importer, level),
        };
        let mut module = match first {
            Some(module) => module,
            None if level == 0 && !path.is_empty() => return Source::Extern(path.into()),
            None => return Source::Missing(path.into()),
        };
        while let Some(name) = names.next() {
            let Some(child) = program.child(module, name) else {
                let rest: String = names.map(|name| format!(".{name}")).collect();
                let path = format_smolstr!("{}.{name}{rest}", program.module_name(module));
                return if self.may_be_outside(module) && level == 0 {
                    Source::Extern(path)
                } else {
                    Source::Missing(path)
                };
            };
            module = child;
        }
        Source::Module(module)
    }

    pub fn found_source(&self, source: Source) -> Found {
        match source {
            Source::Module(module) => Found::of(Target::Module(module)),
            Source::Extern(path) => self.outside(path, true),
            Source::Missing(path) => Found::unbound(Cause::Name, path),
        }
    }

    /// The module that a call of `import_module`, `__import__` or the like loads, or that `sys.modules` gives.
    /// The outer `None` says that it is no such expression, and the inner one that the name is computed.
    pub fn loaded(&mut self, expr: At<ExprId>) -> Option<Option<(String, Source)>> {
        let (program, file) = (self.program, expr.file);
        let (loader, name, args) = match &program[expr].kind {
            ExprKind::Call { callee, args } => (*callee, argument(args, 0, "name")?, &args[..]),
            ExprKind::Subscript { object, index } => (*object, *index, &[][..]),
            _ => return None,
        };
        program[file.at(loader)].kind.name()?;
        let loaders = [
            "importlib.import_module",
            "builtins.__import__",
            "importlib.__import__",
            "pytest.importorskip",
            "sys.modules",
        ];
        let loader = self.outside_name(file.at(loader), &loaders)?;
        let written = self.text(file.at(name));
        let path = written.trim_start_matches('.');
        let level = (written.len() - path.len()) as u32;
        if written.contains("${") {
            return Some(None);
        }
        let package = argument(args, 1, "package").filter(|_| level > 0).map(|it| self.text(file.at(it)));
        let source = match package.filter(|package| !package.contains("${")) {
            Some(package) => {
                let start = package.rsplitn(level as usize, '.').last().unwrap_or_default();
                self.source(file, 0, &format!("{start}.{path}"))
            }
            None if loader.ends_with("__import__") && argument(args, 3, "fromlist").is_none() => {
                self.source(file, 0, standard::root(path))
            }
            None => self.source(file, level, path),
        };
        Some(Some((written, source)))
    }

    pub fn member_of_module(&mut self, module: Module, name: &SmolStr) -> Found {
        if let Some(found) = self.exported(module, name) {
            return found;
        }
        let program = self.program;
        let path = format_smolstr!("{}.{name}", program.module_name(module));
        let mut suppliers = Found::default();
        for file in program.files(module) {
            suppliers.add(&self.reaching(program.stars(file), name, true).suppliers);
        }
        let is_open = |file| program.is_broken(file) || program.global(file, "__getattr__").is_some();
        match self.implicit(name) {
            Some(implicit) => implicit,
            None if !suppliers.is_empty() => suppliers,
            None if matches!(module, Module::Library(_)) => Found {
                unbound: Some(Unbound { cause: Cause::Supposed, sought: path.clone() }),
                ..Found::typed(Target::Extern(path), Ty::Unknown)
            },
            None if self.may_be_outside(module) => self.outside(path, is_class_name(name)),
            None if program.files(module).any(is_open) => Found::unbound(Cause::Supposed, path),
            None => Found::unbound(Cause::Name, path),
        }
    }

    /// A name that a module is known to have.
    pub(super) fn exported(&mut self, module: Module, name: &SmolStr) -> Option<Found> {
        let program = self.program;
        // The stub of `os` has a variable for this module.
        if name == "path" && program.module_name(module) == "os" {
            return program.child(module, name).map(|child| Found::of(Target::Module(child)));
        }
        let mut files = program.files(module);
        let own = files.find_map(|file| self.global(file, name)).map(|found| Found::clone(&found));
        own.or_else(|| program.child(module, name).map(|child| Found::of(Target::Module(child))))
    }

    /// What a file's name holds once the file has run.
    pub fn global(&mut self, file: FileId, name: &SmolStr) -> Option<Rc<Found>> {
        let key = (file, name.clone());
        if let Some(known) = self.exports.get(&key) {
            return known.clone();
        } else if self.importing.contains(&key) || self.importing.len() > MAX_IMPORTS {
            self.cycles += 1;
            return None;
        }
        let (program, cycles) = (self.program, self.cycles);
        self.importing.push(key.clone());
        let symbol = program.global(file, name);
        let end = symbol.map_or_else(|| program.stars(file), |symbol| file.at(program[symbol].end));
        let mut found = self.reaching(end, name, true).found;
        symbol.into_iter().for_each(|symbol| found.add(&self.foreign(symbol)));
        self.importing.pop();
        let found = (!found.is_empty()).then(|| Rc::new(found));
        // That a name is missing is kept even so, since modules that all import each other would otherwise be
        // searched once for each way through them.
        if cycles == self.cycles || self.importing.is_empty() || (found.is_none() && symbol.is_none()) {
            self.exports.insert(key, found.clone());
        }
        found
    }

    /// What a star import gives for a name. Otherwise, what it may give for all that is known.
    pub(super) fn starred(&mut self, import: At<ImportId>, name: &SmolStr) -> Result<Found, Found> {
        let program = self.program;
        let module = match self.source_of(import) {
            Source::Module(module) => module,
            Source::Missing(path) => {
                return Err(Found::unbound(Cause::Name, format_smolstr!("{path}.{name}")));
            }
            Source::Extern(path) => {
                let path = format_smolstr!("{path}.{name}");
                if self.installed(&path).is_some() && !name.starts_with('_') {
                    return Ok(self.outside(path, true));
                }
                let unbound = Some(Unbound { cause: Cause::Supposed, sought: path.clone() });
                return Err(Found { unbound, ..self.outside(path, is_class_name(name)) });
            }
        };
        let Some(file) = program.files(module).next().filter(|&file| program.offers(file, name)) else {
            return Err(Found::default());
        };
        // A submodule is taken only if `__all__` lists it, and a stub's own imports are private.
        let is_listed = || name.starts_with('_') || program.lists_all(file);
        let is_private_import = |found: &Found| {
            program.linked.stub(file).is_some()
                && !is_listed()
                && found.hits.iter().any(|it| matches!(it.target, Target::Module(_)))
        };
        match self.global(file, name).filter(|found| !is_private_import(found)) {
            Some(found) => Ok(Found::clone(&found)),
            None if is_listed() => {
                self.exported(module, name).ok_or_else(|| self.member_of_module(module, name))
            }
            None if self.importing.len() > MAX_IMPORTS || self.importing.contains(&(file, name.clone())) => {
                Err(Found::default())
            }
            None => Err(self.suppliers(file, name)),
        }
    }

    /// The packages from which a module's star imports may take a name.
    fn suppliers(&mut self, file: FileId, name: &SmolStr) -> Found {
        let key = (file, format_smolstr!("*{name}"));
        if !self.exports.contains_key(&key) {
            self.exports.insert(key.clone(), None);
            let suppliers = self.reaching(self.program.stars(file), name, true).suppliers;
            self.exports.insert(key.clone(), Some(Rc::new(suppliers)));
        }
        self.exports[&key].as_deref().cloned().unwrap_or_default()
    }

    fn member_of_source(&mut self, source: &Source, name: &SmolStr) -> Found {
        match source {
            Source::Module(module) => self.member_of_module(*module, name),
            Source::Extern(path) => self.member_of_package(path, name, true),
            Source::Missing(path) if path.is_empty() => Found::unbound(Cause::Name, name.clone()),
            Source::Missing(path) => Found::unbound(Cause::Name, format_smolstr!("{path}.{name}")),
        }
    }

    /// A path in a package, which is only supposed if nothing says that the package is there.
    pub(super) fn outside(&self, path: SmolStr, is_sure: bool) -> Found {
        let is_known = self.program.linked.is_outside(standard::root(&path));
        let unbound = (!is_known).then(|| Unbound { cause: Cause::Supposed, sought: path.clone() });
        Found {
            unbound,
            ..Found::typed(Target::Extern(path.clone()), Type::from(Ty::Extern { path, is_sure }))
        }
    }

    /// A folder without an `__init__.py` shares its name with an installed package.
    fn may_be_outside(&self, module: Module) -> bool {
        let (program, name) = (self.program, self.program.module_name(module));
        program.files(module).next().is_none()
            && (program.linked.is_outside(standard::root(name)) || !name.contains('.'))
    }
}
