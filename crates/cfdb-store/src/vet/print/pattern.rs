//! Patterns and their conditions.

use std::collections::BTreeSet;

use cfdb_core::EdgeLabel;

use super::Printer;
use super::expr::first_known;
use super::shape::{Shape, is_single};
use crate::engine::ROW;
use crate::plan::Question;
use crate::vet::syntax::{Direction, EdgePattern, Hops, Kind, Match, NodePattern, Op, Path, VarId};
use crate::vet::types::{Labels, Ty};
use crate::vet::{Problem, limits};

/// A `MATCH` as text. It has no paths if it only tests nodes that are already known.
#[derive(Default)]
pub(super) struct Written {
    pub paths: Vec<String>,
    pub conditions: Vec<String>,
    /// It is a subquery or an `OPTIONAL MATCH`.
    is_dependent: bool,
    /// The known nodes that it names, each with the place of a path that holds it.
    anchors: Vec<(VarId, usize)>,
    /// An `=` joins it to the outer row.
    is_tied: bool,
}

impl Written {
    /// Whether the path being written can name this known node. In a dependent pattern, the engine
    /// gives the outer row to only one connected part.
    fn anchor(&mut self, node: VarId) -> bool {
        let path = self.paths.len();
        let is_joined =
            self.anchors.is_empty() || self.anchors.iter().any(|&(id, at)| id == node || at == path);
        if is_joined {
            self.anchors.push((node, path));
        }
        is_joined || !self.is_dependent
    }

    pub(super) fn text(&self) -> String {
        let start = if self.paths.is_empty() {
            "WITH *".to_owned()
        } else {
            format!("MATCH {}", self.paths.join(", "))
        };
        if self.conditions.is_empty() {
            start
        } else {
            format!("{start} WHERE {}", self.conditions.join(" AND "))
        }
    }
}

impl<'a> Printer<'a> {
    pub(super) fn match_clause(&mut self, inner: &'a Match) -> String {
        if !inner.is_optional && self.last_matches.clashes_with(&[inner]) {
            self.before += "WITH *\n";
            self.last_matches = Shape::after(&self.scope);
        }
        let written = self.matching(inner, false);
        self.last_matches.merge(inner);
        if inner.is_optional {
            self.scope.difference(&self.row_scope).for_each(|id| self.variable_nulls[*id].value = true);
        }
        match inner.is_optional {
            true if written.paths.is_empty() => String::new(),
            true => format!("OPTIONAL {}", written.text()),
            false => written.text(),
        }
    }

    pub(super) fn subquery(&mut self, inner: &'a Match, is_exists: bool) -> String {
        let outer = (self.scope.clone(), std::mem::replace(&mut self.ignores_repeats, is_exists));
        let written = self.matching(inner, true);
        (self.scope, self.ignores_repeats) = outer;
        match (written.paths.is_empty(), is_exists) {
            (false, true) => format!("EXISTS {{ {} }}", written.text()),
            // Where nothing matches, the engine may give another row's count.
            (false, false) if written.is_tied => {
                format!("CASE WHEN EXISTS {{ {0} }} THEN COUNT {{ {0} }} ELSE 0 END", written.text())
            }
            (false, false) => format!("COUNT {{ {} }}", written.text()),
            (true, true) => first_known(&format!("{}, false", written.conditions.join(" AND "))),
            (true, false) => format!("CASE WHEN {} THEN 1 ELSE 0 END", written.conditions.join(" AND ")),
        }
    }

