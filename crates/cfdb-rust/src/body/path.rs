//! Paths in expressions and patterns.

use super::{Access, Site, Walker};
use crate::infer::Pick;
use crate::model::{DefId, DefKind, builtin};
use crate::resolve::Namespace;
use crate::syntax::signature::{Anchor, Path, Segment, Shape, Type};
use crate::syntax::{Tokens, print};
use crate::types::Ty;

/// What a path in a value's place stands for.
pub(super) enum Value {
    Local(Ty),
    /// With the arguments of its parent, if it has one.
    Item(Pick),
    /// A path into the standard library that the index does not have.
    Unindexed(String),
    Unknown,
}

/// A struct or a variant that is built or taken apart.
#[derive(Default)]
pub(super) struct Record {
    pub def: Option<DefId>,
    pub ty: Ty,
    pub fields: Vec<Ty>,
}

impl Walker<'_, '_> {
    /// Gives a path's type, and records its reference or its site. With `site`, it is known to name a function.
    pub(super) fn path_expression(&mut self, path: &Path, site: Option<&'static str>, access: Access) -> Ty {
        let Some(last) = path.segments.last() else { return Ty::Unknown };
        let at = last.at as usize;
        let new_site = |walker: &Self, kind| Site::new(at, kind, last.name.clone(), walker.spelling(path));
        // What an attribute calls is a function, even if a parameter has its name.
        let hidden = (self.is_in_attribute && site.is_some()).then(|| std::mem::take(&mut self.scope));
        let value = self.value_path(path);
        hidden.into_iter().for_each(|scope| self.scope = scope);
        match value {
            Value::Local(ty) => {
                let indirect = site.map(|kind| Site { is_indirect: true, ..new_site(self, kind) });
                self.body.sites.extend(indirect);
                ty
            }
            // In tokens that only look like Rust, a bare word is more likely a key than a function.
            Value::Item(pick) if self.world.def(pick.defs[0]).kind == DefKind::Fn => {
                if site.is_none()
                    && self.is_scanning
                    && path.as_name().is_some()
                    && self.body.tokens.word(at.wrapping_sub(1)) != "="
                {
                    return Ty::Unknown;
                }
                let mut site = new_site(self, site.unwrap_or("fn_ptr"));
                let ty = self.function(pick, last, &mut site);
                self.body.sites.push(site);
                ty
            }
            Value::Item(pick) => {
                let is_held = matches!(self.world.def(pick.defs[0]).kind, DefKind::Const | DefKind::Static);
                let indirect =
                    site.filter(|_| is_held).map(|kind| Site { is_indirect: true, ..new_site(self, kind) });
                self.body.sites.extend(indirect);
                self.constant(pick, last, access)
            }
            Value::Unindexed(qname) if !last.name.starts_with(char::is_uppercase) => {
                let site = Site { unindexed: Some(qname), ..new_site(self, site.unwrap_or("fn_ptr")) };
                self.body.sites.push(site);
                Ty::Unknown
            }
            Value::Unindexed(_) | Value::Unknown => {
                self.unbound_value(path, site, access);
                Ty::Unknown
            }
        }
    }

    /// Binds a site to a function, and gives the function's type there.
    pub(super) fn function(&mut self, pick: Pick, segment: &Segment, site: &mut Site) -> Ty {
        let (def, env) = (pick.defs[0], self.infer.env);
        if self.world.def(self.world.parent(def)).kind == DefKind::Trait {
            site.dispatch = Some((pick.args.clone(), env.module));
            self.infer.require(crate::types::Bound {
                def: self.world.parent(def),
                args: pick.args.clone().into(),
                value: None,
            });
        }
        let args = self.own_arguments(def, pick.args, segment);
        self.conversion(site.at, def, &args);
        site.callees = pick.defs;
        self.infer.require_predicates(def, &args);
        let declared = self.infer.types.type_of(def);
        let Some((result, inputs)) = declared.args_of(builtin::FUNCTION).and_then(|types| types.split_last())
        else {
            return Ty::Unknown;
        };
        let mut types: Vec<Ty> =
            inputs.iter().map(|input| self.infer.instantiate_input(input, &args)).collect();
        types.push(
            self.infer.diesel_result(def, &args).unwrap_or_else(|| self.infer.instantiate(result, &args)),
        );
        Ty::app(builtin::FUNCTION, types)
    }

