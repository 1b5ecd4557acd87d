//! What the engine answers wrongly, without an error, on data loaded by `COPY`.
//!
//! Each line is `query ⇒ right rows`, or `query ⇒ ! code` where cfdb reports a problem instead. The
//! first test fails when an upgrade has fixed one, so that its guard can go.

use camino::Utf8PathBuf;
use cfdb_core::store::{Params, StoreBackend};
use cfdb_store::{Level, Store, vet};
use lbug::{Connection, Database, SystemConfig};
use tempfile::TempDir;

use crate::{answers, sample};

const FAULTS: &str = r"
    MATCH (a:Item {name: 'idle'}) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) WITH a, b WHERE EXISTS { MATCH (f:Field) WHERE b.name IS NULL OR f.name = b.name } RETURN a.name ⇒ idle ! null_in_subquery
    MATCH (i) WHERE NOT EXISTS { MATCH (i:Field)<-[:HAS_FIELD]-(:Item) } RETURN count(*) ⇒ 18
    MATCH (n:Item|Field) WITH n ORDER BY n.line, n.name LIMIT 4 MATCH (n)-[:CALLS]->(m:Item) RETURN count(*) ⇒ 2
    MATCH (a:Item) WITH a ORDER BY a.line DESC LIMIT 2 RETURN collect(a.name) ⇒ [now,Login]
    MATCH (a:Field {name: 'user'}) RETURN a.name AS x, a.name AS y UNION ALL MATCH (a:Item {name: 'pay'}) RETURN a.name AS x, a.kind AS y ⇒ pay Fn; user user
    MATCH (a:Item) WHERE COUNT { MATCH (a)-[:CALLS]->(:Item) } = 0 RETURN count(*) ⇒ 5
    MATCH (a:Item) WHERE a.name = $name RETURN a.name ⇒ an error ! unbound_parameter
    MATCH (a:Item {name: 'pay'}) RETURN CASE a.name WHEN NULL THEN 'none' ELSE 'some' END ⇒ some ! null_comparison
    MATCH (a:Item) WHERE a.name =~ '(?<!x)pay' RETURN a.name ⇒ an error ! bad_regex
    MATCH (f:Field)-[:HAS_FIELD]->(i:Item) RETURN f.name ⇒ an error ! impossible_edge
    MATCH (a:Item) WHERE size((a)-[:CALLS]->(:Item)) = 0 RETURN count(*) ⇒ 5
    MATCH (n:Field) WHERE labels(n)[0] = 'Field' RETURN count(*) ⇒ 3
    MATCH (a:Item {name: 'spin'})-[:CALLS* SHORTEST]->(a) RETURN a.name ⇒ spin
    MATCH (a:Item {name: 'idle'}) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) RETURN label(b) IS NULL ⇒ true
    MATCH (a:Item {name: 'main'})-[:CALLS]->(A:Item) RETURN count(*) ⇒ 2
    MATCH p = (:Item {name: 'main'})-[:CALLS* SHORTEST (r, n | WHERE n.name = 'pay')]->(:Item {name: 'now'}) RETURN length(p) ⇒ 2
    RETURN 'a' CONTAINS '' ⇒ true
    RETURN 'a\\b' =~ 'a\\\\b' ⇒ true
";

/// Each query, its right rows, and the code of its problem or `""`.
fn faults() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    FAULTS.lines().filter_map(|line| line.split_once(" ⇒ ")).map(|(query, expected)| {
        let (rows, code) = expected.split_once(" ! ").unwrap_or((expected, ""));
        (query, rows, code)
    })
}

#[test]
fn the_engine_still_has_each_fault() {
    let folder = TempDir::new().unwrap();
    let path = Utf8PathBuf::try_from(folder.path().join("cache")).unwrap();
    Store::build(&path, &[&sample::facts()], &sample::everything()).unwrap();
    let config = SystemConfig::default().read_only(true).buffer_pool_size(1 << 28).max_db_size(1 << 28);
    let database = Database::new(&path, config.max_num_threads(1)).unwrap();
    let connection = Connection::new(&database).unwrap();
    let is_fixed = |&(query, right, _): &(&str, &str, &str)| {
        let Ok(rows) = connection.query(query) else { return true };
        let mut rows: Vec<String> =
            rows.map(|row| Vec::from_iter(row.iter().map(ToString::to_string)).join(" ")).collect();
        rows.sort();
        rows.join("; ").eq_ignore_ascii_case(right)
    };
    let fixed: Vec<&str> = faults().filter(is_fixed).map(|fault| fault.0).collect();
    assert!(fixed.is_empty(), "the engine now answers or refuses:\n{}", fixed.join("\n"));
}

#[test]
fn cfdb_answers_rightly_or_says_why_not() {
    let mut answered = String::new();
    for (query, rows, code) in faults() {
        if code.is_empty() {
            answered += &format!("{query} ⇒ {rows}\n");
        } else {
            let problems = vet(query, &Params::new()).problems;
            assert!(
                problems.iter().any(|p| p.code == code && p.level != Level::Advice),
                "{query} {problems:?}"
            );
        }
    }
    answers::check(&answered);
}

