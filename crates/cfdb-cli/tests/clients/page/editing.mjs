// The editor, the fields, the table and the panes.

import assert from "node:assert/strict";
import { editor, page, run, runEntry, sees, seesSource, settled, shoot, texts, visit, write } from "./browser.mjs";
import { MOST_ROWS } from "./server.mjs";

const query = async () => (await texts("#cypher .cm-line")).join("\n");

/** @param {string} offer */
async function complete(offer) {
  await sees("#cypher [role=option][aria-selected]", offer);
  await page.keyboard.press("Tab");
}

/** @param {string} selector */
async function box(selector) {
  return (await page.locator(selector).boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
}

export const steps = {
  async "a completion replaces the whole word, and symbols complete"() {
    await visit({ view: "query" });
    await write("MATCH (s:CalSite) RETURN s");
    for (const _ of "Site) RETURN s") await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Control+Space");
    await complete("CallSite");
    await page.keyboard.press("End");
    await page.keyboard.type(".callee_n");
    await complete("callee_name");
    assert.equal(await query(), "MATCH (s:CallSite) RETURN s.callee_name");
    while ((await query()) !== "MATCH (s:CalSite) RETURN s") {
      const before = await query();
      await page.keyboard.press("Control+z");
      assert.notEqual(await query(), before, "undo stops short");
    }

    await write("MATCH (f:Item {qname: '");
    await page.keyboard.type("add_l");
    await sees("#cypher [role=option]", "net::add_line");
    await shoot("completion");
    await complete("net::add_line");
    assert.equal(await query(), "MATCH (f:Item {qname: 'net::add_line");

    await runEntry("callers");
    await page.keyboard.type("from_ar");
    await sees("#suggestions", "net::from_args");
    await page.keyboard.press("Tab");
    assert.equal(await page.inputValue('[name="symbol"]'), "net::from_args");
  },
  async "a mistake is marked, and its hint can be clicked"() {
    await visit({ view: "query" });
    await run("// 🦀\nMATCH (/* 🦀 */ i:Itme {qname: 'net::add_lien'}) RETURN i.name");
    assert.deepEqual(await texts("#cypher mark"), ["Itme"]);
    await shoot("mistake");
    await page.locator("#notes").getByRole("button", { name: "Item" }).click();
    await page.locator("#notes").getByRole("button", { name: "net::add_line" }).click();
    await sees("#table td", /^add_line$/);

    await runEntry("callers", { symbol: "net::glbos" });
    await page.locator("#notes").getByRole("button", { name: "net::globs" }).click();
    await sees("#table td", "net::from_args");
  },
  async "undo and the history keep a draft"() {
    await visit({ view: "query" });
    const draft = "MATCH (unfinished";
    await write(draft);
    await runEntry("Most called");
    await editor.press("Control+z");
    assert.equal(await query(), draft);
    await runEntry("Most called");
    await page.click('[data-tab="history"]');
    await page.locator("#history .entry", { hasText: `${draft}draft` }).click();
    assert.equal(await query(), draft);
    await page.click('[data-tab="catalog"]');
  },
  async "fields are read as on the command line"() {
    await visit({ view: "query" });
    await write("MATCH (f:Item {crate: 'app'}) WHERE f.kind IN $kinds AND f.name <> $name RETURN count(f)");
    await page.fill('[name="kinds"]', "Fn,Method");
    await page.fill('[name="name"]', "404");
    await page.keyboard.press("Enter");
    await sees("#table td", /^5$/);
    await runEntry("raid-hidden-callers", { portage: "net::stamp" });
    await sees("#table td", "app::orders::Cart::place");
  },
  async "a cut table is sorted over all its rows, or says that it is not"() {
    await visit({ view: "query" });
    for (const rows of [3 * MOST_ROWS, 30 * MOST_ROWS]) {
      await run(`UNWIND range(1, ${rows}) AS n RETURN n ORDER BY n`);
      await sees("#notes", `Only ${MOST_ROWS} of`);
      for (const order of ["ascending", "descending"]) {
        await page.click("#table th button");
        await page.locator(`#table th[aria-sort="${order}"]`).waitFor();
      }
      if (rows === 3 * MOST_ROWS)
        assert.deepEqual([(await texts("#table td"))[0], await texts("#notes")], [`${rows}`, [""]]);
      else await sees("#notes", "the true first row may be missing");
    }
  },
  async "a query can be stopped"() {
    await visit({ view: "query" });
    await write("UNWIND range(1, 90000) AS a UNWIND range(1, 90000) AS b RETURN sum((a + b) % 7)");
    await page.click("#run");
    await page.click("#stop");
    await run("RETURN 7");
    assert.deepEqual(await texts("#table td"), ["7"]);
  },
  async "panes fold and resize"() {
    await visit({ view: "query" });
    await runEntry("callers", { symbol: "add_line" });
    await page.locator("#table td", { hasText: "net::globs" }).click();
    await seesSource("net/src/lib.rs:3", "pub fn globs");
    assert.ok((await box("#answer")).height > 440 && (await box("#source")).height > 700);
    await shoot("source");
    for (const [pane, name] of /** @type {const} */ ([
      ["cypher", "query"],
      ["side", "sidebar"],
      ["source", "source"],
    ])) {
      const [before, { x, y, width, height }] = [await box(`#${pane}`), await box(`#${pane}-divider`)];
      await page.mouse.move(x + width / 4, y + height / 4);
      await page.mouse.down();
      await page.mouse.move(x + width / 4 - 50, y + height / 4 - 50);
      await page.mouse.up();
      const after = await box(`#${pane}`);
      assert.equal(
        Math.round(Math.abs(pane === "cypher" ? after.height - before.height : after.width - before.width)),
        50,
      );
      await page.getByRole("button", { name: `Fold the ${name}` }).click();
      assert.ok(await page.locator(`#${pane}`).isHidden());
      await page.getByRole("button", { name: `Show the ${name}` }).click();
    }
    await page.reload();
    await sees("#table td", "net::globs");
    await settled();
  },
};
