//! What the node of an item says of it: its lines, its signature, its hashes and its documentation.

use cfdb_core::schema::ItemKind;
use cfdb_core::{Label as L, Layer, Node, key};
use cfdb_extract::Fingerprint;

use super::Binder;
use crate::link::Symbol;
use crate::preprocess::TokenKind;
use crate::syntax::{Access, Decl, DeclKind, Pos, Span, text};

impl Binder<'_> {
    pub(super) fn visibility(&mut self, symbol: Symbol) -> &'static str {
        let declared = self.declaration_of(symbol);
        match self.workspace.decl(declared).marks.access {
            Access::Protected => "protected",
            Access::Public if !self.workspace.placed(symbol).is_local => "pub",
            _ => "private",
        }
    }

    /// The node of the host, which is not added yet.
    pub(super) fn item(&mut self, symbol: Symbol, kind: ItemKind) -> Node {
        let (entry, unit, lines) = (self.workspace.entry(symbol), self.unit, self.lines);
        let (name, offset, first) =
            (entry.decl.name(), entry.offset as usize, &unit.syntax.code[symbol.id as usize][0]);
        let ranges = self.variants(symbol).map(|(_, code)| unit.written(code.span));
        let bytes = ranges.fold(offset..offset + 1, |all, it| all.start.min(it.start)..all.end.max(it.end));
        let (doc_start, doc) = self.doc_before(self.template_start(&entry.decl, bytes.start));
        self.spans.push((doc_start..bytes.end, self.host.id));
        let head = Span {
            start: first.span.start,
            end: first.body.map_or(first.span.end, |body| Pos(body.start.0.max(first.span.start.0))),
        };
        let (mut header, mut code) = (Fingerprint::default(), Fingerprint::default());
        let after_name = Pos((name.at.0 + name.text.len() as u32).min(head.end.0));
        [Span { end: name.at, ..head }, Span { start: after_name, ..head }]
            .into_iter()
            .for_each(|span| self.add_tokens(span, &mut header));
        self.variants(symbol)
            .filter_map(|(_, code)| code.body)
            .for_each(|body| self.add_body(symbol, body, &mut code));
        if first.body.is_some() && entry.decl.kind.signature().is_some() && self.body.wants(Layer::Metrics) {
            self.body.measure(&code);
        }
        let signature = text::spaced(unit.tokens(head).map(|(_, text)| text).take(200));
        let (line, end_line, visibility) =
            (lines.line(offset), lines.line(bytes.end - 1), self.visibility(symbol));
        self.add_attributes(head);
        let declared = self.declaration_of(symbol);
        let is_deprecated = entry.is_deprecated
            || self.workspace.entry(declared).is_deprecated
            || doc.contains("@deprecated")
            || doc.contains("\\deprecated");
        self.placed(L::ITEM, self.host.id, offset)
            .and(key::QNAME, &*self.host.qname)
            .and(key::NAME, name.text.as_str())
            .and(key::KIND, kind)
            .and(key::MODULE_QPATH, self.own.path.as_str())
            .and(key::START_LINE, lines.line(doc_start))
            .and(key::BODY_LINE, first.body.map_or(0, |body| lines.line(unit.written(body).start)))
            .and(key::END_LINE, end_line)
            .and(key::LOC, end_line - line + 1)
            .and(key::VISIBILITY, visibility)
            .and(key::IS_EXPORTED, visibility != "private" && self.is_in_header(symbol))
            .and(key::SIGNATURE, signature.trim_end_matches([' ', '=', ';']))
            .and(key::SIGNATURE_HASH, header.hash())
            .and(key::BODY_HASH, if first.body.is_some() { code.hash() } else { String::new() })
            .and(key::IS_DEPRECATED, is_deprecated)
            .and(key::DOC_TEXT, doc)
            .and(key::EXPANDED_FROM, self.expanded_from(unit.origin(name.at)))
            .and(key::CFG, unit.expanded.condition(entry.offset))
    }

    /// Where the `template` before a declaration stands, or else `start`.
    fn template_start(&self, decl: &Decl, start: usize) -> usize {
        let first = decl.template.first().map(|param| self.unit.origin(param.name.at).offset as usize);
        first.and_then(|first| self.own.text.get(..first)?.rfind("template")).unwrap_or(start).min(start)
    }

    /// The methods of a class have hashes of their own, so of its body only what is outside their blocks counts.
    fn add_body(&self, symbol: Symbol, body: Span, code: &mut Fingerprint) {
        if !matches!(self.workspace.decl(symbol).kind, DeclKind::Class(..)) {
            return self.add_tokens(body, code);
        }
        let (syntax, mut start) = (&self.unit.syntax, body.start);
        let later = syntax.decls.iter().zip(&syntax.code).skip(symbol.id as usize + 1);
        let members = later.take_while(|((parent, _), _)| parent.is_some_and(|it| it >= symbol.id));
        for block in members
            .filter(|((_, decl), _)| decl.kind.signature().is_some())
            .flat_map(|(_, code)| code)
            .filter_map(|code| code.body)
        {
            if start.0 <= block.start.0 && block.end.0 <= body.end.0 {
                self.add_tokens(Span { start, end: block.start }, code);
                start = block.end;
            }
        }
        self.add_tokens(Span { start, ..body }, code);
    }

    pub(super) fn add_tokens(&self, span: Span, code: &mut Fingerprint) {
        for (kind, text) in self.unit.tokens(span) {
            match kind {
                TokenKind::Name if !crate::preprocess::is_keyword(text, self.own.dialect) => code.name(text),
                TokenKind::Number | TokenKind::Text => code.literal(text),
                _ => code.mark(text),
            }
        }
    }
}
