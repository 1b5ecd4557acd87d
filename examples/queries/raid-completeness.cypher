// Finds items of the code being raided that the plan puts in no bucket.
// A bucket's name covers an item, a type with its methods, or a module with all that is in it.
// message: the plan does not say what becomes of {item}
// help: add it to portage, rewrite, glue or drop
// key: item
// examples: raid.examples
// param portage: symbols = [] -- What moves as it is.
// param rewrite: symbols = [] -- What is written anew.
// param glue: symbols = [] -- What joins the old code to the new.
// param drop: symbols = [] -- What is deleted.
// param source = '' -- The context, crate or module being raided; by default, each crate that the plan touches.
WITH list_concat(list_concat($portage, $rewrite), list_concat($glue, $drop)) AS plan
MATCH (planned:Item) WHERE list_contains(plan, planned.qname) OR list_contains(plan, planned.module_qpath) OR $source <> ''
WITH plan, collect(DISTINCT planned.crate) AS crates
MATCH (item:Item)
WHERE NOT item.is_extern AND NOT item.is_test AND NOT item.kind IN ['Impl', 'TopLevel'] AND item.expanded_from = ''
  AND CASE WHEN $source = '' THEN list_contains(crates, item.crate)
           ELSE item.bounded_context = $source OR item.crate = $source OR list_contains(item.lineage, $source) END
  AND size(list_filter(item.lineage, name -> list_contains(plan, name))) = 0
RETURN item.qname AS item, item.kind AS kind, item.file AS file, item.line AS line, item.col AS col
ORDER BY file, line, col
