// Usage: node standard-names.js
// Prints the names that ECMAScript, the web platform and Node define, in the format that
// crates/cfdb-typescript/src/standard/index.rs describes.

import { fileURLToPath } from "node:url";
import ts from "typescript";

const GLOBAL = "globalThis:";
const LIBS = ["esnext", "dom", "dom.iterable", "dom.asynciterable", "webworker", "webworker.importscripts"];
/** The types of the global object. Their members are globals. */
const GLOBAL_SCOPES = /^(Window|\w*GlobalScope)$/;
/** Subclasses repeat these only to type their events. */
const EVENT_METHODS =
  /^(addEventListener|removeEventListener|on|once|off|emit|(add|remove|prepend|prependOnce)Listener)$/;
/** These only serve the declarations, or repeat what is global. */
const NO_SCOPES = /(Constructor|EventMap|TagNameMap|^webcrypto)$/;
/** These export global classes, to which Node adds members. */
const TWIN_MODULES =
  /^(buffer|perf_hooks|stream\/web|worker_threads):(?=Blob|BroadcastChannel|MessagePort|Performance|ReadableStream$)/;
/** Bundlers and runtimes add their own keys to these. */
const OPEN_SCOPES = [`${GLOBAL}ImportMeta`];
const { Alias, Class, Interface, Namespace, Type, Value } = ts.SymbolFlags;

const entry = fileURLToPath(new URL("node_modules/node-types/index.d.ts", import.meta.url));
const program = ts.createProgram([entry], { strict: true, types: [], lib: LIBS.map((lib) => `lib.${lib}.d.ts`) });
const checker = program.getTypeChecker();

/** @type {Map<ts.Symbol, string>} The qname of each class, interface and namespace. */
const scopes = new Map();
/** @type {Set<ts.Symbol>} The interfaces whose members are listed in the classes that extend them. */
const mixins = new Set();

/** @param {ts.Symbol} symbol */
const resolve = (symbol) =>
  checker.getMergedSymbol(symbol.flags & Alias ? checker.getAliasedSymbol(symbol) : symbol);
/** @param {ts.Symbol} symbol */
const isPlain = ({ name }) => /^[\w$]+$/.test(name) && !/^(prototype|default|__promisify__)$/.test(name);
/** @param {ts.Symbol} symbol */
function isClass(symbol) {
  const type = symbol.flags & Value ? checker.getTypeOfSymbol(symbol) : undefined;
  return type?.getConstructSignatures().length || type?.getProperties().some(({ name }) => name === "prototype");
}
/** @param {ts.Symbol} symbol */
const exportsOf = (symbol) => (symbol.flags & Namespace ? checker.getExportsOfModule(symbol) : []);

/**
 * The class or interface that a type is an instance of.
 * @param {ts.Type} type
 * @returns {ts.Symbol | undefined}
 */
function classOf(type) {
  const known = checker.getApparentType(type.getNonNullableType());
  if (known.isUnionOrIntersection()) {
    const parts = new Set(known.types.map(classOf));
    return known.isIntersection() || parts.size === 1 ? [...parts][0] : undefined;
  }
  const symbol = known.getSymbol();
  const isInstance = symbol && symbol.flags & (Class | Interface) && known.getConstructSignatures().length === 0;
  return isInstance && scopes.has(symbol) && !type.isTypeParameter() ? symbol : undefined;
}

/**
 * A member's word in the index.
 * @param {ts.Symbol} member
 * @param {string} prefix What its qname starts with.
 * @param {string} mark
 */
function describe(member, prefix, mark = "") {
  const symbol = resolve(member);
  const type = symbol.flags & Value ? checker.getTypeOfSymbol(symbol).getNonNullableType() : undefined;
  const isCallable = type && type.getCallSignatures().length + type.getConstructSignatures().length > 0;
  const of = (type && !(symbol.flags & Namespace) && classOf(type)) || symbol;
  const scope = scopes.get(of)?.replace(/:Readonly(Array|Set|Map)$/, ":$1");
  const link = scope && scope !== prefix + member.name ? `=${scope.replace(GLOBAL, "")}` : "";
  return mark + member.name + (isCallable ? "()" : "") + link;
}

/**
 * The nearest classes that a class or an interface extends.
 * @param {ts.Symbol} symbol
 * @returns {ts.Symbol[]}
 */
function basesOf(symbol) {
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  const bases = type.isClassOrInterface() ? checker.getBaseTypes(type) : [];
  return bases.flatMap((base) => {
    const of = base.getSymbol();
    if (!of) return [];
    // A global class may be declared as the heir of its twin in one of Node's modules.
    if (isClass(of) && scopes.has(of) && !(of.name === symbol.name && scopes.get(symbol)?.startsWith(GLOBAL))) {
      return [of];
    }
    if (isClass(symbol) && scopes.get(of)?.startsWith(GLOBAL)) mixins.add(of);
    return basesOf(of);
  });
}

/**
 * The members of a class's instances that no base class gives them.
 * @param {ts.Symbol} symbol
 */
