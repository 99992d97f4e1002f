// What serves or calls the endpoints in some ranges of keys, in the current snapshots.
UNWIND $ranges AS span
MATCH (endpoint:Address)
USING INDEX SEEK endpoint:Address(name)
WHERE endpoint.name >= span[0] AND endpoint.name <= span[1]
MATCH (endpoint)<-[fact]-(file:File)
WHERE type(fact) IN $types AND fact.test IS NULL
MATCH (file)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot)
CALL (snapshot) {
  MATCH (repository:Repository {snapshot: snapshot.key})
  USING INDEX SEEK repository:Repository(snapshot)
  RETURN repository
}
RETURN [snapshot.repo_id, snapshot.commit, snapshot.extractor_version, snapshot.policy_digest],
  file.path, type(fact), properties(fact)
