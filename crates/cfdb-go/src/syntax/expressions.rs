//! Expressions.

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser};
use super::{Element, Expr, ExprKind, Operand, unquote};

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|this| this.binary(1))
    }

    pub fn expressions(&mut self) -> Parsed<Vec<Expr>> {
        let mut all = vec![self.expression()?];
        while self.eat(",") {
            all.push(self.expression()?);
        }
        Ok(all)
    }

    fn binary(&mut self, lowest: u8) -> Parsed<Expr> {
        let (start, mut left) = (self.start(), self.unary()?);
        while precedence(self.word()) >= lowest {
            let (level, mut rest) = (precedence(self.word()), Vec::new());
            while precedence(self.word()) == level {
                let (operator, at) = (self.word(), self.start());
                self.take();
                rest.push(Operand { operator, at, value: self.binary(level + 1)? });
            }
            left = Expr { kind: ExprKind::Binary(Box::new(left), rest), span: self.since(start) };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let (start, operator) = (self.start(), self.word());
        if !matches!(operator, "+" | "-" | "!" | "^" | "*" | "&" | "<-")
            || operator == "<-" && self.ahead(1).word == "chan"
        {
            return self.nested(Self::primary);
        }
        self.take();
        let operand = Box::new(self.nested(Self::unary)?);
        Ok(Expr { kind: ExprKind::Unary(operator, operand), span: self.since(start) })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let mut kind = self.operand()?;
        loop {
            let expr = Expr { kind, span: self.since(start) };
            kind = match self.word() {
                "." => self.selector(Box::new(expr))?,
                "[" => self.with_header(false, |this| this.index(Box::new(expr)))?,
                "(" => self.call(Box::new(expr))?,
                "{" if self.may_have_elements(&expr) => {
                    ExprKind::Composite(Some(Box::new(expr)), self.elements()?)
                }
                _ => return Ok(expr),
            };
            self.descend()?;
        }
    }

    fn operand(&mut self) -> Parsed<ExprKind> {
        Ok(match (self.kind(), self.word()) {
            (TokenKind::Name, _) => ExprKind::Name(self.name()?),
            (TokenKind::Number, _) => ExprKind::Number(self.take().into()),
            (TokenKind::String, _) => ExprKind::String(unquote(self.take())),
            (TokenKind::Char, _) => {
                self.take();
                ExprKind::Char
            }
            (_, "(") => {
                self.take();
                let inner = self.with_header(false, Self::expression)?;
                self.expect(")")?;
                ExprKind::Paren(Box::new(inner))
            }
            _ if self.starts_type(self.next) => match self.ty()?.kind {
                ExprKind::FuncType(signature) if self.word() == "{" => {
                    ExprKind::Closure(signature, self.block()?)
                }
                kind => kind,
            },
            _ => return self.stop("an expression"),
        })
    }

    fn may_have_elements(&self, ty: &Expr) -> bool {
        match ty.kind {
            ExprKind::Name(_) | ExprKind::Selector(..) | ExprKind::Index(..) => !self.is_in_header,
            ExprKind::ArrayType(..)
            | ExprKind::SliceType(_)
            | ExprKind::MapType(..)
            | ExprKind::StructType(_) => true,
            _ => false,
        }
    }

    fn selector(&mut self, object: Box<Expr>) -> Parsed<ExprKind> {
        self.take();
        if !self.eat("(") {
            return Ok(ExprKind::Selector(object, self.name()?));
        }
        let ty = if self.eat("type") { None } else { Some(Box::new(self.ty()?)) };
        self.expect(")")?;
        Ok(ExprKind::Assert(object, ty))
    }

    fn index(&mut self, object: Box<Expr>) -> Parsed<ExprKind> {
        self.take();
        let (mut operands, mut is_slice) = (Vec::new(), false);
        loop {
            while self.eat(":") {
                is_slice = true;
            }
            if self.word() == "]" && (is_slice || !operands.is_empty()) {
                break;
            }
            operands.push(self.expression()?);
            if !self.eat(",") && self.word() != ":" {
                break;
            }
        }
        self.expect("]")?;
        Ok(if is_slice { ExprKind::Slice(object, operands) } else { ExprKind::Index(object, operands) })
    }

    fn call(&mut self, callee: Box<Expr>) -> Parsed<ExprKind> {
        let mut has_spread = false;
        let args = self.list(["(", ",", ")"], |this| {
            let arg = this.expression()?;
            has_spread = this.eat("...");
            Ok(arg)
        })?;
        Ok(ExprKind::Call { callee, args, has_spread })
    }

    fn elements(&mut self) -> Parsed<Vec<Element>> {
        self.list(["{", ",", "}"], |this| {
            let value = this.element()?;
            Ok(if this.eat(":") {
                Element { key: Some(value), value: this.element()? }
            } else {
                Element { key: None, value }
            })
        })
    }

    fn element(&mut self) -> Parsed<Expr> {
        if self.word() != "{" {
            return self.expression();
        }
        let start = self.start();
        Ok(Expr { kind: ExprKind::Composite(None, self.nested(Self::elements)?), span: self.since(start) })
    }
}

/// 0 for a word that is no binary operator.
fn precedence(word: &str) -> u8 {
    match word {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 3,
        "+" | "-" | "|" | "^" => 4,
        "*" | "/" | "%" | "<<" | ">>" | "&" | "&^" => 5,
        _ => 0,
    }
}
