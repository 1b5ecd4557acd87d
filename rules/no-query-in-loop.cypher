// No database query runs once for each element of a collection.
//
// It looks in `for` loops and in the callbacks of `map` and its kin, and in the functions that are called there.
// message: {caller} runs a query for each element, through {callee}
// help: fetch or write all the rows with one query
// key: caller, callee
// fits: MATCH (:Item)-[:ACCESSES_AT]->(:DbAccess)
// param crates = '.*' -- A regex for the crates that it covers.
// param queries = 'sqlx(_core)?::(query|query_as|query_scalar|executor)::(Query|QueryAs|QueryScalar|Map|Executor)::(execute|fetch|fetch_all|fetch_one|fetch_optional)|diesel(_async)?::RunQueryDsl::[a-z_]+|(rusqlite::Connection|tokio_postgres::Client)::(execute|query[a-z_]*)|pg:(Pool|Client|PoolClient)[.]query|sqlite3[.](Connection|Cursor)[.]execute|database/sql[.](DB|Tx|Conn|Stmt)[.](Exec|Query|QueryRow)(Context)?|gorm[.]io/gorm[.]DB[.](Find|First|Last|Take|Create|Save|Updates?|Delete|Count|Exec)|Microsoft[.]EntityFrameworkCore[.](EntityFrameworkQueryableExtensions[.](ToList|ToArray|Any|Count|(First|Single)(OrDefault)?)Async|(DbContext|DbSet)[.](SaveChanges|Find)(Async)?)' -- A regex for the functions that run a query.
// param methods = 'execute(TakeFirst(OrThrow)?)?|find(Unique|First|Many)(OrThrow)?|(update|delete)Many|upsert|[$](query|execute)Raw(Unsafe)?' -- A regex for the names of more, which count in a function that accesses a table.
// param loops = '(.*Array[.]|.*::(Iterator|StreamExt|TryStreamExt)::)?(map|flatMap|forEach|for_each|try_for_each|filter_map|flat_map)|.*::StreamExt::then' -- A regex for the functions that call a closure for each element.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(query:Item)
WHERE site.crate =~ $crates AND NOT site.is_test AND (site.per_element OR any(taker IN site.handed_to WHERE taker =~ $loops))
  AND query.qname =~ $queries
RETURN DISTINCT caller.qname AS caller, site.callee_name AS callee, site.file AS file, site.line AS line, site.col AS col,
  [step IN [{name: '', file: '', line: 0, col: 0}] WHERE false] AS path
UNION
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)
WHERE site.crate =~ $crates AND NOT site.is_test AND (site.per_element OR any(taker IN site.handed_to WHERE taker =~ $loops))
  AND (site.callee_name =~ $methods OR site.callee_name IN ['create', 'update', 'delete', 'count'])
  AND EXISTS { MATCH (caller)-[:ACCESSES_AT]->(access:DbAccess)
    WHERE site.callee_name =~ $methods OR access.via = 'prisma' AND access.line = site.line }
RETURN DISTINCT caller.qname AS caller, site.callee_name AS callee, site.file AS file, site.line AS line, site.col AS col,
  [step IN [{name: '', file: '', line: 0, col: 0}] WHERE false] AS path
UNION
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(helper:Item)-[:DISPATCHES_TO*0..1]->(holder:Item),
  (holder)-[:INVOKES_AT]->(last:CallSite)-[:CALLS]->(query:Item)
WHERE site.crate =~ $crates AND NOT site.is_test AND (site.per_element OR any(taker IN site.handed_to WHERE taker =~ $loops))
  AND NOT helper.is_extern AND NOT last.is_test AND query.qname =~ $queries
WITH caller, site, min(helper.qname) AS callee,
  head(collect({name: holder.qname, file: holder.file, line: holder.line, col: holder.col})) AS step
RETURN caller.qname AS caller, callee, site.file AS file, site.line AS line, site.col AS col, [step] AS path
UNION
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(helper:Item)-[:DISPATCHES_TO*0..1]->(holder:Item),
  (holder)-[:INVOKES_AT]->(last:CallSite)
WHERE site.crate =~ $crates AND NOT site.is_test AND (site.per_element OR any(taker IN site.handed_to WHERE taker =~ $loops))
  AND NOT helper.is_extern AND NOT last.is_test AND (last.callee_name =~ $methods OR last.callee_name IN ['create', 'update', 'delete', 'count'])
  AND EXISTS { MATCH (holder)-[:ACCESSES_AT]->(access:DbAccess)
    WHERE last.callee_name =~ $methods OR access.via = 'prisma' AND access.line = last.line }
WITH caller, site, min(helper.qname) AS callee,
  head(collect({name: holder.qname, file: holder.file, line: holder.line, col: holder.col})) AS step
RETURN caller.qname AS caller, callee, site.file AS file, site.line AS line, site.col AS col, [step] AS path
ORDER BY file, line, col
