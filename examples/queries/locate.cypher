// The places in a compiler's, a test runner's or a stack trace's output, as items of the workspace.
//
// Each place is listed once, in the order of the text, with what the text says of it. Frames in dependencies are left
// out. With --source the rows stand in for the log. `--param text=-` reads it from standard input.
// examples: locate.examples
// param text: log -- The output.
UNWIND $places AS place
MATCH (f:File) WHERE f.path = place.file
OPTIONAL MATCH (i:Item)-[:IN_FILE]->(f) WHERE i.start_line <= place.line AND place.line <= i.end_line
WITH place.position AS position, place.message AS message, f.path AS file, place.line AS line, place.col AS col,
  coalesce(i.qname, '') AS item, coalesce(i.is_test, f.is_test) AS is_test,
  coalesce(i.end_line - i.start_line, 0) AS span, coalesce(i.col, 0) AS start, coalesce(i.kind, '') AS kind
ORDER BY position, kind = 'TopLevel', span, start DESC, item
WITH position, message, file, line, col, collect(item) AS items, collect(is_test) AS are_tests
RETURN items[1] AS item, message, are_tests[1] AS is_test, file, line, col
ORDER BY position
