//! Which macro a call means. A `macro_rules!` is in scope by where it stands in the text.

use super::{Namespace, Reach, Resolver};
use crate::model::lookups::Question;
use crate::model::{DefId, DefKind};
use crate::syntax::signature::Path;
use crate::syntax::{Name, Place};

impl Resolver<'_> {
    /// The alternatives for a call in `module` that stands in or at the definition `at`, the likeliest first.
    pub fn macro_call(&mut self, module: DefId, at: DefId, path: &Path, place: Place) -> Vec<DefId> {
        let name = path.as_name().map(|segment| &segment.name);
        let textual = name.map(|name| self.textual_in(module, at, name)).unwrap_or_default();
        if !textual.is_empty() {
            return textual;
        }
        let resolution = self.path(module, path, Namespace::Macro);
        if resolution.consumed == path.segments.len() {
            return resolution.hits.under(&self.def(at).cfg);
        }
        let Some(name) = name else { return Vec::new() };

        // `local_inner_macros` lets a macro call its siblings by their bare names.
        if let Some(outer) = self.world.expanded_macro(place.expansion) {
            let hits = self.step(DefId::root(self.host(outer)), name, Namespace::Macro, Reach::Member);
            if let Some(sibling) = hits.first() {
                return vec![sibling];
            }
        }
        // A macro that a late expansion defined has no place in the textual order.
        let host = self.host(module);
        self.note(host, Question::Macro(name));
        let defs = self.unit(host).defs.iter().zip(0..);
        let named = defs.filter(|(def, _)| {
            def.kind == DefKind::Macro && def.name == *name && !def.signature.rules.is_empty()
        });
        let named: Vec<DefId> = named.map(|(_, index)| DefId { unit: host, index }).collect();
        if named.len() == 1 { named } else { Vec::new() }
    }

    /// The macros of this name above a definition: the latest, and its `cfg` twins.
    pub(super) fn textual_macros(&mut self, at: DefId, name: &Name) -> Vec<DefId> {
        self.textual_from(at.sibling(self.def(at).macros), at, name)
    }

    fn textual_in(&mut self, module: DefId, at: DefId, name: &Name) -> Vec<DefId> {
        let (mut scope, mut at) = (module, at);
        loop {
            let found = if scope.unit == at.unit {
                self.textual_macros(at, name)
            } else {
                let latest = self.unit(scope.unit).defs.iter().rposition(|def| def.kind == DefKind::Macro);
                self.textual_from(scope.sibling(latest.unwrap_or(0) as u32), at, name)
            };
            match self.world.info(scope.unit).within {
                Some((outer, owner)) if found.is_empty() => (scope, at) = (outer, owner),
                _ => return found,
            }
        }
    }

    fn textual_from(&mut self, latest: DefId, at: DefId, name: &Name) -> Vec<DefId> {
        self.note(latest.unit, Question::Macro(name));
        let chain = std::iter::successors(Some(latest), |&id| Some(id.sibling(self.def(id).macros)));
        let mut found = Vec::new();
        for id in chain.take_while(|id| id.index > 0).filter(|&id| self.def(id).name == *name) {
            let def = self.def(id);
            if !def.cfg.excludes(&self.def(at).cfg) {
                found.push(id);
            }
            if def.cfg.is_implied_by(&self.def(at).cfg) {
                break;
            }
        }
        found.sort_by_key(|&id| (self.def(id).cfg.is_unusual, self.def(id).cfg.is_test));
        found
    }
}
