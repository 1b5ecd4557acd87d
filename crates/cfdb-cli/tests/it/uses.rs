//! The catalog's questions about uses and flow, in TypeScript and in Rust.

use serde_json::Value;

use crate::support::{Run, Workspace};

/// `query` is a name, then `key=value` parameters and flags.
fn run(workspace: &Workspace, query: &str) -> Run {
    let args = query.split(' ').map(|arg| {
        if arg.contains('=') && !arg.starts_with('-') { format!("--param={arg}") } else { arg.to_owned() }
    });
    let args: Vec<String> = args.collect();
    workspace.cfdb(&std::iter::once("run").chain(args.iter().map(String::as_str)).collect::<Vec<_>>())
}

/// Each case is a query, some of its columns, and its rows with those columns joined by spaces.
#[track_caller]
fn check(workspace: &Workspace, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (query, columns, expected) in cases {
        let reply = run(workspace, query).exits(0).json();
        let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let row = |row: &Value| {
            columns
                .split(' ')
                .map(|column| cell(&row[column]))
                .collect::<Vec<_>>()
                .join(" ")
                .trim()
                .to_owned()
        };
        let found = reply["rows"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join("; ");
        if found != *expected {
            wrong.push(format!("{query}\n  expected: {expected}\n     found: {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const SCRIPTS: &str = r#"//- tsconfig.json
{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }
//- impl.tsx
export function sb() {}
export default class Client { constructor() {} send() {} }
export interface Bid { project_id: string }
export let count = 0
export const View = (props: { id: string }) => null
export enum Status { Open, Closed }
export const KINDS = ["used", "unused"] as const
export function forTests() {}
export function forgotten() {}
//- category.ts
export { sb, type Bid } from "./impl"
//- index.ts
export * from "./category"
//- lib/calls.ts
import Client, { sb, sb as sbClient } from "@/impl"
import { sb as unused } from "../index"
import * as all from "../index"
export function calls(callback: () => void) {
  sb(); sbClient(); all.sb()
  const { sb: taken } = all
  taken(); [1].map(sb)
  new Client().send(); callback()
}
//- lib/types.ts
import type { Bid } from "../category"
type Alias = Bid
type Wide = Bid & { more: 1 }
function read(bids: Array<Bid>): Bid {
  const { project_id } = bids[0]
  return { project_id: bids[0].project_id } satisfies Bid
}
//- lib/values.tsx
import { count, View, Status, KINDS } from "../impl"
count = count + 1
const view = <View id="project_id" /> // project_id
let status: Status = Status.Open, kind = KINDS[0], project_id = { at: "project_id" }
type Key = "project_id"
find("project_id"); sql`select project_id from bids`; sql`select old_project_ids`
//- tests/bid.test.ts
import { forTests, sb } from "../impl"
import type { Bid } from "../impl"
vi.mock("@/lib/digest")
it("works", () => { forTests(); sb(); const bid: Bid = { project_id: "1" } })
//- tests/fixtures/bid.json
{ "project_id": 1,
  "column": "project_id" }
"#;

#[test]
fn calls_and_imports_in_typescript() {
    let workspace = Workspace::new(SCRIPTS);
    let callers = "callers symbol=impl.tsx:sb";
    check(
        &workspace,
        &[
            (
                callers,
                "reached name line",
                "direct sb 5; aliased sbClient 5; re_export sb 5; destructured taken 7; indirect sb 7; direct sb 4",
            ),
            ("callers symbol=sb path=tests", "caller file", "tests/bid.test.ts:works tests/bid.test.ts"),
            ("callers symbol=sb path=tests include_tests=false", "file", ""),
            ("callers symbol=Client.constructor", "kind line", "new 8"),
            (
                "callees symbol=calls",
                "callee reached",
                "impl.tsx:sb direct; impl.tsx:sb aliased; impl.tsx:sb re_export; impl.tsx:sb destructured; \
                 globalThis:Array.map direct; impl.tsx:sb indirect; impl.tsx:Client direct; \
                 impl.tsx:Client.send direct; callback indirect",
            ),
            (
                "importers symbol=@/impl path=lib/calls",
                "style alias specifier unused",
                "default Client @/impl false; named  @/impl false; named sbClient @/impl false; named unused ../index true",
            ),
            ("importers symbol=index.ts", "style", "named; namespace"),
            (
                "importers symbol=category.ts",
                "style type_only re_export",
                "glob false true; named true false",
            ),
            (
                "reexport-chain symbol=sb include_tests=false",
                "kind file distance",
                "declaration impl.tsx 0; re_export category.ts 1; re_export index.ts 2; importer lib/calls.ts 0; \
                 importer lib/calls.ts 0; importer lib/calls.ts 2",
            ),
            (
                "dead-exports path=impl",
                "item status",
                "impl.tsx:forTests test_only; impl.tsx:forgotten unused",
            ),
        ],
    );
    let capped = run(&workspace, &format!("{callers} --limit=2")).exits(0).json();
    assert!(capped["truncated"] == true && capped["total"] == 6, "{capped}");
    run(&workspace, "callers symbol=gone.ts:sb").exits(2).says("gone.ts:sb");
}

#[test]
fn types_values_and_strings_in_typescript() {
    check(
        &Workspace::new(SCRIPTS),
        &[
            ("references symbol=count", "kind line", "import 1; write 2; read 2"),
            ("references symbol=View", "kind enclosing", "import lib/values.tsx; jsx lib/values.tsx:view"),
            (
                "references symbol=Bid include_tests=false",
                "kind line",
                "re_export 1; type_only 1; type 2; type 3; type 4; type 4; type 6",
            ),
            (
                "type-evolution symbol=Bid.project_id include_tests=false",
                "kind",
                "re_export; declaration; type_only; alias; intersection; generic; return_type; destructuring; key; \
                 property_access; satisfies",
            ),
            (
                "enum-member-uses symbol=Status",
                "kind member unused",
                "declaration Open false; declaration Closed true; type_position  false; member_access Open false",
            ),
            (
                "enum-member-uses symbol=KINDS",
                "kind member unused",
                "declaration used false; declaration unused true; member_access used false",
            ),
            (
                "string-literal-uses value=project_id",
                "kind line",
                "jsx_prop 3; value 4; type 5; argument 6; sql_tag 6",
            ),
            ("string-literal-uses value=@/lib/digest", "kind", "mock_path"),
            ("fixture-uses value=project_id", "kind is_json line", "key false 4; key true 1; value true 2"),
            (
                "rename-sweep old_name=forTests old_path=lib/digest",
                "kind",
                "declaration; import; mock_path; call",
            ),
            ("rename-sweep old_name=renamed old_path=lib/gone", "kind", ""),
        ],
    );
}

#[test]
fn the_same_files_answer_for_rust() {
    let workspace = Workspace::shop(
        "mod inner {
    pub struct Bid { pub total: u8 }
    pub enum Status { Open, Closed }
    pub fn pay(_: &str) {}
    pub fn for_tests() {}
    pub fn forgotten() {}
}
pub use inner::{Bid, Status, for_tests, forgotten, pay};
use inner::pay as settle;
fn run(bid: Bid, status: Status) -> u8 {
    settle(\"project_id\");
    if let Status::Open = status {}
    let total = bid.total;
    total
}
#[test]
fn works() { for_tests(); assert_eq!(\"a\", \"project_id\"); }
",
    );
    check(
        &workspace,
        &[
            ("callers symbol=pay", "reached name line", "aliased settle 11"),
            ("references symbol=pay", "kind line", "re_export 8; import 9; read 11"),
            ("importers symbol=pay", "alias re_export unused", "true false; settle false false"),
            ("reexport-chain symbol=pay", "kind line", "declaration 4; re_export 8; importer 9"),
            ("dead-exports", "line status", "5 test_only; 6 unused"),
            ("type-evolution symbol=Bid", "kind property line", "declaration  2; type  10; read total 13"),
            ("enum-member-uses symbol=Status::Open", "kind line", "declaration 3; member_access 12"),
            ("string-literal-uses value=project_id include_tests=false", "kind line", "argument 11"),
            ("fixture-uses value=project_id", "kind line", "value 17"),
            ("rename-sweep old_name=for_tests", "kind line", "declaration 5; import 8; call 17"),
        ],
    );
}

const FLOWS: &str = r#"//- a.ts
import * as fs from "node:fs"; import { save } from "./b"; import { createClient } from "@supabase/supabase-js"
function chain() { const a = 1; const b = a; const c = b; const d = c; const e = d }
function object(user) { const { id, name } = user }
function array(list) { const [first] = list }
function spread(payload) { const merged = { ...payload }; save(merged) }
function argument(value) { save(value) }
function result(data) { return data }
function mutation(value, list: unknown[]) { list.push(value) }
function api(payload) { createClient<object>().from("x").insert(payload) }
function write(content) { fs.writeFile("x", content) }
function cycle(a) { let b = a; a = b }
function dynamic(object, key) { const value = object[key]; save(value) }
function branches(a) { const b = a; save(a); return b }
function recursion(n) { recursion(n) }
type OnlyType = string
class Box { held = 0; put(value) { this.held = value } take() { return this.held } }
//- b.ts
export function save(row) { fetch("/rows", { body: row }) }
"#;

#[test]
fn a_flow_trace_has_each_kind_of_hop_and_of_ending() {
    let workspace = Workspace::new(FLOWS);
    let hops = "kind confidence";
    check(
        &workspace,
        &[
            ("flow-trace file=a.ts line=2", "hop parent_hop target", "1 0 a; 2 1 b; 3 2 c; 4 3 d; 5 4 e"),
            ("flow-trace file=a.ts line=2 col=65", "target", "d; e"),
            (
                "flow-trace file=a.ts line=2 max_depth=2",
                "kind",
                "assignment; assignment; assignment; depthCutoff",
            ),
            (
                "flow-trace file=a.ts line=3",
                "kind target",
                "assignment user; destructure id; destructure name",
            ),
            ("flow-trace file=a.ts line=4", hops, "assignment exact; destructure exact"),
            ("flow-trace file=a.ts line=5", hops, "assignment exact; spread wildcard"),
            ("flow-trace file=a.ts line=6", hops, "assignment exact; argument exact"),
            (
                "flow-trace file=a.ts line=6 inter_function=true",
                "parent_hop kind enclosing",
                "0 assignment a.ts:argument; 1 argument a.ts:argument; 2 argument b.ts:save; 3 apiCall b.ts:save",
            ),
            ("flow-trace file=a.ts line=7", hops, "assignment exact; return exact"),
            ("flow-trace file=a.ts line=8", hops, "assignment exact; mutation exact"),
            ("flow-trace file=a.ts line=9", hops, "assignment exact; apiCall exact"),
            ("flow-trace file=a.ts line=10", hops, "assignment exact; write exact"),
            ("flow-trace file=a.ts line=11", "kind", "assignment; assignment; cycleCutoff"),
            ("flow-trace file=a.ts line=12", hops, "assignment exact; assignment indirect"),
            (
                "flow-trace file=a.ts line=13",
                "hop parent_hop kind",
                "1 0 assignment; 2 1 assignment; 3 2 return; 4 1 argument",
            ),
            ("flow-trace file=a.ts line=16 inter_function=true", "target", "value; held"),
            ("flow-trace file=a.ts line=14 inter_function=true", "kind", "assignment; argument; cycleCutoff"),
        ],
    );
    for line in [15, 99] {
        run(&workspace, &format!("flow-trace file=a.ts line={line}"))
            .exits(2)
            .says("no variable or parameter");
    }
    let capped = run(&workspace, "flow-trace file=a.ts line=2 --limit=1").exits(0).json();
    assert!(capped["truncated"] == true && capped["total"] == 5 && capped["rows"][0]["hop"] == 1, "{capped}");
}

#[test]
fn a_flow_trace_follows_rust_too() {
    let workspace = Workspace::new(
        r#"//- Cargo.toml
[package]
name = "shop"
edition = "2024"
//- src/lib.rs
pub fn order(pair: (u8, u8), other: u8) {
    let (amount, _) = pair;
    if amount > other { charge(amount); }
}
fn charge(cents: u8) -> u8 { cents }
"#,
    );
    check(
        &workspace,
        &[
            (
                "flow-trace file=src/lib.rs line=1",
                "hop parent_hop kind line",
                "1 0 assignment 1; 2 1 destructure 2; 3 2 argument 3",
            ),
            (
                "flow-trace file=src/lib.rs line=2 inter_function=true",
                "kind enclosing",
                "assignment shop::order; argument shop::order; argument shop::charge; return shop::charge",
            ),
            ("flow-trace file=src/lib.rs line=1 col=30", "target", "other"),
        ],
    );
}
