// The versions of files, in any snapshot, that depend on these targets.
UNWIND $targets AS key
MATCH (target:Target {key: key})<-[fact]-(file:File)
USING INDEX SEEK target:Target(key)
WHERE fact.position IS NOT NULL
RETURN collect(DISTINCT file.digest)
