//! What each format holds, and that source text stays text in it.

use serde_json::{Value, json};

use crate::support::{Workspace, column, repository};

const HOSTILE: &str = r#"pub const A: &str = "=1+1\n::error::x ##[error]y <b>|[a](b) ]]> \u{1b}[31m @all";"#;

fn hostile() -> Workspace {
    let shop = Workspace::shop(HOSTILE);
    let rule = "// message: {text}\nMATCH (l:Literal) RETURN l.text AS text, l.file AS file, l.line AS line, l.col AS col";
    shop.write(".cfdb/rules/clock.cypher", rule);
    shop
}

#[test]
fn source_text_stays_text() {
    let shop = hostile();
    let check = |format| shop.cfdb(&["check", "--format", format]).exits(1).omits("\u{1b}");
    let github = check("github").omits("##[").stdout;
    assert_eq!(github.lines().filter(|line| line.starts_with("::")).count(), 1, "{github}");
    assert!(
        github.starts_with("::error file=src/lib.rs,line=1,col=21,title=clock::=1+1%0A::error::x"),
        "{github}"
    );
    check("markdown").says(r"&lt;b&gt;\|\[a\]\(b\)").omits("@all");
    check("junit").says("&lt;b&gt;").omits("]]>").says(r#"tests="1" failures="1" errors="0""#);
    check("text");
    let rows = |format| shop.cfdb(&["run", ".cfdb/rules/clock.cypher", "--format", format]).exits(0);
    assert!(rows("csv").stdout.starts_with("text,file,line,col\n\"'=1+1\n"));
    rows("text").omits("\u{1b}").says("1 row");
    assert_eq!(rows("jsonl").json()["line"], 1);
}

#[test]
fn sarif_fingerprints_survive_a_move_and_tell_twins_apart() {
    let source = "pub fn pay() { chrono::Utc::now(); chrono::Utc::now(); }";
    let shop = Workspace::shop(source);
    let results = || shop.cfdb(&["check", "--format", "sarif"]).exits(1).json()["runs"][0]["results"].clone();
    let before = results();
    shop.write("src/lib.rs", format!("\n\n{source}"));
    let (prints, after) = (column(&before, "partialFingerprints"), results());
    assert_ne!(prints[0], prints[1]);
    assert_eq!(column(&after, "partialFingerprints"), prints);
    let place = json!({"artifactLocation": {"uri": "src/lib.rs"}, "region": {"startLine": 3, "startColumn": 29, "endColumn": 32}});
    assert_eq!(after[0]["locations"][0]["physicalLocation"], place);
}

#[test]
#[ignore = "installs the SARIF schema and a validator from npm"]
fn sarif_is_valid() {
    let shop = hostile();
    shop.write("src/lib.rs", format!("mod absent;\n{HOSTILE}"));
    shop.write(".cfdb/rules/broken one.cypher", "MATCH (n:Nope) RETURN n");
    shop.write(".cfdb/rules/placeless.cypher", "// severity: warning\nMATCH (c:Crate) RETURN c.name");
    let log = shop.cfdb(&["check", "--format", "sarif"]).exits(2).stdout;
    let validate = format!("'{}' log.sarif", repository().join("ci/validate-sarif.sh").display());
    shop.write("log.sarif", &log);
    shop.shell(&validate).exits(0);
    shop.write("log.sarif", shop.cfdb(&["check", "--format", "sarif", "--since=nope"]).exits(2).stdout);
    shop.shell(&validate).exits(0);
    shop.write("log.sarif", log.replace(r#""level":"error""#, r#""level":"fatal""#));
    shop.shell(&validate).exits(1).says("level");
}

#[test]
fn a_capped_reply_says_so_and_keeps_every_file() {
    let shop = Workspace::shop("mod z;\nfn a() {}\nfn b() {}\nfn c() {}\n");
    shop.write("src/z.rs", "fn z() {}\n");
    let cypher = "MATCH (f:Item {kind: 'Fn'}) RETURN f.name AS name, f.file AS file";
    let names = |cypher: &str| {
        let reply = shop.cfdb(&["query", cypher, "--limit", "2"]).exits(0).json();
        assert_eq!([&reply["total"], &reply["truncated"]], [&json!(4), &json!(true)]);
        column(&reply["rows"], "name")
    };
    assert_eq!(names(cypher), json!(["a", "z"]));
    assert_eq!(names(&format!("{cypher} ORDER BY name")), json!(["a", "b"]));
    shop.cfdb(&["query", cypher, "--limit", "2", "--format", "csv"]).says("2 of 4 rows");
}

#[test]
fn replies_have_the_documented_shape() {
    let shop = Workspace::shop("pub fn pay() {}");
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    let reply = shop.cfdb(&["query", "RETURN 1 AS one"]).exits(0).json();
    assert_eq!(keys(&reply), "columns rows total truncated warnings snapshot");
    assert_eq!(keys(&reply["snapshot"]), "keyspace digest rev dirty");
    for args in [&["run", "calers"][..], &["query", "--nope", "--format", "json"]] {
        assert_eq!(keys(&shop.cfdb(args).exits(2).json()["error"]), "kind message hint");
    }
    shop.cfdb(&["query", "RETURN 1", "--format", "sarif"]).exits(2).says("no format `sarif`");
}

#[test]
fn parameters_and_sets_are_bound() {
    let shop = Workspace::shop("fn a() {}\nfn b() {}\nfn c() {}\n");
    shop.write("plan.toml", "\u{feff}names = ['a', 'c']\r\n");
    shop.write("plan.json", r#"{"names": ["a", "c"]}"#);
    let cypher = "MATCH (f:Item) WHERE f.name IN $names AND f.line > $after RETURN f.name AS name";
    for sets in ["plan.toml", "plan.json"] {
        assert_eq!(
            shop.cfdb(&["query", cypher, "--sets", sets, "--param", "after=1"]).exits(0).json()["rows"],
            json!([{"name": "c"}])
        );
    }
    shop.write("plan.toml", "\nnames = 'a'");
    shop.cfdb(&["query", cypher, "--sets", "plan.toml"]).exits(2).says("plan.toml:2");
}

#[test]
fn completions_and_the_manual_cover_the_commands() {
    let anywhere = Workspace::new("");
    anywhere.cfdb(&["completions", "bash"]).exits(0).says("--allow-incomplete");
    anywhere.cfdb(&["man"]).exits(0).says(".SS check").says(r"\-\-allow\-incomplete");
}
