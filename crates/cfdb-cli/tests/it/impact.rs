//! Which tests a change selects, and how runners are told.

use serde_json::{Value, json};

use crate::support::{Run, Workspace, column};

const BANK: &str = r#"
//- .gitignore
target
//- Cargo.toml
[workspace]
members = ["money", "bank-app"]
resolver = "2"
//- Cargo.lock
version = 4

[[package]]
name = "bank-app"
version = "0.1.0"
dependencies = [
 "money",
]

[[package]]
name = "money"
version = "0.1.0"
//- README.md
A bank.
//- money/Cargo.toml
[package]
name = "money"
version = "0.1.0"
edition = "2021"
//- money/src/lib.rs
pub const RATE: u32 = 2;
pub fn double(n: u32) -> u32 { n * RATE }
pub fn unused() {}

pub struct Cents(pub u32);
impl std::fmt::Display for Cents {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "{}c", self.0) }
}

pub trait Fee { fn fee(&self) -> u32 { 0 } }
pub struct Free;
impl Fee for Free {}
pub fn charge(fee: &dyn Fee) -> u32 { fee.fee() }

macro_rules! three { () => { 3 }; }
pub mod up { pub fn round() -> u32 { 1 } }
pub mod down { pub fn round() -> u32 { 0 } }
use up::round;

#[cfg(test)]
mod tests {
    use super::*;
    #[test] fn doubles() { double(1); }
    #[test] fn shows() { Cents(1).to_string(); }
    #[test] fn is_free() { charge(&Free); }
    #[test] fn expands() { let _ = three!(); }
    #[test] fn rounds() { round(); }
}
//- bank-app/Cargo.toml
[package]
name = "bank-app"
version = "0.1.0"
edition = "2021"
[dependencies]
money = { path = "../money" }
//- bank-app/build.rs
fn main() { let _built = 1; }
//- bank-app/src/lib.rs
pub struct Wire;
impl money::Fee for Wire { fn fee(&self) -> u32 { 5 } }
pub fn save() -> &'static str { "UPDATE accounts SET balance = 1" }
pub fn balance() -> &'static str { "SELECT balance FROM accounts" }
pub fn owner() -> &'static str { "SELECT owner FROM accounts" }

/// ```
/// assert_eq!(bank_app::greeting().len(), 6);
/// ```
pub fn greeting() -> &'static str { include_str!("../../greeting.md") }
//- greeting.md
Hello
//- bank-app/src/main.rs
fn main() { println!("{}", money::double(21)); }
//- bank-app/tests/end-to-end.rs
#[test] fn runs() { std::process::Command::new(env!("CARGO_BIN_EXE_bank-app")).status().unwrap(); }
#[test] fn wires() { money::charge(&bank_app::Wire); }
#[test] fn reads_balance() { bank_app::balance(); }
#[test] fn reads_owner() { bank_app::owner(); let _ = std::process::Command::new("git"); }
//- bank-app/tests/data/input.csv
1
"#;

const SHOP: &str = r#"
//- package.json
{ "name": "shop" }
//- vitest.config.ts
export default { test: { setupFiles: ["./setup.ts"] } };
//- setup.ts
globalThis.zone = "UTC";
//- src/index.ts
export * from "./cart";
export { tax } from "./tax";
//- src/cart.ts
export class Cart {
  constructor() { this.items = 0; }
  total() { return 10; }
}
export function fresh() { return 20; }
//- src/tax.ts
export function tax() { return 30; }
//- src/cart.test.ts
import { Cart, fresh } from "./index";
beforeEach(() => { fresh(); });
it("totals", () => { new Cart().total(); });
it("starts", () => { new Cart(); });
//- src/tax.test.ts
import { tax } from "./index";
it("taxes", () => { tax(); });
it("guesses", () => { (globalThis as any).cart.total(); });
"#;

const MONEY: &str = "money/src/lib.rs";
const APP: &str = "bank-app/src/lib.rs";
const APP_TESTS: &str = "greeting reads_balance reads_owner runs wires";

