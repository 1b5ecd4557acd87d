// The architecture view: which level is open, what is chosen in it, and when it is loaded again.

import { currentView, writeAddress } from "../address.js";
import { faultOf } from "../api.js";
import { button, byId, count, html, note, tabs, typed } from "../dom.js";
import { Drawing } from "../drawing/drawing.js";
import { openSource } from "../source.js";
import { bestMatches, suggest } from "../suggest.js";
import { onEdit, onVerdicts } from "../watch.js";
import { aboutLevel, aboutLink, aboutPart } from "./details.js";
import { diagramOf } from "./diagram.js";
import { matrixOf } from "./matrix.js";
import { Model } from "./model.js";
import { canOpen, lineage } from "./tree.js";

/** @import { Finding } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Level } from "./level.js" */
/** @import { Part } from "./tree.js" */
/** @typedef {Part[]} Choice Nothing, a part, or the two ends of an edge. */
/** @typedef {typeof actions} Actions */

const [withTests, withOutside] = [typed("with-tests", HTMLInputElement), typed("with-outside", HTMLInputElement)];
const drawing = new Drawing(byId("diagram"), "DOWN", () => actions.choose());

/** What is to be shown. Parts are held by their keys, which outlast a model. */
let wanted = { part: "", chosen: /** @type {string[]} */ ([]), isWhole: false };
/** @type {{loading: Promise<Model>, stop: AbortController, isLoaded: boolean, isOutdated: boolean} | undefined} */
let source;
/** @type {{model: Model, level: Level} | undefined} */
let shown;
/** @type {Finding[]} */
let findings = [];
/** The rules that have more findings than those. @type {string[]} */
let cutRules = [];
/** What the diagram or the matrix has, so that it is not drawn again for nothing. */
let drawn = "";
let newestTurn = 0;

const actions = {
  /** @param {Part} part */
  open: (part) => go({ part: part.key, chosen: [], isWhole: false }, true),
  /** @param {Choice} parts */
  choose: (...parts) => go({ ...wanted, chosen: parts.map(({ key }) => key) }),
  toggleWhole: () => go({ ...wanted, isWhole: !wanted.isWhole }),
  /** Chooses a part, or opens it if it is chosen. An item shows its source. @param {Part} part */
  press(part) {
    if (wanted.chosen.join("\n") === part.key && canOpen(part)) return actions.open(part);
    const place = part.items && shown?.model.tree.byKey.get(part.key)?.place;
    if (place) openSource(place);
    actions.choose(part);
  },
};

const selectForm = tabs("map-tabs", () => go(wanted));
withOutside.addEventListener("change", () => go(wanted));
withTests.addEventListener("change", () => {
  forget();
  go(wanted);
});
suggest(typed("find-part", HTMLInputElement), (text) => {
  const parts = [...(shown?.model.tree.byKey.values() ?? [])].filter(({ parent }) => parent);
  return bestMatches(parts, ({ title }) => title, text).map((part) => ({
    text: part.title,
    detail: part.kind,
    pick: () => go({ part: part.parent?.key ?? "", chosen: [part.key], isWhole: false }, true),
  }));
});
onVerdicts(({ rules, fault, isChecking }) => {
  const now = fault ? [] : rules.flatMap((rule) => rule.findings);
  cutRules = rules.filter(({ truncated }) => truncated).map(({ id }) => id);
  const isSame = JSON.stringify(now) === JSON.stringify(findings);
  if (!isSame) findings = now;
  // With no source, the last load failed, and what made it fail may be mended now.
  if (currentView() === "architecture" && (source ? !isSame : !fault && !isChecking)) show();
});
onEdit(() => {
  if (source) source.isOutdated = true;
  if (currentView() === "architecture") show();
});

export function forget() {
  newestTurn++;
  byId("architecture").ariaBusy = "false";
  source?.stop.abort();
  [source, shown, drawn] = [undefined, undefined, ""];
  drawing.clear();
  byId("matrix").replaceChildren();
}

/** @param {URLSearchParams} link */
export function follow(link) {
  if (withTests.checked !== link.has("tests")) forget();
  [withTests.checked, withOutside.checked] = [link.has("tests"), link.has("outside")];
  const chosen = [link.get("part"), link.get("uses")].filter((key) => key !== null);
  wanted = { part: link.get("in") ?? "", chosen, isWhole: link.has("all") };
  selectForm(link.has("matrix") ? "matrix" : "diagram");
}

