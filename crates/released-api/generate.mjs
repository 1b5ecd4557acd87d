// Writes src/*.rs: a program that uses every public item of a release. See src/lib.rs for how to run it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Traits that a stable compiler does not let a program name. */
const UNSTABLE = ["Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"];

/** Rustdoc names a dependency's item by where it is defined, which may be a private module. */
const PUBLIC_PATHS = [
  [/^(core|alloc)::/, "std::"],
  [/^serde_core::/, "serde::"],
  [/^std::collections::.*::(\w+)$/, "std::collections::$1"],
  [/^std::(io|iter|marker|net|ops|panic)::.*::(\w+)$/, "std::$1::$2"],
  [/^std::str::traits::/, "std::str::"],
];

const [folder, release] = process.argv.slice(2);
const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
const crates = files.sort().map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));

/** The first public path of each item of the release, by the path of its definition. */
const publicPaths = new Map();
/** Types that public signatures give out, and that no program can name. */
const unnameable = new Set();

const definition = (crate, id) => crate.paths[id]?.path.join("::");
const variantOf = (value) => (typeof value === "string" ? [value, undefined] : Object.entries(value)[0]);
const angled = (parts) => (parts.length ? `<${parts.join(", ")}>` : "");

/** Every public path in a module, with the id of what it names. */
function* exported(crate, module, prefix) {
  for (const item of module.inner.module.items.map((id) => crate.index[id])) {
    const { id, name, is_glob } = item.inner.use ?? item;
    const target = crate.index[id];
    if (is_glob) {
      yield* exported(crate, target, prefix);
    } else {
      yield [`${prefix}::${name}`, id];
      if (target?.inner.module) yield* exported(crate, target, `${prefix}::${name}`);
    }
  }
}

/** Spells rustdoc's types as Rust. */
class Printer {
  /** `self` is the text of `Self`, and `elided` the lifetime that stands for those left out. */
  constructor(crate, self = "Self", elided = undefined) {
    Object.assign(this, { crate, self, elided });
  }

  lifetime(name) {
    return name && name !== "'_" ? name : (this.elided ?? name);
  }

  path({ id, args }, constraints = []) {
    const defined = definition(this.crate, id);
    if (defined.startsWith("cfdb") && !publicPaths.has(defined)) unnameable.add(defined);
    const name = publicPaths.get(defined) ?? PUBLIC_PATHS.reduce((path, fix) => path.replace(...fix), defined);
    if (args?.parenthesized) {
      const inside = new Printer(this.crate, this.self);
      const { inputs, output } = args.parenthesized;
      return `${name}(${inputs.map((type) => inside.type(type)).join(", ")})${inside.output(output)}`;
    }
    const written = args?.angle_bracketed ?? { args: [], constraints: [] };
    const types = written.args.map((arg) => (arg.type ? this.type(arg.type) : this.lifetime(arg.lifetime)));
    const bindings = written.constraints.map((one) => `${one.name} = ${this.type(one.binding.equality.type)}`);
    return name + angled([...types, ...bindings, ...constraints]);
  }

  type(type) {
    const [kind, it] = variantOf(type);
    switch (kind) {
      case "resolved_path":
        return this.path(it);
      case "generic":
        return it === "Self" ? this.self : it;
      case "primitive":
        return it === "never" ? "!" : it;
      case "tuple":
        return `(${it.map((part) => `${this.type(part)},`).join(" ")})`;
      case "slice":
        return `[${this.type(it)}]`;
      case "array":
        return `[${this.type(it.type)}; ${it.len}]`;
      case "impl_trait":
        return `impl ${this.bounds(it)}`;
      case "dyn_trait":
        return `(dyn ${[...it.traits.map((one) => this.path(one.trait)), it.lifetime].filter(Boolean).join(" + ")})`;
      case "borrowed_ref":
        return `&${[this.lifetime(it.lifetime), it.is_mutable && "mut", this.type(it.type)].filter(Boolean).join(" ")}`;
      case "qualified_path":
        return `${this.type(it.self_type)}::${it.name}`;
      case "function_pointer": {
        const inside = new Printer(this.crate, this.self);
        return `fn(${it.sig.inputs.map(([, input]) => inside.type(input)).join(", ")})${inside.output(it.sig.output)}`;
      }
      default:
        throw new Error(`cannot spell the type ${JSON.stringify(type)}`);
    }
  }

