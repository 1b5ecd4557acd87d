//! Random queries on their slices, by the naive evaluator alone, which is fast enough for many.

use std::rc::Rc;

use cfdb_core::store::Params;
use cfdb_store::{Level, slice, vet};
use fastrand::Rng;

use super::graph::Graph;
use super::{comparable, queries, seeds};

#[test]
fn a_slice_gives_the_rows_of_the_whole_graph() {
    let (mut asked, mut noticed) = (0, 0);
    for seed in seeds(0..10) {
        let mut rng = Rng::with_seed(seed);
        let graph = Rc::new(Graph::random(&mut rng));
        for _ in 0..80 {
            let before = rng.clone();
            let Some((text, expected)) = queries::random(&mut rng, &graph) else { continue };
            let vetted = vet(&text, &Params::new());
            if vetted.problems.iter().any(|problem| problem.level == Level::Fatal) {
                continue;
            }
            let agrees = |facts: &_| {
                let again = queries::random(&mut before.clone(), &Rc::new(graph.part(facts)));
                again
                    .is_none_or(|it| it.0 == text && comparable(&it.1, &text) == comparable(&expected, &text))
            };
            let mut facts = slice(&[&vetted], &graph.facts).unwrap();
            assert!(agrees(&facts), "seed {seed}: {text}");
            // A slice that lacks one node must often be found out, or this test could not fail.
            facts.nodes.pop();
            (asked, noticed) = (asked + 1, noticed + usize::from(!agrees(&facts)));
        }
    }
    assert!(noticed * 4 > asked, "{noticed} of {asked}");
}
