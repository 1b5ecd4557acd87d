//! Reads an outline from a bound query.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::EdgeLabel;
use serde_json::Value as Json;

use super::{Condition, Outline, Pattern, Step, TextTest, Variable};
use crate::vet::FilterOp;
use crate::vet::syntax::{Clause, Direction, Expr, Kind, Match, Op, Path, Query, VarId};
use crate::vet::types::Ty;

pub(in crate::vet) fn outline(query: &Query) -> Outline {
    let mut reader = Reader::default();
    for branch in &query.branches {
        let mut block = Block::default();
        branch.iter().for_each(|clause| reader.clause(clause, &mut block));
        reader.finish(block, &Pattern::default(), Effect::Adds);
    }
    reader.outline
}

#[derive(Default)]
struct Reader<'a> {
    outline: Outline,
    /// What each column of a `WITH`, and the variable of a quantifier, stands for.
    columns: BTreeMap<VarId, &'a Expr>,
    /// The list that each variable of an `UNWIND` runs through.
    lists: BTreeMap<VarId, &'a Expr>,
}

/// What must hold together, and the patterns that hang on it.
#[derive(Default)]
struct Block<'a> {
    pattern: Pattern,
    inner: Vec<(&'a Match, Effect)>,
}

/// What a match of an inner pattern can do to the rows.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Adds,
    Removes,
    Either,
}

impl<'a> Reader<'a> {
    fn clause(&mut self, clause: &'a Clause, block: &mut Block<'a>) {
        match clause {
            Clause::Match(inner) if inner.is_optional => block.inner.push((inner, Effect::Either)),
            Clause::Match(inner) => self.require(inner, block),
            Clause::Unwind(list, binding) => drop(self.lists.insert(binding.id, list)),
            Clause::With(projection) | Clause::Return(projection) => {
                for item in projection.items.iter().filter(|item| item.expr.var().is_none()) {
                    self.columns.insert(item.variable.id, &item.expr);
                    inner_patterns(&item.expr, Effect::Either, block);
                }
                if projection.is_aggregating() {
                    self.outline.tested_edges.extend(edges(&block.pattern));
                }
                projection.filter.iter().for_each(|filter| self.require_condition(filter, block));
            }
        }
    }

    fn require(&mut self, inner: &'a Match, block: &mut Block<'a>) {
        for path in &inner.paths {
            for node in &path.nodes {
                block.pattern.nodes.insert(node.variable.id, node.possible.clone());
            }
            block.pattern.steps.extend(Step::all_of(path));
        }
        inner.conditions.iter().for_each(|condition| self.require_condition(condition, block));
    }

    fn require_condition(&mut self, expr: &'a Expr, block: &mut Block<'a>) {
        match &expr.kind {
            Kind::Op(Op::And) => expr.args.iter().for_each(|part| self.require_condition(part, block)),
            Kind::Exists(inner) => self.require(inner, block),
            _ => {
                let condition = self.condition(expr);
                if condition.leaves().iter().any(|leaf| matches!(leaf, Condition::Other)) {
                    expr.walk(&mut |part| {
                        block.pattern.unread_strings.extend(part.as_str().map(str::to_owned))
                    });
                }
                block.pattern.conditions.push(condition);
                inner_patterns(expr, Effect::Adds, block);
            }
        }
    }

    /// Adds a block's pattern, joined to the one that it hangs on, and then those that hang on it.
    fn finish(&mut self, block: Block<'a>, outer: &Pattern, effect: Effect) {
        if effect != Effect::Adds {
            self.outline.tested_edges.extend(edges(&block.pattern));
        }
        let mut pattern = outer.clone();
        pattern.nodes.extend(block.pattern.nodes);
        pattern.unread_strings.extend(block.pattern.unread_strings);
        pattern.steps.extend(block.pattern.steps);
        pattern.conditions.extend(block.pattern.conditions);
        if effect != Effect::Removes {
            self.outline.patterns.push(pattern.clone());
        }
        pattern.is_optional = true;
        for (inner, own_effect) in block.inner {
            let mut block = Block::default();
            self.require(inner, &mut block);
            let effect = match effect {
                Effect::Adds => own_effect,
                Effect::Removes => own_effect.negated(),
                Effect::Either => Effect::Either,
            };
            self.finish(block, &pattern, effect);
        }
    }

