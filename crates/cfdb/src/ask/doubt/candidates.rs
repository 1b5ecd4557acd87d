//! The things that one use edge of a pattern could lead to, by the names that would lead there.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::{GapKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};
use cfdb_store::outline::Step;
use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use super::region::Region;
use super::stand_ins::{StandIn, StandIns};
use super::unbound::{Use, names_of};
use super::words::module_word;
use crate::workspace::languages::{self, qualifier};

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    /// What is named.
    pub node: &'a Node,
    /// Where the edge ends: at that, or at the item or module that it is part of.
    pub end: &'a Node,
    pub stand_in: Option<&'a StandIn>,
}

pub(super) struct Candidates<'a> {
    world: &'a World<'a>,
    all: Vec<Candidate<'a>>,
    types: &'a BTreeSet<String>,
    ids: FxHashSet<Id>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// The modules, by [`module_word`].
    modules: BTreeMap<&'a str, Vec<usize>>,
    /// The stand-ins for any name.
    nameless: Vec<usize>,
    /// Those that a gap could use without spelling their names.
    indirect: Vec<usize>,
    /// The packages in which any name would do.
    whole: BTreeSet<&'a str>,
    /// Those of them whose names a standard lists.
    standard: &'a BTreeSet<String>,
}

impl<'a> Candidates<'a> {
    /// `ends` are the nodes at which the edge may end.
    pub fn new(world: &'a World<'a>, step: &Step, ends: &[&'a Node], stand_ins: &'a StandIns) -> Self {
        let (types, standard) = (&stand_ins.types, &stand_ins.whole);
        let mut whole = BTreeSet::from_iter(standard.iter().map(String::as_str));
        let stand_ins: FxHashMap<Id, &StandIn> = stand_ins.all.iter().map(|it| (it.node.id, it)).collect();
        let named = ends.iter().map(|&node| Candidate {
            node,
            end: node,
            stand_in: stand_ins.get(&node.id).copied(),
        });
        let mut all: Vec<Candidate<'a>> = named.collect();
        let by_qname: FxHashMap<(Label, &str), &Node> =
            ends.iter().map(|it| ((it.label, it.get(key::QNAME)), *it)).collect();
        let part = |node: &'a Node, label, qname| {
            Some(Candidate { node, end: by_qname.get(&(label, qname))?, stand_in: None })
        };
        if step.has(E::USES) {
            let parts = [Label::FIELD, Label::VARIANT].into_iter().flat_map(|label| world.nodes(label));
            all.extend(parts.filter_map(|node| part(node, Label::ITEM, qualifier(node.get(key::QNAME)))));
        }
        if step.has(E::IMPORTED_FROM) {
            let items = world.nodes(Label::ITEM).iter().filter(|item| item.get(key::IS_EXPORTED));
            all.extend(items.filter_map(|item| part(item, Label::MODULE, item.get(key::MODULE_QPATH))));
        }

        let (mut by_name, mut modules) = (FxHashMap::<_, Vec<_>>::default(), BTreeMap::<_, Vec<_>>::new());
        let mut nameless = Vec::new();
        for (at, Candidate { node, stand_in, .. }) in all.iter().copied().enumerate() {
            if stand_in.is_some_and(|it| it.is_any) {
                nameless.push(at);
                whole.insert(node.get(key::CRATE));
            } else if node.label == Label::MODULE {
                modules
                    .entry(module_word(languages::ALL.of_node(node), node.get(key::QNAME)))
                    .or_default()
                    .push(at);
            } else {
                names_of(node).into_iter().for_each(|name| by_name.entry(name).or_default().push(at));
            }
        }
        let is_indirect = |&at: &usize| {
            let Candidate { node, stand_in, .. } = all[at];
            stand_in.is_some_and(|it| it.is_any)
                || world.leads.contains_key(&node.id)
                || names_of(node).contains(&"default")
                || languages::all().any(|language| language.is_called_unnamed(node))
        };
        let indirect = (0..all.len()).filter(|at| !world.regions.is_empty() && is_indirect(at)).collect();
        Self {
            world,
            types,
            indirect,
            ids: ends.iter().map(|node| node.id).collect(),
            all,
            by_name,
            modules,
            nameless,
            whole,
            standard,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Candidate<'a>> {
        self.all.iter()
    }

    pub fn has(&self, id: Id) -> bool {
        self.ids.contains(&id)
    }

    /// Those that have the name that a use seeks.
    pub fn of_use(&self, used: &Use) -> Vec<&Candidate<'a>> {
        let mut found: Vec<usize> = self.by_name.get(used.name()).cloned().unwrap_or_default();
        if used.node.label == Label::IMPORT && used.is_computed() {
            found.extend(self.modules.values().flatten());
        } else if used.node.label == Label::IMPORT {
            let written = module_word(used.language(), used.node.get(key::PATH).trim_end_matches("::*"));
            found.extend(self.modules.get(written).into_iter().flatten());
        } else if let Some(start) =
            used.name().strip_suffix('*').filter(|_| used.node.label == Label::REFERENCE)
        {
            // A member whose name is computed, of one scope if that is known.
            let scope = qualifier(used.node.get(key::SOUGHT));
            let fits = |path: &str| {
                languages::last_segment(path).starts_with(start)
                    && (scope.is_empty() || qualifier(path) == scope)
            };
            let has_path = |node: &Node| {
                fits(node.get(key::QNAME)) || node.get(key::PATHS).iter().any(|path| fits(path))
            };
            found.extend((0..self.all.len()).filter(|&at| has_path(self.all[at].node)));
        }
        found.iter().chain(&self.nameless).map(|&at| &self.all[at]).collect()
    }

