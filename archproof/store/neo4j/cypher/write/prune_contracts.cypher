MATCH (contract:Contract {repo_id: $repo_id})
USING INDEX SEEK contract:Contract(repo_id)
WHERE NOT (contract)<-[:DECLARES]-()
WITH contract LIMIT $limit
DETACH DELETE contract
RETURN count(*)
