//! A member that is taken from a namespace, a type or a value.

use cfdb_core::key;
use cfdb_core::schema::CallKind;
use cfdb_extract::body::LiteralKind;

use super::arguments::Argument;
use super::members::Found;
use super::names::{Name, Operand, Usage};
use super::overloads::Group;
use super::scopes::Scoped;
use super::ty::Ty;
use super::uses::Meaning;
use super::{Binder, Constant, Value};
use crate::outline::{MemberKind, TypeKind};

impl<'a> Binder<'a> {
    pub(super) fn member(&mut self, object: Operand<'a>, name: &Name<'a>) -> Operand<'a> {
        let (segment, place) = (&name.segment, self.place.clone());
        self.wishes.at = *segment.at;
        let container = match object {
            Operand::Namespace(namespace) if name.usage == Usage::Called => {
                let owner = self.absent_type(namespace);
                return self.members_as(Vec::new(), None, Some(owner), name);
            }
            Operand::Namespace(namespace) => Scoped::Namespace(namespace),
            Operand::Type(ty) => {
                let mut levels = self.usable_levels(&ty, name);
                keep_if_any(&mut levels, |found| found.is_static());
                let is_nested = name.usage != Usage::Called
                    && self.type_in(&ty, &place, &segment.name, segment.args.len()).is_some();
                if !is_nested && (!levels.is_empty() || name.usage == Usage::Called) {
                    return self.members_as(levels, None, Some(ty), name);
                } else if !is_nested {
                    let unknown = self.members_as(levels, None, Some(ty.clone()), name);
                    return if matches!(ty, Ty::Absent(_)) {
                        self.inside(Scoped::Type(ty), &place, segment).into()
                    } else {
                        unknown
                    };
                }
                Scoped::Type(ty)
            }
            other => {
                let value = self.value_of(other, name.whole, &Ty::Unknown);
                return self.member_of_value(value, name);
            }
        };
        let found = self.inside(container, &place, segment);
        self.completed(found, segment, &place, Some("")).into()
    }

    /// A name that is called passes over what cannot be, as `list.Count()` does over the property.
    pub(super) fn usable_levels(&mut self, ty: &Ty, name: &Name<'a>) -> Vec<Vec<Found<'a>>> {
        let mut levels = self.levels(ty, &name.segment.name);
        // A member of a package's type may hold a delegate, but hardly if a method has its name.
        let is_unsure = name.usage == Usage::Called
            && levels.iter().flatten().any(|it| !it.is_method() && it.result().is_unknown());
        let has_method = is_unsure
            && (levels.iter().flatten().any(Found::is_method)
                || !self.extensions(&name.segment.name).is_empty());
        let is_usable = |found: &Found<'a>| {
            let held = &found.signature.result;
            let is_callable =
                held.is_unknown() && !has_method || self.kind_of(held) == Some(TypeKind::Delegate);
            found.is_method() || name.segment.args.is_empty() && (name.usage != Usage::Called || is_callable)
        };
        levels.iter_mut().for_each(|level| level.retain(is_usable));
        levels.retain(|level| !level.is_empty());
        levels
    }

    /// Writes the use of a member that was found, or of none, unless it is a method's.
    pub(super) fn members_as(
        &mut self,
        mut levels: Vec<Vec<Found<'a>>>,
        receiver: Option<Value>,
        owner: Option<Ty>,
        name: &Name<'a>,
    ) -> Operand<'a> {
        let (segment, place) = (&name.segment, self.place.clone());
        let type_args =
            Vec::from_iter(segment.args.iter().map(|arg| self.resolve(arg, &place, Some("generic"))));
        let first = levels.first().and_then(|level| level.first()).cloned();
        let may_be_extension = || receiver.as_ref().is_some_and(|it| !it.ty.is_unknown());
        let is_method = match &first {
            Some(first) => first.is_method(),
            None => {
                name.usage == Usage::Called
                    || name.usage == Usage::Read
                        && may_be_extension()
                        && self.is_extension_method(&receiver, name)
            }
        };
        if is_method && name.usage != Usage::Named {
            levels.iter_mut().for_each(|level| level.retain(Found::is_method));
            let (written, at) = (Some(name.whole), *segment.at);
            return Operand::Methods(Box::new(Group {
                name: segment.name.clone(),
                at,
                written,
                type_args,
                levels,
                receiver,
                owner,
            }));
        }
        let meaning = match &first {
            _ if self.is_quiet => Meaning::default(),
            Some(_) if is_method => self.member_meaning(levels[0].iter()),
            Some(first) => self.member_meaning([first].into_iter()),
            None => self.missing_member(owner.as_ref(), &segment.name, receiver.is_some(), false),
        };
        Operand::Value(self.data_use(first.as_ref(), &meaning, receiver.as_ref(), owner.is_some(), name))
    }

    fn member_of_value(&mut self, value: Value, name: &Name<'a>) -> Operand<'a> {
        let text = &name.segment.name;
        if let Ty::Tuple(elements) | Ty::Anonymous(elements) = &value.ty {
            let numbered = || elements.get(text.strip_prefix("Item")?.parse::<usize>().ok()?.checked_sub(1)?);
            if let Some((_, ty)) = elements.iter().find(|(element, _)| element == text).or_else(numbered) {
                let used = self.data_use(None, &Meaning::default(), Some(&value), true, name);
                return Operand::Value(Value { ty: ty.clone(), ..used });
            }
        }
        let mut levels = self.usable_levels(&value.ty, name);
        // A value that is named as its type is may stand for that.
        let is_named_as_type = name
            .whole
            .parts()
            .next()
            .zip(self.decl_of(&value.ty))
            .is_some_and(|(it, decl)| decl.name == it.text());
        levels.iter_mut().for_each(|level| level.retain(|found| !found.is_static() || is_named_as_type));
        levels.retain(|level| !level.is_empty());
        if levels.is_empty() && name.usage != Usage::Called && !value.ty.is_unknown() {
            let first = Argument::of(value.clone());
            for scope in self.extensions(text) {
                let properties = Vec::from_iter(scope.iter().filter(|found| !found.is_method()));
                if let Some(best) = self.best(&properties, &[], &[&first], true).pop() {
                    let meaning = if self.is_quiet {
                        Meaning::default()
                    } else {
                        self.member_meaning([&best.found].into_iter())
                    };
                    return Operand::Value(Value {
                        ty: best.result,
                        ..self.data_use(Some(&best.found), &meaning, Some(&value), true, name)
                    });
                }
            }
        }
        let owner = Some(value.ty.clone());
        self.members_as(levels, Some(value), owner, name)
    }

    fn is_extension_method(&mut self, receiver: &Option<Value>, name: &Name<'a>) -> bool {
        let is_closed = receiver.as_ref().is_some_and(|it| !self.searched(&it.ty).is_open);
        is_closed && self.extensions(&name.segment.name).iter().flatten().any(Found::is_method)
    }

    /// A property that may run code is called. Anything else is referred to.
    fn data_use(
        &mut self,
        found: Option<&Found<'a>>,
        meaning: &Meaning,
        receiver: Option<&Value>,
        is_member: bool,
        name: &Name<'a>,
    ) -> Value {
        let (text, at, kind) = (&name.segment.name, *name.segment.at, found.map(|it| it.member.kind));
        if kind == Some(MemberKind::Property) && name.usage != Usage::Named {
            let kind = if receiver.is_some() { CallKind::Method } else { CallKind::Call };
            if let Some(node) = self.site(kind, at, text, Some(name.whole), meaning) {
                let node =
                    node.and(key::RECEIVER_TYPE, receiver.map(|it| self.text_of(&it.ty)).unwrap_or_default());
                let site = self.out.add_site(self.host.id, node, &meaning.ids());
                self.body.site(site);
            }
        } else {
            let kind = if name.usage == Usage::Written { "write" } else { "read" };
            self.reference(at, text, kind, if is_member { "property_access" } else { "" }, meaning);
        }
        let constant = found.and_then(|it| it.member.text.as_deref());
        let expr = match (found, receiver) {
            _ if !self.body.keeps_expressions() => Default::default(),
            (Some(found), _) if found.is_static() || found.is_method() => {
                let literal =
                    found.id().zip(constant).map(|(item, text)| LiteralKind::String.id_in(item, text));
                self.body.path(at, text, &meaning.ids(), literal)
            }
            _ => {
                let object = receiver.map_or_else(|| self.body.other(at), |receiver| receiver.expr);
                let fields = found.map(|found| Vec::from_iter(found.id().filter(|_| !found.is_item())));
                self.body.member(at, object, text, fields.as_deref())
            }
        };
        let ty = found.filter(|it| !it.is_method()).map(|it| it.signature.result.clone()).unwrap_or_default();
        let is_constant = matches!(kind, Some(MemberKind::Constant | MemberKind::Variant));
        let value = Value {
            constant: if is_constant { Constant::Other } else { Constant::No },
            text: constant.map(Into::into),
            ..Value::new(ty, expr)
        };
        if let Some(found) = found.filter(|_| !self.is_quiet && name.usage != Usage::Named) {
            self.follow_member(at, found, receiver, &value, name.usage == Usage::Written);
        }
        value
    }

    /// What was taken for a package's namespace is a type of that name.
    fn absent_type(&self, path: smol_str::SmolStr) -> Ty {
        Ty::Absent(std::rc::Rc::new(super::ty::Absent { path, ..Default::default() }))
    }
}

/// Keeps the members that pass a test, unless none does.
fn keep_if_any<'a>(levels: &mut Vec<Vec<Found<'a>>>, test: impl Fn(&Found<'a>) -> bool) {
    if levels.iter().flatten().any(&test) {
        levels.iter_mut().for_each(|level| level.retain(&test));
        levels.retain(|level| !level.is_empty());
    }
}
