//! What slices of the sample hold. In a table, each line is `query ⇒ the names of the nodes`.

use std::collections::BTreeSet;

use cfdb_core::store::{Params, StoreBackend};
use cfdb_core::{Label, Node, key};
use cfdb_store::{Store, Vetted, slice, vet};

use crate::sample::{self, FULL, ask};
use crate::watched::Watched;

const BAN: &str = "MATCH (a:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(b:Item) \
    WHERE a.crate =~ 'domain-.*' AND NOT s.is_test AND b.qname IN ['chrono::Utc::now'] RETURN a.name, s.line";

#[test]
fn a_slice_holds_only_what_can_match() {
    check(
        "MATCH (a:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(:Item {name: 'now'}) RETURN s.line ⇒ 105 106 now pay wait
         MATCH (a:Item)-[:CALLS]->(:Item {name: 'now'}) WHERE a.line > 3 RETURN a.name ⇒ now wait
         MATCH (a:Item)-[:CALLS]->(b:Item) WHERE a.line >= b.line RETURN a.name ⇒ retry spin wait
         MATCH (a:Item) WHERE (a)-[:DISPATCHES_TO]-(:Item {name: 'save'}) RETURN a.name ⇒ disk_save save
         MATCH (a:Item {name: 'retry'})-[:CALLS*]->(b:Item) RETURN b.name ⇒ now retry wait
         MATCH (a:Item {name: 'main'})-[:CALLS*1..1]->(b:Item) RETURN b.name ⇒ main pay save
         MATCH p = (:Item {name: 'pay'})-[:CALLS* SHORTEST]->(:Item {name: 'wait'}) RETURN length(p) ⇒ pay retry wait
         MATCH (a:Item) WHERE 'chrono::prelude::Utc::now' IN a.paths RETURN a.name ⇒ now
         MATCH (a:Item) WHERE any(p IN ['app::i', 'app::s'] WHERE a.qname STARTS WITH p) RETURN a.name ⇒ idle spin
         UNWIND ['pay', 'idle'] AS name MATCH (a:Item {name: name}) RETURN a.line ⇒ idle pay
         UNWIND ['pay', 'idle'] AS name MATCH (a:Item {crate: 'app'}) WHERE NOT a.name = name RETURN a.line ⇒ disk_save idle main spin
         MATCH (a:Item) WHERE 'a' ENDS WITH 'b' RETURN a.name ⇒
         MATCH (a:Item {name: 'idle'})-[:CALLS]->(b:Item) RETURN count(*) ⇒",
    );
}

#[test]
fn a_slice_holds_what_takes_rows_away_or_changes_them() {
    check(
        "MATCH (a:Item {name: 'main'}) WHERE NOT (a)-[:CALLS]->(:Item) RETURN a.name ⇒ main pay save
         MATCH (a:Item {name: 'save'}) OPTIONAL MATCH (a)-[:DISPATCHES_TO]->(b:Item) RETURN b.name ⇒ disk_save save
         MATCH (a:Item {name: 'now'}) RETURN COUNT { MATCH (:Item)-[:CALLS]->(a) } ⇒ now pay wait
         MATCH (a:Item {name: 'none'}) WITH count(*) AS n MATCH (b:Item {name: 'idle'}) RETURN n ⇒ idle
         MATCH (a:Item {crate: 'app'}) WITH a ORDER BY a.line LIMIT 1 WHERE a.name = 'idle' RETURN a.name ⇒ disk_save idle main spin
         MATCH (a:Item {crate: 'app'}) WITH count(*) AS n, a.kind AS kind WHERE kind = 'Method' RETURN n ⇒ disk_save idle main spin
         MATCH (a:Item {crate: 'app'}) WITH collect(a) AS found RETURN found[1].name ⇒ disk_save idle main now pay retry save spin wait Login
         MATCH (a:Item {name: 'pay'}) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) WITH b WHERE b IS NULL OR b.name = 'now' RETURN b.name ⇒ now pay retry",
    );
}

