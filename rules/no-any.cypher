// Outside tests, no type that is written holds `any`, which turns type checking off.
// message: {name} has the type {type}
// help: use `unknown`, or the real type
// key: name
// param crates = '.*' -- A regex for the crates that it covers.
MATCH (part:Field|Param)-[:TYPE_OF]->(:Item {qname: 'any'})
WHERE part.crate =~ $crates AND NOT part.is_test AND part.type_text =~ '.*\\bany\\b.*'
RETURN part.qname AS name, part.type_text AS type, part.file AS file, part.line AS line, part.col AS col
UNION
MATCH (item:Item)-[:TYPE_OF|RETURNS]->(:Item {qname: 'any'})
WHERE item.crate =~ $crates AND NOT item.is_test AND NOT item.is_extern AND NOT (item)-[:HAS_FIELD]->(:Field)
  AND (item.kind = 'TypeAlias' OR item.signature =~ '(?s).*\\bany\\b.*')
RETURN item.qname AS name, item.return_type + item.type_normalized AS type, item.file AS file, item.line AS line, item.col AS col
UNION
MATCH (item:Item)-[:PERFORMS]->(op:Operation)-[:TYPE_OF]->(:Item {qname: 'any'})
WHERE op.kind IN ['cast', 'annotation'] AND op.crate =~ $crates AND NOT op.is_test
  // Not through an alias, which is a finding itself.
  AND op.type_text =~ '|.*\\bany\\b.*'
RETURN 'a value in ' + item.qname AS name, op.type_normalized AS type, op.file AS file, op.line AS line, op.col AS col
ORDER BY file, line, col
