// The direct and transitive users of a symbol, with their distance, and the entry points and tests among them.
//
// A user calls the symbol, names it, or is a trait's method that dispatches to it. `entry_kinds` and
// `entry_points` say how a user is started from outside, if it is: as a `test`, an `http_route` and so on.
// examples: impact.examples
// param symbol: symbol -- The item, field or variant.
// param depth = 1000 -- The greatest distance to list.
// param include_tests = true -- Whether to list users in tests.
// param path = '' -- Only files whose path starts with this.
MATCH route = (s:Item|Field|Variant {qname: $symbol})<-[:CALLS|USES|DISPATCHES_TO|REFERS_TO|REFERENCES_AT* SHORTEST]-(user:Item)
WITH user, min(length(route) - CASE WHEN label(s) = 'Item' THEN 0 ELSE 1 END) AS distance
WHERE distance <= $depth AND NOT user.is_extern AND ($include_tests OR NOT user.is_test) AND user.file STARTS WITH $path
OPTIONAL MATCH (entry:EntryPoint)-[:EXPOSES]->(user)
WITH user, distance, collect(DISTINCT entry.kind) AS kinds, collect(entry.name) AS names
RETURN user.qname AS item, user.kind AS kind, distance, user.is_test AS is_test, coalesce(kinds, []) AS entry_kinds,
  coalesce(names, []) AS entry_points, user.file AS file, user.line AS line, user.col AS col
ORDER BY distance, file, line, item
