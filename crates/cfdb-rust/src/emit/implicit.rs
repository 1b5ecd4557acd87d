//! The sites of the calls that the language makes.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id, Label, key};

use super::Emitter;
use super::uses::{Owner, Walked, own};
use crate::types::Ty;

impl Emitter<'_> {
    /// One token gets a site for each method that it goes by, and another if that may lead further.
    /// Returns the new sites with their positions.
    pub(super) fn implicit_sites(&mut self, walked: &Walked<'_>, owner: &mut Owner) -> Vec<(Id, usize)> {
        let (mut receivers, mut new_sites) = (BTreeMap::new(), Vec::new());
        for (call, place) in own(walked.body, &walked.body.implicit, |call| call.at) {
            let callees = Vec::from_iter(
                call.callees.iter().filter_map(|&callee| self.callee_id(callee, call.is_settled)),
            );
            if callees.len() < call.callees.len() {
                continue;
            }
            let (def, is_bound) = (self.world.def(call.method), !callees.is_empty());
            let path = format!("{}::{}", self.world.def(self.world.parent(call.method)).name, def.name);
            let key = format!("{path} {is_bound}").into();
            let (id, is_new) = owner.occurrence(Label::CALL_SITE, place, ["implicit", &path], key);
            callees.into_iter().for_each(|callee| self.link_call(owner, id, callee));
            let receiver = match call.receiver {
                Ty::Unknown | Ty::Var(_) => String::new(),
                _ => self.types.display(&call.receiver, walked.def),
            };
            if !is_new {
                receivers.entry(id).and_modify(|(_, known): &mut (usize, String)| {
                    if *known != receiver {
                        known.clear();
                    }
                });
                continue;
            }
            let sought = if is_bound { "".into() } else { self.qname(call.method) };
            let node = self.node_at(walked, Label::CALL_SITE, id, call.at).and(key::KIND, "implicit");
            let node = node.and(key::CALLEE_NAME, &*def.name).and(key::CALLEE_PATH, path);
            let node = node
                .and(key::ARG_COUNT, def.signature.inputs.len() - usize::from(def.signature.has_self))
                .and(key::CALLEE_RESOLVED, is_bound)
                .and(key::RESOLVER, if is_bound { "syn" } else { "" })
                .and(key::UNBOUND, if is_bound { "" } else { "member" })
                .and(key::SOUGHT, sought)
                .and(key::EXPANDED_FROM, self.expanded_from(place.expansion));
            receivers.insert(id, (self.out.facts.nodes.len(), receiver));
            self.out.facts.add(node);
            self.out.facts.link(owner.id, E::INVOKES_AT, id);
            new_sites.push((id, call.at));
        }
        // A site has a receiver's type only if all the impls that it stands for have the same.
        for (at, receiver) in receivers.into_values() {
            self.out.facts.nodes[at].put(key::RECEIVER_TYPE, receiver);
        }
        new_sites
    }
}
