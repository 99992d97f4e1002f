// Readers follow the property `snapshot`, which changes in one step. This edge repeats it.
MATCH (repository:Record {uid: $uid})
USING INDEX SEEK repository:Record(uid)
CALL (repository) {
  MATCH (repository)-[old:CURRENT]->()
  DELETE old
}
MATCH (snapshot:Snapshot {key: repository.snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
CREATE (repository)-[:CURRENT]->(snapshot)
