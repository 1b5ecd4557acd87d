//! Patterns of nodes and edges.

use super::lex::TokenKind;
use super::{
    Binding, Direction, EdgePattern, Expr, Hops, Kind, Match, Name, NodePattern, Op, Parsed, Parser, Path,
    Problem, limits,
};
use crate::engine::MAX_HOPS;

impl Parser<'_> {
    /// What follows `MATCH`.
    pub(super) fn matching(&mut self) -> Parsed<Match> {
        let (start, mut conditions) = (self.start(), Vec::new());
        let paths = self.separated(|parser| parser.named_path(&mut conditions))?;
        if paths.iter().map(|path| path.edges.len()).sum::<usize>() > limits::EDGES_IN_MATCH {
            return Err(limits::exceeded(self.since(start), "edges in one `MATCH`", limits::EDGES_IN_MATCH));
        }
        if let Some(filter) = self.expr_after("WHERE")? {
            filter.split_into(&mut conditions);
        }
        Ok(Match { is_optional: false, paths, conditions })
    }

    /// A path that stands by itself in an expression.
    pub(super) fn bare_path(&mut self) -> Parsed<Box<Match>> {
        let mut conditions = Vec::new();
        let path = self.path(&mut conditions)?;
        Ok(Box::new(Match { is_optional: false, paths: vec![path], conditions }))
    }

    /// Whether a `(` opens a path, not an expression: an edge follows its `)`.
    pub(super) fn sees_path(&self) -> bool {
        if !self.sees("(") || self.sees("( (") {
            return false;
        }
        let mut depth = 0;
        let close = self.tokens[self.at..].iter().position(|token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            depth == 0
        });
        let edges = ["- [", "- - (", "- - >", "< - [", "< - -", "- > ( )", "- > ( :"];
        close.is_some_and(|close| edges.iter().any(|edge| self.sees_at(close + 1, edge)))
    }

    fn named_path(&mut self, conditions: &mut Vec<Expr>) -> Parsed<Path> {
        let variable = if self.sees_at(1, "=") { Some(self.variable()?) } else { None };
        self.eat("=");
        let modes = [("shortestPath (", "SHORTEST"), ("allShortestPaths (", "ALL SHORTEST")];
        let start = self.start();
        let mode = modes.into_iter().find(|(words, _)| self.eat(words));
        let mut path = Path { variable, ..self.path(conditions)? };
        if let Some((_, mode)) = mode {
            self.expect(")")?;
            let [EdgePattern { hops: Some(hops), .. }] = &mut path.edges[..] else {
                return Err(Problem::fatal(
                    "syntax",
                    self.since(start),
                    "a shortest path has one edge, with a `*`",
                )
                .hint("write `p = (a)-[:CALLS* SHORTEST]->(b)`"));
            };
            hops.mode = mode;
        }
        Ok(path)
    }

    fn path(&mut self, conditions: &mut Vec<Expr>) -> Parsed<Path> {
        let mut path = Path { variable: None, nodes: vec![self.node(conditions)?], edges: Vec::new() };
        while self.sees("-") || self.sees("< -") {
            path.edges.push(self.edge()?);
            path.nodes.push(self.node(conditions)?);
            if path.edges.len() > limits::EDGES_IN_MATCH {
                return Err(limits::exceeded(
                    self.peek(0).span.clone(),
                    "edges in one `MATCH`",
                    limits::EDGES_IN_MATCH,
                ));
            }
        }
        Ok(path)
    }

    fn node(&mut self, conditions: &mut Vec<Expr>) -> Parsed<NodePattern> {
        let open = self.peek(0).span.clone();
        self.patterns += 1;
        if self.patterns > limits::PATTERN_NODES {
            return Err(limits::exceeded(open, "nodes in patterns", limits::PATTERN_NODES));
        }
        self.expect("(")?;
        let variable = if self.sees_variable() { self.variable()? } else { Binding::anonymous(open.clone()) };
        let (mut labels, mut has_colons) = (Vec::new(), false);
        while self.sees(":") || (!labels.is_empty() && self.sees("|")) {
            has_colons |= self.sees(":") && !labels.is_empty();
            self.eat("|");
            self.eat(":");
            labels.push(self.mention("a label")?);
        }
        if self.eat("{") {
            conditions.extend(self.until("}", |parser| {
                let name = parser.mention("an attribute")?;
                parser.expect(":")?;
                let (value, span) = (parser.expr()?, name.span.clone());
                let attribute = Expr::new(Kind::Attribute(name), vec![variable.mention()], &span);
                parser.node_of(Kind::Op(Op::Eq), vec![attribute, value], span.start)
            })?);
        }
        if let Some(filter) = self.expr_after("WHERE")? {
            filter.split_into(conditions);
        }
        self.expect(")")?;
        Ok(NodePattern {
            variable,
            labels,
            has_colons,
            span: self.since(open.start),
            possible: Default::default(),
        })
    }

    fn edge(&mut self) -> Parsed<EdgePattern> {
        let start = self.start();
        let is_left = self.eat("<");
        self.expect("-")?;
        let (mut variable, mut labels, mut hops) = (None, Vec::<Name>::new(), None);
        if self.eat("[") {
            variable = self.sees_variable().then(|| self.variable()).transpose()?;
            while self.eat(if labels.is_empty() { ":" } else { "|" }) {
                self.eat(":");
                labels.push(self.mention("an edge's label")?);
            }
            hops = self.eat("*").then(|| self.hops()).transpose()?;
            if self.sees("{") {
                return Err(Problem::edge_attribute(self.peek(0).span.clone()));
            }
            self.expect("]")?;
        }
        if !self.eat("-") {
            return Err(self
                .unexpected("`-`")
                .hint("an edge is written `-[:CALLS]->`, `<-[:CALLS]-` or `-->`"));
        }
        let direction = match (is_left, self.eat(">")) {
            (false, true) => Direction::Right,
            (true, false) => Direction::Left,
            _ => Direction::Either,
        };
        let span = self.since(start);
        if self.sees("{") || self.sees("+") || self.sees("*") {
            return Err(self
                .unexpected("`(`")
                .hint("repeat an edge with `-[:CALLS*]->` or `-[:CALLS*1..3]->`"));
        }
        Ok(EdgePattern { variable, labels, direction, hops, span, pairs: Default::default() })
    }

    fn hops(&mut self) -> Parsed<Hops> {
        let start = self.start();
        let mode = ["SHORTEST", "ALL SHORTEST", "TRAIL", "ACYCLIC"].into_iter().find(|mode| self.eat(mode));
        let lower = self.bound()?;
        let (min, max) = (lower.unwrap_or(1), if self.eat("..") { self.bound()? } else { lower });
        if max.is_some_and(|max| max < min) {
            return Err(Problem::fatal(
                "syntax",
                self.since(start),
                "the lower bound is above the upper one",
            ));
        }
        let mut through = None;
        if self.eat("(") {
            self.variable()?;
            self.expect(",")?;
            let node = self.variable()?;
            self.expect("| WHERE")?;
            through = Some((node, self.expr()?));
            self.expect(")")?;
        }
        Ok(Hops { mode: mode.unwrap_or_default(), min, max, through })
    }

    fn bound(&mut self) -> Parsed<Option<u32>> {
        match self.peek(0).kind {
            TokenKind::Param => Err(self
                .unexpected("a number")
                .hint("bounds are written out; for a parameter, filter on `length(p)`")),
            TokenKind::Number => {
                let token = self.next();
                let bound = token.text.parse().ok().filter(|&bound| bound <= MAX_HOPS).ok_or_else(|| {
                    let message = format!("a bound is a whole number of at most {MAX_HOPS}");
                    Problem::fatal("too_large", token.span, message).hint("a bare `*` has no bound")
                });
                bound.map(Some)
            }
            _ => Ok(None),
        }
    }
}
