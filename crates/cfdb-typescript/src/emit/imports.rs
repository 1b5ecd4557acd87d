//! Imports and re-exports.

use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::identity::module_id;
use super::references::Mention;
use super::{Emitter, with_unbound};
use crate::check::{Cause, Entity, Found, Unbound, is_data};
use crate::summary::{DeclId, Import, ImportId, ImportKind, Row, SpaceId};

impl Emitter<'_> {
    pub(super) fn imports(&mut self) {
        Import::all(self.summary).for_each(|(id, import)| self.import(id, import));
        for import in &self.summary.computed_imports {
            let is_code = !is_data(import.specifier.trim_end_matches(['`', '"', '\'']));
            let unbound = is_code.then(|| Unbound { cause: Cause::Name, sought: "*".into() });
            let node = with_unbound(self.import_node(import), unbound.as_ref());
            self.attach(self.module, E::HAS_IMPORT, node);
        }
        self.star_exports();
    }

    fn import_node(&mut self, import: &Import) -> Node {
        let kind = kind_name(import.kind);
        self.occurrence(L::IMPORT, &[kind, &import.specifier, &import.name], import.pos, DeclId::TOP_LEVEL)
            .and(key::KIND, kind)
            .and(key::PATH, import.specifier.as_str())
            .and(key::NAME, import.name.as_str())
            .and(key::ALIAS, import.alias.as_str())
            .and(key::IS_REEXPORT, import.is_reexport)
            .and(key::IS_USED, import.is_used)
            .and(key::IS_TYPE_ONLY, import.is_type_only)
    }

    fn import(&mut self, at: ImportId, import: &Import) {
        let module = self.module;
        let found = self.checker.imported(self.at(at));
        let unbound = match found.unbound() {
            Some(Unbound { cause: Cause::Supposed, .. }) if !import.takes_one_name() => {
                Some(Unbound { cause: Cause::Supposed, sought: format!("{}:*", import.specifier).into() })
            }
            None if found.hits.is_empty() && !found.is_data => {
                Some(Unbound { cause: Cause::Name, sought: import.name.clone() })
            }
            unbound => unbound,
        };
        let node = with_unbound(self.import_node(import), unbound.as_ref());
        let id = self.attach(module, E::HAS_IMPORT, node.and(key::DISTANCE, found.distance));
        let script = self.program.target(self.at(at)).script().copied();
        for file in script.into_iter().chain(self.program.twins(self.at(at))) {
            self.link(id, E::IMPORTED_FROM, module_id(&self.program[file].path));
        }
        let outside = self.extern_imports.get(&at).copied();
        let modules = found.entities().filter_map(|entity| match entity {
            Entity::Module(file) => Some(module_id(&self.program[*file].path)),
            _ => None,
        });
        let targets: Vec<Id> = modules.chain(self.items_in(&found)).chain(outside).collect();
        for target in targets {
            self.link(id, E::REFERS_TO, target);
            self.link(module, E::IMPORTS, target);
        }
        // `import { a }; export { a }` has a mention of its own at the export.
        let kind = match (import.is_passed_on, import.is_type_only) {
            _ if !import.takes_one_name() => return,
            (true, _) => "re_export",
            (false, true) => "type_only",
            (false, false) => return,
        };
        let decls: Vec<_> = found.entities().filter_map(|entity| self.node_of(entity)).collect();
        let mention =
            Mention { kind, context: "", name: &import.name, pos: import.pos, host: DeclId::TOP_LEVEL };
        if !decls.is_empty() || outside.is_some() || unbound.is_some() {
            self.reference(&mention, &decls, outside.as_slice(), unbound.as_ref());
        }
    }

    fn star_exports(&mut self) {
        let space = self.at(SpaceId::MODULE);
        for (name, origin) in self.program.exported_names(self.file) {
            let Some(star) = origin.through.map(|star| &self.summary[star]) else { continue };
            let found = self.checker.exported(space, name);
            let items = self.items_in(&found);
            if items.is_empty() {
                continue;
            }
            let node = self
                .occurrence(L::STAR_EXPORT, &[name], star.pos, DeclId::TOP_LEVEL)
                .and(key::NAME, name.as_str())
                .and(key::PATH, star.specifier.as_str())
                .and(key::DISTANCE, found.distance.saturating_sub(1));
            let id = self.out.add(node);
            items.into_iter().for_each(|item| self.link(id, E::REFERS_TO, item));
        }
    }

    fn items_in(&self, found: &Found) -> Vec<Id> {
        let items = found
            .entities()
            .filter_map(|entity| self.node_of(entity))
            .filter(|&decl| self.program[decl].is_item());
        items.map(|item| self.program.decl_id(item)).collect()
    }
}

fn kind_name(kind: ImportKind) -> &'static str {
    match kind {
        ImportKind::Named => "named",
        ImportKind::Default => "default",
        ImportKind::Namespace => "namespace",
        ImportKind::Glob => "glob",
        ImportKind::SideEffect => "side_effect",
        ImportKind::Dynamic => "dynamic",
        ImportKind::Require => "require",
    }
}