    /// The struct or variant that the path of a literal or a pattern with braces names.
    pub(super) fn record(&mut self, path: &Path) -> Record {
        let Some(last) = path.segments.last() else { return Record::default() };
        let (env, length) = (self.infer.env, path.segments.len());
        let resolution = self.infer.types.resolver.path(env.module, path, Namespace::Type);
        let whole = resolution.hits.first().filter(|_| resolution.consumed == length);
        let is_variant = whole.is_some_and(|def| self.world.def(def).kind == DefKind::Variant);
        if !is_variant && (whole.is_some() || length == 1) {
            self.note_path(path, length);
            let ty = self.infer.types.lower_path(env, path, length, true);
            return match self.infer.fill(&ty) {
                Ty::App(def, args) => self.record_of(def, args.to_vec()),
                _ => Record::default(),
            };
        }
        self.note_path(path, length - 1);
        let pick = match whole {
            Some(variant) => Some(Pick { defs: vec![variant], args: self.variant_arguments(variant, path) }),
            None => self.type_relative(path),
        };
        let Some(pick) = pick.filter(|pick| self.world.def(pick.defs[0]).kind == DefKind::Variant) else {
            self.unbound_path(path, length, Access::Type);
            return Record::default();
        };
        self.refer(last.at as usize, Access::Read, pick.defs.clone(), None);
        self.record_of(pick.defs[0], pick.args)
    }

    /// The struct or variant that the path of a pattern with parentheses names.
    pub(super) fn tuple_record(&mut self, path: &Path) -> Record {
        match (self.value_path(path), path.segments.last()) {
            (Value::Item(pick), Some(last))
                if matches!(self.world.def(pick.defs[0]).kind, DefKind::Struct | DefKind::Variant) =>
            {
                self.constructor(pick, last)
            }
            _ => {
                self.unbound_path(path, path.segments.len(), Access::Read);
                Record::default()
            }
        }
    }

    /// Records the use of a record's field, and gives its type.
    pub(super) fn record_field(&mut self, record: &Record, member: &syn::Member, access: Access) -> Ty {
        let (name, at) = self.member(member);
        let index = record
            .def
            .and_then(|def| self.world.def(def).signature.inputs.iter().position(|field| field.name == name));
        match record.def.filter(|_| index.is_some()) {
            Some(def) => self.refer(at, access, vec![def], index),
            None => self.unbound_member(at, access),
        }
        index.and_then(|index| record.fields.get(index).cloned()).unwrap_or_default()
    }

