//! Which modules, objects and types a value of unknown type could be.
//!
//! It can be `console`, or the module `fs`, only if some code hands that on. Where all code
//! only takes members out of it by name, `x.log()` is not `console.log`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use cfdb_core::schema::ItemKind;
use cfdb_core::store::IdSet;
use cfdb_core::{EdgeLabel as E, Label, Layer, Node, Result, key};

use super::World;
use super::unbound::Use;
use super::words::column_of;
use crate::workspace::languages::{Language, last_segment, qualifier};

#[derive(Default)]
pub(super) struct Holders {
    /// By qname, whether each holder that was asked about is handed on.
    verdicts: Mutex<BTreeMap<String, bool>>,
    /// The structs and enums, once they are needed.
    types: OnceLock<Vec<Node>>,
}

impl World<'_> {
    /// Whether a module or an object on the way to an outside item is used as a value.
    pub(super) fn hands_on(&self, language: &dyn Language, qname: &str) -> bool {
        let Some((module, path)) = language.split_module(qname) else { return self.imports.hands_on(qname) };
        // What is global is reached by its name, which an unbound use would spell.
        let is_global = language.spec().prelude == Some(module);
        let objects = path.match_indices('.').map(|(end, _)| format!("{module}:{}", &path[..end]));
        let whole = format!("{module}:default");
        !is_global && (self.is_passed_on(language, module) || self.ask(whole, |it| self.is_used(it)))
            || objects.into_iter().any(|holder| self.ask(holder, |it| self.is_value(it)))
    }

    /// Whether another package could have a value of a method's type, other than behind a trait.
    pub(super) fn may_leave_package(&self, method: &Node) -> bool {
        let has_public_type = |qname: &str| {
            // Reading runs on the thread pool, whose other jobs may come here too, so nothing waits for it.
            if self.holders.types.get().is_none() {
                let is_type = |kind: &str| kind == ItemKind::Struct || kind == ItemKind::Enum;
                let _ = self.holders.types.set(self.snapshot.nodes_where(Label::ITEM, key::KIND, is_type)?);
            }
            let types = Vec::from_iter(self.holders.types.get().into_iter().flatten().filter(|it| {
                it.get(key::CRATE) == method.get(key::CRATE) && column_of(it.get(key::NAME), qname).is_some()
            }));
            Ok(types.is_empty() || types.iter().any(|it| it.get(key::VISIBILITY) == "pub"))
        };
        !method.get(key::IN_TRAIT_IMPL)
            || method.get(key::IS_EXPORTED)
            || self.ask(method.get(key::QNAME).to_owned(), has_public_type)
    }

    /// Facts that cannot be read rule nothing out.
    fn ask(&self, holder: String, judge: impl FnOnce(&str) -> Result<bool>) -> bool {
        let known = || self.holders.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known().get(&holder).copied();
        earlier.unwrap_or_else(|| {
            let verdict = judge(&holder).unwrap_or(true);
            known().insert(holder, verdict);
            verdict
        })
    }

    /// Whether its package is loaded as a value, exported again, or named in code that was not read.
    fn is_passed_on(&self, language: &dyn Language, module: &str) -> bool {
        language
            .package_of_import(module)
            .is_none_or(|package| self.imports.passes_on(package) || self.is_spelt_in_gap(package))
    }

    /// A gap whose words are not known is a doubt by itself.
    fn is_spelt_in_gap(&self, name: &str) -> bool {
        self.regions.iter().any(|region| region.names.is_some() && region.spells_all(name))
    }

    /// A default export goes by its module's name, and so do the members of what it returns.
    fn is_used(&self, qname: &str) -> Result<bool> {
        Ok(!self.uses_of(|it| it == qname)?.is_empty())
    }

    /// Whether some mention of an object is not followed by the name of a member.
    fn is_value(&self, qname: &str) -> Result<bool> {
        let name = last_segment(qname);
        let labels = [Label::REFERENCE, Label::IMPORT];
        let unbound = Use::read(self.snapshot, &self.packages, &labels, Some(&|it| it == name))?;
        // Some global objects are modules too.
        if self.imports.passes_on(name)
            || self.is_spelt_in_gap(name)
            || unbound.iter().any(|used| used.node.get(key::UNBOUND) != "supposed")
        {
            return Ok(true);
        }
        let members = self.uses_of(|it| qualifier(it) == qname)?;
        let members = BTreeSet::from_iter(members.iter().map(|it| place(it, 0)));
        let is_bare = |mention: &Node| {
            let written = mention.str(if mention.label == Label::CALL_SITE { "callee_name" } else { "name" });
            let end = written.chars().count() as i64;
            // After `.` or `?.`.
            let is_qualifier = [1, 2].iter().any(|dot| members.contains(&place(mention, end + dot)));
            let is_call = mention.label == Label::CALL_SITE && mention.get(key::KIND) != "fn_ptr";
            !is_qualifier && !is_call && !matches!(mention.get(key::KIND), "type" | "type_only")
        };
        Ok(self.uses_of(|it| it == qname)?.iter().any(is_bare))
    }

    /// The call sites and the references that lead to some outside items.
    fn uses_of(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Node>> {
        let items = self.nodes(Label::ITEM).iter();
        let items = items.filter(|item| item.get(key::IS_EXTERN) && is_wanted(item.get(key::QNAME)));
        let (ids, mut found): (IdSet, _) = (items.map(|item| item.id).collect(), Vec::new());
        for (layer, edge, label) in
            [(Layer::Base, E::CALLS, Label::CALL_SITE), (Layer::References, E::REFERS_TO, Label::REFERENCE)]
        {
            let edges = self.snapshot.layer(layer)?.edges(edge, None, Some(&ids));
            found.extend(self.snapshot.nodes_among(label, &edges.iter().map(|it| it.src).collect())?);
        }
        Ok(found)
    }
}

fn place(node: &Node, columns_after: i64) -> (&str, i64, i64) {
    (node.get(key::FILE), node.get(key::LINE), node.get(key::COL) + columns_after)
}
