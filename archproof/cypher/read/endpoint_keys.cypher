MATCH (endpoint:Endpoint)
USING INDEX endpoint:Endpoint(name)
WHERE endpoint.name STARTS WITH $prefix AND EXISTS {
  MATCH (endpoint)<--(:File)<-[:HOLDS]-()<-[:HAS_PART]-(snapshot)
  MATCH (repository:Repository {snapshot: snapshot.key})
  USING INDEX repository:Repository(snapshot)
}
RETURN endpoint.name