    /// Resolves a path, and records the types that it names on the way.
    pub(super) fn value_path(&mut self, path: &Path) -> Value {
        let (env, length) = (self.infer.env, path.segments.len());
        if let Some(only) = path.as_name()
            && let Some(ty) = self.local(&only.name, only.at as usize)
        {
            return Value::Local(ty);
        }
        self.note_path(path, length.saturating_sub(1));
        let first = path.segments.first().filter(|_| matches!(path.anchor, Anchor::Relative));
        let parameter = first.and_then(|first| self.infer.types.parameter(env, &first.name));
        match parameter.map(|ty| self.infer.fill(&ty)) {
            Some(Ty::App(def, args)) if length == 1 => {
                return Value::Item(Pick { defs: vec![def], args: args.to_vec() });
            }
            Some(_) if length == 1 => return Value::Unknown,
            Some(_) => return self.type_relative(path).map_or(Value::Unknown, Value::Item),
            None => {}
        }
        let resolution = self.infer.types.resolver.path(env.module, path, Namespace::Value);
        let mut defs = resolution.hits.under(&self.world.def(env.owner).cfg);
        match defs.first().map(|&def| (def, self.world.def(def).kind)) {
            Some((def, kind)) if resolution.consumed == length => {
                defs.retain(|&other| self.world.def(other).kind == kind);
                let args =
                    if kind == DefKind::Variant { self.variant_arguments(def, path) } else { Vec::new() };
                Value::Item(Pick { defs, args })
            }
            Some((module, DefKind::Module)) if self.world.is_std(module) => {
                let rest = path.segments[resolution.consumed..].iter().map(|segment| segment.name.as_str());
                let mut names: Vec<&str> = rest.collect();
                let around =
                    std::iter::successors(Some(module), |&module| self.infer.types.resolver.outer(module));
                around.for_each(|module| {
                    names.insert(0, if module.index == 0 { "std" } else { &self.world.def(module).name })
                });
                Value::Unindexed(names.join("::"))
            }
            _ => {
                let twins = defs.get(1..).filter(|_| resolution.consumed + 1 == length).unwrap_or_default();
                let others: Vec<DefId> =
                    twins.iter().flat_map(|&twin| self.item_of_twin(twin, path)).collect();
                match self.type_relative(path) {
                    Some(mut pick) => {
                        pick.defs.extend(
                            others.into_iter().filter(|other| !pick.defs.contains(other)).collect::<Vec<_>>(),
                        );
                        Value::Item(pick)
                    }
                    None if others.is_empty() => Value::Unknown,
                    None => Value::Item(Pick { defs: others, args: Vec::new() }),
                }
            }
        }
    }

    /// The type of a constant, a static or a constructor, with its reference recorded.
    pub(super) fn constant(&mut self, pick: Pick, segment: &Segment, access: Access) -> Ty {
        let def = pick.defs[0];
        if matches!(self.world.def(def).kind, DefKind::Const | DefKind::Static) {
            let is_in_trait = self.world.def(self.world.parent(def)).kind == DefKind::Trait;
            let targets = if is_in_trait { self.implementations(def, &pick.args) } else { pick.defs };
            self.refer(segment.at as usize, access, targets, None);
            let declared = self.infer.types.type_of(def);
            return self.infer.instantiate(&declared, &pick.args);
        }
        let record = self.constructor(pick, segment);
        match self.world.def(def).signature.shape {
            Shape::Tuple => Ty::app(builtin::FUNCTION, record.fields.into_iter().chain([record.ty])),
            _ => record.ty,
        }
    }

    fn constructor(&mut self, pick: Pick, segment: &Segment) -> Record {
        let def = pick.defs[0];
        let is_variant = self.world.def(def).kind == DefKind::Variant;
        self.refer(
            segment.at as usize,
            if is_variant { Access::Read } else { Access::Type },
            pick.defs,
            None,
        );
        let args = if is_variant || !pick.args.is_empty() {
            pick.args
        } else {
            self.own_arguments(def, Vec::new(), segment)
        };
        self.record_of(def, args)
    }

    fn record_of(&mut self, def: DefId, args: Vec<Ty>) -> Record {
        let fields =
            self.infer.types.inputs(def).iter().map(|field| self.infer.instantiate(field, &args)).collect();
        let owner = if self.world.def(def).kind == DefKind::Variant { self.world.parent(def) } else { def };
        self.infer.require_predicates(owner, &args);
        Record { def: Some(def), ty: Ty::app(owner, args), fields }
    }

    /// `Option::<T>::None` and `None::<T>` mean the same.
    fn variant_arguments(&mut self, variant: DefId, path: &Path) -> Vec<Ty> {
        let written = path.segments.iter().rev().take(2).find(|segment| !segment.arguments.is_empty());
        self.own_arguments(self.world.parent(variant), Vec::new(), written.unwrap_or(&Segment::default()))
    }

