//! The macros and derives of libraries that cfdb knows.

use cfdb_core::paths::Lookup;
use cfdb_core::{EdgeLabel, Label, Layer};

use crate::support::{Workspace, check_calls, check_calls_in, extract, item, targets};

#[test]
fn select_and_join_bind_their_names() {
    check_calls(
        r#"
struct A; impl A { fn go(&self) -> bool { true } }
struct B; impl B { fn go(&self) {} }
async fn a() -> Option<A> { None }
async fn b<X, Y>() -> Result<B, A> { Ok(B) }
async fn f(job: B, on: A) {
    let chosen = tokio::select! {
        biased;
        Some(job) = a(), if on.go() => { // calls app::a, app::A::go
            job.go(); // calls app::A::go
            B
        }
        got = b::<u8, u8>() => got.ok().unwrap(),
        else => { job.go(); B } // calls app::B::go
    };
    chosen.go(); // calls app::B::go
    let (Some(first), _) = tokio::join!(a(), b::<u8, u8>()) else { return };
    first.go(); // calls app::A::go
    match tokio::try_join!(b::<u8, u8>(), b::<u8, u8>(),) {
        Ok((_, second)) => second.go(), // calls app::B::go
        Err(error) => drop(error.go()), // calls std::mem::drop, app::A::go
    }
}
//- tokio:
#[macro_export] macro_rules! select { ($($t:tt)*) => {} }
#[macro_export] macro_rules! join { ($($t:tt)*) => {} }
#[macro_export] macro_rules! try_join { ($($t:tt)*) => {} }
"#,
    );
}

#[test]
fn derives_write_builders_and_deref() {
    let facts = check_calls(
        r#"
struct A; impl A { fn go(&self) {} }
#[derive(derive_more::Deref)] struct State(std::sync::Arc<A>);
#[derive(bon::Builder)]
struct New<'a, T> { #[builder(start_fn)] id: u8, r#type: Option<&'a str>, #[builder(name = "size")] bytes: T, #[builder(skip)] a: A }
impl<T> New<'_, T> { fn save(&self) {} }
#[derive(typed_builder::TypedBuilder)]
#[builder(builder_type(name = Maker))]
struct Plain { a: A }
fn f(state: State) {
    state.go(); // calls app::A::go
    let new = New::builder(1).maybe_type(None).size(1); // calls app::New::builder, app::NewBuilder::maybe_type, app::NewBuilder::size
    new.build().save(); // calls app::NewBuilder::build, app::New::save
    Plain::builder().a(A).build().a.go(); // calls app::Plain::builder, app::Maker::a, app::Maker::build, app::A::go
}
//- derive_more:

//- bon:

//- typed_builder:

"#,
    );
    assert_eq!(item(&facts, "app::New::builder").int("param_count"), 1);
    assert_eq!(item(&facts, "app::NewBuilder").str("expanded_from"), "Builder");
}

#[test]
fn utoipa_has_markers_that_are_no_calls() {
    check_calls(
        r#"
struct Body; fn sample() -> u8 { 0 }
#[utoipa::path(request_body = inline(Body), extensions(("x" = json!(sample()))), example = json!(null))] // calls app::sample
fn f(mut all: std::collections::HashMap<(u8, u8), u8>) {
    all.entry((1, 2)); // calls std::collections::HashMap::entry
}
//- utoipa:

"#,
    );
}

#[test]
fn an_import_hides_a_globs_trait_of_its_name() {
    check_calls(
        r#"
mod sync { pub trait Run { fn run(&self) {} } impl Run for u8 {} }
mod other { pub trait Run { fn run(&self) {} } impl Run for u8 {} }
use sync::*;
use other::Run;
fn f() { 1u8.run() } // calls app::other::Run::run
mod tests { use super::*; fn g() { 1u8.run() } } // calls app::other::Run::run
"#,
    );
}

#[test]
fn a_call_dispatches_only_if_its_types_allow_an_impl_of_the_workspace() {
    let facts = Workspace::new(
        "#[derive(Clone, PartialEq)] struct Port; struct Other;
impl TryFrom<&str> for Port { type Error = (); fn try_from(_: &str) -> Result<Self, ()> { Err(()) } }
impl Iterator for Port { type Item = u8; fn next(&mut self) -> Option<u8> { None } }
fn pair(b: &[u8]) { <[u8; 2]>::try_from(b); }
fn text(a: String) -> bool { a.clone() == a }
fn others(all: &[Other]) { all.iter().next(); }
fn ports(all: Vec<Port>) { all.clone(); }
fn generic<T: Clone>(any: T) { any.clone(); }
fn boxed(mut any: Box<dyn Iterator<Item = u8>>) { any.next(); }",
    )
    .facts();
    let nodes = facts.by_id();
    let dispatches = |name: &&str| {
        let caller = item(&facts, &format!("app::{name}")).id;
        let mut calls = facts.edges_of(EdgeLabel::CALLS).filter(|edge| edge.src == caller);
        calls.any(|edge| !targets(&facts, nodes[&edge.dst], EdgeLabel::DISPATCHES_TO).is_empty())
    };
    let all = ["pair", "text", "others", "ports", "generic", "boxed"];
    assert_eq!(Vec::from_iter(all.into_iter().filter(dispatches)), ["ports", "generic", "boxed"]);
    assert_eq!(
        targets(&facts, item(&facts, "app::pair"), EdgeLabel::CALLS),
        ["std::convert::TryFrom::try_from"]
    );
}

