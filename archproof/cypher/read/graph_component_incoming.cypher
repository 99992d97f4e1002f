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
RETURN collect([file.path, type(flow), properties(flow)])
