// The pane that shows the source at a place.

import { call, faultOf, subject } from "./api.js";
import { byId, html, span, tokens } from "./dom.js";

/** @import { Place } from "./api.js" */

/** The lines shown on each side of the place; a generated file may have many more. */
const CONTEXT = 1500;

const KEYWORDS =
  "as async await break class const continue else enum export extends fn for function if impl implements import in " +
  "interface let loop match mod mut pub return self static struct trait type unsafe use where while";
const CODE = new RegExp(
  [
    /(?<comment>\/\/.*)/.source,
    /(?<string>"(?:\\.|[^"\\])*"|(?<![&<\w])'(?:\\.|[^'\\])*'(?!\w))/.source,
    /(?<number>\b\d[\d_.]*\b)/.source,
    `(?<keyword>\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b)`,
  ].join("|"),
  "g",
);

let pending = new AbortController();

byId("source-close").addEventListener("click", closeSource);
document.addEventListener("keydown", (event) => event.key === "Escape" && closeSource());

export function closeSource() {
  pending.abort();
  byId("source").hidden = true;
}

/** @param {Place} place */
export async function openSource({ file, line, col }) {
  pending.abort();
  pending = new AbortController();
  const { signal } = pending;
  let content;
  try {
    const { text } = await call("source", { ...subject(), file }, signal);
    content = html("pre", { class: "lines" });
    const first = Math.max(0, line - CONTEXT);
    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    for (const [index, code] of lines.slice(first, line + CONTEXT).entries()) {
      const number = first + index + 1;
      const spans = code.length > 1000 ? [code] : tokens(code, CODE).map(span);
      content.append(html("div", { "data-line": number, class: number === line && "here" }, ...spans));
    }
  } catch (error) {
    if (signal.aborted) return;
    content = html("p", { class: "empty" }, faultOf(error).message);
  }
  byId("source-name").textContent = [file, line, col].filter(Boolean).join(":");
  byId("source-text").replaceChildren(content);
  byId("source").hidden = false;
  content.querySelector(".here")?.scrollIntoView({ block: "center", inline: "start" });
}
