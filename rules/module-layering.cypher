// Each layer uses only itself and the layers before it in a list.
//
// A layer is how the qnames or the file paths of its modules start, in whole words: `shop::storage` or `src/storage`.
// Where several fit a module, the longest does. Modules in no layer, and tests, are free.
// message: {fault}
// help: move the code, or have the lower layer declare what it needs and the higher one supply it
// key: fault
// param layers: list -- The layers, from the lowest to the highest.
MATCH (user:Module)-[:USES_AT]->(use:ModuleUse)-[:OF_MODULE]->(used:Module)-[:IN_FILE]->(home:File)
WHERE NOT use.is_test
WITH user, use, used,
  list_max([layer IN $layers WHERE any(name IN [user.qname, use.file]
    WHERE name STARTS WITH layer AND NOT substring(name, size(layer), 2) =~ '[\\w-]{2}')]) AS lower,
  list_max([layer IN $layers WHERE any(name IN [used.qname, home.path]
    WHERE name STARTS WITH layer AND NOT substring(name, size(layer), 2) =~ '[\\w-]{2}')]) AS higher
WHERE list_position($layers, lower) < list_position($layers, higher)
RETURN user.qname + ' uses ' + used.qname + ', but ' + lower + ' is below ' + higher AS fault,
  use.file AS file, use.line AS line, use.col AS col
UNION
// A mistyped layer would otherwise pass.
UNWIND $layers AS layer
MATCH (m:Module)-[:IN_FILE]->(home:File)
WITH layer, sum(CASE WHEN any(name IN [m.qname, home.path]
  WHERE name STARTS WITH layer AND NOT substring(name, size(layer), 2) =~ '[\\w-]{2}') THEN 1 ELSE 0 END) AS modules
WHERE modules = 0
RETURN 'no module is in the layer ' + layer AS fault, '' AS file, 0 AS line, 0 AS col
ORDER BY file, line, col
