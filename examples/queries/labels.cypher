// What a chat model says of each concept, each cluster of possible copies, and each pair of those.
// It rests on the model that `chat` names under [models]. Only `cfdb enrich labels` asks it.
// message: {subject}: {text}
// key: kind, subject
// param verdict = '' -- Only the pairs that it takes for `same_job`, or for `different`.
// param path = '' -- Only files whose path starts with this.
MATCH (l:ModelLabel)
WHERE ($verdict = '' OR l.verdict = $verdict) AND l.file STARTS WITH $path
RETURN l.kind AS kind, l.subject AS subject, l.verdict AS verdict, l.text AS text, l.model AS model,
       l.file AS file, l.line AS line, l.col AS col
ORDER BY kind, subject
