//! The flow layer: where values go inside a function, what becomes of each call's result, and defaults.
//!
//! The schema describes a walk outward from each mention. Here the same is done from the top down:
//! each expression is told the [`Sink`] that its value ends in.

mod bindings;
mod calls;
mod fallbacks;
mod patterns;
mod results;
mod values;

use std::sync::Arc;

use cfdb_core::{EdgeLabel as E, Id};
use rustc_hash::FxHashMap;
use syn::Expr;

use self::bindings::Bindings;
use crate::body::Reference;
use crate::emit::{Emitter, Owner, Walked};
use crate::model::DefKind;
use crate::syntax::{Name, Tokens};

pub(crate) fn emit(emitter: &mut Emitter<'_>, walked: &Walked<'_>, owner: &mut Owner) {
    let (def, body) = (emitter.world.def(walked.def), walked.body);
    let is_own = emitter.id_of(walked.def) == Some(owner.id);
    results::emit(walked, def.signature.output.is_some(), &mut emitter.out.facts);
    let references = body
        .references
        .iter()
        .map(|reference| ((reference.at, reference.field.is_some()), reference))
        .collect();
    let world = emitter.world;
    let mut around = std::iter::successors(Some(walked.def), |inner| Some(world.info(inner.unit).within?.1));
    let item = around.find(|&def| emitter.id_of(def).is_some()).unwrap_or(walked.def);
    let mut flows = Flows {
        enclosing: emitter.qname(item),
        emitter,
        walked,
        owner,
        references,
        bindings: Bindings::default(),
        is_in_closure: def.kind != DefKind::Fn,
        sets_defaults: def.kind == DefKind::Fn && def.signature.inputs.is_empty(),
    };
    if let Some(root) = &body.syntax.root {
        flows.parameters(is_own);
        flows.returned(root);
    } else if def.source.as_ref().is_some_and(|source| source.extent.body.is_some()) {
        // Nothing is known of a body that does not parse.
        flows.parameters(is_own);
        flows.consume_names(0..body.tokens.len());
    }
    flows.finish();
}

struct Flows<'a, 'w> {
    emitter: &'a mut Emitter<'w>,
    walked: &'a Walked<'a>,
    owner: &'a mut Owner,
    /// The owner's qname.
    enclosing: Arc<str>,
    /// By position, and by whether it means a field.
    references: FxHashMap<(usize, bool), &'a Reference>,
    bindings: Bindings,
    /// A `return` here does not leave a function.
    is_in_closure: bool,
    /// The fields of its struct literals are initial values.
    sets_defaults: bool,
}

/// Where a value ends up. The default is nowhere.
#[derive(Clone, Default)]
struct Sink {
    hops: Vec<Hop>,
    is_consumed: bool,
}

/// A `Flow`, before it is known whose value takes it.
#[derive(Clone)]
struct Hop {
    kind: &'static str,
    confidence: &'static str,
    target: Name,
    position: i64,
    /// The name that receives it, or the callee's.
    at: Option<usize>,
    variables: Vec<Id>,
    /// Its edges to anything but a variable.
    edges: Vec<(E, Id)>,
}

impl Flows<'_, '_> {
    fn parameters(&mut self, is_own: bool) {
        let (def, body) = (self.emitter.world.def(self.walked.def), self.walked.body);
        let name = def.source.as_ref().map_or(0, |source| source.extent.name - source.extent.start);
        for (index, pattern) in body.syntax.params.iter().enumerate() {
            let sink = match pattern {
                Some(pattern) => self.pattern(pattern, "param"),
                None if index == 0 && def.signature.has_self => {
                    let at = (name..body.tokens.len()).find(|&at| body.tokens.word(at) == "self");
                    at.map(|at| self.variable(at, "param", "assignment")).unwrap_or_default()
                }
                None => continue,
            };
            if let Some(&param) = self.owner.params.get(index).filter(|_| is_own) {
                sink.variables()
                    .for_each(|variable| self.emitter.out.facts.link(param, E::FLOWS_TO, variable));
            }
        }
    }

    fn returned(&mut self, value: &Expr) {
        let sink = if self.is_in_closure { Sink::consumed() } else { Hop::new("return", "", None).into() };
        self.value(value, &sink);
    }
}

impl Sink {
    fn consumed() -> Self {
        Self { hops: Vec::new(), is_consumed: true }
    }

    fn variables(&self) -> impl Iterator<Item = Id> {
        self.hops.iter().flat_map(|hop| hop.variables.iter().copied())
    }

    fn add(&mut self, other: Self) {
        self.hops.extend(other.hops);
        self.is_consumed |= other.is_consumed;
    }

    fn through_computed_key(&self) -> Self {
        let hops = self.hops.iter().map(|hop| Hop { confidence: "indirect", ..hop.clone() });
        Self { hops: hops.collect(), is_consumed: self.is_consumed }
    }
}

impl Hop {
    fn new(kind: &'static str, target: &str, at: Option<usize>) -> Self {
        let (variables, edges) = Default::default();
        Self { kind, confidence: "exact", target: target.into(), position: 0, at, variables, edges }
    }
}

impl From<Hop> for Sink {
    fn from(hop: Hop) -> Self {
        Self { hops: vec![hop], is_consumed: false }
    }
}
