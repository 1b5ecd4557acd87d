//! Finds one name: in a module, through its imports and globs, and outwards to the preludes.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hub::Wanted;
use super::{Answer, Found, Hits, Memo, Namespace, Reach, Resolver};
use crate::model::lookups::Question;
use crate::model::{DefId, DefKind, UnitId, World, builtin};
use crate::syntax::Name;
use crate::syntax::cfg::Cfg;

/// How many imports one question may go through, in all and in a row.
const MAX_STEPS: usize = 20_000;
const MAX_CHAIN: usize = 500;

/// The state of one question.
#[derive(Default)]
pub(super) struct Search {
    /// The imports being followed. One never takes part in its own resolution.
    chain: Vec<DefId>,
    globs: FxHashMap<DefId, Answer>,
    /// Globs that led nowhere in the middle of another import, perhaps only because they need it.
    tentative: Vec<DefId>,
    pub steps: usize,
    /// How often a cycle or a limit has cut an answer short.
    pub cuts: usize,
}

impl Search {
    pub fn is_running(&self) -> bool {
        !self.chain.is_empty()
    }

    fn forget_tentative(&mut self) {
        for glob in self.tentative.drain(..) {
            self.globs.remove(&glob);
        }
    }
}

/// A module whose names glob imports bring in.
pub(super) struct Globbed {
    pub module: DefId,
    /// The module that imports them, and so must be able to see them.
    pub importer: Option<DefId>,
    cfg: Cfg,
    pub is_hidden: bool,
    pub via: Vec<DefId>,
}

impl Globbed {
    pub fn start(module: DefId, importer: Option<DefId>) -> Self {
        Self { module, importer, cfg: Cfg::default(), is_hidden: false, via: Vec::new() }
    }
}

