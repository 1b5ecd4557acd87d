//! `MATCH`, `OPTIONAL MATCH` and subqueries.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel, Label, schema};

use super::labels::{self, Fit};
use super::{Binder, Context, Variable, choices, is_partial};
use crate::vet::Problem;
use crate::vet::syntax::{Direction, EdgePattern, Expr, Kind, Match, Name, NodePattern, Op, Path, VarId};
use crate::vet::types::{Labels, Ty};

/// The labels that each node of one `MATCH` can have.
type Candidates = BTreeMap<VarId, Labels>;

impl Binder<'_> {
    pub(super) fn plain_match(&mut self, inner: &mut Match) {
        self.matching(inner, Context::default(), false);
        for node in inner.nodes() {
            self.out.variables[node.variable.id].is_nullable = false;
        }
    }

    pub(super) fn optional_match(&mut self, inner: &mut Match) {
        let (outer, first_new) = (self.scope.clone(), self.out.variables.len());
        self.matching(inner, Context::default(), false);
        self.check_null_reads(inner, first_new);
        for path in inner.paths.iter().filter(|path| path.edges.iter().any(|edge| edge.hops.is_none())) {
            if let Some(binding) = &path.variable {
                let message = "where it does not match, the engine makes up this path";
                self.report(
                    Problem::fatal("optional_path", binding.name.span.clone(), message)
                        .hint("return its nodes instead, or write each edge with `*1..1`"),
                );
            }
        }
        // What the pattern says of earlier nodes holds only where it matches.
        self.scope.splice(..outer.len(), outer);
        for variable in &mut self.out.variables[first_new..] {
            variable.is_nullable = true;
        }
    }

    pub(super) fn subquery(&mut self, inner: &mut Match, context: Context, is_exists: bool) {
        let (outer, first_new) = (self.scope.clone(), self.out.variables.len());
        self.matching(inner, context, is_exists);
        self.check_null_reads(inner, first_new);
        self.scope = outer;
    }

    fn matching(&mut self, inner: &mut Match, outer: Context, is_exists: bool) {
        let first_new = self.out.variables.len();
        let (mut candidates, mut extra) = (Candidates::new(), Vec::new());
        for node in inner.paths.iter_mut().flat_map(|path| &mut path.nodes) {
            self.node(node, first_new, &mut candidates, &mut extra);
        }
        let written = candidates.clone();

        self.infer(inner, &mut candidates, &written, &mut extra);

        for (&id, labels) in &candidates {
            let ty = Ty::Node(labels.clone());
            if id >= first_new {
                self.need_nodes(labels);
                self.out.variables[id].ty = ty.clone();
            }
            self.scope.iter_mut().filter(|entry| entry.1 == id).for_each(|entry| entry.2 = ty.clone());
        }
        for path in &mut inner.paths {
            self.finish_path(path, &candidates);
            self.check_callers(path, &candidates, is_exists);
        }
        let context = Context {
            is_filter: true,
            is_required: true,
            is_negated: outer.is_negated,
            ..Context::default()
        };
        for condition in &mut inner.conditions {
            self.expect(condition, &Ty::Bool, context);
        }
        inner.conditions.append(&mut extra);
    }

    fn node(
        &mut self,
        node: &mut NodePattern,
        first_new: VarId,
        candidates: &mut Candidates,
        extra: &mut Vec<Expr>,
    ) {
        let all = || schema::table().nodes.iter().map(|kind| kind.label.as_str());
        let written = node.labels.iter().filter_map(|name| self.table(name, "label", "unknown_label", all()));
        let written: Labels = written.map(Label::new).collect();
        if node.has_colons {
            let message = "a node has one label, so it cannot have all of these";
            self.report(
                Problem::mistake("several_labels", node.span.clone(), message)
                    .hint("for any of them, write `(n:A|B)`"),
            );
        }
        let name = node.variable.name.clone();
        let Some((id, ty)) = self.find(&name.text) else {
            let ty = Ty::Node(Labels::new());
            self.declare(&mut node.variable, Variable { ty, is_matchable: true, ..Variable::default() });
            // No labels at all stand for a node whose label is already reported as unknown.
            let labels = if node.labels.is_empty() { labels::in_layers(&self.visible) } else { written };
            candidates.insert(node.variable.id, labels);
            return;
        };
        node.variable.id = id;
        let (Ty::Node(known), true) = (&ty, self.out.variables[id].is_matchable) else {
            let message = format!("`{}` is {} that no pattern can start from", name.text, ty.describe());
            self.report(
                Problem::fatal("type_mismatch", name.span, message)
                    .hint("match a new node, and compare it with this in `WHERE`"),
            );
            candidates.insert(id, Labels::new());
            return;
        };
        let labels = candidates.entry(id).or_insert_with(|| known.clone());
        if written.is_empty() || labels.is_subset(&written) {
            return;
        }
        if labels.is_disjoint(&written) {
            let (has, wanted) = (labels::describe(labels), labels::describe(&written));
            let message = format!("`{}` is {has}, so it is never {wanted}", name.text);
            self.report(Problem::mistake("impossible_label", node.span.clone(), message));
            extra.push(Expr::constant(false, &node.span));
            return;
        }
        labels.retain(|label| written.contains(label));
        if id < first_new {
            // Written on the node, the label would narrow it outside a subquery as well.
            let span = &node.span;
            let variable = Expr { ty: ty.clone(), ..Expr::new(Kind::Var(id), Vec::new(), span) };
            let label = Expr { ty: Ty::Str, ..Expr::call("label", vec![variable], span) };
            let names = Expr::constant(Vec::from_iter(labels.iter().map(|label| label.as_str())), span);
            let names = Expr { ty: Ty::Str.list(), ..names };
            extra.push(Expr { ty: Ty::Bool, ..Expr::op(Op::In, vec![label, names], span) });
        }
    }

    /// Resolves the name of a label or an edge.
    fn table(
        &mut self,
        name: &Name,
        what: &str,
        code: &'static str,
        all: impl Iterator<Item = &'static str>,
    ) -> Option<&'static str> {
        let (all, span) = (Vec::from_iter(all), name.span.clone());
        let found = all.iter().copied().find(|known| known.eq_ignore_ascii_case(&name.text));
        match found {
            Some(known) if known == name.text => {}
            Some(known) => {
                self.report(Problem::advice("spelling", span, format!("this {what} is spelled `{known}`")))
            }
            None => {
                let kinds = schema::table().node(Label::ITEM).and_then(|item| item.attribute("kind"));
                let word = if name.text == "Function" { "Fn" } else { &name.text };
                let hint = match kinds.into_iter().flat_map(|kinds| kinds.values).find(|kind| **kind == word)
                {
                    Some(kind) => format!("it is a kind of item: write `(:Item {{kind: '{kind}'}})`"),
                    None => choices(&name.text, &format!("the {what}s are"), all),
                };
                self.report(Problem::fatal(code, span, format!("unknown {what} `{}`", name.text)).hint(hint));
            }
        }
        found
    }

    /// Drops the labels for which a condition cannot be true, so that they need not be loaded.
    fn narrow(&self, condition: &Expr, candidates: &mut Candidates) {
        let mut keep = |node: &Expr, test: &dyn Fn(Label) -> bool| {
            if let Kind::Name(name) = &node.kind
                && let Some(labels) = self.find(name).and_then(|(id, _)| candidates.get_mut(&id))
                && labels.iter().any(|&label| test(label))
            {
                labels.retain(|&label| test(label));
            }
        };
        if let (Kind::Op(Op::Eq | Op::In), [call, value]) = (&condition.kind, &condition.args[..])
            && let (true, [node]) = (call.is_call("label"), &call.args[..])
        {
            let values = if value.kind == Kind::List { &value.args[..] } else { std::slice::from_ref(value) };
            if let Some(names) = values.iter().map(Expr::as_str).collect::<Option<Vec<_>>>() {
                keep(node, &|label| names.contains(&label.as_str()));
            }
        }
        for operand in strict_operands(condition) {
            if let Kind::Attribute(name) = &operand.kind {
                let has =
                    |label| schema::table().node(label).is_some_and(|n| n.attribute(&name.text).is_some());
                keep(&operand.args[0], &has);
            }
        }
    }

    /// Narrows nodes by their edges and edges by their nodes, until nothing changes.
    fn infer(
        &mut self,
        inner: &mut Match,
        candidates: &mut Candidates,
        written: &Candidates,
        extra: &mut Vec<Expr>,
    ) {
        let mut edges = Vec::new();
        for Path { nodes, edges: path, variable } in &mut inner.paths {
            for (edge, ends) in path.iter_mut().zip(nodes.windows(2)) {
                let all = || schema::table().edges.iter().map(|kind| kind.label.as_str());
                let named = edge.labels.iter().map(|name| self.table(name, "edge", "unknown_edge", all()));
                let named: Vec<Option<EdgeLabel>> = named.map(|name| name.map(EdgeLabel::new)).collect();
                let (left, right) = (ends[0].variable.id, ends[1].variable.id);
                let is_named = variable.is_some() || edge.variable.is_some();
                match named.into_iter().collect::<Option<Vec<_>>>() {
                    Some(named) if !candidates[&left].is_empty() && !candidates[&right].is_empty() => {
                        edges.push((edge, named, left, right, is_named));
                    }
                    _ => {}
                }
            }
        }
        let mut before = Candidates::new();
        while before != *candidates {
            before = candidates.clone();
            edges.retain_mut(|(edge, named, left, right, is_named)| {
                let fit = self.fit(edge, named, &candidates[left], &candidates[right]);
                let is_possible =
                    !fit.pairs.is_empty() && (left != right || !fit.left.is_disjoint(&fit.right));
                if is_possible {
                    edge.pairs = fit.pairs;
                    for (end, labels) in [(*left, fit.left), (*right, fit.right)] {
                        candidates.entry(end).or_default().retain(|label| labels.contains(label));
                    }
                } else {
                    let as_written = self.fit(edge, named, &written[left], &written[right]);
                    let shown = if as_written.pairs.is_empty() { written } else { &*candidates };
                    let problem = self.impossible(edge, named, &shown[left], &shown[right]);
                    self.report(if *is_named {
                        Problem { level: crate::Level::Fatal, ..problem }
                    } else {
                        problem
                    });
                    edge.pairs.clear();
                    extra.push(Expr::constant(false, &edge.span));
                }
                is_possible
            });
            for condition in &inner.conditions {
                self.narrow(condition, candidates);
            }
        }
        for (edge, named, left, right, _) in edges {
            for (name, label) in edge.labels.iter().zip(named) {
                if !edge.pairs.iter().any(|pair| pair.0 == label) {
                    let problem = self.impossible(edge, &[label], &candidates[&left], &candidates[&right]);
                    self.report(Problem { level: crate::Level::Advice, span: name.span.clone(), ..problem });
                }
            }
        }
    }

    fn fit(&self, edge: &EdgePattern, named: &[EdgeLabel], left: &Labels, right: &Labels) -> Fit {
        let fit = |pairs: Vec<_>| labels::fit(&pairs, edge.direction, edge.hops.as_ref(), left, right);
        match fit(labels::pairs_of(named, |layer| self.visible.contains(&layer))) {
            none if none.pairs.is_empty() && !named.is_empty() => fit(labels::pairs_of(named, |_| true)),
            some => some,
        }
    }

    fn impossible(&self, edge: &EdgePattern, named: &[EdgeLabel], left: &Labels, right: &Labels) -> Problem {
        let names = named.iter().map(|label| label.as_str()).collect::<Vec<_>>().join("|");
        let (from, to) = if edge.direction == Direction::Left { (right, left) } else { (left, right) };
        let subject =
            if named.is_empty() { "no edge goes".to_owned() } else { format!("`{names}` never goes") };
        let message = format!("{subject} from {} to {}", labels::describe(from), labels::describe(to));

        let (pairs, all) = (labels::pairs_of(named, |_| true), labels::pairs_of(&[], |_| true));
        let hint = if !labels::fit(&pairs, Direction::Left, edge.hops.as_ref(), from, to).pairs.is_empty() {
            "it goes the other way: turn the arrow round".to_owned()
        } else if named.is_empty() {
            "`cfdb schema` lists the edges".to_owned()
        } else {
            let (starts, ends): (Labels, Labels) = pairs.iter().map(|pair| (pair.1, pair.2)).unzip();
            let mut hint =
                format!("it goes from {} to {}", labels::describe(&starts), labels::describe(&ends));
            let others = labels::fit(&all, Direction::Right, None, from, to).pairs;
            let others: BTreeSet<&str> = others.iter().map(|pair| pair.0.as_str()).collect();
            if (1..=3).contains(&others.len()) {
                hint += &format!("; did you mean `{}`?", Vec::from_iter(others).join("` or `"));
            }
            hint
        };
        Problem::mistake("impossible_edge", edge.span.clone(), message).hint(hint)
    }

    /// Declares the variables of a path and its edges, now that their labels are known.
    fn finish_path(&mut self, path: &mut Path, candidates: &Candidates) {
        let mut on_path: Labels =
            path.nodes.iter().flat_map(|node| &candidates[&node.variable.id]).copied().collect();
        for node in &mut path.nodes {
            node.possible.clone_from(&candidates[&node.variable.id]);
        }
        for edge in &mut path.edges {
            let passed: Labels = edge.pairs.iter().flat_map(|pair| [pair.1, pair.2]).collect();
            self.need_nodes(&passed);
            self.out.needs.edges.extend(&edge.pairs);
            on_path.extend(&passed);
            if let Some((node, condition)) = edge.hops.as_mut().and_then(|hops| hops.through.as_mut()) {
                // The engine lets this condition see nothing else.
                let outer = std::mem::take(&mut self.scope);
                self.declare(node, Variable { ty: Ty::Node(passed.clone()), ..Variable::default() });
                self.expect(condition, &Ty::Bool, Context { is_filter: true, ..Context::default() });
                if condition.any(|part| part.subquery().is_some()) {
                    self.report(Problem::fatal(
                        "unsupported",
                        condition.span.clone(),
                        "a condition on hops cannot hold a pattern",
                    ));
                }
                self.scope = outer;
            }
            if let Some(binding) = &mut edge.variable {
                self.check_new(&binding.name);
                let ty = if edge.hops.is_some() { Ty::Path(passed) } else { Ty::Edge };
                self.declare(binding, Variable { ty, ..Variable::default() });
            }
        }
        if let Some(binding) = &mut path.variable {
            self.check_new(&binding.name);
            self.declare(binding, Variable { ty: Ty::Path(on_path), ..Variable::default() });
        }
    }

    /// Each call is stored twice, from its site and from its item, so an open start counts both.
    fn check_callers(&mut self, path: &Path, candidates: &Candidates, is_exists: bool) {
        for (edge, ends) in path.edges.iter().zip(path.nodes.windows(2)) {
            let (caller, callee) = match edge.direction {
                _ if edge.labels.is_empty() || !edge.pairs.iter().any(|pair| pair.0 == EdgeLabel::CALLS) => {
                    continue;
                }
                Direction::Right => (&ends[0], &ends[1]),
                Direction::Left => (&ends[1], &ends[0]),
                Direction::Either => continue,
            };
            self.out.variables[callee.variable.id].is_callee = true;
            let labels = &candidates[&caller.variable.id];
            let is_open = caller.labels.is_empty()
                && labels.contains(&Label::ITEM)
                && labels.contains(&Label::CALL_SITE);
            // Whether anything calls at all is the same by either.
            let is_harmless = is_exists && caller.variable.is_anonymous();
            if is_open && !is_harmless && self.out.variables[caller.variable.id].ty.labels() == *labels {
                let name = &self.out.variables[caller.variable.id].name;
                let message =
                    "`CALLS` starts at both an Item and its CallSite, so each call would match twice";
                let hint =
                    format!("write `({name}:Item)` for the caller, or `({name}:CallSite)` for the place");
                self.report(Problem::mistake("ambiguous_caller", caller.span.clone(), message).hint(hint));
            }
        }
    }

    /// The engine finds no match in a subquery that reads a NULL from outside, whatever it does
    /// with it. That is right only if the NULL would have failed the match anyway.
    fn check_null_reads(&mut self, inner: &Match, first_new: VarId) {
        let strict: Vec<&Expr> = inner.conditions.iter().flat_map(strict_operands).collect();
        let is_needed = |id| {
            inner.nodes().any(|node| node.variable.id == id)
                || strict.iter().any(|operand| {
                    operand.var().or_else(|| {
                        operand.args.first()?.var().filter(|_| matches!(operand.kind, Kind::Attribute(_)))
                    }) == Some(id)
                })
        };
        let may_be_null = |id: VarId| id < first_new && self.out.variables[id].is_nullable && !is_needed(id);
        let (mut reads, mut starts) = (Vec::new(), Vec::new());
        for condition in &inner.conditions {
            condition.walk(&mut |part| {
                let outer = |expr: &Expr| expr.var().filter(|&id| id < first_new);
                let is_doubtful = match &part.kind {
                    Kind::Var(id) => may_be_null(*id),
                    Kind::Attribute(_) => {
                        outer(&part.args[0]).is_some() && is_partial(part) && !strict.contains(&part)
                    }
                    _ => false,
                };
                reads.extend(is_doubtful.then(|| part.span.clone()));
                // An `EXISTS` that is a whole condition needs the nodes of its pattern.
                if !(std::ptr::eq(part, condition) && matches!(part.kind, Kind::Exists(_))) {
                    let nodes = part.subquery().into_iter().flat_map(Match::nodes);
                    starts.extend(nodes.filter(|node| may_be_null(node.variable.id)));
                }
            });
        }
        let message = "this may be NULL, and then the engine finds no match, whatever the condition says";
        for node in starts {
            let hint =
                "work out this inner pattern first, as in `WITH *, EXISTS { … } AS found`, and use that";
            self.report(Problem::fatal("null_in_subquery", node.span.clone(), message).hint(hint));
        }
        for span in reads {
            let hint = "give it a default first, as in `WITH *, coalesce(x.name, '') AS name`, and use that";
            self.report(Problem::fatal("null_in_subquery", span, message).hint(hint));
        }
    }

    fn need_nodes(&mut self, labels: &Labels) {
        for &label in labels {
            self.out.needs.nodes.entry(label).or_default();
        }
    }
}

/// The parts of a condition that keep it from being true if they are NULL.
pub(in crate::vet) fn strict_operands(condition: &Expr) -> Vec<&Expr> {
    match condition.kind {
        Kind::Op(Op::Or | Op::And | Op::Xor | Op::IsNull) => Vec::new(),
        Kind::Op(Op::Not) if condition.args[0].kind == Kind::Op(Op::IsNotNull) => Vec::new(),
        Kind::Op(Op::IsNotNull) => vec![&condition.args[0]],
        Kind::Op(_) => {
            let operands = condition.args.iter().filter(|operand| operand.kind != Kind::Op(Op::IsNotNull));
            operands.flat_map(strict_operands).collect()
        }
        _ => vec![condition],
    }
}
