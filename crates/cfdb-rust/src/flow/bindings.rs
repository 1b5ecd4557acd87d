//! The bindings of one body, and their hops as facts.

use std::ops::Range;

use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Flows, Hop, Sink};
use crate::body::Access;
use crate::model::DefId;
use crate::syntax::{Kind, Name, Place, Tokens};

/// A macro may put its argument in several positions, so what stands in the source goes by its place.
#[derive(Default)]
pub(super) struct Bindings {
    all: Vec<Binding>,
    variables: FxHashMap<(Place, Name), usize>,
    /// A field of an unknown type has only its name.
    fields: FxHashMap<(Option<Id>, Name), usize>,
    hops: FxHashSet<(usize, &'static str, Place, i64)>,
    /// The positions of the names that the walk has dealt with, and whether as a field.
    seen: FxHashSet<(usize, bool)>,
    fallbacks: FxHashSet<Place>,
}

struct Binding {
    id: Id,
    kind: &'static str,
    name: Name,
    at: usize,
    is_consumed: bool,
}

impl Bindings {
    pub fn is_new_fallback(&mut self, place: Place) -> bool {
        self.fallbacks.insert(place)
    }

    /// The name at `at` is written to, and so is no mention of its value.
    pub fn skip(&mut self, at: usize, is_field: bool) {
        self.seen.insert((at, is_field));
    }
}

impl Flows<'_, '_> {
    /// Declares the variable named at `at`, and gives the way into it.
    pub(super) fn variable(&mut self, at: usize, kind: &'static str, hop: &'static str) -> Sink {
        if self.walked.body.tokens[at].place.is_foreign {
            return Sink::consumed();
        }
        let index = self.declared(at).unwrap_or_else(|| {
            let index = self.add(kind, self.key(at).1, at);
            self.bindings.variables.insert(self.key(at), index);
            index
        });
        let binding = &self.bindings.all[index];
        Hop { variables: vec![binding.id], ..Hop::new(hop, &binding.name, Some(at)) }.into()
    }

    /// Makes the name at `at` declare the same variable as the one at `first`.
    pub(super) fn alias(&mut self, at: usize, first: usize) {
        if let Some(index) = self.declared(first) {
            self.bindings.variables.insert(self.key(at), index);
        }
    }

    /// The variable that the name at `at` means.
    pub(super) fn meant(&self, at: usize) -> Option<Id> {
        Some(self.bindings.all[self.declared(*self.walked.body.locals.get(&at)?)?].id)
    }

    pub(super) fn mention(&mut self, at: usize, sink: &Sink) {
        self.bindings.skip(at, false);
        if let Some(index) = self.walked.body.locals.get(&at).and_then(|&declared| self.declared(declared)) {
            self.deliver(index, at, sink);
        }
    }

    /// A read of the field that is named at `at`.
    pub(super) fn read(&mut self, at: usize, sink: &Sink) {
        self.bindings.skip(at, true);
        match self.references.get(&(at, true)).and_then(|it| Some((it.targets[0], it.field?))) {
            Some((owner, position)) => self.read_field(owner, position, at, sink),
            None => self.read_binding(None, self.key(at).1, at, sink),
        }
    }

    pub(super) fn read_field(&mut self, owner: DefId, position: usize, at: usize, sink: &Sink) {
        if let Some((field, name)) = self.workspace_field(owner, position) {
            self.read_binding(Some(field), name, at, sink);
        }
    }

    pub(super) fn workspace_field(&mut self, owner: DefId, position: usize) -> Option<(Id, Name)> {
        let world = self.emitter.world;
        let field = world.def(owner).signature.inputs.get(position).filter(|_| world.is_member(owner))?;
        Some((self.emitter.field_id(owner, position)?, field.name.clone()))
    }

    /// The workspace's field that is named at `at`.
    pub(super) fn field_at(&mut self, at: usize) -> Option<Id> {
        let reference = *self.references.get(&(at, true))?;
        Some(self.workspace_field(reference.targets[0], reference.field?)?.0)
    }

