use super::{check, expand, variants};

#[test]
fn results_are_read_again_but_no_macro_expands_inside_itself() {
    check("#define a b a\n#define b(x) x\na(1) b(a)", &["b a(1) b a"]);
    check("#define twice(x) x * again\n#define again(x) twice(x)\ntwice(2)(9)", &["2 * 9 * again"]);
    check("#define id(x) x\n#define call id\ncall(id)(1) id(id(2)) id", &["id(1) 2 id"]);
    check(
        "#define open two(1,\n#define two(a, b) a + b\nopen 2) two(3) two(,) two((4, 5), 6)",
        &["1 + 2 two(3) + (4, 5) + 6"],
    );
    check(
        "#define none() 1\n#define spaced (x)\nnone( ) none(x) spaced\n#undef none\nnone()",
        &["1 none(x) (x) none()"],
    );
}

#[test]
fn arguments_are_quoted_and_pasted_as_written() {
    let macros = "#define q(x) #x\n#define qq(x) q(x)\n#define n 4\n#define cat(a, b, c) a ## b ## c\n";
    assert_eq!(
        variants(&format!(r#"{macros}q(n), qq(n), q( f(a,  "\n") )"#)),
        [r#""n" , "4" , "f(a, \"\\n\")""#]
    );
    assert_eq!(
        variants(&format!("{macros}cat(n,,) cat(,n,1) cat(a b,,c d) cat(,,) cat(<,<,=) cat(+,x,)")),
        ["4 n1 a bc d <<= + x"]
    );
}

#[test]
fn variadic_macros() {
    check(
        "#define f(a, ...) g(a __VA_OPT__(, k,) __VA_ARGS__);\nf(1) f(1,) f(1, 2, 3)",
        &["g(1); g(1); g(1, k, 2, 3);"],
    );
    check("#define f(a, rest...) g(a, ## rest, 0);\nf(1) f(1, 2, 3)", &["g(1, 0); g(1, 2, 3, 0);"]);
    check("#define f(a, ...) g(a, __VA_ARGS__);\nf(1)", &["g(1);"]);
}

#[test]
fn splices_comments_and_literals_hide_nothing_and_show_nothing() {
    let text =
        "#def\\\nine m /* a\n */ 1\nsh\\\nop m // m \\\n m\n1'000, m '\"' m R\"x(m\n#define m 2\n)\")x\", m";
    assert_eq!(variants(text), ["shop 1 1'000 , 1 '\"' 1 R\"x(m\n#define m 2\n)\")x\" , 1"]);
    check("#if 0\nit's\n#endif\n#error don't\nx", &["x"]);
    assert_eq!(expand("#define minus -\n#define id(x) x\n-minus id(a)id(b)").variants[0].text, "- - a b");
}

#[test]
fn a_name_stands_where_it_is_written_or_where_its_macro_is() {
    let text = "#define now() clock()\n#define age(x) now() - x\n#define q(x) #x\nage(born(now())); q(gone)";
    let (expanded, start) = (expand(text), text.rfind("age").unwrap());
    let variant = &expanded.variants[0];
    let places =
        variant.text.match_indices("clock").chain(variant.text.match_indices("born")).map(|(at, _)| {
            let origin = variant.origin(at);
            (
                origin.offset as usize - start,
                &text[origin.offset as usize..origin.end as usize],
                origin.is_made,
            )
        });
    assert_eq!(
        Vec::from_iter(places),
        [(0, "age(born(now()))", true), (9, "now()", true), (4, "born", false)]
    );
    let uses = expanded.uses.iter().map(|it| (&*it.name, it.inner.len(), it.defined_in.as_deref()));
    assert_eq!(
        Vec::from_iter(uses),
        [("age", 1, Some("a.c")), ("now", 0, Some("a.c")), ("q", 0, Some("a.c"))]
    );
    assert_eq!(expanded.dropped, [(text.find("gone").unwrap() as u32, "gone".into())]);
}

#[test]
fn a_name_made_of_its_line_does_not_move_with_it() {
    let macros = "#define cat2(a, b) a##b\n#define cat(a, b) cat2(a, b)\n#define own int cat(v, __LINE__);\n";
    check(&format!("{macros}\n\nown\nown"), &["int v1; int v2;"]);
}

#[test]
fn headers_give_their_macros_and_not_their_code() {
    let headers = "//- b.h\n#pragma once\nint b;\n#undef m\n#define m 1\n//- c.h\n#define n 3";
    check(&format!("//- a.c\n#include \"b.h\"\nm\n#define m 2\n#include \"b.h\"\nm\n{headers}"), &["1 2"]);
    check(
        &format!("//- a.c\n#define q(x) #x\n#define name(x) q(x.h)\n#include name(c)\nn\n{headers}"),
        &["3"],
    );
    check("#define m 1\n#pragma push_macro(\"m\")\n#undef m\nm\n#pragma pop_macro(\"m\")\nm", &["m 1"]);
}

#[test]
fn a_header_gets_the_macros_that_it_lacks_from_its_includers() {
    let base =
        "//- base.h\n#define now() clock()\n//- a.c\n#include \"base.h\"\n#include \"b.h\"\n#define late 1\n";
    check(&format!("//- b.h\nint x = now() + late;\n{base}"), &["int x = clock() + late;"]);
    let old = "//- a.c\n#ifdef OLD\n#define word old_word\n#define BYTE old_byte\n#endif\n#include \"b.h\"";
    check(
        &format!("//- b.h\ntypedef int word; typedef u8 BYTE;\n{old}"),
        &["typedef int word; typedef u8 BYTE;", "typedef int old_word; typedef u8 old_byte;"],
    );
    let hosts = "//- a.c\n#define grab mine\n#include \"b.h\"\n//- c.c\n#define grab yours\n#include \"b.h\"";
    check(
        &format!("//- b.h\n#pragma once\nint x = grab();\n{hosts}"),
        &["int x = mine();", "int x = yours();"],
    );
    check(
        &format!("//- b.h\n#pragma once\nint grab();\n{hosts}"),
        &["int grab();", "int mine();", "int yours();"],
    );
}

#[test]
fn lists_and_what_is_included_inside_a_declaration_are_pasted() {
    let list = "//- ops.def\nOP(add)\n#ifdef WIDE\nOP(mul)\n#endif\n";
    let text = format!("//- a.c\n#define OP(n) n,\nint all[] = {{\n#include \"ops.def\"\n}};\n{list}");
    check(&text, &["int all[] = { add, };", "int all[] = { add, mul, };"]);
    let expanded = expand(&text);
    let origin = expanded.variants[1].origin(expanded.variants[1].text.find("mul").unwrap());
    assert_eq!(expanded.pasted[origin.pasted.unwrap() as usize], ("ops.def".to_owned(), 3, 4));
    let includer = "//- a.c\n#define OP(n) void n();\n#include \"ops.def\"\n#undef OP\n";
    check(&format!("{includer}{list}"), &["void add();", "void mul();"]);
    check(&format!("{list}{includer}"), &[]);
}

#[test]
fn test_frameworks_have_built_in_macros() {
    let mock = "struct M { MOCK_METHOD((P<a, b>), f, (int), (const)); MOCK_METHOD(int, g, ()); };";
    check(
        &format!("//- a.cc\n#include <gtest/gtest.h>\nTEST(A, B) {{}} {mock}"),
        &[
            "struct A_B_Test { void TestBody(); }; void A_B_Test::TestBody() {} struct M { P<a, b> f(int) {}; int g() {}; };",
        ],
    );
    check(
        "//- a.cc\n#include \"catch.hpp\"\nTEST_CASE(\"adds 2 up\", \"[x]\") {}\n//- catch.hpp\n#define TEST_CASE(...) no",
        &["static void test_case_adds_2_up() {}"],
    );
}