fn committed(files: &str) -> Workspace {
    let workspace = Workspace::new(files);
    workspace.commit();
    workspace
}

/// Runs `affected-tests` while one text in one file is replaced.
#[track_caller]
fn ask(workspace: &Workspace, (file, from, to): (&str, &str, &str), format: &str) -> Run {
    let before = workspace.read(file);
    assert!(before.contains(from), "{file} has no {from:?}");
    workspace.write(file, before.replace(from, to));
    let run = workspace.cfdb(&["run", "affected-tests", "--since", "HEAD", "--format", format]).exits(0);
    workspace.write(file, before);
    run
}

/// Asserts the last words of the selected tests' names, and returns the rows.
#[track_caller]
fn check(workspace: &Workspace, edit: (&str, &str, &str), expected: &str) -> Value {
    let rows = ask(workspace, edit, "json").json()["rows"].clone();
    let tests = rows.as_array().unwrap().iter().map(|row| row["test"].as_str().unwrap());
    let words =
        tests.map(|test| test.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|w| !w.is_empty()));
    let mut names: Vec<&str> = words.flatten().collect();
    names.sort();
    assert_eq!(names.join(" "), expected, "{rows:#}");
    rows
}

#[test]
fn changes_count_by_item() {
    let bank = committed(BANK);
    check(&bank, (MONEY, "{ n * RATE }", "{\n    // Twice.\n    n  *  RATE\n}"), "");
    check(&bank, (MONEY, "pub struct Cents(", "/// Money.\npub struct Cents(\n"), "");
    check(&bank, (MONEY, "unused() {}", "unused() { let _ = 1; }"), "");
    check(&bank, (MONEY, "pub fn double", "pub fn twice"), "doubles runs");
    check(&bank, (MONEY, "use up::", "use down::"), "rounds");
    check(&bank, (MONEY, "pub struct Cents", "#[derive(Clone)] pub struct Cents"), "shows");
    check(&bank, (APP, "fn fee(&self) -> u32 { 5 }", ""), "is_free wires");
}

#[test]
fn a_change_spreads_through_uses_dispatch_macros_binaries_and_tables() {
    let bank = committed(BANK);
    let rows = check(&bank, (MONEY, "= 2", "= 3"), "doubles runs");
    assert_eq!(column(&rows, "sources"), json!([["core", "binary"], ["core"]]));
    assert_eq!(rows[1]["path"], json!(["money::tests::doubles", "money::double", "money::RATE"]));
    check(&bank, (MONEY, "{}c", "{} c"), "shows");
    check(&bank, (MONEY, "{ 3 }", "{ 4 }"), "expands");
    check(&bank, (APP, "{ 5 }", "{ 6 }"), "wires");
    let rows = check(&bank, (APP, "balance = 1", "balance = 2"), "reads_balance");
    assert_eq!(rows[0]["sources"], json!(["core", "sql"]));
    check(&bank, (APP, "len(), 6", "len(), 7"), "greeting");
}

#[test]
fn other_files_and_gaps_widen_to_packages() {
    let bank = committed(BANK);
    check(&bank, ("README.md", "bank", "good bank"), "");
    check(&bank, ("bank-app/Cargo.toml", "[package]", "# Ours.\n[package]"), "");
    let rows = check(&bank, ("bank-app/Cargo.toml", "2021", "2018"), APP_TESTS);
    assert_eq!(rows[1]["sources"], json!(["manifest"]));
    check(&bank, ("bank-app/build.rs", "= 1", "= 2"), APP_TESTS);
    check(&bank, ("greeting.md", "Hello", "Hi"), APP_TESTS);
    check(&bank, ("bank-app/tests/data/input.csv", "1", "2"), APP_TESTS);
    check(&bank, ("bank-app/src/main.rs", "fn main", "mod absent;\nfn main"), APP_TESTS);
    let all = ask(&bank, ("Cargo.toml", "resolver = \"2\"", "resolver = \"1\""), "json");
    assert_eq!(all.json()["total"], 10);
}

