// Deletes these edges, and returns what each repository's share held of them.
UNWIND $edges AS key
MATCH (source:MapNode {key: key[0]})-[edge]->(target)
USING INDEX SEEK source:MapNode(key)
WHERE target.key = key[1] AND edge.kind = key[2]
WITH key, edge, edge.repo_ids AS repo_ids, edge.parts AS parts
DELETE edge
RETURN key, repo_ids, parts
