// A node goes with its last edge. A service that its repository lists has `owners`, and stays.
UNWIND $nodes AS key
MATCH (node:MapNode {key: key})
USING INDEX SEEK node:MapNode(key)
WHERE node.owners IS NULL AND NOT (node)--()
DELETE node
