use super::{check, expand};
use crate::preprocess::Preprocessor;
use crate::project::Dialect;
use crate::project::tests::with_project;

#[test]
fn the_first_variant_is_what_a_compiler_reads() {
    let conditions = [
        "defined __linux__ && !defined(_WIN32)",
        "N * 2 + 1 == 7 && (N << 2) % 5 == 2 && -N < 0",
        "SUM(N, 0x10) == 19 ? 010 == 8 : 0",
        "defined(N) + defined(M) == 1 && 'a' == 97 && !__has_feature(x) && 1 / 0 == 0",
        "__has_include(<stdio.h>) && !__has_include(\"no.h\")",
    ];
    for condition in conditions {
        let text =
            format!("#define N 3\n#define SUM(a, b) (a + b)\n#if {condition}\nint a;\n#else\nint b;\n#endif");
        check(&text, &["int a;", "int b;"]);
    }
    check("#if A\nint a;\n#elif B\nint b;\n#else\n#error no platform\n#endif", &["int a;", "int b;"]);
}

#[test]
fn every_branch_is_in_some_variant_but_for_dead_ones() {
    check("#if 0\nint a;\n#elif X\nint b;\n#elif 1\nint c;\n#else\nint d;\n#endif", &["int c;", "int b;"]);
    check("#ifdef A\nint a;\n#endif\nint k;\n#ifdef B\nint b;\n#endif", &["int k;", "int a; int b;"]);
    check("#ifdef A\n#ifndef A\nint a;\n#endif\n#endif", &["", "int a;"]);
    check("#ifdef A\nchar *s = \"text\";", &["", "char *s = \"text\";"]);
    assert_eq!(expand("#if 0\nint a;\n#endif").dropped, []);
}

#[test]
fn groups_that_ask_the_same_agree() {
    let text = "void f() {\n#ifdef A\nif (a()) {\n#endif\ng();\n#if defined A\n}\n#endif\n}";
    check(text, &["void f() { g(); }", "void f() { if (a()) { } }"]);
}

#[test]
fn comparisons_with_numbers_agree() {
    let header = "//- b.h\n#define LEVEL 0\n#if LEVEL < 1\n#define init() 0\n#endif";
    check(
        &format!("//- a.c\n#include \"b.h\"\n#if LEVEL > 2\nint init() {{}}\n#endif\n{header}"),
        &["", "int init() {}"],
    );
    check(
        "#if A == 1\nint a;\n#endif\n#if A == 2\nint b;\n#endif\n#if A\nint c;\n#endif",
        &["", "int a; int c;", "int b;"],
    );
    check("#define f() 1\n#ifndef f\nint f() {}\n#endif", &["", "int f() {}"]);
}

#[test]
fn later_variants_of_c_have_only_the_blocks_with_something_new() {
    let text =
        "void f() { if (a) { b(); } else { if (c) {\n#if A\nd();\n#endif\n} do { e(); } while (0); } }";
    assert_eq!(super::variants(text)[1].replace(' ', ""), "voidf(){if(a){}else{if(c){d();}do{}while(0);}}");
    check(
        "#if A\nint f()\n#else\nint g()\n#endif\n{ if (a) { b(); } }",
        &["int g() { if (a) { b(); } }", "int f() { if (a) { b(); } }"],
    );
}

#[test]
fn later_variants_have_only_what_is_new_in_its_namespace() {
    let text = "//- a.cc\nnamespace a::b { namespace { int k; } K::K() : x(1), y{2} {} int f(x) int x; {\n#if A\ng();\n#endif\n} int z; }";
    assert_eq!(super::variants(text)[1], "namespace a :: b { int f ( x ) int x ; { g ( ) ; } }");
}

