// Nothing that makes facts reads a clock.
// message: {caller} calls {callee}
// param crates = 'cfdb(-(core|extract|rust|typescript|python|go|c|csharp|hir|scip|enrich))?'
// examples: own.examples
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE caller.crate =~ $crates AND NOT site.is_test
  AND callee.qname IN ['std::time::SystemTime::now', 'std::time::SystemTime::elapsed', 'std::time::Instant::now']
RETURN caller.qname AS caller, callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col
