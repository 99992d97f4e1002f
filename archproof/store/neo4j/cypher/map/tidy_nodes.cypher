// Two users of one store may know it by different technologies. The order of commits must not decide.
UNWIND $nodes AS key
MATCH (node:MapNode {key: key})
USING INDEX SEEK node:MapNode(key)
CALL (node) {
  MATCH (node:Datastore|Broker|Table)<-[edge]-()
  WITH node, min(edge.technology) AS technology
  SET node.technology = technology
}
// A node goes with its last edge. A service that its repository lists has `owners`, and stays.
WITH node WHERE node.owners IS NULL AND NOT (node)--()
DELETE node
