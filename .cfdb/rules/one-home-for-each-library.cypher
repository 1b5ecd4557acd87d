// Each parser, engine and framework is known to one crate, so that it can be replaced there.
// message: {crate} depends on {library}, which belongs in {home}
// help: see the crate table in docs/architecture.md
// examples: own.examples
UNWIND [
  {pattern: 'syn|proc-macro2|cargo_metadata', home: 'cfdb-rust'},
  {pattern: 'tree-sitter', home: 'cfdb-(typescript|csharp|c)'},
  {pattern: 'tree-sitter-typescript|oxc_.*', home: 'cfdb-typescript'},
  {pattern: 'tree-sitter-c|tree-sitter-cpp|clang-sys', home: 'cfdb-c'},
  {pattern: 'tree-sitter-c-sharp|roxmltree', home: 'cfdb-csharp'},
  {pattern: 'ruff_.*', home: 'cfdb-python'},
  {pattern: 'ra_ap_.*', home: 'cfdb-hir'},
  {pattern: 'sqlparser|gix|git2', home: 'cfdb-enrich'},
  {pattern: 'prost', home: 'cfdb-scip'},
  {pattern: 'candle-.*|tokenizers', home: 'cfdb-embed'},
  {pattern: 'ureq|rustls', home: 'cfdb-models'},
  {pattern: 'lbug', home: 'cfdb-store'},
  {pattern: 'axum|rmcp', home: 'cfdb-server'},
  {pattern: 'clap.*', home: 'cfdb-cli'}
] AS entry
MATCH (a:Crate)-[:DEPENDS_ON]->(b:Crate)
WHERE b.name =~ entry.pattern AND NOT a.name =~ entry.home AND NOT (a.name = 'xtask' AND b.name = 'clap')
RETURN a.name AS crate, b.name AS library, entry.home AS home, a.file AS file, a.line AS line, a.col AS col
