// Nothing that is marked as deprecated is used, except by what is deprecated itself.
// message: {user} uses {deprecated}, which is deprecated
// help: its documentation may say what to use instead
// key: user, deprecated
// param crates = '.*' -- A regex for the crates that it covers.
// param dependencies = false -- Whether the dependencies' items count too. Then any unbound use, and any of a package that is not read, is a doubt.
MATCH (user:Item)-[:INVOKES_AT|REFERENCES_AT]->(use:CallSite|Reference)-[:CALLS|REFERS_TO]->(old:Item)
WHERE old.is_deprecated AND ($dependencies OR NOT old.is_extern)
  // Not what a macro may have written.
  AND (old.is_extern OR old.signature_hash <> '')
  AND NOT user.is_deprecated AND use.crate =~ $crates AND NOT use.is_test
  AND NOT use.kind IN ['re_export', 'type_only'] AND use.expanded_from = ''
RETURN DISTINCT user.qname AS user, old.qname AS deprecated, use.file AS file, use.line AS line, use.col AS col
ORDER BY file, line, col
