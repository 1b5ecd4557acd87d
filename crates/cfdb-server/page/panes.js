// Dividers, which resize the pane beside them and fold it away.

import { button, byId } from "./dom.js";

/** In pixels: the least that a pane keeps, the least that it leaves to the others, and one key press. */
const [LEAST, LEFT_OVER, STEP] = [48, 260, 24];

/**
 * @param {string} dividerId
 * @param {string} paneId
 * @param {{name: string, edge: "left" | "right" | "bottom"}} options `edge` is the pane's, where the divider is.
 */
export function divide(dividerId, paneId, { name, edge }) {
  const [divider, pane] = [byId(dividerId), byId(paneId)];
  const isWidth = edge !== "bottom";
  const sign = edge === "left" ? -1 : 1;
  const size = () => (isWidth ? pane.offsetWidth : pane.offsetHeight);

  /** @param {boolean} isFolded */
  const fold = (isFolded) => {
    pane.classList.toggle("folded", isFolded);
    toggle.ariaExpanded = String(!isFolded);
    toggle.title = `${isFolded ? "Show" : "Fold"} the ${name}`;
    toggle.ariaLabel = toggle.title;
  };
  /** @param {number} wanted */
  const resize = (wanted) => {
    const pixels = Math.max(LEAST, Math.min(wanted, (isWidth ? innerWidth : innerHeight) - LEFT_OVER));
    pane.style.setProperty("--size", `${pixels}px`);
    fold(false);
  };
  const toggle = button("fold", () => fold(!pane.classList.contains("folded")));
  fold(false);
  pane.addEventListener("unfold", () => fold(false));

  divider.append(toggle);
  divider.dataset.edge = edge;
  toggle.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -STEP, ArrowUp: -STEP, ArrowRight: STEP, ArrowDown: STEP }[key];
    if (step) resize(size() + sign * step);
  });
  divider.addEventListener("pointerdown", (down) => {
    if (down.target === toggle) return;
    down.preventDefault();
    const before = size();
    divider.setPointerCapture(down.pointerId);
    divider.onpointermove = ({ x, y }) => resize(before + sign * (isWidth ? x - down.x : y - down.y));
  });
  divider.addEventListener("lostpointercapture", () => {
    divider.onpointermove = null;
  });
}

/** @param {string} paneId */
export function unfold(paneId) {
  byId(paneId).dispatchEvent(new Event("unfold"));
}
