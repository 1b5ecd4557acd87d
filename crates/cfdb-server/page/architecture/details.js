// The sidebar of the architecture view: about the level, the chosen part, or the places behind the chosen edge.

import { button, count, digits, fillGradually, html } from "../dom.js";
import { openSource, placeLink, placeText } from "../source.js";
import { classesOf } from "./diagram.js";
import { canOpen, lineage } from "./tree.js";

/** @import { Finding } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Site } from "./facts.js" */
/** @import { Level, Link } from "./level.js" */
/** @import { Part } from "./tree.js" */
/** @import { Actions } from "./view.js" */

const LEGEND = {
  plain: "uses; thicker for more places",
  weak: "only types, lazily or indirectly",
  cycle: "closes a cycle",
  finding: "holds a rule's finding",
};

/**
 * @param {Level} level
 * @param {Actions} actions
 * @returns {Child[]}
 */
export function aboutLevel({ part, children, links, cycles, findings }, actions) {
  const bySize = children.toSorted((a, b) => b.size - a.size);
  const closing = links.filter(({ closesCycle }) => closesCycle);
  const legend = Object.entries(LEGEND).map(([kind, text]) => html("li", { class: kind }, text));
  return [
    ...heading(part),
    html(
      "p",
      { class: "muted" },
      "Click a part for its links, and again to open it. Click an edge for the places behind it.",
    ),
    html("ul", { class: "legend" }, ...legend),
    ...section(`${count(cycles.length, "cycle")}, closed by`, closing.toReversed(), (link) =>
      row(`${link.from.name} → ${link.to.name}`, link.count, 0, () => actions.choose(link.from, link.to), "cycle"),
    ),
    ...findingList(findings.get(part)),
    ...section(
      "Parts, by their items",
      bySize,
      (child) => row(child.name, child.size, bySize[0]?.size ?? 1, () => actions.press(child)),
      40,
    ),
    html("p", { class: "muted" }, "Only calls, references and imports that cfdb could bind are counted."),
  ];
}

/**
 * @param {Part} part
 * @param {Level} level
 * @param {Actions} actions
 * @returns {Child[]}
 */
export function aboutPart(part, level, actions) {
  const own = level.links.filter(({ from, to }) => from === part || to === part);
  /** @param {string} title @param {"from" | "to"} other */
  const list = (title, other) =>
    section(
      title,
      own.filter((link) => link[other] !== part),
      (link) => {
        const isOutside = link[other].parent !== level.part;
        const name = isOutside
          ? lineage(link[other])
              .slice(1)
              .map((it) => it.name)
              .join(" › ")
          : link[other].name;
        const classes = [...classesOf(link), isOutside ? "outside" : ""].join(" ");
        return row(name, link.count, own[0]?.count ?? 1, () => actions.choose(link.from, link.to), classes);
      },
      14,
    );
  const cycle = level.cycles.find((members) => members.includes(part))?.filter((it) => it !== part);
  return [
    button("link back", () => actions.choose(), `‹ ${level.part.name}`),
    ...heading(part),
    canOpen(part) &&
      html(
        "p",
        {},
        button("", () => actions.open(part), "Open"),
      ),
    cycle && html("p", { class: "cycle" }, `In a cycle with ${cycle.map(({ name }) => name).join(", ")}.`),
    ...findingList(level.findings.get(part)),
    ...list("Uses", "to"),
    ...list("Is used by", "from"),
    !own.length && html("p", { class: "muted" }, "No bound use leads to it or from it."),
  ];
}

/**
 * @param {Link} link
 * @param {Site[] | string} places Or what to say in their place.
 * @param {Actions} actions
 * @returns {Child[]}
 */
export function aboutLink(link, places, actions) {
  const name = (/** @type {Part} */ part) => button("link", () => actions.choose(part), part.name);
  const remark = link.closesCycle ? " It closes a cycle." : link.isWeak ? " Only types, lazily or indirectly." : "";
  const head = [
    button("link back", () => actions.choose(link.from), `‹ ${link.from.name}`),
    html("h3", {}, name(link.from), " → ", name(link.to)),
    html("p", { class: link.closesCycle ? "cycle" : "muted" }, `${count(link.count, "place")}.${remark}`),
  ];
  if (typeof places === "string") return [...head, html("p", { class: "muted" }, places)];

  const flagged = new Set(link.flagged.map(placeText));
  const isFlagged = (/** @type {Site} */ site) => flagged.has(placeText(site));
  const targets = [
    ...Map.groupBy(
      places.toSorted((a, b) => +isFlagged(b) - +isFlagged(a)),
      ({ target }) => target,
    ),
  ];
  targets.sort(([, a], [, b]) => +b.some(isFlagged) - +a.some(isFlagged) || b.length - a.length);
  const groups = html("div");
  const more = fillGradually(groups, targets, 30, ([target, sites]) => {
    const list = html("div");
    const rest = fillGradually(list, sites, 4, (site) => {
      const user = site.kind === "import" ? "import" : site.user.split(/::|[.:]/).at(-1);
      const where = placeText({ ...site, file: site.file.split("/").slice(-2).join("/") });
      const item = button(
        isFlagged(site) ? "row site finding" : "row site",
        () => openSource(site),
        html("span", {}, where),
        html("small", {}, user),
      );
      item.title = `${site.user} at ${placeText(site)}`;
      return item;
    });
    return html(
      "section",
      {},
      html("h4", {}, html("span", {}, target), html("small", {}, digits(sites.length))),
      list,
      rest,
    );
  });
  return [...head, groups, more];
}

/** @param {Part} part */
function heading({ name, title, kind, size, place, items }) {
  const facts = [kind, !items && count(size, "item")].filter(Boolean).join(", ");
  const source = place?.file && html("div", {}, placeLink({ ...place, col: 0 }));
  return [html("h3", {}, name), html("p", { class: "muted" }, title !== name && html("div", {}, title), facts, source)];
}

/** By rule, violations first. @param {Finding[]} findings */
function findingList(findings = []) {
  const sorted = findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return section(count(findings.length, "finding"), [...Map.groupBy(sorted, ({ code }) => code)], ([rule, own]) => {
    const list = html("div");
    const more = fillGradually(list, own, 10, ({ message, place }) =>
      button("entry", () => place && openSource(place), html("small", {}, message)),
    );
    const summary = html("summary", { class: own[0]?.severity }, rule, html("small", {}, digits(own.length)));
    return html("details", {}, summary, list, more);
  });
}

/**
 * Nothing, if there are no items.
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => Node} render
 */
function section(title, items, render, step = 6) {
  const list = html("div");
  return items.length ? [html("h2", {}, title), list, fillGradually(list, items, step, render)] : [];
}

/**
 * A name and a number, on a bar that shows the number's share of `most`, unless that is 0.
 * @param {string} name
 * @param {number} number
 * @param {number} most
 * @param {() => void} click
 */
function row(name, number, most, click, classes = "") {
  const item = button(`row ${classes}`, click, html("span", {}, name), html("small", {}, digits(number)));
  item.style.setProperty("--share", `${most && (100 * number) / most}%`);
  item.title = name;
  return item;
}
