// Outside tests, there is no unsafe block, function or impl, and no use of Go's `unsafe` to make a pointer.
// message: {item} {what}
// help: use a safe form, or allow it with the reason why it is sound
// key: item, what
// param crates = '.*' -- A regex for the crates that it covers.
MATCH (item:Item)-[:PERFORMS]->(block:Operation {kind: 'unsafe_block'})
WHERE block.crate =~ $crates AND NOT block.is_test
RETURN item.qname AS item, 'has an unsafe block' AS what, block.file AS file, block.line AS line, block.col AS col
UNION
MATCH (item:Item)
WHERE item.is_unsafe AND item.crate =~ $crates AND NOT item.is_test AND NOT item.is_extern
RETURN item.qname AS item, 'is unsafe' AS what, item.file AS file, item.line AS line, item.col AS col
UNION
MATCH (item:Item)-[:INVOKES_AT|REFERENCES_AT]->(site:CallSite|Reference)-[:CALLS|REFERS_TO]->(used:Item)
WHERE used.qname IN ['unsafe.Pointer', 'unsafe.Add', 'unsafe.Slice', 'unsafe.SliceData', 'unsafe.String', 'unsafe.StringData']
  AND site.crate =~ $crates AND NOT site.is_test
RETURN item.qname AS item, 'uses ' + used.qname AS what, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
