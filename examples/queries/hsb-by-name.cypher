// Types and traits that more than one crate declares under the same name.
//
// Each row is a candidate, not a verdict: two bounded contexts may each have an `Order` of their own.
MATCH (a:Item)
WHERE a.kind IN ['Struct', 'Enum', 'Trait', 'Class', 'Interface'] AND NOT a.is_test AND NOT a.is_extern
WITH a.name AS name, a.kind AS kind, count(DISTINCT a.crate) AS n,
  list_sort(list_distinct(collect(a.crate))) AS crates, list_sort(list_distinct(collect(a.qname))) AS qnames,
  list_sort(list_distinct(collect(a.file))) AS files
WHERE n > 1
RETURN name, kind, n, crates, qnames, files
ORDER BY n DESC, name, kind
