//! Random rule-shaped queries on random graphs, against a naive evaluator. Each runs on all tables, on its own, on its slice, and on
//! a graph that updates have turned into the same.
//!
//! For a longer run, give `CFDB_TEST_SEEDS` a range such as `0..500`.

mod expressions;
mod graph;
mod queries;
mod sliced;
mod updated;

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use cfdb_core::store::{Params, StoreBackend};
use cfdb_store::{Level, Store, slice, vet};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::sample;

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("CFDB_TEST_SEEDS") else { return usual };
    let (from, to) = range.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn random_queries_agree_with_a_naive_evaluator() {
    let [asked, refused, with_rows] = check(seeds(0..3), 40, |_| true);
    assert!(refused * 10 < asked && with_rows * 2 > asked);
}

#[test]
fn nested_subqueries_agree_with_a_naive_evaluator() {
    let is_nested = |text: &str| text.split('}').any(|part| part.matches('{').count() > 1);
    let [asked, refused, with_rows] = check(seeds(0..2), 200, is_nested);
    assert!(refused * 4 < asked && with_rows * 3 > asked);
}

/// Asks the wanted ones among some queries for each seed. Counts those asked, refused and with rows.
fn check(seeds: Range<u64>, queries: usize, is_wanted: fn(&str) -> bool) -> [usize; 3] {
    let (mut wrong, mut asked, mut refused, mut with_rows) = (Vec::new(), 0, 0, 0);
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let graph = Rc::new(graph::Graph::random(&mut rng));
        let full = Store::load(&[&graph.facts], &sample::everything()).unwrap();
        let updated = updated::store(&mut Rng::with_seed(seed), &graph.facts, &sample::everything());
        for _ in 0..queries {
            let Some((text, expected)) = queries::random(&mut rng, &graph) else { continue };
            if !is_wanted(&text) {
                continue;
            }
            let vetted = vet(&text, &Params::new());
            asked += 1;
            // The engine has no sound form for these. A query with a mistake must still give the right rows.
            if vetted.problems.iter().any(|problem| problem.code == "null_in_subquery") {
                refused += 1;
                continue;
            }
            assert!(vetted.problems.iter().all(|problem| problem.level != Level::Fatal), "{text} {vetted:?}");
            with_rows += usize::from(!expected.is_empty());
            eprintln!("seed {seed}: {text}");
            let sliced = slice(&[&vetted], &graph.facts).unwrap();
            let [partial, sliced] =
                [&graph.facts, &sliced].map(|it| Store::load(&[it], &vetted.needs).unwrap());
            let answers = [&partial, &full, &sliced, if updated.serves(&vetted) { &updated } else { &full }]
                .map(|store| {
                    store
                        .run(&vetted, Some(Duration::from_secs(60)))
                        .map(|rows| rows.rows)
                        .map_err(|e| e.message)
                });
            let fault = match answers {
                [Err(error), ..] => error,
                [partial, full, ..] if partial != full => {
                    format!("a full load differs: {:.200}", json!(full).to_string())
                }
                [partial, _, sliced, _] if partial != sliced => {
                    format!("a slice differs: {:.200}", json!(sliced).to_string())
                }
                [partial, .., updated] if partial != updated => {
                    format!("an updated graph differs: {:.200}", json!(updated).to_string())
                }
                [Ok(rows), ..] if comparable(&rows, &text) == comparable(&expected, &text) => continue,
                [Ok(rows), ..] => {
                    format!("{:.200} is not {:.200}", json!(rows).to_string(), json!(expected).to_string())
                }
            };
            wrong.push(format!("seed {seed}: {text}\n  {fault}"));
            eprintln!("wrong at {}", wrong[wrong.len() - 1]);
        }
    }
    eprintln!("{asked} asked, {refused} refused, {with_rows} with rows, {} wrong", wrong.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    [asked, refused, with_rows]
}

/// The evaluator does not follow the order that `UNWIND` and `WITH` give to rows and lists.
fn comparable(rows: &[Vec<Value>], query: &str) -> Vec<Vec<Value>> {
    let mut rows = rows.to_vec();
    if query.contains("UNWIND") || query.contains("LIMIT 4") {
        rows.iter_mut()
            .flatten()
            .filter_map(Value::as_array_mut)
            .for_each(|list| list.sort_by_key(Value::to_string));
        rows.sort_by_key(|row| json!(row).to_string());
    }
    rows
}
