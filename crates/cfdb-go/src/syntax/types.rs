//! Types, parameters and fields.

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser};
use super::{Expr, ExprKind, Field, InterfacePart, Operand, Signature, unquote};

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let kind = self.nested(Self::type_kind)?;
        Ok(Expr { kind, span: self.since(start) })
    }

    pub fn starts_type(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| {
            token.kind == TokenKind::Name
                || matches!(
                    token.word,
                    "*" | "[" | "(" | "<-" | "func" | "map" | "chan" | "struct" | "interface"
                )
        })
    }

    /// The token after the `]` that closes the `[` there.
    pub fn after_brackets(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += i32::from(self.tokens[at].word == "[") - i32::from(self.tokens[at].word == "]");
            depth <= 0
        };
        (open..self.tokens.len()).find(closes).map_or(self.tokens.len(), |close| close + 1)
    }

    pub fn signature(&mut self) -> Parsed<Signature> {
        let params = self.params(["(", ",", ")"])?;
        let results = match self.word() {
            "(" => self.params(["(", ",", ")"])?,
            _ if self.starts_type(self.next) => vec![Field { names: Vec::new(), ty: self.ty()?, tag: None }],
            _ => Vec::new(),
        };
        Ok(Signature { params, results })
    }

    /// Parameters, results or type parameters. In `a, b int`, the `a` looks like a type until the `int` is seen.
    pub fn params(&mut self, brackets: [&'static str; 3]) -> Parsed<Vec<Field>> {
        let entries = self.list(brackets, |this| {
            let names = if this.is_at_name_of_type() { vec![this.name()?] } else { Vec::new() };
            Ok(Field { names, ty: this.union()?, tag: None })
        })?;
        let mut fields = Vec::<Field>::new();
        for entry in entries.into_iter().rev() {
            match (fields.last_mut().filter(|later| !later.names.is_empty()), entry.ty.name()) {
                (Some(later), Some(name)) if entry.names.is_empty() => later.names.insert(0, name.clone()),
                _ => fields.push(entry),
            }
        }
        fields.reverse();
        Ok(fields)
    }

    /// Whether the next token is a name that a type follows. `a [2]T` is such, and `A[T]` is not.
    fn is_at_name_of_type(&self) -> bool {
        self.kind() == TokenKind::Name
            && match self.ahead(1).word {
                "[" => self.starts_type(self.after_brackets(self.next + 1)),
                "..." | "~" => true,
                _ => self.starts_type(self.next + 1),
            }
    }

    /// A type, or a constraint such as `~int | ~uint`.
    fn union(&mut self) -> Parsed<Expr> {
        let (start, first, mut rest) = (self.start(), self.ty()?, Vec::new());
        while self.word() == "|" {
            let at = self.start();
            self.take();
            rest.push(Operand { operator: "|", at, value: self.ty()? });
        }
        Ok(if rest.is_empty() {
            first
        } else {
            Expr { kind: ExprKind::Binary(Box::new(first), rest), span: self.since(start) }
        })
    }

    fn inner_type(&mut self) -> Parsed<Box<Expr>> {
        self.ty().map(Box::new)
    }

    fn type_kind(&mut self) -> Parsed<ExprKind> {
        if self.kind() == TokenKind::Name {
            return self.named_type();
        }
        let word = self.word();
        if !self.starts_type(self.next) && !matches!(word, "~" | "...") {
            return self.stop("a type");
        }
        self.take();
        Ok(match word {
            "*" | "~" => ExprKind::Unary(word, self.inner_type()?),
            "..." => ExprKind::Variadic(self.inner_type()?),
            "(" => {
                let inner = self.inner_type()?;
                self.expect(")")?;
                ExprKind::Paren(inner)
            }
            "[" if self.eat("]") => ExprKind::SliceType(self.inner_type()?),
            "[" => {
                let length =
                    if self.eat("...") { None } else { Some(self.with_header(false, Self::expression)?) };
                self.expect("]")?;
                ExprKind::ArrayType(length.map(Box::new), self.inner_type()?)
            }
            "map" => {
                self.expect("[")?;
                let key = self.inner_type()?;
                self.expect("]")?;
                ExprKind::MapType(key, self.inner_type()?)
            }
            "<-" => {
                self.expect("chan")?;
                ExprKind::ChanType(self.inner_type()?)
            }
            "chan" => {
                self.eat("<-");
                ExprKind::ChanType(self.inner_type()?)
            }
            "func" => ExprKind::FuncType(Box::new(self.signature()?)),
            "struct" => ExprKind::StructType(self.list(["{", ";", "}"], Self::field)?),
            _ => ExprKind::InterfaceType(self.list(["{", ";", "}"], Self::interface_part)?),
        })
    }

    fn named_type(&mut self) -> Parsed<ExprKind> {
        let start = self.start();
        let mut kind = ExprKind::Name(self.name()?);
        if self.word() == "." {
            let package = Box::new(Expr { kind, span: self.since(start) });
            self.take();
            kind = ExprKind::Selector(package, self.name()?);
        }
        if self.word() == "[" {
            let generic = Box::new(Expr { kind, span: self.since(start) });
            kind = ExprKind::Index(generic, self.list(["[", ",", "]"], Self::ty)?);
        }
        Ok(kind)
    }

    fn field(&mut self) -> Parsed<Field> {
        let mut names = Vec::new();
        if self.is_at_name_of_type() || self.ahead(1).word == "," {
            names.push(self.name()?);
            while self.eat(",") {
                names.push(self.name()?);
            }
        }
        let ty = self.ty()?;
        let at = self.start();
        Ok(Field { names, ty, tag: (self.kind() == TokenKind::String).then(|| (unquote(self.take()), at)) })
    }

    fn interface_part(&mut self) -> Parsed<InterfacePart> {
        if self.kind() != TokenKind::Name || self.ahead(1).word != "(" {
            return self.union().map(InterfacePart::Embedded);
        }
        let name = self.name()?;
        let ordinal = self.methods.iter().filter(|earlier| **earlier == name.text).count();
        self.methods.push(name.text.clone());
        Ok(InterfacePart::Method { ordinal, signature: self.signature()?, span: self.since(name.at), name })
    }
}
