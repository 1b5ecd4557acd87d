// Finds functions that a raid plan moves as clean, though their metrics say otherwise.
// message: the plan moves {item} as it is, but it {reasons}
// help: put it in rewrite
// key: item
// examples: raid.examples
// param portage: symbols -- What moves as it is.
// param rewrite: symbols -- What is written anew.
// param glue: symbols -- What joins the old code to the new.
// param drop: symbols -- What is deleted.
// param max_cyclomatic = 10 -- The greatest cyclomatic complexity of a clean function.
// param max_unwraps = 0 -- The most unwraps in one.
// param min_coverage = 0.6 -- Its least test coverage, where that was measured.
WITH list_concat(list_concat($portage, $rewrite), list_concat($glue, $drop)) AS plan
MATCH (item:Item)
WHERE item.cyclomatic > 0 AND NOT item.is_test
  AND list_contains($portage, list_append(list_filter(item.lineage, name -> list_contains(plan, name)), '')[1])
WITH item, list_filter([
  CASE WHEN item.cyclomatic > $max_cyclomatic THEN 'is complex' ELSE '' END,
  CASE WHEN item.unwrap_count > $max_unwraps THEN 'unwraps' ELSE '' END,
  CASE WHEN item.test_coverage >= 0 AND item.test_coverage < $min_coverage THEN 'is poorly tested' ELSE '' END,
  CASE WHEN item.dup_cluster_id <> '' THEN 'has a copy' ELSE '' END,
  CASE WHEN item.is_deprecated THEN 'is deprecated' ELSE '' END
], reason -> reason <> '') AS reasons
WHERE size(reasons) > 0
RETURN item.qname AS item, list_to_string(', ', reasons) AS reasons, item.cyclomatic AS cyclomatic,
       item.unwrap_count AS unwrap_count, item.test_coverage AS test_coverage,
       item.file AS file, item.line AS line, item.col AS col
ORDER BY file, line, col
