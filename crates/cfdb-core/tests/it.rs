use std::collections::BTreeSet;

use cfdb_core::paths::{CratePaths, Lookup};
use cfdb_core::shard::ShardStore;
use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Place, Sources, comment, jsonl, schema};

fn sample() -> Facts {
    let mut facts = Facts::default();
    let item = |qname: &str| Node::new(Label::ITEM, Id::of(&[qname])).with("qname", qname);
    let pay =
        facts.add(item("shop::pay").with("cyclomatic", 3_u32).with("paths", vec!["a,\"b\"".to_owned()]));
    let log = facts.add(item("shop::log").with("doc_text", "é\n\u{0}\\").at("src/lib.rs", 1, 4));
    facts.link(pay, EdgeLabel::USES, log);
    facts.link(pay, EdgeLabel::CALLS, log);
    facts.link(log, EdgeLabel::CALLS, log);
    facts.link(pay, EdgeLabel::CALLS, log);
    facts
}

fn text(facts: &Facts) -> String {
    let mut bytes = Vec::new();
    jsonl::write(facts, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn an_id_depends_on_where_its_parts_end() {
    assert_ne!(Id::of(&["ab", "c"]), Id::of(&["a", "bc"]));
    let id = Id::of(&["a"]);
    assert_eq!(Id::parse(&id.to_string()), id);
    assert_eq!(id.hex(), id.to_string().as_bytes());
}

#[test]
fn layers_joined_again_are_the_facts_that_were_split() {
    let mut whole = sample();
    whole.canonicalize();
    assert_eq!((whole.nodes[0].str("qname"), whole.edges.len()), ("shop::log", 3));
    let layers = sample().into_layers().unwrap();
    assert_eq!(layers.keys().copied().collect::<Vec<_>>(), [Layer::Base, Layer::References, Layer::Metrics]);
    let mut joined = Facts::default();
    layers.values().rev().for_each(|layer| joined.append(jsonl::read(&text(layer)).unwrap()));
    joined.canonicalize();
    assert_eq!(joined, whole);
}

#[test]
fn facts_that_break_the_schema_are_named() {
    let mut facts = sample();
    assert_eq!(facts.violations(), [""; 0]);
    facts.link(facts.nodes[0].id, EdgeLabel::HAS_FIELD, facts.nodes[1].id);
    assert_eq!(facts.violations(), ["HAS_FIELD cannot go from Item to Item"]);
    assert!(facts.into_layers().is_err());
}

#[test]
fn a_float_reads_back_exactly() {
    let (mut facts, mut random) = (Facts::default(), fastrand::Rng::with_seed(1));
    for score in std::iter::repeat_with(|| random.f64()).take(200).chain([1.184_467_440_737_095_5e20]) {
        facts.add(Node::patch(Label::ITEM, Id::of(&[])).with("test_coverage", score));
    }
    assert_eq!(jsonl::read(&text(&facts)), Ok(facts));
}

/// `CFDB_FUZZ_ROUNDS` makes it run longer.
#[test]
fn damaged_jsonl_is_refused_or_reads_back_the_same() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(2_000, |rounds| rounds.parse().unwrap());
    let pieces = [
        "\"",
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "null",
        "-1e999",
        "18446744073709551615",
        "\\ud800",
        "\n",
        "é",
        "1.5",
    ];
    let (original, mut random) = (text(&sample()), fastrand::Rng::with_seed(1));
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut damaged = original.clone();
        for _ in 0..random.usize(1..4) {
            let start = damaged.floor_char_boundary(random.usize(..damaged.len()));
            let end = damaged.floor_char_boundary(start + random.usize(..6));
            damaged.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        match jsonl::read(&damaged) {
            Ok(facts) => {
                accepted += 1;
                assert_eq!(jsonl::read(&text(&facts)), Ok(facts), "{damaged}");
            }
            Err((line, _)) => assert!((1..=damaged.lines().count()).contains(&line), "{damaged}"),
        }
    }
    assert!(accepted > 0 && accepted < rounds);
}

#[test]
fn no_name_in_the_schema_is_declared_twice() {
    let table = schema::table();
    let attributes = table
        .nodes
        .iter()
        .flat_map(|node| node.attributes.iter().map(|a| format!("{}.{}", node.label, a.name)));
    let pairs = table
        .edges
        .iter()
        .flat_map(|edge| edge.pairs.iter().map(|pair| format!("{} {} {}", pair.from, edge.label, pair.to)));
    let mut seen = BTreeSet::new();
    assert_eq!(attributes.chain(pairs).find(|name| !seen.insert(name.to_lowercase())), None);
}

#[test]
fn sources_record_what_was_looked_for_and_not_found() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Sources::new(folder.path().to_str().unwrap(), Vec::new());
    let sources = open();
    assert!(sources.read("src/../a.rs").is_err());
    assert_eq!(sources.relative(folder.path().with_file_name("other").to_str().unwrap()), "../other");
    assert!(open().matches(&sources.inputs()));
    std::fs::write(folder.path().join("a.rs"), "").unwrap();
    assert!(sources.read("a.rs").is_err() && !open().matches(&sources.inputs()));
}