#[test]
fn cargo_test_runs_exactly_the_selection() {
    let bank = committed(BANK);
    let ran = |edit| {
        let arguments = ask(&bank, edit, "cargo-test").stdout;
        let mut cargo = bank.program("cargo");
        cargo.args(["test", "--offline"]).args(arguments.lines()).env("CARGO_TARGET_DIR", "target");
        let printed = Run::of(&mut cargo).exits(0).stdout;
        let names = printed.lines().filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... ok"));
        let mut names: Vec<String> = names.map(str::to_owned).collect();
        names.sort();
        names
    };
    assert_eq!(ran((MONEY, "= 2", "= 3")), ["runs", "tests::doubles"]);
    assert_eq!(ran((APP, "len(), 6", "len(), 7")), ["bank-app/src/lib.rs - greeting (line 7)"]);
    assert_eq!(ran(("README.md", "A", "The")), [""; 0]);
}

#[test]
fn a_nextest_filter_names_targets_and_says_what_it_leaves_out() {
    let bank = committed(BANK);
    assert_eq!(ask(&bank, ("README.md", "A", "The"), "nextest").stdout, "none()\n");
    let whole =
        ask(&bank, ("greeting.md", "Hello", "Hi"), "nextest").says("cargo test --doc --package=bank-app");
    assert_eq!(whole.stdout, "(package(=bank-app) & kind(=test) & binary(/^end[-_]to[-_]end$/))\n");
    ask(&bank, (MONEY, "{ 3 }", "{ 4 }"), "nextest").says("test(/^(tests::expands)(::|$)/)");
    bank.write("greeting.md", "Hi");
    bank.cfdb(&["run", "affected-tests", "--since=HEAD", "--format=nextest", "--limit=1"])
        .exits(2)
        .says("--limit");
    bank.cfdb(&["run", "files", "--format=jest"]).exits(2).says("affected-tests");
}

#[test]
fn scripts_are_selected_by_test_and_run_by_file() {
    let shop = committed(SHOP);
    check(&shop, ("src/tax.ts", "30", "31"), "taxes");
    check(&shop, ("src/tax.ts", "return", "/* Flat. */\n  return"), "");
    let rows = check(&shop, ("src/cart.ts", "10", "11"), "guesses totals");
    assert_eq!(rows[1]["sources"], json!(["core", "unresolved"]));
    check(&shop, ("src/cart.ts", "20", "21"), "starts totals");
    check(&shop, ("src/tax.ts", "export", "console.log(1);\nexport"), "guesses starts taxes totals");
    check(&shop, ("setup.ts", "UTC", "CET"), "guesses starts taxes totals");
    check(&shop, ("package.json", "}", ", \"type\": \"module\" }"), "guesses starts taxes totals");
    assert_eq!(ask(&shop, ("src/tax.ts", "30", "31"), "vitest").stdout, "src/tax.test.ts\n");
    ask(&shop, ("src/tax.ts", "30", "30"), "jest").says("--passWithNoTests\ncfdb-selected-no-test");
}

const LOADERS: &str = r#"
//- package.json
{ "name": "app", "scripts": { "lint": "a", "test": "b" } }
//- src/registry.ts
const all = import.meta.glob('./plugins/*.ts', { eager: true });
export const plugins = () => Object.values(all);
export const greet = (lang) => require(`./locales/${lang}`);
export const work = () => new Worker(join(__dirname, 'dist/hash-worker.js'));
//- src/plugins/tax.ts
export default { rate: 10 };
//- src/locales/en.js
module.exports = { hello: 20 };
//- src/hash-worker.ts
import { hash } from './hash';
postMessage(hash());
//- src/hash.ts
export const hash = () => 30;
//- src/registry.test.ts
import { plugins, greet, work } from './registry';
it('globs', () => { plugins(); });
it('greets', () => { greet('en'); });
it('works', () => { work(); });
//- src/effect.ts
export const done = register(80);
//- src/any.test.ts
import './effect';
it('guesses', (context) => { context.thing.unloaded(); });
//- src/unloaded.ts
export class Thing { unloaded() { return 40; } }
//- src/inline.ts
export const inline = () => 50;
if (import.meta.vitest) {
  const { it } = import.meta.vitest;
  it('inline', () => { inline(); });
}
//- src/suite.ts
export const limit = () => 60;
export function suite() { it('shared', () => { limit(); }); }
//- src/suite.test.ts
import { suite } from './suite';
suite();
it('own', () => {});
//- e2e/helper.ts
import { test as base } from '@playwright/test';
export const test = base.extend({ port: 70 });
//- e2e/login.spec.ts
import { test } from './helper';
test('logs in', () => { test.step(); });
"#;

