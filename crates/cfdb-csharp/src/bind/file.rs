//! What belongs to the bound file as a whole: its top level, imports, comments and gaps.

use cfdb_core::schema::{GapKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Facts, Label as L, Layer, key};
use cfdb_extract::writer::Writer;
use cfdb_extract::{FileGap, Fingerprint, Ordinals, names_in};

use super::outside::root;
use super::scopes::{Imported, Scoped};
use super::{Binder, Input, Place, Value};
use crate::outline::{Flag, TypeName, type_kind};
use crate::project::{File, Lookup, module_qname, top_level_id};
use crate::syntax::{Fault, Node};

const TOP_LEVEL: &str = "<top-level>";

impl<'a> Binder<'a> {
    pub(super) fn file(&mut self, root: Node<'a>) {
        self.declarations(root);
        let statements = root.all("global_statement").filter_map(|statement| statement.parts().next());
        let statements = Vec::from_iter(statements);
        if let Some(&first) = statements.first().filter(|&&first| self.starts_member(first)) {
            self.place.ty = Some(self.declared_type(0));
            let strings = super::Ty::array(self.keyword_type("string"));
            self.declare_param("args", first.start(), Value::of(strings), None);
            self.note_start(first.start(), "main", "main");
            self.statements(statements.iter().copied());
            self.place.ty = None;
        }
        (0..self.input.file.outline.scopes.len()).for_each(|scope| self.add_imports(scope));
        self.add_top_level();
    }

    fn declarations(&mut self, holder: Node<'a>) {
        for node in holder.parts() {
            match node.kind() {
                "namespace_declaration" | "file_scoped_namespace_declaration" => {
                    self.declarations(node.field("body").unwrap_or(node))
                }
                "global_attribute" => self.attributes(node, Some(self.host.id)),
                _ if type_kind(node).is_some() => self.type_declaration(node),
                _ => {}
            }
        }
    }

    /// Its code is all that no type holds: statements, and what holds for the whole project.
    fn add_top_level(&mut self) {
        let (Input { source, lines, file, .. }, mut code) = (self.input, Fingerprint::default());
        let is_its_own = |node: &Node<'_>| {
            node.kind().starts_with("global_") || node.is("using_directive") && node.has("global")
        };
        let mut spans = Vec::from_iter(
            source.trees.iter().flat_map(|tree| tree.root().parts().filter(is_its_own).map(Node::range)),
        );
        spans.sort_by_key(|span| span.start);
        spans.dedup_by_key(|span| span.start);
        spans.into_iter().for_each(|span| source.add_tokens(span, &mut code));
        let (last, namespace) = (lines.count().max(1), file.outline.main_namespace());
        let node = self
            .placed(L::ITEM, self.host.id, 0)
            .and(key::QNAME, &*self.host.qname)
            .and(key::NAME, TOP_LEVEL)
            .and(key::KIND, ItemKind::TopLevel)
            .and(key::MODULE_QPATH, module_qname(namespace))
            .and(key::START_LINE, 1u32)
            .and(key::BODY_LINE, 1u32)
            .and(key::END_LINE, last)
            .and(key::LOC, last)
            .and(key::VISIBILITY, "private")
            .and(key::BODY_HASH, code.hash());
        self.out.add_item(self.input.workspace.module_id(file.projects[0], namespace), node);
    }

    fn add_imports(&mut self, scope: usize) {
        let outline = &self.input.file.outline;
        let place = Place { scope, ..Place::at_top(outline, Some(self.pass.project)) };
        let inside = Place { is_in_using: true, ..place.clone() };
        let own = outline.scopes[scope].usings.iter().map(|using| (using, false));
        for (using, is_global) in
            own.chain(outline.global_usings.iter().filter(|_| scope == 0).map(|using| (using, true)))
        {
            if using.guard.as_ref().is_some_and(|guard| !self.pass.symbols.holds(guard)) {
                continue;
            }
            self.wishes.at = *using.at;
            let import = self.resolve_using(using, &inside);
            if let Scoped::Type(_) = import.target {
                self.resolve(&using.target, &inside, Some("alias"));
            }
            self.add_import(&import, &place, is_global);
        }
    }

    fn add_import(&mut self, import: &Imported<'a>, place: &Place<'a>, is_global: bool) {
        let (Input { workspace, file, reads, .. }, using) = (self.input, import.using);
        let targets = match &import.target {
            Scoped::Type(ty) => self.type_meaning(ty).ids(),
            Scoped::Namespace(namespace) => {
                reads.look_up(Lookup::Namespace(namespace.clone()));
                self.output.outside.roots.extend(import.is_foreign.then(|| root(namespace).to_owned()));
                let visible = &workspace.projects[self.pass.project].owners;
                let owners = workspace
                    .owners_of(namespace)
                    .filter(|(owner, has_module)| *has_module && visible.contains(owner));
                owners.map(|(owner, _)| workspace.module_id(owner, namespace)).collect()
            }
        };
        if !self.body.wants(Layer::References) || self.pass.is_further {
            return;
        }
        let (path, is_type) = (using.target.to_string(), matches!(import.target, Scoped::Type(_)));
        let kind = if using.alias.is_some() && is_type { "named" } else { "namespace" };
        let at = match &using.target {
            TypeName::Keyword(_, at) => **at,
            name => name.segments().last().map_or(*using.at, |last| *last.at),
        };
        let is_unknown = import.is_foreign || matches!(&import.target, Scoped::Type(ty) if ty.is_unknown());
        let node = self
            .occurrence(L::IMPORT, &[kind, &path], at)
            .and(key::KIND, kind)
            .and(key::PATH, path)
            .and(key::NAME, using.target.last_name())
            .and(key::ALIAS, using.alias.as_deref().unwrap_or_default())
            .and(key::HAS_REFERENCE, is_type)
            .and(key::IS_USED, is_global || is_unknown || self.types.used_usings.contains(&using.at));
        let written_in = &place.outline.scopes[place.scope].namespace;
        let module = workspace.module_id(
            file.projects[0],
            if place.scope == 0 { file.outline.main_namespace() } else { written_in },
        );
        let id = self.out.attach(module, E::HAS_IMPORT, node);
        for target in targets {
            self.out.link(id, E::REFERS_TO, target);
            self.out.link(module, E::IMPORTS, target);
            if !is_type {
                self.out.link(id, E::IMPORTED_FROM, target);
            }
        }
    }
}

