//! What a pass proves in scripts, where packages are not read and a member may be of any value.

use serde_json::json;

use crate::support::{Workspace, calls_where, column, expect_outcomes};

const APP: &str = r#"
//- package.json
{"name": "app", "dependencies": {"pg": "8", "oldlib": "1"}}
//- src/db/query.ts
import { Pool } from 'pg';
export const pool = new Pool();
export function rawQuery() {}
export function unused() {}
function secret() {}
export default function Chart() {}
//- src/api/orders.ts
import { pool } from '../db/query';
import { ancient } from 'oldlib';
export async function list() {
  const client = await pool.connect();
  client.query('a');
  ancient();
}
//- src/ui/format.ts
export function format(value: any) {
  value.secret();
  value.execSync();
  return [1].map(value.trim);
}
//- src/ui/Page.mdx
<script setup>
import Plot, { rawQuery } from '../db/query';

fetch('/');
</script>
//- src/extra.js
try { require('./paid/plugin').start(); } catch {}
//- tools/clean.rb
puts 1
"#;

#[test]
fn a_gap_counts_only_where_it_could_hold_a_row() {
    expect_outcomes(
        &Workspace::new(APP),
        &[],
        &[
            ("b.qname = 'globalThis:fetch'", "unknown incomplete@src/ui/Page.mdx:4"),
            ("b.qname = 'src/db/query.ts:rawQuery'", "unknown incomplete@src/ui/Page.mdx:2"),
            ("b.qname = 'src/db/query.ts:Chart'", "unknown incomplete@src/ui/Page.mdx:2"),
            (
                "a.file STARTS WITH 'src/ui/' AND b.file STARTS WITH 'src/db/'",
                "unknown incomplete@src/ui/Page.mdx:2",
            ),
            (
                "MATCH (s:CallSite {callee_name: 'fetch'}) RETURN s.file AS file",
                "unknown incomplete@src/ui/Page.mdx:1",
            ),
            ("MATCH (f:File) WHERE f.loc > 500 RETURN f.path", "unknown incomplete@src/ui/Page.mdx:1"),
            ("b.qname = 'globalThis:fetch' AND s.file STARTS WITH 'src/api/'", "pass"),
            ("b.qname = 'globalThis:fetch' AND s.is_test AND a.language = 'rust'", "pass"),
            ("b.qname = 'globalThis:eval'", "pass"),
            ("b.qname = 'src/db/query.ts:unused'", "pass"),
            ("b.qname = 'std::process::exit'", "pass"),
            ("MATCH (i:Item) WHERE i.is_unsafe RETURN i.qname", "pass"),
            ("MATCH (i:Item {language: 'ruby'}) RETURN i.qname", "unknown unread_language"),
        ],
    );
}

#[test]
fn a_package_that_is_not_read_may_hold_any_name() {
    let query = "unknown unverified_symbol unresolved_call@src/api/orders.ts:5";
    expect_outcomes(
        &Workspace::new(APP),
        &[],
        &[
            ("b.qname = 'pg:Client.query' AND s.file ENDS WITH '.ts'", query),
            ("b.qname =~ 'pg:.*Client\\\\.query' AND s.file ENDS WITH '.ts'", query),
            (
                "b.crate = 'pg' AND s.line = 5 AND s.file ENDS WITH '.ts'",
                "unknown unresolved_call@src/api/orders.ts:5",
            ),
            (
                "b.is_deprecated AND b.crate = 'oldlib' AND s.line = 6",
                "unknown unread_declaration@src/api/orders.ts:6",
            ),
            ("b.qname = 'globalThis:String.trim'", "unknown unresolved_name@src/ui/format.ts:4"),
            // No import leads from there to the package, or from anywhere to the module.
            ("b.crate = 'pg' AND s.file = 'src/ui/format.ts'", "pass"),
            ("b.qname = 'child_process:execSync'", "pass"),
            ("b.qname = 'src/db/query.ts:secret'", "pass"),
        ],
    );
}

#[test]
fn the_ready_rules_pass_over_an_absent_import_and_say_how_little_they_cover() {
    let app = Workspace::new(APP);
    let ready =
        ["arity-mismatch", "crate-layering", "no-bare-http-client", "no-f64", "no-unwrap", "no-wall-clock"];
    app.cfdb(&[&["init", "secret-credentials"], &ready[..]].concat()).exits(0);
    app.cfdb(&["check"])
        .exits(0)
        .says("7 rules: 7 passed (4 with an empty scope)")
        .says("ruby 1 file unread");
    let coverage = &app.cfdb(&["check", "--format", "json"]).json()["coverage"];
    let unread: u64 =
        coverage.as_object().unwrap().values().map(|it| it["files_unread"].as_u64().unwrap()).sum();
    assert_eq!((&coverage["typescript"]["files_read"], unread), (&json!(3), 2));
    assert_eq!(
        coverage["javascript"],
        json!({"files_read": 1, "files_unread": 0, "calls": 1, "calls_bound": 0, "share_bound": 0.0})
    );
    app.cfdb(&["run", "dead-exports"]).exits(0).says("unread_code").says("src/ui/Page.mdx:2");
}

