MATCH (endpoint:Endpoint)
USING INDEX SEEK endpoint:Endpoint(name)
WHERE endpoint.name STARTS WITH $prefix AND EXISTS {
  MATCH (endpoint)<--(:File)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot)
  WITH DISTINCT snapshot.key AS candidate
  MATCH (repository:Repository {snapshot: candidate})
  USING INDEX SEEK repository:Repository(snapshot)
}
RETURN endpoint.name
