// Outside tests, a failure is handled or passed on, not unwrapped.
// message: {caller} calls {callee}
// help: use `?`, handle the failure, or say with `expect` why there is none
// key: caller
// param crates = '.*' -- A regex for the crates that it covers.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE caller.crate =~ $crates AND NOT site.is_test
  AND callee.qname IN ['std::option::Option::unwrap', 'std::result::Result::unwrap']
RETURN caller.qname AS caller, callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
