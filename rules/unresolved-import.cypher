// Every imported name is one that its module has.
//
// It finds what a half-finished rename has left behind, without a compiler run.
// message: {module} has no `{name}`
// help: import it by its new name, or bring it back
// key: module, name, file
MATCH (i:Import)
WHERE i.missing_from <> ''
RETURN i.missing_from AS module, i.name AS name, i.file AS file, i.line AS line, i.col AS col
ORDER BY file, line, col
