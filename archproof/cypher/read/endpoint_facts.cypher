// What serves or calls these endpoints, in the current snapshots.
UNWIND $keys AS key
MATCH (endpoint:Endpoint {name: key})<-[fact]-(file:File)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot)
USING INDEX SEEK endpoint:Endpoint(name)
// In a subquery, or the planner may join against a scan of all repositories.
CALL (snapshot) {
  MATCH (repository:Repository {snapshot: snapshot.key})
  USING INDEX SEEK repository:Repository(snapshot)
  RETURN repository
}
RETURN key, snapshot.repo_id, file.path, fact.position, snapshot.commit, type(fact), properties(fact)
