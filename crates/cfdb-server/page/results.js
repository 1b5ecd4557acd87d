// The answer: its notes, its table and its graph.

import { button, byId, count, html, tabs, typed } from "./dom.js";
import { draw, graphOf, isEdge, isNode, isObject, nameOf, placeOf } from "./graph.js";
import { closeSource, openSource } from "./source.js";

/** @import { Fault, Place, Row, Table } from "./api.js" */
/** @import { Child } from "./dom.js" */

const PAGE = 300;
const LONGEST_CELL = 600;

const selectView = tabs("view-tabs");
/** @type {Table | undefined} */
let shown;

byId("download").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([JSON.stringify(shown, null, 2)], { type: "application/json" }));
  html("a", { href, download: "rows.json" }).click();
  URL.revokeObjectURL(href);
});

/**
 * @param {Table} table
 * @param {string} status
 * @param {HTMLElement[]} [notes]
 */
export function showTable(table, status, notes = []) {
  const cut = `Only ${table.rows.length.toLocaleString("en")} of ${count(table.total, "row")} are shown.`;
  reset(status, [
    ...notes,
    ...(table.truncated ? [note("warning", cut)] : []),
    ...table.warnings.map(({ code, message }) => note("warning", code.replaceAll("_", " "), message)),
  ]);
  shown = table;
  byId("download").hidden = false;
  fillTable(table, table.rows);
  const graph = graphOf(table.rows);
  if (!graph.nodes.size) return;
  typed("graph-tab", HTMLButtonElement).disabled = false;
  byId("graph").replaceChildren(...draw(graph));
  if (graph.edges.length) selectView("graph");
}

/** @param {Fault} fault */
export function showFault({ message, hint }) {
  reset("", [note("error", message, hint)]);
}

/**
 * @param {string} kind
 * @param {string} title
 */
export function note(kind, title, detail = "") {
  return html("div", { class: `note ${kind}` }, html("b", {}, title), detail && html("div", {}, detail));
}

/**
 * @param {string} status
 * @param {HTMLElement[]} notes
 */
export function reset(status, notes = []) {
  byId("status").textContent = status;
  byId("notes").replaceChildren(...notes);
  byId("table").replaceChildren();
  byId("graph").replaceChildren();
  byId("download").hidden = true;
  typed("graph-tab", HTMLButtonElement).disabled = true;
  selectView("table");
  closeSource();
}

/**
 * @param {Table} table
 * @param {Row[]} rows
 * @param {{column: string, sign: number}} [order]
 */
function fillTable(table, rows, order) {
  if (!rows.length) return byId("table").replaceChildren(html("p", { class: "empty" }, "No rows."));
  // `file`, `line` and `col` under one prefix read as one place.
  const prefixes = table.columns.flatMap((column) => /^(|.*[._])file$/.exec(column)?.[1] ?? []);
  const isFolded = (/** @type {string} */ column) =>
    prefixes.some((prefix) => [`${prefix}line`, `${prefix}col`].includes(column)) &&
    rows.every((row) => typeof row[column] === "number");
  const columns = table.columns.filter((column) => !isFolded(column));

  /** @param {string} column */
  const heading = (column) => {
    const sign = order?.column === column ? -order.sign : 1;
    const sorted = () => table.rows.toSorted((a, b) => sign * compare(a[column], b[column]));
    const sort = order?.column === column && (order.sign > 0 ? "ascending" : "descending");
    const control = button("link", () => fillTable(table, sorted(), { column, sign }), column);
    return html("th", { class: typeof rows[0]?.[column] === "number" && "numeric", "aria-sort": sort }, control);
  };
  /** @param {Row} row @param {string} column */
  const cell = (row, column) => {
    const [value, prefix] = [row[column], prefixes.find((candidate) => column === `${candidate}file`)];
    if (prefix === undefined || typeof value !== "string") {
      return html("td", { class: typeof value === "number" && "numeric" }, ...render(value));
    }
    const [line = 0, col = 0] = ["line", "col"].map((name) => Number(row[prefix + name]) || 0);
    return html("td", {}, value && link({ file: value, line, col }, [value, line, col].filter(Boolean).join(":")));
  };

  const body = html("tbody");
  const more = button("", () => addRows());
  const addRows = () => {
    for (const row of rows.slice(body.rows.length, body.rows.length + PAGE)) {
      body.append(html("tr", {}, ...columns.map((column) => cell(row, column))));
    }
    more.textContent = `Show more (${rows.length - body.rows.length} left)`;
    more.hidden = body.rows.length === rows.length;
  };
  addRows();
  const head = html("thead", {}, html("tr", {}, ...columns.map(heading)));
  byId("table").replaceChildren(html("table", {}, head, body), more);
}

/**
 * @param {unknown} value
 * @returns {Child[]}
 */
function render(value) {
  if (isNode(value)) {
    const place = placeOf(value);
    return [html("span", { class: "kind" }, value.label), place ? link(place, nameOf(value)) : nameOf(value)];
  }
  if (isEdge(value)) return [html("span", { class: "kind" }, value.label)];
  if (isObject(value) && Array.isArray(value.nodes) && value.edges) return join(value.nodes, " → ");
  if (Array.isArray(value)) return join(value, ", ");
  if (value === null) return [html("span", { class: "muted" }, "null")];
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return [text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text];
}

/**
 * @param {unknown[]} values
 * @param {string} separator
 */
function join(values, separator) {
  const listed = values.slice(0, 50).flatMap((value, index) => [index > 0 && separator, ...render(value)]);
  return [...listed, values.length > 50 && ` and ${values.length - 50} more`];
}

/**
 * @param {Place} place
 * @param {string} text
 */
function link(place, text) {
  const open = () => {
    byId("table").querySelector(".chosen")?.classList.remove("chosen");
    control.closest("tr")?.classList.add("chosen");
    openSource(place);
  };
  const control = button("link", open, text);
  return control;
}

/**
 * @param {unknown} a
 * @param {unknown} b
 */
function compare(a, b) {
  if (typeof a === "number" && typeof b === "number") return a - b;
  const text = (/** @type {unknown} */ value) => (isNode(value) ? nameOf(value) : JSON.stringify(value));
  return text(a).localeCompare(text(b));
}
