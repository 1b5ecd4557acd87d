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
MATCH (caller:Item), (callee:Item)
WHERE caller.id = caller_id AND callee.id = callee_id
OPTIONAL MATCH (caller)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee)
WITH step, caller, callee, min(site.line * 100000 + site.col) AS place, min(site.file) AS site_file
RETURN step, caller.qname AS caller, callee.qname AS callee,
  CASE WHEN place IS NULL THEN 'dispatch' ELSE 'call' END AS kind,
  coalesce(site_file, callee.file) AS file, coalesce(place / 100000, callee.line) AS line,
  coalesce(place % 100000, callee.col) AS col
ORDER BY step
