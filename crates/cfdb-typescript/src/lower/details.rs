//! A declaration's span, documentation, signature and hashes, and its decorators.

use super::{Lowering, TEXT_LIMIT, peel};
use crate::summary::{Call, CallKind, DeclId, Decorator, Details, ExprKind, ItemKind, Role, Slot, Tables};
use crate::syntax::{Fingerprint, Node};

const SIGNATURE_LIMIT: usize = 1000;

/// The nodes of one declaration.
#[derive(Clone, Copy)]
pub(super) struct Parts<'t> {
    /// With `export`, `declare` or `const` around it. Its documentation stands before this.
    pub outer: Node<'t>,
    pub node: Node<'t>,
    pub name: Option<Node<'t>>,
    pub body: Option<Node<'t>>,
}

impl<'t> Parts<'t> {
    pub fn of(node: Node<'t>, outer: Node<'t>) -> Self {
        Self { outer, node, name: node.field("name"), body: node.field("body") }
    }
}

impl Lowering<'_> {
    /// Records a declaration, or one more overload of it, once everything inside it is lowered.
    pub(super) fn describe(&mut self, decl: DeclId, parts: Parts<'_>) {
        if self.flavor.is_installed {
            return self.note_deprecation(decl, parts);
        }
        let Parts { outer, node, name, body } = parts;
        let role = self.out[decl].role;
        let mut details = self.out[decl].details.take().unwrap_or_default();
        let doc = self.tree.doc_before(outer.start());
        if details.start_line == 0 {
            details.start_line = self.tree.lines.line(doc.as_ref().map_or(outer.start(), |doc| doc.start));
        }
        if let Some(doc) = doc.filter(|_| details.doc.is_empty()) {
            details.doc = doc_text(self.tree.slice(doc));
        }
        details.end_line = node.end_line();
        details.is_optional = role == Role::Field && node.has("?");
        match node.child("accessibility_modifier").map(Node::text) {
            Some(access @ ("private" | "protected")) => details.access = access.into(),
            _ if self.out[decl].name.starts_with('#') => details.access = "private".into(),
            _ => {}
        }
        if let Role::Item(kind) = role {
            let limit = body.map_or(node.end(), Node::start);
            let is_outside = |part: Node<'_>| {
                part.start() >= limit
                    || part.is("decorator")
                    || (matches!(part.kind(), "=" | "=>" | ":")
                        && self.tree.slice(part.end()..limit).trim().is_empty())
            };
            if body.is_some() || details.body_hash.is_none() {
                details.signature = node.render_without(SIGNATURE_LIMIT, &is_outside);
            }
            let mut signature = Fingerprint::default();
            let is_name = |part: Node<'_>| name.is_some_and(|name| name.index == part.index);
            if node.start() < limit {
                signature.add(node, &|part| is_outside(part) || is_name(part));
            }
            details.signature_hash = details.signature_hash.rotate_left(1) ^ signature.hash();
            if let Some(body) = body {
                self.describe_body(&mut details, kind, body);
            }
            let owned = if self.out[decl].owner.is_some() { body } else { Some(outer) };
            if let Some(owned) = owned.filter(|_| kind != ItemKind::TopLevel) {
                self.is_owned[owned.index] = true;
            }
        }
        self.out[decl].details = Some(details);
    }

    fn describe_body(&self, details: &mut Details, kind: ItemKind, body: Node<'_>) {
        let mut tokens = Fingerprint::default();
        tokens.add(body, &|part| !kind.is_function() && self.is_owned[part.index]);
        if details.body_hash.is_none() {
            details.body_line = body.pos().line;
        }
        details.body_hash = Some(details.body_hash.unwrap_or(0).rotate_left(1) ^ tokens.hash());
        details.shape_hash = details.shape_hash.rotate_left(1) ^ tokens.shape_hash();
        details.token_count += tokens.token_count;
    }

    pub(super) fn describe_top_level(&mut self, program: Node<'_>) {
        let mut details = self.out[DeclId::TOP_LEVEL].details.take().unwrap_or_default();
        if !self.flavor.is_installed {
            self.describe_body(&mut details, ItemKind::TopLevel, program);
        }
        (details.start_line, details.body_line, details.end_line) = (1, 1, self.out.lines.max(1));
        self.out[DeclId::TOP_LEVEL].details = Some(details);

        // The first comment is the file's if it cannot be a declaration's.
        let Some(first) = self.tree.comments.first().cloned() else { return };
        let code = program.first().filter(|code| code.start() >= first.end);
        let is_files = code.is_some_and(|code| {
            code.is("import_statement") || self.tree.doc_before(code.start()) != Some(first.clone())
        });
        if is_files && self.tree.slice(first.clone()).starts_with("/**") {
            self.out.doc = doc_text(self.tree.slice(first));
        }
    }

    pub(super) fn count_branch(&mut self) {
        self.out[self.cx.host].details.get_or_insert_default().branches += 1;
    }

    pub(super) fn count_assertion(&mut self) {
        self.out[self.cx.host].details.get_or_insert_default().assertions += 1;
    }

    /// Lowers the decorators among the children of `node`.
    pub(super) fn decorators(&mut self, node: Node<'_>, target: DeclId) {
        for decorator in node.children().filter(|child| child.is("decorator")) {
            self.decorator(decorator, target);
        }
    }

    pub(super) fn decorator(&mut self, decorator: Node<'_>, target: DeclId) {
        let Some(value) = decorator.first() else { return };
        let expr = self.within(self.inside(target), |this| {
            if peel(value).is("call_expression") {
                return this.expr(value, Slot::Consumed);
            }
            this.compound(value.pos(), Slot::Consumed, |this, id| {
                let callee = this.expr(value, Slot::Callee(id));
                let (kind, args, type_args) = (CallKind::Decorator, Vec::new(), Vec::new());
                ExprKind::Call(Box::new(Call { kind, callee, args, type_args, guard: this.cx.guard }))
            })
        });
        let name = self.out.call(expr).map(|call| self.out.path(call.callee)).unwrap_or_default().into();
        self.out.decorators.push(Decorator {
            target,
            expr,
            name,
            text: value.render(TEXT_LIMIT * 5),
            pos: value.pos(),
        });
    }
}

pub(super) fn doc_text(comment: &str) -> String {
    let inner = comment.trim_start_matches("/**").trim_end_matches("*/");
    let mut text = String::with_capacity(inner.len());
    for line in inner.lines() {
        let line = line.trim();
        let line = line.strip_prefix('*').map_or(line, |rest| rest.strip_prefix(' ').unwrap_or(rest));
        if !(text.is_empty() && line.is_empty()) {
            text.push_str(line);
            text.push('\n');
        }
    }
    text.truncate(text.trim_end().len());
    text
}
