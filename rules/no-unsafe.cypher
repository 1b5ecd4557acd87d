// Outside tests, there is no unsafe block, function or impl.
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
ORDER BY file, line, col
