// A file's declarations, with their bodies folded to line ranges.
//
// A file's own tests are folded into one row for each module, unless `include_tests` is set.
// param file -- The path, relative to the workspace.
// param include_tests = false -- Whether to list each test in a file that also has other code.
MATCH (i:Item)-[:IN_FILE]->(f:File {path: $file})
WHERE i.kind <> 'TopLevel' AND (i.expanded_from = '' OR (i.is_test AND i.kind = 'Fn'))
  AND ($include_tests OR f.is_test OR NOT i.is_test)
RETURN DISTINCT i.line AS line, i.end_line AS end_line,
  CASE WHEN i.signature = '' THEN i.name ELSE i.signature END AS text
UNION ALL
MATCH (i:Item)-[:IN_FILE]->(f:File {path: $file})
WHERE i.is_test AND NOT f.is_test AND NOT $include_tests
WITH i.module_qpath AS module, min(i.start_line) AS line, max(i.end_line) AS end_line, count(*) AS items
RETURN line, end_line, '// ' + CAST(items AS STRING) + ' items for tests in ' + module AS text
ORDER BY line, end_line DESC, text