    fn matching(&mut self, inner: &'a Match, is_subquery: bool) -> Written {
        self.enclosing.push(inner);
        let known = self.scope.clone();
        let is_dependent = inner.is_optional || is_subquery;
        let is_tied = inner.conditions.iter().any(|condition| {
            condition.kind == Kind::Op(Op::Eq)
                && condition.any(|part| part.var().is_some_and(|id| known.contains(&id)))
        });
        let mut written = Written { is_dependent, is_tied, ..Written::default() };
        let mut shape = Shape::after(&known);
        shape.add_filters(inner, is_dependent);
        let (mut joined, mut reaches) = (BTreeSet::new(), Vec::new());
        for path in &inner.paths {
            // Edges that the engine is not to walk break the path into pieces.
            let mut piece = String::new();
            for (edge, ends) in path.edges.iter().zip(path.nodes.windows(2)) {
                let (left, right) = (ends[0].variable.id, ends[1].variable.id);
                if edge.pairs.is_empty() || self.is_reach(path, edge) {
                    reaches.extend((!edge.pairs.is_empty()).then_some((edge, left, right)));
                    written.paths.extend((!piece.is_empty()).then(|| std::mem::take(&mut piece)));
                    continue;
                }
                joined.extend([left, right]);
                let cuts = if is_single(edge) { shape.cut(left, right) } else { [false; 2] };
                if !is_single(edge) {
                    shape.add_walk(left, right);
                }
                if cuts.contains(&true) {
                    self.check_cut(path, edge);
                    written.paths.extend((!piece.is_empty()).then(|| std::mem::take(&mut piece)));
                    let [from, to] = [0, 1].map(|at| match cuts[at] {
                        true => self.stand_in(&ends[at], &mut written),
                        false => self.end(&ends[at], &known, &mut written),
                    });
                    written.paths.push(from + &self.edge(edge, left, right) + &to);
                    continue;
                }
                if piece.is_empty() {
                    piece = self.path_name(path) + &self.end(&ends[0], &known, &mut written);
                }
                piece += &(self.edge(edge, left, right) + &self.end(&ends[1], &known, &mut written));
            }
            if let (true, Some(node)) = (path.edges.is_empty() && self.is_path_used(path), path.nodes.first())
            {
                piece = self.path_name(path) + &self.node(node.variable.id);
                joined.insert(node.variable.id);
            }
            written.paths.extend((!piece.is_empty()).then_some(piece));
        }
        if let Some(last) = inner.nodes().last().filter(|_| shape.edge_sets() > limits::EDGE_SETS) {
            let span = inner.nodes().next().map_or(0, |first| first.span.start)..last.span.end;
            let message = "so many edges meet in this pattern that the engine would take minutes to plan it";
            let hint = "part it into several `MATCH` clauses, or test some of its edges with `EXISTS { … }`";
            self.problems.push(Problem::fatal("too_large", span, message).hint(hint));
        }
        for id in inner.nodes().map(|node| node.variable.id).filter(|&id| joined.insert(id)) {
            if !self.scope.contains(&id) {
                written.paths.push(self.node(id));
            }
            // A known node may be NULL. And if nothing is read from a new one, the engine takes it
            // from the next pattern, even from one that need not match.
            written.conditions.push(format!("{}.{ROW} IS NOT NULL", self.names[id]));
        }
        for (edge, left, right) in reaches {
            written.conditions.push(self.reach(edge, left, right, Question::IsReached));
        }
        for condition in &inner.conditions {
            written.conditions.push(self.condition(condition, Op::Not.precedence() - 1));
        }
        self.enclosing.pop();
        written
    }

    /// Whether only the two ends of a repeated edge matter, so that no path need be listed.
    fn is_reach(&self, path: &Path, edge: &EdgePattern) -> bool {
        let is_used = self.is_path_used(path)
            || edge.variable.as_ref().is_some_and(|edge| self.variables[edge.id].is_used);
        edge.hops.as_ref().is_some_and(|hops| match hops.mode {
            _ if is_used => false,
            "SHORTEST" => true,
            "" => hops.max.is_none() || self.ignores_repeats,
            _ => false,
        })
    }

    /// A path whose name is used must be written in one piece.
    fn check_cut(&mut self, path: &Path, edge: &EdgePattern) {
        if self.is_path_used(path) {
            let message =
                "the engine can lose rows where a named path goes on both ways from a filtered node";
            self.problems.push(
                Problem::fatal("forked_path", edge.span.clone(), message)
                    .hint("write this edge with `*1..1`, or return the path's nodes instead"),
            );
        }
    }

    fn is_path_used(&self, path: &Path) -> bool {
        path.variable.as_ref().is_some_and(|path| self.variables[path.id].is_used)
    }

    fn path_name(&mut self, path: &Path) -> String {
        let used = path.variable.as_ref().filter(|_| self.is_path_used(path));
        self.scope.extend(used.map(|path| path.id));
        used.map(|path| format!("{} = ", self.names[path.id])).unwrap_or_default()
    }

