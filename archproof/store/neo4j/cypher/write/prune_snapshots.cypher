MATCH (snapshot:Snapshot {repo_id: $repo_id})
USING INDEX SEEK snapshot:Snapshot(repo_id)
WITH snapshot ORDER BY snapshot.used_at DESC SKIP $newest
WITH snapshot WHERE NOT snapshot.key IN $keys AND NOT (snapshot)<-[:CURRENT]-()
DETACH DELETE snapshot
RETURN count(*)
