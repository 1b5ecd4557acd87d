// Finds functions and types that seem to do the same job under other names and in other shapes, in any language.
// It rests on the model that `embeddings` names under [models]. Functions of one shape are left to hsb-similar.
// Of several that are alike, each but the first by qname has one row, with its closest match.
// message: {item} seems to do the same job as {similar_to}
// help: read both; if they do, keep one
// key: item, similar_to
// param min_score = 0.35 -- The lowest score to list, from 0.2 to 1.
// param include_linked = false -- Whether to list pairs that name each other, or are methods of one type or trait.
// param include_same_file = false -- Whether to list pairs in one module of one file, whose author saw both.
// param include_same_name = false -- Whether to list pairs of one name in one language, such as two `main` functions.
// param path = '' -- Only pairs with a file whose path starts with this.
MATCH (a:Item)<-[:HAS_SIDE]-(s:SemanticPair)-[:HAS_SIDE]->(b:Item)
WHERE a.qname < b.qname
  AND s.score >= $min_score
  AND (a.shape_hash = '' OR a.shape_hash <> b.shape_hash)
  AND ($include_linked OR NOT s.is_linked)
  AND ($include_same_file OR a.file <> b.file OR a.module_qpath <> b.module_qpath)
  AND ($include_same_name OR a.name <> b.name OR a.language <> b.language)
  AND (a.file STARTS WITH $path OR b.file STARTS WITH $path)
WITH b, s, a ORDER BY s.score DESC, a.qname, s.id
WITH b, collect(s.id)[1] AS closest
MATCH (a:Item)<-[:HAS_SIDE]-(s:SemanticPair)-[:HAS_SIDE]->(b)
WHERE s.id = closest AND a <> b
RETURN b.qname AS item, a.qname AS similar_to, b.kind AS kind, s.score AS score, s.model AS model,
       a.file + ':' + CAST(a.line AS STRING) AS other_place,
       b.file AS file, b.line AS line, b.col AS col
ORDER BY score DESC, item, similar_to
