//! The closed vocabularies of the table as enums, so that a misspelt value does not compile.

use crate::{Label, Node, PropValue, key};

macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident in $label:ident.$key:ident { $($variant:ident $(= $text:literal)?),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            /// Every value, as facts spell it.
            pub const NAMES: &[&str] = &[$(Self::$variant.as_str()),*];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => [$($text,)? stringify!($variant)][0]),*
                }
            }

            pub fn parse(text: &str) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|value| value.as_str() == text)
            }

            /// `None` for a node of another label, and for one to which the attribute does not apply.
            pub fn of(node: &Node) -> Option<Self> {
                (node.label == Label::$label).then(|| Self::parse(node.get(key::$key)))?
            }
        }

        impl PartialEq<$name> for &str {
            fn eq(&self, value: &$name) -> bool {
                *self == value.as_str()
            }
        }

        impl From<$name> for PropValue {
            fn from(value: $name) -> Self {
                value.as_str().into()
            }
        }
    };
}

vocabulary! {
    /// `Item.kind`.
    ItemKind in ITEM.KIND {
        Fn, Method, Struct, Enum, Union, Trait, Impl, TypeAlias, Const, Static, Macro,
        Class, Interface, Namespace, Primitive, Test, TopLevel,
    }
}

vocabulary! {
    /// `CallSite.kind`.
    CallKind in CALL_SITE.KIND {
        Call = "call", Method = "method", Macro = "macro", FnPtr = "fn_ptr", SerdeDefault = "serde_default",
        New = "new", Jsx = "jsx", Implicit = "implicit",
    }
}

vocabulary! {
    /// `Operation.kind`.
    OperationKind in OPERATION.KIND {
        Binary = "binary", Unary = "unary", Index = "index", Cast = "cast", Await = "await", Throw = "throw",
        UnsafeBlock = "unsafe_block", NonNull = "non_null", Annotation = "annotation",
    }
}

vocabulary! {
    /// `Gap.kind`.
    GapKind in GAP.KIND {
        ParseError = "parse_error", MissingFile = "missing_file", UnreadableFile = "unreadable_file",
        MissingDependency = "missing_dependency", UnexpandedMacro = "unexpanded_macro",
        GeneratedFile = "generated_file", SkippedFile = "skipped_file", Limit = "limit",
        QuotedCode = "quoted_code",
    }
}

vocabulary! {
    /// `Item.implicit_use`.
    ImplicitUse in ITEM.IMPLICIT_USE { Runtime = "runtime", Trait = "trait", Object = "object" }
}

vocabulary! {
    /// `Item.export_scope`.
    ExportScope in ITEM.EXPORT_SCOPE { Package = "package", File = "file" }
}
