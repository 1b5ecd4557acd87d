// Moves and zooms a drawing within its pane.

import { button, html } from "../dom.js";
import { select, zoom, zoomIdentity } from "../libraries.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Area */

/** At the first scale, names are 10 pixels high. A drawing opens at no less, even if it then does not fit. */
export const [LEGIBLE, LARGEST] = [10 / 13, 1.25];
/** In pixels. */
const [MARGIN, CAPTION] = [12, 30];

export class Viewport {
  /** @type {import("d3-zoom").ZoomBehavior<SVGSVGElement, unknown>} */
  #zoom = zoom();
  #transform = zoomIdentity;
  /** @type {Area} */
  #whole = { x: 0, y: 0, width: 1, height: 1 };
  /** Frames the drawing again for a new size of the pane, until the user has moved it. @type {(() => void) | undefined} */
  #reframe;
  #svg;

  /**
   * @param {SVGSVGElement} svg
   * @param {SVGGElement} content
   */
  constructor(svg, content) {
    this.#svg = svg;
    this.#zoom.scaleExtent([0.05, 4]).clickDistance(4);
    this.#zoom.on("zoom", ({ transform, sourceEvent }) => {
      this.#transform = transform;
      content.setAttribute("transform", transform.toString());
      if (sourceEvent) this.#reframe = undefined;
    });
    select(svg).call(this.#zoom).on("dblclick.zoom", null);
    new ResizeObserver(() => svg.clientWidth && this.#reframe?.()).observe(svg);
  }

  controls() {
    /** @param {number} factor */
    const zoomBy = (factor) => () => {
      this.#reframe = undefined;
      this.#zoom.scaleBy(select(this.#svg), factor);
    };
    const [out, closer] = [button("", zoomBy(1 / 1.3), "−"), button("", zoomBy(1.3), "+")];
    [out.ariaLabel, closer.ariaLabel] = ["Zoom out", "Zoom in"];
    return html(
      "div",
      { class: "zoom" },
      out,
      closer,
      button("", () => this.#frame(0), "Fit"),
    );
  }

  /**
   * The scale at which something just fits the pane.
   * @param {{width?: number, height?: number}} size
   */
  scaleFor({ width = 1, height = 1 }) {
    const room = this.#room();
    return Math.min(room.width / width, room.height / height);
  }

  /**
   * Shows a new drawing whole if that is legible, and otherwise the part around `heart`.
   * @param {Area} whole
   * @param {Area} [heart]
   */
  open(whole, heart) {
    this.#whole = whole;
    this.#frame(LEGIBLE, heart);
  }

  /** @param {Area} area Moved into view, if it is not. */
  reveal(area) {
    const [room, { k }] = [this.#room(), this.#transform];
    const [left, top] = this.#transform.apply([area.x, area.y]);
    const isSeen =
      left >= 0 &&
      top >= 0 &&
      left + k * area.width <= room.width + 2 * MARGIN &&
      top + k * area.height <= room.height + MARGIN;
    if (!isSeen || k < LEGIBLE) this.#frame(Math.max(k, LEGIBLE), area);
    else if (this.#reframe) this.#reframe = () => this.#frame(LEGIBLE, area);
  }

  /**
   * @param {number} least The smallest scale.
   * @param {Area} heart
   */
  #frame(least, heart = this.#whole) {
    const [room, whole] = [this.#room(), this.#whole];
    const scale = Math.max(least, Math.min(LARGEST, this.scaleFor(whole)));
    /** @param {"x" | "y"} start @param {"width" | "height"} length */
    const offset = (start, length) => {
      const spare = room[length] - scale * whole[length];
      const centred = room[length] / 2 - scale * (heart[start] + heart[length] / 2);
      return MARGIN + (spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, centred)));
    };
    const transform = zoomIdentity.translate(offset("x", "width"), offset("y", "height")).scale(scale);
    this.#zoom.transform(select(this.#svg), transform);
    this.#reframe = () => this.#frame(least, heart);
  }

  #room() {
    // A pane that is out of view will have most of the window.
    const [clientWidth, clientHeight] = [
      this.#svg.clientWidth || innerWidth * 0.75,
      this.#svg.clientHeight || innerHeight * 0.75,
    ];
    return { width: Math.max(1, clientWidth - 2 * MARGIN), height: Math.max(1, clientHeight - MARGIN - CAPTION) };
  }
}
