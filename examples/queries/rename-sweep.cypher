// What still has an old name or an old module path after a rename, strings and fixtures included.
//
// `kind` is `declaration`, `import`, `call`, `reference`, `key`, `mock_path`, or another of the kinds
// of `string-literal-uses`. A string that only holds the name as one of its words is not `is_exact`.
// With no rows, the rename is complete. To plan one, see `rename-sites`.
// examples: uses.examples
// param old_name -- The name before the rename.
// param old_path = '' -- The end of the module's specifier before the rename, such as `lib/report`.
// param include_tests = true -- Whether to list what is in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (s:Literal|ObjectKey)
WHERE ($include_tests OR NOT s.is_test) AND s.file STARTS WITH $path
  AND (s.text CONTAINS $old_name OR ($old_path <> '' AND s.text CONTAINS $old_path))
WITH s, s.text = $old_name
  OR ($old_path <> '' AND '/' + regexp_replace(s.text, '\\.[cm]?[jt]sx?$', '') ENDS WITH '/' + $old_path) AS is_exact
WHERE is_exact
  OR regexp_replace(' ' + s.text + ' ', '\\W+', ' ', 'g') CONTAINS regexp_replace(' ' + $old_name + ' ', '\\W+', ' ', 'g')
OPTIONAL MATCH (owner:Item)-[:HAS_LITERAL]->(s)
RETURN CASE WHEN label(s) = 'ObjectKey' THEN 'key' WHEN s.context = '' THEN 'other' ELSE s.context END AS kind,
  s.text AS text, is_exact, coalesce(owner.qname, s.file) AS enclosing, s.file AS file, s.line AS line, s.col AS col
UNION
MATCH (module:Module)-[:HAS_IMPORT]->(i:Import)
WHERE ($include_tests OR NOT i.is_test) AND i.file STARTS WITH $path
  AND ($old_name IN [i.name, i.alias]
    OR ($old_path <> '' AND '/' + regexp_replace(i.path, '\\.[cm]?[jt]sx?$', '') ENDS WITH '/' + $old_path))
RETURN 'import' AS kind, i.path AS text, true AS is_exact, module.qname AS enclosing,
  i.file AS file, i.line AS line, i.col AS col
UNION
MATCH (owner:Item)-[:INVOKES_AT]->(site:CallSite {callee_name: $old_name})
WHERE ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
RETURN 'call' AS kind, site.callee_path AS text, true AS is_exact, owner.qname AS enclosing,
  site.file AS file, site.line AS line, site.col AS col
UNION
// Keys, elements and imports are listed above.
MATCH (owner:Item)-[:REFERENCES_AT]->(r:Reference {name: $old_name})
WHERE r.context <> 'key' AND r.kind IN ['type', 'read', 'write']
  AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
RETURN 'reference' AS kind, r.name AS text, true AS is_exact, owner.qname AS enclosing,
  r.file AS file, r.line AS line, r.col AS col
UNION
MATCH (d:Item|Field|Variant)
WHERE d.name = $old_name AND d.file <> '' AND ($include_tests OR NOT d.is_test) AND d.file STARTS WITH $path
RETURN 'declaration' AS kind, d.name AS text, true AS is_exact, d.qname AS enclosing,
  d.file AS file, d.line AS line, d.col AS col
ORDER BY file, line, col, kind
