// What feeds the dump is sorted stably, so that equal keys keep one order.
// message: {caller} calls {name}
// help: use the stable sort of the same name
// param crates = 'cfdb(-(core|extract|rust|typescript|python|go|c|csharp|hir|scip|enrich))?'
// examples: own.examples
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)
WHERE caller.crate =~ $crates AND NOT site.is_test AND site.callee_name =~ '(par_)?(sort|select_nth)_unstable.*'
RETURN caller.qname AS caller, site.callee_name AS name, site.file AS file, site.line AS line, site.col AS col
