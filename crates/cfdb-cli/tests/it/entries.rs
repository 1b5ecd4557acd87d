//! Requests across languages, declared entry points, and the audit queries on an application.

use serde_json::{Value, json};

use crate::support::{Workspace, column, repository};

const APP: &str =
    "//- Cargo.toml\n[package]\nname = 'app'\nversion = '0.1.0'\nedition = '2021'\npublish = false\n";

#[track_caller]
fn run(workspace: &Workspace, args: &[&str], name: &str) -> Value {
    column(&workspace.cfdb(&[&["run"], args].concat()).exits(0).json()["rows"], name)
}

/// Adds a dependency that lies outside the workspace.
fn depend(workspace: &Workspace, name: &str, manifest: &str, source: &str) {
    let package = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{manifest}");
    workspace.write(&format!("../{name}/Cargo.toml"), package);
    workspace.write(&format!("../{name}/src/lib.rs"), source);
    let dependency = format!("[dependencies.{name}]\npath = '../{name}'\n");
    workspace.write("Cargo.toml", workspace.read("Cargo.toml") + &dependency);
}

#[test]
fn a_script_and_a_wrapper_in_rust_both_reach_a_rust_server() {
    let shop = Workspace::new(&format!(
        r#"{APP}
//- src/main.rs
use axum::{{Router, routing::*}};
struct AuthUser;
async fn order(_: AuthUser) {{}}
async fn prices() {{}}
fn call(base: &str, path: &str) {{ reqwest::get(format!("{{base}}{{path}}")); }}
fn poll() {{ call("http://localhost:80", "/api/prices"); }}
fn main() {{
    Router::new().nest("/api", Router::new().route("/orders/{{id}}", post(order)).route("/prices", get(prices)));
}}
//- package.json
{{ "name": "web", "dependencies": {{ "axios": "1" }} }}
//- web/form.ts
import axios from "axios";
const api = axios.create({{ baseURL: "/api" }});
const save = (id: number) => api.post(`/orders/${{id}}`);
export function Form() {{ return save(1); }}
"#
    ));
    for name in ["axum", "reqwest"] {
        let stand_in = repository().join(format!("fixtures/frameworks/{name}.rs"));
        depend(&shop, name, "", &std::fs::read_to_string(stand_in).unwrap());
    }
    assert_eq!(run(&shop, &["reaches-server", "--param", "symbol=Form"], "handler"), json!(["app::order"]));
    assert_eq!(
        run(&shop, &["reaches-server", "--param", "symbol=poll"], "route"),
        json!(["GET /api/prices"])
    );
    assert_eq!(run(&shop, &["unguarded-routes"], "route"), json!(["GET /api/prices"]));
}

#[test]
fn the_settings_declare_entry_points() {
    let jobs = Workspace::new(
        r#"
//- package.json
{ "name": "jobs", "private": true }
//- jobs.ts
import { task as queued } from "queue";
interface Job { run(): void }
abstract class Base implements Job { abstract run(): void }
class Mail extends Base { run() { send(); } retry() {} }
class Reports { @queued() build() {} }
function send() {}
function onSignup() {}
"#,
    );
    let entries =
        || column(&jobs.rows("MATCH (e:EntryPoint) RETURN e.kind + ' ' + e.name AS x ORDER BY x"), "x");
    let declare = |text: &str| jobs.write(".cfdb/config.toml", text);
    assert_eq!(entries(), json!([]));
    declare(
        r#"[[entry_point]]
           trait = "Job"
           methods = ["run"]
           [[entry_point]]
           attribute = "queue:task"
           kind = "cron_job"
           [[entry_point]]
           cypher = "MATCH (f:Item) WHERE f.name STARTS WITH 'on' RETURN f, 'signup' AS name""#,
    );
    assert_eq!(entries(), json!(["cron_job build", "job Mail", "job signup"]));
    assert_eq!(run(&jobs, &["unreachable"], "item"), json!(["jobs.ts:Mail.retry"]));
    for (table, fault) in [
        ("", "exactly one of"),
        ("trait = 'Job'\nkind = 'task'", "it is one of"),
        ("trait = 'Jobs'", "did you mean `Job`?"),
        ("cypher = 'MATCH (f:Item) WHERE f.maybe_live RETURN f'", "`reachability` facts"),
    ] {
        declare(&format!("[[entry_point]]\n{table}"));
        jobs.cfdb(&["run", "routes"]).exits(2).says(fault).says("config.toml:1");
    }
    declare("");
    assert_eq!(entries(), json!([]));
}

