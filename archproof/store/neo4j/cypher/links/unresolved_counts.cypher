// The current snapshots with calls that stayed unresolved, or files that were not read.
MATCH (profile:Profile)
USING INDEX SEEK profile:Profile(blind)
WHERE profile.blind > 0
MATCH (profile)<-[:HAS_PROFILE]-(snapshot)
CALL (snapshot) {
  MATCH (repository:Repository {snapshot: snapshot.key})
  USING INDEX SEEK repository:Repository(snapshot)
  RETURN repository
}
RETURN collect([profile.repo_id, profile.unresolved_calls, profile.unread_files])
