MATCH (share:MapShare)
USING INDEX SEEK share:MapShare(generation)
WHERE share.generation > $after
RETURN share.repo_id, share.outlook
