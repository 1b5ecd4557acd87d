//! Reads members, and the parts that they share with types.

use cfdb_extract::driver::Aside;

use super::{
    Attribute, CONSTRUCTOR, Flag, Flags, INDEXER, Member, MemberKind, Param, Passing, TypeName, TypeParam,
};
use crate::syntax::{Node, strings};

/// A method, an operator, a constructor, a property, an indexer, an event with accessors, or a local function.
pub(crate) fn member(node: Node<'_>) -> Option<Member> {
    let (written, attributes) = (node.field("name"), attributes(node));
    let (mut flags, params) = (flags(node, &attributes), params(node.field("parameters")));
    let accessors = || node.field("accessors").into_iter().flat_map(Node::parts);
    let has_body = node.has("block")
        || node.has("arrow_expression_clause")
        || accessors().any(|it| it.field("body").is_some());
    let (kind, name, token) = match node.kind() {
        "method_declaration" | "local_function_statement" => (MemberKind::Method, written?.name(), written?),
        "constructor_declaration" if flags.has(Flag::Static) => {
            (MemberKind::Method, "<static>".into(), written?)
        }
        "constructor_declaration" => (MemberKind::Constructor, CONSTRUCTOR.into(), written?),
        "destructor_declaration" => (MemberKind::Method, "Finalize".into(), written?),
        "property_declaration" | "event_declaration" => (MemberKind::Property, written?.name(), written?),
        "indexer_declaration" => (MemberKind::Method, INDEXER.into(), node.child("this")?),
        "operator_declaration" => {
            let operator = node.field("operator")?;
            (MemberKind::Method, operator_name(operator.kind(), params.len())?.into(), operator)
        }
        "conversion_operator_declaration" => {
            let name = if node.has("implicit") { "op_Implicit" } else { "op_Explicit" };
            (MemberKind::Method, name.into(), node.child("operator")?)
        }
        _ => return None,
    };
    flags = flags
        .with(Flag::HasBody, has_body)
        .with(Flag::Extension, params.first().is_some_and(|first| first.is_receiver))
        .with(Flag::Test, attributes.iter().any(|it| is_test_attribute(it.short_name())));
    Some(Member {
        name,
        kind,
        flags,
        ty: node.field("returns").or(node.field("type")).map(TypeName::of).unwrap_or_default(),
        type_params: type_params(node),
        params,
        interface: node
            .child("explicit_interface_specifier")
            .and_then(|it| it.parts().next())
            .map(TypeName::of),
        attributes,
        at: Aside(token.start()),
        ..Member::default()
    })
}

/// The fields, constants or events of one declaration.
pub(super) fn fields(node: Node<'_>) -> Vec<Member> {
    let Some(variables) = node.child("variable_declaration") else { return Vec::new() };
    let is_constant = node.all("modifier").any(|modifier| modifier.text() == "const");
    let field = |declarator: Node<'_>| {
        let (name, attributes) = (declarator.field("name")?, attributes(node));
        let ty = TypeName::of_field(variables, "type");
        Some(Member {
            name: name.name(),
            kind: if is_constant { MemberKind::Constant } else { MemberKind::Field },
            flags: flags(node, &attributes).with(Flag::Static, is_constant),
            // A buffer of a fixed size is a pointer.
            ty: if declarator.has("bracketed_argument_list") { TypeName::Pointer(Box::new(ty)) } else { ty },
            text: declarator.after("=").filter(|_| is_constant).and_then(plain_string),
            attributes,
            at: Aside(name.start()),
            ..Member::default()
        })
    };
    variables.all("variable_declarator").filter_map(field).collect()
}

pub(crate) fn params(list: Option<Node<'_>>) -> Vec<Param> {
    let (mut all, mut rest) = (Vec::new(), TypeName::Inferred);
    for part in list.into_iter().flat_map(Node::parts) {
        // The grammar has no node for a `params` parameter.
        let (name, is_params) = match (part.kind(), part.role()) {
            (_, "type") => {
                rest = TypeName::of(part);
                continue;
            }
            ("parameter" | "receiver_parameter", _) => (part.field("name"), false),
            ("implicit_parameter", _) => (Some(part), false),
            (_, "name") => (Some(part), true),
            _ => continue,
        };
        let has = |word: &str| part.all("modifier").any(|modifier| modifier.text() == word);
        let passing = match (has("ref"), has("out")) {
            _ if has("in") || has("readonly") => Passing::In,
            (true, _) => Passing::Ref,
            (_, true) => Passing::Out,
            _ => Passing::Value,
        };
        all.push(Param {
            name: name.map(Node::name).unwrap_or_default(),
            ty: if is_params { std::mem::take(&mut rest) } else { TypeName::of_field(part, "type") },
            passing,
            is_optional: part.has("=") || attributes(part).iter().any(|it| it.short_name() == "Optional"),
            is_params,
            is_receiver: has("this") || part.is("receiver_parameter"),
            at: Aside(name.unwrap_or(part).start()),
        });
    }
    all
}

