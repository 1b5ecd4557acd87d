// What the editor offers at the caret: labels, edges, attributes, their values, and symbols.

import { codeOf } from "./cypher.js";
import { schema, search } from "./vocabulary.js";

/** @import { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete" */

/** The variable or label of a node pattern whose braces are open. */
const IN_PROPERTIES = /\(\s*(\w*)\s*:?\s*(\w*)\s*\{[^{}]*$/;
/** `x.kind = '…`, `x.kind IN ['a', '…` or `kind: '…`. */
const IN_VALUE = /(?:(\w+)\.)?(\w+)\s*(?::|=|<>|STARTS WITH|IN\s*\[(?:\s*'[^']*'\s*,)*)\s*(['"])([^'"\n]*)$/i;

/**
 * @param {CompletionContext} context
 * @returns {Promise<CompletionResult | null>}
 */
export async function complete({ state, pos }) {
  const text = state.doc.toString();
  const [before, after] = [text.slice(Math.max(0, pos - 300), pos), text.slice(pos)];
  const [, owner, attribute, quote, start = ""] = IN_VALUE.exec(before) ?? [];
  if (attribute) {
    const rest = new RegExp(`^[^'"\\n]*(?=${quote})`).exec(after)?.[0] ?? "";
    const range = { from: pos - start.length, to: pos };
    if (attribute !== "qname") {
      const values = attributesOf(owner ?? openPattern(before), text).find(({ name }) => name === attribute)?.values;
      return { ...range, options: (values ?? []).map((label) => replacing({ label }, rest)) };
    }
    const symbols = start.length < 2 ? [] : await search("symbol", start);
    const options = symbols.map(({ name, kind }) => replacing({ label: name, detail: kind }, rest));
    return { ...range, options, filter: false };
  }

  const code = codeOf(text).slice(Math.max(0, pos - 300), pos);
  const word = /\w*$/.exec(before)?.[0] ?? "";
  if (code.at(-1) !== before.at(-1)) return null;
  const options = namesAfter(code.slice(0, code.length - word.length), word, text);
  // A finished name needs no list, which would take the next Enter.
  const rest = /^\w*/.exec(after)?.[0] ?? "";
  if (options.some(({ label }) => label === word + rest)) return null;
  return { from: pos - word.length, options: options.map((option) => replacing(option, rest)) };
}

/**
 * @param {string} lead The code before the word at the caret.
 * @param {string} word
 * @param {string} text The whole query.
 * @returns {Completion[]}
 */
function namesAfter(lead, word, text) {
  if (/\(\s*\w*\s*:(?:\w+\|)*$/.test(lead)) return schema.nodes.map(({ label, doc }) => ({ label, info: doc }));
  if (/\[\s*\w*\s*:(?:\w+\|)*$/.test(lead)) return schema.edges.map(({ label, doc }) => ({ label, info: doc }));
  const owner = /\b([a-z_]\w*)\.$/i.exec(lead)?.[1] ?? (word && /[{,]\s*$/.test(lead) ? openPattern(lead) : "");
  return attributesOf(owner, text).map(({ name, type, doc }) => ({ label: name, detail: type, info: doc }));
}

/** @param {string} before */
function openPattern(before) {
  const [, variable, label] = IN_PROPERTIES.exec(before) ?? [];
  return label || variable || "";
}

/**
 * @param {string} owner A label, or a variable that the query gives one.
 * @param {string} text
 */
function attributesOf(owner, text) {
  if (!owner) return [];
  const label = new RegExp(`\\(\\s*${owner}\\s*:\\s*(\\w+)`).exec(text)?.[1] ?? owner;
  return schema.nodes.find((node) => node.label === label)?.attributes ?? [];
}

/**
 * An option that also replaces what follows the caret in its word.
 * @param {Completion} option
 * @param {string} rest
 * @returns {Completion}
 */
function replacing(option, rest) {
  return {
    ...option,
    apply(view, { label }, from, to) {
      const insert = label.replace(/['"\\]/g, "\\$&");
      const [changes, selection] = [{ from, to: to + rest.length, insert }, { anchor: from + insert.length }];
      view.dispatch({ changes, selection, userEvent: "input.complete" });
    },
  };
}
