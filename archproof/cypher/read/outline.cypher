// A snapshot's components, and whose each file is. A process asks once for each snapshot.
MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
RETURN snapshot.components, snapshot.declared_as, snapshot.empty_components, COLLECT {
  MATCH (snapshot)-[:HAS_PART]->()-[:HOLDS]->(file)
  RETURN [file.path, file.digest, file.owners, file.opaque]
}