#[test]
fn each_definition_of_a_macro_is_tried_where_it_can_apply() {
    let check = |header: &str, code: &str, expected: &[&str]| {
        check(&format!("//- a.c\n#include \"b.h\"\n{code}\n//- b.h\n{header}"), expected);
    };
    let two = "#ifdef WIN\n#define now() ticks()\n#else\n#define now() clock()\n#endif\n";
    check(two, "int a = now();", &["int a = clock();", "int a = ticks();"]);
    check(two, "#ifndef WIN\nint a = now();\n#endif", &["int a = clock();"]);
    check(two, "#ifdef WIN\nint a = now();\n#endif", &["", "int a = ticks();"]);
    check(two, "#undef now\n#define now() 1\nint a = now();", &["int a = 1;"]);
    let traced = format!("{two}#if TRACE\n#define trace(x) x\n#else\n#define trace(x) 0\n#endif\n");
    check(&traced, "int a = trace(now());", &["int a = 0;", "int a = clock();", "int a = ticks();"]);
    let suffixed = format!("{traced}#if WIDE\n#define op(f) f##l\n#else\n#define op(f) f\n#endif");
    let both = &["int a = x + 0;", "int a = xl + yl;", "int a = x + y;"];
    check(&suffixed, "int a = op(x) + trace(op(y));", both);
    check(
        "#ifdef DEBUG\n#define grab spy\n#endif",
        "int a = grab();",
        &["int a = grab();", "int a = spy();"],
    );
    check(
        "long now();\n#ifndef NDEBUG\n#define now spy\n#endif",
        "int a = now();",
        &["int a = spy();", "int a = now();"],
    );
    check(
        "#define f slow\n#if __linux__\n#undef f\n#define f fast\n#endif",
        "int a = f();",
        &["int a = fast();", "int a = slow();"],
    );
    check("#define f mine\n#ifndef f\n#define f usual\n#endif", "int a = f();", &["int a = mine();"]);
    check(
        "",
        "#define f slow\n#if FAST\n#undef f\n#define f fast\n#endif\nint a = f();",
        &["int a = slow();", "int a = fast();"],
    );
    check(
        "int f();\n#define f spy",
        "#if REAL\n#undef f\n#endif\nint a = f();",
        &["int a = spy();", "int a = f();"],
    );
    check(
        "#define f spy\n#ifndef SPY\n#undef f\n#endif",
        "int a = f();",
        &["int a = f();", "int a = spy();"],
    );
    let optional = "#if HAS_LOG\n#include <log.h>\n#else\n#define LOG_IT(x) 0\n#endif";
    check(optional, "int a = LOG_IT(now());", &["int a = 0;", "int a = LOG_IT(now());"]);
    check("#ifdef WIN\n#define SHOP_OPEN {\n#endif", "int a[] = SHOP_OPEN };", &["int a[] = { };"]);
    check(
        "#ifdef PREFIX\n#define HASH32 other\n#endif\nint HASH32();",
        "int a = HASH32();",
        &["int a = HASH32();", "int a = other();"],
    );
}

#[test]
fn the_headers_of_each_platform_are_tried() {
    let headers = "//- x/os.h\n#define now x_now\n//- y/os.h\n#define now y_now";
    let expected = &["int a = x_now();", "int a = y_now();"];
    check(&format!("//- a.c\n#include \"os.h\"\nint a = now();\n{headers}"), expected);
    let computed = "#if !Y\n#define OS \"x/os.h\"\n#else\n#define OS <y/os.h>\n#endif\n#include OS";
    check(&format!("//- a.c\n{computed}\nint a = now();\n{headers}"), expected);
}

#[test]
fn what_a_header_of_c_has_for_cpp_is_read_as_cpp() {
    let text = "//- a.h\n#ifdef __cplusplus\nclass K;\n#endif\n#ifdef A\nint new;\n#endif\n";
    let dialects = Vec::from_iter(expand(text).variants.iter().map(|it| it.dialect));
    assert_eq!(dialects, [Dialect::C, Dialect::Cpp, Dialect::C]);
    check("#ifdef __cplusplus\nextern \"C\" {\n#endif\nint a;\n#ifdef __cplusplus\n}\n#endif", &["int a;"]);
}

#[test]
fn a_place_has_its_conditions() {
    let text = "#ifndef G\n#define G\nk\n#ifndef A\na\n#elif B > 1\n#if C || D\nb\n#endif\n#else\nc\n#endif\nz\n#endif";
    let expanded = expand(text);
    let conditions =
        ["k\n", "a\n", "b\n", "c\n", "z\n"].map(|it| expanded.condition(text.find(it).unwrap() as u32));
    assert_eq!(
        conditions,
        ["", "!defined(A)", "defined(A) && B > 1 && (C || D)", "defined(A) && !(B > 1)", ""]
    );
    assert_eq!(expanded.definitions, []);
}

#[test]
fn a_key_changes_only_with_what_the_expansion_reads() {
    let fixture = "//- a.c\n#include \"b.h\"\nint a[] = {\n#include \"c.inc\"\n};\n//- b.h\nint b;\n#define M 1\n//- c.inc\n7\n//- d.h\n#define M 5";
    let key = |from: &str, to: &str| {
        with_project(&fixture.replace(from, to), |it| Preprocessor::new(it).key(it.find("a.c").unwrap()))
    };
    let edits = [("int b;", "\nlong b;"), ("M 5", "M 6"), ("M 1", "M 2"), ("7", "8"), ("int b;", "int M();")];
    assert_eq!(edits.map(|(from, to)| key(from, to) == key("", "")), [true, true, false, false, false]);
}
