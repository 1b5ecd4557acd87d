//! Random rule-shaped queries on random graphs, against a naive evaluator.
//!
//! For a longer run, give `CFDB_TEST_SEEDS` a range such as `0..500`.

mod graph;
mod queries;

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use cfdb_core::store::{Params, StoreBackend};
use cfdb_store::{Level, Store, vet};
use fastrand::Rng;

use crate::sample;

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("CFDB_TEST_SEEDS") else { return usual };
    let (from, to) = range.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn random_queries_agree_with_a_naive_evaluator() {
    let (mut wrong, mut asked, mut doubted, mut with_rows) = (Vec::new(), 0, 0, 0);
    for seed in seeds(0..5) {
        let mut rng = Rng::with_seed(seed);
        let graph = Rc::new(graph::Graph::random(&mut rng));
        let full = Store::load(&graph.facts, &sample::everything()).unwrap();
        for _ in 0..40 {
            let Some((text, expected)) = queries::random(&mut rng, &graph) else { continue };
            let vetted = vet(&text, &Params::new());
            asked += 1;
            // These say that the answer may be wrong. Other mistakes must still give the right rows.
            if vetted.problems.iter().any(|problem| problem.code == "null_in_subquery") {
                doubted += 1;
                continue;
            }
            assert!(vetted.problems.iter().all(|problem| problem.level != Level::Fatal), "{text} {vetted:?}");
            with_rows += usize::from(!expected.is_empty());
            eprintln!("seed {seed}: {text}");
            for store in [&Store::load(&graph.facts, &vetted.needs).unwrap(), &full] {
                let rows = store.run(&vetted, Some(Duration::from_secs(60))).map(|rows| rows.rows);
                if rows.as_ref() != Ok(&expected) {
                    let (rows, expected) =
                        (rows.map(|rows| serde_json::json!(rows).to_string()), serde_json::json!(expected));
                    wrong.push(format!(
                        "seed {seed}: {text}\n  got {:.200}\n  not {:.200}",
                        rows.unwrap_or_else(|e| e.message),
                        expected.to_string()
                    ));
                    eprintln!("wrong at {}", wrong[wrong.len() - 1]);
                    break;
                }
            }
        }
    }
    eprintln!("{asked} asked, {doubted} doubted, {with_rows} with rows, {} wrong", wrong.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(doubted * 10 < asked && with_rows * 2 > asked);
}
