// Rows that are drawn.

import assert from "node:assert/strict";
import { arrows, page, run, runEntry, sees, seesSource, settled, shoot, texts, visit } from "./browser.mjs";

/** The height of a name on the screen, in pixels. */
async function textHeight() {
  return (await page.locator("#graph .node .name").first().boundingBox())?.height ?? 0;
}

export const steps = {
  async "every edge among the nodes is drawn, and a node opens the source"() {
    await visit({ view: "query" });
    await runEntry("Paths to a function", { symbol: "add_line" });
    await sees("#status", "3 rows");
    const all = ["from_args → globs", "from_args → types", "globs → add_line", "types → add_line"];
    assert.deepEqual(await arrows("#graph"), all);
    await page.getByRole("button", { name: "globs", exact: true }).click();
    await seesSource("net/src/lib.rs:3", "pub fn globs");
    await page.emulateMedia({ colorScheme: "dark" });
    await shoot("paths");
    await page.emulateMedia({ colorScheme: "light" });
  },
  async "edges go round boxes, and the table has both their ends"() {
    await visit({ view: "query" });
    await runEntry("Crate map");
    assert.deepEqual(await arrows("#graph"), ["app → base", "app → net", "net → base"]);
    await page.click('[data-tab="table"]');
    await sees("#table tr", "DEPENDS_ONnet → baseCratebase");
    await run("MATCH (:Item {name: 'from_args'})-[e:CALLS]->(:Item) RETURN e");
    assert.deepEqual(await arrows("#graph"), ["from_args → globs", "from_args → types"]);
  },
  async "a large graph opens grouped by module, and can be zoomed and searched"() {
    await visit({ view: "query" });
    await runEntry("Paths to a function", { symbol: "base::log" });
    assert.ok((await texts("#graph .group .name")).includes("base::street0"));
    const height = await textHeight();
    assert.ok(height >= 10);
    await page.getByRole("button", { name: "Zoom in" }).click();
    assert.ok((await textHeight()) > height);
    await page.getByRole("button", { name: "Fit" }).click();
    assert.equal(await textHeight(), height);

    await page.getByRole("button", { name: "base::street0" }).click();
    await settled();
    assert.ok((await arrows("#graph")).includes("house05 → log"));
    await page.fill("#find-node", "house21");
    await sees("#suggestions", "base::street2::house21");
    await page.keyboard.press("Enter");
    await sees("#graph .chosen", "house21");
    await shoot("groups");
  },
  async "markup in source stays text"() {
    await visit({ view: "query" });
    await run(
      "MATCH (f:Item {name: 'add_line'}) RETURN f.doc_text AS `<b>`, {id: '1', label: 'Item', name: f.doc_text} AS n",
    );
    assert.match((await texts("#table td"))[0] ?? "", /^<img src=x onerror/);
    await page.click("#graph-tab");
    await sees("#graph .name", "<img");
    assert.equal(await page.locator("#answer :is(img, th b)").count(), 0);
    assert.equal(await page.title(), "cfdb");
  },
};
