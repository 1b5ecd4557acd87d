// Domain code takes its time from a clock that is passed in, so that tests can set it.
// message: {caller} reads the wall clock through {callee}
// help: pass a Clock in
// key: caller, callee
// param crates = '(domain|ports)-.*' -- A regex for the crates that it covers.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE caller.crate =~ $crates AND NOT site.is_test
  AND callee.qname IN [
    'chrono::Utc::now', 'chrono::Local::now', 'std::time::SystemTime::now',
    'time::OffsetDateTime::now_utc', 'jiff::Timestamp::now', 'jiff::Zoned::now'
  ]
RETURN caller.qname AS caller, callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
