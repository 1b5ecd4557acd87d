// Lists the split brains and bypasses, each with its likely cause.
// message: {class}: {subject}
// key: kind, subject, canonical_side, other_sides
// param class = '' -- Only this class.
// param context: context = '' -- Only findings with a side in this bounded context.
// param path = '' -- Only files whose path starts with this.
MATCH (f:Finding)
WHERE ($class = '' OR f.class = $class) AND ($context = '' OR list_contains(f.bounded_contexts, $context))
  AND f.file STARTS WITH $path
RETURN f.class AS class, f.confidence AS confidence, f.pattern AS pattern, f.kind AS kind, f.subject AS subject,
       f.canonical_side AS canonical_side, f.other_sides AS other_sides, f.bounded_contexts AS bounded_contexts,
       f.evidence AS evidence, f.file AS file, f.line AS line, f.col AS col
ORDER BY class, confidence DESC, file, line, col, kind, canonical_side
