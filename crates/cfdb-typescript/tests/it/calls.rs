//! What calls are bound to.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::{Workspace, check, check_calls, short_name};

#[test]
fn the_sites_of_the_trap_fixture_are_exactly_its_hit_lines() {
    let workspace = Workspace::fixture("ts-traps");
    let graph = workspace.graph();
    let target =
        graph.facts.nodes_of(L::ITEM).find(|item| item.str("qname") == "src/core/target.ts:target").unwrap();
    let sites = graph.sources(target, E::CALLS).into_iter().filter(|site| site.label == L::CALL_SITE);
    let found: BTreeSet<_> = sites.map(|site| (site.str("file").to_owned(), site.int("line"))).collect();
    let hits = workspace.lines().into_iter().filter(|(_, _, line)| line.contains("// HIT"));
    assert_eq!(found, hits.map(|(file, number, _)| (file, number)).collect());
    assert_eq!(graph.facts.nodes_of(L::GAP).count(), 0);
}

#[test]
fn scopes_hoist_and_shadow() {
    check_calls(
        r"
        export function early() { late() } // => late
        function late() {}
        function a() { late(); if (x) { var late = other } } // => globalThis:other
        function b() { late(); function late() {} } // => b.late
        function c() { { function late() {} } late() } // => late
        function d({ late }, [early]) { late(); early() } // => ?, ?
        function e() { for (const late of late()) late() } // => late, ?
        function f() { switch (x) { case 1: const late = () => {}; late() } late() } // => f.late, late
        const g = function late() { late() } // => g
        function h() { type late = 1; interface early {} late(); early() } // => late, early
        function i<late>(early = late()) { late: for (;;) late() } // => late, late
        class J { late() { late() } early = early() } // => late, early
        namespace K { export function late() {} }
        namespace K { late() } // => K.late
        namespace K.L { export const m = () => late() } // => K.late
        K.L.m() // => K.L.m
        namespace K { export class N { m() {} } }
        import O = K.N
        function p(o: O) { o.m(); new O() } // => K.N.m, K.N
        ",
    );
}

#[test]
fn every_spelling_of_a_callee_is_bound() {
    check_calls(
        r#"
        //- t.ts
        export function t(...args: any[]): any {}
        //- a.ts
        import * as ns from "./t"
        import { t } from "./t"
        import equal = require("./t")
        import alias = ns.t
        const { t: renamed } = ns, api = { t, nested: { run: t } }, key = "t"
        let never = t, changed = t // => t.ts:t
        changed = ns.t // => t.ts:t
        async function run(a: any) {
            await t<number>(); !t<number>(); a + t<number>(); a && ns.t!() // => t.ts:t, t.ts:t, t.ts:t, t.ts:t
            ;(0, ns.t)(); (t as any)(); (<any>t)(); (t satisfies unknown)() // => t.ts:t, t.ts:t, t.ts:t, t.ts:t
            ns["t"](); ns[key](); ns?.t(); equal.t(); alias() // => t.ts:t, t.ts:t, t.ts:t, t.ts:t, t.ts:t
            t`x`; t<string>`x`; new t() // => t.ts:t, t.ts:t, t.ts:t
            api.t(); api.nested.run() // => t.ts:t, t.ts:t
            renamed(); never(); changed() // => renamed + t.ts:t, never + t.ts:t, changed
            const bound = t.bind(null); bound() // => t.ts:t, globalThis:Function.bind, t.ts:t
            t.call(null) // => t.ts:t, globalThis:Function.call
            ;(await import("./t")).t() // => t.ts:t
            import("./t").then((m) => m.t()) // => globalThis:Promise.then, t.ts:t
            import("./t").then(({ t: u }) => u()) // => globalThis:Promise.then, t.ts:t
            const [loaded] = await Promise.all([import("./t")])
            loaded.t(); require("./t").t() // => t.ts:t, t.ts:t
            ;[1].map(t) // => globalThis:Array.map, t.ts:t
        }
        "#,
    );
}