    fn condition(&mut self, expr: &'a Expr) -> Condition {
        let expr = self.meaning(expr);
        match (&expr.kind, &expr.args[..]) {
            (Kind::Literal(Json::Bool(truth)), _) => Condition::Constant(*truth),
            (Kind::Op(Op::And), _) => Condition::All(expr.args.iter().map(|it| self.condition(it)).collect()),
            (Kind::Op(Op::Or), _) => Condition::Any(expr.args.iter().map(|it| self.condition(it)).collect()),
            (Kind::Op(Op::Not), [inner]) => Condition::Not(Box::new(self.condition(inner))),
            (Kind::Attribute(_), _) => {
                self.attribute(expr).map_or(Condition::Other, |(node, name)| Condition::Flag(node, name))
            }
            (Kind::Quantifier(word), _) => self.quantifier(word, expr).unwrap_or(Condition::Other),
            (Kind::Op(Op::Eq), [left, right]) => self.equality(left, right),
            (Kind::Op(Op::Ne), [left, right]) => Condition::Not(Box::new(self.equality(left, right))),
            (Kind::Op(Op::In), [member, list]) => match self.elements(list) {
                Some(elements) => {
                    Condition::Any(elements.iter().map(|it| self.equality(member, it)).collect())
                }
                None => self.test(list, FilterOp::Equals, member),
            },
            (Kind::Op(Op::Regex), [subject, value]) => self.test(subject, FilterOp::Regex, value),
            (Kind::Op(Op::StartsWith), [subject, value]) => self.test(subject, FilterOp::StartsWith, value),
            (Kind::Op(Op::EndsWith), [subject, value]) => self.test(subject, FilterOp::EndsWith, value),
            (Kind::Op(Op::Contains), [subject, value]) => self.test(subject, FilterOp::Contains, value),
            _ => Condition::Other,
        }
    }

    /// For a list that is written out, the condition once for each element.
    fn quantifier(&mut self, word: &str, expr: &'a Expr) -> Option<Condition> {
        let (variable, list, body) = quantified(expr)?;
        let each = self.elements(list)?.into_iter().map(|element| {
            self.columns.insert(variable, element);
            self.condition(body)
        });
        let each = each.collect();
        match word {
            "any" => Some(Condition::Any(each)),
            "all" => Some(Condition::All(each)),
            "none" => Some(Condition::Not(Box::new(Condition::Any(each)))),
            _ => None,
        }
    }

    fn equality(&mut self, left: &'a Expr, right: &'a Expr) -> Condition {
        let (subject, value) = if self.attribute(right).is_some() { (right, left) } else { (left, right) };
        match self.meaning(value).literal() {
            Some(Json::Bool(true)) => self.condition(subject),
            Some(Json::Bool(false)) => Condition::Not(Box::new(self.condition(subject))),
            _ => self.test(subject, FilterOp::Equals, value),
        }
    }

    fn test(&self, subject: &'a Expr, op: FilterOp, value: &'a Expr) -> Condition {
        let one = |value: &Expr| {
            let test = TextTest::new(op, value.as_str()?, value.span.clone());
            match self.meaning(subject).as_str() {
                Some(text) => test.passes(text).map(Condition::Constant),
                None => self.attribute(subject).map(|(node, name)| Condition::Text(node, name, test)),
            }
        };
        let one = |value: &'a Expr| one(self.meaning(value)).unwrap_or(Condition::Other);
        match self.alternatives(value) {
            // Which of them it is, is not known.
            Some(values) => {
                Condition::All(vec![Condition::Any(values.into_iter().map(one).collect()), Condition::Other])
            }
            None => one(value),
        }
    }

