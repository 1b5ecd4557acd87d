//! `cfdb enrich labels`, against a mock of the endpoint.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::mock::{Mock, Request, SILENCE, reply};
use super::{cfdb, configure, shop};
use crate::support::{Run, Workspace, column};

const KEY: &str = "sk-very-secret";

/// Without embeddings: the concept, the cluster of `shout` and `yell`, and their pair.
const QUESTIONS: usize = 3;

fn labelled_shop() -> Workspace {
    let shop = shop("chat = 'judge'");
    shop.write(".cfdb/concepts/shop.toml", "[[concept]]\nname = 'Calendar'\nitems = ['.*isWeekend']\n");
    shop
}

fn message(content: &str) -> String {
    reply(200, "", &json!({ "choices": [{ "message": { "content": content } }] }).to_string())
}

fn answer_with(request: &Request, text: &str) -> String {
    let is_pair = request.body.contains("verdict");
    message(
        &if is_pair {
            json!({ "reason": text, "verdict": "same_job" })
        } else {
            json!({ "description": text })
        }
        .to_string(),
    )
}

fn answer(request: &Request) -> String {
    answer_with(request, "It shouts.")
}

fn at(shop: &Workspace, endpoint: &Mock, args: &[&str]) -> Run {
    let url = format!("{}/v1/", endpoint.url);
    cfdb(shop, &[("CFDB_CHAT_URL", &url), ("CFDB_CHAT_KEY", KEY), ("CFDB_CHAT_TIMEOUT", "1")], args)
        .omits(KEY)
}

fn enrich(shop: &Workspace, endpoint: &Mock) -> Run {
    at(shop, endpoint, &["enrich", "labels"])
}

#[test]
fn only_enrich_labels_asks_and_only_for_what_is_new() {
    let (shop, endpoint) = (labelled_shop(), Mock::start(|request, _| answer(request)));
    let rule = "MATCH (l:ModelLabel {verdict: 'different'}) RETURN l.file AS file, l.line AS line";
    shop.write(".cfdb/rules/judged.cypher", rule);
    let check = |verdict: &str, code: &str| {
        let reply =
            at(&shop, &endpoint, &["check", "--format=json"]).says(code).says("rests_on_model").json();
        assert_eq!(reply["rules"][0]["verdict"], verdict, "{reply}");
    };
    let dump = at(&shop, &endpoint, &["dump"]).exits(0).stdout;
    check("unknown", "3 of 3 questions");
    at(&shop, &endpoint, &["run", "labels"]).exits(0).says("stale_labels");
    at(&shop, &endpoint, &["enrich"]).exits(0);
    at(&shop, &endpoint, &["enrich", "labels", "--offline"]).exits(2).says("--offline forbids");
    cfdb(&shop, &[], &["enrich", "labels"]).exits(2).says("CFDB_CHAT_URL is not set");
    cfdb(&shop, &[("CFDB_CHAT_URL", "no url")], &["enrich", "labels"])
        .exits(2)
        .says("not an http or https URL");
    assert!(endpoint.requests().is_empty());

    enrich(&shop, &endpoint).exits(0);
    let requests = endpoint.requests();
    assert_eq!(requests.len(), QUESTIONS);
    assert!(requests[0].head.starts_with("post /v1/chat/completions ") && requests[0].head.contains(KEY));
    let body: Value = requests[0].body.parse().unwrap();
    assert_eq!((&body["model"], &body["response_format"]["type"]), (&json!("judge"), &json!("json_schema")));
    assert!(requests[0].body.contains("day.getDay() === 6"));
    let rows = at(&shop, &endpoint, &["run", "labels"]).exits(0).omits("stale_labels").json()["rows"].clone();
    assert_eq!(column(&rows, "kind"), json!(["cluster", "concept", "pair"]));
    assert_eq!(column(&rows, "verdict"), json!(["", "", "same_job"]));
    assert_eq!(column(&rows, "model"), json!(["judge", "judge", "judge"]));
    check("pass", "judge");
    assert_eq!(at(&shop, &endpoint, &["dump"]).exits(0).stdout, dump);

    shop.shell("rm -r .cfdb/db").exits(0);
    shop.write("src/cart.ts", format!("\u{feff}\n{}", shop.read("src/cart.ts")).replace('\n', "\r\n"));
    enrich(&shop, &endpoint).exits(0);
    shop.write("src/clock.ts", shop.read("src/clock.ts").replace('6', "5"));
    check("unknown", "1 of 3 questions, such as the concept `Calendar`");
    assert!(endpoint.requests().is_empty());
    enrich(&shop, &endpoint).exits(0);
    assert_eq!(endpoint.requests().len(), 1);
    check("pass", "judge");
    configure(&shop, "chat = 'another'");
    check("unknown", "3 of 3 questions");
}

