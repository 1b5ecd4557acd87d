// The tests that the change since a revision can reach; it needs --since.
//
// `path` is one chain from the test to something changed, and `sources` names the kinds of fact on it.
// `--format nextest`, `cargo-test`, `vitest`, `jest`, `playwright`, `pytest` and `go-test` print the selection as those runners take it.
// param path = '' -- Only tests in files whose path starts with this.
MATCH (t:AffectedTest)
WHERE t.file STARTS WITH $path
RETURN t.qname AS test, t.file AS file, t.line AS line, t.sources AS sources, t.path AS path,
  t.kind AS kind, t.crate AS crate, t.target AS target, t.selector AS selector
ORDER BY file, line, test, kind
