// Drives the page in headless Chromium, for the workspace in the current folder.
// Arguments: the page's URL, the server's token, and a folder for screenshots.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const [url = "", token = "", screenshots = ""] = process.argv.slice(2);
const folders = (process.env.PATH ?? "").split(delimiter);
const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  folders.map((folder) => join(folder, name)),
);
const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
assert.ok(executablePath, "put chromium on PATH, or name it in CHROMIUM");

const browser = await chromium.launch({
  executablePath,
  // Chromium does not start as root with its sandbox.
  chromiumSandbox: process.getuid?.() !== 0,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
page.setDefaultTimeout(60_000);

/** @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("request", (request) => request.url().startsWith(url) || faults.push(`it asks for ${request.url()}`));
page.on("console", (message) => {
  const isRefusal = /status of 40[01]/.test(message.text());
  if (message.type() === "error" && !isRefusal) faults.push(message.text());
});

/** @param {string} name */
const shoot = (name) => page.screenshot({ path: join(screenshots, `${name}.png`) });
/** @param {string} selector */
const texts = (selector) => page.locator(selector).allTextContents();
const answered = () => page.locator('#answer[aria-busy="false"]').waitFor();
/** @param {string} cypher */
async function run(cypher) {
  await page.fill("#cypher", cypher);
  await page.press("#cypher", "Control+Enter");
  await answered();
}

/** Each starts where the one before it ends. */
const steps = {
  async "it asks for the token, and opens on an answer"() {
    await page.goto(url);
    await page.fill("#token", token);
    await page.press("#token", "Enter");
    await page.locator("#table td").first().waitFor();
    assert.deepEqual((await texts("#table td")).slice(0, 3), ["domain_shop::pay", "2", "src/lib.rs:9"]);
  },
  async "a catalog query takes its parameter, and a place opens the source"() {
    await page.fill("#filter", "callers");
    await page.locator("#catalog b").getByText("callers", { exact: true }).click();
    await page.keyboard.type("pay");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "src/lib.rs:11:31" }).click();
    assert.match((await page.textContent("#source .here")) ?? "", /^pub fn retry/);
    assert.equal(await page.locator("#source img").count(), 0);
    await shoot("source");
  },
  async "its address leads back to the same query"() {
    await page.reload();
    await page.getByText("domain_shop::retry").waitFor();
  },
  async "an error is marked in the query"() {
    await run("// 🦀\nMATCH (/* 🦀 */ i:Itme) RETURN i");
    assert.deepEqual(await texts("#highlight mark"), ["Itme"]);
    assert.match((await page.textContent("#notes")) ?? "", /`Item`/);
    await shoot("error");
  },
  async "the schema completes names"() {
    await page.click('[data-tab="schema"]');
    await page.locator("summary").getByText("CallSite", { exact: true }).click();
    await page.fill("#cypher", "");
    for (const part of ["MATCH (s:CallS", ") RETURN s.callee_n"]) {
      await page.locator("#cypher").pressSequentially(part);
      await page.keyboard.press("Tab");
    }
    assert.equal(await page.inputValue("#cypher"), "MATCH (s:CallSite) RETURN s.callee_name");
    await shoot("schema");
  },
  async "markup in source stays text"() {
    await run(
      "MATCH (f:Item {name: 'pay'}) RETURN f.doc_text AS `<b>`, {id: '1', label: 'Item', name: f.doc_text} AS n",
    );
    assert.match((await texts("#table td"))[0] ?? "", /^<img src=x onerror/);
    assert.equal(await page.locator("#answer :is(img, th b)").count(), 0);
    assert.equal(await page.title(), "cfdb");
  },
  async "paths are drawn, and a node opens the source"() {
    await page.click('[data-tab="catalog"]');
    await page.getByText("Crate map").click();
    await answered();
    assert.deepEqual(await texts("#graph .name"), ["domain-shop"]);
    await page.getByText("Paths to a function").click();
    await page.keyboard.type("stamp\n");
    await answered();
    assert.deepEqual((await texts("#graph .name")).sort(), ["charge", "charge", "pay", "stamp"]);
    assert.equal(await page.locator("#graph .edge").count(), 3);
    await page.locator("#graph .node", { hasText: "domain_shop::stamp" }).click();
    assert.match((await page.textContent("#source .here")) ?? "", /^pub fn stamp/);
    await page.emulateMedia({ colorScheme: "dark" });
    await shoot("graph");
  },
  async "a query about the change gets a revision"() {
    await run("MATCH (c:Change) RETURN count(c) AS changes");
    assert.equal(await page.locator("#since:visible").inputValue(), "HEAD");
    assert.deepEqual(await texts("#table td"), ["1"]);
  },
  async "a query can be stopped"() {
    await page.fill("#cypher", "UNWIND range(1, 90000) AS a UNWIND range(1, 90000) AS b RETURN sum((a + b) % 7)");
    await page.click("#run");
    await page.click("#stop");
    await run("UNWIND [2, 10, 1] AS n RETURN n");
    for (const order of ["1,2,10", "10,2,1"]) {
      await page.click("#table th button");
      assert.equal((await texts("#table td")).join(), order);
    }
  },
  async "the verdicts follow the source"() {
    await page.locator("#verdicts", { hasText: "1 failed" }).click();
    await page.locator("#rules .entry", { hasText: "1 violation" }).click();
    assert.equal((await texts("#table td"))[0], "domain_shop::stamp");
    await shoot("rules");
    writeFileSync("src/lib.rs", readFileSync("src/lib.rs", "utf8").replace("chrono::Utc::now();", ""));
    await page.locator("#verdicts", { hasText: "1 passed" }).waitFor();
  },
  async "it fits a narrow screen"() {
    await page.setViewportSize({ width: 400, height: 800 });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
    await shoot("narrow");
  },
};

try {
  for (const [name, step] of Object.entries(steps)) {
    console.log(name);
    await step();
  }
  assert.deepEqual(faults, []);
} catch (error) {
  console.log(faults.join("\n"));
  await shoot("failure");
  throw error;
} finally {
  await browser.close();
}
