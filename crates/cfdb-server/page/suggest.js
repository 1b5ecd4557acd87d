// A list of suggestions under a text field.

import { html } from "./dom.js";

/** @typedef {{text: string, detail?: string, pick: () => void}} Suggestion */

const list = html("div", { id: "suggestions", role: "listbox", hidden: true });
document.body.append(list);

/**
 * Arrow keys move through the list. Tab takes the chosen or the first, and Enter the chosen.
 * @param {HTMLInputElement} field
 * @param {(text: string) => Suggestion[] | Promise<Suggestion[]>} find
 */
export function suggest(field, find) {
  /** @type {Suggestion[]} */
  let offers = [];
  let [chosen, asked] = [-1, 0];

  /** @param {Suggestion[]} found */
  const show = (found, at = -1) => {
    [offers, chosen] = [found, at];
    list.replaceChildren(...offers.map(option));
    list.hidden = !offers.length;
    field.ariaExpanded = String(!list.hidden);
    const { left, bottom } = field.getBoundingClientRect();
    list.style.translate = `${Math.max(0, Math.min(left, innerWidth - list.offsetWidth - 8))}px ${bottom + 2}px`;
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
  };
  const close = () => {
    asked++;
    show([]);
  };
  /** @param {Suggestion} offer @param {number} index */
  const option = (offer, index) => {
    const attributes = { role: "option", "aria-selected": String(index === chosen), mousedown: take(offer) };
    return html("div", attributes, offer.text, offer.detail && html("small", {}, offer.detail));
  };
  /** @param {Suggestion} offer */
  const take = (offer) => (/** @type {Event} */ event) => {
    event.preventDefault();
    close();
    offer.pick();
  };

  Object.assign(field, { role: "combobox", autocomplete: "off", ariaExpanded: "false" });
  field.addEventListener("blur", close);
  field.addEventListener("input", async () => {
    close();
    const turn = asked;
    const found = field.value.trim() ? await find(field.value) : [];
    if (turn === asked) show(found, field.type === "search" ? 0 : -1);
  });
  field.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: offers.length - (chosen < 0 ? 0 : 1) }[event.key];
    const offer = offers[event.key === "Tab" && !event.shiftKey ? Math.max(chosen, 0) : chosen];
    if (offer && ["Tab", "Enter"].includes(event.key)) return take(offer)(event);
    if (offers.length && (step !== undefined || event.key === "Escape")) event.preventDefault();
    if (offers.length && step !== undefined) show(offers, (chosen + step) % offers.length);
    if (["Enter", "Escape"].includes(event.key)) close();
  });
}

/**
 * The first of the things whose names hold a text, in any case: those that end with it, and the shortest, first.
 * @template T
 * @param {Iterable<T>} things
 * @param {(thing: T) => string} nameOf
 * @param {string} text
 */
export function bestMatches(things, nameOf, text) {
  const sought = text.trim().toLowerCase();
  const named = [...things].map((thing) => ({ thing, name: nameOf(thing).toLowerCase() }));
  const after = (/** @type {string} */ name) => name.length - name.lastIndexOf(sought);
  return named
    .filter(({ name }) => name.includes(sought))
    .sort((a, b) => after(a.name) - after(b.name) || a.name.length - b.name.length)
    .slice(0, 20)
    .map(({ thing }) => thing);
}
