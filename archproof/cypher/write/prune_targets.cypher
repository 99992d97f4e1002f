// Endpoints belong to no repository, and stay.
MATCH (target:Target {repo_id: $repo_id})
USING INDEX SEEK target:Target(repo_id)
WHERE NOT (target)--()
WITH target LIMIT $limit
DELETE target
RETURN count(*)
