// Every HTTP route, with its handlers and what runs before them.
// examples: routes.examples
// param include_pages = false -- Whether to list routes that render a page.
// param path = '' -- Only files whose path starts with this.
MATCH (route:EntryPoint {kind: 'http_route'})-[:EXPOSES]->(handler:Item)
WHERE NOT route.is_test AND ($include_pages OR NOT route.is_page) AND route.file STARTS WITH $path
WITH route, list_sort(collect(DISTINCT handler.qname)) AS handlers
OPTIONAL MATCH (route)-[:GUARDED_BY]->(guard:Item)
WITH route, handlers, list_sort(collect(DISTINCT guard.qname)) AS guards
RETURN route.name AS route, route.framework AS framework, handlers, guards,
  route.file AS file, route.line AS line, route.col AS col
ORDER BY file, line, col, route
