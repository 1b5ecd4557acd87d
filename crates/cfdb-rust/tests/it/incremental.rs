//! Facts from a cache equal fresh ones, and an edit binds only the files that it can matter to.

use std::collections::BTreeSet;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::extract::Request;
use cfdb_core::shard::ShardStore;
use cfdb_core::{Layer, Sources};
use cfdb_extract::conformance::Edit::{self, Delete, Replace, Write};
use cfdb_extract::conformance::{Sample, Suite};

use crate::support::source_files;

const SAMPLE: &str = r#"//- Cargo.toml
[package]
name = "app"
edition = "2024"
[dependencies]
kit = { path = "kit" }
dep = { path = "../dep" }
axum = { path = "../axum" }
[workspace]
members = ["kit"]
//- Cargo.lock
version = 4
[[package]]
name = "app"
version = "0.0.0"
dependencies = ["axum", "dep", "kit"]
[[package]]
name = "axum"
version = "0.0.0"
[[package]]
name = "dep"
version = "0.0.0"
[[package]]
name = "kit"
version = "0.0.0"
//- src/main.rs
#[macro_use] mod helpers;
mod cart;
mod routes;
mod start;
use kit::Priced;
use start::main;
//- src/start.rs
use axum::Router;
pub fn main() { Router::new().nest(crate::routes::PREFIX, crate::routes::router()); }
//- src/routes.rs
use axum::{Router, routing::get};
pub const PREFIX: &str = "/api";
pub fn router() -> Router {
    async fn health() {}
    Router::new().route("/cart", get(crate::cart::show)).route("/health", get(health))
}
//- src/helpers.rs
macro_rules! log { () => { kit::clock::now() }; ($e:expr) => { kit::clock::later($e, 1) }; }
kit::make!(generated);
//- src/cart.rs
use super::*;
use kit::prelude::*;
pub async fn show(id: u32) -> String {
    // TODO: add the tax
    let money = kit::open().total;
    let _ = (money.price(), money.double().cents, money.half(), log!(), absent(), dep::helper(), Kind::Big);
    let sum = money.clone() + Money::from(id);
    let _ = (helpers::generated(), include!("part.rs"), kit::pair().0.double());
    format!("{sum}")
}
#[test] fn shows() { show(1); }
//- src/part.rs
kit::clock::now()
//- kit/Cargo.toml
[package]
name = "kit"
edition = "2024"
//- kit/src/lib.rs
pub mod clock;
mod impls;
mod macros;
mod money;
pub mod prelude { pub use crate::money::*; }
pub use money::Priced;
use money::{Amount, Money};
pub struct Till { pub total: Amount }
pub fn open() -> Till { todo!() }
pub fn pair() -> twice!(Money) { todo!() }
//- kit/src/clock.rs
//! Time.
pub fn now() -> u64 { 0 }
pub fn later(by: u64, times: u64) -> u64 { now() + by * times }
//- kit/src/money.rs
#[derive(Clone)]
pub struct Money { pub cents: u64 }
pub struct Points;
pub type Amount = Money;
pub enum Kind { Big, Small }
pub trait Priced { fn price(&self) -> u64; }
//- kit/src/impls.rs
use crate::money::{Money, Points, Priced};
type Target = Money;
impl Money { pub fn double(&self) -> Money { self.clone() } }
impl Priced for Target { fn price(&self) -> u64 { 1 } }
impl From<u32> for Money { fn from(_: u32) -> Self { todo!() } }
impl std::ops::Add for Money { type Output = Money; fn add(self, _: Self) -> Money { self } }
impl std::fmt::Display for Money { fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result { Ok(()) } }
//- kit/src/macros.rs
#[macro_export] macro_rules! twice { ($t:ty) => { ($t, $t) } }
#[macro_export] macro_rules! make { ($name:ident) => { $crate::inner!($name); } }
#[macro_export] macro_rules! inner { ($name:ident) => { pub fn $name() -> u64 { $crate::clock::now() } } }
//- ../dep/Cargo.toml
[package]
name = "dep"
edition = "2024"
//- ../dep/src/lib.rs
pub fn helper() {}
//- ../axum/Cargo.toml
[package]
name = "axum"
edition = "2024"
"#;

