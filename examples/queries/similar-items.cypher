// Items like a name or a signature, to see whether something exists before writing it.
//
// Names are compared by their words and by their spelling, whatever their case style. Signatures are
// compared by their parameter and return types. `score` runs from 0 to 1, and is the mean if both are given.
// examples: impact.examples
// param like -- A name, a signature or both: parse_config, (&str) -> Config, or fn parse(text: &str) -> Config.
// param min_score = 0.6 -- The lowest score to list.
// param include_tests = false -- Whether to list items in tests.
// param path = '' -- Only files whose path starts with this.
MATCH (i:Item)
WHERE NOT i.is_extern AND NOT i.kind IN ['Impl', 'TopLevel', 'Test'] AND NOT i.in_trait_impl
  AND ($include_tests OR NOT i.is_test) AND i.file STARTS WITH $path
WITH i, '([a-z0-9])([A-Z])' AS hump, '^[^(]*[(]|(mut )?[A-Za-z_][A-Za-z0-9_]*[?]?: |->|=>|:| where .*|\\s' AS noise,
  regexp_extract($like, '(\\w*)\\s*(<[^(]*>)?\\s*([(]|$)', 1) AS name, regexp_extract($like, '[(].*', 0) AS signature
WITH i, lower(regexp_replace(i.name, hump, '\\1_\\2', 'g')) AS has, lower(regexp_replace(name, hump, '\\1_\\2', 'g')) AS wanted,
  regexp_replace(i.signature, noise, '', 'g') AS has_types, regexp_replace(signature, noise, '', 'g') AS wanted_types
WITH i, has, wanted, has_types, wanted_types,
  list_distinct(regexp_extract_all(has, '[^_ -]+')) AS has_words, list_distinct(regexp_extract_all(wanted, '[^_ -]+')) AS wanted_words
WITH i, size(has_words) + size(wanted_words) AS word_count, size(list_distinct(list_concat(has_words, wanted_words))) AS distinct_count,
  1 - levenshtein(has, wanted) * 1.0 / greatest(size(has), size(wanted), 1) AS by_spelling,
  CASE WHEN i.signature CONTAINS '(' THEN 1 - levenshtein(has_types, wanted_types) * 1.0 / greatest(size(has_types), size(wanted_types), 1)
    ELSE 0.0 END AS by_types
WITH i, by_types, by_spelling, 2.0 * (word_count - distinct_count) / word_count AS by_words
WITH i, by_types, CASE WHEN by_words > by_spelling THEN by_words ELSE by_spelling END AS by_name
WITH i, CASE WHEN NOT $like CONTAINS '(' THEN by_name WHEN $like =~ '\\s*(fn|function)?\\s*[(].*' THEN by_types ELSE (by_name + by_types) / 2 END AS score
WHERE score >= $min_score
RETURN i.qname AS item, i.kind AS kind, round(score, 2) AS score, i.signature AS signature,
  i.file AS file, i.line AS line, i.col AS col
ORDER BY score DESC, file, line, item
