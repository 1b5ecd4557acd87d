//! Types as normalized text: aliases expanded, paths and lifetimes dropped, generics kept.

use super::{Env, Ty, Types};
use crate::model::{DefId, DefKind, builtin};
use crate::syntax::signature::{Anchor, Path, Segment, Type};

const MAX_ALIASES: usize = 64;
const MAX_LENGTH: usize = 4000;

#[derive(Default)]
pub(crate) struct Description {
    pub text: String,
    /// Every type, trait and alias named inside.
    pub mentions: Vec<DefId>,
    /// An alias in it contains itself, or grows beyond all use.
    pub is_cut: bool,
}

struct Describer<'a, 'w> {
    types: &'a mut Types<'w>,
    out: Description,
    /// The aliases and impls being expanded, each with the text of its arguments.
    expanding: Vec<(DefId, Vec<String>)>,
}

impl Types<'_> {
    pub fn describe(&mut self, env: Env, written: &Type) -> Description {
        let mut describer = Describer { types: self, out: Description::default(), expanding: Vec::new() };
        let text = describer.ty(env, written);
        Description { text, ..describer.out }
    }

    /// An inferred type in the same form, with `_` for what is unknown.
    pub fn display(&self, ty: &Ty, owner: DefId) -> String {
        let all = |types: &[Ty]| types.iter().map(|ty| self.display(ty, owner)).collect::<Vec<_>>();
        match ty {
            Ty::Unknown | Ty::Var(_) => "_".to_owned(),
            Ty::Param(at) => {
                let mut owners = [Some(owner), self.generic_parent(owner)].into_iter().flatten();
                let declared = owners.find_map(|owner| {
                    self.world
                        .def(owner)
                        .signature
                        .generics
                        .get((*at as usize).checked_sub(self.inherited_count(owner))?)
                });
                declared.map_or("Self", |param| &param.name).to_owned()
            }
            Ty::App(def, args) if def.unit == builtin::UNIT && !args.is_empty() => compound(*def, &all(args)),
            Ty::App(builtin::TUPLE, _) => "()".to_owned(),
            Ty::App(builtin::NEVER, _) => "!".to_owned(),
            Ty::App(def, args) => {
                let def = self.world.def(*def);
                let is_left_out =
                    |at: usize| def.signature.generics.get(at).is_some_and(|param| param.default.is_some());
                let shown = (0..args.len()).rfind(|&at| !is_left_out(at)).map_or(0, |last| last + 1);
                applied(&def.name, &all(&args[..shown]))
            }
            Ty::Assoc(def, args) => format!("{}::{}", all(args).swap_remove(0), self.world.def(*def).name),
            Ty::Bounded { bounds, is_dyn } => {
                let traits = bounds.iter().filter(|bound| bound.value.is_none());
                let names: Vec<String> = traits
                    .map(|bound| applied(&self.world.def(bound.def).name, &all(&bound.args[1..])))
                    .collect();
                format!("{} {}", if *is_dyn { "dyn" } else { "impl" }, names.join(" + "))
            }
        }
    }
}

impl Describer<'_, '_> {
    fn ty(&mut self, env: Env, written: &Type) -> String {
        let mut wrap = |def, types: &[&Type]| {
            compound(def, &types.iter().map(|ty| self.ty(env, ty)).collect::<Vec<_>>())
        };
        match written {
            Type::Infer => "_".to_owned(),
            Type::Never => "!".to_owned(),
            Type::Const { text, .. } => text.to_string(),
            Type::Macro { path, input } => match self.types.expand_type(env, path, *input) {
                Some(ty) => self.ty(env, &ty),
                None => format!("{}!", path.name()),
            },
            Type::Ref { is_mut, to } => wrap(if *is_mut { builtin::REF_MUT } else { builtin::REF }, &[to]),
            Type::Pointer { is_mut, to } => {
                wrap(if *is_mut { builtin::PTR_MUT } else { builtin::PTR }, &[to])
            }
            Type::Slice(element) => wrap(builtin::SLICE, &[element]),
            Type::Array(parts) => wrap(builtin::ARRAY, &[&parts.0, &parts.1]),
            Type::Tuple(types) => wrap(builtin::TUPLE, &Vec::from_iter(types)),
            Type::Function(types) => wrap(builtin::FUNCTION, &Vec::from_iter(types)),
            Type::Path(path) => self.path(env, path),
            Type::Dyn(paths) | Type::Impl(paths) => {
                let bounds: Vec<String> = paths.iter().map(|path| self.path(env, path)).collect();
                format!(
                    "{} {}",
                    if matches!(written, Type::Dyn(_)) { "dyn" } else { "impl" },
                    bounds.join(" + ")
                )
            }
        }
    }

