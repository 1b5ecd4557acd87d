// Extractors, passes and the store know only cfdb-core and the extractors' kit; front ends know only the cfdb library.
// message: {crate} depends on {dependency}
// help: see the crate table in docs/architecture.md
// examples: own.examples
MATCH (a:Crate)-[:DEPENDS_ON]->(b:Crate)
WHERE NOT b.is_extern AND NOT (
  (b.name = 'cfdb-core' AND a.name =~ 'cfdb|cfdb-(extract|rust|typescript|python|go|c|csharp|hir|enrich|models|store)|xtask')
  OR (b.name = 'cfdb-extract' AND a.name =~ 'cfdb|cfdb-(rust|typescript|python|go|c|csharp|enrich|models)|xtask')
  OR (a.name = 'cfdb' AND b.name =~ 'cfdb-(rust|typescript|python|go|c|csharp|enrich|models|store)')
  OR (b.name = 'cfdb' AND a.name =~ 'cfdb-(server|cli)')
  OR (a.name = 'cfdb-cli' AND b.name =~ 'cfdb-server')
  OR b.name = 'cfdb-stamp'
  OR (a.name = 'cfdb-scip' AND b.name =~ 'cfdb-(core|extract)') OR (a.name = 'cfdb' AND b.name = 'cfdb-scip')
  // Only behind the feature that keeps the released `change::derive`.
  OR (a.name = 'cfdb-enrich' AND b.name =~ 'cfdb-(rust|typescript)')
  OR a.name = 'released-api')
RETURN a.name AS crate, b.name AS dependency, a.file AS file, a.line AS line, a.col AS col
