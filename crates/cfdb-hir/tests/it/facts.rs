use std::sync::LazyLock;

use cfdb_core::{EdgeLabel, Facts, Label, jsonl};

use crate::Sample;

static OUTPUT: LazyLock<String> = LazyLock::new(|| Sample::new().run());
static FACTS: LazyLock<Facts> =
    LazyLock::new(|| jsonl::read(OUTPUT.trim_end().rsplit_once('\n').unwrap().0).unwrap());

/// Compares an item's calls, each as `line:col callee`, with `(macro)` after one from an expansion.
#[track_caller]
fn check(owner: &str, expected: &[&str]) {
    let nodes = FACTS.by_id();
    let owned = FACTS.edges_of(EdgeLabel::INVOKES_AT).filter(|edge| nodes[&edge.src].str("qname") == owner);
    let mut sites: Vec<_> =
        owned.map(|edge| nodes[&edge.dst]).filter(|site| site.str("kind") != "macro").collect();
    sites.sort_by_key(|site| (site.int("line"), site.int("col")));
    let describe = |site: &&cfdb_core::Node| {
        let callee = FACTS.edges_of(EdgeLabel::CALLS).find(|edge| edge.src == site.id);
        let unbound = if site.flag("is_indirect") { "a value" } else { "unresolved" };
        let callee = callee.map_or(unbound, |edge| nodes[&edge.dst].str("qname"));
        let text =
            format!("{}:{} {callee} ({})", site.int("line"), site.int("col"), site.str("expanded_from"));
        text.trim_end_matches(" ()").to_owned()
    };
    assert_eq!(sites.iter().map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn a_trait_method_binds_to_the_impl_if_that_is_known() {
    check("shop::through_a_bound", &["51:11 shop::Priced::price"]);
    check(
        "shop::inferred",
        &[
            "61:16 shop::pick",
            "61:27 shop::<Cart as From<u8>>::from",
            "61:35 shop::Cart::audit",
            "62:10 shop::<Cart as Priced>::price",
        ],
    );
}

#[test]
fn each_expansion_has_sites_in_the_macro_body_and_a_constructor_is_no_call() {
    check(
        "shop::twice",
        &[
            "42:16 shop::<Cart as Priced>::price (shop::price_of)",
            "42:16 shop::<Coupon as Priced>::price (shop::price_of)",
        ],
    );
}

#[test]
fn generated_code_is_placed_where_it_is_asked_for() {
    check("shop::Cart::audit", &["11:24 shop::log (weave::Audit)", "11:24 shop::log (weave::Audit)"]);
    check("shop::rates::standard", &["4:5 shop::note (std::include)"]);
    check(
        "shop::generated",
        &["55:10 shop::<Cart as Clone>::clone", "55:18 shop::Cart::audit", "55:35 shop::rates::standard"],
    );
}

#[test]
fn external_items_go_by_their_shortest_public_paths_and_columns_count_characters() {
    check(
        "shop::external",
        &[
            "89:5 a value",
            "90:36 outside::time::Clock::now",
            "91:38 slice::iter",
            "91:45 std::iter::Iterator::copied",
            "91:54 std::iter::Iterator::map",
            "91:63 str::len",
            "91:68 std::iter::Iterator::collect",
            "92:16 std::cmp::max",
            "92:28 std::vec::Vec::len",
            "92:37 std::string::ToString::to_string",
            "92:49 std::string::String::len",
        ],
    );
}

#[test]
fn every_feature_is_on_and_other_platforms_are_off() {
    check("shop::gift", &["111:5 shop::log"]);
    check("shop::twins", &["104:5 shop::platform"]);
    check("shop::platform", &[]);
}

#[test]
fn a_file_is_read_for_each_target_that_has_it() {
    check("first::common::set_up", &["2:11 shop::log"]);
    check("second::common::set_up", &["2:11 shop::log"]);
}

#[test]
fn the_facts_fit_the_schema_and_leave_out_the_inner_workings_of_macros() {
    assert_eq!(FACTS.violations(), Vec::<String>::new());
    assert!(!FACTS.nodes_of(Label::ITEM).any(|item| item.str("name") == "ignore"));
}

#[test]
fn another_folder_gives_the_same_bytes_and_is_not_written_to() {
    let sample = Sample::new();
    assert_eq!(sample.run(), *OUTPUT);
    let entries = std::fs::read_dir(sample.0.path().join("workspace")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["Cargo.toml", "outside", "shop", "weave"]);
}
