//! What the tests of every language ask of it.

use serde_json::{Value, json};

use crate::support::{Workspace, column, files_below};

/// A component that sends `DELETE /api/orders/{id}`.
const CLIENT: &str = r#"
//- web/package.json
{ "name": "web" }
//- web/Orders.tsx
export function Orders({ id }: { id: string }) {
  return <button onClick={() => fetch(`/api/orders/${id}`, { method: "DELETE" })} />;
}
"#;

/// Asserts that the sites that call `qname` in a fixture are exactly its `count` lines marked `HIT` or `TESTHIT`.
#[track_caller]
pub fn expect_marked_calls(fixture: &str, qname: &str, count: usize) {
    let traps = Workspace::copy_of(fixture);
    let mut marked = Vec::new();
    for file in files_below(&traps.root) {
        let name = file.strip_prefix(&traps.root).unwrap().to_str().unwrap();
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| line.contains("HIT ")) {
            marked
                .push(json!({"file": name, "line": number, "is_test": line.contains("TESTHIT")}).to_string());
        }
    }
    let rows = traps.rows(&format!(
        "MATCH (s:CallSite)-[:CALLS]->(:Item {{qname: '{qname}'}}) \
         RETURN s.file AS file, s.line AS line, s.is_test AS is_test"
    ));
    let mut found = Vec::from_iter(rows.as_array().unwrap().iter().map(ToString::to_string));
    found.sort();
    marked.sort();
    assert_eq!((marked.len(), found), (count, marked));
}

/// Puts a component beside a server, and gives the tables that its `DELETE /api/orders/{id}` leads to, sorted.
#[track_caller]
pub fn tables_behind_a_component(server: &Workspace) -> Value {
    server.add(CLIENT);
    let rows = server.rows(
        "MATCH (:Item {qname: 'web/Orders.tsx:Orders'})-[:INVOKES_AT]->(:CallSite)-[:REQUESTS]->(:EntryPoint)-[:EXPOSES]->(handler:Item)
         MATCH (handler)-[:CALLS*0..3]->(:Item)-[:ACCESSES_AT]->(access:DbAccess)
         RETURN DISTINCT access.db_table AS name ORDER BY name",
    );
    column(&rows, "name")
}

/// The arguments that `affected-tests` gives a runner while a committed file has `new` for `old`, joined by spaces.
#[track_caller]
pub fn selected_after(workspace: &Workspace, format: &str, [file, old, new]: [&str; 3]) -> String {
    let before = workspace.read(file);
    assert!(before.contains(old), "no `{old}` in {file}");
    workspace.write(file, before.replace(old, new));
    let run = workspace.cfdb(&["run", "affected-tests", "--since", "HEAD", "--format", format]).exits(0);
    workspace.write(file, before);
    Vec::from_iter(run.stdout.split_whitespace()).join(" ")
}
