//! Name resolution, on demand: a name is followed through imports and globs when somebody asks.

mod exports;
mod hub;
mod macros;
mod scope;
mod settled;
mod sought;
mod trace;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use self::exports::Exports;
pub(crate) use self::sought::Sought;
pub(crate) use self::trace::Memo;
use crate::model::{Def, DefId, DefKind, Unit, UnitId, Visibility, World, builtin};
use crate::syntax::Name;
use crate::syntax::cfg::Cfg;
use crate::syntax::signature::{Anchor, Path, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Type,
    Value,
    Macro,
}

/// One of the things that a name stands for.
#[derive(Debug, Clone)]
pub(crate) struct Found {
    pub def: DefId,
    /// Its own condition, and those of the imports that lead to it.
    pub cfg: Cfg,
    /// An import on the way is hidden or deprecated.
    pub is_hidden: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Hits {
    /// One for each `cfg` alternative, the likeliest first.
    pub found: Vec<Found>,
    /// The workspace's imports that lead to them.
    pub via: Vec<DefId>,
    /// An import that leads nowhere has the name, so that nothing further out may be taken for it.
    is_blocked: bool,
}

/// How far a path could be followed: to its end, or to a type, whose items are found by inference.
#[derive(Default)]
pub(crate) struct Resolution {
    pub hits: Rc<Hits>,
    /// How many segments that took.
    pub consumed: usize,
}

pub(crate) struct Resolver<'w> {
    pub world: &'w World<'w>,
    /// The unit that is being built, which the world cannot hand out yet.
    building: Option<(UnitId, &'w Unit)>,
    /// The unit whose globs it is [settling](settled).
    settling: Option<UnitId>,
    /// An answer found in the middle of another question is kept only if no cycle cut it short, or
    /// results would depend on the order of the questions. The flag tells the two sorts apart.
    memo: FxHashMap<(DefId, Name, Namespace, Reach, bool), Answer>,
    imports: FxHashMap<(DefId, Namespace), Answer>,
    hubs: FxHashMap<DefId, Option<Rc<hub::Hub>>>,
    trace: trace::Trace,
    search: scope::Search,
    /// The imports that paths have gone through since the trace was last taken.
    pub used_imports: Vec<DefId>,
}

/// Hits that are remembered, with the look-ups behind them.
type Answer = (Rc<Hits>, Memo);

/// Where a name is looked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    /// In the module, then outwards to the preludes.
    Lexical,
    /// Like `Lexical`, but a crate's name is not looked for among glob imports, where it would be ambiguous.
    Import,
    Member,
    /// Among its public names.
    PublicMember,
}

impl Namespace {
    pub const ALL: [Self; 3] = [Self::Type, Self::Value, Self::Macro];

    fn holds(self, def: &Def) -> bool {
        match def.kind {
            DefKind::Struct | DefKind::Variant if self == Self::Value => def.signature.shape != Shape::Named,
            DefKind::Fn | DefKind::Const | DefKind::Static => self == Self::Value,
            DefKind::Macro => self == Self::Macro,
            _ => self == Self::Type,
        }
    }
}

impl Hits {
    pub fn first(&self) -> Option<DefId> {
        self.found.first().map(|found| found.def)
    }

    /// The alternatives that can be compiled together with code under `cfg`; all, if none can.
    pub fn under(&self, cfg: &Cfg) -> Vec<DefId> {
        let fits = |found: &&Found| !found.cfg.excludes(cfg);
        let all = !self.found.iter().any(|found| fits(&found));
        self.found.iter().filter(|found| all || fits(found)).map(|found| found.def).collect()
    }

    fn of(def: DefId) -> Self {
        Self { found: vec![Found { def, cfg: Cfg::default(), is_hidden: false }], ..Self::default() }
    }

