// What each repository's share holds of these edges.
UNWIND $edges AS key
MATCH (source:MapNode {key: key[0]}), (target:MapNode {key: key[1]})
USING INDEX SEEK source:MapNode(key)
USING INDEX SEEK target:MapNode(key)
CALL (source, target, key) {
  MATCH (source)-[edge {kind: key[2]}]->(target)
  RETURN edge
}
RETURN key, edge.repo_ids, edge.parts
