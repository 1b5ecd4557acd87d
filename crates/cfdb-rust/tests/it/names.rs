use cfdb_core::Layer;
use cfdb_core::paths::Lookup;

use crate::support::{Workspace, check_calls, extract, item};

#[test]
fn scopes_imports_and_shadowing() {
    check_calls(
        r#"
mod a { pub use super::b::*; pub fn one() {} pub(crate) fn drop(_: u8) {} fn private() {} }
mod b { pub use super::a::*; pub fn two() {} pub mod deep { pub fn three() { super::super::top() } } } // calls app::top
use a::{self as first, deep::{self, three as drei}, *};
use std::f64;
fn top() {}
fn private() {}
fn main(top: fn()) {
    two(); first::one(); // calls app::b::two, app::a::one
    deep::three(); drei(); // calls app::b::deep::three
    drop(1); // calls app::a::drop
    private(); // calls app::private
    top(); // calls *
    self::top(); // calls app::top
    { fn one() {} one(); } // calls app::main::one
    let two = || (); two(); // calls *
    f64::max(1.0, f64::consts::PI); // calls f64::max
    core::mem::swap(&mut 1, &mut 2); // calls std::mem::swap
    std::arch::x86_64::_rdtsc(); // calls std::arch::x86_64::_rdtsc
    nowhere::call(); // calls ?
    Some(Wrapper(1)); // calls
}
struct Wrapper(u8);
mod lost { use generated::String; fn f() { String::new(); } } // calls ?
"#,
    );
}

#[test]
fn every_cfg_alternative_is_a_callee() {
    check_calls(
        r#"
#[cfg(unix)] mod unix { pub fn open() {} }
#[cfg(windows)] mod windows { pub fn open() {} }
#[cfg(unix)] use unix as os;
#[cfg(windows)] use windows as os;
mod fake { pub struct Instant; impl Instant { pub fn now() {} } }
#[cfg(test)] use fake::Instant;
#[cfg(not(test))] use std::time::Instant;
fn any() { os::open() } // calls app::unix::open, app::windows::open
#[cfg(windows)] fn one() { os::open() } // calls app::windows::open
fn time() { Instant::now(); } // calls std::time::Instant::now, app::fake::Instant::now
"#,
    );
}

#[test]
fn a_dependencys_item_goes_by_its_shortest_public_path() {
    let facts = check_calls(
        r#"
use std::collections::hash_map::HashMap;
fn f() {
    facade::Clock::now(); // calls base::time::Clock::now
    base::__private::Clock::now(); // calls base::time::Clock::now
    base::long::way::tick(); // calls base::tick
    HashMap::<u8, u8>::new().is_empty(); // calls std::collections::HashMap::new, std::collections::HashMap::is_empty
    "".len(); [1].iter(); // calls str::len, slice::iter
    println!(); // calls std::println!
}
//- base:
mod inner { pub struct Clock; impl Clock { pub fn now() {} } }
pub mod time { pub use crate::inner::*; }
#[doc(hidden)] pub mod __private { pub use crate::inner::Clock; }
pub mod long { pub mod way { pub fn tick() {} } }
pub use long::way::tick;
//- facade: base
pub use base::time::Clock;
"#,
    );
    assert_eq!(
        item(&facts, "base::time::Clock::now").list("paths"),
        ["base::inner::Clock::now", "facade::Clock::now"]
    );
}

#[test]
fn edition_2015() {
    check_calls(
        r#"
#[macro_use] extern crate dep;
mod a { pub fn async() {} pub fn dyn() -> Result<u8, ()> { Ok(1) } }
mod b {
    use a::async;
    trait Shape { fn area(&self, u8) -> u8; }
    fn f(_: &Fn(u8), _: Box<FnMut() -> u8>, shape: &Shape, boxed: Box<Shape + Send>) -> Result<u8, ()> {
        async(); // calls app::a::async
        try!(::a::dyn()).pow(2); // calls app::a::dyn, u8::pow
        shape.area(1); boxed.area(2); // calls app::b::Shape::area
        twice!(::dep::f()) // calls dep::f, dep::twice!
    }
}
//- Cargo.toml
[package]
name = "app"
[dependencies]
dep = { path = "../dep" }
//- dep:
pub fn f() {}
#[macro_export] macro_rules! twice { ($e:expr) => {{ $e; $e }} }
"#,
    );
}

#[test]
fn the_path_index_tells_a_typo_from_an_unused_item() {
    let workspace = Workspace::new(
        "//- dep:\npub mod a { pub struct Clock; impl Clock { pub fn now() {} } }\npub use a::Clock;",
    );
    let index = extract(&workspace.root, &[Layer::Base], &["dep", "std"], None).unwrap().paths;
    let lookup = |path: &str| match index.crates[path.split("::").next().unwrap()].lookup(path) {
        Lookup::Found(entries) => entries[0].qname.clone(),
        other => format!("{other:?}"),
    };
    assert_eq!(lookup("dep::a::Clock::now"), "dep::Clock::now");
    assert_eq!(lookup("dep::Clock::nwo"), r#"Missing { nearest: Some("dep::Clock::now") }"#);
    assert_eq!(lookup("std::time::SystemTime::now"), "std::time::SystemTime::now");
    assert_eq!(
        lookup("std::option::Option::unwarp"),
        r#"Missing { nearest: Some("std::option::Option::unwrap") }"#
    );
    assert_eq!(
        lookup("std::time::SystemTme::now"),
        r#"Missing { nearest: Some("std::time::SystemTime::now") }"#
    );
    assert_eq!(lookup("std::env::vra"), r#"Missing { nearest: Some("std::env::var") }"#);
    assert_eq!(lookup("std::string::String::clone"), "std::clone::Clone::clone");
    assert_eq!(lookup("std::string::String::to_string"), "std::string::ToString::to_string");
    assert!(index.roots.contains("app"));
}

#[test]
fn a_crate_does_not_hide_a_function_of_its_name() {
    check_calls(
        r#"fn f() { dep::index(); dep::index::build() } // calls dep::index, index::build
//- dep: index
pub use ::index;
pub fn index() {}
//- index:
pub fn build() {}"#,
    );
}
