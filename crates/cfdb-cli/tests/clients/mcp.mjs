// Uses `cfdb mcp` through the official SDK's client, in the current folder. Argument: the binary.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const client = new Client({ name: "test", version: "0" });
const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(new StdioClientTransport({ command: process.argv[2] ?? "cfdb", args: ["mcp"], env }));

/**
 * @param {string} name
 * @param {Record<string, unknown>} input
 * @param {AbortSignal} [signal]
 */
async function call(name, input, signal) {
  const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { signal });
  return { text: /** @type {{text: string}[]} */ (content)[0]?.text ?? "", isError };
}

try {
  const { tools } = await client.listTools();
  const size = countTokens(JSON.stringify(tools));
  assert.equal(tools.map(({ name }) => name).join(), "schema,query,run,check");
  assert.ok(size < 600, `the tools take ${size} tokens`);
  console.log(`tools: ${size} tokens; schema: ${countTokens((await call("schema", {})).text)} tokens`);

  const callers = JSON.parse((await call("run", { name: "callers", params: { symbol: "pay" } })).text);
  assert.equal(callers.total, 2);
  assert.equal(callers.rows[0].caller, "domain_shop::checkout");
  assert.equal(JSON.parse((await call("check", {})).text).rules[0].verdict, "fail");

  const typo = await call("query", { cypher: "MATCH (i:Itme) RETURN i" });
  assert.ok(typo.isError && typo.text.includes("Item"), typo.text);

  const endless = "UNWIND range(1, 90000) AS a UNWIND range(1, 90000) AS b RETURN sum((a + b) % 7)";
  await assert.rejects(call("query", { cypher: endless }, AbortSignal.timeout(300)));
  const numbers = [1, 2, 3, 4, 5, 6];
  const replies = await Promise.all(numbers.map((n) => call("query", { cypher: "RETURN $n AS n", params: { n } })));
  assert.deepEqual(
    replies.map(({ text }) => JSON.parse(text).rows[0].n),
    numbers,
  );
} finally {
  await client.close();
}
