// Finds uses of what a raid plan moves, rewrites or drops, in code that the plan does not mention.
// message: {user} uses {item}, and is not in the plan
// help: add the user to the plan, or keep a way to reach the item from where it is
// key: user, item
// examples: raid.examples
// param portage: symbols -- What moves as it is.
// param rewrite: symbols -- What is written anew.
// param glue: symbols -- What joins the old code to the new.
// param drop: symbols -- What is deleted.
// param include_tests = false -- Whether to list uses in tests.
WITH list_concat(list_concat($portage, $rewrite), list_concat($glue, $drop)) AS plan
MATCH (item:Item)
WITH plan, item, list_append(list_filter(item.lineage, name -> list_contains(plan, name)), '')[1] AS entry
WHERE entry <> ''
MATCH (user:Item)-[:INVOKES_AT|REFERENCES_AT]->(site:CallSite|Reference)-[:CALLS|REFERS_TO]->(item)
WHERE ($include_tests OR NOT site.is_test) AND list_append(list_filter(user.lineage, name -> list_contains(plan, name)), '')[1] = ''
RETURN DISTINCT user.qname AS user, user.bounded_context AS context, item.qname AS item,
       CASE WHEN list_contains($drop, entry) THEN 'drop' WHEN list_contains($rewrite, entry) THEN 'rewrite'
            WHEN list_contains($glue, entry) THEN 'glue' ELSE 'portage' END AS bucket,
       site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, item
