// Domain code takes its time from a clock that is passed in, so that tests can set it.
// message: {caller} reads the wall clock through {callee}
// help: pass a Clock in
// key: caller, callee
// param crates = '(domain|ports)-.*' -- A regex for the crates that it covers.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE caller.crate =~ $crates AND NOT site.is_test
  AND (callee.qname IN ['chrono::Utc::now', 'std::time::SystemTime::now', 'time.Now', 'time.Since', 'time.Until',
      'datetime.datetime.now', 'datetime.datetime.utcnow', 'datetime.date.today', 'time.time', 'time.time_ns',
      'std::time', 'std::timespec_get', 'std::chrono::system_clock::now',
      'System.DateTime.Now', 'System.DateTime.UtcNow', 'System.DateTime.Today', 'System.DateTimeOffset.Now', 'System.DateTimeOffset.UtcNow']
    // A regex, since not every version of these crates has each of them.
    OR callee.qname =~ 'chrono::Local::now|time::OffsetDateTime::now_(utc|local)|jiff::(Timestamp|Zoned)::now')
RETURN caller.qname AS caller, callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
