MATCH (part:Part {repo_id: $repo_id})
USING INDEX SEEK part:Part(repo_id)
WHERE NOT (part)<-[:HAS_PART]-()
WITH part LIMIT $limit
DETACH DELETE part
RETURN count(*)
