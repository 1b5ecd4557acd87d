//! What a type extends and implements.

use std::rc::Rc;

use super::ty::{Ty, TypeId};
use super::{Binder, Place};
use crate::library::LIBRARY;
use crate::outline::{Flag, TypeKind};

/// No sound type has more.
const MAX_SUPERTYPES: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct Supertypes {
    /// Each comes before those that it extends.
    pub all: Vec<Ty>,
    /// Those that have no declaration.
    pub absent: Vec<Ty>,
    /// Some of their members are not known.
    pub is_open: bool,
}

impl Supertypes {
    fn append(&mut self, other: &Self) {
        self.all.retain(|known| !other.all.contains(known));
        self.all.extend(other.all.iter().take(MAX_SUPERTYPES.saturating_sub(self.all.len())).cloned());
        self.absent
            .extend(other.absent.iter().take(MAX_SUPERTYPES.saturating_sub(self.absent.len())).cloned());
        self.is_open |= other.is_open;
    }
}

impl<'a> Binder<'a> {
    /// A type and the classes that it extends. For a type without a definition, those that give it its members.
    pub fn classes(&mut self, ty: &Ty) -> Rc<Supertypes> {
        let stand_in = match ty {
            Ty::Named(id, args) => {
                let own = self.definition(*id).classes.clone().unwrap_or_else(|| self.find_classes(*id));
                return self.instantiated(own, *id, args);
            }
            Ty::Unknown | Ty::Absent(_) => {
                return Rc::new(Supertypes { all: Vec::new(), absent: vec![ty.clone()], is_open: true });
            }
            Ty::Array(..) => self.known("System.Array", &[]),
            Ty::Tuple(all) => match LIBRARY.find("System", "ValueTuple", all.len().min(7)) {
                Some(entry) => {
                    Ty::Named(self.library_type(entry), all.iter().take(7).map(|it| it.1.clone()).collect())
                }
                None => Ty::Unknown,
            },
            Ty::Param(_) => {
                let constraints = self.constraints(ty);
                let class = constraints.into_iter().find(|it| !self.is_interface(it));
                class.unwrap_or_else(|| self.keyword_type("object"))
            }
            _ => self.keyword_type("object"),
        };
        self.deeper(Rc::default(), |this| this.classes(&stand_in))
    }

    /// All that a type implements or, being an interface, extends.
    pub fn interfaces(&mut self, ty: &Ty) -> Rc<Supertypes> {
        let direct = match ty {
            Ty::Named(id, args) => {
                let own =
                    self.definition(*id).interfaces.clone().unwrap_or_else(|| self.find_interfaces(*id));
                return self.instantiated(own, *id, args);
            }
            Ty::Array(element, 1) => {
                let lists =
                    ["System.Collections.Generic.IList`1", "System.Collections.Generic.IReadOnlyList`1"];
                let mut all = Vec::from(lists.map(|key| self.known(key, std::slice::from_ref(element))));
                all.push(self.known("System.Array", &[]));
                all
            }
            Ty::Param(_) => self.constraints(ty),
            _ => Vec::from_iter(self.classes(ty).all.first().cloned()),
        };
        Rc::new(self.deeper(Supertypes::default(), |this| this.interfaces_of_all(&direct)))
    }

    /// The types in which a member of a value is looked for, in order.
    pub(super) fn searched(&mut self, ty: &Ty) -> Rc<Supertypes> {
        let classes = self.classes(ty);
        if !matches!(ty, Ty::Param(_)) && self.kind_of(ty) != Some(TypeKind::Interface) {
            return classes;
        }
        let mut all = Supertypes::clone(&classes);
        let object = all.all.pop();
        all.append(&self.interfaces(ty));
        all.all.extend(object);
        Rc::new(all)
    }

    /// A type as one of its supertypes, by that one's definition.
    pub(super) fn seen_as(&mut self, ty: &Ty, wanted: TypeId) -> Option<Ty> {
        if ty.id() == Some(wanted) {
            return Some(ty.clone());
        }
        let is_interface = self.definition(wanted).parts[0].decl.kind == TypeKind::Interface;
        let supertypes = if is_interface { self.interfaces(ty) } else { self.classes(ty) };
        supertypes.all.iter().find(|it| it.id() == Some(wanted)).cloned()
    }

