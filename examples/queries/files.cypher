// The files that were indexed, and the gaps: what could not be read or expanded.
//
// A file has one row with `gap` empty, and one more for each of its gaps.
// param path = '' -- Only files whose path starts with this.
MATCH (f:File)
WHERE f.path STARTS WITH $path
RETURN f.path AS file, f.crate AS crate, f.language AS language, f.loc AS loc, f.is_test AS is_test,
  0 AS line, '' AS gap, false AS is_blocking, '' AS message
UNION ALL
MATCH (g:Gap)
WHERE g.file STARTS WITH $path
RETURN g.file AS file, g.crate AS crate, '' AS language, 0 AS loc, g.is_test AS is_test,
  g.line AS line, g.kind AS gap, g.is_blocking AS is_blocking, g.message AS message
ORDER BY file, line
