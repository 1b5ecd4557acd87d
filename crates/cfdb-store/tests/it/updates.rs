//! When an update changes a graph in place. The differential tests check what it then answers.

use cfdb_core::store::{Params, StoreBackend};
use cfdb_core::{EdgeLabel, ErrorKind, Facts, Label, Node, key};
use cfdb_store::{Store, vet};

use crate::sample::{self, ask, id};
use crate::watched::Watched;

const CALLERS: &str = "MATCH (a:Item)-[:CALLS*]->(:Item {name: 'now'}) RETURN a.name";

/// Also says whether the graph was changed in place.
pub fn update(store: Store, old: &Facts, new: &Facts) -> (Store, bool) {
    let only_in = |a: &Facts, b: &Facts| Facts {
        nodes: a.nodes.iter().filter(|node| !b.nodes.contains(node)).cloned().collect(),
        edges: a.edges.iter().filter(|edge| !b.edges.contains(edge)).copied().collect(),
    };
    let now = Watched::new(new.clone());
    let store = store.update(&only_in(old, new), &only_in(new, old), &now).unwrap();
    (store, now.read_whole().is_empty())
}

/// The sample, ready to be updated in place.
fn store() -> Store {
    let empty = Store::load(&[], &vet(CALLERS, &Params::new()).needs).unwrap();
    update(empty, &Facts::default(), &sample::facts()).0
}

#[test]
fn a_graph_changes_in_place_unless_a_clone_reads_it() {
    let (old, mut new) = (sample::facts(), sample::facts());
    new.link(id("idle"), EdgeLabel::CALLS, id("now"));
    new.nodes.retain(|node| node.id != id("main"));

    let reader = store();
    let (store, is_in_place) = update(reader.clone(), &old, &new);
    assert!(!is_in_place);
    assert_eq!(ask(&reader, CALLERS), "main; pay; retry; wait");
    assert_eq!(ask(&store, CALLERS), "idle; pay; retry; wait");

    let (store, is_in_place) = update(store, &new, &old);
    assert!(is_in_place);
    assert_eq!(ask(&store, CALLERS), "main; pay; retry; wait");
}

#[test]
fn a_graph_is_loaded_afresh_when_changes_pile_up() {
    let (mut store, mut old, mut in_place) = (store(), sample::facts(), Vec::new());
    for round in 0..4 {
        let mut new = sample::facts();
        for at in 0..400 {
            new.add(Node::new(Label::ITEM, id(&at.to_string())).and(key::NAME, round.to_string()));
        }
        let is_in_place;
        (store, is_in_place) = update(store, &old, &new);
        in_place.push(is_in_place);
        assert_eq!(ask(&store, &format!("MATCH (a:Item {{name: '{round}'}}) RETURN count(*)")), "400");
        old = new;
    }
    assert_eq!(in_place, [true, true, false, true]);
}

#[test]
fn an_updated_graph_refuses_a_query_that_shows_the_order_of_its_rows() {
    let query = vet("MATCH (a:Item) RETURN collect(a)[1].name", &Params::new());
    assert!(sample::FULL.serves(&query) && !store().serves(&query));
    assert_eq!(store().run(&query, None).unwrap_err().kind, ErrorKind::Internal);
}
