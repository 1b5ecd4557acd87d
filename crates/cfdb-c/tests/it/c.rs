//! What calls and names in C are bound to.

use cfdb_core::Label as L;

use crate::support::check_calls;

#[test]
fn a_call_goes_to_the_definition_that_the_linker_would_find() {
    check_calls(
        r#"
//- clock.h
long now(void);
long never_defined(void); // #prototype
static inline long twice(long n) { return 2 * n; }
//- clock.c
#include "clock.h"
long now(void) { return 0; } // #now
//- frozen.c
static long now(void);
long frozen(void) { return now(); } // calls #frozen
long now(void) { return 1; } // #frozen
//- use.c
#include <string.h>
#include "clock.h"
extern char *strdup();
long f(void) {
    extern long frozen(void);
    frozen(); // calls frozen
    never_defined(); // calls #prototype
    strdup(""); SSL_read(0); // calls strdup, SSL_read?
    return twice(now()); // calls clock.h:twice, #now
}
//- implicit.c
int g(a) int a; { return now(); } // calls #now
"#,
    );
}

#[test]
fn each_program_has_its_own_function_of_a_name() {
    check_calls(
        "
//- CMakeLists.txt
add_executable(one one.c one_usage.c)
add_executable(two two.c two_usage.c)
//- one.c
void usage(void);
int main(void) { usage(); } // calls #one
//- one_usage.c
void usage(void) {} // #one
//- two.c
void usage(void);
int main(void) { usage(); } // calls #two
//- two_usage.c
void usage(void) {} // #two
",
    );
}

#[test]
fn names_decide_what_the_grammar_cannot() {
    check_calls(
        "
//- a.c
typedef unsigned char byte;
struct box { int size; };
struct box *box(void);
int f(int);
int g(int a, struct box *b) {
    (f)(a); // calls f
    a = (byte)(a); // calls
    a = (byte)(f)(a); // calls f
    a * f(1); // calls f
    a * f(a); // calls f
    { int f = 0; { extern int f(int); f(1); } } // calls f
    a = sizeof(f(1)) + (byte)(box())->size; // calls f, box
    { int (*f)(int) = 0; f(1); (*f)(1); } // calls -, -
    return ({ __typeof__(f(a)) c = a; c; }); // calls f
}
",
    );
}

#[test]
fn code_in_several_configurations_has_each_site_once() {
    check_calls(
        "
//- a.c
int a(void), b(void), c(int);
#ifdef FAST
#define PICK a
static int twin(void) { return 1; } // #fast
#else
#define PICK b
static int twin(void) { return 2; } // #slow
#endif
#define BOTH(x) ((x) + (x))
#define WRAP(x) BOTH(x)
int f(void) {
    c(1); // calls c
#if LEVEL > 2
    a(); // calls a
#elif defined(OTHER)
    b(); // calls b
#endif
    twin(); // calls #fast #slow
    { a(); { b(); } } // calls a, b
    WRAP(1); // calls a.c:BOTH a.c:WRAP
    PICK(); // calls a, b
    return BOTH(c(2)); // calls a.c:BOTH, c
}
",
    );
}

#[test]
fn fields_are_found_through_types() {
    let graph = check_calls(
        "
//- shape.h
typedef struct shape shape;
typedef struct { int x; union { int y; struct { int z; } deep; }; } point;
enum kind { ROUND };
enum { LIMIT = 3 };
//- shape.c
#include \"shape.h\"
struct shape { point corners[LIMIT]; int (*area)(shape *); struct inner { int n; } in; };
static int area(shape *s) { return s->corners[0].deep.z; } // refers shape, shape::corners, point::deep, point::(deep)::z
shape square = { .corners = { [0] = { .y = ROUND } } }; // refers shape, shape::corners, point::y, kind::ROUND
shape other = { .area = area }; // calls shape.c:area
int f(struct inner *i) { return square.area(0) + i->n; } // calls - // refers inner, square, shape::area, inner::n
",
    );
    graph.check("refers", L::REFERENCE, |it| graph.use_of(it));
}

#[test]
fn an_enumerator_hides_a_function_only_in_the_rest_of_its_block() {
    check_calls(
        "
//- a.c
int stop(void) { return 0; }
int f(int n) {
    stop(); // calls stop
    if (n) {
        stop(); // calls stop
        enum { stop = 2 };
        n = stop;
        { n += stop; enum { stop = 3 }; }
    }
    return stop(); // calls stop
}
//- b.cpp
int halt(int) { return 0; }
void g() {
    { struct halt { halt(int) {} }; halt(1 + 1); } // calls b.cpp:g::halt::halt
    halt(2); // calls halt
}
",
    );
}
