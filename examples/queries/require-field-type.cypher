// Finds fields that are named for one kind of value and lack the type that it requires.
// For example, a price that is not a `Money`.
// message: {field} is a {type_text}
// help: give it the required type
// key: field
// examples: require.examples
// param field_name: string -- A regex for the names of such fields.
// param required_type: string -- A regex for the types that they may have.
// param crates = '.*' -- A regex for the crates to check.
// param include_tests = false -- Whether to check tests.
// param path = '' -- Only files whose path starts with this.
MATCH (f:Field)
WHERE f.name =~ $field_name AND NOT f.type_normalized =~ $required_type AND NOT f.type_text =~ $required_type
  AND f.crate =~ $crates AND ($include_tests OR NOT f.is_test) AND f.file STARTS WITH $path
RETURN f.qname AS field, f.type_text AS type_text, f.file AS file, f.line AS line, f.col AS col
ORDER BY file, line, col
