// Every key or value in tests and their fixtures, JSON included, that has a given text.
// examples: uses.examples
// param value -- The text, without quotes.
// param include_tests = true -- Whether to list the tests themselves, and not only files of fixtures and mocks.
// param path = '' -- Only files whose path starts with this.
MATCH (s:Literal|ObjectKey)
WHERE s.text = $value AND s.is_test AND s.file STARTS WITH $path
  AND ($include_tests OR regexp_matches(lower(s.file), 'fixture|mock|testdata|\\.json$'))
OPTIONAL MATCH (owner:Item)-[:HAS_LITERAL]->(s)
RETURN CASE WHEN label(s) = 'ObjectKey' THEN 'key' WHEN s.context = 'key' THEN 'key' ELSE 'value' END AS kind,
  s.file ENDS WITH '.json' AS is_json, coalesce(owner.qname, s.file) AS enclosing,
  s.file AS file, s.line AS line, s.col AS col
ORDER BY file, line, col
