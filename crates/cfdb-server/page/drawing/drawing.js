// A drawing of boxes and arrows, in which one can be chosen. It knows nothing of what they stand for.

import { html, svg } from "../dom.js";
import { Layout } from "./layout.js";
import { arrowShape, boxShape, labelShape } from "./shapes.js";
import { LEGIBLE, Viewport } from "./viewport.js";

/** @import { ElkNode } from "elkjs/lib/elk-api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Area } from "./viewport.js" */
/**
 * @typedef {object} Box
 * @property {string} id
 * @property {string} name
 * @property {string} title
 * @property {string[]} classes
 * @property {string} [detail] A second line.
 * @property {string} [size] Beside the name.
 * @property {{text: string, kind: string}} [badge]
 * @property {Box[]} [children] It is a frame around these.
 * @property {() => void} [click]
 * @property {() => void} [open] It has a button for this.
 */
/**
 * @typedef {object} Arrow
 * @property {string} id
 * @property {string} from
 * @property {string} to
 * @property {number} weight
 * @property {string} title
 * @property {string} label
 * @property {string[]} classes
 * @property {boolean} [isBackward] It is to run against the others.
 * @property {() => void} [click]
 */
/**
 * @typedef {object} Picture
 * @property {Box[]} boxes
 * @property {Arrow[]} arrows
 * @property {Child[]} caption
 * @property {{from: string, to: string}[]} [links] All that a chosen box lights, if the arrows are only some of that.
 */

/** A drawing with at most so many arrows gets room for their labels, if it then fits at this scale. */
const [MOST_LABELS, ROOMY_SCALE] = [40, 0.85];
const MOST_STRETCH = 2.2;

export class Drawing {
  #content = svg("g");
  #svg = svg("svg", { role: "group", "aria-label": "Drawing" }, this.#content);
  #caption = html("p", { class: "caption" });
  #viewport = new Viewport(this.#svg, this.#content);
  #layout = new Layout();
  /** @type {Map<string, {element: Element, area: Area}>} */
  #boxes = new Map();
  /** @type {{arrow: Arrow, element: Element, label: Element}[]} */
  #arrows = [];
  /** @type {{from: string, to: string}[]} */
  #links = [];
  /** @type {string[]} */
  #chosen = [];
  #pane;
  #direction;

