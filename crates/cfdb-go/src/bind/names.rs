//! What a name stands for: a local, a declaration of a package, or a name of the universe.

use std::rc::Rc;
use std::sync::Arc;

use cfdb_extract::writer::Target;
use smol_str::SmolStr;

use super::Binder;
use super::outside::Extern;
use super::ty::{BOOL, INT, Origin, Ty};
use crate::project::constraints::{is_ignored, overlap};
use crate::project::{Home, Imported, Location, Lookup, Package, Symbol};
use crate::standard::{self, BUILTIN, PRIMITIVES};
use crate::syntax::{DeclKind, is_exported};

#[derive(Default)]
pub(crate) struct Meaning {
    pub kind: Kind,
    pub ty: Ty,
    /// Its nodes in the workspace, one for each build that declares it.
    pub targets: Vec<Target>,
    /// Its declarations, if it is a package's or a named type's.
    pub symbols: Vec<Symbol>,
    /// The outside item that it is, and then the same under the types that it was promoted to.
    pub outside: Vec<Extern>,
    /// `unbound` and `sought`.
    pub unbound: Option<(&'static str, String)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Nothing known.
    #[default]
    Unbound,
    /// By its place among the locals.
    Local(usize),
    /// `nil`, `true`, `false`, `iota` or `_`.
    Keyword,
    Primitive,
    Type,
    Function,
    Method,
    /// A package's variable or constant.
    Global,
    Field,
    /// A name or a member in an absent package, which may be of any kind.
    Absent,
}

impl Binder<'_> {
    pub(super) fn local(&self, name: &str) -> Option<usize> {
        self.cx.locals.iter().rposition(|local| local.name == name)
    }

    pub(super) fn meaning_of(&mut self, name: &SmolStr) -> Meaning {
        let bare = |kind, ty| Meaning { kind, ty, ..Meaning::default() };
        if let Some(place) = self.local(name) {
            return bare(Kind::Local(place), self.cx.locals[place].value.ty.clone());
        }
        if name == "_" {
            return bare(Kind::Keyword, Ty::Unknown);
        }
        let package = Arc::clone(&self.cx.file.package);
        if let Some(meaning) = self.in_package(&package, name).or_else(|| self.in_dot_imports(name)) {
            return meaning;
        }
        match (name.as_str(), PRIMITIVES.iter().find(|primitive| name == **primitive)) {
            (_, Some(primitive)) => bare(Kind::Primitive, Ty::Basic(primitive)),
            ("nil", _) => bare(Kind::Keyword, Ty::Basic("nil")),
            ("true" | "false", _) => bare(Kind::Keyword, BOOL),
            ("iota", _) => bare(Kind::Keyword, INT),
            _ if package.home == Home::Sketch && is_exported(name) => {
                let (package, module) = (package.path.clone(), package.module_name.clone());
                bare(Kind::Type, Ty::named(Origin::Absent { package, module, name: name.clone() }))
            }
            _ => (standard::package(BUILTIN).and_then(|universe| self.in_package(&universe, name)))
                .unwrap_or_else(|| Meaning::unbound("name", String::new())),
        }
    }

    /// The import that a name before a dot stands for.
    pub(super) fn import_named(&mut self, name: &SmolStr) -> Option<Imported> {
        if self.local(name).is_some() {
            return None;
        }
        let imports = self.imports_named(Some(name));
        let named =
            imports.iter().filter(|import| import.name == *name).min_by_key(|import| import.is_name_guessed);
        let package = Arc::clone(&self.cx.file.package);
        let import = match named {
            Some(import) if !import.is_name_guessed => import.clone(),
            _ if !self.symbols(&package, "", Some(name)).is_empty() => return None,
            Some(import) => import.clone(),
            None => {
                let has_name = |it: &&Imported| {
                    it.is_name_guessed
                        && self.workspace.open(it, package.module).is_some_and(|it| it.name == *name)
                };
                let found = imports.iter().find(has_name).cloned();
                self.imports_named(None);
                found?
            }
        };
        self.note_used(&import);
        Some(import)
    }

    /// `package.name`.
    pub(super) fn in_import(&mut self, import: &Imported, name: &SmolStr) -> Meaning {
        let package = self.workspace.open(import, self.cx.file.package.module);
        if let Some(meaning) = package.as_ref().and_then(|package| self.in_package(package, name)) {
            return meaning;
        }
        let sought = format!("{}.{name}", import.path);
        let is_sure = match (&import.location, package) {
            (Location::Workspace(_) | Location::Nowhere, _) => return Meaning::unbound("name", sought),
            (Location::Absent { is_required }, _) => *is_required,
            // A package that was read may lack what a newer version has.
            (_, package) => package.is_none(),
        };
        Meaning { unbound: (!is_sure).then_some(("supposed", sought)), ..self.absent(import, name) }
    }

