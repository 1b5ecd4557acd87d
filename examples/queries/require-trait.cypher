// Finds types of one family that do not implement a trait or interface.
// message: {item} does not implement the required trait
// key: item
// examples: require.examples
// param type_name: string -- A regex for the names of the types to check.
// param must: symbol -- The trait or interface that each must implement.
// param crates = '.*' -- A regex for the crates to check.
// param include_tests = false -- Whether to check tests.
// param path = '' -- Only files whose path starts with this.
MATCH (t:Item)
WHERE t.kind IN ['Struct', 'Enum', 'Union', 'Class'] AND NOT t.is_extern AND t.name =~ $type_name
  AND t.crate =~ $crates AND ($include_tests OR NOT t.is_test) AND t.file STARTS WITH $path
  AND NOT EXISTS { MATCH (t)<-[:IMPLEMENTS_FOR]-(:Item)-[:IMPLEMENTS]->(:Item {qname: $must}) }
  AND NOT EXISTS { MATCH (t)-[:IMPLEMENTS]->(:Item {qname: $must}) }
RETURN t.qname AS item, t.file AS file, t.line AS line, t.col AS col
ORDER BY file, line, col
