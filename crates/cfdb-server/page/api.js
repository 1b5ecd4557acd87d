// The server's verbs, and the parts of their replies that the page reads.

import { askForToken, token } from "./login.js";

/** @typedef {{file: string, line: number, col: number, len?: number}} Place */
/** @typedef {{code: string, message: string}} Warning */
/** @typedef {{kind: string, message: string, hint: string, place?: Place}} Fault */
/** @typedef {{code: string, severity: string, message: string, help?: string, place?: Place}} Diagnostic */
/** @typedef {Diagnostic & {fingerprint: string, path?: {name: string, place?: Place}[]}} Finding */
/** @typedef {{keyspace: string, digest: string, rev: string, dirty: boolean}} Snapshot */
/** @typedef {Record<string, unknown>} Row */
/** @typedef {{columns: string[], rows: Row[], total: number, truncated: boolean, warnings: Warning[]}} Table */
/** @typedef {{snapshot: Snapshot, meta: {refreshed: string[], elapsed_ms: number}}} Envelope */
/** @typedef {{id: string, verdict: string, summary: string, help: string, error?: Fault}} Verdict */
/** @typedef {Table & Verdict & {findings: Finding[], diagnostics: Diagnostic[]}} Rule */
/** @typedef {{name: string, summary: string, cypher: string}} CatalogEntry */
/** @typedef {{name: string, type: string, doc: string, values?: string[]}} Attribute */
/** @typedef {{label: string, doc: string, layer: string, attributes: Attribute[]}} NodeType */
/** @typedef {{label: string, doc: string, pairs: {from: string, to: string, layer: string}[]}} EdgeType */
/** @typedef {{nodes: NodeType[], edges: EdgeType[]}} Schema */
/**
 * @typedef {object} Replies
 * @property {Table & Envelope} query
 * @property {Table & Envelope} run
 * @property {{rules: Rule[], warnings: Warning[]} & Envelope} check
 * @property {{queries: CatalogEntry[]}} catalog
 * @property {Schema} schema
 * @property {{text: string} & Envelope} source
 * @property {{default: string, projects: string[]}} projects
 * @property {{snapshots: (Snapshot & {project: string})[]}} snapshots
 * @property {{fingerprint: string}} fingerprint
 */

export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor(fault) {
    super(fault.message);
    this.fault = fault;
  }
}

/** @type {Promise<unknown>} */
let lastFingerprint = Promise.resolve();

/**
 * @template {keyof Replies} V
 * @param {V} verb
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[V]>}
 */
export async function call(verb, request, signal) {
  // A fingerprint holds the server's warmest worker for a moment. Waiting for that is quicker than warming another.
  await lastFingerprint;
  const reply = send(verb, request, signal);
  if (verb === "fingerprint") lastFingerprint = Promise.allSettled([reply]);
  const answer = await reply;
  signal?.throwIfAborted();
  return answer;
}

/**
 * @param {unknown} error What `call`, or the code around it, threw.
 * @returns {Fault}
 */
export function faultOf(error) {
  if (error instanceof Refusal) return error.fault;
  reportError(error);
  return { kind: "internal", message: `The page failed: ${error}`, hint: "" };
}

/**
 * @param {string} verb
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
async function send(verb, request, signal) {
  for (;;) {
    const sent = token();
    const headers = { "Content-Type": "application/json", ...(sent && { Authorization: `Bearer ${sent}` }) };
    const { status, reply } = await fetch(`v1/${verb}`, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      signal,
    })
      .then(async (response) => ({ status: response.status, reply: await response.json() }))
      .catch(() => {
        const hint = "Is `cfdb serve` still running?";
        throw new Refusal({ kind: "unreachable", message: "The server does not answer", hint });
      });
    if (status === 200) return reply;
    if (status !== 401) throw new Refusal(reply.error);
    if (sent === token()) await askForToken();
  }
}
