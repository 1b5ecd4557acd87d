// The answer's pane: its status, its notes, and its rows as a table or a graph.

import { faultOf } from "../api.js";
import { byId, count, digits, html, note, tabs, typed } from "../dom.js";
import { clearGraph, drawGraph } from "./graph.js";
import { showRows } from "./table.js";
import { graphOf } from "./values.js";

/** @import { Table } from "../api.js" */
/** @import { Order } from "./table.js" */
/**
 * @typedef {object} Answer
 * @property {Table} table
 * @property {string} status
 * @property {HTMLElement[]} notes
 * @property {string} [cypher]
 * @property {Record<string, string>} [args]
 * @property {() => Promise<Table>} [fetchAll] Gets the rows that a cut table lacks too.
 */

/** To sort a cut table, the page fetches at most this many times the rows that it has. */
const MOST_PAGES = 10;

/** @type {Answer | undefined} */
let shown;
/** Draws the graph, which waits until somebody looks. @type {(() => void) | undefined} */
let draw;

const selectView = tabs("view-tabs", (name) => {
  byId("find-node").hidden = name !== "graph";
  if (name !== "graph") return;
  draw?.();
  draw = undefined;
});

byId("download").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([JSON.stringify(shown?.table, null, 2)], { type: "application/json" }));
  html("a", { href, download: "rows.json" }).click();
  URL.revokeObjectURL(href);
});

/** @param {Answer} answer */
export function showAnswer(answer) {
  clearAnswer(answer.status);
  shown = answer;
  byId("download").hidden = false;
  fill(answer);
  const graph = graphOf(answer.table.rows);
  if (!graph.nodes.size && !graph.edges.size) return;
  typed("graph-tab", HTMLButtonElement).disabled = false;
  draw = () => drawGraph(graph, answer.cypher ?? "");
  if (graph.edges.size) selectView("graph");
}

/**
 * @param {string} status
 * @param {HTMLElement[]} notes
 */
export function clearAnswer(status, notes = []) {
  [shown, draw] = [undefined, undefined];
  byId("status").textContent = status;
  byId("notes").replaceChildren(...notes);
  byId("table").replaceChildren();
  byId("download").hidden = true;
  typed("graph-tab", HTMLButtonElement).disabled = true;
  markOutdated();
  clearGraph();
  selectView("table");
}

/** @param {HTMLElement} [why] Without it, the answer is current. */
export function markOutdated(why) {
  byId("outdated").replaceChildren(why ?? "");
  byId("answer").classList.toggle("outdated", Boolean(why));
}

/**
 * @param {Answer} answer
 * @param {Order} [order]
 */
function fill(answer, order) {
  const { table, notes, args } = answer;
  const part = `${digits(table.rows.length)} of ${count(table.total, "row")}`;
  const cut = order
    ? `Only these ${part} are sorted, so the true first row may be missing.`
    : `Only ${part} are shown.`;
  byId("notes").replaceChildren(...(table.truncated ? [note("warning", cut)] : []), ...notes);
  showRows(table, { args, order, sort: (wanted) => sort(answer, wanted) });
}

/**
 * @param {Answer} answer
 * @param {Order} order
 */
async function sort(answer, order) {
  const { table, fetchAll } = answer;
  if (table.truncated && fetchAll && table.total <= MOST_PAGES * table.rows.length) {
    byId("answer").ariaBusy = "true";
    try {
      answer.table = await fetchAll();
    } catch (error) {
      answer.notes = [...answer.notes, note("error", faultOf(error).message)];
    }
    if (answer === shown) byId("answer").ariaBusy = "false";
  }
  if (answer === shown) fill(answer, order);
}