#[test]
fn a_path_is_followed_through_re_exports() {
    let index: CratePaths = serde_json::from_str(
        r#"{"scopes": {
            "c": {"names": {"prelude": [{"qname": "c::prelude", "kind": "Module"}]}},
            "c::prelude": {"names": {"Utc": [{"qname": "c::Utc", "kind": "Struct"}]}, "is_open": true},
            "c::Utc": {"names": {"now": [{"qname": "c::Utc::now", "kind": "Method"}]}}}}"#,
    )
    .unwrap();
    assert!(
        matches!(index.lookup("c::prelude::Utc::now"), Lookup::Found(found) if found[0].qname == "c::Utc::now")
    );
    assert_eq!(
        index.lookup("c::prelude::Utc::nwo"),
        Lookup::Missing { nearest: Some("c::Utc::now".to_owned()) }
    );
    assert_eq!(index.lookup("c::prelude::Generated"), Lookup::Unknown);
}

#[test]
fn a_place_counts_characters() {
    let place = Place::of_span("f", "a\r\né = oops\r\nb", 8..99);
    assert_eq!((place.to_string().as_str(), place.len, place.text.as_str()), ("f:2:5", 4, "é = oops"));
}

#[test]
fn only_comments_with_meaning_are_facts() {
    assert_eq!(comment::classify("/* cfdb:allow(a) why */"), Some(("suppression", "cfdb:allow(a) why")));
    assert_eq!(comment::classify("// TODO(tax): later"), Some(("todo", "TODO(tax): later")));
    assert_eq!(comment::classify("// TODOS are fine"), None);
}

/// Nodes of every label with every attribute, over values that need each width of column.
fn random_facts(rng: &mut fastrand::Rng) -> Facts {
    let mut facts = Facts::default();
    for kind in &schema::table().nodes {
        for at in 0..rng.usize(0..4) {
            let mut node = Node::new(kind.label, Id::of(&[kind.label.as_str(), &at.to_string()]));
            for attribute in kind.attributes.iter().filter(|it| it.layer.is_stored()) {
                let mut text = || ["", "é\0", "a", &"x".repeat(300)][rng.usize(0..4)].to_owned();
                let value = match attribute.ty {
                    schema::Type::String => text().into(),
                    schema::Type::StringList => [text(), text()][..at % 3].to_vec().into(),
                    schema::Type::Int => (rng.i64(..) >> rng.u32(0..64)).into(),
                    schema::Type::Float => [0.0, -0.0, rng.f64()][rng.usize(0..3)].into(),
                    schema::Type::Bool => rng.bool().into(),
                };
                node.props.insert(attribute.name, value);
            }
            facts.add(node);
        }
    }
    facts
}

#[test]
fn a_shard_gives_back_exactly_its_facts_and_a_damaged_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let open = || ShardStore::new(Some(folder.path().to_str().unwrap().into()));
    for seed in 0..40 {
        let mut facts = random_facts(&mut fastrand::Rng::with_seed(seed));
        facts.link(facts.nodes[0].id, EdgeLabel::CALLS, Id::of(&["in another file"]));
        let layers = schema::table().nodes.iter().flat_map(|it| &it.attributes).map(|it| it.layer).collect();
        let shards = open().put(facts.clone(), &layers).unwrap();
        let mut back = open().unpack(&shards).unwrap();
        back.canonicalize();
        facts.canonicalize();
        assert_eq!(text(&back), text(&facts), "seed {seed}");
        assert_eq!(back, facts);

        std::fs::write(folder.path().join(shards.0[&Layer::Base].0.to_string()), "torn").unwrap();
        assert!(!open().has(&shards));
        assert!(open().put(facts, &layers).unwrap() == shards && open().has(&shards));
    }
}

#[test]
fn attributes_that_the_schema_lacks_keep_their_place_among_the_others() {
    let line = r#"{"id":"00000000000000000000000000000001","kind":"node","label":"Item","props":{"aaa":1,"line":"","mmm":"","name":"","zzz":true}}"#;
    assert_eq!(text(&jsonl::read(line).unwrap()), format!("{line}\n"));
}
