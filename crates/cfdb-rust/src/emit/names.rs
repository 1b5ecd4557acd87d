//! The qnames and ids of definitions.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use cfdb_core::Id;
use rustc_hash::FxHashMap;

use super::{Emitter, Ordinals};
use crate::cargo::TargetKind;
use crate::model::{Def, DefId, DefKind, Origin, UnitId, World, builtin};
use crate::resolve::{Exports, Sought};
use crate::syntax::signature::{Anchor, Path, Type};
use crate::syntax::{Tokens, print};
use crate::types::{Ty, Types};

/// Shared by all threads, and filled on demand.
pub(super) struct Names<'a> {
    world: &'a World<'a>,
    targets: Vec<Target>,
    blocks: RwLock<FxHashMap<UnitId, Arc<[Named]>>>,
}

struct Target {
    package: Arc<str>,
    named: OnceLock<Vec<Named>>,
    exports: OnceLock<Exports>,
}

#[derive(Clone)]
pub(crate) struct Named {
    pub qname: Arc<str>,
    /// None for what is not a node.
    pub id: Option<Id>,
}

impl<'a> Names<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        let target = |unit| Target {
            package: world.package_name(unit).into(),
            named: OnceLock::new(),
            exports: OnceLock::new(),
        };
        Self {
            world,
            targets: world.targets().map(|info| target(info.host)).collect(),
            blocks: RwLock::default(),
        }
    }

    pub fn package(&self, unit: UnitId) -> &Arc<str> {
        &self.targets[self.world.info(unit).host.0 as usize].package
    }

    pub fn exports(&self, unit: UnitId) -> &Exports {
        self.targets[unit.0 as usize].exports.get_or_init(|| Exports::of(self.world, unit))
    }

    /// A workspace definition's name; none in a block that only looked like code.
    pub fn own(&self, types: &mut Types<'_>, id: DefId) -> Option<Named> {
        let Some(target) = self.targets.get(id.unit.0 as usize) else {
            let blocks = self.blocks.read().unwrap_or_else(PoisonError::into_inner);
            return Some(blocks.get(&id.unit)?[id.index as usize].clone());
        };
        let info = self.world.info(id.unit);
        let root = || Id::of(&["rust", &target.package, info.kind.name(), &info.name]);
        Some(
            target.named.get_or_init(|| self.name_all(types, id.unit, root(), &mut Ordinals::default()))
                [id.index as usize]
                .clone(),
        )
    }

    /// Names the items of a block, among all that are local to the item with the id `owner`.
    pub fn add_block(&self, types: &mut Types<'_>, unit: UnitId, owner: Id, ordinals: &mut Ordinals) {
        let named = self.name_all(types, unit, owner, ordinals).into();
        self.blocks.write().unwrap_or_else(PoisonError::into_inner).insert(unit, named);
    }

    /// A dependency's item goes by its shortest public path, and failing that by its definition path.
    pub fn external(&self, types: &mut Types<'_>, id: DefId) -> String {
        let (def, parent) = (self.world.def(id), self.world.parent(id));
        if id.unit == builtin::UNIT {
            return def.name.to_string();
        }
        if let Some(holder) = holder(types, id).filter(|&holder| holder != id) {
            return format!("{}::{}", self.external(types, holder), def.name);
        }
        let is_std = self.world.is_std(id) && id.unit.0 <= World::STD.0;
        let home = if is_std { World::STD } else { id.unit };
        let path = self.exports(home).paths(id).next().or_else(|| self.exports(id.unit).paths(id).next());
        let path =
            path.map_or_else(|| format!("{}::{}", self.definition_path(parent), def.name), str::to_owned);
        match path.split_once("::") {
            Some((_, rest)) if is_std => format!("std::{rest}"),
            _ => path,
        }
    }

    /// The names of the modules down to a definition, and its own.
    pub fn definition_path(&self, id: DefId) -> String {
        let def = self.world.def(id);
        match (id.index, def.kind) {
            (0, _) => def.name.to_string(),
            (_, DefKind::Block | DefKind::Impl) => self.definition_path(self.world.parent(id)),
            _ => format!("{}::{}", self.definition_path(self.world.parent(id)), def.name),
        }
    }

    /// The libraries of the workspace.
    pub fn libraries(&self) -> impl Iterator<Item = UnitId> {
        let is_library =
            |info: &&crate::model::UnitInfo| info.origin == Origin::Member && info.kind == TargetKind::Lib;
        self.world.targets().filter(is_library).map(|info| info.host)
    }

    fn name_all(&self, types: &mut Types<'_>, unit: UnitId, root: Id, ordinals: &mut Ordinals) -> Vec<Named> {
        let within = self.world.info(unit).within;
        let prefix = within.and_then(|(_, owner)| self.own(types, owner)).map(|owner| owner.qname);
        // The type of an impl may be declared after it, or in the target around a block.
        let plain = |types: &mut Types<'_>, id: DefId| match &prefix {
            Some(prefix) if id.unit == unit => format!(
                "{prefix}{}",
                &self.definition_path(id)[self.world.def(DefId::root(unit)).name.len()..]
            ),
            Some(_) if self.world.is_member(id) => {
                self.own(types, id).map(|named| named.qname.to_string()).unwrap_or_default()
            }
            _ => self.definition_path(id),
        };
        let mut all: Vec<Named> = Vec::new();
        for (id, def) in self.world.defs(unit) {
            let parent = all.get(def.parent as usize).cloned();
            let around = parent.as_ref().map_or("", |parent| &parent.qname);
            let in_impl = id.index > 0 && self.world.def(id.sibling(def.parent)).kind == DefKind::Impl;
            let qname = match def.kind {
                DefKind::Module | DefKind::Block => plain(types, id),
                DefKind::Impl => format!("{around}::{}", impl_name(def)),
                DefKind::Invocation => format!("{around}::{}!", def.name),
                _ if in_impl && self.world.def(id.sibling(def.parent)).signature.paths.is_empty() => {
                    format!(
                        "{}::{}",
                        holder(types, id).map_or_else(|| around.to_owned(), |ty| plain(types, ty)),
                        def.name
                    )
                }
                _ => format!("{around}::{}", def.name),
            };
            let is_foreign = def.source.as_ref().is_some_and(|source| source.place().is_foreign);
            let is_node = match def.kind {
                DefKind::Block => false,
                DefKind::Invocation => {
                    def.source.as_ref().is_some_and(|it| it.is_opaque || it.place().expansion == 0)
                }
                DefKind::Impl if def.derive.is_some() => types.implemented_trait(id).is_some(),
                DefKind::Fn if def.derive.is_some() => parent.is_some_and(|parent| parent.id.is_some()),
                DefKind::Import | DefKind::Glob | DefKind::ExternCrate => !is_foreign,
                // What a dependency's macro declares inside a body is its own business.
                _ if within.is_some() => {
                    !is_foreign && (def.parent == 0 || parent.is_some_and(|parent| parent.id.is_some()))
                }
                _ => def.source.is_some() || id.index == 0,
            };
            let path =
                def.signature.paths.first().filter(|_| matches!(def.kind, DefKind::Import | DefKind::Glob));
            let parts = [
                &*qname,
                item_kind(self.world, id),
                &def.cfg.text(),
                &path.map(super::imports::spelling).unwrap_or_default(),
            ];
            all.push(Named { id: is_node.then(|| ordinals.next(root, &parts)), qname: qname.into() });
        }
        all
    }
}

