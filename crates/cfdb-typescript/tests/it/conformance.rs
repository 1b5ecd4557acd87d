//! The suite that every extractor passes, and which files an edit binds again.

use std::collections::BTreeSet;
use std::fs;

use cfdb_core::Layer;
use cfdb_core::shard::ShardStore;
use cfdb_extract::conformance::Edit::{self, Delete, Replace, Write};
use cfdb_extract::conformance::{Sample, Suite};

use crate::determinism;
use crate::support::Workspace;

/// Each way in which one file's facts depend on another file.
const SAMPLE: &str = r#"
//- package.json
{ "name": "shop", "main": "src/index.ts", "dependencies": { "express": "4", "react": "19" } }
//- tsconfig.json
{ "compilerOptions": { "paths": { "@lib/*": ["./src/*"] } }, "include": ["src", "types"] }
//- src/db.ts
export class Db { wipe() {} size = 1 }
export class Log { wipe() {} }
export interface Hooks { onSave: () => void; name: string }
export type Handle = Db
export type Both = { db: Db, log: Log }
export const TABLE = "users", COLUMNS = { id: 1, name: "users" }
export const rows = [1].map(() => ({ first: 1 }))
export function open(url: string, retries = 1) { return new Db() }
export function typed(): Db { return new Db() }
export function either(x: Db | Log) { if (x instanceof Db) return x; throw x }
export const second = open
export function each(visit: (db: Db) => void) {}
export namespace Pool { export function take() { return new Db() } }
//- src/other.ts
export function open() {}
export function close() {}
export default function Page() {}
//- src/inner.ts
export * from "./db"
//- src/index.ts
export * from "./inner"
export { close as shut } from "./other"
export * as other from "./other"
//- src/augment.ts
import "./index"
declare module "./index" { interface Hooks { onLoad(): void } }
declare global { function track(): void }
//- types/globals.d.ts
declare const current: import("../src/db").Db
interface Window { db: import("../src/db").Db }
declare module "legacy" { export function boot(): void; export * from "fs" }
//- src/users.ts
import express from "express"
export const users = express.Router()
export const list = (request, response) => {}
users.get("/:id", list)
//- src/server.ts
import express from "express"
import { users, list } from "./users"
express().use("/users", users).post("/all", list)
//- src/old.cjs
function legacy(twice, twice) {}
module.exports = { legacy }
//- src/main.tsx
import { lazy } from "react"
import { boot, readFile } from "legacy"
import { open, typed, either, second, each, shut, later, other, rows, Pool, TABLE, COLUMNS } from "./index"
import type { Handle, Hooks, Both } from "@lib/db"
import { absent } from "./absent"
const Page = lazy(() => import("./other")), old = require("./old.cjs")
export function main(handle: Handle, hooks: Hooks, { db }: Both, url: string) {
    open(url, 2).wipe(); typed().wipe(); either(db).wipe(); second(TABLE, COLUMNS); Pool.take().wipe()
    each((found) => found.wipe()); shut(rows); later(other); absent(); old.legacy()
    handle.wipe(); hooks.onSave(); hooks.onLoad(); current.wipe(); window.db.wipe()
    track(); untracked(); boot(); readFile()
    return <Page />
}
export const mine: Hooks = { onSave() {}, name: TABLE }
//- src/main.test.ts
import { main } from "./main"
it("runs", () => main())
//- src/fixtures/users.json
{ "users": [1] }
"#;

