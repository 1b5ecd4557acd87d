// Every place that calls a function, or passes it as a value.
// examples: lookup.examples
// param symbol: symbol -- The function, method or macro.
// param include_tests = true -- Whether to list callers in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(:Item {qname: $symbol})
WHERE ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
RETURN DISTINCT caller.qname AS caller, site.kind AS kind, site.is_test AS is_test,
  site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, caller