impl Emitter<'_> {
    /// The node of a definition. One of a dependency is noted, so that it is emitted.
    pub fn id_of(&mut self, id: DefId) -> Option<Id> {
        if self.world.is_member(id) {
            return self.names.own(&mut self.types, defining_function(self.world, id).unwrap_or(id))?.id;
        }
        match self.world.def(id).kind {
            DefKind::Module => None,
            // A use of a dependency's variant counts as one of its enum, besides leading to the variant.
            DefKind::Variant => self.id_of(self.world.parent(id)),
            _ => Some(self.extern_id(id)),
        }
    }

    /// The node of a dependency's variant; none for any other definition.
    pub fn extern_variant_id(&mut self, id: DefId) -> Option<Id> {
        (!self.world.is_member(id) && self.world.def(id).kind == DefKind::Variant).then(|| self.extern_id(id))
    }

    /// What a use that leads nowhere stands for; `""` if that is just the name as written.
    pub fn sought_name(&mut self, sought: &Sought, written: &str) -> String {
        let start = sought.start.map(|start| match start.index {
            0 if self.world.is_std(start) && start.unit.0 <= World::STD.0 => "std".into(),
            0 if !self.world.is_member(start) => self.world.info(start.unit).name.as_str().into(),
            _ => self.qname(start),
        });
        let names = start.as_deref().into_iter().chain(sought.names.iter().map(|name| name.as_str()));
        Some(Vec::from_iter(names).join("::")).filter(|name| name != written).unwrap_or_default()
    }

    /// The node of a field; for a dependency's, that of its type.
    pub fn field_id(&mut self, owner: DefId, position: usize) -> Option<Id> {
        let node = self.id_of(owner)?;
        let fields = &self.world.def(owner).signature.inputs;
        let twins = fields[..position].iter().filter(|field| field.name == fields[position].name).count();
        Some(if self.world.is_member(owner) {
            node.child(&["field", &fields[position].name, &twins.to_string()])
        } else {
            node
        })
    }

    pub fn qname(&mut self, id: DefId) -> Arc<str> {
        match self.world.is_member(id) {
            true => self.names.own(&mut self.types, id).map(|named| named.qname).unwrap_or_default(),
            false => self.names.external(&mut self.types, id).into(),
        }
    }

    fn extern_id(&mut self, id: DefId) -> Id {
        self.out.externs.push(id);
        let (names, types) = (self.names, &mut self.types);
        let name = || crate::extern_item_id(&names.external(types, id), item_kind(names.world, id));
        *self.extern_ids.entry(id).or_insert_with(name)
    }
}

