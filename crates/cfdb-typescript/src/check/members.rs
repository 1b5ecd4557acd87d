//! The members and the elements of types.

use std::rc::Rc;

use smol_str::format_smolstr;

use super::Checker;
use super::names::{Entity, Found};
use super::ty::{Env, THIS, Type};
use crate::program::{At, FileId, PRELUDE};
use crate::standard::{Extern, GLOBAL};
use crate::summary::{DeclId, DeclKind, Export, ExprId, Receiver, ShapeId, SpaceKind, Tables};

impl Checker<'_> {
    /// The declarations of a type's member.
    pub fn member(&mut self, ty: &Type, name: &str) -> Found {
        self.guarded(|this| this.member_on(ty, name, ty))
    }

    /// The members of this name that a class or an interface overrides or implements, nearest first.
    pub fn overridden(&mut self, decl: At<DeclId>, name: &str, is_static: bool) -> Vec<At<DeclId>> {
        let mut found = Vec::new();
        let (mut seen, mut at) = (vec![decl], 0);
        while let Some(&next) = seen.get(at) {
            at += 1;
            let implemented = self.program[next]
                .shape
                .into_iter()
                .flat_map(|shape| &self.program[next.file.at(shape)].implements);
            let mut bases = self.bases(next);
            bases.extend(implemented.map(|&ty| self.written(next.file.at(ty))));
            for base in bases.iter().flat_map(Type::parts) {
                let shape = match base {
                    Type::Instance(base, _) if !seen.contains(base) => {
                        seen.push(*base);
                        self.program[*base].shape.map(|shape| base.file.at(shape))
                    }
                    Type::Shape(shape, _) => Some(*shape),
                    _ => None,
                };
                found.extend(shape.into_iter().flat_map(|shape| self.own_members(shape, name, is_static)));
            }
        }
        found.retain(|member| !self.program.is_installed(member.file));
        found
    }

    /// The path by which a declaration of the prelude is known.
    pub fn extern_of(&self, decl: At<DeclId>) -> Extern {
        let prelude = self.program.prelude();
        let parents = std::iter::successors(Some(decl.id), |&decl| Some(prelude[decl].parent));
        let mut chain: Vec<DeclId> = parents.take_while(|&decl| decl != DeclId::TOP_LEVEL).collect();
        chain.reverse();
        let declares = |exports: &[(_, Export)]| {
            exports.iter().any(|(_, export)| Some(*export) == chain.first().copied().map(Export::Decl))
        };
        let names: Vec<&str> = chain.iter().map(|&decl| prelude[decl].name.as_str()).collect();
        let mut path = Extern::global(&names.join("."));
        if let Some(SpaceKind::Ambient(package)) =
            prelude.spaces.iter().find(|space| declares(&space.exports)).map(|space| &space.kind)
        {
            path.package = package.clone();
        }
        path
    }

    /// The types that a class or an interface extends, in terms of its own type parameters.
    pub(super) fn bases(&mut self, decl: At<DeclId>) -> Vec<Type> {
        let program = self.program;
        let Some(shape) = program[decl].shape.map(|shape| &program[decl.file.at(shape)]) else {
            return Vec::new();
        };
        let mut bases: Vec<Type> = shape.extends.iter().map(|&ty| self.written(decl.file.at(ty))).collect();
        if let Some((base, args)) = &shape.base {
            let constructor = self.type_of(decl.file.at(*base));
            let args: Vec<Type> = args.iter().map(|&arg| self.written(decl.file.at(arg))).collect();
            bases.push(self.constructed(&constructor, &args));
        }
        bases
    }

    /// What the class around a `super` extends.
    pub(super) fn base_of(&self, file: FileId, receiver: Receiver) -> Option<At<ExprId>> {
        let (Receiver::Instance(class) | Receiver::Static(class)) = receiver else { return None };
        let shape = self.program[file.at(class)].shape?;
        self.program[file.at(shape)].base.as_ref().map(|(base, _)| file.at(*base))
    }

    /// Binds a declaration's type parameters to arguments, or to their defaults.
    pub(super) fn bindings(&mut self, decl: At<DeclId>, args: &[Type]) -> Vec<(At<DeclId>, Type)> {
        let mut bindings = Vec::new();
        for (at, &param) in self.program[decl].type_params.iter().enumerate() {
            let param = decl.file.at(param);
            let ty = args.get(at).cloned().unwrap_or_else(|| {
                let default = self.default_of(param);
                self.substitute(&default, &Env::of(bindings.clone()))
            });
            bindings.push((param, ty));
        }
        bindings
    }

    /// What a type parameter is when nothing says.
    pub(super) fn default_of(&mut self, param: At<DeclId>) -> Type {
        match self.program[param].kind {
            DeclKind::TypeParam { default: Some(default) } => self.written(param.file.at(default)),
            _ => self.annotated(param).unwrap_or_default(),
        }
    }

    /// A class or an interface with its own type parameters as the arguments.
    pub(super) fn own_instance(&self, decl: At<DeclId>) -> Type {
        let params = self.program[decl].type_params.iter().map(|&param| Type::Param(decl.file.at(param)));
        Type::Instance(decl, params.collect())
    }

    /// A type with what is generic in it replaced by its constraint.
    pub(super) fn apparent(&mut self, ty: &Type) -> Type {
        self.guarded(|this| {
            let next = match ty {
                Type::Param(param) => this.annotated(*param).unwrap_or_default(),
                Type::This(decl) => this.own_instance(*decl),
                Type::Computed(computed, env) => {
                    return this.branch(*computed, env).unwrap_or_else(|| ty.clone());
                }
                Type::Deferred(operator, operands) => {
                    let operands: Vec<Type> = operands.iter().map(|operand| this.apparent(operand)).collect();
                    this.force(*operator, &operands[0], operands.get(1))
                }
                Type::Join(parts)
                    if ty.is_generic()
                        || parts.iter().any(|part| matches!(part, Type::This(_) | Type::Computed(..))) =>
                {
                    return Type::join(parts.iter().map(|part| this.apparent(part)));
                }
                _ => return ty.clone(),
            };
            this.apparent(&next)
        })
    }

    /// An instance of a class or an interface of the prelude that has one type parameter.
    pub(super) fn builtin(&self, name: &str, arg: Type) -> Type {
        self.builtin_decl(name).map_or(Type::Unknown, |decl| Type::Instance(decl, Rc::new([arg])))
    }

    /// The type of an element at a position, or of any element.
    pub(super) fn element(&mut self, ty: &Type, position: Option<u32>) -> Type {
        self.guarded(|this| {
            let ty = this.apparent(ty);
            Type::join(ty.parts().iter().map(|part| match (part, position) {
                (Type::Tuple(elements), Some(at)) => {
                    elements.get(at as usize).or(elements.last()).cloned().unwrap_or_default()
                }
                (Type::Tuple(elements), None) => Type::join(elements.iter().cloned()),
                (Type::Instance(decl, args), _) if decl.file == PRELUDE => {
                    match this.program[*decl].name.as_str() {
                        "Map" => Type::Tuple(args.clone()),
                        "Array" | "Set" | "Iterable" | "Iterator" => {
                            args.first().cloned().unwrap_or_default()
                        }
                        _ => Type::Unknown,
                    }
                }
                (Type::Instance(decl, args), _) => {
                    this.inherited(*decl, args, |this, base| this.element(base, position))
                }
                _ => Type::Unknown,
            }))
        })
    }

    /// The type of `value[index]`.
    pub(super) fn indexed(&mut self, ty: &Type, index: &Type) -> Type {
        Type::join(index.parts().iter().map(|index| {
            let position = match index {
                Type::Text(key) => key.parse().ok(),
                _ => None,
            };
            if let Type::Text(key) = index {
                let found = self.member(ty, key);
                if position.is_none() && !found.hits.is_empty() {
                    return self.value_type(&found);
                }
            }
            Type::join([self.element(ty, position), self.index_signature(ty)])
        }))
    }

    /// The type that an index signature gives to every member.
    pub(super) fn index_signature(&mut self, ty: &Type) -> Type {
        self.guarded(|this| {
            let ty = this.apparent(ty);
            Type::join(ty.parts().iter().map(|part| {
                let (shape, env) = match part {
                    Type::Shape(shape, env) => (*shape, env.clone()),
                    Type::Instance(decl, args) => {
                        let shape = this.program[*decl].shape.map(|shape| decl.file.at(shape));
                        match shape.filter(|&shape| this.program[shape].index.is_some()) {
                            Some(shape) => (shape, Env::of(this.bindings(*decl, args))),
                            None => return this.inherited(*decl, args, Self::index_signature),
                        }
                    }
                    Type::Computed(mapped, env) => return this.mapped_value(*mapped, env, Type::Unknown),
                    _ => return Type::Unknown,
                };
                let index =
                    this.program[shape].index.map(|ty| this.written(shape.file.at(ty))).unwrap_or_default();
                this.substitute(&index, &env)
            }))
        })
    }

    /// Runs `search` unless this type is already being searched.
    pub(super) fn searching<T: Default>(
        &mut self,
        decl: At<DeclId>,
        search: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.searching.contains(&decl) {
            return T::default();
        }
        self.searching.push(decl);
        let result = self.guarded(search);
        self.searching.pop();
        result
    }

    fn inherited(&mut self, decl: At<DeclId>, args: &[Type], get: impl Fn(&mut Self, &Type) -> Type) -> Type {
        self.searching(decl, |this| {
            let env = Env::of(this.bindings(decl, args));
            Type::join(this.bases(decl).iter().map(|base| {
                let base = this.substitute(base, &env);
                get(this, &base)
            }))
        })
    }

    pub(super) fn builtin_decl(&self, name: &str) -> Option<At<DeclId>> {
        let first = self.program.prelude().globals(name).next()?;
        if let Export::Decl(decl) = first { Some(PRELUDE.at(decl)) } else { None }
    }

    /// The member of `ty`, for a value whose whole type is `receiver`.
    fn member_on(&mut self, ty: &Type, name: &str, receiver: &Type) -> Found {
        let (program, none) = (self.program, Env::default());
        let of_global = |path: &str| extern_hit(&Extern::global(path), name);
        match ty {
            Type::Unknown | Type::Made(..) => Found::default(),
            Type::Text(_) => self.member_on(&Type::Primitive("string".into()), name, receiver),
            Type::Primitive(primitive) => match primitive.as_str() {
                "string" => self.member_on(&self.builtin("String", Type::Unknown), name, receiver),
                "number" => of_global("Number"),
                _ => Found::default(),
            },
            Type::Function(..) if matches!(name, "call" | "apply" | "bind") => of_global("Function"),
            Type::Function(..) => Found::default(),
            Type::Tuple(elements) => {
                self.member_on(&self.builtin("Array", Type::join(elements.iter().cloned())), name, receiver)
            }
            Type::Space(space) => self.exported(*space, name),
            Type::Unread(module) => Found::missing(format_smolstr!("{module}:{name}")),
            Type::Computed(computed, env) => self.computed_member(*computed, env, name),
            Type::Extern(outer, None) if outer.holds_text() => {
                self.member_on(&Type::Primitive("string".into()), name, receiver)
            }
            Type::Extern(outer, None) => self.extern_member(outer, name),
            Type::Extern(outer, Some(args)) => {
                let added = self.augmentation(outer, args, name);
                if !added.hits.is_empty() && !outer.is_global_object() {
                    return added;
                }
                // A package's `Wrapper<T>` may have the members of `T`.
                let may_wrap = !outer.is_known() && args.iter().any(|arg| self.may_have(arg, name));
                self.extern_member(
                    &Extern { is_supposed: outer.is_supposed || may_wrap, ..outer.instance() },
                    name,
                )
            }
            Type::Param(_) | Type::This(_) | Type::Deferred(..) => {
                let ty = self.apparent(ty);
                self.member_on(&ty, name, receiver)
            }
            Type::Join(parts) => {
                let mut found = Found::default();
                let mut of_values = Found::default();
                for part in parts.iter().filter(|part| !part.is_declared_path()) {
                    let is_value =
                        matches!(part, Type::Extern(path, None) if path.package == GLOBAL || path.is_module);
                    (if is_value { &mut of_values } else { &mut found })
                        .add(self.member_on(part, name, receiver));
                }
                let mut found = self.narrow(found);
                found.add(of_values);
                for path in parts.iter().filter(|part| part.is_declared_path()) {
                    self.add_member_by_path(&mut found, path, name);
                }
                found
            }
            Type::Instance(decl, args) => {
                self.searching(*decl, |this| this.instance_member(*decl, args, name, receiver))
            }
            Type::Static(decl) if name == "prototype" && program[*decl].kind == DeclKind::Class => {
                Found::default()
            }
            Type::Static(decl) => self.searching(*decl, |this| {
                let shape = program[*decl].shape.map(|shape| decl.file.at(shape));
                let own =
                    hits(shape.into_iter().flat_map(|shape| this.own_members(shape, name, true)), &none);
                match this.base_of(decl.file, Receiver::Static(decl.id)) {
                    _ if !own.hits.is_empty() => own,
                    _ if decl.file == PRELUDE => extern_hit(&this.extern_of(*decl), name),
                    Some(base) => {
                        let base = this.type_of(base);
                        this.member_on(&base, name, receiver)
                    }
                    None => own,
                }
            }),
            Type::Shape(shape, env) => {
                let mut found = hits(self.own_members(*shape, name, false), env);
                for &spread in program[*shape].spreads.iter().rev() {
                    if found.hits.is_empty() {
                        let spread = self.type_of(shape.file.at(spread));
                        let spread = self.substitute(&spread, env);
                        found = self.guarded(|this| this.member_on(&spread, name, receiver));
                    }
                }
                found
            }
        }
    }

    fn instance_member(&mut self, decl: At<DeclId>, args: &[Type], name: &str, receiver: &Type) -> Found {
        let program = self.program;
        let additions = program.additions(decl);
        let is_installed = program.is_installed(decl.file);
        if is_installed {
            let owner = self.declared_path(decl.file.at(program[decl].parent), &program[decl].name);
            let added = self.augmentation(&owner, args, name);
            if !added.hits.is_empty() {
                return added;
            }
        }
        let mut inherited = Found::default();
        for part in std::iter::once(decl).chain(additions) {
            let shape = program[part].shape.map(|shape| part.file.at(shape));
            let own: Vec<_> =
                shape.into_iter().flat_map(|shape| self.own_members(shape, name, false)).collect();
            let mut bindings = self.bindings(part, args);
            if !own.is_empty() {
                bindings.push((THIS, receiver.clone()));
                return hits(own.into_iter(), &Env::of(bindings));
            }
            let env = Env::of(bindings);
            for base in self.bases(part) {
                if inherited.entities().all(|entity| matches!(entity, Entity::Extern(_))) {
                    let base = self.substitute(&base, &env);
                    inherited.add(self.member_on(&base, name, receiver));
                }
            }
        }
        if decl.file != PRELUDE {
            // A rule may name an inherited member after any class that has it.
            let is_outside = |entity: &Entity| match entity {
                Entity::Extern(path) => path.is_known(),
                entity => self.is_installed(entity),
            };
            if is_installed && inherited.entities().any(is_outside) {
                inherited.names.push(self.declared_path(decl, name));
            }
            return self.narrow(inherited);
        }
        let path = self.extern_of(decl);
        Some(self.augmentation(&path, args, name))
            .filter(|it| !it.hits.is_empty())
            .unwrap_or_else(|| extern_hit(&path, name))
    }

    fn may_have(&mut self, ty: &Type, name: &str) -> bool {
        let is_open = |part: &Type| {
            matches!(part, Type::Unknown | Type::Made(..) | Type::Param(_) | Type::Deferred(..))
        };
        ty.parts().iter().any(is_open) || !self.member(ty, name).hits.is_empty()
    }

    /// A package's type may have any member, so it counts only where nothing else can be meant, or
    /// beside a method, which the classes of a union may well share.
    fn narrow(&self, mut found: Found) -> Found {
        let is_method = |entity: &Entity| matches!(entity, Entity::Decl(decl) if self.program.is_own(decl.file) && self.program[*decl].kind == DeclKind::Method);
        if found.hits.len() > 1 {
            let has_method = found.entities().any(is_method);
            found.hits.retain(|(entity, _)| match entity {
                Entity::Extern(path) => path.is_known() || (has_method && !path.is_standard()),
                _ => true,
            });
        }
        found
    }

    fn own_members(
        &self,
        shape: At<ShapeId>,
        name: &str,
        is_static: bool,
    ) -> impl Iterator<Item = At<DeclId>> {
        let summary = self.program.summary(shape.file);
        let members =
            summary.members(shape.id, name).filter(move |&member| summary[member].is_static == is_static);
        members.map(move |member| shape.file.at(member))
    }
}

fn hits(decls: impl Iterator<Item = At<DeclId>>, env: &Env) -> Found {
    Found { hits: decls.map(|decl| (Entity::Decl(decl), env.clone())).collect(), ..Found::default() }
}

fn extern_hit(outer: &Extern, name: &str) -> Found {
    outer.member(name).map(|member| Found::of(Entity::Extern(member))).unwrap_or_default()
}
