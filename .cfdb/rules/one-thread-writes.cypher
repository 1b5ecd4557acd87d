// Facts are put in order and written by one thread: cfdb-core, which does both, starts no other.
// message: {caller} calls {callee}
// help: run work in parallel in the crate that calls cfdb-core
// examples: own.examples
MATCH (caller:Item {crate: 'cfdb-core'})-[:INVOKES_AT]->(site:CallSite)
WHERE NOT site.is_test AND (site.callee_name =~ '(into_)?par_.*' OR site.callee_path =~ '(.*::)?(rayon|thread)::.*')
RETURN caller.qname AS caller, site.callee_path AS callee, site.file AS file, site.line AS line, site.col AS col
