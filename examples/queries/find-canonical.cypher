// Shows the canonical implementation of a concept.
// A concept that has none gives no row.
// examples: canonical.examples
// param concept: concept -- The concept, or a synonym of it.
MATCH (item:Item)-[:CANONICAL_FOR]->(c:Concept)
WHERE list_contains(c.names, $concept)
RETURN c.name AS concept, item.qname AS canonical, item.kind AS kind, item.signature AS signature,
       item.file AS file, item.line AS line, item.col AS col
ORDER BY concept, canonical, file, line
