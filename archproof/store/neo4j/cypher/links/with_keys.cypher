// The current snapshots that are listed under these names.
UNWIND $names AS name
MATCH (listing:Listing {name: name})<-[:LISTED_AS]-()<-[:HAS_RUN]-()<-[:HAS_PROFILE]-(snapshot)
USING INDEX SEEK listing:Listing(name)
CALL (snapshot) {
  MATCH (repository:Repository {snapshot: snapshot.key})
  USING INDEX SEEK repository:Repository(snapshot)
  RETURN repository
}
RETURN name, [snapshot.repo_id, snapshot.commit, snapshot.extractor_version, snapshot.policy_digest]
