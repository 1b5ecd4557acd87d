// The Cypher console: colours, marks, completion from the schema, and a field for each parameter.

import { button, byId, html, span, tokens, typed } from "./dom.js";

/** @import { Place, Schema } from "./api.js" */
/** @typedef {{place: Place, kind: "error" | "warning"}} Mark */
/** @typedef {{name: string, type: string, fallback?: string, doc: string}} Parameter */

const KEYWORDS =
  "MATCH OPTIONAL WHERE RETURN WITH UNWIND UNION ALL ORDER BY ASC DESC SKIP LIMIT DISTINCT AS AND OR XOR NOT IN IS " +
  "NULL TRUE FALSE EXISTS CASE WHEN THEN ELSE END STARTS ENDS CONTAINS SHORTEST";
const CYPHER = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[\s\S]*?\*\/)/.source,
    /(?<string>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")/.source,
    /(?<parameter>\$\w+)/.source,
    /(?<label>(?<=[:|])[a-z]\w*)/.source,
    /(?<number>\b\d+(?:\.\d+)?\b)/.source,
    `(?<keyword>(?<![.\\w])(?:${KEYWORDS.replaceAll(" ", "|")})\\b)`,
  ].join("|"),
  "gi",
);
const DECLARATION = /^\/\/\s*param\s+(\w+)\s*(?::\s*(\w+))?\s*(?:=\s*(.*?))?\s*(?:--\s(.*))?$/gm;

const input = typed("cypher", HTMLTextAreaElement);
/** @type {Schema} */
let schema = { nodes: [], edges: [] };
/** @type {{parameter: Parameter, field: HTMLInputElement}[]} */
let fields = [];

input.addEventListener("input", () => {
  mark([]);
  showParameters(typedParameters());
  complete();
});
input.addEventListener("click", complete);
input.addEventListener("keydown", (event) => {
  const first = byId("completions").querySelector("button");
  if (event.key === "Escape") byId("completions").replaceChildren();
  if (event.key !== "Tab" || event.shiftKey || !first) return;
  event.preventDefault();
  first.click();
});

/** @param {Schema} known */
export function useSchema(known) {
  schema = known;
}

/**
 * Replaces the query, and says whether it can run as it is.
 * @param {string} cypher
 * @param {Record<string, string>} [values] As typed into the parameters' fields.
 */
export function load(cypher, values = {}) {
  input.value = cypher;
  mark([]);
  showParameters(values);
  byId("completions").replaceChildren();
  const missing = fields.find(({ field }) => field.required && !field.value);
  missing?.field.focus();
  return !missing;
}

/** @param {string} text */
export function insert(text, replaced = 0) {
  input.focus();
  input.setRangeText(text, input.selectionStart - replaced, input.selectionEnd, "end");
  input.dispatchEvent(new Event("input"));
}

/** The query, the revision that it compares with, and its parameters as typed and as JSON values. */
export function read() {
  const typedIn = typedParameters();
  const given = fields.filter(({ parameter }) => Object.hasOwn(typedIn, parameter.name));
  const params = given.map(({ parameter, field }) => [parameter.name, parse(field.value, parameter.type)]);
  const since = byId("since-field").hidden ? undefined : typed("since", HTMLInputElement).value;
  return { cypher: input.value, since, typed: typedIn, params: Object.fromEntries(params) };
}

/**
 * Colours the query and underlines these places in it.
 * @param {Mark[]} marks
 */
