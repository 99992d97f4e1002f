UNWIND $nodes AS key
MATCH (node:MapNode {key: key})-[edge]->()
USING INDEX SEEK node:MapNode(key)
WHERE edge.kind IN $kinds
UNWIND range(0, size(edge.parts) - 1) AS at
WITH edge.repo_ids[at] AS repo_id, edge.parts[at] AS part
WHERE ($only IS NULL OR repo_id IN $only) AND NOT repo_id IN $without
RETURN collect(part)
