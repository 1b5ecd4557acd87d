// Where the value of a variable or a parameter goes, hop by hop.
//
// Hop 1 is the origin, and the rest follow depth first, each with its `parent_hop`. A hop that can
// be reached in several ways is shown once, on a shortest one. A branch ends at a hop that is
// `indirect`, at a `depthCutoff` in place of a hop beyond `max_depth`, and at a `cycleCutoff` in place
// of one that leads back to a variable on the way there. A use that only tests or prints the value is no hop.
// param file -- The file that declares the variable.
// param line: int -- The line of its name.
// param col = 0 -- The column of its name; 0 for the first variable on the line.
// param max_depth = 8 -- How many hops a branch may take.
// param inter_function = false -- Whether to follow arguments into the functions that take them.
// param include_tests = true -- Whether to follow hops in tests.
// param path = '' -- Only hops in files whose path starts with this.
OPTIONAL MATCH (origin:Binding {file: $file, line: $line})
WHERE origin.kind <> 'field' AND ($col = 0 OR origin.col = $col)
WITH origin ORDER BY origin.col, origin.id LIMIT 1
WITH origin
WHERE CASE WHEN origin.id IS NOT NULL THEN true
  ELSE error(coalesce(origin.id, 'no variable or parameter is declared at ' + $file + ':' + toString($line))) IS NULL END
RETURN 1 AS hop, 0 AS parent_hop, 0 AS depth, 'assignment' AS kind, 'exact' AS confidence, origin.name AS target,
  origin.enclosing AS enclosing, origin.file AS file, origin.line AS line, origin.col AS col
UNION ALL
MATCH (origin:Binding {file: $file, line: $line})
WHERE origin.kind <> 'field' AND ($col = 0 OR origin.col = $col)
WITH origin.id AS start, origin.col AS col ORDER BY col, start LIMIT 1
// Without a filter of its own, the engine would walk from every variable.
MATCH route = (origin:Binding {file: $file, line: $line})-[:FLOWS_TO|PASSED_TO* SHORTEST
  (edge, via | WHERE label(via) <> 'Field' AND (label(via) <> 'Param' OR $inter_function))]->(last:Flow|Param)
WHERE origin.id = start AND (label(last) = 'Flow' OR $inter_function) AND ($include_tests OR NOT last.is_test)
WITH last, properties(nodes(route), 'id') AS ids
// The places of the hops on the way, joined, sort the tree depth first.
UNWIND ids AS id
MATCH (step:Flow|Param {id: id})
WITH last, ids, step.file + lpad(CAST(step.line * 100000 + step.col AS STRING), 13, '0') + id AS place,
  list_position(ids, id) AS at, CASE WHEN step.confidence = 'indirect' AND id <> last.id THEN 1 ELSE 0 END AS ends
ORDER BY at
WITH last, ids, collect(place) AS places, sum(ends) AS earlier_ends
WHERE earlier_ends = 0 AND size(places) <= $max_depth + 1
OPTIONAL MATCH (last)-[:FLOWS_TO|PASSED_TO]->(next:Binding|Param)
WITH last, ids, places,
  sum(CASE WHEN next.id IN ids THEN 1 ELSE 0 END) AS loops
OPTIONAL MATCH (owner:Item)-[:HAS_PARAM]->(last)
WITH list_to_string('>', places) AS route, list_to_string('>', list_slice(places, 1, size(places) - 1)) AS before,
  size(places) AS depth, last, owner,
  CASE WHEN size(places) > $max_depth THEN 'depthCutoff' WHEN loops > 0 THEN 'cycleCutoff' ELSE '' END AS cutoff
WITH collect(route) AS routes, collect({
  route: route, before: before, depth: depth,
  kind: CASE WHEN cutoff <> '' THEN cutoff ELSE coalesce(last.kind, 'argument') END,
  confidence: CASE WHEN cutoff <> '' THEN 'exact' ELSE coalesce(last.confidence, 'exact') END,
  target: coalesce(last.target, last.name), enclosing: coalesce(last.enclosing, owner.qname),
  file: last.file, line: last.line, col: last.col
}) AS hops
UNWIND hops AS one
WITH one, routes WHERE one.file STARTS WITH $path
RETURN list_position(routes, one.route) + 1 AS hop,
  CASE WHEN one.depth = 1 THEN 1 ELSE list_position(routes, one.before) + 1 END AS parent_hop,
  one.depth AS depth, one.kind AS kind, one.confidence AS confidence, one.target AS target,
  one.enclosing AS enclosing, one.file AS file, one.line AS line, one.col AS col
ORDER BY hop
