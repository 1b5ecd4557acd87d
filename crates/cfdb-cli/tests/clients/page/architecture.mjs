// The architecture view.

import assert from "node:assert/strict";
import { arrows, page, sees, seesSource, settled, shoot, texts, visit } from "./browser.mjs";
import { edit } from "./workspaces.mjs";

/** @param {string} name */
async function open(name) {
  await page
    .locator("#diagram .node", { has: page.locator(".name", { hasText: name }) })
    .locator(".opener")
    .click();
  await settled();
}

/** @param {string} title The start of an edge's. */
async function chooseEdge(title) {
  await page.getByRole("button", { name: title }).press("Enter");
  await settled();
}

export const steps = {
  async "packages are joined by their uses, and findings are marked"() {
    await visit({ view: "architecture" });
    await sees("#diagram .badge", "2");
    await settled();
    assert.deepEqual(await arrows("#diagram"), ["app → base", "app → net", "net → base"]);
    assert.deepEqual(await texts("#diagram .node:has(.badge) .name"), ["net"]);
    assert.deepEqual(await texts("#diagram .edge.finding title"), ["net uses base at 2 places"]);
    await page.locator("#diagram .label", { hasText: "2" }).click();
    await page.locator("#details .site").first().click();
    await seesSource("net/src/lib.rs:6", "pub fn stamp");
    assert.deepEqual(await texts("#details .site.finding small"), ["stamp", "expire"]);
    await shoot("packages");
    await page.keyboard.press("Escape");
  },
  async "a package opens into modules with their cycle, and a module into items"() {
    await visit({ view: "architecture" });
    await open("app");
    assert.deepEqual(await arrows("#diagram"), ["report → ↻ orders", "↻ billing → ↻ orders", "↻ orders → ↻ billing"]);
    assert.deepEqual(await texts("#diagram .edge.cycle title"), ["billing uses orders at 1 place"]);
    await chooseEdge("orders uses billing at 3 places");
    assert.deepEqual(
      await texts("#details .site span"),
      ["1:21", "4:27", "4:37"].map((at) => `src/orders.rs:${at}`),
    );
    await shoot("modules");
    await open("orders");
    assert.deepEqual(await arrows("#diagram"), ["Cart → total"]);
    await open("Cart");
    assert.ok((await arrows("#diagram")).includes("place → check"));
    await page.check("#with-outside");
    await settled();
    await page.reload();
    await chooseEdge("place uses billing at 2 places");
    assert.equal(await page.locator("#details .site").count(), 2);
    await page.goBack();
    await sees("#crumbs b", "orders");
  },
  async "each cell of the matrix has as many places as it says"() {
    let cells = 0;
    for (const [project = "", level = ""] of [["shop"], ["shop", "web"], ["town"], ["town", "app/orders"]]) {
      await visit({ view: "architecture", project, in: level, matrix: "1", outside: "1", tests: "1" });
      for (const cell of await page.locator("#matrix td button").all()) {
        await cell.click();
        await settled();
        const listed = (await texts("#details h4 small")).reduce((sum, number) => sum + Number(number), 0);
        assert.equal(`${listed}`, await cell.textContent(), `${await cell.getAttribute("title")}`);
        cells++;
      }
    }
    assert.ok(cells >= 10, `only ${cells} cells`);
    await shoot("matrix");
  },
  async "a module can be found, the picture follows an edit, and a snapshot keeps its own"() {
    await visit({ view: "architecture" });
    await page.fill("#find-part", "repo");
    await sees("#suggestions", "app::report");
    await page.keyboard.press("Enter");
    await sees("#diagram .chosen", "report");
    const undo = edit("app/src/billing.rs", (text) => text.replace("crate::orders::total();", ""));
    await page.locator("#diagram .node.cycle").first().waitFor({ state: "detached" });
    await settled();
    assert.deepEqual(await arrows("#diagram"), ["orders → billing", "report → orders"]);
    await page.selectOption("#keyspace", "town-first");
    await sees("#diagram .name", "↻ billing");
    undo();
  },
};
