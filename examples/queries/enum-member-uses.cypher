// The members of an enum, or of an `as const` object or tuple, and every use of each.
//
// Each member has a `declaration` row, on which `unused` says that no row names it. A use of the
// whole, as a type or as in `Object.values(Status)`, has no `member`.
// examples: uses.examples
// param symbol: symbol -- The enum or the constant, or one member (`Status.Open`).
// param include_tests = true -- Whether to list uses in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (whole:Item)-[:HAS_VARIANT]->(member:Variant)
WHERE $symbol IN [whole.qname, member.qname] AND member.file <> '' AND member.file STARTS WITH $path
OPTIONAL MATCH (r:Reference)-[:REFERS_TO]->(member)
WHERE $include_tests OR NOT r.is_test
WITH whole, member, count(r) AS uses
RETURN 'declaration' AS kind, member.name AS member, uses = 0 AS unused, whole.qname AS enclosing,
  member.file AS file, member.line AS line, member.col AS col
UNION
MATCH (owner:Item)-[:REFERENCES_AT]->(r:Reference)-[:REFERS_TO]->(member:Variant)<-[:HAS_VARIANT]-(whole:Item)
WHERE $symbol IN [whole.qname, member.qname] AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
RETURN CASE WHEN r.kind = 'type' THEN 'type_position' ELSE 'member_access' END AS kind, member.name AS member,
  false AS unused, owner.qname AS enclosing, r.file AS file, r.line AS line, r.col AS col
UNION
MATCH (owner:Item)-[:REFERENCES_AT]->(r:Reference)-[:REFERS_TO]->(whole:Item {qname: $symbol})
WHERE r.kind IN ['type', 'read'] AND ($include_tests OR NOT r.is_test) AND r.file STARTS WITH $path
// The name before a member is no use of the whole, nor is a dependency's variant, which leads to both.
OPTIONAL MATCH (whole)-[:HAS_VARIANT]->(:Variant)<-[:REFERS_TO]-(next:Reference)
WHERE next.file = r.file
WITH owner, r,
  sum(CASE WHEN next.line = r.line AND (next.col = r.col OR next.col - r.col - size(r.name) IN [1, 2])
    THEN 1 ELSE 0 END) AS members
WHERE members = 0
RETURN CASE WHEN r.kind = 'type' THEN 'type_position' ELSE 'value' END AS kind, '' AS member,
  false AS unused, owner.qname AS enclosing, r.file AS file, r.line AS line, r.col AS col
ORDER BY file, line, col, member
