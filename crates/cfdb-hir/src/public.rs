//! Names a dependency's items by their public paths.

use std::collections::VecDeque;

use ra_ap_hir::{AsAssocItem, AssocItemContainer, Crate, HasAttrs, Module, ModuleDef, ScopeDef, Type};
use ra_ap_ide_db::{FxHashMap, FxHashSet, RootDatabase};

use crate::def::module_path;

pub struct PublicPaths<'db> {
    db: &'db RootDatabase,
    /// A module of the workspace, which sees only what dependencies make public.
    viewer: Module,
    std: Option<Crate>,
    /// For each crate searched so far, the paths of all that it exports, best first.
    exports: FxHashMap<Crate, FxHashMap<ModuleDef, Vec<String>>>,
}

impl<'db> PublicPaths<'db> {
    pub fn new(db: &'db RootDatabase, viewer: Module) -> Self {
        let is_std = |krate: &Crate| krate.is_builtin(db) && module_path(db, krate.root_module(db)) == "std";
        Self { db, viewer, std: Crate::all(db).into_iter().find(is_std), exports: FxHashMap::default() }
    }

    /// The shortest public path, then the others, then the definition path.
    pub fn of(&mut self, def: ModuleDef) -> Vec<String> {
        let db = self.db;
        let name = def.name(db).map(|name| name.as_str().to_owned()).unwrap_or_default();
        let Some(module) = def.module(db) else { return vec![name] };
        let parents = match def.as_assoc_item(db).map(|item| item.container(db)) {
            Some(AssocItemContainer::Trait(owner)) => self.of(owner.into()),
            Some(AssocItemContainer::Impl(block)) => self.of_type(&block.self_ty(db)),
            None => return self.of_free(def, module, &name),
        };
        parents.into_iter().map(|parent| format!("{parent}::{name}")).collect()
    }

    fn of_type(&mut self, ty: &Type<'_>) -> Vec<String> {
        let named = ty.as_adt().map(ModuleDef::from).or_else(|| ty.as_dyn_trait().map(ModuleDef::from));
        if let Some(def) = named.or_else(|| ty.as_builtin().map(ModuleDef::from)) {
            return self.of(def);
        }
        let kinds = [
            (ty.is_slice(), "slice"),
            (ty.is_array(), "array"),
            (ty.is_raw_ptr(), "pointer"),
            (ty.is_tuple(), "tuple"),
            (ty.is_reference(), "reference"),
        ];
        vec![kinds.iter().find(|kind| kind.0).map_or("fn", |kind| kind.1).to_owned()]
    }

    fn of_free(&mut self, def: ModuleDef, module: Module, name: &str) -> Vec<String> {
        let db = self.db;
        let mut defined = format!("{}::{name}", module_path(db, module));
        let mut root = module.krate(db);
        let in_std = ["core::", "alloc::"].iter().find_map(|prefix| defined.strip_prefix(prefix));
        if let (Some(rest), Some(std), true) = (in_std, self.std, root.is_builtin(db)) {
            (defined, root) = (format!("std::{rest}"), std);
        }
        let exports = self.exports.entry(root).or_insert_with(|| exports(db, root, self.viewer));
        let mut paths = exports.get(&def).cloned().unwrap_or_default();
        if !paths.contains(&defined) {
            paths.push(defined);
        }
        paths
    }
}

/// Searches breadth first and in alphabetical order, so that each module is entered by its best
/// path. Shunned modules are entered last.
fn exports(db: &RootDatabase, krate: Crate, viewer: Module) -> FxHashMap<ModuleDef, Vec<String>> {
    let root = krate.root_module(db);
    let mut found = FxHashMap::<ModuleDef, Vec<String>>::default();
    let mut entered = FxHashSet::default();
    let (mut queue, mut last) = (VecDeque::from([(root, module_path(db, root))]), VecDeque::new());
    while let Some((module, path)) = queue.pop_front().or_else(|| last.pop_front()) {
        if !entered.insert(module) {
            continue;
        }
        let mut scope = module.scope(db, Some(viewer));
        scope.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
        for (name, def) in scope {
            let ScopeDef::ModuleDef(def) = def else { continue };
            let path = format!("{path}::{}", name.as_str());
            match def {
                ModuleDef::Module(child) if child.is_crate_root(db) => {}
                ModuleDef::Module(child) if is_shunned(db, name.as_str(), child) => {
                    last.push_back((child, path));
                }
                ModuleDef::Module(child) => queue.push_back((child, path)),
                _ => {
                    let paths = found.entry(def).or_default();
                    // A tuple struct is in scope twice: as a type and as a value.
                    if paths.last() != Some(&path) {
                        paths.push(path);
                    }
                }
            }
        }
    }
    found
}

fn is_shunned(db: &RootDatabase, name: &str, module: Module) -> bool {
    let attributes = module.attrs(db);
    name == "prelude" || name.starts_with("__") || attributes.is_doc_hidden() || attributes.is_deprecated()
}
