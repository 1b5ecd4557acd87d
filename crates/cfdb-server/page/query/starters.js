// The queries that the catalog's list starts with.

/** @type {import("../api.js").CatalogEntry[]} */
export const STARTERS = [
  {
    name: "Most called",
    summary: "The functions with the most callers.",
    cypher: `MATCH (caller:Item)-[:CALLS]->(f:Item)
WHERE NOT f.is_extern AND NOT caller.is_test
RETURN f.qname AS function, count(*) AS callers, f.file AS file, f.line AS line
ORDER BY callers DESC, function LIMIT 50`,
  },
  {
    name: "Crate map",
    summary: "Which package depends on which, drawn.",
    cypher: `MATCH (package:Crate {is_extern: false})
OPTIONAL MATCH (package)-[edge:DEPENDS_ON]->(dependency:Crate {is_extern: false})
RETURN package, edge, dependency`,
  },
  {
    name: "Paths to a function",
    summary: "Its callers and theirs, drawn.",
    cypher: `// param symbol: symbol -- A qname, or a unique suffix of one.
MATCH p = (caller:Item)-[:CALLS|DISPATCHES_TO* SHORTEST 1..3]->(:Item {qname: $symbol})
WHERE NOT caller.is_test
RETURN p`,
  },
];