pub(super) fn type_params(node: Node<'_>) -> Vec<TypeParam> {
    let written = node.child("type_parameter_list").into_iter().flat_map(|list| list.all("type_parameter"));
    let read = written.map(|param| {
        let name = param.field("name").map(Node::name).unwrap_or_default();
        let mut clauses = node.all("type_parameter_constraints_clause");
        let clause = clauses.find(|clause| clause.parts().next().is_some_and(|it| it.name() == name));
        let constraints = || clause.into_iter().flat_map(|clause| clause.all("type_parameter_constraint"));
        TypeParam {
            name,
            variance: i8::from(param.has("out")) - i8::from(param.has("in")),
            is_struct: constraints().any(|it| matches!(it.text(), "struct" | "unmanaged")),
            is_class: constraints().any(|it| it.has("class")),
            constraints: constraints().filter_map(constraining_type).map(TypeName::of).collect(),
        }
    });
    read.collect()
}

fn constraining_type(constraint: Node<'_>) -> Option<Node<'_>> {
    constraint.field("type").filter(|ty| !matches!(ty.text(), "unmanaged" | "notnull"))
}

pub(crate) fn attributes(node: Node<'_>) -> Vec<Attribute> {
    node.all("attribute_list").flat_map(|list| list.all("attribute")).map(attribute).collect()
}

pub(super) fn attribute(node: Node<'_>) -> Attribute {
    let mut arguments = node.child("attribute_argument_list").into_iter().flat_map(Node::parts);
    let first = arguments
        .find(|argument| !argument.has("=") && !argument.has("assignment_expression"))
        .and_then(|argument| argument.parts().last());
    let text = first.and_then(plain_string);
    let named = first.filter(|_| text.is_none()).map(|it| TypeName::of(it.field("type").unwrap_or(it)));
    Attribute { name: TypeName::of_field(node, "name"), text, named }
}

pub(super) fn flags(node: Node<'_>, attributes: &[Attribute]) -> Flags {
    let is_obsolete = attributes.iter().any(|attribute| attribute.short_name() == "Obsolete");
    node.all("modifier").fold(Flags::default().with(Flag::Obsolete, is_obsolete), |flags, modifier| {
        let flag = match modifier.text() {
            "public" => Flag::Public,
            "protected" => Flag::Protected,
            "internal" => Flag::Internal,
            "file" => Flag::FileLocal,
            "static" => Flag::Static,
            "abstract" => Flag::Abstract,
            "virtual" | "extern" => Flag::Virtual,
            "override" => Flag::Override,
            "partial" => Flag::Partial,
            "async" => Flag::Async,
            "unsafe" => Flag::Unsafe,
            _ => return flags,
        };
        flags.with(flag, true)
    })
}

/// Whether xUnit, NUnit or MSTest runs a method that has this attribute. Their users derive others, by custom with the same ending.
pub(crate) fn is_test_attribute(name: &str) -> bool {
    matches!(name, "Test" | "TestCase" | "TestCaseSource")
        || ["Fact", "Theory", "TestMethod"].iter().any(|end| name.ends_with(end))
}

fn plain_string(value: Node<'_>) -> Option<String> {
    value.kind().ends_with("string_literal").then(|| strings::value(value, |_| String::new()))
}

/// The name of the method that an operator with this many operands stands for.
pub(crate) fn operator_name(operator: &str, operands: usize) -> Option<&'static str> {
    Some(match (operator, operands) {
        ("+", 1) => "op_UnaryPlus",
        ("-", 1) => "op_UnaryNegation",
        ("!", _) => "op_LogicalNot",
        ("~", _) => "op_OnesComplement",
        ("++", _) => "op_Increment",
        ("--", _) => "op_Decrement",
        ("true", _) => "op_True",
        ("false", _) => "op_False",
        ("+" | "+=", _) => "op_Addition",
        ("-" | "-=", _) => "op_Subtraction",
        ("*" | "*=", _) => "op_Multiply",
        ("/" | "/=", _) => "op_Division",
        ("%" | "%=", _) => "op_Modulus",
        ("^" | "^=", _) => "op_ExclusiveOr",
        ("|" | "|=" | "||", _) => "op_BitwiseOr",
        ("&" | "&=" | "&&", _) => "op_BitwiseAnd",
        ("<<" | "<<=", _) => "op_LeftShift",
        (">>" | ">>=", _) => "op_RightShift",
        (">>>" | ">>>=", _) => "op_UnsignedRightShift",
        ("==", _) => "op_Equality",
        ("!=", _) => "op_Inequality",
        (">", _) => "op_GreaterThan",
        ("<", _) => "op_LessThan",
        (">=", _) => "op_GreaterThanOrEqual",
        ("<=", _) => "op_LessThanOrEqual",
        _ => return None,
    })
}
