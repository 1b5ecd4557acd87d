//! The facts of a name's use: a reference, a call site, or an edge to a type.
//!
//! Several variants may have the same code, and a macro may repeat its argument. What is written once has one fact.

use cfdb_core::schema::{CallKind, OperationKind};
use cfdb_core::{Id, Label as L, Layer, Node, key};
use cfdb_extract::nesting::Operation;
use cfdb_extract::writer::Target;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::names::{Hit, Meaning};
use super::outside::{Extern, ExternKind, primitive_id};
use super::ty::Ty;
use super::{Binder, LocalKind, Mode};
use crate::preprocess::Origin;
use crate::syntax::{Name, Pos};

/// The `kind` of a reference that uses nothing: a prototype, a `using`, or a name in the body of a macro.
pub(super) const DECLARES: &str = "re_export";
pub(crate) const RESOLVER: &str = "c";

/// An item, a place in the file, and a name.
pub(super) type Spot = (Id, u32, SmolStr);

#[derive(Default)]
pub(super) struct Written {
    /// By [`Pos`], whether the name there is accounted for.
    pub claimed: Vec<bool>,
    /// They are added last, as later work may bind them.
    pub sites: Vec<Site>,
    /// Each with the variant that it is from.
    site_at: FxHashMap<Spot, (usize, usize)>,
    references: FxHashSet<(Spot, Option<Id>)>,
    first_variants: FxHashMap<Spot, usize>,
    pub variables: FxHashMap<Spot, cfdb_extract::body::VarId>,
    /// The name of the macro that is used at a place.
    pub macros: FxHashMap<u32, String>,
}

pub(super) struct Site {
    pub host: Id,
    pub offset: u32,
    pub node: Node,
    pub callees: Vec<Id>,
}

impl Written {
    pub fn new(size: usize) -> Self {
        Self { claimed: vec![false; size], ..Self::default() }
    }
}

