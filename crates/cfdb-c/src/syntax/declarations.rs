//! The declarations of a file, a namespace or a class.

use smol_str::format_smolstr;

use super::declarators::Declared;
use super::tags::is_tag;
use super::tree::Node;
use super::{
    Access, Code, Decl, DeclKind, Expr, ExprKind, Lowering, Marks, Name, Path, Signature, Span, Stmt,
    TemplateParam, Type, reread,
};

/// How many earlier declarations are searched for a name.
const MAX_LOOK_BACK: usize = 1000;

impl Lowering<'_> {
    pub(super) fn members(&mut self, list: Node<'_>) {
        list.children().for_each(|node| self.member(node, Vec::new()));
    }

    pub(super) fn member(&mut self, node: Node<'_>, mut template: Vec<TemplateParam>) {
        match node.kind() {
            "function_definition" | "declaration" | "field_declaration" => self.declaration(node, template),
            "ERROR" | "declaration_list" => self.members(node),
            "compound_statement"
                if self
                    .variant
                    .text
                    .get(..node.range().start)
                    .is_some_and(|it| it.trim_end().ends_with("export")) =>
            {
                self.members(node)
            }
            "access_specifier" => {
                self.marks.access = match self.text(node) {
                    "private" => Access::Private,
                    "protected" => Access::Protected,
                    _ => Access::Public,
                };
            }
            "namespace_definition" => self.namespace(node),
            "linkage_specification" => {
                let has_c_linkage = node.field("value").is_some_and(|it| self.text(it) == "\"C\"");
                let Some(body) = node.field("body") else { return };
                let marks = Marks { has_c_linkage, is_extern: body.kind() == "declaration", ..self.marks };
                self.inside(self.parent, marks, |this| this.member(body, template));
            }
            "template_declaration" => {
                template.extend(self.template_params(node.field("parameters")));
                let Some(inner) = node.children().last() else { return };
                if let Some(clause) = node.part("requires_clause") {
                    let names = template.iter().map(|param| Stmt::Alias(param.name.clone(), Type::None));
                    let tested = names.chain(self.block(Some(clause))).collect();
                    self.syntax.loose.push((self.parent, Stmt::Block(tested)));
                }
                self.member(inner, template);
            }
            "friend_declaration" => match node.first() {
                Some(inner) if matches!(inner.kind(), "declaration" | "function_definition") => {
                    self.inside(self.parent, Marks { is_friend: true, ..Marks::default() }, |this| {
                        this.declaration(inner, template)
                    });
                }
                Some(class) => {
                    let class = self.specifier(class, None);
                    self.syntax.loose.push((self.parent, Stmt::Mention(class)));
                    let names = template.into_iter().map(|param| (self.parent, Stmt::Label(param.name)));
                    self.syntax.loose.extend(names);
                }
                None => {}
            },
            "concept_definition" => {
                let Some((name, value)) = node.field("name").zip(node.children().last()) else { return };
                let decl = self.plain_decl(self.name(name), DeclKind::Alias(Type::None));
                let code = Code {
                    span: self.span(node),
                    body: Some(self.span(value)),
                    value: Some(self.expr(value)),
                    ..Code::default()
                };
                self.declare(self.parent, Decl { template, ..decl }, code);
            }
            _ if is_tag(node) => self.lone_tag(node, template),
            _ => {
                let mut statements = Vec::new();
                self.statement(node, &mut statements);
                statements.into_iter().for_each(|statement| self.lift(statement, node, &template));
            }
        }
    }

    /// Takes what may also stand in a block for a declaration of the scope.
    fn lift(&mut self, statement: Stmt, node: Node<'_>, template: &[TemplateParam]) {
        let (name, kind) = match statement {
            Stmt::Alias(name, ty) => (name, DeclKind::Alias(ty)),
            Stmt::Using(path) => (path.name().clone(), DeclKind::Using(path)),
            Stmt::UsingNamespace(path) => (path.name().clone(), DeclKind::UsingNamespace(path)),
            Stmt::NamespaceAlias(name, path) => (name, DeclKind::NamespaceAlias(path)),
            other => return self.syntax.loose.push((self.parent, other)),
        };
        let decl = Decl { template: template.to_vec(), ..self.plain_decl(name, kind) };
        self.declare(self.parent, decl, Code { span: self.span(node), ..Code::default() });
    }

    pub(super) fn plain_decl(&self, name: Name, kind: DeclKind) -> Decl {
        Decl { path: Path::of(name), kind, marks: self.marks, is_definition: true, template: Vec::new() }
    }

    fn namespace(&mut self, node: Node<'_>) {
        let mut parent = self.parent;
        let path = node
            .field("name")
            .map_or_else(|| Path::of(self.named("", node)), |name| self.namespace_path(name));
        for segment in path.qualifier.into_iter().chain([path.last]) {
            let name = segment.name;
            let before = self.variant.text.get(..(name.at.0 - self.start) as usize).unwrap_or_default();
            let is_inline = node.has("inline") || before.trim_end().ends_with("inline");
            let is_named = !name.text.is_empty();
            let index =
                self.declare(parent, self.plain_decl(name.clone(), DeclKind::Namespace), Code::default());
            if is_inline && is_named {
                let mut decl = self.plain_decl(name.clone(), DeclKind::UsingNamespace(Path::of(name)));
                decl.marks.is_inline = true;
                self.declare(parent, decl, Code::default());
            }
            parent = Some(index);
        }
        self.inside(parent, self.marks, |this| {
            node.field("body").into_iter().for_each(|body| this.members(body))
        });
    }

    pub(super) fn namespace_path(&self, node: Node<'_>) -> Path {
        let (mut names, mut pending) = (Vec::new(), vec![node]);
        while let Some(next) = pending.pop() {
            names.extend((next.kind() == "namespace_identifier").then(|| Path::of(self.name(next)).last));
            pending.extend(Vec::from_iter(next.children()).into_iter().rev());
        }
        let last = names.pop().unwrap_or_else(|| Path::of(self.name(node)).last);
        Path { is_global: self.text(node).starts_with("::"), qualifier: names, last }
    }

    /// What a class with no name is called: by its `typedef`, or else after the first thing that has it as its type.
    pub(super) fn spare_name(&self, node: Node<'_>) -> Option<Name> {
        let tag = node.field("type").filter(|ty| is_tag(*ty) && ty.field("name").is_none())?;
        let first = node.field("declarator")?;
        if node.kind() == "type_definition" && first.kind() == "type_identifier" {
            return Some(self.name(first));
        }
        let name = std::iter::successors(Some(first), |it| it.field("declarator").or(it.first())).last()?;
        Some(self.named(format_smolstr!("({})", self.text(name)), tag))
    }

    fn declaration(&mut self, node: Node<'_>, template: Vec<TemplateParam>) {
        if let Some(tag) = node.field("type").filter(|ty| is_tag(*ty) && node.field("declarator").is_none()) {
            return self.lone_tag(tag, template);
        }
        let (base, marks) = self.specifiers(node, self.spare_name(node));
        let mut parts = node.children().peekable();
        while let Some(part) = parts.next() {
            if part.kind() == "bitfield_clause" {
                let width = part.first().map(|width| (self.parent, Stmt::Test(self.expr(width))));
                self.syntax.loose.extend(width);
            }
            if part.role() != "declarator" || part.kind() == "gnu_asm_expression" {
                continue;
            }
            let Declared { path, ty, value, .. } = self.declarator(Some(part), base.clone());
            let Some(path) = path.filter(|path| !path.name().text.is_empty()) else { continue };
            let value = value.or_else(|| parts.next_if(|next| next.role() == "default_value"));
            let decl = Decl {
                path,
                kind: DeclKind::Enumerator,
                marks,
                is_definition: true,
                template: template.clone(),
            };
            match ty {
                Type::Function(signature) => match self.arguments_of_object(node, &signature) {
                    Some(arguments) => {
                        let value = Expr {
                            kind: ExprKind::Arguments(arguments),
                            span: Span { start: signature.params[0].span.start, ..self.span(part) },
                        };
                        self.variable(node, decl, signature.returns, Some(value));
                    }
                    None => self.function(node, decl, *signature),
                },
                ty => {
                    let value = value.map(|value| self.expr(value));
                    self.variable(node, decl, ty, value);
                }
            }
        }
    }

    /// The arguments of `Type name(a, b);`, if one is a call or the file has declared it as a value, so that it is no prototype.
    fn arguments_of_object(&self, node: Node<'_>, signature: &Signature) -> Option<Vec<Expr>> {
        if self.is_c
            || node.kind() != "declaration"
            || self.class().is_some()
            || signature.params.iter().any(|it| !it.name.text.is_empty())
        {
            return None;
        }
        let arguments = reread::arguments(signature)?;
        let names = Vec::from_iter(
            signature.params.iter().filter_map(|it| it.ty.path()).map(|path| &path.name().text),
        );
        let is_value = |(parent, decl): &(Option<u32>, Decl)| {
            *parent == self.parent
                && matches!(decl.kind, DeclKind::Variable(..) | DeclKind::Function(..))
                && names.contains(&&decl.name().text)
        };
        let has_call = signature.params.iter().any(|it| matches!(it.ty, Type::Function(_)));
        (has_call || !names.is_empty() && self.syntax.decls.iter().rev().take(MAX_LOOK_BACK).any(is_value))
            .then_some(arguments)
    }

    pub(super) fn variable(&mut self, node: Node<'_>, mut decl: Decl, ty: Type, value: Option<Expr>) {
        let is_member = self.class().is_some();
        decl.is_definition = value.is_some()
            || if is_member { !decl.marks.is_static || decl.marks.is_inline } else { !decl.marks.is_extern };
        decl.kind = if is_member && !decl.marks.is_static {
            DeclKind::Field(ty)
        } else {
            let is_told = |value: &&Expr| {
                ty.is_deduced() || matches!(value.kind, ExprKind::String(..) | ExprKind::Number(_))
            };
            let told = value.as_ref().filter(is_told).cloned();
            DeclKind::Variable(ty, told)
        };
        let code = Code {
            span: self.span(node),
            body: value.as_ref().map(|value| value.span),
            value,
            ..Code::default()
        };
        self.declare(self.parent, decl, code);
    }

    pub(super) fn function(&mut self, node: Node<'_>, mut decl: Decl, mut signature: Signature) {
        let body = node.field("body").or_else(|| node.part("try_statement"));
        let class = decl.path.qualifier.last().map(|it| &it.name).or(self.class().map(Decl::name));
        let (name, has_no_type) =
            (&decl.name().text, node.field("type").is_none() && !decl.name().text.starts_with("operator"));
        let is_constructor = has_no_type && class.is_some_and(|class| class.text == *name);
        // What looks like the prototype of another class's constructor is the use of an unknown macro, or a deduction guide.
        if has_no_type && !is_constructor && body.is_none() && !name.starts_with('~') {
            if signature.returns.path().is_some() {
                let names = decl.template.into_iter().map(|param| Stmt::Alias(param.name, Type::None));
                let guide = [Stmt::Using(decl.path), Stmt::Mention(Type::Function(Box::new(signature)))];
                return self.syntax.loose.push((self.parent, Stmt::Block(names.chain(guide).collect())));
            }
            let call = reread::call(&decl.path, &signature, self.span(node));
            return self.syntax.loose.extend(call.map(|call| (self.parent, Stmt::Discard(call))));
        }
        for old_style in node.children().filter(|child| child.kind() == "declaration") {
            let mut locals = Vec::new();
            self.statement(old_style, &mut locals);
            for local in locals {
                let Stmt::Local(local) = local else { continue };
                let param = signature.params.iter_mut().find(|param| param.name.text == local.name.text);
                param.into_iter().for_each(|param| param.ty = local.ty.clone());
                self.syntax.loose.push((self.parent, Stmt::Label(local.name)));
            }
        }
        let is_deduced = signature.returns.is_deduced();
        decl.is_definition = body.is_some() || node.has("default_method_clause");
        decl.kind = if is_constructor {
            DeclKind::Constructor(signature)
        } else {
            DeclKind::Function(signature, None)
        };
        let list = node.part("field_initializer_list").or_else(|| body?.part("field_initializer_list"));
        let code = Code {
            span: self.span(node),
            body: list.or(body).map(|first| Span { start: self.span(first).start, end: self.span(node).end }),
            ..Code::default()
        };
        let index = self.declare(self.parent, decl, code) as usize;
        let (mut statements, mut initializers) = (Vec::new(), Vec::new());
        self.inside(Some(index as u32), Marks { has_c_linkage: self.is_c, ..Marks::default() }, |this| {
            for initializer in list.into_iter().flat_map(Node::children) {
                let mut parts = initializer.children();
                let Some((member, value)) = parts.next().zip(parts.next()) else { continue };
                initializers.push((this.path(member), this.expr(value)));
            }
            statements = this.block(body);
        });
        if let (true, DeclKind::Function(_, result @ None)) =
            (is_deduced, &mut self.syntax.decls[index].1.kind)
        {
            *result = statements
                .iter()
                .find_map(|it| if let Stmt::Return(_, value) = it { Some(value.clone()) } else { None });
        }
        if let Some(code) = self.syntax.code[index].last_mut() {
            (code.statements, code.initializers) = (statements, initializers);
        }
    }
}
