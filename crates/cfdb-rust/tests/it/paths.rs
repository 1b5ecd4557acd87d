use cfdb_core::Layer;
use cfdb_core::paths::Lookup;

use crate::support::{Workspace, extract};

#[test]
fn a_scope_is_open_only_where_unseen_code_may_add_to_it() {
    let workspace = Workspace::new(
        r#"//- Cargo.toml
[package]
name = "app"
edition = "2024"
[dependencies]
dep = { path = "../dep" }
//- dep: mac
#[cfg(feature = "x")] pub use optional::Extra;
#[cfg_attr(feature = "x", derive(optional::Archive))] pub struct Clock;
impl Clock { pub fn now() {} }
impl Iterator for Clock { type Item = u8; fn next(&mut self) -> Option<u8> { None } }
#[derive(mac::Builder)] pub struct Built;
pub mod made { mac::items!(); }
//- mac:
#[proc_macro_derive(Builder)] pub fn builder() {}
#[proc_macro] pub fn items() {}
"#,
    );
    let index =
        extract(&workspace.root, &[Layer::Base], &["dep", "mac", "str", "slice", "u32"], None).unwrap().paths;
    let answer = |path: &str| match index.crates[path.split("::").next().unwrap()].lookup(path) {
        Lookup::Found(entries) => entries[0].qname.clone(),
        Lookup::Missing { nearest } => format!("not, but {}", nearest.unwrap_or_default()),
        Lookup::Unknown => "unknown".to_owned(),
    };
    let cases = [
        ("str::len", "str::len"),
        ("str::splitt", "not, but str::split"),
        ("slice::sort_unstable", "slice::sort_unstable"),
        ("u32::wraping_add", "not, but u32::wrapping_add"),
        ("dep::Clock::nwo", "not, but dep::Clock::now"),
        ("dep::Clock::zip", "std::iter::Iterator::zip"),
        ("dep::Clokc", "not, but dep::Clock"),
        ("dep::Extra::new", "unknown"),
        ("dep::Built::builder", "unknown"),
        ("dep::made::Anything", "unknown"),
        ("mac::Builder", "mac::Builder"),
    ];
    assert_eq!(cases.map(|(path, _)| answer(path)), cases.map(|(_, expected)| expected));
}
