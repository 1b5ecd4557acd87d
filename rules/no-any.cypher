// Outside tests, no type that is written holds `any` or Python's `Any`, which turns type checking off.
// message: {name} has the type {type}
// help: use `unknown` or `object`, or the real type
// key: name
// param crates = '.*' -- A regex for the crates that it covers.
MATCH (part:Field|Param)-[:TYPE_OF]->(named:Item)
WHERE named.qname IN ['any', 'typing.Any'] AND part.crate =~ $crates AND NOT part.is_test AND part.type_text =~ '.*\\b[aA]ny\\b.*'
RETURN part.qname AS name, part.type_text AS type, part.file AS file, part.line AS line, part.col AS col
UNION
MATCH (item:Item)-[:TYPE_OF|RETURNS]->(named:Item)
WHERE named.qname IN ['any', 'typing.Any'] AND item.crate =~ $crates AND NOT item.is_test AND NOT item.is_extern AND NOT (item)-[:HAS_FIELD]->(:Field)
  AND (item.kind = 'TypeAlias' OR item.signature =~ '(?s).*\\b[aA]ny\\b.*')
RETURN item.qname AS name, item.return_type + item.type_normalized AS type, item.file AS file, item.line AS line, item.col AS col
UNION
MATCH (item:Item)-[:PERFORMS]->(op:Operation)-[:TYPE_OF]->(named:Item)
WHERE named.qname IN ['any', 'typing.Any'] AND op.kind IN ['cast', 'annotation'] AND op.crate =~ $crates AND NOT op.is_test
  // Not through an alias, which is a finding itself.
  AND op.type_text =~ '|.*\\b[aA]ny\\b.*'
RETURN 'a value in ' + item.qname AS name, op.type_normalized AS type, op.file AS file, op.line AS line, op.col AS col
ORDER BY file, line, col
