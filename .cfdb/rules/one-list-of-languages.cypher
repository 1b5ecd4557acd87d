// Outside the language crates, only the list of languages names one, so that a new language is one line there.
//
// A file named released.rs keeps what the first release promised.
// message: `{named}` is particular to one language
// help: add a field to `Spec`, a method to `Language`, or a fact; see docs/architecture.md
// examples: folders.examples
MATCH (site:CallSite|Reference|Import)-[:CALLS|REFERS_TO]->(item:Item)
WHERE site.crate = 'cfdb' AND item.crate =~ 'cfdb-.*' AND NOT item.crate =~ 'cfdb-(core|models|extract|scip|enrich|store)'
  AND NOT site.kind IN ['method', 'implicit'] AND NOT site.file STARTS WITH 'crates/cfdb/src/workspace/languages/'
RETURN item.qname AS named, site.file AS file, site.line AS line, site.col AS col
UNION
MATCH (word:Literal {kind: 'string'})
WHERE word.crate =~ 'cfdb|cfdb-(core|enrich|store|server|cli)' AND NOT word.is_test
  AND word.text =~ 'rust|typescript|javascript|[.]?(rs|[cm]?[jt]sx?)|Cargo[.](toml|lock)|(package|tsconfig)[.]json|node_modules|globalThis|std| as |cargo|nextest|vitest|jest|python|pytest|pyproject[.]toml|[.]?pyi?|csharp|[.]?cs(proj)?|[.]?go|go[.](mod|sum|work)'
  AND NOT word.file =~ 'crates/cfdb/src/workspace/languages/.*|crates/cfdb-core/src/schema/.*|.*/released[.]rs'
RETURN word.text AS named, word.file AS file, word.line AS line, word.col AS col
