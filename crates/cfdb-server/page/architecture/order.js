// What the links among some parts say of them: an order from users to used, cycles, and links that others imply.

/** @import { Link } from "./level.js" */
/** @import { Part } from "./tree.js" */

/** How much more it matters that a link which can make a cycle runs forward. */
const FIRM = 4;

/**
 * An order against which little weight runs, found greedily: parts that use nothing go last, and those that mostly use go first.
 * @param {Part[]} parts
 * @param {Link[]} links
 * @param {Set<Link>} firm
 */
export function ordered(parts, links, firm) {
  const left = new Map(parts.map((part) => [part, { part, out: 0, in: 0, links: /** @type {Link[]} */ ([]) }]));
  /** @param {Link} link @param {number} sign */
  const weigh = (link, sign) => {
    const [from, to, weight] = [left.get(link.from), left.get(link.to), sign * weightOf(link, firm)];
    if (from && to) [from.out, to.in] = [from.out + weight, to.in + weight];
  };
  for (const link of links) {
    weigh(link, 1);
    for (const end of [link.from, link.to]) left.get(end)?.links.push(link);
  }
  /** @type {[Part[], Part[]]} */
  const [first, last] = [[], []];
  while (left.size) {
    const all = [...left.values()];
    const sink = all.findLast((it) => it.out === 0);
    const next = sink ?? all.reduce((a, b) => (b.out / (b.out + b.in) > a.out / (a.out + a.in) ? b : a));
    (sink ? last : first).push(next.part);
    for (const link of next.links) weigh(link, -1);
    left.delete(next.part);
  }
  return sifted([...first, ...last.reverse()], links, firm);
}

/**
 * Moves each part in turn to where the least weight runs against the order.
 * @param {Part[]} order
 * @param {Link[]} links
 * @param {Set<Link>} firm
 */
function sifted(order, links, firm) {
  /** By two parts, the weight that runs backward if the first comes after the second, less that if it comes before. */
  const costs = new Map(order.map((part) => [part, /** @type {Map<Part, number>} */ (new Map())]));
  for (const link of links) {
    const cost = (costs.get(link.from)?.get(link.to) ?? 0) + weightOf(link, firm);
    costs.get(link.from)?.set(link.to, cost);
    costs.get(link.to)?.set(link.from, -cost);
  }
  for (const [part, against] of costs) {
    const now = order.indexOf(part);
    order.splice(now, 1);
    const sums = [0];
    for (const other of order) sums.push((sums.at(-1) ?? 0) + (against.get(other) ?? 0));
    const least = Math.min(...sums);
    order.splice(sums[now] === least ? now : sums.indexOf(least), 0, part);
  }
  return order;
}

/**
 * @param {Link} link
 * @param {Set<Link>} firm
 */
function weightOf(link, firm) {
  return link.count * (firm.has(link) ? FIRM : 1);
}

/**
 * The sets of parts that all reach each other.
 * @param {Part[]} parts
 * @param {Link[]} links
 */
export function cyclesOf(parts, links) {
  const [forward, backward] = [Map.groupBy(links, ({ from }) => from), Map.groupBy(links, ({ to }) => to)];
  /** @type {Part[][]} */
  const cycles = [];
  const placed = new Set();
  for (const part of parts) {
    if (placed.has(part)) continue;
    const [below, above] = [reach(part, forward, "to"), reach(part, backward, "from")];
    const members = parts.filter((it) => below.has(it) && above.has(it));
    for (const member of members) placed.add(member);
    if (members.length > 1) cycles.push(members);
  }
  return cycles;
}

/**
 * Of links that make no cycle, those for which no longer way leads from the same start to the same end.
 * @param {Link[]} links
 */
export function unimplied(links) {
  const forward = Map.groupBy(links, ({ from }) => from);
  const reached = new Map(links.map(({ to }) => [to, new Set()]));
  for (const part of reached.keys()) reached.set(part, reach(part, forward, "to"));
  return links.filter(
    (link) => !forward.get(link.from)?.some(({ to }) => to !== link.to && reached.get(to)?.has(link.to)),
  );
}

/**
 * @param {Part} start It counts as reached.
 * @param {Map<Part, Link[]>} links
 * @param {"from" | "to"} end
 */
function reach(start, links, end) {
  const reached = new Set([start]);
  for (const part of reached) for (const link of links.get(part) ?? []) reached.add(link[end]);
  return reached;
}
