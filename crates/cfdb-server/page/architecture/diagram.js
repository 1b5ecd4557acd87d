// A level as boxes and arrows. Where all of it would be a tangle, it shows the main ones and says so.

import { button, count, digits } from "../dom.js";
import { linkKey } from "./level.js";
import { unimplied } from "./order.js";
import { canOpen } from "./tree.js";

/** @import { Picture } from "../drawing/drawing.js" */
/** @import { Level, Link } from "./level.js" */
/** @import { Part } from "./tree.js" */
/** @import { Actions, Choice } from "./view.js" */

const [MOST_BOXES, MOST_OUTSIDE, MOST_ARROWS] = [36, 12, 28];
/** A part is a stray if it has no links, and less than this share of the items. A few are drawn. */
const [STRAY, MOST_STRAYS] = [0.03, 4];
/** Beyond those that nothing implies, this many of the heaviest links are drawn, and of those that close cycles. */
const [HEAVIEST, CLOSING] = [6, 6];

/**
 * @param {Level} level
 * @param {{withOutside: boolean, isWhole: boolean, choice: Choice}} options
 * @param {Actions} actions
 * @returns {Picture}
 */
export function diagramOf(level, { withOutside, isWhole, choice }, actions) {
  const links = level.links.filter(({ isInside }) => isInside || withOutside);
  const outside = [...new Set(links.flatMap(({ from, to }) => [from, to]))].filter(
    ({ parent }) => parent !== level.part,
  );
  const parts = new Set(
    isWhole ? [...level.children, ...outside] : [...mainParts(level, choice), ...outside.slice(0, MOST_OUTSIDE)],
  );
  const among = links.filter(({ from, to }) => parts.has(from) && parts.has(to));
  const drawn = isWhole ? among : mainLinks(among);
  const inCycles = new Set(level.cycles.flat());

  const boxes = [...parts].map((part) => {
    const { length: findings } = level.findings.get(part) ?? [];
    const notes = [
      part.kind,
      !part.items && count(part.size, "item"),
      inCycles.has(part) && "in a cycle",
      findings && count(findings, "finding"),
    ];
    return {
      id: part.key,
      name: inCycles.has(part) ? `↻ ${part.name}` : part.name,
      title: `${part.title}: ${notes.filter(Boolean).join(", ")}`,
      classes: [part.parent !== level.part ? "outside" : inCycles.has(part) ? "cycle" : ""],
      badge: badgeOf(level, part),
      click: () => actions.press(part),
      open: canOpen(part) ? () => actions.open(part) : undefined,
    };
  });
  const arrows = drawn.map((link) => ({
    id: linkKey(link),
    from: link.from.key,
    to: link.to.key,
    weight: link.count,
    label: digits(link.count),
    title: `${link.from.name} uses ${link.to.name} at ${count(link.count, "place")}`,
    classes: classesOf(link),
    isBackward: link.isBackward,
    click: () => actions.choose(link.from, link.to),
  }));

  const total = level.children.length + outside.length;
  const isCut = parts.size < total || drawn.length < links.length;
  const share = (/** @type {number} */ some, /** @type {number} */ all) => (some < all ? `${some} of ` : "");
  const tally = `${share(parts.size, total)}${count(total, "part")}, ${share(drawn.length, links.length)}${count(links.length, "edge")}`;
  const caption = [
    isCut ? `${tally}: the main ones. A part lights all its neighbours. ` : `${tally}. `,
    (isCut || isWhole) && button("link", actions.toggleWhole, isCut ? "Draw all" : "Draw the main ones"),
  ];
  return { boxes, arrows, caption, links: among.map(({ from, to }) => ({ from: from.key, to: to.key })) };
}

/**
 * The number of a part's violations or, without any, of its warnings.
 * @param {Level} level
 * @param {Part} part
 */
export function badgeOf({ findings }, part) {
  const { error, warning } = Object.groupBy(findings.get(part) ?? [], ({ severity }) => severity);
  const worst = error ?? warning;
  return worst && { text: digits(worst.length), kind: error ? "error" : "warning" };
}

/** @param {Link} link */
export function classesOf({ isWeak, closesCycle, flagged }) {
  return Object.entries({ weak: isWeak, cycle: closesCycle, finding: flagged.length > 0 }).flatMap(([name, holds]) =>
    holds ? [name] : [],
  );
}

/**
 * Those that are chosen, those with findings, and then the most used and using, in the level's order.
 * @param {Level} level
 * @param {Choice} choice
 */
function mainParts({ part: whole, children, links, findings }, choice) {
  const traffic = new Map(children.map((part) => [part, 0]));
  for (const { from, to, count } of links)
    for (const end of [from, to]) traffic.set(end, (traffic.get(end) ?? 0) + count);
  const byTraffic = children.toSorted((a, b) => (traffic.get(b) ?? 0) - (traffic.get(a) ?? 0) || b.size - a.size);
  // Scripts and settings that nothing uses would take the room of the code.
  const strays = children.filter((part) => !traffic.get(part) && part.size < STRAY * whole.size);
  const worthy =
    strays.length > MOST_STRAYS && links.length ? byTraffic.filter((it) => !strays.includes(it)) : byTraffic;
  const flagged = byTraffic.filter((part) => findings.has(part)).slice(0, MOST_BOXES / 2);
  const kept = new Set([...new Set([...flagged, ...worthy])].slice(0, MOST_BOXES));
  return children.filter((part) => kept.has(part) || choice.includes(part));
}

/** @param {Link[]} links Heaviest first. */
function mainLinks(links) {
  if (links.length <= MOST_ARROWS) return links;
  const { inside = [], outside = [] } = Object.groupBy(links, ({ isInside }) => (isInside ? "inside" : "outside"));
  const kept = new Set([
    ...unimplied(inside.filter(({ isBackward }) => !isBackward)),
    ...inside.slice(0, HEAVIEST),
    ...inside.filter(({ closesCycle }) => closesCycle).slice(0, CLOSING),
    ...links.filter(({ flagged }) => flagged.length).slice(0, MOST_ARROWS),
    ...outside.slice(0, MOST_OUTSIDE),
  ]);
  // No box stands alone if it has a link.
  const linked = new Set([...kept].flatMap(({ from, to }) => [from, to]));
  for (const link of links) {
    if (linked.has(link.from) && linked.has(link.to)) continue;
    kept.add(link);
    linked.add(link.from).add(link.to);
  }
  return links.filter((link) => kept.has(link));
}
