// Lists the calls that go around a concept's canonical implementation.
// message: {caller} calls {callee}, not {canonical}
// help: call the canonical implementation, or delete the caller if nothing reaches it
// key: caller, callee
// examples: canonical.examples
// param concept: concept -- The concept, or a synonym of it.
// param include_tests = false -- Whether to list calls in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (canonical:Item)-[:CANONICAL_FOR]->(c:Concept)
WHERE list_contains(c.names, $concept)
WITH min(canonical.qname) AS canonical
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)-[:LABELED_AS]->(label:Concept)
WHERE canonical IS NOT NULL AND list_contains(label.names, $concept) AND caller <> callee
  AND ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
  AND NOT EXISTS { MATCH (caller)-[:WITHIN_CANONICAL]->(c:Concept) WHERE list_contains(c.names, $concept) }
  AND NOT EXISTS { MATCH (callee)-[:WITHIN_CANONICAL]->(c:Concept) WHERE list_contains(c.names, $concept) }
RETURN DISTINCT caller.qname AS caller, callee.qname AS callee, canonical,
       CASE WHEN caller.reachable_from_entry OR caller.maybe_live THEN 'BYPASS_REACHABLE' ELSE 'BYPASS_DEAD' END AS verdict,
       site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, callee
