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
OPTIONAL MATCH (f)-[:CALLS|DISPATCHES_TO|USES* SHORTEST]->(:Item)-[:LABELED_AS]->(reached:Concept)
WITH f, collect(DISTINCT coalesce(reached.name, '')) AS reached
MATCH (f)-[:LABELED_AS]->(own:Concept)
WITH f, reached, collect(own.name) AS own
UNWIND $requires AS missing
MATCH (required:Concept {name: missing})
WHERE size(list_filter(required.names, name -> list_contains(reached, name) OR list_contains(own, name))) = 0
RETURN f.qname AS item, missing, f.file AS file, f.line AS line, f.col AS col
ORDER BY file, line, missing
