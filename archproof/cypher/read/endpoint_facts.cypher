// What serves or calls these endpoints, in the current snapshots.
UNWIND $keys AS key
MATCH (endpoint:Endpoint {name: key})<-[fact]-(file:File)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot)
USING INDEX endpoint:Endpoint(name)
MATCH (repository:Repository {snapshot: snapshot.key})
USING INDEX repository:Repository(snapshot)
RETURN key, snapshot.repo_id, file.path, fact.position, snapshot.commit, type(fact), properties(fact)