    /// A node at the end of an edge.
    ///
    /// The engine narrows a node's labels by its edges, even back in the clause that found it. So a
    /// node that is `known` and has several labels gets a stand-in.
    pub(super) fn end(
        &mut self,
        node: &NodePattern,
        known: &BTreeSet<VarId>,
        written: &mut Written,
    ) -> String {
        let id = node.variable.id;
        if !known.contains(&id) || (self.variables[id].ty.labels().len() < 2 && written.anchor(id)) {
            return self.node(id);
        }
        self.stand_in(node, written)
    }

    /// A new node that a condition ties to this one.
    fn stand_in(&mut self, node: &NodePattern, written: &mut Written) -> String {
        let (id, name) = (node.variable.id, self.fresh_name());
        written.is_tied = true;
        written.conditions.push(format!("{name}.{ROW} = {}.{ROW}", self.names[id]));
        labelled(&name, &node.possible)
    }

    /// With its labels where it first appears, so that it matches the same whatever else is loaded.
    pub(super) fn node(&mut self, id: VarId) -> String {
        let labels = if self.scope.insert(id) { self.variables[id].ty.labels() } else { BTreeSet::new() };
        labelled(&self.names[id], &labels)
    }

    pub(super) fn edge(&mut self, edge: &'a EdgePattern, left: VarId, right: VarId) -> String {
        let labels: BTreeSet<String> = edge.pairs.iter().map(|pair| format!("`{}`", pair.0)).collect();
        self.scope.extend(edge.variable.as_ref().map(|edge| edge.id));
        let hops = edge.hops.as_ref().map(|hops| self.hops(edge, hops, left, right)).unwrap_or_default();
        let name = edge.variable.as_ref().map_or("", |edge| &self.names[edge.id]);
        let inside = format!("[{name}:{}{hops}]", Vec::from_iter(labels).join("|"));
        match edge.direction {
            Direction::Right => format!("-{inside}->"),
            Direction::Left => format!("<-{inside}-"),
            Direction::Either => format!("-{inside}-"),
        }
    }

    fn hops(&mut self, edge: &'a EdgePattern, hops: &'a Hops, left: VarId, right: VarId) -> String {
        let span = edge.span.clone();
        let is_endless = hops.mode.is_empty() && hops.max.is_none();
        let is_tangled = edge.direction == Direction::Either
            || edge.pairs.iter().any(|pair| [EdgeLabel::CALLS, EdgeLabel::USES].contains(&pair.0));
        if is_endless && is_tangled {
            let message = "a named path with a bare `*` lists every path, and there are too many";
            self.problems.push(Problem::fatal("unbounded_path", span, message)
                .hint("write `* SHORTEST` for one path to each end, or a bound such as `*1..4`; without the name, `*` just means reachable"));
        } else if left == right && hops.mode.contains("SHORTEST") {
            self.problems.push(
                Problem::fatal("shortest_cycle", span, "a shortest path never returns to its start").hint(
                    "write `(a)-[:CALLS*]->(a)`, or `(a)-[:CALLS]->(b), p = (b)-[:CALLS* SHORTEST]->(a)`",
                ),
            );
        }
        // Left alone, the engine would go round a cycle until its limit of hops.
        let mode = if is_endless { "TRAIL" } else { hops.mode };
        let max = hops.max.map(|max| max.to_string()).unwrap_or_default();
        let mut text = format!("* {mode} {}..{max}", hops.min);
        if let Some((node, condition)) = &hops.through {
            self.takes_no_parameter = true;
            let mut condition = self.typed_above(condition, &Ty::Bool, 0);
            self.takes_no_parameter = false;
            if hops.mode.contains("SHORTEST") {
                let ends = self.reach(edge, left, right, Question::Ends);
                condition = format!("({condition}) OR {}.{ROW} IN {ends}", self.names[node.id]);
            }
            text += &format!(" (_hop{}, {} | WHERE {condition})", node.id, self.names[node.id]);
        }
        text
    }
}

fn labelled(name: &str, labels: &Labels) -> String {
    format!("({name}{})", labels.iter().map(|label| format!(":`{label}`")).collect::<String>())
}
