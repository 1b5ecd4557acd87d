//! Adds what a compiler has bound. It changes only the sites that are unbound or have several overloads.

use cfdb_core::schema::CallKind;
use cfdb_core::{Id, key};

use super::Binder;
use super::macros::written_at;
use super::names::{Hit, Meaning, Want};
use super::outside::{Extern, ExternKind};
use crate::clang::Binding;

pub(crate) const RESOLVER: &str = "clang";

impl Binder<'_> {
    pub(super) fn add_compiled(&mut self) {
        let Some(compiler) = &self.workspace.compiler else { return };
        let mut by_line = rustc_hash::FxHashMap::<u32, Vec<usize>>::default();
        for (index, site) in self.written.sites.iter().enumerate() {
            by_line.entry(self.lines.line(site.offset as usize)).or_default().push(index);
        }
        for bindings in compiler.of(self.file).chunk_by(|a, b| (a.offset, &a.name) == (b.offset, &b.name)) {
            let Binding { offset, name, declared, .. } = &bindings[0];
            let on_line = by_line.get(&self.lines.line(*offset as usize)).into_iter().flatten().copied();
            let mut named = Vec::from_iter(
                on_line.filter(|&index| self.written.sites[index].node.get(key::CALLEE_NAME) == name),
            );
            let is_exact = named.iter().any(|&index| self.written.sites[index].offset == *offset);
            named.retain(|&index| !is_exact || self.written.sites[index].offset == *offset);
            named.retain(|&index| self.written.sites[index].node.get(key::KIND) != CallKind::Macro);
            let is_open = |&index: &usize| {
                let site = &self.written.sites[index];
                !site.node.get(key::UNBOUND).is_empty() || site.callees.len() > 1 && declared.is_some()
            };
            let open = Vec::from_iter(
                named.iter().copied().filter(is_open).filter(|_| is_exact || named.len() == 1),
            );
            if open.is_empty() && (is_exact || declared.is_none()) {
                continue;
            }
            let callees = Vec::from_iter(bindings.iter().flat_map(|binding| self.callees_of(binding)));
            let is_known =
                |&index: &usize| callees.iter().any(|it| self.written.sites[index].callees.contains(it));
            if callees.is_empty() || open.is_empty() && named.iter().any(is_known) {
                continue;
            }
            if open.is_empty() {
                self.host.id = self.host_at(*offset as usize);
                let site = self.add_site(
                    CallKind::Implicit,
                    [name, name],
                    written_at(*offset as usize),
                    &Meaning::default(),
                    callees.clone(),
                );
                site.node.put(key::RESOLVER, RESOLVER);
            }
            for index in open {
                let site = &mut self.written.sites[index];
                site.callees.clone_from(&callees);
                [key::UNBOUND, key::SOUGHT].into_iter().for_each(|key| site.node.put(key, ""));
                site.node.put(key::RESOLVER, RESOLVER);
            }
        }
    }

    fn callees_of(&mut self, binding: &Binding) -> Vec<Id> {
        let workspace = self.workspace;
        let meaning = match &binding.declared {
            Some((path, offset)) => {
                let symbol = workspace
                    .project
                    .find(path)
                    .and_then(|file| workspace.declared_at(file, *offset, &binding.name));
                Meaning { hits: symbol.map(Hit::of).into_iter().collect(), ..Meaning::default() }
            }
            None => Meaning::outside(
                Extern::standard(&binding.qname, Want::Any)
                    .unwrap_or_else(|| Extern::supposed(&binding.qname)),
            ),
        };
        self.targets(&meaning, ExternKind::Function).iter().map(|target| target.id).collect()
    }
}
