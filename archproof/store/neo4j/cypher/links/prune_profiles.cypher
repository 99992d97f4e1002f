// Those whose snapshots were pruned. Their listings then go with the other unused targets.
MATCH (profile:Profile {repo_id: $repo_id})
USING INDEX SEEK profile:Profile(repo_id)
WHERE NOT (profile)<-[:HAS_PROFILE]-()
DETACH DELETE profile