#[test]
fn a_query_is_anchored_if_it_hangs_on_a_name_and_no_plan_can_change_its_answer() {
    let is_anchored = |text: &str| vetted(text).is_anchored();
    assert!(is_anchored(BAN));
    assert!(is_anchored("MATCH (a:Item {name: 'pay'})-[:CALLS]->(b:Item) RETURN collect(b.name)"));
    assert!(is_anchored("MATCH (a:Crate)-[:DEPENDS_ON]->(b:Crate) RETURN a.name"));
    for text in [
        "MATCH (a:Item {kind: 'Fn'}) RETURN a.name",
        "MATCH (a:Item {name: 'pay'}), (b:Item) RETURN b.name",
        "MATCH (a:Item {name: 'pay'}) WHERE NOT EXISTS { MATCH (s:CallSite) WHERE s.line = a.line } RETURN 1",
        "MATCH (a:Item {name: 'pay'})-[:CALLS]->(b:Item) RETURN collect(b)[1].name",
        "MATCH (a:Item {name: 'pay'})-[:CALLS]->(b:Item) RETURN sum(b.line * 0.1)",
        "MATCH (a:Item {name: 'pay'})-[e:CALLS]->(b:Item) RETURN e LIMIT 1",
        "MATCH p = (:Item {name: 'main'})-[:CALLS* SHORTEST]->(:Item {name: 'now'}) RETURN p",
        "MATCH (a:Item {name: 'pay'}) RETURN error(a.name)",
    ] {
        assert!(!is_anchored(text), "{text}");
    }
}

#[test]
fn one_slice_serves_several_queries() {
    let queries = [
        BAN,
        "MATCH (a:Item {kind: 'Method'}) WHERE NOT (a)-[:DISPATCHES_TO]->(:Item) RETURN a.qname",
        "MATCH (a:Item {name: 'retry'}) RETURN COUNT { MATCH (:CallSite)-[:CALLS]->(a) }",
        "MATCH (:Item)-[e:HAS_FIELD]->(:Field) RETURN e LIMIT 1",
    ]
    .map(vetted);
    for count in [3, 4] {
        let facts = slice(&Vec::from_iter(&queries[..count]), &sample::facts()).unwrap();
        let store = Store::load(&[&facts], &sample::everything()).unwrap();
        for query in &queries[..count] {
            assert_eq!(store.run(query, None).unwrap(), FULL.run(query, None).unwrap());
        }
    }
}

#[test]
fn empty_tables_take_away_only_the_rows_that_need_them() {
    let empty = Store::load(&[], &sample::everything()).unwrap();
    assert_eq!(empty.run(&vetted(BAN), None).unwrap().columns, ["a.name", "s.line"]);
    assert_eq!(ask(&empty, "MATCH (a:Item) RETURN 1 UNION MATCH (a:Item) RETURN count(*)"), "0");
    assert_eq!(ask(&empty, "OPTIONAL MATCH (a:Item) RETURN a.name"), "null");
    assert_eq!(ask(&FULL, "MATCH (:Item {name: 'pay'})-[:ALIAS_OF*0..]->(b:Item) RETURN b.name"), "pay");
    assert_eq!(
        ask(&FULL, "MATCH (a:Item {name: 'pay'}) WHERE NOT (a)-[:ALIAS_OF]->(:Item) RETURN a.line"),
        "2"
    );
}

#[test]
fn a_condition_that_a_parameter_turns_off_still_fails_on_null() {
    crate::answers::check(
        "MATCH (a:Item {name: 'pay'}) WHERE ($all OR a.is_test) AND a.file STARTS WITH $path RETURN a.line ¦ all=true path= ⇒ 2
         MATCH (a:Item {name: 'pay'}) WHERE $all OR a.is_test RETURN a.line ¦ all=false ⇒
         MATCH (a:Item {name: 'now'}) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) MATCH (a) WHERE b.file STARTS WITH '' RETURN 1 ⇒",
    );
}

#[test]
fn a_ban_reads_no_whole_table() {
    let source = Watched::new(sample::facts());
    slice(&[&vetted(BAN), &vetted(&BAN.replace("domain", "port"))], &source).unwrap();
    assert_eq!(source.read_whole(), [""; 0]);
}

#[track_caller]
fn check(table: &str) {
    for line in table.lines() {
        let (text, expected) = line.split_once('⇒').unwrap();
        let query = vetted(text);
        let facts = slice(&[&query], &sample::facts()).unwrap();
        let name = |node: &Node| match node.label {
            Label::CALL_SITE => node.get(key::LINE).to_string(),
            _ => node.get(key::NAME).to_owned(),
        };
        let names = BTreeSet::from_iter(facts.nodes.iter().map(name));
        assert_eq!(names, expected.split_whitespace().map(str::to_owned).collect(), "{text}");
        let rows = Store::load(&[&facts], &query.needs).unwrap().run(&query, None).unwrap();
        assert_eq!(rows, FULL.run(&query, None).unwrap(), "{text}");
    }
}

#[track_caller]
fn vetted(text: &str) -> Vetted {
    let vetted = vet(text, &Params::new());
    assert_eq!(vetted.problems, [], "{text}");
    vetted
}
