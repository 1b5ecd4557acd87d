// One level of the architecture: the children of a part, and the uses among them and with the rest.

import { cyclesOf, ordered } from "./order.js";
import { lineage, moduleOf } from "./tree.js";

/** @import { Finding } from "../api.js" */
/** @import { Site, Use } from "./facts.js" */
/** @import { Part, Tree } from "./tree.js" */
/**
 * @typedef {object} Link All the uses of one part by another.
 * @property {Part} from
 * @property {Part} to
 * @property {number} count
 * @property {boolean} isWeak All of them are.
 * @property {boolean} isInside Both ends are children of the level's part.
 * @property {boolean} isBackward It runs against the level's order.
 * @property {boolean} closesCycle
 * @property {Site[]} flagged Its places at which a rule has a finding.
 */
/**
 * @typedef {object} Level
 * @property {Part} part
 * @property {Part[]} children Users first.
 * @property {Link[]} links Heaviest first.
 * @property {Part[][]} cycles
 * @property {Map<Part, Finding[]>} findings Those in each part of the tree.
 */

/**
 * @param {Tree} tree
 * @param {Part} part
 * @param {Use[]} uses
 * @param {{findings: Finding[], flagged: Site[]}} marks
 * @returns {Level}
 */
export function levelOf(tree, part, uses, marks) {
  const around = new Set(lineage(part));
  /** A child of the part, or else the widest part that holds this one and not the level. @param {Part} [inner] */
  const standIn = (inner) => inner && lineage(inner).find((it) => !around.has(it));
  /** @type {Map<string, Part | undefined>} */
  const known = new Map();
  /** @param {string} id */
  const partOf = (id) => known.get(id) ?? known.set(id, standIn(tree.leaves.get(id))).get(id);

  /** @type {Map<string, Link>} */
  const byEnds = new Map();
  for (const use of uses) {
    const [from, to] = [partOf(use.from), partOf(use.to)];
    if (!from || !to || from === to || (from.parent !== part && to.parent !== part)) continue;
    const isInside = from.parent === to.parent;
    const key = linkKey({ from, to });
    const link = byEnds.get(key) ?? {
      from,
      to,
      count: 0,
      isWeak: true,
      isInside,
      isBackward: false,
      closesCycle: false,
      flagged: [],
    };
    byEnds.set(key, Object.assign(link, { count: link.count + use.count, isWeak: link.isWeak && use.isWeak }));
  }
  const module = moduleOf(part)?.module;
  for (const site of marks.flagged) {
    const from = partOf(site.from === module ? site.from_item : site.from);
    const to = partOf(site.to === module ? site.to_item : site.to);
    if (from && to) byEnds.get(linkKey({ from, to }))?.flagged.push(site);
  }

  const links = [...byEnds.values()].sort((a, b) => b.count - a.count);
  const inside = links.filter(({ isInside }) => isInside);
  // As for the rule `no-module-cycles`, a module and those inside it may use each other. So may one module's items.
  const firm = module ? [] : inside.filter(({ from, to, isWeak }) => !isWeak && !from.isOwn && !to.isOwn);
  const children = ordered(part.children, inside, new Set(firm));
  const cycles = cyclesOf(children, firm);
  const rank = new Map(children.map((child, index) => [child, index]));
  for (const link of inside) link.isBackward = (rank.get(link.from) ?? 0) > (rank.get(link.to) ?? 0);
  for (const link of firm) {
    link.closesCycle = link.isBackward && cycles.some((cycle) => cycle.includes(link.from) && cycle.includes(link.to));
  }

  /** @type {Map<Part, Finding[]>} */
  const findings = new Map();
  for (const finding of marks.findings) {
    const holder = finding.place && tree.partAt(finding.place);
    const holders = holder ? lineage(holder) : [tree.root];
    for (const it of holders) (findings.get(it) ?? findings.set(it, []).get(it))?.push(finding);
  }
  return { part, children, links, cycles, findings };
}

/** @param {{from: Part, to: Part}} link */
export function linkKey({ from, to }) {
  return `${from.key}\n${to.key}`;
}
