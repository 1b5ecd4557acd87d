// A symbol with the definitions of the types that it mentions, across files.
//
// `distance` is 1 for a type that the symbol names or belongs to, and 2 for one that such a type names
// in turn. `members` are a type's fields or variants; --source adds each definition's whole text.
// examples: impact.examples
// param symbol: symbol -- The item that is about to be edited.
// param depth = 2 -- The greatest distance to list, up to 3.
MATCH (s:Item {qname: $symbol})-[:CALLS*0..1]->(start:Item)
WHERE start = s OR start.kind IN ['Struct', 'Enum', 'Class']
OPTIONAL MATCH (owner:Item)-[:HAS_METHOD]->(start) WHERE owner.kind <> 'Impl'
UNWIND [start.id, coalesce(owner.id, start.id)] AS near_id
WITH DISTINCT s, near_id
MATCH (near:Item) WHERE near.id = near_id
MATCH route = (near)-[:USES|RETURNS|TYPE_OF|SUPERTRAIT*0..3]->(i:Item)
WHERE i = s OR (NOT i.is_extern AND i.kind IN ['Struct', 'Enum', 'Union', 'Trait', 'TypeAlias', 'Class', 'Interface'])
WITH i, min(length(route) + CASE WHEN near = s THEN 0 ELSE 1 END) AS distance
WHERE distance <= $depth
OPTIONAL MATCH (i)-[:HAS_FIELD|HAS_VARIANT]->(m:Field|Variant)
WITH i, distance, m.position AS position,
  CASE WHEN m.name IS NULL OR m.type_text = '' THEN m.name ELSE m.name + ': ' + m.type_text END AS member
ORDER BY position
WITH i, distance, collect(member) AS members
RETURN i.qname AS item, i.kind AS kind, distance, i.signature AS signature, coalesce(members, []) AS members,
  i.file AS file, i.line AS line, i.col AS col, i.end_line AS end_line
ORDER BY distance, file, line, item