    fn add(&mut self, found: Found) {
        match self.found.iter_mut().find(|known| known.def == found.def) {
            Some(known) if !known.cfg.is_implied_by(&found.cfg) => {
                (known.cfg, known.is_hidden) = (Cfg::default(), known.is_hidden && found.is_hidden);
            }
            Some(known) => known.is_hidden &= found.is_hidden,
            None => self.found.push(found),
        }
    }
}

impl<'w> Resolver<'w> {
    pub fn new(world: &'w World<'w>) -> Self {
        Self {
            world,
            building: None,
            settling: None,
            memo: FxHashMap::default(),
            imports: FxHashMap::default(),
            hubs: FxHashMap::default(),
            trace: trace::Trace::default(),
            search: scope::Search::default(),
            used_imports: Vec::new(),
        }
    }

    pub fn while_building(world: &'w World<'w>, id: UnitId, unit: &'w Unit) -> Self {
        Self { building: Some((id, unit)), ..Self::new(world) }
    }

    /// Frees the trace, and the answers that have look-ups behind them. Only for between two questions.
    pub fn forget_what_can_change(&mut self) {
        let is_fixed = |def: DefId| !self.world.info(def.unit).can_change;
        self.memo.retain(|key, _| is_fixed(key.0));
        self.imports.retain(|key, _| is_fixed(key.0));
        (self.hubs, self.trace, self.search) = Default::default();
    }

