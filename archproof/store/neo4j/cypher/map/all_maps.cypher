MATCH (share:MapShare)
RETURN share.repo_id, [share.map]
