// Adapters share one configured HTTP client, since a bare one has no timeout and no pool in common.
// message: {caller} builds its own HTTP client with {callee}
// help: take the shared client, or build it in the one function that `allowed` names
// key: caller, callee
// param crates = 'adapters?-.*' -- A regex for the crates that it covers.
// param allowed = 'default_http_client' -- The name of the function that may build one.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE caller.crate =~ $crates AND NOT site.is_test AND caller.name <> $allowed
  AND callee.qname IN ['reqwest::Client::new', 'net/http.Get', 'net/http.Head', 'net/http.Post', 'net/http.PostForm',
    'requests.Session', 'httpx.Client', 'httpx.AsyncClient']
RETURN caller.qname AS caller, callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