    /// As [`Self::seen_as`], by a key.
    pub fn seen_as_key(&mut self, ty: &Ty, key: &str) -> Option<Ty> {
        let (classes, interfaces) = (self.classes(ty), self.interfaces(ty));
        classes.all.iter().chain(&interfaces.all).find(|it| self.key_of(it) == key).cloned()
    }

    pub(super) fn constraints(&mut self, ty: &Ty) -> Vec<Ty> {
        let Ty::Param(param) = ty else { return Vec::new() };
        let (param, place) = self.types.params[param.0].clone();
        param.constraints.iter().map(|constraint| self.resolve(constraint, &place, None)).collect()
    }

    pub(super) fn is_interface(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Absent(absent) if absent.is_interface())
            || self.kind_of(ty) == Some(TypeKind::Interface)
    }

    /// Where the names in a type's list of bases stand, which do not see its members.
    pub(super) fn header_place(&self, id: TypeId, inside: Place<'a>) -> Place<'a> {
        Place { ty: self.definition(id).outer, params: Rc::clone(&self.definition(id).params), ..inside }
    }

    /// The first `count` bases of each part.
    fn bases(&mut self, id: TypeId, count: usize) -> Vec<Ty> {
        let mut all = Vec::new();
        for part in self.definition(id).parts.clone() {
            let place = self.header_place(id, part.place(None));
            all.extend(part.decl.bases.iter().take(count).map(|base| self.resolve(base, &place, None)));
        }
        all
    }

    fn find_classes(&mut self, id: TypeId) -> Rc<Supertypes> {
        let (this, part) = (self.definition(id).this.clone(), self.definition(id).parts[0]);
        let mut found = Supertypes {
            all: vec![this],
            absent: Vec::new(),
            is_open: part.is_sketch() || part.decl.flags.has(Flag::Open),
        };
        // This ends a cycle.
        self.types.definitions[id.0].classes = Some(Rc::new(found.clone()));
        let written = if part.decl.kind == TypeKind::Class { self.bases(id, 1) } else { Vec::new() };
        let base = written.into_iter().find(|base| !self.is_interface(base) && !matches!(base, Ty::Param(_)));
        let implied = match part.decl.kind {
            TypeKind::Struct => "System.ValueType",
            TypeKind::Enum => "System.Enum",
            TypeKind::Delegate => "System.MulticastDelegate",
            TypeKind::Class | TypeKind::Interface => "System.Object",
        };
        let implied = Some(self.known(implied, &[])).filter(|_| part.decl.key != "System.Object");
        for base in base.clone().into_iter().chain(implied.filter(|_| base.is_none_or(|it| it.is_unknown())))
        {
            let inherited = self.deeper(Rc::default(), |this| this.classes(&base));
            found.append(&inherited);
        }
        Rc::clone(self.types.definitions[id.0].classes.insert(Rc::new(found)))
    }

    fn find_interfaces(&mut self, id: TypeId) -> Rc<Supertypes> {
        self.types.definitions[id.0].interfaces = Some(Rc::default());
        let (part, mut direct) = (self.definition(id).parts[0], self.bases(id, usize::MAX));
        let mut found = Supertypes::default();
        // The library lists them all.
        if part.id.is_none() && !part.is_sketch() {
            found.all.extend(direct.extract_if(.., |base| self.is_interface(base)));
        } else if matches!(part.decl.kind, TypeKind::Enum | TypeKind::Delegate) {
            direct.extend(self.classes(&self.definition(id).this.clone()).all.get(1).cloned());
        }
        found.append(&self.deeper(Supertypes::default(), |this| this.interfaces_of_all(&direct)));
        found.is_open |= part.is_sketch();
        Rc::clone(self.types.definitions[id.0].interfaces.insert(Rc::new(found)))
    }

    fn interfaces_of_all(&mut self, direct: &[Ty]) -> Supertypes {
        let mut found = Supertypes::default();
        for base in direct {
            if base.is_unknown() {
                found.append(&self.classes(base));
                continue;
            }
            found.all.extend((self.is_interface(base) && !found.all.contains(base)).then(|| base.clone()));
            found.append(&self.interfaces(base));
        }
        found
    }

    fn instantiated(&self, own: Rc<Supertypes>, id: TypeId, args: &[Ty]) -> Rc<Supertypes> {
        let definition = self.definition(id);
        if args == definition.this.args() {
            return own;
        }
        let each = |all: &[Ty]| all.iter().map(|ty| ty.substituted(&definition.params, args)).collect();
        Rc::new(Supertypes { all: each(&own.all), absent: each(&own.absent), is_open: own.is_open })
    }
}
