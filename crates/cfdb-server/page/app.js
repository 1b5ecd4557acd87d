// Ties the page's parts together: what runs when, and what is remembered.

import { call, faultOf, subject } from "./api.js";
import { byId, count, html, typed } from "./dom.js";
import * as editor from "./editor.js";
import { note, reset, showFault, showTable } from "./results.js";
import { showCatalog, showHistory, showNoRules, showRules, showSchema } from "./sidebar.js";

/** @import { Envelope, Rule, Warning } from "./api.js" */
/** @import { Query } from "./sidebar.js" */

const STARTERS = [
  {
    name: "Most called",
    summary: "The functions with the most callers.",
    cypher: `MATCH (caller:Item)-[:CALLS]->(f:Item)
WHERE NOT f.is_extern AND NOT caller.is_test
RETURN f.qname AS function, count(*) AS callers, f.file AS file, f.line AS line
ORDER BY callers DESC, function LIMIT 50`,
  },
  {
    name: "Crate map",
    summary: "Which package depends on which, drawn.",
    cypher: `MATCH (a:Crate {is_extern: false})
OPTIONAL MATCH (a)-[uses:DEPENDS_ON]->(:Crate {is_extern: false})
RETURN a, uses`,
  },
  {
    name: "Paths to a function",
    summary: "Its callers and theirs, drawn.",
    cypher: `// param symbol: symbol -- A qname, or a unique suffix of one.
MATCH p = (caller:Item)-[:CALLS|DISPATCHES_TO* SHORTEST 1..3]->(:Item {qname: $symbol})
WHERE NOT caller.is_test
RETURN p`,
  },
];

const HISTORY = 30;
/** How often the verdicts are brought up to date while the page is in view, in milliseconds. */
const CHECK_EVERY = 5000;

const form = typed("console", HTMLFormElement);
let running = new AbortController();
let checking = new AbortController();
let nextCheck = 0;
let shownRules = "";

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
});
byId("stop").addEventListener("click", () => {
  stop();
  reset("Stopped");
});
for (const id of ["project", "keyspace"]) {
  byId(id).addEventListener("change", () => {
    form.requestSubmit();
    check();
  });
}
document.addEventListener("visibilitychange", check);
window.addEventListener("hashchange", openLink);
start().catch((error) => showFault(faultOf(error)));

async function start() {
  showHistory(remembered(), open);
  const { projects } = await call("projects", {});
  byId("project").replaceChildren(...projects.map((name) => html("option", {}, name)));
  const working = html("option", { value: "" }, "working tree");
  byId("keyspace").replaceChildren(working);
  if (!openLink() && !editor.read().cypher) open(STARTERS[0] ?? { cypher: "" });
  check();

  const schema = await call("schema", {});
  editor.useSchema(schema);
  showSchema(schema, open);
  const { snapshots } = await call("snapshots", {});
  working.after(...snapshots.map(({ keyspace }) => html("option", {}, keyspace)));
  showCatalog(STARTERS, (await call("catalog", {})).queries, open);
}

/** @param {Query} query */
function open({ cypher, typed: values }) {
  stop();
  if (editor.load(cypher, values)) run();
  else reset("Fill in the parameters, then run.");
}

/** Opens the query that the address holds, and says whether there is one. */
function openLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const cypher = link.get("q");
  const values = [...link].filter(([name]) => name.startsWith("$")).map(([name, value]) => [name.slice(1), value]);
  if (cypher) open({ cypher, typed: Object.fromEntries(values) });
  return Boolean(cypher);
}

async function run() {
  const { cypher, params, since, typed: values } = editor.read();
  if (!cypher.trim()) return;
  stop();
  running = new AbortController();
  const { signal } = running;
  showBusy(true);
  byId("status").textContent = "Running…";
  const link = [["q", cypher], ...Object.entries(values).map(([name, value]) => [`$${name}`, value])];
  history.replaceState(null, "", `#${new URLSearchParams(link)}`);
  /** @param {Parameters<typeof editor.mark>[0]} marks */
  const mark = (marks) => editor.read().cypher === cypher && editor.mark(marks);
  try {
    const reply = await call("query", { ...subject(), cypher, params, since }, signal);
    const { refreshed, elapsed_ms: elapsed } = reply.meta;
    const reread = refreshed.length ? `, after reading ${count(refreshed.length, "changed file")}` : "";
    showTable(reply, `${count(reply.total, "row")} in ${Math.ceil(elapsed)} ms${reread}`);
    showSnapshot(reply);
    mark(reply.warnings.flatMap(markOf));
    remember({ cypher, typed: values });
  } catch (error) {
    if (signal.aborted) return;
    const fault = faultOf(error);
    showFault(fault);
    mark(fault.place?.file === "query" ? [{ place: fault.place, kind: "error" }] : []);
  }
  showBusy(false);
}

function stop() {
  running.abort();
  showBusy(false);
}

/** @param {boolean} isBusy */
function showBusy(isBusy) {
  byId("answer").ariaBusy = String(isBusy);
  byId("stop").hidden = !isBusy;
}

/**
 * A warning about the query starts with its place.
 * @param {Warning} warning
 */
function markOf({ message }) {
  const [, line, col] = /^query:(\d+):(\d+): /.exec(message) ?? [];
  const place = { file: "query", line: Number(line), col: Number(col) };
  return line ? [{ place, kind: /** @type {const} */ ("warning") }] : [];
}

async function check() {
  clearTimeout(nextCheck);
  checking.abort();
  if (document.hidden) return;
  checking = new AbortController();
  const { signal } = checking;
  const began = performance.now();
  try {
    const reply = await call("check", { ...subject(), limit: 500 }, signal);
    // Drawing the same list again would take the focus from it.
    const rules = JSON.stringify(reply.rules);
    if (rules !== shownRules) showRules(reply.rules, openRule);
    shownRules = rules;
    showSnapshot(reply);
  } catch (error) {
    if (signal.aborted) return;
    const { message, hint } = faultOf(error);
    showNoRules(`${message}${hint && `: ${hint}`}`);
    shownRules = "";
  }
  // Slow rules are run less often, so that they take at most a tenth of a worker's time.
  nextCheck = window.setTimeout(check, Math.max(CHECK_EVERY, 10 * (performance.now() - began)));
}

/** @param {Rule} rule */
function openRule(rule) {
  stop();
  const title = rule.error?.message ?? (rule.summary || rule.id);
  const notes = [note(rule.verdict, title, rule.error?.hint ?? (rule.total ? rule.help : ""))];
  showTable(rule, `Rule ${rule.id}: ${count(rule.total, "finding")}`, notes);
}

/** @param {Envelope} reply */
function showSnapshot({ snapshot: { rev, dirty } }) {
  byId("snapshot").textContent = rev && `at ${rev.slice(0, 10)}${dirty ? ", with changes" : ""}`;
}

/** @returns {Query[]} */
function remembered() {
  try {
    const queries = JSON.parse(localStorage.getItem("cfdb.history") ?? "[]");
    return queries.filter((/** @type {Query} */ query) => typeof query.cypher === "string");
  } catch {
    return [];
  }
}

/** @param {Query} query */
function remember(query) {
  const others = remembered().filter((earlier) => JSON.stringify(earlier) !== JSON.stringify(query));
  const queries = [query, ...others].slice(0, HISTORY);
  showHistory(queries, open);
  try {
    localStorage.setItem("cfdb.history", JSON.stringify(queries));
  } catch {
    // Storage that is full or turned off costs only the history.
  }
}
