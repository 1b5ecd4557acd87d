// The questions behind the architecture view. An edge's weight and its places come from the same patterns.

import { faultOf, Refusal } from "../api.js";
import { ask } from "../subject.js";

/** @import { Place, Warning } from "../api.js" */
/** @typedef {{id: string, name: string, qname: string, crate: string, file: string, line: number, parent: string | null}} Module */
/** @typedef {{module: string, file: string, first: number, last: number, items: number}} Span */
/** @typedef {Place & {name: string}} Package */
/** @typedef {Place & {id: string, name: string, qname: string, kind: string, first: number, last: number, owner: string | null, owner_name: string | null}} Item */
/**
 * @typedef {object} Use What one module or item uses of another.
 * @property {string} from
 * @property {string} to
 * @property {number} count Its places.
 * @property {boolean} isWeak It is only of types, on demand, by way of something else, or in tests.
 */
/** @typedef {Place & {user: string, target: string, kind: string, from: string, to: string, from_item: string, to_item: string}} Site */
/** @typedef {{modules: string[], items?: string[]}} Side */
/** @typedef {{withTests: boolean, signal: AbortSignal}} Options */

/** In each, `site` in the item `user` of module `a` names `target`, of module `b`. */
const IN_CODE = [
  "(user:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(target:Item)",
  "(user:Item)-[:REFERENCES_AT]->(site:Reference)-[:REFERS_TO]->(target:Item)",
  "(user:Item)-[:REFERENCES_AT]->(site:Reference)-[:REFERS_TO]->(:Field)<-[:HAS_FIELD]-(target:Item)",
  "(user:Item)-[:REFERENCES_AT]->(site:Reference)-[:REFERS_TO]->(:Variant)<-[:HAS_VARIANT]-(target:Item)",
].map((path) => ({
  match: `(a:Module)<-[:IN_MODULE]-${path}-[:IN_MODULE]->(b:Module) WHERE true`,
  names: { user: "user", target: "target", kind: "site.kind" },
}));

/** An import is of the module that its specifier names. Without one, it is of the module of what it names. */
const UNSPECIFIED = "NOT site.has_reference AND NOT EXISTS { MATCH (site)-[:IMPORTED_FROM]->(:Module) }";
const IN_IMPORTS = [
  ["[:IMPORTED_FROM]->(b:Module) WHERE true", "b"],
  [`[:REFERS_TO]->(b:Module) WHERE ${UNSPECIFIED}`, "b"],
  [`[:REFERS_TO]->(target:Item)-[:IN_MODULE]->(b:Module) WHERE ${UNSPECIFIED}`, "target"],
].map(([rest, target]) => ({
  match: `(a:Module)-[:HAS_IMPORT]->(site:Import)-${rest}`,
  names: { user: "a", target, kind: "'import'" },
}));

const PACKAGES = `MATCH (c:Crate) WHERE NOT c.is_extern RETURN c.name AS name, c.file AS file, c.line AS line, c.col AS col`;
const MODULES = `MATCH (m:Module)
WHERE $tests OR NOT (m.is_test OR m.target_kind IN ['test', 'example', 'bench', 'build'])
OPTIONAL MATCH (m)-[:IN_MODULE]->(outer:Module)
OPTIONAL MATCH (m)-[:IN_FILE]->(f:File)
WITH m, outer, coalesce(min(f.path), m.file) AS file
RETURN m.id AS id, m.name AS name, m.qname AS qname, m.crate AS crate, outer.id AS parent, file,
  CASE WHEN file = m.file THEN m.line ELSE 0 END AS line`;
const SPANS = `MATCH (i:Item)-[:IN_MODULE]->(m:Module) WHERE $tests OR NOT i.is_test
RETURN m.id AS module, i.file AS file, min(i.start_line) AS first, max(i.end_line) AS last,
  count(CASE WHEN i.expanded_from = '' AND NOT i.kind IN ['Impl', 'TopLevel'] THEN 1 END) AS items`;
const DIRECT = `MATCH (a:Module)-[:USES_AT]->(use:ModuleUse)-[:OF_MODULE]->(b:Module)
WHERE use.kind = 'direct' AND NOT use.is_test
RETURN a.id AS module, collect(b.id) AS used`;
const ITEMS = `MATCH (i:Item)-[:IN_MODULE]->(m:Module) WHERE m.id = $module AND ($tests OR NOT i.is_test)
OPTIONAL MATCH (type:Item)-[:HAS_METHOD]->(i) WHERE type.kind <> 'Impl'
OPTIONAL MATCH (i)-[:IMPLEMENTS_FOR]->(subject:Item)
RETURN i.id AS id, i.name AS name, i.qname AS qname, i.kind AS kind, i.file AS file, i.line AS line, i.col AS col,
  i.start_line AS first, i.end_line AS last, coalesce(type.id, subject.id) AS owner,
  coalesce(type.name, subject.name) AS owner_name`;

