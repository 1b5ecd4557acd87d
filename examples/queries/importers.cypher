// Every import of a module or of one item, with its style and whether anything uses it.
//
// An import of a module counts whether it names the module itself or gets one of its items through
// a barrel; `specifier` tells which.
// examples: uses.examples
// param symbol: symbol -- A module, by its file or its alias (`@/lib/db`), or an item.
// param include_tests = true -- Whether to list uses in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (module:Module)-[:HAS_IMPORT]->(i:Import)
WHERE ($include_tests OR NOT i.is_test) AND i.file STARTS WITH $path
MATCH (i)-[:IMPORTED_FROM|REFERS_TO]->(target:Module|Item|Variant)
WHERE $symbol IN [target.qname, coalesce(target.module_qpath, '')]
RETURN DISTINCT i.kind AS style, i.name AS name, i.alias AS alias, i.path AS specifier,
  i.is_type_only AS type_only, i.is_reexport AS re_export, NOT (i.is_used OR i.is_reexport) AS unused,
  module.qname AS enclosing, i.file AS file, i.line AS line, i.col AS col
ORDER BY file, line, col, name
