// The query view: what is opened and run when, and what its address and the history keep of that.

import { writeAddress } from "../address.js";
import { call, faultOf } from "../api.js";
import { button, byId, note, typed } from "../dom.js";
import { unfold } from "../panes.js";
import { closeSource } from "../source.js";
import { subject } from "../subject.js";
import { currentVerdicts, onEdit, onVerdicts } from "../watch.js";
import { clearAnswer, markOutdated } from "./answer.js";
import * as editor from "./editor.js";
import { focusMissing, readFields, showFields } from "./fields.js";
import { remember, remembered } from "./history.js";
import { forgetRule, showRule } from "./rule.js";
import { run, stop } from "./run.js";
import { selectList, showCatalog, showHistory, showRules, showSchema } from "./sidebar.js";
import { STARTERS } from "./starters.js";
import { loadSchema, schema } from "./vocabulary.js";

/** @import { CatalogEntry } from "../api.js" */
/** @import { Query } from "./history.js" */

const form = typed("console", HTMLFormElement);
/** @type {CatalogEntry[]} */
let catalog = [];
/** The schema and the subject's catalog, once they are asked for. @type {Promise<void> | undefined} */
let loading;
/** What the answer's pane is about. @type {{query?: Query, rule?: string}} */
let shown = {};
/** The subject has changed since that was answered. */
let isForgotten = true;
/** The editor's text when it was last opened or run. Any other is a draft. */
let settled = "";

form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
  event.preventDefault();
  submit();
});
byId("stop").addEventListener("click", () => {
  stop();
  clearAnswer("Stopped");
});
window.addEventListener("pagehide", keepDraft);
editor.onChange(() => showFields(editor.text(), readFields()));
onVerdicts((verdicts) => {
  showRules(verdicts, openRule);
  if (shown.rule) showRule(shown.rule, verdicts);
  // What failed to load while the server or the settings were broken may load now.
  if (loading && !verdicts.isChecking && !verdicts.fault) loadLists();
});
onEdit(() => {
  const { query } = shown;
  if (!query) return;
  const again = button("link", () => answer(query), "Run it again");
  markOutdated(note("info", "The workspace has changed since this was asked. ", again));
});
showHistory(remembered(), open);

export function forget() {
  [loading, isForgotten] = [undefined, true];
  stop();
  forgetRule();
  clearAnswer("");
}

export async function show() {
  const wasForgotten = isForgotten;
  isForgotten = false;
  await ready();
  if (!wasForgotten) return;
  if (shown.rule) openRule(shown.rule);
  else if (shown.query) answer(shown.query);
  else if (!editor.text()) open({ cypher: STARTERS[0]?.cypher ?? "" }, false);
}

/** @param {URLSearchParams} link */
export async function follow(link) {
  const [rule, name, cypher] = [link.get("rule"), link.get("run"), link.get("q")];
  if (!rule && !name && !cypher) return show();
  isForgotten = false;
  leaveAnswer();
  clearAnswer("Loading…");
  await ready();
  if (rule) {
    listRules();
    return openRule(rule, false);
  }
  const text = cypher ?? catalog.find((entry) => entry.name === name)?.cypher;
  if (!text) return clearAnswer("", [note("error", `The catalog has no query ${name}.`)]);
  const args = [...link].filter(([key]) => key.startsWith("$")).map(([key, value]) => [key.slice(1), value]);
  open({ cypher: text, args: Object.fromEntries(args), since: link.get("since") ?? "HEAD" }, false);
}

export function listRules() {
  unfold("side");
  selectList("rules");
}

async function ready() {
  byId("query").ariaBusy = "true";
  loading ??= loadLists();
  await loading;
  byId("query").ariaBusy = "false";
}

async function loadLists() {
  try {
    if (!schema.nodes.length) {
      await loadSchema();
      showSchema(schema, open);
      showFields(editor.text(), readFields());
    }
    const { queries } = await call("catalog", { project: subject().project });
    // The editor has only line feeds.
    const loaded = queries.map((entry) => ({ ...entry, cypher: entry.cypher.replace(/\r\n?/g, "\n") }));
    if (JSON.stringify(loaded) !== JSON.stringify(catalog)) showCatalog(loaded, open);
    catalog = loaded;
  } catch (error) {
    catalog = [];
    showCatalog(faultOf(error), open);
  }
}

/**
 * Puts a query into the console, and runs it unless a parameter lacks its value.
 * @param {Query} query
 */
function open(query, isStep = true) {
  keepDraft();
  editor.load(query.cypher);
  showFields(query.cypher, query);
  settled = editor.text();
  if (!query.isDraft && !focusMissing()) return submit(isStep);
  leaveAnswer();
  clearAnswer(query.isDraft ? "" : "Fill in the parameters, then run.");
  writeAddress("query", linkTo({ cypher: settled, args: query.args }), isStep);
}

function submit(isStep = true) {
  const query = { cypher: editor.text(), ...readFields() };
  if (!query.cypher.trim()) return;
  settled = query.cypher;
  showHistory(remember(query), open);
  answer(query, isStep);
}

/** @param {Query} query */
function answer(query, isStep = true) {
  leaveAnswer();
  shown = { query };
  const link = linkTo(query);
  writeAddress("query", link, isStep);
  run(query, link.run);
}

/** @param {string} id */
function openRule(id, isStep = true) {
  leaveAnswer();
  shown = { rule: id };
  writeAddress("query", { rule: id }, isStep);
  showRule(id, currentVerdicts());
}

function leaveAnswer() {
  shown = {};
  stop();
  forgetRule();
  closeSource();
}

/** @param {Query} query */
function linkTo({ cypher, args = {}, since }) {
  const name = catalog.find((entry) => entry.cypher === cypher)?.name;
  const values = Object.entries(args).map(([key, value]) => /** @type {const} */ ([`$${key}`, value]));
  return { run: name, q: name ? undefined : cypher, since, ...Object.fromEntries(values) };
}

function keepDraft() {
  const cypher = editor.text();
  if (cypher.trim() && cypher !== settled) showHistory(remember({ cypher, ...readFields(), isDraft: true }), open);
}
