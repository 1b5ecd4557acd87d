// The lists beside the console: the catalog, the schema, the rules and earlier queries.

import { button, byId, count, html, tabs, typed } from "./dom.js";
import { insert } from "./editor.js";

/** @import { CatalogEntry, EdgeType, NodeType, Rule, Schema } from "./api.js" */
/** @typedef {{cypher: string, typed?: Record<string, string>}} Query */
/** @typedef {(query: Query) => void} Open */

const VERDICTS = { error: "broken", fail: "failed", unknown: "cannot tell", pass: "passed" };

const filter = typed("filter", HTMLInputElement);
const selectTab = tabs("side-tabs", () => {
  filter.value = "";
  applyFilter();
});
filter.addEventListener("input", applyFilter);
byId("verdicts").addEventListener("click", () => selectTab("rules"));

/**
 * @param {CatalogEntry[]} starters
 * @param {CatalogEntry[]} catalog
 * @param {Open} open
 */
export function showCatalog(starters, catalog, open) {
  /** @param {CatalogEntry} query */
  const item = (query) => entry(query.name, query.summary, () => open(query));
  fill("catalog", [
    html("h2", {}, "Start here"),
    ...starters.map(item),
    html("h2", {}, "Catalog"),
    ...catalog.map(item),
  ]);
}

/**
 * @param {Schema} schema
 * @param {Open} open
 */
export function showSchema({ nodes, edges }, open) {
  /** @param {NodeType} node */
  const nodeItem = ({ label, doc, attributes }) =>
    fold(label, [
      entry("Show some", doc, () => open({ cypher: `MATCH (n:${label})\nRETURN n LIMIT 25` })),
      ...attributes.map(({ name, type, doc: meaning, values }) => {
        const choices = values ? ` One of ${values.join(", ")}.` : "";
        return entry(name, `${type.replace("_", " ")}. ${meaning}${choices}`, () => insert(name));
      }),
    ]);
  /** @param {EdgeType} edge */
  const edgeItem = ({ label, doc, pairs }) =>
    fold(label, [
      entry("Insert", doc, () => insert(label)),
      ...pairs.map(({ from, to }) => {
        const cypher = `MATCH p = (:${from})-[:${label}]->(:${to})\nRETURN p LIMIT 15`;
        return entry(`${from} → ${to}`, "", () => open({ cypher }));
      }),
    ]);
  fill("schema", [html("h2", {}, "Nodes"), ...nodes.map(nodeItem), html("h2", {}, "Edges"), ...edges.map(edgeItem)]);
}

/**
 * @param {Rule[]} rules
 * @param {(rule: Rule) => void} open
 */
export function showRules(rules, open) {
  const groups = Object.entries(VERDICTS).map(([verdict, word]) => {
    return { verdict, word, members: rules.filter((rule) => rule.verdict === verdict) };
  });
  const items = groups.flatMap(({ verdict, word, members }) =>
    members.map((rule) => {
      const isWarning = verdict === "pass" && rule.total > 0;
      const text = rule.total ? count(rule.total, isWarning ? "warning" : "violation") : word;
      const item = entry(rule.id, rule.summary, () => open(rule));
      item.prepend(html("span", { class: `verdict ${isWarning ? "warning" : verdict}` }, text));
      return item;
    }),
  );
  fill("rules", items);
  const tally = groups.filter(({ members }) => members.length);
  const parts = tally.map(({ verdict, word, members }) => html("b", { class: verdict }, `${members.length} ${word}`));
  byId("verdicts").replaceChildren("Rules", ...parts);
}

/** @param {string} why */
export function showNoRules(why) {
  fill("rules", [html("p", { class: "muted" }, why)]);
  byId("verdicts").replaceChildren();
}

/**
 * @param {Query[]} queries
 * @param {Open} open
 */
export function showHistory(queries, open) {
  const items = queries.map((query) => {
    const values = Object.entries(query.typed ?? {}).map(([name, value]) => `${name} = ${value}`);
    return button("entry", () => open(query), html("code", {}, query.cypher), html("small", {}, values.join(", ")));
  });
  fill("history", items.length ? items : [html("p", { class: "muted" }, "The queries that you run appear here.")]);
}

/**
 * @param {string} title
 * @param {string} detail Its odd parts between backticks are code.
 * @param {() => void} click
 */
function entry(title, detail, click) {
  const parts = detail.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
  return button("entry", click, html("b", {}, title), html("small", {}, ...parts));
}

/**
 * @param {string} title
 * @param {HTMLElement[]} items
 */
function fold(title, items) {
  return html("details", {}, html("summary", {}, title), html("div", {}, ...items));
}

/**
 * @param {string} id
 * @param {HTMLElement[]} items
 */
function fill(id, items) {
  byId(id).replaceChildren(...items);
  applyFilter();
}

function applyFilter() {
  const wanted = filter.value.trim().toLowerCase();
  for (const item of document.querySelectorAll(".list > :is(.entry, details)")) {
    item.toggleAttribute("hidden", !item.textContent?.toLowerCase().includes(wanted));
  }
}
