//! The functions that the model leaves out, and every function on arguments that it may not take.

use std::time::Duration;

use cfdb_core::ErrorKind;
use cfdb_core::store::{Params, StoreBackend};
use cfdb_store::{Level, vet};
use fastrand::Rng;

use crate::differential::seeds;
use crate::sample::FULL;

/// Digests, times, and functions of the graph. Those of values also get a row with NULL.
pub const EXAMPLES: &str = r"
    UNWIND ['', 'é', NULL] AS s RETURN md5(s), left(sha256(s), 16) ⇒ 66ddcd97cfdeabb2f6fb8a999b4bc76f 4a99557e4033c353; d41d8cd98f00b204e9800998ecf8427e e3b0c44298fc1c14; null null
    UNWIND ['2024-02-29', NULL] AS s WITH date(s) AS d, to_date(s) AS e RETURN d, e + 1, d - date('2024-01-01'), d > '2024-02-03', dayname(d), monthname(d) ⇒ 2024-02-29 2024-03-01 59 true Thursday February; null null null null null null
    UNWIND [2, NULL] AS n WITH make_date(2024, n, 29) AS d RETURN date_part('year', d), datepart('day', d), toString(date_trunc('month', d)), toString(datetrunc('year', d)) ⇒ 2024 29 2024-02-01 2024-01-01; null null null null
    UNWIND [86400, NULL] AS n RETURN toString(to_timestamp(n)), toString(epoch_ms(n * 500)), to_epoch_ms(to_timestamp(n + 0.5)), to_timestamp(n) = timestamp('1970-01-02 00:00:00') ⇒ 1970-01-02 00:00:00 1970-01-01 12:00:00 86400500 true; null null null null
    UNWIND [2, NULL] AS n RETURN toString(timestamp('2000-01-01') + to_years(n) + to_months(n) + to_days(n) + to_hours(n) + to_minutes(n) - to_seconds(n)) ⇒ 2002-03-03 02:01:58; null
    UNWIND ['2 days', NULL] AS s RETURN interval(s) = to_days(2), toString(duration(s) / 2), toString(coalesce(date('2000-01-01') + interval(s), timestamp('1999-01-01 10:00:00'))) ⇒ true 1 day 2000-01-03 00:00:00; null null 1999-01-01 10:00:00
    RETURN current_date() > date('2020-01-01'), current_timestamp() > timestamp('2020-01-01') ⇒ true true
    UNWIND [['é', ''], NULL] AS keys WITH map(keys, [1, 2.5]) AS m RETURN map_keys(m), size(m), map_extract(m, 'x') ⇒ [é,] 2 []; null null null
    UNWIND [1, 1, 2, NULL] AS n RETURN list_sum(map_values(histogram(n))) ⇒ 3
    RETURN typeof(1), typeof([1, 0.5]), typeof('') ⇒ INT64 DOUBLE[] STRING
    UNWIND ['a', NULL] AS s RETURN CASE WHEN s = 'b' THEN error(s) ELSE 0.5 END ⇒ 0.5; 0.5
    UNWIND ['it is wrong'] AS s RETURN error(s) ⇒ the engine cannot run the query: it is wrong
    MATCH (a:Item {kind: 'Method', crate: 'domain-shop'})-[r]->(b) RETURN label(a), labels(b), type(r), id(a) = a.id, elementId(b) = b.id, properties(b).name ⇒ Item [Item] DISPATCHES_TO true true disk_save
    MATCH p = (:Item {name: 'retry'})-[:CALLS*3..3]->(b) RETURN properties(nodes(p), 'name'), length(p), size(rels(p)), size(relationships(p)), is_trail(p), list_position(nodes(p), b) ⇒ [retry,wait,retry,wait] 3 3 3 false 2
    MATCH p = (:Item {name: 'pay'})-[:CALLS*4..4]->(b) RETURN b.name, is_acyclic(p) ⇒ wait false
";

/// A value of each type, and extremes.
const ARGUMENTS: &str = "NULL ¦ nothing ¦ true ¦ 0 ¦ -1 ¦ 2 ¦ a.line ¦ a.line - 5 ¦ 9223372036854775807 ¦ \
    -9223372036854775807 - 1 ¦ a.line * 1000000000 ¦ 0.5 ¦ 1e308 * a.line ¦ 0.0 / 0 ¦ '' ¦ 'é(' ¦ 'year' ¦ a.name ¦ b.name ¦ \
    [] ¦ [NULL] ¦ [1, 2] ¦ [0.5, NULL] ¦ [[], [a.line]] ¦ a.paths ¦ b.paths ¦ {k: 1} ¦ [{k: a.name}] ¦ map(['k'], [1]) ¦ a ¦ b ¦ \
    r ¦ p ¦ nodes(p) ¦ rels(p) ¦ date('2024-02-29') ¦ epoch_ms(a.line) ¦ to_days(a.line) ¦ x -> x ¦ (x, y) -> y";

#[test]
fn the_other_functions_give_known_values() {
    crate::answers::check(EXAMPLES);
}

#[test]
fn no_argument_makes_the_engine_crash() {
    let start = "MATCH p = (a:Item)-[r:CALLS]->(:Item) OPTIONAL MATCH (a)-[:HAS_FIELD|DISPATCHES_TO]->(b:Item) WITH *, NULL AS nothing";
    let arguments: Vec<&str> = ARGUMENTS.split(" ¦ ").collect();
    let operators = "+ - * / % ^ = < IN =~ CONTAINS AND".split(' ').map(|sign| format!("(§) {sign} (§)"));
    let others = [
        "- (§)",
        "(§)[§]",
        "(§)[§..§]",
        "(§).k",
        "[§, §]",
        "CASE WHEN § THEN § ELSE § END",
        "any(z IN § WHERE §)",
    ];
    let casts = ["STRING", "INT64", "BOOL", "DATE", "DOUBLE[]"].map(|name| format!("CAST(§ AS {name})"));
    let calls = cfdb_store::functions().map(|name| format!("{name}(…)"));
    let forms: Vec<String> = operators.chain(others.map(str::to_owned)).chain(casts).chain(calls).collect();
    for seed in seeds(0..1) {
        let mut rng = Rng::with_seed(seed);
        for form in &forms {
            // Most tries are refused, which costs little.
            let tries = (0..60).map(|_| {
                let mut call = form.replace('…', &vec!["§"; rng.usize(..4)].join(", "));
                while call.contains('§') {
                    call = call.replacen('§', rng.choice(&arguments).unwrap(), 1);
                }
                let text = format!("{start} {}", if rng.bool() { "RETURN §" } else { "WHERE § RETURN 1" })
                    .replace('§', &call);
                (vet(&text, &Params::new()), text)
            });
            let mut accepted = tries
                .filter(|(vetted, _)| vetted.problems.iter().all(|problem| problem.level != Level::Fatal));
            let Some((vetted, text)) = accepted.next() else { continue };
            eprintln!("seed {seed}: {text}");
            if let Err(error) = FULL.run(&vetted, Some(Duration::from_secs(60))) {
                eprintln!("  {error}");
                assert!(matches!(error.kind, ErrorKind::Query | ErrorKind::Limit), "{text}: {error}");
            }
        }
    }
}
