// Exports that nothing uses, or that only tests use.
//
// A TypeScript export needs a user in another file, and a Rust one a user anywhere. An import or a
// re-export alone is no use; an entry point's handler is used. With `used_locally`, only the
// `export` is needless. With `is_published`, code outside the workspace may still use it.
// examples: uses.examples
// param include_tests = false -- Whether to list the exports of test code too.
// param path = '' -- Only files whose path starts with this.
MATCH (item:Item)-[:IN_CRATE]->(package:Crate)
WHERE item.is_exported AND NOT item.is_extern AND NOT package.is_vendored AND NOT item.kind IN ['Impl', 'Namespace']
  AND item.expanded_from = '' AND ($include_tests OR NOT item.is_test) AND item.file STARTS WITH $path
  AND NOT item.in_trait_impl AND NOT EXISTS { MATCH (:Item)-[:HAS_METHOD]->(item) }
  AND NOT EXISTS { MATCH (:EntryPoint)-[:EXPOSES]->(item) }
  AND NOT EXISTS { MATCH (item)-[:IN_FILE]->(link:File) WHERE link.links_to <> '' }
OPTIONAL MATCH (user:Item)-[:CALLS|USES]->(item)
WITH item, package, user,
  user.id IS NOT NULL AND user.id <> item.id AND user.kind <> 'Impl' AS is_user,
  item.export_scope <> 'file' OR coalesce(user.file, '') <> item.file AS is_outside
WITH item, package,
  sum(CASE WHEN is_user AND is_outside AND (item.is_test OR NOT user.is_test) THEN 1 ELSE 0 END) AS users,
  sum(CASE WHEN is_user AND is_outside AND user.is_test THEN 1 ELSE 0 END) AS test_users,
  sum(CASE WHEN is_user AND NOT is_outside THEN 1 ELSE 0 END) AS local_users
WHERE users = 0
  // A Rust trait is used by calls of its methods, which do not name it.
  AND NOT EXISTS {
    MATCH (item)-[:HAS_METHOD]->(:Item)<-[:CALLS]-(caller:Item) WHERE item.kind = 'Trait' AND NOT caller.is_test
  }
  AND NOT EXISTS {
    MATCH (item)<-[:IMPLEMENTS]-(:Item {kind: 'Impl'})-[:HAS_METHOD]->(:Item)<-[:CALLS]-(caller:Item) WHERE NOT caller.is_test
  }
RETURN item.qname AS item, item.kind AS kind, CASE WHEN test_users > 0 THEN 'test_only' ELSE 'unused' END AS status,
  local_users > 0 AS used_locally, package.is_published AS is_published, item.module_qpath AS enclosing,
  item.file AS file, item.line AS line, item.col AS col
ORDER BY file, line, col
