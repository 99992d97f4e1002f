// The current snapshots with calls that stayed unresolved, or files that were not read.
MATCH (profile:Profile)
USING INDEX profile:Profile(blind)
WHERE profile.blind > 0 AND (profile)<-[:HAS_PROFILE]-()<-[:CURRENT]-()
RETURN collect([profile.repo_id, profile.unresolved_calls, profile.unread_files])
