// Completes the graph that rows hold, so that a drawing shows every edge among its nodes.

import { ask } from "../subject.js";
import { labelsOf } from "./cypher.js";
import { graphOf } from "./values.js";
import { schema } from "./vocabulary.js";

/** @import { Graph } from "./values.js" */

/**
 * Adds the ends of edges that came without them, and then all edges among the nodes, of the labels that the rows or
 * the query have.
 * @param {Graph} graph
 * @param {string} cypher
 * @param {AbortSignal} signal
 * @returns {Promise<Graph>}
 */
export async function completed(graph, cypher, signal) {
  const [nodes, edges] = [new Map(graph.nodes), new Map(graph.edges)];
  const returned = new Set([...edges.values()].map(({ label }) => label));
  const named = labelsOf(cypher);
  const types = schema.edges.filter(({ label }) => returned.has(label) || named.has(label));
  /** @param {string} query @param {string[]} ids */
  const add = async (query, ids) => {
    const found = graphOf((await ask(query, { ids }, signal)).rows);
    for (const [id, node] of found.nodes) nodes.set(id, node);
    for (const [key, edge] of found.edges) edges.set(key, edge);
  };
  // What `since` adds is no part of the stored facts.
  const pairs = types.flatMap(({ label, pairs }) =>
    pairs.filter(({ layer }) => layer !== "change").map((pair) => ({ label, ...pair })),
  );
  const lacking = () => [...edges.values()].flatMap(({ src, dst }) => [src, dst]).filter((id) => !nodes.has(id));

  const ends = pairs.filter(({ label }) => returned.has(label)).flatMap(({ from, to }) => [from, to]);
  for (const label of new Set(ends)) {
    if (lacking().length) await add(`MATCH (n:${label}) WHERE n.id IN $ids RETURN n`, lacking());
  }
  for (const id of lacking()) nodes.set(id, { id, label: "", name: id.slice(0, 8) });

  const present = new Set([...nodes.values()].map(({ label }) => label));
  for (const { label, from, to } of pairs.filter((pair) => present.has(pair.from) && present.has(pair.to))) {
    const query = `MATCH (a:${from})-[e:${label}]->(b:${to}) WHERE a.id IN $ids AND b.id IN $ids RETURN e`;
    await add(query, [...nodes.keys()]);
  }
  return { nodes, edges };
}
