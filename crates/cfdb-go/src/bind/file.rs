//! What belongs to the bound file as a whole: its top level, imports, comments and gaps.

use cfdb_core::schema::{GapKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Label as L, Layer, key};
use cfdb_extract::{FileGap, Fingerprint, names_in};

use super::{Binder, Context};
use crate::project::{Imported, Location, Symbol, likely_name};
use crate::syntax::{DeclKind, File, Import, Span};

pub(super) const TOP_LEVEL: &str = "<top-level>";

impl Binder<'_> {
    pub(super) fn file(&mut self, file: &File) {
        for (index, decl) in file.decls.iter().enumerate() {
            self.declaration(&Symbol { file: self.own.clone(), index }, decl);
        }
        self.cx = Context::new(self.own.clone(), None, false);
        self.note_interfaces();
        self.add_top_level(file);
        let imports = self.imports_named(None);
        file.imports
            .iter()
            .zip(imports.iter())
            .for_each(|(written, import)| self.add_import(written, import));
        self.add_comments();
        for fault in &file.faults {
            let kind = if fault.is_too_deep { GapKind::Limit } else { GapKind::ParseError };
            // The words of UTF-16 are found once its zeros are left out.
            let names = names_in(&self.source.text[fault.span.range()].replace('\0', ""));
            self.add_gap(kind, fault.message.clone(), fault.span, names);
        }
        if let Err(error) = self.workspace.sources.read(&self.own.path) {
            // A link that leads nowhere hides no source.
            let is_link = self.workspace.sources.root().join(&self.own.path).is_symlink();
            let kind = if is_link && error.kind() != std::io::ErrorKind::PermissionDenied {
                GapKind::SkippedFile
            } else {
                GapKind::UnreadableFile
            };
            self.add_gap(kind, format!("cannot read the file: {error}"), Span::default(), Vec::new());
        }
    }

    /// Its code is all that no item holds: blank values, imports for their effects, and the C above `import "C"`.
    fn add_top_level(&mut self, file: &File) {
        let mut code = Fingerprint::default();
        for decl in
            file.decls.iter().filter(|decl| decl.name.text == "_" && matches!(decl.kind, DeclKind::Value(_)))
        {
            self.source.add_tokens(decl.span.range(), &mut code);
        }
        for import in &file.imports {
            if import.path == "C" {
                let comments = self.source.comments_in(file.package.at..import.span.start());
                comments
                    .iter()
                    .flat_map(|it| self.source.text[it.range()].lines())
                    .for_each(|line| code.literal(line));
            } else if import.alias.as_ref().is_some_and(|alias| alias.text == "_") {
                code.literal(&import.path);
            }
        }
        let last = self.lines.count().max(1);
        let node = self
            .placed(L::ITEM, self.top_level, 0)
            .and(key::QNAME, &*self.host.qname)
            .and(key::NAME, TOP_LEVEL)
            .and(key::KIND, ItemKind::TopLevel)
            .and(key::MODULE_QPATH, self.own.package.path.as_str())
            .and(key::START_LINE, 1u32)
            .and(key::BODY_LINE, 1u32)
            .and(key::END_LINE, last)
            .and(key::LOC, last)
            .and(key::VISIBILITY, "private")
            .and(key::BODY_HASH, code.hash())
            .and(key::CFG, &self.own.condition);
        self.out.add_item(self.own.package.id(), node);
    }

    fn add_import(&mut self, written: &Import, import: &Imported) {
        if import.location == Location::Nowhere {
            self.add_gap(
                GapKind::MissingFile,
                format!("the import of `{}` names no package", import.path),
                written.span,
                Vec::new(),
            );
        }
        if !self.body.wants(Layer::References) {
            return;
        }
        let kind = match import.name.as_str() {
            "." => "glob",
            "_" => "side_effect",
            _ => "namespace",
        };
        let target =
            if let Location::Workspace(key) = &import.location { self.workspace.package(key) } else { None };
        let unbound = match import.location {
            Location::Nowhere => "name",
            Location::Absent { is_required: false } => "supposed",
            _ => "",
        };
        let alias = written.alias.as_ref().filter(|_| kind == "namespace").map_or("", |alias| &alias.text);
        let node = self
            .occurrence(L::IMPORT, &[kind, &import.path], written.span.start())
            .and(key::KIND, kind)
            .and(key::PATH, import.path.as_str())
            .and(key::NAME, target.map_or_else(|| likely_name(&import.path), |package| &package.name))
            .and(key::ALIAS, alias)
            .and(
                key::IS_USED,
                kind == "side_effect" || import.is_name_guessed || self.used_imports.contains(&import.path),
            )
            .and(key::UNBOUND, unbound);
        let module = self.own.package.id();
        let id = self.out.attach(module, E::HAS_IMPORT, node);
        if let Some(target) = target.map(|package| package.id()) {
            self.out.link(id, E::IMPORTED_FROM, target);
            self.out.link(id, E::REFERS_TO, target);
            self.out.link(module, E::IMPORTS, target);
        }
    }

    fn add_comments(&mut self) {
        for comment in &self.source.comments {
            let Some((kind, text)) = cfdb_core::comment::classify(&self.source.text[comment.range()]) else {
                continue;
            };
            let target = if self.source.follows_code(comment.start()) {
                comment.start()
            } else {
                self.source.code_from(comment.end())
            };
            let (line, text) = (self.lines.line(target), text.replace('\r', ""));
            let around = self.spans.iter().filter(|(lines, _)| lines.contains(&line));
            let host = around
                .max_by_key(|(lines, _)| (*lines.start(), *lines.end()))
                .map_or(self.top_level, |(_, id)| *id);
            let id = self.out.next_id(host, L::COMMENT, &[&text]);
            let node = self.placed(L::COMMENT, id, comment.start()).and(key::KIND, kind).and(key::TEXT, text);
            self.out.attach(host, E::HAS_COMMENT, node.and(key::TARGET_LINE, line));
        }
    }

    fn add_gap(&mut self, kind: GapKind, message: String, span: Span, names: Vec<String>) {
        let id = self.out.next_id(self.top_level, L::GAP, &[kind.as_str(), &message]);
        let (place, end_line) = (self.lines.place(span.start()), self.lines.line(span.end()));
        self.output.gaps.push(FileGap {
            id,
            kind: kind.as_str().to_owned(),
            message,
            place,
            end_line,
            names,
        });
    }
}