    fn path(&mut self, env: Env, path: &Path) -> String {
        let (world, length) = (self.types.world, path.segments.len());
        let first = path.segments.first().filter(|_| matches!(path.anchor, Anchor::Relative));
        let with_rest = |this: &mut Self, start: String, from: usize| {
            path.segments[from..]
                .iter()
                .fold(start, |text, segment| format!("{text}::{}", this.segment(env, &segment.name, segment)))
        };
        if let Anchor::Type(parts) = &path.anchor {
            let subject = self.ty(env, &parts.0);
            let as_trait = parts.1.as_ref().map(|as_trait| self.path(env, as_trait));
            return with_rest(
                self,
                as_trait.map_or(subject.clone(), |as_trait| format!("<{subject} as {as_trait}>")),
                0,
            );
        }
        if let Some(first) = first.filter(|first| self.types.parameter(env, &first.name).is_some()) {
            let owner = self.types.generic_parent(env.owner).unwrap_or(env.owner);
            let assoc = path
                .segments
                .get(1)
                .filter(|_| first.name == "Self" && world.def(owner).kind == DefKind::Impl);
            if let Some(assoc) = assoc.and_then(|assoc| self.types.child(owner, &assoc.name, true)) {
                let start = self.expand(assoc, Vec::new());
                return with_rest(self, start, 2);
            }
            let start = self.parameter(env, owner, &first.name, length == 1);
            return with_rest(self, start, 1);
        }

        let resolution = self.types.resolver.prefix(env.module, path, length);
        let cfg = &world.def(env.owner).cfg;
        let alternatives = resolution.hits.under(cfg).into_iter().filter_map(|def| match world.def(def) {
            module if module.kind == DefKind::Module => {
                builtin::named(&module.name).filter(|_| resolution.consumed == length)
            }
            _ => Some(def),
        });
        let mut texts = Vec::new();
        for def in alternatives.collect::<Vec<_>>() {
            let segment = &path.segments[resolution.consumed - 1];
            if !self.out.mentions.contains(&def) {
                self.out.mentions.push(def);
            }
            texts.push(match world.def(def).kind {
                DefKind::Alias if world.def(def).signature.output.is_some() => {
                    let args = segment.arguments.iter().map(|arg| self.ty(env, arg)).collect();
                    let expanded = self.expand(def, args);
                    // To its users, a dependency's `SecretString` is a type like any other.
                    let is_nominal = !world.is_member(def)
                        && world.def(def).signature.generics.is_empty()
                        && self
                            .types
                            .type_of(def)
                            .head()
                            .is_some_and(|head| head.unit != builtin::UNIT && !world.is_std(head));
                    if is_nominal { world.def(def).name.to_string() } else { expanded }
                }
                _ if texts.is_empty() => self.segment(env, &world.def(def).name, segment),
                _ => continue,
            });
        }
        match (texts.into_iter().next(), path.segments.last()) {
            (Some(start), _) => with_rest(self, start, resolution.consumed),
            (None, Some(last)) => self.segment(env, &last.name, last),
            (None, None) => String::new(),
        }
    }

    fn parameter(&mut self, env: Env, owner: DefId, name: &str, is_whole: bool) -> String {
        let def = self.types.world.def(owner);
        if name == "Self" && is_whole && def.kind == DefKind::Impl {
            return self.expand(owner, Vec::new());
        }
        if name == "Self" && def.is_type() {
            self.out.mentions.push(owner);
            return applied(
                &def.name,
                &def.signature.generics.iter().map(|param| param.name.to_string()).collect::<Vec<_>>(),
            );
        }
        let generics = &self.types.world.def(env.owner).signature.generics;
        let frame = self.expanding.last().filter(|(def, _)| *def == env.owner);
        let given =
            frame.and_then(|(_, args)| args.get(generics.iter().position(|param| param.name == name)?));
        given.map_or(name, String::as_str).to_owned()
    }

    /// What an alias stands for, or an impl's `Self`.
    fn expand(&mut self, id: DefId, args: Vec<String>) -> String {
        let (def, env) = (self.types.world.def(id), self.types.env(id));
        self.out.is_cut |=
            self.expanding.len() > MAX_ALIASES || self.expanding.iter().any(|(open, _)| *open == id);
        let Some(target) = def.signature.output.as_ref().filter(|_| !self.out.is_cut) else {
            return def.name.to_string();
        };
        let given = args.len();
        self.expanding.push((id, args));
        for default in def.signature.generics.iter().skip(given).map_while(|param| param.default.as_ref()) {
            let text = self.ty(env, default);
            self.expanding.last_mut().into_iter().for_each(|(_, args)| args.push(text.clone()));
        }
        let text = self.ty(env, target);
        self.expanding.pop();
        self.out.is_cut |= text.len() > MAX_LENGTH;
        if text.len() > MAX_LENGTH { def.name.to_string() } else { text }
    }

    fn segment(&mut self, env: Env, name: &str, segment: &Segment) -> String {
        if let ([Type::Tuple(inputs)], [(_, output)], true) =
            (&*segment.arguments, &*segment.bindings, name.contains("Fn"))
        {
            let types: Vec<String> = inputs.iter().chain([output]).map(|ty| self.ty(env, ty)).collect();
            return format!("{name}{}", &compound(builtin::FUNCTION, &types)["fn".len()..]);
        }
        let mut args: Vec<String> = segment.arguments.iter().map(|arg| self.ty(env, arg)).collect();
        args.extend(segment.bindings.iter().map(|(name, value)| format!("{name} = {}", self.ty(env, value))));
        applied(name, &args)
    }
}

fn applied(name: &str, args: &[String]) -> String {
    if args.is_empty() { name.to_owned() } else { format!("{name}<{}>", args.join(", ")) }
}

fn compound(def: DefId, args: &[String]) -> String {
    match (def, args) {
        (builtin::REF, [to]) => format!("&{to}"),
        (builtin::REF_MUT, [to]) => format!("&mut {to}"),
        (builtin::PTR, [to]) => format!("*const {to}"),
        (builtin::PTR_MUT, [to]) => format!("*mut {to}"),
        (builtin::SLICE, [element]) => format!("[{element}]"),
        (builtin::ARRAY, [element]) => format!("[{element}; _]"),
        (builtin::ARRAY, [element, length]) => format!("[{element}; {length}]"),
        (builtin::FUNCTION, [inputs @ .., output]) if output == "()" => format!("fn({})", inputs.join(", ")),
        (builtin::FUNCTION, [inputs @ .., output]) => format!("fn({}) -> {output}", inputs.join(", ")),
        (_, [only]) => format!("({only},)"),
        _ => format!("({})", args.join(", ")),
    }
}
