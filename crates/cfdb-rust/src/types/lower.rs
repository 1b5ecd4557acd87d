//! From types as written to types as meant.

use std::rc::Rc;

use super::{Bound, Env, Ty, Types};
use crate::model::{DefId, DefKind, builtin};
use crate::resolve::Namespace;
use crate::syntax::Name;
use crate::syntax::signature::{Anchor, Path, Segment, Type};

/// Traits that nearly every type has, and that no inference depends on.
const MARKERS: [&str; 11] = [
    "Send",
    "Sync",
    "Sized",
    "Unpin",
    "UnwindSafe",
    "RefUnwindSafe",
    "Tuple",
    "Destruct",
    "PointeeSized",
    "MetaSized",
    "Freeze",
];
const MAX_SUPERTRAITS: usize = 100;

impl Types<'_> {
    pub fn lower(&mut self, env: Env, written: &Type) -> Ty {
        let mut all = |def, types: &[Type]| Ty::app(def, types.iter().map(|ty| self.lower(env, ty)));
        let one = std::slice::from_ref;
        match written {
            Type::Infer | Type::Const { .. } => Ty::Unknown,
            Type::Macro { path, input } => {
                self.expand_type(env, path, *input).map_or(Ty::Unknown, |ty| self.lower(env, &ty))
            }
            Type::Never => Ty::never(),
            Type::Ref { is_mut, to } => all(if *is_mut { builtin::REF_MUT } else { builtin::REF }, one(to)),
            Type::Pointer { is_mut, to } => {
                all(if *is_mut { builtin::PTR_MUT } else { builtin::PTR }, one(to))
            }
            Type::Slice(element) => all(builtin::SLICE, one(element)),
            Type::Array(parts) => all(builtin::ARRAY, one(&parts.0)),
            Type::Tuple(types) => all(builtin::TUPLE, types),
            Type::Function(types) => all(builtin::FUNCTION, types),
            Type::Path(path) => self.lower_path(env, path, path.segments.len(), false),
            Type::Dyn(paths) | Type::Impl(paths) => self.bounded(env, paths, matches!(written, Type::Dyn(_))),
        }
    }

    /// The type that the first `length` segments name. In an expression, arguments that are left
    /// out are unknown, and do not take their defaults.
    pub fn lower_path(&mut self, env: Env, path: &Path, length: usize, in_expression: bool) -> Ty {
        let first = path.segments.first().filter(|_| matches!(path.anchor, Anchor::Relative));
        let (mut ty, consumed) =
            match (&path.anchor, first.and_then(|first| self.parameter(env, &first.name))) {
                (Anchor::Type(parts), _) => {
                    let subject = self.lower(env, &parts.0);
                    match (&parts.1, path.segments[..length].first()) {
                        (Some(as_trait), Some(assoc)) => {
                            let bound =
                                self.trait_ref(env, &subject, as_trait, as_trait.segments.len(), false);
                            (
                                bound
                                    .and_then(|bound| self.assoc_of(&bound, &assoc.name))
                                    .unwrap_or_default(),
                                1,
                            )
                        }
                        _ => (subject, 0),
                    }
                }
                (_, Some(parameter)) => match path.segments[..length].get(1) {
                    Some(assoc) => {
                        (self.assoc_of_parameter(env, &parameter, &path.segments[0].name, &assoc.name), 2)
                    }
                    None => (parameter, 1),
                },
                _ => {
                    let resolution = self.resolver.prefix(env.module, path, length);
                    let cfg = &self.world.def(env.owner).cfg;
                    let found = resolution
                        .hits
                        .found
                        .iter()
                        .find(|found| !found.cfg.excludes(cfg))
                        .map(|found| found.def);
                    let Some(def) = found.or(resolution.hits.first()).filter(|_| resolution.consumed > 0)
                    else {
                        return Ty::Unknown;
                    };
                    let segment = &path.segments[resolution.consumed - 1];
                    let ty = match self.world.def(def).kind {
                        DefKind::Trait if length == path.segments.len() => {
                            self.bounded(env, std::slice::from_ref(path), true)
                        }
                        DefKind::Module => builtin::named(&segment.name).map_or(Ty::Unknown, Ty::plain),
                        _ => self.named_type(env, def, segment, in_expression),
                    };
                    (ty, resolution.consumed)
                }
            };
        for segment in &path.segments[consumed.min(length)..length] {
            ty = self.assoc_of_assoc(&ty, &segment.name).unwrap_or_default();
        }
        ty
    }

    /// A struct, enum, union, primitive or alias, with the arguments on `segment`.
    pub fn named_type(&mut self, env: Env, def: DefId, segment: &Segment, in_expression: bool) -> Ty {
        let args = self.arguments(env, def, Vec::new(), segment, in_expression);
        match self.world.def(def) {
            alias if alias.kind == DefKind::Alias => self.type_of(def).subst(&args).bounded_in_size(),
            def_data if def_data.is_type() => Ty::App(def, args),
            _ => Ty::Unknown,
        }
    }

    /// `Self` or a generic parameter.
    pub fn parameter(&mut self, env: Env, name: &str) -> Option<Ty> {
        for owner in [Some(env.owner), self.generic_parent(env.owner)].into_iter().flatten() {
            let def = self.world.def(owner);
            if let Some(at) = def.signature.generics.iter().position(|param| param.name == name) {
                return Some(Ty::Param((self.inherited_count(owner) + at) as u32));
            }
            match def.kind {
                _ if name != "Self" => {}
                DefKind::Trait => return Some(Ty::Param(0)),
                DefKind::Impl => return Some(self.type_of(owner)),
                _ if def.is_type() => return Some(Ty::App(owner, self.identity(owner))),
                _ => {}
            }
        }
        (name == "Self").then_some(Ty::Unknown)
    }

    /// `inherited`, followed by an argument for each of the definition's own parameters.
    pub fn arguments(
        &mut self,
        env: Env,
        def: DefId,
        inherited: Vec<Ty>,
        segment: &Segment,
        in_expression: bool,
    ) -> Rc<[Ty]> {
        let mut args = inherited;
        for (at, param) in self.world.def(def).signature.generics.iter().enumerate() {
            let default = param.default.as_ref().filter(|_| !(in_expression && segment.arguments.is_empty()));
            let arg = match (segment.arguments.get(at), default) {
                _ if param.const_type.is_some() => Ty::Unknown,
                (Some(written), _) => self.lower(env, written),
                (None, Some(default)) => self
                    .guarded(def, &param.name, "", |types| types.lower(types.env(def), default))
                    .subst(&args),
                (None, None) => Ty::Unknown,
            };
            args.push(arg);
        }
        args.into()
    }

    /// The trait that the first `length` segments of a path name, as a bound on `subject`.
    pub fn trait_ref(
        &mut self,
        env: Env,
        subject: &Ty,
        path: &Path,
        length: usize,
        in_expression: bool,
    ) -> Option<Bound> {
        let def = self.trait_named(env.module, path, length)?;
        let args = self.arguments(env, def, vec![subject.clone()], &path.segments[length - 1], in_expression);
        Some(Bound { def, args, value: None })
    }

    pub fn trait_named(&mut self, module: DefId, path: &Path, length: usize) -> Option<DefId> {
        let resolution = self.resolver.prefix(module, path, length);
        resolution
            .hits
            .first()
            .filter(|&def| resolution.consumed == length && self.world.def(def).kind == DefKind::Trait)
    }

    /// Adds the bound that a path spells, and one for each `Name = Type` in it.
    pub(super) fn lower_bound(&mut self, env: Env, subject: &Ty, path: &Path, bounds: &mut Vec<Bound>) {
        let Some(bound) = self.trait_ref(env, subject, path, path.segments.len(), false) else { return };
        if self.world.is_std(bound.def) && MARKERS.contains(&&*self.world.def(bound.def).name) {
            return;
        }
        bounds.push(bound.clone());
        for (name, value) in path.segments.last().iter().flat_map(|last| &last.bindings) {
            if let Some(Ty::Assoc(def, args)) = self.assoc_of(&bound, name) {
                bounds.push(Bound { def, args, value: Some(self.lower(env, value)) });
            }
        }
    }

    fn bounded(&mut self, env: Env, paths: &[Path], is_dyn: bool) -> Ty {
        let mut bounds = Vec::new();
        paths.iter().for_each(|path| self.lower_bound(env, &Ty::Unknown, path, &mut bounds));
        if bounds.is_empty() { Ty::Unknown } else { Ty::Bounded { bounds: bounds.into(), is_dyn } }
    }

    /// `T::Name`, by the bounds that are written on `T`.
    fn assoc_of_parameter(&mut self, env: Env, subject: &Ty, parameter: &Name, name: &Name) -> Ty {
        for owner in [Some(env.owner), self.generic_parent(env.owner)].into_iter().flatten() {
            let def = self.world.def(owner);
            if parameter == "Self" && def.kind == DefKind::Trait {
                let own = Bound { def: owner, args: self.identity(owner), value: None };
                if let Some(found) = self.assoc_of(&own, name) {
                    return found;
                }
            }
            let is_subject = |ty: &Type| matches!(ty, Type::Path(path) if path.as_name().is_some_and(|it| it.name == *parameter));
            let written =
                def.signature.predicates.iter().filter(|(ty, _)| is_subject(ty)).flat_map(|(_, paths)| paths);
            let implemented =
                def.signature.paths.iter().filter(|_| parameter == "Self" && def.kind == DefKind::Impl);
            for path in implemented.chain(written) {
                let named = self.trait_named(env.module, path, path.segments.len());
                if named.is_some_and(|def| self.declaring(def, name).is_some()) {
                    return self.guarded(owner, parameter, name, |types| {
                        let bound =
                            types.trait_ref(Env { owner, ..env }, subject, path, path.segments.len(), false);
                        bound.and_then(|bound| types.assoc_of(&bound, name)).unwrap_or_default()
                    });
                }
            }
        }
        Ty::Unknown
    }

    /// `Self::Iter::Item`, by the bounds that the first associated type is declared with.
    fn assoc_of_assoc(&mut self, subject: &Ty, name: &Name) -> Option<Ty> {
        let Ty::Assoc(def, args) = subject else { return None };
        let env = self.env(*def);
        let paths = self.world.def(*def).signature.paths.iter();
        let plain = paths
            .filter_map(|path| self.trait_named(env.module, path, path.segments.len()))
            .collect::<Vec<_>>();
        let assoc = plain.into_iter().find_map(|bound| self.declaring(bound, name))?;
        let mut own = vec![Ty::Assoc(*def, Rc::clone(args))];
        own.resize(self.inherited_count(assoc), Ty::Unknown);
        Some(Ty::Assoc(assoc, own.into()))
    }

    /// The associated type of this name in a bound's trait or its supertraits.
    fn assoc_of(&mut self, bound: &Bound, name: &Name) -> Option<Ty> {
        let assoc = self.declaring(bound.def, name)?;
        let (owner, mut bound) = (self.world.parent(assoc), bound.clone());
        for _ in 0..MAX_SUPERTRAITS {
            if bound.def == owner {
                return Some(Ty::Assoc(assoc, bound.args));
            }
            let env = self.env(bound.def);
            let path = self.world.def(bound.def).signature.paths.iter().find(|path| {
                let named = self.trait_named(env.module, path, path.segments.len());
                named.is_some_and(|def| self.family(def).contains(&owner))
            })?;
            let parent = self.guarded(bound.def, "", name, |types| {
                types.trait_ref(env, &Ty::Param(0), path, path.segments.len(), false)
            });
            bound = parent?.map(&mut |ty| ty.subst(&bound.args).bounded_in_size());
        }
        None
    }

    fn declaring(&mut self, of: DefId, name: &str) -> Option<DefId> {
        self.child(of, name, true)
            .or_else(|| self.family(of).iter().find_map(|&def| self.child(def, name, true)))
    }

    /// A trait and all its supertraits, without their arguments.
    fn family(&mut self, id: DefId) -> Rc<[DefId]> {
        self.remembered(
            |types| &mut types.supertraits,
            id,
            |types| {
                let (mut family, mut next) = (vec![id], 0);
                while let Some(&def) = family.get(next).filter(|_| next < MAX_SUPERTRAITS) {
                    next += 1;
                    for path in &types.world.def(def).signature.paths {
                        let parent = types.trait_named(types.world.module(def), path, path.segments.len());
                        family.extend(parent.filter(|parent| !family.contains(parent)));
                    }
                }
                family.into()
            },
        )
    }

    /// Runs `work`, unless the same question is already being answered further up.
    fn guarded<T: Default>(
        &mut self,
        def: DefId,
        subject: &str,
        name: &str,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let key = (def, Name::new(subject), Name::new(name));
        if self.seeking.contains(&key) || self.seeking.len() > 8 {
            return T::default();
        }
        self.seeking.push(key);
        let result = work(self);
        self.seeking.pop();
        result
    }

    /// The trait that an impl implements. A derive is often imported from a crate of macros, such as
    /// `serde_derive`, whose trait is at the root of the crate that it is named after.
    pub fn implemented_trait(&mut self, id: DefId) -> Option<DefId> {
        let (def, module) = (self.world.def(id), self.world.module(id));
        let path = def.signature.paths.first()?;
        self.trait_named(module, path, path.segments.len()).or_else(|| {
            let derive = def
                .derive
                .as_ref()
                .and_then(|_| self.resolver.path(module, path, Namespace::Macro).hits.first())?;
            let (home, _) = self.world.info(derive.unit).name.rsplit_once('_')?;
            self.trait_named(module, &Path::of(Anchor::Global, &[home, path.name()]), 2)
        })
    }
}
