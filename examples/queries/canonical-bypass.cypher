// Gives a verdict on each call to an implementation of a concept that has a canonical one.
// CANONICAL_CALLER: it calls the canonical. BYPASS_REACHABLE: it calls another, and may run.
// BYPASS_DEAD: it calls another, and nothing reaches it. CANONICAL_UNREACHABLE, placed at the
// canonical: nothing reaches that. The canonical may call the others freely.
// message: {verdict} for {concept}, whose canonical is {canonical}
// key: verdict, concept, caller, callee
// examples: canonical.examples
// param concept: concept = '' -- Only this concept and its synonyms.
// param include_tests = false -- Whether to list calls in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (canonical:Item)-[:CANONICAL_FOR]->(c:Concept)
WHERE $concept = '' OR list_contains(c.names, $concept)
WITH c, min(canonical.qname) AS canonical
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)-[:LABELED_AS]->(label:Concept)
WHERE list_contains(c.names, label.name) AND caller <> callee
  AND ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
  AND NOT (caller)-[:WITHIN_CANONICAL]->(c)
OPTIONAL MATCH (callee)-[:WITHIN_CANONICAL]->(served:Concept)
WITH c, canonical, caller, site, callee, count(CASE WHEN list_contains(c.names, served.name) THEN 1 END) > 0 AS is_canonical
RETURN CASE WHEN is_canonical THEN 'CANONICAL_CALLER'
            WHEN caller.reachable_from_entry OR caller.maybe_live THEN 'BYPASS_REACHABLE'
            ELSE 'BYPASS_DEAD' END AS verdict,
       c.name AS concept, canonical, caller.qname AS caller, callee.qname AS callee,
       caller.reachable_entry_count AS entry_count,
       site.file AS file, site.line AS line, site.col AS col

UNION ALL

MATCH (canonical:Item)-[:CANONICAL_FOR]->(c:Concept)
WHERE ($concept = '' OR list_contains(c.names, $concept)) AND canonical.file STARTS WITH $path
  AND NOT canonical.reachable_from_entry AND NOT canonical.maybe_live
RETURN 'CANONICAL_UNREACHABLE' AS verdict, c.name AS concept, canonical.qname AS canonical,
       '' AS caller, canonical.qname AS callee, canonical.reachable_entry_count AS entry_count,
       canonical.file AS file, canonical.line AS line, canonical.col AS col
ORDER BY concept, file, line, col, callee
