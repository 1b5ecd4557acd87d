// The architecture of one subject at one time, loaded as far as it has been opened.

import { subject } from "../subject.js";
import { loadItems, loadModules, loadPlaces, loadUsesAt } from "./facts.js";
import { levelOf } from "./level.js";
import { moduleOf, sideOf, Tree } from "./tree.js";

/** @import { Finding, Warning } from "../api.js" */
/** @import { Options, Site, Use } from "./facts.js" */
/** @import { Link } from "./level.js" */
/** @import { Part } from "./tree.js" */

export class Model {
  /** By module, the uses of its items. @type {Map<Part, Promise<Use[]>>} */
  #itemUses = new Map();
  /** @type {{findings: Finding[], flagged: Promise<Site[]>} | undefined} */
  #marks;
  #uses;
  #options;

  /** @param {Options} options */
  static async load(options) {
    const { uses, warnings, ...facts } = await loadModules(options);
    return new Model(new Tree(subject().project ?? "", facts), uses, warnings, options);
  }

  /**
   * @param {Tree} tree
   * @param {Use[]} uses
   * @param {Warning[]} warnings
   * @param {Options} options
   */
  constructor(tree, uses, warnings, options) {
    this.tree = tree;
    this.warnings = warnings;
    this.#uses = uses;
    this.#options = options;
  }

  /**
   * The part with a key or, if that is gone, the nearest around it. An only child stands for its parent.
   * @param {string} key
   */
  async find(key) {
    let part = this.tree.root;
    for (;;) {
      await this.#usesIn(part);
      const { children } = part;
      const next = children.filter((child) => `${key}/`.startsWith(`${child.key}/`)).at(-1);
      const only = children.length === 1 && !moduleOf(part) ? children[0] : undefined;
      if (!(next ?? only)) return part;
      part = next ?? only ?? part;
    }
  }

  /**
   * @param {Part} part
   * @param {Finding[]} findings
   */
  async level(part, findings) {
    if (this.#marks?.findings !== findings) {
      this.#marks = {
        findings,
        flagged: loadUsesAt(
          findings.flatMap(({ place }) => place ?? []),
          this.#options,
        ),
      };
    }
    const flagged = await this.#marks.flagged;
    return levelOf(this.tree, part, await this.#usesIn(part), { findings, flagged });
  }

  /** @param {Link} link */
  places({ from, to }) {
    return loadPlaces(sideOf(from), sideOf(to), this.#options);
  }

  /** @param {Part} part */
  async #usesIn(part) {
    const module = moduleOf(part);
    if (!module?.module) return this.#uses;
    const loading =
      this.#itemUses.get(module) ??
      loadItems(module.module, this.#options).then(({ items, uses }) => {
        this.tree.addItems(module, items);
        return uses;
      });
    this.#itemUses.set(module, loading);
    return loading;
  }
}
