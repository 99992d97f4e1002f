// Who consumes the endpoints of these repositories, or imports their packages.
UNWIND $providers AS provider
MATCH (provided:MapNode {repo_id: provider})<-[edge:CONSUMES|IMPORTS_FROM]-()
USING INDEX SEEK provided:MapNode(repo_id)
UNWIND range(0, size(edge.parts) - 1) AS at
WITH edge.repo_ids[at] AS repo_id, edge.parts[at] AS part
WHERE ($only IS NULL OR repo_id IN $only) AND NOT repo_id IN $without
RETURN collect(part)
