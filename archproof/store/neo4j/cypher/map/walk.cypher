// Every path from these nodes, along some kinds of edge and against others. A hop needs an edge
// that a share in the caller's scope holds. SHORTEST visits a node once, however many paths it has.
UNWIND $nodes AS key
MATCH (start:MapNode {key: key})
USING INDEX SEEK start:MapNode(key)
CALL (start) {
  MATCH ANY SHORTEST (start) ((near)-[hop]-()
    WHERE hop.kind IN CASE startNode(hop) WHEN near THEN $leaving ELSE $arriving END
      AND any(id IN hop.repo_ids WHERE ($only IS NULL OR id IN $only) AND NOT id IN $without)
  )* (node)
  RETURN node
}
WITH DISTINCT node
MATCH (node)-[edge]-()
WHERE edge.kind IN CASE startNode(edge) WHEN node THEN $leaving ELSE $arriving END
WITH DISTINCT edge
UNWIND range(0, size(edge.parts) - 1) AS at
WITH edge.repo_ids[at] AS repo_id, edge.parts[at] AS part
WHERE ($only IS NULL OR repo_id IN $only) AND NOT repo_id IN $without
RETURN collect(part)