#[test]
fn a_site_says_how_it_was_reached() {
    let text = r#"
        //- t.ts
        export function t() {}
        export default t
        //- barrel.ts
        export { t, t as u } from "./t"
        //- star.ts
        export * from "./t"
        //- a.ts
        import other, { t, t as renamed } from "./t"
        import * as ns from "./t"
        import { u } from "./barrel"
        import * as star from "./star"
        function run(callback: () => void, options: { done: () => void }, unknown) {
            const copy = t, { t: taken } = ns
            t(); ns.t() // => call direct, call direct
            renamed(); other(); copy() // => call aliased, call aliased, call aliased
            u(); star.t() // => call re_export, call re_export
            taken() // => call destructured
            callback(); options.done(); run(t) // => call indirect, method indirect, call direct, fn_ptr indirect
            unknown.t() // => method
        }
    "#;
    check(text, L::CALL_SITE, |_, site| {
        format!("{} {}", site.str("kind"), site.str("reached")).trim().to_owned()
    });
}

#[test]
fn methods_follow_types() {
    check_calls(
        r"
        interface Named { name(): string }
        class Base<T> { constructor(protected held: T) {} get(): T { return this.held } self(): this { return this } static make() { return new Leaf() } }
        class Leaf { leaf() {} #own() { this.#own() } } // => Leaf.#own
        class Derived extends Base<Leaf> {
            constructor() { super(new Leaf()) } // => Base, Leaf
            get() { return super.get() } // => Base.get
            arrow = () => this.held.leaf() // => Leaf.leaf
            get value() { return new Leaf() }
            static other() { this.make().leaf() } // => Base.make, Leaf.leaf
        }
        type Either = Leaf | null
        function first<T>(items: T[]): T { return items[0] }
        function pick(x: string): Leaf
        function pick(x: string, y: number): Named
        function pick(...args: any[]): any {}
        async function load(): Promise<Leaf[]> { return [] }
        async function run<N extends Named>(d: Derived, e: Either, n: N, m: Map<string, Leaf>, r: Record<string, Leaf>, x: any) {
            d.self().arrow(); d.get().leaf(); d.value.leaf() // => Base.self, Derived.arrow, Derived.get, Leaf.leaf, Leaf.leaf
            e?.leaf(); n.name(); r.any.leaf(); r[x].leaf() // => Leaf.leaf, Named.name, Leaf.leaf, Leaf.leaf
            m.get('')!.leaf(); for (const [, v] of m) v.leaf() // => globalThis:Map.get, Leaf.leaf, Leaf.leaf
            first(await load()).leaf() // => first, load, Leaf.leaf
            ;(await load()).forEach((each) => each.leaf()) // => load, globalThis:Array.forEach, Leaf.leaf
            pick('').leaf(); pick('', 1).name() // => pick, Leaf.leaf, pick, Named.name
            new Base(n).get().name() // => Base, Base.get, Named.name
            ;(x as Named).name(); x.leaf() // => Named.name, ?
            const made: ReturnType<typeof Base.make> = x
            let later; later = d
            made.leaf(); later.arrow() // => Leaf.leaf, Derived.arrow
            if (x instanceof Leaf) x.leaf() // => Leaf.leaf
        }
        ",
    );
}

#[test]
fn commonjs_modules_and_prototypes_are_bound() {
    check_calls(
        r#"
        //- object.js
        function one() {}
        module.exports = { one, two() {}, three: () => {} }
        //- named.cjs
        exports.four = function () {}
        module.exports.five = five
        function five() {}
        //- single.js
        module.exports = class Single { constructor() { this.part = new Part() } run() { this.part.go() } } // => single.js:Part, single.js:Part.go
        function Part() {}
        Part.prototype.go = function () { this.go() } // => single.js:Part.go
        //- again.js
        module.exports = require("./named.cjs")
        //- use.mjs
        import object, { one } from "./object.js"
        import Single from "./single.js"
        one(); object.two(); new Single().run() // => object.js:one, object.js:two, single.js:Single, single.js:Single.run
        //- use.js
        var object = require("./object"), { four, five } = require("./again"), Single = require("./single")
        object.three(); four(); five(); new Single() // => object.js:three, named.cjs:four, named.cjs:five, single.js:Single
        "#,
    );
}

#[test]
fn what_a_package_or_the_platform_gives_is_named() {
    check_calls(
        r#"
        //- barrel.ts
        export * from "zod"
        //- types.d.ts
        declare module "legacy" { export function old(): void }
        declare function injected(): void
        //- a.ts
        import React, { useState as use } from "react"
        import * as fs from "node:fs"
        import { Client } from "pg"
        import { map } from "@scope/pkg/sub"
        import express from "express"
        import { z } from "./barrel"
        import { old } from "legacy"
        use(); React.useState(); React.useId() // => react:useState, react:useState, react:useId
        fs.promises.readFile(); require("fs").statSync() // => fs:promises.readFile, fs:statSync
        new Client().query(); map(); z.string() // => pg:Client, pg:Client.query, @scope/pkg/sub:map, zod:z.string
        express().get() // => express:default, ?
        Date.now(); window.fetch(); console.log() // => globalThis:Date.now, globalThis:fetch, globalThis:console.log
        old(); injected() // => types.d.ts:old, types.d.ts:injected
        "#,
    );
}

#[test]
fn a_use_belongs_to_the_nearest_named_host() {
    let text = r#"
        //- a.ts
        function t(..._: any[]): any {}
        t() // => <top-level>
        const value = t(() => t()) // => value, value
        export default function () { [].map(() => t()) } // => default, default
        function outer() { const inner = () => t(); t({ done() { t() } }) } // => outer.inner, outer, outer.done
        const api = { users: { get: () => t() } } // => api.users.get
        class C { field = t(); @t() method() {} static { t() } } // => C, C.method, C
        describe("suite", () => { it.each([])("case", () => t()) }) // => <top-level>, <top-level>, <top-level>, suite > case
    "#;
    check(text, L::CALL_SITE, |graph, site| short_name(graph.sources(site, E::INVOKES_AT)[0]).to_owned());
}

#[test]
fn components_are_called_by_their_elements() {
    check_calls(
        r#"
        //- ui.tsx
        export const Button = (props: { onPress: (event: Press) => void }) => <button />
        export class Press { stop() {} }
        //- a.tsx
        import * as ui from "./ui"
        import { useRef } from "react"
        function button() {}
        const Menu = () => <Menu.Item /> // => a.tsx:Menu.Item + ui.tsx:Button
        Menu.Item = ui.Button
        const view = <ui.Button onPress={(event) => event.stop()}>a && b & c</ui.Button> // => ui.tsx:Button, ui.tsx:Press.stop
        const host = <button onClick={button} href="?a=1&b" /> // => a.tsx:button
        useRef<ui.Press>(null).current?.stop() // => react:useRef, ui.tsx:Press.stop
        "#,
    );
}

#[test]
fn a_column_counts_characters_on_a_line_of_any_length() {
    let text = format!("\u{feff}'é'; f(); '{}'; f() // => 6, 415", "😀".repeat(400));
    check(&text, L::CALL_SITE, |_, site| site.int("col").to_string());
}

#[test]
fn a_method_dispatches_to_its_implementations() {
    let text = r"
        interface Store { get(): void } // => Memory.get + Sub.get + literal.get + plain
        abstract class Memory implements Store { abstract get(): void } // => Sub.get
        class Sub extends Memory { get() {} } // => ?
        class Unrelated { get() {} } // => ?
        const literal: Store = { get() {} }
        function plain() {}
        export const named = { get: plain } satisfies Store
    ";
    check(text, L::ITEM, |graph, item| {
        if item.str("kind") == "Method" { graph.names(item, E::DISPATCHES_TO) } else { String::new() }
    });
}
