// Finds entry points that reach an external dependency with no handled-error branch on the way.
// There is a row for each function and dependency, at its first such call. Those that the most entry
// points lead to come first, and `entry_point` is the first of `entry_points`.
// message: {entry_point} fails when {dependency} does
// help: handle the error in {caller}, or in one of its callers
// key: caller, dependency
// param concept: concept = '' -- A concept that labels the dependency's functions, instead of `dependency`.
// param dependency = '(sqlx|diesel|sea_orm|tokio_postgres|postgres|mysql|rusqlite|mongodb|redis|reqwest|ureq|hyper|tonic|lapin|rdkafka|async_nats|aws_sdk)(_\\w+)?::.*|(std|tokio)::net::TcpStream::connect.*|(axios|pg|mysql2|ioredis|redis|mongodb|got|undici|@prisma/client):[^:].*|(.*:)?fetch' -- A regex for the qnames of the dependency's functions.
// param path = '' -- Only entry points in files whose path starts with this.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(dep:Item)
WHERE NOT site.is_test AND site.result <> 'handled'
  AND (caller.may_throw OR site.result = 'unwrapped' OR dep.return_type STARTS WITH 'Result'
       OR (site.result = 'propagated' AND caller.return_type =~ '.*(Result|Option|Future).*'))
  AND (($concept = '' AND dep.qname =~ $dependency AND (dep.is_extern OR dep.crate <> caller.crate))
       OR EXISTS { MATCH (dep)-[:LABELED_AS]->(c:Concept) WHERE list_contains(c.names, $concept) })
  AND NOT EXISTS { MATCH (caller)-[:LABELED_AS]->(c:Concept) WHERE list_contains(c.names, $concept) }
WITH caller, site, dep
MATCH (caller)<-[:CALLS_UNGUARDED|DISPATCHES_TO*]-(entry:EntryPoint)
WHERE entry.file STARTS WITH $path
WITH DISTINCT caller, site, dep, entry
WITH caller, site, dep, entry ORDER BY entry.name, entry.kind
WITH caller, site, dep, collect(entry.name) AS entry_points, collect(entry.kind)[1] AS kind
WITH caller, site, dep, entry_points, kind ORDER BY site.line, site.col, dep.qname
WITH caller, dep.crate AS package, collect(dep.qname) AS dependencies, collect(site.result) AS results,
     collect(site.line) AS lines, collect(site.col) AS cols, entry_points, kind
RETURN entry_points[1] AS entry_point, kind, caller.qname AS caller, dependencies[1] AS dependency, results[1] AS result,
       size(lines) AS calls, size(entry_points) AS entry_count, entry_points,
       caller.file AS file, lines[1] AS line, cols[1] AS col
ORDER BY entry_count DESC, file, line, col, dependency