#[test]
fn what_a_framework_calls_or_a_link_repeats_is_no_finding() {
    let site = Workspace::new(
        r#"
//- package.json
{ "name": "site", "private": true, "dependencies": { "next": "15", "di": "1" } }
//- app/page.tsx
import { register } from "di";
function pick() {}
class Guard extends register("jwt") { handle() {} }
const provider = { make: () => pick() };
export const metadata = {};
export default function Page() { register([provider]); }
//- sum.ts
export function sum(xs: number[]) {
  let t = 0;
  for (const x of xs) { if (x > 0) { t += Math.abs(x) * 2; } else { t -= Math.round(x); } }
  return Math.max(t, 0);
}
"#,
    );
    site.shell("ln -s sum.ts total.ts").exits(0);
    assert_eq!(run(&site, &["unreachable"], "item"), json!(["sum.ts:sum"]));
    assert_eq!(run(&site, &["dead-exports"], "item"), json!(["sum.ts:sum"]));
    assert_eq!(run(&site, &["hsb-similar"], "item"), json!([]));
}

#[test]
fn audits_of_rust_see_into_attributes_and_give_one_row_for_a_cause() {
    let app = Workspace::new(&format!(
        r#"{APP}
//- src/lib.rs
pub trait Named {{ const NAME: &str; fn shout(&self) {{}} }}
impl Named for u8 {{ const NAME: &str = "byte"; fn shout(&self) {{}} }}
//- src/main.rs
use app::Named;
#[derive(macros::Error)]
enum Oops {{ #[error("{{}}", describe(*code))] Bad {{ code: u8 }} }}
fn describe(code: u8) -> String {{ format!("{{code}}") }}
#[macros::instrument(fields(peer = peer.len()))]
fn serve(peer: String) {{}}
mod prompt {{ pub(crate) fn ask() -> String {{ String::new() }} }}
use prompt::ask;
fn login(password: Option<String>) -> String {{ password.unwrap_or_else(ask) }}
fn register(password: Option<String>) -> String {{ password.unwrap_or_else(|| crate::prompt::ask()) }}
fn a(timeout: Option<u8>) -> u8 {{ timeout.unwrap_or(1) }}
fn b(timeout: Option<u8>) -> u8 {{ timeout.unwrap_or(2) }}
fn c(timeout: Option<u8>) -> u8 {{ timeout.unwrap_or(3) }}
type Input = std::collections::BTreeMap<&'static str, u8>;
struct Read(u8);
struct Find(u8);
impl Read {{ fn new(input: &Input) -> Self {{ Self(input.get("limit").copied().unwrap_or(100)) }} }}
impl Find {{ fn new(input: &Input) -> Self {{ Self(input.get("limit").copied().unwrap_or(10)) }} }}
fn main() {{
    serve(login(None) + &register(None));
    let (input, _) = (Input::new(), Oops::Bad {{ code: a(None) + b(None) + c(None) }});
    (Read::new(&input).0 + Find::new(&input).0).shout();
    1u8.shout();
}}
"#
    ));
    let macros = "#[proc_macro_attribute] pub fn instrument(_: T, item: T) -> T { item }
                  #[proc_macro_derive(Error, attributes(error))] pub fn error(item: T) -> T { item }";
    depend(&app, "macros", "[lib]\nproc-macro = true\n", macros);
    assert_eq!(run(&app, &["vertical-split-brain"], "others"), json!([["app::b", "app::c"]]));
    assert!(!run(&app, &["unreachable"], "item").to_string().contains("describe"));
    assert_eq!(run(&app, &["param-ignored"], "parameter"), json!([]));
    assert!(!run(&app, &["dead-exports"], "item").to_string().contains("as Named"));
}