    /// The node and the name of an attribute that an expression reads.
    fn attribute(&self, expr: &'a Expr) -> Option<(Variable, String)> {
        let expr = self.meaning(expr);
        let node = expr.args.first().filter(|node| matches!(node.ty, Ty::Node(_)))?.var()?;
        match &expr.kind {
            Kind::Attribute(name) => Some((node, name.text.clone())),
            _ => expr.is_call("label").then(|| (node, "label".to_owned())),
        }
    }

    /// The values that an `UNWIND` gives an expression, if its list is written out.
    fn alternatives(&self, expr: &'a Expr) -> Option<Vec<&'a Expr>> {
        let expr = self.meaning(expr);
        match (&expr.kind, &expr.args[..]) {
            (Kind::Var(id), _) => self.elements(self.lists.get(id)?),
            (Kind::Attribute(name), [map]) => {
                self.alternatives(map)?.into_iter().map(|map| field(map, &name.text)).collect()
            }
            _ => None,
        }
    }

    fn elements(&self, list: &'a Expr) -> Option<Vec<&'a Expr>> {
        let list = self.meaning(list);
        match list.kind {
            Kind::List => Some(list.args.iter().collect()),
            Kind::Op(Op::Sum("+")) => {
                let parts: Option<Vec<_>> = list.args.iter().map(|part| self.elements(part)).collect();
                parts.map(|parts| parts.concat())
            }
            _ => None,
        }
    }

    /// What an expression stands for, if it names a column or a field of a map that is written out.
    fn meaning(&self, expr: &'a Expr) -> &'a Expr {
        let of_map = || {
            let (Kind::Attribute(name), [map]) = (&expr.kind, &expr.args[..]) else { return None };
            field(self.meaning(map), &name.text)
        };
        expr.var().and_then(|id| self.columns.get(&id)).copied().or_else(of_map).unwrap_or(expr)
    }
}

impl Step {
    pub(in crate::vet) fn all_of(path: &Path) -> impl Iterator<Item = Self> {
        path.edges.iter().zip(path.nodes.windows(2)).map(|(edge, ends)| {
            let (left, right) = (ends[0].variable.id, ends[1].variable.id);
            let (from, to) = if edge.direction == Direction::Left { (right, left) } else { (left, right) };
            Self {
                from,
                to,
                pairs: edge.pairs.clone(),
                min_hops: edge.hops.as_ref().map(|hops| hops.min),
                max_hops: edge.hops.as_ref().and_then(|hops| hops.max),
                is_undirected: edge.direction == Direction::Either,
            }
        })
    }
}

impl Effect {
    fn negated(self) -> Self {
        match self {
            Self::Adds => Self::Removes,
            Self::Removes => Self::Adds,
            Self::Either => Self::Either,
        }
    }
}

/// The variable, the list and the condition of a quantifier.
fn quantified(expr: &Expr) -> Option<(VarId, &Expr, &Expr)> {
    let [list, Expr { kind: Kind::Lambda(bindings), args: body, .. }] = &expr.args[..] else { return None };
    Some((bindings.first()?.id, list, body.first()?))
}

fn field<'a>(map: &'a Expr, name: &str) -> Option<&'a Expr> {
    let Kind::Map(keys) = &map.kind else { return None };
    map.args.get(keys.iter().position(|key| key == name)?)
}

/// Hangs the subqueries of an expression on a block.
fn inner_patterns<'a>(expr: &'a Expr, effect: Effect, block: &mut Block<'a>) {
    let effect = match &expr.kind {
        Kind::Exists(inner) => return block.inner.push((inner, effect)),
        Kind::Count(inner) => return block.inner.push((inner, Effect::Either)),
        Kind::Op(Op::And | Op::Or) => effect,
        Kind::Op(Op::Not) => effect.negated(),
        _ => Effect::Either,
    };
    expr.args.iter().for_each(|part| inner_patterns(part, effect, block));
}

fn edges(pattern: &Pattern) -> BTreeSet<EdgeLabel> {
    pattern.steps.iter().flat_map(|step| &step.pairs).map(|pair| pair.0).collect()
}
