// A field for each of the query's parameters, and one for the revision that it compares with.

import { byId, html, typed } from "../dom.js";
import { suggest } from "../suggest.js";
import { labelsOf, parametersOf } from "./cypher.js";
import { schema, search } from "./vocabulary.js";

/** @import { Parameter } from "./cypher.js" */
/** @typedef {Record<string, string>} Args As typed; the server reads them as the command line does. */
/** @typedef {{parameter: Parameter, field: HTMLInputElement | HTMLTextAreaElement, isTouched: boolean}} Entry */

const LISTS = ["list", "symbols", "concepts"];

const since = typed("since", HTMLInputElement);
/** @type {Entry[]} */
let entries = [];

/**
 * @param {string} cypher
 * @param {{args?: Args, since?: string}} values
 */
export function showFields(cypher, { args = {}, since: revision }) {
  entries = parametersOf(cypher).map((parameter) => {
    const given = Object.hasOwn(args, parameter.name) ? args[parameter.name] : undefined;
    const entry = { parameter, field: fieldFor(parameter, given ?? parameter.fallback ?? ""), isTouched: given === "" };
    entry.field.addEventListener("input", () => {
      entry.isTouched = true;
    });
    return entry;
  });
  const labelled = entries.map(({ parameter, field }) =>
    html("label", { title: parameter.doc }, parameter.name, field),
  );
  byId("params").replaceChildren(...labelled);

  const layers = [
    ...schema.nodes,
    ...schema.edges.flatMap(({ label, pairs }) => pairs.map((pair) => ({ label, ...pair }))),
  ];
  const labels = labelsOf(cypher);
  byId("since-field").hidden = !layers.some(({ label, layer }) => layer === "change" && labels.has(label));
  if (revision !== undefined) since.value = revision;
}

/** A field that is as it began is left out, so that the settings or the default decide. An empty list is a value. */
export function readFields() {
  const given = entries.flatMap(({ parameter: { name, type, fallback }, field, isTouched }) => {
    const value = field instanceof HTMLInputElement && field.type === "checkbox" ? String(field.checked) : field.value;
    const isGiven = fallback === undefined ? value || isTouched || LISTS.includes(type) : value !== fallback;
    return isGiven ? [/** @type {const} */ ([name, value])] : [];
  });
  return { args: Object.fromEntries(given), since: byId("since-field").hidden ? undefined : since.value };
}

/** Moves the caret to the first field that has no value yet, and says whether there is one. */
export function focusMissing() {
  const missing = entries.find(({ parameter, field, isTouched }) => {
    return parameter.fallback === undefined && !field.value && !isTouched;
  });
  missing?.field.focus();
  return Boolean(missing);
}

/**
 * What puts another name in place of the first of `names` that a field holds, alone or in a list.
 * @param {string[]} names
 */
export function corrector(names) {
  for (const { field } of entries) {
    const parts = [field.value, ...field.value.split(",")].map((part) => part.trim());
    const wrong = names.find((name) => parts.includes(name));
    if (!wrong) continue;
    return (/** @type {string} */ right) => {
      const others = field.value.trim() === wrong ? [wrong] : parts.slice(1);
      field.value = others.map((part) => (part === wrong ? right : part)).join(",");
    };
  }
  return undefined;
}

/**
 * @param {Parameter} parameter
 * @param {string} value
 */
function fieldFor({ name, type }, value) {
  if (type === "bool") return html("input", { name, type: "checkbox", checked: value.toLowerCase() === "true" });
  const attributes = { name, placeholder: LISTS.includes(type) ? "a,b" : type, spellcheck: "false" };
  if (type === "log") return html("textarea", { ...attributes, rows: 3, cols: 60 }, value);
  const isName = type === "symbol" || type === "symbols" || name === "file";
  const size = isName || type === "phrase" ? 28 : ["number", "int", "float", "bytes"].includes(type) ? 5 : 14;
  const field = html("input", { ...attributes, size, value });
  if (!isName) return field;
  suggest(field, async (text) => {
    const start = type === "symbols" ? text.lastIndexOf(",") + 1 : 0;
    if (text.slice(start).trim().length < 2) return [];
    const found = await search(name === "file" ? "file" : "symbol", text.slice(start));
    return found.map((it) => ({
      text: it.name,
      detail: it.kind,
      pick: () => field.setRangeText(it.name, start, text.length, "end"),
    }));
  });
  return field;
}
