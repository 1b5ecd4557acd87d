// CodeMirror, in the page's colours.

import { EditorView, HighlightStyle, keymap, searchKeymap, syntaxHighlighting, tags } from "./libraries.js";

/** @import { Extension } from "@codemirror/state" */

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--string)" },
  { tag: [tags.number, tags.atom, tags.special(tags.variableName)], color: "var(--number)" },
  { tag: tags.typeName, color: "var(--accent)" },
  { tag: [tags.comment, tags.meta], color: "var(--muted)" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%", minHeight: "inherit", maxHeight: "inherit", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { flexGrow: "1", overflow: "auto", fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)", fontVariantLigatures: "none" },
  ".cm-line": { padding: "0 14px" },
  ".cm-gutters": { border: "none", background: "var(--page)", color: "var(--muted)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip, .cm-panels": { border: "1px solid var(--rule)", background: "var(--panel)", color: "var(--text)" },
  ".cm-textfield, .cm-button": { background: "var(--page)", color: "var(--text)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--page)" },
  ".cm-completionInfo": { fontFamily: "system-ui, sans-serif" },
  ".here": { background: "color-mix(in srgb, var(--doubt) 16%, transparent)" },
  mark: { background: "none", color: "inherit", textDecoration: "underline wavy var(--doubt)" },
  "mark.error": { textDecorationColor: "var(--bad)" },
});

/**
 * CodeMirror's styles are objects in a shadow root. Elsewhere they are a `<style>`, which the page's policy forbids.
 * @param {HTMLElement} host
 * @param {string} label
 * @param {Extension} extensions
 */
export function codeView(host, label, extensions) {
  const root = host.attachShadow({ mode: "open" });
  const shared = [THEME, syntaxHighlighting(COLOURS), keymap.of(searchKeymap)];
  const named = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
  return new EditorView({ root, parent: root, extensions: [extensions, shared, named] });
}
