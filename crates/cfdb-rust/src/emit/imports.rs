//! `use` and `extern crate`.

use cfdb_core::{EdgeLabel as E, Id, Label, Layer, key};

use super::Emitter;
use crate::model::{DefId, DefKind, Source};
use crate::names::spelling;
use crate::resolve::Namespace;

impl Emitter<'_> {
    pub(super) fn import(&mut self, id: DefId, node: Id, source: &Source) {
        let def = self.world.def(id);
        let namespaces = if def.kind == DefKind::Import { &Namespace::ALL[..] } else { &[Namespace::Type] };
        let (mut targets, mut is_bound): (Vec<(DefId, Id)>, bool) = (Vec::new(), false);
        self.note_unread_attributes(id, &source.tokens(), source.extent.start..source.extent.head);
        for &namespace in namespaces {
            let hits = self.types.resolver.import(id, namespace);
            self.types.resolver.used_imports.extend(hits.via.iter().filter(|&&other| other != id));
            is_bound |= !hits.found.is_empty();
            // A dependency's root is no node, and asking what it is would read the dependency.
            for found in
                hits.found.iter().filter(|found| found.def.index > 0 || self.world.is_member(found.def))
            {
                targets.extend(self.id_of(found.def).map(|target| (found.def, target)));
            }
        }
        let variants = Vec::from_iter(targets.iter().filter_map(|&(def, _)| self.extern_variant_id(def)));
        // Tracing an import counts as using those on its way, which must not depend on the layers.
        let sought = (!is_bound).then(|| self.types.resolver.sought_by_import(id));
        let module = self.types.resolver.named_module(self.world.module(id));
        let Some(module) = self.id_of(module).filter(|_| self.wants(Layer::References)) else {
            return;
        };

        let path = &def.signature.paths[0];
        let (kind, name, text) = match def.kind {
            DefKind::Glob => ("glob", "*", format!("{}::*", spelling(path))),
            DefKind::ExternCrate => ("extern_crate", path.name(), spelling(path)),
            _ => ("named", path.name(), spelling(path)),
        };
        let is_reexport = source.header.visibility != "private";
        // Nothing can be told of an import that leads nowhere, such as one of generated code.
        let is_beyond_telling = def.kind == DefKind::Import && self.types.resolver.is_dangling(id, None);
        let import = self
            .in_code(Label::IMPORT, node, id.unit, source.place, def.cfg.is_test)
            .and(key::KIND, kind)
            .and(key::PATH, text);
        let import = match sought {
            Some(sought) => {
                import.and(key::UNBOUND, "name").and(key::SOUGHT, self.sought_name(&sought, name))
            }
            None => import,
        };
        let import =
            import.and(key::NAME, name).and(key::ALIAS, if def.name == name { "" } else { &def.name });
        self.out.facts.add(import.and(key::IS_REEXPORT, is_reexport).and(key::IS_USED, true));
        self.out.imports.extend((!is_beyond_telling).then_some((id, node)));
        self.out.facts.link(module, E::HAS_IMPORT, node);
        variants.into_iter().for_each(|variant| self.out.facts.link(node, E::REFERS_TO, variant));
        for (def, target) in targets {
            self.out.facts.link(node, E::REFERS_TO, target);
            let item = if self.world.def(def).kind == DefKind::Variant {
                self.id_of(self.world.parent(def))
            } else {
                Some(target)
            };
            item.into_iter().for_each(|item| self.out.facts.link(module, E::IMPORTS, item));
        }
    }
}
