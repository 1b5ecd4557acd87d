MATCH (caller:Item {is_test: false})-[:CALLS]->(f:Item {is_extern: false})
WHERE f.kind IN ['Fn', 'Method'] AND f.name =~ '\\w+'
WITH f.name AS name, f.kind AS kind, f.qname AS qname, count(*) AS uses
ORDER BY kind, uses DESC, qname LIMIT 1
RETURN 'function' AS mark, name
UNION ALL
MATCH (:Item)-[:IMPLEMENTS|SUPERTRAIT]->(t:Item) WHERE t.name =~ '\\w+'
WITH t.name AS name, t.is_extern AS is_extern, count(*) AS uses
ORDER BY is_extern, uses DESC, name LIMIT 1
RETURN 'interface' AS mark, name
UNION ALL
MATCH (:Item)-[:HAS_FIELD]->(:Field)-[:TYPE_OF]->(t:Item) WHERE t.name =~ '\\w+'
WITH t.name AS name, t.is_extern AS is_extern, count(*) AS uses
ORDER BY is_extern, uses DESC, name LIMIT 1
RETURN 'type' AS mark, name
UNION ALL
MATCH (i:Item {is_extern: false}) WHERE i.kind IN ['Fn', 'Method']
WITH i.language AS language, i.qname AS qname, i.kind AS kind, i.is_test AS is_test, i.in_trait_impl AS in_trait_impl
ORDER BY is_test, kind DESC, size(qname), qname
WITH language, in_trait_impl, collect(qname) AS qnames
RETURN 'qname' AS mark, qnames[1] AS name
