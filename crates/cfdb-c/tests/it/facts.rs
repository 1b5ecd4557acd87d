//! Items, entry points, and the layers that the kit writes from the binder's walk.

use cfdb_core::{EdgeLabel as E, Label as L, Node};

use crate::support::Graph;

#[test]
fn items_have_their_kinds_and_signatures() {
    let graph = Graph::of(
        r#"
//- a.hpp
#define LIMIT(n) (n) // is Macro LIMIT pub
namespace shop {
using Cents = long; // is TypeAlias shop::Cents pub
constexpr int kRate = 2; // is Const shop::kRate pub
class Cart { // is Class shop::Cart pub
    Cents sum(int from, const char *label = "") const; // is
    [[deprecated]] static void old();
};
}
//- a.cpp
#include "a.hpp"
static int count; // is Static a.cpp:count private
/// Adds up.
shop::Cents shop::Cart::sum(int from, const char *label) const { return 0; } // is Method shop::Cart::sum private
void shop::Cart::old() {}
#ifdef _WIN32
union Bits { int all; };
#endif
"#,
    );
    graph.check("is", L::ITEM, |it| match it.str("kind") {
        "TopLevel" => String::new(),
        kind => format!("{kind} {} {}", it.str("qname"), it.str("visibility")),
    });
    let named = |qname| graph.facts.nodes.iter().find(|it| it.str("qname") == qname).unwrap();
    let sum = named("shop::Cart::sum");
    assert_eq!(sum.str("signature"), "shop::Cents shop::Cart::sum(int from, const char*label) const");
    assert_eq!(
        (sum.str("doc_text"), sum.str("return_type"), sum.int("min_args"), sum.int("max_args")),
        ("Adds up.", "long", 1, 2)
    );
    assert_eq!(named("shop::Cart::sum::label").str("type_normalized"), "const char*");
    assert!(named("shop::Cart::old").flag("is_deprecated") && !named("shop::Cart::old").flag("has_self"));
    assert!(sum.flag("has_self") && !sum.flag("is_deprecated"));
    assert_eq!(named("Bits").str("cfg"), "defined(_WIN32)");
}

#[test]
fn tests_are_entry_points_without_their_frameworks() {
    let graph = Graph::of(
        r#"
//- main.c
int main(void) { return 0; } // starts main main
//- tests/google.cc
#include <gtest/gtest.h>
struct Cart : testing::Test { void SetUp() override {} void fill() {} };
TEST(Sum, OfTwo) { EXPECT_EQ(1, 1); } // starts test Sum.OfTwo gtest
TEST_F(Cart, Fills) { fill(); } // starts test Cart.Fills gtest // runs Cart::SetUp Cart::fill
//- tests/catch.cc
#include <catch2/catch_test_macros.hpp>
TEST_CASE("adds, twice", "[sum]") { SECTION("one") { REQUIRE(true); } } // starts test adds, twice catch2
//- tests/plain.c
int main(void) { return 0; } // starts test main ctest
"#,
    );
    graph.check("starts", L::ENTRY_POINT, |it| {
        format!("{} {} {}", it.str("kind"), it.str("name"), it.str("runner")).trim().to_owned()
    });
    graph.check("runs", L::ITEM, |it| {
        if it.str("kind") == "Test" { graph.names(it, E::CALLS) } else { String::new() }
    });
}

#[test]
fn arguments_flow_and_nesting_are_recorded() {
    let graph = Graph::of(
        r#"
//- a.cpp
#include <algorithm>
struct Config { const char *host; };
const char *const kPort = "PO\x52T";
int load(const char *path, int mode);
void f(const char *name, Config *config, long big) {
    load(kPort, 1 +2); // takes path kPort = PORT, other 1 + 2
    load("a" R"(\b)", 0); // takes literal "a" R"(\b)" = a\b, literal 0 = 0
    config->host = name; // flows assignment host -> Config::host
    load(name, 0); // flows argument load -> load::path // result discarded
    for (int i = 0; i < 2; i++) if (i) load("", 0); // within ["branch", "loop"]
    try { load("", 0); } catch (...) {} // result handled
    std::sort(0, 0, [] { return load("", 0); }); // within [], ["closure"] std::sort
    (short)big; // does cast ["long"] short
}
"#,
    );
    graph.check("takes", L::ARGUMENT, |it| {
        let values = graph.targets(it, E::REFERS_TO).into_iter().filter(|it| it.label == L::LITERAL);
        format!(
            "{} {}{}",
            it.str("kind"),
            it.str("text"),
            String::from_iter(values.map(|it| format!(" = {}", it.str("text"))))
        )
    });
    graph.check("flows", L::FLOW, |it| {
        let onward = [E::FLOWS_TO, E::PASSED_TO].into_iter().flat_map(|edge| graph.targets(it, edge));
        format!(
            "{} {}{}",
            it.str("kind"),
            it.str("target"),
            String::from_iter(onward.map(|to: &Node| format!(" -> {}", to.str("qname"))))
        )
    });
    graph.check("result", L::CALL_SITE, |it| it.str("result").to_owned());
    graph.check("within", L::CALL_SITE, |it| {
        format!("{:?} {}", it.list("within"), it.str("passed_to")).trim().to_owned()
    });
    graph.check("does", L::OPERATION, |it| {
        format!("{} {:?} {}", it.str("kind"), it.list("operand_types"), it.str("type_normalized"))
    });
    assert_eq!(graph.facts.nodes.iter().find(|it| it.str("qname") == "f").unwrap().int("cyclomatic"), 4);
}
