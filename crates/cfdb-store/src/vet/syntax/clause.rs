//! Statements and their clauses.

use super::lex::TokenKind;
use super::{Binding, Clause, Item, Kind, Name, Parsed, Parser, Problem, Projection, Query, limits};

impl Parser<'_> {
    pub(super) fn query(mut self) -> Parsed<Query> {
        if self.tokens.iter().all(|token| token.kind == TokenKind::End || token.is(";")) {
            return Err(Problem::fatal("empty_query", 0..0, "the query is empty")
                .hint("write one, such as `MATCH (i:Item) RETURN i.qname`"));
        }
        let (mut branches, mut is_distinct) = (vec![self.branch(0)?], None);
        while self.sees("UNION") {
            let span = self.next().span;
            let is_plain = !self.eat("ALL");
            if *is_distinct.get_or_insert(is_plain) != is_plain {
                return Err(Problem::fatal("syntax", span, "`UNION` and `UNION ALL` cannot be mixed"));
            }
            branches.push(self.branch(branches.iter().map(Vec::len).sum())?);
        }
        let has_ended = self.sees(";");
        while self.eat(";") {}
        match self.peek(0) {
            token if token.kind == TokenKind::End => {}
            token if has_ended => {
                let message = "a second statement starts here, and a query is one statement";
                return Err(Problem::fatal("several_statements", token.span.clone(), message)
                    .hint("join them with `UNION`, or give each its own file"));
            }
            _ => return Err(self.unexpected("the end of the query")),
        }
        Ok(Query { branches, is_distinct: is_distinct.unwrap_or(false), mentions: self.mentions })
    }

    fn branch(&mut self, clauses_before: usize) -> Parsed<Vec<Clause>> {
        let mut clauses = Vec::new();
        while !matches!(clauses.last(), Some(Clause::Return(_))) {
            if clauses_before + clauses.len() >= limits::CLAUSES {
                return Err(limits::exceeded(self.peek(0).span.clone(), "clauses", limits::CLAUSES));
            }
            clauses.push(self.clause()?);
        }
        Ok(clauses)
    }

    fn clause(&mut self) -> Parsed<Clause> {
        if self.eat("OPTIONAL MATCH") {
            self.matching().map(|inner| Clause::Match(super::Match { is_optional: true, ..inner }))
        } else if self.eat("MATCH") {
            self.matching().map(Clause::Match)
        } else if self.eat("UNWIND") {
            let list = self.expr()?;
            self.expect("AS")?;
            Ok(Clause::Unwind(list, self.variable()?))
        } else if self.sees("WITH") {
            let mut projection = self.projection()?;
            projection.filter = self.expr_after("WHERE")?;
            Ok(Clause::With(projection))
        } else if self.sees("RETURN") {
            self.projection().map(Clause::Return)
        } else {
            Err(self.unexpected("`MATCH`, `UNWIND`, `WITH` or `RETURN`"))
        }
    }

    fn projection(&mut self) -> Parsed<Projection> {
        let span = self.next().span;
        let (is_distinct, has_star) = (self.eat("DISTINCT"), self.eat("*"));
        let mut projection = Projection { is_distinct, has_star, span, ..Projection::default() };
        if !has_star || self.eat(",") {
            projection.items = self.separated(Self::item)?;
        }
        if self.eat("ORDER BY") {
            projection.order = self.separated(|parser| {
                let key = parser.expr()?;
                let is_ascending = parser.eat("ASC") || parser.eat("ASCENDING");
                Ok((key, !is_ascending && (parser.eat("DESC") || parser.eat("DESCENDING"))))
            })?;
        }
        projection.skip = self.expr_after("SKIP")?;
        projection.limit = self.expr_after("LIMIT")?;
        Ok(projection)
    }

    fn item(&mut self) -> Parsed<Item> {
        let start = self.start();
        let expr = self.expr()?;
        let span = self.since(start);
        let name = match &expr.kind {
            _ if self.eat("AS") => self.name("a name")?,
            Kind::Name(text) => Name { text: text.clone(), span },
            _ => {
                let words: Vec<&str> = self.text[span.clone()].split_whitespace().collect();
                Name { text: words.join(" ").replace('`', ""), span }
            }
        };
        Ok(Item { expr, variable: Binding::new(name) })
    }
}
