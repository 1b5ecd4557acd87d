// What a reviewer should know of the change since a revision; it needs --since.
//
// It lists the public items, routes, other entry points, dependencies and table accesses that were added,
// removed or changed, then the entry points that the change reaches, and counts the tests that it does.
// `--format markdown` fits a pull request's comment.
MATCH (d:Difference)
RETURN d.kind AS section, d.operation AS change, d.name AS name, d.text AS detail, d.file AS file, d.line AS line
UNION ALL
MATCH (e:AffectedEntry)
WITH e, CASE WHEN e.sources = ['core'] THEN 'reaches' ELSE 'may reach' END AS change
RETURN 'affected_entry' AS section, change, e.name AS name, e.path[size(e.path)] AS detail, e.file AS file, e.line AS line
UNION ALL
MATCH (t:AffectedTest)
WITH count(t) AS tests
RETURN 'affected_tests' AS section, 'count' AS change, CAST(tests AS STRING) AS name, '' AS detail, '' AS file, 0 AS line
ORDER BY section, change, name, file, line
