MATCH (file:File {repo_id: $repo_id})
USING INDEX SEEK file:File(repo_id)
WHERE NOT (file)<-[:HOLDS]-()
WITH file LIMIT $limit
DETACH DELETE file
RETURN count(*)
