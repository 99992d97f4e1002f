// The flows that leave these components in one snapshot.
MATCH (snapshot:Snapshot {key: $snapshot})
USING INDEX SEEK snapshot:Snapshot(key)
UNWIND $entities AS key
MATCH (component:Target {key: key})
USING INDEX SEEK component:Target(key)
CALL (snapshot, component) {
  MATCH (component)<-[:IN_COMPONENT]-(file)
  WHERE EXISTS { (file)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot) }
  MATCH (file)-[flow:FLOW {subject: component.name}]->()
  RETURN file, flow
}
WITH collect([file.path, type(flow), properties(flow)]) AS found
// Pruning takes a snapshot before its files. So if it is still there, nothing above was missed.
MATCH (whole:Snapshot {key: $snapshot})
USING INDEX SEEK whole:Snapshot(key)
RETURN found
