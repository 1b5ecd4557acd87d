//! Classes, unions and enums.

use super::tree::Node;
use super::{Access, ClassKey, Code, Decl, DeclKind, Lowering, Marks, Name, Path, Stmt, TemplateParam, Type};

impl Lowering<'_> {
    /// The type that a specifier names. If it has a body, that is declared. `spare` names one that has no name.
    pub(super) fn tag(&mut self, node: Node<'_>, spare: Option<Name>, template: Vec<TemplateParam>) -> Type {
        node.part("attribute_declaration").into_iter().for_each(|list| self.attributes(list));
        let path = node.field("name").map(|name| self.path(name)).or(spare.map(Path::of));
        let Some(body) = node.field("body") else {
            return path.map_or(Type::None, |path| Type::Tag(Box::new(path)));
        };
        let is_enum = node.kind() == "enum_specifier";
        // C has no scopes inside a struct, so what is named there belongs to the code around it.
        let mut parent = self.parent;
        while let Some((outer, decl)) = parent.map(|index| &self.syntax.decls[index as usize])
            && self.is_c
            && decl.kind.is_tag()
            && (is_enum || node.field("name").is_some())
        {
            parent = *outer;
        }
        let Some(path) = path else {
            // The members of what has no name are those of the code around it.
            self.inside(parent, self.marks, |this| {
                if is_enum { this.enumerators(body) } else { this.members(body) }
            });
            return if is_enum { Type::Primitive("int".into()) } else { Type::None };
        };
        let kind = self.tag_kind(node);
        let is_private = matches!(kind, DeclKind::Class(ClassKey::Class, _));
        let decl = Decl { path: path.clone(), kind, marks: self.marks, is_definition: true, template };
        let index = self.declare(
            parent,
            decl,
            Code { span: self.span(node), body: Some(self.span(body)), ..Code::default() },
        );
        let marks =
            Marks { access: if is_private { Access::Private } else { Access::Public }, ..Marks::default() };
        self.inside(
            Some(index),
            marks,
            |this| if is_enum { this.enumerators(body) } else { this.members(body) },
        );
        if let Some(base) = node.field("base") {
            let base = self.specifier(base, None);
            self.syntax.loose.push((Some(index), Stmt::Mention(base)));
        }
        Type::Defined(Box::new(path))
    }

    /// A specifier that is a whole declaration.
    pub(super) fn lone_tag(&mut self, node: Node<'_>, template: Vec<TemplateParam>) {
        if let Type::Tag(path) = self.tag(node, None, template.clone()) {
            let decl = Decl {
                path: *path,
                kind: self.tag_kind(node),
                marks: self.marks,
                is_definition: false,
                template,
            };
            self.declare(self.parent, decl, Code { span: self.span(node), ..Code::default() });
        }
    }

    fn tag_kind(&mut self, node: Node<'_>) -> DeclKind {
        let key = match node.kind() {
            "enum_specifier" => return DeclKind::Enum { is_scoped: node.has("class") || node.has("struct") },
            "class_specifier" => ClassKey::Class,
            "union_specifier" => ClassKey::Union,
            _ => ClassKey::Struct,
        };
        let bases = node.part("base_class_clause").into_iter().flat_map(Node::children);
        DeclKind::Class(
            key,
            bases.map(|base| self.specifier(base, None)).filter(|base| base.path().is_some()).collect(),
        )
    }

    fn enumerators(&mut self, list: Node<'_>) {
        for node in list.children() {
            let Some(name) = node.field("name") else { continue };
            let value = node.field("value").map(|value| self.expr(value));
            // A value that is not written depends on all that comes before it.
            let counted = super::Span { start: self.span(list).start, end: self.span(node).end };
            let body = Some(value.as_ref().map_or(counted, |value| value.span));
            let decl = self.plain_decl(self.name(name), DeclKind::Enumerator);
            self.declare(self.parent, decl, Code { span: self.span(node), body, value, ..Code::default() });
        }
    }
}

pub(super) fn is_tag(node: Node<'_>) -> bool {
    matches!(node.kind(), "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier")
}
