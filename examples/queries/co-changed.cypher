// Files that usually change together with the changed ones, and have not; it needs --since.
//
// `confidence` is the share of the changed file's commits that changed the other too.
// param min_commits = 2 -- The fewest commits that the two must share.
// param min_confidence = 0.5 -- The least confidence, from 0 to 1.
MATCH (c:Change)-[:EDITS]->(changed:File)<-[:PAIRS]-(pair:CoChange)-[:PAIRS]->(other:File)
WHERE other <> changed AND pair.commit_count >= $min_commits AND NOT EXISTS { MATCH (c)-[:EDITS]->(other) }
WITH other, changed, pair, pair.commit_count * 1.0 / changed.git_commit_count AS confidence
WHERE confidence >= $min_confidence
RETURN other.path AS file, changed.path AS changes_with, pair.commit_count AS commit_count,
  round(confidence, 2) AS confidence
ORDER BY confidence DESC, commit_count DESC, file, changes_with
