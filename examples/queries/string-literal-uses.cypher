// Every string in code that has a given value, with where it stands.
//
// `kind` is `argument`, `mock_path`, `jsx_prop`, `sql_tag`, `tagged`, `key`, `value` (a property's),
// `element`, `comparison`, `type` or `other`. A tagged template counts if it holds the value as a
// whole word. Comments, names and the specifiers of imports do not count.
// examples: uses.examples
// param value -- The string, without quotes.
// param include_tests = true -- Whether to list uses in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (owner:Item)-[:HAS_LITERAL]->(s:Literal)
WHERE s.kind <> 'number' AND ($include_tests OR NOT s.is_test) AND s.file STARTS WITH $path
  AND (s.text = $value OR (s.tag <> '' AND s.text CONTAINS $value
    AND regexp_replace(' ' + s.text + ' ', '\\W+', ' ', 'g') CONTAINS regexp_replace(' ' + $value + ' ', '\\W+', ' ', 'g')))
OPTIONAL MATCH (argument:Argument {kind: 'literal'})-[:REFERS_TO]->(s)
RETURN DISTINCT
  CASE WHEN s.context <> '' THEN s.context WHEN argument.id IS NULL THEN 'other' ELSE 'argument' END AS kind,
  s.text AS text, owner.qname AS enclosing, s.file AS file, s.line AS line, s.col AS col
ORDER BY file, line, col
