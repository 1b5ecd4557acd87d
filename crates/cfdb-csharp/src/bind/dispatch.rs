//! Which methods override or implement which, and who may call one without naming it.

use cfdb_core::schema::ImplicitUse;
use cfdb_core::{EdgeLabel as E, Node as Fact, key};

use super::Binder;
use super::members::Found;
use crate::outline::{Flag, INDEXER, MemberKind, TypeKind};

/// The names that the language, or a framework, looks for in any type.
const CONVENTIONS: &str = "GetEnumerator GetAsyncEnumerator MoveNext MoveNextAsync Current GetAwaiter GetResult IsCompleted \
    Deconstruct Dispose DisposeAsync Add Slice GetPinnableReference Configure ConfigureServices Invoke InvokeAsync \
    BindAsync TryParse";

impl<'a> Binder<'a> {
    /// Links the host to what it overrides or implements, and says so in its node.
    pub(super) fn link_dispatch(&mut self, item: Fact, found: &Found<'a>) -> Fact {
        let (member, this, place) = (found.member, self.this(), self.place.clone());
        let (classes, interfaces) = (self.classes(&this), self.interfaces(&this));
        let is_override = member.flags.has(Flag::Override);
        let is_offered = member.flags.has(Flag::Public)
            && member.kind != MemberKind::Constructor
            && !self.is_interface(&this);
        let bases = match &member.interface {
            Some(interface) => vec![self.resolve(interface, &place, Some("implements"))],
            None => classes
                .all
                .iter()
                .skip(1)
                .filter(|_| is_override)
                .chain(interfaces.all.iter().filter(|_| is_offered))
                .cloned()
                .collect(),
        };
        let mut slots =
            Vec::from_iter(bases.iter().flat_map(|base| self.declared_in(base, Some(&member.name))));
        slots.retain(|slot| is_slot(slot) && found.has_signature_of(slot));
        for slot in &slots {
            let slot = self.enter_member(slot);
            self.out.link(slot, E::DISPATCHES_TO, self.host.id);
        }
        let is_for_unknown = slots.is_empty() && (is_override || member.interface.is_some());
        let has_outside_base = classes.all.iter().any(|it| {
            self.item_of(it).is_none() && !matches!(self.key_of(it), "System.Object" | "System.ValueType")
        });
        let name = member.name.as_str();
        let implicit_use = if name.starts_with("op_")
            || matches!(name, "Finalize" | "<static>" | INDEXER)
            || name == "Main" && found.is_static()
        {
            Some(ImplicitUse::Runtime)
        } else if is_for_unknown || slots.iter().any(|slot| slot.holder.is_none()) {
            Some(ImplicitUse::Trait)
        } else {
            // Serializers and bindings read public properties.
            let is_found_by_name =
                member.kind == MemberKind::Property || CONVENTIONS.split_whitespace().any(|it| it == name);
            let is_seen = is_found_by_name
                || has_outside_base
                || !classes.absent.is_empty()
                || !interfaces.absent.is_empty();
            (is_offered && is_seen && !member.flags.has(Flag::Test)).then_some(ImplicitUse::Object)
        };
        let item = item.and(key::IN_TRAIT_IMPL, is_for_unknown || !slots.is_empty());
        implicit_use.into_iter().fold(item, |item, cause| item.and(key::IMPLICIT_USE, cause))
    }

    /// A class may implement an interface with a method that it inherits from one which does not.
    pub(super) fn link_inherited_implementations(&mut self) {
        let this = self.this();
        let classes = self.classes(&this);
        let Some(base) = classes
            .all
            .get(1)
            .filter(|base| self.item_of(base).is_some() && self.kind_of(&this) == Some(TypeKind::Class))
        else {
            return;
        };
        let inherited = self.interfaces(base);
        for interface in self.interfaces(&this).all.iter().filter(|it| !inherited.all.contains(it)) {
            for slot in self.declared_in(interface, None).into_iter().filter(is_slot) {
                let mut methods = self.levels(&this, &slot.member.name).into_iter().flatten();
                let method =
                    methods.find(|it| it.member.flags.has(Flag::Public) && it.has_signature_of(&slot));
                if let Some(id) =
                    method.filter(|it| it.is_item() && it.owner != this.id()).and_then(|it| it.id())
                {
                    let slot = self.enter_member(&slot);
                    self.out.link(slot, E::DISPATCHES_TO, id);
                }
            }
        }
    }
}

fn is_slot(found: &Found<'_>) -> bool {
    found.member.interface.is_none()
        && found.member.flags.any(&[Flag::Virtual, Flag::Abstract, Flag::Override])
}
