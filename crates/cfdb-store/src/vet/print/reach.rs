//! Prepares a repeated edge to be answered by `crate::reach`.

use std::collections::BTreeSet;

use super::Printer;
use super::pattern::Written;
use super::shape::{Shape, is_single};
use crate::engine::ROW;
use crate::plan::{End, Question, Reach, placeholder};
use crate::vet::syntax::{Direction, EdgePattern, Expr, Kind, Op, VarId};

impl<'a> Printer<'a> {
    /// What stands for the answer to a question about the edge.
    pub(super) fn reach(
        &mut self,
        edge: &'a EdgePattern,
        left: VarId,
        right: VarId,
        question: Question,
    ) -> String {
        let Some(hops) = &edge.hops else { return "true".to_owned() };
        let (from, to) = if edge.direction == Direction::Left { (right, left) } else { (left, right) };
        let through = hops.through.as_ref().map(|(node, condition)| {
            let mut written = Written::default();
            written.paths.push(self.node(node.id));
            written.conditions.push(self.condition(condition, 0));
            self.scope.remove(&node.id);
            format!("{} RETURN {}.{ROW}", written.text(), self.names[node.id])
        });
        let reach = Reach {
            question,
            from: End { name: self.names[from].clone(), candidates: self.candidates(from) },
            to: End { name: self.names[to].clone(), candidates: self.candidates(to) },
            pairs: edge.pairs.clone(),
            is_directed: edge.direction != Direction::Either,
            min: hops.min,
            max: hops.max,
            skips_start: hops.mode == "SHORTEST" && hops.min > 0 && from != to,
            through,
        };
        self.plan.reaches.push(reach);
        placeholder(self.plan.reaches.len() - 1)
    }

    /// A query for every node that a variable can be, and perhaps more: the part of the patterns
    /// that plain edges join to it, with the conditions that speak of that part alone.
    fn candidates(&mut self, node: VarId) -> String {
        let enclosing = self.enclosing.clone();
        let paths = enclosing.iter().flat_map(|inner| &inner.paths);
        let steps = paths.flat_map(|path| path.edges.iter().zip(path.nodes.windows(2)));
        let mut steps: Vec<_> = steps.filter(|(edge, _)| is_single(edge)).collect();
        let (mut part, mut joined) = (BTreeSet::from([node]), Vec::new());
        let mut shape = Shape::default();
        enclosing.iter().for_each(|inner| shape.add_filters(inner, false));
        while let Some(at) =
            steps.iter().position(|(_, ends)| ends.iter().any(|end| part.contains(&end.variable.id)))
        {
            let (edge, ends) = steps.remove(at);
            if shape.try_link([Some(ends[0].variable.id), Some(ends[1].variable.id)]) {
                part.extend(ends.iter().map(|end| end.variable.id));
                joined.push((edge, ends));
            }
        }

        let earlier = if self.is_repeatable { self.row_scope.clone() } else { BTreeSet::new() };
        let conditions = enclosing.iter().flat_map(|inner| &inner.conditions).filter_map(|condition| {
            let read = free_variables(condition)?;
            let is_within = read.iter().all(|id| part.contains(id) || earlier.contains(id));
            (is_within && !read.is_disjoint(&part)).then_some((condition, read))
        });
        let conditions: Vec<(&Expr, BTreeSet<VarId>)> = conditions.collect();
        let uses_earlier =
            conditions.iter().map(|(_, read)| read).chain([&part]).any(|ids| !ids.is_disjoint(&earlier));

        let outer = std::mem::replace(&mut self.scope, if uses_earlier { earlier } else { BTreeSet::new() });
        let (known, mut written) = (self.scope.clone(), Written::default());
        for (edge, ends) in joined {
            let left = self.end(&ends[0], &known, &mut written);
            let path = left
                + &self.edge(edge, ends[0].variable.id, ends[1].variable.id)
                + &self.end(&ends[1], &known, &mut written);
            written.paths.push(path);
        }
        if !self.scope.contains(&node) {
            written.paths.push(self.node(node));
        }
        for (condition, _) in conditions {
            written.conditions.push(self.condition(condition, Op::Not.precedence() - 1));
        }
        self.scope = outer;
        let before = if uses_earlier { &self.before } else { "" };
        let is_apart = uses_earlier && self.last_matches.clashes_with(&enclosing);
        let parting = if is_apart { "WITH * " } else { "" };
        format!("{before}\n{parting}{} RETURN DISTINCT {}.{ROW}", written.text(), self.names[node])
    }
}

/// The variables that a condition reads from outside, or `None` if it holds a pattern.
pub(super) fn free_variables(condition: &Expr) -> Option<BTreeSet<VarId>> {
    let (mut read, mut own) = (BTreeSet::new(), BTreeSet::new());
    condition.walk(&mut |part| match &part.kind {
        Kind::Lambda(bindings) => own.extend(bindings.iter().map(|binding| binding.id)),
        _ => read.extend(part.var()),
    });
    (!condition.any(|part| part.subquery().is_some())).then(|| &read - &own)
}
