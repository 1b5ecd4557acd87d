// Domain types and signatures hold no f64, which cannot represent most decimal amounts.
//
// That is `float64` in Go, `float` in Python and `double` in C and C++. It looks at fields, variants, parameters,
// return types, constants and aliases, through aliases and generics.
// message: {name} uses f64 in its type, {type}
// help: use a decimal or an integer of the smallest unit
// key: name
// param crates = '(domain|ports)-.*' -- A regex for the crates that it covers.
MATCH (part:Field|Param)-[:TYPE_OF]->(named:Item)
WHERE named.qname IN ['f64', 'float64', 'builtins.float', 'double'] AND part.crate =~ $crates AND NOT part.is_test
RETURN part.qname AS name, part.type_normalized AS type, part.file AS file, part.line AS line, part.col AS col
UNION
MATCH (item:Item)-[:TYPE_OF]->(named:Item)
WHERE named.qname IN ['f64', 'float64', 'builtins.float', 'double'] AND item.crate =~ $crates AND NOT item.is_test AND NOT item.is_extern
RETURN item.qname AS name, item.type_normalized AS type, item.file AS file, item.line AS line, item.col AS col
UNION
MATCH (item:Item)-[:RETURNS]->(named:Item)
WHERE named.qname IN ['f64', 'float64', 'builtins.float', 'double'] AND item.crate =~ $crates AND NOT item.is_test AND NOT item.is_extern
RETURN item.qname AS name, item.return_type AS type, item.file AS file, item.line AS line, item.col AS col
ORDER BY file, line, col
