use std::collections::BTreeSet;

use cfdb_core::{Facts, Layer, schema};

use crate::support::{Workspace, extract};

const FIXTURE: &str = r#"use dep::Clock;
mod other;
macro_rules! twice { ($e:expr) => { (other::one(), $e, $e) } }
#[derive(Clone)] pub struct A<T> { x: Vec<(T,)>, y: u8 }
pub fn f(a: A<u8>, b: u8) -> u8 { fn inner() {} inner(); twice!(Clock::now()); f(a.clone(), 1); f(a, b) }
//- src/other.rs
use std::fmt::Write;
pub fn one() -> crate::A<u8> { todo!() }
pub fn two() { one().clone(); }
//- dep:
pub struct Clock; impl Clock { pub fn now() {} }
"#;

#[test]
fn reformatting_changes_only_positions() {
    let without_positions = |mut facts: Facts| {
        for node in &mut facts.nodes {
            let kind = schema::table().node(node.label).unwrap();
            node.props.retain(|name, _| !kind.attribute(name).unwrap().is_positional);
        }
        facts
    };
    let reformatted = FIXTURE
        .replace("b: u8)", "\n  b : u8, // note\n)")
        .replace("y: u8 }", "y: u8,\n}")
        .replace("f(a, b)", "f(\na,b,\n)");
    assert_eq!(
        without_positions(Workspace::new(FIXTURE).facts()),
        without_positions(Workspace::new(&reformatted).facts())
    );
}

#[test]
fn a_layer_is_the_same_whatever_else_is_asked_for() {
    let workspace = Workspace::new(FIXTURE);
    let all = workspace.facts().into_layers().unwrap();
    for layer in [Layer::Base, Layer::References, Layer::Arguments, Layer::Literals] {
        let alone = extract(&workspace.root, &[layer], &[], None).unwrap().facts.into_layers().unwrap();
        for layer in BTreeSet::from([Layer::Base, layer]) {
            assert_eq!(alone[&layer], all[&layer], "{layer:?}");
        }
    }
}

#[test]
fn neither_caches_nor_threads_change_the_facts() {
    let workspace = Workspace::new(FIXTURE);
    let layers = Layer::FROM_SOURCE;
    let cached = || extract(&workspace.root, &layers, &[], Some(&workspace.cache())).unwrap().facts;
    let fresh = || extract(&workspace.root, &layers, &[], None).unwrap().facts;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(cached(), one_thread.install(fresh));
    let edits = [
        (
            "src/other.rs",
            "use std::fmt::Write;\npub fn one() -> crate::A<u8> { todo!() }\npub fn two() { write!(String::new(), \"\"); }",
        ),
        ("src/other.rs", "use std::fmt::Write;\npub fn one() -> String { todo!() }\npub fn two() {}"),
        ("../dep/src/lib.rs", "pub struct Clock;"),
        ("src/bin/new.rs", "fn main() { app::f; }"),
    ];
    for (path, text) in edits {
        workspace.write(path, text);
        assert_eq!(cached(), fresh(), "after writing {path}");
    }
    for entry in workspace.cache().join("rust").read_dir().unwrap() {
        std::fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(cached(), fresh());
}
