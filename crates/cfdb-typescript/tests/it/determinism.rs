//! Facts do not depend on the layout of the source.

use cfdb_extract::conformance;

use crate::support::Workspace;

pub const SAMPLE: &str = r#"
//- store.ts
import { Client, type Config } from "pg"
/** Keeps rows. */
export interface Store<T> { get(id: string): Promise<T>; size: number }
export type Row = { id: string, kind: "a" | "b" }
export enum Mode { Fast, Safe }
export class Sql implements Store<Row> {
    size = process.env.SIZE ?? 1
    constructor(private client: Client, config?: Config) {}
    async get(id: string) { return (await this.client.query("select", [id])).rows[0] }
}
//- main.tsx
import express from "express"
import { Sql, Mode, type Row } from "./store"
export * from "./store"
const app = express(), api = { load: (store: Sql, { id = "1" }: Row) => store.get(id) }
app.get("/rows", async (request) => { for (const [key] of request) api.load(new Sql(), { id: key }) }) // TODO: page
export const View = (props: { onPick: (row: Row) => void }) => <p onClick={() => props.onPick(Mode.Fast)}>Pick one</p>
describe("rows", () => { it("loads", () => { try { api.load() } catch (error) { throw error } }) })
module.exports.extra = function () { return [1, 2].map(api.load) }
"#;

#[test]
fn a_reformat_changes_only_positions() {
    let without_positions = |text: &str| conformance::without_positions(Workspace::new(text).graph().facts);
    let reformatted = SAMPLE
        .replace(", ", " /* c */,\n\t")
        .replace("{ ", "{\n\n")
        .replace(" }\n", " };\n")
        .replace("[id]", "[id,]")
        .replace("kind: ", "kind:\n | ")
        .replace("Pick one", "\n  Pick\n  one\n")
        .replace("\nimport", "\r\n\r\nimport");
    let (before, after) = (without_positions(SAMPLE), without_positions(&reformatted));
    for (before, after) in before.nodes.iter().zip(&after.nodes) {
        assert_eq!(before, after);
    }
    assert_eq!(before, after);
}
