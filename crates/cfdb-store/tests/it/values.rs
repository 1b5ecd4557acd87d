//! Values that the engine gets wrong when it is asked directly, and the forms that are refused instead.

use cfdb_core::store::Params;
use cfdb_store::{Level, vet};

use crate::answers::check;
use crate::sample::{FULL, ask};

#[test]
fn numbers_keep_their_fractions() {
    check(
        r"
        RETURN CASE WHEN false THEN 0 ELSE 0.4 END, CASE WHEN true THEN [0.5] WHEN false THEN [1] END, CASE WHEN false THEN {a: 1} ELSE {a: 0.5} END ⇒ 0.4 [0.5] {a:0.5}
        MATCH (f:Item) WITH count(*) AS n, sum(CASE WHEN f.kind = 'Fn' THEN 1 ELSE 0 END) AS d RETURN CASE WHEN n = 0 THEN 1 ELSE toFloat(d) / n END ⇒ 0.6
        RETURN toInteger(2.7), toInteger(-2.7), toInteger('2.7'), toInteger('9007199254740993'), CAST(2.7 AS INT64) ⇒ 2 -2 2 9007199254740993 3
        RETURN toString(1.5), toString(2.0), 'x' + -0.25, toString(1e-7), toString(2.0 / 3), toString(1e20), toString(1.0 / 0) ⇒ 1.5 2.0 x-0.25 0.0000001 0.666666666666667 100000000000000000000.0 inf
        UNWIND ['12', 'x'] AS s RETURN CASE WHEN s =~ '\\d+' THEN toInteger(s) + toFloat(s) ELSE -1 END ⇒ -1.0; 24.0
        UNWIND [0, 2] AS n RETURN CASE WHEN $d = 0 THEN 0 ELSE n / $d END ¦ d=0 ⇒ 0; 0
        RETURN list_product([4000000000, 4000000000]) ⇒ a sum or a product is too large for a whole number
        ",
    );
}

#[test]
fn strings_count_characters() {
    check(
        r"
        MATCH (i:Item {name: 'pay'}) RETURN substring(i.name, 2, size(i.name) - 9) + '|' + repeat(i.name, -1) ⇒ |
        RETURN substring('éééé', 6, 1) + '|', 'héllo'[-2..-1], list_slice('héllo', 2, -3), 'éé'[3] + '|', split('éa', '') ⇒ | lo él | [é,a]
        UNWIND ['a1', 'b'] AS s UNWIND [1] AS one RETURN s, regexp_extract(s, '\\d') + '|' ⇒ a1 1|; b |
        UNWIND ['       long enough      ', 'é               '] AS s RETURN trim(s), rtrim(s) = 'é', size(ltrim(s)) ⇒ long enough false 17; é true 16
        RETURN regexp_split_to_array('éa', 'x*') ⇒ a regex that splits a string must not match the empty string
        ",
    );
}

#[test]
fn null_stays_null() {
    check(
        r"
        MATCH (f:Item {name: 'idle'}) OPTIONAL MATCH (f)-[:CALLS]->(g) RETURN g.name + ': ' + f.name, concat_ws('/', f.crate, g.name, f.name), f.name =~ g.name ⇒ null app/idle null
        UNWIND [1, 2, 3] AS x WITH x WHERE NOT x IN [1, NULL] RETURN count(*) ⇒ 0
        MATCH (f:Item {name: 'idle'}) OPTIONAL MATCH (f)-[:CALLS]->(g) WITH f, g WHERE NOT g.name IN $allowed RETURN f.name, f IN [g], g IN [f] ¦ allowed= ⇒ idle null null
        MATCH (f:Item {kind: 'Fn'}) OPTIONAL MATCH (f)-[:CALLS]->(g:Item {name: 'now'}) RETURN count(replace(g.name, f.name, '')), count(f.paths[1..g.line]) ⇒ 2 2
        RETURN map_values(map([1], [NULL])) ⇒ a value given to `map` is NULL
        UNWIND $rows AS row RETURN row.name ¦ rows=[] ⇒
        ",
    );
}

#[test]
fn patterns_read_what_an_earlier_clause_worked_out() {
    check(
        r"
        MATCH (f:Item) WITH f.kind AS kind, count(*) AS m OPTIONAL MATCH (s:Item) WHERE s.kind = kind AND s.line < m RETURN kind, m, count(s) ⇒ Fn 6 5; Method 3 0; Struct 1 0
        MATCH (f:Item) WITH f.kind AS kind, count(*) AS m WITH kind, m * 2 AS twice WHERE EXISTS { MATCH (s:Item) WHERE s.line > twice } RETURN kind ⇒ Method; Struct
        MATCH (f:Item) WITH f.kind AS kind, count(*) > 2 AS many, count(1) AS m RETURN kind, COUNT { MATCH (s:Item) WHERE many AND s.line <= m } ⇒ Fn 6; Method 3; Struct 0
        MATCH (f:Item) WITH f.kind AS kind, count(*) AS m MATCH (g:Item {kind: kind}) WHERE NOT EXISTS { MATCH (g)-[:CALLS]->(h) WHERE h.line >= m } RETURN kind, count(*) ⇒ Fn 3; Method 3; Struct 1
        MATCH (f:Item) WITH f.kind AS kind, collect(f.line) AS lines, avg(f.line) AS mean, count(f) AS m RETURN kind, COUNT { MATCH (s:Item) WHERE s.line IN lines AND s.line > mean AND m > 1 } ⇒ Fn 3; Method 1; Struct 0
        MATCH (f:Item {name: 'none'}) WITH max(f.line) AS top RETURN COUNT { MATCH (s:Item) WHERE top IS NULL OR s.line > top } ⇒ 10
        MATCH (f:Item) WITH f.kind AS kind, count(*) AS m RETURN kind ORDER BY COUNT { MATCH (s:Item) WHERE s.line > m } LIMIT 1 ⇒ Fn
        ",
    );
}