/// The engine loses and invents rows when a long pattern filters on its own ids or on an edge's
/// attributes. Neither can be written.
#[test]
fn no_filter_reads_an_edge_attribute_or_an_engine_id() {
    crate::problems::check(
        r"
        MATCH (:Item)-[r:CALLS]->(:Item)-[:CALLS]->(c) WHERE r.«line» > 1 RETURN c ⇒ Fatal unknown_attribute CallSite
        MATCH (:Item)-[:CALLS «{»line: 1}]->(c) RETURN c ⇒ Fatal unknown_attribute CallSite
        ",
    );
    answers::check(
        r"
        MATCH (a:Item)-[:CALLS]->(:Item)-[:CALLS]->(c) WHERE id(a) < id(c) OR a > c RETURN count(*) ⇒ 4
        MATCH (a:Item) WHERE id(a) = a.id RETURN count(*) ⇒ 10
        ",
    );
}

#[test]
fn subqueries_and_list_functions_see_their_own_row() {
    answers::check(
        r"
        MATCH (a:Item) RETURN sum(COUNT { MATCH (:Item)-[:CALLS]->(n:Item) WHERE n.kind = a.kind }) ⇒ 39
        MATCH (a:Item {name: 'now'}) RETURN [x IN a.paths | left(x, 2) + '!'], size([y IN a.paths WHERE y <> '']) ⇒ [ch!,it!] 2
        MATCH (a:Item) RETURN sum(CASE WHEN EXISTS { MATCH (a)-[:CALLS*]->(:Item {name: 'now'}) } THEN 1 ELSE 0 END) ⇒ 4
        MATCH (a:Item) RETURN sum(size([x IN a.paths WHERE x <> a.name])) ⇒ 2
        ",
    );
}

#[test]
fn a_condition_on_the_outer_row_filters_that_row() {
    answers::check(
        r"
        MATCH (a:Item)-[:CALLS]->(b:Item) RETURN sum(COUNT { MATCH (b)-[:CALLS]->(:Item) WHERE coalesce(a.line > 2, true) }) ⇒ 4
        MATCH (a:Item)-[:CALLS]->(b:Item) RETURN a.name, COUNT { MATCH (b)-[:CALLS]->(:Item) WHERE none(x IN [1, 2] WHERE a.line = x) } ⇒ main 0; main 0; pay 0; pay 0; retry 2; spin 1; wait 0; wait 1
        MATCH (a:Item)-[:CALLS]->(b:Item) OPTIONAL MATCH (b)-[:CALLS]->(c:Item) WHERE ifnull(a.line > 2, true) RETURN a.name, count(c) ⇒ main 0; pay 0; retry 2; spin 1; wait 1
        MATCH (a:Item) WHERE EXISTS { MATCH (a) WHERE EXISTS { MATCH (a)-[:CALLS]->(:Item {name: 'now'}) } } UNWIND [1, 2] AS n MATCH (a)-[:CALLS]->(b:Item) RETURN a.name, count(*) ⇒ pay 4; wait 4
        ",
    );
}

#[test]
fn a_null_from_outside_is_refused_with_a_form_that_works() {
    crate::problems::check(
        r"
        MATCH (a:Item) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) RETURN COUNT { MATCH (a)-[:HAS_FIELD]->(:Field) WHERE NOT EXISTS { MATCH «(b)»-[:CALLS]->(:Item) } } ⇒ Fatal null_in_subquery AS found
        ",
    );
    answers::check(
        r"
        MATCH (a:Item) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) WITH *, EXISTS { MATCH (b)-[:CALLS]->(:Item) } AS found RETURN sum(COUNT { MATCH (a)-[:HAS_FIELD]->(:Field) WHERE NOT found }) ⇒ 3
        MATCH (a:Item) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) WITH *, coalesce(b.name, '') AS name RETURN sum(COUNT { MATCH (a)-[:HAS_FIELD]->(f:Field) WHERE name = '' OR f.name = name }) ⇒ 3
        MATCH (a:Item) OPTIONAL MATCH (a)-[:CALLS]->(b:Item) RETURN sum(COUNT { MATCH (f:Field) WHERE EXISTS { MATCH (b)-[:CALLS]->(:Item) } }) ⇒ 15
        ",
    );
}

