//! A request that goes wrong costs only itself, and no worker outlives the server.

use std::net::TcpStream;

use serde_json::{Value, json};

use super::clients::{Response, Server, is_running, signal, wait_until};
use super::{ENDLESS, FUNCTIONS, shop};

/// Starts a query that does not end, and returns when a worker has it or it waits for one.
fn occupy(server: &Server) -> TcpStream {
    let (running, queued) = server.load();
    let stream = server.open("POST /v1/query", &[], &json!({ "cypher": ENDLESS }).to_string());
    wait_until("the query is taken", || server.load() > (running, queued));
    stream
}

#[test]
fn time_and_rows_are_limited_whatever_a_request_asks_for() {
    let workspace = shop();
    let server = Server::start(&workspace, &["--timeout", "2", "--limit", "2", "--workers", "1"]);
    let before = server.process.workers();
    server.post("query", json!({ "cypher": ENDLESS, "timeout": 9999 })).refuses(422, "limit", "out of time");
    assert!(!is_running(&before[0]), "the query may still be running");

    let capped = server.post("query", json!({ "cypher": FUNCTIONS, "limit": 9999 })).is(200);
    assert_eq!(capped["rows"].as_array().unwrap().len(), 2);
    assert_eq!((&capped["total"], &capped["truncated"]), (&json!(5), &json!(true)));

    // A worker that says nothing at all is given up on too.
    signal("STOP", &server.process.workers()[0]);
    server.post("query", json!({ "cypher": FUNCTIONS })).refuses(422, "limit", "was stopped");
    server.query(FUNCTIONS);
}

#[test]
fn memory_is_limited() {
    let workspace = shop();
    let server = Server::start(&workspace, &["--memory", "400", "--timeout", "100"]);
    let large = "UNWIND range(1, 3000) AS a UNWIND range(1, 3000) AS b RETURN a * 3000 + b";
    server.post("query", json!({ "cypher": large })).refuses(422, "limit", "400 MiB");
    server.query(FUNCTIONS);
}

#[test]
fn a_crash_costs_only_its_own_request() {
    let workspace = shop();
    let server = Server::start(&workspace, &["--timeout", "100"]);
    let (doomed, worker) = (occupy(&server), server.process.workers().remove(0));
    let rows = server.query(FUNCTIONS)["rows"].take();
    signal("KILL", &worker);
    Response::read(doomed).refuses(500, "internal", "died");

    // One that dies while idle costs none.
    signal("KILL", &server.process.workers()[0]);
    assert_eq!(server.query(FUNCTIONS)["rows"], rows);
}

#[test]
fn a_full_queue_refuses_at_once_and_a_client_that_leaves_frees_its_place() {
    let workspace = shop();
    let server = Server::start(&workspace, &["--workers", "1", "--queue", "1", "--timeout", "9999"]);
    let clients = [occupy(&server), occupy(&server)];
    assert_eq!(server.load(), (1, 1));
    let refused = server.post("query", json!({ "cypher": FUNCTIONS }));
    refused.refuses(503, "busy", "queue is full");
    assert!(refused.head.contains("retry-after: 1"));

    drop(clients);
    wait_until("both are gone", || server.load() == (0, 0));
    server.query(FUNCTIONS);
}

#[test]
fn no_worker_outlives_the_server() {
    let workspace = shop();
    for name in ["TERM", "KILL"] {
        let mut server = Server::start(&workspace, &["--timeout", "9999"]);
        let client = occupy(&server);
        server.query(FUNCTIONS);
        let workers = server.process.workers();
        assert_eq!(workers.len(), 2, "one that is busy and one that is idle");

        signal(name, &server.process.child.id().to_string());
        let status = server.process.child.wait().unwrap();
        if name == "TERM" {
            assert_eq!(status.code(), Some(0));
            assert!(!workers.iter().any(|pid| is_running(pid)));
            Response::read(client).refuses(503, "busy", "shutting down");
        }
        wait_until("the workers are gone", || !workers.iter().any(|pid| is_running(pid)));
    }
}

#[test]
fn the_query_log_has_each_query_with_its_outcome() {
    let workspace = shop();
    let server = Server::start(&workspace, &["--query-log", "../queries.jsonl"]);
    server.query(FUNCTIONS);
    server.post("run", json!({ "name": "callers", "params": { "symbol": "absent" } })).is(404);
    let log = workspace.read("../queries.jsonl");
    let log: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(log.len(), 2);
    assert_eq!((&log[0]["cypher"], &log[0]["total"]), (&json!(FUNCTIONS), &json!(5)));
    assert_eq!(
        (&log[1]["params"]["symbol"], &log[1]["error"]["kind"]),
        (&json!("absent"), &json!("not_found"))
    );
}
