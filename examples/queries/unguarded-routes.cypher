// Routes and remote procedures that no authentication runs before.
//
// A guard counts if its qname matches `guard`: by default, if its own name or its owner's speaks of auth.
// Where handlers check for themselves, `check` names the function that they must reach.
// message: {route} has no guard
// help: put it behind one, or allow it here if it is public
// key: route, handler
// examples: routes.examples
// param guard = '(?i).*((auth|jwt|permission|protected|login_?required|current_?user)(([^o\\W]|ori[sz])\\w*)?)([.:]+\\w+)?' -- A regex for the qnames of the guards that count.
// param check = '' -- A regex for the qnames of functions that count if the handler reaches one within four calls.
// param exempt = '(.*[.:])?(Public|IsPublic|SkipAuth|AllowAnonymous)' -- A regex for the attributes that turn guards off.
// param include_pages = false -- Whether to list routes that render a page.
// param path = '' -- Only files whose path starts with this.
MATCH (route:EntryPoint)-[:EXPOSES]->(handler:Item)
WHERE route.kind IN ['http_route', 'rpc'] AND NOT route.is_test AND ($include_pages OR NOT route.is_page)
  AND route.file STARTS WITH $path
WITH route, handler, EXISTS { MATCH (route)-[:GUARDED_BY]->(handler) } AS is_guard,
  EXISTS { MATCH (handler)-[:HAS_ATTRIBUTE]->(mark:Attribute) WHERE mark.name =~ $exempt }
  OR EXISTS {
    MATCH (handler)<-[:HAS_METHOD]-(:Item)-[:HAS_ATTRIBUTE]->(mark:Attribute) WHERE mark.name =~ $exempt
  } AS is_exempt
WHERE (is_exempt OR NOT EXISTS { MATCH (route)-[:GUARDED_BY]->(guard:Item) WHERE guard.qname =~ $guard })
  // A framework's middleware is an entry point for all paths, and no route.
  AND NOT (is_guard AND route.name = 'ALL /*')
  AND NOT EXISTS {
    MATCH (route)-[:EXPOSES]->(:Item)-[:CALLS|DISPATCHES_TO*1..4]->(check:Item) WHERE $check <> '' AND check.qname =~ $check
  }
WITH route, handler, is_exempt ORDER BY is_guard, handler.qname
WITH route, collect(handler.qname)[1] AS handler, collect(is_exempt)[1] AS is_exempt
RETURN route.name AS route, handler, is_exempt, route.file AS file, route.line AS line, route.col AS col
ORDER BY file, line, col, route, handler
