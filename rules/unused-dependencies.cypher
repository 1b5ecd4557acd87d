// A package uses each ordinary dependency in its manifest.
//
// A use through a facade, a derive or a macro counts. So does being named by a feature, a script, a style sheet or
// a tool's settings, and being the peer of another package.
// message: {crate} does not use {dependency}
// help: remove it from the manifest, or add it to `ignore`
// fits: MATCH (d:Dependency)
// param crates = '.*' -- A regex for the crates that it covers.
// param ignore = '' -- A regex for the dependencies that are needed all the same.
MATCH (d:Dependency)
WHERE NOT d.is_used AND d.crate =~ $crates AND NOT d.name =~ $ignore
RETURN d.crate AS crate, d.name AS dependency, d.file AS file, d.line AS line, d.col AS col
ORDER BY file, line, col
