//! What vetting finds. In a table, each line is `query ⇒ level code words`: `«…»` marks the place
//! of the query's one problem, and the words are in its message or hint.

use cfdb_core::store::{Params, StoreBackend};
use cfdb_core::{Label, Layer};
use cfdb_store::{FilterOp, Level, vet};

use crate::sample::{self, FULL};

#[track_caller]
pub fn check(table: &str) {
    let mut wrong = Vec::new();
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let (query, expected) = line.split_once('⇒').unwrap();
        let (marked, params) = query.split_once('¦').unwrap_or((query, ""));
        let span = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
        let vetted = vet(&marked.replace(['«', '»'], ""), &sample::params(params));
        let [level, code, words] = expected.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let is_right = matches!(&vetted.problems[..], [only] if only.span == span
            && (format!("{:?}", only.level), only.code) == (level.to_owned(), code)
            && format!("{} {}", only.message, only.hint).contains(words));
        let rows = FULL.run(&vetted, None);
        if !is_right || rows.is_err() != (level == "Fatal") {
            wrong.push(format!("{line}\n    {span:?} {:?} {:?}", vetted.problems, rows.err()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn only_one_reading_statement() {
    check(
        r"
        «CREATE» (:Item) ⇒ Fatal not_read_only only reads
        MATCH (i:Item) «set» i.name = 'x' RETURN i ⇒ Fatal not_read_only only reads
        MATCH (i:Item) WITH i /* RETURN */ «LOAD» FROM 'x.csv' RETURN * ⇒ Fatal not_read_only only reads
        «COPY» (MATCH (i:Item) RETURN i.name) TO 'x.csv' ⇒ Fatal not_read_only only reads
        RETURN 1 UNION «CALL» read_parquet('x') RETURN * ⇒ Fatal not_read_only only reads
        «CALL» threads=1 ⇒ Fatal not_read_only only reads
        RETURN 1; «CHECKPOINT» ⇒ Fatal several_statements one statement
        RETURN «nextval('s')» ⇒ Fatal unknown_function nextval
        «CALL» { RETURN 1 } RETURN 1 ⇒ Fatal unsupported WITH
        MATCH (i:Item) «RETRUN» i ⇒ Fatal syntax did you mean `RETURN`
        MATCH (i:Item«)» ⇒ Fatal syntax the query ends
        RETURN «'»open ⇒ Fatal syntax never closed
    ",
    );
    assert_eq!(vet("// nothing\n;", &Params::new()).problems[0].code, "empty_query");
}

#[test]
fn names_and_values() {
    check(
        r"
        MATCH (i:«Itme») RETURN i.name ⇒ Fatal unknown_label did you mean `Item`
        MATCH (i:«Struct»)-[:HAS_FIELD]->(f) RETURN f.name ⇒ Fatal unknown_label {kind: 'Struct'}
        MATCH (i:«item») RETURN i.name ⇒ Advice spelling `Item`
        MATCH (i) WHERE label(i) = «'Itme'» RETURN i.id ⇒ Mistake unknown_label did you mean `Item`
        MATCH (:Item)-[:«CALS»]->(i) RETURN i.name ⇒ Fatal unknown_edge did you mean `CALLS`
        MATCH (i:Item) RETURN i.«qnmae» ⇒ Fatal unknown_attribute did you mean `qname`
        MATCH (:Item)-[:HAS_FIELD]->(f {«kind»: 'Fn'}) RETURN f ⇒ Fatal unknown_attribute Field has no
        MATCH (i:Item) WITH collect(i) AS l RETURN [x IN l | x.«nmae»] ⇒ Fatal unknown_attribute `name`
        MATCH (item:Item) RETURN «itme».name ⇒ Fatal unknown_variable did you mean `item`
        MATCH (i:Item {kind: «'struct'»}) RETURN i.name ⇒ Mistake unknown_value did you mean `Struct`
        MATCH (i:Item) WHERE NOT i.kind IN ['Fn', «'Function'»] RETURN i.name ⇒ Mistake unknown_value Method
        MATCH (i:Item) WITH i.kind AS k WHERE «$k» <> k RETURN k ¦ k=fn ⇒ Mistake unknown_value `Fn`
        MATCH (i:Item) WHERE i.kind =~ «'struct|enum'» RETURN i.name ⇒ Mistake unknown_value never matches
        MATCH (i:Item) WHERE «i.cfg IS NULL» RETURN i.name ⇒ Mistake never_null `''`
        MATCH (i:Item) WHERE «exists(i.cfg)» RETURN i.name ⇒ Advice never_null `''`
        RETURN NULL AS x ORDER BY «x»:Item ⇒ Fatal type_mismatch not known
        WITH NULL AS x RETURN id(«x») ⇒ Fatal type_mismatch not known
        WITH NULL AS x RETURN nodes(«x») ⇒ Fatal type_mismatch not known
        WITH NULL AS x RETURN properties(«x», 'name') ⇒ Fatal type_mismatch not known
        RETURN list_sum(«NULL») ⇒ Fatal type_mismatch not known
        WITH NULL AS x RETURN map_keys(«x») ⇒ Fatal type_mismatch not known
        WITH NULL AS x RETURN is_trail(«x») ⇒ Fatal type_mismatch not known
        MATCH (i:Item) WHERE i.name = «3» RETURN i.name ⇒ Fatal type_mismatch a string
        MATCH (i:Item) WHERE «i.paths» CONTAINS 'x' RETURN i.name ⇒ Fatal type_mismatch IN
        MATCH (i:Item) WHERE i.line > «$n» RETURN i.name ¦ n=many ⇒ Fatal type_mismatch number
        MATCH (i:Item) WHERE i.name = «$nmae» RETURN i ¦ name=x ⇒ Fatal unbound_parameter did you mean `$name`
        MATCH (i:Item) WHERE «count(i)» > 1 RETURN i ⇒ Fatal misplaced_aggregate WITH
        MATCH (i:Item) RETURN i.paths[«0»] ⇒ Fatal zero_index from 1
        RETURN substring('abc', «0», 1) ⇒ Fatal zero_index from 1
        RETURN 1 AS a, 2 AS b UNION «RETURN» 2 AS b, 1 AS a ⇒ Fatal union_columns orders
    ",
    );
}

#[test]
fn regexes() {
    check(
        r"
        MATCH (i:Item) WHERE i.name =~ «'a('» RETURN i ⇒ Fatal bad_regex unclosed group
        MATCH (i:Item) WHERE i.name =~ «$re» RETURN i ¦ re=*_id ⇒ Fatal bad_regex glob
        MATCH (i:Item) WHERE i.name =~ «'(?x)a'» RETURN i ⇒ Fatal bad_regex RE2
        MATCH (i:Item) WHERE i.name =~ «'.*' + $re» RETURN i ¦ re=[ ⇒ Fatal bad_regex unclosed
        MATCH (i:Item) WHERE any(p IN «$re» WHERE regexp_matches(i.name, p)) RETURN i ¦ re=a,( ⇒ Fatal bad_regex unclosed
        MATCH (i:Item) WHERE i.name =~ «'\bpay'» RETURN i ⇒ Mistake bad_regex word boundary
    ",
    );
}

#[test]
fn patterns() {
    check(
        r"
        MATCH (f:Field)«-[:HAS_FIELD]->»(i:Item) RETURN f ⇒ Mistake impossible_edge the other way
        MATCH (i:Item)«-[:CALLS]->»(s:CallSite) RETURN i ⇒ Mistake impossible_edge the other way
        MATCH (i:Item)«-[:HAS_PARAM]->»(f:Field) RETURN f ⇒ Mistake impossible_edge `HAS_FIELD`
        MATCH (c:Crate)«-[:CALLS*]->»(i:Item) RETURN i ⇒ Mistake impossible_edge from Crate
        MATCH (i:Item) WHERE EXISTS { MATCH «(i:Field)» } RETURN i ⇒ Mistake impossible_label never Field
        MATCH «(x)»-[:CALLS]->(:Item) RETURN count(*) ⇒ Mistake ambiguous_caller (x:Item)
        MATCH «(n:Item:Field)» RETURN n.name ⇒ Mistake several_labels A|B
        MATCH p = (:Item)«-[:CALLS*]->»() RETURN p ⇒ Fatal unbounded_path SHORTEST
        MATCH p = (a:Item)«-[:CALLS* SHORTEST]->»(a) RETURN p ⇒ Fatal shortest_cycle [:CALLS*]
        MATCH (a:Item) RETURN [«(a)-[:CALLS]->(b)» | b.name] ⇒ Fatal unsupported OPTIONAL MATCH
    ",
    );
}

#[test]
fn limits() {
    let nested = |open: &str, close: &str| format!("RETURN {}1{}", open.repeat(1000), close.repeat(1000));
    let doubling =
        format!("RETURN {}'a'{}", "CASE ".repeat(30), " WHEN 'a' THEN 'a' WHEN 'b' THEN 'a' END".repeat(30));
    for text in [
        nested("(", ")"),
        nested("[", "]"),
        nested("NOT ", ""),
        nested("1 + ", ""),
        nested("", "[1]"),
        doubling,
        format!("MATCH (i:Item) WHERE {} true RETURN i", "i.line = 1 OR ".repeat(3000)),
        format!("MATCH (:Item){} RETURN 1", "-[:CALLS]->()".repeat(50)),
        format!("RETURN '{}'", "x".repeat(1 << 20)),
        "UNWIND range(1, 300 * 1000000) AS x RETURN count(*)".to_owned(),
        "RETURN repeat('x', 2000000000)".to_owned(),
    ] {
        let problems = vet(&text, &Params::new()).problems;
        assert!(problems.iter().any(|p| (p.code, p.level) == ("too_large", Level::Fatal)), "{:.60}", text);
    }
    let near = format!(
        "MATCH (i:Item) WHERE {} {}true{} RETURN count(*)",
        "i.line = 0 OR ".repeat(500),
        "NOT (".repeat(16),
        ")".repeat(16)
    );
    assert_eq!(sample::ask(&FULL, &near), "10");
}

#[test]
fn needs_are_tight() {
    let needs = |text: &str| vet(text, &Params::new()).needs;
    let listed = |text: &str| serde_json::to_string(&needs(text)).unwrap().replace('"', "");
    assert_eq!(
        listed("MATCH (a:Item)-[:INVOKES_AT]->(s)-[:CALLS]->(b {qname: 'x'}) RETURN s.line, count(a)"),
        "{nodes:{CallSite:[line],Item:[qname]},edges:[[CALLS,CallSite,Item],[INVOKES_AT,Item,CallSite]]}"
    );
    assert_eq!(listed("MATCH (:Item)-[:CALLS*]->() RETURN 1"), "{nodes:{Item:[]},edges:[[CALLS,Item,Item]]}");
    assert_eq!(
        listed("MATCH (n) WHERE n.callee_name = 'x' RETURN 1"),
        "{nodes:{CallSite:[callee_name]},edges:[]}"
    );
    assert!(needs("MATCH (a)-[r*1..2]-(b) RETURN *").layers().iter().all(|layer| layer.is_extracted()));
    assert!(needs("MATCH ()-[:TOUCHES]->(i) RETURN i").layers().contains(&Layer::Change));
    assert!(needs("MATCH (n) RETURN n.since").layers().contains(&Layer::Change));
}

#[test]
fn symbols_and_filters() {
    let text = "MATCH (a:Item)-[:CALLS]->(b {qname: 'x::f'})
        WHERE a.crate =~ $crates AND NOT a.qname IN $allowed AND 'y::f' IN b.paths AND a.qname <> ''
          AND NOT EXISTS { MATCH (a)-[:CALLS]->(c) WHERE c.name <> 'new' }
        RETURN a.name = 'main' ORDER BY a.line";
    let vetted = vet(text, &sample::params("crates=domain-.* allowed=a::g,a::h spare=1"));
    let symbols = vetted
        .symbols
        .iter()
        .map(|s| (&*s.value, &text[s.span.clone()], s.is_negated, s.is_callee, s.via_paths));
    assert_eq!(
        Vec::from_iter(symbols),
        [
            ("x::f", "'x::f'", false, true, false),
            ("a::g", "$allowed", true, false, false),
            ("a::h", "$allowed", true, false, false),
            ("y::f", "'y::f'", false, true, true)
        ]
    );
    let filters =
        vetted.filters.iter().map(|f| (f.label.unwrap(), &*f.attribute, f.op, f.is_negated, f.is_callee));
    assert_eq!(
        Vec::from_iter(filters),
        [
            (Label::ITEM, "crate", FilterOp::Regex, false, false),
            (Label::ITEM, "name", FilterOp::Equals, false, true)
        ]
    );
    assert!(vetted.filters[0].matches("domain-a") && !vetted.filters[0].matches("my-domain-a"));
    assert_eq!(Vec::from_iter(vetted.parameters), ["allowed", "crates"]);
    assert!(vetted.is_ordered);
}
