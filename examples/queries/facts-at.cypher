// Everything known about one line, to see why a rule does or does not flag it.
//
// `detail` says what a call or a reference is bound to, which is what a rule must name.
// param file -- The path, relative to the workspace.
// param line: int -- The line.
MATCH (owner:Item)-[:INVOKES_AT]->(s:CallSite)
WHERE s.file = $file AND s.line = $line
OPTIONAL MATCH (s)-[:CALLS]->(target:Item)
RETURN s.col AS col, 'CallSite' AS label, s.kind AS kind, s.callee_path AS name,
  CASE WHEN target.qname IS NOT NULL THEN 'calls ' + target.qname
    WHEN s.is_indirect THEN 'calls a value' ELSE 'unresolved' END AS detail,
  owner.qname AS item, s.crate AS crate, s.is_test AS is_test
UNION ALL
MATCH (owner:Item)-[:REFERENCES_AT]->(r:Reference)
WHERE r.file = $file AND r.line = $line
OPTIONAL MATCH (r)-[:REFERS_TO]->(target:Item|Field|Variant)
RETURN r.col AS col, 'Reference' AS label, r.kind AS kind, r.name AS name,
  CASE WHEN target.qname IS NOT NULL THEN 'refers to ' + target.qname ELSE 'unresolved' END AS detail,
  owner.qname AS item, r.crate AS crate, r.is_test AS is_test
UNION ALL
MATCH (i:Item)
WHERE i.file = $file AND i.start_line <= $line AND $line <= i.end_line
RETURN CASE WHEN i.line = $line THEN i.col ELSE 0 END AS col, 'Item' AS label, i.kind AS kind, i.name AS name,
  CASE WHEN i.line = $line THEN 'is declared here' ELSE 'holds this line' END
    + CASE WHEN i.cfg = '' THEN '' ELSE ', under cfg(' + i.cfg + ')' END AS detail,
  i.qname AS item, i.crate AS crate, i.is_test AS is_test
UNION ALL
MATCH (p:Field|Variant|Param)
WHERE p.file = $file AND p.line = $line
RETURN p.col AS col, label(p) AS label, '' AS kind, p.name AS name, 'has the type ' + p.type_normalized AS detail,
  p.qname AS item, p.crate AS crate, p.is_test AS is_test
UNION ALL
MATCH (c:Comment)
WHERE c.file = $file AND (c.line = $line OR c.target_line = $line)
RETURN c.col AS col, 'Comment' AS label, c.kind AS kind, '' AS name, c.text AS detail,
  'line ' + CAST(c.line AS STRING) AS item, c.crate AS crate, c.is_test AS is_test
UNION ALL
MATCH (g:Gap)
WHERE g.file = $file AND (g.line = $line OR g.is_blocking)
RETURN g.col AS col, 'Gap' AS label, g.kind AS kind, '' AS name, g.message AS detail,
  'line ' + CAST(g.line AS STRING) AS item, g.crate AS crate, g.is_test AS is_test
UNION ALL
MATCH (f:File {path: $file})
RETURN 0 AS col, 'File' AS label, f.language AS kind, f.path AS name,
  'is indexed, with ' + CAST(f.loc AS STRING) + ' lines' AS detail, '' AS item, f.crate AS crate, f.is_test AS is_test
ORDER BY col, label, item
