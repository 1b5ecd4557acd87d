//! The types of definitions, worked out from their signatures when first needed.
//!
//! Each thread has its own [`Types`]. What one holds never depends on the order of the questions.

mod describe;
mod diesel;
mod expand;
mod impls;
mod lower;
mod ty;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use self::impls::{Catalog, Header};
pub(crate) use self::ty::{Bound, Ty};
use crate::model::{DefId, DefKind, UnitId, World, builtin};
use crate::resolve::{Memo, Resolver};
use crate::syntax::Name;
use crate::syntax::signature::Type;

const MAX_BOUNDS: usize = 300;

pub(crate) struct Types<'w> {
    pub world: &'w World<'w>,
    pub resolver: Resolver<'w>,
    pub lang: Lang,
    /// With one, a search for impls passes over the members that have none.
    pub catalog: Option<&'w dyn Catalog>,
    /// Walks of bodies note what the operations layer needs.
    pub notes_operations: bool,
    declared: Remembered<Declared>,
    /// A type being worked out has turned out to contain itself.
    is_in_cycle: bool,
    fields: Remembered<Rc<[Ty]>>,
    predicates: Remembered<Rc<[Bound]>>,
    implied: Remembered<Rc<[Bound]>>,
    supertraits: Remembered<Rc<[DefId]>>,
    /// The associated types being looked for among bounds, which may mention them again.
    seeking: Vec<(DefId, Name, Name)>,
    impls: impls::Index,
}

/// Answers, each with the look-ups behind it.
type Remembered<T> = FxHashMap<DefId, (T, Memo)>;

/// Where a type is written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Env {
    pub module: DefId,
    /// The definition whose generic parameters are in scope.
    pub owner: DefId,
}

/// The parts of the standard library that the language itself relies on.
pub(crate) struct Lang {
    pub boxed: DefId,
    pub clone: DefId,
    pub copy: DefId,
    /// `FnOnce`, `FnMut` and `Fn`, then their `Async` forms.
    pub fn_traits: [DefId; 6],
    pub fn_output: DefId,
    pub deref_target: DefId,
    pub future_output: DefId,
    pub option: DefId,
    pub result: DefId,
}

#[derive(Clone)]
enum Declared {
    Known(Ty),
    /// It is being worked out, or it contains itself.
    Cyclic,
}

impl<'w> Types<'w> {
    pub fn new(world: &'w World<'w>) -> Self {
        let mut resolver = Resolver::new(world);
        let mut item = |module, name| resolver.std_item(&[module, name]).unwrap_or(builtin::OUTSIDE);
        let assoc = |of, name| {
            world.children(of).find(|(_, def)| def.name == name).map_or(builtin::OUTSIDE, |(id, _)| id)
        };
        let lang = Lang {
            boxed: item("boxed", "Box"),
            clone: item("clone", "Clone"),
            copy: item("marker", "Copy"),
            fn_traits: ["FnOnce", "FnMut", "Fn", "AsyncFnOnce", "AsyncFnMut", "AsyncFn"]
                .map(|name| item("ops", name)),
            fn_output: assoc(item("ops", "FnOnce"), "Output"),
            deref_target: assoc(item("ops", "Deref"), "Target"),
            future_output: assoc(item("future", "Future"), "Output"),
            option: item("option", "Option"),
            result: item("result", "Result"),
        };
        Self {
            world,
            resolver,
            lang,
            catalog: None,
            notes_operations: false,
            declared: FxHashMap::default(),
            is_in_cycle: false,
            fields: FxHashMap::default(),
            predicates: FxHashMap::default(),
            implied: FxHashMap::default(),
            supertraits: FxHashMap::default(),
            seeking: Vec::new(),
            impls: impls::Index::default(),
        }
    }

