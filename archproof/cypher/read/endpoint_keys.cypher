MATCH (endpoint:Endpoint)
USING INDEX endpoint:Endpoint(name)
WHERE endpoint.name STARTS WITH $prefix AND EXISTS {
  MATCH (endpoint)<--(:File)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot)
  WITH DISTINCT snapshot.key AS candidate
  MATCH (repository:Repository {snapshot: candidate})
  USING INDEX repository:Repository(snapshot)
}
RETURN endpoint.name