function instanceMembers(symbol) {
  if (!(symbol.flags & (Class | Interface))) return [];
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  const bases = basesOf(symbol).map((base) => checker.getDeclaredTypeOfSymbol(base));
  /** @param {ts.Symbol} member */
  const isInherited = (member) =>
    bases.some((base) => {
      const inherited = base.getProperty(member.name);
      return inherited && (EVENT_METHODS.test(member.name) || inherited.declarations?.[0] === member.declarations?.[0]);
    });
  const own = type.getProperties().filter((member) => isPlain(member) && !isInherited(member));
  return [...own.map((member) => describe(member, `${scopes.get(symbol)}.`)), ...(type.getStringIndexType() ? ["*"] : [])];
}

/**
 * The members of a value or a namespace itself.
 * @param {ts.Symbol} symbol
 */
function ownMembers(symbol) {
  const properties = symbol.flags & Value ? checker.getTypeOfSymbol(symbol).getProperties() : [];
  return [...properties, ...exportsOf(symbol)].filter(isPlain);
}

/**
 * Gives a qname to each member that has members, unless it has one, and then to theirs.
 * @param {string} prefix
 * @param {readonly ts.Symbol[]} members
 */
function nameScopes(prefix, members) {
  const named = [];
  for (const member of members) {
    const symbol = resolve(member);
    const hasMembers = symbol.flags & (Class | Interface | Namespace) || isClass(symbol);
    if (hasMembers && !scopes.has(symbol) && !NO_SCOPES.test(member.name)) {
      scopes.set(symbol, prefix + member.name);
      named.push(symbol);
    }
  }
  for (const symbol of named) nameScopes(`${scopes.get(symbol)}.`, exportsOf(symbol).filter(isPlain));
}

const [script] = program.getSourceFiles().filter((file) => !ts.isExternalModule(file));
if (!script) throw new Error("no declarations were read");
const globals = checker.getSymbolsInScope(script, Value | Type | Namespace).filter(isPlain);
const modules = new Map(
  checker
    .getAmbientModules()
    .map((module) => /** @type {const} */ ([module.name.replace(/^"(node:)?|"$/g, ""), module]))
    .map(([name, module]) => {
      const assigned = module.exports?.get(ts.InternalSymbolName.ExportEquals);
      const whole = assigned ? resolve(assigned) : module;
      return /** @type {const} */ ([name, [...checker.getExportsOfModule(module).filter(isPlain), ...ownMembers(whole)]]);
    })
    .sort(([a], [b]) => (a < b ? -1 : 1)),
);

nameScopes(GLOBAL, globals.filter(({ name }) => name !== "globalThis"));
// A class is named after the module that declares it, and not after one that passes it on.
for (const [name, members] of modules) {
  const isDeclaredHere = (/** @type {ts.Symbol} */ member) =>
    resolve(member).declarations?.some((node) => node.getSourceFile().fileName.endsWith(`/${name}.d.ts`));
  nameScopes(`${name}:`, members.filter(isDeclaredHere));
}
for (const [name, members] of modules) nameScopes(`${name}:`, members);

/** @type {Map<string, [string, string[], string[]]>} */
const lines = new Map();
const ofGlobalObject = globals
  .filter(({ name }) => GLOBAL_SCOPES.test(name))
  .flatMap((scope) => checker.getDeclaredTypeOfSymbol(scope).getProperties().filter(isPlain));
const globalWords = [...globals, ...ofGlobalObject].map((member) => describe(member, GLOBAL));
lines.set(GLOBAL, ["object", [], [...globalWords, "arguments"]]);
for (const [name, members] of modules) {
  lines.set(`${name}:`, ["object", [], members.map((member) => describe(member, `${name}:`))]);
}
for (const [symbol, qname] of scopes) {
  const bases = basesOf(symbol).map((base) => String(scopes.get(base)).replace(GLOBAL, ""));
  const inherited = new Set(basesOf(symbol).flatMap(ownMembers).map((member) => member.declarations?.[0]));
  const twins = [...scopes].filter(([, other]) => other !== qname && other.replace(TWIN_MODULES, GLOBAL) === qname);
  const statics = [symbol, ...twins.map(([twin]) => twin)]
    .flatMap(ownMembers)
    .filter((member) => !inherited.has(member.declarations?.[0]))
    .map((member) => describe(member, `${qname}.`, "."));
  // The declarations keep the methods of `Iterator.prototype` in an interface of their own.
  const helpers = globals.filter(({ name }) => qname === `${GLOBAL}Iterator` && name === "IteratorObject");
  const instances = [symbol, ...helpers, ...twins.map(([twin]) => twin)].flatMap(instanceMembers);
  const open = OPEN_SCOPES.includes(qname) ? ["*"] : [];
  const kind = isClass(symbol) ? "class" : symbol.flags & Value ? "object" : "type";
  lines.set(qname, [kind, bases, [...instances, ...statics, ...open]]);
}
for (const mixin of mixins) lines.delete(String(scopes.get(mixin)));

for (const [qname, [kind, bases, members]] of [...lines].sort(([a], [b]) => (a < b ? -1 : 1))) {
  // Of an instance member and a static one with one name, the first is kept.
  const byName = new Map(members.reverse().map((member) => [member.replace(/^\.|[(=].*/g, ""), member]));
  const words = [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, member]) => member);
  console.log([qname, kind, [...new Set(bases)].join(" "), words.join(" ")].join("\t"));
}