  output(type) {
    return type ? ` -> ${this.type(type)}` : "";
  }

  bounds(bounds) {
    const spell = ({ trait_bound: bound, outlives, use }) => {
      if (outlives) return this.lifetime(outlives);
      if (use) return `use<${use.map((arg) => arg.param ?? this.lifetime(arg.lifetime))}>`;
      const lifetimes = angled(bound.generic_params.map((param) => param.name));
      return `${lifetimes && `for${lifetimes} `}${bound.modifier === "maybe" ? "?" : ""}${this.path(bound.trait)}`;
    };
    return bounds.map(spell).join(" + ");
  }

  /** The `<…>` and the `where` of a function with all these generics, and with `extra` parameters. */
  generics(all, extra = []) {
    const declare = ({ name, kind }) => {
      if (kind.const) return `const ${name}: ${this.type(kind.const.type)}`;
      return kind.type?.bounds.length ? `${name}: ${this.bounds(kind.type.bounds)}` : name;
    };
    const params = [...extra, ...all.flatMap(declared).map(declare)];
    const isLifetime = (param) => param.startsWith("'");
    const predicates = all.flatMap((generics) => generics.where_predicates).map((one) => one.bound_predicate);
    const clauses = predicates.map(({ type, bounds }) => `${this.type(type)}: ${this.bounds(bounds)}`);
    return [
      angled([...params.filter(isLifetime), ...params.filter((param) => !isLifetime(param))]),
      clauses.length ? ` where ${clauses.join(", ")}` : "",
    ];
  }
}

/** The parameters of a list of generics, without those that stand for an `impl Trait`. */
function declared(generics) {
  return generics.params.filter((param) => !param.kind.type?.is_synthetic);
}

/** A function with the released signature, which passes its arguments on. */
function call(crate, path, fn, { self, generics = [], extra = [] } = {}) {
  const [first, receiver] = fn.sig.inputs[0] ?? [];
  const borrowed = first === "self" && receiver.borrowed_ref;
  const lifetime = borrowed ? (borrowed.lifetime ?? "'this") : undefined;
  const [plain, tied] = [new Printer(crate, self), new Printer(crate, self, lifetime)];
  const [params, where] = plain.generics(
    [...generics, fn.generics],
    lifetime === "'this" ? [lifetime, ...extra] : extra,
  );
  const inputs = fn.sig.inputs.map(([, type], at) => `a${at}: ${(at ? plain : tied).type(type)}`);
  const types = angled(declared(fn.generics).flatMap((param) => (param.kind.lifetime ? [] : param.name)));
  const body = `${path}${types && `::${types}`}(${inputs.map((_, at) => `a${at}`).join(", ")})`;
  const { is_const, is_async } = fn.header;
  const head = `${is_const ? "const " : ""}${is_async ? "async " : ""}fn call${params}(${inputs.join(", ")})`;
  return `${head}${tied.output(fn.sig.output)}${where} { ${body}${is_async ? ".await" : ""} }`;
}

/** The pattern of a struct or variant, the checks of its fields' types, and a literal if others may write one. */
function shape(crate, path, item) {
  const [kind, it] = variantOf((item.inner.struct ?? item.inner.variant).kind);
  const ids = (kind === "tuple" ? it : it?.fields) ?? [];
  const fields = ids.filter((id) => id !== null).map((id) => crate.index[id]);
  const isOpen = item.attrs.includes("non_exhaustive") || it?.has_stripped_fields || fields.length < ids.length;
  const pattern = `${path} { ${fields.map(({ name }) => `${name}: f_${name}, `).join("")}${isOpen ? ".. " : ""}}`;
  const type = (field) => new Printer(crate).type(field.inner.struct_field);
  const checks = fields.map((field) => `let _: Is<${type(field)}> = type_of(f_${field.name}); `).join("");
  const values = fields.map(({ name }) => (kind === "tuple" ? "any()" : `${name}: any()`)).join(", ");
  const literal = kind === "tuple" ? `${path}(${values})` : it ? `${path} { ${values} }` : path;
  return `${pattern} => { ${checks}${isOpen ? "" : `same(value, ${literal}); `}}`;
}