#[test]
fn functions_over_lists_nest() {
    check(
        r"
        RETURN [x IN [1, 2] | size([y IN [1, 2] WHERE y > x])], [x IN [1, 2] | [y IN range(1, x) | [z IN [1, 2] | x * 100 + y * 10 + z]]] ⇒ [1,0] [[[111,112]],[[211,212],[221,222]]]
        RETURN [x IN [1, 20] WHERE x IN $many] ¦ many=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17 ⇒ [1]
        RETURN [x IN [1, 2] | [y IN [1, 2, 3] WHERE y > x | y * x]] ⇒ [[2,3],[6]]
        MATCH (i:Item) WHERE any(p IN i.paths WHERE any(q IN i.paths WHERE p < q)) RETURN i.name ⇒ now
        MATCH p = (:Item {name: 'pay'})-[:CALLS*3..3]->(:Item {name: 'retry'}) RETURN [a IN nodes(p) | size([b IN nodes(p) WHERE b = a])] ⇒ [1,2,1,2]
        ",
    );
}

#[test]
fn functions_over_lists_see_more_elements_than_one_batch_holds() {
    check(
        r"
        RETURN list_sum([x IN range(1, 3000) | coalesce(x, 0)]), size([x IN [y IN range(1, 3000) | y > 2500] WHERE x]) ⇒ 4501500 500
        UNWIND range(1, 3000) AS i WITH collect({n: i}) AS all RETURN list_sum([x IN all | x.n]) ⇒ 4501500
        MATCH (i:Item) UNWIND range(1, 300) AS n WITH i ORDER BY i.line WITH collect(i) AS all RETURN list_sum([x IN all | x.line]), size([x IN all WHERE x.name = 'now' AND label(x) = 'Item']) ⇒ 16500 300
        ",
    );
}

#[test]
fn what_has_no_right_form_is_refused() {
    crate::problems::check(
        r"
        RETURN list_reduce([1, 2], «(a, b) -> a * 0.5») ⇒ Fatal type_mismatch toFloat
        UNWIND [[10], [9]] AS l RETURN l ORDER BY «l» LIMIT 1 ⇒ Fatal unsupported elements
        RETURN list_reduce([1, 2], «(a, b) -> 1») ⇒ Fatal unsupported neither
        RETURN list_reduce([1, 2], «a -> a») ⇒ Fatal type_mismatch two variables
        RETURN [x IN [1] | «list_reduce([1, 2], (a, b) -> a + x)»] ⇒ Fatal unsupported UNWIND
        RETURN toString(«{a: 0.5}») ⇒ Fatal type_mismatch one by one
        RETURN list_sort(«[[1]]») ⇒ Fatal type_mismatch each element is a list
        RETURN left('a', «1.5») ⇒ Fatal type_mismatch does not take a number
        MATCH (f:Item) RETURN f.kind, count(*) AS m ORDER BY «COUNT { MATCH (s:Item) WHERE s.line > m }» ⇒ Fatal unsupported earlier `WITH`
        RETURN size(«12») ⇒ Fatal type_mismatch does not take a whole number
        RETURN «CAST(1 AS UUID)» ⇒ Fatal type_mismatch INT64
        RETURN [{a: 1}, «{b: 1}»] ⇒ Fatal type_mismatch keys
        ",
    );
}

#[test]
fn what_the_engine_would_plan_for_minutes_is_parted_or_refused() {
    let star = |between: &str| {
        let edges =
            Vec::from_iter((0..16).map(|at| format!("(a:Item)-[:CALLS]->(b{at}:Item {{name: 'now'}})")));
        format!("MATCH {} RETURN count(*)", edges.join(between))
    };
    let cases =
        format!("UNWIND [1] AS x RETURN {}1{}", "CASE WHEN x = 1 THEN ".repeat(30), " END".repeat(30));
    for text in [star(", "), cases] {
        let problems = vet(&text, &Params::new()).problems;
        assert!(problems.iter().any(|p| (p.code, p.level) == ("too_large", Level::Fatal)), "{text}");
    }
    assert_eq!(ask(&FULL, &star(" MATCH ")), "2");
}
