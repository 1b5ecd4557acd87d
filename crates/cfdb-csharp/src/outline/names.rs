//! Types as they are written.

use std::fmt;

use cfdb_extract::driver::Aside;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::syntax::Node;

/// Each keyword that is a type, with that type's key.
#[rustfmt::skip]
pub(crate) const KEYWORDS: [(&str, &str); 18] = [
    ("bool", "System.Boolean"), ("byte", "System.Byte"), ("char", "System.Char"), ("decimal", "System.Decimal"),
    ("double", "System.Double"), ("float", "System.Single"), ("int", "System.Int32"), ("long", "System.Int64"),
    ("nint", "System.IntPtr"), ("nuint", "System.UIntPtr"), ("object", "System.Object"), ("sbyte", "System.SByte"),
    ("short", "System.Int16"), ("string", "System.String"), ("uint", "System.UInt32"), ("ulong", "System.UInt64"),
    ("ushort", "System.UInt16"), ("void", "System.Void"),
];

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) enum TypeName {
    /// `var`, or none at all.
    #[default]
    Inferred,
    /// With its place in [`KEYWORDS`], and its offset.
    Keyword(usize, Aside<usize>),
    /// With whether it starts at `global::` or at an extern alias.
    Path(Vec<Segment>, bool),
    Array(Box<TypeName>, u8),
    Nullable(Box<TypeName>),
    Pointer(Box<TypeName>),
    Tuple(Vec<(SmolStr, TypeName)>),
    /// A pointer to a function, with the types that it names.
    Function(Vec<TypeName>),
    /// A type of the library by its number, with its arguments and those of the types around it.
    Library(usize, Vec<TypeName>),
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub name: SmolStr,
    pub args: Vec<TypeName>,
    pub at: Aside<usize>,
}

impl TypeName {
    /// Also reads a name that was parsed as an expression.
    pub fn of(node: Node<'_>) -> Self {
        let inner = || Box::new(Self::of_field(node, "type"));
        match node.kind() {
            "predefined_type" => {
                let known = KEYWORDS.iter().position(|(keyword, _)| *keyword == node.text());
                known.map_or(Self::Inferred, |keyword| Self::Keyword(keyword, Aside(node.start())))
            }
            "identifier" | "generic_name" => Self::Path(vec![Segment::of(node)], false),
            "qualified_name" | "member_access_expression" | "alias_qualified_name" => {
                let (Some(first), Some(last)) = (node.parts().next(), node.field("name")) else {
                    return Self::Inferred;
                };
                match Self::of(first) {
                    _ if node.is("alias_qualified_name") && first.text() == "global" => {
                        Self::Path(vec![Segment::of(last)], true)
                    }
                    Self::Path(mut segments, is_rooted) => {
                        segments.push(Segment::of(last));
                        Self::Path(segments, is_rooted)
                    }
                    _ => Self::Inferred,
                }
            }
            "array_type" => Self::Array(
                inner(),
                node.field("rank").map_or(0, |rank| rank.all(",").count().min(31) as u8) + 1,
            ),
            "nullable_type" => Self::Nullable(inner()),
            "pointer_type" => Self::Pointer(inner()),
            "ref_type" | "scoped_type" | "primary_constructor_base_type" | "function_pointer_parameter" => {
                *inner()
            }
            "tuple_type" => {
                let name = |element: Node<'_>| element.field("name").map(Node::name).unwrap_or_default();
                Self::Tuple(node.parts().map(|it| (name(it), Self::of_field(it, "type"))).collect())
            }
            "function_pointer_type" => Self::Function(node.parts().map(Self::of).collect()),
            _ => Self::Inferred,
        }
    }

    pub fn of_field(node: Node<'_>, field: &str) -> Self {
        node.field(field).map(Self::of).unwrap_or_default()
    }

    /// A path without type arguments, as a project's file has it.
    pub fn dotted(path: &str) -> Self {
        let names = path.trim().trim_start_matches("global::").split('.');
        Self::Path(
            names.map(|name| Segment { name: name.into(), args: Vec::new(), at: Aside(0) }).collect(),
            false,
        )
    }

    pub fn segments(&self) -> &[Segment] {
        if let Self::Path(segments, _) = self { segments } else { &[] }
    }

    pub fn last_name(&self) -> &str {
        self.segments().last().map_or("", |last| &last.name)
    }
}

impl Segment {
    /// Of an identifier or a generic name.
    pub fn of(node: Node<'_>) -> Self {
        let Some(list) = node.child("type_argument_list") else {
            return Self { name: node.name(), args: Vec::new(), at: Aside(node.start()) };
        };
        let mut args = Vec::from_iter(list.parts().map(TypeName::of));
        // `Dictionary<,>` has two.
        args.resize(list.all(",").count() + 1, TypeName::Inferred);
        Self { name: node.parts().next().unwrap_or(node).name(), args, at: Aside(node.start()) }
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |all: &mut dyn Iterator<Item = &Self>| Vec::from_iter(all.map(Self::to_string)).join(", ");
        match self {
            Self::Inferred | Self::Library(..) => Ok(()),
            Self::Keyword(keyword, _) => write!(f, "{}", KEYWORDS[*keyword].0),
            Self::Path(segments, _) => {
                let written = segments.iter().map(|Segment { name, args, .. }| match args[..] {
                    [] => name.to_string(),
                    _ => format!("{name}<{}>", list(&mut args.iter())),
                });
                write!(f, "{}", Vec::from_iter(written).join("."))
            }
            Self::Array(element, rank) => write!(f, "{element}[{}]", ",".repeat(usize::from(*rank) - 1)),
            Self::Nullable(inner) => write!(f, "{inner}?"),
            Self::Pointer(inner) => write!(f, "{inner}*"),
            Self::Tuple(elements) => write!(f, "({})", list(&mut elements.iter().map(|(_, ty)| ty))),
            Self::Function(types) => write!(f, "delegate*<{}>", list(&mut types.iter())),
        }
    }
}