export async function show() {
  const turn = ++newestTurn;
  byId("architecture").ariaBusy = "true";
  if (!shown) {
    byId("map-notes").replaceChildren(html("p", { class: "empty" }, "Loading the packages and what they use…"));
    byId("details").replaceChildren(html("p", { class: "muted" }, "Loading…"));
  }
  try {
    const model = await currentModel();
    const level = await model.level(await model.find(wanted.part), findings);
    if (turn !== newestTurn) return;
    shown = { model, level };
    showSurroundings(model, level);
    const choice = wanted.chosen.flatMap((key) => model.tree.byKey.get(key) ?? []);
    await Promise.all([showPicture(level, choice), showDetails(model, level, choice, turn)]);
  } catch (error) {
    if (turn !== newestTurn) return;
    forget();
    const { message, hint } = faultOf(error);
    byId("map-notes").replaceChildren(note("error", message, hint && `${hint} `, button("link", show, "Try again")));
    byId("details").replaceChildren();
  }
  if (turn === newestTurn) byId("architecture").ariaBusy = "false";
}

/** @param {typeof wanted} next */
function go(next, isStep = false) {
  if (next !== wanted) byId("details").scrollTo(0, 0);
  wanted = next;
  const [part, uses] = wanted.chosen;
  const flags = { tests: withTests.checked, outside: withOutside.checked, all: wanted.isWhole, matrix: isMatrix() };
  const set = Object.entries(flags).flatMap(([name, isSet]) => (isSet ? [[name, "1"]] : []));
  writeAddress("architecture", { in: wanted.part || undefined, part, uses, ...Object.fromEntries(set) }, isStep);
  show();
}

/**
 * A load that an edit overtakes is left to finish, so that a run of edits does not keep the server's workers busy.
 * @returns {Promise<Model>}
 */
async function currentModel() {
  if (!source || (source.isOutdated && source.isLoaded)) {
    const stop = new AbortController();
    const loading = Model.load({ withTests: withTests.checked, signal: stop.signal });
    source = { loading, stop, isLoaded: false, isOutdated: false };
  }
  const awaited = source;
  const model = await awaited.loading;
  awaited.isLoaded = true;
  return awaited.isOutdated ? currentModel() : model;
}

/**
 * @param {Model} model
 * @param {Level} level
 */
function showSurroundings(model, { part, children }) {
  const cut = cutRules.map((id) => ({ code: id, message: "It has more findings than are marked here." }));
  const warnings = [...model.warnings, ...cut];
  const way = lineage(part).filter((it) => it === part || it.children.length > 1);
  const crumbs = way.map((it) =>
    it === part ? html("b", {}, it.name) : button("link", () => actions.open(it), it.name),
  );
  byId("crumbs").replaceChildren(...crumbs.flatMap((crumb, index) => (index ? [" › ", crumb] : [crumb])));
  const listed = warnings.map(({ code, message }) => note("warning", code.replaceAll("_", " "), message));
  const summary = html("summary", { class: "warning" }, `${count(warnings.length, "warning")} about these facts`);
  byId("map-notes").replaceChildren(
    warnings.length ? html("details", {}, summary, ...listed) : "",
    children.length ? "" : html("p", { class: "empty" }, "There is no code here that cfdb reads."),
  );
}

/**
 * @param {Level} level
 * @param {Choice} choice
 */
async function showPicture(level, choice) {
  const picture = diagramOf(level, { withOutside: withOutside.checked, isWhole: wanted.isWhole, choice }, actions);
  const weights = isMatrix() && level.links.map((link) => [link.count, link.flagged.length]);
  const content = JSON.stringify([picture.boxes, picture.arrows, picture.links, wanted.isWhole, weights]);
  if (content !== drawn) {
    drawn = content;
    if (isMatrix()) byId("matrix").replaceChildren(matrixOf(level, withOutside.checked, actions));
    else await drawing.show(picture, choice[0]?.key);
  }
  drawing.choose(...wanted.chosen);
}

/**
 * @param {Model} model
 * @param {Level} level
 * @param {Choice} choice
 * @param {number} turn
 */
async function showDetails(model, level, [part, used], turn) {
  /** @param {Child[]} children */
  const fill = (children) => byId("details").replaceChildren(html("div", {}, ...children));
  const link = level.links.find(({ from, to }) => from === part && to === used);
  if (!link) return fill(part ? aboutPart(part, level, actions) : aboutLevel(level, actions));
  fill(aboutLink(link, "Loading its places…", actions));
  const places = await model.places(link).catch((error) => (turn === newestTurn ? faultOf(error).message : ""));
  if (turn === newestTurn) fill(aboutLink(link, places, actions));
}

function isMatrix() {
  return !byId("matrix").hidden;
}
