// The workspace as a tree of parts: packages, folders, modules and, once a module is opened, its items.

/** @import { Place } from "../api.js" */
/** @import { Item, Module, Package, Side, Span } from "./facts.js" */
/**
 * @typedef {object} Part
 * @property {string} name
 * @property {string} title Its full name.
 * @property {string} kind `workspace`, `package`, `folder`, `module`, or an item's kind.
 * @property {string} key Names it in the page's address.
 * @property {number} size The items in it.
 * @property {Part[]} children
 * @property {Part} [parent]
 * @property {Place} [place]
 * @property {string} [module] The id of the module that it is, without the modules inside that.
 * @property {Item[]} [items] The items that it is.
 * @property {boolean} [isOwn] It is what its parent has besides the other children.
 */

/** A part with this share of its package's items is replaced by its children. */
const DOMINANT = 0.8;

export class Tree {
  /** By the id of a module or an item. @type {Map<string, Part>} */
  leaves = new Map();
  /** @type {Map<string, Part>} */
  byKey = new Map();
  #spans;
  #modules;

  /**
   * @param {string} name
   * @param {{packages: Package[], modules: Module[], spans: Span[]}} facts
   */
  constructor(name, { packages, modules, spans }) {
    this.#spans = Map.groupBy(spans, ({ file }) => file);
    this.#modules = Map.groupBy(modules, ({ file }) => file);
    const spansOf = Map.groupBy(spans, ({ module }) => module);
    const ids = new Set(modules.map(({ id }) => id));
    const inside = Map.groupBy(modules, ({ parent }) => (parent && ids.has(parent) ? parent : ""));

    /** @param {Module} module @returns {Part} */
    const modulePart = ({ id, name, qname, file, line }) => {
      const size = (spansOf.get(id) ?? []).reduce((sum, { items }) => sum + items, 0);
      const own = { ...part(lastSegment(name), "module", qname), size, module: id, place: { file, line, col: 0 } };
      const inner = inside.get(id)?.map(modulePart);
      const leaf = inner ? { ...own, name: lastSegment(file) || name, title: `${qname} itself`, isOwn: true } : own;
      this.leaves.set(id, leaf);
      return inner ? { ...part(own.name, "module", qname, [leaf, ...inner]), place: own.place } : leaf;
    };
    const parts = [...Map.groupBy(inside.get("") ?? [], ({ crate }) => crate)].map(([crate, outermost]) => {
      const place = packages.find((it) => it.name === crate);
      const placed = outermost.map((module) => ({
        path: module.file.split("/").slice(0, -1),
        part: modulePart(module),
      }));
      return { ...part(crate || name, "package", crate || name, lifted(inFolders(placed, 0))), place };
    });
    this.root = part(name, "workspace", name, parts);
    this.#adopt(this.root);
  }

  /**
   * Gives a module its items. Methods and impls go into their type.
   * @param {Part} module
   * @param {Item[]} items
   */
  addItems(module, items) {
    const unique = [...new Map(items.map((item) => [item.id, item])).values()];
    /** @param {string} name @param {Item[]} members @returns {Part} */
    const leaf = (name, members) => {
      const [{ kind = "", qname = "", file = "", line = 0, col = 0 } = {}] = members;
      const made = { ...part(name, kind, qname), size: 1, items: members, place: { file, line, col } };
      for (const { id } of members) this.leaves.set(id, made);
      return made;
    };
    const families = Map.groupBy(unique, ({ id, kind, owner }) => (kind === "TopLevel" ? kind : (owner ?? id)));
    module.children = [...families].map(([id, family]) => {
      const { methods = [], rest = [] } = Object.groupBy(family, (it) =>
        it.owner && it.kind !== "Impl" ? "methods" : "rest",
      );
      rest.sort((a, b) => Number(b.id === id) - Number(a.id === id));
      const [first] = [...rest, ...methods];
      const name = id === "TopLevel" ? "top level" : first?.id === id ? first.name : `impl ${first?.owner_name}`;
      const own = rest.length ? [leaf(name, rest)] : [];
      if (own[0] && !methods.length) return own[0];
      for (const it of own) it.isOwn = true;
      const children = [...own, ...methods.map((method) => leaf(method.name, [method]))];
      const { kind = "Impl", title = name } = own[0] ?? {};
      return { ...part(name, kind, title, children), place: children[0]?.place };
    });
    this.#adopt(module);
  }

