// The browser, and what the steps do with it again and again.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { server } from "./server.mjs";

const folders = (process.env.PATH ?? "").split(delimiter);
const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  folders.map((folder) => join(folder, name)),
);
const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
assert.ok(executablePath, "put chromium on PATH, or name it in CHROMIUM");

export const browser = await chromium.launch({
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
export const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(120_000);

/** Exceptions, breaches of the page's policy, and requests to anywhere else. @type {string[]} */
export const faults = [];
page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
page.on("request", (request) => request.url().startsWith(server.url) || faults.push(`it asks for ${request.url()}`));
page.on("console", (message) => {
  const isRefusal = message.text().startsWith("Failed to load resource") && message.location().url.includes("/v1/");
  if (message.type() === "error" && !isRefusal) faults.push(message.text());
});

let visits = 0;

export const editor = page.getByRole("textbox", { name: "Cypher" });

/** @param {string} name */
export function shoot(name) {
  return page.screenshot({ path: join(process.argv[2] ?? ".", `${name}.png`) });
}

/** @param {string} selector */
export function texts(selector) {
  return page.locator(selector).allTextContents();
}

/**
 * Waits until something that is visible holds a text.
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
export function sees(selector, hasText) {
  return page.locator(selector, { hasText }).first().waitFor();
}

/** Waits until nothing in the view is on its way. */
export function settled() {
  return page
    .locator('main[aria-busy="true"]:visible, main [aria-busy="true"]:visible')
    .first()
    .waitFor({ state: "detached" });
}

/**
 * Follows a link within the page. It is about `town`, unless it says otherwise.
 * @param {Record<string, string>} fields
 */
export async function visit(fields) {
  await page.evaluate(`new Promise((done) => {
    addEventListener("hashchange", done, { once: true });
    location.hash = ${JSON.stringify(`${new URLSearchParams({ project: "town", ...fields })}&visit=${++visits}`)};
  })`);
  await settled();
}

/** Replaces the editor's text. @param {string} cypher */
export async function write(cypher) {
  await editor.press("Control+a");
  await page.keyboard.insertText(cypher);
}

/** @param {string} cypher */
export async function run(cypher) {
  await write(cypher);
  await editor.press("Control+Enter");
  await settled();
}

/**
 * Runs an entry of the catalog, with these values in its fields.
 * @param {string} name
 * @param {Record<string, string>} values
 */
export async function runEntry(name, values = {}) {
  await page.locator("#catalog b").getByText(name, { exact: true }).click();
  for (const [field, value] of Object.entries(values)) await page.fill(`#params [name="${field}"]`, value);
  if (Object.keys(values).length) await page.keyboard.press("Control+Enter");
  await settled();
}

/**
 * Waits for the source pane to mark a line.
 * @param {string} place As the pane's title has it.
 * @param {string} code
 */
export async function seesSource(place, code) {
  await sees("#source-name", new RegExp(`^${place}(:|$)`));
  await sees("#source .here", code);
  const { y = -1 } = (await page.locator("#source .here").boundingBox()) ?? {};
  assert.ok(y > 0 && y < 800, "the line is out of view");
}

/**
 * A drawing's arrows, each as the names of the boxes at which it starts and ends on the screen.
 * It fails if one passes through a box.
 * @param {string} pane
 * @returns {Promise<string[]>}
 */
export async function arrows(pane) {
  const routes = await page.locator(pane).evaluate((drawing) => {
    const boxes = [...drawing.querySelectorAll(".node")].map((node) => {
      const { left, right, top, bottom } = node.querySelector("rect")?.getBoundingClientRect() ?? new DOMRect();
      /** @param {DOMPoint} point */
      const gap = ({ x, y }) => Math.max(left - x, x - right, top - y, y - bottom);
      return { name: node.querySelector(".name")?.textContent, gap };
    });
    /** @param {DOMPoint} point */
    const nearest = (point) => boxes.toSorted((a, b) => a.gap(point) - b.gap(point))[0]?.name;
    return [...drawing.querySelectorAll(".edge")].map((edge) => {
      const [, line, head] = edge.querySelectorAll("path");
      if (!line || !head) throw new Error("an edge lacks its line or its head");
      const at = (/** @type {number} */ length) =>
        line.getPointAtLength(length).matrixTransform(line.getScreenCTM() ?? {});
      const points = Array.from({ length: line.getTotalLength() / 2 }, (_, step) => at(2 * step));
      const crossed = boxes.filter(({ gap }) => points.some((point) => gap(point) < -1)).map(({ name }) => name);
      return {
        ends: `${nearest(at(0))} → ${nearest(new DOMPoint().matrixTransform(head.getScreenCTM() ?? {}))}`,
        crossed,
      };
    });
  });
  assert.deepEqual(
    routes.filter(({ crossed }) => crossed.length),
    [],
  );
  return routes.map(({ ends }) => ends).sort();
}
