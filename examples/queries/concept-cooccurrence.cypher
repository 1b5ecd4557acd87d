// Finds functions of one concept that never reach the concepts that must go with it.
// For example, an operator's override with no expiry and no audit. Each missing concept is a row.
// message: {item} never reaches {missing}
// key: item, missing
// param concept: concept -- The concept whose functions to check.
// param requires: concepts -- The concepts that each must have, or reach by calls.
// param include_tests = false -- Whether to check tests.
// param path = '' -- Only files whose path starts with this.
MATCH (f:Item)-[:LABELED_AS]->(c:Concept)
WHERE list_contains(c.names, $concept) AND f.kind IN ['Fn', 'Method'] AND f.body_hash <> '' AND NOT f.is_extern
  AND ($include_tests OR NOT f.is_test) AND f.file STARTS WITH $path
WITH DISTINCT f
MATCH (required:Concept)
WHERE list_contains($requires, required.name) AND NOT EXISTS {
  MATCH (f)-[:CALLS|DISPATCHES_TO|USES*0..]->(:Item)-[:LABELED_AS]->(reached:Concept)
  WHERE list_contains(reached.names, required.name)
}
RETURN f.qname AS item, required.name AS missing, f.file AS file, f.line AS line, f.col AS col
ORDER BY file, line, missing
