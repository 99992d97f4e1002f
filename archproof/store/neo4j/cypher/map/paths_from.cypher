// Each hop needs an edge that a share in the caller's scope holds. With DISTINCT, Neo4j visits a
// node once, however many paths it lies on.
UNWIND $nodes AS key
MATCH (start:MapNode {key: key})
USING INDEX SEEK start:MapNode(key)
MATCH (start) (()-[hop]->() WHERE hop.kind IN $kinds
  AND any(id IN hop.repo_ids WHERE ($only IS NULL OR id IN $only) AND NOT id IN $without))* (node)
WITH DISTINCT node
MATCH (node)-[edge]->()
WHERE edge.kind IN $kinds
UNWIND range(0, size(edge.parts) - 1) AS at
WITH edge.repo_ids[at] AS repo_id, edge.parts[at] AS part
WHERE ($only IS NULL OR repo_id IN $only) AND NOT repo_id IN $without
RETURN collect(part)
