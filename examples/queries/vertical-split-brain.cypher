// Finds inputs that are resolved twice, dropped, or given different defaults behind one entry point.
// fork: two functions each decide what the input means, and neither leaves it to the other.
// drop: the input is accepted and has no effect, or is stored under a key that nothing reads.
// divergent_default: two functions fall back on different constants for it.
// There is one row for each cause, and those behind the most entry points come first. `others` lists
// all that disagree with `layer_a`; `layer_b` is the first of them, and `entry_point` the first of `entry_points`.
// message: {divergence_kind} of {param_key} behind {entry_point}: {evidence}
// help: resolve the input once, and pass the result down
// key: param_key, layer_a, layer_b, divergence_kind
// examples: vertical.examples
// param path = '' -- Only entry points in files whose path starts with this.
MATCH (entry:EntryPoint)-[:REACHES]->(a:Resolution)<-[:RESOLVES_AT]-(fa:Item)
WHERE entry.file STARTS WITH $path AND a.kind IN ['conversion', 'lookup']
WITH entry, a, fa
MATCH (entry)-[:REACHES]->(b:Resolution)<-[:RESOLVES_AT]-(fb:Item)
WHERE b.key = a.key AND b.kind = a.kind AND fa.qname < fb.qname
  AND (a.kind = 'conversion' OR a.value <> b.value OR (a.target <> b.target AND a.target <> '' AND b.target <> ''))
  AND NOT (a)-[:DELEGATES_TO]->(b) AND NOT (b)-[:DELEGATES_TO]->(a)
WITH entry, a, b, fa, fb ORDER BY fa.qname, a.line, b.line, b.col
WITH a.key AS param_key, fb.qname AS other, collect(fa.qname)[1] AS layer_a, collect(DISTINCT entry.name) AS names,
     collect(b.file)[1] AS file, collect(b.line)[1] AS line, collect(b.col)[1] AS col,
     collect(a.file + ':' + CAST(a.line AS STRING) + ' gives ' + a.target + '; '
       + b.file + ':' + CAST(b.line AS STRING) + ' gives ' + b.target)[1] AS evidence
UNWIND names AS name
WITH param_key, layer_a, other, name, evidence, file, line, col ORDER BY other
WITH param_key, layer_a, list_sort(collect(DISTINCT other)) AS others, list_sort(collect(DISTINCT name)) AS entry_points,
     collect(evidence)[1] AS evidence, collect(file)[1] AS file, collect(line)[1] AS line, collect(col)[1] AS col
RETURN entry_points[1] AS entry_point, param_key, layer_a, others[1] AS layer_b, 'fork' AS divergence_kind, evidence,
       size(entry_points) AS entry_count, entry_points, others, file, line, col

UNION ALL

MATCH (handler:Item)<-[:EXPOSES]-(entry:EntryPoint)-[:ACCEPTS]->(input:Param|Field)-[:ENDS_AT]->(last:Param|Field),
      (last)<-[:HAS_PARAM|HAS_FIELD]-(holder:Item|Variant)
WHERE entry.file STARTS WITH $path AND NOT input.name STARTS WITH '_'
WITH input.name AS param_key, input.file AS file, input.line AS line, input.col AS col,
     min(handler.qname) AS layer_a, min(holder.qname) AS layer_b, list_sort(collect(DISTINCT entry.name)) AS entry_points,
     min(input.file + ':' + CAST(input.line AS STRING) + ' accepts it; '
       + last.file + ':' + CAST(last.line AS STRING) + ' is as far as it gets') AS evidence
RETURN entry_points[1] AS entry_point, param_key, layer_a, layer_b, 'drop' AS divergence_kind, evidence,
       size(entry_points) AS entry_count, entry_points, [layer_b] AS others, file, line, col

UNION ALL

MATCH (entry:EntryPoint)-[:REACHES]->(a:Resolution {kind: 'store'})<-[:RESOLVES_AT]-(fa:Item)
WHERE entry.file STARTS WITH $path
WITH entry, a, fa
MATCH (entry)-[:REACHES]->(b:Resolution {kind: 'lookup'})<-[:RESOLVES_AT]-(fb:Item)
WHERE b.key = a.near_key
WITH entry, a, b, fa, fb ORDER BY fa.qname, a.line, b.line, b.col
WITH a.key AS param_key, fb.qname AS other, collect(fa.qname)[1] AS layer_a, collect(DISTINCT entry.name) AS names,
     collect(b.file)[1] AS file, collect(b.line)[1] AS line, collect(b.col)[1] AS col,
     collect(a.file + ':' + CAST(a.line AS STRING) + ' stores it; '
       + b.file + ':' + CAST(b.line AS STRING) + ' reads ' + b.key + ', which nothing stores')[1] AS evidence
UNWIND names AS name
WITH param_key, layer_a, other, name, evidence, file, line, col ORDER BY other
WITH param_key, layer_a, list_sort(collect(DISTINCT other)) AS others, list_sort(collect(DISTINCT name)) AS entry_points,
     collect(evidence)[1] AS evidence, collect(file)[1] AS file, collect(line)[1] AS line, collect(col)[1] AS col
RETURN entry_points[1] AS entry_point, param_key, layer_a, others[1] AS layer_b, 'drop' AS divergence_kind, evidence,
       size(entry_points) AS entry_count, entry_points, others, file, line, col

UNION ALL

MATCH (entry:EntryPoint)-[:REACHES]->(a:Resolution {kind: 'default'})<-[:RESOLVES_AT]-(fa:Item)
WHERE entry.file STARTS WITH $path
WITH entry, a, fa
MATCH (entry)-[:REACHES]->(b:Resolution {kind: 'default'})<-[:RESOLVES_AT]-(fb:Item)
WHERE b.key = a.key AND lower(a.value) <> lower(b.value) AND fa.qname < fb.qname
WITH entry, a, b, fa, fb ORDER BY fa.qname, a.line, b.line, b.col
WITH a.key AS param_key, fb.qname AS other, collect(fa.qname)[1] AS layer_a, collect(DISTINCT entry.name) AS names,
     collect(b.file)[1] AS file, collect(b.line)[1] AS line, collect(b.col)[1] AS col,
     collect(a.file + ':' + CAST(a.line AS STRING) + ' falls back on ' + a.value + '; '
       + b.file + ':' + CAST(b.line AS STRING) + ' on ' + b.value)[1] AS evidence
UNWIND names AS name
WITH param_key, layer_a, other, name, evidence, file, line, col ORDER BY other
WITH param_key, layer_a, list_sort(collect(DISTINCT other)) AS others, list_sort(collect(DISTINCT name)) AS entry_points,
     collect(evidence)[1] AS evidence, collect(file)[1] AS file, collect(line)[1] AS line, collect(col)[1] AS col
RETURN entry_points[1] AS entry_point, param_key, layer_a, others[1] AS layer_b, 'divergent_default' AS divergence_kind, evidence,
       size(entry_points) AS entry_count, entry_points, others, file, line, col
ORDER BY entry_count DESC, param_key, divergence_kind, layer_a, layer_b, evidence
