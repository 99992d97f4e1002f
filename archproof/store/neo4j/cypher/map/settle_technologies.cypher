// Two users of a store may know it by different technologies. The order of commits must not decide.
UNWIND $nodes AS key
MATCH (node:MapNode {key: key})<-[edge]-()
USING INDEX SEEK node:MapNode(key)
WHERE node:Datastore|Broker|Table
WITH node, min(edge.technology) AS technology
SET node.technology = technology
