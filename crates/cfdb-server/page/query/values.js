// The nodes, edges and places that rows can hold.

/** @import { Place, Row } from "../api.js" */
/** @typedef {Row & {id: string, label: string}} GraphNode */
/** @typedef {{label: string, src: string, dst: string}} Edge */
/** @typedef {{nodes: Map<string, GraphNode>, edges: Map<string, Edge>}} Graph */

/**
 * @param {unknown} value
 * @returns {value is Row}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {unknown} value
 * @returns {value is GraphNode}
 */
export function isNode(value) {
  return isObject(value) && typeof value.id === "string" && typeof value.label === "string";
}

/**
 * @param {unknown} value
 * @returns {value is Edge}
 */
export function isEdge(value) {
  return isObject(value) && [value.label, value.src, value.dst].every((field) => typeof field === "string");
}

/** @param {Row} node */
export function nameOf(node) {
  return String(node.qname || node.name || node.path || node.callee_path || node.text || node.label || "…");
}

/**
 * @param {Row} node Or any other object with a `file`.
 * @returns {Place | undefined}
 */
export function placeOf(node) {
  const file = node.label === "File" ? node.path : node.file;
  return file && typeof file === "string"
    ? { file, line: Number(node.line ?? 0), col: Number(node.col ?? 0) }
    : undefined;
}

/**
 * @param {Row[]} rows
 * @returns {Graph}
 */
export function graphOf(rows) {
  /** @type {Map<string, GraphNode>} */
  const nodes = new Map();
  /** @type {Map<string, Edge>} */
  const edges = new Map();
  /** @param {unknown} value */
  const visit = (value) => {
    if (isNode(value)) nodes.set(value.id, value);
    else if (isEdge(value)) edges.set(`${value.src} ${value.label} ${value.dst}`, value);
    else if (typeof value === "object" && value) Object.values(value).forEach(visit);
  };
  for (const row of rows) Object.values(row).forEach(visit);
  return { nodes, edges };
}