    /// `inherited`, followed by the arguments on the segment, or by variables.
    fn own_arguments(&mut self, def: DefId, inherited: Vec<Ty>, segment: &Segment) -> Vec<Ty> {
        let (env, mut args) = (self.infer.env, inherited);
        args.resize(self.infer.types.inherited_count(def), Ty::Unknown);
        let start = args.len();
        let all = self.infer.types.arguments(env, def, args, segment, true);
        all.iter()
            .enumerate()
            .map(|(at, arg)| if at < start { arg.clone() } else { self.infer.fill(arg) })
            .collect()
    }

    /// `Type::name`, `Trait::name` or `<Type as Trait>::name`.
    fn type_relative(&mut self, path: &Path) -> Option<Pick> {
        let (env, (last, prefix)) = (self.infer.env, path.segments.split_last()?);
        let as_trait = match &path.anchor {
            Anchor::Type(parts) if matches!(**parts, (Type::Infer, None)) => {
                return self.infer.item_of_any(&last.name);
            }
            Anchor::Type(parts) if prefix.is_empty() => {
                parts.1.as_ref().map(|named| (Some(&parts.0), named, named.segments.len()))
            }
            Anchor::Type(_) => None,
            _ if self.infer.types.parameter(env, &prefix.first()?.name).is_some() => None,
            _ => Some((None, path, prefix.len())),
        };
        if let Some((subject, named, length)) = as_trait {
            let written = subject.map_or(Ty::Unknown, |subject| self.infer.types.lower(env, subject));
            let filled = self.infer.fill(&written);
            if let Some(bound) = self.infer.types.trait_ref(env, &Ty::Unknown, named, length, true) {
                let rest = bound.args[1..].iter().map(|arg| self.infer.fill(arg));
                let args = std::iter::once(filled).chain(rest).collect();
                return match self.infer.types.child(bound.def, &last.name, false) {
                    Some(item) => Some(Pick { defs: vec![item], args }),
                    None => self
                        .infer
                        .associated_item(&Ty::Bounded { bounds: [bound].into(), is_dyn: true }, &last.name),
                };
            }
            if subject.is_some() {
                return None;
            }
        }
        let written = self.infer.types.lower_path(env, path, prefix.len(), true);
        let ty = self.infer.fill(&written);
        self.infer.associated_item(&ty, &last.name)
    }

    /// The item that the last segment names in another `cfg` alternative of the type before it.
    fn item_of_twin(&mut self, twin: DefId, path: &Path) -> Vec<DefId> {
        let env = self.infer.env;
        let written = self.infer.types.named_type(env, twin, &Segment::default(), true);
        let ty = self.infer.fill(&written);
        self.infer.associated_item(&ty, path.name()).map(|pick| pick.defs).unwrap_or_default()
    }

    /// A path as written, without its generic arguments.
    pub(super) fn spelling(&self, path: &Path) -> String {
        let names: Vec<&str> = path.segments.iter().map(|segment| segment.name.as_str()).collect();
        let start = match (&path.anchor, path.segments.first()) {
            (Anchor::Type(_), Some(first)) => {
                let before = &self.body.tokens[..(first.at as usize).min(self.body.tokens.len())];
                let mut depth = 0;
                let open = before.iter().enumerate().rposition(|(at, token)| {
                    let is_arrow = at > 0 && before[at - 1].is("-");
                    depth += i32::from(token.is(">") && !is_arrow) - i32::from(token.is("<"));
                    token.is("<") && depth == 0
                });
                print::declaration(&before[open.unwrap_or(before.len())..])
            }
            (Anchor::Global, _) => "::".to_owned(),
            (Anchor::Unit(_), _) => "$".to_owned(),
            _ => String::new(),
        };
        start + &names.join("::")
    }
}