    /// Frees all that is remembered of the units that can change, and keeps what is of dependencies.
    pub fn forget_what_can_change(&mut self) {
        let is_fixed = |unit: UnitId| !self.world.info(unit).can_change;
        self.declared.retain(|def, _| is_fixed(def.unit));
        self.fields.retain(|def, _| is_fixed(def.unit));
        self.predicates.retain(|def, _| is_fixed(def.unit));
        self.implied.retain(|def, _| is_fixed(def.unit));
        self.supertraits.retain(|def, _| is_fixed(def.unit));
        self.impls.retain(is_fixed);
        self.resolver.forget_what_can_change();
    }

    pub fn env(&self, owner: DefId) -> Env {
        Env { module: self.world.module(owner), owner }
    }

    /// A type of the standard library, by its path below the crate's root.
    pub fn std_type(&mut self, path: &[&str], args: impl IntoIterator<Item = Ty>) -> Ty {
        self.resolver.std_item(path).map_or(Ty::Unknown, |def| Ty::app(def, args))
    }

    /// `impl Future<Output = …>`.
    pub fn future(&self, output: Ty) -> Ty {
        let (assoc, args) = (self.lang.future_output, Rc::<[Ty]>::from([Ty::Unknown]));
        let bounds = [
            Bound { def: self.world.parent(assoc), args: Rc::clone(&args), value: None },
            Bound { def: assoc, args, value: Some(output) },
        ];
        Ty::Bounded { bounds: bounds.into(), is_dyn: false }
    }

    /// The impl, trait or enum whose generic parameters a definition shares.
    pub fn generic_parent(&self, id: DefId) -> Option<DefId> {
        let parent = self.world.parent(id);
        matches!(self.world.def(parent).kind, DefKind::Impl | DefKind::Trait | DefKind::Enum)
            .then_some(parent)
    }

    /// How many generic parameters come before a definition's own: its parent's, or a trait's `Self`.
    pub fn inherited_count(&self, id: DefId) -> usize {
        let own_self = usize::from(self.world.def(id).kind == DefKind::Trait);
        self.generic_parent(id).map_or(own_self, |parent| self.generic_count(parent))
    }

    pub fn generic_count(&self, id: DefId) -> usize {
        self.inherited_count(id) + self.world.def(id).signature.generics.len()
    }

    /// A definition's own parameters as its arguments.
    pub fn identity(&self, id: DefId) -> Rc<[Ty]> {
        (0..self.generic_count(id) as u32).map(Ty::Param).collect()
    }

    /// The type of a function or a constant, what an alias stands for, or an impl's `Self`.
    pub fn type_of(&mut self, id: DefId) -> Ty {
        if let Some((declared, memo)) = self.declared.get(&id) {
            self.resolver.replay(*memo);
            self.is_in_cycle |= matches!(declared, Declared::Cyclic);
            return if let Declared::Known(ty) = declared { ty.clone() } else { Ty::Unknown };
        }
        let memo =
            if self.world.info(id.unit).can_change { self.resolver.reserve() } else { Memo::default() };
        let mark = self.resolver.mark();
        self.declared.insert(id, (Declared::Cyclic, memo));
        let (def, env) = (self.world.def(id), self.env(id));
        let was_in_cycle = std::mem::take(&mut self.is_in_cycle);
        let seeking = std::mem::take(&mut self.seeking);
        let mut ty = def.signature.output.as_ref().map_or(Ty::Unknown, |written| self.lower(env, written));
        if def.kind == DefKind::Fn {
            let result = if def.signature.is_async { self.future(ty) } else { ty };
            ty = Ty::app(builtin::FUNCTION, self.inputs(id).iter().cloned().chain([result]));
        }
        let ty = if self.is_in_cycle && def.kind != DefKind::Fn { None } else { Some(ty.bounded_in_size()) };
        self.resolver.close_into(memo, mark);
        self.declared.insert(id, (ty.clone().map_or(Declared::Cyclic, Declared::Known), memo));
        (self.is_in_cycle, self.seeking) = (self.is_in_cycle || was_in_cycle, seeking);
        ty.unwrap_or_default()
    }