impl Resolver<'_> {
    /// The traits whose methods can be called in a module or block, each with the imports that bring it.
    /// Those of the scopes further out are not included.
    pub fn traits_in(&mut self, module: DefId) -> Vec<(DefId, Vec<DefId>)> {
        let mut traits: Vec<(DefId, Vec<DefId>)> = Vec::new();
        // The names of the traits in each scope so far, which hide those of its glob imports.
        let mut named: Vec<(DefId, Name)> = Vec::new();
        self.search = Search::default();
        self.each_scope(Globbed::start(module, None), Wanted::Traits, |resolver, from| {
            resolver.note_in(from.module, Question::Traits);
            let names = resolver.def(from.module).scope.iter().flat_map(|scope| scope.names.values());
            for id in names.flatten().map(|&index| from.module.sibling(index)) {
                resolver.search.steps = 0;
                let hits = match resolver.def(id).kind {
                    _ if !resolver.can_import(id, from) => continue,
                    DefKind::Trait => Hits::of(id).into(),
                    DefKind::Import => resolver.through_import(id, Namespace::Type),
                    _ => continue,
                };
                let found = hits.found.iter().filter(|found| resolver.def(found.def).kind == DefKind::Trait);
                let (name, count) = (&resolver.def(id).name, traits.len());
                let hides = |(scope, own): &(DefId, Name)| {
                    own == name
                        && *scope != from.module
                        && (*scope == module || Some(*scope) == from.importer)
                };
                if !named.iter().any(hides) {
                    traits.extend(found.map(|found| (found.def, [&*from.via, &hits.via].concat())));
                }
                // An import under a `cfg` hides nothing in other builds.
                let is_sure = resolver.def(id).cfg.is_implied_by(&resolver.def(from.module).cfg);
                named.extend(
                    (traits.len() > count && name != "_" && is_sure).then(|| (from.module, name.clone())),
                );
            }
            true
        });
        traits
    }

    /// The module that every module of a target imports without saying so.
    pub fn prelude(&mut self, host: UnitId) -> Option<DefId> {
        let root = if host.0 < World::STD.0 { World::CORE } else { World::STD };
        let name = match self.world.info(host).edition {
            2015 => "rust_2015",
            2018 => "rust_2018",
            2021 => "rust_2021",
            _ => "rust_2024",
        };
        let child = |module: DefId, name: &str| {
            let twins = self.def(module).scope.as_ref()?.names.get(name)?;
            twins.first().map(|&index| module.sibling(index))
        };
        child(child(DefId::root(root), "prelude")?, name)
    }

    pub(super) fn find(&mut self, module: DefId, name: &Name, namespace: Namespace, reach: Reach) -> Hits {
        match reach {
            Reach::Member => return self.in_module(Globbed::start(module, None), name, namespace, true),
            Reach::PublicMember => {
                return self.in_module(Globbed::start(module, Some(builtin::OUTSIDE)), name, namespace, true);
            }
            Reach::Lexical | Reach::Import => {}
        }
        let host = self.host(module);
        let is_crate =
            namespace == Namespace::Type && self.world.info(host).externs.iter().any(|it| it.name == *name);
        let mut scope = Some(module);
        while let Some(current) = scope {
            let hits = self.in_module(
                Globbed::start(current, None),
                name,
                namespace,
                !(is_crate && reach == Reach::Import),
            );
            // What only tests define does not hide, from the other code, what is further out.
            let is_partial = !hits.found.is_empty()
                && hits.found.iter().all(|found| found.cfg.is_test)
                && !self.def(current).cfg.is_test;
            if is_partial && self.def(current).kind == DefKind::Module {
                let mut outer = self.in_preludes(host, name, namespace);
                hits.found.into_iter().for_each(|found| outer.add(found));
                return Hits { via: hits.via, ..outer };
            }
            if !hits.found.is_empty() || hits.is_blocked {
                return hits;
            }
            scope = self.outer(current).filter(|_| self.def(current).kind == DefKind::Block);
        }
        self.in_preludes(host, name, namespace)
    }

    pub(super) fn extern_prelude(&mut self, host: UnitId, name: &str) -> Hits {
        let root = DefId::root(host);
        self.note_in(root, |scope| Question::Name(scope, name));
        let declared =
            self.def(root).scope.as_ref().and_then(|scope| scope.names.get(name)).into_iter().flatten();
        let mut declared = declared.map(|&index| root.sibling(index));
        match declared.find(|&id| self.def(id).kind == DefKind::ExternCrate) {
            Some(id) => Rc::unwrap_or_clone(self.through_import(id, Namespace::Type)),
            None => self.dependency(host, name),
        }
    }

    pub(super) fn through_import(&mut self, id: DefId, namespace: Namespace) -> Rc<Hits> {
        let search = &mut self.search;
        if search.chain.contains(&id) || search.chain.len() > MAX_CHAIN || search.steps > MAX_STEPS {
            search.cuts += 1;
            return Rc::default();
        }
        if let Some(known) = self.imports.get(&(id, namespace)) {
            return self.recall(known.clone());
        }
        search.steps += 1;
        let (cuts, mark) = (search.cuts, self.mark());
        let (hits, memo) = (Rc::new(self.follow_import(id, namespace)), self.close(mark));
        if self.search.cuts == cuts {
            self.imports.insert((id, namespace), (Rc::clone(&hits), memo));
        }
        hits
    }

    fn follow_import(&mut self, id: DefId, namespace: Namespace) -> Hits {
        let import = self.def(id);
        let (module, path) = (id.sibling(import.module), &import.signature.paths[0]);
        self.search.chain.push(id);
        let outer_imports = std::mem::take(&mut self.used_imports);
        let textual = path.as_name().filter(|_| namespace == Namespace::Macro);
        let textual = textual.map(|segment| self.textual_macros(id, &segment.name)).unwrap_or_default();
        let found = match import.kind {
            DefKind::ExternCrate if namespace != Namespace::Type => Vec::new(),
            DefKind::ExternCrate if path.name() == "self" => Hits::of(DefId::root(self.host(id))).found,
            DefKind::ExternCrate => self.dependency(self.host(id), path.name()).found,
            _ if !textual.is_empty() => textual.into_iter().flat_map(|def| Hits::of(def).found).collect(),
            _ => {
                let resolution = self.follow(module, path, path.segments.len(), namespace, Reach::Import);
                if resolution.consumed == path.segments.len() {
                    resolution.hits.found.clone()
                } else {
                    Vec::new()
                }
            }
        };
        self.search.chain.pop();
        let mut via = std::mem::replace(&mut self.used_imports, outer_imports);
        via.extend(self.world.is_member(id).then_some(id));
        let is_hidden = import.is_hidden || import.deprecation.is_some();
        let mark = |found: Found| Found { cfg: found.cfg.and(&import.cfg), is_hidden, ..found };
        Hits { found: found.into_iter().map(mark).collect(), via, is_blocked: false }
    }

    /// Visits a module and then, breadth first, those that it glob-imports wherever `visit` says to go on.
    pub(super) fn each_scope(
        &mut self,
        start: Globbed,
        wanted: Wanted<'_>,
        mut visit: impl FnMut(&mut Self, &Globbed) -> bool,
    ) {
        if self.def(start.module).scope.as_ref().is_none_or(|scope| scope.globs.is_empty()) {
            if visit(self, &start) {
                self.note_in(start.module, Question::Globs);
            }
            return;
        }
        let mut seen = FxHashSet::default();
        let mut queue = std::collections::VecDeque::from([start]);
        while let Some(from) = queue.pop_front() {
            if !visit(self, &from) {
                continue;
            }
            self.note_in(from.module, Question::Globs);
            for glob in
                self.globs_towards(from.module, wanted).iter().map(|&index| from.module.sibling(index))
            {
                if !self.can_import(glob, &from) {
                    continue;
                }
                let targets = self.glob_targets(glob);
                for target in targets.found.iter().filter(|target| seen.insert(target.def)) {
                    queue.push_back(Globbed {
                        module: target.def,
                        // A glob passes on only what is as visible as the module further out needs.
                        importer: from
                            .importer
                            .filter(|&outer| self.host(outer) != self.host(glob))
                            .or(Some(from.module)),
                        cfg: if from.importer.is_none() || self.world.is_member(glob) {
                            from.cfg.and(&target.cfg)
                        } else {
                            from.cfg.clone()
                        },
                        is_hidden: from.is_hidden || target.is_hidden,
                        via: [&*from.via, &targets.via].concat(),
                    });
                }
            }
        }
    }

    pub(super) fn can_import(&self, id: DefId, from: &Globbed) -> bool {
        from.importer.is_none_or(|importer| self.is_visible(id, importer))
    }

    pub(super) fn in_module(
        &mut self,
        start: Globbed,
        name: &Name,
        namespace: Namespace,
        with_globs: bool,
    ) -> Hits {
        let mut all = Hits::default();
        self.each_scope(start, Wanted::Name(name), |resolver, from| {
            resolver.note_in(from.module, |scope| Question::Name(scope, name));
            let twins = resolver.def(from.module).scope.as_ref().and_then(|scope| scope.names.get(name));
            let mut is_shadowed = false;
            for id in twins.into_iter().flatten().map(|&index| from.module.sibling(index)) {
                let def = resolver.def(id);
                let is_open = resolver.search.chain.contains(&id);
                resolver.search.cuts += usize::from(is_open);
                if is_open || !resolver.can_import(id, from) {
                    continue;
                }
                let hits = resolver.binding(id, namespace);
                let is_certain = def.cfg.is_implied_by(&resolver.def(from.module).cfg);
                if hits.found.is_empty() {
                    let is_dangling = is_certain
                        && def.kind == DefKind::Import
                        && from.importer.is_none()
                        && resolver.is_dangling(id, Some(namespace));
                    (all.is_blocked, is_shadowed) =
                        (all.is_blocked || is_dangling, is_shadowed || is_dangling);
                    continue;
                }
                // A dependency's `mod` under a `cfg` has its twins beside it. To look for more behind
                // the globs would, in a crate such as libc, visit every platform once for each of them.
                is_shadowed |= is_certain || (def.kind == DefKind::Module && !resolver.world.is_member(id));
                all.via.extend(from.via.iter().chain(&hits.via));
                for found in hits.found {
                    all.add(Found {
                        cfg: found.cfg.and(&from.cfg),
                        is_hidden: found.is_hidden || from.is_hidden,
                        ..found
                    });
                }
            }
            with_globs && !is_shadowed
        });
        all
    }

    /// Whether an import leads nowhere; `tried` is a namespace in which it is known not to.
    pub fn is_dangling(&mut self, import: DefId, tried: Option<Namespace>) -> bool {
        let mut others = Namespace::ALL.into_iter().filter(|&namespace| Some(namespace) != tried);
        self.search.chain.is_empty()
            && others.all(|namespace| self.through_import(import, namespace).found.is_empty())
    }

    /// What a definition or an import gives in a namespace.
    pub(super) fn binding(&mut self, id: DefId, namespace: Namespace) -> Hits {
        let def = self.def(id);
        match def.kind {
            DefKind::Import | DefKind::ExternCrate => Rc::unwrap_or_clone(self.through_import(id, namespace)),
            _ if namespace.holds(def) => Hits {
                found: vec![Found { def: id, cfg: def.cfg.clone(), is_hidden: false }],
                ..Hits::default()
            },
            _ => Hits::default(),
        }
    }

    pub(super) fn glob_targets(&mut self, glob: DefId) -> Rc<Hits> {
        if let Some(known) = self.imports.get(&(glob, Namespace::Type)) {
            return self.recall(known.clone());
        }
        if let Some(targets) = self.settled_glob(glob) {
            self.imports.insert((glob, Namespace::Type), (Rc::clone(&targets), Memo::default()));
            return targets;
        }
        // What follows is for globs that need each other, whose answers hold for this question only.
        let is_outermost = !self.search.is_running();
        if is_outermost {
            self.search.forget_tentative();
        }
        if let Some(known) = self.search.globs.get(&glob).cloned() {
            self.search.cuts += 1;
            return self.recall(known);
        }
        let mark = self.mark();
        let (targets, memo) = (self.through_import(glob, Namespace::Type), self.close(mark));
        if is_outermost {
            self.search.forget_tentative();
        } else if targets.found.is_empty() {
            self.search.tentative.push(glob);
        }
        self.search.globs.insert(glob, (Rc::clone(&targets), memo));
        targets
    }

    fn in_preludes(&mut self, host: UnitId, name: &Name, namespace: Namespace) -> Hits {
        let public =
            |resolver: &mut Self, module| resolver.find(module, name, namespace, Reach::PublicMember);
        let mut hits = Hits::default();
        if namespace == Namespace::Type {
            hits = self.extern_prelude(host, name);
        }
        if namespace == Namespace::Macro {
            self.note(host, Question::MacroCrates);
            let declared = self.unit(host).macro_crates.iter().map(|&index| DefId { unit: host, index });
            let mut roots: Vec<DefId> =
                declared.filter_map(|id| self.through_import(id, Namespace::Type).first()).collect();
            roots.push(DefId::root(if host.0 < World::STD.0 { World::CORE } else { World::STD }));
            hits = roots
                .into_iter()
                .map(|root| public(self, root))
                .find(|hits| !hits.found.is_empty())
                .unwrap_or_default();
        }
        if let Some(prelude) = self.prelude(host).filter(|_| hits.found.is_empty()) {
            hits = public(self, prelude);
        }
        match builtin::named(name) {
            Some(primitive) if hits.found.is_empty() && namespace == Namespace::Type => Hits::of(primitive),
            _ => hits,
        }
    }

    fn dependency(&self, host: UnitId, name: &str) -> Hits {
        // While a unit is being built, entering one that leads back to it would wait for ever.
        let is_closed = self.building.is_some_and(|(unit, _)| self.world.info(unit).within.is_none());
        let mut externs = self.world.info(host).externs.iter();
        let found = externs.find(|it| it.name == name && !(it.is_cyclic && is_closed));
        found.map(|it| Hits::of(DefId::root(it.unit))).unwrap_or_default()
    }
}
