// Every span that renaming a symbol must change, with the doubtful ones marked.
//
// A span runs from `col` up to, not including, `end_col`. A method is renamed with all that it implements or is
// implemented by. A use under an alias keeps its name and is not listed. A `shorthand` is one word that stands for a
// key and its value. Doubtful are an unresolved use of that name, a string that is that name, and a module.
// So are a component that is named after its file, and a tag that spells it in another case.
// With `new_name`, each row gets its `replacement`, and `--format patch` prints the diff. The rename is refused
// unless every name binds afterwards as it does now.
// examples: impact.examples
// param symbol: symbol -- What is to be renamed.
// param new_name: new_name = '' -- What it is to be called.
// param include_tests = true -- Whether to list spans in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (d:Item|Field|Variant|Module)
WHERE d.qname IN $renamed AND d.file <> '' AND ($include_tests OR NOT d.is_test) AND d.file STARTS WITH $path
RETURN d.file AS file, d.line AS line, d.col AS col, d.col + size(d.name) AS end_col, d.name AS text,
  'definition' AS kind, label(d) = 'Module' OR ($new_name = '' AND coalesce(d.signature, '') = '<' + d.name + '>') AS is_doubtful
UNION
MATCH (i:Item)<-[:CALLS]-(s:CallSite {kind: 'jsx'})
WHERE i.qname IN $renamed AND s.callee_name <> i.name AND lower(replace(s.callee_name, '-', '')) = lower(i.name)
  AND ($include_tests OR NOT s.is_test) AND s.file STARTS WITH $path
RETURN s.file AS file, s.line AS line, s.col AS col, s.col + size(s.callee_name) AS end_col, s.callee_name AS text,
  'call' AS kind, true AS is_doubtful
UNION
MATCH (i:Item)<-[:CALLS]-(s:CallSite)
WHERE i.qname IN $renamed AND s.callee_name = i.name AND s.kind <> 'implicit' AND s.reached <> 'destructured'
  AND ($include_tests OR NOT s.is_test) AND s.file STARTS WITH $path
RETURN s.file AS file, s.line AS line, s.col AS col, s.col + size(i.name) AS end_col, i.name AS text,
  'call' AS kind, false AS is_doubtful
UNION
MATCH (d:Item|Variant|Module)<-[:REFERS_TO]-(r:Import)
WHERE d.qname IN $renamed AND r.name = d.name AND r.kind <> 'glob'
  AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
RETURN r.file AS file, r.line AS line, r.col AS col, r.col + size(d.name) AS end_col, d.name AS text,
  'import' AS kind, false AS is_doubtful
UNION
MATCH (d:Item|Field|Variant)<-[:REFERS_TO]-(r:Reference)
WHERE d.qname IN $renamed AND r.name = d.name AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
RETURN r.file AS file, r.line AS line, r.col AS col, r.col + size(d.name) AS end_col, d.name AS text,
  'reference' AS kind, false AS is_doubtful
UNION
MATCH (i:Item {qname: $symbol}), (s:CallSite)
WHERE s.callee_name = i.name AND NOT s.callee_resolved AND (s.kind = 'method' OR NOT s.is_indirect)
  AND s.kind <> 'implicit' AND (s.kind <> 'method' OR i.accepts_method_call)
  AND ($include_tests OR NOT s.is_test) AND s.file STARTS WITH $path
RETURN s.file AS file, s.line AS line, s.col AS col, s.col + size(i.name) AS end_col, i.name AS text,
  'unresolved_call' AS kind, true AS is_doubtful
UNION
MATCH (d:Item|Field|Variant {qname: $symbol}), (l:Literal {kind: 'string'})
WHERE l.text = d.name AND ($include_tests OR NOT l.is_test) AND l.file STARTS WITH $path
RETURN l.file AS file, l.line AS line, l.col + 1 AS col, l.col + 1 + size(d.name) AS end_col, d.name AS text,
  'string' AS kind, true AS is_doubtful
UNION
// A dotted path into the same package, as `mock.patch` and settings take it.
MATCH (d:Item|Field|Variant {qname: $symbol}), (l:Literal {kind: 'string'})
WHERE l.text ENDS WITH '.' + d.name AND l.text =~ '[\\w.]+' AND d.qname STARTS WITH regexp_extract(l.text, '^\\w*[.]', 0)
  AND ($include_tests OR NOT l.is_test) AND l.file STARTS WITH $path
RETURN l.file AS file, l.line AS line, l.col + 1 + size(l.text) - size(d.name) AS col, l.col + 1 + size(l.text) AS end_col,
  d.name AS text, 'string' AS kind, true AS is_doubtful
ORDER BY file, line, col, kind
