// The routes that a component or a function sends requests to, itself or through what it calls, and their handlers.
// examples: routes.examples
// param symbol: symbol -- The component or function.
MATCH (:Item {qname: $symbol})-[:CALLS|DISPATCHES_TO*0..]->(sender:Item)
WITH DISTINCT sender
MATCH (sender)-[:INVOKES_AT]->(site:CallSite)-[:REQUESTS]->(route:EntryPoint)-[:EXPOSES]->(handler:Item)
RETURN route.name AS route, handler.qname AS handler, handler.file + ':' + CAST(handler.line AS STRING) AS handler_place,
  sender.qname AS sender, site.file AS file, site.line AS line, site.col AS col
ORDER BY route, handler, file, line, col
