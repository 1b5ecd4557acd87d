// The first visit.

import assert from "node:assert/strict";
import { page, sees, settled, shoot, texts } from "./browser.mjs";
import { server, TOKEN } from "./server.mjs";

export const steps = {
  async "it asks for the token, says that one is wrong, and says that it is loading"() {
    await page.goto(`${server.url}#view=query&project=town`);
    await page.fill("#token", "wrong");
    await page.press("#token", "Enter");
    await sees("#login-fault", "refused that token");
    assert.deepEqual(await texts("#catalog"), ["Loading…"]);
    await page.fill("#token", TOKEN);
    await page.press("#token", "Enter");
    await sees("#table td", "base::log");
    await settled();
    assert.deepEqual((await texts("#table td")).slice(0, 3), ["base::log", "36", "base/src/lib.rs:1"]);
  },
  async "it has its libraries' licences"() {
    const licences = await (await page.request.get(`${server.url}licenses.txt`)).text();
    assert.match(licences, /@codemirror\/view .*\(MIT\)[\s\S]*elkjs [\s\S]*Eclipse Public License/);
  },
  async "it fits a narrow screen"() {
    await page.setViewportSize({ width: 400, height: 800 });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
    await shoot("narrow");
    await page.setViewportSize({ width: 1280, height: 800 });
  },
};
