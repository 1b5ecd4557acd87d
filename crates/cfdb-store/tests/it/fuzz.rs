//! Vets mangled queries. `CFDB_TEST_SEEDS` makes the run longer.

use std::time::Duration;

use cfdb_core::ErrorKind;
use cfdb_core::store::StoreBackend;
use cfdb_store::{slice, vet};
use fastrand::Rng;

use crate::differential::seeds;
use crate::sample::{self, FULL};

#[test]
fn no_text_makes_vetting_or_the_engine_crash() {
    let tables = [include_str!("answers.rs"), include_str!("problems.rs"), include_str!("engine_faults.rs")];
    let lines = tables.into_iter().flat_map(str::lines).filter_map(|line| line.split_once('⇒'));
    let queries: Vec<String> =
        lines.map(|(query, _)| query.split('¦').next().unwrap().replace(['«', '»'], "")).collect();
    let pieces: Vec<Vec<&str>> = queries
        .iter()
        .map(|query| query.trim().split_inclusive(|c: char| !c.is_alphanumeric()).collect())
        .collect();
    let odd = [
        "\0",
        "é",
        "🦀",
        "\\",
        "'",
        "`",
        "/*",
        "$",
        "99999999999999999999",
        "-1",
        "1e999",
        "NULL",
        "[]",
        "()",
        "*",
    ];
    let facts = sample::facts();
    let params = sample::params("x=a,b y=[1] n=1 all=true re=a+ k=Fn name={\"a\":[]}");

    for seed in seeds(0..3) {
        let mut rng = Rng::with_seed(seed);
        for _ in 0..500 {
            let mut parts = rng.choice(&pieces).unwrap().clone();
            for _ in 0..rng.usize(1..3) {
                let (at, other) = (rng.usize(..=parts.len()), rng.choice(&pieces).unwrap());
                let (end, from) = ((at + rng.usize(..3)).min(parts.len()), rng.usize(..other.len()));
                let borrowed = other[from..].iter().copied().take(rng.usize(..4));
                let odd = rng.choice(odd).filter(|_| rng.u8(..5) == 0);
                parts.splice(at..end, borrowed.chain(odd));
            }
            let text = parts.concat();
            eprintln!("seed {seed}: {text}");
            let vetted = vet(&text, &params);
            assert!(vetted.problems.iter().all(|problem| text.get(problem.span.clone()).is_some()), "{text}");
            slice(&[&vetted], &facts).unwrap();
            if let Err(error) = FULL.run(&vetted, Some(Duration::from_secs(5))) {
                assert!(matches!(error.kind, ErrorKind::Query | ErrorKind::Limit), "{text}: {error}");
            }
        }
    }
}