#[test]
#[ignore = "downloads Diesel"]
fn diesel() {
    let workspace = Workspace::new(
        r#"
use diesel::prelude::*;
use diesel::sql_types::Text;
use diesel_async::{AsyncConnection, AsyncPgConnection, RunQueryDsl};
diesel::table! {
    /// People.
    users (id) { id -> Int4, #[max_length = 9] name -> Nullable<Text>, }
}
diesel::table! { use diesel::sql_types::*; blog.posts { id -> Int4, user_id -> Int4, #[sql_name = "type"] kind -> Text } }
diesel::joinable!(posts -> users (user_id));
diesel::define_sql_function!(fn lower(x: Text) -> Text);
#[derive(HasQuery, Identifiable)]
struct User { id: i32 }
impl User { fn go(&self) {} }
async fn f(c: &mut AsyncPgConnection) -> QueryResult<()> {
    let named = users::name.like("a").and(users::id.eq(1)); // calls diesel::TextExpressionMethods::like, diesel::BoolExpressionMethods::and, diesel::ExpressionMethods::eq
    let query = users::table.inner_join(posts::table).filter(named); // calls diesel::QueryDsl::inner_join, diesel::QueryDsl::filter
    let mut query = query.select(User::as_select()).into_boxed(); // calls diesel::QueryDsl::select, diesel::SelectableHelper::as_select, diesel::QueryDsl::into_boxed
    query = query.order(lower(posts::kind).desc()); // calls diesel::QueryDsl::order, app::lower, diesel::ExpressionMethods::desc
    query.load(c).await?[0].go(); // calls diesel_async::RunQueryDsl::load, app::User::go
    let found = User::query().find(1).first(c); // calls diesel::HasQuery::query, diesel::QueryDsl::find, diesel_async::RunQueryDsl::first
    found.await?.go(); // calls app::User::go
    let insert = diesel::insert_into(users::table).values(users::id.eq(1)).on_conflict(users::id).do_nothing();
    let user = insert.returning(User::as_returning()).get_result(c).await?;
    user.go(); // calls app::User::go
    let update = { use crate::posts::dsl::*; diesel::update(posts).filter(id.eq(1)).set(kind.eq("")) };
    update.execute(c).await?.pow(2); // calls diesel_async::RunQueryDsl::execute, usize::pow
    let user = c.transaction(async |c| User::query().first(c).await).await?;
    user.go(); // calls app::User::go
    Ok(())
}
//- Cargo.toml
[package]
name = "app"
edition = "2024"
[dependencies]
diesel = { version = "=2.3.12", features = ["postgres_backend"] }
diesel-async = { version = "=0.9.2", features = ["postgres"] }
"#,
    );
    let fetched =
        std::process::Command::new("cargo").arg("fetch").current_dir(&workspace.root).output().unwrap();
    assert!(fetched.status.success(), "{}", String::from_utf8_lossy(&fetched.stderr));
    let facts = extract(&workspace.root, &Layer::EXTRACTED, &[], None).unwrap().facts;
    check_calls_in(&workspace, &facts);
    let unbound =
        facts.nodes.iter().filter(|node| !node.str("unbound").is_empty() || node.label == Label::GAP);
    assert_eq!(Vec::from_iter(unbound.map(|node| (node.label, node.int("line"), node.int("col")))), []);
    let column = item(&facts, "app::posts::columns::kind");
    assert_eq!((column.str("kind"), column.int("line")), ("Struct", 8));
}

#[test]
fn a_crate_with_a_module_for_each_of_many_features_is_read_as_far_as_it_is_enabled() {
    let workspace = Workspace::new(
        r#"
fn f() {
    bindings::on::open(); // calls bindings::on::open
}
//- Cargo.toml
[package]
name = "app"
edition = "2024"
[dependencies]
bindings = "1"
[features]
optional = ["bindings/on"]
//- .cargo/config.toml
[source.crates-io]
replace-with = "vendored"
[source.vendored]
directory = "vendor"
//- vendor/bindings/.cargo-checksum.json
{"files": {}}
//- vendor/bindings/src/lib.rs
#[cfg(feature = "on")] pub mod on { pub fn open() {} }
#[cfg(feature = "off")] pub mod off { pub fn open() {} }
"#,
    );
    for (others, is_off_read) in [(0, true), (100, false)] {
        let features: String = (0..others).map(|at| format!("f{at} = []\n")).collect();
        let head = "[package]\nname = 'bindings'\nversion = '1.0.0'\n[features]\non = []\noff = []\n";
        workspace.write("vendor/bindings/Cargo.toml", format!("{head}{features}"));
        let extraction = extract(&workspace.root, &[], &["bindings"], None).unwrap();
        check_calls_in(&workspace, &extraction.facts);
        match extraction.paths.crates["bindings"].lookup("bindings::off::open") {
            Lookup::Found(_) => assert!(is_off_read),
            other => assert!(!is_off_read && other == Lookup::Unknown, "{other:?}"),
        }
    }
}
