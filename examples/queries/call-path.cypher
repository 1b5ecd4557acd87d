// One shortest chain of calls from one symbol to another, with the place of each call.
//
// A step of kind `dispatch` goes from a trait's or interface's method to an implementation.
// examples: impact.examples
// param from: symbol -- Where the chain starts.
// param to: symbol -- Where it ends.
MATCH route = (:Item {qname: $from})-[:CALLS|DISPATCHES_TO* SHORTEST]->(:Item {qname: $to})
WITH properties(nodes(route), 'id') AS ids ORDER BY size(ids), ids LIMIT 1
MATCH (i:Item) WHERE i.id IN ids AND i.id <> ids[size(ids)]
// The limit cuts nothing. It keeps the engine from joining every call site before the chain is known.
WITH i, list_position(ids, i.id) AS step, ids[list_position(ids, i.id) + 1] AS next_id ORDER BY step LIMIT 10000
MATCH (i)-[:CALLS|DISPATCHES_TO]->(next:Item)
WITH DISTINCT step, i, next, next.id = next_id AS is_next WHERE is_next
OPTIONAL MATCH (i)-[:INVOKES_AT]->(site:CallSite)
OPTIONAL MATCH (site)-[:CALLS]->(target:Item)
WITH step, i.qname AS caller, next.qname AS callee, next.file AS own_file, next.line * 100000 + next.col AS own_place,
  min(CASE WHEN target.id = next.id THEN site.line * 100000 + site.col END) AS place,
  min(CASE WHEN target.id = next.id THEN site.file END) AS site_file
RETURN step, caller, callee, CASE WHEN place IS NULL THEN 'dispatch' ELSE 'call' END AS kind,
  coalesce(site_file, own_file) AS file, coalesce(place, own_place) / 100000 AS line, coalesce(place, own_place) % 100000 AS col
ORDER BY step
