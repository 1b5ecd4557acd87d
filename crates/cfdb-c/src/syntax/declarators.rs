//! Names, types, and the declarators that build one type from another.

use smol_str::{SmolStr, format_smolstr};

use super::repair::repaired;
use super::tree::{Node, Tree};
use super::{ExprKind, Lowering, Marks, Name, Path, Segment, Signature, TemplateParam, Type, Variable};

/// The words among the grammar's primitive types that are keywords. The rest, such as `size_t`, are names.
const PRIMITIVES: [&str; 11] =
    ["void", "bool", "char", "int", "float", "double", "wchar_t", "char8_t", "char16_t", "char32_t", "_Bool"];

/// What a declarator declares.
pub(super) struct Declared<'t> {
    pub path: Option<Path>,
    pub ty: Type,
    pub value: Option<Node<'t>>,
    /// The names of a structured binding.
    pub parts: Vec<Name>,
    pub is_pack: bool,
}

impl Lowering<'_> {
    pub(super) fn path(&mut self, mut node: Node<'_>) -> Path {
        let (mut is_global, mut qualifier) = (false, Vec::new());
        while node.kind() == "qualified_identifier" {
            match node.field("scope") {
                Some(scope) => qualifier.push(self.segment(scope)),
                None => is_global |= qualifier.is_empty(),
            }
            let Some(name) = node.children().filter(|child| child.role() == "name").last() else { break };
            node = name;
        }
        Path { is_global, qualifier, last: self.segment(node) }
    }

    fn segment(&mut self, node: Node<'_>) -> Segment {
        let plain = |name| Segment { name, args: None };
        match (node.kind(), node.first()) {
            ("dependent_name", Some(inner)) => self.segment(inner),
            ("template_type" | "template_function" | "template_method", Some(inner)) => {
                let list = node.field("arguments").into_iter().flat_map(Node::children);
                let args = list.map(|arg| self.template_argument(arg)).collect();
                Segment { name: self.segment(inner).name, args: Some(args) }
            }
            ("decltype", _) => {
                Segment { name: self.named("", node), args: Some(vec![self.specifier(node, None)]) }
            }
            ("destructor_name", Some(class)) => {
                plain(self.named(format_smolstr!("~{}", self.text(class)), node))
            }
            ("operator_name" | "field_identifier" | "identifier", _) if is_operator(self.text(node)) => {
                let symbol: String =
                    self.text(node).trim_start_matches("operator").split_whitespace().collect();
                let space = if symbol.starts_with(char::is_alphabetic) { " " } else { "" };
                plain(self.named(format_smolstr!("operator{space}{symbol}"), node))
            }
            ("operator_cast", _) => {
                let head = self.text(node).split('(').next().unwrap_or_default();
                let target = head.rsplit("::").next().unwrap_or_default().trim_start_matches("operator");
                let words =
                    Vec::from_iter(target.split_whitespace()).join(" ").replace(" *", "*").replace(" &", "&");
                plain(self.named(format_smolstr!("operator {words}"), node))
            }
            _ => plain(self.name(node)),
        }
    }

    fn template_argument(&mut self, node: Node<'_>) -> Type {
        match (node.kind(), node.field("pattern")) {
            ("type_descriptor", _) => self.descriptor(node),
            (_, Some(pattern)) => self.template_argument(pattern),
            _ => Type::Value(Box::new(self.expr(node))),
        }
    }

    /// A type that is written with no name.
    pub(super) fn descriptor(&mut self, node: Node<'_>) -> Type {
        let (base, _) = self.specifiers(node, None);
        self.declarator(node.field("declarator"), base).ty
    }

    /// The type and the keywords that a declaration starts with. `spare` names a class that has no name.
    pub(super) fn specifiers(&mut self, node: Node<'_>, spare: Option<Name>) -> (Type, Marks) {
        let (mut ty, mut marks, mut is_const) = (Type::None, self.marks, false);
        for part in node.parts() {
            match part.kind() {
                _ if part.role() == "type" => ty = self.specifier(part, spare.clone()),
                "attribute_declaration" => self.attributes(part),
                "explicit_function_specifier" => marks.is_explicit = true,
                "storage_class_specifier" | "type_qualifier" | "virtual" => match self.text(part) {
                    "static" => marks.is_static = true,
                    "extern" => marks.is_extern = true,
                    "virtual" => marks.is_virtual = true,
                    "inline" => marks.is_inline = true,
                    "constexpr" => marks.is_constexpr = true,
                    "mutable" => marks.is_mutable = true,
                    word => is_const |= word == "const",
                },
                _ => {}
            }
        }
        (if is_const { Type::Const(Box::new(ty)) } else { ty }, marks)
    }

    pub(super) fn specifier(&mut self, node: Node<'_>, spare: Option<Name>) -> Type {
        match node.kind() {
            "primitive_type" | "type_identifier" if PRIMITIVES.contains(&self.text(node)) => {
                Type::Primitive(self.text(node).replace("_Bool", "bool").into())
            }
            "type_identifier" if self.text(node).ends_with(')') => self.type_of(node),
            "type_identifier" if self.text(node) == "__auto_type" => Type::Auto,
            "primitive_type" if ["uns", "lon", "sho", "sig"].contains(&self.text(node)) => Type::Primitive(
                sized(self.variant.tokens(node.range()).next().map_or("", |(_, word, _)| word)),
            ),
            "sized_type_specifier" => Type::Primitive(sized(self.text(node))),
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
                self.tag(node, spare, Vec::new())
            }
            "placeholder_type_specifier" | "auto" => Type::Auto,
            "decltype" => match node.first().filter(|inner| inner.kind() != "auto") {
                Some(inner) => Type::Of(Box::new(self.expr(inner))),
                None => Type::Auto,
            },
            "dependent_type" => node.first().map_or(Type::None, |inner| self.specifier(inner, None)),
            "type_descriptor" => self.descriptor(node),
            // `typeof(x)` and `_Atomic(int)`.
            "macro_type_specifier" => node.field("type").map_or(Type::None, |inner| self.descriptor(inner)),
            "primitive_type"
            | "type_identifier"
            | "identifier"
            | "qualified_identifier"
            | "template_type" => Type::Named(Box::new(self.path(node))),
            _ => Type::None,
        }
    }

    /// A `typeof(…)`, which the parser has taken for one name. What is inside is parsed as that of a `sizeof`.
    pub(super) fn type_of(&mut self, node: Node<'_>) -> Type {
        const BEFORE: &str = "int _ = sizeof";
        let open = node.range().start + self.text(node).find('(').unwrap_or(0);
        let text = [BEFORE.as_bytes(), &repaired(self.variant, open..node.range().end), b";"].concat();
        let tree = Tree::parse(&text, self.variant.dialect, open as i32 - BEFORE.len() as i32);
        match tree
            .find("sizeof_expression")
            .filter(|_| tree.faults().is_empty())
            .and_then(|it| self.known_expr(it))
        {
            Some(ExprKind::Measure(ty, _)) => ty,
            _ => Type::None,
        }
    }

    pub(super) fn attributes(&mut self, list: Node<'_>) {
        for attribute in list.children() {
            if let Some(name) = attribute.field("name") {
                self.syntax.attributes.push((self.name(name), self.span(attribute)));
            }
        }
    }

    /// Works from the outside in, as the type grows from the inside out.
    pub(super) fn declarator<'t>(&mut self, mut next: Option<Node<'t>>, ty: Type) -> Declared<'t> {
        let mut found = Declared { path: None, ty, value: None, parts: Vec::new(), is_pack: false };
        while let Some(node) = next {
            let wrapped = || {
                node.children().find(|child| {
                    !matches!(child.kind(), "ms_call_modifier" | "attribute_declaration" | "ERROR")
                })
            };
            let ty = std::mem::take(&mut found.ty);
            next = node.field("declarator");
            found.ty = match node.kind().trim_start_matches("abstract_") {
                "init_declarator" => {
                    found.value = node.field("value");
                    ty
                }
                "pointer_declarator" | "pointer_type_declarator" => {
                    let pointer = Type::Pointer(Box::new(ty));
                    if self.is_const(node) { Type::Const(Box::new(pointer)) } else { pointer }
                }
                "reference_declarator" => {
                    next = wrapped();
                    Type::Reference(Box::new(ty), node.has("&&"))
                }
                "array_declarator" => {
                    Type::Array(Box::new(ty), node.field("size").map(|size| Box::new(self.expr(size))))
                }
                "function_declarator" => Type::Function(Box::new(self.signature(node, ty))),
                "parenthesized_declarator" | "attributed_declarator" => {
                    node.part("attribute_declaration").into_iter().for_each(|list| self.attributes(list));
                    next = wrapped();
                    ty
                }
                "variadic_declarator" => {
                    (next, found.is_pack) = (wrapped(), true);
                    ty
                }
                "structured_binding_declarator" => {
                    found.parts = node.children().map(|name| self.name(name)).collect();
                    ty
                }
                _ => {
                    let last = std::iter::successors(Some(node), |it| {
                        it.field("name").filter(|_| it.kind() == "qualified_identifier")
                    })
                    .last()
                    .unwrap_or(node);
                    // In `int Class::*member`, the class is a part of the type.
                    if last.kind() == "pointer_type_declarator" {
                        next = Some(last);
                    } else {
                        found.path.get_or_insert_with(|| self.path(node));
                        next = last.field("declarator").filter(|_| last.kind() == "operator_cast");
                    }
                    if last.kind() == "operator_cast" { self.specifiers(last, None).0 } else { ty }
                }
            };
        }
        found
    }

    fn is_const(&self, declarator: Node<'_>) -> bool {
        declarator.children().any(|part| part.kind() == "type_qualifier" && self.text(part) == "const")
    }

    pub(super) fn signature(&mut self, node: Node<'_>, returns: Type) -> Signature {
        let trailing = node.part("trailing_return_type").and_then(Node::first);
        let mut signature = Signature {
            returns: trailing.map_or(returns, |ty| self.descriptor(ty)),
            is_const: self.is_const(node),
            is_for_rvalue: node.part("ref_qualifier").is_some_and(|it| self.text(it) == "&&"),
            overrides: node.has("virtual_specifier"),
            ..Signature::default()
        };
        for clause in node
            .children()
            .filter(|it| matches!(it.kind(), "noexcept" | "requires_clause") && it.first().is_some())
        {
            signature.conditions.push(self.expr(clause));
        }
        for part in node.field("parameters").into_iter().flat_map(Node::parts) {
            match part.kind() {
                "..." | "variadic_parameter" => signature.is_variadic = true,
                // The types of an old-style definition's parameters follow the list.
                "identifier" => signature.params.push(Variable {
                    name: self.name(part),
                    span: self.span(part),
                    ..Variable::default()
                }),
                kind if kind.ends_with("parameter_declaration") => {
                    signature.params.push(self.parameter(part))
                }
                _ => {}
            }
        }
        signature.is_variadic |= signature.params.iter().any(|param| param.is_pack);
        if matches!(&signature.params[..], [Variable { ty: Type::Primitive(only), .. }] if only == "void") {
            signature.params.clear();
        }
        signature
    }

    pub(super) fn parameter(&mut self, node: Node<'_>) -> Variable {
        let (base, _) = self.specifiers(node, None);
        let Declared { path, ty, is_pack, .. } = self.declarator(node.field("declarator"), base);
        Variable {
            name: path.map_or_else(|| self.named("", node), |path| path.last.name),
            ty,
            value: node.field("default_value").map(|value| self.expr(value)),
            is_pack,
            span: self.span(node),
        }
    }

    pub(super) fn template_params(&mut self, list: Option<Node<'_>>) -> Vec<TemplateParam> {
        let each = list.into_iter().flat_map(Node::children).map(|node| {
            let is_template = node.kind() == "template_template_parameter_declaration";
            let node = if is_template { node.children().last().unwrap_or(node) } else { node };
            if !node.kind().contains("type_parameter") {
                let Variable { name, ty, value, is_pack, .. } = self.parameter(node);
                return TemplateParam {
                    name,
                    ty,
                    default: value.map(|value| Type::Value(Box::new(value))),
                    is_pack,
                };
            }
            let name = node.children().find(|child| child.role() != "default_type");
            TemplateParam {
                name: name.map_or_else(|| self.named("", node), |name| self.name(name)),
                ty: Type::None,
                default: node.field("default_type").map(|ty| self.specifier(ty, None)),
                is_pack: node.kind().starts_with("variadic"),
            }
        });
        each.collect()
    }
}

fn is_operator(name: &str) -> bool {
    name.strip_prefix("operator")
        .is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphanumeric() && c != '_'))
}

/// The one spelling of a type such as `long unsigned int`.
fn sized(text: &str) -> SmolStr {
    let count = |word| text.split_whitespace().filter(|it| *it == word).count();
    let size = match (count("char"), count("short"), count("long"), count("double")) {
        (1.., ..) if count("signed") > 0 => "signed char",
        (1.., ..) => "char",
        (_, 1.., ..) => "short",
        (.., 1..) => "long double",
        (_, _, 1, _) => "long",
        (_, _, 2.., _) => "long long",
        _ => "int",
    };
    format_smolstr!("{}{size}", if count("unsigned") > 0 { "unsigned " } else { "" })
}
