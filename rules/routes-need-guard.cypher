// Every route has a guard, unless it is listed as public.
//
// A guard is a middleware, layer or extractor in front of the handler, or a check that the handler calls. Whatever its name,
// one of the workspace's own counts if it leads to a check, or verifies a token.
// message: {route} has no guard
// help: put a guard in front of it, or add it to `public`
// key: route
// fits: MATCH (e:EntryPoint {kind: 'http_route'}) WHERE NOT e.is_test AND NOT e.is_page
// param crates = '.*' -- A regex for the crates that it covers.
// param guards = '(?i).*(auth|jwt|bearer|api_?key|permission|roles?_?guard|login_?required).*|require_?(login|user|session|admin)(_?middleware)?' -- A regex for the names of guards.
// param exempt = 'Public|IsPublic|SkipAuth|AllowAnonymous' -- A regex for the attributes that turn a handler's guards off.
// param checks = '(?i)(check|require|verify|ensure|assert)_?(auth|login|session|user|admin|permission|token|jwt).*|authenticate.*|authorize.*' -- A regex for the names of the checks that a handler may call.
// param tokens = 'jsonwebtoken(::decode|:verify)|jose:jwtVerify|jwt[.](api_jwt[.])?decode' -- A regex for the qnames of the functions that verify a token.
// param public = '[A-Z]+ .*/(health|healthz|heartbeat|live|ready|ping|login|robots[.]txt)' -- A regex for the routes that need none, each as its method and its path.
MATCH (route:EntryPoint {kind: 'http_route'})
WHERE route.crate =~ $crates AND NOT route.is_test AND NOT route.is_page AND NOT route.name =~ $public
  AND (EXISTS { MATCH (route)-[:EXPOSES]->(:Item)-[:HAS_ATTRIBUTE]->(mark:Attribute) WHERE mark.name =~ $exempt }
    OR NOT EXISTS {
      MATCH (route)-[:GUARDED_BY]->(guard:Item)
      // A layer that `AuthLayer::new` makes goes by its type's name.
      WHERE guard.name =~ $guards OR (guard.kind = 'Method' AND regexp_extract(guard.qname, '(\\w+)[.:]+\\w+$', 1) =~ $guards)
    })
  AND NOT EXISTS {
    MATCH (route)-[:EXPOSES]->(:Item)-[:CALLS*1..3]->(check:Item)
    WHERE check.qname =~ $tokens OR NOT check.is_extern AND check.name =~ $checks
  }
  AND NOT EXISTS {
    MATCH (route)-[:GUARDED_BY]->(own:Item)-[:HAS_METHOD*0..1]->(step:Item)-[:CALLS*1..6]->(check:Item)
    WHERE NOT own.is_extern AND (own = step OR step.in_trait_impl OR own.kind = 'Class')
      AND (check.qname =~ $tokens OR NOT check.is_extern AND check.name =~ $checks)
  }
RETURN route.name AS route, route.file AS file, route.line AS line, route.col AS col
ORDER BY file, line, col, route
