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
