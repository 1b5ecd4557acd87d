// A level as a table of all its links: each row uses the columns in which it has a number.

import { button, count, digits, html } from "../dom.js";
import { badgeOf, classesOf } from "./diagram.js";
import { linkKey } from "./level.js";

/** @import { Level } from "./level.js" */
/** @import { Actions } from "./view.js" */

/** Its cells are the square of this. */
const MOST_PARTS = 150;

/**
 * @param {Level} level
 * @param {boolean} withOutside
 * @param {Actions} actions
 */
export function matrixOf(level, withOutside, actions) {
  const links = level.links.filter(({ isInside }) => isInside || withOutside);
  const linked = [...new Set(links.flatMap(({ from, to }) => [from, to]))];
  const all = [...level.children, ...linked.filter(({ parent }) => parent !== level.part)];
  const kept = new Set([...new Set([...linked, ...all])].slice(0, MOST_PARTS));
  const parts = all.filter((part) => kept.has(part));
  const byEnds = new Map(links.map((link) => [linkKey(link), link]));
  const heaviest = Math.log(2 + (links[0]?.count ?? 0));

  const headings = parts.map((part) => html("th", { scope: "col", title: part.title }, html("span", {}, part.name)));
  const rows = parts.map((from) => {
    const cells = parts.map((to) => {
      const link = byEnds.get(linkKey({ from, to }));
      if (!link) return html("td", { class: from === to && "self" });
      const text = link.count < 1000 ? String(link.count) : `${Math.round(link.count / 1000)}k`;
      const cell = button(classesOf(link).join(" "), () => actions.choose(from, to), text);
      cell.title = `${from.name} uses ${to.name} at ${count(link.count, "place")}`;
      cell.style.setProperty("--heat", `${Math.round(6 + (44 * Math.log(link.count)) / heaviest)}%`);
      return html("td", {}, cell);
    });
    const badge = badgeOf(level, from);
    const name = button(from.parent === level.part ? "link" : "link muted", () => actions.press(from), from.name);
    const heading = html(
      "th",
      { scope: "row", title: from.title },
      badge && html("b", { class: `count ${badge.kind}` }, badge.text),
      name,
    );
    return html("tr", {}, heading, ...cells);
  });
  const cut =
    parts.length < all.length ? ` Only the ${parts.length} most linked of ${digits(all.length)} parts are shown.` : "";
  const corner = html("td", { class: "muted" }, `A row uses its columns.${cut}`);
  return html("table", {}, html("thead", {}, html("tr", {}, corner, ...headings)), html("tbody", {}, ...rows));
}
