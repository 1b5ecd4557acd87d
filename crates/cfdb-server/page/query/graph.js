// Draws the graph that rows hold. A large one is grouped by module, and a click opens a group.

import { faultOf } from "../api.js";
import { byId, count, digits, note, typed } from "../dom.js";
import { Drawing } from "../drawing/drawing.js";
import { openSource } from "../source.js";
import { bestMatches, suggest } from "../suggest.js";
import { completed } from "./completed.js";
import { nameOf, placeOf } from "./values.js";

/** @import { Arrow, Box } from "../drawing/drawing.js" */
/** @import { Graph, GraphNode } from "./values.js" */

/** More nodes than these are grouped by module, and more modules by the modules around them. */
const MOST_BOXES = 30;

const drawing = new Drawing(byId("graph"), "RIGHT");
let pending = new AbortController();
/** @type {Graph} */
let graph = { nodes: new Map(), edges: new Map() };
/** What each node is grouped by, outermost first. @type {((node: GraphNode) => string)[]} */
let levels = [];
/** @type {Set<string>} */
let opened = new Set();

suggest(typed("find-node", HTMLInputElement), (text) =>
  bestMatches(graph.nodes.values(), nameOf, text).map((node) => ({
    text: nameOf(node),
    async pick() {
      for (const depth of levels.keys()) opened.add(groupId(node, depth));
      await redraw(node.id);
      drawing.choose(node.id);
    },
  })),
);

export function clearGraph() {
  pending.abort();
  typed("find-node", HTMLInputElement).value = "";
  drawing.clear();
}

/**
 * @param {Graph} returned
 * @param {string} cypher
 */
export async function drawGraph(returned, cypher) {
  pending = new AbortController();
  const { signal } = pending;
  drawing.clear("Drawing…");
  try {
    graph = await completed(returned, cypher, signal);
  } catch (error) {
    if (signal.aborted) return;
    graph = returned;
    byId("notes").append(note("warning", "The drawing has only the rows' own edges.", faultOf(error).message));
  }
  levels = levelsFor([...graph.nodes.values()]);
  opened = new Set();
  await redraw();
}

/** @param {string} [anchor] The box to keep in view. */
function redraw(anchor) {
  /** By node, the box that stands for it. @type {Map<string, string>} */
  const boxOf = new Map();

  /** @param {GraphNode} node */
  const single = (node) => {
    boxOf.set(node.id, node.id);
    return nodeBox(node);
  };
  /** @param {GraphNode[]} nodes @param {number} depth @returns {Box[]} */
  const boxesOf = (nodes, depth) => {
    const level = levels[depth];
    if (!level) return nodes.map(single);
    const groups = Map.groupBy(nodes, (node) => groupId(node, depth));
    if (groups.size === 1) return boxesOf(nodes, depth + 1);
    return [...groups].flatMap(([id, members]) => {
      if (members.length === 1) return members.map(single);
      const click = () => {
        if (!opened.delete(id)) opened.add(id);
        redraw(id);
      };
      const [name = ""] = members.slice(0, 1).map(level);
      const box = { id, name, size: digits(members.length), classes: ["group"], click };
      if (opened.has(id)) return [{ ...box, title: "Click to close", children: boxesOf(members, depth + 1) }];
      for (const member of members) boxOf.set(member.id, id);
      return [{ ...box, title: `${name}: ${count(members.length, "node")}. Click to open.` }];
    });
  };
  const boxes = boxesOf([...graph.nodes.values()], 0);

  const labels = new Set([...graph.edges.values()].map(({ label }) => label));
  const [commonest] = [...Map.groupBy(graph.edges.values(), ({ label }) => label)].sort(
    (a, b) => b[1].length - a[1].length,
  );
  const bundles = Map.groupBy(graph.edges.values(), ({ src, dst }) => `${boxOf.get(src)}\n${boxOf.get(dst)}`);
  /** @type {Arrow[]} */
  const arrows = [...bundles].flatMap(([id, edges]) => {
    const [from = "", to = ""] = edges.slice(0, 1).flatMap(({ src, dst }) => [boxOf.get(src), boxOf.get(dst)]);
    if (!from || !to || (from === to && !graph.nodes.has(from))) return [];
    const kinds = [...new Set(edges.map(({ label }) => label))].join(", ");
    const isOther = kinds !== commonest?.[0];
    const title = `${kinds}: ${count(edges.length, "edge")}`;
    const label = isOther ? kinds : edges.length > 1 ? digits(edges.length) : "";
    return [{ id, from, to, title, label, weight: edges.length, classes: isOther ? ["weak"] : [] }];
  });

  const edges = count(graph.edges.size, labels.size === 1 ? `${commonest?.[0]} edge` : "edge");
  const solid = labels.size > 1 ? ` Solid ones are ${commonest?.[0]}.` : "";
  const advice = boxes.some(({ size }) => size) ? "Click a group to open it." : "Click a node for its source.";
  return drawing.show(
    { boxes, arrows, caption: [`${count(graph.nodes.size, "node")}, ${edges}.${solid} ${advice}`] },
    anchor,
  );
}

/**
 * @param {GraphNode} node
 * @returns {Box}
 */
function nodeBox(node) {
  const [name, place] = [String(node.name || nameOf(node)), placeOf(node)];
  const kind = node.label === "Item" ? String(node.kind) : node.label;
  const owner = String(node.qname ?? "")
    .slice(0, -name.length)
    .replace(/[:.]+$/, "");
  return {
    id: node.id,
    name,
    detail: (levels.length ? owner.split(/::|[/:]/).at(-1) : owner) || (node.label === "Crate" ? "" : kind),
    title: `${kind} ${nameOf(node)}`,
    classes: node.is_extern ? ["outside"] : [],
    click: () => {
      drawing.choose(node.id);
      if (place) openSource(place);
    },
  };
}

/**
 * The longest start of the modules' names that makes few enough groups, and then each longer one.
 * @param {GraphNode[]} nodes
 */
function levelsFor(nodes) {
  if (nodes.length <= MOST_BOXES) return [];
  const deepest = nodes.reduce((most, node) => Math.max(most, modulePath(node).length), 1);
  const all = Array.from({ length: deepest }, (_, depth) => {
    return (/** @type {GraphNode} */ node) =>
      modulePath(node)
        .slice(0, depth + 1)
        .join("");
  });
  const first = all.findLastIndex((level) => new Set(nodes.map(level)).size <= MOST_BOXES);
  return all.slice(Math.max(first, 0));
}

/**
 * The parts of its module's name, each with the separator before it.
 * @param {GraphNode} node
 */
function modulePath({ label, module_qpath: module, file, crate }) {
  const name = String(module || (label !== "Crate" && file) || crate || label);
  return name.split(name.includes("/") ? /(?=\/)/ : /(?=::|\.)/);
}

/**
 * @param {GraphNode} node
 * @param {number} depth
 */
function groupId(node, depth) {
  return JSON.stringify(levels.slice(0, depth + 1).map((level) => level(node)));
}
