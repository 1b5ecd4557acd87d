// Drives the page in headless Chromium. The current folder is a copy of fixtures/everything, and $CFDB the binary.
// Arguments: a folder for screenshots and, to run only some steps after the first, a regex for their names.

import assert from "node:assert/strict";
import * as architecture from "./architecture.mjs";
import { browser, faults, shoot } from "./browser.mjs";
import * as catalog from "./catalog.mjs";
import * as drawings from "./drawings.mjs";
import * as editing from "./editing.mjs";
import * as links from "./links.mjs";
import { server } from "./server.mjs";
import * as start from "./start.mjs";
import * as verdicts from "./verdicts.mjs";

const only = new RegExp(process.argv[3] ?? "");
const later = [architecture, drawings, editing, catalog, links, verdicts].flatMap(({ steps }) => Object.entries(steps));

try {
  for (const [name, step] of [...Object.entries(start.steps), ...later.filter(([name]) => only.test(name))]) {
    console.log(name);
    await step();
    assert.deepEqual(faults, []);
  }
} catch (error) {
  console.log(faults.join("\n"));
  await shoot("failure");
  throw error;
} finally {
  await server.stop();
  await browser.close();
}
