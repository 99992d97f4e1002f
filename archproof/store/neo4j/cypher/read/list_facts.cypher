// The facts of these files, in their order, that have all the values of $equal. A property that is
// absent has its default. The first file's facts start after the position $after.
UNWIND range(0, size($files) - 1) AS rank
MATCH (file:File {digest: $files[rank]})-[fact]->()
USING INDEX SEEK file:File(digest)
WHERE fact.position > CASE rank WHEN 0 THEN $after ELSE -1 END
  AND ($type IS NULL OR type(fact) = $type)
  AND all(name IN keys($equal) WHERE coalesce(fact[name], $defaults[name]) = $equal[name])
WITH rank, file, fact
ORDER BY rank, fact.position
LIMIT $limit
WITH collect([file.path, type(fact), properties(fact)]) AS found
// Pruning takes a snapshot before its files. So if it is still there, nothing above was missed.
MATCH (whole:Snapshot {key: $snapshot})
USING INDEX SEEK whole:Snapshot(key)
RETURN found
