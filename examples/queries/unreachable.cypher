// Lists functions that no entry point reaches and that cannot run in any other way.
// message: nothing reaches {item}
// help: wire it in, or delete it
// key: item
// param crates = '.*' -- A regex for the crates to check.
// param path = '' -- Only files whose path starts with this.
MATCH (f:Item)
WHERE f.kind IN ['Fn', 'Method'] AND f.body_hash <> '' AND f.expanded_from = '' AND NOT f.is_extern AND NOT f.is_test
  AND NOT f.reachable_from_entry AND NOT f.maybe_live AND f.crate =~ $crates AND f.file STARTS WITH $path
  AND NOT EXISTS { MATCH (f)-[:IN_FILE]->(link:File) WHERE link.links_to <> '' }
RETURN f.qname AS item, f.reachable_from_test AS reachable_from_test, f.loc AS loc,
       f.file AS file, f.line AS line, f.col AS col
ORDER BY file, line, col
