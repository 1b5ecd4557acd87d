//! The examples in docs/cypher.md.

use cfdb_core::store::StoreBackend;
use cfdb_core::{EdgeLabel, Label, Node, key};
use cfdb_store::{Store, vet};

use crate::sample::{self, id};

/// The sample, with a call in an async loop and an operation on floats.
fn graph() -> Store {
    let mut facts = sample::facts();
    let site = Node::patch(Label::CALL_SITE, id("retry wait"));
    facts.add(site.and(key::IN_ASYNC, true).and(key::WITHIN, vec!["loop".to_owned()]));
    facts.add(Node::new(Label::ITEM, id("f64")).and(key::QNAME, "f64"));
    facts.add(Node::new(Label::OPERATION, id("sum")).and(key::KIND, "binary"));
    facts.link(id("pay"), EdgeLabel::PERFORMS, id("sum"));
    facts.link(id("sum"), EdgeLabel::TYPE_OF, id("f64"));
    Store::load(&[&facts], &sample::everything()).unwrap()
}

#[test]
fn each_example_is_clean_and_has_rows() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cypher.md")).unwrap();
    let examples: Vec<&str> =
        page.split("```cypher").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 5);
    let graph = graph();
    for example in examples {
        let vetted = vet(example, &sample::params("kinds=Fn,Method top=3"));
        assert_eq!(vetted.problems, [], "{example}");
        assert!(!graph.run(&vetted, None).unwrap().rows.is_empty(), "{example}");
    }
}
