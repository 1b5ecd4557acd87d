// All that the page takes from libraries. The build serves this file with those bundled into it.

export { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
export { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
export { cpp, csharp } from "@codemirror/legacy-modes/mode/clike";
export { go } from "@codemirror/legacy-modes/mode/go";
export { typescript } from "@codemirror/legacy-modes/mode/javascript";
export { python } from "@codemirror/legacy-modes/mode/python";
export { rust } from "@codemirror/legacy-modes/mode/rust";
export { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
export { toml } from "@codemirror/legacy-modes/mode/toml";
export { searchKeymap } from "@codemirror/search";
export { Compartment, EditorState } from "@codemirror/state";
export { Decoration, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
export { tags } from "@lezer/highlight";
export { select } from "d3-selection";
export { zoom, zoomIdentity } from "d3-zoom";
export { default as Elk } from "elkjs/lib/elk-api.js";
