// Finds parameters that are accepted and never reach anything.
// The value may be passed on and stored any number of times, but is never tested, returned or handed
// to code outside the workspace. Names that start with `_`, and functions whose signature is dictated
// (methods of traits and interfaces, callbacks), are left out.
// message: {function} accepts {parameter}, which has no effect
// help: use the value, or remove the parameter
// key: function, parameter
// examples: vertical.examples
// param include_tests = false -- Whether to list parameters in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (f:Item)-[:HAS_PARAM]->(p:Param)
WHERE NOT p.has_effect AND NOT f.is_extern AND f.body_hash <> '' AND f.cfg = ''
  AND NOT p.name STARTS WITH '_' AND p.name <> '' AND NOT p.is_receiver AND NOT f.in_trait_impl
  AND ($include_tests OR NOT p.is_test) AND p.file STARTS WITH $path
  AND NOT (:Item)-[:DISPATCHES_TO]-(f) AND NOT (:CallSite {kind: 'fn_ptr'})-[:CALLS]->(f)
  AND (f.kind = 'Fn' OR (:Item)-[:HAS_METHOD]->(f))
RETURN f.qname AS function, p.name AS parameter, p.type_text AS type_text,
       p.file AS file, p.line AS line, p.col AS col
ORDER BY file, line, col
