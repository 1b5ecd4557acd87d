// Every entry of the catalog, run from its list.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { page, runEntry, sees, seesSource, texts, visit } from "./browser.mjs";
import { server, TOKEN } from "./server.mjs";
import { edit } from "./workspaces.mjs";

/** For each parameter that has no default, by its name, a value that fits `shop`. @type {Record<string, string>} */
const VALUES = {
  symbol: "domain_shop::pay::charge",
  from: "domain_shop::pay::charge",
  to: "domain_shop::pay::charge",
  when: "domain_shop::pay::charge",
  must: "domain_shop::pay::charge",
  portage: "domain_shop::pay::charge",
  rewrite: "",
  glue: "",
  drop: "",
  concept: "Payment",
  requires: "Charge",
  db_table: "orders",
  file: "src/lib.rs",
  line: `${
    readFileSync("src/lib.rs", "utf8")
      .split("\n")
      .findIndex((line) => line.includes("fn charge(")) + 1
  }`,
  value: "404",
  text: "error at src/lib.rs:10:1: charge",
  like: "charge",
  old_name: "charge",
  field_name: "total",
  required_type: "Money",
  type_name: "Order",
};

/** These need a model, which the settings do not name. */
const WITH_MODEL = ["hsb-semantic", "labels"];

/**
 * @param {string} verb
 * @param {object} request
 */
async function post(verb, request) {
  const [headers, data] = [{ Authorization: `Bearer ${TOKEN}` }, { project: "shop", ...request }];
  return (await page.request.post(`${server.url}v1/${verb}`, { headers, data })).json();
}

export const steps = {
  async "every entry of the catalog runs, and has the rows that the server gives"() {
    await visit({ view: "query", project: "shop" });
    /** @type {{queries: {name: string, params: {name: string, default: unknown}[]}[]}} */
    const { queries } = await post("catalog", {});
    assert.deepEqual(
      (await texts("#catalog b")).slice(3),
      queries.map(({ name }) => name),
    );
    let withRows = 0;
    for (const { name, params } of queries) {
      const needed = params.filter((param) => param.default === null).map(({ name }) => name);
      const args = Object.fromEntries(
        needed.map((it) => [it, VALUES[it] ?? assert.fail(`give ${it} of ${name} a value`)]),
      );
      const reply = page.waitForResponse(
        (it) => it.url().endsWith("/v1/run") && it.request().postDataJSON().name === name,
      );
      await runEntry(name, args);
      const fields = await page
        .locator("#params [name]")
        .evaluateAll((all) => all.map((it) => it.getAttribute("name")));
      assert.deepEqual(
        fields,
        params.map(({ name }) => name),
      );

      if (WITH_MODEL.includes(name)) {
        await sees("#notes .error", /model/);
        continue;
      }
      assert.deepEqual([name, await texts("#notes .error")], [name, []]);
      const sent = (await reply).request().postDataJSON();
      const { total, rows } = await (await reply).json();
      assert.deepEqual(sent.args, args);
      await sees("#status", new RegExp(`^${total} rows? in`));
      assert.equal(await page.locator("#table tbody tr").count(), rows.length);
      withRows += Math.sign(total);
    }
    assert.ok(withRows > queries.length / 2, `only ${withRows} have rows`);
  },
  async "a question about the change has a field for the revision"() {
    await visit({ view: "query" });
    const undo = edit("net/src/lib.rs", (text) => text.replace("404", "405"));
    await runEntry("affected-tests");
    assert.equal(await page.locator("#since:visible").inputValue(), "HEAD");
    assert.equal((await texts("#table td"))[0], "net::adds");
    undo();
  },
  async "rows with no file of their own lead to the source"() {
    await visit({ view: "query" });
    await runEntry("outline", { file: "net/src/lib.rs" });
    await page.locator("#table tr", { hasText: "fn types" }).getByRole("button").click();
    await seesSource("net/src/lib.rs:4", "pub fn types");
    await runEntry("facts-at", { file: "net/src/lib.rs", line: "5" });
    await page.locator("#table tr", { hasText: "calls net::globs" }).getByRole("button").click();
    await seesSource("net/src/lib.rs:5", "pub fn from_args");
    await runEntry("hsb-by-name");
    await page.getByRole("button", { name: "base::Order" }).click();
    await seesSource("base/src/lib.rs:3", "pub struct Order");
    await page.getByRole("button", { name: "net/src/lib.rs" }).click();
    await sees("#source-name", "net/src/lib.rs");
  },
};
