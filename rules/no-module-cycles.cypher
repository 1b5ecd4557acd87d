// No module depends on itself through others.
//
// Modules that all reach each other are one finding, which shows the shortest way round them. Tests, imports of
// types or on demand, and uses between a module and one inside it do not count.
// message: {size} modules depend on each other, starting at {first}
// help: move what they share into a module of its own
// key: modules
// param crates = '.*' -- A regex for the crates that it covers.
MATCH (user:Module)-[:USES_AT]->(use:ModuleUse)-[:OF_MODULE]->(used:Module)
WHERE use.position > 0 AND use.crate =~ $crates
WITH user, use, used ORDER BY use.position LIMIT 1000000
WITH use.cycle AS modules,
  collect({name: user.qname + ' uses ' + used.qname, user: user.qname, file: use.file, line: use.line, col: use.col}) AS path
RETURN modules, size(modules) AS size, path[1].user AS first, path, path[1].file AS file, path[1].line AS line, path[1].col AS col
ORDER BY file, line, col
