use cfdb_core::{EdgeLabel as E, Label};

use crate::support::{check_calls, check_calls_and_gaps, check_marked, targets};

#[test]
fn the_arguments_of_any_attribute_are_searched() {
    check_calls_and_gaps(
        r#"
fn now() -> u8 { 0 }
fn show(_: u8) {}
struct User; impl User { fn id(&self) {} }
#[trace(skip(user), fields(at = ?now(), user.id = %user.id()), err)] // calls app::now, app::User::id
fn pay(user: User, now: u8) {
    #[timed(now())] let _ = 1; // calls app::now
}
enum Fault {
    #[error("{} {}", show(.0), .0.render())] A(u8), // calls app::show
    #[build(default = "now()", check(with = "User::id"), rename = "now", note = "for now")] B, // calls app::now, app::User::id
    #[check(function = "show", now)] C, // calls
    #[case::empty] #[path_doc(replies((status = 200, body = now())))] D, // calls app::now
}
"#,
        &[
            "unexpanded_macro src/lib.rs:11-11 now",
            "unexpanded_macro src/lib.rs:11-11 show",
            "unexpanded_macro src/lib.rs:9-9 render",
        ],
    );
}

#[test]
fn an_attribute_macro_or_a_derive_is_a_site() {
    check_calls(
        r#"
use mac::{Model, traced as watched};
macro_rules! error { () => {} }
#[mac::traced] fn a() {} // calls mac::traced!
#[cfg_attr(unix, watched(level = 1))] #[inline] #[test] fn b() {} // calls mac::traced!
#[derive(Model, own::Row)] #[error("")] struct S; // calls mac::Model!, own::derive_row!
//- Cargo.toml
[package]
name = "app"
edition = "2024"
[dependencies]
mac = { path = "../mac" }
own = { path = "own" }
[workspace]
//- own/Cargo.toml
[package]
name = "own"
edition = "2024"
[lib]
proc-macro = true
//- own/src/lib.rs
#[proc_macro_derive(Row)] pub fn derive_row() {}
//- mac:
#[proc_macro_attribute] pub fn traced() {}
#[proc_macro_derive(Model)] pub fn model() {}
"#,
    );
}

#[test]
fn a_format_string_refers_to_the_constants_in_it() {
    let fixture = r#"
const WIDTH: usize = 1; const MAX: usize = 1; static limit: usize = 1;
#[error("over {MAX}")] struct Fault; // reads MAX
fn f(x: u8) {
    println!("{x:WIDTH$.MAX$}"); // reads WIDTH; MAX
    println!("{x:0WIDTH$} {limit}"); // reads WIDTH; limit
    println!("{MAX} {{WIDTH}}", MAX = 1); assert_eq!("{MAX}", ""); // reads
}
"#;
    check_marked(fixture, "reads", |facts, node| {
        let is_read = node.label == Label::REFERENCE && node.str("kind") == "read";
        targets(facts, node, E::REFERS_TO)
            .iter()
            .filter(|_| is_read)
            .map(|it| it.replace("app::", ""))
            .collect()
    });
}
