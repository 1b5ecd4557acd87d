// Every place that a change to a type, or to one of its properties, would reach.
//
// `kind` says how the type is named: `annotation`, `return_type`, `generic`, `satisfies`, `cast`,
// `extends`, `implements`, `alias`, `intersection`, `re_export` or `type_only`; in Rust, `type`. For
// a property it is `property_access`, `destructuring` or `key`; in Rust, `read` or `write`.
// examples: uses.examples
// param symbol: symbol -- A type, for all its properties, or one property (`Order.total`).
// param include_tests = true -- Whether to list uses in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (owner:Item)-[:REFERENCES_AT]->(r:Reference)-[:REFERS_TO]->(type:Item)
WHERE (type.qname = $symbol OR EXISTS { MATCH (type)-[:HAS_FIELD]->(:Field {qname: $symbol}) })
  AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
RETURN CASE WHEN r.context = '' THEN r.kind ELSE r.context END AS kind, '' AS property, owner.qname AS enclosing,
  r.file AS file, r.line AS line, r.col AS col
UNION
MATCH (owner:Item)-[:REFERENCES_AT]->(r:Reference)-[:REFERS_TO]->(field:Field)<-[:HAS_FIELD]-(type:Item)
WHERE $symbol IN [type.qname, field.qname] AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
RETURN CASE WHEN r.context = '' THEN r.kind ELSE r.context END AS kind, field.name AS property,
  owner.qname AS enclosing, r.file AS file, r.line AS line, r.col AS col
UNION
MATCH (type:Item)
WHERE (type.qname = $symbol OR EXISTS { MATCH (type)-[:HAS_FIELD]->(:Field {qname: $symbol}) })
  AND NOT type.is_extern AND type.file STARTS WITH $path
RETURN 'declaration' AS kind, '' AS property, type.module_qpath AS enclosing,
  type.file AS file, type.line AS line, type.col AS col
ORDER BY file, line, col, kind