const EDITS: &[Edit<'static>] = &[
    // Bodies, and the files that they include.
    Replace("kit/src/clock.rs", "{ 0 }", "{ later(1, 2) }"),
    Replace("src/part.rs", "now", "later"),
    Replace("src/start.rs", "pub fn main", "\n\npub fn main"),
    Replace("src/routes.rs", "/api", "/v2"),
    // Functions.
    Replace("kit/src/money.rs", "pub struct Points;", "pub struct Points; pub fn absent() {}"),
    Replace("kit/src/clock.rs", "fn now", "fn today"),
    Replace("kit/src/clock.rs", "by: u64", "step: u64"),
    Replace("kit/src/clock.rs", "pub fn now", "#[cfg(unix)] pub fn now"),
    Replace("src/cart.rs", "id: u32", "id: u8, more: u8"),
    Replace("../dep/src/lib.rs", "pub fn helper() {}", "pub fn first() {} #[deprecated] pub fn helper() {}"),
    // Types, fields and variants.
    Replace("kit/src/money.rs", "Amount = Money", "Amount = Points"),
    Replace("kit/src/money.rs", "pub cents", "cents"),
    Replace("kit/src/money.rs", "Big, ", ""),
    Replace("kit/src/lib.rs", "twice!(Money)", "twice!(u8)"),
    // Impls and traits.
    Replace("kit/src/impls.rs", "type Target", "impl Money { pub fn half(&self) {} } type Target"),
    Replace("kit/src/impls.rs", "Target = Money", "Target = Points"),
    Replace("kit/src/impls.rs", "From<u32>", "From<Points>"),
    Replace("kit/src/impls.rs", "Output = Money", "Output = Points"),
    Replace("kit/src/money.rs", "#[derive(Clone)]", ""),
    Replace("kit/src/money.rs", "fn price(", "fn half(&self) {} fn price("),
    // Imports and globs.
    Replace("src/main.rs", "use kit::Priced;", "use kit::clock::now as absent;"),
    Replace("kit/src/lib.rs", "use money::{Amount, Money};", "use money::{Money, Points as Amount};"),
    Replace("kit/src/lib.rs", "pub use crate::money::*;", "pub use crate::clock::*;"),
    // Macros.
    Replace("src/cart.rs", "log!()", "log!(2)"),
    Replace("src/helpers.rs", "macro_rules! log", "\nmacro_rules! log"),
    Replace("src/main.rs", "#[macro_use] ", ""),
    Replace(
        "kit/src/macros.rs",
        "#[macro_export] macro_rules! inner",
        "\n#[macro_export] macro_rules! inner",
    ),
    Replace("src/helpers.rs", "kit::make!(generated);", ""),
    // Modules and visibility.
    Replace("kit/src/lib.rs", "mod money;", "pub mod money;"),
    Replace("kit/src/clock.rs", "//! Time.", "#![deprecated]"),
    Replace("kit/src/clock.rs", "pub fn now", "fn now"),
    Delete("kit/src/impls.rs"),
    Write("kit/src/money.rs", "pub struct Money {"),
    Delete("../dep/Cargo.toml"),
];

fn suite() -> Suite {
    let mut sample = Sample::parse(SAMPLE);
    let axum = include_str!("../../../../fixtures/frameworks/axum.rs");
    sample.files.insert("../axum/src/lib.rs".to_owned(), axum.to_owned());
    Suite { extract: cfdb_rust::extract_shards, sample }
}

/// A workspace whose crate `kit` re-exports so many modules that their names are indexed.
fn suite_with_a_large_prelude() -> Suite {
    let mut suite = suite();
    let modules = (0..40)
        .map(|n| format!("pub mod m{n} {{ use crate::prelude::*; pub fn f{n}() {{ f0(); absent(); }} }}\n"));
    let globs: String = (0..40).map(|n| format!("pub use crate::many::m{n}::*; ")).collect();
    let root = suite.sample.files.get_mut("kit/src/lib.rs").unwrap();
    *root = root.replace("pub mod prelude { ", &format!("mod many; pub mod prelude {{ {globs}"));
    suite.sample.files.insert("kit/src/many.rs".to_owned(), modules.collect());
    suite
}

#[test]
fn the_extractor_conforms() {
    suite().check_fresh();
}

#[test]
fn incremental_equals_fresh() {
    suite().check_incremental(EDITS, 0..2);
}