  /**
   * The innermost part that holds a place.
   * @param {Place} place
   */
  partAt({ file, line }) {
    const spans = (this.#spans.get(file) ?? []).filter(({ module }) => this.leaves.has(module));
    const id = narrowest(spans, line)?.module ?? this.#outermostIn(file) ?? spans[0]?.module;
    const module = this.leaves.get(id ?? "");
    if (!module) return this.root.children.find((it) => it.place?.file === file);
    const items = leavesOf(module).flatMap((it) => it.items ?? []);
    return (
      this.leaves.get(
        narrowest(
          items.filter((item) => item.file === file),
          line,
        )?.id ?? "",
      ) ?? module
    );
  }

  /** @param {string} file */
  #outermostIn(file) {
    return this.#modules.get(file)?.toSorted((a, b) => a.qname.length - b.qname.length)[0]?.id;
  }

  /** @param {Part} parent */
  #adopt(parent) {
    this.byKey.set(parent.key, parent);
    parent.children.sort((a, b) => a.name.localeCompare(b.name, "en") || a.title.localeCompare(b.title, "en"));
    for (const child of parent.children) {
      child.parent = parent;
      child.key = parent.key ? `${parent.key}/${child.name}` : child.name;
      while (this.byKey.has(child.key)) child.key += "'";
      this.#adopt(child);
    }
  }
}

/**
 * From the root to the part itself.
 * @param {Part} part
 * @returns {Part[]}
 */
export function lineage(part) {
  return part.parent ? [...lineage(part.parent), part] : [part];
}

/** @param {Part} part */
export function canOpen(part) {
  return part.children.length > 0 || Boolean(part.module && part.size);
}

/**
 * The module that it is or is in, if it is no more than one module's own items.
 * @param {Part} part
 */
export function moduleOf(part) {
  return lineage(part).find(({ module }) => module);
}

/**
 * The modules and items that it stands for.
 * @param {Part} part
 * @returns {Side}
 */
export function sideOf(part) {
  const around = part.parent && moduleOf(part.parent)?.module;
  if (around)
    return { modules: [around], items: leavesOf(part).flatMap(({ items = [] }) => items.map(({ id }) => id)) };
  return { modules: part.module ? [part.module] : part.children.flatMap((child) => sideOf(child).modules) };
}

/**
 * @param {Part} part
 * @returns {Part[]}
 */
function leavesOf(part) {
  return part.children.length ? part.children.flatMap(leavesOf) : [part];
}

/**
 * Puts modules into the folders of their files. A folder that holds one thing is left out.
 * @param {{path: string[], part: Part}[]} placed
 * @param {number} depth
 * @returns {Part[]}
 */
function inFolders(placed, depth) {
  return [...Map.groupBy(placed, ({ path }) => path[depth])].flatMap(([folder, members]) => {
    if (folder === undefined) return members.map((member) => member.part);
    const children = inFolders(members, depth + 1);
    const [only] = children;
    if (only && children.length === 1) {
      const isNamedFile =
        only.kind === "folder" || only.place?.file.endsWith(`/${only.name}`) || only.name.includes("/");
      return [isNamedFile ? Object.assign(only, { name: `${folder}/${only.name}` }) : only];
    }
    return [part(folder, "folder", members[0]?.path.slice(0, depth + 1).join("/") ?? folder, children)];
  });
}

/**
 * A package opens on what matters in it, and not on `src` beside a script or two.
 * @param {Part[]} parts
 * @returns {Part[]}
 */
function lifted(parts) {
  const [only] = parts;
  if (only?.kind === "folder" && parts.length === 1) return lifted(only.children);
  const total = parts.reduce((sum, { size }) => sum + size, 0);
  const dominant = parts.find(({ size, children }) => children.length && size >= DOMINANT * total);
  if (!dominant) return parts;
  if (dominant.kind === "folder") for (const child of dominant.children) child.name = `${dominant.name}/${child.name}`;
  return [...parts.filter((it) => it !== dominant), ...dominant.children];
}

/**
 * @param {string} name
 * @param {string} kind
 * @param {string} title
 * @param {Part[]} children
 * @returns {Part}
 */
function part(name, kind, title, children = []) {
  return { name, kind, title, key: "", children, size: children.reduce((sum, { size }) => sum + size, 0) };
}

/**
 * @template {{first: number, last: number}} T
 * @param {T[]} spans
 * @param {number} line
 */
function narrowest(spans, line) {
  const around = spans.filter(({ first, last }) => first <= line && line <= last);
  return around.sort((a, b) => a.last - a.first - (b.last - b.first))[0];
}

/** @param {string} path */
function lastSegment(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
