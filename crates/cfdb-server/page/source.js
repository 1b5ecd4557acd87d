// The pane that shows the source at a place.

import { call, faultOf } from "./api.js";
import { codeView } from "./code.js";
import { button, byId, note } from "./dom.js";
import * as libraries from "./libraries.js";
import { unfold } from "./panes.js";
import { subject } from "./subject.js";
import { onEdit } from "./watch.js";

/** @import { Place } from "./api.js" */

const { Compartment, Decoration, EditorState, EditorView, StreamLanguage, lineNumbers } = libraries;

/** Other files are coloured as C++, whose comments, strings and numbers are those of many languages. */
const MODES = [
  { files: /\.rs$/, mode: libraries.rust },
  { files: /\.([cm]?[jt]sx?|json|vue|svelte|astro)$/, mode: libraries.typescript },
  { files: /\.pyi?$/, mode: libraries.python },
  { files: /\.go$/, mode: libraries.go },
  { files: /\.cs$/, mode: libraries.csharp },
  { files: /\.toml$/, mode: libraries.toml },
];

const ofFile = new Compartment();
const view = codeView(byId("source-text"), "Source", [lineNumbers(), EditorState.readOnly.of(true), ofFile.of([])]);
let pending = new AbortController();
/** @type {Place | undefined} */
let shown;

byId("source-close").addEventListener("click", closeSource);
document.addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && closeSource());
onEdit(() => shown && load(shown, true));

/** The place that was last opened, while the pane is open. */
export function shownPlace() {
  return shown;
}

export function closeSource() {
  pending.abort();
  shown = undefined;
  byId("source").hidden = true;
}

/** @param {Place} place */
export function openSource(place) {
  shown = place;
  load(place, false);
}

/** @param {Place} place */
export function placeText({ file, line, col }) {
  return [file, line, line && col].filter(Boolean).join(":");
}

/**
 * A link that opens a place.
 * @param {Place} place
 */
export function placeLink(place, text = placeText(place)) {
  const link = button("link place", () => openSource(place), text);
  link.title = placeText(place);
  return link;
}

/**
 * @param {Place} place
 * @param {boolean} isAfterEdit If the file is no longer as it is shown, the place may be on another line, and is not marked.
 */
async function load(place, isAfterEdit) {
  pending.abort();
  pending = new AbortController();
  const { signal } = pending;
  let text = "";
  try {
    text = (await call("source", { ...subject(), file: place.file }, signal)).text;
    byId("source-notes").replaceChildren();
  } catch (error) {
    if (signal.aborted) return;
    byId("source-notes").replaceChildren(note("error", faultOf(error).message));
  }
  // Facts count only line feeds, and CodeMirror would end a line at a lone carriage return too.
  const doc = view.state.toText(text.replace(/\r\n/g, "\n").replaceAll("\r", " "));
  if (isAfterEdit && doc.eq(view.state.doc)) return;
  const isMarked = !isAfterEdit && place.line > 0 && place.line <= doc.lines;
  const { from } = doc.line(Math.max(1, Math.min(place.line, doc.lines)));
  const marks = Decoration.set(isMarked ? [Decoration.line({ class: "here" }).range(from)] : []);
  const { mode } = MODES.find(({ files }) => files.test(place.file)) ?? { mode: libraries.cpp };

  byId("source-name").textContent = isMarked ? placeText(place) : place.file;
  byId("source").hidden = false;
  if (!isAfterEdit) unfold("source");
  view.dispatch({
    changes: { from: 0, to: view.state.doc.length, insert: doc },
    effects: ofFile.reconfigure([StreamLanguage.define(mode), EditorView.decorations.of(marks)]),
  });
  // Apart from the change, as CodeMirror would clip the place to the text that it had before.
  view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "center" }) });
}
