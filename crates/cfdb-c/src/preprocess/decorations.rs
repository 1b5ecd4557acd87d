//! Recognises a macro that nothing defines, where only an attribute or nothing could stand.

use super::lexer::TokenKind;
use super::tidy::{Holds, Tidier};
use super::words::{is_attribute, is_keyword, is_qualifier, is_type, is_upper_case};

/// How many tokens the decoration at the current name takes, if there is one.
pub(super) fn length(code: &Tidier<'_, '_>) -> Option<usize> {
    let name = code.ahead(0);
    if is_of_windows(code) {
        return Some(1);
    }
    if !is_macro_like(name) || is_keyword(name, code.dialect) {
        return None;
    }
    let length = code.use_length(0);
    let is_declaration = code.scope.holds == Holds::Declarations && !code.scope.has_equals;
    let is_decoration = is_in_class_head(code, length)
        || length == 1 && (precedes_type(code, 1) || precedes_declarator(code))
        || is_declaration && (follows_declarator(code, length) || stands_alone(code, length))
        || length > 1 && code.scope.holds == Holds::List && precedes_type(code, length);
    is_decoration.then_some(length)
}

pub(super) fn is_macro_like(word: &str) -> bool {
    is_upper_case(word) || matches!(word.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
}

fn has_telling_name(word: &str) -> bool {
    const ENDINGS: [&str; 9] =
        ["API", "EXPORT", "EXPORTED", "CALL", "INLINE", "PUBLIC", "DECL", "DECLS", "EXTERN"];
    word.rsplit_once('_').is_some_and(|(_, last)| ENDINGS.contains(&last))
}

/// Whether the token so far ahead is an identifier.
fn is_name(code: &Tidier<'_, '_>, at: usize) -> bool {
    code.rest.get(at).is_some_and(|it| it.kind == TokenKind::Name && !is_keyword(it.text, code.dialect))
}

fn is_plain_name(code: &Tidier<'_, '_>, at: usize) -> bool {
    is_name(code, at) && !is_macro_like(code.ahead(at))
}

/// Whether the token so far behind is an identifier.
fn was_name(code: &Tidier<'_, '_>, by: usize) -> bool {
    let token = code.out.get(code.out.len().wrapping_sub(by));
    token.is_some_and(|it| it.kind == TokenKind::Name && !is_keyword(it.text, code.dialect))
}

/// `void f(IN CONST PINFO info OPTIONAL)`
fn is_of_windows(code: &Tidier<'_, '_>) -> bool {
    let is_last = code.scope.holds == Holds::List && was_name(code, 1) && matches!(code.ahead(1), "," | ")");
    match code.ahead(0) {
        "OPTIONAL" if is_last => true,
        "IN" | "OUT" | "OPTIONAL" | "CONST" | "CALLBACK" => {
            is_name(code, 1) && (is_macro_like(code.ahead(1)) || is_name(code, 2))
        }
        _ => false,
    }
}

/// `class FOO_API Shop {`
fn is_in_class_head(code: &Tidier<'_, '_>, length: usize) -> bool {
    matches!(code.behind(1), "class" | "struct" | "union" | "enum")
        && code.scope.holds != Holds::List
        && is_name(code, length)
        && match code.ahead(length + 1) {
            "{" | "final" => true,
            ":" => code.behind(1) != "enum",
            ";" | "<" | "::" => code.behind(1) == "class",
            _ => false,
        }
}

/// `FOO_API int f()`, `FOO_API shop::Cart<T> *f()`
fn precedes_type(code: &Tidier<'_, '_>, mut at: usize) -> bool {
    const LONGEST_TYPE: usize = 64;
    while is_qualifier(code.ahead(at)) || is_attribute(code.ahead(at)) {
        at += if is_qualifier(code.ahead(at)) { 1 } else { code.use_length(at) };
    }
    match code.ahead(at) {
        "class" | "struct" | "union" | "enum" | "auto" | "template" | "typename" | "namespace" | "using" => {
            return !is_name(code, at);
        }
        // These may also follow a type.
        "static" | "extern" | "inline" | "typedef" | "virtual" | "explicit" | "constexpr" | "friend" => {
            return !is_name(code, at) && code.ahead(0).contains('_');
        }
        word if is_type(word) => return true,
        _ if !is_name(code, at) => return false,
        _ => {}
    }
    // In `DWORD FOO_CALL f()` it is the second word that is no type.
    if has_telling_name(code.ahead(at)) {
        return false;
    }
    let mut depth = 0;
    let end = (at + 1..at + LONGEST_TYPE).find(|&next| {
        let (word, was_inside) = (code.ahead(next), depth > 0);
        depth += match word {
            "<" => 1,
            ">" => -1,
            ">>" => -2,
            _ => 0,
        };
        depth <= 0 && !was_inside && word != "::" && code.ahead(next - 1) != "::" && !is_qualifier(word)
    });
    end.is_some_and(|end| {
        code.ahead(end - 1) != "operator"
            && (matches!(code.ahead(end), "*" | "&" | "&&" | "operator") || is_plain_name(code, end))
    })
}

/// `int FOO_CALL f()`, `char __user *text`, `void (CALLBACK *f)()`, `FOO_API ~Shop()`
fn precedes_declarator(code: &Tidier<'_, '_>) -> bool {
    let (last, next) = (code.behind(1), code.ahead(1));
    let follows_type = is_type(last) || was_name(code, 1);
    match next {
        "*" if last == "(" => is_name(code, 2) && code.ahead(3) == ")" && code.ahead(4) == "(",
        "*" => follows_type,
        "~" => code.scope.holds == Holds::Declarations,
        _ if is_name(code, 1) && has_telling_name(code.ahead(0)) => true,
        _ => is_plain_name(code, 1) && (follows_type || matches!(last, "*" | "&")),
    }
}

/// `void f() OVERRIDE;`, `int count GUARDED_BY(lock);`
fn follows_declarator(code: &Tidier<'_, '_>, length: usize) -> bool {
    let before = code.behind(2);
    let follows_it = match code.behind(1) {
        // What a macro's arguments precede may be the name that is declared.
        ")" => !is_macro_like(code.out.get(code.scope.start).map_or("", |it| it.text)) || length == 1,
        "]" => before != "]",
        "const" | "noexcept" | "override" | "final" => matches!(before, ")" | "const" | "noexcept"),
        last => {
            was_name(code, 1)
                && !is_macro_like(last)
                && (is_type(before)
                    || matches!(before, "*" | "&" | ">")
                    || was_name(code, 2)
                    || before == "const" && code.behind(3) == "*")
        }
    };
    let next = code.ahead(length);
    let is_operand =
        code.out[code.scope.start.min(code.out.len())..].iter().take(4).any(|it| it.text == "decltype");
    follows_it
        && !is_operand
        && !code.starts_statement()
        && (matches!(next, ";" | "{" | "=" | "override" | "final")
            || is_name(code, length) && is_macro_like(next))
}

/// `Q_OBJECT public:`, `DECLARE_THING(Shop) void f();`
fn stands_alone(code: &Tidier<'_, '_>, length: usize) -> bool {
    if !code.starts_statement() {
        return false;
    }
    let is_word = code.rest.get(length).is_some_and(|it| it.kind == TokenKind::Name);
    match code.ahead(length) {
        "" | "}" | "public" | "private" | "protected" => true,
        _ if length == 1 => false,
        "const" => precedes_type(code, length),
        "noexcept" | "override" | "try" | "throw" => false,
        // `EXPORT(int) f()` gives the type.
        _ if is_plain_name(code, length) => !matches!(code.ahead(length + 1), "(" | ";" | "=" | "[" | ","),
        next => is_word || next == "~",
    }
}
