// Finds entry points that reach an external dependency with no handled-error branch on the way.
// There is a row for each call to the dependency that some such path leads to.
// message: {entry_point} fails when {dependency} does
// help: handle the error in {caller}, or in one of its callers
// key: entry_point, caller, dependency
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
RETURN DISTINCT entry.name AS entry_point, entry.kind AS kind, caller.qname AS caller, dep.qname AS dependency,
       site.result AS result, site.file AS file, site.line AS line, site.col AS col
ORDER BY entry_point, file, line, col
