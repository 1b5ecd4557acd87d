// Runs one query at a time, and shows what comes of it.

import { call, faultOf } from "../api.js";
import { byId, count } from "../dom.js";
import { showRevision, subject, whole } from "../subject.js";
import { clearAnswer, showAnswer } from "./answer.js";
import * as editor from "./editor.js";
import { faultNote, placeOf, warningNote } from "./hints.js";

/** @import { Query } from "./history.js" */

let running = new AbortController();

export function stop() {
  running.abort();
  showBusy(false);
}

/**
 * @param {Query} query
 * @param {string} [name] Its name in the catalog. By that, it gets the parameters that the settings have for it.
 */
export async function run({ cypher, args, since }, name) {
  stop();
  running = new AbortController();
  const { signal } = running;
  showBusy(true);
  byId("status").textContent = "Running…";

  const request = { ...subject(), args, since, ...(name ? { name } : { cypher }) };
  const send = (/** @type {number} */ offset) => call(name ? "run" : "query", { ...request, offset }, signal);
  const fileOf = (file = "") => (name && file.endsWith(`${name}.cypher`) ? file : "query");
  const mark = (/** @type {editor.Mark[]} */ marks) => {
    if (editor.text() === cypher) editor.mark(marks.filter(({ place }) => place.file === fileOf(place.file)));
  };
  try {
    const table = await send(0);
    const { refreshed, elapsed_ms: elapsed } = table.meta;
    const reread = refreshed.length ? `, after reading ${count(refreshed.length, "changed file")}` : "";
    const status = `${count(table.total, "row")} in ${Math.ceil(elapsed)} ms${reread}`;
    const notes = table.warnings.map((warning) => warningNote(warning, fileOf(placeOf(warning.message)?.file)));
    showAnswer({ table, status, notes, cypher, args, fetchAll: () => whole(send) });
    showRevision(table);
    mark(table.warnings.flatMap(({ message }) => placeOf(message) ?? []).map((place) => ({ place, kind: "warning" })));
  } catch (error) {
    if (signal.aborted) return;
    const fault = faultOf(error);
    clearAnswer("", [faultNote(fault, fileOf(fault.place?.file))]);
    mark(fault.place ? [{ place: fault.place, kind: "error" }] : []);
  }
  showBusy(false);
}

/** @param {boolean} isBusy */
function showBusy(isBusy) {
  byId("answer").ariaBusy = String(isBusy);
  byId("stop").hidden = !isBusy;
}
