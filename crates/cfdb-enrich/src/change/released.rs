//! The change between two sets of facts in memory, for programs that have no list of languages.

use cfdb_core::Facts;

use super::Version;
use crate::released::{LANGUAGES, completed};

/// One of the two snapshots.
pub struct Side<'a> {
    pub facts: &'a Facts,
    /// The text that a file had, if it can be had.
    pub read: &'a dyn Fn(&str) -> Option<String>,
}

/// The change layer of Rust and TypeScript code. Tests are selected only if `files` is given: the
/// paths of the files that differ, whatever their kind.
pub fn derive(now: &Side, then: &Side, since: &str, files: Option<&[String]>) -> Facts {
    let (new, old) = (completed(now.facts), completed(then.facts));
    let now = Version { source: &new, differing: &new, read: now.read };
    let then = Version { source: &old, differing: &old, read: then.read };
    super::between(&now, &then, since, files, LANGUAGES).expect("facts in memory can always be read")
}

#[cfg(test)]
mod tests {
    use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

    use super::*;

    /// A function with this body, a test that calls it, and one that does not.
    fn package(body: &str) -> Facts {
        let item = |name: &str| {
            let node = Node::new(L::ITEM, Id::of(&[name])).and(key::QNAME, format!("shop::{name}"));
            node.and(key::KIND, "Fn").and(key::LANGUAGE, "rust")
        };
        let mut facts = Facts::default();
        let price = facts.add(item("price").and(key::BODY_HASH, body));
        let mark = facts.add(Node::new(L::ATTRIBUTE, Id::of(&["mark"])).and(key::NAME, "tokio::test"));
        let [prices, other] = ["tests::prices", "tests::other"].map(|name| facts.add(item(name)));
        facts.link(prices, E::HAS_ATTRIBUTE, mark);
        facts.link(other, E::HAS_ATTRIBUTE, mark);
        facts.link(prices, E::CALLS, price);
        facts
    }

    #[test]
    fn a_caller_without_languages_gets_the_tests_by_their_runners_names() {
        let (new, old) = (package("2"), package("1"));
        let (now, then) = (Side { facts: &new, read: &|_| None }, Side { facts: &old, read: &|_| None });
        let change = derive(&now, &then, "HEAD", Some(&[]));
        let tests: Vec<&Node> = change.nodes_of(L::AFFECTED_TEST).collect();
        assert_eq!(tests.iter().map(|test| test.get(key::SELECTOR)).collect::<Vec<_>>(), ["tests::prices"]);
        assert_eq!(tests[0].get(key::PATH_STEPS), ["shop::tests::prices", "shop::price"]);
    }
}
