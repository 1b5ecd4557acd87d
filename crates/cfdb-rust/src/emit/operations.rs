//! The operations layer.

use std::sync::Arc;

use cfdb_core::schema::OperationKind;
use cfdb_core::{EdgeLabel as E, Id, Label};
use cfdb_extract::nesting::{Nesting, Operation};

use super::Emitter;
use super::uses::{Owner, Walked, own};
use crate::body::operations::{Level, LevelId};
use crate::model::{DefId, builtin};
use crate::syntax::{Token, Tokens};
use crate::types::Ty;

impl Emitter<'_> {
    /// `sites` are the body's new call sites, with their positions.
    pub(super) fn operations(
        &mut self,
        walked: &Walked<'_>,
        owner: &mut Owner,
        sites: impl Iterator<Item = (Id, usize)>,
    ) {
        let notes = &walked.body.operations;
        let top = Nesting::of_item(self.world.def(walked.def).signature.is_async);
        let mut levels = Vec::<Nesting>::new();
        for &(around, level) in &notes.levels {
            let around = around.map_or(&top, |at| &levels[at]);
            let (callee, is_bound) = match level {
                Level::Closure { call, .. } | Level::Value { call } => self.callee_at(walked, call),
                _ => (Arc::default(), true),
            };
            let nesting = match level {
                Level::Plain(construct) => around.inside(construct),
                Level::While => around.inside_while(),
                Level::Closure { is_async, .. } => around.in_closure(is_async, &callee),
                Level::Value { .. } => around.as_argument_of(&callee),
            };
            levels.push(if is_bound { nesting } else { nesting.unbound() });
        }
        let nesting = |level: LevelId| level.map_or(&top, |at| &levels[at]);
        for (site, at) in sites {
            self.out.facts.nodes.extend(nesting(notes.calls.get(&at).copied().flatten()).patch(site));
        }

        for (noted, place) in own(walked.body, &notes.all, |noted| noted.at) {
            let (kind, operator) = (noted.kind, spelling(noted.kind, &walked.body.tokens, noted.at));
            let (id, true) =
                owner.occurrence(Label::OPERATION, place, [kind.as_str(), &operator], kind.as_str().into())
            else {
                continue;
            };
            let text = |ty: &Ty| match ty {
                Ty::Unknown | Ty::Var(_) => String::new(),
                _ => self.types.display(ty, walked.def),
            };
            let operation = Operation {
                operator: &operator,
                operand_types: noted.operands.iter().map(text).collect(),
                result_type: text(&noted.result),
                ..Operation::new(kind)
            };
            let node = self.node_at(walked, Label::OPERATION, id, noted.at);
            self.out.facts.add(operation.describe(node, nesting(noted.level)));
            self.out.facts.link(owner.id, E::PERFORMS, id);
            for def in self.types_with_nodes(walked, noted.operands.iter().chain([&noted.result])) {
                self.id_of(def).into_iter().for_each(|ty| self.out.facts.link(id, E::TYPE_OF, ty));
            }
        }
    }

    /// The qname of the callee at a position, or else its bare name; and whether it is bound.
    fn callee_at(&mut self, walked: &Walked<'_>, call: Option<usize>) -> (Arc<str>, bool) {
        match call.and_then(|at| walked.sites.get(&at)) {
            Some((_, site)) => match site.callees.first() {
                Some(&callee) => (self.qname(callee), true),
                None => (site.name.as_str().into(), false),
            },
            None => (Arc::default(), true),
        }
    }

    /// The types inside these that the base layer is sure to hold: scalars, the workspace's, and those that
    /// the body names.
    fn types_with_nodes<'t>(&self, walked: &Walked<'_>, types: impl Iterator<Item = &'t Ty>) -> Vec<DefId> {
        let mut heads = Vec::new();
        for ty in types {
            ty.contains(&mut |part| {
                heads.extend(part.head());
                false
            });
        }
        heads.sort();
        heads.dedup();
        let is_named = |def: &DefId| {
            let naming = walked.body.references.iter().filter(|it| it.targets.contains(def));
            naming.filter_map(|it| walked.body.tokens.get(it.at)).any(|token| !token.place.is_foreign)
        };
        heads.retain(|def| {
            builtin::scalars().any(|scalar| scalar == *def) || self.world.is_member(*def) || is_named(def)
        });
        heads
    }
}

fn spelling(kind: OperationKind, tokens: &[Token], at: usize) -> String {
    match kind {
        OperationKind::Binary => {
            tokens[at..].iter().take(tokens.operator_len(at)).map(|it| &*it.text).collect()
        }
        OperationKind::Index => "[]".to_owned(),
        OperationKind::Cast => "as".to_owned(),
        OperationKind::Annotation => String::new(),
        _ => tokens.word(at).to_owned(),
    }
}
