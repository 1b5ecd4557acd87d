// No collection that feeds the dump has an order of its own making.
//
// std's hash collections differ from run to run. rustc-hash's may serve for look-up, but not be iterated.
// message: {item} uses {name}
// help: use BTreeMap or BTreeSet
// param crates = 'cfdb(-(core|extract|rust|typescript|python|go|c|csharp|hir|scip|enrich))?'
// examples: own.examples
MATCH (item:Item)-[:REFERENCES_AT]->(r:Reference)-[:REFERS_TO]->(target:Item)
WHERE item.crate =~ $crates AND NOT r.is_test AND r.name IN ['HashMap', 'HashSet']
  AND target.qname IN ['std::collections::HashMap', 'std::collections::HashSet']
RETURN item.qname AS item, target.qname AS name, r.file AS file, r.line AS line, r.col AS col
UNION
MATCH (item:Item)-[:INVOKES_AT]->(site:CallSite)
WHERE item.crate =~ $crates AND NOT site.is_test AND site.receiver_type =~ '[&mut ]*(Fx)?Hash(Map|Set)\\b.*'
  AND site.callee_name =~ '(into_)?(iter|keys|values)(_mut)?|drain'
RETURN item.qname AS item, site.callee_name + ' on a hash collection' AS name, site.file AS file, site.line AS line, site.col AS col
