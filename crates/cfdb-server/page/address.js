// The address bar, which holds all that decides what the page shows.

import { subject } from "./subject.js";

/** @typedef {"architecture" | "query"} View */
/** @typedef {Record<string, string | undefined>} Fields */

/** @type {Record<View, Fields>} */
const fieldsOf = { architecture: {}, query: {} };
/** @type {View} */
let current = "architecture";

export function readAddress() {
  const link = new URLSearchParams(location.hash.slice(1));
  const isQuery = link.get("view") === "query" || ["q", "run", "rule"].some((name) => link.has(name));
  current = isQuery ? "query" : "architecture";
  return { view: current, link };
}

export function currentView() {
  return current;
}

/** @param {View} view */
export function enterView(view) {
  current = view;
  writeAddress(view, fieldsOf[view]);
}

/**
 * Notes what a view shows. Fields that are undefined are left out.
 * @param {View} view
 * @param {Fields} fields
 * @param {boolean} [isStep] The browser's Back button returns to the address before this one.
 */
export function writeAddress(view, fields, isStep = true) {
  fieldsOf[view] = fields;
  if (view !== current) return;
  const { project, keyspace } = subject();
  const link = new URLSearchParams();
  for (const [name, value] of Object.entries({ view, project, snapshot: keyspace, ...fields })) {
    if (value !== undefined) link.set(name, value);
  }
  if (location.hash !== `#${link}`) history[isStep ? "pushState" : "replaceState"](null, "", `#${link}`);
}
