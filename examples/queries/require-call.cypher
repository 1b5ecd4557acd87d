// Finds functions that call one thing and never reach another that must go with it.
// For example, whatever sends a request must get its client from one factory.
// message: {caller} calls {callee} and never reaches the required function
// key: caller
// examples: require.examples
// param when: symbol -- The function whose callers to check.
// param must: symbol -- The function that each must call, itself or through others.
// param crates = '.*' -- A regex for the crates to check.
// param include_tests = false -- Whether to check tests.
// param path = '' -- Only files whose path starts with this.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item {qname: $when})
WHERE NOT EXISTS { MATCH (caller)-[:CALLS|DISPATCHES_TO*0..]->(:Item {qname: $must}) }
  AND caller.crate =~ $crates AND ($include_tests OR NOT site.is_test) AND site.file STARTS WITH $path
RETURN DISTINCT caller.qname AS caller, callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
