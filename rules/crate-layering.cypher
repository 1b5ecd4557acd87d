// Inner crates do not depend on outer ones. Development dependencies are free.
// message: {inner} depends on {outer}
// help: define a trait in the inner crate, and implement it in the outer one
// param crates = '(domain|ports)-.*' -- A regex for the inner crates.
// param outer = '(adapters?|infra|app)-.*' -- A regex for the outer crates.
MATCH (a:Crate)-[:DEPENDS_ON]->(b:Crate)
WHERE a.name =~ $crates AND b.name =~ $outer AND NOT b.is_extern
RETURN a.name AS inner, b.name AS outer, a.file AS file, a.line AS line, a.col AS col
ORDER BY file, outer
