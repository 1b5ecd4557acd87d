// Every place that names an item, a field or a variant.
//
// `kind` is `type`, `type_only` (an `import type`), `read`, `write`, `jsx`, `re_export` or `import`.
// A call is a `read` whose `context` is `call`.
// examples: uses.examples
// param symbol: symbol -- What is named.
// param include_tests = true -- Whether to list uses in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (owner:Item)-[:REFERENCES_AT]->(r:Reference)-[:REFERS_TO]->(target:Item|Field|Variant)
WHERE target.qname = $symbol AND r.context <> 'closing_tag'
  AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
RETURN r.kind AS kind, r.context AS context, r.name AS name, owner.qname AS enclosing,
  r.file AS file, r.line AS line, r.col AS col
UNION
MATCH (owner:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(:Item {qname: $symbol})
WHERE site.kind <> 'jsx' AND ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
RETURN 'read' AS kind, CASE WHEN site.kind = 'fn_ptr' THEN '' ELSE 'call' END AS context,
  site.callee_name AS name, owner.qname AS enclosing, site.file AS file, site.line AS line, site.col AS col
UNION
MATCH (module:Module)-[:HAS_IMPORT]->(i:Import)-[:REFERS_TO]->(target:Item|Variant)
WHERE target.qname = $symbol AND NOT i.has_reference
  AND ($include_tests OR NOT i.is_test) AND i.file STARTS WITH $path
RETURN CASE WHEN i.is_reexport THEN 're_export' ELSE 'import' END AS kind, '' AS context, i.name AS name,
  module.qname AS enclosing, i.file AS file, i.line AS line, i.col AS col
ORDER BY file, line, col, kind, enclosing
