// The server's verbs, and the parts of their replies that the page reads.

import { byId, typed } from "./dom.js";

/** @typedef {{file: string, line: number, col: number, len?: number}} Place */
/** @typedef {{code: string, message: string}} Warning */
/** @typedef {{kind: string, message: string, hint: string, place?: Place}} Fault */
/** @typedef {{keyspace: string, digest: string, rev: string, dirty: boolean}} Snapshot */
/** @typedef {Record<string, unknown>} Row */
/** @typedef {{columns: string[], rows: Row[], total: number, truncated: boolean, warnings: Warning[]}} Table */
/** @typedef {{snapshot: Snapshot, meta: {refreshed: string[], elapsed_ms: number}}} Envelope */
/** @typedef {Table & {id: string, verdict: string, summary: string, help: string, error?: Fault}} Rule */
/** @typedef {{name: string, summary: string, cypher: string}} CatalogEntry */
/** @typedef {{name: string, type: string, doc: string, values?: string[]}} Attribute */
/** @typedef {{label: string, doc: string, attributes: Attribute[]}} NodeType */
/** @typedef {{label: string, doc: string, pairs: {from: string, to: string}[]}} EdgeType */
/** @typedef {{nodes: NodeType[], edges: EdgeType[]}} Schema */
/**
 * @typedef {object} Replies
 * @property {Table & Envelope} query
 * @property {{rules: Rule[]} & Envelope} check
 * @property {{queries: CatalogEntry[]}} catalog
 * @property {Schema} schema
 * @property {{text: string} & Envelope} source
 * @property {{default: string, projects: string[]}} projects
 * @property {{snapshots: Snapshot[]}} snapshots
 */

export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor(fault) {
    super(fault.message);
    this.fault = fault;
  }
}

/**
 * @template {keyof Replies} V
 * @param {V} verb
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[V]>}
 */
export async function call(verb, request, signal) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/${verb}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(request),
    signal,
  });
  const reply = await response.json();
  if (response.status === 401) {
    await askForToken();
    return call(verb, request, signal);
  }
  if (!response.ok) throw new Refusal(reply.error);
  return reply;
}

/**
 * @param {unknown} error What `call` threw.
 * @returns {Fault}
 */
export function faultOf(error) {
  if (error instanceof Refusal) return error.fault;
  return { kind: "io", message: `The server did not answer (${error}).`, hint: "Is `cfdb serve` still running?" };
}

/** The project and the snapshot that are chosen in the header. */
export function subject() {
  const [project, keyspace] = ["project", "keyspace"].map((id) => typed(id, HTMLSelectElement).value || undefined);
  return { project, keyspace };
}

/** @returns {Promise<void>} */
function askForToken() {
  const dialog = typed("login", HTMLDialogElement);
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => {
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      // A header cannot carry anything else, and no token holds it.
      sessionStorage.setItem("token", typed("token", HTMLInputElement).value.replace(/[^!-~]/g, ""));
      dialog.close();
      resolve();
    };
    byId("login-form").addEventListener("submit", submit, { once: true });
  });
}
