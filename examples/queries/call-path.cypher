// One shortest chain of calls from one symbol to another, with the place of each call.
//
// A step of kind `dispatch` goes from a trait's or interface's method to an implementation.
// examples: impact.examples
// param from: symbol -- Where the chain starts.
// param to: symbol -- Where it ends.
MATCH route = (:Item {qname: $from})-[:CALLS|DISPATCHES_TO* SHORTEST]->(:Item {qname: $to})
WITH properties(nodes(route), 'id') AS ids ORDER BY size(ids), ids LIMIT 1
UNWIND range(1, size(ids) - 1) AS step
WITH step, ids[step] AS caller_id, ids[step + 1] AS callee_id
MATCH (next:Item) WHERE next.id = callee_id
WITH step, caller_id, callee_id, next.qname AS callee, next.file AS own_file, next.line * 100000 + next.col AS own_place
MATCH (holder:Item) WHERE holder.id = caller_id
OPTIONAL MATCH (holder)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(target:Item)
WITH step, holder.qname AS caller, callee, own_file, own_place,
  min(CASE WHEN target.id = callee_id THEN site.line * 100000 + site.col END) AS place,
  min(CASE WHEN target.id = callee_id THEN site.file END) AS site_file
RETURN step, caller, callee, CASE WHEN place IS NULL THEN 'dispatch' ELSE 'call' END AS kind,
  coalesce(site_file, own_file) AS file, coalesce(place, own_place) / 100000 AS line, coalesce(place, own_place) % 100000 AS col
ORDER BY step
