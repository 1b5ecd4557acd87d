//! Expressions.

use serde_json::Value as Json;

use super::lex::TokenKind;
use super::{Binding, Expr, Kind, Name, Op, Parsed, Parser, Problem, limits};

/// Each operator that follows an operand, and whether a `NOT` goes around the result.
const OPERATORS: [(&str, Op, bool); 26] = [
    ("OR", Op::Or, false),
    ("XOR", Op::Xor, false),
    ("AND", Op::And, false),
    ("=", Op::Eq, false),
    ("==", Op::Eq, false),
    ("<>", Op::Ne, false),
    ("!=", Op::Ne, false),
    ("<", Op::Order("<"), false),
    ("<=", Op::Order("<="), false),
    (">", Op::Order(">"), false),
    (">=", Op::Order(">="), false),
    ("IN", Op::In, false),
    ("NOT IN", Op::In, true),
    ("=~", Op::Regex, false),
    ("STARTS WITH", Op::StartsWith, false),
    ("ENDS WITH", Op::EndsWith, false),
    ("CONTAINS", Op::Contains, false),
    ("NOT CONTAINS", Op::Contains, true),
    ("IS NULL", Op::IsNull, false),
    ("IS NOT NULL", Op::IsNotNull, false),
    ("+", Op::Sum("+"), false),
    ("-", Op::Sum("-"), false),
    ("*", Op::Product("*"), false),
    ("/", Op::Product("/"), false),
    ("%", Op::Product("%"), false),
    ("^", Op::Power, false),
];

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.above(0)
    }

    pub(super) fn expr_after(&mut self, words: &str) -> Parsed<Option<Expr>> {
        self.eat(words).then(|| self.expr()).transpose()
    }

    /// An expression that began at `start` and ends here, counted against the limits.
    pub(super) fn node_of(&mut self, kind: Kind, args: Vec<Expr>, start: usize) -> Parsed<Expr> {
        let expr = Expr::new(kind, args, &self.since(start));
        self.terms += 1;
        if self.terms > limits::TERMS {
            return Err(limits::exceeded(expr.span, "terms", limits::TERMS));
        }
        // A chain such as `a + b + c` nests to the left, without any bracket.
        if std::iter::successors(Some(&expr), |part| part.args.first()).count() > limits::NESTING * 2 {
            return Err(limits::exceeded(expr.span, "operators in one chain", limits::NESTING * 2));
        }
        Ok(expr)
    }

    /// A copy for a form that is spelled out by repeating an operand.
    fn repeat(&mut self, expr: &Expr) -> Expr {
        expr.walk(&mut |_| self.terms += 1);
        expr.clone()
    }

    /// An expression whose operators bind more tightly than `floor`.
    fn above(&mut self, floor: u8) -> Parsed<Expr> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(limits::exceeded(self.peek(0).span.clone(), "levels of nesting", limits::NESTING));
        }
        let start = self.start();
        let mut left = self.prefixed()?;
        // The right side of the comparison just read, for a chain such as `a < b < c`.
        let mut compared: Option<Expr> = None;
        while let Some(&(words, op, is_negated)) =
            OPERATORS.iter().find(|(words, op, _)| op.precedence() > floor && self.sees(words))
        {
            self.eat(words);
            let is_unary = matches!(op, Op::IsNull | Op::IsNotNull);
            let right = if is_unary { None } else { Some(self.above(op.precedence())?) };
            let is_comparison = op.precedence() == Op::Eq.precedence();
            let middle = std::mem::replace(&mut compared, right.clone().filter(|_| is_comparison));
            if let Some(middle) = middle.filter(|_| is_comparison) {
                let args = [self.repeat(&middle)].into_iter().chain(right).collect();
                let next = self.node_of(Kind::Op(op), args, middle.span.start)?;
                left = self.node_of(Kind::Op(Op::And), vec![left, next], start)?;
                continue;
            }
            let is_run = matches!(op, Op::Or | Op::Xor | Op::And) && left.kind == Kind::Op(op);
            let mut args = if is_run { left.args } else { vec![left] };
            args.extend(right);
            left = self.node_of(Kind::Op(op), args, start)?;
            if is_negated {
                left = self.node_of(Kind::Op(Op::Not), vec![left], start)?;
            }
        }
        self.depth -= 1;
        Ok(left)
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let Some(op) = [Op::Not, Op::Negate].into_iter().find(|op| self.eat(op.text())) else {
            return self.suffixed();
        };
        let operand = self.above(op.precedence())?;
        self.node_of(Kind::Op(op), vec![operand], start)
    }

    fn suffixed(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let mut expr = self.atom()?;
        loop {
            expr = if self.eat(". *") {
                let star = Name { text: "*".to_owned(), span: self.since(start) };
                self.node_of(Kind::Attribute(star), vec![expr], start)?
            } else if self.eat(".") {
                let name = self.mention("an attribute")?;
                self.node_of(Kind::Attribute(name), vec![expr], start)?
            } else if self.eat("[") {
                self.subscript(expr, start)?
            } else if self.sees(":") && self.sees_label_at(1) {
                self.label_test(expr, start)?
            } else if self.sees("{") && matches!(expr.kind, Kind::Name(_)) {
                return Err(self
                    .unexpected("an operator")
                    .hint("write a map in full, as in `{name: n.name}`"));
            } else {
                return Ok(expr);
            };
        }
    }

    /// A capital tells a label from the variable in `list[a:b]` or `[x IN xs WHERE x:A | x.name]`.
    fn sees_label_at(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.is_name() && token.text.starts_with(char::is_uppercase) && !self.sees_at(ahead + 1, ".")
    }

    /// `n:A|B` is `label(n) IN ['A', 'B']`.
    fn label_test(&mut self, node: Expr, start: usize) -> Parsed<Expr> {
        let mut labels = Vec::new();
        while labels.is_empty() || (self.sees("|") && self.sees_label_at(1)) {
            self.next();
            let name = self.mention("a label")?;
            labels.push(Expr::constant(name.text, &name.span));
        }
        let span = self.since(start);
        let args = vec![Expr::call("label", vec![node], &span), Expr::new(Kind::List, labels, &span)];
        self.node_of(Kind::Op(Op::In), args, start)
    }

    fn subscript(&mut self, list: Expr, start: usize) -> Parsed<Expr> {
        let here = self.peek(0).span.clone();
        let from = if self.sees("..") || self.sees(":") { Expr::constant(1, &here) } else { self.expr()? };
        let (kind, args) = if self.eat("..") || self.eat(":") {
            let to = if self.sees("]") { Expr::constant(-1, &here) } else { self.expr()? };
            (Kind::Slice, vec![list, from, to])
        } else {
            (Kind::Index, vec![list, from])
        };
        self.expect("]")?;
        self.node_of(kind, args, start)
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let (start, span) = (self.start(), self.peek(0).span.clone());
        let constants = [("TRUE", true.into()), ("FALSE", false.into()), ("NULL", Json::Null)];
        if let Some((_, value)) = constants.into_iter().find(|(word, _)| self.eat(word)) {
            return Ok(Expr::constant(value, &span));
        }
        let token = self.peek(0).kind;
        let (kind, args) = match token {
            TokenKind::Str => {
                let text = self.next().text;
                self.mentions.insert(text.to_lowercase());
                return Ok(Expr::constant(text, &span));
            }
            TokenKind::Number => return self.number(),
            TokenKind::Param => (Kind::Param(self.next().text), Vec::new()),
            _ if self.sees_path() => (Kind::Exists(self.bare_path()?), Vec::new()),
            _ if self.eat("(") => {
                let inner = self.expr()?;
                return self.expect(")").map(|()| inner);
            }
            _ if self.eat("[") => return self.list(start),
            _ if self.eat("{") => {
                let (keys, values) = self.until("}", Self::field)?.into_iter().unzip();
                (Kind::Map(keys), values)
            }
            _ if self.eat("CASE") => (Kind::Case, self.case()?),
            _ if self.eat("EXISTS {") => (Kind::Exists(self.subquery()?), Vec::new()),
            _ if self.eat("COUNT {") => (Kind::Count(self.subquery()?), Vec::new()),
            _ if self.sees("COLLECT {") => return Err(Problem::collected_pattern(span)),
            _ if self.sees_variable() && self.sees_at(1, "(") => return self.call(),
            _ if self.sees_variable() => (Kind::Name(self.next().text), Vec::new()),
            _ => return Err(self.unexpected("a value")),
        };
        self.node_of(kind, args, start)
    }

    fn number(&mut self) -> Parsed<Expr> {
        let token = self.next();
        let value = if token.text.contains(['.', 'e', 'E']) {
            token.text.parse::<f64>().ok().filter(|number| number.is_finite()).map(Json::from)
        } else {
            token.text.parse::<i64>().ok().map(Json::from)
        };
        let value = value.map(|value| Expr::constant(value, &token.span));
        value.ok_or_else(|| Problem::fatal("syntax", token.span, "this number is too large"))
    }

    fn field(&mut self) -> Parsed<(String, Expr)> {
        let key =
            if self.peek(0).kind == TokenKind::Str { self.next().text } else { self.name("a key")?.text };
        self.expect(":")?;
        Ok((key, self.expr()?))
    }

    /// A list, or a comprehension as calls of `list_filter` and `list_transform`.
    fn list(&mut self, start: usize) -> Parsed<Expr> {
        if !(self.sees_variable() && self.sees_at(1, "IN")) {
            let items = self.until("]", |parser| {
                let item = parser.expr()?;
                let is_comprehension = item.subquery().is_some() && parser.peek(0).is_any("| WHERE");
                if is_comprehension { Err(Problem::collected_pattern(item.span)) } else { Ok(item) }
            })?;
            return self.node_of(Kind::List, items, start);
        }
        let variable = self.variable()?;
        self.next();
        let mut list = self.expr()?;
        for (word, function) in [("WHERE", "list_filter"), ("|", "list_transform")] {
            if let Some(body) = self.expr_after(word)? {
                let lambda = self.node_of(Kind::Lambda(vec![variable.clone()]), vec![body], start)?;
                list = Expr::call(function, vec![list, lambda], &self.since(start));
            }
        }
        self.expect("]").map(|()| list)
    }

    /// `CASE x WHEN v` is `CASE WHEN x = v`; the engine's own form takes `NULL` to match everything.
    fn case(&mut self) -> Parsed<Vec<Expr>> {
        let subject = if self.sees("WHEN") { None } else { Some(self.expr()?) };
        let mut args = Vec::new();
        while args.is_empty() || self.sees("WHEN") {
            self.expect("WHEN")?;
            let mut condition = self.expr()?;
            if let Some(subject) = &subject {
                let (start, operands) = (condition.span.start, vec![self.repeat(subject), condition]);
                condition = self.node_of(Kind::Op(Op::Eq), operands, start)?;
            }
            self.expect("THEN")?;
            args.extend([condition, self.expr()?]);
        }
        args.extend(self.expr_after("ELSE")?);
        self.expect("END").map(|()| args)
    }

    fn subquery(&mut self) -> Parsed<Box<super::Match>> {
        self.eat("MATCH");
        let inner = self.matching()?;
        if self.sees("RETURN") && self.sees_at(2, "}") {
            self.at += 2;
        }
        if self.peek(0).is_any("MATCH OPTIONAL WITH UNWIND RETURN") {
            return Err(self
                .unexpected("`}`")
                .hint("a subquery is one `MATCH` and its `WHERE`; part its paths with commas"));
        }
        self.expect("}").map(|()| Box::new(inner))
    }

    fn call(&mut self) -> Parsed<Expr> {
        let token = self.next();
        let (name, start) = (token.text.to_lowercase(), token.span.start);
        self.next();
        if let Some(word) = ["any", "all", "none", "single"].into_iter().find(|word| *word == name) {
            let variable = self.variable()?;
            self.expect("IN")?;
            let list = self.expr()?;
            self.expect("WHERE")?;
            let body = self.expr()?;
            self.expect(")")?;
            let lambda = self.node_of(Kind::Lambda(vec![variable]), vec![body], start)?;
            return self.node_of(Kind::Quantifier(word), vec![list, lambda], start);
        }
        match name.as_str() {
            "cast" => return self.cast(start),
            "reduce" => {
                return Err(Problem::fatal("unsupported", token.span, "`reduce` is not supported")
                    .hint("write `list_reduce(list, (total, x) -> total + x)`, or `list_sum(list)`"));
            }
            _ => {}
        }
        let is_distinct = self.eat("DISTINCT");
        let mut args =
            if name == "count" && self.eat("* )") { Vec::new() } else { self.until(")", Self::argument)? };
        let kind = match (name.as_str(), &mut args[..]) {
            ("exists", [Expr { kind: Kind::Exists(_), .. }]) => return Ok(args.remove(0)),
            ("exists", [_]) => Kind::Op(Op::IsNotNull),
            ("size", [Expr { kind: Kind::Exists(inner), .. }]) => {
                let inner = std::mem::take(inner);
                return self.node_of(Kind::Count(inner), Vec::new(), start);
            }
            _ => Kind::Call { name, is_distinct },
        };
        self.node_of(kind, args, start)
    }

    fn argument(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let variables: Vec<Binding> = if self.sees_at(1, "- >") {
            vec![self.variable()?]
        } else if self.sees("(") && self.sees_at(2, ",") {
            self.next();
            self.until(")", Self::variable)?
        } else {
            return self.expr();
        };
        self.expect("- >")?;
        let body = self.expr()?;
        self.node_of(Kind::Lambda(variables), vec![body], start)
    }

    fn cast(&mut self, start: usize) -> Parsed<Expr> {
        let value = self.expr()?;
        let mut target = if self.eat(",") && self.peek(0).kind == TokenKind::Str {
            self.next().text
        } else {
            self.expect("AS")?;
            self.name("a type")?.text
        };
        while self.eat("[ ]") {
            target.push_str("[]");
        }
        self.expect(")")?;
        self.node_of(Kind::Cast(target.to_uppercase()), vec![value], start)
    }
}
