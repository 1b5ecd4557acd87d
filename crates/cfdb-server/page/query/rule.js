// One rule's findings as the answer. They follow the verdicts, and so does a finding whose source is open.

import { count, note } from "../dom.js";
import { closeSource, openSource, placeLink, placeText, shownPlace } from "../source.js";
import { VERDICTS } from "../status.js";
import { clearAnswer, markOutdated, showAnswer } from "./answer.js";

/** @import { Rule } from "../api.js" */
/** @import { Verdicts } from "../watch.js" */

/** @type {Rule | undefined} */
let shown;

export function forgetRule() {
  shown = undefined;
}

/**
 * @param {string} id
 * @param {Verdicts} verdicts
 */
export function showRule(id, { rules, isChecking, fault }) {
  const rule = rules.find((candidate) => candidate.id === id);
  if (!rule) {
    shown = undefined;
    return clearAnswer(isChecking ? "Checking…" : "", isChecking ? [] : [note("error", `Rule ${id} has no verdict.`)]);
  }
  if (JSON.stringify(rule) !== JSON.stringify(shown)) {
    followSource(shown, rule);
    fill(rule);
    shown = rule;
  }
  if (fault) markOutdated(note("error", "These findings may be out of date."));
  else markOutdated(isChecking ? note("info", "Something has changed. Checking again…") : undefined);
}

/** @param {Rule} rule */
function fill(rule) {
  const rows = rule.findings.map(({ message, place, path = [] }) => {
    const steps = path.map((step) => ({ name: step.name, file: "", ...step.place }));
    return { finding: message, file: place?.file ?? "", line: place?.line ?? 0, col: place?.col ?? 0, path: steps };
  });
  const columns = ["finding", "file", "line", "col", ...(rows.some(({ path }) => path.length) ? ["path"] : [])];
  const notes = rule.diagnostics.map(({ severity, message, help, place }) =>
    note(
      severity,
      message,
      place && (place.file.endsWith(".cypher") ? placeText(place) : placeLink(place)),
      help && ` ${help}`,
    ),
  );
  const word = Object.entries(VERDICTS).find(([verdict]) => verdict === rule.verdict)?.[1];
  showAnswer({
    table: { ...rule, columns, rows },
    status: `Rule ${rule.id}, ${word}: ${count(rule.total, "finding")}`,
    notes: [note(rule.verdict, rule.summary || rule.id, rule.total > 0 && rule.help), ...notes],
  });
}

/**
 * @param {Rule | undefined} before
 * @param {Rule} now
 */
function followSource(before, now) {
  const open = shownPlace();
  const earlier = before?.findings.find(({ place }) => open && place && placeText(place) === placeText(open));
  if (!earlier || before?.id !== now.id) return;
  const place = now.findings.find(({ fingerprint }) => fingerprint === earlier.fingerprint)?.place;
  if (place) openSource(place);
  else closeSource();
}
