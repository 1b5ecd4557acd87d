//! Facts depend on the source alone: not on layout, threads, the cache, or the other layers.

use std::collections::BTreeMap;

use cfdb_core::{Facts, Layer, schema};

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

fn facts(
    workspace: &Workspace,
    layers: &[Layer],
    cache: Option<&camino::Utf8Path>,
) -> BTreeMap<Layer, Facts> {
    let mut split = workspace.extract(layers, cache).unwrap().facts.into_layers().unwrap();
    split.values_mut().for_each(Facts::canonicalize);
    split
}

#[test]
fn a_reformat_changes_only_positions() {
    let without_positions = |text: &str| {
        let mut facts = Workspace::new(text).graph().facts;
        for node in &mut facts.nodes {
            let kind = schema::table().node(node.label).unwrap();
            node.props.retain(|name, _| !kind.attribute(name).unwrap().is_positional);
        }
        facts
    };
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

#[test]
fn a_layer_does_not_depend_on_the_others() {
    let workspace = Workspace::new(SAMPLE);
    let all = facts(&workspace, &Layer::EXTRACTED, None);
    for layer in Layer::EXTRACTED {
        let alone = facts(&workspace, &[layer], None);
        assert_eq!((&alone[&layer], &alone[&Layer::Base]), (&all[&layer], &all[&Layer::Base]), "{layer:?}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let workspace = Workspace::fixture("ts-traps");
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| facts(&workspace, &Layer::EXTRACTED, None))
    };
    assert_eq!(with(1), with(5));
}

#[test]
fn the_cache_changes_nothing_even_if_damaged_and_stays_bounded() {
    let workspace = Workspace::new(SAMPLE);
    let cache = workspace.root.with_file_name("cache");
    let entries =
        || cache.join("typescript").read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path());
    for edit in 0..8 {
        workspace.write("edited.ts", format!("export const value = {edit}"));
        assert_eq!(
            facts(&workspace, &Layer::EXTRACTED, Some(&cache)),
            facts(&workspace, &Layer::EXTRACTED, None)
        );
        assert!((3..=6).contains(&entries().count()));
        for path in entries().filter(|_| edit % 3 == 1) {
            let mut bytes = std::fs::read(&path).unwrap();
            bytes[edit * 5] ^= 1;
            std::fs::write(path, bytes).unwrap();
        }
    }
}
