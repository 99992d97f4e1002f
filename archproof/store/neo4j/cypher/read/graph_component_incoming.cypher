// The flows that arrive at these entities in one snapshot.
MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
UNWIND $entities AS key
MATCH (entity:Target {key: key})
USING INDEX SEEK entity:Target(key)
CALL (snapshot, entity) {
  MATCH (entity)<-[flow:FLOW]-(file)
  WHERE EXISTS { (file)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot) }
  RETURN file, flow
}
WITH collect([file.path, type(flow), properties(flow)]) AS found
// Pruning takes a snapshot before its files. So if it is still there, nothing above was missed.
MATCH (whole:Snapshot {key: $snapshot})
USING INDEX SEEK whole:Snapshot(key)
RETURN found
