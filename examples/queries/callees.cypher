// Every call that a function makes.
//
// A call that could not be bound has `resolved` false, and its callee as it is written. `reached`
// is as for `callers`, and is `indirect` for every such call.
// examples: lookup.examples
// param symbol: symbol -- The calling function.
// param include_tests = true -- Whether to list calls in test code.
// param path = '' -- Only files whose path starts with this.
MATCH (caller:Item {qname: $symbol})-[:INVOKES_AT]->(site:CallSite)
WHERE ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
OPTIONAL MATCH (site)-[:CALLS]->(target:Item)
RETURN DISTINCT coalesce(target.qname, site.callee_path) AS callee, site.callee_resolved AS resolved,
  site.kind AS kind,
  CASE WHEN site.kind = 'fn_ptr' OR site.is_indirect OR NOT site.callee_resolved THEN 'indirect'
    WHEN site.reached <> '' THEN site.reached
    WHEN site.callee_name = target.name THEN 'direct' ELSE 'aliased' END AS reached,
  caller.qname AS caller, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, callee