export function mark(marks) {
  // Places count characters, and not the UTF-16 units that strings do.
  const lines = input.value.split("\n").map((line) => [...line]);
  const ranges = marks.flatMap(({ place, kind }) => {
    const line = lines[place.line - 1];
    if (!line) return [];
    const before = lines.slice(0, place.line - 1).reduce((sum, above) => sum + above.join("").length + 1, 0);
    const col = Math.max(0, Math.min(place.col - 1, line.length - 1));
    const rest = line.slice(col);
    const word = /^[$\w]+|^'[^']*'/.exec(rest.join(""))?.[0];
    const marked = place.len ? rest.slice(0, place.len).join("") : (word ?? rest[0] ?? "");
    const start = before + line.slice(0, col).join("").length;
    return [{ start, end: start + marked.length, kind }];
  });
  const cuts = ranges.flatMap(({ start, end }) => [start, end]).sort((a, b) => a - b);
  const pieces = document.createDocumentFragment();
  let at = 0;
  for (const { text, kind } of tokens(input.value, CYPHER)) {
    const end = at + text.length;
    for (const cut of [...cuts.filter((offset) => offset > at && offset < end), end]) {
      const piece = input.value.slice(at, cut);
      const range = ranges.find((candidate) => candidate.start <= at && at < candidate.end);
      if (piece) pieces.append(range ? html("mark", { class: range.kind }, piece) : span({ text: piece, kind }));
      at = cut;
    }
  }
  // A last empty line takes up room in the text area, and so must here.
  byId("highlight").replaceChildren(pieces, "\n");
}

/** Offers the labels, edges or attributes that fit what stands before the caret. */
function complete() {
  const before = input.value.slice(0, input.selectionStart).slice(-200);
  const [, opener, start = ""] = /(\(\s*\w*:|\[\s*\w*:(?:\w+\|)*|\b[a-z]\w*\.)(\w*)$/i.exec(before) ?? [];
  /** @type {string[]} */
  let names = [];
  if (opener?.startsWith("(")) names = schema.nodes.map((node) => node.label);
  else if (opener?.startsWith("[")) names = schema.edges.map((edge) => edge.label);
  else if (opener) {
    const label = new RegExp(`\\(\\s*${opener.slice(0, -1)}\\s*:\\s*(\\w+)`).exec(input.value)?.[1];
    names = schema.nodes.find((node) => node.label === label)?.attributes.map(({ name }) => name) ?? [];
  }
  const fitting = names.filter((name) => name.toLowerCase().startsWith(start.toLowerCase()));
  const offers = names.includes(start) ? [] : fitting.map((name) => button("", () => insert(name, start.length), name));
  for (const offer of offers) offer.tabIndex = -1;
  byId("completions").replaceChildren(...(offers.length ? [html("kbd", { class: "muted" }, "Tab")] : []), ...offers);
}

/** @param {Record<string, string>} values */
function showParameters(values) {
  /** @type {Map<string, Parameter>} */
  const parameters = new Map();
  for (const [, name = "", type, fallback, doc = ""] of input.value.matchAll(DECLARATION)) {
    parameters.set(name, { name, type: type ?? typeOf(fallback ?? ""), fallback, doc });
  }
  const parts = tokens(input.value, CYPHER);
  byId("since-field").hidden = !parts.some(({ text, kind }) => kind === "label" && text === "Change");
  for (const { text, kind } of parts) {
    const name = text.slice(1);
    if (kind === "parameter" && !parameters.has(name)) parameters.set(name, { name, type: "", doc: "" });
  }
  fields = [...parameters.values()].map((parameter) => {
    const { name, type, fallback, doc } = parameter;
    const field = html("input", {
      name,
      title: doc,
      placeholder: fallback ?? type,
      required: fallback === undefined,
      size: type === "symbol" ? 34 : Math.min(24, Math.max(type === "bool" ? 5 : 12, fallback?.length ?? 18)),
      spellcheck: "false",
    });
    field.value = Object.hasOwn(values, name) ? String(values[name]) : "";
    return { parameter, field };
  });
  byId("params").replaceChildren(...fields.map(({ parameter, field }) => html("label", {}, parameter.name, field)));
}

/** @returns {Record<string, string>} */
function typedParameters() {
  const filled = fields.filter(({ field }) => field.value);
  return Object.fromEntries(filled.map(({ parameter, field }) => [parameter.name, field.value]));
}

/** @param {string} fallback A default, as a header writes it. */
function typeOf(fallback) {
  if (/^(true|false)$/.test(fallback)) return "bool";
  if (/^-?\d/.test(fallback)) return "number";
  return fallback.startsWith("[") ? "list" : "string";
}

/**
 * @param {string} text
 * @param {string} type
 * @returns {unknown}
 */
function parse(text, type) {
  if (type === "string" || type === "symbol") return text;
  const isList = type === "list" || type === "symbols";
  if (isList && !text.trim().startsWith("[")) return text.split(",").map((part) => part.trim());
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