    /// The types of its fields or parameters.
    pub fn inputs(&mut self, id: DefId) -> Rc<[Ty]> {
        self.remembered(
            |types| &mut types.fields,
            id,
            |types| {
                let env = types.env(id);
                types.world.def(id).signature.inputs.iter().map(|input| types.lower(env, &input.ty)).collect()
            },
        )
    }

    /// What a definition's own generics and `where` clause demand.
    pub fn predicates(&mut self, id: DefId) -> Rc<[Bound]> {
        self.remembered(
            |types| &mut types.predicates,
            id,
            |types| {
                let (env, mut bounds) = (types.env(id), Vec::new());
                for (subject, paths) in &types.world.def(id).signature.predicates {
                    let subject = types.lower(env, subject);
                    paths.iter().for_each(|path| types.lower_bound(env, &subject, path, &mut bounds));
                }
                bounds.retain(|bound| types.is_checked(id, bound));
                bounds.into()
            },
        )
    }

    /// All that code in a definition may take for granted.
    pub fn assumptions(&mut self, id: DefId) -> Vec<Bound> {
        let mut bounds = self.predicates(id).to_vec();
        if let Some(parent) = self.generic_parent(id) {
            bounds.extend_from_slice(&self.predicates(parent));
            if self.world.def(parent).kind == DefKind::Trait {
                bounds.push(Bound { def: parent, args: self.identity(parent), value: None });
            }
        }
        self.elaborate(bounds)
    }

    /// The bounds, and all that follow from them by supertraits.
    pub fn elaborate(&mut self, mut bounds: Vec<Bound>) -> Vec<Bound> {
        let mut next = 0;
        while let Some(bound) = bounds.get(next).filter(|_| bounds.len() < MAX_BOUNDS).cloned() {
            next += 1;
            for implied in self.implied_by(bound.def).iter().filter(|_| bound.value.is_none()) {
                let implied = implied.map(&mut |ty| ty.subst(&bound.args).bounded_in_size());
                if !bounds.contains(&implied) {
                    bounds.push(implied);
                }
            }
        }
        bounds
    }

    /// A trait's supertraits, or an associated type's bounds, in terms of the trait's parameters.
    pub fn implied_by(&mut self, id: DefId) -> Rc<[Bound]> {
        self.remembered(|types| &mut types.implied, id, |types| {
        let (def, env, mut bounds) = (types.world.def(id), types.env(id), Vec::new());
        let subject = match types.generic_parent(id) {
            Some(parent) => Ty::Assoc(id, types.identity(parent)),
            None => Ty::Param(0),
        };
        let is_self =
            |ty: &Type| matches!(ty, Type::Path(path) if path.as_name().is_some_and(|it| it.name == "Self"));
        let on_self =
            def.signature.predicates.iter().filter(|(ty, _)| def.kind == DefKind::Trait && is_self(ty));
        for path in def.signature.paths.iter().chain(on_self.flat_map(|(_, paths)| paths)) {
            types.lower_bound(env, &subject, path, &mut bounds);
        }
         bounds.into() })
    }

    /// The item of this name in an impl or a trait.
    pub fn child(&self, of: DefId, name: &str, is_type: bool) -> Option<DefId> {
        let mut children = self.world.children(of);
        children
            .find(|(_, def)| def.name == name && (def.kind == DefKind::Alias) == is_type)
            .map(|(id, _)| id)
    }

    /// The answer in `table`, which `work` gives if it is not there yet.
    fn remembered<T: Clone>(
        &mut self,
        table: fn(&mut Self) -> &mut Remembered<T>,
        id: DefId,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if let Some((known, memo)) = table(self).get(&id).cloned() {
            self.resolver.replay(memo);
            return known;
        }
        let mark = self.resolver.mark();
        let (answer, memo) = (work(self), self.resolver.close(mark));
        table(self).insert(id, (answer.clone(), memo));
        answer
    }
}
