// The project and the snapshot that every question is about.

import { call } from "./api.js";
import { byId, html, typed } from "./dom.js";

/** @import { Envelope, Row, Table } from "./api.js" */

const projects = typed("project", HTMLSelectElement);
const keyspaces = typed("keyspace", HTMLSelectElement);
/** @type {string[]} */
let known = [];

keyspaces.addEventListener("focus", listSnapshots);

/** As fields of a request. */
export function subject() {
  return { project: projects.value || undefined, keyspace: keyspaces.value || undefined };
}

/** @param {() => void} listener Called when the user chooses another. */
export function onSubjectChosen(listener) {
  projects.addEventListener("change", () => {
    setSubject(projects.value, "");
    listener();
  });
  keyspaces.addEventListener("change", listener);
}

export async function loadProjects() {
  known = (await call("projects", {})).projects;
}

/**
 * A name that the server lacks is chosen all the same, so that it says so and no other answers in its place.
 * @param {string} project The server's own if empty.
 * @param {string} keyspace The working tree if empty.
 */
export function setSubject(project, keyspace) {
  offer(projects, known, project || (known[0] ?? ""));
  offer(keyspaces, [""], keyspace);
  listSnapshots();
}

/** @param {Envelope} reply */
export function showRevision({ snapshot: { rev, dirty } }) {
  byId("snapshot").textContent = rev && `at ${rev.slice(0, 10)}${dirty ? ", with changes" : ""}`;
}

/**
 * All the rows of a query about the subject, however many one reply may hold.
 * @param {string} cypher
 * @param {Row} params Those that the query does not name are left out.
 * @param {AbortSignal} [signal]
 */
export function ask(cypher, params, signal) {
  const named = Object.entries(params).filter(([name]) => new RegExp(`\\$${name}\\b`).test(cypher));
  const request = { ...subject(), cypher, params: Object.fromEntries(named) };
  return whole((offset) => call("query", { ...request, offset }, signal));
}

/**
 * @param {(offset: number) => Promise<Table & Envelope>} page
 * @returns {Promise<Table & Envelope>}
 */
export async function whole(page) {
  const reply = await page(0);
  while (reply.rows.length < reply.total) {
    const next = await page(reply.rows.length);
    // Pages from before and after an edit do not fit together.
    if (next.snapshot.digest !== reply.snapshot.digest) return whole(page);
    if (!next.rows.length) break;
    reply.rows = reply.rows.concat(next.rows);
  }
  return { ...reply, truncated: reply.rows.length < reply.total };
}

async function listSnapshots() {
  const { project } = subject();
  // If this fails, so does the check of the rules, which says why.
  const reply = await call("snapshots", { project }).catch(() => undefined);
  if (!reply || project !== subject().project) return;
  const own = reply.snapshots.filter((snapshot) => snapshot.project === project);
  offer(keyspaces, ["", ...own.map(({ keyspace }) => keyspace)], keyspaces.value);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 * @param {string} chosen
 */
function offer(select, names, chosen) {
  const values = [...new Set([...names, chosen])];
  if (JSON.stringify(values) !== JSON.stringify([...select.options].map(({ value }) => value))) {
    select.replaceChildren(...values.map((value) => html("option", { value }, value || "working tree")));
  }
  select.value = chosen;
}