#[test]
fn incremental_equals_fresh_behind_a_large_prelude() {
    let edits = [
        Replace("kit/src/many.rs", "pub fn f7", "pub fn absent() {} pub fn f7"),
        Replace("kit/src/many.rs", "pub fn f8", "pub use crate::clock::now as absent; pub fn f8"),
        Replace(
            "kit/src/many.rs",
            "pub fn f9",
            "pub trait Half { fn half(&self) {} } impl Half for Money {} pub fn f9",
        ),
        Replace("kit/src/many.rs", "pub fn f5", "pub use gone::*; pub fn f5"),
    ];
    suite_with_a_large_prelude().check_incremental(&edits, 0..0);
}

/// Checkouts of the sample that share one cache.
struct Checkouts {
    folder: Utf8PathBuf,
    _guard: tempfile::TempDir,
}

impl Checkouts {
    fn new(roots: &[&str]) -> Self {
        let guard = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(guard.path()).unwrap().to_owned();
        for root in roots {
            for (path, text) in &suite().sample.files {
                let path = folder.join(root).join(path);
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, text).unwrap();
            }
        }
        Self { folder, _guard: guard }
    }

    fn replace(&self, path: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.folder.join(path)).unwrap();
        assert!(text.contains(old), "{path} lacks `{old}`");
        std::fs::write(self.folder.join(path), text.replacen(old, new, 1)).unwrap();
    }

    /// Extracts every layer, and says how many files were bound for that.
    fn bound_files(&self, root: &str) -> usize {
        let (root, cache, count) = (self.folder.join(root), self.folder.join("cache"), Mutex::new(0));
        let progress = |step: &str| {
            let files = step.strip_prefix("binding Rust calls in ").and_then(|rest| rest.split(' ').next());
            *count.lock().unwrap() += files.map_or(0, |files| files.parse::<usize>().unwrap());
        };
        let request = Request {
            sources: &Sources::new(root.clone(), source_files(&root)),
            layers: &Layer::FROM_SOURCE.into(),
            path_roots: Some(&BTreeSet::new()),
            offline: true,
            shared_cache: Some(&self.folder.join("shared")),
            workspace_cache: Some(&cache),
            progress: &progress,
        };
        cfdb_rust::extract_shards(&request, &ShardStore::new(Some(cache.join("shards")))).unwrap();
        count.into_inner().unwrap()
    }
}

#[test]
fn an_edit_binds_only_the_files_that_looked_up_what_it_changes() {
    let checkouts = Checkouts::new(&["app"]);
    assert_eq!([checkouts.bound_files("app"), checkouts.bound_files("app")], [10, 0]);
    let edits = [
        ("kit/src/clock.rs", "{ 0 }", "{ 1 }", 1),
        ("kit/src/clock.rs", "pub fn now", "pub fn first() {}\npub fn now", 1),
        ("kit/src/clock.rs", "pub fn now", "use std::fs::File;\npub fn now", 1),
        ("kit/src/clock.rs", "pub fn now", "#[derive(Clone)] pub struct Zone;\npub fn now", 1),
        ("kit/src/impls.rs", "pub fn double", "pub fn triple(&self) {}\npub fn double", 1),
        ("kit/src/lib.rs", "pub mod clock;", "\npub mod clock;", 1),
        // The cart has looked for these in vain.
        ("kit/src/impls.rs", "pub fn double", "pub fn half(&self) {}\npub fn double", 2),
        ("kit/src/money.rs", "pub struct Points;", "pub struct Points; pub fn absent() {}", 2),
    ];
    for (path, old, new, count) in edits {
        checkouts.replace(&format!("app/{path}"), old, new);
        assert_eq!(checkouts.bound_files("app"), count, "after `{new}`");
    }
}

#[test]
fn two_trees_take_turns_at_one_cache() {
    let checkouts = Checkouts::new(&["old/app", "new/app"]);
    checkouts.replace("new/app/kit/src/clock.rs", "pub fn now", "pub fn first() {}\npub fn now");
    let turns = ["old/app", "new/app", "old/app", "new/app"];
    assert_eq!(turns.map(|root| checkouts.bound_files(root)), [10, 1, 0, 0]);
}

#[test]
fn files_are_kept_while_a_dependency_is_missing() {
    let checkouts = Checkouts::new(&["app"]);
    checkouts.replace("app/Cargo.toml", "[workspace]", "never-downloaded = \"1\"\n[workspace]");
    assert_eq!(checkouts.bound_files("app"), 10);
    checkouts.replace("app/kit/src/clock.rs", "{ 0 }", "{ 1 }");
    assert_eq!(checkouts.bound_files("app"), 1);
}