    /// The declarations of a name, or all of a type's methods, that some build has together with the bound file.
    pub(super) fn symbols(
        &mut self,
        package: &Arc<Package>,
        receiver: &str,
        name: Option<&SmolStr>,
    ) -> Rc<[Symbol]> {
        let key = (Arc::as_ptr(package) as usize, SmolStr::from(receiver), name.cloned());
        if let Some(found) = self.found.get(&key) {
            return Rc::clone(found);
        }
        if package.home == Home::Workspace {
            self.reads.look_up(Lookup::Declared {
                package: package.key.clone(),
                receiver: key.1.clone(),
                name: key.2.clone(),
            });
        }
        let mut all = Vec::from_iter(
            package.declared(receiver, name.map(SmolStr::as_str)).iter().map(|&at| package.symbol(at)),
        );
        let own = &self.own;
        all.retain(|symbol| !symbol.file.is_test || own.is_test && package.folder() == own.package.folder());
        if name.is_some() && all.len() > 1 {
            let preferences: [&dyn Fn(&Symbol) -> bool; 3] = [
                &|symbol| symbol.file == *own,
                &|symbol| overlap(&symbol.file.condition, &own.condition),
                &|symbol| !is_ignored(&symbol.file.condition),
            ];
            for is_preferred in preferences {
                if all.iter().any(is_preferred) {
                    all.retain(is_preferred);
                }
            }
        }
        Rc::clone(self.found.entry(key).or_insert(all.into()))
    }

    /// The meaning of declarations, without its type.
    pub(super) fn declarations(symbols: &[Symbol], kind: Kind) -> Meaning {
        let own = symbols.iter().filter(|symbol| symbol.is_own()).map(Symbol::id);
        let outside = symbols.iter().filter(|symbol| !symbol.is_own()).take(1).map(Extern::of);
        let targets = own.map(|id| Target { id, item: id }).collect();
        Meaning { kind, targets, outside: outside.collect(), symbols: symbols.to_vec(), ..Meaning::default() }
    }

    /// All the imports of the file that the walk is in. Only those with the name are recorded as read.
    pub(super) fn imports_named(&mut self, name: Option<&SmolStr>) -> Rc<[Imported]> {
        let file = &self.cx.file;
        let key = (Arc::as_ptr(&file.package) as usize, file.index);
        if file.package.home == Home::Workspace {
            self.reads.look_up(Lookup::Imports { file: file.path.as_str().into(), name: name.cloned() });
        }
        let imports = self.imports.entry(key).or_insert_with(|| {
            let imports = self.workspace.imports(file);
            let others = imports
                .iter()
                .filter(|it| file.package.home == Home::Dependency && it.location != Location::Standard);
            others.for_each(|it| {
                self.reads.look_up(Lookup::Located { module: file.package.module, path: it.path.clone() })
            });
            imports.into()
        });
        Rc::clone(imports)
    }

    pub(super) fn in_package(&mut self, package: &Arc<Package>, name: &SmolStr) -> Option<Meaning> {
        let symbols = self.symbols(package, "", Some(name));
        let kind = match symbols.first()?.decl().kind {
            DeclKind::Func(_) => Kind::Function,
            DeclKind::Type { .. } => Kind::Type,
            DeclKind::Value(_) => Kind::Global,
        };
        let types = Vec::from_iter(symbols.iter().map(|symbol| match symbol.decl().kind {
            DeclKind::Type { is_alias: false, .. } => Ty::named(Origin::Declared(symbol.clone())),
            _ => self.declared(symbol).generic.ty.clone(),
        }));
        Some(Meaning { ty: Ty::either(types), ..Self::declarations(&symbols, kind) })
    }

    fn in_dot_imports(&mut self, name: &SmolStr) -> Option<Meaning> {
        if !is_exported(name) {
            return None;
        }
        let (imports, mut absent) = (self.imports_named(Some(&".".into())), Vec::new());
        for import in imports.iter().filter(|import| import.name == ".") {
            let package = self.workspace.open(import, self.cx.file.package.module);
            if let Some(meaning) = package.as_ref().and_then(|package| self.in_package(package, name)) {
                self.note_used(import);
                return Some(meaning);
            }
            absent.extend(package.is_none_or(|package| package.home == Home::Sketch).then_some(import));
        }
        absent.iter().for_each(|import| self.note_used(import));
        let [only] = absent[..] else { return None };
        // A file of the package that a build writes may declare it just as well.
        let unbound = Some(("supposed", format!("{}.{name}", only.path)));
        (only.location != Location::Nowhere).then(|| Meaning { unbound, ..self.absent(only, name) })
    }

    fn absent(&self, import: &Imported, name: &SmolStr) -> Meaning {
        let outside = vec![Extern::absent(&import.path, &import.module, "", name)];
        // A package that no `go.mod` names may be the workspace's own, under a path that it does not state.
        let is_dependency = import.location != Location::Absent { is_required: false };
        let ty = if is_dependency { self.foreign(&import.path) } else { Ty::Unknown };
        Meaning { kind: Kind::Absent, ty, outside, ..Meaning::default() }
    }

    /// The type of what an absent package hands out.
    pub(super) fn foreign(&self, package: &str) -> Ty {
        if self.workspace.is_required_by_dependency { Ty::Unknown } else { Ty::Foreign(package.into()) }
    }

    fn note_used(&mut self, import: &Imported) {
        if !self.cx.is_quiet {
            self.used_imports.insert(import.path.clone());
        }
    }
}

impl Meaning {
    pub(super) fn unbound(cause: &'static str, sought: String) -> Self {
        Self { unbound: Some((cause, sought)), ..Self::default() }
    }

    /// Empty if it is not known.
    pub fn qname(&self) -> String {
        self.outside
            .last()
            .map(Extern::qname)
            .or_else(|| self.symbols.first().map(Symbol::qname))
            .unwrap_or_default()
    }
}
