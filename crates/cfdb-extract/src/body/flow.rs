//! Where values go: bindings, and the hops of each mention of one.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::rows::{Call, ExprId, Kind, Slot, VarId};
use super::{Body, Output};

struct Hop<'b> {
    kind: &'static str,
    confidence: &'static str,
    target: &'b str,
    at: usize,
    variable: Option<VarId>,
    fields: &'b [Id],
    /// The call that it goes into, and as which argument; `None` for the receiver.
    call: Option<(&'b Call, Option<usize>)>,
}

impl Body<'_> {
    pub(super) fn write_flow(&self, out: &mut Output<'_>) {
        let mut variables = Vec::new();
        for variable in &self.variables {
            let kind = if variable.is_param { "param" } else { "local" };
            let node = self.binding(out, kind, &variable.name, variable.host, variable.at);
            variable.param.into_iter().for_each(|param| out.writer.link(param, E::FLOWS_TO, node.id));
            variables.push(node.and(key::IS_CONSUMED, variable.is_consumed));
        }
        let ids: Vec<Id> = variables.iter().map(|node| node.id).collect();
        let mut fields = BTreeMap::<(usize, &str, Option<Id>), Node>::new();
        for (id, expr) in self.all() {
            match &expr.kind {
                Kind::Variable(variable) => self.mention(out, &mut variables[variable.index()], id, &ids),
                Kind::Member { name, fields: known, is_unknown, .. }
                    if !matches!(expr.slot, Slot::Written) =>
                {
                    for field in known.iter().copied().map(Some).chain(is_unknown.then_some(None)) {
                        let binding = fields.entry((expr.host, name, field)).or_insert_with(|| {
                            let node = self.binding(out, "field", name, expr.host, expr.at);
                            field.into_iter().for_each(|field| out.writer.link(field, E::PASSED_TO, node.id));
                            node
                        });
                        self.mention(out, binding, id, &ids);
                    }
                }
                Kind::Call(call, _) => {
                    let takers = self.hops(id).into_iter().flatten().filter_map(|hop| hop.variable);
                    takers.for_each(|taker| out.writer.link(call.site, E::FLOWS_TO, ids[taker.index()]));
                }
                _ => {}
            }
        }
        for binding in variables.into_iter().chain(fields.into_values()) {
            out.writer.add(binding);
        }
    }

    fn binding(&self, out: &mut Output<'_>, kind: &str, name: &str, host: usize, at: usize) -> Node {
        let node = out.occurrence(L::BINDING, &[kind, name], host, at);
        out.writer.link(self.hosts[host].id, E::HAS_BINDING, node.id);
        node.and(key::KIND, kind).and(key::NAME, name).and(key::ENCLOSING, &self.hosts[host].qname)
    }

    /// Adds the hops of one mention of a binding, or else marks the binding as consumed.
    fn mention(&self, out: &mut Output<'_>, binding: &mut Node, mention: ExprId, variables: &[Id]) {
        let Some(hops) = self.hops(mention) else { return binding.put(key::IS_CONSUMED, true) };
        let host = self.expr(mention).host;
        for hop in hops {
            let id = out.writer.next_id(binding.id, L::FLOW, &[hop.kind, hop.target]);
            let position =
                hop.call.map_or(0, |(_, position)| position.map_or(-1, |position| position as i64));
            let node = out
                .placed(L::FLOW, id, host, hop.at)
                .and(key::KIND, hop.kind)
                .and(key::CONFIDENCE, hop.confidence)
                .and(key::TARGET, hop.target)
                .and(key::POSITION, position)
                .and(key::ENCLOSING, &self.hosts[host].qname);
            out.writer.attach(binding.id, E::FLOWS_TO, node);
            let receivers =
                hop.variable.map(|variable| &variables[variable.index()]).into_iter().chain(hop.fields);
            receivers.for_each(|&receiver| out.writer.link(id, E::FLOWS_TO, receiver));
            let Some((call, position)) = hop.call else { continue };
            out.writer.link(id, E::AT_CALL, call.site);
            let params =
                call.callees.iter().filter_map(|callee| callee.param_for(&call.arguments, position?));
            params.filter(|_| call.sink.is_none()).for_each(|param| out.writer.link(id, E::PASSED_TO, param));
        }
    }

    /// Walks outward from a mention through whatever carries its value on. `None` if it is consumed.
    fn hops(&self, mention: ExprId) -> Option<Vec<Hop<'_>>> {
        let (mut id, mut is_computed) = (mention, false);
        let mut hops = loop {
            id = match &self.expr(id).slot {
                Slot::Object(outer) if matches!(self.expr(*outer).slot, Slot::Written) => return None,
                Slot::Object(outer) => {
                    if let Kind::Index { index, .. } = self.expr(*outer).kind {
                        is_computed |= !matches!(self.expr(index).kind, Kind::Literal(..));
                    }
                    *outer
                }
                Slot::Inner(outer) => *outer,
                Slot::Entry(object, position) => match &self.expr(*object).kind {
                    Kind::Object(entries) => match &entries[*position].field {
                        Some((name, at, fields)) if !fields.is_empty() => {
                            break vec![Hop { fields, ..Hop::new("assignment", name, *at) }];
                        }
                        _ => *object,
                    },
                    _ => return None,
                },
                Slot::Assigned { targets, is_destructured } => {
                    let kind = if *is_destructured { "destructure" } else { "assignment" };
                    break targets
                        .iter()
                        .map(|&target| self.hop_into(kind, target))
                        .collect::<Option<_>>()?;
                }
                Slot::Passed(call, position) => break vec![self.hop_into_call(*call, *position)?],
                Slot::Returned(at) => break vec![Hop::new("return", "", *at)],
                Slot::Spread => {
                    break vec![Hop {
                        confidence: "wildcard",
                        ..Hop::new("spread", "", self.expr(mention).at)
                    }];
                }
                Slot::Discarded | Slot::Written => break Vec::new(),
                Slot::Consumed | Slot::Compared | Slot::Key => return None,
            };
        };
        hops.iter_mut().filter(|_| is_computed).for_each(|hop| hop.confidence = "indirect");
        Some(hops)
    }

    fn hop_into(&self, kind: &'static str, target: ExprId) -> Option<Hop<'_>> {
        let (mut target, mut confidence) = (self.expr(self.bare(target)), "exact");
        while let Kind::Index { object, .. } = target.kind {
            (target, confidence) = (self.expr(self.bare(object)), "indirect");
        }
        let hop = |name| Hop { confidence, ..Hop::new(kind, name, target.at) };
        match &target.kind {
            Kind::Variable(id) => Some(Hop { variable: Some(*id), ..hop(&self.variables[id.index()].name) }),
            Kind::Member { name, fields, .. } => Some(Hop { fields, ..hop(name) }),
            Kind::Path { name, .. } => Some(hop(name)),
            _ => None,
        }
    }

    fn hop_into_call(&self, id: ExprId, position: Option<usize>) -> Option<Hop<'_>> {
        let Kind::Call(call, _) = &self.expr(id).kind else { return None };
        let confidence = match position {
            Some(position) if call.arguments[position].is_spread => "wildcard",
            _ if call.is_resolved => "exact",
            _ => "indirect",
        };
        let hop = Hop::new(call.sink.map_or("argument", |sink| sink.name()), &call.path, self.expr(id).at);
        Some(Hop { confidence, call: Some((call, position)), ..hop })
    }
}

impl<'b> Hop<'b> {
    fn new(kind: &'static str, target: &'b str, at: usize) -> Self {
        Self { kind, confidence: "exact", target, at, variable: None, fields: &[], call: None }
    }
}
