// Every place that reads a column of a database table, in SQL, a query builder or an annotation.
//
// A filter, a join and an ordering count as reads. `confidence` is `exact` where the column is named, `wildcard`
// where whole rows are, and `indirect` for a guess, such as an untyped client or a computed name.
// examples: columns.examples
// param db_table: table -- The table, without its schema.
// param db_column: column = '' -- The column; any by default.
// param include_tests = true -- Whether to list accesses in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (owner:Item)-[:ACCESSES_AT]->(a:DbAccess {kind: 'read'})
WHERE (a.db_table = lower($db_table) OR (a.db_table = '' AND $db_column <> ''))
  AND ($db_column = '' OR a.db_column = lower($db_column) OR a.db_column = '*')
  AND ($include_tests OR NOT a.is_test) AND a.file STARTS WITH $path
RETURN owner.qname AS enclosing, a.db_table AS db_table, a.db_column AS db_column, a.confidence AS confidence,
  a.via AS via, a.operation AS operation, a.is_test AS is_test, a.file AS file, a.line AS line, a.col AS col
ORDER BY file, line, col, db_column, enclosing
