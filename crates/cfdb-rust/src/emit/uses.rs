//! What a walk has found: calls, arguments, references and literals.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::{EdgeLabel as E, Id, Label, Layer, Node, key};
use rustc_hash::{FxHashMap, FxHashSet};

use cfdb_extract::Ordinals;

use super::{Emitter, Visit};
use crate::body::{self, Access, Body, Site};
use crate::model::{DefId, DefKind, UnitId};
use crate::syntax::{Name, Place, print};
use crate::types::Ty;
use crate::{metrics, names};

const MAX_ARGUMENT_TEXT: usize = 200;

/// The item to which uses are credited.
pub(crate) struct Owner {
    pub id: Id,
    /// Its parameters, `self` included.
    pub params: Vec<Id>,
    pub ordinals: Ordinals,
    /// A macro may use its argument several times, which still stands in one place.
    seen: FxHashMap<(Label, Place, Name), Id>,
    linked: FxHashSet<(E, Id)>,
    locals: BTreeSet<Name>,
}

/// One walked definition with the nodes made from it, for the layers that build on those.
pub(crate) struct Walked<'a> {
    pub def: DefId,
    pub body: &'a Body,
    /// By the position of the callee's name.
    pub sites: FxHashMap<usize, (Id, &'a Site)>,
    /// By position: the items and variants that a path names.
    pub targets: FxHashMap<usize, Vec<Id>>,
    pub literals: FxHashMap<usize, Id>,
}

impl Owner {
    pub fn new(id: Id, params: Vec<Id>) -> Self {
        Self {
            id,
            params,
            ordinals: Ordinals::default(),
            seen: FxHashMap::default(),
            linked: FxHashSet::default(),
            locals: BTreeSet::new(),
        }
    }

    /// The id for an occurrence, and whether it is new.
    pub(super) fn occurrence(
        &mut self,
        label: Label,
        place: Place,
        parts: [&str; 2],
        name: Name,
    ) -> (Id, bool) {
        let key = (label, Place { is_test: false, ..place }, name);
        if let Some(&known) = self.seen.get(&key) {
            return (known, false);
        }
        let id = self.ordinals.next(self.id, &[label.as_str(), parts[0], parts[1]]);
        self.seen.insert(key, id);
        (id, true)
    }
}

