UNWIND $repo_ids AS repo_id
MATCH (share:MapShare {repo_id: repo_id})
USING INDEX SEEK share:MapShare(repo_id)
RETURN repo_id, [part IN $parts | share[part]]