    pub fn def(&self, id: DefId) -> &'w Def {
        &self.unit(id.unit).defs[id.index as usize]
    }

    /// Follows a path written in `module`.
    pub fn path(&mut self, module: DefId, path: &Path, namespace: Namespace) -> Resolution {
        self.follow(module, path, path.segments.len(), namespace, Reach::Lexical)
    }

    /// Follows the first `length` segments of a path, as a type or a module.
    pub fn prefix(&mut self, module: DefId, path: &Path, length: usize) -> Resolution {
        self.follow(module, path, length, Namespace::Type, Reach::Lexical)
    }

    /// What an import, a glob or an `extern crate` names.
    pub fn import(&mut self, import: DefId, namespace: Namespace) -> Rc<Hits> {
        self.search = scope::Search::default();
        self.through_import(import, namespace)
    }

    /// A public item of the standard library, by its path below the crate's root.
    pub fn std_item(&mut self, path: &[&str]) -> Option<DefId> {
        let step = |module, name: &&str| {
            self.step(module, &Name::new(name), Namespace::Type, Reach::PublicMember).first()
        };
        path.iter().try_fold(DefId::root(World::STD), step)
    }

    /// Whether code in `module` may use a definition.
    pub fn is_visible(&self, def: DefId, module: DefId) -> bool {
        self.allows(def, self.def(def).visibility, module)
    }

    /// Whether `module` is within the reach of a visibility that is written on or in `def`.
    pub fn allows(&self, def: DefId, visibility: Visibility, module: DefId) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Crate => self.host(def) == self.host(module),
            Visibility::Within(index) => {
                std::iter::successors(Some(module), |&at| self.outer(at)).any(|at| at == def.sibling(index))
            }
        }
    }

    /// The module or block around a module or block.
    pub fn outer(&self, module: DefId) -> Option<DefId> {
        match module.index {
            0 => self.world.info(module.unit).within.map(|(scope, _)| scope),
            _ => Some(module.sibling(self.def(module).module)),
        }
    }

    /// The nearest module that is not a block.
    pub fn named_module(&self, module: DefId) -> DefId {
        let mut around = std::iter::successors(Some(module), |&at| self.outer(at));
        around.find(|&at| self.def(at).kind != DefKind::Block).unwrap_or(module)
    }

    fn follow(
        &mut self,
        module: DefId,
        path: &Path,
        length: usize,
        namespace: Namespace,
        mut reach: Reach,
    ) -> Resolution {
        let host = match &path.anchor {
            Anchor::Type(_) => return Resolution::default(),
            Anchor::Unit(key) => self.world.by_key(key).unwrap_or(builtin::UNIT),
            _ => self.host(module),
        };
        let is_global = matches!(path.anchor, Anchor::Global);
        let is_old = self.world.info(host).edition < 2018;
        let mut start = module;
        if is_old && (is_global || reach == Reach::Import) {
            start = DefId::root(host);
        }
        let mut hits: Option<Rc<Hits>> = None;
        for (at, segment) in path.segments[..length].iter().enumerate() {
            let namespace = if at + 1 == length { namespace } else { Namespace::Type };
            let single = |def: Option<DefId>| {
                Rc::new(def.filter(|_| namespace == Namespace::Type).map(Hits::of).unwrap_or_default())
            };
            let next = match (segment.name.as_str(), &hits) {
                ("crate", None) => single(Some(DefId::root(host))),
                ("self", None) => single(Some(self.named_module(module))),
                ("super", _) => {
                    let inner = hits.as_ref().and_then(|hits| hits.first()).unwrap_or(module);
                    single(self.outer(self.named_module(inner)).map(|outer| self.named_module(outer)))
                }
                (_, None) if is_global && !is_old && namespace != Namespace::Type => Rc::default(),
                (name, None) if is_global && !is_old => Rc::new(self.extern_prelude(host, name)),
                (_, None) => {
                    if at + 1 == length && namespace != Namespace::Type {
                        reach = Reach::Lexical;
                    }
                    self.step(start, &segment.name, namespace, reach)
                }
                (_, Some(scopes)) => self.member(scopes, host, &segment.name, namespace),
            };
            if let Some(previous) = hits.filter(|_| next.found.is_empty()) {
                // `f64::max` means the type even where `use std::f64` has brought in the module.
                let primitive =
                    builtin::named(&path.segments[0].name).filter(|_| at == 1 && reach == Reach::Lexical);
                return Resolution {
                    hits: primitive.map_or(previous, |def| Hits::of(def).into()),
                    consumed: at,
                };
            }
            if next.found.is_empty() {
                return Resolution::default();
            }
            self.used_imports.extend(&next.via);
            hits = Some(next);
        }
        let hits = hits.unwrap_or_else(|| Hits::of(DefId::root(host)).into());
        Resolution { hits, consumed: length }
    }

    /// Looks for a name in each alternative of a module or an enum.
    fn member(&mut self, scopes: &Hits, host: UnitId, name: &Name, namespace: Namespace) -> Rc<Hits> {
        let mut all = Hits::default();
        for scope in &scopes.found {
            if self.def(scope.def).scope.is_none() {
                continue;
            }
            let reach = if self.host(scope.def) == host { Reach::Member } else { Reach::PublicMember };
            let hits = self.step(scope.def, name, namespace, reach);
            if scopes.found.len() == 1 {
                return hits;
            }
            all.via.extend(&hits.via);
            hits.found
                .iter()
                .for_each(|found| all.add(Found { cfg: found.cfg.and(&scope.cfg), ..found.clone() }));
        }
        all.into()
    }

    fn step(&mut self, module: DefId, name: &Name, namespace: Namespace, reach: Reach) -> Rc<Hits> {
        let is_nested = self.search.is_running();
        let key = (module, name.clone(), namespace, reach, is_nested);
        if let Some(known) = self.memo.get(&key) {
            return self.recall(known.clone());
        }
        if !is_nested {
            self.search = scope::Search::default();
        }
        let (cuts, mark) = (self.search.cuts, self.mark());
        let (hits, memo) = (Rc::new(self.find(module, name, namespace, reach)), self.close(mark));
        if !is_nested || self.search.cuts == cuts {
            self.memo.insert(key, (Rc::clone(&hits), memo));
        }
        hits
    }

    fn recall(&mut self, (hits, memo): Answer) -> Rc<Hits> {
        self.replay(memo);
        hits
    }

    fn unit(&self, id: UnitId) -> &'w Unit {
        match self.building {
            Some((building, unit)) if building == id => unit,
            _ => self.world.unit(id),
        }
    }

    fn host(&self, def: DefId) -> UnitId {
        self.world.info(def.unit).host
    }
}
