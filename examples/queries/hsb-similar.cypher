// Finds types and functions that look like copies under other names.
// Types are compared by their members, neighbours and conversions; functions by their shape,
// signature and what they use. Types that share a name are left to hsb-by-name.
// Of several copies, each but the first by qname has one row, with its closest match.
// message: {item} looks like a copy of {similar_to}
// help: keep one, and use it from both places
// key: item, similar_to
// param min_score = 0.7 -- The lowest similarity to list, from 0.5 to 1.
// param min_tokens = 30 -- The smallest function body to list, in tokens.
// param include_linked = false -- Whether to list pairs that name each other, or are methods of one type or trait.
// param include_same_file = false -- Whether to list pairs in one module of one file, whose author saw both.
// param include_tests = false -- Whether to list copies in tests.
// param path = '' -- Only pairs with a file whose path starts with this.
MATCH (a:Item)<-[:PAIRS]-(s:Similarity)-[:PAIRS]->(b:Item)
WHERE a.qname < b.qname
  AND s.score >= $min_score
  AND ($include_linked OR NOT s.is_linked)
  AND ($include_same_file OR a.file <> b.file OR a.module_qpath <> b.module_qpath)
  AND ($include_tests OR NOT (a.is_test OR b.is_test))
  AND (a.file STARTS WITH $path OR b.file STARTS WITH $path)
  AND ((a.token_count = 0 AND a.name <> b.name AND s.signature >= 0.25) OR a.token_count >= $min_tokens)
WITH b, s, a ORDER BY s.score DESC, a.qname, s.id
WITH b, collect(s.id)[1] AS closest
MATCH (a:Item)<-[:PAIRS]-(s:Similarity)-[:PAIRS]->(b)
WHERE s.id = closest AND a <> b
RETURN b.qname AS item, a.qname AS similar_to, b.kind AS kind, s.score AS score,
       s.fields AS fields, s.signature AS signature, s.neighbours AS neighbours,
       s.conversions AS conversions, s.same_shape AS same_shape,
       a.file + ':' + CAST(a.line AS STRING) AS other_place,
       b.file AS file, b.line AS line, b.col AS col
ORDER BY score DESC, item, similar_to
