// Rows as a table that can be sorted.

import { button, byId, fillGradually, html } from "../dom.js";
import { columnsOf } from "./cells.js";
import { isNode, nameOf } from "./values.js";

/** @import { Row, Table } from "../api.js" */
/** @typedef {{column: string, sign: number}} Order */

const PAGE = 300;
const collator = new Intl.Collator("en", { numeric: true });

// A click anywhere in a row opens its first place, whose link may be out of view.
byId("table").addEventListener("click", ({ target }) => {
  const row = target instanceof Element && target.closest("tbody tr");
  if (!row) return;
  byId("table").querySelector(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  const link = row.querySelector(".place");
  if (link instanceof HTMLElement && !target.closest("button") && getSelection()?.isCollapsed) link.click();
});

/**
 * @param {Table} table
 * @param {{args?: Record<string, string>, order?: Order, sort: (order: Order) => void}} options
 */
export function showRows(table, { args = {}, order, sort }) {
  if (!table.rows.length) return byId("table").replaceChildren(html("p", { class: "empty" }, "No rows."));
  const columns = columnsOf(table, args);
  const keys = columns.find(({ name }) => name === order?.column)?.keys ?? [];
  const rows = table.rows.toSorted((a, b) => {
    return (order?.sign ?? 1) * keys.reduce((outcome, key) => outcome || compare(a[key], b[key]), 0);
  });
  const classOf = (/** @type {string} */ name) => typeof rows[0]?.[name] === "number" && "numeric";

  const headings = columns.map(({ name }) => {
    const sign = order?.column === name ? order.sign : 0;
    const control = button("link", () => sort({ column: name, sign: -sign || 1 }), name);
    return html(
      "th",
      { class: classOf(name), "aria-sort": sign !== 0 && (sign > 0 ? "ascending" : "descending") },
      control,
    );
  });
  const body = html("tbody");
  const more = fillGradually(body, rows, PAGE, (/** @type {Row} */ row) =>
    html("tr", {}, ...columns.map(({ name, cell }) => html("td", { class: classOf(name) }, ...cell(row)))),
  );
  byId("table").replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body), more);
}

/**
 * @param {unknown} a
 * @param {unknown} b
 */
function compare(a, b) {
  if (typeof a === "number" && typeof b === "number") return a - b;
  /** @param {unknown} value */
  const text = (value) =>
    isNode(value) ? nameOf(value) : typeof value === "string" ? value : JSON.stringify(value ?? "");
  return collator.compare(text(a), text(b));
}
