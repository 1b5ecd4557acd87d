// The names that the server knows: its schema, and the symbols and files of the subject.

import { call } from "../api.js";
import { subject } from "../subject.js";

/** @import { Schema } from "../api.js" */

/** Typing must rest this many milliseconds before the server is asked. */
const REST = 120;

const SEARCHES = {
  symbol: `MATCH (n:Item) WHERE n.kind <> 'Impl' AND n.kind <> 'TopLevel' AND lower(n.qname) CONTAINS $text
RETURN DISTINCT n.qname AS name, n.kind AS kind
ORDER BY NOT lower(name) ENDS WITH $text, size(name), name LIMIT 20`,
  file: `MATCH (n:File) WHERE lower(n.path) CONTAINS $text
RETURN n.path AS name, '' AS kind ORDER BY size(name), name LIMIT 20`,
};

/** Empty until it is loaded. @type {Schema} */
export let schema = { nodes: [], edges: [] };
let newestSearch = 0;

export async function loadSchema() {
  schema = await call("schema", {});
}

/**
 * The names that hold a text, in any case. There are none if a newer search has begun, or the server fails.
 * @param {keyof typeof SEARCHES} what
 * @param {string} text
 */
export async function search(what, text) {
  const turn = ++newestSearch;
  await new Promise((resolve) => setTimeout(resolve, REST));
  if (turn !== newestSearch) return [];
  const request = { ...subject(), cypher: SEARCHES[what], params: { text: text.trim().toLowerCase() } };
  const { rows } = await call("query", request).catch(() => ({ rows: [] }));
  return rows.map(({ name, kind }) => ({ name: String(name), kind: String(kind) }));
}
