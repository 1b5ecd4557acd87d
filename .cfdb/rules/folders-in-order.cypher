// In the cfdb library, each folder uses only those before it: report, workspace, db, snapshot, ask, derive, verbs.
// message: {folder}/ uses `{used}`, which is in the later folder {later}/
// help: move the caller up or the callee down; see the folders in docs/architecture.md
// examples: folders.examples
WITH ['report', 'workspace', 'db', 'snapshot', 'ask', 'derive', 'verbs'] AS folders
MATCH (site:CallSite|Reference|Import)-[:CALLS|REFERS_TO]->(item:Item)
WHERE site.file STARTS WITH 'crates/cfdb/src/' AND item.file STARTS WITH 'crates/cfdb/src/' AND item.expanded_from = ''
WITH site, item, folders, split_part(site.file, '/', 4) AS folder, split_part(item.file, '/', 4) AS later
WHERE folder IN folders AND list_position(folders, folder) < list_position(folders, later)
RETURN folder, later, item.qname AS used, site.file AS file, site.line AS line, site.col AS col
