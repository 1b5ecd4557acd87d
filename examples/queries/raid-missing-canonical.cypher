// Finds items of a raid plan whose concept will have no canonical implementation afterwards.
// Either none is declared, or the plan drops it.
// message: {item} implements {concept}, which is left with no canonical implementation
// help: declare one in .cfdb/concepts/, and keep it in the plan
// key: item, concept
// examples: raid.examples
// param portage: symbols -- What moves as it is.
// param rewrite: symbols -- What is written anew.
// param glue: symbols -- What joins the old code to the new.
// param drop: symbols -- What is deleted.
WITH list_concat(list_concat($portage, $rewrite), list_concat($glue, $drop)) AS plan
MATCH (item:Item)-[:LABELED_AS]->(c:Concept)
WITH plan, item, c, list_append(list_filter(item.lineage, name -> list_contains(plan, name)), '')[1] AS entry
WHERE entry <> ''
MATCH (equivalent:Concept) WHERE list_contains(c.names, equivalent.name)
OPTIONAL MATCH (canonical:Item)-[:CANONICAL_FOR]->(equivalent)
WITH item, c, count(canonical.id) AS declared,
     count(CASE WHEN list_contains($drop, list_append(list_filter(canonical.lineage, name -> list_contains(plan, name)), '')[1]) THEN 1 END) AS dropped
WHERE declared = dropped
RETURN item.qname AS item, c.name AS concept, CASE WHEN declared = 0 THEN 'undeclared' ELSE 'dropped' END AS reason,
       item.file AS file, item.line AS line, item.col AS col
ORDER BY file, line, col, concept
