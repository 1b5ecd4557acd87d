use cfdb_core::{EdgeLabel as E, Label};

use crate::support::{Workspace, check_marked, edges, item, rows, targets};

/// Each unbound use on a line is listed after `// unbound`, as its label, its name, why, and what it seeks.
#[track_caller]
fn check_unbound(fixture: &str) {
    check_marked(fixture, "unbound", |facts, node| {
        let (label, name, edge) = match node.label {
            Label::CALL_SITE if node.str("kind") == "implicit" => return Vec::new(),
            Label::CALL_SITE => (node.str("kind"), node.str("callee_name"), E::CALLS),
            Label::REFERENCE => (node.str("kind"), node.str("name"), E::REFERS_TO),
            Label::IMPORT => ("import", node.str("name"), E::REFERS_TO),
            _ => return Vec::new(),
        };
        let why = node.str("unbound");
        assert!(matches!(why, "" | "supposed") || targets(facts, node, edge).is_empty());
        let text = format!("{label} {name} {why} {}", node.str("sought"));
        Vec::from_iter((!why.is_empty()).then(|| text.trim_end().to_owned()))
    });
}

#[test]
fn members_of_what_is_unknown() {
    check_unbound(
        r#"
struct Known { run: fn() }
fn f(x: gone::X, known: Known, local: fn()) { // unbound type X name gone::X
    x.wipe(); // unbound method wipe member
    x.secret = x.0; // unbound write secret member; read 0 member
    (x.hook)(); // unbound call hook member; read hook member
    (known.run)(); local(); // unbound
    let gone::Pair { left, .. } = x; // unbound type Pair name gone::Pair; read left member
}
fn g<T: gone::Source>(_: T::Item) {} // unbound type Source name gone::Source; type Item member
fn h<T: Iterator<Item = u8>>(_: T::Item, _: <T as Iterator>::Item) {} // unbound
"#,
    );
}

#[test]
fn paths_that_lead_nowhere_seek_their_source() {
    check_unbound(
        r#"
use gone::{Utc as Clock, erase as tidy}; // unbound import Utc name gone::Utc; import erase name gone::erase
mod facade { pub use gone::Level as Rank; }
extern crate absent as other; // unbound import absent name
fn f() {
    Clock::now(); // unbound call now name gone::Utc::now; type Clock name gone::Utc
    tidy(); // unbound call tidy name gone::erase
    let _ = tidy; // unbound fn_ptr tidy name gone::erase; read tidy name gone::erase
    let _ = other::MAX; // unbound read MAX name absent::MAX
    gone::Wrap(1); // unbound call Wrap name gone::Wrap; read Wrap name gone::Wrap
    gone::log!(); // unbound macro log name gone::log
    match 1 {
        facade::Rank::Low => {} // unbound type Rank name gone::Level; read Low name gone::Level::Low
        gone::High(_) | TOP => {} // unbound read High name gone::High; read TOP name
    }
    String::nwe(); // unbound call nwe name std::string::String::nwe
    std::arch::x86_64::_rdtsc(); // unbound call _rdtsc supposed
}
"#,
    );
}

#[test]
fn what_a_macro_or_a_build_declares() {
    check_unbound(
        r#"
pub mod schema { gone::table!(users); }
pub mod api { include!(concat!(env!("OUT_DIR"), "/api.rs")); }
fn f() {
    crate::schema::users::TABLE; // unbound read TABLE name app::schema::users::TABLE
    use schema::users::dsl::*; // unbound import * name app::schema::users::dsl::*
    email(); // unbound call email name app::schema::users::dsl::email
}
mod web {
    use crate::api::*; // unbound
    fn g(_: Reply) {} // unbound type Reply name app::api::Reply
}
"#,
    );
}

#[test]
fn a_dependency_has_the_variants_that_are_used() {
    let facts = Workspace::new(
        r#"use dep::Mode::Lax as Loose;
fn f(mode: dep::Mode) { match mode { Loose | dep::Mode::Custom { .. } => {} } std::sync::atomic::Ordering::Relaxed; }
//- dep:
pub enum Mode { Strict, Lax, Custom {} }"#,
    )
    .facts();
    let expected = [
        "dep::Mode -> dep::Mode::Custom",
        "dep::Mode -> dep::Mode::Lax",
        "std::sync::atomic::Ordering -> std::sync::atomic::Ordering::Relaxed",
    ];
    assert_eq!(edges(&facts, E::HAS_VARIANT), expected);
    assert!(facts.nodes_of(Label::VARIANT).all(|variant| variant.flag("is_extern")));
    let found = edges(&facts, E::REFERS_TO);
    for edge in [
        "Lax -> dep::Mode::Lax",
        "Loose -> dep::Mode::Lax",
        "Loose -> dep::Mode",
        "Custom -> dep::Mode::Custom",
    ] {
        assert!(found.contains(&edge.to_owned()), "{edge}");
    }
}

#[test]
fn a_count_of_arguments_is_open_where_a_cfg_could_make_it_fit() {
    let facts = Workspace::new(
        r#"fn one(_: u8) {}
fn some(_: u8, #[cfg(windows)] _: u8) {}
fn f() {
    one(#[cfg(unix)] 1, #[cfg(not(unix))] 2);
    some(1);
    one(1, 2, #[cfg(unix)] 3);
    some();
    one(1);
}"#,
    )
    .facts();
    let expected = ["4 | true", "5 | true", "6 | false", "7 | false", "8 | false"];
    assert_eq!(rows(&facts, Label::CALL_SITE, &["line", "has_spread"]), expected);
}

#[test]
fn an_item_lists_the_names_that_are_its_own() {
    let facts = Workspace::new(
        "macro_rules! pick { (fast $e:expr) => { $e } }
fn f<'a, T>(list: &'a [T]) { 'outer: for entry in list { let _ = |seen| pick!(fast seen); } fn inner(deep: u8) {} }",
    )
    .facts();
    assert_eq!(item(&facts, "app::f").list("locals"), ["T", "a", "entry", "fast", "list", "outer", "seen"]);
}