impl Binder<'_> {
    pub(super) fn claim(&mut self, name: &Name) {
        if self.writes() {
            self.written.claimed[name.at.0 as usize] = true;
        }
    }

    /// Accounts for a name that has no fact of its own.
    pub(super) fn local_name(&mut self, name: &Name) {
        if self.writes() && !name.text.is_empty() {
            self.claim(name);
            self.body.local_name(&name.text);
        }
    }

    /// Declares a parameter of something that has no code.
    pub(super) fn name_param(&mut self, name: &Name, ty: &Ty) {
        self.local_name(name);
        self.cx.locals.push(super::Local {
            name: name.text.clone(),
            kind: LocalKind::Variable(ty.clone(), Default::default()),
        });
    }

    /// Whether something is being written, and no earlier variant had it.
    pub(super) fn is_new(&mut self, at: Pos, what: &str) -> bool {
        if !self.writes() || self.unit.expanded.variants.len() == 1 {
            return self.writes();
        }
        let (spot, variant) =
            ((self.host.id, self.unit.origin(at).offset, what.into()), self.unit.variant_at(at));
        *self.written.first_variants.entry(spot).or_insert(variant) == variant
    }

    /// A node that the host may have several like, at the place where its name is written.
    fn occurrence(&mut self, label: L, key: &[&str], origin: Origin) -> Node {
        let id = self.out.next_id(self.host.id, label, key);
        let node = self.placed(label, id, origin.offset as usize);
        match origin.pasted.and_then(|index| self.unit.expanded.pasted.get(index as usize)) {
            Some((path, line, col)) => node.at(path.as_str(), *line, *col),
            None if origin.is_made => node.and(key::EXPANDED_FROM, self.expanded_from(origin)),
            None => node,
        }
    }

    pub(super) fn expanded_from(&self, origin: Origin) -> &str {
        self.written.macros.get(&origin.offset).filter(|_| origin.is_made).map_or("", String::as_str)
    }

    /// The nodes that a meaning stands for. Those from outside are entered in the base layer, as of `kind`.
    pub(super) fn targets(&mut self, meaning: &Meaning, kind: ExternKind) -> Vec<Target> {
        let mut targets = Vec::<Target>::new();
        let outside = |this: &mut Self, item: &Extern| {
            let id = this.output.outside.note(item, kind);
            Target { id, item: id }
        };
        for hit in &meaning.hits {
            let definitions = self.definitions(hit.symbol);
            let mut found = Vec::from_iter(definitions.iter().map(|&symbol| self.target(symbol)));
            if found.is_empty() {
                found.push(outside(self, &self.undefined(hit.symbol)));
            }
            found.retain(|target| targets.iter().all(|known| known.id != target.id));
            targets.extend(found);
        }
        targets.extend(
            meaning.outside.iter().filter(|_| meaning.hits.is_empty()).map(|item| outside(self, item)),
        );
        targets
    }

    /// Gives what it refers to. A local, a namespace or a template's parameter is only accounted for.
    pub(super) fn reference(
        &mut self,
        name: &Name,
        meaning: &Meaning,
        kind: &str,
        context: &str,
    ) -> Vec<Target> {
        if !self.writes() {
            return Vec::new();
        }
        self.claim(name);
        if meaning.hits.is_empty() && meaning.outside.is_none() && meaning.unbound.is_none() {
            self.local_name(name);
            return Vec::new();
        }
        let targets =
            self.targets(meaning, if kind == "type" { ExternKind::Type } else { ExternKind::Variable });
        self.add_reference(&name.text, self.unit.origin(name.at), [kind, context], meaning, &targets);
        targets
    }

    pub(super) fn add_reference(
        &mut self,
        name: &SmolStr,
        origin: Origin,
        [kind, context]: [&str; 2],
        meaning: &Meaning,
        targets: &[Target],
    ) {
        let identity =
            || ((self.host.id, origin.offset, name.clone()), targets.first().map(|target| target.id));
        if self.body.wants(Layer::References) && self.written.references.insert(identity()) {
            let node = self.occurrence(L::REFERENCE, &[kind, name], origin);
            let node = node.and(key::KIND, kind).and(key::NAME, name.as_str()).and(key::CONTEXT, context);
            self.out.add_reference(self.host.id, with_unbound(node, meaning), targets, kind != DECLARES);
        }
    }

    /// Gives the site, unless it has been written already or nothing is being written.
    pub(super) fn site(
        &mut self,
        kind: CallKind,
        name: &Name,
        path: &str,
        meaning: &Meaning,
    ) -> Option<&mut Site> {
        if self.cx.mode == Mode::Quiet {
            return None;
        }
        let (origin, variant) = (self.unit.origin(name.at), self.unit.variant_at(name.at));
        let spot = (self.host.id, origin.offset, name.text.clone());
        let earlier = self.written.site_at.get(&spot).copied();
        let is_open = |index: usize| !self.written.sites[index].node.get(key::UNBOUND).is_empty();
        if self.cx.mode == Mode::Refine
            && (meaning.unbound.is_some() || !earlier.is_some_and(|(index, _)| is_open(index)))
        {
            return None;
        }
        if kind != CallKind::Implicit {
            self.claim(name);
        }
        let as_kind = match kind {
            CallKind::Method => ExternKind::Method,
            CallKind::New => ExternKind::Type,
            _ => ExternKind::Function,
        };
        let callees = Vec::from_iter(self.targets(meaning, as_kind).iter().map(|target| target.id));
        if let Some((index, _)) =
            earlier.filter(|&(_, first)| first != variant || !origin.is_made || self.cx.mode == Mode::Refine)
        {
            let site = &mut self.written.sites[index];
            site.callees.extend(Vec::from_iter(callees.into_iter().filter(|it| !site.callees.contains(it))));
            if site.node.get(key::UNBOUND).is_empty() && meaning.unbound.is_some() {
                site.node = with_unbound(site.node.clone(), meaning);
            }
            return None;
        }
        self.written.site_at.insert(spot, (self.written.sites.len(), variant));
        Some(self.add_site(kind, [&name.text, path], origin, meaning, callees))
    }

    pub(super) fn add_site(
        &mut self,
        kind: CallKind,
        [name, path]: [&str; 2],
        origin: Origin,
        meaning: &Meaning,
        callees: Vec<Id>,
    ) -> &mut Site {
        let node = self.occurrence(L::CALL_SITE, &[kind.as_str(), path], origin).and(key::KIND, kind);
        let node = node
            .and(key::CALLEE_NAME, name)
            .and(key::CALLEE_PATH, path)
            .and(key::LANGUAGE, self.own.dialect.name());
        self.written.sites.push_mut(Site {
            host: self.host.id,
            offset: origin.offset,
            node: with_unbound(node, meaning),
            callees,
        })
    }

    /// A site that has no arguments of its own: a function as a value, or a call that the language makes.
    pub(super) fn bare_site(
        &mut self,
        kind: CallKind,
        name: &Name,
        path: &str,
        meaning: &Meaning,
    ) -> Vec<Id> {
        let Some(site) = self.site(kind, name, path, meaning) else { return Vec::new() };
        let (id, callees) = (site.node.id, site.callees.clone());
        self.body.site(id);
        callees
    }

    /// A call that the language makes of some functions, at a place that does not name them.
    pub(super) fn implicit_site(&mut self, at: Pos, hits: Vec<Hit>) {
        let Some(first) = hits.first() else { return };
        let name = Name { text: self.workspace.decl(first.symbol).name().text.clone(), at };
        self.bare_site(CallKind::Implicit, &name, &name.text, &Meaning { hits, ..Meaning::default() });
    }

    pub(super) fn write_sites(&mut self) {
        for Site { host, mut node, callees, .. } in std::mem::take(&mut self.written.sites) {
            if node.get(key::RESOLVER).is_empty() && !callees.is_empty() {
                node.put(key::RESOLVER, RESOLVER);
            }
            self.out.add_site(host, node, &callees);
        }
    }

    /// The items that a type names. With `enters` those from outside are entered, and without it only those that were count.
    pub(super) fn items_in(&mut self, ty: &Ty, enters: bool) -> Vec<Id> {
        let mut ids = Vec::new();
        ty.holds(&mut |part| {
            match part {
                Ty::Primitive(name) if *name != "void" => ids.push(primitive_id(name)),
                Ty::Class(class) => ids.push(self.id(class.symbol)),
                Ty::Enum(symbol) => ids.push(self.id(*symbol)),
                Ty::Outside(outside) if enters => {
                    ids.push(self.output.outside.note(&Extern::of_type(outside), ExternKind::Type))
                }
                Ty::Outside(outside) => {
                    ids.extend(Some(Extern::of_type(outside).id()).filter(|&id| self.output.outside.has(id)))
                }
                _ => {}
            }
            false
        });
        ids
    }

    /// For a cast, only the result's types are linked.
    pub(super) fn operation(
        &mut self,
        at: Pos,
        kind: OperationKind,
        operator: &str,
        operands: &[&Ty],
        result: &Ty,
    ) {
        const OPERATORS: &str = "+ - * / % & | ^ ~ ! << >> < > <= >= == != <=> && || ++ -- += -= *= /= %= &= |= ^= <<= >>= [] delete throw co_await";
        if !self.body.wants(Layer::Operations) || !self.is_new(at, kind.as_str()) {
            return;
        }
        let operator = OPERATORS.split(' ').find(|known| *known == operator).unwrap_or_default();
        let linked = operands.iter().copied().filter(|_| kind != OperationKind::Cast).chain([result]);
        let types = linked.flat_map(|ty| self.items_in(ty, false)).collect();
        let operand_types = operands.iter().map(|ty| ty.bare().text(self.workspace)).collect();
        let result_type = result.bare().text(self.workspace);
        self.body.operation(
            self.offset(at),
            Operation { operator, operand_types, result_type, types, ..Operation::new(kind) },
        );
    }

    /// Counts a branch that the item's own text has.
    pub(super) fn branch(&mut self, at: Pos) {
        if self.body.wants(Layer::Metrics) && self.is_new(at, "branch") && !self.unit.origin(at).is_made {
            self.body.branch();
        }
    }
}

fn with_unbound(node: Node, meaning: &Meaning) -> Node {
    match &meaning.unbound {
        Some((cause, sought)) => node.and(key::UNBOUND, *cause).and(key::SOUGHT, sought),
        None => node,
    }
}