const EDITS: &[Edit<'_>] = &[
    // Exports
    Replace("src/db.ts", "export function open(", "function open("),
    Replace("src/db.ts", "export class Db", "export function later() {}\nexport class Db"),
    Replace("src/db.ts", "export function take", "function take"),
    Replace("src/other.ts", "export default function Page", "export function Page"),
    Replace("src/other.ts", "export function open", "export const added = 1\nexport function open"),
    Replace("src/old.cjs", "{ legacy }", "{ renamed: legacy }"),
    // Re-exports
    Replace("src/inner.ts", "./db", "./other"),
    Replace("src/inner.ts", "export *", "export function open() {}\nexport *"),
    Replace("src/inner.ts", "export *", "export * from \"pkg\"\nexport *"),
    Replace("src/index.ts", "export * from", "export * from \"./other\"\nexport * from"),
    Replace("src/index.ts", "close as shut", "open as shut"),
    Replace("src/db.ts", "second = open", "second = typed"),
    // Types, written and inferred
    Replace("src/db.ts", "= 1) { return new Db()", "= 1) { return new Log()"),
    Replace("src/db.ts", "= 1) { return new Db()", "= 1) { if (url) return new Log(); return new Db()"),
    Replace("src/db.ts", "typed(): Db", "typed(): Log"),
    Replace("src/db.ts", "instanceof Db", "instanceof Log"),
    Replace("src/db.ts", "Handle = Db", "Handle = Db | Log"),
    Replace("src/db.ts", "Handle = Db", "Handle = Db extends Log ? Db : Hooks"),
    Replace("src/db.ts", "(db: Db) => void", "(db: Log) => void"),
    Replace("src/db.ts", "{ db: Db,", "{ db: Log,"),
    Replace("src/db.ts", "wipe() {} size", "erase() {} size"),
    Replace("src/db.ts", "onSave: () => void", "onSave(): void"),
    // The ids of what others point to
    Replace("src/db.ts", "open(url: string", "open(address: string"),
    Replace("src/db.ts", "export class Db", "{ class Db { wipe() {} } }\nexport class Db"),
    Replace("src/db.ts", "TABLE = \"users\"", "TABLE = \"people\""),
    Replace("src/db.ts", "TABLE = \"users\"", "TABLE: \"users\" = \"users\""),
    Replace("src/db.ts", "id: 1", "key: 1"),
    Replace("src/db.ts", "first: 1", "last: 1"),
    Replace("src/db.ts", "export class Db", "\n\nexport class Db"),
    // What users give to the file that they use
    Replace("src/main.tsx", "hooks.onSave();", ""),
    Replace("src/main.tsx", "@lib/db", "./db"),
    // Globals and augmentations
    Replace("src/augment.ts", "track()", "untracked()"),
    Replace("src/augment.ts", "onLoad", "onUnload"),
    Replace("src/augment.ts", "interface Hooks", "interface Log"),
    Replace("src/augment.ts", "module \"./index\"", "module \"./other\""),
    Replace("types/globals.d.ts", "db\").Db", "db\").Log"),
    Replace("types/globals.d.ts", "{ db:", "{ log:"),
    Replace("types/globals.d.ts", "\"legacy\"", "\"modern\""),
    Replace("types/globals.d.ts", "\"fs\"", "\"os\""),
    Write("src/script.js", "function untracked() {}"),
    // Routes
    Replace("src/users.ts", "export const users", "const before = [1, 2]\nexport const users"),
    Replace("src/users.ts", "(request, response)", "(request)"),
    Replace("src/server.ts", "\"/users\"", "\"/people\""),
    // Files
    Write("src/absent.ts", "export function absent() {}"),
    Write("src/absent.ts", ""),
    Write("src/inner.ts", "export const ("),
    Delete("src/db.ts"),
    Delete("src/inner.ts"),
    Delete("src/augment.ts"),
    Delete("types/globals.d.ts"),
    Replace("src/fixtures/users.json", "1", "2"),
    // Settings
    Replace("tsconfig.json", "./src/*", "./types/*"),
    Replace("tsconfig.json", ", \"types\"", ""),
    Replace("tsconfig.json", "{", "["),
    Replace("package.json", "src/index.ts", "src/other.ts"),
    Replace("package.json", "\"express\": \"4\", ", ""),
    Write("src/package.json", r#"{ "name": "inner" }"#),
];

fn suite(sample: &str) -> Suite {
    Suite { extract: cfdb_typescript::extract_shards, sample: Sample::parse(sample) }
}

#[test]
fn fresh_facts_conform() {
    suite(SAMPLE).check_fresh();
    suite(determinism::SAMPLE).check_fresh();
}

#[test]
fn incremental_equals_fresh() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    suite(SAMPLE).check_incremental(EDITS, 0..rounds);
}

#[test]
fn an_edit_binds_again_only_the_files_whose_look_ups_changed() {
    let workspace = Workspace::new(SAMPLE);
    let cache = workspace.root.with_file_name("cache");
    let (store, mut known) = (ShardStore::new(None), BTreeSet::new());
    let mut bound_after = |old: &str, new: &str, layers: &[Layer]| {
        workspace.write("src/db.ts", Sample::parse(SAMPLE).files["src/db.ts"].replacen(old, new, 1));
        workspace
            .with_request(layers, Some(&cache), |request| cfdb_typescript::extract_shards(request, &store))
            .unwrap();
        let paths = cache.join("typescript").read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path());
        let bindings = paths.filter(|path| path.extension() == Some("bindings"));
        bindings.filter(|path| known.insert(fs::read(path).unwrap())).count()
    };
    let all = &Layer::FROM_SOURCE;
    assert_eq!(bound_after("", "", all), 11);
    assert_eq!(bound_after("", "", &[Layer::References]), 0);
    assert_eq!(bound_after("= 1) { return", "= 1) { console.log(url, [1]); return", all), 1);
    assert_eq!(bound_after("typed(): Db {", "typed(): Db { if (TABLE) return open(TABLE);", all), 1);
    assert_eq!(bound_after("export class Db", "function added(db: Db) {}\nexport class Db", all), 1);
    // The two barrels pass the new name on.
    assert_eq!(bound_after("export class Db", "export function added() {}\nexport class Db", all), 3);
    // `main` calls a method of the result.
    assert_eq!(bound_after("typed(): Db", "typed(): Log", all), 2);
}

#[test]
fn the_cache_stays_bounded() {
    let workspace = Workspace::new(determinism::SAMPLE);
    let cache = workspace.root.with_file_name("cache");
    let sizes = (0..12).map(|edit| {
        workspace.write("edited.ts", format!("export const value = {edit}"));
        workspace.extract(&[], Some(&cache)).unwrap();
        cache.join("typescript").read_dir().unwrap().count()
    });
    let sizes: Vec<usize> = sizes.collect();
    assert!(sizes.iter().all(|size| (sizes[0]..=2 * sizes[0]).contains(size)), "{sizes:?}");
}
