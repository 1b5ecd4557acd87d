//! Statements. One that cannot be read is passed over, and its block goes on.

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser};
use super::{Block, Case, Expr, For, If, RangeLoop, Stmt, Switch};

impl Parser<'_> {
    pub fn block(&mut self) -> Parsed<Block> {
        let (start, close) = (self.start(), self.open_block()?);
        let stmts = self.with_header(false, |this| this.statements(close, false));
        self.take();
        Ok(Block { stmts, span: self.since(start) })
    }

    /// Takes a `{`, and gives the index of its `}`.
    fn open_block(&mut self) -> Parsed<usize> {
        let close = self.ahead(0).partner as usize;
        self.expect("{")?;
        if close == 0 {
            self.next = self.tokens.len() - 1;
            return self.stop("}");
        }
        Ok(close)
    }

    /// The statements up to the token `close`, or up to the next case.
    fn statements(&mut self, close: usize, is_in_case: bool) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        let is_over =
            |this: &Self| this.next >= close || is_in_case && matches!(this.word(), "case" | "default");
        while !is_over(self) {
            if self.eat(";") {
                continue;
            }
            let first = self.next;
            let is_label = self.kind() == TokenKind::Name && self.ahead(1).word == ":";
            let parsed = self.nested(Self::statement).and_then(|stmt| {
                if is_label || is_over(self) || self.word() == ";" { Ok(stmt) } else { self.stop(";") }
            });
            match parsed {
                Ok(stmt) => stmts.push(stmt),
                Err(stop) => self.skip(first, self.end_of_line(first, close), &stop),
            }
        }
        stmts
    }

    /// Where the line of a token ends, if braces are taken to keep a line going.
    fn end_of_line(&self, mut at: usize, close: usize) -> usize {
        while at < close && self.tokens[at].kind != TokenKind::LineEnd {
            at = at.max(self.tokens[at].partner as usize) + 1;
        }
        at.min(close)
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let (word, at) = (self.word(), self.start());
        Ok(match word {
            "var" | "const" | "type" => Stmt::Decls(self.declarations(false)?),
            "{" => Stmt::Block(self.block()?),
            "if" => self.if_statement()?,
            "for" => self.for_statement()?,
            "switch" | "select" => self.switch_statement()?,
            "go" | "defer" => {
                self.take();
                Stmt::Later(word, self.expression()?)
            }
            "return" => {
                self.take();
                Stmt::Return(
                    at,
                    if matches!(self.word(), ";" | "}") { Vec::new() } else { self.expressions()? },
                )
            }
            "break" | "continue" | "goto" | "fallthrough" => {
                self.take();
                Stmt::Jump(self.name().ok())
            }
            _ if self.kind() == TokenKind::Name && self.ahead(1).word == ":" => {
                let label = self.name()?;
                self.take();
                Stmt::Jump(Some(label))
            }
            _ => self.simple(false)?,
        })
    }

    /// In a `for`, it stops before a `range`, and gives an assignment with no right side.
    fn simple(&mut self, may_range: bool) -> Parsed<Stmt> {
        let mut left = self.expressions()?;
        let (operator, at) = (self.word(), self.start());
        if operator.ends_with('=') || matches!(operator, "++" | "--") {
            self.take();
            let has_right = operator.ends_with('=') && !(may_range && self.word() == "range");
            return Ok(Stmt::Assign {
                left,
                operator,
                at,
                right: if has_right { self.expressions()? } else { Vec::new() },
            });
        }
        match left.pop().filter(|_| left.is_empty()) {
            Some(channel) if self.eat("<-") => Ok(Stmt::Send(channel, self.expression()?)),
            Some(expr) => Ok(Stmt::Expr(expr)),
            None => self.stop("an assignment"),
        }
    }

    /// One of the parts of a header, which may be empty.
    fn header_part(&mut self, may_range: bool) -> Parsed<Option<Stmt>> {
        if matches!(self.word(), ";" | "{" | "range") {
            return Ok(None);
        }
        self.with_header(true, |this| this.simple(may_range)).map(Some)
    }

    /// What follows `if` or `switch`: a first statement, if there are two, and the last.
    fn header(&mut self) -> Parsed<(Option<Stmt>, Option<Stmt>)> {
        self.take();
        let first = self.header_part(false)?;
        Ok(if self.eat(";") { (first, self.header_part(false)?) } else { (None, first) })
    }

    fn condition(&self, stmt: Option<Stmt>) -> Parsed<Option<Expr>> {
        match stmt {
            Some(Stmt::Expr(condition)) => Ok(Some(condition)),
            Some(_) => self.stop("a condition"),
            None => Ok(None),
        }
    }

    fn if_statement(&mut self) -> Parsed<Stmt> {
        let (init, last) = self.header()?;
        let Some(condition) = self.condition(last)? else { return self.stop("a condition") };
        let then = self.block()?;
        let otherwise = match self.eat("else") {
            true if self.word() == "if" => Some(self.nested(Self::if_statement)?),
            true => Some(Stmt::Block(self.block()?)),
            false => None,
        };
        Ok(Stmt::If(Box::new(If { init, condition, then, otherwise })))
    }

    fn for_statement(&mut self) -> Parsed<Stmt> {
        self.take();
        let first = self.header_part(true)?;
        if self.word() == "range" {
            let (left, declares) = match first {
                Some(Stmt::Assign { left, operator, right, .. }) if right.is_empty() => {
                    (left, operator == ":=")
                }
                Some(_) => return self.stop(":="),
                None => (Vec::new(), false),
            };
            self.take();
            let over = self.with_header(true, Self::expression)?;
            return Ok(Stmt::Range(Box::new(RangeLoop { left, declares, over, body: self.block()? })));
        }
        let (init, condition, post) = if self.eat(";") {
            let condition = self.header_part(false)?;
            self.expect(";")?;
            (first, condition, self.header_part(false)?)
        } else {
            (None, first, None)
        };
        Ok(Stmt::For(Box::new(For {
            init,
            condition: self.condition(condition)?,
            post,
            body: self.block()?,
        })))
    }

    fn switch_statement(&mut self) -> Parsed<Stmt> {
        let is_select = self.word() == "select";
        let ((init, tag), close, mut cases) = (self.header()?, self.open_block()?, Vec::new());
        while self.next < close {
            let (mut values, mut communication) = (Vec::new(), None);
            if !self.eat("default") {
                self.expect("case")?;
                if is_select {
                    communication = Some(self.simple(false)?)
                } else {
                    values = self.expressions()?
                }
            }
            self.expect(":")?;
            cases.push(Case { values, communication, body: self.statements(close, true) });
        }
        self.take();
        Ok(Stmt::Switch(Box::new(Switch { init, tag, cases })))
    }
}
