//! What a class derives from, how it is made, and which methods stand in for which.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id};
use smol_str::SmolStr;

use super::Emitter;
use crate::check::{Ty, Type};
use crate::program::At;
use crate::summary::{DeclId, Flavor};

pub(crate) const CONSTRUCTORS: [&str; 3] = ["__new__", "__init__", "__post_init__"];

impl Emitter<'_> {
    pub(super) fn class(&mut self, at: DeclId) {
        let (program, class, id) = (self.program, self.at(at), self.id(at));
        let direct = self.checker.direct_bases(class);
        let direct_ids: Vec<Id> = direct.iter().filter_map(|base| self.base_id(base)).collect();
        direct_ids.iter().for_each(|&base| self.out.link(id, E::SUPERTRAIT, base));
        let bases = self.checker.bases(class);
        let own: Vec<At<DeclId>> = bases
            .order
            .iter()
            .filter_map(Ty::declaration)
            .filter(|it| !program.is_library(it.file))
            .collect();
        // An outside class may call the methods of all that derive from it.
        for &ancestor in own.iter().skip(1) {
            let mut outside = self.checker.direct_bases(ancestor);
            outside.retain(|base| base.declaration().is_none_or(|it| program.is_library(it.file)));
            for base in outside
                .iter()
                .filter_map(|base| self.base_id(base))
                .filter(|it| !direct_ids.contains(it))
                .collect::<Vec<_>>()
            {
                self.out.link(id, E::IMPLEMENTS, base);
            }
        }
        let instance = Type::from(Ty::This { class, is_class: false });
        for name in CONSTRUCTORS {
            let found = self.checker.member(&instance, &name.into(), false);
            let constructors =
                found.decls().filter(|&it| program[it].func().is_some()).filter_map(|it| program.node_id(it));
            constructors.for_each(|constructor| self.out.link(id, E::CALLS, constructor));
        }
        if direct.len() > 1 {
            self.mixed_overrides(&own[1.min(own.len())..]);
        }
    }

    /// Links the methods that one overrides to it.
    pub(super) fn overrides(&mut self, method: DeclId) {
        let (program, decl) = (self.program, &self.summary[method]);
        let is_overload = decl.func().is_some_and(|func| self.summary[func].is_overload);
        if CONSTRUCTORS.contains(&decl.name.as_str()) || is_overload {
            return;
        }
        let is_setter = decl.func().is_some_and(|func| self.summary[func].flavor == Flavor::Setter);
        let found = self.checker.member(&Ty::Super(self.at(decl.parent)).into(), &decl.name, is_setter);
        for overridden in found.decls().filter(|&it| program[it].func().is_some()) {
            let is_of_language = program.is_library(overridden.file) && decl.name.starts_with("__");
            if let Some(overridden) = (!is_of_language).then(|| self.node_of_decl(overridden)).flatten() {
                self.out.link(overridden.id, E::DISPATCHES_TO, self.id(method));
            }
        }
    }

    /// A mixin's method overrides that of a later base, which the mixin knows nothing of.
    fn mixed_overrides(&mut self, bases: &[At<DeclId>]) {
        let (program, mut first) = (self.program, BTreeMap::<&SmolStr, (At<DeclId>, At<DeclId>)>::new());
        for &base in bases {
            let members =
                program[base].class().into_iter().flat_map(|class| &program.members(base.file.at(class)).0);
            for (name, symbol) in members.filter(|(name, _)| !CONSTRUCTORS.contains(&name.as_str())) {
                let decls = self.checker.class_decls(base.file.at(*symbol), false);
                let Some(&method) = decls.iter().find(|&&decl| program[decl].func().is_some()) else {
                    continue;
                };
                let (owner, overriding) = *first.entry(name).or_insert((base, method));
                if self.checker.bases(owner).order.iter().all(|it| it.declaration() != Some(base)) {
                    self.output.dispatches.extend(program.node_id(method).zip(program.node_id(overriding)));
                }
            }
        }
    }

    fn base_id(&mut self, base: &Ty) -> Option<Id> {
        match base {
            Ty::Made(path) => Some(self.note_extern(path, false)),
            _ => {
                let class = base
                    .declaration()
                    .filter(|&it| !self.program.is_library(it.file) || self.program[it].name != "object")?;
                Some(self.node_of_decl(class)?.id)
            }
        }
    }
}
