// Finds the nodes and edges in rows, and draws them in columns from left to right.

import { count, html, svg } from "./dom.js";
import { openSource } from "./source.js";

/** @import { Place, Row } from "./api.js" */
/** @typedef {Row & {id: string, label: string}} GraphNode */
/** @typedef {{label: string, src: string, dst: string}} Edge */
/** @typedef {{nodes: Map<string, GraphNode>, edges: Edge[]}} Graph */
/** @typedef {{node: GraphNode, name: string, detail: string, width: number, x: number, y: number}} Box */

const MOST_NODES = 300;
const [HEIGHT, ROW_GAP, COLUMN_GAP, MARGIN] = [42, 12, 76, 36];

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

/** @param {GraphNode} node */
export function nameOf(node) {
  return String(node.qname || node.name || node.path || node.callee_path || node.text || node.label || "…");
}

/**
 * @param {GraphNode} node
 * @returns {Place | undefined}
 */
export function placeOf(node) {
  const file = node.label === "File" ? node.path : node.file;
  return file ? { file: String(file), line: Number(node.line ?? 0), col: Number(node.col ?? 0) } : undefined;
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
  // An edge may be returned without its ends.
  for (const id of [...edges.values()].flatMap(({ src, dst }) => [src, dst])) {
    if (!nodes.has(id)) nodes.set(id, { id, label: "", name: id.slice(0, 8) });
  }
  return { nodes, edges: [...edges.values()] };
}

/** @param {Graph} graph */
export function draw(graph) {
  const shown = new Map([...graph.nodes].slice(0, MOST_NODES));
  const edges = graph.edges.filter(({ src, dst }) => shown.has(src) && shown.has(dst));
  const boxes = layOut([...shown.values()], edges);
  const hasOneLabel = edges.every((edge) => edge.label === edges[0]?.label);
  const arrows = edges.flatMap((edge) => {
    const [from, to] = [boxes.get(edge.src), boxes.get(edge.dst)];
    return from && to ? [{ edge, element: arrow(from, to, hasOneLabel ? "" : edge.label) }] : [];
  });
  /** @param {string} id */
  const light = (id) => {
    for (const { edge, element } of arrows) element.classList.toggle("near", edge.src === id || edge.dst === id);
  };
  const kinds = [...new Set([...shown.values()].map(kindOf))];
  const head = svg(
    "marker",
    { id: "head", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0 0 8 4 0 8z" }),
  );
  const drawing = svg(
    "svg",
    { role: "group", "aria-label": "The rows as a graph" },
    head,
    ...arrows.map(({ element }) => element),
    ...[...boxes.values()].map((box) => card(box, kinds.indexOf(kindOf(box.node)), light)),
  );
  makeMovable(drawing, [...boxes.values()]);
  const nodes = `${shown.size < graph.nodes.size ? `Only ${shown.size} of ` : ""}${count(graph.nodes.size, "node")}`;
  const links = count(edges.length, hasOneLabel && edges[0] ? `${edges[0].label} edge` : "edge");
  const caption = `${nodes}, ${links}. Drag to move, scroll to zoom, click a node for its source.`;
  return [drawing, html("p", { class: shown.size < graph.nodes.size ? "warning" : "muted" }, caption)];
}

/**
 * @param {GraphNode[]} nodes
 * @param {Edge[]} edges
 */
function layOut(nodes, edges) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  for (const node of nodes) {
    const name = clip(String(node.name || nameOf(node)));
    const owner = String(node.qname ?? "")
      .slice(0, -String(node.name).length)
      .replace(/[:.]+$/, "");
    const detail = clip(owner || kindOf(node));
    boxes.set(node.id, {
      node,
      name,
      detail,
      width: Math.max(name.length * 7.3, detail.length * 6.1) + 22,
      x: 0,
      y: 0,
    });
  }
  const ranks = rank(nodes, edges);
  const side = Math.ceil(Math.sqrt(nodes.length * 3));
  /** @param {Box} box @param {number} index */
  const columnOf = (box, index) => (edges.length ? (ranks.get(box.node.id) ?? 0) : Math.floor(index / side));
  const columns = [...Map.groupBy(boxes.values(), columnOf)].sort(([a], [b]) => a - b).map(([, column]) => column);

  /** @type {Map<string, (Box | undefined)[]>} */
  const neighbours = new Map(nodes.map((node) => [node.id, []]));
  for (const { src, dst } of edges) {
    neighbours.get(src)?.push(boxes.get(dst));
    neighbours.get(dst)?.push(boxes.get(src));
  }
  // Sweeping back and forth, each box moves towards the mean height of its neighbours.
  for (let sweep = 0; sweep < 8; sweep++) {
    for (const column of sweep % 2 ? columns.toReversed() : columns) {
      for (const box of column) {
        const near = neighbours.get(box.node.id) ?? [];
        if (near.length) box.y = near.reduce((sum, other) => sum + (other?.y ?? 0), 0) / near.length;
      }
      spread(column);
    }
  }
  let x = 0;
  for (const column of columns) {
    const width = Math.max(...column.map((box) => box.width));
    for (const box of column) Object.assign(box, { x, width });
    x += width + (edges.length ? COLUMN_GAP : ROW_GAP);
  }
  return boxes;
}

