// The only way in which the page builds elements. Strings become text nodes, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * An HTML element. An attribute that is a function listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} className
 * @param {(event: Event) => void} click
 * @param {Child[]} children
 */
export function button(className, click, ...children) {
  return html("button", { type: "button", class: className, click }, ...children);
}

/** @param {string} id */
export function byId(id) {
  return typed(id, HTMLElement);
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Wires a row of buttons to the panels that their `data-tab` names, and returns what selects one.
 * @param {string} id
 * @param {(name: string) => void} [onSelect]
 */
export function tabs(id, onSelect) {
  const buttons = [...byId(id).querySelectorAll("button")];
  /** @param {string} name */
  const select = (name) => {
    for (const tab of buttons) {
      tab.ariaPressed = String(tab.dataset.tab === name);
      byId(tab.dataset.tab ?? "").hidden = tab.dataset.tab !== name;
    }
    onSelect?.(name);
  };
  for (const tab of buttons) tab.addEventListener("click", () => select(tab.dataset.tab ?? ""));
  return select;
}

/**
 * A message in a coloured band.
 * @param {string} kind `error`, `warning`, `info` or a verdict.
 * @param {string} title
 * @param {Child[]} detail
 */
export function note(kind, title, ...detail) {
  const body = detail.some(Boolean) && html("div", {}, ...detail);
  return html("div", { class: `note ${kind}` }, html("b", {}, title), body);
}

/**
 * Adds the first `step` items to a parent, and returns a button that adds the next.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {number} step
 * @param {(item: T) => Node} render
 */
export function fillGradually(parent, items, step, render) {
  let shown = 0;
  const add = () => {
    const next = items.slice(shown, shown + Math.max(step, shown));
    parent.append(...next.map(render));
    shown += next.length;
    more.textContent = `Show more (${digits(items.length - shown)} left)`;
    more.hidden = shown === items.length;
  };
  const more = button("link more", add);
  add();
  return more;
}

/** @param {number} number */
export function digits(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}
