// Addresses belong to no repository, and stay.
MATCH (target:Target {repo_id: $repo_id})
USING INDEX SEEK target:Target(repo_id)
WHERE NOT (target)--() OR (target:ListingRun AND NOT (target)<-[:HAS_RUN]-())
WITH target LIMIT $limit
DETACH DELETE target
RETURN count(*)