#[test]
fn a_condition_on_hops_spares_the_ends_of_a_shortest_path() {
    answers::check(
        r"
        MATCH p = (:Item {name: 'main'})-[:CALLS* SHORTEST (r, n | WHERE n.name = 'pay')]->(:Item {name: 'retry'}) RETURN length(p) ⇒ 2
        MATCH p = (:Item {name: 'main'})-[:CALLS* ALL SHORTEST (r, n | WHERE n.kind = 'Fn')]->(b:Item {crate: 'chrono'}) RETURN [n IN nodes(p) | n.name] ⇒ [main,pay,now]
        MATCH p = (:Item {name: 'now'})<-[:CALLS|INVOKES_AT* SHORTEST (r, n | WHERE label(n) = 'CallSite' OR n.name <> 'pay')]-(a:Item) WHERE a.name <> 'pay' RETURN a.name, length(p) ⇒ retry 2; wait 1
        MATCH p = (:Item {name: 'main'})-[:CALLS* SHORTEST (r, n | WHERE n.line IN $lines)]->(:Item {name: 'now'}) RETURN length(p) ¦ lines=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17 ⇒ 2
        MATCH (a:Item) WITH a ORDER BY a.line LIMIT 1 MATCH p = (a)-[:CALLS|INVOKES_AT* SHORTEST (r, n | WHERE label(n) <> 'CallSite')]->(b:CallSite|Item) WHERE b.line < 100 RETURN b.line, length(p) ⇒ 2 1; 3 2; 4 3; 7 1; 10 2
        MATCH p = (:Item {name: 'main'})-[:CALLS*1..3 (r, n | WHERE n.name <> 'retry')]->(b) RETURN b.name, length(p) ⇒ now 2; pay 1; retry 2; save 1
        MATCH p = (:Item {name: 'main'})-[:CALLS* SHORTEST (r, n | WHERE n.name <> 'retry')]->(b) RETURN length(p) ⇒ the engine would lose the shortest paths whose ends fail the condition on hops
        ",
    );
}

#[test]
fn both_branches_from_a_filtered_node_are_followed() {
    answers::check(
        r"
        MATCH (f:Item)<-[:CALLS]-(a:CallSite)<-[:INVOKES_AT]-(e:Item {name: 'pay'})-[:INVOKES_AT]->(b:CallSite)-[:CALLS]->(g:Item) RETURN f.name, g.name ⇒ now now; now retry; retry now; retry retry
        MATCH (e:Item {name: 'pay'})-[:INVOKES_AT]->(a)-[:CALLS]->(f) MATCH (e)-[:INVOKES_AT]->(b)-[:CALLS]->(g) RETURN f.name, g.name ⇒ now now; now retry; retry now; retry retry
        MATCH (e:Item {name: 'pay'}) MATCH (f)<-[:CALLS]-(a:CallSite)<-[:INVOKES_AT]-(e)-[:INVOKES_AT]->(b)-[:CALLS]->(g) RETURN f.name, g.name ⇒ now now; now retry; retry now; retry retry
        MATCH (e:Item)-[:INVOKES_AT]->(a)-[:CALLS]->(f), (e)-[:CALLS|INVOKES_AT]->(b) WHERE e.name = 'pay' RETURN f.name, count(b) ⇒ now 4; retry 4
        MATCH (e:Item) RETURN sum(COUNT { MATCH (e)-[:INVOKES_AT]->(a)-[:CALLS]->(f), (e)-[:INVOKES_AT]->(b)-[:CALLS]->(g) WHERE e.name = 'pay' }) ⇒ 4
        MATCH p = (:Item {name: 'main'})-[:CALLS]->(:Item {name: 'pay'})-[:CALLS]->(c)-[:CALLS*1..1]->(d) RETURN [n IN nodes(p) | n.name] ⇒ [main,pay,retry,wait]
        ",
    );
    crate::problems::check(
        r"
        MATCH p = (:Item)-[:CALLS]->(:Item {name: 'pay'})-[:CALLS]->(c)«-[:CALLS]->»(d) RETURN p ⇒ Fatal forked_path *1..1
        ",
    );
}

#[test]
fn a_pattern_can_depend_on_two_outer_nodes() {
    answers::check(
        r"
        MATCH (a:Item)-[:CALLS]->(b:Item) OPTIONAL MATCH (a)-[:CALLS]->(x:Item), (b)-[:CALLS]->(y:Item) RETURN count(y) ⇒ 11
        MATCH (a:Item)-[:CALLS]->(b:Item) RETURN sum(COUNT { MATCH (a)-[:CALLS]->(x:Item), (b)-[:CALLS]->(y:Item) WHERE y.line <= b.line }) ⇒ 2
        MATCH (a:Item)-[:CALLS]->(b:Item) WHERE EXISTS { MATCH (a)-[:CALLS]->(x:Item), (b)-[:CALLS]->(y:Item) WHERE x = y AND x.line >= a.line } RETURN a.name ⇒ spin
        MATCH (a:Item), (b:Item) RETURN sum(COUNT { MATCH (a)-[:CALLS]->(:Item)-[:CALLS]->(y:Item) WHERE y.line = b.line }) ⇒ 7
        MATCH (a:Item) RETURN a.name ORDER BY COUNT { MATCH (a)-[:CALLS]->(y:Item) WHERE y.crate = a.crate } DESC LIMIT 2 ⇒ pay; retry
        ",
    );
}
