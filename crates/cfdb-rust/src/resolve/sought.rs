//! What a path that leads nowhere would stand for, as far as the imports on its way tell.

use super::hub::Wanted;
use super::scope::Globbed;
use super::{Namespace, Reach, Resolver};
use crate::model::lookups::Question;
use crate::model::{DefId, DefKind};
use crate::syntax::Name;
use crate::syntax::signature::{Anchor, Path};

/// How many imports in a row are followed.
const MAX_IMPORTS: usize = 8;

#[derive(Debug, Clone, Default)]
pub(crate) struct Sought {
    /// The last module or type on the way that is known.
    pub start: Option<DefId>,
    /// The names after that.
    pub names: Vec<Name>,
    /// An import has the first name that is not known.
    pub is_imported: bool,
}

/// What may give a name to a scope in which it was not found.
#[derive(Default)]
struct Suppliers {
    import: Option<DefId>,
    /// Modules with code that could not be read.
    open: Vec<DefId>,
    /// Glob imports that lead nowhere.
    globs: Vec<DefId>,
}

impl Resolver<'_> {
    /// For a path written in `module`.
    pub fn sought(&mut self, module: DefId, path: &Path) -> Sought {
        self.trace(module, path, Reach::Lexical, 0)
    }

    /// For an import, a glob or an `extern crate`.
    pub fn sought_by_import(&mut self, import: DefId) -> Sought {
        let mut sought = self.trace_import(import, 0);
        sought.names.extend((self.def(import).kind == DefKind::Glob).then(|| "*".into()));
        sought
    }

    /// Whether the manifest names a dependency of this name that is unavailable.
    pub fn is_missing_crate(&self, module: DefId, name: &str) -> bool {
        let package = self.world.info(module.unit).package.map(|at| &self.world.packages[at]);
        let mut dependencies = package.into_iter().flat_map(|package| &package.dependencies);
        dependencies.any(|it| it.package.is_err() && it.manifest_key().replace('-', "_") == name)
    }

    fn trace_import(&mut self, import: DefId, depth: usize) -> Sought {
        let def = self.def(import);
        match (def.kind, &def.signature.paths[0]) {
            (DefKind::ExternCrate, path) => Sought { names: vec![path.name().into()], ..Sought::default() },
            (_, path) => self.trace(import.sibling(def.module), path, Reach::Import, depth + 1),
        }
    }

    fn trace(&mut self, module: DefId, path: &Path, reach: Reach, depth: usize) -> Sought {
        let known = self.follow(module, path, path.segments.len().saturating_sub(1), Namespace::Type, reach);
        let start = known.hits.first().filter(|_| known.consumed > 0);
        let names = Vec::from_iter(path.segments[known.consumed..].iter().map(|it| it.name.clone()));
        let as_written = Sought { start, names: names.clone(), is_imported: false };
        let Some((first, rest)) = names.split_first().filter(|_| depth < MAX_IMPORTS) else {
            return as_written;
        };
        let is_block = |resolver: &Self, scope: DefId| resolver.def(scope).kind == DefKind::Block;
        let scopes: Vec<DefId> = match (start, &path.anchor) {
            (Some(start), _) => vec![start],
            (None, Anchor::Relative) if !self.is_missing_crate(module, first) => {
                let outer = |&scope: &DefId| self.outer(scope).filter(|_| is_block(self, scope));
                std::iter::successors(Some(module), outer).collect()
            }
            _ => return as_written,
        };
        let suppliers = self.suppliers(&scopes, first);
        // `use a::a;` does not get its first name from itself.
        let is_itself = |import: &DefId| std::ptr::eq(&self.def(*import).signature.paths[0], path);
        if let Some(import) = suppliers.import.filter(|import| !is_itself(import)) {
            let mut sought = self.trace_import(import, depth);
            sought.names.extend_from_slice(rest);
            return Sought { is_imported: true, ..sought };
        }
        let open = suppliers.open.iter().map(|&open| Sought { start: Some(open), ..Sought::default() });
        let mut places: Vec<Sought> = open.collect();
        // Globs could each be the source of the other's path, so only those that a use needs are traced.
        for glob in suppliers.globs.into_iter().filter(|_| depth == 0) {
            places.push(self.trace_import(glob, depth));
        }
        match places.into_iter().reduce(common_start) {
            Some(mut sought) if sought.start.is_some() || !sought.names.is_empty() => {
                sought.names.extend(names);
                Sought { is_imported: false, ..sought }
            }
            _ => as_written,
        }
    }

    fn suppliers(&mut self, scopes: &[DefId], name: &Name) -> Suppliers {
        let mut found = Suppliers::default();
        for &scope in scopes {
            self.search = super::scope::Search::default();
            self.each_scope(Globbed::start(scope, None), Wanted::Supplier(name), |resolver, from| {
                resolver.note_in(from.module, |scope| Question::Name(scope, name));
                let Some(scope) = &resolver.def(from.module).scope else { return false };
                let mut named =
                    scope.names.get(name).into_iter().flatten().map(|&at| from.module.sibling(at));
                let is_import = |id: &DefId| {
                    matches!(resolver.def(*id).kind, DefKind::Import | DefKind::ExternCrate)
                        && resolver.can_import(*id, from)
                };
                found.import = found.import.or_else(|| named.find(is_import));
                found.open.extend(scope.is_open.then(|| resolver.named_module(from.module)));
                let all = || scope.globs.iter().map(|&index| from.module.sibling(index)).collect();
                for glob in resolver.hub(from.module).map_or_else(all, |hub| hub.dangling.clone()) {
                    if resolver.can_import(glob, from) && resolver.glob_targets(glob).found.is_empty() {
                        found.globs.push(glob);
                    }
                }
                true
            });
        }
        found
    }
}

fn common_start(mut a: Sought, b: Sought) -> Sought {
    a.names.truncate(a.names.iter().zip(&b.names).take_while(|(a, b)| a == b).count());
    if a.start == b.start { a } else { Sought::default() }
}
