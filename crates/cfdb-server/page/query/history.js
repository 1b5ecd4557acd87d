// The queries that were run, or typed and then replaced, kept in the browser.

/** @typedef {{cypher: string, args?: Record<string, string>, since?: string, isDraft?: boolean}} Query */

const [KEY, MOST] = ["cfdb.history", 50];

/** @returns {Query[]} Newest first. */
export function remembered() {
  try {
    const queries = JSON.parse(localStorage.getItem(KEY) ?? "[]");
    return queries.filter((/** @type {Query} */ query) => typeof query.cypher === "string");
  } catch {
    return [];
  }
}

/**
 * @param {Query} query
 * @returns {Query[]} All that are now remembered.
 */
export function remember(query) {
  const key = (/** @type {Query} */ { cypher, args, since }) => JSON.stringify([cypher, args, since]);
  const queries = [query, ...remembered().filter((earlier) => key(earlier) !== key(query))].slice(0, MOST);
  try {
    localStorage.setItem(KEY, JSON.stringify(queries));
  } catch {
    // Storage that is full or turned off costs only the history.
  }
  return queries;
}
