// An item's declaration, each re-export that passes it on, and each import that takes it, in that order.
//
// `distance` counts the re-exports from the declaration to the row, its own included. In Rust it
// is 1 for every re-export and 0 for every import.
// examples: uses.examples
// param symbol: symbol -- The item.
// param include_tests = true -- Whether to list uses in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (item:Item {qname: $symbol})
WHERE NOT item.is_extern AND item.file STARTS WITH $path
RETURN 1 AS stage, 'declaration' AS kind, 0 AS distance, item.name AS name, '' AS specifier,
  item.module_qpath AS enclosing, item.file AS file, item.line AS line, item.col AS col
UNION
MATCH (module:Module)-[:HAS_IMPORT]->(i:Import)-[:REFERS_TO]->(:Item {qname: $symbol})
WHERE ($include_tests OR NOT i.is_test) AND i.file STARTS WITH $path
RETURN CASE WHEN i.is_reexport THEN 2 ELSE 3 END AS stage,
  CASE WHEN i.is_reexport THEN 're_export' ELSE 'importer' END AS kind,
  i.distance + CASE WHEN i.is_reexport THEN 1 ELSE 0 END AS distance,
  CASE WHEN i.alias = '' THEN i.name ELSE i.alias END AS name, i.path AS specifier,
  module.qname AS enclosing, i.file AS file, i.line AS line, i.col AS col
UNION
MATCH (star:StarExport)-[:REFERS_TO]->(:Item {qname: $symbol})
WHERE ($include_tests OR NOT star.is_test) AND star.file STARTS WITH $path
RETURN 2 AS stage, 're_export' AS kind, star.distance + 1 AS distance, star.name AS name, star.path AS specifier,
  star.file AS enclosing, star.file AS file, star.line AS line, star.col AS col
UNION
// `export * as name`, and Rust's `pub use module::*`, pass on the module that holds the item.
MATCH (module:Module)-[:HAS_IMPORT]->(i:Import)-[:REFERS_TO]->(:Module)<-[:IN_MODULE]-(item:Item {qname: $symbol})
WHERE i.exports_module AND item.visibility <> 'private' AND item.kind <> 'Method'
  AND ($include_tests OR NOT i.is_test) AND i.file STARTS WITH $path
RETURN 2 AS stage, 're_export' AS kind, 1 AS distance,
  CASE WHEN i.alias = '' THEN item.name ELSE i.alias + '.' + item.name END AS name, i.path AS specifier,
  module.qname AS enclosing, i.file AS file, i.line AS line, i.col AS col
ORDER BY stage, distance, file, line, col
