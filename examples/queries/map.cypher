// The packages, entry points, tables and modules that matter most, with the main items of each.
//
// `weight` is a package's lines, the number of entry points or tables, or the number of other files that use a module.
// `holds` lists a package's dependencies in the workspace, or the most used of the rest. Tests are left out.
// param path = '' -- Only files whose path starts with this; a module then lists more of its items.
// param max_bytes: bytes = 8000 -- The longest reply. The least used modules are left out to fit.
MATCH (f:File)-[:IN_CRATE]->(c:Crate)
WHERE NOT f.is_test AND f.path STARTS WITH $path
WITH c, sum(f.loc) AS weight
OPTIONAL MATCH (c)-[:DEPENDS_ON]->(d:Crate) WHERE NOT d.is_extern
WITH c, weight, coalesce(collect(d.name), ['']) AS needed
RETURN 'package' AS kind, c.name AS name, weight, list_filter(needed[1..8], it -> it <> '') AS holds, c.file AS file
ORDER BY weight DESC, name LIMIT 12
UNION ALL
MATCH (e:EntryPoint)
WHERE e.kind <> 'test' AND NOT e.is_test AND e.file STARTS WITH $path
WITH DISTINCT e.kind AS name, CASE WHEN e.kind = 'main' THEN e.file ELSE e.name END AS entry
ORDER BY size(entry), entry
WITH name, collect(entry) AS entries
RETURN 'entry_points' AS kind, name, size(entries) AS weight, entries[1..12] AS holds, '' AS file
UNION ALL
MATCH (a:DbAccess)
WHERE a.db_table <> '' AND NOT a.is_test AND a.file STARTS WITH $path
WITH a.db_table AS db_table, count(DISTINCT a.file) AS users
ORDER BY users DESC, db_table
WITH 'tables' AS kind, collect(db_table) AS db_tables
RETURN kind, '' AS name, size(db_tables) AS weight, db_tables[1..24] AS holds, '' AS file
UNION ALL
MATCH (i:Item)-[:IN_MODULE]->(m:Module)
WHERE NOT i.is_extern AND NOT i.is_test AND NOT i.kind IN ['Impl', 'TopLevel'] AND i.file STARTS WITH $path
OPTIONAL MATCH (user:Item)-[:CALLS|USES]->(i) WHERE user.file <> i.file AND NOT user.is_test
WITH m, i, collect(DISTINCT coalesce(user.file, '')) AS files, count(DISTINCT user.file) AS users
WITH m, i.file AS file, files, users, i.loc AS loc,
  CASE WHEN i.kind = 'Method' OR size(i.qname) > size(m.qname) + size(i.name) + 2 THEN '' ELSE i.name END AS item
WITH m, item, min(file) AS file, collect(files) AS lists, sum(users) AS users, sum(loc) AS loc
ORDER BY users DESC, loc DESC, item
WITH m, min(file) AS file, collect(item) AS items, collect(lists) AS all_lists
UNWIND all_lists AS lists
UNWIND lists AS files
UNWIND files AS used_in
WITH m.qname AS name, file, list_filter(items, it -> it <> '') AS items, count(DISTINCT nullif(used_in, '')) AS weight
RETURN 'module' AS kind, CASE WHEN name = file THEN '' ELSE name END AS name, weight,
  list_slice(items, 1, CASE WHEN $path = '' THEN 5 ELSE 15 END) AS holds, file
ORDER BY kind = 'module', kind <> 'package', kind, weight DESC, file, name
