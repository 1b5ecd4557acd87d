// How a box and an arrow look.

import { svg } from "../dom.js";

/** @import { ElkPoint } from "elkjs/lib/elk-api.js" */
/** @import { Arrow, Box } from "./drawing.js" */
/** @import { Area } from "./viewport.js" */

const [PADDING, GAP, LINE, SECOND_LINE, OPENER, CORNER] = [9, 7, 26, 13, 18, 7];
const LONGEST_NAME = 34;
/** As in the style sheet. */
const [NAME_FONT, SMALL_FONT] = ["500 13px system-ui, sans-serif", "11px system-ui, sans-serif"];

const ruler = document.createElement("canvas").getContext("2d");

/** @param {Box} box */
export function sizeOf({ name, detail = "", size = "", open }) {
  const first = widthOf(clip(name), NAME_FONT) + (size ? GAP + widthOf(size, SMALL_FONT) : 0);
  const width = 2 * PADDING + Math.max(first, widthOf(clipStart(detail), SMALL_FONT)) + (open ? OPENER - 4 : 0);
  return { width: Math.ceil(width), height: LINE + (detail ? SECOND_LINE : 0) };
}

/** @param {string} label */
export function labelSize(label) {
  return { width: Math.ceil(widthOf(label, SMALL_FONT)), height: 10 };
}

/**
 * @param {Box} box
 * @param {Area} area
 */
export function boxShape(
  { name, detail, size, title, classes, badge, children, click, open },
  { x, y, width, height },
) {
  const opener = {
    class: "opener",
    click: (/** @type {Event} */ event) => {
      event.stopPropagation();
      open?.();
    },
  };
  return svg(
    "g",
    {
      class: [children ? "frame" : "node", ...classes].join(" "),
      transform: `translate(${x} ${y})`,
      ...pressable(click, name),
    },
    svg("title", {}, title),
    svg("rect", { width, height, rx: 6 }),
    svg(
      "text",
      { x: PADDING, y: 17.5 },
      svg("tspan", { class: "name" }, clip(name)),
      size && svg("tspan", { class: "detail", dx: GAP }, size),
    ),
    detail && svg("text", { class: "detail", x: PADDING, y: 32 }, clipStart(detail)),
    open &&
      svg(
        "g",
        { ...opener, transform: `translate(${width - OPENER} 0)` },
        svg("title", {}, `Open ${name}`),
        svg("rect", { width: OPENER, height, rx: 6 }),
        svg("path", { d: `M7 ${height / 2 - 4}l4 4-4 4` }),
      ),
    badge &&
      svg(
        "g",
        { class: `badge ${badge.kind}`, transform: `translate(${width - 2} 0)` },
        svg("rect", {
          x: -8 - 6 * (badge.text.length - 1),
          y: -8,
          width: 10 + 6 * badge.text.length,
          height: 15,
          rx: 7.5,
        }),
        svg("text", { x: -3 * (badge.text.length - 1), y: 3.5 }, badge.text),
      ),
  );
}

/**
 * @param {Arrow} arrow
 * @param {ElkPoint[]} points From its start to its head.
 * @param {number} heaviest The greatest weight in the drawing.
 */
export function arrowShape({ title, weight, classes, click }, points, heaviest) {
  const thickness = 1 + 3.2 * Math.sqrt((weight - 1) / Math.max(heaviest, 20));
  const [before = { x: 0, y: 0 }, tip = before] = points.slice(-2);
  const [long, wide] = [5 + thickness, 2.5 + thickness * 0.6];
  const d = rounded([...points.slice(0, -1), towards(tip, before, long - 1)]);
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  return svg(
    "g",
    { class: ["edge", ...classes].join(" "), ...pressable(click, title) },
    svg("title", {}, title),
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d, "stroke-width": thickness.toFixed(2) }),
    svg("path", {
      class: "head",
      d: `M0 0L${-long} ${wide}V${-wide}z`,
      transform: `translate(${tip.x} ${tip.y}) rotate(${angle})`,
    }),
  );
}

/**
 * @param {Arrow} arrow
 * @param {ElkPoint[]} points
 * @param {Area} [room] Where the layout has put it, if anywhere.
 */
export function labelShape({ label, click }, points, room) {
  const { x, y } = room ? { x: room.x + room.width / 2, y: room.y + room.height / 2 } : midpoint(points);
  return svg("text", { class: click ? "label pressable" : "label", x, y: y + 4, click }, label);
}

/**
 * The attributes of something that a click or the keyboard can press.
 * @param {(() => void) | undefined} click
 * @param {string} label
 */
function pressable(click, label) {
  const keydown = (/** @type {Event} */ event) =>
    event instanceof KeyboardEvent && ["Enter", " "].includes(event.key) && click?.();
  return click ? { role: "button", tabindex: 0, "aria-label": label, click, keydown } : {};
}

/** @param {ElkPoint[]} points */
function rounded(points) {
  const steps = points.map((point, index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    if (!previous || !next) return `${previous ? "L" : "M"}${point.x} ${point.y}`;
    const radius = Math.min(CORNER, distance(point, previous) / 2, distance(point, next) / 2);
    const [start, end] = [towards(point, previous, radius), towards(point, next, radius)];
    return `L${start.x} ${start.y}Q${point.x} ${point.y} ${end.x} ${end.y}`;
  });
  return steps.join("");
}

/**
 * The middle of a route's longest stretch.
 * @param {ElkPoint[]} points
 */
function midpoint(points) {
  const stretches = points.map((from, index) => ({ from, to: points[index + 1] ?? from }));
  const { from, to } = stretches.reduce((a, b) => (distance(b.from, b.to) > distance(a.from, a.to) ? b : a));
  return towards(from, to, distance(from, to) / 2 - 2);
}

/**
 * @param {ElkPoint} from
 * @param {ElkPoint} to
 * @param {number} length
 */
function towards(from, to, length) {
  const share = Math.min(1, length / (distance(from, to) || 1));
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/**
 * @param {ElkPoint} a
 * @param {ElkPoint} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/**
 * @param {string} text
 * @param {string} font
 */
function widthOf(text, font) {
  if (ruler) ruler.font = font;
  return ruler?.measureText(text).width ?? 0;
}

/** @param {string} text */
function clip(text) {
  const characters = [...text];
  const [start, end] = [characters.slice(0, 11), characters.slice(12 - LONGEST_NAME)].map((part) => part.join(""));
  return characters.length > LONGEST_NAME ? `${start}…${end}` : text;
}

/** @param {string} text */
function clipStart(text) {
  const characters = [...text];
  return characters.length > LONGEST_NAME ? `…${characters.slice(1 - LONGEST_NAME).join("")}` : text;
}
