//! Every name in a script is a keyword, a plain key, a local, or a fact.

use std::fs;

use cfdb_core::{Label, Layer};
use cfdb_extract::accounting::leftovers;

use crate::support::Workspace;

#[test]
fn the_fixtures_leave_nothing_over() {
    for name in ["ts-traps", "everything"] {
        assert_eq!(left_over(&Workspace::fixture(name), |_| true), [""; 0]);
    }
}

#[test]
fn no_form_of_use_leaves_its_name_over() {
    assert_eq!(left_over(&Workspace::new(FORMS), |_| true), [""; 0]);
}

#[test]
fn the_names_of_facts_that_are_taken_away_are_left_over() {
    let workspace = Workspace::new("export const run = (x) => { x.wipe(); return x.size }");
    assert_eq!(left_over(&workspace, |label| label != Label::REFERENCE), ["a.ts:1:48 size"]);
    assert_eq!(left_over(&workspace, |label| label != Label::CALL_SITE), ["a.ts:1:31 wipe"]);
}

/// The place and the name of each leftover in the scripts, going by the nodes whose label is kept.
pub fn left_over(workspace: &Workspace, is_kept: impl Fn(Label) -> bool) -> Vec<String> {
    let mut facts = workspace.extract(&Layer::FROM_SOURCE, None).unwrap().facts;
    facts.nodes.retain(|node| is_kept(node.label));
    let scripts = workspace.files().into_iter().filter(|path| !path.ends_with(".rs"));
    let texts: Vec<_> = scripts
        .filter_map(|path| Some((fs::read_to_string(workspace.root.join(&path)).ok()?, path)))
        .collect();
    let left = leftovers(&facts, texts.iter().map(|(text, path)| (path.as_str(), text.as_str())));
    left.iter().map(|leftover| format!("{} {}", leftover.place, leftover.name)).collect()
}

const FORMS: &str = r#"
    //- t.ts
    export class Db { wipe() {} }
    export default Db as unknown as Shape
    export interface Shape { [key: string]: unknown; new (size: number): Db; get side(): number; turn?<T>(by: T) }
    export * as self from "./t"
    export as namespace Lib
    //- a.tsx
    import Main, * as ns from "./t"
    import { Db as Store, type Shape } from "./t"
    import data, { rows } from "./data.json" with { type: "json" }
    import { Inject, css } from "pkg"
    import path = require("path")
    import Inner = ns.Db
    type Keys<T extends Shape = ns.Shape> = { readonly [K in keyof T as `get${K}`]?: T[K] extends (infer U)[] ? U : never }
    type Pair = [first: Store, second?: typeof ns.Db, ...rest: import("./t").Db[]]
    type Call = (this: Store, { a, b: c }: Shape, ...more) => asserts a is Store
    enum Mode { On = 1, Off = On << 1 }
    namespace Outer.Nested { export const depth = Mode.Off }
    declare global { interface Window { db: Store } }
    @Inject(ns.Db)
    export abstract class Service<T> extends Main<T> implements Shape {
        static #count = data.size
        @Inject() field: Store = new Inner()
        accessor kept = rows.length
        constructor(@Inject(Store) private db: Store, { flag = window.db }: Shape) { super(db) }
        get size() { return #count in this ? Service.#count : new.target.name }
        set size(value) { this.field = value }
        abstract run(first): void
        async *each<U>(item: U, or = this.db.wipe): AsyncGenerator<U> { yield* super.each(item) }
        static { lookup[Symbol.iterator] = import.meta.env.MODE }
    }
    export const Made: Shape = class Named { copy() { return Named } } as Shape
    export function isStore(value): value is Store
    export function isStore(value, other?) {
        outer: for (const { key, [value]: picked, ...others } of value) for (other in key) continue outer
        try { ({ key: other, value = other } = value) } catch ({ message }: any) { throw message }
        const literal = { value, get one() { return 1 }, async *two() {}, [other]: 3, ...ns }
        using held = (ns as any).open(), { deep: { inner } } = literal
        return <ns.View<Store> {...literal} aria-label={css<{ a?: ns.Shape | "x", b: typeof data.size }>`${held.top}`} render={<Main />}><a href={inner} /></ns.View>
    }
    export { Store as Renamed, isStore as default }
    //- b.cjs
    const { Db, self: { Db: Again } } = require("./t"), path = require("path")
    function Old() { this.size = arguments.length }
    Old.prototype.grow = function grow() { return grow }
    Old.count = require(path.sep)
    exports.old = Old
    exports.none = void 0
    module.exports.again = module.exports.other = () => Again
    module.exports = { Db, Old }
"#;
