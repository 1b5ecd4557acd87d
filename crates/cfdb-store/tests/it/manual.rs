//! The examples in docs/cypher.md.

use cfdb_core::store::StoreBackend;
use cfdb_store::vet;

use crate::sample::{self, FULL};

#[test]
fn each_example_is_clean_and_has_rows() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cypher.md")).unwrap();
    let examples: Vec<&str> =
        page.split("```cypher").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 5);
    for example in examples {
        let vetted = vet(example, &sample::params("kinds=Fn,Method top=3"));
        assert_eq!(vetted.problems, [], "{example}");
        assert!(!FULL.run(&vetted, None).unwrap().rows.is_empty(), "{example}");
    }
}
