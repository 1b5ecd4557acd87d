//! Attributes.

use cfdb_core::{EdgeLabel as E, Id, Label as L, key};
use smol_str::format_smolstr;

use super::ty::Ty;
use super::{Binder, Place, Value};
use crate::outline::TypeName;
use crate::syntax::Node;

impl<'a> Binder<'a> {
    /// Walks the attributes of a declaration. With a `holder`, each gets a node.
    pub(super) fn attributes(&mut self, node: Node<'a>, holder: Option<Id>) {
        let lists = node.all("attribute_list").chain(Some(node).filter(|node| node.is("global_attribute")));
        for attribute in lists.flat_map(|list| list.all("attribute")) {
            let (name, place) = (TypeName::of_field(attribute, "name"), self.place.clone());
            self.wishes.at = attribute.start();
            let ty = self.attribute_type(&name, &place);
            if let Some(last) = name.segments().last() {
                self.type_reference(*last.at, &last.name, &ty, "");
                last.args.iter().for_each(|arg| _ = self.resolve(arg, &place, Some("generic")));
            }
            if let Some(holder) = holder.filter(|_| !self.is_quiet) {
                let written =
                    Vec::from_iter(name.segments().iter().map(|segment| segment.name.as_str())).join(".");
                let id = self.out.next_id(holder, L::ATTRIBUTE, &[&written]);
                let fact = self.placed(L::ATTRIBUTE, id, attribute.start()).and(key::NAME, written);
                self.out.attach(
                    holder,
                    E::HAS_ATTRIBUTE,
                    fact.and(key::TEXT, self.input.source.render(attribute.range())),
                );
            }
            for argument in attribute.child("attribute_argument_list").into_iter().flat_map(Node::parts) {
                // The grammar may take `Name = 1` for an assignment.
                let argument = argument.child("assignment_expression").unwrap_or(argument);
                match argument.parts().next().filter(|_| argument.has("=")) {
                    Some(name) => drop(self.set_member(&Value::of(ty.clone()), name, argument.after("="))),
                    None => drop(self.optional(argument.parts().last(), &Ty::Unknown)),
                }
            }
        }
    }

    /// The class of an attribute, whose name may be written without its `Attribute`.
    pub fn attribute_type(&mut self, name: &TypeName, place: &Place<'a>) -> Ty {
        let mut longer = name.clone();
        if let TypeName::Path(segments, _) = &mut longer
            && let Some(last) = segments.last_mut().filter(|last| !last.name.ends_with("Attribute"))
        {
            last.name = format_smolstr!("{}Attribute", last.name);
        }
        let by_longer = self.resolve(&longer, place, None);
        if by_longer.id().is_some() {
            return by_longer;
        }
        let by_written = self.resolve(name, place, None);
        if by_written.id().is_some() && self.classes(&by_written).all.len() > 2 {
            by_written
        } else {
            by_longer
        }
    }

    /// The item that stands for a type in the facts, if there is one.
    pub fn enter(&mut self, ty: &Ty) -> Option<Id> {
        self.type_meaning(ty).ids().pop()
    }

    /// The string that a constant is declared as.
    pub fn constant_text(&mut self, name: &TypeName, place: &Place<'a>) -> Option<&'a str> {
        let (last, path) = name.segments().split_last()?;
        let owner = match path {
            [] => self.definition(place.ty?).this.clone(),
            _ => self.resolve(&TypeName::Path(path.to_vec(), false), place, None),
        };
        self.levels(&owner, &last.name).concat().first()?.member.text.as_deref()
    }
}
