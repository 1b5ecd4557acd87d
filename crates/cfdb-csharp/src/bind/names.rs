//! What a name in an expression means.

use smol_str::SmolStr;

use super::overloads::Group;
use super::scopes::{Imported, Scoped, scopes_around};
use super::ty::Ty;
use super::uses::Meaning;
use super::{Binder, Value};
use crate::outline::{CONSTRUCTOR, Flag, Segment, TypeName};
use crate::syntax::Node;

/// What an expression is, which need not be a value.
pub(super) enum Operand<'a> {
    Value(Value),
    Type(Ty),
    Namespace(SmolStr),
    /// Nothing has been written of their name yet.
    Methods(Box<Group<'a>>),
}

/// What is done with a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Read,
    Written,
    Called,
    /// In `nameof`.
    Named,
}

/// One name in an expression.
pub(super) struct Name<'a> {
    pub segment: Segment,
    /// With what it is taken from.
    pub whole: Node<'a>,
    pub usage: Usage,
}

impl<'a> Binder<'a> {
    pub(super) fn operand(&mut self, node: Node<'a>, usage: Usage) -> Operand<'a> {
        self.operand_before(node, usage, None)
    }

    /// `expected` is the type that the code around wants, if any.
    pub(super) fn value_of(&mut self, operand: Operand<'a>, node: Node<'a>, expected: &Ty) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Methods(group) => self.method_value(&group, expected),
            Operand::Namespace(path) => {
                let last = Segment::of(node.field("name").unwrap_or(node));
                self.reference(*last.at, &last.name, "read", "", &Meaning::unbound("name", &path));
                self.plain(node.start(), Ty::Unknown)
            }
            Operand::Type(_) => self.plain(node.start(), Ty::Unknown),
        }
    }

    pub(super) fn is_discard(&self, node: Node<'a>) -> bool {
        node.text() == "_" && !self.locals.iter().any(|local| local.name == "_")
    }

    /// `next` is the member that is taken from it.
    fn operand_before(&mut self, node: Node<'a>, usage: Usage, next: Option<&str>) -> Operand<'a> {
        let name = |last: Node<'a>| Name { segment: Segment::of(last), whole: node, usage };
        let last = node.field("name").map(name);
        match (node.kind(), last, node.parts().next()) {
            ("identifier" | "generic_name", ..) => self.simple_name(&name(node), next),
            ("predefined_type", ..) => Operand::Type(self.written_type(Some(node), "")),
            ("member_binding_expression", Some(name), _) => {
                self.member(Operand::Value(self.tested.clone()), &name)
            }
            ("alias_qualified_name", Some(name), Some(alias)) if alias.text() == "global" => {
                self.member(Operand::Namespace(SmolStr::default()), &name)
            }
            (
                "member_access_expression" | "qualified_name" | "alias_qualified_name",
                Some(name),
                Some(first),
            ) => {
                let inner = if usage == Usage::Named { usage } else { Usage::Read };
                let mut object = self.operand_before(first, inner, Some(&name.segment.name));
                if let Operand::Value(value) = &mut object
                    && let (Ty::Pointer(target), true) = (&value.ty, node.has("->"))
                {
                    value.ty = Ty::clone(target);
                }
                self.member(object, &name)
            }
            _ => Operand::Value(self.expr(node, &Ty::Unknown)),
        }
    }

    fn simple_name(&mut self, name: &Name<'a>, next: Option<&str>) -> Operand<'a> {
        let (text, at, arity) = (&name.segment.name, *name.segment.at, name.segment.args.len());
        self.wishes.at = at;
        if let Some(local) = self
            .locals
            .iter()
            .rev()
            .find(|local| local.name == *text && (arity == 0 || local.function.is_some()))
        {
            let (value, variable) = (local.value.clone(), local.variable);
            return match local.function.clone() {
                Some(function) => self.members_as(vec![vec![function]], None, None, name),
                None if self.is_meant_as_type(text, &value.ty, next) => self.type_operand(name),
                None => Operand::Value(Value { expr: self.body.variable(at, variable), ..value }),
            };
        }
        let place = self.place.clone();
        let is_type_param = place.params.iter().any(|param| self.types.params[param.0].0.name == *text);
        let mut around = place.ty.filter(|_| !is_type_param);
        while let Some(id) = around {
            let this = self.definition(id).this.clone();
            let levels = self.usable_levels(&this, name);
            match levels.first().and_then(|level| level.first()) {
                Some(first)
                    if !first.is_method()
                        && self.is_meant_as_type(text, &first.signature.result.clone(), next) =>
                {
                    break;
                }
                Some(_) => return self.members_as(levels, None, None, name),
                None if name.usage != Usage::Called && self.type_in(&this, &place, text, arity).is_some() => {
                    break;
                }
                None => {}
            }
            if let Some(ty) = self.primary_parameter(&this, text).filter(|_| around == place.ty) {
                if self.is_meant_as_type(text, &ty, next) {
                    break;
                }
                self.body.local_name(text);
                return Operand::Value(self.plain(at, ty));
            }
            around = self.definition(id).outer;
        }
        if name.usage != Usage::Called && self.first_name(&place, text, arity).is_some() {
            return self.type_operand(name);
        }
        self.imported_member(name).unwrap_or_else(|| self.unknown_name(name))
    }

    /// A value that is named as its type is stands for that type before a static member.
    fn is_meant_as_type(&mut self, name: &str, ty: &Ty, next: Option<&str>) -> bool {
        let (ty, place) = (self.unlifted(ty), self.place.clone());
        let Some(next) = next.filter(|_| self.decl_of(&ty).is_some_and(|decl| decl.name == name)) else {
            return false;
        };
        let members = self.levels(&ty, next).concat();
        let is_static = if members.is_empty() {
            self.type_in(&ty, &place, next, 0).is_some()
        } else {
            members.iter().all(|it| it.is_static())
        };
        is_static && self.first_name(&place, name, 0).is_some()
    }

    fn type_operand(&mut self, name: &Name<'a>) -> Operand<'a> {
        let place = self.place.clone();
        self.scoped_name(&TypeName::Path(vec![name.segment.clone()], false), &place, Some("")).into()
    }

    fn primary_parameter(&mut self, this: &Ty, name: &str) -> Option<Ty> {
        let parts = &self.definition(this.id()?).parts;
        // Only another part's constructor needs a look-up to be known to be absent.
        if parts.len() == 1
            && !parts[0].decl.members_named(Some(CONSTRUCTOR)).iter().any(|it| it.flags.has(Flag::Implied))
        {
            return None;
        }
        let primary = self
            .declared_in(this, Some(CONSTRUCTOR))
            .into_iter()
            .find(|it| it.member.flags.has(Flag::Implied))?;
        primary
            .member
            .params
            .iter()
            .position(|param| param.name == name)
            .map(|at| primary.signature.params[at].clone())
    }

    /// A static member that `using static` brings in.
    fn imported_member(&mut self, name: &Name<'a>) -> Option<Operand<'a>> {
        let place = self.place.clone();
        let found = scopes_around(&place).find_map(|scope| {
            let mut all = Vec::new();
            for Imported { using, target, .. } in
                self.imports(&place, scope).iter().filter(|it| it.using.is_static)
            {
                let Scoped::Type(ty) = target else { continue };
                let mut offered = self.declared_in(ty, Some(&name.segment.name));
                offered.retain(|it| {
                    it.is_static() && !it.member.flags.has(Flag::Extension) && self.is_accessible(it)
                });
                if !offered.is_empty() && self.takes(&place, using) {
                    all.append(&mut offered);
                }
            }
            (!all.is_empty()).then_some(all)
        })?;
        Some(self.members_as(vec![found], None, None, name))
    }

    /// It may be a package's type, a member of a base class that is not known, or something generated.
    fn unknown_name(&mut self, name: &Name<'a>) -> Operand<'a> {
        let (text, at, place) = (&name.segment.name, *name.segment.at, self.place.clone());
        if name.usage == Usage::Called {
            return self.members_as(Vec::new(), None, None, name);
        }
        if matches!(text.as_str(), "_" | "field") {
            return Operand::Value(
                self.plain(at, if text == "field" { self.returns.0.clone() } else { Ty::Unknown }),
            );
        }
        let may_be_inherited =
            self.classes(&self.this()).is_open && place.ty.is_some() && name.segment.args.is_empty();
        let is_namespace = matches!(self.absent(&place, None, text), Scoped::Namespace(_));
        if is_namespace
            || text.starts_with(char::is_uppercase) && !may_be_inherited && name.usage != Usage::Written
        {
            return self.type_operand(name);
        }
        self.reference(
            at,
            text,
            if name.usage == Usage::Written { "write" } else { "read" },
            "",
            &Meaning::unbound("name", ""),
        );
        Operand::Value(self.plain(at, Ty::Unknown))
    }
}

impl From<Scoped> for Operand<'_> {
    fn from(scoped: Scoped) -> Self {
        match scoped {
            Scoped::Type(ty) => Self::Type(ty),
            Scoped::Namespace(name) => Self::Namespace(name),
        }
    }
}