pub(super) fn top_level_qname(file: &File) -> String {
    let has_statements = file.outline.types.first().is_some_and(|first| first.flags.has(Flag::Implied));
    crate::outline::joined(if has_statements { "Program" } else { file.outline.main_namespace() }, TOP_LEVEL)
        .into()
}

pub(super) fn add_comments(Input { workspace, file, source, lines, .. }: Input<'_>, facts: &mut Facts) {
    let mut out = Writer::new(workspace.source_file(file));
    let meaningful = source
        .comments
        .iter()
        .filter_map(|it| Some((it, cfdb_core::comment::classify(source.text.get(it.clone())?)?)));
    let mut meaningful = meaningful.peekable();
    let items = facts
        .nodes_of(L::ITEM)
        .filter(|item| !item.get(key::FILE).is_empty() && item.get(key::KIND) != ItemKind::TopLevel);
    let spans = meaningful.peek().map(|_| {
        Vec::from_iter(items.map(|item| (item.get(key::START_LINE), item.get(key::END_LINE), item.id)))
    });
    for (comment, (kind, text)) in meaningful {
        let (line, text) = (lines.line(source.subject_of(comment)), text.replace('\r', ""));
        let around =
            spans.iter().flatten().filter(|(start, end, _)| (*start..=*end).contains(&i64::from(line)));
        let host = around
            .max_by_key(|(start, end, _)| (*start, -*end))
            .map_or_else(|| top_level_id(&file.path), |(.., id)| *id);
        let id = out.next_id(host, L::COMMENT, &[&text]);
        let node = out
            .node(L::COMMENT, id, lines.position(comment.start, file.is_test))
            .and(key::KIND, kind)
            .and(key::TEXT, text);
        out.attach(host, E::HAS_COMMENT, node.and(key::TARGET_LINE, line));
    }
    facts.append(out.finish());
}

pub(super) fn gaps(
    Input { workspace, file, source, lines, .. }: Input<'_>,
    faults: &[Fault],
) -> Vec<FileGap> {
    let (mut ordinals, mut covered) = (Ordinals::default(), 0..0);
    let mut gap = |kind: GapKind, message: String, span: std::ops::Range<usize>| FileGap {
        id: ordinals.next(top_level_id(&file.path), &["Gap", &message]),
        kind: kind.as_str().to_owned(),
        message,
        place: lines.place(span.start),
        end_line: lines.line(span.end),
        // The words of UTF-16 without a byte order mark are found once its zeros are left out.
        names: names_in(&source.text.get(span).unwrap_or_default().replace('\0', "")),
    };
    let mut all = Vec::new();
    for fault in faults {
        if !(covered.start <= fault.span.start && fault.span.end <= covered.end) || all.is_empty() {
            covered = fault.span.clone();
            all.push(gap(fault.kind, fault.message.to_owned(), covered.clone()));
        }
    }
    all.retain(|gap| !gap.names.is_empty() || gap.kind == GapKind::ParseError.as_str());
    if let Err(error) = workspace.sources.read(&file.path) {
        // A link that leads nowhere hides no source.
        let is_dangling = workspace.sources.root().join(&file.path).is_symlink()
            && error.kind() != std::io::ErrorKind::PermissionDenied;
        all.push(gap(
            if is_dangling { GapKind::SkippedFile } else { GapKind::UnreadableFile },
            format!("cannot read the file: {error}"),
            0..0,
        ));
    }
    all
}
