//! What every extractor must do, and how little is bound again after an edit.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use cfdb_extract::conformance::{Edit, Sample, Suite};

use crate::support::extract;

pub const SAMPLE: &str = r#"
//- CMakeLists.txt
project(shop)
add_library(shop src/clock.c src/cart.cpp)
add_executable(till src/main.cpp)
target_link_libraries(till shop)
//- include/shop/clock.h
#pragma once
#ifdef __cplusplus
extern "C" {
#endif
#define AGE(since) (shop_now() - (since))
typedef struct zone zone;
enum phase { EARLY, LATE };
long shop_now(void);
#ifdef __cplusplus
}
#endif
//- src/clock.c
#include <time.h>
#include "shop/clock.h"
struct zone { int offset; };
static zone home = { .offset = LATE };
long shop_now(void) {
#ifdef _WIN32
    return GetTickCount() + home.offset; // TODO: use the zone
#else
    return time(NULL) + home.offset;
#endif
}
//- include/shop/cart.hpp
#include <string>
#include <vector>
#include "clock.h"
namespace shop {
const char *const kName = "cart";
struct Line { long price() const { return 1; } };
template <class T> struct Box { T &get(); };
class Cart {
public:
    explicit Cart(const std::string &name);
    virtual long total(int tax = 2) const;
    Box<Line> first;
private:
    std::vector<Line> lines_;
};
}
//- src/cart.cpp
#include "shop/cart.hpp"
using namespace shop;
Cart::Cart(const std::string &name) { name.size(); }
long Cart::total(int tax) const {
    long sum = AGE(tax);
    for (auto &line : lines_) sum += line.price();
    return sum;
}
//- src/main.cpp
#include "shop/cart.hpp"
struct Gift : shop::Cart { using Cart::Cart; long total(int) const override { return 0; } };
int main() {
    Gift gift(shop::kName);
    return gift.first.get().price() + [&] { return gift.total(1); }();
}
//- tests/cart_test.cpp
#include <gtest/gtest.h>
#include "shop/cart.hpp"
TEST(Cart, Total) { EXPECT_EQ(shop::Cart("a").total(), 0); }
"#;

const EDITS: &[Edit<'_>] = &[
    Edit::Replace("include/shop/clock.h", "shop_now() - ", ""),
    Edit::Replace("include/shop/clock.h", "AGE(since)", "OLD(since)"),
    Edit::Replace("include/shop/clock.h", "EARLY, LATE", "EARLY"),
    Edit::Replace("src/clock.c", "long shop_now", "static long shop_now"),
    Edit::Replace("src/clock.c", "struct zone {", "struct place {"),
    Edit::Replace("include/shop/cart.hpp", "\"cart\"", "\"basket\""),
    Edit::Replace("include/shop/cart.hpp", "T &get", "int get"),
    Edit::Replace("include/shop/cart.hpp", "virtual ", "[[deprecated]] "),
    Edit::Replace("include/shop/cart.hpp", "namespace shop", "namespace store"),
    Edit::Replace("include/shop/cart.hpp", "#include \"clock.h\"", ""),
    Edit::Replace("src/cart.cpp", "int tax", "int rate"),
    Edit::Replace("src/cart.cpp", "using namespace shop;", ""),
    Edit::Replace("CMakeLists.txt", "add_library(shop", "add_library(store"),
    Edit::Write("src/twin.c", "long shop_now(void) { return 0; }\n"),
    Edit::Write("src/more.cpp", "namespace shop { struct Line {}; long Cart::total(long) { return 0; } }\n"),
    Edit::Delete("src/clock.c"),
    Edit::Delete("include/shop/clock.h"),
];

fn suite() -> Suite {
    Suite { extract: cfdb_c::extract_shards, sample: Sample::parse(SAMPLE) }
}

#[test]
fn fresh_facts_conform() {
    suite().check_fresh();
}

#[test]
fn cached_facts_equal_fresh_ones() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    suite().check_incremental(EDITS, 0..rounds);
}

#[test]
fn an_edit_binds_again_only_the_files_that_use_what_changed() {
    let (folder, mut sample) = (tempfile::tempdir().unwrap(), Sample::parse(SAMPLE));
    let [root, cache] =
        ["workspace", "cache"].map(|name| Utf8Path::from_path(folder.path()).unwrap().join(name));
    let bindings = |sample: &Sample| {
        extract(
            &root,
            sample.files.iter().map(|(path, text)| (path.as_str(), text.as_bytes())),
            Some(&cache),
        );
        let entries = cache.join("c").read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path());
        BTreeSet::from_iter(
            entries.filter(|path| path.extension() == Some("bindings")).map(|path| fs::read(path).unwrap()),
        )
    };
    let mut before = bindings(&sample);
    for (old, new, files) in [("return 1;", "return 1 + 1;", 1), ("T &get", "T get", 2)] {
        let text = sample.files.get_mut("include/shop/cart.hpp").unwrap();
        *text = text.replace(old, new);
        let after = bindings(&sample);
        assert_eq!(after.difference(&before).count(), files, "after `{new}`");
        before = after;
    }
}
