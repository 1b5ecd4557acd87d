use cfdb_core::{EdgeLabel, Label};

use crate::support::{Workspace, check_calls, check_calls_and_gaps, edges, gaps, item, rows};

#[test]
fn broken_code_is_a_gap_with_its_lines_and_names() {
    let workspace = Workspace::new(
        r#"use std::fs::remove_file as tidy;
macro_rules! stamp { () => { now() } }
mod inner {
    fn body() {
        let = tidy(); stamp!();
    }
}
fn head(
    x: &) { wipe() }
mod torn;
mod wide;
//- src/torn.rs
fn f() {
    erase("#,
    );
    workspace.write("src/wide.rs", b"\xff\xfeg\0o\0(\0)\0");
    let facts = workspace.facts();
    let expected = [
        "parse_error src/lib.rs:4-6 let now remove_file stamp tidy",
        "parse_error src/lib.rs:8-9 fn head wipe x",
        "parse_error src/torn.rs:1-2 erase f fn",
        "unreadable_file src/wide.rs:1-1 go",
    ];
    assert_eq!(gaps(&facts), expected);
    let modules = ["app | rust", "app::inner | rust", "app::torn | rust", "app::wide | rust"];
    assert_eq!(rows(&facts, Label::GAP, &["module_qpath", "language"]), modules);
}

#[test]
fn the_words_of_a_macro_call_that_are_no_facts_are_a_gap() {
    let facts = Workspace::new(
        r#"use std::fs::remove_file as tidy; struct Known; fn known() {}
gone::items! {
    route tidy => known(), Known
}
fn f(local: u8, _: gone::ty!(in a_type)) {
    gone::view! { <p on={local} => .render() };
    let gone::pat!(@ a_pattern) = local;
    gone::log!(key = local); stringify!(quoted);
}
macro_rules! unused { ($x:expr) => { struct Made(a_field); $x } }
#[gone::wrap(a_setting)] mod wrapped {}"#,
    )
    .facts();
    let expected = [
        "unexpanded_macro src/lib.rs:10-10 Made a_field",
        "unexpanded_macro src/lib.rs:11-11 a_setting gone wrap",
        "unexpanded_macro src/lib.rs:2-4 remove_file route tidy",
        "unexpanded_macro src/lib.rs:5-5 a_type",
        "unexpanded_macro src/lib.rs:6-6 on p render",
        "unexpanded_macro src/lib.rs:7-7 a_pattern",
    ];
    assert_eq!(gaps(&facts), expected);
    assert!(facts.nodes_of(Label::GAP).all(|gap| !gap.flag("is_blocking")));
}

#[test]
fn input_that_one_twin_of_a_macro_drops_is_not_lost() {
    check_calls_and_gaps(
        r#"fn now() {}
#[cfg(unix)] macro_rules! on_windows { ($($t:tt)*) => {} }
#[cfg(windows)] macro_rules! on_windows { ($($t:tt)*) => { $($t)* } }
fn f() { on_windows!(now()); } // calls app::now
on_windows! { fn g() { now() } }
std::arch::global_asm!("call {}", sym now);
#[bind] extern "C" {}"#,
        &[
            "unexpanded_macro src/lib.rs:5-5 g now",
            "unexpanded_macro src/lib.rs:6-6 now sym",
            "unexpanded_macro src/lib.rs:7-7 bind",
        ],
    );
}

#[test]
fn a_file_that_no_target_reaches_is_a_gap() {
    let facts = Workspace::new(
        "//- src/orphan.rs\nfn lost() {\n}\n//- tests/ui/fails.rs\nwrong()\n//- fuzz/Cargo.toml\n[workspace]\n//- fuzz/run.rs\nfuzz()",
    )
    .facts();
    let expected = [
        "skipped_file fuzz/run.rs:1-1 fuzz",
        "skipped_file src/orphan.rs:1-2 fn lost",
        "skipped_file tests/ui/fails.rs:1-1 wrong",
    ];
    assert_eq!(gaps(&facts), expected);
    let expected = [" | false | false", "app | false | false", "app | true | false"];
    assert_eq!(rows(&facts, Label::GAP, &["crate", "is_test", "is_blocking"]), expected);
}

#[test]
fn pasted_names_are_put_together() {
    let facts = check_calls(
        r#"
fn wipe_hard_disk2() {}
macro_rules! forward { ($what:ident) => { paste::paste! {
    fn [<do_ $what:lower>]() { [<wipe_ $what:snake 2>]() } // calls app::wipe_hard_disk2
    struct [<"a_" $what:camel>];
} } }
forward!(HardDisk);
fn f() { paste::paste!([<do_ hard disk>]()) } // calls app::do_harddisk
"#,
    );
    item(&facts, "app::a_HardDisk");
}

#[test]
fn a_macro_holds_the_calls_of_item_macros_in_its_rules() {
    let facts = Workspace::new(
        "macro_rules! inner { () => {} }\nmacro_rules! outer { () => { inner!(); } }\nouter!(); outer!();",
    )
    .facts();
    assert!(edges(&facts, EdgeLabel::CALLS).contains(&"app::outer -> app::inner".to_owned()));
}