    /// Those that a gap could use, each with the word by which it would; `""` if it would need none.
    pub fn of_region(&self, region: &'a Region) -> Vec<(&'a str, &Candidate<'a>)> {
        let Some(words) = &region.names else {
            return self.all.iter().filter(|it| self.could_use(region, it)).map(|it| ("", it)).collect();
        };
        let mut found = Vec::new();
        for word in words {
            let named = self.by_name.get(word.as_str()).into_iter().flatten();
            let named = named.map(|&at| &self.all[at]).filter(|it| self.could_qualify(region, it.node));
            found.extend(named.map(|candidate| (word.as_str(), candidate)));
        }
        for (name, modules) in
            self.modules.iter().filter(|(name, _)| region.may_declare && region.spells_all(name))
        {
            found.extend(modules.iter().map(|&at| (*name, &self.all[at])));
        }
        let is_kin = |it: &&Candidate<'_>| {
            languages::could_be_kin(&region.family, languages::family(it.node.get(key::LANGUAGE)))
        };
        for candidate in self.indirect.iter().map(|&at| &self.all[at]).filter(is_kin) {
            let default_modules = region.default_imports(candidate.node);
            found.extend(default_modules.into_iter().map(|module| (module, candidate)));
            let (item, is_any) = (candidate.node, candidate.stand_in.is_some_and(|it| it.is_any));
            let leads = self.world.leads.get(&item.id).into_iter().flatten();
            found.extend(leads.filter(|word| region.spells(word)).map(|word| (word.as_str(), candidate)));
            let is_unnamed = region.may_declare_targets() && region.language().is_called_unnamed(item);
            found.extend((is_unnamed || is_any && self.leads_into(region, item)).then_some(("", candidate)));
        }
        // Any file may have a default export, so the word alone leads nowhere.
        found.retain(|(word, it)| {
            (*word != "default" || it.node.get(key::NAME) == "default") && self.could_use(region, it)
        });
        found
    }

    /// Whether what is known of the use, beyond its name and form, allows the candidate.
    pub fn is_within_reach(&self, used: &Use, candidate: &Candidate<'_>) -> bool {
        let (language, target) = (used.language(), candidate.node);
        let (sought, file) = (used.node.get(key::SOUGHT), used.node.get(key::FILE));
        let is_member = self.world.imports.is_of_value(&used.node, language);
        if !language.spec().is_read() {
            return true;
        }
        // What a component's file exports by default is that component.
        if used.name() == "default" && self.world.is_unread(qualifier(sought)) {
            return false;
        }
        if language
            .written_type(&used.node)
            .is_some_and(|ty| self.types_of(target).is_some_and(|it| !it.contains(&ty)))
        {
            return false;
        }
        let qname = target.get(key::QNAME);
        if used.node.get(key::UNBOUND) == "member"
            && sought.is_empty()
            && target.get(key::IS_EXTERN)
            && !candidate.stand_in.is_some_and(|it| it.is_any)
            && !self.world.imports.is_computed_in(file)
            && language.is_held_by_module(qname)
            && !self.world.hands_on(language, qname)
        {
            return false;
        }
        let (own_package, package) = (used.node.get(key::CRATE), target.get(key::CRATE));
        if used.node.get(key::KIND) == "implicit"
            && own_package != package
            && !self.world.may_leave_package(target)
        {
            return false;
        }
        // Where any name of a package would do, a likeness of names tells nothing.
        let is_led_to = || !self.whole.contains(package) || self.is_imported(language, package, file);
        let Some(stand_in) = candidate.stand_in else {
            return match (is_member, target.get(key::IS_EXTERN)) {
                (false, _) => true,
                (true, true) => is_led_to(),
                (true, false) => {
                    self.world.packages.may_depend(&used.family, own_package, package)
                        || self.world.imports.leads_between(own_package, package)
                }
            };
        };
        let is_dotted = language.spec().notation == cfdb_core::language::Notation::Dotted;
        let is_named = language.root_of(sought) == Some(&language.root_of_package(package))
            && sought.contains(if is_dotted { '.' } else { ':' });
        if !target.get(key::IS_EXTERN) {
            sought == target.get(key::QNAME)
        } else if is_named
            || self.world.imports.is_computed_in(file) && (stand_in.is_present || !stand_in.is_any)
        {
            true
        } else if !stand_in.is_any {
            stand_in.is_present && (!is_member || !self.standard.contains(package) || is_led_to())
        } else {
            let module = language.split_module(qname).map_or(package, |(module, _)| module);
            is_member && stand_in.is_present && self.is_imported(language, module, file)
        }
    }

    /// Whether a property that is only read could be a method of the workspace. One that its file does not
    /// export must be in a file that imports lead to from there, or the other way round.
    pub fn could_take(&self, used: &Use, method: &Node) -> bool {
        let (file, home) = (used.node.get(key::FILE), method.get(key::FILE));
        method.get(key::IS_EXTERN)
            || method.get(key::IS_EXPORTED)
            || method.get(key::KIND) != ItemKind::Method
            || !used.language().spec().is_read()
            || file == home
            || self.reaches(file, home)
            || self.reaches(home, file)
    }

    /// The names of the type that a method is an inherent member of, if it is known to be one.
    fn types_of<'n>(&self, method: &'n Node) -> Option<Vec<&'n str>> {
        let paths = method.get(key::PATHS).iter().map(String::as_str).chain([method.get(key::QNAME)]);
        let is_inherent = method.get(key::KIND) == ItemKind::Method
            && self.types.contains(qualifier(method.get(key::QNAME)));
        is_inherent.then(|| paths.map(|path| languages::last_segment(qualifier(path))).collect())
    }

    /// Whether a gap spells the type that a function without a receiver is called through, or an alias of it.
    fn could_qualify(&self, region: &Region, target: &Node) -> bool {
        let Some(types) = self.types_of(target).filter(|_| !target.get(key::HAS_SELF)) else { return true };
        let is_its_alias = |item: &&Node| {
            item.get(key::KIND) == ItemKind::TypeAlias
                && types.iter().any(|ty| item.get(key::TYPE_NORMALIZED).contains(ty))
        };
        // A macro's gap lists only the words that are no facts, and the type may be one.
        region.node.get(key::KIND) == GapKind::UnexpandedMacro
            || types.iter().any(|ty| region.spells(ty))
            || region.spells("Self") && !target.get(key::IS_EXTERN)
            || self
                .world
                .nodes(Label::ITEM)
                .iter()
                .filter(is_its_alias)
                .any(|alias| region.spells(alias.get(key::NAME)))
    }

    fn could_use(&self, region: &Region, candidate: &Candidate<'_>) -> bool {
        let is_there =
            candidate.stand_in.is_none_or(|it| it.is_present || region.could_import(it.node.get(key::CRATE)));
        is_there && region.could_reach(&self.world.target(candidate.node), &self.world.packages)
    }

    /// Whether a gap could come by a value of the package that an item is in.
    fn leads_into(&self, region: &Region, item: &Node) -> bool {
        let (language, package) = (region.language(), item.get(key::CRATE));
        let is_imported = |item: &Node| {
            item.get(key::IS_EXPORTED) && self.is_imported(language, package, item.get(key::FILE))
        };
        self.is_imported(language, package, region.node.get(key::FILE))
            || region.could_import(package)
            || self
                .world
                .nodes(Label::ITEM)
                .iter()
                .any(|item| is_imported(item) && region.spells(item.get(key::NAME)))
    }

    fn is_imported(&self, language: &dyn languages::Language, package: &str, file: &str) -> bool {
        language.spec().needs_declared_dependencies
            || !language.spec().is_read()
            || language.spec().prelude == Some(package)
            || self.reaches(file, package)
    }

    fn reaches(&self, file: &str, source: &str) -> bool {
        self.world.imports.reaches(file, source, self.world.snapshot)
    }
}