#[test]
fn a_script_counts_for_those_who_load_it_in_any_way_and_for_no_others() {
    let app = committed(LOADERS);
    let rows = check(&app, ("src/plugins/tax.ts", "10", "11"), "globs");
    assert_eq!(rows[0]["sources"], json!(["core"]));
    check(&app, ("src/locales/en.js", "20", "21"), "greets");
    let rows = check(&app, ("src/hash.ts", "30", "31"), "works");
    assert_eq!(rows[0]["sources"], json!(["core", "load"]));
    check(&app, ("src/unloaded.ts", "40", "41"), "");
    check(&app, ("src/effect.ts", "80", "81"), "guesses");
    check(&app, ("src/inline.ts", "50", "51"), "inline");
    check(&app, ("src/suite.ts", "60", "61"), "own shared");
    check(&app, ("package.json", "\"a\"", "\"c\""), "");
    let browser = ("e2e/helper.ts", "70", "71");
    ask(&app, browser, "vitest").says("--passWithNoTests").says("--format playwright");
    assert_eq!(ask(&app, browser, "playwright").stdout, "e2e/login.spec.ts\n");
}

const MIXED: &str = r#"
//- .gitignore
target
//- Cargo.toml
[workspace]
members = ["a", "b"]
resolver = "3"
[profile.release]
opt-level = 2
//- a/Cargo.toml
[package]
name = "a"
edition = "2024"
[features]
x = []
//- a/build.rs
fn main() {}
#[test] fn never_built() { main() }
//- a/samples/one.txt
ok
//- a/src/lib.rs
pub fn empty() -> u8 { 1 }
#[cfg(feature = "x")] mod r#gen { #[test] fn gated() { crate::empty(); } }
//- b/Cargo.toml
[package]
name = "b"
edition = "2015"
[dependencies]
a = { path = "../a", features = ["x"] }
//- c/Cargo.toml
[package]
name = "c"
//- b/src/lib.rs
extern crate a;
mod async { #[test] fn old() { ::a::empty(); } }
//- c/src/lib.rs
#[test] fn reads() { let _ = ::std::fs::read_dir("../a/samples"); }
//- web/package.json
{}
//- web/a.test.ts
it("clears", () => { empty(); });
"#;

#[test]
fn packages_of_two_languages_select_their_own_tests_and_cargo_runs_them() {
    let mixed = committed(&MIXED.replace(r#""b"]"#, r#""b", "c"]"#));
    check(&mixed, ("Cargo.toml", "opt-level = 2", "opt-level = 3"), "");
    check(&mixed, ("a/samples/one.txt", "ok", "bad"), "gated old reads");
    check(&mixed, ("a/build.rs", "main() {}", "main() { let _ = 1; }"), "gated old");
    let run = ask(&mixed, ("a/src/lib.rs", "{ 1 }", "{ 2 }"), "cargo-test").omits("TypeScript");
    let mut cargo = mixed.program("cargo");
    cargo.args(["test", "--offline"]).args(run.stdout.lines()).env("CARGO_TARGET_DIR", "target");
    Run::of(&mut cargo).exits(0).says("r#gen::gated ... ok").says("async::old ... ok").omits("reads");
}