/** @param {Options} options */
export async function loadModules(options) {
  const reply = await ask(PACKAGES, {}, options.signal);
  const packages = /** @type {Package[]} */ (/** @type {unknown} */ (reply.rows));
  /** @type {Module[]} */
  const modules = await rows(MODULES, {}, options);
  /** @type {Span[]} */
  const spans = await rows(SPANS, {}, options);
  const counted = [...IN_CODE, ...IN_IMPORTS].map(
    ({ match }) => `MATCH ${match} AND a.id <> b.id AND ($tests OR NOT site.is_test)
WITH a.id AS module, b.id AS used, count(DISTINCT site.id) AS places
RETURN module, collect({used: used, places: places}) AS uses`,
  );
  /** @type {{module: string, uses: {used: string, places: number}[]}[]} */
  const byModule = await rows(counted.join("\nUNION ALL\n"), {}, options);
  const { isDirect, warnings } = await loadDirect(options);
  const uses = byModule.flatMap(({ module, uses }) =>
    uses.map(({ used, places }) => ({ from: module, to: used, count: places, isWeak: !isDirect(module, used) })),
  );
  return { packages, modules, spans, uses, warnings: [...reply.warnings, ...warnings] };
}

/**
 * A module's items, and what they use and are used by. An end that is outside the module is its own module.
 * @param {string} module
 * @param {Options} options
 */
export async function loadItems(module, options) {
  /** @type {Item[]} */
  const items = await rows(ITEMS, { module }, options);
  const sides = ["a.id = $module", "a.id <> $module AND b.id = $module"];
  const counted = IN_CODE.flatMap(({ match }) =>
    sides.map(
      (side) => `MATCH ${match} AND ${side} AND ($tests OR NOT site.is_test)
RETURN CASE WHEN a.id = $module THEN user.id ELSE a.id END AS source,
  CASE WHEN b.id = $module THEN target.id ELSE b.id END AS used, count(DISTINCT site.id) AS places`,
    ),
  );
  /** @type {{source: string, used: string, places: number}[]} */
  const found = await rows(counted.join("\nUNION ALL\n"), { module }, options);
  return {
    items,
    uses: found.map(({ source, used, places }) => ({ from: source, to: used, count: places, isWeak: false })),
  };
}

/**
 * The places behind an edge. Between items, imports are none of them.
 * @param {Side} from
 * @param {Side} to
 * @param {Options} options
 */
export function loadPlaces(from, to, options) {
  const conditions = [
    "a.id IN $from AND b.id IN $to",
    from.items && "user.id IN $users",
    to.items && "target.id IN $targets",
  ];
  const patterns = from.items || to.items ? IN_CODE : [...IN_CODE, ...IN_IMPORTS];
  const params = { from: from.modules, to: to.modules, users: from.items, targets: to.items };
  return sites(patterns, conditions.filter(Boolean).join(" AND "), params, options, Boolean(to.items));
}

/**
 * The uses that stand exactly at some of these places.
 * @param {Place[]} places
 * @param {Options} options
 */
export async function loadUsesAt(places, options) {
  if (!places.length) return [];
  const keys = new Set(places.map(({ file, line, col }) => JSON.stringify([file, line, col])));
  const params = {
    files: [...new Set(places.map(({ file }) => file))],
    lines: [...new Set(places.map(({ line }) => line))],
  };
  const found = await sites(
    [...IN_CODE, ...IN_IMPORTS],
    "site.file IN $files AND site.line IN $lines",
    params,
    options,
    true,
  );
  return found.filter(({ file, line, col }) => [col, 0].some((it) => keys.has(JSON.stringify([file, line, it]))));
}

/**
 * @param {typeof IN_IMPORTS} patterns
 * @param {string} condition
 * @param {Record<string, unknown>} params
 * @param {Options} options
 * @param {boolean} isByItem A site with several targets in one module is a row for each, and not one.
 * @returns {Promise<Site[]>}
 */
function sites(patterns, condition, params, options, isByItem) {
  const listed = patterns.map(
    ({ match, names: { user, target, kind } }) => `MATCH ${match} AND ${condition} AND ($tests OR NOT site.is_test)
RETURN site.id AS id, site.file AS file, site.line AS line, site.col AS col, ${kind} AS kind, a.id AS from, b.id AS to,
  ${user}.qname AS user, ${user}.id AS from_item, ${isByItem ? `${target}.id` : "''"} AS to_item, min(${target}.qname) AS target`,
  );
  return rows(`${listed.join("\nUNION ALL\n")}\nORDER BY file, line, col`, params, options);
}

/**
 * Which uses can make a cycle. A stored snapshot may lack the pass that says so.
 * @param {Options} options
 * @returns {Promise<{isDirect: (from: string, to: string) => boolean, warnings: Warning[]}>}
 */
async function loadDirect(options) {
  try {
    /** @type {{module: string, used: string[]}[]} */
    const found = await rows(DIRECT, {}, options);
    const direct = new Map(found.map(({ module, used }) => [module, new Set(used)]));
    return { isDirect: (from, to) => Boolean(direct.get(from)?.has(to)), warnings: [] };
  } catch (error) {
    if (!(error instanceof Refusal && error.fault.hint.includes("enrich"))) throw error;
    const { message, hint } = faultOf(error);
    return {
      isDirect: () => true,
      warnings: [{ code: "every use counts towards cycles", message: `${message}; ${hint}` }],
    };
  }
}

/**
 * @template T
 * @param {string} cypher
 * @param {Record<string, unknown>} params
 * @param {Options} options
 * @returns {Promise<T[]>}
 */
async function rows(cypher, params, { withTests, signal }) {
  return /** @type {T[]} */ ((await ask(cypher, { ...params, tests: withTests }, signal)).rows);
}
