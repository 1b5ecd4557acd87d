use super::{check, expand};

/// What stands between `«` and `»` must go, and what stands between `‹` and `›` must come.
#[track_caller]
fn check_marked(marked: &str) {
    let without = |open: char, close: char| -> String {
        let kept = marked.split(open).map(|part| part.rsplit(close).next().unwrap());
        String::from_iter(kept).replace(['«', '»', '‹', '›'], "")
    };
    check(&format!("//- a.cc\n{}", without('‹', '›')), &[&without('«', '»')]);
}

#[test]
fn unknown_decorations_go() {
    for marked in [
        "class «DLL» K : B { «OBJECT» public: «K_API» K(); «K_API» ~K(); void f() const «OVERRIDE»; };",
        "«DLL» int f(); «DLL» const n::K<a, b<c>> &g(); «DLL» K h(); «DLL» DWORD i(); DWORD «K_CALL» j();",
        "«DLL» «__attribute__((a))» K f() { «switch (0) case 0: default:» if (a) b(); }",
        "typedef BOOL «CALLBACK» ON_DONE(«IN» DWORD, «IN» «CONST» PINFO info «OPTIONAL»); enum { IN, OPTIONAL };",
        "int «CDECL» f(char «__user» *p, void («CALLBACK» *g)(int), «_In_» K *k, «_In_reads_(2)» int *n);",
        "struct K { int n «GUARDED_BY(m)»; K *k «GUARDED_BY(m)» = 0; void f() «LOCKS(m)» «COLD» {} };",
        "namespace n { «DECLARE(K)» «OLD(\"x\")» void f(); «END_ALL» } «__attribute__((a, b(1)))» int z;",
    ] {
        check_marked(marked);
    }
}

#[test]
fn valid_code_stays() {
    for valid in [
        "DWORD f(FILE *p, UINT const n); BOOL K::g(); BOOL K<T>::h(); BOOL K::operator*(); struct ABC final {};",
        "class ABC { ABC(int) noexcept; ABC() : x(1) {} explicit ABC(K k); operator BOOL() const; ABC *SELF; };",
        "int x = (int) MAX; enum E : BYTE { ONE, TWO }; typedef struct ABC ABC_T; static K LIMIT(1); unsigned int MAX;",
        "void f() { if (a) STOP; y = (K) ADD(a * MAX, b); DWORD n; LIST(int) all = g(); K k{MAX}; return MAX; }",
        "class alignas(8) K : F<void(int)> { K(int) {} }; template <class T> T v{MAX};",
        "TEST(a, b) { } EXPORT(int) f(void); STACK_OF(K) *g(); auto s = \"a\"s + \"b\"_x; template <class ABC> ABC h();",
        "int a[] = { ONE(1), TWO }; extern \"C\" BOOL f(); typedef struct { int a; } POINT; K<int> ALL;",
    ] {
        check_marked(valid);
    }
}

#[test]
fn a_plain_name_beside_a_stray_string_stays() {
    check("\"b.h\"\n#define A\nwipe;", &["\"b.h\" wipe;"]);
}

#[test]
fn unknown_macros_in_a_body_become_statements() {
    check_marked("void f() { ‹while (› each(p, g()) ‹)› { LOCK(m) ‹;› h(); BEGIN ‹;› return; } }");
    check_marked(
        "void f() { ‹(void) release;› «__attribute__((cleanup(release)))» K *k; g(\"%\" «PRId64» ‹\"\"›); }",
    );
}

#[test]
fn the_arguments_of_what_goes_are_a_gap() {
    let gaps = expand("REGISTER(start, 1)\nint a; OLD(\"x\") int b;").gaps;
    assert_eq!(Vec::from_iter(gaps.iter().map(|gap| gap.names.join(" "))), ["start"]);
}
