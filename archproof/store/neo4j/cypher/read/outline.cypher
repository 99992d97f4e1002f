// A snapshot's components, and whose each file is. A process asks once for each snapshot.
MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
WITH [snapshot.components, snapshot.declared_as, snapshot.empty_components, COLLECT {
  MATCH (snapshot)-[:HAS_PART]->()-[:HOLDS]->(file)
  RETURN [file.path, file.digest, file.owners, file.opaque, file.kinds]
}] AS found
// Pruning takes a snapshot before its files. So if it is still there, nothing above was missed.
MATCH (whole:Snapshot {key: $snapshot})
USING INDEX SEEK whole:Snapshot(key)
RETURN found
