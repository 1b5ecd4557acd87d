//! What belongs to the bound file as a whole: its module, top level, includes, comments and gaps.

use std::ops::Range;

use cfdb_core::schema::{CallKind, GapKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, key};
use cfdb_extract::{FileGap, Fingerprint, names_in};

use super::items::Contents;
use super::names::{Meaning, Want};
use super::outside::Extern;
use super::{Binder, module_id};
use crate::preprocess::{TokenKind, is_keyword};
use crate::project::{Dialect, TargetKind};
use crate::syntax::{Name, Span, Stmt, text};

pub(super) const TOP_LEVEL: &str = "<top-level>";

impl Binder<'_> {
    pub(super) fn file(&mut self) {
        let (unit, top) = (self.unit, self.host.clone());
        for used in &unit.expanded.uses {
            let qname = self.macro_qname(&used.name, used.defined_in.as_deref());
            self.written.macros.entry(used.offset).or_insert(qname);
        }
        self.contents(&Contents::of(&unit.syntax), None);
        self.refine();
        self.cx.horizon = u32::MAX;
        unit.expanded.definitions.iter().for_each(|definition| self.define_macro(definition));
        self.spans.sort_by_key(|(bytes, _)| (bytes.start, std::cmp::Reverse(bytes.end)));
        self.add_gaps();
        self.account_for_the_rest();
        self.use_macros();
        self.add_compiled();
        self.host = top;
        self.write_sites();
        self.add_top_level();
        self.add_includes();
        self.add_comments();
    }

    /// The innermost item around a byte.
    pub(super) fn host_at(&self, offset: usize) -> Id {
        let before = &self.spans[..self.spans.partition_point(|(bytes, _)| bytes.start <= offset)];
        before.iter().rev().find(|(bytes, _)| bytes.contains(&offset)).map_or(self.top_level, |(_, id)| *id)
    }

    /// Each name that the walk did not reach, and that is in no gap, is an unbound use.
    fn account_for_the_rest(&mut self) {
        let unit = self.unit;
        unit.expanded.dropped.iter().for_each(|(_, name)| self.body.local_name(name));
        unit.syntax
            .attributes
            .iter()
            .for_each(|(_, span)| self.names_in(*span).iter().for_each(|name| self.local_name(name)));
        let claimed = std::cell::LazyCell::new({
            let by_place = self.written.claimed.clone();
            move || {
                let names = unit
                    .spans()
                    .flat_map(|span| unit.placed_tokens(span))
                    .filter(|(.., at)| by_place[at.0 as usize]);
                rustc_hash::FxHashSet::from_iter(names.map(|(_, text, at)| (unit.origin(at).offset, text)))
            }
        });
        for span in unit.spans() {
            let mut tokens = unit.placed_tokens(span).peekable();
            let (mut before, dialect) = ("", unit.expanded.variants[unit.variant_at(span.start)].dialect);
            while let Some((kind, text, at)) = tokens.next() {
                let is_member = matches!(std::mem::replace(&mut before, text), "." | "->");
                if kind != TokenKind::Name || self.written.claimed[at.0 as usize] || is_keyword(text, dialect)
                {
                    continue;
                }
                let name = Name { text: text.into(), at };
                // A later variant repeats the head of a declaration, which is walked once.
                if unit.variant_at(at) > 0 && claimed.contains(&(unit.origin(at).offset, text)) {
                    continue;
                }
                self.host.id = self.host_at(self.offset(at));
                let standard = Extern::standard(text, Want::Any)
                    .filter(|it| it.kind == super::outside::ExternKind::Macro && !is_member);
                let meaning = standard.map_or_else(
                    || Meaning::unbound(if is_member { "member" } else { "name" }, String::new()),
                    Meaning::outside,
                );
                if tokens.peek().is_some_and(|(_, next, _)| *next == "(") {
                    let kind = if is_member {
                        CallKind::Method
                    } else if meaning.outside.is_some() {
                        CallKind::Macro
                    } else {
                        CallKind::Call
                    };
                    self.site(kind, &name, text, &meaning);
                } else {
                    self.reference(&name, &meaning, "read", "");
                }
            }
        }
    }

    fn names_in(&self, span: Span) -> Vec<Name> {
        let names = self
            .unit
            .placed_tokens(span)
            .filter(|(kind, text, _)| *kind == TokenKind::Name && !is_keyword(text, Dialect::C));
        names.map(|(_, text, at)| Name { text: text.into(), at }).collect()
    }

    fn add_gaps(&mut self) {
        let (unit, mut parts) = (self.unit, Vec::<(Range<usize>, bool, Vec<String>)>::new());
        for fault in &unit.syntax.faults {
            let names = self.names_in(fault.span);
            names.iter().for_each(|name| self.claim(name));
            let (bytes, names) = (unit.written(fault.span), names.iter().map(|name| name.text.to_string()));
            match parts.iter_mut().find(|(known, ..)| known.start == bytes.start) {
                Some((known, _, all)) => {
                    known.end = known.end.max(bytes.end);
                    all.extend(names);
                }
                None => parts.push((bytes, fault.is_too_deep, names.collect())),
            }
        }
        for (bytes, is_too_deep, names) in parts {
            let (kind, message) = if is_too_deep {
                (GapKind::Limit, "the code is nested too deep")
            } else {
                (GapKind::ParseError, "the code does not parse")
            };
            self.add_gap(kind, message, bytes, names_in(&names.join(" ")));
        }
        for gap in &unit.expanded.gaps {
            self.add_gap(
                GapKind::Limit,
                &gap.message,
                gap.start as usize..gap.end as usize,
                names_in(&gap.names.join(" ")),
            );
        }
        if let Some(cause) = &self.own.unreadable {
            self.add_gap(
                GapKind::UnreadableFile,
                &format!("cannot read the file: {cause}"),
                0..0,
                Vec::new(),
            );
        }
    }

    fn add_gap(&mut self, kind: GapKind, message: &str, bytes: Range<usize>, names: Vec<String>) {
        let id = self.out.next_id(self.top_level, L::GAP, &[kind.as_str(), message]);
        let (place, end_line) =
            (self.lines.place(bytes.start), self.lines.line(bytes.end.saturating_sub(1).max(bytes.start)));
        self.output.gaps.push(FileGap {
            id,
            kind: kind.as_str().to_owned(),
            message: message.to_owned(),
            place,
            end_line,
            names,
        });
    }

    /// Its code is what no item holds and may have an effect, as the use of an unknown macro may.
    fn add_top_level(&mut self) {
        let (own, mut code) = (self.own, Fingerprint::default());
        for (_, statement) in &self.unit.syntax.loose {
            if let Stmt::Discard(value) = statement {
                self.add_tokens(value.span, &mut code);
            }
        }
        let kind = match self.workspace.project.targets[own.target].kind {
            _ if own.is_test => "test",
            TargetKind::Program => "bin",
            _ => "lib",
        };
        let name = own.path.rsplit('/').next().unwrap_or_default();
        let module = self
            .placed(L::MODULE, module_id(&own.path), 0)
            .and(key::QNAME, own.path.as_str())
            .and(key::NAME, name);
        self.out.add_module(
            module
                .and(key::VISIBILITY, if own.is_header { "pub" } else { "private" })
                .and(key::TARGET_KIND, kind),
        );
        let last = self.lines.count().max(1);
        let node = self
            .placed(L::ITEM, self.top_level, 0)
            .and(key::QNAME, &*self.host.qname)
            .and(key::NAME, TOP_LEVEL)
            .and(key::KIND, ItemKind::TopLevel)
            .and(key::MODULE_QPATH, own.path.as_str())
            .and(key::START_LINE, 1u32)
            .and(key::BODY_LINE, 1u32)
            .and(key::END_LINE, last)
            .and(key::LOC, last)
            .and(key::VISIBILITY, "private")
            .and(key::BODY_HASH, code.hash());
        self.add_item(node);
    }

    fn add_includes(&mut self) {
        let (own, module) = (self.own, module_id(&self.own.path));
        if !self.body.wants(Layer::References) {
            return;
        }
        for includes in own.includes.chunk_by(|a, b| (a.offset, &a.name) == (b.offset, &b.name)) {
            let (include, id) =
                (&includes[0], self.out.next_id(self.top_level, L::IMPORT, &[&includes[0].name]));
            let node = self.placed(L::IMPORT, id, include.offset as usize).and(key::KIND, "glob");
            let name = include.name.rsplit('/').next().unwrap_or_default();
            self.out.attach(
                module,
                E::HAS_IMPORT,
                node.and(key::PATH, include.name.as_str()).and(key::NAME, name).and(key::IS_USED, true),
            );
            for target in includes
                .iter()
                .filter_map(|it| it.file)
                .map(|file| module_id(&self.workspace.project.file(file).path))
            {
                self.out.link(id, E::IMPORTED_FROM, target);
                self.out.link(id, E::REFERS_TO, target);
                self.out.link(module, E::IMPORTS, target);
            }
        }
    }

    /// Adds the `[[attributes]]` in the head of the host.
    pub(super) fn add_attributes(&mut self, head: Span) {
        let unit = self.unit;
        for (name, span) in
            unit.syntax.attributes.iter().filter(|(name, _)| (head.start.0..head.end.0).contains(&name.at.0))
        {
            let id = self.out.next_id(self.host.id, L::ATTRIBUTE, &[&name.text]);
            let node = self.placed(L::ATTRIBUTE, id, self.offset(name.at)).and(key::NAME, name.text.as_str());
            self.out.attach(
                self.host.id,
                E::HAS_ATTRIBUTE,
                node.and(key::TEXT, text::spaced(unit.tokens(*span).map(|(_, text)| text))),
            );
        }
    }

    /// Where the comments right above a declaration start, and their text.
    pub(super) fn doc_before(&self, start: usize) -> (usize, String) {
        let (source, before) =
            (&self.own.text, &self.comments[..self.comments.partition_point(|it| it.end <= start)]);
        let mut first = start;
        let is_adjacent = |comment: &&Range<usize>| {
            let between = source.get(comment.end..first).unwrap_or("code");
            let is_doc = between.trim().is_empty()
                && between.matches('\n').count() < 2
                && !self.follows_code(comment.start);
            first = if is_doc { comment.start } else { first };
            is_doc
        };
        let count = before.iter().rev().take_while(is_adjacent).count();
        (first, text::prose(before[before.len() - count..].iter().map(|it| &source[it.clone()])))
    }

    fn follows_code(&self, offset: usize) -> bool {
        !self.own.text[..offset].rsplit('\n').next().unwrap_or_default().trim().is_empty()
    }

    fn add_comments(&mut self) {
        let source = &self.own.text;
        for comment in std::mem::take(&mut self.comments) {
            let Some((kind, text)) = cfdb_core::comment::classify(&source[comment.clone()]) else { continue };
            let next = text::pieces(&source[comment.end..]).find(|(piece, _)| *piece != text::Piece::Comment);
            let target = next
                .filter(|_| !self.follows_code(comment.start))
                .map_or(comment.start, |(_, bytes)| comment.end + bytes.start);
            let (line, text) = (self.lines.line(target), text.replace('\r', ""));
            let is_around = |(bytes, _): &&(Range<usize>, Id)| {
                (self.lines.line(bytes.start)..=self.lines.line(bytes.end.saturating_sub(1))).contains(&line)
            };
            let host = self.spans.iter().rfind(is_around).map_or(self.top_level, |(_, id)| *id);
            let id = self.out.next_id(host, L::COMMENT, &[&text]);
            let node = self.placed(L::COMMENT, id, comment.start).and(key::KIND, kind).and(key::TEXT, text);
            self.out.attach(host, E::HAS_COMMENT, node.and(key::TARGET_LINE, line));
        }
    }
}
