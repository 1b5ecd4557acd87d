// What the page knows of Cypher's text: its colours, its parameters and the labels that it names.

import { StreamLanguage, simpleMode } from "../libraries.js";

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} type Empty if the query does not declare it.
 * @property {string} doc
 * @property {string} [fallback] Its default, as one would type it.
 */

const KEYWORDS = (
  "MATCH OPTIONAL WHERE RETURN WITH UNWIND UNION ALL ORDER BY ASC DESC SKIP LIMIT DISTINCT AS AND OR XOR NOT IN IS " +
  "NULL TRUE FALSE EXISTS CASE WHEN THEN ELSE END STARTS ENDS CONTAINS SHORTEST"
).split(" ");

const STRING = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/;
const NOT_CODE = new RegExp(`//.*|/\\*[^]*?\\*/|${STRING.source}`, "g");
const HEADER = /^(?:\s*\/\/.*)*/;
const DECLARATION = new RegExp(
  `^\\s*//+\\s*param +\\$?(\\w+) *(?:: *(\\w+))? *(?:= *((?:${STRING.source}|.)*?))?[ ;]*(?:-- *(.*))?$`,
  "gmi",
);
/** By a parameter's type, the one that cfdb works out from it. */
const DERIVED = { log: "places", new_name: "renamed", phrase: "nearest" };

export const language = StreamLanguage.define(
  simpleMode({
    start: [
      { regex: /\/\/.*/, token: "comment" },
      { regex: /\/\*/, token: "comment", next: "comment" },
      { regex: STRING, token: "string" },
      { regex: /\$\w+/, token: "atom" },
      { regex: /[:|][A-Z]\w*/, token: "typeName" },
      { regex: /\d+(?:\.\d+)?/, token: "number" },
      { regex: new RegExp(`(?:${KEYWORDS.join("|")})\\b`, "i"), token: "keyword" },
      { regex: /\.?[a-z_]\w*/i, token: null },
    ],
    comment: [
      { regex: /.*?\*\//, token: "comment", next: "start" },
      { regex: /.+/, token: "comment" },
    ],
    languageData: { commentTokens: { line: "//" } },
  }),
);

/**
 * The text with spaces in place of its comments and strings.
 * @param {string} cypher
 */
export function codeOf(cypher) {
  return cypher.replace(NOT_CODE, (text) => " ".repeat(text.length));
}

/**
 * The labels of nodes and edges that it names, among other words after a colon or a bar.
 * @param {string} cypher
 */
export function labelsOf(cypher) {
  return new Set([...codeOf(cypher).matchAll(/[:|]\s*`?(\w+)/g)].map(([, label]) => label));
}

/**
 * Those that its header declares, and then the others that it uses.
 * @param {string} cypher
 * @returns {Parameter[]}
 */
export function parametersOf(cypher) {
  /** @type {Map<string, Parameter>} */
  const parameters = new Map();
  for (const [, name = "", type, literal, doc = ""] of HEADER.exec(cypher)?.[0].matchAll(DECLARATION) ?? []) {
    const fallback = literal && /^['"]/.test(literal) ? literal.slice(1, -1).replace(/\\([\\'"])/g, "$1") : literal;
    parameters.set(name, { name, type: type?.toLowerCase() ?? impliedType(name, literal ?? ""), fallback, doc });
  }
  const types = [...parameters.values()].map(({ type }) => type);
  const derived = Object.entries(DERIVED).flatMap(([type, name]) => (types.includes(type) ? [name] : []));
  for (const [, name = ""] of codeOf(cypher).matchAll(/\$(\w+)/g)) {
    if (!parameters.has(name) && !derived.includes(name)) parameters.set(name, { name, type: "", doc: "" });
  }
  return [...parameters.values()];
}

/**
 * @param {string} name
 * @param {string} literal Its default, as a header writes it.
 */
function impliedType(name, literal) {
  if (/^(true|false)$/i.test(literal)) return "bool";
  if (/^-?\d/.test(literal)) return "number";
  if (literal.startsWith("[")) return "list";
  return name === "symbol" ? "symbol" : "string";
}