#[test]
fn since_a_revision_only_a_new_line_of_a_gap_is_a_doubt() {
    let app = Workspace::new(APP);
    app.commit();
    let page = app.read("src/ui/Page.mdx");
    app.write("src/ui/Page.mdx", format!("<!-- moved -->\n{page}"));
    expect_outcomes(&app, &["--since", "HEAD"], &[("b.qname = 'globalThis:fetch'", "pass")]);
    app.write("src/ui/Page.mdx", page.replace("</script>", "fetch('/admin');\n</script>"));
    expect_outcomes(
        &app,
        &["--since", "HEAD"],
        &[("b.qname = 'globalThis:fetch'", "unknown incomplete@src/ui/Page.mdx:5")],
    );
}

#[test]
fn an_absent_submodule_is_a_doubt_unless_it_is_only_loaded_on_demand() {
    let app = Workspace::new("//- package.json\n{}\n//- src/a.ts\nexport const a = 1;\n");
    let commit = app.commit();
    app.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{commit},src/paid")]);
    std::fs::create_dir(app.root.join("src/paid")).unwrap();
    let (ban, doubt) = ("b.qname = 'globalThis:eval'", "unknown incomplete@src/paid:1");
    expect_outcomes(&app, &[], &[(ban, doubt), (&format!("{ban} AND s.file STARTS WITH 'src/a'"), "pass")]);
    app.write("src/a.ts", "export function load() { try { return require('./paid/plugin'); } catch {} }\n");
    expect_outcomes(&app, &[], &[(ban, "pass")]);
    app.cfdb(&["check"]).exits(0).says("src/paid:1:1: the checkout lacks this submodule");
    app.write("src/b.ts", "import './paid/setup';\n");
    expect_outcomes(&app, &[], &[(ban, doubt)]);
}

#[test]
fn a_member_of_a_value_is_not_that_of_a_package_which_nothing_leads_to() {
    let app = Workspace::new(
        "//- package.json\n{\"workspaces\": [\"*\"]}\n//- server/package.json\n{\"name\": \"server\", \"dependencies\": {\"pg\": \"8\"}}\n\
         //- server/db.ts\nimport { Pool } from 'pg';\nexport class Db { wipe(pool: Pool) { pool.end(); } }\n\
         //- client/package.json\n{\"name\": \"client\"}\n//- client/a.ts\nexport function f(x: any) { x.wipe(); x.end(); }\n",
    );
    let cases = [
        ("a.crate = 'client' AND b.crate = 'server'", "pass"),
        ("a.crate = 'client' AND b.crate = 'pg'", "pass"),
    ];
    expect_outcomes(&app, &[], &cases);
    app.write("client/a.ts", app.read("client/a.ts") + "import '../server/db';\n");
    expect_outcomes(&app, &[], &cases.map(|(rule, _)| (rule, "unknown unresolved_call@client/a.ts:1")));
}

#[test]
fn no_spelling_of_a_ban_on_a_package_clears_an_unbound_call() {
    let app = Workspace::new(
        "//- package.json\n{\"dependencies\": {\"pg\": \"8\"}}\n//- a.ts\nimport 'pg';\nexport function f(c: any) { c.query('x'); }\n",
    );
    let (doubt, unverified) =
        ("unknown unresolved_call@a.ts:2", "unknown unverified_symbol unresolved_call@a.ts:2");
    let by_receiver = |ty: &str| {
        format!("MATCH (s:CallSite {{callee_name: 'query', receiver_type: '{ty}'}}) RETURN s.file")
    };
    expect_outcomes(
        &app,
        &[],
        &[
            ("b.qname ENDS WITH 'Pool.query'", unverified),
            ("b.qname CONTAINS 'Pool.query'", unverified),
            (
                "b.qname STARTS WITH 'pg:Client.' AND a.name = 'h' OR b.qname STARTS WITH 'pg:Pool.' AND a.name = 'f'",
                unverified,
            ),
            ("any(p IN ['pg:Pool.query'] WHERE b.qname = p)", unverified),
            (
                "MATCH (a:Item)-[:CALLS]->(b:Item) WITH a, collect(b.qname) AS qnames WHERE 'pg:Pool.query' IN qnames RETURN a.qname",
                doubt,
            ),
            (&by_receiver("pg:Pool"), doubt),
            (&by_receiver("pg:Client"), doubt),
            ("b.qname =~ '.*Repository[.].*'", "pass unverified_symbol"),
        ],
    );
}

