//! Queries on the sample, and their rows. In a table, each line is `query ⇒ rows`, and `¦` comes
//! before a query's parameters.

use std::time::Duration;

use cfdb_core::store::{Param, Params, StoreBackend};
use cfdb_core::{EdgeLabel, ErrorKind, Facts, Label, Node, schema};
use cfdb_store::{Level, Store, slice, vet};
use serde_json::json;

use crate::sample::{self, FULL, ask, id, show};

/// Runs each query on its slice, on just what it needs, and on everything.
#[track_caller]
pub fn check(table: &str) {
    let (facts, mut wrong) = (sample::facts(), Vec::new());
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let (query, expected) = line.split_once('⇒').unwrap();
        let (text, params) = query.split_once('¦').unwrap_or((query, ""));
        let vetted = vet(text, &sample::params(params));
        let [sliced, partial] = [&slice(&[&vetted], &facts).unwrap(), &facts]
            .map(|it| Store::load(&[it], &vetted.needs).unwrap());
        let rows = [&sliced, &partial, &FULL]
            .map(|store| store.run(&vetted, None).map_or_else(|error| error.message, |rows| show(&rows)));
        if rows != [expected.trim(); 3]
            || vetted.problems.iter().any(|problem| problem.level != Level::Advice)
        {
            wrong.push(format!("{line}\n    {rows:?} {:?}", vetted.problems));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn bans() {
    check(
        r"
        MATCH (caller:Item)-[:CALLS]->(target:Item) WHERE caller.crate =~ '(domain|ports)-.*' AND target.qname = 'chrono::Utc::now' RETURN caller.qname, caller.file, caller.line ⇒ shop::pay src/lib.rs 2; shop::wait src/lib.rs 4
        MATCH (item:Item {kind:'Struct'})-[:HAS_FIELD]->(f:Field) WHERE f.name =~ '(?i).*(password|token).*' AND f.type_normalized <> 'SecretString' RETURN item.qname, f.name ⇒ shop::Login password
        MATCH (f:Item {kind: 'Fn'}) WHERE NOT ()-[:CALLS]->(f) RETURN f.name ⇒ idle; main
        MATCH (a {qname: 'app::main'})-[:CALLS]->(b) RETURN b.name ⇒ pay; save
        MATCH (i:Item) WHERE 'chrono::prelude::Utc::now' IN i.paths RETURN i.name ⇒ now
        MATCH (n) RETURN label(n), count(*) ⇒ CallSite 8; Field 3; Item 10
        MATCH ()-[r]->() RETURN type(r), count(*) ⇒ CALLS 16; DISPATCHES_TO 1; HAS_FIELD 3; INVOKES_AT 8
    ",
    );
}

#[test]
fn unmatched_nodes_are_null() {
    check(
        r"
        MATCH (i:Item {crate: 'app'}) OPTIONAL MATCH (c:Item {name: 'main'})-[:DISPATCHES_TO]->(i) OPTIONAL MATCH (x:Item)-[:CALLS]->(i) WITH i, c, collect(DISTINCT x) AS xs RETURN i.name, c.name, size(xs), CASE WHEN c IS NULL THEN 'none' WHEN i <> c THEN 'other' END ⇒ disk_save null 0 none; idle null 0 none; main null 0 none; spin null 1 none
        MATCH (i:Item {name: 'idle'}) OPTIONAL MATCH (i)-[r:CALLS]->(x) RETURN x, label(x), r, type(r), sum(x.line), collect(x.name) ⇒ null null null null 0 []
        MATCH (i:Item {kind: 'Method'}) OPTIONAL MATCH p = (i)-[:DISPATCHES_TO* SHORTEST]->() RETURN i.name, p IS NULL, length(p), [n IN nodes(p) | n.name] ⇒ disk_save true null null; now true null null; save false 1 [save,disk_save]
    ",
    );
}

#[test]
fn bypasses_of_a_canonical_item() {
    let mut facts = sample::facts();
    for (concept, items) in [("Ledger", &["pay", "retry", "idle"][..]), ("Clock", &["now"])] {
        let concept = facts.add(Node::new(Label::new("Concept"), id(concept)).with("name", concept));
        items.iter().for_each(|item| facts.link(id(item), EdgeLabel::new("LABELED_AS"), concept));
    }
    facts.link(id("pay"), EdgeLabel::new("CANONICAL_FOR"), id("Ledger"));
    let query = "MATCH (impl:Item)-[:LABELED_AS]->(c:Concept {name: $concept})
        OPTIONAL MATCH (canonical:Item)-[:CANONICAL_FOR]->(c)
        OPTIONAL MATCH (caller:Item)-[:CALLS]->(impl)
        WITH impl, canonical, collect(DISTINCT caller) AS callers
        RETURN impl.name, canonical.name, size(callers), CASE WHEN canonical IS NULL THEN 'none'
            WHEN impl <> canonical AND size(callers) > 0 THEN 'bypass' WHEN size(callers) = 0 THEN 'dead' ELSE 'ok' END";
    let cases = [
        ("concept=Ledger", "idle pay 0 dead; pay pay 1 ok; retry pay 2 bypass"),
        ("concept=Clock", "now null 2 none"),
    ];
    for (params, expected) in cases {
        let vetted = vet(query, &sample::params(params));
        assert_eq!(vetted.problems, []);
        assert_eq!(
            show(&Store::load(&[&facts], &vetted.needs).unwrap().run(&vetted, None).unwrap()),
            expected
        );
    }
}

#[test]
fn reachability() {
    check(
        r"
        MATCH (:Item {name: 'main'})-[:CALLS*]->(b) RETURN b.name ⇒ now; pay; retry; save; wait
        MATCH (:Item {name: 'main'})-[:CALLS|DISPATCHES_TO*]->(b {crate: 'app'}) RETURN b.name ⇒ disk_save
        MATCH (:Item {name: 'retry'})-[:CALLS*]->(b) RETURN b.name ⇒ now; retry; wait
        MATCH (:Item {name: 'retry'})-[:CALLS* SHORTEST]->(b) RETURN b.name ⇒ now; wait
        MATCH (:Item {name: 'pay'})-[:CALLS*0..]->(b) RETURN b.name ⇒ now; pay; retry; wait
        MATCH (:Item {name: 'main'})-[:CALLS*3..]->(b) RETURN b.name ⇒ now; retry; wait
        MATCH (a:Item)-[:CALLS*]->(a) RETURN a.name ⇒ retry; spin; wait
        MATCH (:Item {name: 'now'})<-[:CALLS*1..]-(a:Item) RETURN a.name ⇒ main; pay; retry; wait
        MATCH (s:CallSite)-[:CALLS*]->(:Item {name: 'pay'}) RETURN s.line ⇒ 101
        MATCH (f:Item {kind: 'Fn'}) WHERE NOT EXISTS { MATCH (:Item {name: 'main'})-[:CALLS*0..]->(f) } RETURN f.name ⇒ idle; spin
        MATCH (f:Item) WHERE (f)-[:CALLS*]->(f) AND NOT (f)-[:CALLS*]->(:Item {name: 'now'}) RETURN f.name ⇒ spin
        MATCH (a:Item {name: 'main'})-[:CALLS* (r, n | WHERE n.name <> 'retry')]->(b) RETURN b.name ⇒ now; pay; retry; save
        UNWIND ['wait', 'idle'] AS s MATCH (a:Item {name: s}) OPTIONAL MATCH (a)-[:CALLS*]->(b) RETURN s, count(b) ⇒ idle 0; wait 3
        MATCH (a:Item {name: 'pay'})-[:CALLS*1..3]->(b {name: 'now'}) RETURN count(*), count(DISTINCT b) ⇒ 2 1
        MATCH p = shortestPath((:Item {name: 'main'})-[:CALLS*]->(:Item {name: 'now'})) RETURN length(p), [n IN nodes(p) | n.name], properties(nodes(p), 'line') ⇒ 2 [main,pay,now] [1,2,10]
        MATCH p = (:Item)-[:DISPATCHES_TO*]->() RETURN length(p) ⇒ 1
    ",
    );
}

#[test]
fn reach_has_no_limit_of_hops() {
    let mut facts = Facts::default();
    for line in 0..1500_usize {
        let node = facts.add(Node::new(Label::ITEM, id(&line.to_string())).with("line", line));
        facts.link(node, EdgeLabel::CALLS, id(&((line + 1) % 1500).to_string()));
    }
    let store = Store::load(&[&facts], &sample::everything()).unwrap();
    assert_eq!(ask(&store, "MATCH (:Item {line: 0})-[:CALLS*]->(b) RETURN count(b)"), "1500");
    assert_eq!(
        ask(&store, "MATCH p = (:Item {line: 0})-[:CALLS* SHORTEST]->(:Item {line: 99}) RETURN length(p)"),
        "99"
    );
}

#[test]
fn order() {
    check(
        r"
        MATCH (i:Item {kind: 'Method'}) RETURN i.name ORDER BY i.line DESC ⇒ now; disk_save; save
        MATCH (i:Item) RETURN i.name AS name ORDER BY i.kind DESC LIMIT 3 ⇒ Login; disk_save; now
        MATCH (i:Item) RETURN i.kind, count(*) ORDER BY count(*) DESC SKIP 1 ⇒ Method 3; Struct 1
        MATCH (i:Item) RETURN i.name LIMIT 2 ⇒ Login; disk_save
        MATCH (i:Item) RETURN i.name LIMIT 0 ⇒
        MATCH (i:Item {kind: 'Method'}) RETURN i.name ORDER BY i.line LIMIT 9999999999 ⇒ save; disk_save; now
        MATCH (i:Item {kind: 'Method'}) RETURN collect(i.name) ⇒ [disk_save,now,save]
        MATCH (i:Item {kind: 'Method'}) WITH i ORDER BY i.line RETURN collect(i.name) ⇒ [save,disk_save,now]
        MATCH (i:Item {kind: 'Method'}) WITH i ORDER BY i.line WHERE i.line > 7 RETURN i.name ⇒ disk_save; now
        MATCH (i:Item {kind: 'Method'}) WITH i ORDER BY i.line DESC RETURN i.name LIMIT 2 ⇒ now; disk_save
        MATCH (i:Item {kind: 'Method'}) RETURN collect({n: i.name}) ⇒ [{n:disk_save},{n:now},{n:save}]
        UNWIND [3, 1, 2] AS x RETURN collect(x) ⇒ [3,1,2]
        RETURN 2 AS x UNION RETURN 3 AS x UNION RETURN 2 AS x UNION RETURN NULL AS x ORDER BY x DESC ⇒ null; 3; 2
        RETURN 1 AS x UNION ALL RETURN 1 AS x ⇒ 1; 1
        MATCH (a:Item {name: 'pay'}) WHERE false RETURN 1 AS x UNION ALL RETURN 2 AS x ⇒ 2
        MATCH (a:Item {name: 'pay'}) WHERE 'ab' ENDS WITH 'a' RETURN 1 AS x UNION MATCH (a:Item {name: 'pay'}) WHERE 'ab' ENDS WITH 'b' RETURN 2 AS x ⇒ 2
        MATCH (a:Item) WHERE false WITH count(a) AS x RETURN x ⇒ 0
        MATCH (a:Item) WHERE false RETURN count(*) ⇒ 0
        MATCH (a:Item {name: 'pay'}) OPTIONAL MATCH (b:Item) WHERE false RETURN a.name, b.name ⇒ pay null
    ",
    );
}

#[test]
fn other_spellings() {
    check(
        r#"
        match (i:Item) where i.kind != 'Fn' and i.name not in ['now', 'save'] return i.name; ⇒ Login; disk_save
        MATCH (`my item`:`Item` /* x */ {`name`: "idle"}) RETURN `my item`.line AS end // done ⇒ 6
        MATCH (a:Item {name: 'main'})-[:CALLS]->(A) RETURN A.name AS order ⇒ pay; save
        MATCH (n) WHERE n:Field|Variant AND NOT n:Item RETURN labels(n), labels(n)[0], count(*) ⇒ [Field] Field 3
        MATCH (n) WHERE 'Field' IN labels(n) AND n.name STARTS WITH 'u' + 's' RETURN n.name ⇒ user
        MATCH (i:Item WHERE 1 < i.line <= 3) WHERE exists((i)-[:CALLS]->()) AND EXISTS { (i)<-[:CALLS]-(:Item) } RETURN i.name ⇒ pay; retry
        RETURN head([1, 2]), last(split('a::b', '::')), tail([1, 2]), [1][2], toString(true), toInteger('3'), 'n' + 1, least(2, 1), isEmpty([]) ⇒ 1 b [2] null true 3 n1 1 true
        RETURN [x IN range(1, 4) WHERE x % 2 = 0 | x * 2], substring('abc', 2), 'abc'[1..2], reverse([1, 2]), round(1.6), 2 - (1 - 3), -2 ^ 2, 7 / 2.0 ⇒ [4,8] bc ab [2,1] 2.0 4 4.0 3.5
        RETURN 'a' CONTAINS '', 'a1' =~ '\w\d', 'a\\b' =~ 'a\\\\b', 'it\'s' = "it's", size('\u00e9\n') ⇒ true true true true 2
        UNWIND [0, 2] AS n RETURN CASE n WHEN 0 THEN -1 ELSE 4 / n END ⇒ -1; 2
        MATCH (i:Item) WITH collect(i) AS all UNWIND all AS x MATCH (x)-[:HAS_FIELD]->(f) RETURN x.name, count(f) ⇒ Login 3
    "#,
    );
    assert_eq!(ask(&FULL, "\u{feff}// A rule\r\nMATCH (f:Field)\r\nRETURN count(*);\r\n"), "3");
}

#[test]
fn parameters_take_the_type_of_their_use() {
    check(
        r#"
        MATCH (i:Item) WHERE i.line = $x OR i.name = $x RETURN i.name ¦ x=3 unused=1 ⇒ retry
        MATCH (i:Item) WHERE i.name IN $x RETURN i.name LIMIT $n ¦ x=pay,now,7 n=1 ⇒ now
        MATCH (i:Item) WHERE i.name IN $x OR i.line IN $y RETURN i.name ¦ x=["pay"] y=1,3 ⇒ main; pay; retry
        MATCH (i:Item) WHERE size($x) = 1 AND i.name IN $x RETURN i.name ¦ x=pay ⇒ pay
        MATCH (i:Item) WHERE i.name IN $x OR any(p IN $y WHERE i.name STARTS WITH p) RETURN count(*) ¦ x= y=[] ⇒ 0
        UNWIND $x AS name MATCH (i:Item {name: name}) RETURN i.line ¦ x=[] ⇒
        MATCH (i:Item) WHERE any(p IN $x WHERE i.name =~ p) RETURN i.name ¦ x=p.*,n\w+ ⇒ now; pay
        MATCH (i:Item) WHERE ($all OR i.is_test) AND i.name = $column RETURN i.line ¦ all=TRUE column=idle ⇒ 6
        RETURN $a, $b + 1, $c, $d ¦ a=it's b=1.5 c=007 d=true ⇒ it's 2.5 007 true
    "#,
    );
    let lines: Vec<u32> = (10..10_000).collect();
    let values = [("lines", json!(lines)), ("rows", json!([{"name": "now", "n": 1}])), ("none", json!(null))];
    let params: Params =
        values.into_iter().map(|(name, value)| (name.to_owned(), Param::Value(value))).collect();
    let query = "UNWIND $rows AS row MATCH (i:Item {name: row.name}) WHERE i.line IN $lines AND $none IS NULL RETURN row.n";
    assert_eq!(show(&FULL.run(&vet(query, &params), None).unwrap()), "1");
}

#[test]
fn nodes_edges_and_paths_hold_no_engine_ids() {
    let query = vet("MATCH p = (a:Item)-[r:DISPATCHES_TO]->(b) RETURN a, r, p, id(b), b.*", &Params::new());
    let rows = Store::load(&[&sample::facts()], &query.needs).unwrap().run(&query, None).unwrap();
    assert_eq!(rows, FULL.run(&query, None).unwrap());
    assert_eq!(rows.columns[..6], ["a", "r", "p", "id(b)", "b.id", "b.qname"]);

    let node = |name| {
        let mut json = json!(sample::facts().by_id()[&id(name)].props);
        (json["id"], json["label"]) = (json!(id(name)), json!("Item"));
        json
    };
    let edge = json!({"label": "DISPATCHES_TO", "src": id("save"), "dst": id("disk_save")});
    let path = json!({"nodes": [node("save"), node("disk_save")], "edges": [edge]});
    assert_eq!(rows.rows[0][..4], [node("save"), edge, path, json!(id("disk_save"))]);
}

#[test]
fn every_name_in_the_schema_works_unquoted() {
    for node in &schema::table().nodes {
        let columns: String =
            node.attributes.iter().map(|attribute| format!(", n.{}", attribute.name)).collect();
        ask(&FULL, &format!("MATCH (n:{}) RETURN n.id{columns}", node.label));
    }
    for (label, from, to) in sample::everything().edges {
        let query = vet(&format!("MATCH (:{from})-[:{label}]->(:{to}) RETURN count(*)"), &Params::new());
        assert_eq!(query.problems, []);
        FULL.run(&query, None).unwrap();
    }
}

#[test]
fn failures_have_a_kind() {
    let within = |text: &str, timeout| FULL.run(&vet(text, &Params::new()), timeout).unwrap_err().kind;
    let kind = |text: &str| within(text, None);
    assert_eq!(kind("MATCH (i:Itme) RETURN i"), ErrorKind::Query);
    assert_eq!(kind("MATCH (i:Item) RETURN toInteger(i.name)"), ErrorKind::Query);
    assert_eq!(kind("MATCH (i:Item) WHERE 'a' =~ i.name + '(' RETURN i.name"), ErrorKind::Query);
    assert_eq!(kind("MATCH (i:Item) RETURN range(1, i.line * 1000000000)"), ErrorKind::Limit);
    let endless =
        "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b WITH a, b WHERE a * b = 7 RETURN count(*)";
    assert_eq!(within(endless, Some(Duration::from_millis(200))), ErrorKind::Limit);
}
