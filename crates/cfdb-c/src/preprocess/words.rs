//! The keywords of C and C++, with those of common compilers.

use crate::project::Dialect;

#[rustfmt::skip]
pub fn is_keyword(word: &str, dialect: Dialect) -> bool {
    is_type(word) || is_qualifier(word) || matches!(word,
        "alignas" | "alignof" | "asm" | "auto" | "break" | "case" | "constexpr" | "continue" | "default" | "do" | "else"
        | "enum" | "extern" | "false" | "for" | "goto" | "if" | "inline" | "nullptr" | "register" | "return" | "sizeof"
        | "static" | "static_assert" | "struct" | "switch" | "thread_local" | "true" | "typedef" | "typeof" | "union"
        | "while" | "_Alignas" | "_Alignof" | "_Atomic" | "_Generic" | "_Noreturn" | "_Static_assert" | "_Thread_local"
        | "__asm" | "__asm__" | "__typeof" | "__typeof__" | "__try" | "__except" | "__finally" | "__leave"
    ) || dialect == Dialect::Cpp && matches!(word,
        "and" | "and_eq" | "bitand" | "bitor" | "catch" | "char8_t" | "char16_t" | "char32_t" | "class" | "co_await"
        | "co_return" | "co_yield" | "compl" | "concept" | "const_cast" | "consteval" | "constinit" | "decltype"
        | "delete" | "dynamic_cast" | "explicit" | "export" | "final" | "friend" | "mutable" | "namespace" | "new"
        | "noexcept" | "not" | "not_eq" | "operator" | "or" | "or_eq" | "override" | "private" | "protected" | "public"
        | "reinterpret_cast" | "requires" | "static_cast" | "template" | "this" | "throw" | "try" | "typeid"
        | "typename" | "using" | "virtual" | "wchar_t" | "xor" | "xor_eq"
    )
}

#[rustfmt::skip]
pub(super) fn is_type(word: &str) -> bool {
    matches!(word,
        "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool" | "_Complex"
    )
}

pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "volatile" | "restrict")
}

pub(super) fn is_attribute(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute" | "__declspec")
}

/// Whether a word is spelt as macros are.
pub(super) fn is_upper_case(word: &str) -> bool {
    word.len() > 2 && !word.bytes().any(|byte| byte.is_ascii_lowercase() || !byte.is_ascii())
}
