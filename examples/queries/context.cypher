// A symbol with the definitions of the types that it mentions, across files.
//
// `distance` is 1 for a type that the symbol names or belongs to, and 2 for one that such a type names
// in turn. `members` are a type's fields or variants; --source adds each definition's whole text.
// examples: impact.examples
// param symbol: symbol -- The item that is about to be edited.
// param depth = 2 -- The greatest distance to list, up to 3.
// param kinds = ['Struct', 'Enum', 'Union', 'Trait', 'TypeAlias', 'Class', 'Interface'] -- The kinds of item to list.
MATCH (s:Item {qname: $symbol})
OPTIONAL MATCH (s)-[:USES|RETURNS|TYPE_OF|SUPERTRAIT|CALLS]->(named:Item) WHERE named.kind IN $kinds
OPTIONAL MATCH (owner:Item)-[:HAS_METHOD]->(s) WHERE owner.kind IN $kinds
WITH list_concat(collect(coalesce(named.id, s.id)), collect(coalesce(owner.id, s.id))) AS near
MATCH (a:Item) WHERE a.id IN near
OPTIONAL MATCH (a)-[:USES|TYPE_OF|SUPERTRAIT]->(b:Item) WHERE b.kind IN $kinds
OPTIONAL MATCH (b)-[:USES|TYPE_OF|SUPERTRAIT]->(c:Item) WHERE c.kind IN $kinds
WITH near, collect(DISTINCT coalesce(b.id, a.id)) AS next, collect(DISTINCT coalesce(c.id, a.id)) AS far
MATCH (i:Item)
WHERE i.qname = $symbol OR (NOT i.is_extern AND (i.id IN near OR i.id IN next OR i.id IN far))
WITH i, CASE WHEN i.qname = $symbol THEN 0 WHEN i.id IN near THEN 1 WHEN i.id IN next THEN 2 ELSE 3 END AS distance
WHERE distance <= $depth
OPTIONAL MATCH (i)-[:HAS_FIELD|HAS_VARIANT]->(m:Field|Variant)
WITH i, distance, m.position AS position,
  CASE WHEN m.name IS NULL OR m.type_text = '' THEN m.name ELSE m.name + CASE WHEN m.is_optional THEN '?: ' ELSE ': ' END + m.type_text END AS member
ORDER BY position
WITH i, distance, collect(member) AS members
RETURN i.qname AS item, i.kind AS kind, distance, i.signature AS signature, coalesce(members, []) AS members,
  i.file AS file, i.line AS line, i.col AS col, i.end_line AS end_line
ORDER BY distance, file, line, item