impl Emitter<'_> {
    pub(super) fn uses(&mut self, def: DefId, body: &Body, owner: &mut Owner, visit: &mut Visit<'_>) {
        let (sites, targets, literals) = Default::default();
        let mut walked = Walked { def, body, sites, targets, literals };
        let new_sites = self.sites(&mut walked, owner);
        let implicit_sites = self.implicit_sites(&walked, owner);
        self.references(&mut walked, owner);
        if self.wants(Layer::References) {
            self.unbound_references(&walked, owner);
            owner.locals.extend(body.own_names.iter().cloned());
        }
        if self.wants(Layer::Operations) {
            let written = new_sites.iter().map(|(id, site)| (*id, site.at));
            self.operations(&walked, owner, written.chain(implicit_sites));
        }
        if self.wants(Layer::Literals) {
            self.literals(&mut walked, owner);
        }
        if self.wants(Layer::Arguments) || self.wants(Layer::Literals) {
            new_sites.into_iter().for_each(|(id, site)| self.arguments(&walked, id, site));
        }
        visit(self, &walked, owner);
        if self.wants(Layer::Metrics) && self.id_of(def) == Some(owner.id) {
            self.out.facts.nodes.extend(metrics::measure(self.world.def(def), owner.id));
        }
        self.out.used_rules.extend(&body.used_rules);
        body.gaps.iter().for_each(|gap| self.note_gap(self.world.module(def), gap.clone()));
        self.out.files.extend_from_slice(&body.included);
        self.out.inputs.extend(body.inputs.iter().cloned());
    }

    /// Takes over what collecting a block has left to report.
    pub(super) fn note_block(&mut self, id: UnitId) {
        let unit = self.world.unit(id);
        self.out.used_rules.extend(&unit.used_rules);
        unit.gaps.iter().for_each(|gap| self.note_gap(DefId::root(id), gap.clone()));
        self.out.files.extend_from_slice(&unit.files);
    }

    /// Gives a macro the calls in those of its rules that were never expanded, and those of `calls`, the
    /// macro calls that its rules have put in an item's place.
    pub fn unused_rules(
        &mut self,
        id: DefId,
        is_used: impl Fn(usize) -> bool,
        calls: &[DefId],
        visit: &mut Visit<'_>,
    ) {
        let Some(node) = self.id_of(id) else { return };
        let body = body::walk_unused_rules(&mut self.types, id, is_used);
        let mut owner = Owner::new(node, Vec::new());
        self.uses(id, &body, &mut owner, visit);
        for &call in calls {
            let body = body::walk(&mut self.types, call);
            self.uses(call, &body, &mut owner, visit);
        }
        self.locals(&mut owner);
    }

    pub(super) fn locals(&mut self, owner: &mut Owner) {
        if self.wants(Layer::References) && !owner.locals.is_empty() {
            let names = Vec::from_iter(owner.locals.iter().map(Name::to_string));
            self.out.facts.add(Node::patch(Label::ITEM, owner.id).and(key::LOCALS, names));
        }
    }

    pub(super) fn link_call(&mut self, owner: &mut Owner, site: Id, callee: Id) {
        self.out.facts.link(site, E::CALLS, callee);
        if owner.linked.insert((E::CALLS, callee)) {
            self.out.facts.link(owner.id, E::CALLS, callee);
        }
    }

    pub fn expanded_from(&mut self, expansion: u32) -> Arc<str> {
        self.world.expanded_macro(expansion).map(|def| self.qname(def)).unwrap_or_default()
    }

    /// A node at a position in a body.
    pub fn node_at(&self, walked: &Walked<'_>, label: Label, id: Id, at: usize) -> Node {
        self.in_code(
            label,
            id,
            walked.def.unit,
            walked.body.tokens[at].place,
            self.world.def(walked.def).cfg.is_test,
        )
    }

    /// Returns the sites that are new.
    fn sites<'b>(&mut self, walked: &mut Walked<'b>, owner: &mut Owner) -> Vec<(Id, &'b Site)> {
        let mut emitted = Vec::new();
        for (site, place) in own(walked.body, &walked.body.sites, |site| site.at) {
            let (id, is_new) =
                owner.occurrence(Label::CALL_SITE, place, [site.kind, &site.path], site.name.clone());
            walked.sites.insert(site.at, (id, site));
            let mut callees: Vec<Id> =
                site.callees.iter().filter_map(|&callee| self.callee_id(callee, site.is_settled)).collect();
            if let Some(path) = &site.unindexed {
                callees.push(names::extern_item_id(path, "Fn"));
                self.out.unindexed.insert(path.clone());
            }
            walked.targets.insert(site.at, callees.clone());
            callees.iter().for_each(|&callee| self.link_call(owner, id, callee));
            if !is_new {
                // Another use of the same argument may be bound where the first was not.
                let nodes = self.out.facts.nodes.iter_mut().rev();
                if let Some(first) = nodes.take_while(|_| !callees.is_empty()).find(|node| node.id == id) {
                    first.put(key::CALLEE_RESOLVED, true);
                    first.put(key::RESOLVER, "syn");
                    if site.unindexed.is_none() {
                        first.put(key::UNBOUND, "");
                        first.put(key::SOUGHT, "");
                    }
                }
                continue;
            }
            let mut node = self.node_at(walked, Label::CALL_SITE, id, site.at).and(key::KIND, site.kind);
            node = node
                .and(key::CALLEE_NAME, &*site.name)
                .and(key::CALLEE_PATH, &site.path)
                .and(key::ARG_COUNT, site.arguments.len());
            node =
                node.and(key::CALLEE_RESOLVED, !callees.is_empty()).and(key::IS_INDIRECT, site.is_indirect);
            node = node
                .and(key::RESOLVER, if callees.is_empty() { "" } else { "syn" })
                .and(key::EXPANDED_FROM, self.expanded_from(place.expansion));
            let unbound = match site.kind {
                _ if site.unindexed.is_some() => "supposed",
                _ if site.has_unknown_owner => "member",
                _ if !callees.is_empty() || site.is_indirect => "",
                "method" => "member",
                _ => "name",
            };
            node = node
                .and(key::UNBOUND, unbound)
                .and(key::HAS_SPREAD, site.is_uncounted || self.may_fit_by_cfg(site));
            if let Some(sought) = &site.sought {
                node.put(key::SOUGHT, self.sought_name(sought, &site.name));
            }
            if !matches!(site.receiver, Ty::Unknown | Ty::Var(_)) {
                node.put(key::RECEIVER_TYPE, self.types.display(&site.receiver, walked.def));
            }
            self.out.facts.add(node);
            self.out.facts.link(owner.id, E::INVOKES_AT, id);
            emitted.push((id, site));
        }
        emitted
    }

    /// Targets are looked up whatever the layers, as the base holds every external item that any layer names.
    fn references(&mut self, walked: &mut Walked<'_>, owner: &mut Owner) {
        for (reference, _) in own(walked.body, &walked.body.references, |reference| reference.at) {
            let target = |&def: &DefId| {
                if let Some(position) = reference.field {
                    self.field_id(def, position)
                } else {
                    self.id_of(def)
                }
            };
            let mut targets: Vec<Id> = reference.targets.iter().filter_map(target).collect();
            if reference.field.is_none() {
                targets.extend(reference.targets.iter().filter_map(|&def| self.extern_variant_id(def)));
                walked.targets.insert(reference.at, targets.clone());
            }
            if !self.wants(Layer::References) || targets.is_empty() {
                continue;
            }
            let Some(node) = self.reference(walked, owner, reference.at, reference.access) else { continue };
            let id = self.out.facts.add(node);
            targets.into_iter().for_each(|target| self.out.facts.link(id, E::REFERS_TO, target));
            for &def in &reference.targets {
                let item =
                    if self.world.def(def).kind == DefKind::Variant { self.world.parent(def) } else { def };
                let item = self.id_of(item).filter(|&item| owner.linked.insert((E::USES, item)));
                item.into_iter().for_each(|item| self.out.facts.link(owner.id, E::USES, item));
            }
        }
    }

    /// Of a word that a macro repeats, a bound use has come first, and stands for the others.
    fn unbound_references(&mut self, walked: &Walked<'_>, owner: &mut Owner) {
        for (unbound, _) in own(walked.body, &walked.body.unbound, |unbound| unbound.at) {
            let Some(node) = self.reference(walked, owner, unbound.at, unbound.access) else { continue };
            let sought = unbound.sought.as_ref().map(|sought| self.sought_name(sought, node.get(key::NAME)));
            let node = node.and(key::UNBOUND, if sought.is_some() { "name" } else { "member" });
            self.out.facts.add(node.and(key::SOUGHT, sought.unwrap_or_default()));
        }
    }

    /// The node of a reference, linked to its owner; none if it has one already.
    fn reference(
        &mut self,
        walked: &Walked<'_>,
        owner: &mut Owner,
        at: usize,
        access: Access,
    ) -> Option<Node> {
        let (name, place) = (&walked.body.tokens[at].text, walked.body.tokens[at].place);
        let kind = match access {
            Access::Type => "type",
            Access::Read => "read",
            Access::Write => "write",
        };
        let (id, true) = owner.occurrence(Label::REFERENCE, place, [kind, name], kind.into()) else {
            return None;
        };
        self.out.facts.link(owner.id, E::REFERENCES_AT, id);
        let node =
            self.node_at(walked, Label::REFERENCE, id, at).and(key::KIND, kind).and(key::NAME, &**name);
        Some(node.and(key::EXPANDED_FROM, self.expanded_from(place.expansion)))
    }

    /// Whether a `cfg` on an argument or a parameter makes their number vary, such that the two can agree.
    fn may_fit_by_cfg(&self, site: &Site) -> bool {
        let most = site.arguments.len() + usize::from(site.kind == "method");
        let least = most - site.conditional_arguments;
        let fits = |&callee: &DefId| {
            let def = self.world.def(callee);
            let source = def.source.as_ref().filter(|_| def.kind == DefKind::Fn && def.derive.is_none());
            let Some(source) = source else { return least < most };
            let conditional = source.header.conditional_params;
            let takes = def.signature.inputs.len();
            (least < most || conditional > 0) && least <= takes && takes.saturating_sub(conditional) <= most
        };
        match site.kind {
            "call" | "method" if !site.callees.is_empty() => site.callees.iter().any(fits),
            _ => least < most,
        }
    }

    fn literals(&mut self, walked: &mut Walked<'_>, owner: &mut Owner) {
        for (&at, place) in own(walked.body, &walked.body.literals, |at| *at) {
            let token = &walked.body.tokens[at];
            let (kind, text) = match token.string() {
                Some(text) => ("string", text),
                None if token.text.starts_with(|c: char| c.is_ascii_digit()) => {
                    ("number", token.text.to_string())
                }
                None => continue,
            };
            let (id, is_new) = owner.occurrence(Label::LITERAL, place, [kind, &text], Name::default());
            walked.literals.insert(at, id);
            if is_new {
                let node = self.node_at(walked, Label::LITERAL, id, at);
                self.out.facts.add(node.and(key::KIND, kind).and(key::TEXT, text));
                self.out.facts.link(owner.id, E::HAS_LITERAL, id);
            }
        }
    }

    fn arguments(&mut self, walked: &Walked<'_>, call: Id, site: &Site) {
        if let Some((receiver, _)) = site.chained_on.and_then(|at| walked.sites.get(&at)) {
            self.out.facts.link(call, E::CHAINED_ON, *receiver);
        }
        for (position, argument) in site.arguments.iter().enumerate() {
            let tokens = walked.body.tokens.get(argument.tokens.clone()).unwrap_or_default();
            let first =
                argument.tokens.start + tokens.iter().position(|token| !token.text.is_empty()).unwrap_or(0);
            let id = call.child(&["argument", &position.to_string()]);
            let node = self
                .node_at(walked, Label::ARGUMENT, id, first)
                .and(key::POSITION, position)
                .and(key::KIND, argument.kind);
            self.out.facts.add(node.and(key::TEXT, print::excerpt(tokens, MAX_ARGUMENT_TEXT)));
            self.out.facts.link(call, E::RECEIVES_ARG, id);
            let Some(subject) = argument.subject else { continue };
            for &target in
                walked.targets.get(&subject).into_iter().flatten().chain(walked.literals.get(&subject))
            {
                self.out.facts.link(id, E::REFERS_TO, target);
            }
        }
    }
}

/// The findings that stand in the workspace's own text, in the order of their tokens.
pub(super) fn own<'b, T>(body: &Body, found: &'b [T], position: impl Fn(&T) -> usize) -> Vec<(&'b T, Place)> {
    let placed = found.iter().filter_map(|it| Some((it, body.tokens.get(position(it))?.place)));
    let mut own: Vec<(&T, Place)> = placed.filter(|(_, place)| !place.is_foreign).collect();
    own.sort_by_key(|(it, _)| position(it));
    own
}
