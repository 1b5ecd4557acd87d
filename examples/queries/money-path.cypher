// Runs a safety checklist on each function that is labelled as moving money.
// missing_step: it reaches nothing labelled with a required concept. no_idempotency_key: neither
// it nor a field of its parameters' types, nor a function that it calls, is named for one.
// float_amount: a parameter or its result is a float. panics: it unwraps a result.
// discarded_result: it drops the result of a call that can fail.
// message: {item} fails the {failed_check} check: {detail}
// key: item, failed_check, detail
// param concept: concept = 'MoneyPath' -- The concept that labels the functions.
// param requires: concepts = [] -- Concepts that each must reach, such as a signature check.
// param idempotency_key = '(?i).*(idempot|link_?id|client_?(order_?)?id|request_?id|dedup|nonce).*' -- A regex for the name of such a key; `.*` turns the check off.
// param path = '' -- Only files whose path starts with this.
MATCH (f:Item)-[:LABELED_AS]->(c:Concept)
WHERE list_contains(c.names, $concept) AND f.body_hash <> '' AND f.kind IN ['Fn', 'Method']
  AND NOT f.is_test AND f.file STARTS WITH $path
WITH DISTINCT f
MATCH (required:Concept)
WHERE list_contains($requires, required.name) AND NOT EXISTS {
  MATCH (f)-[:CALLS|DISPATCHES_TO*0..]->(:Item)-[:LABELED_AS]->(reached:Concept)
  WHERE list_contains(reached.names, required.name)
}
RETURN f.qname AS item, 'missing_step' AS failed_check, required.name AS detail, f.file AS file, f.line AS line, f.col AS col

UNION ALL

MATCH (f:Item)-[:LABELED_AS]->(c:Concept)
WHERE list_contains(c.names, $concept) AND f.body_hash <> '' AND f.kind IN ['Fn', 'Method']
  AND NOT f.is_test AND f.file STARTS WITH $path AND NOT f.name =~ $idempotency_key
  AND NOT EXISTS { MATCH (f)-[:HAS_BINDING]->(b:Binding) WHERE b.name =~ $idempotency_key }
  AND NOT EXISTS { MATCH (f)-[:INVOKES_AT]->(s:CallSite) WHERE s.callee_name =~ $idempotency_key }
  AND NOT EXISTS { MATCH (f)-[:HAS_PARAM]->(:Param)-[:TYPE_OF]->(:Item)-[:HAS_FIELD]->(k:Field) WHERE k.name =~ $idempotency_key }
  AND NOT EXISTS { MATCH (f)-[:REFERENCES_AT]->(r:Reference) WHERE r.name =~ $idempotency_key }
RETURN DISTINCT f.qname AS item, 'no_idempotency_key' AS failed_check, f.signature AS detail, f.file AS file, f.line AS line, f.col AS col

UNION ALL

MATCH (f:Item)-[:LABELED_AS]->(c:Concept)
WHERE list_contains(c.names, $concept) AND f.kind IN ['Fn', 'Method'] AND NOT f.is_extern
  AND NOT f.is_test AND f.file STARTS WITH $path
  AND (f.return_type =~ '.*\\bf(32|64)\\b.*'
       OR EXISTS { MATCH (f)-[:HAS_PARAM]->(p:Param) WHERE p.type_normalized =~ '.*\\bf(32|64)\\b.*' })
RETURN DISTINCT f.qname AS item, 'float_amount' AS failed_check, f.signature AS detail, f.file AS file, f.line AS line, f.col AS col

UNION ALL

MATCH (c:Concept)<-[:LABELED_AS]-(f:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE list_contains(c.names, $concept) AND NOT f.is_test AND f.file STARTS WITH $path
  AND (site.result = 'unwrapped' OR (site.result = 'discarded' AND callee.return_type =~ '(Result|Promise)\\b.*'))
RETURN DISTINCT f.qname AS item, CASE WHEN site.result = 'unwrapped' THEN 'panics' ELSE 'discarded_result' END AS failed_check,
       site.callee_path AS detail, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, failed_check, detail
