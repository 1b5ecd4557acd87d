// Every call passes as many arguments as its callee takes.
//
// It finds the callers that a changed signature has left behind, without a compiler run. Where `cfg`
// twins, overloads or a union give a call several callees, one that fits is enough.
// message: {caller} passes {given} to {callee}, which takes {expected}
// help: update the call, or the signature
// key: caller, callee
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(callee:Item), (site)-[:CALLS]->(one:Item)
WHERE site.kind IN ['call', 'method', 'new'] AND callee.kind IN ['Fn', 'Method', 'Const'] AND NOT callee.is_extern
  AND NOT site.is_indirect AND NOT site.has_spread AND site.reached <> 'indirect'
  AND caller.is_typed AND callee.is_typed
  // For speed: few calls have even one callee that may not fit.
  AND NOT one.is_extern AND one.kind IN ['Fn', 'Method', 'Const']
  AND (site.arg_count <> one.min_args OR (one.has_self AND site.counts_receiver))
WITH caller, site, callee, callee.kind = 'Const' OR callee.signature = '' AS is_unknown,
  CASE WHEN callee.has_self AND site.counts_receiver THEN 1 ELSE 0 END AS receivers
WITH caller, site, callee.qname AS name,
  CASE WHEN is_unknown THEN 0 ELSE callee.min_args + receivers END AS least,
  CASE WHEN is_unknown OR callee.max_args < 0 THEN -1 ELSE callee.max_args + receivers END AS most
WITH caller, site, min(name) AS callee, min(least) AS least, max(most) AS most, min(most) < 0 AS is_open,
  sum(CASE WHEN site.arg_count >= least AND (most < 0 OR site.arg_count <= most) THEN 1 ELSE 0 END) AS fitting
WHERE fitting = 0
RETURN caller.qname AS caller, callee,
  CAST(site.arg_count AS STRING) + CASE WHEN site.arg_count = 1 THEN ' argument' ELSE ' arguments' END AS given,
  CAST(least AS STRING) + CASE WHEN is_open THEN ' or more' WHEN most > least THEN ' to ' + CAST(most AS STRING) ELSE '' END AS expected,
  site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col, caller
