// The Cypher editor.

import { codeView } from "../code.js";
import { byId, typed } from "../dom.js";
import * as libraries from "../libraries.js";
import { unfold } from "../panes.js";
import { complete } from "./completion.js";
import { language } from "./cypher.js";

/** @import { Place } from "../api.js" */
/** @typedef {{place: Place, kind: "error" | "warning"}} Mark */

const { Compartment, Decoration, EditorView, isolateHistory, keymap } = libraries;

const marks = new Compartment();
/** @type {(() => void)[]} */
const listeners = [];

const view = codeView(byId("cypher"), "Cypher", [
  language,
  libraries.history(),
  libraries.bracketMatching(),
  libraries.autocompletion({ override: [complete], icons: false, interactionDelay: 0 }),
  libraries.placeholder("MATCH (f:Item {kind: 'Fn'}) RETURN f.qname, f.file, f.line"),
  keymap.of([
    { key: "Mod-Enter", run: submit },
    { key: "Ctrl-Enter", run: submit },
    { key: "Tab", run: libraries.acceptCompletion },
    ...libraries.defaultKeymap,
    ...libraries.historyKeymap,
  ]),
  marks.of([]),
  libraries.EditorState.transactionExtender.of(({ docChanged }) =>
    docChanged ? { effects: marks.reconfigure([]) } : null,
  ),
  EditorView.domEventHandlers({ beforeinput: typeOver }),
  EditorView.lineWrapping,
  EditorView.updateListener.of(({ docChanged }) => {
    if (docChanged) for (const listener of listeners) listener();
  }),
]);

export function text() {
  return view.state.doc.toString();
}

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/**
 * Replaces the query, as one step that can be undone.
 * @param {string} cypher
 */
export function load(cypher) {
  if (cypher === text()) return;
  const changes = { from: 0, to: view.state.doc.length, insert: cypher };
  view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true, annotations: isolateHistory.of("full") });
}

/** @param {string} name */
export function insert(name) {
  unfold("cypher");
  view.dispatch(view.state.replaceSelection(name));
  view.focus();
}

/**
 * Underlines these places, and no others.
 * @param {Mark[]} wanted
 */
export function mark(wanted) {
  const ranges = wanted.flatMap(({ place, kind }) => {
    const { from, to } = rangeOf(place);
    return from < to ? [Decoration.mark({ tagName: "mark", class: kind }).range(from, to)] : [];
  });
  const shown = ranges.slice(0, 1).map(({ from }) => EditorView.scrollIntoView(from));
  view.dispatch({ effects: [marks.reconfigure(EditorView.decorations.of(Decoration.set(ranges, true))), ...shown] });
}

/**
 * What puts another name in place of the first of `names` that stands at or after a place, on its line.
 * @param {Place} place
 * @param {string[]} names
 */
export function corrector(place, names) {
  const [{ doc }, { from: start }] = [view.state, rangeOf(place)];
  const rest = doc.sliceString(start, doc.lineAt(start).to);
  const wrong = names.find((name) => rest.includes(name));
  if (!wrong) return undefined;
  const from = start + rest.indexOf(wrong);
  return (/** @type {string} */ right) => {
    if (view.state.doc !== doc) return;
    const changes = { from, to: from + wrong.length, insert: right };
    view.dispatch({ changes, annotations: isolateHistory.of("full") });
  };
}

/** @param {Place} place */
function rangeOf({ line: number, col, len }) {
  const { doc } = view.state;
  if (number < 1 || number > doc.lines) return { from: 0, to: 0 };
  const line = doc.line(number);
  // Places count characters, and not the UTF-16 units that strings do.
  const characters = [...line.text];
  const before = Math.max(0, Math.min(col - 1, characters.length - 1));
  const rest = characters.slice(before);
  const marked = len ? rest.slice(0, len).join("") : (/^[$\w]+|^'[^']*'|^./u.exec(rest.join(""))?.[0] ?? "");
  const from = line.from + characters.slice(0, before).join("").length;
  return { from, to: from + marked.length };
}

/**
 * Left to type over a selection by itself, a browser tries to keep its colour in a style that the page's policy forbids.
 * @param {InputEvent} event
 */
function typeOver({ inputType, data }) {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

function submit() {
  typed("console", HTMLFormElement).requestSubmit();
  return true;
}