#[test]
fn a_gap_is_followed_through_renames_and_module_names() {
    let app = Workspace::new(
        "//- package.json\n{}\n//- shell.ts\nexport { execSync as sh } from 'node:child_process';\n\
         //- side-effect.ts\nexport default function boot() {}\n//- db.ts\nexport function rawQuery() {}\n\
         //- A.mdx\n<script>\nimport { sh } from './shell';\nimport start from './side-effect';\nimport { rawQuery as q } from './db';\n</script>\n",
    );
    expect_outcomes(
        &app,
        &[],
        &[
            ("b.qname = 'child_process:execSync'", "unknown incomplete@A.mdx:1"),
            (
                "MATCH (i:Import)-[:IMPORTED_FROM]->(:Module {qname: 'side-effect.ts'}) RETURN i.file",
                "unknown incomplete@A.mdx:3",
            ),
            ("any(p IN ['child_process:exec', 'globalThis:eval'] WHERE b.qname = p)", "pass"),
        ],
    );
    app.cfdb(&["run", "callers", "--param", "symbol=boot"]).exits(0).says("A.mdx:3");
    app.commit();
    app.write("A.mdx", app.read("A.mdx").replace("</script>", "q();\n</script>"));
    expect_outcomes(
        &app,
        &["--since", "HEAD"],
        &[("b.qname = 'db.ts:rawQuery'", "unknown incomplete@A.mdx:5")],
    );
}

#[test]
fn a_value_is_a_module_or_a_global_object_only_if_that_is_handed_on() {
    let plain = "import * as os from 'os';\nimport { sql } from 'kysely';\nimport { onMount } from 'svelte';\n\
        export function f(x: any) { x.abort(); x.loadavg(); x.raw(); x['*']; }\nprocess.exit(os.cpus(), sql`a`, sql?.ref('a'));\n";
    let app =
        Workspace::new("//- package.json\n{\"dependencies\": {\"kysely\": \"1\", \"svelte\": \"5\"}}\n");
    let bans = [
        "b.qname = 'globalThis:process.abort'",
        "b.qname = 'os:loadavg'",
        "b.qname =~ 'kysely:sql.ra.'",
        "b.qname STARTS WITH 'svelte/store:'",
    ];
    let verdicts = |more: &str| {
        app.write("a.ts", format!("{plain}{more}\n"));
        bans.iter()
            .enumerate()
            .for_each(|(at, ban)| app.write(&format!(".cfdb/rules/{at}.cypher"), calls_where(ban)));
        column(&app.cfdb(&["check", "--format", "json"]).json()["rules"], "verdict")
    };
    assert_eq!(verdicts(""), json!(["pass", "pass", "pass", "pass"]));
    assert_eq!(
        verdicts("f(process); f(os); f({ sql }); import 'svelte/store';"),
        json!(["unknown", "unknown", "unknown", "unknown"])
    );
    assert_eq!(
        verdicts("export { os }; export const g = (y: any) => f(y.process);"),
        json!(["unknown", "unknown", "pass", "pass"])
    );
    assert_eq!(verdicts("process.getBuiltinModule('os').loadavg();")[1], "unknown");
}

#[test]
fn an_auto_import_leads_to_a_package_as_an_import_does() {
    let app = Workspace::new(
        "//- package.json\n{\"dependencies\": {\"nuxt\": \"4\", \"masto\": \"7\"}}\n\
         //- nuxt.config.ts\nimport 'fs';\nexport default defineNuxtConfig({})\n\
         //- app/composables/client.ts\nimport { connect } from 'masto';\nexport function useClient() { return connect() }\n\
         //- app/components/Post.vue\n<script setup lang=\"ts\">\nuseClient().close()\n</script>\n",
    );
    expect_outcomes(
        &app,
        &[],
        &[
            (
                "b.crate = 'masto' AND s.file ENDS WITH '.vue'",
                "unknown unresolved_call@app/components/Post.vue:2",
            ),
            ("b.qname STARTS WITH 'fs:' AND s.file ENDS WITH '.vue'", "pass"),
        ],
    );
}
