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
RETURN collect([file.path, type(flow), properties(flow)])
