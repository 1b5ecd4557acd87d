// Every place that calls a function, or passes it as a value.
//
// `reached` says how `name`, the name at that place, leads to the function: `direct`, `aliased`,
// `re_export`, `destructured` or `indirect`. A call through a trait or an interface is a call of
// that method, and is listed for an implementation only with `through_dispatch`.
// examples: lookup.examples
// param symbol: symbol -- The function, method, class or macro.
// param through_dispatch = false -- Whether to list calls of the methods that it implements or overrides.
// param include_tests = true -- Whether to list callers in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item {qname: $symbol})
WHERE ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
OPTIONAL MATCH (callee)-[:ALIAS_OF]->(original:Item)
RETURN caller.qname AS caller, site.kind AS kind,
  CASE WHEN site.kind = 'fn_ptr' OR site.is_indirect THEN 'indirect'
    WHEN original.qname IS NOT NULL AND site.callee_name = callee.name THEN 'direct'
    WHEN site.reached <> '' THEN site.reached
    WHEN site.callee_name = callee.name THEN 'direct' ELSE 'aliased' END AS reached,
  site.callee_name AS name, site.is_test AS is_test, site.file AS file, site.line AS line, site.col AS col
UNION
// `new` and `super` name the class, and run its constructor.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(:Item {kind: 'Class'})-[:HAS_METHOD]->(method:Item)
WHERE method.qname = $symbol AND method.is_constructor
  AND ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
RETURN caller.qname AS caller, site.kind AS kind, site.reached AS reached,
  site.callee_name AS name, site.is_test AS is_test, site.file AS file, site.line AS line, site.col AS col
UNION
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(:Item)-[:DISPATCHES_TO]->(:Item {qname: $symbol})
WHERE $through_dispatch AND ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
RETURN caller.qname AS caller, site.kind AS kind, 'indirect' AS reached,
  site.callee_name AS name, site.is_test AS is_test, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, caller, reached
