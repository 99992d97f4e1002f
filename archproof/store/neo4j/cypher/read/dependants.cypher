// The versions of files, in any snapshot, that depend on these targets.
UNWIND $targets AS key
MATCH (target:Target {key: key})<-[fact]-(file:File)
USING INDEX SEEK target:Target(key)
WHERE fact.position IS NOT NULL
WITH collect(DISTINCT file.digest) AS found
// Pruning takes a snapshot before its files. So if it is still there, nothing above was missed.
MATCH (whole:Snapshot {key: $snapshot})
USING INDEX SEEK whole:Snapshot(key)
RETURN found
