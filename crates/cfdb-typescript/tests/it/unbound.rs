//! What is said of the uses whose target is not certain.

use cfdb_core::{EdgeLabel as E, Label as L, Node};

use crate::support::{Workspace, check, check_calls, check_with_gaps, short_name};

/// `name:cause=sought` for a use that is not certain, and nothing for one that is.
fn doubt(node: &Node) -> String {
    let (name, cause) = ([node.str("name"), node.str("callee_name")].concat(), node.str("unbound"));
    match node.str("sought") {
        _ if cause.is_empty() => String::new(),
        "" => format!("{name}:{cause}"),
        sought => format!("{name}:{cause}={sought}"),
    }
}

#[test]
fn a_call_of_what_an_unknown_value_holds_is_unbound() {
    let text = r#"
        //- package.json
        { "dependencies": { "pg": "*", "preact": "*", "immer": "*" } }
        //- a.ts
        import { Pool, type PoolClient } from "pg"
        import type { Signal } from "preact"
        import type { Draft } from "immer"
        class Db { wipe() {} }
        export const { reset } = make()
        async function run(x: any, callback: () => void, { done }, ref: Signal<Db>, draft: Draft<Db>, c: PoolClient) {
            x.wipe(); x["wipe"](); x?.a.wipe(); new x.Db() // => wipe:member, wipe:member, wipe:member, Db:member
            const key = "wipe", taken = x.wipe, { clear, a: { wipe: renamed } } = x, tied = x.wipe.bind(x, 1) // => bind:member
            x[key](); taken(); clear(); renamed() // => :member=wipe, taken:member=wipe, clear:member=clear, renamed:member=wipe
            tied(); done(); reset() // => tied:member=wipe, done:member=done, reset:supposed=reset
            ;(await new Pool().connect()).query(); c.query() // => query:member
            ref.value.wipe(); draft.wipe() // => wipe:supposed=preact:Signal.value.wipe, wipe:supposed=immer:Draft.wipe
            callback(); x[x](); (() => {})(); new Db().wipe() // =>
        }
    "#;
    check(text, L::CALL_SITE, |_, site| doubt(site));
}

#[test]
fn any_other_mention_of_such_a_member_is_an_unbound_reference() {
    let text = r#"
        //- a.tsx
        import styles from "./a.module.css"
        interface Row { id: string }
        function run(x: any, row: Row, anonymous: { id: string }, id, other) {
            x.a = x["b"]; const { c, d: [e], [id]: f } = x // => a:member, b:member, c:member, d:member
            ;({ id, g: other } = x) // => id:member, g:member
            row.added; row.id; anonymous.id; styles.wide // => added:member
            let t: typeof x.h; return <x.I j={x.k} /> // => h:member, I:member, k:member
        }
        class C { @Inject(x.l) m = process.env.N } // => x:supposed=globalThis:x, l:supposed=globalThis:x.l
    "#;
    check(text, L::REFERENCE, |_, reference| doubt(reference));
}

const IMPORTS: &str = r#"
    //- package.json
    { "dependencies": { "zod": "*" }, "devDependencies": { "@types/scope__typed": "*" } }
    //- src/barrel.ts
    export { load as fetchAll } from "./paid/plugin"
    export * from "./gone"
    export const here = 1
    //- src/a.tsx
    import { fetchAll, absent as renamed, here } from "./barrel"
    import * as plugin from "../src/paid/plugin"
    import Button, { type Props } from "./Button.vue"
    import { rawQuery } from "data/db"
    import { z } from "zod"
    import typed from "@scope/typed"
    import { readFile } from "node:fs"
    const late = require("./paid/plugin")
"#;

#[test]
fn a_name_from_a_module_that_is_not_known_is_sought_at_its_source() {
    let calls = r"
        fetchAll(); renamed() // => fetchAll:name=src/paid/plugin:load, renamed:name=src/barrel.ts:absent
        plugin.load(); late.load() // => load:name=src/paid/plugin:load, load:name=src/paid/plugin:load
        late(); <Button /> // => late:name=src/paid/plugin:default, Button:name=src/Button.vue:default
        rawQuery(); useAdmin() // => rawQuery:supposed=data/db:rawQuery, useAdmin:supposed=globalThis:useAdmin
        z.string(); typed(); readFile(); queueMicrotask() // =>
    ";
    check_with_gaps(&[IMPORTS, calls].concat(), L::CALL_SITE, |_, site| doubt(site));
    let references = r"
        let a: Props, b: plugin.Options // => Props:name=src/Button.vue:Props, Options:name=src/paid/plugin:Options
        here; renamed.part // => renamed:name=src/barrel.ts:absent, part:member
    ";
    check_with_gaps(&[IMPORTS, references].concat(), L::REFERENCE, |_, reference| doubt(reference));
}

#[test]
fn an_import_says_what_it_seeks() {
    let text = r#"
        //- t.ts
        export const here = 1
        //- a.ts
        import { here, absent } from "./t" // => absent:name=t.ts:absent
        import gone, * as all from "./gone" // => default:name=gone:default, *:name=gone:*
        import { a } from "undeclared"; import "other" // => a:supposed=undeclared:a, :supposed=other:*
        import "./a.css"; import fs from "fs" // =>
        require(here); import(`./pages/${here}.js`) // => :name=*, :name=*
        import(`./locales/${here}.json`) // =>
    "#;
    check_with_gaps(text, L::IMPORT, |_, import| doubt(import));
}

#[test]
fn what_a_declaration_file_adds_is_bound() {
    check_calls(
        r#"
        //- db.ts
        export class Db { wipe() {} }
        export function useAdmin() {}
        //- auto.d.ts
        import type { Db } from "./db"
        declare global {
            const useAdmin: typeof import("./db")["useAdmin"]
            const useOther: typeof import("./db").useAdmin
            interface Window { db: Db }
            var shared: Db
        }
        //- a.ts
        useAdmin(); useOther() // => auto.d.ts:useAdmin + db.ts:useAdmin, auto.d.ts:useOther + db.ts:useAdmin
        window.db.wipe(); globalThis.shared.wipe() // => db.ts:Db.wipe + globalThis:db.wipe, db.ts:Db.wipe
        "#,
    );
}

#[test]
fn an_item_lists_its_locals() {
    let text = r"
        const fs = require('fs')
        function run<T>(a: T, { b }) {
            outer: for (const c of []) [].map((d) => { try {} catch (e) {} })
            const inner = function own() { let f }
        }
    ";
    let facts = Workspace::new(text).graph().facts;
    let locals = |name: &str| {
        let item = facts.nodes_of(L::ITEM).find(|item| short_name(item) == name).unwrap();
        let parts = facts.nodes_of(L::ITEM).filter(|part| part.id == item.id);
        parts.flat_map(|part| part.list("locals")).cloned().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(["<top-level>", "run", "run.inner"].map(locals), ["fs", "T a b c d e outer", "f own"]);
}

#[test]
fn a_use_that_is_not_bound_has_an_edge_only_if_it_is_supposed() {
    for fixture in ["ts-traps", "everything"] {
        let graph = Workspace::fixture(fixture).graph();
        for (label, edge) in [(L::CALL_SITE, E::CALLS), (L::REFERENCE, E::REFERS_TO)] {
            for node in graph.facts.nodes_of(label) {
                let has_edge = !graph.targets(node, edge).is_empty();
                match node.str("unbound") {
                    "" if label == L::CALL_SITE => assert!(has_edge || node.flag("is_indirect"), "{node:?}"),
                    "" => {}
                    cause => assert_eq!(has_edge, cause == "supposed", "{node:?}"),
                }
            }
        }
    }
}