function* dataType(crate, path, item) {
  const { generics, variants, impls } = item.inner.struct ?? item.inner.enum;
  const [params, where] = new Printer(crate).generics([generics]);
  const arms = variants?.map((id) => shape(crate, `${path}::${crate.index[id].name}`, crate.index[id]));
  if (item.attrs.includes("non_exhaustive")) arms?.push("_ => {}");
  const type = path + angled(generics.params.map((param) => param.name));
  const body = (arms ?? [shape(crate, path, item)]).join("\n    ");
  yield `fn members${params}(value: &${type})${where} { match value {\n    ${body}\n} }`;
  for (const id of impls) yield* implementation(crate, crate.index[id].inner.impl);
}

function* implementation(crate, { trait, generics, items, blanket_impl, is_negative, for: type }) {
  if (blanket_impl || is_negative || UNSTABLE.includes(trait?.path)) return;
  const self = new Printer(crate).type(type);
  const printer = new Printer(crate, self, "'any");
  const [params, where] = printer.generics([generics], ["'any"]);
  const members = items.map((id) => crate.index[id]);
  if (trait) {
    const types = members.filter((member) => member.inner.assoc_type);
    const bindings = types.map(({ name, inner }) => `${name} = ${printer.type(inner.assoc_type.type)}`);
    yield `fn is${params}(value: ${self}) -> impl ${printer.path(trait, bindings)}${where} { value }`;
    return;
  }
  for (const { name, inner } of members) {
    if (inner.function) yield call(crate, `<${self}>::${name}`, inner.function, { self, generics: [generics] });
    else yield `const _: ${printer.type(inner.assoc_const.type)} = <${self}>::${name};`;
  }
}

/** Calls each method, and implements the trait with only what the release requires. */
function* traitUses(crate, path, { items, is_dyn_compatible }) {
  const printer = new Printer(crate);
  const required = [];
  for (const { name, inner } of items.map((id) => crate.index[id])) {
    const fn = inner.function;
    if (!fn) {
      required.push(`type ${name} = ();`);
      continue;
    }
    yield call(crate, `T::${name}`, fn, { self: "T", extra: [`T: ${path}`] });
    const [params, where] = printer.generics([fn.generics]);
    const inputs = fn.sig.inputs.map(([input, type]) => `${input}: ${printer.type(type)}`).join(", ");
    if (!fn.has_body) required.push(`fn ${name}${params}(${inputs})${printer.output(fn.sig.output)}${where} { any() }`);
  }
  yield `struct Mine; impl ${path} for Mine {\n    ${required.join("\n    ")}\n}`;
  if (is_dyn_compatible) yield `fn object(_: &dyn ${path}) {}`;
}

/** The declarations that use one item, as the path `path` names it. */
function* uses(crate, path, item) {
  const [kind, it] = variantOf(item.inner);
  const printer = new Printer(crate);
  if (kind === "function") yield call(crate, path, it);
  else if (kind === "struct" || kind === "enum") yield* dataType(crate, path, item);
  else if (kind === "trait") yield* traitUses(crate, path, it);
  else if (kind === "constant") yield `const _: ${printer.type(it.type)} = ${path};`;
  else if (kind === "type_alias") {
    const alias = path + angled(it.generics.params.filter((p) => !p.kind.type?.default).map((p) => p.name));
    const full = path + angled(it.generics.params.map((param) => param.name));
    const [params] = printer.generics([it.generics]);
    yield `fn alias${params}(_: ${alias}, value: ${full}) -> ${printer.type(it.type)} { value }`;
  } else if (kind !== "module") throw new Error(`cannot use ${path}, a ${kind}`);
}

const exports = crates.map((crate) => [...exported(crate, crate.index[crate.root], crate.index[crate.root].name)]);
crates.forEach((crate, at) => {
  for (const [path, id] of exports[at].filter(([, id]) => crate.index[id])) {
    if (!publicPaths.has(definition(crate, id))) publicPaths.set(definition(crate, id), path);
  }
});
crates.forEach((crate, at) => {
  const lines = new Set([`// @generated by generate.mjs from ${release}. Never edit it to make a change compile.`]);
  for (const [path, id] of exports[at]) {
    lines.add(`use ${path} as _;`);
    if (publicPaths.get(definition(crate, id)) !== path) continue;
    for (const use of uses(crate, path, crate.index[id])) lines.add(`const _: () = { ${use} };`);
  }
  writeFileSync(new URL(`src/${crate.index[crate.root].name}.rs`, import.meta.url), `${[...lines].join("\n")}\n`);
});
if (unnameable.size) throw new Error(`public signatures hold types without a public path: ${[...unnameable]}`);