#[test]
fn a_checkout_cannot_name_the_endpoint() {
    let (shop, endpoint) = (labelled_shop(), Mock::start(|request, _| answer(request)));
    configure(&shop, &format!("chat = 'judge'\nurl = '{}'", endpoint.url));
    cfdb(&shop, &[], &["enrich", "labels"]).exits(2).says("config.toml:3").says("unknown field `url`");
    configure(&shop, "");
    enrich(&shop, &endpoint).exits(2).says("is off");
    at(&shop, &endpoint, &["run", "labels"]).exits(2).says("names no `chat`");
    assert!(endpoint.requests().is_empty());
}

/// The endpoint answers the first question and then fails in one way, which is to cost `attempts` more requests.
/// What was answered stays, and the next run asks for the rest.
#[track_caller]
fn fails_with(failure: String, attempts: usize, cause: &str) {
    let shop = labelled_shop();
    let broken =
        Mock::start(move |request, number| if number == 0 { answer(request) } else { failure.clone() });
    enrich(&shop, &broken).exits(2).says("2 of 3 questions").says(cause);
    assert_eq!(broken.requests().len(), 1 + attempts, "{cause}");
    let kept = at(&shop, &broken, &["run", "labels"]).exits(0).says("stale_labels").json();
    assert_eq!(column(&kept["rows"], "subject"), json!(["Calendar"]));
    let mended = Mock::start(|request, _| answer(request));
    enrich(&shop, &mended).exits(0);
    assert_eq!(mended.requests().len(), 2);
}

#[test]
fn a_timeout_is_retried_and_reported() {
    fails_with(SILENCE.to_owned(), 6, "after 3 attempts, 127.0.0.1 timed out");
}

