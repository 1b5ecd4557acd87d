// A library's public functions do not panic, themselves or through its private ones.
//
// A function whose documentation has a `# Panics` section may, and in Go one whose name starts with `Must`
// or whose documentation says that it panics. The finding stands where the panic is.
// message: {public} can panic through {callee}
// help: return an error, or say under `# Panics` when it happens
// key: holder, callee
// fits: MATCH (:Module {target_kind: 'lib'})-[:IN_CRATE]->(c:Crate) WHERE c.is_published AND NOT c.is_extern
// param crates = '.*' -- A regex for the crates that it covers.
// param panics = 'std::(panic|todo|unimplemented|(option::Option|result::Result)::(unwrap|expect))|builtin[.]panic|log[.]Panic(f|ln)?' -- A regex for what panics.
MATCH (home:Module {target_kind: 'lib'})<-[:IN_MODULE]-(public:Item)-[:CALLS*0..]->(holder:Item),
  (holder)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item)
WHERE callee.qname =~ $panics AND site.crate =~ $crates AND NOT site.is_test
  AND public.is_exported AND public.kind IN ['Fn', 'Method'] AND public.crate = holder.crate
  AND NOT holder.is_extern AND (public = holder OR NOT holder.is_exported)
  AND NOT public.doc_text CONTAINS '# Panics' AND NOT holder.doc_text CONTAINS '# Panics'
  AND NOT (public.language = 'go' AND (public.name STARTS WITH 'Must' OR public.doc_text CONTAINS 'panic'))
OPTIONAL MATCH way = (public)-[:CALLS* SHORTEST]->(holder)
WITH holder, site, callee, head(collect({length: coalesce(length(way), 0), public: public.qname,
  path: [f IN nodes(way) | {name: f.qname, file: f.file, line: f.line, col: f.col}]})) AS nearest
RETURN nearest.public AS public, holder.qname AS holder, callee.qname AS callee, nearest.path AS path,
  site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
