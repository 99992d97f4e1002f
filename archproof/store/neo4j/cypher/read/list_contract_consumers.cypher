// Each declaration of a contract in a current snapshot, with its endpoints and its parties.
MATCH (contract:Contract {name: $name})<-[:DECLARES]-(snapshot)
USING INDEX SEEK contract:Contract(name)
// In a subquery, or the planner may join against a scan of all repositories.
CALL (snapshot) {
  MATCH (repository:Repository {snapshot: snapshot.key})
  USING INDEX SEEK repository:Repository(snapshot)
  RETURN repository
}
RETURN contract.repo_id, contract.file, contract.line, contract.endpoints,
  [(contract)-[:HAS_ENDPOINT]->(endpoint) | endpoint.name],
  [(contract)<-[role:IMPLEMENTS|CONSUMES]-(component) |
    [component.name, type(role) = 'IMPLEMENTS', role.repo_name, role.repo_path]]
