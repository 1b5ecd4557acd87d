// The verdicts follow the files, and the page says when they cannot.

import assert from "node:assert/strict";
import { page, sees, seesSource, shoot, texts, visit } from "./browser.mjs";
import { server } from "./server.mjs";
import { edit } from "./workspaces.mjs";

const isCurrent = () => page.locator('#answer:not(.outdated) #status:has-text("Rule no-clock")').waitFor();

export const steps = {
  async "open findings follow the source"() {
    await visit({ view: "query" });
    await page.locator("#verdicts", { hasText: "1 failed" }).click();
    await page.locator("#rules .entry", { hasText: "2 violations" }).click();
    await page.getByRole("button", { name: "net/src/lib.rs:7:25" }).click();
    await seesSource("net/src/lib.rs:7", "pub fn expire");
    await shoot("findings");

    const undo = edit("net/src/lib.rs", (text) => `${"\n".repeat(300)}${text.replace("{ base::now(); }", "{}")}`);
    await sees("#status", "1 finding");
    assert.deepEqual(await texts("#table td"), ["net::expire reads the clock", "net/src/lib.rs:307:25"]);
    await seesSource("net/src/lib.rs:307", "pub fn expire");
    edit("net/src/lib.rs", (text) => text.replace("base::now();", ""));
    await sees("#verdicts", "1 passed");
    assert.deepEqual(await texts("#table"), ["No rows."]);
    assert.ok(await page.locator("#source").isHidden());
    undo();
  },
  async "a new violation shows that it is being checked, and the page says when it last looked"() {
    await visit({ rule: "no-clock" });
    await sees("#status", "2 findings");
    await isCurrent();
    const { promise: released, resolve: release } = withResolvers();
    await page.route("**/v1/check", (route) => released.then(() => route.continue()), { times: 1 });
    const undo = edit("net/src/lib.rs", (text) => `${text}pub fn late() { base::now(); }\n`);
    await sees("#verdicts", "checking…");
    await sees("#outdated", "Checking again");
    release();
    await sees("#status", "3 findings");
    const looked = (await page.textContent("#looked")) ?? "";
    assert.match(looked, /^looked at \d\d:\d\d:\d\d$/);
    await page.locator("#looked", { hasNotText: looked }).waitFor();
    undo();
  },
  async "broken settings, a broken manifest and a stopped server each show their cause"() {
    await visit({ rule: "no-clock" });
    await sees("#status", "2 findings");
    for (const file of [".cfdb/config.toml", "net/Cargo.toml"]) {
      const undo = edit(file, (text) => `${text}[unfinished`);
      await sees("#trouble", file);
      await sees("#outdated", "may be out of date");
      assert.doesNotMatch((await page.textContent("#verdicts")) ?? "", /passed/);
      await shoot(`broken-${file.split("/").at(-1)}`);
      undo();
      await page.locator("#trouble .note").waitFor({ state: "detached" });
      await isCurrent();
    }
    await server.stop();
    await sees("#trouble", "The server does not answer");
    await sees("#verdicts", "not checked");
    await sees("#outdated", "may be out of date");
    await server.start();
    await sees("#verdicts", "1 failed");
    await isCurrent();
  },
};

/** As `Promise.withResolvers`, which Node 20 lacks. */
function withResolvers() {
  let resolve = () => {};
  const promise = new Promise((settle) => {
    resolve = () => settle(undefined);
  });
  return { promise, resolve };
}
