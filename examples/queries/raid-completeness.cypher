// Finds items of the code being raided that the plan puts in no bucket.
// A bucket's name covers an item, a type with its methods, or a module with all that is in it.
// message: the plan does not say what becomes of {item}
// help: add it to portage, rewrite, glue or drop
// key: item
// examples: raid.examples
// param portage: symbols -- What moves as it is.
// param rewrite: symbols -- What is written anew.
// param glue: symbols -- What joins the old code to the new.
// param drop: symbols -- What is deleted.
// param context: context = '' -- The bounded context being raided.
// param source: symbol = '' -- Or the module, or a crate's root. With neither, each crate that the plan ports, rewrites or drops from.
WITH list_concat(list_concat($portage, $rewrite), $drop) AS raided
MATCH (item:Item)
WITH collect(DISTINCT CASE WHEN size(list_filter(item.lineage, name -> list_contains(raided, name))) > 0 THEN item.crate ELSE '' END) AS crates
WITH crates, list_concat(list_concat($portage, $rewrite), list_concat($glue, $drop)) AS plan
MATCH (item:Item)
WHERE NOT item.is_extern AND NOT item.is_test AND NOT item.kind IN ['Impl', 'TopLevel'] AND item.expanded_from = ''
  AND (item.bounded_context = $context OR list_contains(item.lineage, $source)
       OR ($context = '' AND $source = '' AND list_contains(crates, item.crate)))
  AND size(list_filter(item.lineage, name -> list_contains(plan, name))) = 0
RETURN item.qname AS item, item.kind AS kind, item.file AS file, item.line AS line, item.col AS col
ORDER BY file, line, col
