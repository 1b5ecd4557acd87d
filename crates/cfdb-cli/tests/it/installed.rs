//! Rules on a workspace before and after its packages are installed.

use crate::support::{Workspace, expect_outcomes};

const APP: &str = r#"
//- package.json
{ "name": "app", "dependencies": { "db": "1" } }
//- .gitignore
node_modules
.cfdb
//- a.ts
import { connect } from 'db';
export const run = () => connect().wipe();
"#;

const PACKAGE: &str = r#"
//- node_modules/db/package.json
{ "name": "db", "version": "1.0.0" }
//- node_modules/db/index.d.ts
export interface Client {
  /** @deprecated */
  wipe(): void;
  release(): void;
}
export declare function connect(): Client;
"#;

#[test]
fn an_install_turns_doubts_into_answers_on_both_sides_of_a_change() {
    let (wipe, release) = ("b.qname = 'db:Client.wipe'", "b.qname = 'db:Client.release'");
    let app = Workspace::new(APP);
    app.commit();
    expect_outcomes(&app, &[], &[(release, "pass unverified_symbol")]);
    app.write("b.ts", "export const other = 1;\n");
    app.cfdb(&["run", "affected-tests", "--since", "HEAD"]).exits(0);

    app.add(PACKAGE);
    let deprecated = "b.is_deprecated AND b.crate = 'db'";
    let current = "b.is_deprecated AND b.qname = 'db:connect'";
    expect_outcomes(&app, &[], &[(wipe, "fail"), (release, "pass"), (deprecated, "fail"), (current, "pass")]);
    expect_outcomes(&app, &["--since", "HEAD"], &[(wipe, "pass")]);
    let query = "MATCH (i:Item {qname: 'db:Client.relaese'}) RETURN i.qname";
    app.cfdb(&["query", query]).says("db:Client.release");
}

#[test]
fn a_member_of_a_class_that_another_package_exports_again_is_doubted() {
    let app = Workspace::new(&APP.replace(r#""db": "1""#, r#""db": "1", "kit": "1""#));
    app.add(PACKAGE);
    app.add(
        r#"
//- node_modules/kit/package.json
{ "name": "kit", "version": "1.0.0" }
//- node_modules/kit/index.d.ts
export { Client } from 'db';
export declare function start(): void;
//- b.ts
import { start } from 'kit';
start();
"#,
    );
    let (wipe, release) = ("b.qname = 'kit:Client.wipe'", "b.qname = 'kit:Client.release'");
    expect_outcomes(&app, &[], &[(wipe, "unknown unread_declaration@a.ts:2"), (release, "pass")]);
}
