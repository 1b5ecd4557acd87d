// What a table's cells show, and which of them lead to the source.

import { faultOf } from "../api.js";
import { button, byId, html, note } from "../dom.js";
import { openSource, placeLink } from "../source.js";
import { ask } from "../subject.js";
import { graphOf, isEdge, isNode, isObject, nameOf, placeOf } from "./values.js";

/** @import { Row, Table } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @typedef {{name: string, cell: (row: Row) => Child[], keys: string[]}} Column `keys` are what it sorts by. */

const [LONGEST_TEXT, LONGEST_LIST] = [600, 50];
const DEFINITION = `MATCH (i:Item {qname: $qname}) WHERE i.file <> ''
RETURN i.file AS file, i.line AS line, i.col AS col LIMIT 1`;

/**
 * `file`, `line` and `col` under one prefix are one column. Rows with no `file` may be about the query's `$file`.
 * @param {Table} table
 * @param {Record<string, string>} args
 * @returns {Column[]}
 */
export function columnsOf({ columns, rows }, args) {
  const prefixes = columns.flatMap((column) => /^(|.*[._])file$/.exec(column)?.[1] ?? []);
  /** @param {string} column */
  const isFolded = (column) =>
    prefixes.some((prefix) => [`${prefix}line`, `${prefix}col`].includes(column)) &&
    rows.every((row) => typeof row[column] === "number");
  const position = prefixes.includes("") || !args.file ? undefined : ["line", "col"].find((it) => columns.includes(it));
  const { nodes } = graphOf(rows);

  /** @param {unknown} value @param {string} column @returns {Child[]} */
  const render = (value, column) => {
    if (Array.isArray(value)) return join(value, column, ", ");
    if (typeof value === "string" && value) {
      if (/(^|[._])(files|file_[ab])$/.test(column)) return [placeLink({ file: value, line: 0, col: 0 })];
      if (/(^|[._])qnames?$/.test(column)) return [button("link", () => openDefinition(value), value)];
    }
    if (isEdge(value)) {
      const [from, to] = [value.src, value.dst].map((id) => nodes.get(id));
      return [html("span", { class: "kind" }, value.label), from && to && `${nameOf(from)} → ${nameOf(to)}`];
    }
    if (isObject(value) && Array.isArray(value.nodes) && value.edges) return join(value.nodes, column, " → ");
    if (isNode(value) || (isObject(value) && value.name && "file" in value)) {
      const [place, name] = [placeOf(value), nameOf(value)];
      return [isNode(value) && html("span", { class: "kind" }, value.label), place ? placeLink(place, name) : name];
    }
    if (value === null) return [html("span", { class: "muted" }, "null")];
    const text = typeof value === "object" ? JSON.stringify(value) : String(value);
    return [text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text];
  };
  /** @param {unknown[]} values @param {string} column @param {string} separator */
  const join = (values, column, separator) => [
    ...values.slice(0, LONGEST_LIST).flatMap((value, index) => [index > 0 && separator, ...render(value, column)]),
    values.length > LONGEST_LIST && ` and ${values.length - LONGEST_LIST} more`,
  ];

  /** @param {string} name @param {Row} row */
  const cell = (name, row) => {
    const prefix = prefixes.find((it) => name === `${it}file`);
    const [line = 0, col = 0] = ["line", "col"].map((key) => Number(row[(prefix ?? "") + key]) || 0);
    const value = row[name];
    if (prefix !== undefined && typeof value === "string") return [value && placeLink({ file: value, line, col })];
    if (name !== position || !args.file) return render(value, name);
    const place = { file: args.file, line: line || Number(args.line) || 0, col };
    return [placeLink(place, name === "line" ? String(value) : `${place.line}:${value}`)];
  };
  return columns
    .filter((name) => !isFolded(name))
    .map((name) => {
      const keys = name.endsWith("file") ? ["file", "line", "col"].map((it) => name.slice(0, -4) + it) : [name];
      return { name, keys, cell: (row) => cell(name, row) };
    });
}

/** @param {string} qname */
async function openDefinition(qname) {
  try {
    const place = placeOf((await ask(DEFINITION, { qname })).rows[0] ?? {});
    if (place) openSource(place);
    else byId("notes").append(note("info", `No item of the workspace is named ${qname}.`));
  } catch (error) {
    byId("notes").append(note("error", faultOf(error).message));
  }
}
