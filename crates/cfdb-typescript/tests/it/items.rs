//! Items, their parts, and entry points.

use cfdb_core::{EdgeLabel as E, Label as L, Node};

use crate::support::{Workspace, check, short_name};

#[test]
fn declarations_become_items() {
    let text = r#"
        //- a.ts
        export function over(a: string): void // => Fn over exported
        export function over(a: string, b?: number) {} // =>
        export const arrow = () => {}, value = 1 // => Fn arrow exported, Const value exported
        let counter = 0, { taken } = value // => Static counter, Static taken
        const fs = require("fs") // =>
        export default class { run() {} } // => Class default exported, Method default.run exported
        export class C { #own() {} get x() { return 1 } set x(v) {} } // => Class C exported, Method C.#own, Method C.x exported
        interface I { m(): void; f: () => void; data: 1 } // => Interface I, Method I.m, Method I.f
        export type I2 = { m(): void }; enum E { A } // => TypeAlias I2 exported, Method I2.m exported, Enum E
        export namespace N { export const a = 1; const b = 2 } // => Namespace N exported, Const N.a exported, Const N.b
        const late = 1; export { late } // => Const late exported
        it("works", () => { const local = 1 }) // => Test works
    "#;
    check(text, L::ITEM, |_, item| match (item.str("kind"), item.flag("is_exported")) {
        ("TopLevel", _) => String::new(),
        (kind, is_exported) => {
            format!("{kind} {}{}", short_name(item), if is_exported { " exported" } else { "" })
        }
    });
}

#[test]
fn types_are_normalized_through_aliases_and_imports() {
    let text = r#"
        //- money.ts
        export class Money {}
        export type Many<T> = T[]
        export type Row = { id: string }
        //- a.ts
        import type { Money as Cash, Many } from "./money"
        import * as money from "./money"
        type Price = number
        class Order {
            price: Price // => number: Price + number
            lines: Many<Cash> | null // => Array<Money> | null: money.ts:Many + money.ts:Money + null
            row?: money.Row // => Row: money.ts:Row
            constructor(private at: Map<string, Date>) {} // => Map<string, Date>: globalThis:Date + globalThis:Map + string
        }
    "#;
    check(text, L::FIELD, |graph, field| {
        format!("{}: {}", field.str("type_normalized"), graph.names(field, E::TYPE_OF))
    });
}

#[test]
fn an_item_tells_its_signature_documentation_and_arity() {
    let text = "
        /**
         * Pays.
         * @deprecated since 2.1, use settle
         */
        export async function pay<T>(
            amount : number,
            { fast }: {fast?: boolean,} = {},
        ): Promise<T> {
            if (amount > 0 && fast) return send(amount)!
        }
    ";
    let graph = Workspace::new(text).graph();
    let pay = graph.facts.nodes_of(L::ITEM).find(|item| item.str("name") == "pay").unwrap();
    assert_eq!(
        ["signature", "doc_text", "deprecation_since", "return_type"].map(|name| pay.str(name)),
        [
            "async function pay<T>(amount: number, { fast }: { fast?: boolean } = {}): Promise<T>",
            "Pays.\n@deprecated since 2.1, use settle",
            "2.1",
            "Promise<T>"
        ]
    );
    let numbers =
        ["start_line", "line", "body_line", "end_line", "min_args", "max_args", "cyclomatic", "unwrap_count"];
    assert_eq!(numbers.map(|name| pay.int(name)), [2, 6, 9, 11, 1, 2, 3, 1]);
}

#[test]
fn no_count_of_arguments_is_claimed_that_the_source_does_not_give() {
    let text = r#"
        //- a.ts
        interface Host { bridge: {
            open: (path: string) => void // => 0 to -1
            close(path: string, force?: boolean): void // => 1 to 2
        } }
        export function run(host: Host) { host.bridge.open("a"); host.bridge.close("a") }
    "#;
    check(text, L::ITEM, |_, item| format!("{} to {}", item.int("min_args"), item.int("max_args")));
    let text = r#"
        //- a.ts
        function Field(target: object, key: string) {}
        function Sized(limit: number) { return Field }
        class User {
            @Field name = "" // => true
            @Sized(3) code = "" // => false
        }
    "#;
    check(text, L::CALL_SITE, |_, site| site.get(cfdb_core::key::HAS_SPREAD).to_string());
}

#[test]
fn an_edit_changes_the_hash_of_its_own_item_alone() {
    let text = "import { x } from 'x'\nclass C { f = 1; a() { return 2 } b() { return 3 } }\nconst o = { m() { 4 } }\n\
        describe('s', () => { beforeEach(() => 5); it('t', () => 6) })\nfunction g() { const [, y] = x; return `7${y}` }";
    let hashes = |text: &str| {
        let facts = Workspace::new(text).graph().facts;
        facts
            .nodes_of(L::ITEM)
            .map(|item| (short_name(item).to_owned(), item.str("body_hash").to_owned()))
            .collect::<Vec<_>>()
    };
    let edits = [
        ("1", "0", "C"),
        ("2", "0", "C.a"),
        ("4", "0", "o.m"),
        ("5", "0", "<top-level>"),
        ("6", "0", "s > t"),
        ("7", "0", "g"),
        ("[, y]", "[y]", "g"),
    ];
    for (old, new, item) in edits {
        let changed: Vec<_> = hashes(text)
            .into_iter()
            .zip(hashes(&text.replace(old, new)))
            .filter(|(a, b)| a != b)
            .map(|(a, _)| a.0)
            .collect();
        assert_eq!(changed, [item]);
    }
}

#[test]
fn comments_and_decorators_are_facts() {
    let text = "
        // cfdb:allow(clock) the log needs it
        @Entity({ name : 'x' })
        class A { @Column() id = 1 } /* TODO: split */
        // plain
    ";
    let graph = Workspace::new(text).graph();
    let describe = |node: &Node, edge| {
        format!(
            "{} {} {}",
            short_name(graph.sources(node, edge)[0]),
            node.str("text"),
            node.int("target_line")
        )
    };
    let comments = graph.facts.nodes_of(L::COMMENT).map(|comment| describe(comment, E::HAS_COMMENT));
    let mut found: Vec<_> = comments
        .chain(graph.facts.nodes_of(L::ATTRIBUTE).map(|node| describe(node, E::HAS_ATTRIBUTE)))
        .collect();
    found.sort();
    assert_eq!(
        found,
        [
            "A Entity({ name: 'x' }) 0",
            "A TODO: split 4",
            "A cfdb:allow(clock) the log needs it 4",
            "A.id Column() 0"
        ]
    );
}

#[test]
fn tests_commands_and_routes_are_entry_points() {
    let text = r#"
        //- package.json
        { "name": "shop", "bin": { "shop": "dist/cli.js" } }
        //- src/cli.ts
        run() // => main shop: src/cli.ts:<top-level>
        //- src/app/(store)/api/orders/[id]/route.ts
        export async function GET() {} // => http_route GET /api/orders/[id]: src/app/(store)/api/orders/[id]/route.ts:GET
        export function helper() {} // =>
        //- pages/api/index.ts
        export default function root() {} // => http_route ALL /api: pages/api/index.ts:root
        //- src/users.js
        const router = require("express").Router()
        function list() {}
        function guard() {}
        router.get("/", guard, list) // => http_route GET /api/users: src/users.js:guard + src/users.js:list
        router.route("/:id").put(list).delete(wrap(list)) // => http_route PUT /api/users/:id: src/users.js:list, http_route DELETE /api/users/:id: src/users.js:list
        module.exports = router
        //- a.ts
        import express from "express"
        import users from "./src/users"
        export function serve(cache: Map<string, unknown>) {
            const app = express()
            app.use("/api/users", users)
            app.post("/pay", (request) => {}) // => http_route POST /pay: serve
            app.get("port"); cache.get("/pay") // =>
        }
        //- a.test.ts
        describe("shop", () => test.skip("pays", () => {})) // => test shop > pays: a.test.ts:shop > pays
    "#;
    check(text, L::ENTRY_POINT, |graph, entry| {
        format!("{} {}: {}", entry.str("kind"), entry.str("name"), graph.names(entry, E::EXPOSES))
    });
}
