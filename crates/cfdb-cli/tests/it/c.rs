//! C and C++ through the whole product: verdicts, names in rules, test selection and tables.

use serde_json::json;

use crate::every_language::{expect_marked_calls, selected_after};
use crate::support::{Workspace, calls_where, column, expect_outcomes};

const SHOP: &str = r#"
//- CMakeLists.txt
project(shop)
add_library(shop src/cart.cpp src/tax.c)
add_executable(tests tests/cart_test.cpp tests/tax_test.cpp)
target_link_libraries(tests shop)
//- include/cart.hpp
#pragma once
#define RATE 2
extern "C" int tax_on(int price);
namespace shop {
struct Cart { void add(int price); void wipe(); int total; };
void purge();
}
//- src/cart.cpp
#include "cart.hpp"
void shop::Cart::add(int price) { total += RATE * tax_on(price); }
void shop::Cart::wipe() { total = 0; }
void shop::purge() {}
//- src/tax.c
static int unused(void) { return 0; }
int tax_on(int price) { return price / 5; }
//- tests/cart_test.cpp
#include <gtest/gtest.h>
#include "cart.hpp"
TEST(Cart, Adds) { shop::Cart().add(1); }
TEST(Cart, Nothing) {}
//- tests/tax_test.cpp
#include <catch2/catch_test_macros.hpp>
#include "cart.hpp"
TEST_CASE("rounds,down") { REQUIRE(tax_on(1) == 0); }
"#;

#[test]
fn the_calls_of_the_target_are_exactly_the_marked_lines() {
    expect_marked_calls("fixtures/c-traps", "shop_now", 21);
    expect_marked_calls("fixtures/cpp-traps", "shop::core::now", 18);
}

#[test]
fn a_pass_is_a_proof_and_doubt_is_narrow() {
    let shop = Workspace::new(SHOP);
    shop.add(
        r#"
//- src/app.cpp
#include <cstdlib>
#include "cart.hpp"
template <class T> void clear(T cart) { cart.wipe(); }
void run(kit::Client client) {
    client.add(1);
    std::exit(1); // cfdb:allow(allowed): it must end
}
void broken() {
    shop::purge(@ ] ;
}
"#,
    );
    expect_outcomes(
        &shop,
        &[],
        &[
            ("b.qname = 'shop::Cart::add' AND NOT s.is_test", "pass"),
            ("b.qname = 'shop::Cart::wipe'", "unknown unresolved_call@src/app.cpp:3"),
            ("b.qname = 'shop::purge'", "fail incomplete@src/app.cpp:9"),
            ("b.qname = 'src/tax.c:unused'", "pass"),
            ("b.qname = 'strcpy'", "pass"),
            ("b.qname = 'std::chrono::system_clock::now'", "pass"),
            ("b.qname = 'std::env::var'", "pass"),
            ("b.qname = 'SSL_read'", "pass unverified_symbol"),
            ("b.qname = 'strcyp'", "error unknown_symbol"),
            ("b.qname = 'std::chrono::sytsem_clock::now'", "error unknown_symbol"),
            ("b.qname = 'tax_no'", "error unknown_symbol"),
            ("b.qname = 'shop::Cart::remove'", "error unknown_symbol"),
            ("b.qname = 'Cart::add'", "error other_spelling"),
        ],
    );
    shop.write("allowed.cypher", calls_where("b.qname = 'exit'"));
    shop.cfdb(&["check", "allowed.cypher"]).exits(0);
    shop.write("banned.cypher", calls_where("b.qname = 'std::exit'"));
    shop.cfdb(&["check", "banned.cypher"]).exits(1);
}

#[test]
fn a_change_selects_the_tests_that_can_reach_it() {
    let shop = Workspace::new(SHOP);
    shop.commit();
    for (format, edit, arguments) in [
        ("gtest", ["src/cart.cpp", "total +=", "total -="], "--gtest_filter=Cart.Adds"),
        ("gtest", ["include/cart.hpp", "RATE 2", "RATE 3"], "--gtest_filter=Cart.Adds"),
        ("gtest", ["src/cart.cpp", "total = 0", "total = 1"], "--gtest_filter=-*"),
        (
            "gtest",
            ["CMakeLists.txt", "add_library(shop", "add_library(shop STATIC"],
            "--gtest_filter=Cart.Adds:Cart.Nothing",
        ),
        ("catch2", ["src/tax.c", "/ 5", "/ 4"], "--allow-running-no-tests rounds\\,down"),
        ("doctest", ["src/tax.c", "/ 5", "/ 4"], "--test-case=rounds?down"),
    ] {
        assert_eq!(selected_after(&shop, format, edit), arguments, "after {edit:?}");
    }
}

#[test]
fn sql_in_strings_gives_tables() {
    let app = Workspace::new(
        "//- audit.c\nvoid audit(void *db) { sqlite3_exec(db, \"INSERT INTO audit \" \"(what) VALUES (1)\", 0, 0, 0); }\n",
    );
    let rows =
        app.rows("MATCH (:Item {qname: 'audit'})-[:WRITES]->(table:DbTable) RETURN table.name AS name");
    assert_eq!(column(&rows, "name"), json!(["audit"]));
}

#[test]
#[ignore = "needs libclang"]
fn hir_binds_what_only_a_compiler_can_and_needs_no_helper() {
    let shop = Workspace::new(
        "//- a.cpp
        #include <tuple>
        struct Cart { void wipe(); };
        void clear(std::tuple<Cart> all) { std::get<0>(std::tuple_cat(all)).wipe(); }
        #ifdef _WIN32
        void other(Cart cart) { cart.wipe(); }
        #endif",
    );
    let query = "MATCH (s:CallSite {callee_name: 'wipe'})-[:CALLS]->(:Item {qname: 'Cart::wipe'}) RETURN s.line AS line ORDER BY line";
    let ask = |libclang: Option<&str>| {
        let mut command = shop.command(&["query", "--hir", "--format", "json", query]);
        command.env("CFDB_HIR", "absent").envs(libclang.map(|folder| ("LIBCLANG_PATH", folder)));
        crate::support::Run::of(&mut command).exits(0)
    };
    assert_eq!(column(&ask(Some("absent")).says("needs libclang").json()["rows"], "line"), json!([5]));
    assert_eq!(column(&ask(None).json()["rows"], "line"), json!([3, 5]));
}
