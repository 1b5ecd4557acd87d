//! References, imports, arguments and literals.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::check;

#[test]
fn a_reference_has_a_kind_and_a_context() {
    let text = r#"
        //- t.tsx
        export interface Row { id: string }
        export let count = 0
        export enum Mode { On }
        export const Level = { low: 1 } as const, Pair = ["l", "r"] as const
        export const View = (props: Row) => null
        //- a.tsx
        import type { Row } from "./t" // => type_only Row
        import { count, Mode, Level, Pair, View } from "./t" // =>
        export { count } from "./t" // => re_export count
        function f(row: Row): Row[] { // => type annotation Row, type return_type Row
            count += count // => write count, read count
            row.id = row["id"] // => write property_access Row.id, read property_access Row.id
            const { id } = row // => read destructuring Row.id
            Mode.On; Level.low; Pair[1] // => read Mode, read property_access Mode.On, read Level, read property_access Level.low, read Pair, read property_access Pair.r
            return [{ id } satisfies Row] // => write key Row.id, type satisfies Row
        }
        type Wide = Row & { on: Mode.On } // => type intersection Row, type Mode, type annotation Mode.On
        const view = <View id=""></View> // => jsx View, write key Row.id, jsx closing_tag View
        const port = process.env.PORT // => read globalThis:process, read property_access globalThis:process.env, read property_access globalThis:process.env.PORT
    "#;
    check(text, L::REFERENCE, |graph, reference| {
        let target = graph.names(reference, E::REFERS_TO).replace("t.tsx:", "");
        format!("{} {} {target}", reference.str("kind"), reference.str("context")).replace("  ", " ")
    });
}

#[test]
fn an_import_has_a_style_and_a_target() {
    let text = r#"
        //- t.ts
        export const a = 1, b = 2
        export default function main() {}
        //- barrel.ts
        export * from "./t" // => glob t.ts re-exported
        //- a.ts
        import main, { a, b as unused, type b } from "./t" // => default t.ts:main, named t.ts:a, named t.ts:b unused, named t.ts:b
        import * as all from "./barrel" // => namespace barrel.ts
        import "./t" // => side_effect t.ts
        import { useState } from "react" // => named react:useState re-exported
        export { useState }
        export { a as c } from "./barrel" // => named t.ts:a re-exported
        main(a, all, import("./t"), require("./t")) as typeof b // => dynamic t.ts, require t.ts
    "#;
    check(text, L::IMPORT, |graph, import| {
        let note = match (import.flag("is_reexport"), import.flag("is_used")) {
            (true, _) => " re-exported",
            (false, false) => " unused",
            (false, true) => "",
        };
        format!("{} {}{note}", import.str("kind"), graph.names(import, E::REFERS_TO))
    });
}

#[test]
fn a_literal_says_where_it_stands() {
    let text = r#"
        //- a.tsx
        f("a\tb", ["e"], { "k": "v" }) // => argument "a\tb", element "e", key "k", value "v"
        vi.mock("./db"); x === "c"; x["i"] // => mock_path "./db", comparison "c", key "i"
        sql`select ${x} from t`; css`a\`b` // => sql_tag "select ${} from t", tagged "a`b"
        type T = "t"; <p id="p" title={"q"} /> // => type "t", jsx_prop "p", jsx_prop "q"
        f("\u{1F600}\ud83d\ude00", 0x10) // => argument "😀😀", argument "0x10"
        //- fixtures/rows.json
        [{ "é": "a\"b", "n": -1.5 }] // => key "é", value "a\"b", key "n", value "-1.5"
        //- data/rows.json
        ["no fixture"] // =>
    "#;
    check(text, L::LITERAL, |_, literal| format!("{} {:?}", literal.str("context"), literal.str("text")));
}

#[test]
fn an_argument_has_its_keys_and_its_literal_through_constants() {
    let text = r#"
        const TABLE = "orders", base = { id: 1 }
        function save(rest, rows) {
            const row = { ...base, total: 2 }
            f(TABLE, 1, rest.x) // => path orders, literal 1, field ?
            f(row, [{ a }, row]) // => local id total, array a id total
            f({ a, ...rest }, { [rest]: 1 }, ...rows) // => object a ?, object ?, spread ?
            f(rows.map((each) => ({ b: each }))) // => call b, closure
        }
    "#;
    check(text, L::ARGUMENT, |graph, argument| {
        let literals =
            graph.targets(argument, E::REFERS_TO).into_iter().filter(|node| node.label == L::LITERAL);
        let mut words = vec![argument.str("kind")];
        words.extend(
            literals
                .map(|literal| literal.str("text"))
                .chain(argument.list("keys").iter().map(String::as_str)),
        );
        words.extend(argument.flag("has_unknown_keys").then_some("?"));
        words.join(" ")
    });
}

#[test]
fn a_chain_goes_on_through_a_variable() {
    let text = r#"
        import { createClient, type SupabaseClient } from "@supabase/supabase-js"
        interface Database {}
        function load(typed: SupabaseClient<Database>) {
            let query = typed.from("t").select() // => SupabaseClient<Database>, from() after from
            query = query.eq("a", 1) // => after select
            createClient<Database>().from("t") // => createClient<Database>() after createClient
        }
    "#;
    check(text, L::CALL_SITE, |graph, site| {
        let earlier = graph
            .targets(site, E::CHAINED_ON)
            .into_iter()
            .map(|site| format!(" after {}", site.str("callee_name")));
        format!("{}{}", site.str("receiver_type"), earlier.collect::<String>()).trim().to_owned()
    });
}
