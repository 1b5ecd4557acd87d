// What the header says of the workspace: the verdicts, when it was last looked at, and what keeps it from being read.

import { byId, html, note } from "./dom.js";

/** @import { Fault } from "./api.js" */
/** @import { Verdicts } from "./watch.js" */

/** From worst to best. */
export const VERDICTS = { error: "broken", fail: "failed", unknown: "cannot tell", pass: "passed" };

/** @param {Verdicts} verdicts */
export function showVerdicts({ rules, isChecking, fault }) {
  const tally = Object.entries(VERDICTS).flatMap(([verdict, word]) => {
    const { length } = rules.filter((rule) => rule.verdict === verdict);
    return length ? [html("b", { class: verdict }, `${length} ${word}`)] : [];
  });
  const badge = byId("verdicts");
  if (fault) badge.replaceChildren("Rules", html("b", { class: "error" }, "not checked"));
  else if (isChecking) badge.replaceChildren("Rules", ...tally, html("i", {}, "checking…"));
  else badge.replaceChildren(rules.length ? "Rules" : "No rules", ...tally);
  badge.ariaBusy = String(isChecking);
  showTrouble(fault);
}

/** @param {Date} time */
export function showLooked(time) {
  byId("looked").textContent = `looked at ${time.toLocaleTimeString("en-GB")}`;
}

/** @param {Fault} [fault] */
export function showTrouble(fault) {
  const notes = fault ? [note("error", fault.message, fault.hint)] : [];
  // The same alert again would be read out again.
  if (byId("trouble").textContent !== (notes[0]?.textContent ?? "")) byId("trouble").replaceChildren(...notes);
}