#[test]
fn a_rate_limit_or_an_outage_is_retried_and_reported() {
    fails_with(reply(429, "retry-after: 0\r\n", r#"{"error": {"message": "slow down"}}"#), 6, "slow down");
    fails_with(reply(429, "retry-after: 86400\r\n", ""), 2, "429");
    fails_with(reply(503, "retry-after: 0\r\n", "<html>"), 6, "503");
}

#[test]
fn a_dropped_connection_is_retried_and_reported() {
    fails_with(String::new(), 6, "the connection to 127.0.0.1 failed");
}

#[test]
fn a_malformed_reply_is_retried_and_reported() {
    fails_with(reply(200, "", "<html>"), 6, "holds no message");
    fails_with(message("They are alike."), 6, "not a JSON object");
    fails_with(message(r#"{"reason": "x", "verdict": "maybe"}"#), 6, "another verdict");
    fails_with(message(r#"{"description": " "}"#), 6, "empty or too long");
    fails_with(message(&"x".repeat(2 << 20)), 6, "too large");
}

#[test]
fn a_refusal_is_not_retried_and_a_redirect_is_not_followed() {
    fails_with(reply(401, "", &format!("wrong key {KEY}")), 1, "check CFDB_CHAT_KEY");
    fails_with(reply(400, "", "too long"), 2, "too long");
    let elsewhere = Mock::start(|request, _| answer(request));
    fails_with(reply(303, &format!("location: {}\r\n", elsewhere.url), ""), 1, "check CFDB_CHAT_URL");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn passing_failures_cost_nothing_and_a_lasting_outage_ends_the_run() {
    let (shop, limit) = (labelled_shop(), || reply(429, "retry-after: 0\r\n", ""));
    let down = Mock::start(move |_, _| limit());
    enrich(&shop, &down).exits(2).says("3 of 3 questions");
    assert_eq!(down.requests().len(), 6);
    let unsteady =
        Mock::start(move |request, number| [limit(), message("{"), answer(request)][number % 3].clone());
    enrich(&shop, &unsteady).exits(0);
    assert_eq!(unsteady.requests().len(), 3 * QUESTIONS);
}

#[test]
fn a_models_text_stays_text() {
    let text = "'}) DELETE n // <b>é</b>\n::error::x \u{1b}[2J{file}";
    let (shop, endpoint) = (labelled_shop(), Mock::start(move |request, _| answer_with(request, text)));
    enrich(&shop, &endpoint).exits(0);
    let kept = "'}) DELETE n // <b>é</b> ::error::x [2J{file}";
    assert_eq!(at(&shop, &endpoint, &["run", "labels"]).exits(0).json()["rows"][0]["text"], kept);
    let rule =
        "// message: {text}\nMATCH (l:ModelLabel) RETURN l.text AS text, l.file AS file, l.line AS line";
    shop.write(".cfdb/rules/told.cypher", rule);
    at(&shop, &endpoint, &["check", "--format=text"]).exits(1).says(kept);
}

/// As `what_is_emitted_and_the_schema_table_agree` does for the other layers.
#[test]
fn a_keyspace_takes_all_that_the_schema_declares_for_models() {
    let (shop, endpoint) = (labelled_shop(), Mock::start(|request, _| answer(request)));
    configure(&shop, "chat = 'judge'\nembeddings = 'model'");
    shop.write("src/again.ts", "import { shout } from './cart';\nexport function shoutText(text: string) {\n  return shout(text).trim().toUpperCase().split(' ').join('! ').concat('!').padEnd(80, '!');\n}\n");
    at(&shop, &endpoint, &["extract", "--keyspace=all"]).exits(0);
    at(&shop, &endpoint, &["enrich", "labels", "--keyspace=all"]).exits(0);
    let dump = at(&shop, &endpoint, &["dump", "--keyspace=all"]).exits(0).stdout;
    shop.write("../all.jsonl", &dump);
    at(&shop, &endpoint, &["extract", "--facts", "../all.jsonl"]).exits(0);

    let mut emitted = BTreeSet::new();
    for fact in dump.lines().map(|line| line.parse::<Value>().unwrap()) {
        let props = fact["props"].as_object().into_iter().flatten();
        let set = props.filter(|(_, value)| ![json!(""), json!(0), json!(false)].contains(value));
        emitted.extend(set.map(|(name, _)| format!("{}.{name:?}", fact["label"])));
    }
    for node in at(&shop, &endpoint, &["schema"]).exits(0).json()["nodes"].as_array().unwrap() {
        let attributes = node["attributes"].as_array().unwrap().iter();
        for attribute in attributes.filter(|it| it["layer"] == "embeddings" || it["layer"] == "labels") {
            let name = format!("{}.{}", node["label"], attribute["name"]);
            assert!(emitted.contains(&name), "{name} is never emitted");
        }
    }
    let described = "MATCH (:ModelLabel)-[:DESCRIBES]->(it) WHERE it.name IN ['Calendar', 'orderSum'] \
        RETURN DISTINCT it.name AS name ORDER BY name";
    let rows = at(&shop, &endpoint, &["query", described, "--keyspace=all"]).exits(0).json()["rows"].clone();
    assert_eq!(column(&rows, "name"), json!(["Calendar", "orderSum"]));
}
