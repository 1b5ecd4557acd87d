// Keeps the rules' verdicts up to date: it asks for the workspace's fingerprint, and checks when that changes.

import { call, faultOf } from "./api.js";
import { showLooked, showVerdicts } from "./status.js";
import { showRevision, subject } from "./subject.js";

/** @import { Fault, Rule } from "./api.js" */
/**
 * @typedef {object} Verdicts
 * @property {Rule[]} rules The last that are known.
 * @property {boolean} isChecking Newer ones are on their way.
 * @property {Fault} [fault] Why they are not those of the source as it is.
 */

/** The pause between two looks, in milliseconds. Within these bounds, looking takes a tenth of one worker's time. */
const [SHORTEST_PAUSE, LONGEST_PAUSE] = [500, 2000];
const FINDINGS_PER_RULE = 1000;
/** A check that failed for these reasons may succeed with nothing changed. */
const PASSING_FAULTS = ["unreachable", "busy"];

/** @type {Verdicts} */
let verdicts = { rules: [], isChecking: true };
/** @type {((verdicts: Verdicts) => void)[]} */
const verdictListeners = [showVerdicts];
/** @type {(() => void)[]} */
const editListeners = [];
let watching = new AbortController();

export function currentVerdicts() {
  return verdicts;
}

/** @param {(verdicts: Verdicts) => void} listener */
export function onVerdicts(listener) {
  verdictListeners.push(listener);
}

/** @param {() => void} listener Called when the working tree is the subject, and has changed. */
export function onEdit(listener) {
  editListeners.push(listener);
}

/** Starts afresh, for the subject that is now chosen. */
export async function watchSubject() {
  watching.abort();
  watching = new AbortController();
  const { signal } = watching;
  const { project, keyspace } = subject();
  publish({ rules: [], isChecking: true });
  let [latest, checked, readable, isBusy] = ["", "", "", false];

  // A check is left to finish, as the server would finish it anyway. One more follows if it was overtaken.
  const catchUp = async () => {
    isBusy = true;
    do {
      checked = latest;
      const outcome = await check(signal);
      if (signal.aborted) return;
      publish({ ...outcome, isChecking: checked !== latest });
    } while (checked !== latest);
    isBusy = false;
  };

  while (!signal.aborted) {
    const began = performance.now();
    // A failure stands for a fingerprint too: the check that it starts says what is wrong.
    const look = await call("fingerprint", { project }, signal).catch((error) => ({ failure: String(error) }));
    if (signal.aborted) return;
    const seen = "failure" in look ? look.failure : look.fingerprint;
    const isNew = seen !== latest;
    latest = seen;
    if (isNew) publish({ ...verdicts, isChecking: true });
    if ("fingerprint" in look) {
      showLooked(new Date());
      const isEdited = readable && readable !== look.fingerprint && !keyspace;
      readable = look.fingerprint;
      if (isEdited) for (const listener of editListeners) listener();
    }
    if (!isBusy && (isNew || PASSING_FAULTS.includes(verdicts.fault?.kind ?? ""))) catchUp();
    await pause(Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, 9 * (performance.now() - began))));
  }
}

/** @param {AbortSignal} signal */
async function check(signal) {
  try {
    const reply = await call("check", { ...subject(), limit: FINDINGS_PER_RULE }, signal);
    showRevision(reply);
    // While a manifest cannot be read, the server answers from the last facts that it has.
    const [message, ...causes] = reply.warnings.filter(({ code }) => code === "stale_snapshot").map((it) => it.message);
    return { rules: reply.rules, fault: message ? { kind: "workspace", message, hint: causes.join("\n") } : undefined };
  } catch (error) {
    if (signal.aborted) return verdicts;
    const fault = faultOf(error);
    if (fault.message.startsWith("there is no .cypher rule")) return { rules: [] };
    return { rules: verdicts.rules, fault };
  }
}

/** @param {Verdicts} next */
function publish(next) {
  verdicts = next;
  for (const listener of verdictListeners) listener(verdicts);
}

/**
 * Goes on for as long as the page is out of view.
 * @param {number} milliseconds
 */
async function pause(milliseconds) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
