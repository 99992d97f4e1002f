// The last write. Until it commits, no reader can reach what was written before.
CREATE (snapshot:Snapshot)
SET snapshot = $properties, snapshot.used_at = datetime.realtime()
WITH snapshot
CALL (snapshot) {
  UNWIND $contracts AS digest
  MATCH (contract:Contract {digest: digest})
  USING INDEX SEEK contract:Contract(digest)
  CREATE (snapshot)-[:DECLARES]->(contract)
}
UNWIND $parts AS digest
MATCH (part:Part {digest: digest})
USING INDEX SEEK part:Part(digest)
CREATE (snapshot)-[has:HAS_PART]->(part)
RETURN count(has)
