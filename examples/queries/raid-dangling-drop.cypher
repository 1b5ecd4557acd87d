// Finds uses of what a raid plan drops, in code that the plan neither drops nor rewrites.
// Where several names of the plan cover an item, the innermost decides.
// message: {user} uses {dropped}, which the plan drops
// help: drop or rewrite the user too, or keep what it uses
// key: user, dropped
// examples: raid.examples
// param portage: symbols -- What moves as it is.
// param rewrite: symbols -- What is written anew.
// param glue: symbols -- What joins the old code to the new.
// param drop: symbols -- What is deleted.
// param include_tests = true -- Whether to list uses in tests.
WITH list_concat(list_concat($portage, $rewrite), list_concat($glue, $drop)) AS plan
MATCH (item:Item)
WHERE list_contains($drop, list_append(list_filter(item.lineage, name -> list_contains(plan, name)), '')[1])
WITH plan, item
MATCH (user:Item)-[:INVOKES_AT|REFERENCES_AT]->(site:CallSite|Reference)-[:CALLS|REFERS_TO]->(item)
WHERE ($include_tests OR NOT site.is_test)
  AND NOT list_contains(list_concat($drop, $rewrite), list_append(list_filter(user.lineage, name -> list_contains(plan, name)), '')[1])
RETURN DISTINCT user.qname AS user, item.qname AS dropped, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, dropped
