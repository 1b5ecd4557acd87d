// Libraries return what they have to say, so that every front end can show it its own way.
// message: {caller} prints through {callee}
// help: return a warning, or call the progress callback
// examples: own.examples
MATCH (m:Module {target_kind: 'lib'})<-[:IN_MODULE]-(caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE NOT site.is_test AND NOT caller.crate =~ 'cfdb-(cli|embed|hir|server)|xtask'
  AND callee.qname IN ['std::print', 'std::println', 'std::eprint', 'std::eprintln', 'std::dbg', 'std::io::stdout', 'std::io::stderr']
RETURN caller.qname AS caller, callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col
