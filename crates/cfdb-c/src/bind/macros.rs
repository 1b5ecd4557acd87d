//! Macros as items, and their uses.

use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Id, Label as L, Layer, key};
use cfdb_extract::Fingerprint;
use cfdb_extract::writer::Target;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::names::{Meaning, Want};
use super::outside::{Extern, ExternKind};
use super::uses::DECLARES;
use super::{Binder, Host};
use crate::link::{Scope, listed};
use crate::preprocess::{MacroDefinition, MacroUse, Origin};
use crate::syntax::text::{self, Piece};
use crate::syntax::{Name, Path, Segment};

impl Binder<'_> {
    /// One of a source file is that file's own.
    pub(super) fn macro_qname(&self, name: &str, path: Option<&str>) -> String {
        let project = self.workspace.project;
        match path.filter(|path| project.find(path).is_some_and(|file| !project.file(file).is_header)) {
            Some(path) => format!("{path}:{name}"),
            None => name.to_owned(),
        }
    }

    pub(super) fn define_macro(&mut self, definition: &MacroDefinition) {
        let MacroDefinition { name, offset, start, end, params, .. } = definition;
        let (own, lines, first) = (self.own, self.lines, macro_id(&self.own.path, name));
        let count = self.known.macros.entry(first).or_default();
        let id = if std::mem::replace(count, *count + 1) == 0 {
            first
        } else {
            first.child(&[&count.to_string()])
        };
        let host = Host { id, qname: self.macro_qname(name, Some(&own.path)).into() };
        let (around, outer) = (
            self.body.enter_item(id, &host.qname, own.is_test, false),
            std::mem::replace(&mut self.host, host),
        );

        let (start, after_name, end) = (*start as usize, *offset as usize + name.len(), *end as usize);
        let rest = own.text.get(after_name..end).unwrap_or_default();
        let body = after_name + rest.find(')').filter(|_| params.is_some()).map_or(0, |close| close + 1);
        let [header, code] = [after_name..body, body..end].map(|bytes| {
            let (written, mut hash) = (own.text.get(bytes).unwrap_or_default(), Fingerprint::default());
            text::pieces(written)
                .filter(|(piece, _)| *piece != Piece::Comment)
                .for_each(|(_, bytes)| hash.mark(&written[bytes]));
            hash.hash()
        });
        let (doc_start, doc) = self.doc_before(start);
        self.spans.push((doc_start..end, id));
        let (line, end_line) =
            (lines.line(*offset as usize), lines.line(end.saturating_sub(1).max(after_name)));
        let node = self
            .placed(L::ITEM, id, *offset as usize)
            .and(key::QNAME, &*self.host.qname)
            .and(key::NAME, name.as_str())
            .and(key::KIND, ItemKind::Macro)
            .and(key::MODULE_QPATH, own.path.as_str())
            .and(key::START_LINE, lines.line(doc_start))
            .and(key::BODY_LINE, line)
            .and(key::END_LINE, end_line)
            .and(key::LOC, end_line - line + 1)
            .and(key::VISIBILITY, if own.is_header { "pub" } else { "private" })
            .and(key::IS_EXPORTED, own.is_header)
            .and(
                key::SIGNATURE,
                format!("#define {name}{}", text::render(own.text.get(after_name..body).unwrap_or_default())),
            )
            .and(key::SIGNATURE_HASH, header)
            .and(key::BODY_HASH, code)
            .and(key::PARAM_COUNT, params.as_ref().map_or(0, Vec::len))
            .and(key::MAX_ARGS, -1i64)
            .and(key::DOC_TEXT, doc)
            .and(key::CFG, self.unit.expanded.condition(*offset));
        self.add_item(node);
        if self.body.wants(Layer::References) {
            let params = Vec::from_iter(params.iter().flatten().map(|(_, name)| name));
            params.iter().copied().chain(&definition.names).for_each(|name| self.body.local_name(name));
            self.names_in_macro(body, own.text.get(body..end).unwrap_or_default(), &params);
        }
        self.host = outer;
        self.body.leave(around);
    }

    /// Refers to what the names in a macro's body mean at the top of its file, so that a rename finds them.
    fn names_in_macro(&mut self, start: usize, body: &str, params: &[&SmolStr]) {
        let tokens = Vec::from_iter(text::pieces(body).filter(|(piece, _)| *piece != Piece::Comment));
        let text = |index: Option<usize>| {
            index.and_then(|index| tokens.get(index)).map_or("", |(_, bytes)| &body[bytes.clone()])
        };
        let mut qualifier = Vec::new();
        for (index, (_, bytes)) in tokens.iter().enumerate().filter(|(_, (piece, _))| *piece == Piece::Word) {
            let (name, before) =
                (SmolStr::from(&body[bytes.clone()]), [1, 2].map(|by| text(index.checked_sub(by))));
            if before != [":", ":"] {
                qualifier.clear();
            }
            let last = Segment { name: Name { text: name.clone(), ..Name::default() }, args: None };
            let path = Path { is_global: false, qualifier: qualifier.clone(), last: last.clone() };
            qualifier.push(last);
            if params.contains(&&name)
                || matches!(before, ["." | "#", _] | [">", "-"])
                || text(Some(index + 1)) == "#"
            {
                continue;
            }
            let want = if matches!(before[0], "struct" | "union" | "enum") { Want::Tag } else { Want::Any };
            let mut targets =
                Vec::from_iter(self.seen_macros(&name).into_iter().map(|id| Target { id, item: id }));
            if targets.is_empty() {
                for hit in self.quietly(|this| this.path(&path, want).0).hits {
                    targets.extend(self.definitions(hit.symbol).iter().map(|&symbol| self.target(symbol)));
                }
            }
            if !targets.is_empty() {
                self.add_reference(
                    &name,
                    written_at(start + bytes.start),
                    [DECLARES, ""],
                    &Meaning::default(),
                    &targets,
                );
            }
        }
    }

    /// The files that define a macro.
    fn definers(&mut self, name: &str) -> impl Iterator<Item = cfdb_extract::driver::FileId> + use<'_> {
        let key = Scope::default().key_in(listed::MACROS, name);
        self.listed(key);
        self.workspace.files_with_macro(key).iter().copied()
    }

    fn seen_macros(&mut self, name: &str) -> Vec<Id> {
        let seen = Vec::from_iter(self.definers(name))
            .into_iter()
            .filter(|file| self.sights[file.index()] != crate::link::Sight::Unseen);
        seen.map(|file| macro_id(&self.workspace.project.file(file).path, name)).collect()
    }

    /// A site for each use of a macro with arguments, and a reference for any other. Each also leads to the
    /// macros that its expansion used. The items must be known by now.
    pub(super) fn use_macros(&mut self) {
        let unit = self.unit;
        let mut known = FxHashMap::<(&str, Option<&str>), Option<Id>>::default();
        for uses in unit.expanded.uses.chunk_by(|a, b| (a.offset, &a.name) == (b.offset, &b.name)) {
            let MacroUse { name, offset, end, arguments, .. } = &uses[0];
            let mut ids = Vec::new();
            for used in uses {
                let inner = used.inner.iter().map(|(name, path)| (name.as_str(), path.as_deref()));
                let mut own = std::iter::once((name.as_str(), used.defined_in.as_deref())).chain(inner).map(
                    |(name, path)| *known.entry((name, path)).or_insert_with(|| self.own_macro(name, path)),
                );
                let outer = own.next().flatten();
                ids.extend(own.flatten().chain(outer));
                if outer.is_none() {
                    let item = Extern::standard(name, Want::Any).unwrap_or_else(|| Extern::supposed(name));
                    ids.push(self.output.outside.note(&item, ExternKind::Macro));
                }
            }
            self.host.id = self.host_at(*offset as usize);
            let (origin, bound) = (written_at(*offset as usize), Meaning::default());
            if *end as usize <= *offset as usize + name.len() {
                let targets = Vec::from_iter(ids.into_iter().map(|id| Target { id, item: id }));
                self.add_reference(name, origin, ["read", ""], &bound, &targets);
            } else {
                let site = self.add_site(CallKind::Macro, [name, name], origin, &bound, ids);
                site.node.put(key::ARG_COUNT, arguments.len());
            }
        }
    }

    /// The item of a macro that a file of the workspace defines.
    fn own_macro(&mut self, name: &str, path: Option<&str>) -> Option<Id> {
        let (project, path) = (self.workspace.project, path?);
        self.definers(name).any(|file| project.file(file).path == path).then(|| macro_id(path, name))
    }
}

fn macro_id(path: &str, name: &str) -> Id {
    Id::of(&["c", "Macro", path, name])
}

/// The origin of a name that is written at a place.
pub(super) fn written_at(offset: usize) -> Origin {
    Origin { offset: offset as u32, end: offset as u32, is_made: false, pasted: None }
}