    /// Any word in tokens that are not understood may be a use, and so may a word in a format string.
    pub(super) fn consume_names(&mut self, range: Range<usize>) {
        let tokens = &self.walked.body.tokens;
        let mut words = FxHashSet::default();
        for at in range.filter(|&at| at < tokens.len()) {
            let is_field = at > 1
                && tokens.word(at - 1) == "."
                && tokens.word(at - 2) != "."
                && !matches!(tokens.word(at + 1), "(" | ":");
            match tokens[at].kind {
                Kind::Literal if tokens[at].text.contains('{') => {
                    words.extend(tokens[at].text.split(|c: char| !c.is_alphanumeric() && c != '_'));
                }
                Kind::Ident | Kind::RawIdent if is_field && !tokens[at].is("await") => {
                    self.read(at, &Sink::consumed())
                }
                Kind::Ident | Kind::RawIdent => _ = words.insert(&*tokens[at].text),
                _ => {}
            }
        }
        for binding in self.bindings.all.iter_mut().filter(|binding| binding.kind != "field") {
            binding.is_consumed |= words.contains(&*binding.name);
        }
    }

    /// Counts each use that the walk did not come to as consuming, and emits the bindings.
    pub(super) fn finish(mut self) {
        let body = self.walked.body;
        for at in 0..body.tokens.len() {
            if body.locals.contains_key(&at) && !self.bindings.seen.contains(&(at, false)) {
                self.mention(at, &Sink::consumed());
            }
        }
        for reference in body.references.iter().filter(|it| it.field.is_some() && it.access == Access::Read) {
            if !self.bindings.seen.contains(&(reference.at, true)) {
                self.read(reference.at, &Sink::consumed());
            }
        }
        for binding in std::mem::take(&mut self.bindings.all) {
            let node = self.node(Label::BINDING, binding.id, binding.at).and(key::KIND, binding.kind);
            self.emitter
                .out
                .facts
                .add(node.and(key::NAME, &*binding.name).and(key::IS_CONSUMED, binding.is_consumed));
            self.emitter.out.facts.link(self.owner.id, E::HAS_BINDING, binding.id);
        }
    }

    fn read_binding(&mut self, field: Option<Id>, name: Name, at: usize, sink: &Sink) {
        if self.walked.body.tokens[at].place.is_foreign {
            return;
        }
        let key = (field, name.clone());
        let index = self.bindings.fields.get(&key).copied().unwrap_or_else(|| {
            let index = self.add("field", name, at);
            let id = self.bindings.all[index].id;
            field.into_iter().for_each(|field| self.emitter.out.facts.link(field, E::PASSED_TO, id));
            self.bindings.fields.insert(key, index);
            index
        });
        let first = &mut self.bindings.all[index].at;
        *first = at.min(*first);
        self.deliver(index, at, sink);
    }

    fn deliver(&mut self, index: usize, mention: usize, sink: &Sink) {
        self.bindings.all[index].is_consumed |= sink.is_consumed;
        let from = self.bindings.all[index].id;
        for hop in &sink.hops {
            let at = hop.at.unwrap_or(mention);
            let place = self.walked.body.tokens[at].place;
            self.bindings.all[index].is_consumed |= place.is_foreign;
            if place.is_foreign || !self.bindings.hops.insert((index, hop.kind, place, hop.position)) {
                continue;
            }
            let id = self.owner.ordinals.next(from, &[hop.kind, &hop.target, &hop.position.to_string()]);
            let node =
                self.node(Label::FLOW, id, at).and(key::KIND, hop.kind).and(key::CONFIDENCE, hop.confidence);
            let facts = &mut self.emitter.out.facts;
            facts.add(node.and(key::TARGET, &*hop.target).and(key::POSITION, hop.position));
            facts.link(from, E::FLOWS_TO, id);
            hop.variables.iter().for_each(|&variable| facts.link(id, E::FLOWS_TO, variable));
            hop.edges.iter().for_each(|&(label, to)| facts.link(id, label, to));
        }
    }

    fn add(&mut self, kind: &'static str, name: Name, at: usize) -> usize {
        let id = self.owner.ordinals.next(self.owner.id, &["binding", kind, &name]);
        self.bindings.all.push(Binding { id, kind, name, at, is_consumed: false });
        self.bindings.all.len() - 1
    }

    fn declared(&self, at: usize) -> Option<usize> {
        self.bindings.variables.get(&self.key(at)).copied()
    }

    fn key(&self, at: usize) -> (Place, Name) {
        let token = &self.walked.body.tokens[at];
        (token.place, token.text.clone())
    }

    fn node(&self, label: Label, id: Id, at: usize) -> Node {
        self.emitter.node_at(self.walked, label, id, at).and(key::ENCLOSING, &self.enclosing)
    }
}
