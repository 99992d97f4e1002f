UNWIND $nodes AS key
MATCH (node:MapNode {key: key})-[edge]-()
USING INDEX SEEK node:MapNode(key)
WHERE edge.kind IN CASE startNode(edge) WHEN node THEN $leaving ELSE $arriving END
WITH DISTINCT edge
UNWIND range(0, size(edge.parts) - 1) AS at
WITH edge.repo_ids[at] AS repo_id, edge.parts[at] AS part
WHERE ($only IS NULL OR repo_id IN $only) AND NOT repo_id IN $without
RETURN collect(part)