  /**
   * @param {HTMLElement} pane
   * @param {"DOWN" | "RIGHT"} direction Of the arrows, unless the other fits the pane much better.
   * @param {() => void} [clickBeside]
   */
  constructor(pane, direction, clickBeside = () => this.choose()) {
    this.#pane = pane;
    this.#direction = direction;
    pane.append(this.#svg, this.#caption, this.#viewport.controls());
    this.#svg.addEventListener("click", ({ target }) => target === this.#svg && clickBeside());
  }

  /** @param {string} [promise] What is on its way. */
  clear(promise = "") {
    this.#layout.stop();
    this.#content.replaceChildren();
    this.#caption.replaceChildren(promise);
    this.#pane.ariaBusy = String(Boolean(promise));
    [this.#boxes, this.#arrows, this.#links] = [new Map(), [], []];
  }

  /**
   * @param {Picture} picture
   * @param {string} [anchor] The box to keep in view.
   */
  async show({ boxes, arrows, caption, links = arrows }, anchor) {
    this.#pane.ariaBusy = "true";
    const { placed, style } = (await this.#place(boxes, arrows)) ?? {};
    if (!placed) return;
    this.clear();
    this.#links = links;
    this.#addBoxes(boxes, placed);
    const heaviest = arrows.reduce((most, { weight }) => Math.max(most, weight), 1);
    for (const [index, arrow] of arrows.entries()) {
      const { sections = [], labels: [label] = [] } = placed.edges?.[index] ?? {};
      const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
        startPoint,
        ...bendPoints,
        endPoint,
      ]);
      if (arrow.isBackward) points.reverse();
      const element = arrowShape(arrow, points, heaviest);
      this.#arrows.push({ arrow, element, label: labelShape(arrow, points, label && areaOf(label)) });
    }
    const shapes = [...this.#boxes.values()].map(({ element }) => element);
    const { frames = [], nodes = [] } = Object.groupBy(shapes, (it) => (it.matches(".frame") ? "frames" : "nodes"));
    this.#content.append(
      ...frames,
      ...this.#arrows.map(({ element }) => element),
      ...nodes,
      ...this.#arrows.map(({ label }) => label),
    );
    this.#content.classList.toggle("crowded", !style?.isRoomy);
    const overflow = this.#viewport.scaleFor(placed) < LEGIBLE && "Drag to see the rest. ";
    this.#caption.replaceChildren(html("span", {}, overflow, ...caption));
    this.#viewport.open(areaOf(placed), (this.#boxes.get(anchor ?? "") ?? this.#boxes.get(this.#busiest()))?.area);
    this.choose();
  }

  /**
   * Lights a box with its neighbours, or two boxes with the arrow from the first to the second.
   * @param {string[]} ids
   */
  choose(...ids) {
    this.#chosen = ids.filter((id) => this.#boxes.has(id));
    this.#light(this.#chosen);
    const area = this.#chosen.length === 1 && this.#boxes.get(ids[0] ?? "")?.area;
    if (area) this.#viewport.reveal(area);
  }

  /** @param {string[]} ids */
  #light(ids) {
    const [first, second] = ids;
    /** @param {{from: string, to: string}} link */
    const isLit = ({ from, to }) => (second ? from === first && to === second : from === first || to === first);
    const near = new Set([...ids, ...this.#links.filter(isLit).flatMap(({ from, to }) => [from, to])]);
    this.#content.classList.toggle("focused", ids.length > 0);
    for (const { arrow, element, label } of this.#arrows) {
      for (const shape of [element, label]) shape.classList.toggle("near", isLit(arrow));
    }
    for (const [id, { element }] of this.#boxes) {
      element.classList.toggle("near", near.has(id));
      element.classList.toggle("chosen", this.#chosen.includes(id));
    }
  }

  /**
   * The first layout that fits the pane legibly, or else the one that comes nearest.
   * @param {Box[]} boxes
   * @param {Arrow[]} arrows
   */
  async #place(boxes, arrows) {
    /** @type {("DOWN" | "RIGHT")[]} */
    const directions = this.#direction === "DOWN" ? ["DOWN", "RIGHT"] : ["RIGHT", "DOWN"];
    const roominess = arrows.length <= MOST_LABELS ? [true, false] : [false];
    const styles = roominess.flatMap((isRoomy) => directions.map((direction) => ({ direction, isRoomy })));
    let best;
    for (const style of styles) {
      const placed = await this.#layout.run(boxes, arrows, style);
      if (!placed) return undefined;
      const scale = this.#viewport.scaleFor(placed);
      if (style.isRoomy && scale >= ROOMY_SCALE) return { placed, style };
      if (!style.isRoomy && (!best || scale > best.scale)) best = { placed, style, scale };
      if (best && best.scale >= LEGIBLE) break;
    }
    if (!best) return undefined;

    // Room that is left goes to the gaps, in which edges run side by side.
    const { placed, style, scale } = best;
    const [wide = 1, high = 1] = [{ width: placed.width }, { height: placed.height }].map((size) => {
      return Math.max(1, Math.min(MOST_STRETCH, this.#viewport.scaleFor(size) / Math.max(LEGIBLE, Math.min(scale, 1))));
    });
    if (Math.max(wide, high) < 1.2) return best;
    const stretch = style.direction === "DOWN" ? { along: high, across: wide } : { along: wide, across: high };
    const stretched = await this.#layout.run(boxes, arrows, { ...style, stretch });
    return stretched && this.#viewport.scaleFor(stretched) < Math.min(scale, LEGIBLE)
      ? best
      : { style, placed: stretched };
  }

  /**
   * @param {Box[]} boxes
   * @param {ElkNode} parent
   */
  #addBoxes(boxes, parent) {
    const places = new Map(parent.children?.map((child) => [child.id, child]));
    for (const box of boxes) {
      const placed = places.get(box.id) ?? parent;
      const element = boxShape(box, areaOf(placed));
      this.#boxes.set(box.id, { element, area: areaOf(placed) });
      if (box.children) this.#addBoxes(box.children, placed);
      else element.addEventListener("pointerenter", () => this.#chosen.length || this.#light([box.id]));
      element.addEventListener("pointerleave", () => this.#light(this.#chosen));
    }
  }

  /** The box with the most arrows. */
  #busiest() {
    const ends = Map.groupBy(
      this.#arrows.flatMap(({ arrow }) => [arrow.from, arrow.to]),
      (id) => id,
    );
    return [...ends].sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? "";
  }
}

/** @param {Partial<Area>} shape */
function areaOf({ x = 0, y = 0, width = 1, height = 1 }) {
  return { x, y, width, height };
}
