// A link gives the answer that it was made from.

import assert from "node:assert/strict";
import { page, run, runEntry, sees, settled, texts, visit } from "./browser.mjs";
import { edit } from "./workspaces.mjs";

/**
 * The table has these cells, and has them again when its address is loaded afresh.
 * @param {string[]} cells
 */
async function roundTrip(cells) {
  const address = page.url();
  for (const again of [false, true]) {
    if (again) await page.goto("about:blank").then(() => page.goto(address));
    await sees("#status", /rows? in/);
    assert.deepEqual((await texts("#table td")).slice(0, cells.length), cells);
  }
  assert.equal(page.url(), address);
}

export const steps = {
  async "a link keeps its project, its snapshot and its revision"() {
    await visit({ view: "query", project: "shop" });
    await page.selectOption("#project", "town");
    await page.locator("#keyspace option", { hasText: "town-first" }).waitFor({ state: "attached" });
    assert.deepEqual(await texts("#keyspace option"), ["working tree", "town-first"]);
    const undo = edit("net/src/lib.rs", (text) => `${text}pub fn later() { types(); }\n`);
    await runEntry("callers", { symbol: "net::types" });
    await roundTrip(["net::from_args"]);
    assert.equal(await page.locator("#table tbody tr").count(), 2);

    await run("MATCH (f:Item {name: 'later'}) RETURN count(f)");
    assert.deepEqual(await texts("#table td"), ["1"]);
    await page.selectOption("#keyspace", "town-first");
    await sees("#table td", /^0$/);
    await roundTrip(["0"]);

    await page.selectOption("#keyspace", "");
    await settled();
    await run("MATCH (:Change)-[:TOUCHES]->(f:Item) RETURN count(f)");
    assert.deepEqual(await texts("#table td"), ["1"]);
    await page.fill("#since", "worktree");
    await page.keyboard.press("Enter");
    await settled();
    await roundTrip(["0"]);
    undo();
  },
  async "a link to what is gone is an error, and no other answer"() {
    await visit({ q: "RETURN 1", snapshot: "gone" });
    await sees("#notes .error", "no keyspace `gone`");
    await visit({ q: "RETURN 1", project: "gone" });
    await sees("#notes .error", "no project `gone`");
  },
};