/// A procedural macro of the workspace is no item of its own. It is declared right after its function.
fn defining_function(world: &World<'_>, id: DefId) -> Option<DefId> {
    let def = world.def(id);
    (def.kind == DefKind::Macro && def.source.is_none()).then(|| id.sibling(id.index - 1))
}

/// The value of `Item.kind`.
pub(super) fn item_kind(world: &World<'_>, id: DefId) -> &'static str {
    match world.def(id).kind {
        DefKind::Fn if matches!(world.def(world.parent(id)).kind, DefKind::Impl | DefKind::Trait) => "Method",
        DefKind::Fn => "Fn",
        DefKind::Struct => "Struct",
        DefKind::Union => "Union",
        DefKind::Enum => "Enum",
        DefKind::Trait => "Trait",
        DefKind::Impl => "Impl",
        DefKind::Alias => "TypeAlias",
        DefKind::Const => "Const",
        DefKind::Static => "Static",
        DefKind::Macro => "Macro",
        DefKind::Primitive => "Primitive",
        DefKind::Invocation => "TopLevel",
        DefKind::Variant => "Variant",
        DefKind::Module | DefKind::Block | DefKind::ExternBlock => "Module",
        DefKind::Import | DefKind::Glob | DefKind::ExternCrate => "Import",
    }
}

/// The type, trait or enum through which an associated item or a variant is named.
pub(super) fn holder(types: &mut Types<'_>, id: DefId) -> Option<DefId> {
    let parent = types.generic_parent(id)?;
    if types.world.def(parent).kind == DefKind::Impl { implementor(types, parent) } else { Some(parent) }
}

/// The type that an impl is for, seen through references.
pub(super) fn implementor(types: &mut Types<'_>, id: DefId) -> Option<DefId> {
    let mut ty = &types.type_of(id);
    while let Some((inner, _)) = ty.referent() {
        ty = inner;
    }
    Ty::head(ty)
}

/// `<Type as Trait>`, or `<Type>` for an inherent impl.
pub(super) fn impl_name(def: &Def) -> String {
    let is_param = |ty: &Type| {
        let name = if let Type::Path(path) = ty { path.as_name() } else { None };
        name.is_some_and(|name| def.signature.generics.iter().any(|param| param.name == name.name))
    };
    let subject =
        def.signature.output.as_ref().map(|ty| type_name(def, ty, true, &is_param)).unwrap_or_default();
    match def.signature.paths.first() {
        Some(of) => format!(
            "<{subject} as {}{}>",
            if def.signature.is_negative { "!" } else { "" },
            path_name(def, of, true, &is_param)
        ),
        None => format!("<{subject}>"),
    }
}

/// A type in an impl's name. The outermost has neither its path nor arguments that are just the impl's parameters.
fn type_name(def: &Def, ty: &Type, is_outermost: bool, is_param: &dyn Fn(&Type) -> bool) -> String {
    let inner = |ty: &Type| type_name(def, ty, false, is_param);
    let list = |types: &[Type]| types.iter().map(inner).collect::<Vec<_>>().join(", ");
    match ty {
        Type::Path(path) => path_name(def, path, is_outermost, is_param),
        Type::Ref { is_mut, to } => {
            format!("&{}{}", if *is_mut { "mut " } else { "" }, type_name(def, to, is_outermost, is_param))
        }
        Type::Pointer { is_mut, to } => format!("*{} {}", if *is_mut { "mut" } else { "const" }, inner(to)),
        Type::Slice(element) => format!("[{}]", inner(element)),
        Type::Array(parts) => format!("[{}; {}]", inner(&parts.0), inner(&parts.1)),
        Type::Tuple(types) => format!("({}{})", list(types), if types.len() == 1 { "," } else { "" }),
        Type::Function(types) => types.split_last().map_or_else(String::new, |(result, inputs)| {
            format!("fn({}) -> {}", list(inputs), inner(result))
        }),
        Type::Dyn(paths) | Type::Impl(paths) => {
            format!(
                "dyn {}",
                paths.iter().map(|path| path_name(def, path, true, is_param)).collect::<Vec<_>>().join(" + ")
            )
        }
        Type::Const { text, .. } => text.to_string(),
        Type::Macro { path, input } => {
            let input =
                def.source.as_ref().map(|source| print::excerpt(source.own().inside(*input as usize), 80));
            format!("{}!({})", path.name(), input.unwrap_or_default())
        }
        Type::Never => "!".to_owned(),
        Type::Infer => "_".to_owned(),
    }
}

fn path_name(def: &Def, path: &Path, is_outermost: bool, is_param: &dyn Fn(&Type) -> bool) -> String {
    let is_short = is_outermost || matches!(path.anchor, Anchor::Unit(_) | Anchor::Type(_));
    let name = if is_short { path.name().to_owned() } else { super::imports::spelling(path) };
    let arguments = path.segments.last().map_or(&[][..], |last| &last.arguments);
    if arguments.iter().all(|argument| is_outermost && is_param(argument)) {
        return name;
    }
    format!(
        "{name}<{}>",
        arguments.iter().map(|ty| type_name(def, ty, false, is_param)).collect::<Vec<_>>().join(", ")
    )
}
