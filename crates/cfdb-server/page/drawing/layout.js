// Places boxes in layers and routes edges round them, with ELK in a worker.

import { Elk } from "../libraries.js";
import { labelSize, sizeOf } from "./shapes.js";

/** @import { Arrow, Box } from "./drawing.js" */
/** @import { ElkNode, ELK } from "elkjs/lib/elk-api.js" */
/** @import { TrustedTypePolicyFactory } from "trusted-types/lib/index.js" */

/**
 * @typedef {object} Style
 * @property {"DOWN" | "RIGHT"} direction
 * @property {boolean} isRoomy
 * @property {{along: number, across: number}} [stretch] Widens the gaps between the layers, and those within them.
 */

/** In pixels, in a tight layout and in a roomy one. */
const SPACING = {
  "elk.spacing.nodeNode": [14, 28],
  "elk.spacing.edgeNode": [8, 16],
  "elk.spacing.edgeEdge": [6, 12],
  "elk.spacing.componentComponent": [16, 28],
  "elk.layered.spacing.nodeNodeBetweenLayers": [20, 16],
  "elk.layered.spacing.edgeNodeBetweenLayers": [10, 14],
  "elk.layered.spacing.edgeEdgeBetweenLayers": [4, 9],
};

/** The placement that gives the shortest edges is too slow for more than these. */
const MOST_BALANCED = 150;

const WORKER = "layout-worker.js";
const { trustedTypes } = /** @type {{trustedTypes?: TrustedTypePolicyFactory}} */ (globalThis);
const policy = trustedTypes?.createPolicy("layout", { createScriptURL: (url) => (url === WORKER ? url : "") });

export class Layout {
  /** @type {ELK | undefined} */
  #elk;
  /** Settles the layout in hand, if there is one. @type {((nothing: undefined) => void) | undefined} */
  #abandon;

  /**
   * All coordinates that it gives are relative to the whole, and edges keep their order. Only a roomy layout places
   * labels.
   * @param {Box[]} boxes
   * @param {Arrow[]} arrows
   * @param {Style} style
   * @returns {Promise<ElkNode | undefined>} Nothing if it was stopped.
   */
  async run(boxes, arrows, style) {
    this.stop();
    const address = /** @type {string} */ (policy?.createScriptURL(WORKER) ?? WORKER);
    this.#elk ??= new Elk({ algorithms: ["layered"], workerFactory: () => new Worker(address) });
    /** @type {PromiseWithResolvers<undefined>} */
    const { promise, resolve } = Promise.withResolvers();
    this.#abandon = resolve;
    const placed = await Promise.race([promise, this.#elk.layout(graphOf(boxes, arrows, style))]);
    if (this.#abandon === resolve) this.#abandon = undefined;
    return placed;
  }

  /** A large layout can take long, and only the end of its worker ends it. */
  stop() {
    if (!this.#abandon) return;
    this.#abandon(undefined);
    this.#elk?.terminateWorker();
    [this.#elk, this.#abandon] = [undefined, undefined];
  }
}

/**
 * @param {Box[]} boxes
 * @param {Arrow[]} arrows
 * @param {Style} style
 * @returns {ElkNode}
 */
function graphOf(boxes, arrows, { direction, isRoomy, stretch = { along: 1, across: 1 } }) {
  const gaps = Object.entries(SPACING).map(([name, [tight = 0, roomy = 0]]) => {
    return [name, String((isRoomy ? roomy : tight) * (name.endsWith("Layers") ? stretch.along : stretch.across))];
  });
  const spacing = Object.fromEntries(gaps);
  /** @param {Box} box @returns {ElkNode} */
  const node = (box) => {
    const { width, height } = sizeOf(box);
    if (!box.children) return { id: box.id, width, height };
    const layoutOptions = {
      ...spacing,
      "elk.padding": "[top=32,left=10,bottom=10,right=10]",
      "elk.nodeSize.constraints": "MINIMUM_SIZE",
      // ELK turns a frame's least size round with the layout.
      "elk.nodeSize.minimum": direction === "DOWN" ? `(${height},${width})` : `(${width},${height})`,
    };
    return { id: box.id, children: box.children.map(node), layoutOptions };
  };
  const edges = arrows.map(({ from, to, label, isBackward }, index) => ({
    id: `edge ${index}`,
    sources: [isBackward ? to : from],
    targets: [isBackward ? from : to],
    labels:
      isRoomy && label
        ? [{ text: label, ...labelSize(label), layoutOptions: { "elk.edgeLabels.inline": "true" } }]
        : [],
  }));
  const layoutOptions = {
    ...spacing,
    "elk.algorithm": "layered",
    "elk.direction": direction,
    "elk.edgeRouting": "ORTHOGONAL",
    "elk.hierarchyHandling": boxes.some(({ children }) => children) ? "INCLUDE_CHILDREN" : "SEPARATE_CHILDREN",
    "elk.layered.nodePlacement.strategy": arrows.length <= MOST_BALANCED ? "NETWORK_SIMPLEX" : "BRANDES_KOEPF",
    "elk.json.edgeCoords": "ROOT",
    "elk.json.shapeCoords": "ROOT",
    "elk.padding": "[top=0,left=0,bottom=0,right=0]",
  };
  return { id: "whole drawing", children: boxes.map(node), edges, layoutOptions };
}
