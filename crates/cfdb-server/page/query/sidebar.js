// The lists beside the console: the catalog, the schema, the rules and earlier queries.

import { button, byId, count, html, note, tabs, typed } from "../dom.js";
import { VERDICTS } from "../status.js";
import { insert } from "./editor.js";
import { STARTERS } from "./starters.js";

/** @import { CatalogEntry, EdgeType, Fault, NodeType, Schema } from "../api.js" */
/** @import { Verdicts } from "../watch.js" */
/** @import { Query } from "./history.js" */
/** @typedef {(query: Query) => void} Open */

const filter = typed("filter", HTMLInputElement);
export const selectList = tabs("side-tabs", () => {
  filter.value = "";
  applyFilter();
});
filter.addEventListener("input", applyFilter);

/**
 * @param {CatalogEntry[] | Fault} catalog
 * @param {Open} open
 */
export function showCatalog(catalog, open) {
  /** @param {CatalogEntry} query */
  const item = ({ name, summary, cypher }) => entry(name, summary, () => open({ cypher }));
  const items = Array.isArray(catalog) ? catalog.map(item) : [note("error", catalog.message, catalog.hint)];
  fill("catalog", [html("h2", {}, "Start here"), ...STARTERS.map(item), html("h2", {}, "Catalog"), ...items]);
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
 * @param {Verdicts} verdicts
 * @param {(id: string) => void} open
 */
export function showRules({ rules, isChecking, fault }, open) {
  const items = Object.entries(VERDICTS).flatMap(([verdict, word]) =>
    rules
      .filter((rule) => rule.verdict === verdict)
      .map((rule) => {
        const isWarning = verdict === "pass" && rule.total > 0;
        const text = rule.total ? count(rule.total, isWarning ? "warning" : "violation") : word;
        const item = entry(rule.id, rule.summary, () => open(rule.id));
        item.prepend(html("span", { class: `verdict ${isWarning ? "warning" : verdict}` }, text));
        return item;
      }),
  );
  const why = isChecking ? "Loading…" : (fault?.message ?? "There are no rules. `cfdb init` writes the ready ones.");
  const shown = items.length ? items : [html("p", { class: "muted" }, why)];
  // Drawing the same list again would take the focus from it.
  if (shown.map((item) => item.textContent).join("") !== byId("rules").textContent) fill("rules", shown);
  byId("rules").classList.toggle("outdated", Boolean(items.length && (fault || isChecking)));
}

/**
 * @param {Query[]} queries
 * @param {Open} open
 */
export function showHistory(queries, open) {
  const items = queries.map((query) => {
    const values = Object.entries({ ...query.args, ...(query.since && { since: query.since }) });
    const notes = [...(query.isDraft ? ["draft"] : []), ...values.map(([name, value]) => `${name} = ${value}`)];
    return button("entry", () => open(query), html("code", {}, query.cypher), html("small", {}, notes.join(", ")));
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
  for (const item of document.querySelectorAll("#reference .list > :is(.entry, details)")) {
    item.toggleAttribute("hidden", !item.textContent?.toLowerCase().includes(wanted));
  }
}