/**
 * Gives each node a column to the right of all that point to it, but for edges that close a cycle.
 * @param {GraphNode[]} nodes
 * @param {Edge[]} edges
 */
function rank(nodes, edges) {
  const outgoing = Map.groupBy(edges, (edge) => edge.src);
  /** @type {string[]} */
  const order = [];
  const seen = new Set();
  /** @param {string} id */
  const visit = (id) => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { dst } of outgoing.get(id) ?? []) visit(dst);
    order.unshift(id);
  };
  for (const node of nodes) visit(node.id);
  const ranks = new Map(order.map((id) => [id, 0]));
  /** @param {string} id */
  const later = (id) =>
    (outgoing.get(id) ?? []).map(({ dst }) => dst).filter((to) => order.indexOf(to) > order.indexOf(id));
  for (const id of order) {
    for (const to of later(id)) ranks.set(to, Math.max(ranks.get(to) ?? 0, (ranks.get(id) ?? 0) + 1));
  }
  // Then each moves up to the nearest of its targets, which keeps edges short.
  for (const id of order.toReversed()) {
    const targets = later(id).map((to) => ranks.get(to) ?? 0);
    if (targets.length) ranks.set(id, Math.min(...targets) - 1);
  }
  return ranks;
}

/**
 * Pushes a column's boxes apart, keeping their order and their mean height.
 * @param {Box[]} column
 */
function spread(column) {
  column.sort((a, b) => a.y - b.y);
  let [floor, pushed] = [Number.NEGATIVE_INFINITY, 0];
  for (const box of column) {
    pushed += Math.max(0, floor - box.y);
    box.y = Math.max(box.y, floor);
    floor = box.y + HEIGHT + ROW_GAP;
  }
  for (const box of column) box.y -= pushed / column.length;
}

/**
 * @param {Box} from
 * @param {Box} to
 * @param {string} label
 */
function arrow(from, to, label) {
  const [x1, y1, x2, y2] = [from.x + from.width, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  const [reach, lift] = x2 > x1 ? [(x2 - x1) / 2, 0] : [60, HEIGHT];
  const d = `M${x1} ${y1}C${x1 + reach} ${y1 - lift} ${x2 - reach} ${y2 - lift} ${x2} ${y2}`;
  const text = label && svg("text", { x: (x1 + x2) / 2, y: (y1 + y2) / 2 - lift * 0.75 + 3 }, label);
  return svg("g", { class: "edge" }, svg("path", { d, "marker-end": "url(#head)" }), text);
}

/**
 * @param {Box} box
 * @param {number} tone
 * @param {(id: string) => void} light
 */
function card({ node, name, detail, width, x, y }, tone, light) {
  const place = placeOf(node);
  /** @param {Event} event */
  const open = (event) => place && !(event instanceof KeyboardEvent && event.key !== "Enter") && openSource(place);
  return svg(
    "g",
    {
      class: `node tone-${tone}`,
      transform: `translate(${x} ${y})`,
      ...(place && { role: "button", tabindex: 0, click: open, keydown: open }),
      pointerenter: () => light(node.id),
      pointerleave: () => light(""),
    },
    svg("title", {}, `${kindOf(node)} ${nameOf(node)}`),
    svg("rect", { width, height: HEIGHT, rx: 7 }),
    svg("text", { class: "name", x: 11, y: 18 }, name),
    svg("text", { class: "detail", x: 11, y: 33 }, detail),
  );
}

/**
 * Frames the boxes, and lets the pointer move and zoom the frame.
 * @param {SVGSVGElement} drawing
 * @param {Box[]} boxes
 */
function makeMovable(drawing, boxes) {
  const [top, bottom] = [Math.min(...boxes.map(({ y }) => y)), Math.max(...boxes.map(({ y }) => y)) + HEIGHT];
  const right = Math.max(...boxes.map(({ x, width }) => x + width));
  // A small graph is not blown up to fill the pane.
  const [width, height] = [Math.max(right + 2 * MARGIN, 640), Math.max(bottom - top + 2 * MARGIN, 440)];
  drawing.setAttribute("viewBox", `${(right - width) / 2} ${(top + bottom - height) / 2} ${width} ${height}`);
  const view = drawing.viewBox.baseVal;
  drawing.addEventListener("pointermove", (event) => {
    const scale = drawing.getScreenCTM()?.a ?? 1;
    if (event.buttons !== 1) return;
    view.x -= event.movementX / scale;
    view.y -= event.movementY / scale;
  });
  drawing.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM()?.inverse());
    const zoom = Math.exp(Math.max(-100, Math.min(100, event.deltaY)) / 500);
    [view.x, view.y] = [x + (view.x - x) * zoom, y + (view.y - y) * zoom];
    [view.width, view.height] = [view.width * zoom, view.height * zoom];
  });
}

/** @param {GraphNode} node */
function kindOf(node) {
  return node.label === "Item" ? String(node.kind) : node.label;
}

/** @param {string} text */
function clip(text) {
  return text.length > 28 ? `…${text.slice(-27)}` : text;
}
