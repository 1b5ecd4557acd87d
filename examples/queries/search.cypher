// Items that a phrase describes, best first.
//
// The phrase's words are sought in each item's name, owner, signature, documentation and callees, whatever their
// case style and ending. `score` is BM25, in which a word of the name counts three times.
// If [models] names `embeddings`, that ranking is fused with the one by meaning, and `score` is 100 for the first of both.
// examples: impact.examples
// param text: phrase -- What the code does, in a few words.
// param top = 10 -- How many items to list.
// param use_docs = true -- Whether the words of documentation count.
// param include_tests = false -- Whether to list items in tests.
// param path = '' -- Only files whose path starts with this.
UNWIND [['creat|construct', 'new'], ['whether|true|false|enabl', 'bool boolean'], ['number of', 'count'], ['length', 'len'],
  ['convert', 'from']] AS pair
// Code has its own words for some that prose uses.
WITH replace($text, '|', ' ') + ' ' + list_to_string(' ', collect(CASE WHEN regexp_matches(lower($text), pair[1]) THEN pair[2] ELSE '' END)) AS phrase
MATCH (i:Item)
WHERE NOT i.is_extern AND NOT i.kind IN ['Impl', 'TopLevel'] AND NOT (i.in_trait_impl AND i.expanded_from <> '')
  AND ($include_tests OR NOT i.is_test) AND i.file STARTS WITH $path
OPTIONAL MATCH (i)-[:CALLS]->(callee:Item)
WITH phrase, i, list_to_string(' ', coalesce(collect(DISTINCT callee.name), [''])) AS callees
// The phrase goes through the same steps as each item, ahead of it and of a bar.
WITH i.id AS id, concat_ws(' ', phrase, '|', i.name, i.name, replace(i.qname, i.module_qpath, ''),
  regexp_extract(i.module_qpath, '(\\w+)([.]\\w{1,3})?$', 1), i.signature, callees, CASE WHEN $use_docs THEN i.doc_text ELSE '' END) AS text
WITH id, lower(regexp_replace(regexp_replace(text, '(\\p{Lu})(\\p{Lu}\\p{Ll}{2})', '\\1 \\2', 'g'), '([\\p{Ll}\\d])(\\p{Lu})', '\\1 \\2', 'g')) AS text
WITH id, regexp_replace(replace(text, '_', ' '), '\\b(an?|and|are|as|be|by|for|given|if|in|it|its|of|on|only|or|that|the|this|when|which|will|with)\\b', '', 'g') AS text
WITH id, regexp_replace(text, '([a-z]{3})(ations?|ating|ate[ds]?|s*(ings?|ie[ds]|e[ds]?|s|y))\\b', '\\1', 'g') AS text
WITH id, regexp_replace(text, '([a-z]{6})[a-z]+', '\\1', 'g') AS text
WITH id, regexp_extract_all(regexp_extract(text, '^[^|]*', 0), '[\\pL\\d]+') AS sought,
  regexp_extract_all(regexp_replace(text, '^[^|]*', ''), '[\\pL\\d]+') AS words
WITH collect({id: id, size: size(words), hits: list_filter(words, word -> list_contains(sought, word))}) AS items,
  count(*) AS item_count, avg(size(words)) AS mean_size
UNWIND items AS item
WITH item_count, item.id AS id, 0.25 + 0.75 * item.size / mean_size AS norm, item.hits AS hits
UNWIND hits AS word
WITH item_count, word, id, norm, count(*) AS times
WITH item_count, word, count(*) AS spread, collect({id: id, weight: times * 2.2 / (times + 1.2 * norm)}) AS holders
UNWIND holders AS holder
WITH holder.id AS id, sum(toInteger(1000 * holder.weight * ln(1 + (item_count - spread + 0.5) / (spread + 0.5)))) AS points ORDER BY points DESC, id
WITH coalesce(collect({id: id, points: points}), [{id: '', points: 0}]) AS by_words, coalesce(collect(id), [''])[1..100] AS best
UNWIND $nearest AS near
WITH collect({id: near, points: 0}) AS by_meaning, by_words, best
UNWIND by_words + by_meaning AS hit
WITH hit.id AS id, max(hit.points) AS points, max(list_position(best, hit.id)) AS word_rank
WITH id, points, word_rank, list_position($nearest, id) AS meaning_rank
MATCH (i:Item) WHERE i.id = id
// Reciprocal rank fusion. Tests have no vectors, so their words count for both.
WITH i, points, CASE WHEN word_rank > 0 THEN 16.0 / (15 + word_rank) ELSE 0.0 END AS by_word,
  CASE WHEN meaning_rank > 0 THEN 16.0 / (15 + meaning_rank) ELSE 0.0 END AS by_meaning
RETURN i.qname AS item, i.kind AS kind,
  round(CASE WHEN $nearest = [''] THEN points / 1000.0 WHEN i.is_test THEN 100 * by_word ELSE 60 * by_word + 40 * by_meaning END, 2) AS score,
  left(i.signature, 200) AS signature, i.file AS file, i.line AS line, i.col AS col
ORDER BY score DESC, file, line, item LIMIT $top
