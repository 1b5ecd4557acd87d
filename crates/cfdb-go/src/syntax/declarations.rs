//! A file and its declarations.

use std::sync::Arc;

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser};
use super::{Block, Bodies, Decl, DeclKind, File, Func, Import, Name, ValueDecl, ValueSpec, unquote};

/// The tokens after the `{` of `{ return pkg.Constant ; }`.
const SHORT_BODY: usize = 6;

impl Parser<'_> {
    pub fn file(mut self, bodies: Bodies) -> File {
        let mut file = File::default();
        while self.kind() != TokenKind::End {
            let (first, imports, decls) = (self.next, file.imports.len(), file.decls.len());
            if let Err(stop) = self.top_level(&mut file, bodies) {
                file.imports.truncate(imports);
                file.decls.truncate(decls);
                self.skip(first, self.next_declaration(first + 1), &stop);
            }
        }
        self.faults.sort_by_key(|fault| fault.span.start());
        File { faults: self.faults, ..file }
    }

    fn top_level(&mut self, file: &mut File, bodies: Bodies) -> Parsed<()> {
        self.methods.clear();
        match self.word() {
            "package" if self.next == 0 => {
                self.take();
                file.package = self.name()?;
            }
            "import" => file.imports.append(&mut self.group(|this, _| this.import())?),
            "func" => file.decls.push(self.function(bodies)?),
            _ => file.decls.append(&mut self.declarations(true)?),
        }
        // What follows a whole declaration on its line is a fault of its own.
        while self.eat(";") {}
        Ok(())
    }

    /// The first token from there on that starts both a line and a declaration, or else the last.
    fn next_declaration(&self, from: usize) -> usize {
        let starts = |&at: &usize| {
            matches!(self.tokens[at].word, "func" | "type" | "var" | "const" | "import")
                && self.text[..self.tokens[at].span.start()].ends_with('\n')
        };
        (from..self.tokens.len()).find(starts).unwrap_or(self.tokens.len() - 1)
    }

    /// A `type`, a `var` or a `const`.
    pub fn declarations(&mut self, is_top_level: bool) -> Parsed<Vec<Decl>> {
        let keyword = self.word();
        if !matches!(keyword, "type" | "var" | "const") {
            return self.stop("a declaration");
        }
        let (mut iota, mut previous) = ((keyword == "const").then_some(0), None);
        let lines = self.group(|this, start| {
            if is_top_level {
                this.methods.clear();
            }
            if keyword == "type" {
                return Ok(vec![this.type_declaration(start)?]);
            }
            let line = this.values(start, iota, &mut previous);
            iota = iota.map(|iota| iota + 1);
            line
        })?;
        Ok(lines.into_iter().flatten().collect())
    }

    /// What follows a keyword: one entry, or several in parentheses. Each is told where it starts.
    fn group<T>(&mut self, mut entry: impl FnMut(&mut Self, usize) -> Parsed<T>) -> Parsed<Vec<T>> {
        let start = self.start();
        self.take();
        if self.word() == "(" {
            self.list(["(", ";", ")"], |this| entry(this, this.start()))
        } else {
            Ok(vec![entry(self, start)?])
        }
    }

    fn import(&mut self) -> Parsed<Import> {
        let has_alias = self.kind() == TokenKind::Name || self.word() == ".";
        let alias = has_alias.then(|| Name { at: self.start(), text: self.take().into() });
        if self.kind() != TokenKind::String {
            return self.stop("an import path");
        }
        Ok(Import { alias, span: self.ahead(0).span, path: unquote(self.take()) })
    }

    fn type_declaration(&mut self, start: usize) -> Parsed<Decl> {
        let name = self.name()?;
        let params = if self.has_type_params() { self.params(["[", ",", "]"])? } else { Vec::new() };
        let kind = DeclKind::Type { params, is_alias: self.eat("="), ty: self.ty()? };
        Ok(Decl { name, span: self.since(start), kind })
    }

    /// Tells `type A[T any] …` from `type A [N * 2]int`.
    fn has_type_params(&self) -> bool {
        let (third, fourth) = (self.ahead(2), self.ahead(3));
        let has_comma = || {
            (self.next..self.after_brackets(self.next)).any(|at| matches!(self.tokens[at].word, "," | "~"))
        };
        self.word() == "["
            && self.ahead(1).kind == TokenKind::Name
            && match third.word {
                "," | "~" | "interface" | "func" | "map" | "chan" | "struct" | "<-" | "[" => true,
                "*" => {
                    matches!(fourth.word, "struct" | "interface" | "[" | "map" | "func" | "chan")
                        || has_comma()
                }
                _ => third.kind == TokenKind::Name,
            }
    }

    fn values(
        &mut self,
        start: usize,
        iota: Option<u32>,
        previous: &mut Option<Arc<ValueSpec>>,
    ) -> Parsed<Vec<Decl>> {
        let mut names = vec![self.name()?];
        while self.eat(",") {
            names.push(self.name()?);
        }
        let ty = if self.starts_type(self.next) { Some(self.ty()?) } else { None };
        let values = if self.eat("=") { self.expressions()? } else { Vec::new() };
        let is_repeated = ty.is_none() && values.is_empty();
        let spec = match previous {
            Some(spec) if is_repeated && iota.is_some() => spec,
            _ if is_repeated => return self.stop("a type or a value"),
            _ => previous.insert(Arc::new(ValueSpec { names: names.len(), ty, values })),
        };
        let decls = names.into_iter().enumerate().map(|(position, name)| {
            let kind = DeclKind::Value(ValueDecl { spec: Arc::clone(spec), position, iota, is_repeated });
            Decl { name, span: self.since(start), kind }
        });
        Ok(decls.collect())
    }

    fn function(&mut self, bodies: Bodies) -> Parsed<Decl> {
        let start = self.start();
        self.take();
        let receiver = if self.word() == "(" { self.params(["(", ",", ")"])?.pop() } else { None };
        let name = self.name()?;
        let type_params = if self.word() == "[" { self.params(["[", ",", "]"])? } else { Vec::new() };
        let signature = self.signature()?;
        let body = (self.word() == "{").then(|| self.body(bodies));
        let kind = DeclKind::Func(Box::new(Func { receiver, type_params, signature, body }));
        Ok(Decl { name, span: self.since(start), kind })
    }

    /// A body that is not closed reaches to the next declaration.
    fn body(&mut self, bodies: Bodies) -> Block {
        let (first, start, close) = (self.next, self.start(), self.ahead(0).partner as usize);
        if bodies == Bodies::Short && close > first + SHORT_BODY {
            self.next = close + 1;
            return Block { stmts: Vec::new(), span: self.since(start) };
        }
        self.block().unwrap_or_else(|stop| {
            self.skip(first, if close > 0 { close + 1 } else { self.next_declaration(first + 1) }, &stop);
            Block { stmts: Vec::new(), span: self.since(start) }
        })
    }
}
